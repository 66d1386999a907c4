#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/typed_ast/model.h"

namespace protoreach::reference {

using model::Id;
using model::Value;

/// An instance of an entity, or a service.
struct Actor {
  Id machine = 0;
  /// The value of `self`.
  std::int64_t index = 0;
};

struct Queue {
  Id channel = 0;
  std::size_t receiver = 0;
  /// One actor, unless the channel is shared.
  std::vector<std::size_t> senders;
};

struct Entry {
  Id message = 0;
  std::size_t sender = 0;
  std::vector<Value> fields;
  /// In ticks; always 0 on a channel without `delay`.
  std::int64_t age = 0;
};

/// The ticks until a timer may fire and until it must; no value if it is stopped.
using TimerState = std::optional<model::Duration>;

struct ActorState {
  Id state = 0;
  std::vector<Value> variables;
  /// Indexed by timer and then by array element. A single timer has one element.
  std::vector<std::vector<TimerState>> timers;
  /// The whole state of a nondeterministic service, whose other members are unused. Sorted by `serializeActor`.
  std::vector<ActorState> configurations;
};

/// Returns a key that is equal exactly for equal states.
[[nodiscard]] std::string serializeActor(const ActorState& actor);
/// Returns a key of the message, the sender and the fields of `entry`, without its age.
[[nodiscard]] std::string serializeEntry(const Entry& entry);
[[nodiscard]] std::string serializeValues(const std::vector<Value>& values);

struct GlobalState {
  std::vector<ActorState> actors;
  std::vector<std::vector<Entry>> queues;
  /// The occurrence count of each fault; 0 for a fault without a limit.
  std::vector<std::int64_t> faults;
};

/// A run-time error, as the language reference defines it.
struct RuntimeError {};

/// The actors and queues of a model.
struct System {
  System(const model::Model& source, std::uint64_t queueBound);

  [[nodiscard]] const model::Machine& getMachine(std::size_t actor) const;
  [[nodiscard]] const model::Channel& getChannel(std::size_t queue) const;
  [[nodiscard]] std::vector<std::size_t> getInstances(Id machine) const;
  /// Throws `RuntimeError` if there is no such instance.
  [[nodiscard]] std::size_t findInstance(Id machine, std::int64_t index) const;
  [[nodiscard]] std::size_t findQueue(Id channel, std::size_t sender, std::size_t receiver) const;
  /// Returns one state for each combination of the initial values of `actor`.
  [[nodiscard]] std::vector<ActorState> getInitialActorStates(std::size_t actor) const;
  /// Returns a key that is equal exactly for equal states. The entries of unordered queues are sorted.
  [[nodiscard]] std::string serializeState(const GlobalState& state) const;

  const model::Model& model;
  std::uint64_t bound;
  std::vector<Actor> actors;
  std::vector<Queue> queues;
};

template <class Range, class Item>
[[nodiscard]] bool containsItem(const Range& range, const Item& expected) {
  for (const auto& item : range) {
    if (item == expected) return true;
  }
  return false;
}

}  // namespace protoreach::reference
