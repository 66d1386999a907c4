#pragma once

#include "compiler/lowering/context/lowering_context.h"

namespace protoreach::lowering {

/// Disables each `else` transition wherever an earlier clause of its instance has a regular step. All transitions must
/// have been lowered.
void restrictElseTransitions(LoweringContext& context);

}  // namespace protoreach::lowering
