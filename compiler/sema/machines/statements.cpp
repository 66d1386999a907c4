#include "compiler/sema/machines/statements.h"

#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/machines/choices.h"
#include "compiler/sema/machines/returns.h"
#include "compiler/sema/machines/routing.h"
#include "compiler/sema/machines/timers.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {
namespace {

using StatementAction = std::optional<decltype(model::Statement::action)>;

bool isLvalue(const Expr& expr) {
  const bool isAccess = expr.kind == ExprKind::Index || expr.kind == ExprKind::Field || expr.kind == ExprKind::Unwrap;
  return isAccess ? isLvalue(expr.operands.front()) : expr.kind == ExprKind::Variable;
}

StatementAction checkAssign(const Scope& scope, const Node& node, model::Block& block) {
  auto& context = scope.context;
  const auto* root = &node.getNamedChild(0);
  while (root->kind != Kind::Name) root = &root->getNamedChild(0);
  const auto* variable = scope.lookupName(root->text);
  auto lvalue = makeErrorExpr(root->span);
  if (variable == nullptr || variable->kind == SymbolKind::Variable) {
    const auto referenceIndex = context.references.size();
    lvalue = checkExpr(scope, node.getNamedChild(0));
    if (variable != nullptr && referenceIndex < context.references.size())
      context.references[referenceIndex].role = Role::Assignment;
  } else if (scope.resolveName(*root, "variable", Role::Assignment) != nullptr) {
    context.diagnostics
        .report(Code::NotAssignable, root->span, "`{}` is {}, and cannot be assigned", root->text,
                describeSymbolKind(variable->kind))
        .addRelated(variable->span, "declared here")
        .addHelp("only the machine's own `var`s can change");
  }
  if (!isError(lvalue) && !isLvalue(lvalue)) {
    context.diagnostics
        .report(Code::NotAssignable, lvalue.span, "several variants have this field, so it cannot be assigned")
        .addHelp("assign a whole variant");
    lvalue = makeErrorExpr(lvalue.span);
  }
  const auto& valueNode = node.getNamedChild(1);
  Expr value;
  if (node.findToken("+=") || node.findToken("-=")) {
    const auto kind = node.findToken("+=") ? ExprKind::Add : ExprKind::Subtract;
    value = convertToType(context, applyArithmeticOperator(context, node, kind, lvalue, checkExpr(scope, valueNode)),
                          lvalue.type, lvalue.span);
  } else if (isBuiltInCall(scope, valueNode, "choose")) {
    value = convertToType(context, checkChoice(scope, valueNode, root->text, block), lvalue.type, lvalue.span);
  } else {
    value = checkExprAgainstType(scope, valueNode, lvalue.type, lvalue.span);
  }
  if (isError(value)) return std::nullopt;
  return model::Assign{.lvalue = std::move(lvalue), .value = std::move(value)};
}

StatementAction checkActionCall(const Scope& scope, const Node& node) {
  auto& context = scope.context;
  const auto& name = node.getNamedChild(0);
  auto* action = scope.resolveName(name, "action");
  if (action != nullptr && action->kind != SymbolKind::Action) {
    context.reportWrongKind(*action, name.span, "an action");
  } else if (action != nullptr && resolveDeclaration(scope, *action, name.span)) {
    const auto parameters = getParameters(context, scope.machine->getMachine().actions[action->id].parameters);
    return model::CallAction{.action = action->id, .arguments = checkArguments(scope, node, *action, parameters)};
  }
  checkOperandsAfterError(scope, node.findChild(Kind::Arguments));
  return std::nullopt;
}

model::Let checkLet(Scope& scope, const Node& node, model::Block& block) {
  const auto& valueNode = node.findChild(Kind::Initializer).getNamedChild(0);
  auto value = isBuiltInCall(scope, valueNode, "choose")
                   ? checkChoice(scope, valueNode, node.getNamedChild(0).text, block)
                   : checkExpr(scope, valueNode);
  return {.local = scope.bindLocal(SymbolKind::Local, node.getNamedChild(0), node, value.type).id,
          .value = std::move(value)};
}

model::If checkIf(const Scope& scope, const Node& node) {
  model::If branch{.condition = checkCondition(scope, node.getNamedChild(0)),
                   .thenBlock = checkBlock(scope, node.getNamedChild(1))};
  const auto& elseNode = node.getNamedChild(2);
  if (elseNode.kind != Kind::If) {
    branch.elseBlock = checkBlock(scope, elseNode);
  } else if (const RecursionGuard recursionGuard(scope.context, elseNode.span); !recursionGuard.isTooDeep()) {
    branch.elseBlock.push_back({.span = elseNode.span, .action = checkIf(scope, elseNode)});
  }
  return branch;
}

StatementAction checkFor(const Scope& outer, const Node& node) {
  auto scope = outer.makeChild(node.span);
  auto binders = checkBinders(scope, node);
  auto* choiceBinders = std::exchange(scope.machine->choiceBinders, nullptr);
  auto body = checkBlock(scope, node.getNamedChild(1));
  scope.machine->choiceBinders = choiceBinders;
  if (binders.empty()) return std::nullopt;
  for (auto& binder : binders | std::views::reverse) {
    model::Statement loop{node.span, model::For{.binder = std::move(binder), .body = std::exchange(body, {})}};
    body.push_back(std::move(loop));
  }
  return std::move(body.front().action);
}

/// Checks the statements that only an entity may contain.
StatementAction checkEntityStatement(const Scope& scope, const Node& node) {
  switch (node.kind) {
    case Kind::Send: return rejectInService(scope, node.span, "send") ? std::nullopt : checkSend(scope, node, false);
    case Kind::Start: return rejectInService(scope, node.span, "`start`") ? std::nullopt : checkStartTimer(scope, node);
    case Kind::Stop: {
      if (rejectInService(scope, node.span, "`stop`")) return std::nullopt;
      auto timer = checkTimerRef(scope, node.getNamedChild(0));
      return timer ? StatementAction(model::StopTimer{std::move(*timer)}) : std::nullopt;
    }
    case Kind::Interact:
      return rejectInService(scope, node.span, "cause an event") ? std::nullopt : checkInteract(scope, node);
    case Kind::Cut: return rejectInService(scope, node.span, "`cut`") ? StatementAction() : model::Cut{};
    case Kind::Flush: {
      auto peer = rejectInService(scope, node.span, "`flush`") ? std::nullopt : checkPeer(scope, node);
      return peer ? StatementAction(model::Flush{std::move(*peer)}) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

/// May append statements to `block` that have to precede the result.
StatementAction checkStatement(Scope& scope, const Node& node, model::Block& block) {
  switch (node.kind) {
    case Kind::Assign: return checkAssign(scope, node, block);
    case Kind::Call: return checkActionCall(scope, node);
    case Kind::Let: return checkLet(scope, node, block);
    case Kind::Return: return makeReturnPlaceholder();
    case Kind::If: return checkIf(scope, node);
    case Kind::For: return checkFor(scope, node);
    case Kind::Assert:
      return model::Assert{checkCondition(scope, node.getNamedChild(0)),
                           syntax::unescapeString(node.findChild(Kind::String))};
    case Kind::Goto: {
      const auto state = scope.machine->resolveState(node.getNamedChild(0));
      return state ? StatementAction(model::Goto{*state}) : std::nullopt;
    }
    default: return checkEntityStatement(scope, node);
  }
}

}  // namespace

model::Block checkBlock(const Scope& outer, const Node& node) {
  model::Block block;
  const RecursionGuard recursionGuard(outer.context, node.span);
  if (recursionGuard.isTooDeep()) return block;
  auto scope = outer.makeChild(node.span);
  for (const auto& statement : node.getNamedChildren()) {
    const auto span = statement.kind == Kind::Assert ? scope.getReportedSpan(statement.span) : statement.span;
    if (auto action = checkStatement(scope, statement, block))
      block.push_back({.span = span, .action = std::move(*action)});
  }
  return block;
}

std::optional<model::Interact> checkInteract(const Scope& scope, const Node& node) {
  const auto* event = scope.resolveName(&Namespaces::events, node.getNamedChild(0), "event");
  if (event == nullptr) {
    checkOperandsAfterError(scope, node.findChild(Kind::Arguments));
    return std::nullopt;
  }
  return model::Interact{.event = event->id, .arguments = checkArguments(scope, node, *event, getParameters(*event))};
}

bool rejectInService(const Scope& scope, Span span, std::string_view operation) {
  if (!scope.machine->getMachine().service) return false;
  scope.context.diagnostics.report(Code::NotInService, span, "a service cannot {}", operation)
      .addHelp("it only observes: its triggers are `@event`, and its blocks compute, `assert` and `goto`")
      .addHelp("a `nondeterministic service` may also have `tau` transitions");
  return true;
}

}  // namespace protoreach::sema
