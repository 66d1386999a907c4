#include "runtime/bfs/checkpoint/checkpoint_converter.h"

#include <algorithm>
#include <cstring>
#include <system_error>

#include "runtime/bfs/checkpoint/serialization.h"
#include "runtime/bfs/checkpoint/state_translator.h"
#include "runtime/bfs/distributed/state_partitioner.h"
#include "runtime/graph/state_interner.h"

namespace protoreach {
namespace {

class SearchConverter {
 public:
  SearchConverter(const ForeignSearch& source, StateTranslator translator, CompiledModel& model,
                  const SearchOptions& options, const State& partitionMask, CancellationToken& cancellation,
                  StateFile& destination)
      : source_(source),
        translator_(std::move(translator)),
        modelInfo_(model.getModelInfo()),
        options_(options),
        cancellation_(cancellation),
        destination_(destination),
        partitioner_(partitionMask, communicator_.size()),
        batch_(model),
        livenessChecker_(modelInfo_, options.checks) {
    if (livenessChecker_.hasConditions()) candidateFilter_.emplace(model, livenessChecker_);
  }

  std::expected<SavedProgress, ConversionFailure> run() {
    collectExpectedStates();
    // The last level is expanded again, so the statistics cover only the levels before it.
    BfsProgress bfs{.levelOffsets = {0}, .isLevelBegun = source_.bfs.isLevelBegun};
    for (std::uint64_t depth = 0; depth <= lastDepth_ + 1; ++depth) {
      const std::uint64_t end = depth <= lastDepth_ ? offsets_[depth + 1] : source_.bfs.stateCount;
      if (const auto failure = convertLevel({offsets_[depth], end}, depth)) return std::unexpected(*failure);
      if (depth <= lastDepth_) bfs.levelOffsets.push_back(getOutputCount());
    }
    flushOutput(1);
    guard([this] { destination_.commit(); });
    status_.isMismatch = communicator_.allReduceSum(statistics_.transitionCount + lastLevelTransitions_) !=
                             communicator_.allReduceSum(source_.transitionCount) ||
                         communicator_.allReduceSum(expectedStatesFound_) != expectedStates_.size();
    if (const auto failure = agreeOnStatus()) return std::unexpected(*failure);

    bfs.stateCount = destination_.getStateCount();
    const IndexRange lastLevel{bfs.levelOffsets[lastDepth_], bfs.levelOffsets.back()};
    if (lastLevel.size() > 0) bfs.frontier = {lastLevel};
    SavedProgress progress{std::move(bfs), {.search = statistics_}};
    if (candidateFilter_) progress.statistics.sccCandidates = candidateFilter_->takeCandidates();
    return progress;
  }

 private:
  /// Combined over all ranks by logical or.
  struct Status {
    bool isMismatch = false;
    bool isCancelled = false;
    bool hasMoreStates = false;
  };

  /// Turns an exception of one rank into a status, so that the rank stays in step with the others.
  void guard(const auto& action) try { action(); } catch (const CorruptDataError&) {
    status_.isMismatch = true;
  } catch (const std::system_error& error) {
    if (!std::exchange(status_.isCancelled, true)) {
      options_.onWarning(std::string("the checkpoint could not be converted, and stays as it is: ") + error.what());
    }
  }

  std::optional<ConversionFailure> agreeOnStatus() {
    for (const Status other : communicator_.allGather(status_)) {
      status_ = {status_.isMismatch || other.isMismatch, status_.isCancelled || other.isCancelled,
                 status_.hasMoreStates || other.hasMoreStates};
    }
    if (status_.isCancelled) return ConversionFailure::Cancelled;
    return status_.isMismatch ? std::optional(ConversionFailure::Mismatch) : std::nullopt;
  }

  /// Loads states from the start of `range` into the batch, and returns their number.
  std::size_t loadBatch(IndexRange range) {
    const std::size_t count =
        source_.readStates(range, {sourceColumns_.data(), lastGroups_.data(), source_.schema.wordCount});
    if (!translator_.translate(sourceColumns_.data(), count, batch_.getColumn(0))) {
      throw CorruptDataError("a state variable is out of range");
    }
    return count;
  }

  /// Collects the initial states, and the successors of a sample of the completely expanded levels.
  void collectExpectedStates() {
    constexpr std::uint64_t sampleCount = 256;
    constexpr std::uint64_t statesPerSample = 4;
    constexpr std::size_t maxWords = std::size_t{1} << 18U;
    for (const State& state : modelInfo_.initialStates) expectedStates_.intern(state);
    std::vector<std::uint64_t> words;
    guard([&] {
      const std::uint64_t end = offsets_[lastDepth_];
      std::vector<std::uint64_t> successors;
      for (std::uint64_t index = 0; index < end && words.size() < maxWords / communicator_.size();
           index += end / sampleCount + statesPerSample) {
        batch_.run(KernelKind::Successors, loadBatch(IndexRange{index, end}.first(statesPerSample)));
        batch_.materializeSuccessors(successors);
        words.append_range(std::span(successors).first(batch_.getSuccessors().size() * wordCount_));
      }
    });
    for (const std::vector<std::uint64_t>& gathered : gatherEncoded(communicator_, std::move(words))) {
      for (std::size_t first = 0; first < gathered.size(); first += wordCount_) {
        expectedStates_.intern(std::span(gathered).subspan(first, wordCount_));
      }
    }
  }

  std::optional<ConversionFailure> convertLevel(IndexRange range, std::uint64_t depth) {
    // The search would have ended before this level was expanded.
    const bool wasExpanded = depth < lastDepth_ || (depth == lastDepth_ && source_.bfs.isLevelBegun);
    if (wasExpanded &&
        (statistics_.hasExceededCapacity || (statistics_.hasViolation && !options_.continuesAfterViolation)))
      status_.isMismatch = true;
    do {
      guard([&] {
        const std::uint64_t roundEnd = range.first(StateFile::maxStatesPerRecord).end;
        while (range.begin < roundEnd && !status_.isMismatch && !status_.isCancelled) {
          range.begin += convertBatch(range, depth);
          if (cancellation_.poll(range.begin * communicator_.size(), depth)) status_.isCancelled = true;
        }
      });
      exchangeStates();
      flushOutput(StateFile::maxStatesPerRecord);
      status_.hasMoreStates = range.size() > 0;
      if (const auto failure = agreeOnStatus()) return failure;
    } while (status_.hasMoreStates);
    return std::nullopt;
  }

  std::size_t convertBatch(IndexRange range, std::uint64_t depth) {
    bool isInFrontier = false;
    // A batch of the last level is either all expanded or all in the frontier.
    for (const IndexRange open :
         depth == lastDepth_ ? std::span(source_.bfs.frontier) : std::span<const IndexRange>()) {
      if (range.begin >= open.end) continue;
      isInFrontier = isInFrontier || range.begin >= open.begin;
      range.end = std::min(range.end, range.begin >= open.begin ? open.end : open.begin);
    }
    const std::size_t count = loadBatch(range);
    State state(wordCount_);
    for (std::size_t index = 0; index < count; ++index) {
      for (std::size_t word = 0; word < wordCount_; ++word) state[word] = batch_.getColumn(word)[index];
      if (depth == 0 && !std::ranges::binary_search(modelInfo_.initialStates, state)) status_.isMismatch = true;
      if (expectedStates_.find(state)) ++expectedStatesFound_;
      sendBuffers_[communicator_.isSingleRank() ? 0 : partitioner_.getOwner(state)].append(
          reinterpret_cast<const char*>(state.data()), stateBytes_);
    }
    if (depth > lastDepth_ || isInFrontier) return count;

    batch_.run(KernelKind::Successors, count);
    if (depth == lastDepth_) {
      lastLevelTransitions_ += batch_.getStepCount();
      return count;
    }
    statistics_.addBatch(modelInfo_, options_.checks, batch_, depth);
    for (const OutputTag tag : batch_.getSuccessors()) statistics_.labelHit[tag.getLabel()] = true;
    if (candidateFilter_) candidateFilter_->addBatch(batch_);
    return count;
  }

  void exchangeStates() {
    if (communicator_.isSingleRank()) {
      output_ += sendBuffers_.front();
    } else {
      communicator_.getCluster().exchange({sendBuffers_.begin(), sendBuffers_.end()}, output_);
    }
    for (std::string& buffer : sendBuffers_) buffer.clear();
  }

  [[nodiscard]] std::uint64_t getOutputCount() const { return writtenCount_ + output_.size() / stateBytes_; }

  /// Writes records for as long as `minimumCount` states are waiting.
  void flushOutput(std::uint64_t minimumCount) {
    const auto fillColumns = [this](std::uint64_t first, std::size_t count) {
      const char* bytes = &output_[(first - writtenCount_) * stateBytes_];
      for (std::size_t index = 0; index < count * wordCount_; ++index, bytes += sizeof(std::uint64_t)) {
        std::memcpy(batch_.getColumn(index % wordCount_) + index / wordCount_, bytes, sizeof(std::uint64_t));
      }
      // The sleep-set groups of another compiler have no meaning here.
      lastGroups_.fill(LastTransitionGroups());
      return StateColumns{batch_.getColumn(0), lastGroups_.data(), wordCount_};
    };
    while (getOutputCount() >= writtenCount_ + minimumCount) {
      const IndexRange range = IndexRange{writtenCount_, getOutputCount()}.first(StateFile::maxStatesPerRecord);
      guard([&] { destination_.write(range.begin, range.end, wordCount_, cursor_, fillColumns); });
      output_.erase(0, range.size() * stateBytes_);
      writtenCount_ = range.end;
    }
  }

  const ForeignSearch& source_;
  const StateTranslator translator_;
  const ModelInfo& modelInfo_;
  const SearchOptions& options_;
  CancellationToken& cancellation_;
  StateFile& destination_;
  const Communicator communicator_{options_.cluster};
  const std::vector<std::uint64_t>& offsets_ = source_.bfs.levelOffsets;
  const std::uint64_t lastDepth_ = offsets_.size() - 2;
  const std::size_t wordCount_ = modelInfo_.wordCount;
  const std::size_t stateBytes_ = wordCount_ * sizeof(std::uint64_t);
  const StatePartitioner partitioner_;
  Status status_;

  std::vector<std::uint64_t> sourceColumns_ = std::vector<std::uint64_t>(source_.schema.wordCount * columnStride);
  std::array<LastTransitionGroups, batchSize> lastGroups_{};
  Batch batch_;
  SearchStatistics statistics_{modelInfo_};
  LivenessChecker livenessChecker_;
  std::optional<SccCandidateFilter> candidateFilter_;
  std::uint64_t lastLevelTransitions_ = 0;
  StateInterner expectedStates_{wordCount_};
  std::uint64_t expectedStatesFound_ = 0;

  /// These hold states one after another.
  std::vector<std::string> sendBuffers_ = std::vector<std::string>(communicator_.size());
  std::string output_;
  std::uint64_t writtenCount_ = 0;
  StateFile::Cursor cursor_;
};

}  // namespace

std::expected<SavedProgress, ConversionFailure> convertSearch(const ForeignSearch& source, CompiledModel& model,
                                                              const SearchOptions& options, const State& partitionMask,
                                                              CancellationToken& cancellation, StateFile& destination) {
  const Communicator communicator(options.cluster);
  std::optional<StateTranslator> translator =
      StateTranslator::create(source.schema, makeStateSchema(model.getModelInfo()));
  const std::uint64_t offsetCount = source.bfs.levelOffsets.size();
  const bool hasOtherDepth = communicator.allReduceMax(offsetCount) != offsetCount;
  if (communicator.allReduceOr(!translator || hasOtherDepth)) return std::unexpected(ConversionFailure::Mismatch);
  return SearchConverter(source, *std::move(translator), model, options, partitionMask, cancellation, destination)
      .run();
}

}  // namespace protoreach
