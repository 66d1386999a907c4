#include "compiler/sema/expressions/constants.h"

#include <algorithm>
#include <set>

#include "compiler/diagnostics/spelling.h"
#include "compiler/sema/expressions/constant_evaluator.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"
#include "compiler/sema/types/type_syntax.h"
#include "compiler/syntax/parse.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

void reportStepLimit(Context& context, Span span) {
  context.remainingSteps = 0;
  context.diagnostics.reportOnce(
      "out of steps", Code::Limit, span,
      fmt::format("evaluating constants takes more than {} steps", limits::maxEvaluationSteps));
}

void reportFailure(Context& context, const Expr& expr, const EvaluationFailure& failure) {
  using enum EvaluationFailure::Cause;
  if (failure.cause == EarlierError) return;
  if (failure.cause == StepLimitExceeded) return reportStepLimit(context, expr.span);
  const bool isInsideExpr = syntax::containsSpan(expr.span, failure.span);
  auto diagnostic = context.diagnostics.report(failure.cause == Overflow ? Code::Limit : Code::ConstantFails,
                                               isInsideExpr ? failure.span : expr.span, "{}", failure.what());
  if (!isInsideExpr) diagnostic.addRelated(failure.span, "it fails here");
}

bool isStateRead(ExprKind kind) {
  using enum ExprKind;
  return kind == Variable || kind == InState || kind == Running || kind == Queued || kind == QueuedMessage;
}

/// Whether `expr` reads no state and no local outside `boundLocals`, to which its own binders are added.
bool isClosed(const Expr& expr, std::vector<Id>& boundLocals) {
  if (isStateRead(expr.kind)) return false;
  switch (expr.kind) {
    case ExprKind::Local: return std::ranges::find(boundLocals, expr.id) != boundLocals.end();
    case ExprKind::Self: return false;
    case ExprKind::Forall:
    case ExprKind::Exists:
    case ExprKind::Let:
    case ExprKind::Sum:
    case ExprKind::SetImage:
    case ExprKind::SetComprehension:
    case ExprKind::ArrayComprehension: boundLocals.push_back(expr.id); break;
    default: break;
  }
  return std::ranges::all_of(expr.operands, [&](const Expr& operand) { return isClosed(operand, boundLocals); });
}

void setSpanRecursively(Node& node, Span span) {
  node.span = span;
  for (auto& child : node.children) setSpanRecursively(child, span);
}

/// Sets the constant `declaration` to the value of `expr`, converted to `declaredType` unless that is null.
void defineConstant(Context& context, Declaration& declaration, Expr expr, const TypeRef& declaredType) {
  if (declaredType) expr = convertToType(context, std::move(expr), declaredType);
  const auto type = declaredType ? declaredType : expr.type;
  auto value = evaluateAndCheck(context, expr, type);
  auto& constant = context.model.constants[declaration.id];
  constant.type = declaration.type = value ? type : getErrorType();
  if (!value) return;
  constant.value = std::move(*value);
  declaration.typeText = ": " + model::format(*type);
  constexpr std::uint64_t maxDisplayedNodeCount = 32;
  if (countValueNodes(constant.value) <= maxDisplayedNodeCount)
    declaration.typeText += " = " + model::format(constant.value, *type);
}

/// Checks the `-D` value `node`. Without a `declaredType`, its type must be compatible with that of `replaced`.
Expr checkDefinition(Context& context, const Node& node, const Expr& replaced, const TypeRef& declaredType) {
  auto expr = checkExpr(context.globals, node);
  if (declaredType || isError(expr.type)) return expr;
  const auto commonType = context.types.findCommonType(replaced.type, expr.type);
  if (!commonType) return reportMismatch(context, expr, replaced.type);
  const auto& type = replaced.type->kind == TypeKind::Optional ? commonType : stripOptional(commonType);
  expr = convertToType(context, std::move(expr), type);
  // A literal `{}` or `none` keeps the replaced type, so that the constant's uses still type-check.
  if (!isError(expr) && !context.types.isList(expr.type)) expr.type = type;
  return expr;
}

void applyDefinition(Context& context, Declaration& declaration, const Expr& replaced, const TypeRef& declaredType) {
  const auto& text = context.input.definitions.at(declaration.name);
  const auto prefix = fmt::format("-D {}={}: ", declaration.name, text);
  auto node = syntax::parseExpression(text);
  context.model.constants[declaration.id].overridden = true;
  if (!node) {
    declaration.type = getErrorType();
    context.diagnostics.report(Code::BadDefinition, std::nullopt, "{}the value is not an expression", prefix);
    return;
  }
  // The value is in no source file. The empty span `marker` identifies its diagnostics, which are reworded below.
  const Span marker{declaration.span.file, declaration.span.begin, declaration.span.begin};
  setSpanRecursively(*node, marker);
  defineConstant(context, declaration, checkDefinition(context, *node, replaced, declaredType), declaredType);
  context.diagnostics.detachFromSource(marker, Code::BadDefinition, prefix);
}

/// Adds the value of each scalar constant in `condition` to `diagnostic`.
void addConstantValues(const Scope& scope, const Node& condition, DiagnosticBuilder& diagnostic) {
  std::set<std::string_view> visitedNames;
  for (const auto* leaf : syntax::findLeavesInSpan(condition, condition.span)) {
    const auto* constant = leaf->kind == Kind::Name ? scope.lookupName(leaf->text) : nullptr;
    if (constant == nullptr || constant->kind != SymbolKind::Constant || constant->isAmbiguous ||
        !visitedNames.insert(leaf->text).second)
      continue;
    const auto& resolved = scope.context.model.constants[constant->id];
    if (!resolved.type || resolved.type->element) continue;
    diagnostic.addRelated(constant->span, fmt::format("this is {}{}", model::format(resolved.value, *resolved.type),
                                                      resolved.overridden ? ", by `-D`" : ""));
  }
}

}  // namespace

bool chargeSteps(Context& context, std::uint64_t steps, Span span) {
  if (steps > context.remainingSteps) {
    reportStepLimit(context, span);
    return false;
  }
  context.remainingSteps -= steps;
  return true;
}

std::optional<Value> evaluateAndCheck(Context& context, const Expr& expr, const TypeRef& type, std::int64_t self) {
  try {
    auto value = evaluateConstant(expr, context.model, context.remainingSteps, self);
    const auto rangeError = findRangeError(value, *type);
    if (!rangeError) return value;
    context.diagnostics.report(Code::ConstantFails, expr.span, "{}", *rangeError);
  } catch (const EvaluationFailure& failure) {
    reportFailure(context, expr, failure);
  }
  return std::nullopt;
}

std::optional<Value> tryEvaluate(Context& context, const Expr& expr) {
  try {
    return evaluateConstant(expr, context.model, context.remainingSteps);
  } catch (const EvaluationFailure& failure) {
    if (failure.cause != EvaluationFailure::Cause::RuntimeError) reportFailure(context, expr, failure);
    return std::nullopt;
  }
}

bool isConstant(const Expr& expr, std::vector<Id> boundLocals) { return isClosed(expr, boundLocals); }

bool readsGlobalState(const Expr& expr) {
  return isStateRead(expr.kind) || std::ranges::any_of(expr.operands, readsGlobalState);
}

std::optional<std::vector<Value>> evaluateDomain(Context& context, const Expr& domain, const TypeRef& type,
                                                 std::int64_t self) {
  if (isOrdinalType(domain.type->element) && type != domain.type->element) {
    const auto ordinals = evaluateDomain(context, domain, domain.type->element, self);
    if (!ordinals) return std::nullopt;
    auto values = decodeOrdinals(context, domain.type->element, *ordinals);
    const auto isInType = [&](const Value& value) {
      return evaluateAndCheck(context, makeLiteral(domain.type->element->index, domain.span, value), type).has_value();
    };
    return std::ranges::all_of(values, isInType) ? std::optional(std::move(values)) : std::nullopt;
  }
  const auto setType = context.types.makeSet(type);
  if (domain.kind != ExprKind::Range) {
    auto set = evaluateAndCheck(context, domain, setType, self);
    return set ? std::optional(std::move(set->items)) : std::nullopt;
  }
  const auto low = evaluateAndCheck(context, domain.operands[0], getIntType(), self);
  const auto high = evaluateAndCheck(context, domain.operands[1], getIntType(), self);
  if (!low || !high) return std::nullopt;
  std::vector<Value> members;
  if (low->number > high->number) return members;
  if (!chargeSteps(context, countValuesSaturating(*makeRangeType(low->number, high->number)), domain.span))
    return std::nullopt;
  for (auto number = low->number; number < high->number; ++number) members.push_back({.number = number});
  members.push_back(*high);
  return evaluateDomain(context, makeLiteral(setType, domain.span, {.items = std::move(members)}), type, self);
}

std::optional<Value> checkConstant(const Scope& scope, const Node& node, const TypeRef& type) {
  const auto inner = scope.makeChild(node.span, AccessLevel::Constants);
  const auto expr = convertToType(scope.context, checkExpr(inner, node), type);
  if (isConstant(expr)) return evaluateAndCheck(scope.context, expr, type);
  scope.context.diagnostics.report(Code::NotVisible, node.span, "this must be a constant");
  return std::nullopt;
}

std::optional<std::int64_t> checkCount(const Scope& scope, const Node& node, std::int64_t minCount,
                                       std::string_view purpose) {
  const auto count = checkConstant(scope, node, getIntType());
  if (!count) return std::nullopt;
  if (count->number >= minCount) return count->number;
  scope.context.diagnostics.report(Code::ConstantFails, node.span, "{} must be at least {}, but this is {}", purpose,
                                   minCount, count->number);
  return std::nullopt;
}

void resolveConstant(Context& context, Declaration& declaration) {
  const auto& annotation = declaration.node->findChild(Kind::Annotation);
  const auto declaredType = annotation ? checkType(*declaration.definingScope, annotation.getNamedChild(0)) : nullptr;
  auto expr = checkExpr(*declaration.definingScope, declaration.node->findChild(Kind::Initializer).getNamedChild(0));
  if (declaration.owningInstantiation != nullptr || !context.input.definitions.contains(declaration.name))
    return defineConstant(context, declaration, std::move(expr), declaredType);
  if (declaredType) expr = convertToType(context, std::move(expr), declaredType);
  applyDefinition(context, declaration, expr, declaredType);
}

void checkDefinitionNames(Context& context) {
  std::vector<std::string> constants;
  for (const auto& constant : context.model.constants) {
    if (context.globals.names.contains(constant.name) && !constant.name.contains('.'))
      constants.push_back(constant.name);
  }
  for (const auto& [name, text] : context.input.definitions) {
    if (std::ranges::find(constants, name) != constants.end()) continue;
    std::string suffix = constants.empty() ? "" : "; it has " + formatQuotedList(constants, "and");
    if (const auto suggestion = findClosestSpelling(name, constants))
      suffix = fmt::format("; did you mean `{}`?", *suggestion);
    context.diagnostics.report(Code::BadDefinition, std::nullopt,
                               "-D {0}={1}: the specification has no constant `{0}`{2}", name, text, suffix);
  }
}

void checkStaticAssertion(const Scope& scope, const Node& node) {
  const auto& condition = node.getNamedChild(0);
  const auto conditionValue = checkConstant(scope, condition, getBoolType());
  if (!conditionValue || conditionValue->number != 0) return;
  const auto& message = node.findChild(Kind::String);
  auto diagnostic = scope.context.diagnostics.report(Code::FalseAssertion, condition.span, "this assertion is false{}",
                                                     message ? ": " + syntax::unescapeString(message) : "");
  addConstantValues(scope, condition, diagnostic);
}

}  // namespace protoreach::sema
