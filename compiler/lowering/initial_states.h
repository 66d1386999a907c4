#pragma once

#include <span>

#include "compiler/lowering/context/lowering_context.h"

namespace protoreach::lowering {

/// Lists the combinations of initial values that satisfy none of `brokenConditions`, which has one element for each
/// constraint. Throws a `CompileError` if there are too many combinations, or if none is left.
void lowerInitialStates(LoweringContext& context, std::span<const Value> brokenConditions);

}  // namespace protoreach::lowering
