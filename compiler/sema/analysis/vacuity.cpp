#include "compiler/sema/analysis/vacuity.h"

#include <algorithm>
#include <set>

#include "compiler/sema/expressions/constant_evaluator.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/typed_ast/walk.h"

namespace protoreach::sema {
namespace {

class EmptyDomainFinder {
 public:
  explicit EmptyDomainFinder(Context& context) : context_(context) {}

  template <class Property>
  void visitProperty(const Property& property) {
    for (const model::Binder& binder : property.binders) {
      if (const auto cause = describeEmptyDomain(binder.domain)) {
        context_.diagnostics
            .report(Code::EmptyDomain, property.span, "`{}` has no case, so it checks nothing", property.name)
            .addRelated(binder.domain.span, cause->text);
        return;
      }
    }
    visitBody(property);
  }

  void visitMachine(const model::Machine& machine) {
    for (const model::State& state : machine.states) {
      if (state.finalWhen) visitExpr(*state.finalWhen);
    }
    for (const model::Transition& transition : machine.transitions) {
      for (const model::Binder& binder : transition.binders) {
        visitDomain(binder.domain);
        visitExpr(binder.domain);
      }
      if (transition.guard) visitExpr(*transition.guard);
    }
    model::forEachStatement(machine, [&](const model::Statement& statement) {
      if (const auto* loop = std::get_if<model::For>(&statement.action)) visitDomain(loop->binder.domain);
      model::forEachExpr(statement, [&](const Expr& expr) { visitExpr(expr); });
    });
  }

  void visitExpr(const Expr& expr) {
    const bool bindsLocal = expr.kind == ExprKind::Forall || expr.kind == ExprKind::Exists ||
                            expr.kind == ExprKind::SetComprehension || expr.kind == ExprKind::Sum ||
                            expr.kind == ExprKind::SetImage;
    if (bindsLocal) visitDomain(expr.operands.front());
    if (expr.kind == ExprKind::Range) visitDomain(expr);
    for (const Expr& operand : expr.operands) visitExpr(operand);
  }

 private:
  void visitBody(const model::Property& property) { visitExpr(property.condition); }

  void visitBody(const model::TemporalProperty& property) {
    model::forEachSubformula(property.formula, [&](const model::Formula& formula) {
      if (formula.binder) visitDomain(formula.binder->domain);
      if (formula.condition) visitExpr(*formula.condition);
    });
  }

  struct EmptyDomainInfo {
    bool isDescending = false;
    std::string text;
  };

  /// Returns nullopt for an evaluation failure, which the step that evaluates `expr` reports.
  std::optional<Value> evaluateIfConstant(const Expr& expr) try {
    return isConstant(expr) ? std::optional(evaluateConstant(expr, context_.model, remainingSteps_)) : std::nullopt;
  } catch (const EvaluationFailure&) {
    return std::nullopt;
  }

  std::optional<EmptyDomainInfo> describeEmptyDomain(const Expr& domain) {
    if (domain.kind != ExprKind::Range) {
      const auto set = evaluateIfConstant(domain);
      return set && set->items.empty() ? std::optional(EmptyDomainInfo{.text = "this set is empty"}) : std::nullopt;
    }
    const auto low = evaluateIfConstant(domain.operands[0]);
    const auto high = evaluateIfConstant(domain.operands[1]);
    if (!low || !high || low->number <= high->number) return std::nullopt;
    return EmptyDomainInfo{.isDescending = low->number - 1 > high->number,
                           .text = fmt::format("the range from {} to {} is empty", low->number, high->number)};
  }

  /// Checks only the root file, because a library is written for many parameter values.
  void visitDomain(const Expr& domain) {
    if (domain.span.file != 0 || reportedSpans_.contains(domain.span)) return;
    const auto cause = describeEmptyDomain(domain);
    if (!cause) return;
    reportedSpans_.insert(domain.span);
    auto warning = context_.diagnostics.report(cause->isDescending ? Code::DescendingRange : Code::EmptyDomain,
                                               domain.span, "{}", cause->text);
    if (domain.kind == ExprKind::Range)
      warning.addHelp("a range ascends; to count down, use `high - i` for `i` in `0..high - low`");
  }

  Context& context_;
  /// This pass has its own evaluation budget, so that exhausting it is not an error.
  std::uint64_t remainingSteps_ = 1'000'000;
  std::set<Span> reportedSpans_;
};

void warnAboutMissingEntity(Context& context) {
  if (context.model.name.empty() || !std::ranges::all_of(context.model.machines, &model::Machine::service)) return;
  const auto& header = context.input.trees.front().root.findChild(Kind::Header);
  context.diagnostics
      .report(Code::NoEntity, header.span, "`{}` has no entity, so there is nothing to check", context.model.name)
      .addHelp("declare one, such as `entity A { final state Idle }`");
}

}  // namespace

void warnAboutVacuity(Context& context) {
  EmptyDomainFinder finder(context);
  for (const auto& property : context.model.properties) finder.visitProperty(property);
  for (const auto& property : context.model.temporalProperties) finder.visitProperty(property);
  for (const auto& constraint : context.model.constraints) finder.visitExpr(constraint.condition);
  for (const auto& machine : context.model.machines) finder.visitMachine(machine);
  for (const auto& function : context.model.functions) finder.visitExpr(function.body);
  warnAboutMissingEntity(context);
}

}  // namespace protoreach::sema
