#include "compiler/sema/declarations/templates.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "compiler/diagnostics/spelling.h"
#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/qualified_names.h"

namespace protoreach::sema {
namespace {

struct ParameterKind {
  std::string_view keyword;
  SymbolKind kind;
  /// Null for lexically scoped names.
  NamespaceMember space = nullptr;
};

const ParameterKind& getParameterKind(const Node& formal) {
  static constexpr std::array<ParameterKind, 7> kinds{{{"const", SymbolKind::Constant},
                                                       {"type", SymbolKind::Type},
                                                       {"fun", SymbolKind::Function},
                                                       {"entity", SymbolKind::Entity},
                                                       {"message", SymbolKind::Message, &Namespaces::messages},
                                                       {"event", SymbolKind::Event, &Namespaces::events},
                                                       {"fault", SymbolKind::Fault, &Namespaces::faults}}};
  return *std::ranges::find(kinds, formal.getKeyword(), &ParameterKind::keyword);
}

bool takesName(const ParameterKind& formal) {
  return formal.kind != SymbolKind::Constant && formal.kind != SymbolKind::Type;
}

NameTable& getNameTable(TemplateInstantiation& instantiation, const ParameterKind& formal) {
  return formal.space == nullptr ? instantiation.scope.names : instantiation.*formal.space;
}

bool isFileLevelOnly(const Node& declaration) {
  constexpr std::array kinds{Kind::Header, Kind::Import,   Kind::Configuration,
                             Kind::Fault,  Kind::Template, Kind::Medium};
  return std::ranges::find(kinds, declaration.kind) != kinds.end();
}

/// Pairs each formal parameter of `definition` with its argument in `use`.
std::vector<std::pair<const Node*, const Node*>> pairArguments(const Declaration& definition, const Node& use) {
  std::vector<std::pair<const Node*, const Node*>> pairs;
  auto arguments = use.findChild(Kind::Arguments).getNamedChildren();
  auto argument = arguments.begin();
  for (const auto& formal : definition.node->findChild(Kind::Parameters).getNamedChildren())
    pairs.emplace_back(&formal, &*argument++);
  return pairs;
}

bool isValidArgument(const ParameterKind& formal, const Node& argument) {
  if (takesName(formal)) return joinQualifiedName(argument).has_value();
  constexpr std::array types{Kind::OptionalType, Kind::ArrayType, Kind::SetType, Kind::SeqType};
  return formal.kind == SymbolKind::Type ||
         (argument.text != "int" && std::ranges::find(types, argument.kind) == types.end());
}

bool checkTemplateArguments(Context& context, const Declaration& definition, const Node& use) {
  const auto count = [](const Node& list) {
    return static_cast<std::size_t>(std::ranges::distance(list.getNamedChildren()));
  };
  const auto expectedCount = count(definition.node->findChild(Kind::Parameters));
  const auto actualCount = count(use.findChild(Kind::Arguments));
  if (actualCount != expectedCount) {
    context.diagnostics
        .report(Code::ArgumentCount, use.span, "`{}` takes {}, but this has {}", definition.name,
                formatCount(expectedCount, "argument"), actualCount)
        .addRelated(definition.span, fmt::format("declared as `{}{}`", definition.name, definition.typeText));
    return false;
  }
  return std::ranges::all_of(pairArguments(definition, use), [&](const auto& pair) {
    const auto [formal, argument] = pair;
    const auto& kind = getParameterKind(*formal);
    if (isValidArgument(kind, *argument)) return true;
    context.diagnostics
        .report(Code::WrongKind, argument->span, "expected {}{}", takesName(kind) ? "the name of " : "",
                describeSymbolKind(kind.kind))
        .addRelated(formal->span, "for this parameter");
    return false;
  });
}

/// Charges the size of `definition` to the template budget. Reports recursion or an exceeded limit and returns false.
bool checkInstantiationLimits(const Scope& caller, const Declaration& definition, const Node& use) {
  auto& context = caller.context;
  std::uint32_t depth = 0;
  for (const auto* outer = caller.instantiation; outer != nullptr; outer = outer->caller.instantiation, ++depth) {
    if (&outer->definition != &definition) continue;
    context.diagnostics.report(Code::Recursion, use.span, "`{}` uses itself", definition.name);
    return false;
  }
  const std::size_t bytes = definition.extent.end - definition.extent.begin;
  if (depth < limits::maxDepth && bytes <= context.remainingTemplateBytes) {
    context.remainingTemplateBytes -= bytes;
    return true;
  }
  context.remainingTemplateBytes = 0;
  context.diagnostics.reportOnce(
      "too many uses", Code::Limit, use.span,
      fmt::format("when instantiated, the templates nest more than {} levels deep or take more than {} MiB",
                  limits::maxDepth, limits::maxSourceBytes >> 20U));
  return false;
}

Declaration& declareInInstantiation(TemplateInstantiation& instantiation, NameTable& table, SymbolKind kind,
                                    const Node& name, const Node& node) {
  auto& declared = instantiation.scope.context.declareName(table, kind, name, node);
  declared.owningInstantiation = &instantiation;
  declared.owner = instantiation.definition.symbol;
  declared.scope = instantiation.definition.extent;
  return declared;
}

/// Declares `formal`. A `const` or `type` parameter is an ordinary declaration, resolved in the instantiating scope.
void declareParameter(TemplateInstantiation& instantiation, const Node& formal, const Node& argument) {
  auto& context = instantiation.scope.context;
  const auto& kind = getParameterKind(formal);
  auto& declared = declareInInstantiation(instantiation, getNameTable(instantiation, kind), kind.kind,
                                          formal.getNamedChild(0), formal);
  if (takesName(kind)) return;
  const bool isConstant = kind.kind == SymbolKind::Constant;
  const auto argumentNode = isConstant ? Node{.kind = Kind::Initializer, .children = {argument}} : argument;
  declared.node = &context.argumentNodes.emplace_back(
      Node{.kind = formal.kind, .children = {formal.getNamedChild(0), argumentNode}});
  declared.definingScope = &instantiation.caller;
  if (isConstant) registerDeclaration(declared, context.model.constants);
}

TemplateInstantiation* createInstantiation(Scope& caller, const Node& node, const Node& name, SymbolKind kind) {
  auto& context = caller.context;
  const auto* definition =
      context.resolveName(context.templates, name, kind == SymbolKind::Medium ? "medium" : "template");
  if (definition == nullptr || node.hasError || definition->node->findChild(Kind::Parameters).hasError) return nullptr;
  if (definition->kind != kind) {
    context.reportWrongKind(*definition, name.span, describeSymbolKind(kind));
    return nullptr;
  }
  if (!checkTemplateArguments(context, *definition, node) || !checkInstantiationLimits(caller, *definition, node))
    return nullptr;
  const auto* outer = caller.instantiation;
  auto qualifiedName = node.getNamedChild(0).text;
  if (outer != nullptr)
    qualifiedName = qualifiedName == outer->definition.name ? outer->name : outer->name + "." + qualifiedName;
  auto& instantiation =
      context.instantiations.emplace_back(TemplateInstantiation{{},
                                                                *definition,
                                                                node,
                                                                caller,
                                                                context.globals.makeChild(definition->extent),
                                                                std::move(qualifiedName),
                                                                outer == nullptr ? node.span : outer->span,
                                                                outer != nullptr && outer->isPlaceholder});
  instantiation.scope.instantiation = &instantiation;
  for (const auto& [formal, argument] : pairArguments(*definition, node))
    declareParameter(instantiation, *formal, *argument);
  return &instantiation;
}

/// Declares the name of the failed instantiation `use`, so that references to it cause no cascading errors.
void declareFailedInstantiation(Scope& caller, const Node& use) {
  if (caller.names.contains(use.getNamedChild(0).text)) return;
  auto& declared = declareTopLevel(caller, SymbolKind::Template, use.getNamedChild(0), use);
  declared.isAmbiguous = true;
}

void reportUnknownOption(Context& context, const Node& name) {
  std::vector<std::string> options(model::channelOptions.begin(), model::channelOptions.end());
  for (const auto& [mediumName, declaration] : context.templates) {
    if (declaration->kind == SymbolKind::Medium) options.push_back(mediumName);
  }
  context.diagnostics.report(Code::UnknownName, name.span, "`{}` is neither a channel option nor a medium", name.text)
      .suggestSpelling(name.text, options)
      .addFallbackHelp("the options are " + formatQuotedList(options, "and") +
                       "; `import std.media` adds common media");
}

}  // namespace

void declareTemplates(Context& context) {
  for (const auto* node : context.input.declarations) {
    if (node->kind != Kind::Template && node->kind != Kind::Medium) continue;
    const auto kind = node->kind == Kind::Medium ? SymbolKind::Medium : SymbolKind::Template;
    auto& declared = context.declareName(context.templates, kind, node->findChild(Kind::Name), *node);
    std::vector<std::string> formals;
    for (const auto& formal : node->findChild(Kind::Parameters).getNamedChildren()) {
      formals.push_back(formal.getKeyword() + " " + formal.getNamedChild(0).text);
    }
    if (node->findChild(Kind::Parameters)) declared.typeText = fmt::format("({})", fmt::join(formals, ", "));
    for (const auto& inner : node->findChild(Kind::Body).getNamedChildren()) {
      if (!isFileLevelOnly(inner)) continue;
      context.diagnostics
          .report(Code::NotInTemplate, inner.span, "`{}` is not allowed in a template", inner.getKeyword())
          .addHelp("move it outside; a fault can then be an argument");
    }
  }
}

bool isForbiddenInTemplate(const Scope& scope, const Node& declaration) {
  return scope.instantiation != nullptr && isFileLevelOnly(declaration);
}

Declaration& declareTopLevel(Scope& scope, SymbolKind kind, const Node& name, const Node& declaration) {
  auto& context = scope.context;
  auto* instantiation = scope.instantiation;
  Namespaces& spaces = instantiation == nullptr ? static_cast<Namespaces&>(context) : *instantiation;
  NamespaceMember space = nullptr;
  if (kind == SymbolKind::Property) space = &Namespaces::properties;
  if (kind == SymbolKind::Message) space = &Namespaces::messages;
  if (kind == SymbolKind::Event) space = &Namespaces::events;
  auto& table = space == nullptr ? scope.names : spaces.*space;
  auto* declared = instantiation == nullptr ? &context.declareName(table, kind, name, declaration)
                                            : &declareInInstantiation(*instantiation, table, kind, name, declaration);
  if (instantiation != nullptr && name) exportQualifiedName(*instantiation, space, *declared);
  if (instantiation != nullptr && instantiation->node.kind == Kind::Use &&
      name.text == instantiation->definition.name) {
    const InstantiationScope instantiationScope(instantiation->caller);
    declared = declared->alias =
        &declareTopLevel(instantiation->caller, kind, instantiation->node.getNamedChild(0), instantiation->node);
    declared->node = &declaration;
    if (declared->documentation.empty()) declared->documentation = instantiation->definition.documentation;
  }
  declared->definingScope = &scope;
  return *declared;
}

TemplateInstantiation* instantiateTemplate(Scope& caller, const Node& use) {
  auto* instantiation =
      createInstantiation(caller, use, use.getNamedChild(use.findToken("=") ? 1 : 0), SymbolKind::Template);
  if (instantiation == nullptr) declareFailedInstantiation(caller, use);
  return instantiation;
}

TemplateInstantiation& instantiateWithPlaceholders(Context& context, const Node& declaration) {
  const auto& definition = *context.templates.at(declaration.findChild(Kind::Name).text);
  auto& instantiation =
      context.instantiations.emplace_back(TemplateInstantiation{{},
                                                                definition,
                                                                declaration,
                                                                context.globals,
                                                                context.globals.makeChild(definition.extent),
                                                                definition.name,
                                                                definition.span,
                                                                true});
  instantiation.scope.instantiation = &instantiation;
  for (const auto& formal : declaration.findChild(Kind::Parameters).getNamedChildren()) {
    const auto& kind = getParameterKind(formal);
    auto& parameter = declareInInstantiation(instantiation, getNameTable(instantiation, kind), kind.kind,
                                             formal.getNamedChild(0), formal);
    parameter.isAmbiguous = true;
    parameter.type = getErrorType();
  }
  return instantiation;
}

void bindNamedArguments(TemplateInstantiation& instantiation) {
  if (instantiation.node.kind == Kind::Template) return;
  const InstantiationScope instantiationScope(instantiation.caller);
  for (const auto& [formal, argument] : pairArguments(instantiation.definition, instantiation.node)) {
    const auto& kind = getParameterKind(*formal);
    if (!takesName(kind)) continue;
    const auto kindName = kind.kind == SymbolKind::Function ? "function" : kind.keyword;
    const auto name = joinQualifiedName(*argument).value();
    auto* target = kind.space == nullptr ? instantiation.caller.resolveName(name, kindName)
                                         : instantiation.caller.resolveName(kind.space, name, kindName);
    if (target != nullptr && target->kind != kind.kind) {
      instantiation.scope.context.reportWrongKind(*target, argument->span, describeSymbolKind(kind.kind));
      target = nullptr;
    }
    auto& parameter = *getNameTable(instantiation, kind).at(formal->getNamedChild(0).text);
    parameter.alias = target;
    parameter.isAmbiguous |= target == nullptr;
  }
}

TemplateInstantiation* instantiateMedium(Scope& caller, const Node& option) {
  const auto& name = option.getNamedChild(0);
  if (!caller.context.templates.contains(name.text)) {
    if (name) reportUnknownOption(caller.context, name);
    return nullptr;
  }
  auto* instantiation = createInstantiation(caller, option, name, SymbolKind::Medium);
  if (instantiation == nullptr) return nullptr;
  bindNamedArguments(*instantiation);
  for (auto* parameter : instantiation->scope.names | std::views::values) {
    if (parameter->definingScope != nullptr) resolveDeclaration(caller, *parameter, parameter->span);
  }
  return instantiation;
}

}  // namespace protoreach::sema
