#pragma once

#include "compiler/lowering/properties/temporal_builder.h"

namespace protoreach::lowering {

/// Fills in the fairness of each machine, and the events and the fairness subjects of each step. All event patterns
/// must have been added.
void describeTemporalSteps(TemporalBuilder& builder);

/// Returns the condition under which a state has no urgent step and no tick, so that ticks would change nothing. It
/// reads state flags, which this adds to the transitions.
[[nodiscard]] Value lowerIdleCondition(LoweringContext& context);

}  // namespace protoreach::lowering
