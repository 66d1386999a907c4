#pragma once

#include <optional>

#include "compiler/sema/context.h"

/// Outside its template, a declaration has the qualified name `Instantiation.Name`. It is entered under that text in
/// the name tables of the instantiating scopes, and so is resolved like any other name.
namespace protoreach::sema {

/// Returns `node`, a name or a chain such as `a.b.c`, as one `Name`; otherwise nullopt.
[[nodiscard]] std::optional<Node> joinQualifiedName(const Node& node);

/// Returns the `Member` expression `node` as one `Name`, if it names a declaration of a template instantiation rather
/// than a field or a machine's variable.
[[nodiscard]] std::optional<Node> findQualifiedName(const Scope& scope, const Node& node);

/// Enters `declaration` of `instantiation` into the tables `space` of the scopes around it; null for lexical names.
void exportQualifiedName(const TemplateInstantiation& instantiation, NamespaceMember space, Declaration& declaration);

}  // namespace protoreach::sema
