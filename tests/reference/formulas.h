#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "tests/reference/evaluator.h"
#include "tests/reference/tableau.h"

namespace protoreach::reference {

/// A condition on the state, with the values of the enclosing binders.
struct StateAtom {
  const model::Expr* condition = nullptr;
  Locals locals;
};

struct EventAtom {
  Id event = 0;
  /// No value stands for `_`.
  std::vector<std::optional<Value>> arguments;
};

/// True where the step that leaves the position is a tick.
struct TickAtom {};

/// The index of a `StateAtom`, or a condition on the step.
using Atom = std::variant<std::size_t, EventAtom, TickAtom>;

/// A temporal property with one choice of its `for` values.
struct FormulaInstance {
  const model::TemporalProperty* property = nullptr;
  /// The formula of the violating runs.
  LtlFormula negation;
  std::vector<Atom> atoms;
};

/// Returns the instances of all temporal properties, and appends their conditions to `stateAtoms`.
[[nodiscard]] std::vector<FormulaInstance> instantiateFormulas(const System& system,
                                                               std::vector<StateAtom>& stateAtoms);

}  // namespace protoreach::reference
