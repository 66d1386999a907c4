#pragma once

#include <memory>

#include "runtime/bfs/breadth_first_search.h"
#include "runtime/bfs/observers.h"

namespace protoreach {

/// The first phase of `BfsEngine`: it expands level after level, collects statistics and SCC candidates, and saves
/// checkpoints. Its functions are collective, and their results cover all ranks.
class ReachabilityPhase {
 public:
  ReachabilityPhase(CompiledModel& model, const SearchOptions& options, const SearchPlan& plan,
                    const LivenessChecker& livenessChecker, ThreadPool& threadPool, CancellationToken& cancellation,
                    CheckpointManager& checkpointManager);

  /// Resumes from the checkpoint if it can. Fills in the termination reason, the counts of states, transitions and
  /// levels, `findingHit`, the coverage and the resource usage of `result`.
  [[nodiscard]] SearchStatistics run(SearchResult& result);

  [[nodiscard]] std::vector<SccCandidate> takeSccCandidates();
  [[nodiscard]] BreadthFirstSearch& getSearch() { return search_; }

 private:
  void startOrResume();
  [[nodiscard]] TerminationReason expandLevels();
  /// Consults `SearchOptions::monitor` before a level.
  [[nodiscard]] bool shouldExpandLevel();
  /// Removes duplicates, and then saves if there is a checkpoint. Returns why it stopped early, if it did.
  [[nodiscard]] std::optional<TerminationReason> saveCheckpoint();
  [[nodiscard]] SearchStatistics getLocalStatistics() const;
  void recordUsage(SearchResult& result, bool areCountsExact);
  /// Reads coverage off the stored states, so that it costs the search nothing. After a stop it reads only as many as
  /// the grace period allows.
  void collectCoverage(const SearchStatistics& statistics, SearchResult& result);

  const ModelInfo* modelInfo_;
  const SearchOptions* options_;
  const SearchPlan* plan_;
  CancellationToken* cancellation_;
  CheckpointManager* checkpointManager_;
  Communicator communicator_;
  VisitedSet visited_;
  std::unique_ptr<SuccessorRouter> router_;
  StatisticsObserver statisticsObserver_;
  SccCandidateObserver candidateObserver_;
  BreadthFirstSearch search_;
  std::vector<SccCandidate> candidates_;
  std::size_t savedCandidateCount_ = 0;
  std::uint64_t resumedStateCount_ = 0;
  bool isConverted_ = false;
  bool isAbandoned_ = false;
  bool isSaved_ = false;
  bool hasSkippedLastSave_ = false;
};

}  // namespace protoreach
