#pragma once

#include <vector>

#include "runtime/source/diagnostic.h"
#include "runtime/temporal/concrete_lasso.h"

namespace protoreach {

/// Returns the subformulas that make `temporalCase` false on `lasso`, each with its value and the step at which it has
/// it.
[[nodiscard]] std::vector<SpanLabel> explainFormula(const temporal::ConcreteLasso& lasso,
                                                    const temporal::Case& temporalCase);

}  // namespace protoreach
