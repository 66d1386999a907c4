#pragma once

#include "compiler/lowering/expressions/expression_lowering.h"

namespace protoreach::lowering {

/// Reports the aborts that evaluating a condition on a state can raise.
void reportAborts(const ExpressionLowering& lowering, RegionBuilder& region);

/// Adds the state predicates of all checks, the liveness conditions, and the annotations that describe a state. All
/// transitions must have been lowered.
void lowerChecks(LoweringContext& context);

}  // namespace protoreach::lowering
