#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "compiler/ir/module.h"
#include "compiler/lowering/queues/queue_content.h"
#include "compiler/typed_ast/model.h"

namespace protoreach::lowering {

struct Options {
  /// The length limit of queues without a capacity.
  std::uint32_t bound = 0;
  CheckSet checks = CheckSet::all();
  /// By channel: the number of slots to allocate, if fewer than the capacity or the bound allows. A send that needs
  /// more reports `FindingKind::CapacityExceeded`.
  std::map<Id, std::int64_t> allocatedCapacities;
  /// The number of values to allocate, from the lowest, for a wide computed range that cannot be a loop. A longer range
  /// reports `FindingKind::CapacityExceeded`. Without it, every possible value is unrolled.
  std::optional<std::int64_t> allocatedChoiceCount;
  ir::Unrolling unrolling = ir::Unrolling::IfSmall;

  bool operator==(const Options&) const = default;
};

/// A source variable of one instance.
struct Variable {
  /// One for each scalar of its encoding; empty if no statement assigns the variable.
  std::vector<Value> stateVariables;
  SymbolicValue value;
};

/// A timer, or one element of a timer array. All members are 0 while it is stopped.
struct TimerState {
  Value isRunning;
  /// The ticks until it may fire, and until it must. They share one state variable if no duration is a range.
  Value earliest;
  Value latest;
};

struct ServiceTables;

struct Instance {
  Id id = 0;
  Id machineId = 0;
  const model::Machine* machine = nullptr;
  /// The value of `self`.
  std::int64_t index = 0;
  Value controlState;
  std::vector<Variable> variables;
  /// Indexed by slot; see time/timers.h.
  std::vector<TimerState> timers;
  /// Only a nondeterministic service has these. It has no `variables`, and its `controlState` is that of the first
  /// configuration in the set.
  Value configurationSet;
  std::shared_ptr<const ServiceTables> tables;
};

struct Queue {
  Id id = 0;
  const model::Channel* channel = nullptr;
  const EntryFormat* format = nullptr;
  /// Absent if the queue is shared.
  std::optional<Id> sender;
  Id receiver = 0;
  /// The content in the source state: each scalar is a state variable.
  QueueContent content;
  /// Whether as many slots are allocated as the capacity or the bound allows.
  bool hasFullCapacity = true;

  /// The instance that sent `entry`.
  [[nodiscard]] Value getSender(const EntryWords& entry) const {
    return sender ? Value(*sender) : format->decodeSender(entry);
  }
};

/// An over-approximation of the messages that a transition sends and the control states that it enters.
struct EffectSummary {
  /// For each message, the queues to which it may be sent.
  std::vector<std::vector<Id>> sends;
  std::set<Id> targets;
};

/// An IR module, and the mapping from the typed model to its state variables, for analyses that need source types.
struct LoweredModel {
  const model::Model& model;
  ir::Module module;
  std::vector<Instance> instances;
  /// The id of the first instance of each machine.
  std::vector<Id> firstInstances;
  /// A queue is created when a transition first accesses it, so this grows during lowering.
  std::deque<Queue> queues;
  /// By channel.
  std::map<Id, EntryFormat> entryFormats;
  /// Indexed by fault; constant for a fault without a limit.
  std::vector<Value> faultCounters;
  /// By label, for regular steps; empty unless a liveness check is enabled.
  std::map<Id, EffectSummary> effectSummaries;

  /// The ids of the instances of `machine`, which are consecutive.
  [[nodiscard]] Interval getInstanceRange(Id machine) const {
    const std::int64_t first = firstInstances[machine];
    return {first, first + static_cast<std::int64_t>(model.machines[machine].getInstanceCount()) - 1};
  }
};

/// The priority of a `timeout late` clause, or nothing for any other trigger.
[[nodiscard]] inline std::optional<std::int64_t> getTimeoutPriority(const model::Transition& transition) {
  const auto* timeout = std::get_if<model::Timeout>(&transition.trigger);
  return timeout != nullptr ? timeout->priority : std::nullopt;
}

}  // namespace protoreach::lowering
