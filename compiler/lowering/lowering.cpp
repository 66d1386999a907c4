#include "compiler/lowering/lowering.h"

#include <optional>
#include <set>
#include <utility>

#include "compiler/ir/access_sets.h"
#include "compiler/lowering/context/size_limits.h"
#include "compiler/lowering/explanations/explanation_emitter.h"
#include "compiler/lowering/initial_states.h"
#include "compiler/lowering/metadata.h"
#include "compiler/lowering/properties/checks.h"
#include "compiler/lowering/properties/constraints.h"
#include "compiler/lowering/properties/property_read_set.h"
#include "compiler/lowering/services/determinization.h"
#include "compiler/lowering/time/ticks.h"
#include "compiler/lowering/time/timers.h"
#include "compiler/lowering/transitions/else_transitions.h"
#include "compiler/lowering/transitions/transitions.h"
#include "compiler/lowering/values/enumerated_types.h"

namespace protoreach::lowering {
namespace {

/// The priorities of all late timeouts, in ascending order.
std::vector<std::int64_t> collectTimeoutPriorities(const model::Model& model) {
  std::set<std::int64_t> priorities;
  for (const model::Machine& machine : model.machines) {
    for (const model::Transition& transition : machine.transitions) {
      if (const auto priority = getTimeoutPriority(transition)) priorities.insert(*priority);
    }
  }
  return {priorities.begin(), priorities.end()};
}

void lowerTransitions(LoweringContext& context) {
  const std::vector<std::int64_t> priorities = collectTimeoutPriorities(context.model);
  context.hasLateTimeouts = !priorities.empty();
  std::vector<std::vector<RegionBuilder>> timeoutRegions(priorities.size());
  for (const Instance& instance : context.instances) {
    if (instance.machine->service) continue;
    lowerSpontaneousTransitions(context, instance);
    lowerRendezvous(context, instance);
    for (std::size_t index = 0; index < priorities.size(); ++index) {
      timeoutRegions[index].push_back(
          lowerLateTimeouts(context, instance, priorities[index], std::span(priorities).first(index)));
    }
  }
  // The queues are a worklist: lowering a reception may create further queues.
  for (std::size_t index = 0; index < context.queues.size();) {
    const Queue& queue = context.queues[index++];
    lowerReceptions(context, queue);
    lowerMediumFaults(context, queue);
  }
  if (context.isTimed) lowerTime(context);
  // Late timeouts read flags that all other transitions set.
  for (std::vector<RegionBuilder>& regions : timeoutRegions) {
    for (RegionBuilder& region : regions) context.addRegion(std::move(region));
  }
}

/// Returns nothing if a timer needs more than `timerLimits`, which it then raises. The range of a duration is known
/// only once its expression has been lowered.
std::optional<LoweredModel> lowerWithTimerLimits(const model::Model& model, const Options& options,
                                                 TimerLimitTable& timerLimits) {
  LoweringContext context(model, options);
  context.timerLimits = timerLimits;
  try {
    context.allocateStateVariables();
    allocateTimers(context);
    for (Instance& instance : context.instances) {
      if (instance.machine->nondeterministic) determinizeService(context, instance);
    }
    lowerTransitions(context);
    if (std::exchange(timerLimits, context.timerLimits) != context.timerLimits) return std::nullopt;
    restrictElseTransitions(context);
    lowerInitialStates(context, lowerConstraints(context));
    lowerChecks(context);
    explainDisabledTransitions(context);
  } catch (const ir::SizeLimitExceeded&) {
    throw makeCodeSizeError(context);
  }
  addSourceMetadata(context);
  for (const std::string& name : collectEnumeratedSymmetricTypes(model)) {
    context.metadata.methodRestrictions.push_back("no symmetry reduction for `" + name +
                                                  "`, because it is part of a composite element, index or domain");
  }
  for (std::size_t id = 0; ir::AccessSets& sets : ir::computeAccessSets(context.module)) {
    context.module.transitions[id++].accessSets = std::move(sets);
  }
  return std::move(static_cast<LoweredModel&>(context));
}

}  // namespace

LoweredModel lowerModel(const model::Model& model, const Options& options) {
  for (TimerLimitTable timerLimits = getInitialTimerLimits(model);;) {
    if (std::optional<LoweredModel> lowered = lowerWithTimerLimits(model, options, timerLimits))
      return *std::move(lowered);
  }
}

std::vector<PropertyInfo> describeProperties(const model::Model& model) {
  std::vector<PropertyInfo> properties;
  properties.reserve(model.properties.size() + model.temporalProperties.size());
  for (const model::Property& property : model.properties)
    properties.push_back({property.name, getCheck(property.kind), property.span});
  for (const model::TemporalProperty& property : model.temporalProperties)
    properties.push_back({property.name, Check::Temporal, property.span});
  return properties;
}

}  // namespace protoreach::lowering
