#include "compiler/sema/declarations/declarations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "compiler/sema/declarations/inlined_size.h"
#include "compiler/sema/declarations/templates.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/machines/machines.h"
#include "compiler/sema/properties/state_functions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/tagged_unions.h"
#include "compiler/sema/types/type_syntax.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

/// In the order of their indexes in `Model::faults`.
constexpr std::array builtInFaults{"loss", "corruption", "duplication", "premature"};

void declareBuiltIns(Context& context) {
  static const Node corrupt{.kind = Kind::Name, .text = "corrupt"};
  registerDeclaration(context.declareName(context.messages, SymbolKind::Message, corrupt, corrupt),
                      context.model.messages);
  for (const auto* name : builtInFaults) context.model.faults.push_back({.name = name});
}

/// The type of a tagged union depends on other declarations, so `resolveTaggedUnion` sets it later.
void declareEnum(Scope& scope, const Node& node) {
  auto& declaration = declareTopLevel(scope, SymbolKind::Enum, node.findChild(Kind::Name), node);
  const auto& members = node.findChild(Kind::Names);
  const auto type = std::make_shared<Type>(Type{.kind = TypeKind::Enum, .name = declaration.name});
  for (const auto& memberNode : members.getNamedChildren()) {
    const auto& name = memberNode.kind == Kind::Signature ? memberNode.getNamedChild(0) : memberNode;
    auto& member = declareTopLevel(scope, SymbolKind::EnumMember, name, memberNode);
    member.id = static_cast<Id>(type->members.size());
    member.owner = declaration.symbol;
    member.type = members.findChild(Kind::Signature) ? getErrorType() : type;
    member.typeText = ": " + type->name;
    type->high = member.id;
    type->members.push_back(name.text);
    declaration.fields.emplace(name.text, &member);
  }
  declaration.type = type->members.empty() ? getErrorType() : type;
  declaration.typeText = fmt::format(" {{ {} }}", fmt::join(type->members, ", "));
}

void declareSignatures(Scope& scope, const Node& node) {
  auto& context = scope.context;
  const bool isMessage = node.kind == Kind::Messages;
  for (const auto& signature : node.getChildren(Kind::Signature)) {
    const auto& name = signature.getNamedChild(0);
    if (isMessage && scope.instantiation != nullptr && name.text == "corrupt")
      context.diagnostics.report(Code::DuplicateName, name.span, "`corrupt` is built in");
    auto& declaration = declareTopLevel(scope, isMessage ? SymbolKind::Message : SymbolKind::Event, name, signature);
    if (declaration.documentation.empty()) declaration.documentation = context.getDocumentation(node);
    registerDeclaration(declaration, isMessage ? context.model.messages : context.model.events);
  }
}

void declareFault(Context& context, const Node& node) {
  auto& declaration = context.declareName(context.faults, SymbolKind::Fault, node.getNamedChild(0), node);
  declaration.definingScope = &context.globals;
  declaration.id = static_cast<Id>(std::ranges::find(builtInFaults, declaration.name) - builtInFaults.begin());
  if (declaration.id == builtInFaults.size()) registerDeclaration(declaration, context.model.faults);
  context.model.faults[declaration.id] = {.name = declaration.name, .span = declaration.span, .declared = true};
}

void declareItem(Scope& scope, const Node& node);

void declareBody(TemplateInstantiation& instantiation) {
  for (const auto& inner : instantiation.definition.node->findChild(Kind::Body).getNamedChildren())
    declareItem(instantiation.scope, inner);
}

void declareItem(Scope& scope, const Node& node) {
  auto& context = scope.context;
  const auto& name = node.findChild(Kind::Name);
  const InstantiationScope instantiationScope(scope);
  if (isForbiddenInTemplate(scope, node)) return;
  context.items.push_back({scope, node});
  switch (node.kind) {
    case Kind::Header:
      if (node.span.file == 0) context.model.name = name.text;
      break;
    case Kind::Const:
      registerDeclaration(declareTopLevel(scope, SymbolKind::Constant, name, node), context.model.constants);
      break;
    case Kind::TypeAlias: declareTopLevel(scope, SymbolKind::Type, name, node); break;
    case Kind::Enum: declareEnum(scope, node); break;
    case Kind::Record: declareTopLevel(scope, SymbolKind::Record, name, node); break;
    case Kind::Fun:
      registerDeclaration(declareTopLevel(scope, SymbolKind::Function, name, node), context.model.functions);
      break;
    case Kind::Messages:
    case Kind::Events: declareSignatures(scope, node); break;
    case Kind::Fault: declareFault(context, node); break;
    case Kind::Entity:
    case Kind::Service: {
      auto& machine =
          declareTopLevel(scope, node.kind == Kind::Entity ? SymbolKind::Entity : SymbolKind::Service, name, node);
      registerDeclaration(machine, context.model.machines);
      context.machines.push_back(
          {.declaration = machine, .scope = scope.makeChild(node.span, AccessLevel::OwnMachine)});
      break;
    }
    case Kind::Use:
      if (auto* instantiation = instantiateTemplate(scope, node)) declareBody(*instantiation);
      break;
    default: break;
  }
}

std::vector<model::Field> checkFields(Context& context, Declaration& owner, const Node& list) {
  std::vector<model::Field> fields;
  std::vector<std::string> signatureParts;
  for (const auto& node : list.getChildren(Kind::Field)) {
    auto& field = context.declareName(owner.fields, SymbolKind::Field, node.getNamedChild(0), node);
    field.id = static_cast<Id>(fields.size());
    field.owner = owner.symbol;
    field.type = checkFiniteType(*owner.definingScope, node.findChild(Kind::Annotation).getNamedChild(0));
    field.typeText = ": " + model::format(*field.type);
    fields.push_back({.name = field.name, .type = field.type});
    signatureParts.push_back(field.name + field.typeText);
  }
  if (owner.kind == SymbolKind::Record) {
    owner.typeText = fmt::format(" {{ {} }}", fmt::join(signatureParts, ", "));
  } else if (!signatureParts.empty()) {
    owner.typeText = fmt::format("({})", fmt::join(signatureParts, ", "));
  }
  // With a missing or duplicate field, every use would report a cascading error.
  owner.isAmbiguous |= owner.node->hasError || fields.size() != owner.fields.size();
  return fields;
}

void resolveRecord(Context& context, Declaration& record) {
  const auto type = context.types.makeRecord(
      {.kind = TypeKind::Record, .name = record.name, .fields = checkFields(context, record, *record.node)});
  context.records.emplace(type.get(), &record);
  record.type = record.isAmbiguous ? getErrorType() : context.checkTypeLimits(type, record.span);
}

void resolveAlias(Context& context, Declaration& alias) {
  const auto& definition = alias.node->getNamedChild(1);
  if (definition.kind == Kind::SymmetricType) {
    const auto count = checkCount(*alias.definingScope, definition.getNamedChild(0), 1, "the size of a symmetric type");
    const Type type{.kind = TypeKind::Symmetric, .name = alias.name, .high = count.value_or(1) - 1};
    alias.type = count ? std::make_shared<const Type>(type) : getErrorType();
    alias.typeText = fmt::format(" = symmetric {}", type.count());
  } else {
    const auto type = checkType(*alias.definingScope, definition);
    alias.type = alias.owningInstantiation == nullptr ? context.types.makeNamed(type, alias.name) : type;
    alias.typeText = " = " + model::format(*type);
  }
}

void resolveTaggedUnion(Context& context, Declaration& declaration) {
  const auto& members = declaration.node->findChild(Kind::Names);
  if (!members.findChild(Kind::Signature)) return;
  declaration.type = getErrorType();
  if (std::cmp_not_equal(declaration.fields.size(), std::ranges::distance(members.getNamedChildren()))) return;
  if (declaration.fields.size() > limits::maxDepth) {
    context.diagnostics.report(Code::Limit, declaration.span, "a tagged union may have at most {} variants",
                               limits::maxDepth);
    return;
  }
  std::vector<TypeRef> variants(declaration.fields.size());
  bool isValid = true;
  for (const auto& [name, member] : declaration.fields) {
    auto fields = checkFields(context, *member, member->node->findChild(Kind::Parameters));
    isValid &=
        !member->isAmbiguous && std::ranges::none_of(fields, [](const auto& field) { return isError(field.type); });
    variants[member->id] =
        context.types.makeRecord({.kind = TypeKind::Record, .name = name, .fields = std::move(fields)});
  }
  if (!isValid) return;
  const auto type = makeTaggedUnion(context, declaration.name, variants);
  context.records.emplace(type.get(), &declaration);
  declaration.type = context.checkTypeLimits(type, declaration.span);
  for (auto* member : declaration.fields | std::views::values) member->type = declaration.type;
}

void resolveFunction(Context& context, Declaration& declaration) {
  const auto& node = *declaration.node;
  auto& function = context.model.functions[declaration.id];
  const bool isStateFunction = readsState(declaration);
  auto scope = declaration.definingScope->makeChild(node.span,
                                                    isStateFunction ? AccessLevel::Everything : AccessLevel::Constants);
  function.result = declaration.type =
      checkType(*declaration.definingScope, node.findChild(Kind::Annotation).getNamedChild(0));
  function.parameters = bindParameters(scope, declaration);
  declaration.typeText += ": " + model::format(*function.result);
  auto body = checkExprAgainstType(scope, node.findChild(Kind::Initializer).getNamedChild(0), function.result);
  auto& inlinedSize = context.inlinedFunctionSizes[declaration.id];
  inlinedSize = computeInlinedSize(context, body);
  if (rejectIfTooLarge(context, declaration, inlinedSize)) body = makeErrorExpr(node.span);
  if (!isStateFunction) {
    function.body = std::move(body);
    return;
  }
  // No `Call` refers to this function, so its body in the model is never evaluated.
  function.body = makeLiteral(getBoolType(), node.span, {});
  context.stateFunctionBodies.emplace(declaration.id, std::move(body));
}

void resolveFault(Context& context, Declaration& fault) {
  if (!fault.node->getNamedChild(1)) return;
  const auto limit = checkCount(context.globals, fault.node->getNamedChild(1), 0, "a fault's limit");
  context.model.faults[fault.id].limit = limit;
  if (limit) fault.typeText = fmt::format(" limit {}", *limit);
}

void resolveDefinition(const Scope& scope, Declaration& declaration) {
  auto& context = scope.context;
  const auto& parameters = declaration.node->findChild(Kind::Parameters);
  switch (declaration.kind) {
    case SymbolKind::Constant: return resolveConstant(context, declaration);
    case SymbolKind::Type: return resolveAlias(context, declaration);
    case SymbolKind::Enum: return resolveTaggedUnion(context, declaration);
    case SymbolKind::Record: return resolveRecord(context, declaration);
    case SymbolKind::Function: return resolveFunction(context, declaration);
    case SymbolKind::Fault: return resolveFault(context, declaration);
    case SymbolKind::Action: return resolveAction(*scope.machine, declaration);
    case SymbolKind::Message:
      context.model.messages[declaration.id].fields = checkFields(context, declaration, parameters);
      return;
    case SymbolKind::Event:
      context.model.events[declaration.id].fields = checkFields(context, declaration, parameters);
      return;
    default: return;
  }
}

void reportCycle(Context& context, const Declaration& declaration, Span use) {
  const bool isCallable = declaration.kind == SymbolKind::Function || declaration.kind == SymbolKind::Action;
  auto diagnostic = context.diagnostics.reportOnce(
      fmt::format("cycle {}", declaration.symbol), Code::Recursion, use,
      fmt::format("`{}` {}", declaration.name, isCallable ? "is recursive" : "is defined in terms of itself"));
  diagnostic.addRelated(declaration.span, "its definition leads to that use");
  if (isCallable) diagnostic.addHelp("functions and actions may not recurse; use a quantifier or a `for` loop");
}

}  // namespace

void declareGlobals(Context& context) {
  declareBuiltIns(context);
  declareTemplates(context);
  for (const auto* node : context.input.declarations) declareItem(context.globals, *node);
  for (const auto* node : context.unusedTemplates) declareBody(instantiateWithPlaceholders(context, *node));
  for (auto& instantiation : context.instantiations) bindNamedArguments(instantiation);
  context.inlinedFunctionSizes.resize(context.model.functions.size());
  for (auto& machine : context.machines) declareMembers(machine);
}

void resolveGlobals(Context& context) {
  // Resolution appends declarations, which invalidates iterators.
  for (std::size_t i = 0, count = context.declarations.size(); i < count; ++i) {
    auto& declaration = context.declarations[i];
    // A function that reads the state needs the types of the variables, so `checkProperties` resolves it.
    if (declaration.definingScope != nullptr && !readsState(declaration))
      resolveDeclaration(context.globals, declaration, declaration.span);
  }
}

bool resolveDeclaration(const Scope& scope, Declaration& declaration, Span use) {
  if (declaration.resolutionState == ResolutionState::Resolving) {
    reportCycle(scope.context, declaration, use);
    return false;
  }
  if (declaration.resolutionState == ResolutionState::Declared) {
    const InstantiationScope instantiationScope(declaration.definingScope != nullptr ? *declaration.definingScope
                                                                                     : scope);
    declaration.resolutionState = ResolutionState::Resolving;
    resolveDefinition(scope, declaration);
    declaration.resolutionState = ResolutionState::Resolved;
  }
  return true;
}

std::vector<Id> bindParameters(Scope& scope, Declaration& owner) {
  std::vector<Id> locals;
  std::vector<std::string> signatureParts;
  for (const auto& node : owner.node->findChild(Kind::Parameters).getNamedChildren()) {
    const auto type = checkType(*scope.parent, node.findChild(Kind::Annotation).getNamedChild(0));
    auto& parameter = scope.bindLocal(SymbolKind::Parameter, node.getNamedChild(0), node, type);
    parameter.owner = owner.symbol;
    locals.push_back(parameter.id);
    signatureParts.push_back(parameter.name + parameter.typeText);
  }
  owner.typeText = fmt::format("({})", fmt::join(signatureParts, ", "));
  return locals;
}

}  // namespace protoreach::sema
