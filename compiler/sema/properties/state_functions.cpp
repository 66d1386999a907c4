#include "compiler/sema/properties/state_functions.h"

#include <algorithm>
#include <map>

#include "compiler/sema/declarations/qualified_names.h"
#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constant_evaluator.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {
namespace {

bool mentionsState(const Scope& scope, const Node& node) {
  if (const auto name = findQualifiedName(scope, node)) return mentionsState(scope, *name);
  const auto& first = node.getNamedChild(0);
  if (node.kind == Kind::Member || (node.kind == Kind::Binary && node.getKeyword() == "is"))
    return mentionsState(scope, first);
  if (node.kind == Kind::NamedArgument) return mentionsState(scope, node.getNamedChild(1));
  if (node.kind == Kind::Call) {
    const auto calleeName = findQualifiedName(scope, first).value_or(Node{.text = first.text});
    auto* callee = scope.lookupName(calleeName.text);
    const bool readsStateItself = callee == nullptr ? calleeName.text == "queued" : readsState(*callee);
    return readsStateItself || mentionsState(scope, node.getNamedChild(1));
  }
  if (node.kind != Kind::Name)
    return std::ranges::any_of(node.children, [&](const Node& child) { return mentionsState(scope, child); });
  const auto* found = scope.lookupName(node.text);
  if (found == nullptr || (found->kind != SymbolKind::Entity && found->kind != SymbolKind::Service)) return false;
  // In a library, a parameter or bound name may have the name of an importer's machine.
  return scope.instantiation != nullptr || scope.context.importsTransitively(node.span.file, found->span.file);
}

void substituteLocals(Expr& expr, const std::map<Id, Expr>& replacements) {
  for (auto& operand : expr.operands) substituteLocals(operand, replacements);
  const auto found = expr.kind == ExprKind::Local ? replacements.find(expr.id) : replacements.end();
  if (found == replacements.end()) return;
  const Span span = expr.span;
  expr = found->second;
  expr.span = span;
}

/// Whether `argument` needs neither evaluation nor a range check against `type`.
bool isSubstitutable(const Expr& argument, const Type& type) {
  if (!type.isScalar() && type.kind != TypeKind::Int) return false;
  if (argument.kind == ExprKind::Literal) return !findRangeError(argument.value, type);
  if (argument.kind != ExprKind::Local) return false;
  return type.kind != TypeKind::Range ||
         (argument.type->kind == TypeKind::Range && type.low <= argument.type->low && argument.type->high <= type.high);
}

}  // namespace

bool readsState(Declaration& declaration) {
  if (declaration.kind != SymbolKind::Function || declaration.definingScope == nullptr || declaration.alias != nullptr)
    return false;
  if (!declaration.isStateFunction) {
    // A recursive function is reported when it is resolved.
    declaration.isStateFunction = false;
    const auto& scope = *declaration.definingScope;
    const RecursionGuard recursionGuard(scope.context, declaration.span);
    declaration.isStateFunction =
        !recursionGuard.isTooDeep() && mentionsState(scope, declaration.node->findChild(Kind::Initializer));
  }
  return *declaration.isStateFunction;
}

Expr inlineStateFunction(Context& context, const Declaration& function, std::vector<Expr> arguments, Span span) {
  const auto& parameters = context.model.functions[function.id].parameters;
  if (std::ranges::any_of(arguments, [](const Expr& argument) { return isError(argument); }) ||
      !chargeSteps(context, context.inlinedFunctionSizes[function.id].size, span))
    return makeErrorExpr(span);
  std::map<Id, Expr> replacements;
  std::vector<std::pair<Id, Expr>> bindings;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto parameter = context.model.locals[parameters[index]];
    if (isSubstitutable(arguments[index], *parameter.type)) {
      replacements.emplace(parameters[index], std::move(arguments[index]));
      continue;
    }
    // A later argument may call the same function, so each call has its own locals.
    const Id local = addHiddenLocal(context, parameter.name, parameter.type, parameter.span);
    replacements.emplace(parameters[index], makeLocalExpr(context, local, span));
    bindings.emplace_back(local, makeRangeCheck(context, std::move(arguments[index]), parameter.type, parameter.name));
  }
  auto result = context.stateFunctionBodies.at(function.id);
  substituteLocals(result, replacements);
  result = makeRangeCheck(context, std::move(result), function.type, function.name);
  for (auto& [local, value] : bindings | std::views::reverse)
    result = makeLetExpr(local, std::move(value), std::move(result));
  return result;
}

}  // namespace protoreach::sema
