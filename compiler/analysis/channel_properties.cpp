#include "compiler/analysis/channel_properties.h"

#include <algorithm>
#include <concepts>

#include "compiler/lowering/properties/property_read_set.h"
#include "compiler/typed_ast/walk.h"
#include "runtime/program/metadata/channel_properties.h"

namespace protoreach::analysis {
namespace {

template <class T, class... Candidates>
constexpr bool isOneOf = (std::same_as<T, Candidates> || ...);

/// Finds the control states of a machine in which a transition may access a resource that another instance accesses
/// too.
class SharedAccessAnalysis {
 public:
  SharedAccessAnalysis(const model::Model& model, const model::Machine& machine)
      : model_(model), machine_(machine), actionCache_(machine.actions.size()) {}

  std::vector<bool> computeByState() {
    std::vector<bool> isShared(machine_.states.size(), machine_.service);
    for (const model::Transition& transition : machine_.transitions) {
      if (!visitAlternative(transition.trigger) && !accessesSharedResource(transition.block)) continue;
      for (const Id state : transition.sources) isShared[state] = true;
    }
    return isShared;
  }

 private:
  template <class Variant>
  bool visitAlternative(const Variant& variant) {
    return std::visit([this](const auto& alternative) { return this->accessesSharedResource(alternative); }, variant);
  }

  /// A trigger or statement that is not listed here counts as shared. `ChannelProperties::hasFlush` accounts for
  /// `Flush`.
  template <class Action>
  static bool accessesSharedResource(const Action& /*action*/) {
    return !isOneOf<Action, model::Tau, model::Timeout, model::Receive, model::Observe, model::Assign, model::Let,
                    model::Goto, model::Cut, model::Assume, model::Assert, model::If, model::For, model::Flush>;
  }

  bool accessesSharedResource(const model::Block& block) {
    bool any = false;
    model::forEachStatement(
        block, [&](const model::Statement& statement) { any = any || visitAlternative(statement.action); });
    return any;
  }

  bool accessesSharedResource(const model::CallAction& call) {
    if (!actionCache_[call.action])
      actionCache_[call.action] = accessesSharedResource(machine_.actions[call.action].body);
    return *actionCache_[call.action];
  }

  bool accessesSharedResource(const model::Send& send) {
    return model_.channels[send.channel].capacity || model_.channels[send.channel].shared;
  }

  bool accessesSharedResource(const model::FaultTrigger& trigger) {
    return model_.faults[trigger.fault].limit.has_value();
  }

  bool accessesSharedResource(const model::Interact& interact) { return model_.isObserved(interact.event); }

  const model::Model& model_;
  const model::Machine& machine_;
  std::vector<std::optional<bool>> actionCache_;
};

bool coversAny(const std::vector<model::MessageRef>& clauses, const lowering::Queue& queue) {
  return std::ranges::any_of(clauses,
                             [&](const model::MessageRef& clause) { return queue.format->carries(clause.message); });
}

/// For each control state of the receiver, whether it may consume an entry of `queue` or have an unspecified reception
/// from it.
std::vector<bool> findReadingStates(const lowering::LoweredModel& lowered, const lowering::Queue& queue) {
  const model::Machine& machine = *lowered.instances[queue.receiver].machine;
  std::vector<bool> reads;
  reads.reserve(machine.states.size());
  for (const model::State& state : machine.states) reads.push_back(coversAny(state.ignored, queue));
  for (const model::Transition& transition : machine.transitions) {
    const auto* receive = std::get_if<model::Receive>(&transition.trigger);
    if (receive == nullptr || !queue.format->carries(receive->message)) continue;
    if (receive->from && queue.sender && lowered.instances[*queue.sender].machineId != *receive->from) continue;
    for (const Id state : transition.sources) reads[state] = true;
  }
  return reads;
}

/// Whether only the receiver's own transitions can change the effect of consuming the first entry.
bool hasStableHead(const model::Model& model, const model::Channel& channel) {
  return channel.ordering == model::Ordering::Fifo && !channel.lossy && !channel.corrupting && !channel.dropping &&
         !(channel.duplicating && model.faults[model::duplicationFault].limit);
}

void findRequiredQueues(const lowering::LoweredModel& lowered, ChannelProperties& properties) {
  for (const model::Machine& machine : lowered.model.machines) {
    std::vector<std::optional<std::vector<Id>>> states;
    for (const bool isShared : SharedAccessAnalysis(lowered.model, machine).computeByState()) {
      states.push_back(isShared ? std::nullopt : std::optional(std::vector<Id>()));
    }
    properties.requiredNonEmptyQueues.insert(properties.requiredNonEmptyQueues.end(), machine.getInstanceCount(),
                                             states);
  }
  for (const lowering::Queue& queue : lowered.queues) {
    const std::vector<bool> reads = findReadingStates(lowered, queue);
    for (Id state = 0; state < reads.size(); ++state) {
      std::optional<std::vector<Id>>& requiredQueues = properties.requiredNonEmptyQueues[queue.receiver][state];
      if (!reads[state] || !requiredQueues) continue;
      const bool defers = coversAny(lowered.instances[queue.receiver].machine->states[state].deferred, queue);
      if (hasStableHead(lowered.model, *queue.channel) && !defers) {
        requiredQueues->push_back(queue.id);
      } else {
        requiredQueues.reset();
      }
    }
  }
}

ChannelProperties::Queue computeQueueProperties(const lowering::LoweredModel& lowered, const ir::StateLayout& layout,
                                                const lowering::Queue& queue) {
  const auto defers = [&](const model::State& state) { return coversAny(state.deferred, queue); };
  ChannelProperties::Queue properties{
      .unlimited = !queue.channel->capacity,
      .lossy = queue.channel->lossy,
      .headOnly = queue.channel->ordering == model::Ordering::Fifo &&
                  std::ranges::none_of(lowered.instances[queue.receiver].machine->states, defers)};
  for (std::int64_t position = 0; properties.unlimited && position < queue.content.getCapacity(); ++position) {
    std::vector<BitField>& words = properties.slots.emplace_back();
    for (const lowering::PackedList& list : queue.content.getWordLists()) {
      const auto [limb, shift, width] = list.locateSlot(position);
      const BitField field = layout.getField(limb);
      words.push_back({field.word, field.shift + shift, width});
    }
  }
  return properties;
}

void classifyProperties(const model::Model& model, ChannelProperties& properties) {
  std::vector<model::Property> conditions = lowering::listStateAtoms(model);
  std::erase_if(conditions,
                [&](const model::Property& atom) { return !lowering::computePropertyReadSet(model, atom).mayFail; });
  conditions.append_range(model.properties);
  for (const model::Property& property : conditions) {
    const lowering::PropertyReadSet reads = lowering::computePropertyReadSet(model, property);
    const auto recordCheck = [&](Check check) {
      if (reads.readsQueues) properties.countingChecks.set(check);
      if (reads.readsQueues || reads.relatesInstances) properties.relationalChecks.set(check);
    };
    if (property.kind == model::PropertyKind::Invariant) recordCheck(Check::Invariant);
    if (reads.mayFail) recordCheck(Check::RuntimeError);
  }
}

}  // namespace

std::shared_ptr<const ChannelProperties> computeChannelProperties(const lowering::LoweredModel& lowered,
                                                                  const ir::StateLayout& layout) {
  if (std::ranges::all_of(lowered.queues,
                          [](const lowering::Queue& queue) { return queue.channel->capacity.has_value(); }))
    return nullptr;
  ChannelProperties properties;
  for (const lowering::Queue& queue : lowered.queues)
    properties.queues.push_back(computeQueueProperties(lowered, layout, queue));
  findRequiredQueues(lowered, properties);
  for (const model::Machine& machine : lowered.model.machines) {
    const auto isLate = [](const model::Transition& transition) {
      return lowering::getTimeoutPriority(transition).has_value();
    };
    properties.hasLateTimeouts = properties.hasLateTimeouts || std::ranges::any_of(machine.transitions, isLate);
    model::forEachStatement(machine, [&](const model::Statement& statement) {
      properties.hasFlush = properties.hasFlush || std::holds_alternative<model::Flush>(statement.action);
    });
  }
  properties.hasRendezvous = std::ranges::any_of(lowered.model.channels, &model::Channel::isRendezvous);
  classifyProperties(lowered.model, properties);
  return std::make_shared<const ChannelProperties>(std::move(properties));
}

}  // namespace protoreach::analysis
