// The functions of `VisitedSet` that write the state file and run delayed duplicate detection.
#include <system_error>

#include "runtime/bfs/visited/delayed_duplicate_detector.h"
#include "runtime/bfs/visited/visited_set.h"

namespace protoreach {
namespace {

/// The number of states that are written at once. They are still in the cache, and a stop has only that many left to
/// write.
constexpr std::uint64_t flushSize = std::uint64_t{1} << 18U;
/// With fewer states in the store, duplicate detection would take nearly all the time.
constexpr std::uint64_t minSpillSize = std::uint64_t{1} << 12U;
/// A pass costs about as much as expanding a duplicate twice, for each this many states in the state file.
constexpr std::uint64_t comparisonsPerDuplicate = 32;

}  // namespace

bool VisitedSet::isFlushDue() const { return canFlush() && !hasSpilled() && size() >= getFlushedCount() + flushSize; }

std::optional<TerminationReason> VisitedSet::flushToDisk() try {
  if (abortReason_ || !canFlush()) return abortReason_;
  const IndexRange unflushed{getFlushedCount(), size()};
  const auto pollStop = [&] {
    return unflushed.size() > 8 * flushSize ? cancellation_->pollDeadline(grace_period::saving) : std::nullopt;
  };
  abortReason_ = parallelFor(unflushed, pollStop, [&](unsigned workerIndex, IndexRange remaining) {
    const IndexRange range = remaining.first(StateFile::maxStatesPerRecord);
    stateFile_->write(
        range.begin, range.end, model_->getModelInfo().wordCount, getWorker(workerIndex).getCursor(),
        [&](std::uint64_t first, std::size_t count) { return load(workerIndex, {first, first + count}).getStates(); });
    return range.size();
  });
  if (!abortReason_) stateFile_->commit();
  return abortReason_;
} catch (const std::system_error& error) {
  checkpointManager_->handleWriteError(error.what());
  return std::nullopt;
}

bool VisitedSet::canSpill() const { return plan_->maySpill && canFlush() && store_->size() >= minSpillSize; }

std::optional<TerminationReason> VisitedSet::spill(LevelOffsets& levelOffsets, RangeScheduler& frontier,
                                                   const Visitor& visitDuplicates) {
  if (abortReason_ || store_->size() == 0) return abortReason_;
  if (hasSpilled()) {
    store_->releaseHashSet();
    abortReason_ = detectDuplicates(levelOffsets, frontier, visitDuplicates);
  }
  if (flushToDisk()) return abortReason_;
  if (!canFlush()) return abortReason_ = TerminationReason::Memory;
  emptyStore();
  return std::nullopt;
}

void VisitedSet::emptyStore() {
  // The first store may have released a part of its queue.
  if (!hasSpilled() || collectStoreCoverage(spilledCoverage_, 0)) unscannedRange_ = {0, getFlushedCount()};
  store_.reset();
  storeOffset_ = firstQueuedIndex_ = getFlushedCount();
  const std::uint64_t flushedCount = getFlushedCount();
  duplicateDetectionThreshold_ =
      std::clamp(duplicateDetectionThreshold_ != 0 ? duplicateDetectionThreshold_ : flushedCount / 16,
                 flushedCount / 64, flushedCount / 2);
  // Dictionaries take the rest.
  const std::uint64_t maxStoreSize =
      cancellation_->getFreeBytes() / (StateStore::hashSetBytesPerState + StateStore::queueBytesPerState + 3);
  store_.emplace(model_->getModelInfo().wordCount, *threadPool_,
                 std::min(maxStoreSize, 2 * duplicateDetectionThreshold_ + 1));
}

std::optional<TerminationReason> VisitedSet::detectDuplicates(LevelOffsets& levelOffsets, RangeScheduler& frontier,
                                                              const Visitor& visitDuplicates) {
  ++passCount_;
  const auto pollStop = [this] { return cancellation_->pollDeadline(grace_period::saving); };
  DelayedDuplicateDetector detector(*store_, threadPool_->size() > 1);
  std::optional<TerminationReason> stopReason =
      parallelFor({storeOffset_, size()}, pollStop, [&](unsigned workerIndex, IndexRange remaining) {
        BfsWorker& worker = load(workerIndex, remaining);
        detector.addToIndex(worker, remaining.begin - storeOffset_);
        return worker.size();
      });
  if (!stopReason)
    stopReason =
        scan({0, getFlushedCount()}, [&](unsigned, BfsWorker& worker) { detector.markDuplicates(worker); }, pollStop);
  if (stopReason) return stopReason;
  detector.finish();
  std::vector<IndexRange> unexpanded = frontier.getRemainingRanges();
  stopReason = visitExpandedDuplicates(detector, levelOffsets.back(), unexpanded, visitDuplicates);
  if (stopReason) return stopReason;

  const auto renumber = [&](std::uint64_t& position) {
    if (position > storeOffset_) position = storeOffset_ + detector.countUniqueBefore(position - storeOffset_);
  };
  std::for_each(std::ranges::upper_bound(levelOffsets, storeOffset_), levelOffsets.end(), renumber);
  for (IndexRange& range : unexpanded) {
    renumber(range.begin);
    renumber(range.end);
  }
  frontier.assign(std::move(unexpanded));
  store_->compactQueue(detector.getDuplicateBitmap());
  return std::nullopt;
}

std::optional<TerminationReason> VisitedSet::visitExpandedDuplicates(const DelayedDuplicateDetector& detector,
                                                                     std::uint64_t end,
                                                                     const std::vector<IndexRange>& frontier,
                                                                     const Visitor& visitDuplicates) {
  const auto wasExpanded = [&](std::uint64_t position) {
    return std::ranges::none_of(frontier,
                                [&](IndexRange each) { return each.begin <= position && position < each.end; });
  };
  std::atomic<std::uint64_t> expandedDuplicateCount = 0;
  const auto pollStop = [this] { return cancellation_->pollDeadline(grace_period::saving); };
  const auto stopReason = parallelFor({storeOffset_, std::max(storeOffset_, end)}, pollStop,
                                      [&](unsigned workerIndex, IndexRange remaining) {
                                        std::array<Key, batchSize> keys;
                                        std::size_t count = 0;
                                        std::uint64_t position = remaining.begin;
                                        for (; position < remaining.end && count < keys.size(); ++position) {
                                          const std::uint64_t queueIndex = position - storeOffset_;
                                          if (detector.isDuplicate(queueIndex) && wasExpanded(position))
                                            keys[count++] = store_->getQueueRange(queueIndex, queueIndex + 1).front();
                                        }
                                        if (count > 0) {
                                          BfsWorker& worker = getWorker(workerIndex);
                                          worker.load(store_->getCompressor(), {keys.data(), count});
                                          worker.expand();
                                          visitDuplicates(workerIndex, worker);
                                          expandedDuplicateCount += count;
                                        }
                                        return position - remaining.begin;
                                      });
  // Later detection saves passes, and earlier detection saves work on duplicates.
  duplicateDetectionThreshold_ = expandedDuplicateCount * comparisonsPerDuplicate > getFlushedCount()
                                     ? store_->size() / 2 + 1
                                     : std::max(duplicateDetectionThreshold_, store_->size() / 2 * 3);
  return stopReason;
}

}  // namespace protoreach
