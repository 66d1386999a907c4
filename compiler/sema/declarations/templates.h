#pragma once

#include "compiler/sema/context.h"

/// Instantiation of templates and media. Each instantiation has a scope that binds the parameters to its arguments.
namespace protoreach::sema {

/// Declares the names of all templates and media.
void declareTemplates(Context& context);

/// Whether `scope` is a template's and `declaration` is not allowed in it. `declareTemplates` reports that error.
[[nodiscard]] bool isForbiddenInTemplate(const Scope& scope, const Node& declaration);

/// Declares a property, message, event or lexically scoped name at the top level of a file or a template. A declaration
/// named like its template is exported to the instantiating scope, under the name of the instantiation.
Declaration& declareTopLevel(Scope& scope, SymbolKind kind, const Node& name, const Node& declaration);

/// Instantiates the template that the `Use` node `use` names, and declares its parameters. Returns null after an error.
[[nodiscard]] TemplateInstantiation* instantiateTemplate(Scope& caller, const Node& use);

/// Instantiates the `Template` node `declaration` with arguments of the error type, which suppress dependent errors.
[[nodiscard]] TemplateInstantiation& instantiateWithPlaceholders(Context& context, const Node& declaration);

/// Binds the parameters whose arguments are names. Must run after all top-level names are declared.
void bindNamedArguments(TemplateInstantiation& instantiation);

/// Instantiates the medium that `option` names, and binds its parameters. Returns null after an error.
[[nodiscard]] TemplateInstantiation* instantiateMedium(Scope& caller, const Node& option);

}  // namespace protoreach::sema
