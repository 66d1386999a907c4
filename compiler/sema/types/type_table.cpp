#include "compiler/sema/types/type_table.h"

#include <algorithm>
#include <utility>

#include "compiler/diagnostics/limits.h"

namespace protoreach::sema {
namespace {

/// Exceeds all limits, yet is small enough to multiply without overflow.
constexpr std::uint64_t saturatedCount = limits::maxEvaluationSteps + 1;

TypeRef allocateType(Type type) { return std::make_shared<const Type>(std::move(type)); }

bool isSameScalar(const TypeRef& left, const TypeRef& right) {
  if (left->kind != TypeKind::Range && left->kind != TypeKind::Bool) return left == right;
  return left->kind == right->kind && left->low == right->low && left->high == right->high;
}

TypeRef findCommonNumericType(const TypeRef& left, const TypeRef& right) {
  if (left->kind == TypeKind::Int || right->kind == TypeKind::Int) return getIntType();
  if (isSameScalar(left, right)) return left;
  return makeRangeType(std::min(left->low, right->low), std::max(left->high, right->high));
}

}  // namespace

const TypeRef& getBoolType() {
  static const auto type = allocateType({.kind = TypeKind::Bool, .high = 1});
  return type;
}

const TypeRef& getIntType() {
  static const auto type = allocateType({.kind = TypeKind::Int});
  return type;
}

const TypeRef& getNothingType() {
  static const auto type = allocateType({.kind = TypeKind::Nothing});
  return type;
}

const TypeRef& getErrorType() {
  static const auto type = allocateType({.kind = TypeKind::Error});
  return type;
}

TypeRef makeRangeType(std::int64_t low, std::int64_t high) {
  return allocateType({.kind = TypeKind::Range, .low = low, .high = high});
}

bool isFinite(const TypeRef& type) {
  return type->kind != TypeKind::Int && (!type->element || isFinite(type->element));
}

bool containsSymmetricType(const Type& type, const Type* symmetric) {
  if (type.kind == TypeKind::Symmetric) return symmetric == nullptr || symmetric == &type;
  const auto containsIt = [symmetric](const TypeRef& part) { return part && containsSymmetricType(*part, symmetric); };
  return containsIt(type.element) || containsIt(type.index) ||
         std::ranges::any_of(type.fields, containsIt, &model::Field::type);
}

std::uint64_t countValuesSaturating(const Type& scalar) { return std::min(scalar.count() - 1, saturatedCount) + 1; }

TypeRef TypeTable::makeOptional(const TypeRef& element) {
  return element->kind == TypeKind::Optional ? element
                                             : makeCompound({.kind = TypeKind::Optional, .element = element}, 1);
}

TypeRef TypeTable::makeSet(const TypeRef& element, std::uint64_t size) {
  return makeCompound({.kind = TypeKind::Set, .element = element}, size);
}

TypeRef TypeTable::makeSequence(const TypeRef& element, std::int64_t capacity) {
  return makeCompound({.kind = TypeKind::Seq, .element = element, .capacity = capacity}, capacity);
}

TypeRef TypeTable::makeList(const TypeRef& element, std::int64_t length) {
  return makeCompound({.kind = TypeKind::Seq, .element = element, .capacity = length}, length, true);
}

TypeRef TypeTable::makeArray(const TypeRef& index, const TypeRef& element) {
  if (isError(index)) return index;
  return makeCompound({.kind = TypeKind::Array, .element = element, .index = index}, countValuesSaturating(*index));
}

TypeRef TypeTable::makeRecord(Type type) {
  TypeSize total;
  for (const auto& field : type.fields) {
    const auto fieldSize = getSize(field.type);
    total = {.size = total.size + fieldSize.size, .depth = std::max(total.depth, fieldSize.depth + 1)};
  }
  return registerType(std::move(type), {.size = total});
}

TypeRef TypeTable::makeNamed(const TypeRef& type, const std::string& name) {
  if (isError(type) || !type->name.empty()) return type;
  auto copy = *type;
  copy.name = name;
  return registerType(std::move(copy), {.size = getSize(type)});
}

TypeRef TypeTable::makeCompound(Type type, std::uint64_t elementCount, bool isListType) {
  if (isError(type.element)) return getErrorType();
  const auto element = getSize(type.element);
  const auto size = std::clamp<std::uint64_t>(elementCount, 1, saturatedCount) * std::min(element.size, saturatedCount);
  return registerType(std::move(type), {.size = {.size = size, .depth = element.depth + 1}, .isListType = isListType});
}

TypeRef TypeTable::registerType(Type type, TypeInfo info) {
  return typeInfos_.emplace(allocateType(std::move(type)), info).first->first;
}

TypeTable::TypeSize TypeTable::getSize(const TypeRef& type) const {
  const auto found = typeInfos_.find(type);
  return found == typeInfos_.end() ? TypeSize{} : found->second.size;
}

bool TypeTable::isList(const TypeRef& type) const {
  const auto found = typeInfos_.find(type);
  return found != typeInfos_.end() && found->second.isListType;
}

bool TypeTable::hasArrayShape(const TypeRef& array, const TypeRef& from) const {
  if (from->kind == TypeKind::Array) return isSameScalar(array->index, from->index);
  return isList(from) && !containsSymmetricType(*array->index) && std::cmp_equal(from->capacity, array->index->count());
}

bool TypeTable::isAssignableFrom(const TypeRef& to, const TypeRef& from) const {
  const auto& expected = stripOptional(to);
  const auto& actual = stripOptional(from);
  if (isError(expected) || isError(actual) || actual->kind == TypeKind::Nothing) return true;
  switch (expected->kind) {
    case TypeKind::Int:
    case TypeKind::Range: return isNumeric(actual);
    case TypeKind::Bool: return actual->kind == TypeKind::Bool;
    case TypeKind::Array:
      return hasArrayShape(expected, actual) && isAssignableFrom(expected->element, actual->element);
    case TypeKind::Set:
    case TypeKind::Seq: return actual->kind == expected->kind && isAssignableFrom(expected->element, actual->element);
    default: return actual == expected;
  }
}

TypeRef TypeTable::findCommonType(const TypeRef& left, const TypeRef& right) {
  if (isError(left) || isError(right)) return getErrorType();
  if (left == right || right->kind == TypeKind::Nothing) return left;
  if (left->kind == TypeKind::Nothing) return right;
  if (left->kind == TypeKind::Optional || right->kind == TypeKind::Optional) {
    const auto element = findCommonType(stripOptional(left), stripOptional(right));
    return element ? makeOptional(element) : nullptr;
  }
  if (isNumeric(left) && isNumeric(right)) return findCommonNumericType(left, right);
  if (left->element && right->element) return findCommonContainer(left, right);
  return isSameScalar(left, right) ? left : nullptr;
}

TypeRef TypeTable::findCommonContainer(const TypeRef& left, const TypeRef& right) {
  const auto element = findCommonType(left->element, right->element);
  if (!element) return nullptr;
  if (left->kind == TypeKind::Array) return hasArrayShape(left, right) ? makeArray(left->index, element) : nullptr;
  if (right->kind == TypeKind::Array) return hasArrayShape(right, left) ? makeArray(right->index, element) : nullptr;
  if (left->kind != right->kind) return nullptr;
  if (left->kind == TypeKind::Set) return makeSet(element);
  if (isList(left) && isList(right) && left->capacity == right->capacity) return makeList(element, left->capacity);
  return makeSequence(element, std::max(left->capacity, right->capacity));
}

TypeRef TypeTable::convertListsToArrays(const TypeRef& from, const TypeRef& to) {
  const auto& expected = stripOptional(to);
  if (!from->element || !expected->element) return from;
  const auto element =
      convertListsToArrays(from->element, from->kind == TypeKind::Optional ? expected : expected->element);
  if (from->kind == TypeKind::Seq && expected->kind == TypeKind::Array) return makeArray(expected->index, element);
  if (element == from->element) return from;
  if (from->kind == TypeKind::Optional) return makeOptional(element);
  return from->kind == TypeKind::Array ? makeArray(from->index, element) : makeSequence(element, from->capacity);
}

}  // namespace protoreach::sema
