#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/report/decode/decoded_state.h"

namespace protoreach {

enum class EventKind : std::uint8_t {
  Internal,     ///< `tau`, or a trigger that failed before its action
  Timeout,      ///< includes a premature timeout
  Fault,        ///< a `fault` trigger
  Interaction,  ///< an event at the service interface
  Flush,
  Send,
  Drop,     ///< a send that a full queue discards
  Receive,  ///< includes `ignore`
  Copy,     ///< a reception that leaves the entry in its queue
  Lose,
  Corrupt,
  Discard,  ///< the removal of one entry by a flush
  Timer,    ///< a `start` or a `stop`
  Tick,     ///< one or more consecutive ticks
};

/// One action within a step. It occupies one row of a sequence chart.
struct Event {
  EventKind kind = EventKind::Internal;
  /// For example `!data(0, 1)` or `timeout`. For a loss, corruption or discard it is the message alone: `data(0, 1)`.
  std::string text;
  /// The other instance that takes part in a message or a flush.
  std::optional<Id> peer;
  Id queue = 0;
  /// The source span of the send, interaction or flush statement.
  std::optional<Span> span;
  /// The index of the affected message in `DecodedTrace::lifetimes`. Only `decodeTrace` sets it.
  std::optional<std::size_t> lifetimeIndex;
  /// Set if the receiver of a rendezvous performs the event, and not `Label::instance`.
  std::optional<Id> actor;
};

struct StateChange {
  Id instance = 0;
  /// Absent if the change is to the control state of `instance`.
  std::optional<Id> variable;
  std::string value;
};

/// A step with source-level names and values.
struct DecodedStep {
  Id label = 0;
  /// The trigger with its argument values, or the channel fault.
  std::string action;
  /// Never empty. A rendezvous starts with its send and its reception, which have no queue.
  std::vector<Event> events;
  std::vector<StateChange> changes;
  /// The `for` values of the actor and of the receiver of a rendezvous, as in `i = 1, j = 2`.
  std::string choices;
  std::string receiverChoices;
  /// The id of the finding if the step fails or is cut.
  std::optional<Id> abortFinding;
  /// The number of consecutive ticks that this step stands for; 0 for a step of an instance or a channel.
  std::uint64_t tickCount = 0;
  /// The ticks since the start of the trace, those of this step included. Only `decodeTrace` sets it.
  std::uint64_t time = 0;
  /// The index in `Trace::states` of the trace or cycle of the state after the step, or before it if it aborts. Only
  /// `decodeTrace` sets it.
  std::size_t stateIndex = 0;
};

/// Decodes `step` from the state `before`, and leaves `changes` empty.
[[nodiscard]] DecodedStep decodeStep(const ModelInfo& modelInfo, const Step& step, const DecodedState& before);
/// Returns the step that stands for `tickCount` consecutive ticks of a timed model.
[[nodiscard]] DecodedStep decodeTicks(const ModelInfo& modelInfo, std::uint64_t tickCount);
/// Like `decodeStep`, but also inspects the target of `step` to compute `changes`.
[[nodiscard]] DecodedStep decodeStepWithChanges(const ModelInfo& modelInfo, StateInspector& inspector, const Step& step,
                                                const DecodedState& before);
[[nodiscard]] std::vector<StateChange> computeStateChanges(const ModelInfo& modelInfo, const DecodedState& before,
                                                           const DecodedState& after);

/// Whether `cut`, the span of a `FindingKind::Cut`, is a constraint and not a `cut` statement.
[[nodiscard]] bool isConstraint(const ModelInfo& modelInfo, Span cut);
[[nodiscard]] bool isChannelFault(const Label& label);
/// Returns the name of the acting instance, that of the queue for a loss or corruption, or `time` for a tick.
[[nodiscard]] std::string formatActor(const ModelInfo& modelInfo, const Label& label);
/// Returns the sender of the queue entry that `step` consumes, loses or corrupts.
[[nodiscard]] std::optional<Id> getSender(const ModelInfo& modelInfo, const DecodedStep& step);
/// Returns the changes, such as `→ Wait, bit = 1, Delivery → Full`, then the `for` values and any failure.
[[nodiscard]] std::string formatEffects(const ModelInfo& modelInfo, const DecodedStep& step);
/// Concatenates `text` and `effects`, with a separator if neither is empty.
[[nodiscard]] std::string appendEffects(const std::string& text, const std::string& effects);
/// Formats `step` on one line: `Receiver: ?data(0, 1) from Sender, !ack(0) to Sender → Wait`.
[[nodiscard]] std::string formatStep(const ModelInfo& modelInfo, const DecodedStep& step);
/// Returns what a fault does to the message of `event`, such as `data(0, 1) is lost`, or "" if there is no fault.
[[nodiscard]] std::string formatFaultOutcome(const Event& event);

}  // namespace protoreach
