#include "runtime/unbounded/view_abstraction.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/graph/state_interner.h"
#include "runtime/program/batch.h"
#include "runtime/unbounded/queue_access.h"

namespace protoreach {
namespace {

/// A *view* of a state is that state with some entries of abstract queues removed. This class computes the least set
/// that contains all views with up to `viewSize` entries of the initial state and of its members' successors, and each
/// state with `viewSize` + 1 entries whose views it contains. The generated code expands members as ordinary states.
class ViewClosure {
 public:
  ViewClosure(CompiledModel& model, const std::vector<Id>& abstractQueues, std::uint32_t viewSize, CheckSet checks,
              Budget& budget)
      : modelInfo_(model.getModelInfo()),
        checks_(checks),
        queueAccessor_(modelInfo_),
        abstractQueues_(abstractQueues),
        exactPartMask_(queueAccessor_.buildMaskExcluding(abstractQueues)),
        viewSize_(viewSize),
        budget_(budget),
        costPerLookup_(1 + modelInfo_.wordCount / 4),
        views_(modelInfo_.wordCount),
        oversizedStates_(modelInfo_.wordCount),
        batch_(model),
        maxQueueLengths_(modelInfo_.queues.size()) {}

  /// Set to an exact queue without a capacity that exceeded `viewSize` + 1 entries.
  std::optional<Id> queueToAbstract;

  ViewAbstractionResult run(const std::vector<Check>& targetChecks) {
    for (const State& state : modelInfo_.initialStates) addViews(state);
    const auto isPossiblyViolated = [&](Check check) { return result_.possiblyViolated.contains(check); };
    for (Id nextView = 0; nextView < views_.size();) {
      const std::size_t count = std::min<std::size_t>(views_.size() - nextView, batchSize);
      const bool areSuccessorsKnown = expandBatch(nextView, count);
      if (!areSuccessorsKnown || queueToAbstract || budget_.isExhausted() ||
          std::ranges::any_of(targetChecks, isPossiblyViolated))
        return result_;
      nextView += static_cast<Id>(count);
    }
    result_.reachedFixpoint = !budget_.isExhausted();
    for (Id queue = 0; queue < maxQueueLengths_.size(); ++queue) {
      result_.upperBounds.push_back(isAbstract(queue) && maxQueueLengths_[queue] > viewSize_
                                        ? std::nullopt
                                        : std::optional(maxQueueLengths_[queue]));
    }
    return result_;
  }

 private:
  struct Symbol {
    Id queue = 0;
    QueueEntry entry;
  };

  [[nodiscard]] bool isAbstract(Id queue) const { return std::ranges::binary_search(abstractQueues_, queue); }

  [[nodiscard]] std::uint64_t countAbstractEntries(QueueAccessor::StateWords state) const {
    std::uint64_t entryCount = 0;
    for (const Id queue : abstractQueues_) entryCount += queueAccessor_.getLength(state, queue);
    return entryCount;
  }

  /// Expands `count` members from id `first`. Returns false if a step has an unknown successor.
  bool expandBatch(Id first, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) batch_.setState(index, views_.getWords(first + index));
    batch_.run(KernelKind::Successors, count);
    constexpr std::uint64_t labelsPerWorkUnit = 64;
    budget_.charge(count * (1 + modelInfo_.labels.size() / labelsPerWorkUnit));
    for (const OutputTag tag : batch_.getFindings()) {
      const Finding& finding = modelInfo_.findings[tag.getPayloadId()];
      if (finding.kind == FindingKind::Violation) {
        if (isViolation(modelInfo_, tag, checks_)) result_.possiblyViolated.insert(finding.check);
      } else if (finding.kind != FindingKind::Cut && finding.kind != FindingKind::Dropped) {
        return false;
      }
    }
    addSuccessors(first);
    return true;
  }

  void addSuccessors(Id first) {
    batch_.materializeSuccessors(successors_);
    const std::span<const OutputTag> tags = batch_.getSuccessors();
    // Sorted, so that the order does not depend on which variant of the generated code ran.
    std::vector<std::tuple<std::size_t, Id, std::size_t>> steps;
    for (std::size_t index = 0; index < tags.size(); ++index) {
      const OutputTag tag = tags[index];
      const std::optional<Id> queue = modelInfo_.labels[tag.getLabel()].queue;
      // A member with `viewSize` + 1 entries is needed only for the steps that consume an abstract entry.
      if (countAbstractEntries(views_.getWords(first + tag.getStateIndex())) > viewSize_ &&
          !(queue && isAbstract(*queue)))
        continue;
      steps.emplace_back(tag.getStateIndex(), tag.getLabel(), index);
    }
    std::ranges::sort(steps);
    const std::size_t stateWordCount = batch_.getWordCount();
    for (const auto& [state, label, index] : steps)
      addViews(std::span(successors_).subspan(index * stateWordCount, stateWordCount));
  }

  /// Calls `visit` with each view of `state` that lacks exactly one entry. Stops and returns false if `visit` does.
  template <class Visit>
  bool forEachSubview(QueueAccessor::StateWords state, const Visit& visit) {
    State subview;
    for (const Id queue : abstractQueues_) {
      for (std::uint64_t index = 0; index < queueAccessor_.getLength(state, queue); ++index) {
        subview.assign(state.begin(), state.end());
        queueAccessor_.removeEntry(subview, queue, index);
        if (!visit(subview)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool containsState(const StateInterner& states, QueueAccessor::StateWords state) {
    budget_.charge(costPerLookup_);
    return states.find(state).has_value();
  }

  /// Adds all views of `state`.
  void addViews(QueueAccessor::StateWords state) {
    const std::uint64_t entryCount = countAbstractEntries(state);
    if (budget_.isExhausted() || containsState(entryCount > viewSize_ + 1 ? oversizedStates_ : views_, state)) return;
    forEachSubview(state, [this](const State& subview) {
      addViews(subview);
      return true;
    });
    if (budget_.isExhausted()) return;
    if (entryCount > viewSize_ + 1) oversizedStates_.intern(state);
    // `insertExtensions` inserted a state with `viewSize` + 1 entries when its last view was added.
    if (entryCount > viewSize_) return;
    insertMember(state);
    if (entryCount == 0) return;
    std::vector<Symbol>& alphabet = getAlphabet(state);
    if (entryCount == 1) alphabet.push_back(getOnlySymbol(state));
    if (entryCount < viewSize_) return;
    for (const Symbol& symbol : alphabet) insertExtensions(state, symbol);
  }

  void insertMember(QueueAccessor::StateWords state) {
    views_.intern(state);
    for (Id queue = 0; queue < maxQueueLengths_.size(); ++queue) {
      const std::uint64_t length = queueAccessor_.getLength(state, queue);
      if (length <= maxQueueLengths_[queue]) continue;
      maxQueueLengths_[queue] = length;
      if (length > viewSize_ + 1 && modelInfo_.channelProperties->queues[queue].unlimited) queueToAbstract = queue;
    }
  }

  /// Returns the symbols of the one-entry views that have the same exact part as `state`.
  std::vector<Symbol>& getAlphabet(QueueAccessor::StateWords state) {
    State exactPart = exactPartMask_;
    for (std::size_t word = 0; word < exactPart.size(); ++word) exactPart[word] &= state[word];
    return alphabets_[views_.find(exactPart).value()];
  }

  [[nodiscard]] Symbol getOnlySymbol(QueueAccessor::StateWords state) const {
    const Id queue = *std::ranges::find_if(
        abstractQueues_, [&](Id candidate) { return queueAccessor_.getLength(state, candidate) > 0; });
    return {queue, queueAccessor_.getEntry(state, queue, 0)};
  }

  /// Inserts each state that results from adding `symbol` to `view`, if all its other views are members too.
  void insertExtensions(QueueAccessor::StateWords view, const Symbol& symbol) {
    std::uint64_t first = 0;
    std::uint64_t last = queueAccessor_.getLength(view, symbol.queue);
    if (!modelInfo_.queues[symbol.queue].ordered) {
      while (first < last && queueAccessor_.getEntry(view, symbol.queue, first) < symbol.entry) ++first;
      last = first;
    }
    State extension;
    for (std::uint64_t index = first; index <= last; ++index) {
      extension.assign(view.begin(), view.end());
      queueAccessor_.insertEntry(extension, symbol.queue, index, symbol.entry);
      if (forEachSubview(extension, [this](const State& subview) { return containsState(views_, subview); }))
        insertMember(extension);
    }
  }

  const ModelInfo& modelInfo_;
  CheckSet checks_;
  QueueAccessor queueAccessor_;
  /// Sorted in ascending order.
  const std::vector<Id>& abstractQueues_;
  State exactPartMask_;
  std::uint32_t viewSize_;
  Budget& budget_;
  std::uint64_t costPerLookup_;
  /// The members, in expansion order.
  StateInterner views_;
  /// The states with more than `viewSize` + 1 entries whose views have been added.
  StateInterner oversizedStates_;
  /// Keyed by the id of a view without abstract entries.
  std::unordered_map<Id, std::vector<Symbol>> alphabets_;
  Batch batch_;
  std::vector<std::uint64_t> successors_;
  std::vector<std::uint64_t> maxQueueLengths_;
  ViewAbstractionResult result_;
};

}  // namespace

ViewAbstractionResult computeViewAbstraction(CompiledModel& model, std::vector<Id> abstractQueues,
                                             std::uint32_t viewSize, CheckSet checks,
                                             const std::vector<Check>& targetChecks, Budget& budget) {
  while (true) {
    std::ranges::sort(abstractQueues);
    ViewClosure closure(model, abstractQueues, viewSize, checks, budget);
    ViewAbstractionResult result = closure.run(targetChecks);
    if (!closure.queueToAbstract || budget.isExhausted()) return result;
    abstractQueues.push_back(*closure.queueToAbstract);
  }
}

}  // namespace protoreach
