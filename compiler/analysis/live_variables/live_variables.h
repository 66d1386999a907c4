#pragma once

#include <map>
#include <vector>

#include "compiler/typed_ast/model.h"

namespace protoreach::analysis {

/// The scalars that are dead and can be reset to 0. Those that are always 0 are omitted.
struct DeadVariableSet {
  /// A bit set of control states: bit `s % 64` of element `s / 64`. An empty set has no elements.
  using StateSet = std::vector<std::uint64_t>;

  /// By machine and variable: for each scalar, the control states in which it is dead.
  std::map<std::pair<model::Id, model::Id>, std::vector<StateSet>> variables;
  /// By receiving machine and message: for each scalar of the fields, whether it is dead.
  std::map<std::pair<model::Id, model::Id>, std::vector<bool>> messages;
};

/// Live-variable analysis of the typed model. Returns an empty set if the analysis exceeds its budget. With
/// `observesTemporal`, the values that identify fairness subjects and event atoms are live.
[[nodiscard]] DeadVariableSet findDeadVariables(const model::Model& model, bool observesTemporal);

}  // namespace protoreach::analysis
