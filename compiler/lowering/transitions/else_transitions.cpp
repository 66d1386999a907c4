#include "compiler/lowering/transitions/else_transitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace protoreach::lowering {
namespace {

/// The IR transitions of one instance, by the index of their clause.
using TransitionsByClause = std::map<Id, std::vector<ir::Transition*>>;

Value getStepCondition(const ir::Module& module, const ir::Transition& transition) {
  Value condition = transition.guard && (transition.successCondition || transition.abortCondition);
  for (std::optional<Id> region = transition.region; region; region = module.regions[*region].parent)
    condition = module.regions[*region].guard && condition;
  return condition;
}

/// Whether the steps of other instances can enable or disable `transition`.
bool dependsOnQueue(const ir::Transition& transition) {
  return std::ranges::any_of(
      transition.accesses, [](const ir::ResourceAccess& access) { return access.kind != ir::AccessKind::CallService; });
}

/// Returns whether the `else` clause `elseId` yields to a transition that depends on a queue.
bool restrictClause(LoweringContext& context, const model::Machine& machine, const TransitionsByClause& clauses,
                    Id elseId) {
  const std::vector<Id>& sources = machine.transitions[elseId].sources;
  const auto isSource = [&](Id state) { return std::ranges::binary_search(sources, state); };
  context.currentSpan = machine.transitions[elseId].span;
  Value isInhibited = false;
  bool hasQueueDependency = false;
  for (const auto& [id, transitions] : clauses) {
    if (id >= elseId || std::ranges::none_of(machine.transitions[id].sources, isSource)) continue;
    for (const ir::Transition* transition : transitions) {
      if (context.metadata.labels[transition->label.getConstant()].optional) continue;
      isInhibited = isInhibited || getStepCondition(context.module, *transition);
      hasQueueDependency = hasQueueDependency || dependsOnQueue(*transition);
    }
  }
  for (ir::Transition* transition : clauses.at(elseId)) transition->guard = transition->guard && !isInhibited;
  return hasQueueDependency;
}

}  // namespace

void restrictElseTransitions(LoweringContext& context) {
  std::map<Id, TransitionsByClause> clausesByInstance;
  for (ir::Transition& transition : context.module.transitions) {
    // Only `ignore` and late timeouts have computed labels, and neither has priority over an `else`.
    if (!transition.label.isConstant()) continue;
    const Label& label = context.metadata.labels[transition.label.getConstant()];
    if (label.kind != StepKind::Transition) continue;
    const model::Machine& machine = *context.instances[label.instance].machine;
    if (!getTimeoutPriority(machine.transitions[label.transition]))
      clausesByInstance[label.instance][label.transition].push_back(&transition);
  }
  std::set<std::string> restrictedMachines;
  for (const auto& [instance, clauses] : clausesByInstance) {
    const model::Machine& machine = *context.instances[instance].machine;
    for (const auto& [id, transitions] : clauses) {
      if (machine.transitions[id].isElse && restrictClause(context, machine, clauses, id))
        restrictedMachines.insert(machine.name);
    }
  }
  for (const std::string& name : restrictedMachines) {
    // An enqueue or dequeue of another instance can disable the `else`, which no resource access records.
    context.module.hasGlobalConstraint = true;
    context.metadata.methodRestrictions.push_back(fmt::format(
        "no partial-order reduction and no proof for longer queues, because an `else` of `{}` depends on a queue",
        name));
  }
}

}  // namespace protoreach::lowering
