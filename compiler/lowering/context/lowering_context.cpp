#include "compiler/lowering/context/lowering_context.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/lowering/context/size_limits.h"
#include "compiler/lowering/values/encoding.h"
#include "compiler/lowering/values/indexed_encoding.h"
#include "compiler/typed_ast/walk.h"
#include "runtime/types/format.h"

namespace protoreach::lowering {
namespace {

/// Returns which variables of `machine` some statement or a choice of initial values assigns. The others are constants,
/// which often determine the peers of an instance.
std::vector<bool> findAssignedVariables(const model::Machine& machine) {
  std::vector<bool> isAssigned;
  isAssigned.reserve(machine.variables.size());
  for (const model::Variable& variable : machine.variables) isAssigned.push_back(!variable.initialChoices.empty());
  model::forEachStatement(machine, [&](const model::Statement& statement) {
    const auto* assign = std::get_if<model::Assign>(&statement.action);
    if (assign == nullptr) return;
    const model::Expr* lvalue = &assign->lvalue;
    while (lvalue->kind != model::ExprKind::Variable) lvalue = lvalue->operands.data();
    isAssigned[lvalue->id] = true;
  });
  return isAssigned;
}

bool readsVariable(const model::Model& model, const model::Expr& expr, Id machine, Id variable) {
  if (expr.kind == model::ExprKind::Call && readsVariable(model, model.functions[expr.id].body, machine, variable))
    return true;
  return (expr.kind == model::ExprKind::Variable && expr.machine == machine && expr.id == variable) ||
         std::ranges::any_of(expr.operands, [&](const model::Expr& operand) {
           return readsVariable(model, operand, machine, variable);
         });
}

std::string formatFlagName(FlagKind kind, std::int64_t first, std::int64_t second) {
  switch (kind) {
    case FlagKind::Urgent: return "urgent";
    case FlagKind::TimeoutEnabled: return fmt::format("timeout_enabled.{}", first);
    case FlagKind::AnyUnspecified: return "any_unspecified";
    case FlagKind::Unspecified: return fmt::format("unspecified.{}", first);
    case FlagKind::Blocked: return fmt::format("blocked.{}", first);
    case FlagKind::Moves: return fmt::format("moves.{}", first);
    case FlagKind::Final: return fmt::format("final.{}", first);
    case FlagKind::Read: return fmt::format("read.{}.{}", first, second);
    case FlagKind::ServiceTransition: return fmt::format("service_transition.{}.{}", first, second);
    case FlagKind::ServiceState: return fmt::format("service_state.{}.{}", first, second);
    case FlagKind::Property: return fmt::format("property.{}", first);
    case FlagKind::NotInhibited: return fmt::format("not_inhibited.{}.{}", first, second);
    case FlagKind::Orphan: return fmt::format("orphan.{}", first);
    case FlagKind::PreventsTick: return "prevents_tick";
    case FlagKind::InstanceStep: return "instance_step";
    case FlagKind::TickNotPrevented: return "tick_not_prevented";
  }
  std::unreachable();
}

}  // namespace

LoweringContext::LoweringContext(const model::Model& sourceModel, const Options& loweringOptions)
    : LoweredModel{sourceModel}, options(loweringOptions) {
  module.flagNames.resize(state_flag::firstFree);
  module.flagNames[state_flag::regular] = "regular";
  module.flagNames[state_flag::transient] = "transient";
  module.flagNames[state_flag::decreasesWeight] = "decreases_potential";
  module.flagNames[state_flag::boundary] = "boundary";
  metadata.flagWordCount = 1;
  module.pool->setUnrolling(options.unrolling);
}

void LoweringContext::allocateStateVariables() {
  for (Id machine = 0; machine < model.machines.size(); ++machine) addInstances(machine);
  for (const model::Fault& fault : model.faults) {
    faultCounters.push_back(addStateVariable({fault.name + ".count", fault.limit.value_or(0)}, fault.span));
  }
}

void LoweringContext::addInstances(Id machineId) {
  const model::Machine& machine = model.machines[machineId];
  const std::vector<bool> isAssigned = findAssignedVariables(machine);
  recordUnrollFactor({machine.getInstanceCount() - 1, machine.span, "instances"});
  firstInstances.push_back(static_cast<Id>(instances.size()));
  for (std::uint64_t ordinal = 0; ordinal < machine.getInstanceCount(); ++ordinal) {
    Instance instance{.id = static_cast<Id>(instances.size()), .machineId = machineId, .machine = &machine};
    instance.index = (machine.index ? machine.index->low : 0) + static_cast<std::int64_t>(ordinal);
    const std::string name =
        machine.index ? fmt::format("{}[{}]", machine.name, model::format({.number = instance.index}, *machine.index))
                      : machine.name;
    metadata.instances.push_back({name, machineId});
    instance.controlState =
        addStateVariable({name + ".state", std::ssize(machine.states) - 1, 0, instance.id, instance.id}, machine.span);
    for (const model::Variable& declaration : machine.variables) {
      if (machine.nondeterministic) break;
      currentSpan = declaration.span;
      Variable variable{.value = SymbolicValue::fromConstant(declaration.initial[ordinal], *declaration.type)};
      if (isAssigned[instance.variables.size()]) {
        const std::vector<Value> initialValues = encodeValue(variable.value, *declaration.type);
        for (std::size_t index = 0; const std::int64_t maxValue : getScalarLimits(*declaration.type)) {
          const std::string suffix = initialValues.size() > 1 ? fmt::format(".{}", index) : "";
          variable.stateVariables.push_back(
              addStateVariable({.name = fmt::format("{}.{}{}", name, declaration.name, suffix),
                                .maxValue = maxValue,
                                .initialValue = initialValues[index++].getConstant(),
                                .layoutGroup = instance.id,
                                .owner = instance.id},
                               declaration.span));
        }
        variable.value = decodeValue(variable.stateVariables, *declaration.type);
        // A constraint is substituted into each transition, which needs an update for each scalar that it reads.
        const auto isRead = [&](const model::Constraint& constraint) {
          return readsVariable(model, constraint.condition, machineId, static_cast<Id>(instance.variables.size()));
        };
        if (std::ranges::none_of(model.constraints, isRead))
          variable.value = makeIndexed(*module.pool, variable.value, *declaration.type);
      }
      instance.variables.push_back(std::move(variable));
    }
    instances.push_back(std::move(instance));
  }
}

Value LoweringContext::addStateVariable(ir::StateVariable variable, Span declaration) {
  const std::int64_t maxValue = variable.maxValue;
  if (maxValue == 0) return 0;
  stateBitCount_ += std::bit_width(static_cast<std::uint64_t>(maxValue));
  if (stateBitCount_ > maxStateBits) throw makeStateSizeError(declaration);
  module.variables.push_back(std::move(variable));
  return module.pool->createVariable(std::ssize(module.variables) - 1, maxValue);
}

const EntryFormat& LoweringContext::getEntryFormat(Id channel) {
  const model::Channel& declaration = model.channels[channel];
  const auto [first, last] = std::ranges::minmax(declaration.senders);
  const Interval senders =
      declaration.shared ? Interval{getInstanceRange(first).low, getInstanceRange(last).high} : Interval{0, 0};
  return entryFormats.try_emplace(channel, model, declaration, senders).first->second;
}

Queue& LoweringContext::getQueue(Id channel, Id sender, Id receiver) {
  const model::Channel& declaration = model.channels[channel];
  const auto uniqueSender = declaration.shared ? std::nullopt : std::optional(sender);
  const auto [found, isNew] = queueIds_.try_emplace({channel, uniqueSender, receiver}, static_cast<Id>(queues.size()));
  if (!isNew) return queues[found->second];

  const std::int64_t maxLength = declaration.capacity.value_or(options.bound);
  const auto requested = options.allocatedCapacities.find(channel);
  const std::int64_t capacity =
      requested != options.allocatedCapacities.end() ? std::min(requested->second, maxLength) : maxLength;
  if (capacity > 0)
    recordUnrollFactor({static_cast<std::uint64_t>(capacity) - 1, declaration.span, "slots in a queue"});
  module.pool->chargeBudget(capacity);
  const bool isFifo = declaration.ordering == model::Ordering::Fifo;
  QueueContent content(getEntryFormat(channel), capacity, !isFifo);

  // A single instance may receive from a whole family, so those queues are grouped with their senders.
  const bool isFanIn = uniqueSender && instances[sender].machine->index && !instances[receiver].machine->index;
  const std::string name = fmt::format("{}_to_{}_{}", uniqueSender ? metadata.instances[sender].name : "any",
                                       metadata.instances[receiver].name, channel);
  ir::Queue& irQueue = module.queues.emplace_back(receiver, isFifo, capacity);
  std::vector<Value> scalars;
  for (const std::int64_t maxValue : content.getMaxValues()) {
    const std::string scalarName = scalars.empty() ? ".length" : fmt::format(".data{}", scalars.size() - 1);
    scalars.push_back(
        addStateVariable({name + scalarName, maxValue, 0, isFanIn ? sender : receiver}, declaration.span));
    if (!scalars.back().isConstant()) irQueue.variables.push_back(ir::getVariableId(scalars.back()));
  }
  content.setScalars(scalars);
  irQueue.length = content.getLength();
  metadata.queues.push_back({.sender = uniqueSender,
                             .receiver = receiver,
                             .channel = channel,
                             .ordered = isFifo,
                             .allocatedCapacity = static_cast<std::uint64_t>(capacity)});
  return queues.emplace_back(Queue{found->second, &declaration, &getEntryFormat(channel), uniqueSender, receiver,
                                   std::move(content), capacity == maxLength});
}

Value LoweringContext::isFaultAllowed(Id fault) const {
  const auto limit = model.faults[fault].limit;
  return limit ? less(faultCounters[fault], *limit) : Value(true);
}

Id LoweringContext::getFlag(FlagKind kind, std::int64_t firstArgument, std::int64_t secondArgument) {
  const auto [found, isNew] =
      flagIds_.try_emplace({kind, firstArgument, secondArgument}, static_cast<Id>(module.flagNames.size()));
  if (isNew) {
    module.flagNames.push_back(formatFlagName(kind, firstArgument, secondArgument));
    metadata.flagWordCount = found->second / 64 + 1;
  }
  return found->second;
}

std::optional<Id> LoweringContext::findFlag(FlagKind kind, std::int64_t firstArgument,
                                            std::int64_t secondArgument) const {
  const auto found = flagIds_.find({kind, firstArgument, secondArgument});
  return found != flagIds_.end() ? std::optional(found->second) : std::nullopt;
}

Value LoweringContext::testFlag(Id flag) const {
  return !equal(module.pool->intern(ir::Op::Flags, {flag / 64}, {}) & (Value(1) << flag % 64), 0);
}

Value LoweringContext::testFlagIfAllocated(FlagKind kind, std::int64_t firstArgument) const {
  const auto flag = findFlag(kind, firstArgument);
  return flag ? testFlag(*flag) : Value(false);
}

Id LoweringContext::internFinding(Finding finding) {
  const auto [found, isNew] = findingIds_.try_emplace(
      {finding.kind, finding.check, finding.span, finding.message, finding.queue, finding.hasUnspecifiedReception},
      metadata.findings.size());
  if (isNew) metadata.findings.push_back(std::move(finding));
  return found->second;
}

Id LoweringContext::addLabel(Label label) {
  constexpr std::uint64_t labelCost = 64;
  module.pool->chargeBudget(labelCost);
  metadata.labels.push_back(std::move(label));
  return static_cast<Id>(metadata.labels.size() - 1);
}

ir::Annotation LoweringContext::createAnnotation(Value condition, AnnotationInfo topic,
                                                 const std::vector<SymbolicValue>& values) {
  constexpr std::uint64_t annotationCost = 16;
  ir::Annotation annotation{.condition = condition, .topic = static_cast<Id>(metadata.annotationInfos.size())};
  if (condition.isFalse()) return annotation;
  for (std::size_t index = 0; index < values.size(); ++index) {
    flattenValue(values[index], *topic.types[index], annotation.values);
  }
  module.pool->chargeBudget(annotationCost + annotation.values.size());
  metadata.annotationInfos.push_back(std::move(topic));
  return annotation;
}

std::vector<model::TypeRef> getFieldTypes(const model::Signature& signature) {
  std::vector<model::TypeRef> types;
  types.reserve(signature.fields.size());
  for (const model::Field& field : signature.fields) types.push_back(field.type);
  return types;
}

const model::TypeRef& getIntegerType() {
  static const model::TypeRef type = std::make_shared<const model::Type>(model::Type{.kind = model::TypeKind::Int});
  return type;
}

}  // namespace protoreach::lowering
