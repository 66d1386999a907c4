#pragma once

#include "compiler/lowering/context/lowering_context.h"

namespace protoreach::lowering {

/// Cuts each step into a state that breaks a constraint. All transitions must have been lowered. Returns, for each
/// constraint, the condition under which a state breaks it.
[[nodiscard]] std::vector<Value> lowerConstraints(LoweringContext& context);

}  // namespace protoreach::lowering
