#include "runtime/report/explain/violation_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "runtime/program/participants.h"
#include "runtime/report/decode/configurations.h"
#include "runtime/report/explain/final_state_explainer.h"
#include "runtime/report/explain/time_explanation.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

/// At most this many instances that wait in the same state are explained. The others are only named.
constexpr std::size_t maxSimilarCount = 2;
constexpr std::size_t maxListedItems = 6;

std::string formatShortList(std::vector<std::string> names) {
  if (names.size() > maxListedItems) {
    const std::size_t omittedCount = names.size() - maxListedItems + 1;
    names.resize(maxListedItems);
    names.back() = formatNumber(omittedCount) + " more";
  }
  return formatList(std::move(names), "and");
}

class ViolationExplainer {
 public:
  ViolationExplainer(const ModelInfo& modelInfo, const Violation& violation, const DecodedTrace& trace)
      : modelInfo_(modelInfo), violation_(violation), trace_(trace), finalState_(modelInfo, trace) {}

  Diagnostics explain() && {
    switch (violation_.check) {
      case Check::UnspecifiedReception: explainReception(); break;
      case Check::Deadlock: explainDeadlock(); break;
      case Check::OrphanMessage: explainOrphans(); break;
      case Check::Invariant: explainProperty(0); break;
      case Check::Assertion:
      case Check::Service:
      case Check::RuntimeError: explainFailure(); break;
      default: explainTrap();
    }
    listFaults();
    return std::move(diagnostics_);
  }

 private:
  Diagnostic& addDiagnostic(std::string message, std::vector<SpanLabel> remarks = {}) {
    Diagnostic& diagnostic =
        diagnostics_.emplace_back(Diagnostic{.severity = Severity::Note, .message = std::move(message)});
    if (remarks.empty()) return diagnostic;
    diagnostic.primary = remarks.front();
    diagnostic.related.assign(remarks.begin() + 1, remarks.end());
    return diagnostic;
  }

  [[nodiscard]] std::string quoteInstance(Id instance) const { return "`" + modelInfo_.instances[instance].name + "`"; }
  [[nodiscard]] const StateInfo& getLastState(Id instance) const {
    return getControlState(modelInfo_, trace_.lastState, instance);
  }
  [[nodiscard]] bool isInTransitAtEnd(const MessageLifetime& lifetime) const {
    return lifetime.sentAtStep < trace_.cycleStart &&
           lifetime.removedAtStep.value_or(trace_.cycleStart) >= trace_.cycleStart;
  }

  void explainReception() {
    const auto [queue, position] = finalState_.findUnspecifiedReception(violation_.span);
    diagnostics_.push_back(finalState_.explainUnspecifiedReception(queue, position));
    explainSend(queue, trace_.lastState.queues[queue][position]);
  }

  /// Points at the send of `entry`, and at any message that crosses it: the usual cause of an unspecified reception.
  void explainSend(Id queue, const DecodedMessage& entry) {
    const auto send = std::ranges::find_if(trace_.lifetimes, [&](const MessageLifetime& lifetime) {
      return isInTransitAtEnd(lifetime) && lifetime.queue == queue && lifetime.sender == entry.sender &&
             lifetime.text == entry.text;
    });
    if (send == trace_.lifetimes.end()) return;
    const Id receiver = modelInfo_.queues[queue].receiver;
    std::string message =
        fmt::format("{} sent `{}` in step {}", quoteInstance(entry.sender), entry.text, send->sentAtStep + 1);
    const auto crossing = std::ranges::find_if(trace_.lifetimes, [&](const MessageLifetime& lifetime) {
      return lifetime.sender == receiver && lifetime.queue && lifetime.receiver == entry.sender &&
             lifetime.removedAtStep.value_or(trace_.cycleStart) > send->sentAtStep;
    });
    if (crossing != trace_.lifetimes.end() && receiver != entry.sender) {
      message += fmt::format(", before it had seen the `{}` of step {}: the two messages cross", crossing->text,
                             crossing->sentAtStep + 1);
    }
    const std::optional<std::size_t> lifetimeIndex = send - trace_.lifetimes.begin();
    const auto event = std::ranges::find(trace_.steps[send->sentAtStep].events, lifetimeIndex, &Event::lifetimeIndex);
    addDiagnostic(message, {{.span = *event->span}});
  }

  void explainBlocked(const std::vector<Id>& instances) {
    std::map<Span, std::vector<Id>> byState;
    for (const Id instance : instances) byState[getLastState(instance).span].push_back(instance);
    for (const auto& [state, similar] : byState) {
      std::vector<std::string> remainingNames;
      for (std::size_t index = 0; index < similar.size(); ++index) {
        index < maxSimilarCount ? diagnostics_.push_back(finalState_.explainBlocked(similar[index]))
                                : remainingNames.push_back(quoteInstance(similar[index]));
      }
      if (!remainingNames.empty()) addDiagnostic("also waiting in that state: " + formatShortList(remainingNames));
    }
  }

  void explainDeadlock() {
    const std::vector<Id> blocked = finalState_.getBlockedInstances();
    std::vector<std::string> finished;
    for (Id instance = 0; instance < modelInfo_.instances.size(); ++instance) {
      if (getMachine(modelInfo_, instance).service || std::ranges::binary_search(blocked, instance)) continue;
      finished.push_back(fmt::format("{} in `{}`", quoteInstance(instance), getLastState(instance).name));
    }
    explainBlocked(blocked);
    // These exist only where `unspecified-reception` is not checked.
    for (const auto& [queue, position] : finalState_.getUnspecifiedReceptions() | std::views::take(maxSimilarCount))
      diagnostics_.push_back(finalState_.explainUnspecifiedReception(queue, position));
    if (!finished.empty())
      addDiagnostic("at rest in a final state, with nothing more to do: " + formatShortList(finished));
  }

  void explainOrphans() {
    for (Id queue = 0; queue < modelInfo_.queues.size() && diagnostics_.size() < maxListedItems; ++queue) {
      const Id receiver = modelInfo_.queues[queue].receiver;
      const auto orphan = std::ranges::find_if(trace_.lastState.queues[queue], [&](const DecodedMessage& entry) {
        return !std::ranges::contains(getLastState(receiver).finalDeferredMessages, entry.message);
      });
      if (orphan == trace_.lastState.queues[queue].end()) continue;
      const DecodedMessage& entry = *orphan;
      addDiagnostic(
          fmt::format("`{}` from {} is left over: {} has finished in state `{}`, which does not take it", entry.text,
                      quoteInstance(entry.sender), quoteInstance(receiver), getLastState(receiver).name),
          {{.span = getLastState(receiver).span}})
          .help = {suggestIgnoreOrDefer(receiver, entry.message)};
    }
  }

  /// A state that defers `message` needs it later, so discarding it would break the protocol.
  [[nodiscard]] std::string suggestIgnoreOrDefer(Id receiver, Id message) const {
    const std::string& name = modelInfo_.messages[message];
    if (std::ranges::contains(getLastState(receiver).deferredMessages, message))
      return fmt::format("if it may wait there for ever, write `final defer {}` in the state", name);
    return fmt::format("if that is harmless, add `ignore {0}` to the state, or `final defer {0}` to let it wait", name);
  }

  /// `item` selects one condition of a `progress` declaration.
  void explainProperty(Id item) {
    for (const ConditionExplanation& condition : finalState_.getConditionExplanations()) {
      if (condition.annotationInfo->span != violation_.span || condition.annotationInfo->item != item ||
          condition.remarks.empty())
        continue;
      addDiagnostic("this is what makes it false", condition.remarks);
    }
  }

  void explainFailure() {
    const std::vector<Annotation>* notes = &trace_.stateDetails.annotations;
    if (trace_.endsInAbort())
      notes = &std::ranges::find(trace_.stateDetails.steps, trace_.steps.back().label, &Step::label)->annotations;
    const std::vector<ConditionExplanation> conditions = decodeConditionExplanations(modelInfo_, *notes);
    for (const ConditionExplanation& condition : conditions) {
      if (condition.annotationInfo->span == violation_.span && !condition.remarks.empty())
        addDiagnostic("this is what makes it fail", condition.remarks);
    }
    std::string event;
    std::vector<const Annotation*> matches;
    for (const Annotation& note : *notes) {
      const AnnotationInfo& annotationInfo = modelInfo_.annotationInfos[note.infoId];
      if (annotationInfo.kind == AnnotationKind::Interaction)
        event = formatWithArguments("@" + modelInfo_.events[annotationInfo.item], annotationInfo, note);
      if (annotationInfo.span != violation_.span) continue;
      if (annotationInfo.kind == AnnotationKind::ServiceRefuses) {
        modelInfo_.instances[annotationInfo.instance].automaton
            ? explainEmptySet(annotationInfo, static_cast<Id>(note.values[0].number), event)
            : explainRejectedEvent(annotationInfo, note, event, conditions);
      }
      if (annotationInfo.kind == AnnotationKind::ServiceMatches) matches.push_back(&note);
      if (annotationInfo.kind == AnnotationKind::FailingValue && violation_.check == Check::RuntimeError) {
        addDiagnostic(fmt::format("`{}` is {} here",
                                  collapseWhitespace(getText(modelInfo_.sources, annotationInfo.span)),
                                  note.values[0].number));
      }
    }
    if (!matches.empty()) explainAmbiguousEvent(matches, event);
  }

  void explainAmbiguousEvent(const std::vector<const Annotation*>& matches, const std::string& event) {
    std::map<Span, std::vector<std::string>> choices;
    for (const Annotation* match : matches) {
      const AnnotationInfo& annotationInfo = modelInfo_.annotationInfos[match->infoId];
      choices[getMachine(modelInfo_, annotationInfo.instance).transitions[annotationInfo.item].triggerSpan].push_back(
          formatWithArguments("", annotationInfo, *match));
    }
    std::vector<SpanLabel> remarks;
    remarks.reserve(choices.size());
    for (const auto& [trigger, values] : choices) {
      remarks.push_back(
          {trigger, values.front().empty() ? "this matches" : "this matches for " + formatShortList(values)});
    }
    addDiagnostic(fmt::format("`{}` has {} to take, and a service must have one", event,
                              formatCount(matches.size(), "transition")),
                  remarks)
        .help = {"add guards that exclude each other"};
  }

  /// Explains an event that no configuration in the set `set` of a nondeterministic service allows.
  void explainEmptySet(const AnnotationInfo& annotationInfo, Id set, const std::string& event) {
    const Id instance = annotationInfo.instance;
    const std::vector<Id> states = getPossibleStates(modelInfo_, instance, set);
    std::vector<SpanLabel> remarks;
    const auto addRemarks = [&](const std::vector<TransitionInfo>& transitions, std::string_view text) {
      for (const TransitionInfo& transition : transitions) {
        if (transition.trigger == TriggerKind::Observe && transition.item == annotationInfo.item &&
            std::ranges::find_first_of(transition.sources, states) != transition.sources.end())
          remarks.push_back({transition.triggerSpan, std::string(text)});
      }
    };
    addRemarks(getMachine(modelInfo_, instance).transitions, "this matches in none of them");
    addRemarks(getMachine(modelInfo_, instance).disabled, disabledTransitionLabel);
    addDiagnostic(
        fmt::format("no configuration that the service {} can be in allows `{}`", quoteInstance(instance), event),
        remarks);
    listConfigurations(instance, set);
  }

  void listConfigurations(Id instance, Id set) {
    for (const std::string& line : formatConfigurations(modelInfo_, instance, set))
      addDiagnostic(fmt::format("{} could be {}", quoteInstance(instance), line));
  }

  void explainRejectedEvent(const AnnotationInfo& annotationInfo, const Annotation& note, const std::string& event,
                            const std::vector<ConditionExplanation>& conditions) {
    const MachineInfo& service = getMachine(modelInfo_, annotationInfo.instance);
    const auto stateId = static_cast<Id>(note.values[0].number);
    const StateInfo& state = service.states[stateId];
    std::vector<SpanLabel> remarks;
    for (const ConditionExplanation& condition : conditions) {
      if (condition.annotationInfo->instance == annotationInfo.instance) remarks.append_range(condition.remarks);
    }
    const bool isGuardFalse = !remarks.empty();
    if (!isGuardFalse) {
      remarks.push_back({.span = state.span});
      for (const TransitionInfo& transition : service.transitions) {
        if (std::ranges::binary_search(transition.sources, stateId))
          remarks.push_back({transition.triggerSpan, "expected"});
      }
    }
    addDiagnostic(
        fmt::format("in state `{}`, the service {} {} `{}`", state.name, quoteInstance(annotationInfo.instance),
                    isGuardFalse ? "refuses" : "has no transition for", event),
        remarks);
    for (const TransitionInfo& transition : service.disabled) {
      if (transition.item == annotationInfo.item && std::ranges::binary_search(transition.sources, stateId))
        diagnostics_.back().related.push_back({transition.span, std::string(disabledTransitionLabel)});
    }
  }

  void explainTrap() {
    std::vector<Id> blocked;
    std::set<Id> seenReceivers;
    const SccViolation* scc = violation_.getScc();
    for (const Id id : scc != nullptr ? scc->conditions : std::vector<Id>()) {
      const LivenessCondition& condition = modelInfo_.livenessConditions[id];
      if (condition.check != violation_.check) continue;
      if (condition.check == Check::Livelock) {
        if (diagnostics_.size() < maxSimilarCount && violation_.getLivenessResult() == LivenessResult::Violated)
          explainLivelock(*condition.instance);
      } else if (condition.instance) {
        blocked.push_back(*condition.instance);
      } else if (condition.queue && seenReceivers.insert(modelInfo_.queues[*condition.queue].receiver).second) {
        if (diagnostics_.size() < 2 * maxSimilarCount) explainUnread(*condition.queue, condition.item);
      }
    }
    // A terminal state has no broken conditions, so the instances are found by the span of their control state.
    for (Id instance = 0; scc == nullptr && instance < modelInfo_.instances.size(); ++instance) {
      if (getLastState(instance).span == violation_.span) blocked.push_back(instance);
    }
    for (const LivenessCondition& condition : modelInfo_.livenessConditions) {
      if (condition.check == Check::Progress &&
          (condition.message == violation_.message || condition.undecidedMessage == violation_.message))
        explainProperty(condition.satisfyingFlags.front());
    }
    if (violation_.check == Check::Timelock) diagnostics_.append_range(explainTimelock(modelInfo_, trace_));
    explainBlocked(blocked);
    if (violation_.getLivenessResult() == LivenessResult::Undecided) {
      addDiagnostic("regular steps lead from here only to the `cut`, and nothing is known of the runs beyond it");
      return;
    }
    addDiagnostic(
        scc != nullptr
            ? "no regular step leads out of these states; a fault or a `may` step might, but nothing may count on one"
            : "no regular step is possible in this state");
  }

  void explainLivelock(Id instance) {
    std::vector<std::string> states{"`" + getLastState(instance).name + "`"};
    std::map<Span, std::size_t> firstSteps;
    for (std::size_t index = trace_.cycleStart; index < trace_.steps.size(); ++index) {
      const Label& label = modelInfo_.labels[trace_.steps[index].label];
      if (!isParticipant(label, instance)) continue;
      firstSteps.try_emplace(label.instance == instance ? label.span : label.receiver->span, index + 1);
      for (const StateChange& change : trace_.steps[index].changes) {
        const std::string name = "`" + change.value + "`";
        if (change.instance == instance && !change.variable && !std::ranges::contains(states, name))
          states.push_back(name);
      }
    }
    Diagnostic diagnostic = finalState_.createStateDiagnostic(
        instance, fmt::format("{} {} {} for ever", quoteInstance(instance),
                              states.size() == 1 ? "stays busy in" : "goes round", formatShortList(states)));
    for (const auto& [span, step] : firstSteps) {
      if (diagnostic.related.size() < maxListedItems)
        diagnostic.related.push_back({span, fmt::format("taken again and again, as in step {}", step)});
    }
    diagnostics_.push_back(std::move(diagnostic));
  }

  void explainUnread(Id queue, Id message) {
    const Id receiver = modelInfo_.queues[queue].receiver;
    const auto entry = std::ranges::find(trace_.lastState.queues[queue], message, &DecodedMessage::message);
    addDiagnostic(
        fmt::format("`{}` stays in the queue {}: in none of the states that follow does {} take a `{}` from it",
                    entry->text, formatQueueName(modelInfo_, queue), quoteInstance(receiver),
                    modelInfo_.messages[message]),
        {{getLastState(receiver).span, quoteInstance(receiver) + " is in this state"}})
        .help = {suggestIgnoreOrDefer(receiver, message)};
  }

  void listFaults() {
    std::vector<std::string> faults;
    for (std::size_t index = 0; index < trace_.cycleStart; ++index) {
      const DecodedStep& step = trace_.steps[index];
      const Label& label = modelInfo_.labels[step.label];
      if (!isChannelFault(label) && !label.duplicate && !label.premature &&
          step.events.front().kind != EventKind::Fault)
        continue;
      faults.push_back(fmt::format("`{}`{} in step {}", step.action,
                                   isChannelFault(label) ? "" : " at " + quoteInstance(label.instance), index + 1));
    }
    if (!faults.empty())
      addDiagnostic(fmt::format("the run has {}: {}", formatCount(faults.size(), "fault"), formatShortList(faults)));
  }

  const ModelInfo& modelInfo_;
  const Violation& violation_;
  const DecodedTrace& trace_;
  FinalStateExplainer finalState_;
  Diagnostics diagnostics_;
};

}  // namespace

Diagnostics explainViolation(const ModelInfo& modelInfo, const Violation& violation, const DecodedTrace& trace) {
  return ViolationExplainer(modelInfo, violation, trace).explain();
}

}  // namespace protoreach
