#pragma once

#include <vector>

#include "compiler/sema/context.h"

namespace protoreach::sema {

/// Declares all top-level names and machine members, without resolving their definitions.
void declareGlobals(Context& context);

/// Resolves the constants, types, functions, messages, events and faults.
void resolveGlobals(Context& context);

/// Resolves `declaration` on the first call. Reports an error and returns false if `use` is inside its own definition.
bool resolveDeclaration(const Scope& scope, Declaration& declaration, Span use);

/// Binds the parameters of the function or action `owner` in `scope`, and returns their local indexes.
[[nodiscard]] std::vector<Id> bindParameters(Scope& scope, Declaration& owner);

}  // namespace protoreach::sema
