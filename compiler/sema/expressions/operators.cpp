#include <map>

#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

ExprKind getBinaryExprKind(std::string_view spelling) {
  using enum ExprKind;
  static const std::map<std::string_view, ExprKind> operations{
      {"and", And},      {"or", Or},     {"implies", Implies}, {"==", Equal}, {"!=", NotEqual}, {"<", Less},
      {"<=", LessEqual}, {">", Greater}, {">=", GreaterEqual}, {"+", Add},    {"-", Subtract},  {"*", Multiply},
      {"/", Divide},     {"%", Modulo},  {"&", Intersection},  {"in", In},    {"is", InState},
  };
  return operations.at(spelling);
}

/// Returns the result of comparing `number` with a value of `range`, if it is the same for all values.
std::optional<bool> getConstantOutcome(ExprKind kind, const Type& range, std::int64_t number, bool isNumberOnLeft) {
  if (kind == ExprKind::Equal || kind == ExprKind::NotEqual) {
    return number < range.low || number > range.high ? std::optional(kind == ExprKind::NotEqual) : std::nullopt;
  }
  const auto outcome = [&](std::int64_t value) {
    const auto order = isNumberOnLeft ? number <=> value : value <=> number;
    if (kind == ExprKind::Less) return std::is_lt(order);
    if (kind == ExprKind::LessEqual) return std::is_lteq(order);
    return kind == ExprKind::Greater ? std::is_gt(order) : std::is_gteq(order);
  };
  return outcome(range.low) == outcome(range.high) ? std::optional(outcome(range.low)) : std::nullopt;
}

/// Warns only about literals: a named constant or a single-value range is a normal way to scale a model down.
void warnIfConstantOutcome(Context& context, const Node& node, const Expr& comparison) {
  if (isError(comparison)) return;
  for (const std::size_t side : {0, 1}) {
    const auto& literalOperand = comparison.operands[side];
    const auto& other = comparison.operands[1 - side];
    if (literalOperand.kind != ExprKind::Literal || node.getNamedChild(side).kind == Kind::Name ||
        other.kind == ExprKind::Literal)
      continue;
    const auto& range = *stripOptional(other.type);
    std::optional<bool> outcome;
    if (literalOperand.value.none && other.type->kind != TypeKind::Optional) {
      outcome = comparison.kind == ExprKind::NotEqual;
    } else if (!literalOperand.value.none && range.kind == TypeKind::Range && range.low < range.high) {
      outcome = getConstantOutcome(comparison.kind, range, literalOperand.value.number, side == 0);
    }
    if (!outcome) continue;
    context.diagnostics.report(Code::DecidedComparison, node.span, "this comparison is always {}", *outcome)
        .addHelp(literalOperand.value.none ? fmt::format("`{}` is not optional", model::format(range))
                                           : fmt::format("the value lies in {}..{}", range.low, range.high));
  }
}

Expr checkComparison(const Scope& scope, const Node& node, ExprKind kind) {
  auto& context = scope.context;
  auto left = checkExpr(scope, node.getNamedChild(0));
  auto right = checkExpr(scope, node.getNamedChild(1));
  const bool isEquality = kind == ExprKind::Equal || kind == ExprKind::NotEqual;
  if (isError(isEquality ? unifyTypes(context, left, right) : unifyOrdered(context, left, right)))
    return makeErrorExpr(node.span);
  auto comparison = makeExpr(kind, getBoolType(), node.span, makeOperands(std::move(left), std::move(right)));
  warnIfConstantOutcome(context, node, comparison);
  return comparison;
}

Expr checkMembership(const Scope& scope, const Node& node) {
  auto value = checkExpr(scope, node.getNamedChild(0));
  auto domain = checkDomain(scope, node.getNamedChild(1));
  if (isError(domain)) return domain;
  const auto& element = domain.type->element;
  if (element->kind != TypeKind::Nothing) {
    value = convertToType(scope.context, std::move(value), element);
  } else {
    value = convertToSetMember(scope.context, unwrapOptional(std::move(value)));
  }
  return makeExpr(ExprKind::In, getBoolType(), node.span, makeOperands(std::move(value), std::move(domain)));
}

Expr combineSetExprs(Context& context, Span span, ExprKind kind, Expr left, Expr right) {
  const auto type = unifyTypes(context, left, right);
  if (kind == ExprKind::Add) kind = ExprKind::Union;
  if (kind == ExprKind::Subtract) kind = ExprKind::Difference;
  return makeExpr(kind, type, span, makeOperands(std::move(left), std::move(right)));
}

Expr checkConcatenation(Context& context, Span span, Expr left, Expr right) {
  if (right.type->kind != TypeKind::Seq) return reportMismatch(context, right, left.type, left.span);
  const auto capacity = left.type->capacity + right.type->capacity;
  const auto commonType = unifyTypes(context, left, right);
  if (isError(commonType)) return makeErrorExpr(span);
  const auto type = context.checkTypeLimits(context.types.makeSequence(commonType->element, capacity), span);
  return makeExpr(ExprKind::Concat, type, span, makeOperands(std::move(left), std::move(right)));
}

}  // namespace

Expr applyArithmeticOperator(Context& context, const Node& node, ExprKind kind, Expr left, Expr right) {
  left = unwrapOptional(std::move(left));
  right = unwrapOptional(std::move(right));
  if (isError(left) || isError(right)) return makeErrorExpr(node.span);
  const bool isSetOperation = kind == ExprKind::Add || kind == ExprKind::Subtract || kind == ExprKind::Intersection;
  if (left.type->kind == TypeKind::Set && isSetOperation) {
    return combineSetExprs(context, node.span, kind, std::move(left), std::move(right));
  }
  if (kind == ExprKind::Intersection) return reportMismatch(context, left, "a set before `&`");
  if (left.type->kind == TypeKind::Seq && kind == ExprKind::Add) {
    return checkConcatenation(context, node.span, std::move(left), std::move(right));
  }
  left = convertToType(context, std::move(left), getIntType());
  if (isError(left)) return left;
  right = convertToType(context, std::move(right), getIntType());
  if ((kind == ExprKind::Divide || kind == ExprKind::Modulo) && node.getNamedChild(1).text == "0") {
    context.diagnostics.report(Code::BoundToFail, node.span, "a step that gets here fails: division by zero");
  }
  return makeExpr(kind, getIntType(), node.span, makeOperands(std::move(left), std::move(right)));
}

Expr checkUnary(const Scope& scope, const Node& node) {
  if (node.getKeyword() == "not") {
    return makeExpr(ExprKind::Not, getBoolType(), node.span,
                    makeOperands(checkCondition(scope, node.getNamedChild(0))));
  }
  auto operand = convertToType(scope.context, checkExpr(scope, node.getNamedChild(0)), getIntType());
  if (node.getNamedChild(0).kind == Kind::Integer)
    return makeLiteral(operand.type, node.span, {.number = -operand.value.number});
  return makeExpr(ExprKind::Negate, getIntType(), node.span, makeOperands(std::move(operand)));
}

Expr checkBinary(const Scope& scope, const Node& node) {
  switch (const auto kind = getBinaryExprKind(node.getKeyword())) {
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Implies: {
      auto left = checkCondition(scope, node.getNamedChild(0));
      return makeExpr(kind, getBoolType(), node.span,
                      makeOperands(std::move(left), checkCondition(scope, node.getNamedChild(1))));
    }
    case ExprKind::Equal:
    case ExprKind::NotEqual:
    case ExprKind::Less:
    case ExprKind::LessEqual:
    case ExprKind::Greater:
    case ExprKind::GreaterEqual: return checkComparison(scope, node, kind);
    case ExprKind::In: return checkMembership(scope, node);
    case ExprKind::InState: return checkStateTest(scope, node);
    default: {
      auto left = checkExpr(scope, node.getNamedChild(0));
      return applyArithmeticOperator(scope.context, node, kind, std::move(left),
                                     checkExpr(scope, node.getNamedChild(1)));
    }
  }
}

Expr checkConditional(const Scope& scope, const Node& node) {
  auto condition = checkCondition(scope, node.getNamedChild(0));
  auto thenValue = checkExpr(scope, node.getNamedChild(1));
  auto elseValue = checkExpr(scope, node.getNamedChild(2));
  const auto type = unifyTypes(scope.context, thenValue, elseValue);
  return makeExpr(ExprKind::If, type, node.span,
                  makeOperands(std::move(condition), std::move(thenValue), std::move(elseValue)));
}

TypeRef unifyOrdered(Context& context, Expr& left, Expr& right) {
  left = unwrapOptional(std::move(left));
  right = unwrapOptional(std::move(right));
  auto type = unifyTypes(context, left, right);
  if (type->kind == TypeKind::Symmetric) {
    context.diagnostics
        .report(Code::SymmetricValue, syntax::joinSpans(left.span, right.span),
                "`{}` is symmetric, so its values have no order", type->name)
        .addHelp("if they need one, make it a range");
    return getErrorType();
  }
  if (type->element || type->kind == TypeKind::Record)
    return reportMismatch(context, left, "a number or an enum's member").type;
  return type;
}

}  // namespace protoreach::sema
