#pragma once

#include <vector>

#include "compiler/sema/context.h"

/// Sets, indexes and domains are scalar in the typed AST. A composite type in such a position is replaced by its
/// *ordinal type*: an enum with one member for each value, in lexicographic order, whose `index` is the composite type.
/// Expressions of the source never have an ordinal type: values are encoded on the way in and decoded on the way out.
namespace protoreach::sema {

[[nodiscard]] inline bool isOrdinalType(const TypeRef& type) { return type->kind == TypeKind::Enum && type->index; }

/// Returns the ordinal type of the composite `type`. Reports at `span` if it is infinite or has too many values, and
/// returns the error type. With `isFamilyIndex`, the members are named by the values of the record's fields alone.
[[nodiscard]] TypeRef getOrdinalType(Context& context, const TypeRef& type, Span span, bool isFamilyIndex = false);

/// Returns the ordinal of `value`, which is checked against the composite type of `ordinalType`.
[[nodiscard]] Expr encodeOrdinal(Context& context, Expr value, const TypeRef& ordinalType);

/// Returns the composite value that `expr` stands for, or `expr` itself if it does not have an ordinal type.
[[nodiscard]] Expr decodeOrdinal(Context& context, Expr expr);

/// Returns the composite values of the members `ordinals` of `ordinalType`.
[[nodiscard]] std::vector<Value> decodeOrdinals(Context& context, const TypeRef& ordinalType,
                                                const std::vector<Value>& ordinals);

}  // namespace protoreach::sema
