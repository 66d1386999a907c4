#include "tests/reference/step_enumerator.h"

#include <algorithm>
#include <map>
#include <variant>

#include "tests/reference/execution.h"
#include "tests/reference/services.h"

namespace protoreach::reference {
namespace {

bool mentionsLocal(const model::Expr& expr, Id local) {
  return (expr.kind == model::ExprKind::Local && expr.id == local) ||
         std::ranges::any_of(expr.operands, [&](const model::Expr& operand) { return mentionsLocal(operand, local); });
}

bool containsMessage(const std::vector<model::MessageRef>& clauses, Id message) {
  return std::ranges::contains(clauses, message, &model::MessageRef::message);
}

/// A constraint that cannot be evaluated counts as true, like an invariant.
bool satisfiesConstraints(const System& system, const GlobalState& state, Locals& locals) {
  return std::ranges::all_of(system.model.constraints, [&](const model::Constraint& constraint) {
    try {
      return Evaluator(system, state, locals).evaluateCondition(constraint.condition);
    } catch (const RuntimeError&) {
      return true;
    }
  });
}

/// Applies a tick to `state`, and returns whether that changed it.
bool applyTick(const System& system, GlobalState& state) {
  bool hasChanged = false;
  for (ActorState& actor : state.actors) {
    for (std::vector<TimerState>& elements : actor.timers) {
      for (TimerState& timer : elements) {
        if (!timer || timer->latest == 0) continue;
        timer = model::Duration{std::max<std::int64_t>(timer->earliest - 1, 0), timer->latest - 1};
        hasChanged = true;
      }
    }
  }
  for (std::size_t queue = 0; queue < state.queues.size(); ++queue) {
    const std::optional<model::Duration>& delay = system.getChannel(queue).delay;
    for (Entry& entry : state.queues[queue]) {
      if (!delay || entry.age == delay->latest) continue;
      ++entry.age;
      hasChanged = true;
    }
  }
  return hasChanged;
}

struct Slot {
  std::size_t queue = 0;
  std::size_t index = 0;
};

class StepEnumerator {
 public:
  StepEnumerator(const System& system, const GlobalState& state, Locals& locals)
      : system_(system), state_(state), locals_(locals) {}

  EnabledSteps run() && {
    for (std::size_t actor = 0; actor < system_.actors.size(); ++actor) {
      if (system_.getMachine(actor).service) continue;
      for (const model::Transition* transition : getCurrentTransitions(actor)) addSpontaneousSteps(actor, *transition);
    }
    for (std::size_t queue = 0; queue < system_.queues.size(); ++queue) {
      addReceiveSteps(queue);
      for (std::size_t index = 0; index < state_.queues[queue].size(); ++index) addChannelFaultSteps({queue, index});
    }
    removeInhibitedElseSteps();
    addTickStep();
    addLateTimeoutSteps();
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::vector<const model::Transition*> getCurrentTransitions(std::size_t actor) const {
    std::vector<const model::Transition*> transitions;
    for (const model::Transition& transition : system_.getMachine(actor).transitions) {
      if (containsItem(transition.sources, state_.actors[actor].state)) transitions.push_back(&transition);
    }
    return transitions;
  }

  void addStep(Step step) {
    if (step.outcome == Outcome::Blocked) {
      result_.hasBlockedRegularStep |= step.regular;
      return;
    }
    if (step.hasUnmatchedEvent) step.outcome = Outcome::ServiceViolation;
    if (step.outcome == Outcome::Completed && !satisfiesConstraints(system_, step.next, locals_))
      step.outcome = Outcome::Cut;
    result_.hasUrgentStep |= step.regular && step.urgent;
    result_.steps.push_back(std::move(step));
  }

  void addFaultStep(Id fault, Step step) {
    if (const auto& limit = system_.model.faults[fault].limit) {
      if (state_.faults[fault] >= *limit) return;
      if (step.outcome == Outcome::Completed) ++step.next.faults[fault];
    }
    step.regular = false;
    step.fault = fault;
    addStep(std::move(step));
  }

  /// Calls `visit` for each assignment of the `for` variables for which `matchesTrigger` and the guard are true or
  /// raise an error. Its argument is `prefix` with `actor` as a further participant, and the outcome `Completed` or
  /// `Error`.
  void forEachMatch(std::size_t actor, const model::Transition& transition, const Step& prefix,
                    const std::function<bool(const Evaluator&)>& matchesTrigger,
                    const std::function<void(Step)>& visit) {
    const Evaluator evaluator(system_, state_, locals_, actor);
    const auto visitStep = [&](Outcome outcome, bool hasChoices) {
      Step step = prefix;
      step.outcome = outcome;
      step.regular &= !transition.may;
      step.participants.push_back({actor, &transition});
      if (hasChoices) {
        for (const model::Binder& binder : transition.binders)
          step.participants.back().choices.push_back(locals_[binder.local]);
      }
      visit(std::move(step));
    };
    const auto tryChoice = [&] {
      Outcome outcome = Outcome::Completed;
      try {
        if (!matchesTrigger(evaluator) || !evaluator.evaluateGuard(transition.guard)) return;
      } catch (const RuntimeError&) {
        outcome = Outcome::Error;
      }
      visitStep(outcome, true);
    };
    evaluator.forEachChoice(transition.binders, tryChoice, [&] { visitStep(Outcome::Error, false); });
  }

  /// Executes the transitions of the participants in order, on a copy of the state without the entry at `consumedSlot`.
  [[nodiscard]] Step executeStep(Step step, std::optional<Slot> consumedSlot) {
    step.next = state_;
    if (consumedSlot) {
      step.consumed = QueuedMessageId{consumedSlot->queue, getEntry(*consumedSlot).message};
      std::vector<Entry>& entries = step.next.queues[consumedSlot->queue];
      entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(consumedSlot->index));
    }
    for (const Participant& participant : step.participants) {
      step.actors.insert(participant.actor);
      if (participant.transition != nullptr && step.outcome == Outcome::Completed)
        execute(system_, locals_, participant.actor, *participant.transition, step);
    }
    return step;
  }

  /// Returns the steps, including blocked ones, of a transition whose trigger is no reception.
  std::vector<Step> computeSpontaneousSteps(std::size_t actor, const model::Transition& transition) {
    const auto* timerTimeout = std::get_if<model::TimerTimeout>(&transition.trigger);
    const auto* send = std::get_if<model::Send>(&transition.trigger);
    const bool isComputation = send != nullptr || std::holds_alternative<model::Interact>(transition.trigger) ||
                               std::holds_alternative<model::Tau>(transition.trigger);
    bool mustFire = false;
    const auto matchesTrigger = [&](const Evaluator& evaluator) {
      if (timerTimeout == nullptr) return true;
      mustFire = false;
      const model::TimerRef& reference = timerTimeout->timer;
      const TimerState& timer = state_.actors[actor].timers[reference.timer][evaluator.resolveTimerElement(reference)];
      mustFire = timer && timer->latest == 0;
      return timer && timer->earliest == 0;
    };
    std::vector<Step> steps;
    forEachMatch(actor, transition, {.urgent = isComputation}, matchesTrigger, [&](Step step) {
      step.urgent |= mustFire && step.participants[0].choices.size() == transition.binders.size();
      if (send != nullptr && step.outcome == Outcome::Completed &&
          system_.model.channels[send->channel].isRendezvous()) {
        steps.append_range(computeRendezvousSteps(*send, std::move(step)));
      } else {
        steps.push_back(executeStep(std::move(step), std::nullopt));
      }
    });
    return steps;
  }

  /// Extends `prefix`, whose participant is the sender, by each way in which the receiver accepts the message.
  std::vector<Step> computeRendezvousSteps(const model::Send& send, Step prefix) {
    const std::size_t sender = prefix.participants[0].actor;
    const Evaluator evaluator(system_, state_, locals_, sender);
    Entry entry{send.message, sender};
    std::size_t receiver = 0;
    try {
      entry.fields = evaluator.evaluateFields(send.arguments, system_.model.messages[send.message].fields);
      receiver = evaluator.resolvePeer(send.to).at(0);
    } catch (const RuntimeError&) {
      prefix.outcome = Outcome::Error;
      return {prefix};
    }
    prefix.entry = QueuedEntry{system_.findQueue(send.channel, sender, receiver), entry};
    std::vector<Step> steps;
    if (receiver != sender) steps = computeReceiveSteps(prefix, std::nullopt);
    prefix.outcome = Outcome::Blocked;
    if (std::ranges::none_of(steps, &Step::regular)) steps.push_back(prefix);
    return steps;
  }

  void addSpontaneousSteps(std::size_t actor, const model::Transition& transition) {
    if (std::holds_alternative<model::Receive>(transition.trigger)) return;
    const auto* timeout = std::get_if<model::Timeout>(&transition.trigger);
    const auto* fault = std::get_if<model::FaultTrigger>(&transition.trigger);
    for (Step& step : computeSpontaneousSteps(actor, transition)) {
      step.timeout = timeout != nullptr;
      if (fault != nullptr) {
        addFaultStep(fault->fault, std::move(step));
      } else if (step.timeout && timeout->priority && step.outcome != Outcome::Blocked) {
        lateTimeouts_.emplace_back(*timeout->priority, std::move(step));
      } else {
        addStep(std::move(step));
      }
    }
  }

  void removeInhibitedElseSteps() {
    const auto getTransition = [](const Step& step) {
      return step.participants.empty() ? nullptr : step.participants[0].transition;
    };
    // For each actor, its first transition with a regular step.
    std::map<std::size_t, const model::Transition*> firstEnabled;
    for (const Step& step : result_.steps) {
      if (!step.regular || getTransition(step) == nullptr) continue;
      const auto entry = firstEnabled.emplace(step.participants[0].actor, getTransition(step)).first;
      entry->second = std::min(entry->second, getTransition(step));
    }
    std::erase_if(result_.steps, [&](const Step& step) {
      if (getTransition(step) == nullptr || !getTransition(step)->isElse) return false;
      const auto first = firstEnabled.find(step.participants[0].actor);
      return first != firstEnabled.end() && first->second < getTransition(step);
    });
    result_.hasUrgentStep =
        std::ranges::any_of(result_.steps, [](const Step& step) { return step.regular && step.urgent; });
  }

  void addTickStep() {
    if (!system_.model.isTimed()) return;
    Step step{.next = state_, .tick = true};
    result_.tickChangesState = applyTick(system_, step.next);
    if (result_.tickChangesState && !result_.hasUrgentStep) addStep(std::move(step));
  }

  void addLateTimeoutSteps() {
    const bool hasNonTimeoutStep =
        std::ranges::any_of(result_.steps, [](const Step& step) { return step.regular && !step.timeout; });
    std::optional<std::int64_t> minPriority;
    for (const auto& [priority, step] : lateTimeouts_) {
      if (step.regular) minPriority = std::min(priority, minPriority.value_or(priority));
    }
    for (auto& [priority, step] : lateTimeouts_) {
      if (!hasNonTimeoutStep && priority <= minPriority.value_or(priority)) {
        addStep(std::move(step));
      } else if (system_.model.faults[model::prematureFault].declared) {
        addFaultStep(model::prematureFault, std::move(step));
      }
    }
  }

  [[nodiscard]] const Entry& getEntry(Slot slot) const { return state_.queues[slot.queue][slot.index]; }

  void addChannelFaultSteps(Slot slot) {
    const model::Channel& channel = system_.getChannel(slot.queue);
    const Entry& entry = getEntry(slot);
    if (channel.lossy) addFaultStep(model::lossFault, executeStep({.entry = QueuedEntry{slot.queue, entry}}, slot));
    if (channel.corrupting && entry.message != model::corruptMessage) {
      Step step{.next = state_, .entry = QueuedEntry{slot.queue, entry}};
      step.next.queues[slot.queue][slot.index] = {model::corruptMessage, entry.sender, {}, entry.age};
      addFaultStep(model::corruptionFault, std::move(step));
    }
  }

  /// Returns the steps, including blocked ones, that extend `prefix` by a reception of its entry; if there are none,
  /// the step of an `ignore` clause.
  std::vector<Step> computeReceiveSteps(const Step& prefix, std::optional<Slot> consumedSlot) {
    const std::size_t actor = system_.queues[prefix.entry->queue].receiver;
    const Entry& entry = prefix.entry->entry;
    const Actor& sender = system_.actors[entry.sender];
    std::vector<Step> steps;
    const auto addMatch = [&](Step step) { steps.push_back(executeStep(std::move(step), consumedSlot)); };
    for (const model::Transition* transition : getCurrentTransitions(actor)) {
      const auto* receive = std::get_if<model::Receive>(&transition->trigger);
      if (receive == nullptr || receive->message != entry.message) continue;
      if (receive->from && *receive->from != sender.machine) continue;
      const auto matchesTrigger = [&](const Evaluator& evaluator) {
        return evaluator.matches(receive->patterns, entry.fields) &&
               evaluator.matches(receive->fromIndex, {.number = sender.index});
      };
      forEachMatch(actor, *transition, prefix, matchesTrigger, addMatch);
    }
    if (steps.empty() && containsMessage(getControlState(actor).ignored, entry.message)) {
      Step step = prefix;
      step.participants.push_back({.actor = actor});
      addMatch(std::move(step));
    }
    return steps;
  }

  [[nodiscard]] const model::State& getControlState(std::size_t actor) const {
    return system_.getMachine(actor).states[state_.actors[actor].state];
  }

  void addReceiveSteps(std::size_t queue) {
    const model::Channel& channel = system_.getChannel(queue);
    const model::State& receiving = getControlState(system_.queues[queue].receiver);
    for (Slot slot{queue, 0}; slot.index < state_.queues[queue].size(); ++slot.index) {
      const Entry& entry = getEntry(slot);
      if (channel.delay && entry.age < channel.delay->earliest) continue;
      const Step prefix{.urgent = channel.delay && entry.age == channel.delay->latest,
                        .entry = QueuedEntry{queue, entry}};
      std::vector<Step> steps = computeReceiveSteps(prefix, slot);
      if (steps.empty()) {
        if (channel.ordering == model::Ordering::Pool || containsMessage(receiving.deferred, entry.message)) continue;
        if (hasReceiveTransition(queue)) result_.unspecifiedReception = true;
      }
      for (Step& step : steps) addStep(std::move(step));
      if (channel.duplicating) {
        for (Step& duplicate : computeReceiveSteps(prefix, std::nullopt))
          addFaultStep(model::duplicationFault, std::move(duplicate));
      }
      if (channel.ordering == model::Ordering::Fifo) return;
    }
  }

  [[nodiscard]] bool hasReceiveTransition(std::size_t queue) const {
    const std::size_t actor = system_.queues[queue].receiver;
    for (const model::Transition* transition : getCurrentTransitions(actor)) {
      const auto* receive = std::get_if<model::Receive>(&transition->trigger);
      if (receive == nullptr || !containsItem(system_.getChannel(queue).messages, receive->message)) continue;
      for (const std::size_t sender : system_.queues[queue].senders) {
        if (acceptsSender(actor, *transition, system_.actors[sender])) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool acceptsSender(std::size_t actor, const model::Transition& transition, const Actor& sender) const {
    const auto& receive = std::get<model::Receive>(transition.trigger);
    if (receive.from && *receive.from != sender.machine) return false;
    if (!receive.fromIndex.expected) return true;
    for (const model::Pattern& pattern : receive.patterns) {
      if (pattern.boundLocal && mentionsLocal(*receive.fromIndex.expected, *pattern.boundLocal)) return true;
    }
    const Evaluator evaluator(system_, state_, locals_, actor);
    bool isAccepted = false;
    evaluator.forEachChoice(
        transition.binders, [&] { isAccepted |= evaluator.matches(receive.fromIndex, {.number = sender.index}); },
        [&] { isAccepted = true; });
    return isAccepted;
  }

  const System& system_;
  const GlobalState& state_;
  Locals& locals_;
  EnabledSteps result_;
  /// The steps of late timeouts whose guards are true, with their priorities.
  std::vector<std::pair<std::int64_t, Step>> lateTimeouts_;
};

}  // namespace

std::vector<GlobalState> enumerateInitialStates(const System& system, Locals& locals) {
  std::vector<GlobalState> states(1);
  states[0].queues.resize(system.queues.size());
  states[0].faults.resize(system.model.faults.size());
  for (std::size_t actor = 0; actor < system.actors.size(); ++actor) {
    std::vector<ActorState> choices = system.getInitialActorStates(actor);
    if (system.getMachine(actor).nondeterministic) {
      if (closeUnderTau(system, locals, actor, choices) != Outcome::Completed) return {};
      choices = {ActorState{.configurations = choices}};
    }
    std::vector<GlobalState> extended;
    for (const GlobalState& state : states) {
      for (const ActorState& choice : choices) extended.emplace_back(state).actors.push_back(choice);
    }
    states = std::move(extended);
  }
  std::erase_if(states, [&](const GlobalState& state) { return !satisfiesConstraints(system, state, locals); });
  return states;
}

EnabledSteps enumerateSteps(const System& system, const GlobalState& state, Locals& locals) {
  return StepEnumerator(system, state, locals).run();
}

}  // namespace protoreach::reference
