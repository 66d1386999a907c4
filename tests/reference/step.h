#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/reference/system.h"

namespace protoreach::reference {

/// The outcome of a step or statement. The outcome of a symmetric loop is the maximum over its iterations.
enum class Outcome : std::uint8_t {
  Completed,
  Goto,
  Cut,
  QueueOverflow,
  AssertionFailure,
  Error,
  ServiceViolation,
  Blocked
};

/// A queue index and a message id.
using QueuedMessageId = std::pair<std::size_t, Id>;

/// What an instance does in a step. With `Step::entry`, it is the label that fairness applies to.
struct Participant {
  std::size_t actor = 0;
  /// Null for `ignore`.
  const model::Transition* transition = nullptr;
  /// The `for` values; empty if evaluating a domain fails.
  std::vector<Value> choices;
};

struct EventOccurrence {
  Id event = 0;
  std::vector<Value> fields;
};

/// An entry, and the index of its queue.
struct QueuedEntry {
  std::size_t queue = 0;
  Entry entry;
};

struct Step {
  Outcome outcome = Outcome::Completed;
  /// The successor state, if `outcome` is `Completed`.
  GlobalState next;
  bool regular = true;
  /// Whether the trigger is `timeout` without a timer.
  bool timeout = false;
  /// Whether the step prevents a tick, provided that it is regular.
  bool urgent = false;
  bool tick = false;
  std::optional<Id> fault;
  /// One instance, or the sender and then the receiver of a rendezvous. Empty for a tick, a loss and a corruption.
  std::vector<Participant> participants;
  /// The entry that the last participant accepts, or that is lost or corrupted.
  std::optional<QueuedEntry> entry;
  std::vector<EventOccurrence> events;
  /// Whether a service had no transition for an event. The rest of the step then notifies no service.
  bool hasUnmatchedEvent = false;
  /// The entity instances that take the step, and the services that observe it.
  std::set<std::size_t> actors;
  std::optional<QueuedMessageId> consumed;
  /// The queues in which a send exceeded the queue bound.
  std::set<std::size_t> overflowedQueues;
};

}  // namespace protoreach::reference
