#include "compiler/lowering/time/timers.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/lowering/transitions/transition_lowering.h"
#include "runtime/types/format.h"

namespace protoreach::lowering {
namespace {

std::uint64_t countTimerElements(const model::Timer& timer) { return timer.index ? timer.index->count() : 1; }

const TimerState& readTimer(const ExpressionLowering& state, const Instance& owner, Id slot) {
  const auto found = state.assignedTimers.find({owner.id, slot});
  return found != state.assignedTimers.end() ? found->second : owner.timers[slot];
}

/// Evaluates and checks the index of `reference`, and returns it relative to the first element.
Value evaluateTimerOrdinal(ExpressionLowering& state, const model::TimerRef& reference) {
  if (!reference.index) return 0;
  return state.evaluateOrdinal(*reference.index, *state.instance->machine->timers[reference.timer].index);
}

/// Calls `visit(slot, isSelected)` for each slot of `timer` that `ordinal` may select.
void forEachTimerSlot(const ExpressionLowering& state, Id timer, Value ordinal, const auto& visit) {
  const model::Machine& machine = *state.instance->machine;
  const Id firstSlot = getFirstTimerSlot(machine, timer);
  const auto [first, last] = getPossibleIndexes(ordinal, countTimerElements(machine.timers[timer]));
  for (std::int64_t index = first; index <= last; ++index) {
    state.context->module.pool->chargeBudget(4);
    visit(firstSlot + static_cast<Id>(index), equal(ordinal, index));
  }
}

/// Sets the element `ordinal` of `timer` to `newState`, and annotates that with `kind`.
void assignTimer(ExpressionLowering& state, Id timer, Value ordinal, const TimerState& newState, AnnotationKind kind,
                 Span span) {
  forEachTimerSlot(state, timer, ordinal, [&](Id slot, Value isSelected) {
    const TimerState oldState = readTimer(state, *state.instance, slot);
    AnnotationInfo topic{.kind = kind, .instance = state.instance->id, .item = slot, .span = span};
    if (kind == AnnotationKind::TimerStarted) {
      topic.types = {getIntegerType(), getIntegerType()};
      state.emitAnnotation(isSelected, std::move(topic), {newState.earliest, newState.latest});
    } else {
      state.emitAnnotation(isSelected && oldState.isRunning, std::move(topic));
    }
    const Value condition = state.pathCondition && isSelected;
    state.assignedTimers[{state.instance->id, slot}] = {select(condition, newState.isRunning, oldState.isRunning),
                                                        select(condition, newState.earliest, oldState.earliest),
                                                        select(condition, newState.latest, oldState.latest)};
  });
}

}  // namespace

Id getFirstTimerSlot(const model::Machine& machine, Id timer) {
  std::uint64_t slot = 0;
  for (Id earlier = 0; earlier < timer; ++earlier) slot += countTimerElements(machine.timers[earlier]);
  return static_cast<Id>(slot);
}

std::vector<std::string> getTimerNames(const model::Machine& machine) {
  std::vector<std::string> names;
  for (const model::Timer& timer : machine.timers) {
    if (!timer.index) names.push_back(timer.name);
    for (std::uint64_t ordinal = 0; timer.index && ordinal < timer.index->count(); ++ordinal) {
      const model::Value index{.number = timer.index->low + static_cast<std::int64_t>(ordinal)};
      names.push_back(fmt::format("{}[{}]", timer.name, model::format(index, *timer.index)));
    }
  }
  return names;
}

TimerLimitTable getInitialTimerLimits(const model::Model& model) {
  TimerLimitTable table;
  for (const model::Machine& machine : model.machines) {
    std::vector<TimerLimits>& machineLimits = table.emplace_back();
    for (const model::Timer& timer : machine.timers) {
      TimerLimits& limits = machineLimits.emplace_back();
      for (const auto [earliest, latest] : timer.initial) {
        limits.maxDuration = std::max(limits.maxDuration, latest);
        limits.hasRange = limits.hasRange || earliest != latest;
      }
    }
  }
  return table;
}

void allocateTimers(LoweringContext& context) {
  for (Instance& instance : context.instances) {
    const std::size_t ordinal = instance.id - context.firstInstances[instance.machineId];
    for (Id id = 0; id < instance.machine->timers.size(); ++id) {
      const model::Timer& timer = instance.machine->timers[id];
      const TimerLimits limits = context.timerLimits[instance.machineId][id];
      const model::Duration initial = timer.initial.empty() ? model::Duration() : timer.initial[ordinal];
      for (std::uint64_t element = 0; element < countTimerElements(timer); ++element) {
        const auto addVariable = [&](std::string_view part, std::int64_t maxValue, std::int64_t initialValue) {
          const std::string name = fmt::format("{}.{}{}.{}", context.metadata.instances[instance.id].name, timer.name,
                                               timer.index ? fmt::format(".{}", element) : "", part);
          return context.addStateVariable({.name = name,
                                           .maxValue = maxValue,
                                           .initialValue = initialValue,
                                           .layoutGroup = instance.id,
                                           .owner = instance.id},
                                          timer.span);
        };
        TimerState& state = instance.timers.emplace_back();
        state.isRunning = addVariable("running", 1, timer.initial.empty() ? 0 : 1);
        state.latest = addVariable("latest", limits.maxDuration, initial.latest);
        state.earliest = limits.hasRange ? addVariable("earliest", limits.maxDuration, initial.earliest) : state.latest;
      }
    }
  }
}

SymbolicValue evaluateRunning(const ExpressionLowering& state, const Instance& owner, Id timer) {
  const model::Timer& declaration = owner.machine->timers[timer];
  const Id firstSlot = getFirstTimerSlot(*owner.machine, timer);
  if (!declaration.index) return readTimer(state, owner, firstSlot).isRunning;
  state.context->module.pool->chargeBudget(countTimerElements(declaration) / 4);
  std::vector<SymbolicValue> elements;
  elements.reserve(countTimerElements(declaration));
  for (Id element = 0; element < countTimerElements(declaration); ++element)
    elements.emplace_back(readTimer(state, owner, firstSlot + element).isRunning);
  return SymbolicValue::makeArray(std::move(elements));
}

TimerMatch matchTimeout(ExpressionLowering& state, const model::TimerRef& reference) {
  TimerMatch match{.timer = reference.timer, .ordinal = evaluateTimerOrdinal(state, reference), .mustFire = false};
  Value mayFire = false;
  forEachTimerSlot(state, match.timer, match.ordinal, [&](Id slot, Value isSelected) {
    const TimerState& timer = readTimer(state, *state.instance, slot);
    mayFire = mayFire || (isSelected && timer.isRunning && equal(timer.earliest, 0));
    match.mustFire = match.mustFire || (isSelected && equal(timer.latest, 0));
  });
  match.mustFire = match.mustFire && state.notAborted;
  state.pathCondition = state.pathCondition && mayFire;
  return match;
}

void TransitionLowering::fireTimer(const TimerMatch& match, Span span) {
  preventsTick_ = match.mustFire;
  assignTimer(state_, match.timer, match.ordinal, {}, AnnotationKind::TimerFired, span);
}

void TransitionLowering::executeStatement(const model::StopTimer& stop, Span span) {
  assignTimer(state_, stop.timer.timer, evaluateTimerOrdinal(state_, stop.timer), {}, AnnotationKind::TimerStopped,
              span);
}

void TransitionLowering::executeStatement(const model::StartTimer& start, Span span) {
  const Value ordinal = evaluateTimerOrdinal(state_, start.timer);
  const Value earliest = state_.evaluateScalar(start.earliest);
  const Value latest = start.latest ? state_.evaluateScalar(*start.latest) : earliest;
  const auto addError = [&](Value condition, Value failingValue, Span location, const char* message) {
    state_.emitAnnotation(condition,
                          {.kind = AnnotationKind::FailingValue, .span = location, .types = {getIntegerType()}},
                          {failingValue});
    state_.addAbort(condition, Abort::Kind::RuntimeError,
                    {.check = Check::RuntimeError, .span = location, .message = message});
  };
  addError(less(earliest, 0), earliest, start.earliest.span, "the duration is negative");
  if (start.latest)
    addError(less(latest, earliest), latest, start.latest->span, "the range of durations ends before it begins");
  state_.addAbort(less(maxDuration, latest), Abort::Kind::Undetermined,
                  {.kind = FindingKind::Overflow, .span = span, .message = "this duration needs more than 62 bits"});
  if (state_.getActiveCondition().isFalse()) return;

  TimerLimits& limits = context_->timerLimits[state_.instance->machineId][start.timer.timer];
  limits.maxDuration = std::clamp(latest.getMax(), limits.maxDuration, std::max(limits.maxDuration, maxDuration));
  limits.hasRange = limits.hasRange || earliest != latest;
  const Interval range{0, limits.maxDuration};
  assignTimer(state_, start.timer.timer, ordinal, {true, assume(earliest, range), assume(latest, range)},
              AnnotationKind::TimerStarted, span);
}

}  // namespace protoreach::lowering
