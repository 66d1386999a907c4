#include "compiler/sema/context.h"

#include <algorithm>
#include <ranges>

#include "compiler/diagnostics/foreign_constructs.h"
#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/types/ordinals.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

Declaration* findInTable(const NameTable& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

std::vector<std::string> listNames(const NameTable& table) {
  const auto names = table | std::views::keys;
  return {names.begin(), names.end()};
}

/// Returns a declaration of `name` from any namespace or machine, for use in a hint.
const Declaration* findInOtherNamespaces(const Context& context, std::string_view name) {
  for (const auto* table :
       {&context.globals.names, &context.messages, &context.events, &context.faults, &context.templates}) {
    if (const auto* found = findInTable(*table, name)) return found;
  }
  for (const auto& machine : context.machines) {
    if (const auto* found = findInTable(machine.scope.names, name)) return found;
    if (const auto* found = findInTable(machine.states, name)) return found;
    if (const auto* found = findInTable(machine.timers, name)) return found;
  }
  return nullptr;
}

/// Looks up `name` from `start` outwards. A template sees only the globals of its own file and of that file's imports.
Declaration* findEntry(const Scope& start, std::string_view name) {
  for (const auto* scope = &start; scope != nullptr; scope = scope->parent) {
    auto* found = findInTable(scope->names, name);
    if (found == nullptr) continue;
    const bool isInaccessible =
        scope->parent == nullptr && start.instantiation != nullptr &&
        !start.context.importsTransitively(start.instantiation->definition.span.file, found->span.file);
    return isInaccessible ? nullptr : found;
  }
  return nullptr;
}

Declaration* followAliases(Declaration* entry) {
  while (entry != nullptr && entry->alias != nullptr) entry = entry->alias;
  return entry;
}

Declaration* referenceEntry(Context& context, Declaration& entry, const Node& name, Role role) {
  if (&entry == &context.ambiguousQualifiedName) {
    context.diagnostics.report(Code::DuplicateName, name.span, "several instantiations declare `{}`", name.text)
        .addHelp("give each its own name, as in `use First = Template(…)`");
    return nullptr;
  }
  Span span = name.span;
  // Only the last part of a qualified name refers to `entry`.
  if (name.text.contains('.') && span.begin != span.end)
    span.begin = span.end - static_cast<std::uint32_t>(name.text.size() - name.text.rfind('.') - 1);
  context.addReference(entry, span, role);
  auto* target = followAliases(&entry);
  return entry.isAmbiguous || target->isAmbiguous ? nullptr : target;
}

/// Records the first part of the qualified `name` as a reference, if the instantiation exports a declaration under it.
void referenceQualifier(const Scope& scope, const Node& name) {
  const auto length = name.text.find('.');
  if (length == std::string::npos || name.span.begin == name.span.end) return;
  auto* exported = findEntry(scope, std::string_view(name.text).substr(0, length));
  if (exported == nullptr || exported->definingScope == nullptr || exported->definingScope->instantiation == nullptr)
    return;
  scope.context.addReference(*exported,
                             {name.span.file, name.span.begin, name.span.begin + static_cast<std::uint32_t>(length)});
}

}  // namespace

std::string getQualifiedName(const Declaration& declaration) {
  return declaration.owningInstantiation == nullptr ? declaration.name
                                                    : declaration.owningInstantiation->name + "." + declaration.name;
}

std::string_view getCanonicalName(const Node& name) {
  const std::string_view text = name.text;
  return name.kind == Kind::Integer ? text.substr(std::min(text.find_first_not_of('0'), text.size() - 1)) : text;
}

Span Scope::getReportedSpan(Span span) const { return instantiation == nullptr ? span : instantiation->span; }

Declaration* Scope::lookupName(std::string_view name) const { return followAliases(findEntry(*this, name)); }

Declaration* Scope::resolveName(const Node& name, std::string_view kindName, Role role) const {
  auto* found = findEntry(*this, name.text);
  if (found == nullptr) {
    context.reportUnknown(name, kindName, "", this, nullptr);
    return nullptr;
  }
  referenceQualifier(*this, name);
  return referenceEntry(context, *found, name, role);
}

Declaration* Scope::resolveName(NamespaceMember space, const Node& name, std::string_view kindName, Role role) const {
  const bool isInTemplate = instantiation != nullptr && (instantiation->*space).contains(name.text);
  referenceQualifier(*this, name);
  return context.resolveName(isInTemplate ? instantiation->*space : context.*space, name, kindName, role);
}

std::vector<std::string> Scope::listVisibleNames() const {
  std::vector<std::string> visible;
  for (const auto* scope = this; scope != nullptr; scope = scope->parent) {
    std::ranges::copy(scope->names | std::views::keys, std::back_inserter(visible));
  }
  return visible;
}

Declaration& Scope::declareName(SymbolKind kind, const Node& name, const Node& declaration) {
  const auto* shadowed = parent == nullptr ? nullptr : findEntry(*parent, name.text);
  // A library cannot know its importers' names, so it may shadow them.
  if (shadowed != nullptr && !context.importsTransitively(name.span.file, shadowed->span.file)) shadowed = nullptr;
  if (shadowed != nullptr) {
    context.diagnostics
        .report(Code::HiddenName, name.span, "`{}` hides {} of the same name", name.text,
                describeSymbolKind(shadowed->kind))
        .addRelated(shadowed->span, "declared here")
        .addHelp("rename one of them");
  }
  auto& declared = context.declareName(names, kind, name, declaration);
  declared.isAmbiguous = shadowed != nullptr;
  declared.scope = extent;
  return declared;
}

Declaration& Scope::bindLocal(SymbolKind kind, const Node& name, const Node& declaration, const TypeRef& type) {
  auto& declared = declareName(kind, name, declaration);
  declared.id = static_cast<Id>(context.model.locals.size());
  declared.type = type;
  declared.typeText = ": " + model::format(*type);
  context.model.locals.push_back({.name = name.text, .span = name.span, .type = type});
  if (isOrdinalType(type)) {
    declared.type = type->index;
    declared.expansion = decodeOrdinal(context, makeLocalExpr(context, declared.id, name.span));
  }
  // The wildcard `_` may be bound any number of times.
  if (name.text == "_") names.erase(name.text);
  return declared;
}

model::Machine& MachineScope::getMachine() const { return scope.context.model.machines[declaration.id]; }

std::optional<Id> MachineScope::resolveState(const Node& name) const {
  auto* state = findInTable(states, getCanonicalName(name));
  if (state == nullptr) {
    if (!states.empty()) scope.context.reportUnknown(name, "state", declaration.name, nullptr, &states);
    return std::nullopt;
  }
  scope.context.addReference(*state, name.span);
  return state->id;
}

Declaration& Context::declareName(NameTable& table, SymbolKind kind, const Node& name, const Node& declaration) {
  auto& declared = declarations.emplace_back();
  static_cast<Symbol&>(declared) = {.kind = kind,
                                    .name = std::string(getCanonicalName(name)),
                                    .span = name.span,
                                    .extent = declaration.span,
                                    .documentation = getDocumentation(declaration)};
  declared.symbol = static_cast<SymbolId>(declarations.size() - 1);
  declared.node = &declaration;
  if (!name) return declared;
  addReference(declared, name.span, Role::Definition);
  if (const auto [entry, isNew] = table.emplace(declared.name, &declared); !isNew) {
    auto& first = *entry->second;
    first.isAmbiguous = true;
    const bool isBuiltIn = first.span == Span{};
    auto diagnostic = diagnostics.report(Code::DuplicateName, name.span, "`{}` is {}", declared.name,
                                         isBuiltIn ? "built in" : "declared twice");
    diagnostic.addRelated(first.span, fmt::format("first declared here, as {}", describeSymbolKind(first.kind)));
    if (kind == SymbolKind::Constant && first.kind == kind && first.span.file != name.span.file)
      diagnostic.addHelp(
          fmt::format("to give it another value, write `configuration Name {{ {} = … }}`", declared.name));
  }
  return declared;
}

Declaration* Context::resolveName(const NameTable& table, const Node& name, std::string_view kindName, Role role) {
  auto* found = findInTable(table, name.text);
  if (found == nullptr) {
    reportUnknown(name, kindName, "", nullptr, &table);
    return nullptr;
  }
  return referenceEntry(*this, *found, name, role);
}

void Context::addReference(Declaration& declaration, Span span, Role role) {
  followAliases(&declaration)->isUsed |= role != Role::Definition && role != Role::ChannelList;
  if (span.begin != span.end) references.push_back({.span = span, .symbol = declaration.symbol, .role = role});
}

void Context::reportUnknown(const Node& name, std::string_view kindName, const std::string& ownerName,
                            const Scope* scope, const NameTable* table) {
  if (!name) return;
  const auto message = ownerName.empty() ? fmt::format("unknown {} `{}`", kindName, name.text)
                                         : fmt::format("`{}` has no {} `{}`", ownerName, kindName, name.text);
  auto diagnostic = diagnostics.reportOnce(scope != nullptr || kindName == "variable" ? name.text : message,
                                           Code::UnknownName, name.span, message);
  if (!diagnostic) return;
  const auto foreignHelp = scope != nullptr ? findForeignConstructHelp(name.text) : std::string_view();
  if (!foreignHelp.empty()) diagnostic.addHelp(std::string(foreignHelp));
  if (name.kind == Kind::Name)
    diagnostic.suggestSpelling(name.text, scope != nullptr ? scope->listVisibleNames() : listNames(*table));
  const auto* other = name.kind == Kind::Name ? findInOtherNamespaces(*this, name.text) : nullptr;
  if (other != nullptr) {
    const auto owner = other->owner ? fmt::format(" of `{}`", declarations[*other->owner].name) : "";
    diagnostic.addRelated(other->span,
                          fmt::format("this `{}` is {}{}", name.text, describeSymbolKind(other->kind), owner));
  } else if (table == &messages || table == &events || table == &faults) {
    diagnostic.addFallbackHelp(fmt::format("declare it with `{} {}`", kindName, name.text));
  } else if (scope != nullptr && (name.text == "null" || name.text == "nil" || name.text == "None")) {
    diagnostic.addFallbackHelp("the absent value is `none`");
  } else if (kindName == "timer") {
    diagnostic.addFallbackHelp(fmt::format("declare it with `timer {}`; a late timeout is `timeout late`", name.text));
  } else if (table == &templates) {
    diagnostic.addFallbackHelp("is an import missing, such as `import std.services`?");
  }
}

DiagnosticBuilder Context::reportWrongKind(const Declaration& declaration, Span use, std::string_view expected) {
  return diagnostics
      .report(Code::WrongKind, use, "`{}` is {}, not {}", declaration.name, describeSymbolKind(declaration.kind),
              expected)
      .addRelated(declaration.span, "declared here");
}

bool Context::importsTransitively(std::uint32_t file, std::uint32_t other) {
  auto& isImported = importClosures_[file];
  if (isImported.empty()) {
    isImported.resize(input.sources.size());
    for (std::vector worklist{file}; !worklist.empty();) {
      const auto next = worklist.back();
      worklist.pop_back();
      if (!isImported[next]) std::ranges::copy(input.imports[next], std::back_inserter(worklist));
      isImported[next] = true;
    }
  }
  return isImported[other];
}

std::string Context::getDocumentation(const Node& declaration) const {
  const auto file = declaration.span.file;
  return syntax::getDocCommentBefore(input.trees[file], input.sources[file].text(), declaration.span.begin);
}

TypeRef Context::checkTypeLimits(const TypeRef& type, Span span) {
  const auto typeSize = types.getSize(type);
  if (typeSize.size > limits::maxTypeSize) {
    diagnostics.report(Code::Limit, span, "a value of this type has more than {} scalar components",
                       limits::maxTypeSize);
  } else if (typeSize.depth > limits::maxDepth) {
    diagnostics.report(Code::Limit, span, "this type nests more than {} levels deep", limits::maxDepth);
  } else {
    return type;
  }
  return getErrorType();
}

RecursionGuard::RecursionGuard(Context& context, Span span) : context_(context) {
  ++context.depth;
  if (isTooDeep()) {
    context.diagnostics.reportOnce(
        "too deep", Code::Limit, span,
        fmt::format("this nests more than {} levels deep, counting the definitions that lead here", limits::maxDepth));
  }
}

}  // namespace protoreach::sema
