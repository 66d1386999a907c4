#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/bfs/search_observer.h"
#include "runtime/bfs/successor_router.h"
#include "runtime/bfs/visited/visited_set.h"

namespace protoreach {

/// What the ranks combine after each round, so that all take the same branch. Each flag is a logical or.
struct SearchStatus {
  std::optional<TerminationReason> stopReason;
  bool hasUnexpandedStates = false;
  bool needsResize = false;
  bool isSaveDue = false;
  bool isDuplicateDetectionDue = false;
  bool hasViolation = false;
  bool hasExceededCapacity = false;
};

[[nodiscard]] SearchStatus allReduceStatus(const Communicator& communicator, SearchStatus status);
[[nodiscard]] inline std::optional<TerminationReason> allReduceStopReason(const Communicator& communicator,
                                                                          std::optional<TerminationReason> stopReason) {
  return allReduceStatus(communicator, {stopReason}).stopReason;
}

/// A level-synchronous breadth-first search. States are indexed in the order of discovery, so a level is an index range
/// of the visited set. Threads share out each level, and synchronise at its end and whenever the visited set has to
/// grow. On a cluster each rank stores the states that it owns, and every public function is collective.
class BreadthFirstSearch {
 public:
  BreadthFirstSearch(std::span<const State> initialStates, VisitedSet& visited, SuccessorRouter& router,
                     std::vector<SearchObserver*> observers, ThreadPool& threadPool, CancellationToken& cancellation,
                     const CheckpointManager& checkpointManager);

  void start();
  /// Replaces `start` when the state file already has states.
  void restore(BfsProgress progress);
  /// Omits the level offsets that the previous call or `restore` had.
  [[nodiscard]] BfsProgress takeProgress();

  /// Expands the last level. Returns when that is done, when the search has to stop, or when a checkpoint is due.
  void expandLevel();
  /// Runs delayed duplicate detection if any rank has spilled. Returns why it stopped early, if it did.
  [[nodiscard]] std::optional<TerminationReason> removeDuplicates();

  /// The depth of the last level, which is not yet fully expanded.
  [[nodiscard]] std::uint64_t getDepth() const { return levelOffsets_.size() - 2; }
  /// Returns the number of states of at most `depth` on all ranks.
  [[nodiscard]] std::uint64_t countStatesUpTo(std::uint64_t depth) const {
    return communicator_.allReduceSum(levelOffsets_[depth + 1]);
  }
  [[nodiscard]] bool isLevelBegun() const { return isLevelBegun_; }
  /// False if a limit stopped `start`. Such a search cannot be resumed.
  [[nodiscard]] bool hasAllInitialStates() const { return hasAllInitialStates_; }
  /// Completes `status` with what the search knows, and combines it over all ranks.
  [[nodiscard]] SearchStatus getGlobalStatus(SearchStatus status = {}) const;

  /// The greatest depth whose states are in the retained prefix of the visited set.
  [[nodiscard]] std::uint64_t getRetainedDepth() const;
  /// Makes the levels up to `depth` resident, by a second search if they were released. No observer is called after
  /// this. Returns false if a limit terminates that search.
  [[nodiscard]] bool recomputeLevels(std::uint64_t depth);
  /// Visits this rank's states of a resident level, batch by batch. Returns false if a limit terminates that.
  [[nodiscard]] bool forEachBatchInLevel(std::uint64_t depth, const VisitedSet::Visitor& visit);

 private:
  [[nodiscard]] IndexRange getLevel(std::uint64_t depth) const {
    return {levelOffsets_[depth], levelOffsets_[depth + 1]};
  }
  [[nodiscard]] IndexRange getLastLevel() const { return getLevel(getDepth()); }
  [[nodiscard]] bool isSaveDue() const { return checkpointManager_->isSaveDue(*cancellation_); }

  /// Returns false if a thread halts the round before the frontier is empty.
  [[nodiscard]] bool expandFrontier();
  /// Exchanges successors with the other ranks, and returns the global status.
  [[nodiscard]] SearchStatus finishRound(bool hasUnexpandedStates);
  /// Returns false if the search has to stop before all `stateCount` states of `source` are inserted.
  bool insertStates(std::uint64_t stateCount, const VisitedSet::Source& source);
  void insertReceivedStates();
  /// Flushes the state file, and grows or spills the visited set. See `VisitedSet::grow` for `marginPercent`.
  void maintainStorage(unsigned marginPercent);
  [[nodiscard]] std::optional<TerminationReason> spill();

  std::span<const State> initialStates_;
  VisitedSet* visited_;
  SuccessorRouter* router_;
  std::vector<SearchObserver*> observers_;
  ThreadPool* threadPool_;
  CancellationToken* cancellation_;
  const CheckpointManager* checkpointManager_;
  Communicator communicator_;
  LevelOffsets levelOffsets_;
  std::size_t savedOffsetCount_ = 0;
  /// The unexpanded part of the last level.
  RangeScheduler frontier_;
  bool isLevelBegun_ = false;
  bool hasAllInitialStates_ = true;
  std::optional<TerminationReason> stopReason_;
};

}  // namespace protoreach
