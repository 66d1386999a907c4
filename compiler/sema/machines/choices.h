#pragma once

#include <string>

#include "compiler/sema/context.h"

/// `choose(D)` is translated to a further binder of its transition, over a constant superset of `D`, and an `Assume`.
namespace protoreach::sema {

/// Checks the `choose` call `node`, appends the statements that restrict the choice to `block`, and returns the chosen
/// value. Traces show the choice under `targetName`.
[[nodiscard]] Expr checkChoice(const Scope& scope, const Node& node, const std::string& targetName,
                               model::Block& block);

void reportMisplacedChoice(Context& context, Span span);

}  // namespace protoreach::sema
