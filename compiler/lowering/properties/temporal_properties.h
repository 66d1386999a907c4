#pragma once

#include "compiler/lowering/context/lowering_context.h"

namespace protoreach::lowering {

/// Adds the temporal properties to the metadata, and the findings of atoms that cannot be evaluated to the module. With
/// `Check::Temporal`, also builds `ModelInfo::temporal`. All transitions and all other properties must have been
/// lowered. Throws a `CompileError` if an automaton is too large.
void lowerTemporalProperties(LoweringContext& context);

}  // namespace protoreach::lowering
