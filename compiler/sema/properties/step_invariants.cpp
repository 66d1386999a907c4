#include "compiler/sema/properties/step_invariants.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"

namespace protoreach::sema {
namespace {

bool isInstanceRead(const Expr& expr) { return expr.kind == ExprKind::Variable || expr.kind == ExprKind::InState; }

/// Until the translation, a read uses its otherwise unused `value` to record that it is primed.
bool isPrimedRead(const Expr& read) { return read.value.number != 0; }

void markPrimed(Expr& expr) {
  if (isInstanceRead(expr)) expr.value.number = 1;
  for (auto& operand : expr.operands) markPrimed(operand);
}

/// Compares two instance indexes. The ordinal of a composite index is computed from a hidden local of its own.
bool isSameIndex(const Expr& left, const Expr& right) {
  if (left.kind == ExprKind::Let && right.kind == ExprKind::Let && isOrdinalType(left.type))
    return isSameIndex(left.operands.front(), right.operands.front());
  return left.kind == right.kind && left.id == right.id && left.value == right.value &&
         std::ranges::equal(left.operands, right.operands, isSameIndex);
}

class StepInvariantTranslator {
 public:
  StepInvariantTranslator(Context& context, model::Property property)
      : context_(context), property_(std::move(property)) {
    while (property_.condition.kind == ExprKind::Forall) {
      auto quantifier = std::move(property_.condition);
      property_.binders.push_back({.local = quantifier.id, .domain = std::move(quantifier.operands[0])});
      property_.condition = std::move(quantifier.operands[1]);
    }
  }

  void addAssertions() {
    for (const auto& binder : property_.binders) collectReads(binder.domain);
    collectReads(property_.condition);
    if (!isValid_) return;
    if (!firstRead_ || (primedVariables_.empty() && !isStatePrimed_))
      return reportInvalid(property_.span, "no variable or state is primed");
    auto& machine = context_.model.machines[firstRead_->machine];
    model::Block snapshot;
    for (const Id variable : readVariables_) {
      const auto& declaration = machine.variables[variable];
      oldValues_[variable] = addHiddenLocal(context_, declaration.name, declaration.type, declaration.span);
      snapshot.push_back({property_.span, model::Let{oldValues_[variable], makeOwnVariable(variable)}});
    }
    for (auto& action : machine.actions) assertBeforeJumps(action.body);
    for (auto& transition : machine.transitions) {
      assertBeforeJumps(transition.block);
      transition.block.insert(transition.block.begin(), snapshot.begin(), snapshot.end());
      transition.block.push_back(makeAssertion(transition.target));
    }
  }

 private:
  void reportInvalid(Span span, std::string_view problem) {
    if (!std::exchange(isValid_, false)) return;
    context_.diagnostics
        .report(Code::InvalidStepProperty, span, "{} in the step invariant `{}`", problem, property_.name)
        .addHelp(
            "it reads the variables and the state of one instance, as in `forall i in Id: Node[i].n' >= Node[i].n`");
  }

  void collectReads(const Expr& expr) {
    for (const auto& operand : expr.operands) collectReads(operand);
    if (expr.kind == ExprKind::Running || expr.kind == ExprKind::Queued || expr.kind == ExprKind::QueuedMessage)
      reportInvalid(expr.span, "timers and queues cannot be read");
    if (!isInstanceRead(expr)) return;
    if (!firstRead_) firstRead_ = expr;
    if (expr.machine != firstRead_->machine || !std::ranges::equal(expr.operands, firstRead_->operands, isSameIndex))
      reportInvalid(expr.span, "a second instance is read");
    if (!expr.operands.empty() && !usesOnlyBinders(expr.operands.front()))
      reportInvalid(expr.operands.front().span, "this index is neither a constant nor bound by an outermost `forall`");
    if (expr.kind == ExprKind::InState) {
      isStatePrimed_ |= isPrimedRead(expr);
      return;
    }
    readVariables_.insert(expr.id);
    if (isPrimedRead(expr)) primedVariables_.insert(expr.id);
  }

  [[nodiscard]] bool usesOnlyBinders(const Expr& index) const {
    std::vector<Id> binders;
    binders.reserve(property_.binders.size());
    for (const auto& binder : property_.binders) binders.push_back(binder.local);
    return isConstant(index, std::move(binders));
  }

  [[nodiscard]] Expr makeOwnRead(ExprKind kind, const TypeRef& type, Id id) const {
    auto read = makeExpr(kind, type, property_.span, {}, id);
    read.machine = firstRead_.value().machine;
    return read;
  }

  [[nodiscard]] Expr makeOwnVariable(Id variable) const {
    return makeOwnRead(ExprKind::Variable, context_.model.machines[firstRead_.value().machine].variables[variable].type,
                       variable);
  }

  /// Rewrites the reads in `expr` for an exit of a transition into `target`; nullopt if it stays in its state.
  void rewriteReads(Expr& expr, std::optional<Id> target) const {
    if (!isInstanceRead(expr)) {
      for (auto& operand : expr.operands) rewriteReads(operand, target);
    } else if (expr.kind == ExprKind::Variable && !isPrimedRead(expr)) {
      expr = makeLocalExpr(context_, oldValues_.at(expr.id), expr.span);
    } else if (expr.kind == ExprKind::InState && isPrimedRead(expr) && target) {
      expr = makeNumberExpr(*target == expr.id ? 1 : 0, expr.span, getBoolType());
    } else {
      expr.operands.clear();
      expr.value = {};
    }
  }

  /// Returns the condition that the step changes something that the invariant primes.
  [[nodiscard]] Expr makeChangeTest(std::optional<Id> target) const {
    auto isChanged = makeNumberExpr(0, property_.span, getBoolType());
    if (isStatePrimed_ && target) {
      isChanged = makeExpr(ExprKind::Not, getBoolType(), property_.span,
                           makeOperands(makeOwnRead(ExprKind::InState, getBoolType(), *target)));
    }
    for (const Id variable : primedVariables_) {
      auto differs = makeBinaryExpr(ExprKind::NotEqual, getBoolType(), makeOwnVariable(variable),
                                    makeLocalExpr(context_, oldValues_.at(variable), property_.span));
      isChanged = makeBinaryExpr(ExprKind::Or, getBoolType(), std::move(isChanged), std::move(differs));
    }
    return isChanged;
  }

  [[nodiscard]] model::Statement makeAssertion(std::optional<Id> target) const {
    const Span span = property_.span;
    const auto wrapInIf = [span](Expr condition, model::Statement statement) {
      return model::Statement{span, model::If{.condition = std::move(condition), .thenBlock = {std::move(statement)}}};
    };
    auto condition = property_.condition;
    rewriteReads(condition, target);
    model::Statement statement{span, model::Assert{std::move(condition), "the step invariant " + property_.name}};
    const auto& read = firstRead_.value();
    if (!read.operands.empty()) {
      auto self = makeExpr(ExprKind::Self, context_.model.machines[read.machine].index, span, {});
      statement = wrapInIf(makeBinaryExpr(ExprKind::Equal, getBoolType(), read.operands.front(), std::move(self)),
                           std::move(statement));
    }
    for (auto binder : property_.binders | std::views::reverse) {
      rewriteReads(binder.domain, target);
      statement = {span, model::For{.binder = std::move(binder), .body = {std::move(statement)}}};
    }
    return wrapInIf(makeChangeTest(target), std::move(statement));
  }

  void assertBeforeJumps(model::Block& block) const {
    for (auto statement = block.begin(); statement != block.end(); ++statement) {
      if (auto* branch = std::get_if<model::If>(&statement->action)) {
        assertBeforeJumps(branch->thenBlock);
        assertBeforeJumps(branch->elseBlock);
      } else if (auto* loop = std::get_if<model::For>(&statement->action)) {
        assertBeforeJumps(loop->body);
      } else if (const auto* jump = std::get_if<model::Goto>(&statement->action)) {
        statement = block.insert(statement, makeAssertion(jump->state)) + 1;
      }
    }
  }

  Context& context_;
  model::Property property_;
  bool isValid_ = true;
  /// All reads have the machine and the index of this one.
  std::optional<Expr> firstRead_;
  std::set<Id> readVariables_;
  std::set<Id> primedVariables_;
  bool isStatePrimed_ = false;
  /// For each variable in `readVariables_`, the local that holds its value before the step.
  std::map<Id, Id> oldValues_;
};

}  // namespace

bool containsPrime(const Node& node) {
  return node.kind == Kind::Primed || std::ranges::any_of(node.children, containsPrime);
}

Expr checkPrimed(const Scope& scope, const Node& node) {
  return applyPrime(scope, checkExpr(scope, node.getNamedChild(0)), node.span);
}

Expr applyPrime(const Scope& scope, Expr expr, Span span) {
  if (!scope.context.allowsPrimes) {
    scope.context.diagnostics
        .report(Code::InvalidStepProperty, span, "only the condition of an `invariant` can have a prime")
        .addHelp("a block sets the next value of a variable with `x = e`");
    return makeErrorExpr(span);
  }
  markPrimed(expr);
  expr.span = span;
  return expr;
}

void addStepInvariant(Context& context, model::Property property) {
  const auto hasErrorDomain = [](const model::Binder& binder) { return isError(binder.domain); };
  if (isError(property.condition) || std::ranges::any_of(property.binders, hasErrorDomain)) return;
  StepInvariantTranslator(context, std::move(property)).addAssertions();
}

}  // namespace protoreach::sema
