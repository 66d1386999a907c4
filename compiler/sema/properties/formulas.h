#pragma once

#include "compiler/sema/context.h"

/// Type checking of temporal formulas.
namespace protoreach::sema {

/// Checks `node` as the whole formula of `property`, and sets its `formula` and `deadline`.
void checkTopLevelFormula(const Scope& scope, const Node& node, model::TemporalProperty& property);

/// Whether the root of the expression `node` is a temporal operator, `within` or an event atom.
[[nodiscard]] bool isFormulaSyntax(const Node& node);

/// Reports that `node`, which satisfies `isFormulaSyntax`, occurs where a value is expected.
Expr reportFormulaAsValue(Context& context, const Node& node);

}  // namespace protoreach::sema
