#pragma once

#include <optional>
#include <vector>

#include "runtime/engine/engine.h"
#include "runtime/engine/search_monitor.h"

namespace protoreach {

/// Selects reductions by the work that they need to reach the same depth. It counts states and levels, never time, so
/// it selects the same ones on every run. docs/internals/reductions.md describes the schedule.
///
/// As the monitor of a search, it tries further reductions whenever the work has grown by a fixed factor, and abandons
/// the search if they need much less.
class ReductionTuner final : public SearchMonitor {
 public:
  ReductionTuner(Engine& engine, CompiledModel& model, const SearchOptions& options);

  /// Selects the reductions of the first search. Returns the result instead if the unreduced search is small.
  [[nodiscard]] std::optional<SearchResult> selectInitialReductions();
  /// The reductions of the monitored search or, once that has been abandoned, of the one that replaces it.
  [[nodiscard]] Reductions getReductions() const { return reductions_; }

  [[nodiscard]] bool shouldExpandLevel(std::uint64_t depth, const StateCounter& countStates) override;

 private:
  /// How a search has grown up to `depth`.
  struct Measurement {
    Reductions reductions;
    std::uint64_t depth = 0;
    StateCounter countStates;
  };
  struct TrialLimits {
    /// The most work that each trial may do.
    double work = 0;
    /// The least factor by which a trial has to do less work.
    double gain = 1;
    /// The most work that compiling the kernel for stubborn sets may be worth.
    double compileWork = 0;
  };

  [[nodiscard]] std::optional<Reductions> findSavedReductions();
  /// Adds to `best.reductions`, one after the other, the reductions that win a trial.
  [[nodiscard]] Reductions addReductions(Measurement best, TrialLimits limits);
  /// Searches with `reductions`, and replaces `best` if that search finishes or needs less work to reach a depth.
  void runTrial(Reductions reductions, Measurement& best, TrialLimits limits);
  [[nodiscard]] double getStateWork(Reductions reductions) const;
  [[nodiscard]] double getWork(Reductions reductions, std::uint64_t depth, std::uint64_t stateCount) const;

  Engine* engine_;
  CompiledModel* model_;
  const SearchOptions* options_;
  Reductions applicable_;
  Reductions reductions_;
  /// What canonicalisation under symmetry adds to the work for a state.
  double symmetryWork_ = 0;
  /// The work of the monitored search at which the next trials are due; 0 before its first level.
  double nextTrialWork_ = 0;
};

}  // namespace protoreach
