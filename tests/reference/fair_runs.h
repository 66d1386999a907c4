#pragma once

#include <cstdint>

#include "tests/reference/run_graph.h"

namespace protoreach::reference {

/// The treatment of the steps that run `cut` or break a constraint. No run takes them in either case.
enum class CutSteps : std::uint8_t { Enabled, Removed };

/// Returns whether some fair run of `graph` violates `formula`. No run passes a state where one of its atoms fails.
[[nodiscard]] bool hasFairViolation(const RunGraph& graph, const FormulaInstance& formula, CutSteps cutSteps);

}  // namespace protoreach::reference
