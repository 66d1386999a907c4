#include "compiler/sema/machines/machines.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/inlined_size.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/machines/returns.h"
#include "compiler/sema/machines/statements.h"
#include "compiler/sema/machines/timers.h"
#include "compiler/sema/machines/transitions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"
#include "compiler/sema/types/tagged_unions.h"
#include "compiler/sema/types/type_syntax.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

/// Returns the symmetric component that prevents `type` from having a default value, or null.
const Type* findTypeWithoutDefault(const Type& type) {
  if (type.kind == TypeKind::Symmetric) return &type;
  if (type.kind == TypeKind::Array) return findTypeWithoutDefault(*type.element);
  if (isTaggedUnion(type)) {
    const auto payload = findPayloadField(type, 0);
    return payload ? findTypeWithoutDefault(*type.fields[*payload].type->element) : nullptr;
  }
  for (const auto& field : type.fields) {
    if (const auto* found = findTypeWithoutDefault(*field.type)) return found;
  }
  return nullptr;
}

Value makeDefaultValue(const Type& type) {
  Value value{.none = type.kind == TypeKind::Optional, .number = type.low};
  if (type.kind == TypeKind::Array) value.items.assign(type.index->count(), makeDefaultValue(*type.element));
  for (const auto& field : type.fields) value.items.push_back(makeDefaultValue(*field.type));
  if (const auto payload = isTaggedUnion(type) ? findPayloadField(type, 0) : std::nullopt)
    value.items[*payload] = makeDefaultValue(*type.fields[*payload].type->element);
  return value;
}

/// Returns the initial value of `variable` for each instance of `machine`; fewer values after an error.
std::vector<Value> computeInitialValues(const MachineScope& machine, const Declaration& variable) {
  auto& context = machine.scope.context;
  const auto& owner = machine.getMachine();
  std::vector<Value> values;
  if (const auto& initializer = variable.node->findChild(Kind::Initializer)) {
    const auto scope = machine.scope.makeChild(initializer.span, AccessLevel::InitialValue);
    const auto expr = convertToType(context, checkExpr(scope, initializer.getNamedChild(0)), variable.type,
                                    variable.node->findChild(Kind::Annotation).getNamedChild(0).span);
    while (values.size() < owner.getInstanceCount()) {
      auto value =
          evaluateAndCheck(context, expr, variable.type, (owner.index ? owner.index->low : 0) + std::ssize(values));
      if (!value) break;
      values.push_back(std::move(*value));
    }
  } else if (const auto* symmetric = findTypeWithoutDefault(*variable.type)) {
    context.diagnostics
        .report(Code::SymmetricValue, variable.extent, "`{}` is symmetric, so `{}` has no default value",
                symmetric->name, variable.name)
        .addHelp(fmt::format("use `{}?`, which starts as `none`, or give an initial value", symmetric->name));
  } else if (chargeSteps(context, context.types.getSize(variable.type).size * owner.getInstanceCount(),
                         variable.extent)) {
    values.assign(owner.getInstanceCount(), makeDefaultValue(*variable.type));
  }
  return values;
}

/// Returns the values of the domain `node` of `variable` for each instance of `machine`; fewer after an error.
std::vector<std::vector<Value>> computeInitialChoices(const MachineScope& machine, const Declaration& variable,
                                                      const Node& node) {
  auto& context = machine.scope.context;
  const auto& owner = machine.getMachine();
  if (variable.node->findChild(Kind::Initializer)) {
    context.diagnostics.report(Code::Syntax, node.span, "a variable takes either `=` or `in`, not both");
    return {};
  }
  const auto domain = checkDomain(machine.scope.makeChild(node.span, AccessLevel::InitialValue), node.getNamedChild(0));
  if (isError(domain) || isError(variable.type)) return {};
  const auto& element = domain.type->element;
  if (!context.types.isAssignableFrom(variable.type, isOrdinalType(element) ? element->index : element)) {
    reportMismatch(context, domain, fmt::format("a domain of `{}`", model::format(*variable.type)));
    return {};
  }
  std::vector<std::vector<Value>> choices;
  while (choices.size() < owner.getInstanceCount()) {
    const auto self = (owner.index ? owner.index->low : 0) + std::ssize(choices);
    auto values = evaluateDomain(context, domain, variable.type, self);
    if (values && values->empty()) {
      context.diagnostics.report(Code::ConstantFails, domain.span, "this domain is empty, so `{}` has no initial value",
                                 variable.name);
    }
    if (!values || values->empty()) break;
    choices.push_back(std::move(*values));
  }
  return choices;
}

void checkVariable(const MachineScope& machine, Declaration& declaration) {
  const auto& annotation = declaration.node->findChild(Kind::Annotation);
  declaration.type = checkFiniteType(machine.scope, annotation.getNamedChild(0));
  declaration.typeText = ": " + model::format(*declaration.type);
  auto& variable = machine.getMachine().variables[declaration.id];
  variable.type = declaration.type;
  if (const auto& choice = declaration.node->findChild(Kind::InitialChoice)) {
    variable.initialChoices = computeInitialChoices(machine, declaration, choice);
    for (const auto& values : variable.initialChoices) variable.initial.push_back(values.front());
  } else {
    variable.initial = computeInitialValues(machine, declaration);
  }
}

/// The `ignore` and `defer` clauses of one state.
struct IgnoreDeferClauses {
  struct MessageSet {
    std::map<Id, Span> named;
    std::optional<Span> wildcard;
  };
  MessageSet ignore;
  MessageSet defer;
  /// The `final defer` clauses, which are in `defer` too.
  MessageSet finalDefer;

  /// Returns the messages of `clauses`, with `*` expanded to the `incomingMessages` that no clause names.
  [[nodiscard]] std::vector<model::MessageRef> expandMessages(const MessageSet& clauses,
                                                              const std::set<Id>& incomingMessages) const {
    std::vector<model::MessageRef> result;
    result.reserve(clauses.named.size());
    for (const auto& [message, span] : clauses.named) result.push_back({message, span});
    if (!clauses.wildcard) return result;
    for (const auto message : incomingMessages) {
      if (!ignore.named.contains(message) && !defer.named.contains(message))
        result.push_back({message, *clauses.wildcard});
    }
    return result;
  }
};

/// Checks the clauses of a machine's `state` and `states` declarations.
class ClauseChecker {
 public:
  explicit ClauseChecker(MachineScope& machine)
      : context_(machine.scope.context), machine_(machine), stateClauses_(machine.getMachine().states.size()) {}

  void checkState(const Node& node) {
    const auto found = machine_.states.find(getCanonicalName(node.getNamedChild(0)));
    if (found == machine_.states.end()) return;
    const auto id = found->second->id;
    auto& state = machine_.getMachine().states[id];
    state.final = static_cast<bool>(node.findToken("final"));
    if (const auto& guard = node.findChild(Kind::Guard))
      state.finalWhen = checkCondition(machine_.scope, guard.getNamedChild(0));
    checkClauses(node, {id});
  }

  void checkStates(const Node& node) {
    std::set<Id> named;
    for (const auto& name : node.findChild(Kind::Names).getNamedChildren()) {
      if (const auto state = machine_.resolveState(name)) named.insert(*state);
    }
    if (!node.findToken("*")) return checkClauses(node, {named.begin(), named.end()});
    std::vector<Id> remainingStates;
    for (Id state = 0; state < stateClauses_.size(); ++state) {
      if (!named.contains(state)) remainingStates.push_back(state);
    }
    checkClauses(node, remainingStates);
  }

  void finish() {
    for (std::size_t i = 0; i < stateClauses_.size(); ++i) {
      auto& state = machine_.getMachine().states[i];
      state.ignored = stateClauses_[i].expandMessages(stateClauses_[i].ignore, machine_.incomingMessages);
      state.deferred = stateClauses_[i].expandMessages(stateClauses_[i].defer, machine_.incomingMessages);
      state.finalDeferred = stateClauses_[i].expandMessages(stateClauses_[i].finalDefer, machine_.incomingMessages);
    }
  }

 private:
  void checkClauses(const Node& owner, const std::vector<Id>& states) {
    for (const auto& clause : owner.findChild(Kind::Clauses).getNamedChildren()) {
      if (clause.kind == Kind::Transition) checkTransition(machine_, clause, states);
      if (clause.kind == Kind::IgnoreOrDeferClause) checkIgnoreOrDefer(clause, states);
    }
  }

  void checkIgnoreOrDefer(const Node& clause, const std::vector<Id>& states) {
    const bool isIgnore = clause.getKeyword() == "ignore";
    if (rejectInService(machine_.scope, clause.span, isIgnore ? "`ignore`" : "`defer`")) return;
    std::vector<Id> messages;
    for (const auto& name : clause.findChild(Kind::Names).getNamedChildren()) {
      const auto* message = machine_.scope.resolveName(&Namespaces::messages, name, "message", Role::IgnoreOrDefer);
      if (message == nullptr) continue;
      if (machine_.incomingMessages.contains(message->id)) {
        messages.push_back(message->id);
      } else if (message->id != model::corruptMessage) {
        context_.diagnostics.report(Code::NeverArrives, name.span, "no channel carries `{}` to `{}`", name.text,
                                    machine_.declaration.name);
      }
    }
    const auto addClause = [&](IgnoreDeferClauses::MessageSet& clauses) {
      for (const auto message : messages) clauses.named.emplace(message, clause.span);
      if (clause.findToken("*") && !clauses.wildcard) clauses.wildcard = clause.span;
    };
    for (const auto state : states) {
      addClause(isIgnore ? stateClauses_[state].ignore : stateClauses_[state].defer);
      if (clause.findToken("final")) addClause(stateClauses_[state].finalDefer);
    }
  }

  Context& context_;
  MachineScope& machine_;
  std::vector<IgnoreDeferClauses> stateClauses_;
};

/// Returns the index type of a family. Several indexes are the fields of a record, which `self` yields.
TypeRef checkFamilyIndex(MachineScope& machine) {
  auto& context = machine.scope.context;
  auto& declaration = machine.declaration;
  const auto& node = *declaration.node;
  const auto& scope = *machine.scope.parent;
  if (!node.findToken(",") && node.getNamedChild(1).kind != Kind::NamedArgument) {
    auto index = checkScalarType(scope, node.getNamedChild(1));
    declaration.typeText = "[" + model::format(*index) + "]";
    return index;
  }
  Type record{.kind = TypeKind::Record, .name = getQualifiedName(declaration) + ".index"};
  std::vector<std::string> signatureParts;
  bool isValid = !node.hasError;
  for (const auto& child : node.getNamedChildren() | std::views::drop(1)) {
    if (child.kind == Kind::Body) break;
    const bool isNamed = child.kind == Kind::NamedArgument;
    const auto& name = child.getNamedChild(0);
    const auto type = checkFiniteType(scope, isNamed ? child.getNamedChild(1) : child);
    if (isNamed && (name.kind != Kind::Name || !node.findToken(","))) {
      context.diagnostics.report(Code::Syntax, name.span, "only each of several indexes can have a name")
          .addHelp("write `entity Node[Id]`, whose index is `self`, or `entity Fsm[side: Side, direction: Direction]`");
    } else if (isNamed) {
      auto& field = context.declareName(declaration.fields, SymbolKind::Field, name, child);
      field.id = static_cast<Id>(record.fields.size());
      field.owner = declaration.symbol;
      field.type = type;
      field.typeText = ": " + model::format(*type);
    }
    isValid &= !isError(type);
    record.fields.push_back({isNamed ? name.text : fmt::format("index {}", record.fields.size() + 1), type});
    signatureParts.push_back((isNamed ? name.text + ": " : "") + model::format(*type));
  }
  declaration.typeText = fmt::format("[{}]", fmt::join(signatureParts, ", "));
  if (!isValid) return getErrorType();
  const auto type = context.types.makeRecord(std::move(record));
  context.records.emplace(type.get(), &declaration);
  return getOrdinalType(context, type, declaration.span, true);
}

}  // namespace

void declareMembers(MachineScope& machine) {
  auto& model = machine.getMachine();
  auto& scope = machine.scope;
  const InstantiationScope instantiationScope(scope);
  scope.machine = &machine;
  model.service = machine.declaration.kind == SymbolKind::Service;
  model.nondeterministic = static_cast<bool>(machine.declaration.node->findToken("nondeterministic"));
  const auto addMember = [&](Declaration& member, auto& list) {
    registerDeclaration(member, list);
    member.owner = machine.declaration.symbol;
    member.scope = scope.extent;
    machine.members.push_back(&member);
  };
  for (const auto& node : machine.declaration.node->findChild(Kind::Body).getNamedChildren()) {
    const auto& name = node.getNamedChild(0);
    if (node.kind == Kind::Var) addMember(scope.declareName(SymbolKind::Variable, name, node), model.variables);
    if (node.kind == Kind::Action) addMember(scope.declareName(SymbolKind::Action, name, node), model.actions);
    if (node.kind == Kind::State) {
      addMember(scope.context.declareName(machine.states, SymbolKind::State, name, node), model.states);
      model.states.back().span = scope.getReportedSpan(name.span);
    }
    for (const auto& timer : node.getChildren(Kind::Timer)) {
      auto& member = scope.context.declareName(machine.timers, SymbolKind::Timer, timer.getNamedChild(0), timer);
      if (member.documentation.empty()) member.documentation = scope.context.getDocumentation(node);
      addMember(member, model.timers);
    }
  }
  machine.inlinedActionSizes.resize(model.actions.size());
}

void resolveFamilies(Context& context) {
  std::uint64_t instanceCount = 0;
  for (auto& machine : context.machines) {
    const InstantiationScope instantiationScope(machine.scope);
    const auto& node = *machine.declaration.node;
    const auto index = node.findToken("[") ? checkFamilyIndex(machine) : nullptr;
    machine.getMachine().index = machine.declaration.type = index;
    instanceCount += index ? countValuesSaturating(*index) : 1;
    if (instanceCount <= limits::maxInstanceCount) continue;
    context.diagnostics.reportOnce("too many instances", Code::Limit, machine.declaration.span,
                                   fmt::format("with `{}`, the specification has more than {} instances",
                                               machine.declaration.name, limits::maxInstanceCount));
    if (index) machine.getMachine().index = getErrorType();
    instanceCount = 0;
  }
}

void resolveAction(MachineScope& machine, Declaration& declaration) {
  auto scope = machine.scope.makeChild(declaration.extent);
  auto& action = machine.getMachine().actions[declaration.id];
  action.parameters = bindParameters(scope, declaration);
  action.body = checkBlock(scope, declaration.node->findChild(Kind::Block));
  eliminateReturns(machine, action.body);
  auto& inlinedSize = machine.inlinedActionSizes[declaration.id];
  inlinedSize = computeInlinedSize(machine, action.body);
  if (rejectIfTooLarge(scope.context, declaration, inlinedSize)) action.body.clear();
}

void checkMachine(MachineScope& machine) {
  const InstantiationScope instantiationScope(machine.scope);
  for (auto* member : machine.members) {
    if (member->kind == SymbolKind::Variable) checkVariable(machine, *member);
    if (member->kind == SymbolKind::Timer) checkTimer(machine, *member);
  }
  for (auto* member : machine.members) resolveDeclaration(machine.scope, *member, member->span);
  const auto& declaration = machine.declaration;
  ClauseChecker clauses(machine);
  for (const auto& node : declaration.node->findChild(Kind::Body).getNamedChildren()) {
    if (node.kind == Kind::State) clauses.checkState(node);
    if (node.kind == Kind::States) clauses.checkStates(node);
  }
  clauses.finish();
  checkElseTransitions(machine);
  if (machine.states.empty() && !declaration.node->hasError) {
    machine.scope.context.diagnostics.report(Code::NoStates, declaration.span, "`{}` has no state", declaration.name)
        .addHelp("add one, such as `final state Idle`; the first is the initial one");
  }
}

}  // namespace protoreach::sema
