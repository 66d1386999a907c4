#include "compiler/lowering/transitions/transitions.h"

#include "compiler/lowering/time/timers.h"
#include "compiler/lowering/transitions/parameters.h"

namespace protoreach::lowering {
namespace {

/// Adds a transition for each combination of `for` values of clause `id`, which consumes no message. `complete` builds
/// it from the executed clause.
void addChoices(LoweringContext& context, const Instance& instance, Id id, RegionsByState& regions,
                const std::function<ir::Transition(TransitionLowering&, Label)>& complete) {
  const model::Transition& transition = instance.machine->transitions[id];
  context.currentSpan = transition.span;
  const auto* fault = std::get_if<model::FaultTrigger>(&transition.trigger);
  const auto* timeout = std::get_if<model::TimerTimeout>(&transition.trigger);
  ExpressionLowering start(context, &instance);
  if (fault != nullptr) start.pathCondition = context.isFaultAllowed(fault->fault);
  start.evaluationGuard = isInStates(instance.controlState, transition.sources);
  const auto lowerChoice = [&](ExpressionLowering& state, const std::string& choices) -> std::optional<ir::Transition> {
    const TimerMatch timer = timeout != nullptr ? matchTimeout(state, timeout->timer) : TimerMatch();
    state.requireGuard(transition.guard);
    TransitionLowering lowering(std::move(state));
    if (lowering.getGuard().isFalse()) return std::nullopt;
    if (fault != nullptr) lowering.countFault(fault->fault);
    if (timeout != nullptr) lowering.fireTimer(timer, transition.triggerSpan);
    lowering.execute(transition);
    const Label label{.instance = instance.id,
                      .transition = id,
                      .span = transition.triggerSpan,
                      .choices = choices,
                      .optional = transition.may || fault != nullptr};
    return complete(lowering, label);
  };
  const auto addTransition = [&](std::optional<ir::Transition> step) {
    if (step) regions.getRegion(transition.sources).addTransition(*std::move(step));
  };
  if (shouldUseParameter(start, transition))
    return addTransition(lowerWithParameter(start, transition.binders, lowerChoice));
  forEachChoice(start, transition.binders, [&](ExpressionLowering& state, const std::string& choices) {
    addTransition(lowerChoice(state, choices));
  });
}

}  // namespace

Id addStepLabel(LoweringContext& context, Label label, const TransitionLowering& lowering,
                std::optional<Id> consumedMessage) {
  if (!label.optional && context.options.checks.hasLivenessChecks()) {
    // A summary describes one instance. Without one, the ranking function makes no claim about the step.
    if (label.receiver) {
      label.flags.push_back(context.getFlag(FlagKind::Moves, label.receiver->instance));
    } else {
      context.effectSummaries.emplace(context.metadata.labels.size(), lowering.getEffectSummary());
    }
    label.flags.push_back(context.getFlag(FlagKind::Moves, label.instance));
    if (consumedMessage) label.flags.push_back(context.getFlag(FlagKind::Read, *label.queue, *consumedMessage));
  }
  return context.addLabel(std::move(label));
}

void lowerSpontaneousTransitions(LoweringContext& context, const Instance& instance) {
  RegionsByState regions(instance);
  for (Id id = 0; id < instance.machine->transitions.size(); ++id) {
    const model::Transition& transition = instance.machine->transitions[id];
    if (std::holds_alternative<model::Receive>(transition.trigger) || getTimeoutPriority(transition)) continue;
    if (isRendezvousSend(context.model, transition)) continue;
    addChoices(context, instance, id, regions, [&](TransitionLowering& lowering, const Label& label) {
      return lowering.buildTransition({.label = addStepLabel(context, label, lowering),
                                       .isRegular = !label.optional,
                                       .isUrgent = !std::holds_alternative<model::Timeout>(transition.trigger)});
    });
  }
  context.addRegion(regions.build(true));
}

RegionBuilder lowerLateTimeouts(LoweringContext& context, const Instance& instance, std::int64_t priority,
                                std::span<const std::int64_t> lowerPriorities) {
  Value isInhibited = context.testFlag(context.getFlag(FlagKind::Urgent));
  for (const std::int64_t lowerPriority : lowerPriorities)
    isInhibited = isInhibited || context.testFlag(context.getFlag(FlagKind::TimeoutEnabled, lowerPriority));
  const Value premature =
      context.model.faults[model::prematureFault].declared && context.isFaultAllowed(model::prematureFault);

  RegionsByState regions(instance);
  for (Id id = 0; id < instance.machine->transitions.size(); ++id) {
    if (getTimeoutPriority(instance.machine->transitions[id]) != priority) continue;
    addChoices(context, instance, id, regions, [&](TransitionLowering& lowering, Label label) {
      TransitionAttributes attributes{.label = addStepLabel(context, label, lowering),
                                      .isRegular = !label.optional && !isInhibited,
                                      .isUrgent = false};
      Value& inhibitedCondition = context.inhibitedTimeouts[{instance.id, id}];
      const Value isInSource = isInStates(instance.controlState, instance.machine->transitions[id].sources);
      inhibitedCondition = inhibitedCondition || (isInSource && lowering.getGuard() && isInhibited);
      if (!label.optional) attributes.enabledFlag = context.getFlag(FlagKind::TimeoutEnabled, priority);
      if (!premature.isFalse()) {
        lowering.countFault(model::prematureFault, isInhibited);
        label.optional = label.premature = true;
        attributes.label = select(isInhibited, addStepLabel(context, label, lowering), attributes.label);
      }
      return lowering.buildTransition(attributes);
    });
  }
  // Whatever inhibits this priority inhibits the higher ones too, so an inhibited timeout need not set its flag.
  return regions.build(!isInhibited || premature);
}

void lowerMediumFaults(LoweringContext& context, const Queue& queue) {
  const model::Channel& channel = *queue.channel;
  if (!channel.lossy && !channel.corrupting) return;
  context.currentSpan = channel.span;
  for (std::int64_t position = 0; position < queue.content.getCapacity(); ++position) {
    RegionBuilder region(queue.content.isDistinct(position));
    const auto addFault = [&](StepKind kind, Id fault, Value applies) {
      ExpressionLowering start(context, &context.instances[queue.receiver]);
      start.pathCondition = applies && context.isFaultAllowed(fault);
      if (start.pathCondition.isFalse()) return;
      TransitionLowering lowering(std::move(start));
      kind == StepKind::Loss ? lowering.consume(queue, position) : lowering.corrupt(queue, position);
      lowering.countFault(fault);
      const Label label{.kind = kind,
                        .instance = queue.receiver,
                        .span = channel.span,
                        .queue = queue.id,
                        .position = static_cast<Id>(position),
                        .optional = true};
      region.addTransition(lowering.buildTransition({.label = addStepLabel(context, label, lowering)}));
    };
    addFault(StepKind::Loss, model::lossFault, channel.lossy);
    addFault(StepKind::Corruption, model::corruptionFault,
             channel.corrupting && !queue.format->isMessage(queue.content.getEntry(position), model::corruptMessage));
    context.addRegion(std::move(region));
  }
}

}  // namespace protoreach::lowering
