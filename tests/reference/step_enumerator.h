#pragma once

#include <vector>

#include "tests/reference/evaluator.h"
#include "tests/reference/step.h"

namespace protoreach::reference {

struct EnabledSteps {
  /// The enabled steps: blocked sends and late timeouts that must still wait are excluded.
  std::vector<Step> steps;
  bool hasBlockedRegularStep = false;
  bool unspecifiedReception = false;
  bool hasUrgentStep = false;
  bool tickChangesState = false;
};

/// Returns the initial states that satisfy the constraints; none if a `tau` transition of a service fails in one.
[[nodiscard]] std::vector<GlobalState> enumerateInitialStates(const System& system, Locals& locals);

[[nodiscard]] EnabledSteps enumerateSteps(const System& system, const GlobalState& state, Locals& locals);

}  // namespace protoreach::reference
