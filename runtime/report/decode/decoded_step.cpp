#include "runtime/report/decode/decoded_step.h"

#include <fmt/format.h>

#include "runtime/report/decode/configurations.h"
#include "runtime/report/text_utils.h"
#include "runtime/types/format.h"

namespace protoreach {
namespace {

Event decodeEntryEvent(const Label& label, const DecodedState& before) {
  const DecodedMessage& entry = before.queues[*label.queue][label.position];
  Event event{.text = entry.text, .peer = entry.sender, .queue = *label.queue};
  if (isChannelFault(label)) {
    event.kind = label.kind == StepKind::Loss ? EventKind::Lose : EventKind::Corrupt;
  } else {
    event.kind = label.duplicate ? EventKind::Copy : EventKind::Receive;
    event.text.insert(0, label.kind == StepKind::Ignore ? "ignore " : "?");
  }
  return event;
}

const std::string& getTimerName(const ModelInfo& modelInfo, const AnnotationInfo& annotationInfo) {
  return modelInfo.time->timerNames[modelInfo.instances[annotationInfo.instance].machine][annotationInfo.item];
}

std::optional<Event> decodeEvent(const ModelInfo& modelInfo, const Annotation& note) {
  const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[note.infoId];
  switch (annotationInfo.kind) {
    case AnnotationKind::Sent:
    case AnnotationKind::Dropped:
      return Event{.kind = annotationInfo.kind == AnnotationKind::Sent ? EventKind::Send : EventKind::Drop,
                   .text = formatWithArguments("!" + modelInfo.messages[annotationInfo.item], annotationInfo, note),
                   .peer = modelInfo.queues[annotationInfo.queue].receiver,
                   .queue = annotationInfo.queue};
    case AnnotationKind::Flushed:
      return Event{.kind = EventKind::Flush,
                   .text = "flush " + modelInfo.instances[annotationInfo.instance].name,
                   .peer = annotationInfo.instance};
    case AnnotationKind::Interaction:
      return Event{.kind = EventKind::Interaction,
                   .text = formatWithArguments("@" + modelInfo.events[annotationInfo.item], annotationInfo, note)};
    case AnnotationKind::TimerStarted:
      return Event{.kind = EventKind::Timer,
                   .text = fmt::format("start {}({})", getTimerName(modelInfo, annotationInfo),
                                       formatTickRange({note.values[0].number, note.values[1].number}))};
    case AnnotationKind::TimerStopped:
      return Event{.kind = EventKind::Timer, .text = "stop " + getTimerName(modelInfo, annotationInfo)};
    case AnnotationKind::TimerFired:
      return Event{.kind = EventKind::Timeout, .text = "timeout " + getTimerName(modelInfo, annotationInfo)};
    default: return std::nullopt;
  }
}

void addRendezvous(std::vector<Event>& events, const ModelInfo& modelInfo, const Label& label, const Annotation& note) {
  const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[note.infoId];
  const std::string message = formatWithArguments(modelInfo.messages[annotationInfo.item], annotationInfo, note);
  const RendezvousReceiver& receiver = *label.receiver;
  events.push_back({.kind = EventKind::Send, .text = "!" + message, .peer = receiver.instance, .span = label.span});
  events.push_back({.kind = EventKind::Receive,
                    .text = (receiver.transition ? "?" : "ignore ") + message,
                    .peer = label.instance,
                    .span = receiver.span,
                    .actor = receiver.instance});
}

/// Prepends an event for the trigger of `label`. A send, an interaction or a `timeout t` is already in `events`, unless
/// it failed or had no recipient.
void addTrigger(std::vector<Event>& events, const ModelInfo& modelInfo, const Label& label) {
  if (!events.empty() && events.front().kind == EventKind::Timeout) return;
  Event trigger{.text = collapseWhitespace(getText(modelInfo.sources, label.span))};
  const std::string_view name = std::string_view(trigger.text).substr(0, trigger.text.find_first_of("( "));
  if (!events.empty() && events.front().text.substr(0, events.front().text.find('(')) == name) return;
  if (name == "timeout") trigger.kind = EventKind::Timeout;
  if (name == "fault") trigger.kind = EventKind::Fault;
  if (label.premature) trigger.text = "premature timeout";
  events.insert(events.begin(), std::move(trigger));
}

/// A label has only the offset of a computed `for` value, so this takes the values from the annotations of `step`.
void decodeChoices(const ModelInfo& modelInfo, const Step& step, DecodedStep& decoded) {
  const Label& label = modelInfo.labels[step.label];
  decoded.choices = label.choices;
  if (label.receiver) decoded.receiverChoices = label.receiver->choices;
  for (const Annotation& note : step.annotations) {
    const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[note.infoId];
    if (annotationInfo.kind != AnnotationKind::Choice) continue;
    constexpr std::string_view offsetPrefix = "its lowest + ";
    std::string& text = decoded.choices.contains(offsetPrefix) ? decoded.choices : decoded.receiverChoices;
    const std::size_t begin = text.find(offsetPrefix);
    if (begin == std::string::npos) return;
    text.replace(begin, text.find(',', begin) - begin, model::format(note.values[0], *annotationInfo.types[0]));
  }
}

std::string formatAction(const Event& firstEvent) {
  switch (firstEvent.kind) {
    case EventKind::Lose: return "loss of " + firstEvent.text;
    case EventKind::Corrupt: return "corruption of " + firstEvent.text;
    case EventKind::Copy: return firstEvent.text + " with duplication";
    default: return firstEvent.text;
  }
}

std::string formatChange(const ModelInfo& modelInfo, const StateChange& change, bool isActor) {
  const std::string& owner = modelInfo.instances[change.instance].name;
  if (!change.variable) return (isActor ? "→ " : owner + " → ") + change.value;
  return (isActor ? "" : owner + ".") + getMachine(modelInfo, change.instance).variables[*change.variable] + " = " +
         change.value;
}

}  // namespace

DecodedStep decodeStep(const ModelInfo& modelInfo, const Step& step, const DecodedState& before) {
  const Label& label = modelInfo.labels[step.label];
  if (label.kind == StepKind::Tick) return decodeTicks(modelInfo, 1);
  DecodedStep decoded{.label = step.label, .abortFinding = step.abortFinding};
  if (label.queue) decoded.events.push_back(decodeEntryEvent(label, before));
  std::optional<Id> actor;
  for (const Annotation& note : step.annotations) {
    const AnnotationKind kind = modelInfo.annotationInfos[note.infoId].kind;
    if (kind == AnnotationKind::RendezvousSend) addRendezvous(decoded.events, modelInfo, label, note);
    if (kind == AnnotationKind::RendezvousReceive) actor = label.receiver->instance;
    if (auto event = decodeEvent(modelInfo, note)) {
      event->actor = actor;
      event->span = modelInfo.annotationInfos[note.infoId].span;
      decoded.events.push_back(std::move(*event));
    }
    // The rest of the step is evaluated only to decide whether it blocks.
    if (kind == AnnotationKind::ServiceRefuses) break;
  }
  if (!label.queue) addTrigger(decoded.events, modelInfo, label);
  decodeChoices(modelInfo, step, decoded);
  decoded.action = formatAction(decoded.events.front());
  return decoded;
}

DecodedStep decodeTicks(const ModelInfo& modelInfo, std::uint64_t tickCount) {
  const Event event{.kind = EventKind::Tick,
                    .text = formatCount(tickCount, "tick") + (tickCount == 1 ? " passes" : " pass")};
  return {.label = modelInfo.time->tickLabel, .action = "tick", .events = {event}, .tickCount = tickCount};
}

DecodedStep decodeStepWithChanges(const ModelInfo& modelInfo, StateInspector& inspector, const Step& step,
                                  const DecodedState& before) {
  DecodedStep decoded = decodeStep(modelInfo, step, before);
  if (step.target)
    decoded.changes = computeStateChanges(modelInfo, before, decodeState(modelInfo, inspector.inspect(*step.target)));
  return decoded;
}

std::vector<StateChange> computeStateChanges(const ModelInfo& modelInfo, const DecodedState& before,
                                             const DecodedState& after) {
  std::vector<StateChange> changes;
  for (Id instance = 0; instance < after.instances.size(); ++instance) {
    const auto& previous = before.instances[instance];
    const auto& current = after.instances[instance];
    if (previous.configurationSet != current.configurationSet) {
      changes.push_back(
          {.instance = instance, .value = summarizeConfigurations(modelInfo, instance, *current.configurationSet)});
    } else if (previous.state != current.state) {
      changes.push_back({.instance = instance, .value = getControlState(modelInfo, after, instance).name});
    }
    for (Id variable = 0; variable < current.variables.size(); ++variable) {
      if (previous.variables[variable] == current.variables[variable]) continue;
      changes.push_back({.instance = instance, .variable = variable, .value = current.variables[variable]});
    }
  }
  return changes;
}

bool isConstraint(const ModelInfo& modelInfo, Span cut) {
  return getText(modelInfo.sources, cut).starts_with("constraint");
}

bool isChannelFault(const Label& label) { return label.kind == StepKind::Loss || label.kind == StepKind::Corruption; }

std::string formatActor(const ModelInfo& modelInfo, const Label& label) {
  if (label.kind == StepKind::Tick) return "time";
  return isChannelFault(label) ? formatQueueName(modelInfo, *label.queue) : modelInfo.instances[label.instance].name;
}

std::optional<Id> getSender(const ModelInfo& modelInfo, const DecodedStep& step) {
  return modelInfo.labels[step.label].queue ? step.events.front().peer : std::nullopt;
}

std::string formatEffects(const ModelInfo& modelInfo, const DecodedStep& step) {
  if (step.tickCount > 0 && step.time > 0) return fmt::format("(time {})", formatNumber(step.time));
  const Label& label = modelInfo.labels[step.label];
  std::vector<std::string> effects;
  std::vector<std::string> changes;
  for (const bool isActor : {true, false}) {
    for (const StateChange& change : step.changes) {
      if ((change.instance == label.instance) == isActor) changes.push_back(formatChange(modelInfo, change, isActor));
    }
  }
  if (!changes.empty()) effects.push_back(joinStrings(changes));
  if (!step.choices.empty()) effects.push_back("(for " + step.choices + ")");
  if (label.receiver && !step.receiverChoices.empty())
    effects.push_back(
        fmt::format("({} for {})", modelInfo.instances[label.receiver->instance].name, step.receiverChoices));
  if (step.abortFinding) {
    const Finding& finding = modelInfo.findings[*step.abortFinding];
    effects.push_back("✗ " + finding.message);
  }
  return joinStrings(effects, " ");
}

std::string appendEffects(const std::string& text, const std::string& effects) {
  if (text.empty() || effects.empty()) return text + effects;
  const bool startsWithSymbol = effects.starts_with("→") || effects.starts_with("✗") || effects.starts_with('(');
  return text + (startsWithSymbol ? " " : "; ") + effects;
}

std::string formatStep(const ModelInfo& modelInfo, const DecodedStep& step) {
  if (step.tickCount > 0) return appendEffects(step.events.front().text, formatEffects(modelInfo, step));
  const Label& label = modelInfo.labels[step.label];
  std::vector<std::string> events;
  std::vector<std::string> receiverEvents;
  for (const Event& event : step.events) {
    if (event.kind == EventKind::Discard) continue;
    std::string eventText = events.empty() ? step.action : event.text;
    if (event.peer && event.kind != EventKind::Flush && !isChannelFault(label)) {
      const bool isSend = event.kind == EventKind::Send || event.kind == EventKind::Drop;
      eventText += (isSend ? " to " : " from ") + modelInfo.instances[*event.peer].name;
    }
    (event.actor ? receiverEvents : events).push_back(eventText + (event.kind == EventKind::Drop ? " (dropped)" : ""));
  }
  std::string text =
      appendEffects(formatActor(modelInfo, label) + ": " + joinStrings(events), formatEffects(modelInfo, step));
  if (!label.receiver) return text;
  return fmt::format("{}; {}: {}", text, modelInfo.instances[label.receiver->instance].name,
                     joinStrings(receiverEvents));
}

std::string formatFaultOutcome(const Event& event) {
  switch (event.kind) {
    case EventKind::Drop: return "dropped: the queue is full";
    case EventKind::Copy: return "duplicated: it also stays in transit";
    case EventKind::Lose: return event.text + " is lost";
    case EventKind::Corrupt: return event.text + " is corrupted";
    case EventKind::Discard: return event.text + " is flushed away";
    default: return "";
  }
}

}  // namespace protoreach
