#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "runtime/types/type.h"

namespace protoreach::sema {

using model::Type;
using model::TypeKind;
using model::TypeRef;

[[nodiscard]] const TypeRef& getBoolType();
[[nodiscard]] const TypeRef& getIntType();
/// Returns the bottom type, which is the element type of `none`, `{}` and `[]`.
[[nodiscard]] const TypeRef& getNothingType();
[[nodiscard]] const TypeRef& getErrorType();
[[nodiscard]] TypeRef makeRangeType(std::int64_t low, std::int64_t high);

[[nodiscard]] inline bool isError(const TypeRef& type) { return type->kind == TypeKind::Error; }
[[nodiscard]] inline bool isNumeric(const TypeRef& type) {
  return type->kind == TypeKind::Int || type->kind == TypeKind::Range;
}
/// Returns `T` for `T?`, and any other `type` unchanged.
[[nodiscard]] inline TypeRef stripOptional(const TypeRef& type) {
  return type->kind == TypeKind::Optional ? type->element : type;
}
/// Whether `type` contains no `int`.
[[nodiscard]] bool isFinite(const TypeRef& type);
/// Whether `type` is or contains the symmetric type `symmetric`, or any symmetric type if that is null.
[[nodiscard]] bool containsSymmetricType(const Type& type, const Type* symmetric = nullptr);
/// Returns the number of values of `scalar`, saturated at a value above all limits.
[[nodiscard]] std::uint64_t countValuesSaturating(const Type& scalar);

/// Creates and compares compound types. A type with an error component is the error type.
///
/// `[a, b]` may be a sequence or an array. Its type is a *list*: a sequence of known length that converts to an array
/// where one is expected. Type inference is thus purely bottom-up, and `let` needs no lookahead.
class TypeTable {
 public:
  struct TypeSize {
    /// The number of scalars in a value.
    std::uint64_t size = 1;
    std::uint32_t depth = 0;
  };

  [[nodiscard]] TypeRef makeOptional(const TypeRef& element);
  /// `size` is the member count of a declared set. The members of a temporary set are counted in its operands.
  [[nodiscard]] TypeRef makeSet(const TypeRef& element, std::uint64_t size = 1);
  [[nodiscard]] TypeRef makeSequence(const TypeRef& element, std::int64_t capacity);
  [[nodiscard]] TypeRef makeList(const TypeRef& element, std::int64_t length);
  [[nodiscard]] TypeRef makeArray(const TypeRef& index, const TypeRef& element);
  [[nodiscard]] TypeRef makeRecord(Type type);
  /// Returns a copy of `type` called `name`, or `type` itself if it already has a name.
  [[nodiscard]] TypeRef makeNamed(const TypeRef& type, const std::string& name);

  [[nodiscard]] TypeSize getSize(const TypeRef& type) const;
  [[nodiscard]] bool isList(const TypeRef& type) const;

  /// Whether `from` implicitly converts to `to`. Ranges, capacities and `none` are checked on the value instead.
  [[nodiscard]] bool isAssignableFrom(const TypeRef& to, const TypeRef& from) const;
  /// Returns a type that contains the values of `left` and `right`, or null if they are incompatible.
  [[nodiscard]] TypeRef findCommonType(const TypeRef& left, const TypeRef& right);
  /// Returns `from` with each list replaced by an array where `to` has one; the same object if nothing changes.
  [[nodiscard]] TypeRef convertListsToArrays(const TypeRef& from, const TypeRef& to);

 private:
  struct TypeInfo {
    TypeSize size;
    bool isListType = false;
  };

  TypeRef makeCompound(Type type, std::uint64_t elementCount, bool isListType = false);
  TypeRef registerType(Type type, TypeInfo info);
  [[nodiscard]] bool hasArrayShape(const TypeRef& array, const TypeRef& from) const;
  TypeRef findCommonContainer(const TypeRef& left, const TypeRef& right);

  std::unordered_map<TypeRef, TypeInfo> typeInfos_;
};

}  // namespace protoreach::sema
