#pragma once

#include "compiler/lowering/context/lowering_context.h"

namespace protoreach::lowering {

/// Lowers the tick, the check `timelock` and the annotations of timers, and creates `ModelInfo::time` without its
/// countdowns. It must follow every transition that can be urgent, and precede the late timeouts. The model must be
/// timed.
void lowerTime(LoweringContext& context);

}  // namespace protoreach::lowering
