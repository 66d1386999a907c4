#include "runtime/bfs/breadth_first_search.h"

#include <algorithm>
#include <ranges>

namespace protoreach {
namespace {

// Ranks that resized in different rounds would each stall all the others. So once one is within the first percentage
// of its resize threshold, all resize that are within the second.
constexpr unsigned resizeTriggerPercent = 3;
constexpr unsigned resizeJoinPercent = 25;

}  // namespace

SearchStatus allReduceStatus(const Communicator& communicator, SearchStatus status) {
  if (communicator.isSingleRank()) return status;
  for (const SearchStatus& remote : communicator.allGather(status)) {
    status.stopReason = std::max(status.stopReason, remote.stopReason);
    for (bool SearchStatus::* flag :
         {&SearchStatus::hasUnexpandedStates, &SearchStatus::needsResize, &SearchStatus::isSaveDue,
          &SearchStatus::isDuplicateDetectionDue, &SearchStatus::hasViolation, &SearchStatus::hasExceededCapacity}) {
      status.*flag = status.*flag || remote.*flag;
    }
  }
  return status;
}

BreadthFirstSearch::BreadthFirstSearch(std::span<const State> initialStates, VisitedSet& visited,
                                       SuccessorRouter& router, std::vector<SearchObserver*> observers,
                                       ThreadPool& threadPool, CancellationToken& cancellation,
                                       const CheckpointManager& checkpointManager)
    : initialStates_(initialStates),
      visited_(&visited),
      router_(&router),
      observers_(std::move(observers)),
      threadPool_(&threadPool),
      cancellation_(&cancellation),
      checkpointManager_(&checkpointManager),
      communicator_(checkpointManager.getCommunicator()),
      frontier_(threadPool) {}

void BreadthFirstSearch::start() {
  stopReason_.reset();
  isLevelBegun_ = false;
  router_->clearReceiveBuffer();
  levelOffsets_.clear();
  std::vector<const State*> ownStates;
  for (const State& state : initialStates_) {
    if (router_->ownsState(state)) ownStates.push_back(&state);
  }
  const bool isInserted = insertStates(ownStates.size(), [&](BfsWorker& worker, IndexRange range) {
    const std::size_t count = range.first(batchSize).size();
    for (std::size_t row = 0; row < count; ++row) {
      worker.getBatch().setState(row, *ownStates[range.begin + row]);
      worker.getInputColumns().lastGroups[row] = {};
    }
    return count;
  });
  hasAllInitialStates_ = !communicator_.allReduceOr(!isInserted);
  levelOffsets_ = {0, visited_->size()};
  frontier_.assign(getLevel(0));
}

void BreadthFirstSearch::expandLevel() {
  isLevelBegun_ = true;
  for (SearchStatus status{.hasUnexpandedStates = true}; status.hasUnexpandedStates;) {
    visited_->releaseExpandedStates(getLastLevel().begin);
    // `maintainStorage` may lift a stop for lack of memory, and the level then continues.
    const bool hasUnexpandedStates = stopReason_ || !expandFrontier();
    if (hasUnexpandedStates || stopReason_ || visited_->isFlushDue()) maintainStorage(0);
    status = finishRound(hasUnexpandedStates);
    if (status.stopReason || (status.hasUnexpandedStates && status.isSaveDue)) return;
  }
  levelOffsets_.push_back(visited_->size());
  frontier_.assign(getLastLevel());
  isLevelBegun_ = false;
}

bool BreadthFirstSearch::expandFrontier() {
  return frontier_.run([this](unsigned workerIndex, IndexRange range) -> std::uint64_t {
    BfsWorker& worker = visited_->load(workerIndex, range);
    worker.expand();
    const std::span<const std::uint32_t> remoteSuccessors = router_->extractRemoteSuccessors(workerIndex, worker);
    if (!worker.insertSuccessors(visited_->getStore(), remoteSuccessors)) return 0;
    if (!router_->commitSendBuffers(workerIndex)) frontier_.halt();
    for (SearchObserver* observer : observers_) observer->onBatchExpanded(workerIndex, worker.getBatch(), getDepth());
    if (workerIndex == 0) {
      // The ranks have about equally many states.
      stopReason_ = cancellation_->poll(visited_->size() * communicator_.size(), getDepth());
      if (stopReason_ || isSaveDue() || visited_->isFlushDue()) frontier_.halt();
    }
    return worker.size();
  });
}

SearchStatus BreadthFirstSearch::finishRound(bool hasUnexpandedStates) {
  SearchStatus status{.stopReason = stopReason_, .hasUnexpandedStates = hasUnexpandedStates, .isSaveDue = isSaveDue()};
  if (communicator_.isSingleRank()) return status;

  status.needsResize = visited_->needsResize(resizeTriggerPercent);
  status = allReduceStatus(communicator_, status);
  stopReason_ = status.stopReason;
  if (status.needsResize) maintainStorage(resizeJoinPercent);
  router_->exchange();
  insertReceivedStates();
  if (!status.hasUnexpandedStates || status.isSaveDue) {
    status.stopReason = stopReason_ = allReduceStopReason(communicator_, stopReason_);
  }
  return status;
}

bool BreadthFirstSearch::insertStates(std::uint64_t stateCount, const VisitedSet::Source& source) {
  RangeScheduler pending(*threadPool_, {0, stateCount});
  const auto insert = [&](unsigned workerIndex, IndexRange range) {
    return visited_->insertStates(workerIndex, range, source);
  };
  for (; !stopReason_; maintainStorage(0)) {
    if (pending.run(insert)) return true;
  }
  return false;
}

void BreadthFirstSearch::insertReceivedStates() {
  const VisitedSet::Source source = [this](BfsWorker& worker, IndexRange range) {
    return router_->readReceivedStates(range, worker.getInputColumns());
  };
  if (insertStates(router_->getReceivedCount(), source)) router_->clearReceiveBuffer();
}

void BreadthFirstSearch::maintainStorage(unsigned marginPercent) {
  // The initial states are all inserted in memory, because spilling needs a complete level.
  const bool canUseDisk = !levelOffsets_.empty();
  if (!stopReason_ && canUseDisk && visited_->isFlushDue()) stopReason_ = visited_->flushToDisk();
  if (!stopReason_) stopReason_ = visited_->grow(marginPercent);
  if (stopReason_ == TerminationReason::Memory && canUseDisk && visited_->canSpill()) stopReason_ = spill();
}

std::optional<TerminationReason> BreadthFirstSearch::spill() {
  return visited_->spill(levelOffsets_, frontier_, [this](unsigned workerIndex, BfsWorker& worker) {
    for (SearchObserver* observer : observers_) observer->onDuplicatesExpanded(workerIndex, worker.getBatch());
  });
}

std::optional<TerminationReason> BreadthFirstSearch::removeDuplicates() {
  if (!communicator_.allReduceOr(visited_->hasSpilled())) return std::nullopt;
  if (const auto reason = allReduceStopReason(communicator_, visited_->hasSpilled() ? spill() : std::nullopt))
    return reason;

  // The last levels may have held only duplicates.
  const std::uint64_t levelCount =
      communicator_.allReduceMax(std::ranges::lower_bound(levelOffsets_, levelOffsets_.back()) - levelOffsets_.begin());
  if (levelCount + 2 <= levelOffsets_.size()) {
    levelOffsets_.resize(levelCount + 2);
    frontier_.assign(getLastLevel());
    isLevelBegun_ = false;
  }
  return std::nullopt;
}

SearchStatus BreadthFirstSearch::getGlobalStatus(SearchStatus status) const {
  status.stopReason = stopReason_;
  status.hasUnexpandedStates = isLevelBegun_ || getLastLevel().size() > 0;
  status.isSaveDue = isSaveDue();
  status.isDuplicateDetectionDue = visited_->isDuplicateDetectionDue();
  return allReduceStatus(communicator_, status);
}

void BreadthFirstSearch::restore(BfsProgress progress) {
  levelOffsets_.assign_range(progress.levelOffsets);
  savedOffsetCount_ = levelOffsets_.size();
  frontier_.assign(std::move(progress.frontier));
  isLevelBegun_ = progress.isLevelBegun;
  router_->restoreReceiveBuffer(progress.receiveBuffer);
  stopReason_ = visited_->restore();
  insertReceivedStates();
}

BfsProgress BreadthFirstSearch::takeProgress() {
  return {visited_->size(),
          {std::from_range, levelOffsets_ | std::views::drop(std::exchange(savedOffsetCount_, levelOffsets_.size()))},
          frontier_.getRemainingRanges(),
          isLevelBegun_,
          router_->saveReceiveBuffer()};
}

std::uint64_t BreadthFirstSearch::getRetainedDepth() const {
  const auto firstReleased = std::ranges::upper_bound(levelOffsets_, VisitedSet::retainedPrefixSize);
  return levelOffsets_.size() - 1 - communicator_.allReduceMax(levelOffsets_.end() - firstReleased);
}

bool BreadthFirstSearch::recomputeLevels(std::uint64_t depth) {
  observers_.clear();
  if (communicator_.allReduceOr(!visited_->isResident(getLevel(std::min(depth, getDepth())).end))) {
    visited_->restart();
    start();
  }
  for (; getDepth() < depth; expandLevel()) {
    const SearchStatus status = getGlobalStatus();
    if (status.stopReason || (status.isDuplicateDetectionDue && removeDuplicates())) {
      visited_->releaseHashSet();
      return false;
    }
  }
  return hasAllInitialStates_;
}

bool BreadthFirstSearch::forEachBatchInLevel(std::uint64_t depth, const VisitedSet::Visitor& visit) {
  return !visited_->scan(getLevel(depth), visit);
}

}  // namespace protoreach
