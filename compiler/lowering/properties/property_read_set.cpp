#include "compiler/lowering/properties/property_read_set.h"

#include <algorithm>
#include <array>
#include <utility>

namespace protoreach::lowering {
namespace {

bool isEmptinessTest(const model::Expr& expr) {
  using enum model::ExprKind;
  constexpr std::array comparisons{Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual};
  const auto isZero = [](const model::Expr& operand) {
    return operand.kind == Literal && !operand.value.none && operand.value.number == 0;
  };
  return std::ranges::contains(comparisons, expr.kind) &&
         std::ranges::contains(expr.operands, Queued, &model::Expr::kind) && std::ranges::any_of(expr.operands, isZero);
}

class PropertyReadCollector {
 public:
  PropertyReadCollector(const model::Model& model, const model::Property& property)
      : model_(model), property_(property) {}

  PropertyReadSet collect() {
    visitExpression(property_.condition);
    return result_;
  }

 private:
  void visitExpression(const model::Expr& expr) {
    using enum model::ExprKind;
    if (isEmptinessTest(expr)) {
      result_.readsQueues = true;
      return;
    }
    if (expr.kind == Queued || expr.kind == QueuedMessage) result_.readsQueues = result_.countsMessages = true;
    if (expr.kind == Variable || expr.kind == InState || expr.kind == Running) visitInstanceRead(expr);
    constexpr std::array totalKinds{Literal, Local,  Variable,     InState, Queued,   QueuedMessage, Not,
                                    And,     Or,     Implies,      Equal,   NotEqual, Less,          LessEqual,
                                    Greater, Forall, GreaterEqual, Exists,  Size,     Field,         Range};
    if (!std::ranges::contains(totalKinds, expr.kind)) result_.mayFail = true;
    for (const model::Expr& operand : expr.operands) visitExpression(operand);
  }

  void visitInstanceRead(const model::Expr& expr) {
    std::optional<model::Id> binder;
    if (!expr.operands.empty()) {
      const model::Expr& index = expr.operands.front();
      const bool isLocal = index.kind == model::ExprKind::Local;
      if (isLocal && std::ranges::contains(property_.binders, index.id, &model::Binder::local)) binder = index.id;
      if (!binder) result_.relatesInstances = true;
      const model::Type& family = *model_.machines[expr.machine].index;
      const bool isBounded = index.type->kind != model::TypeKind::Int;
      if (!isBounded || index.type->low < family.low || index.type->high > family.high) result_.mayFail = true;
    }
    if (!firstInstance_) firstInstance_.emplace(expr.machine, binder);
    if (*firstInstance_ != std::pair(expr.machine, binder)) result_.relatesInstances = true;
  }

  const model::Model& model_;
  const model::Property& property_;
  PropertyReadSet result_;
  /// The first instance that the condition names: its machine, and the `for` variable that is its index.
  std::optional<std::pair<model::Id, std::optional<model::Id>>> firstInstance_;
};

}  // namespace

PropertyReadSet computePropertyReadSet(const model::Model& model, const model::Property& property) {
  return PropertyReadCollector(model, property).collect();
}

std::vector<model::Property> listStateAtoms(const model::Model& model) {
  std::vector<model::Property> atoms;
  const auto collectAtoms = [&atoms](this const auto& self, const model::Formula& formula,
                                     std::vector<model::Binder> binders) -> void {
    if (formula.binder) binders.push_back(*formula.binder);
    if (formula.condition)
      atoms.push_back({.kind = model::PropertyKind::Invariant, .binders = binders, .condition = *formula.condition});
    for (const model::Formula& operand : formula.operands) self(operand, binders);
  };
  for (const model::TemporalProperty& property : model.temporalProperties)
    collectAtoms(property.formula, property.binders);
  return atoms;
}

Check getCheck(model::PropertyKind kind) {
  switch (kind) {
    case model::PropertyKind::Invariant: return Check::Invariant;
    case model::PropertyKind::Reachable: return Check::Reachable;
    case model::PropertyKind::Progress: return Check::Progress;
  }
  std::unreachable();
}

}  // namespace protoreach::lowering
