#pragma once

#include <vector>

#include "compiler/sema/context.h"

/// A function that reads the global state is inlined into the properties that call it, so that a `Call` is always pure.
namespace protoreach::sema {

/// Whether `declaration` is a function whose body names a machine or the queues, or calls such a function.
[[nodiscard]] bool readsState(Declaration& declaration);

/// Returns the body of the resolved state function `function` for `arguments`, which are converted to its parameters.
[[nodiscard]] Expr inlineStateFunction(Context& context, const Declaration& function, std::vector<Expr> arguments,
                                       Span span);

}  // namespace protoreach::sema
