#include "compiler/sema/properties/properties.h"

#include <algorithm>

#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/templates.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/properties/formulas.h"
#include "compiler/sema/properties/state_functions.h"
#include "compiler/sema/properties/step_invariants.h"
#include "compiler/sema/types/ordinals.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

model::PropertyKind getPropertyKind(std::string_view keyword) {
  if (keyword == "reachable") return model::PropertyKind::Reachable;
  return keyword == "progress" ? model::PropertyKind::Progress : model::PropertyKind::Invariant;
}

/// Cases of a property that differ by a permutation of its symmetric `for` values are checked as one. That is wrong if
/// a composite `for` value contains the same type, so such binders get an enum type with the same values.
void separateSymmetricCases(model::Model& model, const std::vector<model::Binder>& binders) {
  for (const auto& binder : binders) {
    const TypeRef symmetric = model.locals[binder.local].type;
    const auto containsIt = [&](const model::Binder& other) {
      const auto& type = model.locals[other.local].type;
      return isOrdinalType(type) && containsSymmetricType(*type, symmetric.get());
    };
    if (symmetric->kind != TypeKind::Symmetric || std::ranges::none_of(binders, containsIt)) continue;
    Type plain{.kind = TypeKind::Enum, .name = symmetric->name, .high = symmetric->high};
    while (plain.members.size() < symmetric->count())
      plain.members.push_back(model::format({.number = std::ssize(plain.members)}, *symmetric));
    model.locals[binder.local].type = std::make_shared<const Type>(std::move(plain));
  }
}

void checkProperty(Scope& parentScope, const Node& node) {
  const InstantiationScope instantiationScope(parentScope);
  auto& model = parentScope.context.model;
  const auto& nameNode = node.findChild(Kind::Name);
  const auto name = getQualifiedName(declareTopLevel(parentScope, SymbolKind::Property, nameNode, node));
  const auto span = parentScope.getReportedSpan(syntax::joinSpans(node.span, nameNode.span));
  auto scope = parentScope.makeChild(node.span);
  auto binders = checkBinders(scope, node.findChild(Kind::Binders));
  separateSymmetricCases(model, binders);
  scope.accessLevel = AccessLevel::Everything;
  const auto& body = node.getNamedChild(node.findChild(Kind::Binders) ? 2 : 1);
  if (node.kind == Kind::Temporal) {
    model::TemporalProperty property{.name = name, .span = span, .binders = std::move(binders)};
    checkTopLevelFormula(scope, body, property);
    model.temporalProperties.push_back(std::move(property));
  } else if (node.kind == Kind::Constraint) {
    model.constraints.push_back({.name = name, .span = span, .condition = checkCondition(scope, body)});
  } else {
    const auto kind = getPropertyKind(node.getKeyword());
    const bool isStepInvariant = kind == model::PropertyKind::Invariant && containsPrime(body);
    scope.context.allowsPrimes = isStepInvariant;
    model::Property property{.kind = kind,
                             .name = name,
                             .span = span,
                             .binders = std::move(binders),
                             .condition = checkCondition(scope, body)};
    scope.context.allowsPrimes = false;
    if (isStepInvariant) return addStepInvariant(scope.context, std::move(property));
    model.properties.push_back(std::move(property));
  }
}

}  // namespace

void checkProperties(Context& context) {
  // Resolution appends declarations, which invalidates iterators.
  for (std::size_t index = 0, count = context.declarations.size(); index < count; ++index) {
    auto& declaration = context.declarations[index];
    if (readsState(declaration)) resolveDeclaration(context.globals, declaration, declaration.span);
  }
  for (const auto& [scope, node] : context.items) {
    if (node.kind == Kind::Property || node.kind == Kind::Temporal || node.kind == Kind::Constraint)
      checkProperty(scope, node);
  }
}

}  // namespace protoreach::sema
