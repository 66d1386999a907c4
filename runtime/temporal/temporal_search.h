#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/engine/engine.h"
#include "runtime/temporal/group_search.h"

namespace protoreach::temporal {

/// Checks the selected temporal properties of a model, with one graph after another. It can pause and resume.
class TemporalSearch {
 public:
  struct Result {
    TemporalResult summary;
    /// At most one for each property and `LivenessResult`.
    std::vector<Violation> violations;
    /// For each of `ModelInfo::findings`, whether generated code reported it.
    std::vector<bool> findingHit;
    /// `Violation` if it stopped at one while other cases were open.
    TerminationReason terminationReason = TerminationReason::Exhausted;
  };

  /// `options.threadCount` is not 0. It uses neither files nor other ranks.
  TemporalSearch(CompiledModel& model, const SearchOptions& options);

  /// Runs until the search ends or a graph has `stateCount` states. It also pauses at a violation of another check,
  /// unless the options ask to continue.
  void runUpTo(std::uint64_t stateCount);
  /// `expectedStateCount` is a hint for the size of the current graph, or 0.
  void runToEnd(std::uint64_t expectedStateCount);
  /// Ends the search and discards its results.
  void abandon(TerminationReason reason);

  [[nodiscard]] const Result& getResult() const { return result_; }

 private:
  void runWhile(const auto& shouldContinue);
  void startNextGroup();
  void expandLevel();
  void checkOpenCases();
  /// Returns whether `outcome` settles the case for this graph.
  bool recordOutcome(Id caseIndex, CaseOutcome outcome);
  void setCaseResult(Id caseIndex, CaseResult caseResult);
  [[nodiscard]] bool hasViolation(Id caseIndex, LivenessResult livenessResult) const;
  /// Schedules the case again, in a group like the current one with one reduction less.
  void retryCase(Id caseIndex, CaseOutcome::Kind reason);
  void finishGroup();

  CompiledModel* model_;
  const ModelInfo* modelInfo_;
  const TemporalInfo* info_;
  SearchOptions options_;
  ThreadPool threadPool_;
  CancellationToken cancellation_;
  Result result_;
  std::deque<SearchGroup> pendingGroups_;
  /// Whether the current group is the unreduced attempt with which a default search starts.
  bool isUnreducedAttempt_ = false;
  /// Whether a result also holds for the cases that its case represents.
  bool usesRepresentatives_ = false;
  std::optional<GroupSearch> current_;
  /// The cases of the current group that are not settled.
  std::vector<Id> openCases_;
  bool hasMeasuredPruning_ = false;
};

}  // namespace protoreach::temporal
