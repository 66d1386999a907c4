#pragma once

#include "compiler/lowering/context/lowering_context.h"

namespace protoreach::lowering {

/// Determinises the nondeterministic `service`, and gives it its state variable, its tables and its metadata. Throws a
/// `CompileError` if the automaton exceeds a limit, or if a `tau` transition fails before the first event.
void determinizeService(LoweringContext& context, Instance& service);

}  // namespace protoreach::lowering
