#include "compiler/sema/properties/formulas.h"

#include <algorithm>
#include <map>

#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {
namespace {

using model::Formula;
using model::FormulaKind;

/// Returns the kind of formula that the unary or binary operator `node` builds, if it can have formulas as operands.
std::optional<FormulaKind> findFormulaOperator(const Node& node) {
  using enum FormulaKind;
  static const std::map<std::string_view, FormulaKind> operators{
      {"not", Not},       {"and", And},     {"or", Or},           {"implies", Implies},
      {"always", Always}, {"until", Until}, {"leadsto", LeadsTo}, {"eventually", Eventually}};
  if (node.kind != Kind::Unary && node.kind != Kind::Binary) return std::nullopt;
  const auto found = operators.find(node.getKeyword());
  return found == operators.end() ? std::nullopt : std::optional(found->second);
}

bool isTemporalOperator(FormulaKind kind) {
  using enum FormulaKind;
  return kind == Always || kind == Eventually || kind == Until || kind == LeadsTo;
}

bool hasDeadline(const Node& node) { return node.kind == Kind::Binary && node.getKeyword() == "within"; }

bool containsFormulaSyntax(const Node& node) {
  return isFormulaSyntax(node) || std::ranges::any_of(node.children, containsFormulaSyntax);
}

const Node& stripParentheses(const Node& node) {
  const Node* inner = &node;
  while (inner->kind == Kind::Parenthesized) inner = &inner->getNamedChild(0);
  return *inner;
}

Formula makeStateAtom(Expr condition, Span span) { return {.span = span, .condition = std::move(condition)}; }

Formula checkEventAtom(const Scope& outer, const Node& node) {
  const auto scope = outer.makeChild(node.span, AccessLevel::Constants);
  const auto* event = scope.resolveName(&Namespaces::events, node.getNamedChild(0), "event");
  const auto fields = event == nullptr ? Parameters() : getParameters(*event);
  if (event == nullptr || !checkArgumentCount(scope.context, node, event, fields.size()))
    return makeStateAtom(makeErrorExpr(node.span), node.span);
  Formula atom{.kind = FormulaKind::Event, .span = node.span, .event = event->id};
  for (const auto& argument : node.findChild(Kind::Arguments).getNamedChildren()) {
    const auto& field = fields[atom.arguments.size()];
    atom.arguments.push_back(isWildcard(argument) ? std::nullopt
                                                  : std::optional(checkComparedValue(scope, argument, field)));
  }
  return atom;
}

/// Reports `forall x in D: p leadsto q` where `q` uses `x`, although the quantifier ends before the operator.
bool rejectEscapingBinder(const Scope& scope, const Node& node) {
  const auto& left = node.getNamedChild(0);
  const auto& right = node.getNamedChild(1);
  if (left.kind != Kind::Quantifier) return false;
  const auto& name = left.getNamedChild(0).getNamedChild(0);
  const auto isRebound = [&](this const auto& self, const Node& inner) -> bool {
    return (inner.kind == Kind::Binder && inner.getNamedChild(0).text == name.text) ||
           std::ranges::any_of(inner.children, self);
  };
  const auto leaves = syntax::findLeavesInSpan(right, right.span);
  for (std::size_t index = 0; index < leaves.size() && !isRebound(right); ++index) {
    const bool isMemberName = index > 0 && (leaves[index - 1]->text == "." || leaves[index - 1]->text == "is" ||
                                            leaves[index - 1]->text == "@");
    const bool isCallee =
        index + 1 < leaves.size() && (leaves[index + 1]->text == "(" || leaves[index + 1]->text == ":");
    if (leaves[index]->text != name.text || isMemberName || isCallee || scope.lookupName(name.text) != nullptr)
      continue;
    scope.context.diagnostics
        .report(Code::InvalidFormula, leaves[index]->span, "`{}` is not bound after `{}`", name.text, node.getKeyword())
        .addRelated(left.span, "this quantifier is the left operand")
        .addHelp(fmt::format("write `{} {} in …: (p {} q)`", left.getKeyword(), name.text, node.getKeyword()));
    return true;
  }
  return false;
}

Formula checkFormula(const Scope& scope, const Node& node);

Formula checkQuantifiedFormula(const Scope& outer, const Node& node) {
  auto scope = outer.makeChild(node.span, AccessLevel::Constants);
  auto binders = checkBinders(scope, node);
  scope.accessLevel = outer.accessLevel;
  Formula formula = checkFormula(scope, node.getLastNamedChild());
  if (binders.size() > limits::maxDepth) return formula;
  for (auto& binder : binders | std::views::reverse) {
    Formula quantifier{.kind = node.getKeyword() == "forall" ? FormulaKind::Forall : FormulaKind::Exists,
                       .span = node.span,
                       .binder = std::move(binder)};
    quantifier.operands.push_back(std::move(formula));
    formula = std::move(quantifier);
  }
  return formula;
}

Formula checkFormula(const Scope& scope, const Node& node) {
  const RecursionGuard recursionGuard(scope.context, node.span);
  if (recursionGuard.isTooDeep() || !containsFormulaSyntax(node))
    return makeStateAtom(checkCondition(scope, node), node.span);
  if (node.kind == Kind::Parenthesized) return checkFormula(scope, node.getNamedChild(0));
  if (node.kind == Kind::Interact) return checkEventAtom(scope, node);
  if (node.kind == Kind::Quantifier) return checkQuantifiedFormula(scope, node);
  const auto kind = findFormulaOperator(node);
  if (!kind) return makeStateAtom(checkCondition(scope, node), node.span);
  if (node.kind == Kind::Binary && isTemporalOperator(*kind) && rejectEscapingBinder(scope, node))
    return makeStateAtom(makeErrorExpr(node.span), node.span);
  Formula formula{.kind = *kind, .span = node.span};
  for (const auto& operand : node.getNamedChildren()) formula.operands.push_back(checkFormula(scope, operand));
  return formula;
}

void warnAboutInitialStateAtoms(Context& context, const Formula& formula) {
  if (isTemporalOperator(formula.kind)) return;
  for (const Formula& operand : formula.operands) warnAboutInitialStateAtoms(context, operand);
  const bool readsState = formula.condition && readsGlobalState(*formula.condition);
  if (!readsState && formula.kind != FormulaKind::Event) return;
  context.diagnostics
      .report(Code::InitialStateAtom, formula.span, "this is outside every temporal operator, so it tests only the {}",
              readsState ? "initial state" : "first step")
      .addHelp(
          "`always` and `eventually` bind as `not` does: write `always (p implies eventually q)`, or `p leadsto q`");
}

void rejectNestedOperators(Context& context, const Formula& operand) {
  if (!isTemporalOperator(operand.kind)) {
    for (const Formula& inner : operand.operands) rejectNestedOperators(context, inner);
    return;
  }
  context.diagnostics.report(Code::InvalidFormula, operand.span,
                             "the operands of `leadsto … within` cannot contain a temporal operator");
}

}  // namespace

void checkTopLevelFormula(const Scope& scope, const Node& node, model::TemporalProperty& property) {
  auto& context = scope.context;
  const auto& root = stripParentheses(node);
  const auto& response = root.getNamedChild(0);
  if (!hasDeadline(root) || findFormulaOperator(response) != FormulaKind::LeadsTo) {
    property.formula = checkFormula(scope, root);
    return warnAboutInitialStateAtoms(context, property.formula);
  }
  property.formula = checkFormula(scope, response);
  for (const Formula& operand : property.formula.operands) rejectNestedOperators(context, operand);
  property.deadline = checkCount(scope, root.getNamedChild(1), 0, "a deadline");
}

bool isFormulaSyntax(const Node& node) {
  const auto kind = findFormulaOperator(node);
  return node.kind == Kind::Interact || hasDeadline(node) || (kind && isTemporalOperator(*kind));
}

Expr reportFormulaAsValue(Context& context, const Node& node) {
  if (hasDeadline(node)) {
    context.diagnostics
        .report(Code::InvalidFormula, node.findToken("within").span,
                "`within` is allowed only in `p leadsto q within n`, as the whole formula")
        .addHelp("to quantify it, write `temporal Name for i in Id: p leadsto q within n`");
  } else {
    context.diagnostics
        .report(Code::InvalidFormula, node.span, "{} is not a value",
                node.kind == Kind::Interact ? "an event atom" : "a temporal formula")
        .addHelp("only temporal operators, `not`, `and`, `or`, `implies`, `forall` and `exists` can enclose it");
  }
  return makeErrorExpr(node.span);
}

}  // namespace protoreach::sema
