#pragma once

#include "compiler/sema/context.h"

/// An invariant with primes relates the states before and after a step of one instance. It is translated to an
/// assertion at each exit of each transition of that machine.
namespace protoreach::sema {

[[nodiscard]] bool containsPrime(const Node& node);

/// Checks the `Primed` node `node`.
[[nodiscard]] Expr checkPrimed(const Scope& scope, const Node& node);

/// Marks each read of a variable or control state in `expr` as one of the state after the step.
[[nodiscard]] Expr applyPrime(const Scope& scope, Expr expr, Span span);

/// Adds the assertions for the step invariant `property` to the machine that it reads.
void addStepInvariant(Context& context, model::Property property);

}  // namespace protoreach::sema
