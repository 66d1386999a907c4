#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/typed_ast/expr.h"

namespace protoreach::model {

/// Brackets list the operands. A subformula without a temporal operator or an event is always a single `State` atom.
enum class FormulaKind : std::uint8_t {
  State,       ///< `condition`, as in an invariant
  Event,       ///< `@e(...)`: `event` and `arguments`
  Not,         ///< [operand]
  And,         ///< [left, right]
  Or,          ///< [left, right]
  Implies,     ///< [left, right]
  Always,      ///< [operand]
  Eventually,  ///< [operand]
  Until,       ///< [left, right]
  LeadsTo,     ///< [left, right]
  Forall,      ///< [body] with `binder`; several binders nest
  Exists,      ///< as `Forall`
};

/// A formula of linear temporal logic. `FormulaKind` documents which members each kind uses.
struct Formula {
  FormulaKind kind = FormulaKind::State;
  Span span;
  std::vector<Formula> operands;
  std::optional<Expr> condition;
  /// An index into `Model::events`.
  Id event = 0;
  /// One for each field of the event; absent for `_`. They use only constants and the enclosing binders.
  std::vector<std::optional<Expr>> arguments;
  /// Its domain uses only constants and the enclosing binders.
  std::optional<Binder> binder;
};

struct TemporalProperty {
  std::string name;
  /// From the keyword to the name.
  Span span;
  /// `formula` is instantiated for each valuation of the binders. A domain uses only constants and earlier binders.
  std::vector<Binder> binders;
  Formula formula;
  /// The `n >= 0` of `p leadsto q within n`. `formula` is then a `LeadsTo` without temporal operators in its operands.
  std::optional<std::int64_t> deadline;
};

/// Calls `visit` for `formula` and for each of its subformulas, in preorder.
template <class Visit>
void forEachSubformula(const Formula& formula, const Visit& visit) {
  visit(formula);
  for (const Formula& operand : formula.operands) forEachSubformula(operand, visit);
}

}  // namespace protoreach::model
