#pragma once

#include <vector>

#include "compiler/sema/context.h"

namespace protoreach::sema {

/// Checks the transition `node` of the states `sources`, and adds it to `machine`.
void checkTransition(MachineScope& machine, const Node& node, const std::vector<Id>& sources);

/// Reports each `else` transition of `machine` that follows no transition, or that involves a rendezvous.
void checkElseTransitions(const MachineScope& machine);

}  // namespace protoreach::sema
