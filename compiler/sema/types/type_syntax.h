#pragma once

#include "compiler/sema/context.h"

namespace protoreach::sema {

/// Returns the type that `node` denotes, or the error type after reporting an error.
[[nodiscard]] TypeRef checkType(const Scope& scope, const Node& node);

/// Like `checkType`, but requires a finite type, as variables and message fields do.
[[nodiscard]] TypeRef checkFiniteType(const Scope& scope, const Node& node);

/// Checks the type of a set's element, an index or a domain. For a composite type, it returns the ordinal type.
[[nodiscard]] TypeRef checkScalarType(const Scope& scope, const Node& node);

/// Whether the expression `node` is `bool`, the name of a type or a type constructor.
[[nodiscard]] bool isTypeReference(const Scope& scope, const Node& node);

}  // namespace protoreach::sema
