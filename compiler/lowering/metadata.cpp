#include "compiler/lowering/metadata.h"

#include <algorithm>
#include <ranges>

#include "compiler/lowering/time/timers.h"
#include "compiler/typed_ast/walk.h"
#include "runtime/types/format.h"

namespace protoreach::lowering {
namespace {

TransitionInfo describeTransition(const model::Machine& machine, const model::Transition& transition) {
  TransitionInfo info{transition.span, transition.triggerSpan, transition.sources};
  if (const auto* receive = std::get_if<model::Receive>(&transition.trigger)) {
    info.trigger = TriggerKind::Receive;
    info.item = receive->message;
  } else if (const auto* observe = std::get_if<model::Observe>(&transition.trigger)) {
    info.trigger = TriggerKind::Observe;
    info.item = observe->event;
  } else if (std::holds_alternative<model::FaultTrigger>(transition.trigger)) {
    info.trigger = TriggerKind::Fault;
  } else if (const auto* timeout = std::get_if<model::TimerTimeout>(&transition.trigger)) {
    info.trigger = TriggerKind::TimerTimeout;
    info.item = getFirstTimerSlot(machine, timeout->timer.timer);
  } else if (getTimeoutPriority(transition)) {
    info.trigger = TriggerKind::LateTimeout;
  }
  return info;
}

void describeFaults(const model::Model& model, std::vector<FaultInfo>& faults) {
  for (const model::Fault& fault : model.faults) faults.push_back({fault.name, fault.limit, fault.declared});
  for (const model::Channel& channel : model.channels) {
    faults[model::lossFault].modelled |= channel.lossy;
    faults[model::corruptionFault].modelled |= channel.corrupting;
    faults[model::duplicationFault].modelled |= channel.duplicating;
  }
}

std::vector<Id> getMessages(const std::vector<model::MessageRef>& clauses) {
  return clauses | std::views::transform(&model::MessageRef::message) | std::ranges::to<std::vector>();
}

MachineInfo describeMachine(const model::Machine& machine) {
  MachineInfo info{.name = machine.name, .span = machine.span, .service = machine.service};
  for (const model::State& state : machine.states) {
    info.states.push_back(
        {state.name, state.span, state.final, getMessages(state.deferred), getMessages(state.finalDeferred)});
  }
  for (const model::Transition& transition : machine.transitions) {
    info.transitions.push_back(describeTransition(machine, transition));
  }
  for (const model::Transition& transition : machine.disabled)
    info.disabled.push_back(describeTransition(machine, transition));
  for (const model::Variable& variable : machine.variables) info.variables.push_back(variable.name);
  return info;
}

void describeChannels(LoweringContext& context) {
  for (const model::Channel& channel : context.model.channels) {
    for (const Id sender : channel.senders) {
      ChannelInfo link{.span = channel.span, .from = sender, .to = channel.receiver, .capacity = channel.capacity};
      for (const Queue& queue : context.queues) {
        if (queue.channel == &channel && (!queue.sender || context.instances[*queue.sender].machineId == sender)) {
          link.queues.push_back(queue.id);
        }
      }
      context.metadata.channels.push_back(std::move(link));
    }
  }
}

bool hasAssertion(const model::Machine& machine) {
  bool found = false;
  model::forEachStatement(machine, [&](const model::Statement& statement) {
    found = found || std::holds_alternative<model::Assert>(statement.action);
  });
  return found;
}

/// Whether `check` has nothing to check. `modelInfo` must have its properties and liveness conditions.
bool isVacuous(Check check, const model::Model& model, const ModelInfo& modelInfo) {
  switch (check) {
    case Check::UnspecifiedReception:
    case Check::OrphanMessage: return model.channels.empty();
    case Check::Deadlock: return std::ranges::all_of(model.machines, &model::Machine::service);
    case Check::Assertion: return std::ranges::none_of(model.machines, hasAssertion);
    case Check::Service: return std::ranges::none_of(model.machines, &model::Machine::service);
    case Check::RuntimeError: return false;
    case Check::Timelock: return !model.isTimed();
    case Check::Invariant:
    case Check::Reachable:
    case Check::Progress:
    case Check::Temporal:
      return std::ranges::none_of(modelInfo.properties, [check](const PropertyInfo& property) {
        return property.check == check && property.caseCount > 0;
      });
    case Check::PartialDeadlock:
    case Check::Livelock:
    case Check::UnreadMessage:
    case Check::ServiceStall:
      return modelInfo.checks.has(check) &&
             std::ranges::none_of(modelInfo.livenessConditions, [check](const LivenessCondition& obligation) {
               return obligation.check == check && !obligation.isWarning;
             });
  }
  return false;
}

}  // namespace

void addSourceMetadata(LoweringContext& context) {
  const model::Model& model = context.model;
  ModelInfo& modelInfo = context.metadata;
  modelInfo.protocol = model.name;
  modelInfo.bound = context.options.bound;
  modelInfo.checks = context.options.checks;
  for (const model::Constant& constant : model.constants) {
    // Constants in templates have names like `Use.size`, and are derived from the others.
    if (constant.name.contains('.')) continue;
    modelInfo.constants.push_back({constant.name, model::format(constant.value, *constant.type), constant.overridden});
  }
  for (const model::Signature& message : model.messages) modelInfo.messages.push_back(message.name);
  for (const model::Signature& event : model.events) modelInfo.events.push_back(event.name);
  describeFaults(model, modelInfo.faults);
  for (Id id = 0; id < model.machines.size(); ++id) {
    modelInfo.machines.push_back(describeMachine(model.machines[id]));
    for (Id transition = 0; transition < model.machines[id].transitions.size(); ++transition) {
      if (const auto flag = context.findFlag(FlagKind::ServiceTransition, id, transition)) {
        modelInfo.serviceFlags.push_back({id, transition, *flag});
      }
    }
  }

  describeChannels(context);

  for (std::size_t index = 0; index < checkCount; ++index) {
    const auto check = static_cast<Check>(index);
    modelInfo.vacuousChecks.set(check, isVacuous(check, model, modelInfo));
  }
}

}  // namespace protoreach::lowering
