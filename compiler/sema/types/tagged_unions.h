#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/sema/context.h"

/// An enum in which some member has fields is a tagged union. Its type is a record that has the variants' names as
/// `members`. The first field is the tag. Each variant with fields has a field of its name: an optional record, which
/// is `none` unless the tag selects it. So equal values have equal representations, and later passes see only records.
namespace protoreach::sema {

[[nodiscard]] inline bool isTaggedUnion(const Type& type) {
  return type.kind == TypeKind::Record && !type.members.empty();
}

/// Creates the type `name`. `variants` has a record type for each variant, which may have no fields.
[[nodiscard]] TypeRef makeTaggedUnion(Context& context, const std::string& name, const std::vector<TypeRef>& variants);

/// Returns the index of the field of `type` that holds the payload of `variant`, if that has fields.
[[nodiscard]] std::optional<Id> findPayloadField(const Type& type, Id variant);

/// Returns the value of `variant` with the fields `arguments`.
[[nodiscard]] Expr makeVariantExpr(const TypeRef& type, Id variant, std::vector<Expr> arguments, Span span);
/// Returns the condition that `subject` is a `variant`.
[[nodiscard]] Expr makeVariantTest(const Expr& subject, Id variant);
/// Returns the record of the fields of `variant`, which has some. Its evaluation fails for another variant.
[[nodiscard]] Expr makePayloadExpr(const Expr& subject, Id variant);

/// Checks `subject.name`, which reads the field of that name in whichever variant `subject` is.
[[nodiscard]] Expr checkVariantField(Context& context, Expr subject, const Node& name, Span span);

}  // namespace protoreach::sema
