#include "runtime/bfs/checkpoint/checkpoint_manager.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <system_error>

#include "runtime/bfs/checkpoint/checkpoint_converter.h"
#include "runtime/bfs/checkpoint/checkpoint_validation.h"
#include "runtime/bfs/checkpoint/format3_reader.h"
#include "runtime/bfs/checkpoint/search_id.h"
#include "runtime/bfs/checkpoint/serialization.h"
#include "runtime/bfs/distributed/partition_mask.h"
#include "runtime/disk/source_tokens.h"

namespace protoreach {
namespace {

std::vector<RecordLocation> findRecordsOfKind(const Checkpoint& checkpoint, std::uint64_t searchId, Record::Kind kind) {
  return checkpoint.findRecords(searchId, [kind](const Record& record) { return record.kind == kind; });
}

}  // namespace

CheckpointManager::CheckpointManager(CompiledModel& model, const SearchOptions& options, const SearchPlan& plan)
    : model_(&model),
      options_(&options),
      communicator_(options.cluster),
      checkpoint_(options.checkpoint),
      partitionMask_(computePartitionMask(model, communicator_.size(), plan)) {
  if (checkpoint_ != nullptr || !communicator_.isSingleRank())
    searchId_ = computeSearchId(model, options, partitionMask_);
  if (const auto all = communicator_.allGather(searchId_); std::ranges::min(all) != std::ranges::max(all)) {
    throw std::runtime_error("the ranks are not making the same search; give each the same verifier and options");
  }
  if (checkpoint_ != nullptr) {
    openStateFile();
  } else if (options.spillDirectory) {
    try {
      stateFile_.emplace(temporaryFile_.emplace(File::createTemporaryIn(*options.spillDirectory), 0), searchId_);
    } catch (const std::system_error& error) {
      if (!isDiskFull(error)) throw;
      handleWriteError(error.what());
    }
  }
}

CheckpointManager::~CheckpointManager() {
  // The report may need the space.
  if (checkpoint_ != nullptr && isWritingDisabled_) checkpoint_->releaseUnsavedRecords();
}

void CheckpointManager::openStateFile() {
  recordFile_ = &checkpoint_->beginSearch(searchId_);
  stateFile_.emplace(*recordFile_, searchId_, findRecordsOfKind(*checkpoint_, searchId_, Record::Kind::States));
}

void CheckpointManager::handleWriteError(std::string_view message) {
  if (std::exchange(isWritingDisabled_, true)) return;
  options_->onWarning(fmt::format("{}; the search continues in memory{}", message,
                                  checkpoint_ != nullptr ? ", and the checkpoint keeps its last save" : ""));
}

std::optional<SearchResult> CheckpointManager::loadResult() {
  if (checkpoint_ == nullptr) return std::nullopt;
  const ModelInfo& modelInfo = model_->getModelInfo();
  const std::vector<RecordLocation> records = findRecordsOfKind(*checkpoint_, searchId_, Record::Kind::Result);
  if (records.empty()) return std::nullopt;
  const SourceTokens tokens(modelInfo.sources);
  auto result = decodeValue<SearchResult>(checkpoint_->readRecordBody(records.back()), &tokens);
  validateResult(modelInfo, result);
  return result;
}

std::optional<ProgressRecord> CheckpointManager::readProgress(
    std::uint64_t searchId, const std::function<void(std::string_view)>& visitStatistics) const {
  std::optional<ProgressRecord> last;
  std::vector<std::uint64_t> levelOffsets;
  for (const RecordLocation& record : findRecordsOfKind(*checkpoint_, searchId, Record::Kind::Progress)) {
    last = decodeValue<ProgressRecord>(checkpoint_->readRecordBody(record));
    levelOffsets.append_range(last->bfs.levelOffsets);
    visitStatistics(last->statistics);
  }
  if (last) last->bfs.levelOffsets = std::move(levelOffsets);
  return last;
}

std::optional<SavedProgress> CheckpointManager::loadProgress(CancellationToken& cancellation) {
  if (checkpoint_ == nullptr) return std::nullopt;
  SavedProgress progress;
  std::optional<ProgressRecord> record = readProgress(searchId_, [&](std::string_view bytes) {
    auto statistics = decodeValue<SavedStatistics>(bytes);
    progress.statistics.sccCandidates.append_range(statistics.sccCandidates | std::views::as_rvalue);
    progress.statistics.search = std::move(statistics.search);
  });
  if ((record ? record->bfs.stateCount : 0) != stateFile_->getStateCount())
    throw CorruptDataError("states are missing");
  if (!record) return convertForeignSearch(cancellation);
  progress.bfs = std::move(record->bfs);
  validateProgress(model_->getModelInfo(), progress);
  checkpoint_->claimAllSearches();
  return progress;
}

std::optional<ForeignSearch> CheckpointManager::readForeignSearch(std::uint64_t searchId) const {
  // The schema does not say how many ticks a step of the saved search stands for.
  if (model_->getModelInfo().time) return std::nullopt;
  std::optional<ProgressRecord> record = readProgress(searchId, [](std::string_view) {});
  if (!record) return readFormat3Search(*checkpoint_, searchId, model_->getModelInfo());
  // Another compiler may select other representatives and stubborn sets, and a mixture of both would be unsound.
  if (record->schema.reductions.any()) return std::nullopt;
  const auto states = std::make_shared<StateFile>(*recordFile_, searchId,
                                                  findRecordsOfKind(*checkpoint_, searchId, Record::Kind::States));
  if (states->getStateCount() != record->bfs.stateCount) throw CorruptDataError("states are missing");
  return ForeignSearch{
      std::move(record->schema), std::move(record->bfs), record->transitionCount,
      [states, cursor = std::make_shared<StateFile::Cursor>()](IndexRange range, const StateColumns& columns) {
        return states->read(range.begin, range.end, *cursor, columns);
      }};
}

std::optional<SavedProgress> CheckpointManager::convertForeignSearch(CancellationToken& cancellation) {
  for (const std::uint64_t searchId : checkpoint_->findUnfinishedSearches()) {
    const std::optional<ForeignSearch> source =
        checkpoint_->isClaimed(searchId) ? std::nullopt : readForeignSearch(searchId);
    if (communicator_.allReduceOr(!source)) continue;
    validateBfsProgress(source->bfs);
    auto converted = convertSearch(*source, *model_, *options_, partitionMask_, cancellation, *stateFile_);
    if (converted) {
      checkpoint_->claimAllSearches();
      saveProgress(*converted);
      converted->isConverted = true;
      return *std::move(converted);
    }
    openStateFile();
    if (converted.error() == ConversionFailure::Cancelled) {
      // A save of a new search would take precedence over the unconverted states in every later run.
      isWritingDisabled_ = true;
      checkpoint_->claimAllSearches();
      break;
    }
  }
  return std::nullopt;
}

void CheckpointManager::warnOfUnusedSearches() {
  if (!checkpoint_->hasUnclaimedSearches()) return;
  checkpoint_->claimAllSearches();
  if (communicator_.rank() != 0) return;
  options_->onWarning(
      "the search in the checkpoint cannot be continued soundly, because this version compiles, reduces or judges the "
      "specification differently; it is recomputed from the initial state");
}

bool CheckpointManager::saveProgress(SavedProgress progress) {
  if (communicator_.allReduceOr(!canWrite())) return false;
  warnOfUnusedSearches();
  const ProgressRecord record{makeStateSchema(model_->getModelInfo()), std::move(progress.bfs),
                              progress.statistics.search.transitionCount, encodeValue(progress.statistics)};
  const Checkpoint::WriteError error = checkpoint_->saveProgress(searchId_, encodeValue(record));
  if (error) handleWriteError(*error);
  return !error;
}

void CheckpointManager::saveResult(const SearchResult& result) {
  // After `CapacityExceeded`, the command continues with larger queues, and the other saved searches may be for those.
  const bool isFinal = result.terminationReason != TerminationReason::CapacityExceeded;
  if (isFinal) warnOfUnusedSearches();
  const SourceTokens tokens(model_->getModelInfo().sources);
  const Checkpoint::WriteError error = checkpoint_->saveResult(searchId_, encodeValue(result, &tokens), isFinal);
  if (error && communicator_.rank() == 0) options_->onWarning("the result was not saved: " + *error);
}

}  // namespace protoreach
