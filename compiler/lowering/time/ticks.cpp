#include "compiler/lowering/time/ticks.h"

#include <algorithm>
#include <memory>

#include "compiler/lowering/time/timers.h"
#include "runtime/program/metadata/time_info.h"

namespace protoreach::lowering {
namespace {

/// Returns the updates that decrement every countdown which is above 0.
std::vector<ir::Update> collectTickUpdates(const LoweringContext& context) {
  std::vector<ir::Update> updates;
  const auto addUpdate = [&](Value variable, Value value) {
    updates.push_back({ir::getVariableId(variable), assume(value, variable.getInterval())});
  };
  for (const Instance& instance : context.instances) {
    for (const TimerState& timer : instance.timers) {
      addUpdate(timer.latest, max(timer.latest - 1, 0));
      if (timer.earliest != timer.latest) addUpdate(timer.earliest, max(timer.earliest - 1, 0));
    }
  }
  for (const Queue& queue : context.queues) {
    if (!queue.channel->delay) continue;
    // An unused slot is 0 and stays so. The countdown is the last sort key, so a multiset stays sorted.
    const PackedList& countdowns = queue.content.getWordLists().back();
    for (std::int64_t position = 0; const Value limb : countdowns.limbs) {
      Value decrement = 0;
      for (; position < queue.content.getCapacity() && countdowns.locateSlot(position).limb == limb; ++position) {
        const Value unit = Value(1) << countdowns.locateSlot(position).shift;
        decrement = decrement | select(equal(countdowns.getElement(position), 0), 0, unit);
      }
      addUpdate(limb, limb - decrement);
    }
  }
  return updates;
}

/// The first declaration that makes `model` timed.
Span findTimeDeclaration(const model::Model& model) {
  for (const model::Machine& machine : model.machines) {
    if (!machine.timers.empty()) return machine.timers.front().span;
  }
  return std::ranges::find_if(model.channels, [](const model::Channel& channel) { return channel.delay.has_value(); })
      ->span;
}

void lowerTimelockCheck(LoweringContext& context, Value isTickPrevented, Span span) {
  if (!context.options.checks.has(Check::Timelock)) return;
  const Id flag = context.getFlag(FlagKind::TickNotPrevented);
  addFlagPredicate(context.module.livenessPredicates, !isTickPrevented, {{flag, true}});
  context.metadata.livenessConditions.push_back({.check = Check::Timelock,
                                                 .satisfyingFlags = {flag},
                                                 .span = span,
                                                 .message = "urgent steps repeat for ever, and time stands still",
                                                 .undecidedMessage = "an urgent step still keeps time from passing"});
}

void annotateTimers(LoweringContext& context, const Instance& instance) {
  RegionBuilder region;
  for (Id slot = 0; const TimerState& timer : instance.timers) {
    region.addAnnotation(context.createAnnotation(timer.isRunning,
                                                  {.kind = AnnotationKind::RunningTimer,
                                                   .instance = instance.id,
                                                   .item = slot++,
                                                   .types = {getIntegerType(), getIntegerType()}},
                                                  {timer.earliest, timer.latest}));
  }
  context.addRegion(std::move(region));
}

void describeDurations(const LoweringContext& context, TimeInfo& time) {
  const auto getDelay = [](const model::Channel& channel) {
    return channel.delay.transform([](model::Duration delay) { return TickRange{delay.earliest, delay.latest}; });
  };
  for (const model::Machine& machine : context.model.machines) time.timerNames.push_back(getTimerNames(machine));
  for (const model::Channel& channel : context.model.channels) time.channelDelays.push_back(getDelay(channel));
}

}  // namespace

void lowerTime(LoweringContext& context) {
  const Span span = context.currentSpan = findTimeDeclaration(context.model);
  TimeInfo time{.tickLabel = context.addLabel({.kind = StepKind::Tick, .span = span}),
                .instanceStepFlag = context.getFlag(FlagKind::InstanceStep),
                .urgentStepFlag = context.getFlag(FlagKind::PreventsTick)};
  describeDurations(context, time);

  ir::Transition tick{.label = time.tickLabel, .updates = collectTickUpdates(context)};
  Value changesState = false;
  for (const ir::Update& update : tick.updates) {
    const std::int64_t maxValue = context.module.variables[update.variable].maxValue;
    changesState = changesState || !equal(context.module.pool->createVariable(update.variable, maxValue), 0);
  }
  const Value hasUrgentStep = context.testFlag(time.urgentStepFlag);
  tick.guard = changesState && !hasUrgentStep;
  addFlagPredicate(tick.flagPredicates, true, {{state_flag::regular, true}, {context.getFlag(FlagKind::Urgent), true}});
  RegionBuilder region;
  region.addTransition(std::move(tick));
  context.addRegion(std::move(region));

  lowerTimelockCheck(context, changesState && hasUrgentStep, span);
  for (const Instance& instance : context.instances) annotateTimers(context, instance);
  context.metadata.time = std::make_shared<const TimeInfo>(std::move(time));
  context.metadata.methodRestrictions.emplace_back(
      "timers and `delay` switch off partial-order reduction and the proofs for every bound");
}

}  // namespace protoreach::lowering
