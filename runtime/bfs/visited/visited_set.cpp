#include "runtime/bfs/visited/visited_set.h"

#include "runtime/bfs/visited/delayed_duplicate_detector.h"

namespace protoreach {
namespace {

/// Up to this many states, the queue keeps all. A larger search keeps the last two levels, which halves its memory, and
/// without a state file the first `retainedPrefixSize` too; a deep violation then costs a second search.
constexpr std::uint64_t maxFullyQueuedStates = std::uint64_t{1} << 22U;

}  // namespace

VisitedSet::VisitedSet(CompiledModel& model, const SearchPlan& plan, ThreadPool& threadPool,
                       CancellationToken& cancellation, CheckpointManager& checkpointManager)
    : model_(&model),
      plan_(&plan),
      threadPool_(&threadPool),
      cancellation_(&cancellation),
      checkpointManager_(&checkpointManager),
      stateFile_(checkpointManager.getStateFile()),

      store_(std::in_place, model.getModelInfo().wordCount, threadPool),
      workers_(threadPool.size()),
      spilledCoverage_(model.getModelInfo()) {}

BfsWorker& VisitedSet::getWorker(unsigned workerIndex) {
  if (!workers_[workerIndex]) workers_[workerIndex] = std::make_unique<BfsWorker>(*model_, *plan_);
  return *workers_[workerIndex];
}

std::vector<bool> VisitedSet::getCoveredLabels() const {
  std::vector<bool> labelHit(model_->getModelInfo().labels.size());
  for (const std::unique_ptr<BfsWorker>& worker : workers_) {
    for (std::size_t label = 0; worker && label < labelHit.size(); ++label) {
      if (worker->getLabelHits()[label] != 0) labelHit[label] = true;
    }
  }
  return labelHit;
}

BfsWorker& VisitedSet::load(unsigned workerIndex, IndexRange range) {
  BfsWorker& worker = getWorker(workerIndex);
  if (range.begin < firstQueuedIndex_) {
    worker.load(*stateFile_, range);
  } else {
    const auto [begin, end] = range.first(batchSize);
    worker.load(store_->getCompressor(), store_->getQueueRange(begin - storeOffset_, end - storeOffset_),
                store_->getLastGroups(begin - storeOffset_));
  }
  return worker;
}

std::optional<TerminationReason> VisitedSet::parallelFor(IndexRange range, const StopPoller& pollStop,
                                                         const RangeScheduler::Task& task) {
  std::optional<TerminationReason> stopReason;
  const bool isDone = RangeScheduler(*threadPool_, range).run([&](unsigned workerIndex, IndexRange remaining) {
    if (workerIndex == 0) stopReason = pollStop();
    return workerIndex == 0 && stopReason ? 0 : task(workerIndex, remaining);
  });
  return isDone ? std::nullopt : stopReason;
}

std::optional<TerminationReason> VisitedSet::scan(IndexRange range, const Visitor& visit, const StopPoller& pollStop) {
  return parallelFor(range, pollStop, [&](unsigned workerIndex, IndexRange remaining) {
    BfsWorker& worker = load(workerIndex, remaining);
    const std::size_t count = worker.size();
    visit(workerIndex, worker);
    return count;
  });
}

std::uint64_t VisitedSet::insertStates(unsigned workerIndex, IndexRange range, const Source& source) {
  // The set is fastest with many keys at once.
  constexpr std::size_t maxKeyCount = 8 * batchSize;
  BfsWorker& worker = getWorker(workerIndex);
  const StateColumns states = worker.getInputColumns();
  std::array<Key, maxKeyCount> keys;
  std::array<LastTransitionGroups, maxKeyCount> lastGroups;
  std::size_t insertedCount = 0;
  while (insertedCount < range.size() && insertedCount + batchSize <= maxKeyCount) {
    const std::size_t count = source(worker, {range.begin + insertedCount, range.end});
    if (!store_->getCompressor().encodeStates(states.words, {&keys[insertedCount], count}, worker.getScratch()))
      return 0;
    std::copy_n(states.lastGroups, count, &lastGroups[insertedCount]);
    insertedCount += count;
  }
  return store_->insert({keys.data(), insertedCount}, [&](std::size_t index) { return lastGroups[index]; })
             ? insertedCount
             : 0;
}

std::optional<TerminationReason> VisitedSet::grow(unsigned marginPercent) try {
  if (hasSpilled() && store_->size() > DelayedDuplicateDetector::maxStateCount / 2) return TerminationReason::Memory;
  const auto pollCancellation = [this] { cancellation_->throwIfCancelled(); };
  if (!store_->grow(marginPercent, [this] { return cancellation_->getFreeBytes(); }, pollCancellation))
    return TerminationReason::Memory;
  return std::nullopt;
} catch (const SearchCancelled& cancelled) {
  return cancelled.reason;
} catch (const std::bad_alloc&) {
  return TerminationReason::Memory;
}

std::optional<TerminationReason> VisitedSet::collectStoreCoverage(CoverageCollector& collector, double gracePeriod) {
  std::optional<TerminationReason> stopReason;
  for (std::size_t word = 0; word < model_->getModelInfo().wordCount; ++word) {
    store_->forEachValue(word, [&](std::span<const std::uint64_t> values) {
      if (!collector.addWordValues(word, values)) return false;
      stopReason = cancellation_->pollDeadline(gracePeriod);
      return !stopReason;
    });
  }
  return stopReason;
}

std::optional<TerminationReason> VisitedSet::collectCoverage(CoverageCollector& collector) {
  std::vector workerCollectors(threadPool_->size(), spilledCoverage_);
  const auto storeStopReason = collectStoreCoverage(collector, grace_period::coverage);
  const auto visit = [&](unsigned workerIndex, BfsWorker& worker) {
    const StateColumns states = worker.getStates();
    for (std::size_t word = 0; word < states.wordCount; ++word)
      workerCollectors[workerIndex].addWordValues(word, {states.getColumn(word), worker.size()});
  };
  const auto fileStopReason =
      scan(unscannedRange_, visit, [this] { return cancellation_->pollDeadline(grace_period::coverage); });
  for (const CoverageCollector& workerCollector : workerCollectors) collector.merge(workerCollector.getCoverage());
  return std::max(storeStopReason, fileStopReason);
}

void VisitedSet::releaseExpandedStates(std::uint64_t end) {
  if (keepsAllStates_ || hasSpilled() || store_->size() <= maxFullyQueuedStates) return;
  if (canFlush()) {
    firstQueuedIndex_ = std::max(firstQueuedIndex_, std::min(end, getFlushedCount()));
    return store_->releaseQueueRange(0, firstQueuedIndex_);
  }
  hasReleasedUnflushedStates_ = true;
  store_->releaseQueueRange(firstQueuedIndex_ > 0 ? 0 : retainedPrefixSize, end);
}

void VisitedSet::restart() {
  keepsAllStates_ = true;
  hasReleasedUnflushedStates_ = false;
  stateFile_ = nullptr;
  store_.emplace(model_->getModelInfo().wordCount, *threadPool_);
  storeOffset_ = firstQueuedIndex_ = 0;
}

std::optional<TerminationReason> VisitedSet::restore() {
  // The threads fill the queue in no order, so it is released as they proceed and never read.
  const IndexRange saved{0, getFlushedCount()};
  firstQueuedIndex_ = saved.end;
  const Source source = [this](BfsWorker& worker, IndexRange range) {
    worker.load(*stateFile_, range);
    return worker.size();
  };
  std::optional<TerminationReason> stopReason;
  if (saved.size() * StateStore::hashSetBytesPerState > cancellation_->getFreeBytes())
    stopReason = TerminationReason::Memory;
  store_.emplace(model_->getModelInfo().wordCount, *threadPool_, saved.size());
  RangeScheduler scheduler(*threadPool_, saved);
  for (std::uint64_t releasedCount = 0; !stopReason;) {
    const bool isDone = scheduler.run([&](unsigned workerIndex, IndexRange range) {
      if (workerIndex == 0) stopReason = cancellation_->poll();
      if (workerIndex == 0 && (stopReason || store_->size() > releasedCount + retainedPrefixSize)) scheduler.halt();
      return insertStates(workerIndex, range, source);
    });
    store_->releaseQueueRange(0, releasedCount = store_->size());
    if (isDone) return std::nullopt;
    if (!stopReason) stopReason = grow(0);
  }
  if (stopReason != TerminationReason::Memory || !plan_->maySpill || saved.size() == 0) return stopReason;
  emptyStore();
  return std::nullopt;
}

}  // namespace protoreach
