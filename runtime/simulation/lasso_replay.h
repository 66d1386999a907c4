#pragma once

#include <optional>
#include <vector>

#include "runtime/simulation/saved_trace.h"

namespace protoreach {

struct LassoReplayResult {
  /// Set if the cycle no longer applies, or does not return to its first state.
  std::optional<Diagnostic> divergence;
  /// A warning, if the run is not fair and so violates nothing.
  std::optional<Diagnostic> unfairness;
};

/// Replays `cycle` after `stem`; without a cycle, the run stays in the last state. If the run is fair, adds a violation
/// to `result` for each temporal property among `checks` that it does not satisfy.
[[nodiscard]] LassoReplayResult replayLasso(CompiledModel& model, const Trace& stem,
                                            const std::vector<SavedStep>& cycle, CheckSet checks, SearchResult& result);

}  // namespace protoreach
