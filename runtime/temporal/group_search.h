#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/temporal/graph/check_schedule.h"
#include "runtime/temporal/run_finder.h"

namespace protoreach::temporal {

/// What a check of the graph so far shows about a case.
struct CaseOutcome {
  enum class Kind : std::uint8_t {
    /// The graph has no run that violates it, with or without the steps that run `cut`.
    NoRun,
    Violated,
    /// A run violates it once the steps that run `cut` are removed.
    OpenAtCut,
    /// These two ask for another search without that reduction.
    NeedsNoPartialOrder,
    NeedsNoSymmetry,
  };

  Kind kind = Kind::NoRun;
  /// For `Violated` and `OpenAtCut`, if it was requested.
  Lasso lasso;
};

/// Builds the graph of a `SearchGroup`, and checks cases on it. Its functions throw `SearchCancelled`.
class GroupSearch {
 public:
  /// `limits` are those of `environment.cancellation`.
  GroupSearch(CompiledModel& model, SearchGroup group, GraphExplorer::Environment environment,
              const ResourceLimits& limits);

  [[nodiscard]] const SearchGroup& getGroup() const { return group_; }
  [[nodiscard]] const GraphExplorer& getExplorer() const { return explorer_; }

  /// Whether the bound or an overflow had cut a step when the last check was due.
  [[nodiscard]] bool isTruncated() const { return isTruncated_; }
  void setExpectedStateCount(std::uint64_t stateCount) { explorer_.setExpectedStateCount(stateCount); }
  /// Returns whether the cases should now be checked, as they must be once the graph is exhausted.
  [[nodiscard]] bool expandLevel();
  /// Returns those of `cases` for which `checkCase` may give something other than `NoRun`. It uses all threads.
  [[nodiscard]] std::vector<Id> filterSuspectCases(std::span<const Id> cases);
  [[nodiscard]] CaseOutcome checkCase(Id caseIndex, bool needsLasso);
  /// The percentage of the steps that have no edge.
  [[nodiscard]] std::uint64_t computePrunedPercent() const;

 private:
  /// Returns the query with the most runs that matter at this point. Without one, the case has no run at all.
  [[nodiscard]] RunQuery makeWidestQuery(const Case& temporalCase, const Automaton& automaton) const;

  CompiledModel* model_;
  SearchGroup group_;
  GraphExplorer::Environment environment_;
  ResourceLimits limits_;
  GraphExplorer explorer_;
  CheckSchedule schedule_;
  RunFinder runFinder_;
  // As of the last check that was due.
  bool hasCuts_ = false;
  bool isTruncated_ = false;
};

}  // namespace protoreach::temporal
