#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/program/metadata/time_info.h"
#include "runtime/program/state_inspector.h"

namespace protoreach {

/// A message in a queue.
struct DecodedMessage {
  /// The id of the sending instance.
  Id sender = 0;
  Id message = 0;
  /// The message with its arguments, such as `data(0, 1)`.
  std::string text;
  /// In ticks; absent if the channel has no `delay`.
  std::optional<std::int64_t> age;
};

/// A global state with source-level names and values. The vectors are indexed like those of `ModelInfo`.
struct DecodedState {
  struct Instance {
    Id state = 0;
    bool final = false;
    std::vector<std::string> variables;
    /// Indexed like `TimeInfo::timerNames`: the ticks until it may fire and until it must; absent if it is stopped.
    std::vector<std::optional<TickRange>> timers;
    /// Set for a nondeterministic service. `state` is then that of its first configuration, and `variables` are blank.
    std::optional<Id> configurationSet;

    bool operator==(const Instance&) const = default;
  };

  std::vector<Instance> instances;
  std::vector<std::vector<DecodedMessage>> queues;
  std::vector<std::int64_t> faults;
};

[[nodiscard]] DecodedState decodeState(const ModelInfo& modelInfo, const StateDetails& stateDetails);

[[nodiscard]] const MachineInfo& getMachine(const ModelInfo& modelInfo, Id instance);
[[nodiscard]] const StateInfo& getControlState(const ModelInfo& modelInfo, const DecodedState& state, Id instance);
/// Returns `A -> B`, or `* -> B` if several senders share `queue`.
[[nodiscard]] std::string formatQueueName(const ModelInfo& modelInfo, Id queue);
/// Returns `name(1, 2)`, where the arguments are the values of `note` from index `firstValue` on.
[[nodiscard]] std::string formatWithArguments(std::string name, const AnnotationInfo& annotationInfo,
                                              const Annotation& note, std::size_t firstValue = 0);
/// Returns `3`, or `3..5`.
[[nodiscard]] std::string formatTickRange(TickRange range);
/// Returns `1 tick`, or `3..5 ticks`.
[[nodiscard]] std::string formatTickCount(TickRange range);
/// Returns `stopped`, `due`, or `due in 3..5 ticks`.
[[nodiscard]] std::string formatTimer(const std::optional<TickRange>& timer);
/// Returns the variables and the running timers of `instance` as `x = 1, y = 2, retry due in 3 ticks`.
[[nodiscard]] std::string formatVariables(const ModelInfo& modelInfo, const DecodedState& state, Id instance);
/// Returns the entries of `queue` from head to tail, with their senders if the queue is shared, and their ages if it
/// has a `delay`.
[[nodiscard]] std::vector<std::string> formatQueueEntries(const ModelInfo& modelInfo, const DecodedState& state,
                                                          Id queue);

}  // namespace protoreach
