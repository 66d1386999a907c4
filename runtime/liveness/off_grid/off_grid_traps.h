#pragma once

#include <set>
#include <span>
#include <vector>

#include "runtime/liveness/scc_candidate_filter.h"
#include "runtime/support/cancellation.h"

/// A search with `TimeReduction::Scale` visits only the states on the grid of `TimeInfo::divisor`, and a trap may lie
/// wholly off that grid. Its states round to a *closed set* of grid states, which docs/internals/time.md defines.
namespace protoreach {

/// Returns, for each label, whether its trigger reads no countdown. Every state that rounds to one with such a step has
/// that step too.
[[nodiscard]] std::vector<bool> findTimeIndependentLabels(const ModelInfo& modelInfo);

/// Returns the liveness conditions among `checks` that a closed set with one of `candidates` breaks, as indexes into
/// `ModelInfo::livenessConditions`. It leaves out warnings and `Check::Timelock`. `scaledModel` must have no symmetry
/// reduction. Throws `SearchCancelled`.
[[nodiscard]] std::set<Id> findPossiblyBrokenConditions(CompiledModel& scaledModel, CheckSet checks,
                                                        std::span<const SccCandidate> candidates,
                                                        CancellationToken& cancellation);

}  // namespace protoreach
