#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/engine.h"
#include "runtime/report/decode/decoded_step.h"

namespace protoreach {

/// The lifetime of one message, from its send to its removal from the queue. Steps are indexes in
/// `DecodedTrace::steps`.
struct MessageLifetime {
  Id sender = 0;
  Id receiver = 0;
  /// Absent for a rendezvous.
  std::optional<Id> queue;
  std::string text;
  std::size_t sentAtStep = 0;
  bool isCorrupted = false;
  /// Absent if the message is still in transit after the last step.
  std::optional<std::size_t> removedAtStep;
};

/// A trace with source-level names and values. Its size is linear in the number of steps. Consecutive ticks are
/// one step, so the indexes of `steps` may differ from those of `Trace::labels`.
struct DecodedTrace {
  DecodedState initialState;
  std::vector<DecodedStep> steps;
  std::vector<MessageLifetime> lifetimes;
  /// The index in `steps` at which the cycle starts. A cycle stays inside a trap, or makes a queue grow.
  std::size_t cycleStart = 0;
  /// For a cycle that makes a queue grow, the index of the step that sends to that queue.
  std::optional<std::size_t> growingSendStep;
  /// The state at `cycleStart`, or the state before the last step if that step aborts. `stateDetails` is of this state.
  DecodedState lastState;
  StateDetails stateDetails;

  /// Whether the last step fails or is cut.
  [[nodiscard]] bool endsInAbort() const { return !steps.empty() && steps.back().abortFinding; }
};

[[nodiscard]] DecodedTrace decodeTrace(const ModelInfo& modelInfo, StateInspector& inspector, const Trace& trace,
                                       const Trace& cycle = {});

}  // namespace protoreach
