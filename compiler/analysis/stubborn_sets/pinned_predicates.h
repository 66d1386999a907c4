#pragma once

#include <span>
#include <vector>

#include "compiler/analysis/stubborn_sets/conflicts.h"

namespace protoreach::analysis {

/// An instance *pins* a predicate in a state if the predicate stays false for as long as the instance takes no step.
/// Returns for each instance, as a function of the state, the mask of the checks of which it pins all `predicates`.
/// Throws `ir::SizeLimitExceeded`.
[[nodiscard]] std::vector<ir::Value> computePinnedChecks(const ir::Module& module, const ConflictTable& conflicts,
                                                         std::span<const Id> owners,
                                                         std::span<const ir::VisiblePredicate> predicates);

}  // namespace protoreach::analysis
