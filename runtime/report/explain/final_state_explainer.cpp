#include "runtime/report/explain/final_state_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/program/participants.h"
#include "runtime/report/decode/configurations.h"
#include "runtime/report/explain/time_explanation.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

/// The receptions of a state are labelled individually only up to this count.
constexpr std::size_t maxLabelledReceptions = 4;

const Annotation* findBlockedSend(const ModelInfo& modelInfo, const Step& step) {
  if (step.exists() || step.annotations.empty()) return nullptr;
  const auto isBlockedSend = [&](const Annotation& note) {
    const AnnotationKind kind = modelInfo.annotationInfos[note.infoId].kind;
    return kind == AnnotationKind::Waits || kind == AnnotationKind::RendezvousWaits;
  };
  const auto found = std::ranges::find_if(step.annotations, isBlockedSend);
  return found == step.annotations.end() ? nullptr : &*found;
}

std::string formatBlockedMessage(const ModelInfo& modelInfo, const Annotation& blockedSend) {
  const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[blockedSend.infoId];
  return formatWithArguments(modelInfo.messages[annotationInfo.item], annotationInfo, blockedSend);
}

SpanLabel explainBlockedSend(const ModelInfo& modelInfo, const DecodedState& state, Id sender,
                             const Annotation& blockedSend) {
  const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[blockedSend.infoId];
  const std::string message = formatBlockedMessage(modelInfo, blockedSend);
  if (annotationInfo.kind == AnnotationKind::Waits) {
    return {annotationInfo.span, fmt::format("no room for `{}`: the queue {} is full", message,
                                             formatQueueName(modelInfo, annotationInfo.queue))};
  }
  if (annotationInfo.instance == sender) return {annotationInfo.span, "an instance cannot meet itself"};
  return {annotationInfo.span,
          fmt::format("`{}` does not accept `{}` in state `{}`", modelInfo.instances[annotationInfo.instance].name,
                      message, getControlState(modelInfo, state, annotationInfo.instance).name)};
}

}  // namespace

std::vector<Id> FinalStateExplainer::getTransitions(Id instance) const {
  const DecodedState::Instance& current = trace_->lastState.instances[instance];
  const std::vector<Id> states = current.configurationSet
                                     ? getPossibleStates(*modelInfo_, instance, *current.configurationSet)
                                     : std::vector{current.state};
  std::vector<Id> ids;
  for (Id id = 0; const TransitionInfo& transition : getMachine(*modelInfo_, instance).transitions) {
    if (std::ranges::find_first_of(transition.sources, states) != transition.sources.end()) ids.push_back(id);
    ++id;
  }
  return ids;
}

std::vector<std::string> FinalStateExplainer::getAwaitedNames(Id instance) const {
  std::vector<std::string> names;
  for (const Id id : getTransitions(instance)) {
    const TransitionInfo& transition = getMachine(*modelInfo_, instance).transitions[id];
    if (transition.trigger != TriggerKind::Receive && transition.trigger != TriggerKind::Observe) continue;
    std::string name = transition.trigger == TriggerKind::Receive ? "`" + modelInfo_->messages[transition.item] + "`"
                                                                  : "`@" + modelInfo_->events[transition.item] + "`";
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

std::vector<std::pair<Id, Id>> FinalStateExplainer::getIncomingEntries(Id instance) const {
  std::vector<std::pair<Id, Id>> entries;
  for (Id queue = 0; queue < modelInfo_->queues.size(); ++queue) {
    if (modelInfo_->queues[queue].receiver != instance) continue;
    for (Id position = 0; position < trace_->lastState.queues[queue].size(); ++position)
      entries.emplace_back(queue, position);
  }
  return entries;
}

std::vector<SpanLabel> FinalStateExplainer::findConditionRemarks(Id instance, Span span,
                                                                 std::optional<std::pair<Id, Id>> entry) const {
  for (const ConditionExplanation& condition : conditions_) {
    if (condition.annotationInfo->instance == instance && condition.annotationInfo->span == span &&
        condition.entry == entry)
      return condition.remarks;
  }
  return {};
}

std::vector<SpanLabel> FinalStateExplainer::explainDisabledReception(Id instance,
                                                                     const TransitionInfo& transition) const {
  if (const auto offer = findWaitingOffer(instance, transition.item))
    return {{transition.triggerSpan, "does not take " + *offer}};
  for (const auto& [queue, position] : getIncomingEntries(instance)) {
    const std::vector<DecodedMessage>& entries = trace_->lastState.queues[queue];
    if (entries[position].message != transition.item) continue;
    const std::string entry =
        fmt::format("`{}` from `{}`", entries[position].text, modelInfo_->instances[entries[position].sender].name);
    if (isBeforeArrival(*modelInfo_, queue, entries[position]))
      return {{transition.triggerSpan, entry + " has not arrived"}};
    std::vector<SpanLabel> remarks = findConditionRemarks(instance, transition.span, {{queue, position}});
    const bool isBehindHead = remarks.empty() && position > 0 && modelInfo_->queues[queue].ordered;
    remarks.insert(remarks.begin(),
                   {transition.triggerSpan, isBehindHead ? fmt::format("{} is behind `{}`", entry, entries.front().text)
                                                         : "does not take " + entry});
    return remarks;
  }
  return {};
}

std::vector<SpanLabel> FinalStateExplainer::explainDisabled(Id instance, Id transition) const {
  const TransitionInfo& info = getMachine(*modelInfo_, instance).transitions[transition];
  if (info.trigger == TriggerKind::Fault) {
    // A fault transition is mentioned only if it is the state's only transition.
    if (getTransitions(instance).size() > 1) return {};
    return {{info.triggerSpan, "nothing may count on a fault"}};
  }
  for (const Step& step : trace_->stateDetails.steps) {
    const Label& label = modelInfo_->labels[step.label];
    if (!std::ranges::contains(getExecutedTransitions(label), std::pair(instance, transition))) continue;
    if (label.premature || label.duplicate) continue;
    if (const Annotation* blockedSend = findBlockedSend(*modelInfo_, step))
      return {explainBlockedSend(*modelInfo_, trace_->lastState, instance, *blockedSend)};
    return {{info.triggerSpan, label.optional ? "possible, but nothing may count on a `may` step" : "possible"}};
  }
  if (info.trigger == TriggerKind::Receive) return explainDisabledReception(instance, info);
  if (info.trigger == TriggerKind::Observe) return {{info.triggerSpan, "this never comes"}};
  if (getMachine(*modelInfo_, instance).service) return {};
  if (info.trigger == TriggerKind::TimerTimeout) {
    if (std::string reason = explainIdleTimer(*modelInfo_, trace_->lastState, instance, info); !reason.empty())
      return {{info.triggerSpan, std::move(reason)}};
  }
  std::vector<SpanLabel> remarks = findConditionRemarks(instance, info.span);
  if (remarks.empty()) {
    remarks.push_back({info.triggerSpan, info.trigger == TriggerKind::LateTimeout
                                             ? "held back for as long as other steps are possible"
                                             : "not enabled"});
  }
  return remarks;
}

void FinalStateExplainer::addStaticallyDisabled(Diagnostic& diagnostic, Id instance, std::optional<Id> message) const {
  for (const TransitionInfo& transition : getMachine(*modelInfo_, instance).disabled) {
    if (!std::ranges::binary_search(transition.sources, trace_->lastState.instances[instance].state)) continue;
    if (message && (transition.trigger != TriggerKind::Receive || transition.item != message)) continue;
    diagnostic.related.push_back({transition.span, std::string(disabledTransitionLabel)});
  }
}

const Annotation* FinalStateExplainer::findBlockingSend(Id instance) const {
  for (const Step& step : trace_->stateDetails.steps) {
    const Label& label = modelInfo_->labels[step.label];
    const Annotation* blockedSend = findBlockedSend(*modelInfo_, step);
    if (label.instance == instance && !label.optional && blockedSend != nullptr) return blockedSend;
  }
  return nullptr;
}

std::optional<std::string> FinalStateExplainer::findWaitingOffer(Id receiver, std::optional<Id> message) const {
  for (const Step& step : trace_->stateDetails.steps) {
    const Annotation* blockedSend = findBlockedSend(*modelInfo_, step);
    if (blockedSend == nullptr) continue;
    const AnnotationInfo& annotationInfo = modelInfo_->annotationInfos[blockedSend->infoId];
    if (annotationInfo.kind == AnnotationKind::RendezvousWaits && annotationInfo.instance == receiver &&
        message.value_or(annotationInfo.item) == annotationInfo.item) {
      return fmt::format("`{}` from `{}`", formatBlockedMessage(*modelInfo_, *blockedSend),
                         modelInfo_->instances[modelInfo_->labels[step.label].instance].name);
    }
  }
  return std::nullopt;
}

std::vector<Id> FinalStateExplainer::getBlockedInstances() const {
  std::vector<Id> instances;
  for (Id instance = 0; instance < modelInfo_->instances.size(); ++instance) {
    if (getMachine(*modelInfo_, instance).service) continue;
    if (!trace_->lastState.instances[instance].final || findBlockingSend(instance) != nullptr)
      instances.push_back(instance);
  }
  return instances;
}

std::vector<std::pair<Id, Id>> FinalStateExplainer::getUnspecifiedReceptions() const {
  std::vector<std::pair<Id, Id>> entries;
  for (const Annotation& note : trace_->stateDetails.annotations) {
    const AnnotationInfo& annotationInfo = modelInfo_->annotationInfos[note.infoId];
    if (annotationInfo.kind == AnnotationKind::Unspecified)
      entries.emplace_back(annotationInfo.queue, static_cast<Id>(note.values[0].number));
  }
  return entries;
}

std::pair<Id, Id> FinalStateExplainer::findUnspecifiedReception(Span state) const {
  for (const auto& entry : getUnspecifiedReceptions()) {
    if (getControlState(*modelInfo_, trace_->lastState, modelInfo_->queues[entry.first].receiver).span == state)
      return entry;
  }
  throw std::logic_error("internal error: a trace ends in no unspecified reception");
}

Diagnostic FinalStateExplainer::createStateDiagnostic(Id instance, std::string message) const {
  const StateInfo& state = getControlState(*modelInfo_, trace_->lastState, instance);
  const bool isFinal = trace_->lastState.instances[instance].final;
  const char* finality = state.final ? "final only when its condition holds" : "not a `final` state";
  return {.severity = Severity::Note,
          .message = std::move(message),
          .primary = SpanLabel{state.span, isFinal ? "" : finality},
          .related = findConditionRemarks(instance, state.span)};
}

Diagnostic FinalStateExplainer::explainBlocked(Id instance) const {
  const MachineInfo& machine = getMachine(*modelInfo_, instance);
  const std::vector<Id> transitions = getTransitions(instance);
  const std::vector<std::string> awaited = getAwaitedNames(instance);
  std::string message = fmt::format("`{}` waits in state `{}`", modelInfo_->instances[instance].name,
                                    getControlState(*modelInfo_, trace_->lastState, instance).name);
  if (const auto set = trace_->lastState.instances[instance].configurationSet) {
    message = fmt::format("`{}` waits in state {}", modelInfo_->instances[instance].name,
                          summarizeConfigurations(*modelInfo_, instance, *set));
  }
  if (const Annotation* blockedSend = findBlockingSend(instance)) {
    const AnnotationInfo& annotationInfo = modelInfo_->annotationInfos[blockedSend->infoId];
    message += annotationInfo.kind == AnnotationKind::Waits
                   ? " for room in a full queue"
                   : fmt::format(" for `{}` to receive `{}`", modelInfo_->instances[annotationInfo.instance].name,
                                 formatBlockedMessage(*modelInfo_, *blockedSend));
  } else if (!awaited.empty()) {
    message += " for " + formatList(awaited, "or");
    if (!machine.service && getIncomingEntries(instance).empty() && !findWaitingOffer(instance, std::nullopt))
      message += ", and nothing is on its way to it";
  } else if (transitions.empty()) {
    message += ", which has no transition";
  }
  Diagnostic diagnostic = createStateDiagnostic(instance, std::move(message));

  std::vector<SpanLabel> missingMessages;
  for (const Id id : transitions) {
    const TransitionInfo& transition = machine.transitions[id];
    const std::vector<SpanLabel> remarks = explainDisabled(instance, id);
    diagnostic.related.append_range(remarks);
    if (!remarks.empty() || transition.trigger != TriggerKind::Receive) continue;
    missingMessages.push_back(
        {transition.triggerSpan, fmt::format("no `{}` is in transit", modelInfo_->messages[transition.item])});
  }
  if (missingMessages.size() <= maxLabelledReceptions) diagnostic.related.append_range(missingMessages);
  addStaticallyDisabled(diagnostic, instance, std::nullopt);
  return diagnostic;
}

Diagnostic FinalStateExplainer::explainUnspecifiedReception(Id queue, Id position) const {
  const Id instance = modelInfo_->queues[queue].receiver;
  const DecodedMessage& entry = trace_->lastState.queues[queue][position];
  const StateInfo& state = getControlState(*modelInfo_, trace_->lastState, instance);
  Diagnostic diagnostic{.severity = Severity::Note, .primary = SpanLabel{.span = state.span}};
  std::vector<SpanLabel> otherReceptions;
  for (const Id id : getTransitions(instance)) {
    const TransitionInfo& transition = getMachine(*modelInfo_, instance).transitions[id];
    if (transition.trigger != TriggerKind::Receive) continue;
    if (transition.item != entry.message) {
      otherReceptions.push_back({transition.triggerSpan, "expected"});
    } else if (const auto remarks = findConditionRemarks(instance, transition.span, {{queue, position}});
               !remarks.empty()) {
      diagnostic.related.append_range(remarks);
    } else {
      diagnostic.related.push_back({transition.triggerSpan, "does not take it"});
    }
  }
  const std::string& name = modelInfo_->messages[entry.message];
  const std::string expectation = diagnostic.related.empty()
                                      ? "expects only " + formatList(getAwaitedNames(instance), "or")
                                      : fmt::format("has no `?{}` that accepts `{}`", name, entry.text);
  diagnostic.message =
      fmt::format("in state `{}`, `{}` {}", state.name, modelInfo_->instances[instance].name, expectation);
  if (diagnostic.related.empty() && otherReceptions.size() <= maxLabelledReceptions)
    diagnostic.related = std::move(otherReceptions);
  addStaticallyDisabled(diagnostic, instance, entry.message);
  diagnostic.help.push_back(fmt::format(
      "if it may come now, receive it with `?{0}`, discard it with `ignore {0}`, or keep it for later with `defer {0}`",
      name));
  return diagnostic;
}

}  // namespace protoreach
