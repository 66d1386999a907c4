#pragma once

#include <vector>

#include "runtime/temporal/graph/state_graph.h"

namespace protoreach::temporal {

/// Sets the element of `antecedentHit` of each antecedent of `temporalCase` that is true at some position of a path of
/// `graph`. Throws `SearchCancelled`.
void recordAntecedentHits(const StateGraph& graph, const Case& temporalCase, std::vector<bool>& antecedentHit,
                          CancellationToken& cancellation);

}  // namespace protoreach::temporal
