#include "compiler/sema/types/conversions.h"

#include <algorithm>

#include "compiler/diagnostics/spelling.h"
#include "compiler/sema/declarations/inlined_size.h"
#include "compiler/sema/expressions/constant_evaluator.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/types/ordinals.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

std::string describeType(const TypeRef& type) {
  if (type->kind == TypeKind::Nothing) return "an element of an empty list";
  if (type->kind == TypeKind::Int) return "a number";
  if (type->kind == TypeKind::Bool && type->name.empty()) return "`bool`";
  return "`" + model::format(*type) + "`";
}

/// Rewrites the list or array `expr` as the literal `[expr[0], expr[1], …]`.
Expr expandToElements(Context& context, const Expr& expr) {
  const auto& type = *expr.type;
  const auto count = type.index ? type.index->count() : static_cast<std::uint64_t>(type.capacity);
  if (!chargeSteps(context, count * computeInlinedSize(context, expr).size, expr.span)) return makeErrorExpr(expr.span);
  std::vector<Expr> elements;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Value indexValue{.number = (type.index ? type.index->low : 0) + static_cast<std::int64_t>(i)};
    elements.push_back(
        makeExpr(ExprKind::Index, type.element, expr.span,
                 makeOperands(expr, makeLiteral(type.index ? type.index : getIntType(), expr.span, indexValue))));
  }
  return makeExpr(ExprKind::SeqLiteral, expr.type, expr.span, std::move(elements));
}

/// Converts each list in `expr` to an array where `expected` has an array type.
Expr convertListExpr(Context& context, Expr expr, const TypeRef& expected) {
  const auto type = context.types.convertListsToArrays(expr.type, expected);
  if (type == expr.type) return expr;
  auto& operands = expr.operands;
  const auto convertOperand = [&](Expr& operand, const TypeRef& targetType) {
    operand = convertListExpr(context, std::move(operand), targetType);
  };
  switch (expr.kind) {
    case ExprKind::Literal: return makeLiteral(type, expr.span, std::move(expr.value));
    case ExprKind::SeqLiteral:
      if (type->kind == TypeKind::Array) expr.kind = ExprKind::ArrayLiteral;
      [[fallthrough]];
    case ExprKind::ArrayLiteral:
    case ExprKind::ArrayComprehension:
      for (auto& operand : operands) convertOperand(operand, type->element);
      break;
    case ExprKind::Append:
      convertOperand(operands[0], type);
      convertOperand(operands[1], type->element);
      break;
    case ExprKind::If:
    case ExprKind::Unwrap:
    case ExprKind::Concat:
    case ExprKind::Take:
    case ExprKind::Drop:
      for (auto& operand : operands) convertOperand(operand, type);
      break;
    default:
      if (!expr.type->index && !context.types.isList(expr.type)) return reportMismatch(context, expr, expected);
      return convertListExpr(context, expandToElements(context, expr), expected);
  }
  return makeExpr(expr.kind, type, expr.span, std::move(operands), expr.id);
}

/// Returns the member of a set literal as it was written: neither encoded, range-checked nor unwrapped.
Expr restoreSetMember(Context& context, Expr member) {
  const auto takeOperand = [](Expr& expr) { return std::move(expr.operands.front()); };
  if (isOrdinalType(member.type)) {
    if (member.kind != ExprKind::Let) return decodeOrdinal(context, std::move(member));
    member = takeOperand(member);
    if (member.kind == ExprKind::Field && member.operands.front().type->name.empty())
      member = takeOperand(member.operands.front());
  }
  return member.kind == ExprKind::Unwrap ? takeOperand(member) : std::move(member);
}

/// A set literal unwraps its members, so this restores them if `expected` is a set of optional values.
Expr convertOptionalMembers(Context& context, Expr expr, const TypeRef& expected) {
  const auto& element = expected->element;
  if (expr.kind != ExprKind::SetLiteral || expected->kind != TypeKind::Set || !isOrdinalType(element) ||
      element->index->kind != TypeKind::Optional || expr.type->element == element)
    return expr;
  for (auto& member : expr.operands)
    member = convertToType(context, restoreSetMember(context, std::move(member)), element);
  return makeExpr(ExprKind::SetLiteral, expected, expr.span, std::move(expr.operands));
}

void addMismatchHelp(const Context& context, const TypeRef& found, const TypeRef& expected,
                     DiagnosticBuilder& diagnostic) {
  if (expected->kind == TypeKind::Array && context.types.isList(found) &&
      !std::cmp_equal(found->capacity, expected->index->count())) {
    diagnostic.setLabel(
        fmt::format("this has {}, not {}", formatCount(found->capacity, "element"), expected->index->count()));
  } else if (expected->kind == TypeKind::Bool && isNumeric(found)) {
    diagnostic.addHelp("a number is no condition; compare it, as in `x != 0`");
  } else if (expected->kind == TypeKind::Set &&
             context.types.isAssignableFrom(
                 isOrdinalType(expected->element) ? expected->element->index : expected->element, found)) {
    diagnostic.addHelp("for the set of just this value, put it in braces");
  } else if (expected->kind == TypeKind::Seq && context.types.isAssignableFrom(expected->element, found)) {
    diagnostic.addHelp("for the sequence of just this value, put it in brackets");
  }
}

Expr reportSymmetryError(Context& context, const Expr& expr, const Type& symmetric, std::string_view problem,
                         std::string_view help) {
  context.diagnostics.report(Code::SymmetricValue, expr.span, "`{}` is symmetric, so {}", symmetric.name, problem)
      .addHelp(std::string(help));
  return makeErrorExpr(expr.span);
}

}  // namespace

Expr makeErrorExpr(Span span) { return {.type = getErrorType(), .span = span}; }

Expr makeLiteral(TypeRef type, Span span, Value value) {
  return {.type = std::move(type), .span = span, .value = std::move(value)};
}

Expr makeExpr(ExprKind kind, TypeRef type, Span span, std::vector<Expr> operands, Id id) {
  if (isError(type) || std::ranges::any_of(operands, [](const Expr& operand) { return isError(operand); }))
    return makeErrorExpr(span);
  return {.kind = kind, .type = std::move(type), .span = span, .operands = std::move(operands), .id = id};
}

Expr reportMismatch(Context& context, const Expr& expr, std::string_view expected) {
  if (!isError(expr)) {
    const bool isNone = expr.kind == ExprKind::Unwrap && expr.type->kind == TypeKind::Nothing;
    context.diagnostics.report(Code::TypeMismatch, expr.span, "expected {}, found {}", expected,
                               describeType((isNone ? expr.operands[0] : expr).type));
  }
  return makeErrorExpr(expr.span);
}

Expr reportMismatch(Context& context, const Expr& expr, const TypeRef& expected, Span declared) {
  const auto& expectedBase = stripOptional(expected);
  const auto& found = stripOptional(expr.type);
  if (expectedBase->kind == TypeKind::Symmetric && isNumeric(found)) {
    return reportSymmetryError(context, expr, *expectedBase, "no number is one of its values",
                               "take a value from `self`, a `for`, or a message's sender");
  }
  if (found->kind == TypeKind::Symmetric && isNumeric(expectedBase)) {
    return reportSymmetryError(context, expr, *found, "its values are not numbers",
                               "if they need arithmetic or an order, make it a range");
  }
  if (expectedBase->kind == TypeKind::Array && containsSymmetricType(*expectedBase->index) &&
      context.types.isList(found)) {
    return reportSymmetryError(context, expr, *expectedBase->index, "a list cannot fill an array over it",
                               fmt::format("write `[i in {}: value]`", expectedBase->index->name));
  }
  auto diagnostic = context.diagnostics.report(Code::TypeMismatch, expr.span, "expected {}, found {}",
                                               describeType(expected), describeType(expr.type));
  diagnostic.addRelated(declared, fmt::format("this is {}", describeType(expected)));
  addMismatchHelp(context, found, expectedBase, diagnostic);
  return makeErrorExpr(expr.span);
}

Expr unwrapOptional(Expr expr) {
  if (expr.type->kind != TypeKind::Optional) return expr;
  auto type = expr.type->element;
  const auto span = expr.span;
  return makeExpr(ExprKind::Unwrap, std::move(type), span, makeOperands(std::move(expr)));
}

Expr convertToType(Context& context, Expr expr, const TypeRef& type, Span declared) {
  if (isError(type) || isError(expr)) return makeErrorExpr(expr.span);
  if (isOrdinalType(type) && expr.type != type)
    return encodeOrdinal(context, convertToType(context, std::move(expr), type->index, declared), type);
  expr = convertOptionalMembers(context, std::move(expr), stripOptional(type));
  if (!context.types.isAssignableFrom(type, expr.type)) return reportMismatch(context, expr, type, declared);
  expr = convertListExpr(context, std::move(expr), type);
  if (type->kind == TypeKind::Optional) return expr;
  if (expr.kind == ExprKind::Literal && expr.value.none) {
    warnIfOutOfRange(context, expr, type);
    expr.type = context.types.makeOptional(type);
  }
  return unwrapOptional(std::move(expr));
}

TypeRef unifyTypes(Context& context, Expr& left, Expr& right) {
  left = convertOptionalMembers(context, std::move(left), right.type);
  right = convertOptionalMembers(context, std::move(right), left.type);
  auto type = context.types.findCommonType(left.type, right.type);
  if (!type) {
    right = reportMismatch(context, right, left.type, left.span);
    return getErrorType();
  }
  left = convertListExpr(context, std::move(left), type);
  right = convertListExpr(context, std::move(right), type);
  return type;
}

void warnIfOutOfRange(Context& context, const Expr& expr, const TypeRef& type) {
  if (expr.kind != ExprKind::Literal || isError(expr)) return;
  if (const auto rangeError = findRangeError(expr.value, *type)) {
    context.diagnostics.report(Code::BoundToFail, expr.span, "a step that gets here fails: {}", *rangeError);
  }
}

}  // namespace protoreach::sema
