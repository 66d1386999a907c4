#pragma once

#include "compiler/sema/context.h"

/// The typed AST has no `return`. The statements after one move into the branches that do not return.
namespace protoreach::sema {

/// Returns the placeholder that stands for `return` until `eliminateReturns` has run.
[[nodiscard]] model::Goto makeReturnPlaceholder();

/// Removes the placeholders from `body`, the block of an action or transition of `machine`.
void eliminateReturns(const MachineScope& machine, model::Block& body);

}  // namespace protoreach::sema
