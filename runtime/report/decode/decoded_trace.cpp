#include "runtime/report/decode/decoded_trace.h"

#include <algorithm>
#include <stdexcept>

#include "runtime/program/ticks.h"

namespace protoreach {
namespace {

/// Records the lifetime of each message, and links events to it by `Event::lifetimeIndex`.
class MessageTracker {
 public:
  MessageTracker(const ModelInfo& modelInfo, std::vector<MessageLifetime>& lifetimes)
      : modelInfo_(modelInfo), lifetimes_(lifetimes), queues_(modelInfo.queues.size()) {}

  void trackStep(DecodedStep& decodedStep, std::size_t stepIndex) {
    const Label& label = modelInfo_.labels[decodedStep.label];
    for (Event& event : std::exchange(decodedStep.events, {})) {
      if (label.queue && decodedStep.events.empty()) recordEntryAccess(event, label, stepIndex);
      const Id actor = event.actor.value_or(label.instance);
      if (label.receiver && decodedStep.events.size() < 2) {
        recordRendezvous(event, label, stepIndex);
      } else if (event.kind == EventKind::Send) {
        recordSend(event, actor, stepIndex);
      }
      const std::optional<Id> flushedPeer = event.kind == EventKind::Flush ? event.peer : std::nullopt;
      decodedStep.events.push_back(std::move(event));
      if (flushedPeer) recordFlush(decodedStep.events, actor, *flushedPeer, stepIndex);
    }
  }

 private:
  [[nodiscard]] std::string_view getCurrentText(std::size_t index) const {
    return lifetimes_[index].isCorrupted ? std::string_view("corrupt") : lifetimes_[index].text;
  }

  void recordSend(Event& event, Id sender, std::size_t stepIndex) {
    event.lifetimeIndex = lifetimes_.size();
    queues_[event.queue].push_back(lifetimes_.size());
    lifetimes_.push_back({.sender = sender,
                          .receiver = *event.peer,
                          .queue = event.queue,
                          .text = event.text.substr(1),
                          .sentAtStep = stepIndex});
  }

  void recordRendezvous(Event& event, const Label& label, std::size_t stepIndex) {
    if (event.kind == EventKind::Send) {
      lifetimes_.push_back({.sender = label.instance,
                            .receiver = label.receiver->instance,
                            .text = event.text.substr(1),
                            .sentAtStep = stepIndex,
                            .removedAtStep = stepIndex});
    }
    event.lifetimeIndex = lifetimes_.size() - 1;
  }

  /// Equal entries of an unordered queue are indistinguishable, so the oldest one is chosen.
  void recordEntryAccess(Event& event, const Label& label, std::size_t stepIndex) {
    auto& queue = queues_[event.queue];
    const std::string_view text = getMessageText(event, label);
    const auto entry = modelInfo_.queues[event.queue].ordered
                           ? queue.begin() + label.position
                           : std::ranges::find_if(queue, [&](std::size_t index) {
                               return lifetimes_[index].sender == event.peer && getCurrentText(index) == text;
                             });
    event.lifetimeIndex = *entry;
    if (event.kind == EventKind::Corrupt) {
      lifetimes_[*entry].isCorrupted = true;
    } else if (event.kind != EventKind::Copy) {
      lifetimes_[*entry].removedAtStep = stepIndex;
      queue.erase(entry);
    }
  }

  static std::string_view getMessageText(const Event& event, const Label& label) {
    if (isChannelFault(label)) return event.text;
    return std::string_view(event.text).substr(label.kind == StepKind::Ignore ? event.text.find(' ') + 1 : 1);
  }

  /// `events` ends with the flush.
  void recordFlush(std::vector<Event>& events, Id actor, Id peer, std::size_t stepIndex) {
    const std::optional<Id> rendezvousReceiver = events.back().actor;
    for (Id queue = 0; queue < queues_.size(); ++queue) {
      const Id receiver = modelInfo_.queues[queue].receiver;
      if (receiver != actor && receiver != peer) continue;
      const Id sender = receiver == actor ? peer : actor;
      for (const std::size_t index : queues_[queue]) {
        if (lifetimes_[index].sender != sender) continue;
        lifetimes_[index].removedAtStep = stepIndex;
        events.push_back({.kind = EventKind::Discard,
                          .text = std::string(getCurrentText(index)),
                          .peer = peer,
                          .queue = queue,
                          .lifetimeIndex = index,
                          .actor = rendezvousReceiver});
      }
      std::erase_if(queues_[queue], [&](std::size_t index) { return lifetimes_[index].removedAtStep.has_value(); });
    }
  }

  const ModelInfo& modelInfo_;
  std::vector<MessageLifetime>& lifetimes_;
  /// For each queue, the indexes in `lifetimes_` of its messages, oldest first.
  std::vector<std::vector<std::size_t>> queues_;
};

}  // namespace

DecodedTrace decodeTrace(const ModelInfo& modelInfo, StateInspector& inspector, const Trace& trace,
                         const Trace& cycle) {
  DecodedTrace decoded;
  MessageTracker tracker(modelInfo, decoded.lifetimes);
  StateDetails stateDetails = inspector.inspect(trace.states.front());
  DecodedState state = decoded.initialState = decodeState(modelInfo, stateDetails);

  const auto appendStep = [&](Id label) {
    const auto step = std::ranges::find(stateDetails.steps, label, &Step::label);
    if (step == stateDetails.steps.end()) throw std::logic_error("internal error: a trace does not replay");
    DecodedStep& decodedStep = decoded.steps.emplace_back(decodeStep(modelInfo, *step, state));
    tracker.trackStep(decodedStep, decoded.steps.size() - 1);
    if (!step->target) return;
    stateDetails = inspector.inspect(*step->target);
    DecodedState nextState = decodeState(modelInfo, stateDetails);
    decodedStep.changes = computeStateChanges(modelInfo, state, nextState);
    state = std::move(nextState);
  };
  std::uint64_t time = 0;
  const auto appendSteps = [&](const Trace& path) {
    const auto isTick = [&](std::size_t index) {
      return index < path.labels.size() && modelInfo.labels[path.labels[index]].kind == StepKind::Tick;
    };
    for (std::size_t index = 0; index < path.labels.size();) {
      const std::size_t firstIndex = index++;
      if (isTick(firstIndex)) {
        while (isTick(index)) ++index;
        const std::uint64_t tickCount = countTicks(*modelInfo.time, path.states[firstIndex], path.states[index]);
        decoded.steps.push_back(decodeTicks(modelInfo, tickCount));
        time += tickCount;
        stateDetails = inspector.inspect(path.states[index]);
        state = decodeState(modelInfo, stateDetails);
      } else {
        appendStep(path.labels[firstIndex]);
      }
      decoded.steps.back().time = time;
      decoded.steps.back().stateIndex = std::min(index, path.states.size() - 1);
    }
  };
  decoded.steps.reserve(trace.labels.size() + cycle.labels.size());
  appendSteps(trace);
  decoded.cycleStart = decoded.steps.size();
  decoded.lastState = state;
  decoded.stateDetails = stateDetails;
  appendSteps(cycle);
  return decoded;
}

}  // namespace protoreach
