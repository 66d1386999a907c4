#include "compiler/sema/declarations/qualified_names.h"

namespace protoreach::sema {
namespace {

bool hasQualifier(const Scope& start, const std::string& qualifier) {
  const auto prefix = qualifier + ".";
  for (const auto* scope = &start; scope != nullptr; scope = scope->parent) {
    const auto found = scope->names.lower_bound(prefix);
    if (found != scope->names.end() && found->first.starts_with(prefix)) return true;
  }
  return false;
}

}  // namespace

std::optional<Node> joinQualifiedName(const Node& node) {
  if (node.kind == Kind::Name) return node;
  auto name = node.kind == Kind::Member && !node.hasError ? joinQualifiedName(node.getNamedChild(0)) : std::nullopt;
  if (!name) return std::nullopt;
  name->text += "." + node.getNamedChild(1).text;
  name->span = node.span;
  return name;
}

std::optional<Node> findQualifiedName(const Scope& scope, const Node& node) {
  if (node.kind != Kind::Member || scope.context.instantiations.empty()) return std::nullopt;
  auto name = joinQualifiedName(node);
  if (!name) return std::nullopt;
  const auto qualifier = name->text.substr(0, name->text.rfind('.'));
  const auto* owner = scope.lookupName(qualifier);
  if (owner == nullptr) return hasQualifier(scope, qualifier) ? name : std::nullopt;
  const bool isMachine = owner->kind == SymbolKind::Entity || owner->kind == SymbolKind::Service;
  const bool isValue = owner->kind == SymbolKind::Constant || owner->kind == SymbolKind::Variable ||
                       owner->kind == SymbolKind::Parameter || owner->kind == SymbolKind::Local;
  if (isValue || scope.lookupName(name->text) == nullptr) return std::nullopt;
  const bool isVariable = isMachine && !owner->isAmbiguous &&
                          scope.context.machines[owner->id].scope.names.contains(node.getNamedChild(1).text);
  return isVariable ? std::nullopt : name;
}

void exportQualifiedName(const TemplateInstantiation& instantiation, NamespaceMember space, Declaration& declaration) {
  auto name = declaration.name;
  for (const auto* inner = &instantiation; inner != nullptr && inner->node.kind == Kind::Use;) {
    auto& caller = inner->caller;
    auto* outer = caller.instantiation;
    const auto& qualifier = inner->node.getNamedChild(0).text;
    const auto qualifiedName = qualifier + "." + name;
    Namespaces& spaces = outer == nullptr ? static_cast<Namespaces&>(caller.context) : *outer;
    auto& table = space == nullptr ? caller.names : spaces.*space;
    if (const auto [entry, isNew] = table.emplace(qualifiedName, &declaration); !isNew)
      entry->second = &caller.context.ambiguousQualifiedName;
    // An instantiation that has the name of the enclosing template takes the name of the enclosing instantiation.
    if (outer == nullptr || qualifier != outer->definition.name) name = qualifiedName;
    inner = outer;
  }
}

}  // namespace protoreach::sema
