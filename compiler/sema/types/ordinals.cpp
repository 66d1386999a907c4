#include "compiler/sema/types/ordinals.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <limits>

#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constant_evaluator.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/tagged_unions.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

/// A type is a sum of alternatives, and an alternative is a product of component types.
using Components = std::vector<TypeRef>;

Components getFieldTypes(const Type& record) {
  Components types;
  for (const auto& field : record.fields) types.push_back(field.type);
  return types;
}

std::vector<Components> getAlternatives(const Type& type) {
  std::vector<Components> alternatives;
  switch (type.kind) {
    case TypeKind::Optional: return {Components(), Components(1, type.element)};
    case TypeKind::Array: return {Components(type.index->count(), type.element)};
    case TypeKind::Set: return {Components(type.element->count(), getBoolType())};
    case TypeKind::Seq:
      for (std::int64_t length = 0; length <= type.capacity; ++length) alternatives.emplace_back(length, type.element);
      return alternatives;
    default: break;
  }
  if (!isTaggedUnion(type)) return {getFieldTypes(type)};
  for (Id variant = 0; variant < type.members.size(); ++variant) {
    const auto payload = findPayloadField(type, variant);
    alternatives.push_back(payload ? getFieldTypes(*type.fields[*payload].type->element) : Components());
  }
  return alternatives;
}

constexpr auto saturatedValueCount = static_cast<std::int64_t>(limits::maxEnumeratedValueCount) + 1;

std::int64_t countTypeValues(const Type& type);

std::int64_t countProductValues(const Components& components) {
  std::int64_t count = 1;
  for (const auto& component : components) count = std::min(count * countTypeValues(*component), saturatedValueCount);
  return count;
}

std::int64_t countTypeValues(const Type& type) {
  if (type.isScalar()) return std::min(static_cast<std::int64_t>(countValuesSaturating(type)), saturatedValueCount);
  std::int64_t count = 0;
  for (const auto& components : getAlternatives(type)) count += countProductValues(components);
  return std::min(count, saturatedValueCount);
}

/// Returns the number of scalars in a value of `type`, saturated; infinite and empty types have too many.
std::uint64_t countEnumeratedScalars(const Type& type) {
  constexpr std::uint64_t tooMany = limits::maxEnumeratedTypeSize + 1;
  if (type.isScalar()) return 1;
  std::uint64_t repeatCount = 1;
  if (type.kind == TypeKind::Array) repeatCount = countValuesSaturating(*type.index);
  if (type.kind == TypeKind::Set) repeatCount = countValuesSaturating(*type.element);
  if (type.kind == TypeKind::Seq) repeatCount = std::max<std::int64_t>(type.capacity, 1);
  std::uint64_t count = type.element ? std::min(repeatCount, tooMany) * countEnumeratedScalars(*type.element) : 0;
  for (const auto& field : type.fields) {
    if (count < tooMany) count += countEnumeratedScalars(*field.type);
  }
  return std::min(count, tooMany);
}

bool isDeclarable(const Type& type) {
  return type.kind != TypeKind::Int && type.kind != TypeKind::Nothing && (!type.element || isDeclarable(*type.element));
}

bool isSameType(const TypeRef& left, const TypeRef& right) {
  if (left == right) return true;
  if (!left || !right || left->kind != right->kind) return false;
  if (left->kind == TypeKind::Enum || left->kind == TypeKind::Symmetric || left->kind == TypeKind::Record) return false;
  return left->low == right->low && left->high == right->high && left->capacity == right->capacity &&
         isSameType(left->element, right->element) && isSameType(left->index, right->index);
}

Expr applyArithmetic(ExprKind kind, Expr left, std::int64_t right) {
  const Span span = left.span;
  return makeBinaryExpr(kind, getIntType(), std::move(left), makeNumberExpr(right, span));
}

Expr applyComparison(ExprKind kind, Expr left, std::int64_t right) {
  const Span span = left.span;
  return makeBinaryExpr(kind, getBoolType(), std::move(left), makeNumberExpr(right, span));
}

/// Returns the condition that `value` is of the alternative with the index `alternative`, which is not the last one.
Expr testAlternative(const Expr& value, Id alternative) {
  if (value.type->kind == TypeKind::Optional)
    return makeBinaryExpr(ExprKind::Equal, getBoolType(), value, makeNoneExpr(value.type, value.span));
  if (value.type->kind != TypeKind::Seq) return makeVariantTest(value, alternative);
  return applyComparison(ExprKind::Equal, makeExpr(ExprKind::Size, getIntType(), value.span, {value}), alternative);
}

Expr getComponent(const Expr& value, Id alternative, Id component) {
  const Type& type = *value.type;
  const auto makeScalar = [&](const TypeRef& scalar) {
    return makeNumberExpr(scalar->low + component, value.span, scalar);
  };
  switch (type.kind) {
    case TypeKind::Optional: return unwrapOptional(value);
    case TypeKind::Array: return makeBinaryExpr(ExprKind::Index, type.element, value, makeScalar(type.index));
    case TypeKind::Seq: return makeBinaryExpr(ExprKind::Index, type.element, value, makeScalar(getIntType()));
    case TypeKind::Set: return makeBinaryExpr(ExprKind::In, getBoolType(), makeScalar(type.element), value);
    default: return makeFieldExpr(isTaggedUnion(type) ? makePayloadExpr(value, alternative) : value, component);
  }
}

/// The inverse of `getComponent`.
Expr assembleComponents(const TypeRef& type, Id alternative, std::vector<Expr> components, Span span) {
  switch (type->kind) {
    case TypeKind::Optional: return components.empty() ? makeNoneExpr(type, span) : std::move(components.front());
    case TypeKind::Array: return makeExpr(ExprKind::ArrayLiteral, type, span, std::move(components));
    case TypeKind::Seq: return makeExpr(ExprKind::SeqLiteral, type, span, std::move(components));
    case TypeKind::Set: {
      auto set = makeLiteral(type, span, {});
      for (std::int64_t offset = 0; offset < std::ssize(components); ++offset) {
        auto singleton = makeLiteral(type, span, {.items = {{.number = type->element->low + offset}}});
        auto member = makeIfExpr(std::move(components[offset]), std::move(singleton), makeLiteral(type, span, {}));
        set = makeBinaryExpr(ExprKind::Union, type, std::move(set), std::move(member));
      }
      return set;
    }
    default:
      return isTaggedUnion(*type) ? makeVariantExpr(type, alternative, std::move(components), span)
                                  : makeExpr(ExprKind::RecordLiteral, type, span, std::move(components));
  }
}

/// Returns the number of `value`, a local or a component of one, among the values of its type.
Expr buildEncoding(const Expr& value) {
  const Span span = value.span;
  if (value.type->kind == TypeKind::Bool) return makeIfExpr(value, makeNumberExpr(1, span), makeNumberExpr(0, span));
  if (value.type->isScalar()) return applyArithmetic(ExprKind::Subtract, value, value.type->low);
  const auto alternatives = getAlternatives(*value.type);
  std::optional<Expr> result;
  auto offset = countTypeValues(*value.type);
  for (auto alternative = static_cast<Id>(alternatives.size()); alternative-- > 0;) {
    const auto& components = alternatives[alternative];
    auto number = makeNumberExpr(0, span);
    for (Id component = 0; component < components.size(); ++component) {
      number = applyArithmetic(ExprKind::Multiply, std::move(number), countTypeValues(*components[component]));
      number = makeBinaryExpr(ExprKind::Add, getIntType(), std::move(number),
                              buildEncoding(getComponent(value, alternative, component)));
    }
    offset -= countProductValues(components);
    number = applyArithmetic(ExprKind::Add, std::move(number), offset);
    result = result ? makeIfExpr(testAlternative(value, alternative), std::move(number), std::move(*result))
                    : std::move(number);
  }
  return std::move(result).value();
}

/// The inverse of `buildEncoding`, for `number` modulo the number of values of `type`.
Expr buildDecoding(const Expr& number, const TypeRef& type) {
  auto offset = countTypeValues(*type);
  auto remainder = applyArithmetic(ExprKind::Modulo, number, offset);
  if (type->kind == TypeKind::Bool) return applyComparison(ExprKind::Equal, std::move(remainder), 1);
  if (type->isScalar())
    return makeBinaryExpr(ExprKind::Add, type, std::move(remainder), makeNumberExpr(type->low, number.span));
  const auto alternatives = getAlternatives(*type);
  std::optional<Expr> result;
  for (auto alternative = static_cast<Id>(alternatives.size()); alternative-- > 0;) {
    auto stride = countProductValues(alternatives[alternative]);
    const auto end = std::exchange(offset, offset - stride);
    const auto position = applyArithmetic(ExprKind::Subtract, remainder, offset);
    std::vector<Expr> components;
    for (const auto& component : alternatives[alternative]) {
      stride /= countTypeValues(*component);
      components.push_back(buildDecoding(applyArithmetic(ExprKind::Divide, position, stride), component));
    }
    auto value = assembleComponents(type, alternative, std::move(components), number.span);
    result = result ? makeIfExpr(applyComparison(ExprKind::Less, remainder, end), std::move(value), std::move(*result))
                    : std::move(value);
  }
  return std::move(result).value();
}

std::string formatFamilyIndex(const Value& value, const Type& record) {
  std::vector<std::string> parts;
  parts.reserve(value.items.size());
  for (const auto& item : value.items) parts.push_back(model::format(item, *record.fields[parts.size()].type));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

TypeRef getOrdinalType(Context& context, const TypeRef& type, Span span, bool isFamilyIndex) {
  for (const auto& ordinalType : context.ordinalTypes) {
    if (isSameType(ordinalType->index, type)) return ordinalType;
  }
  if (!isDeclarable(*type)) {
    context.diagnostics
        .report(Code::InvalidType, span, "a set's element, an index or a domain needs a finite type, not `{}`",
                model::format(*type))
        .addHelp("use a range, such as `0..7`, or a value with a declared type");
    return getErrorType();
  }
  const bool isTooLarge = countEnumeratedScalars(*type) > limits::maxEnumeratedTypeSize ||
                          type->members.size() > limits::maxEnumeratedTypeSize;
  const auto count = isTooLarge ? saturatedValueCount : countTypeValues(*type);
  if (count == saturatedValueCount) {
    context.diagnostics.report(
        Code::Limit, span,
        "as a set's element, an index or a domain, `{}` may have at most {} values and {} components",
        model::format(*type), limits::maxEnumeratedValueCount, limits::maxEnumeratedTypeSize);
    return getErrorType();
  }
  const auto ordinalType = std::make_shared<Type>(
      Type{.kind = TypeKind::Enum, .name = model::format(*type), .high = count - 1, .index = type});
  std::vector<Value> ordinals;
  while (std::ssize(ordinals) < count) ordinals.push_back({.number = std::ssize(ordinals)});
  for (const auto& value : decodeOrdinals(context, ordinalType, ordinals))
    ordinalType->members.push_back(isFamilyIndex ? formatFamilyIndex(value, *type) : model::format(value, *type));
  if (std::ssize(ordinalType->members) < count) return getErrorType();
  return context.ordinalTypes.emplace_back(ordinalType);
}

Expr encodeOrdinal(Context& context, Expr value, const TypeRef& ordinalType) {
  if (isError(value)) return value;
  const Span span = value.span;
  const bool isDecodedOrdinal = value.kind == ExprKind::Let && value.operands.front().type == ordinalType;
  if (isDecodedOrdinal) {
    value.operands.front().span = span;
    return std::move(value.operands.front());
  }
  auto ordinal =
      bindOnce(context, makeRangeCheck(context, std::move(value), ordinalType->index, "(element)"), buildEncoding);
  if (isError(ordinal)) return ordinal;
  ordinal.type = ordinalType;
  const auto constant = isConstant(ordinal) ? tryEvaluate(context, ordinal) : std::nullopt;
  return constant ? makeLiteral(ordinalType, span, *constant) : std::move(ordinal);
}

Expr decodeOrdinal(Context& context, Expr expr) {
  if (!isOrdinalType(expr.type)) return expr;
  const auto type = expr.type->index;
  auto value = bindOnce(context, std::move(expr), [&](const Expr& ordinal) { return buildDecoding(ordinal, type); });
  value.type = type;
  return value;
}

std::vector<Value> decodeOrdinals(Context& context, const TypeRef& ordinalType, const std::vector<Value>& ordinals) {
  // The evaluator's `self` serves as the argument of the expression.
  const auto decoding = buildDecoding(makeExpr(ExprKind::Self, getIntType(), {}, {}), ordinalType->index);
  auto remainingSteps = std::numeric_limits<std::uint64_t>::max();
  std::vector<Value> values;
  for (const auto& ordinal : ordinals) {
    auto value = evaluateConstant(decoding, context.model, remainingSteps, ordinal.number);
    if (!chargeSteps(context, countValueNodes(value), {})) break;
    values.push_back(std::move(value));
  }
  return values;
}

}  // namespace protoreach::sema
