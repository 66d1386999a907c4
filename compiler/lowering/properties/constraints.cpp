#include "compiler/lowering/properties/constraints.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/ir/evaluation.h"
#include "compiler/ir/expression/traversal.h"
#include "compiler/lowering/properties/checks.h"
#include "compiler/lowering/properties/property_read_set.h"

namespace protoreach::lowering {
namespace {

/// A condition that suffices to break a constraint. It is false in every reachable state, so a step has to test it only
/// if it writes one of `variables`.
struct ConstraintDisjunct {
  Value condition;
  std::set<Id> variables;
  Id finding = 0;
};

std::vector<Value> splitIntoDisjuncts(Value condition) {
  std::vector<Value> disjuncts;
  std::set<std::pair<const ir::Node*, bool>> visited;
  for (std::vector<std::pair<Value, bool>> pending{{condition, false}}; !pending.empty();) {
    const auto [value, isNegated] = pending.back();
    pending.pop_back();
    if (value.isConstant() || !visited.emplace(value.getNode(), isNegated).second) continue;
    if (value.is(ir::Op::Not)) {
      pending.emplace_back(value.getOperand(0), !isNegated);
    } else if (value.is(isNegated ? ir::Op::And : ir::Op::Or)) {
      pending.insert(pending.end(), {{value.getOperand(1), isNegated}, {value.getOperand(0), isNegated}});
    } else {
      disjuncts.push_back(isNegated ? !value : value);
    }
  }
  return disjuncts;
}

std::set<Id> collectVariables(Value value) {
  std::set<Id> variables;
  std::set<const ir::Node*> visited;
  ir::visitPostorder(
      value, [&](const ir::Node& node) { return visited.contains(&node); },
      [&](const ir::Node& node) {
        node.pool->chargeBudget(1);
        visited.insert(&node);
        if (node.op == ir::Op::Variable) variables.insert(ir::getVariableId(Value::fromNode(&node)));
      });
  return variables;
}

bool hasSingleOwner(const ir::Module& module, const std::set<Id>& variables) {
  const std::optional<Id> owner = module.variables[*variables.begin()].owner;
  return owner && std::ranges::all_of(variables, [&](Id id) { return module.variables[id].owner == owner; });
}

/// Makes `transition` abort where `isCut` holds, with the flags that a `cut` statement would give it. `serviceFlags`
/// are the flags `FlagKind::Moves` of the services.
void cutTransition(const LoweringContext& context, ir::Transition& transition, Value isCut,
                   const std::set<Id>& serviceFlags) {
  transition.abortCondition = transition.abortCondition || isCut;
  transition.cutCondition = transition.cutCondition || isCut;
  Value isRegular = false;
  for (ir::FlagPredicate& predicate : transition.flagPredicates) {
    for (auto& [flag, value] : predicate.flags) {
      if (flag == state_flag::regular) isRegular = value;
      if (serviceFlags.contains(flag)) value = value && !isCut;
    }
  }
  for (ir::FlagPredicate& predicate : transition.abortFlagPredicates)
    predicate.condition = predicate.condition && !isCut;
  if (context.options.checks.hasLivenessChecks())
    addFlagPredicate(transition.abortFlagPredicates, isRegular && isCut, {{state_flag::boundary, true}});
}

void applyDisjuncts(LoweringContext& context, const std::vector<ConstraintDisjunct>& disjuncts) {
  std::set<Id> serviceFlags;
  for (const Instance& instance : context.instances) {
    const std::optional<Id> flag = context.findFlag(FlagKind::Moves, instance.id);
    if (flag && instance.machine->service) serviceFlags.insert(*flag);
  }
  for (ir::Transition& transition : context.module.transitions) {
    context.module.pool->chargeBudget(disjuncts.size());
    ir::UpdateSubstitution substitution(transition.updates);
    Value breaksAny = false;
    for (const ConstraintDisjunct& disjunct : disjuncts) {
      const auto isRead = [&](const ir::Update& update) { return disjunct.variables.contains(update.variable); };
      if (std::ranges::none_of(transition.updates, isRead)) continue;
      const Value breaks = substitution.substitute(disjunct.condition);
      if (const Value isCut = transition.successCondition && breaks && !breaksAny; !isCut.isFalse())
        transition.aborts.push_back({isCut, disjunct.finding});
      breaksAny = breaksAny || breaks;
    }
    const Value isCut = transition.successCondition && breaksAny;
    if (isCut.isFalse()) continue;
    cutTransition(context, transition, isCut, serviceFlags);
    transition.successCondition = transition.successCondition && !breaksAny;
  }
}

}  // namespace

std::vector<Value> lowerConstraints(LoweringContext& context) {
  const ir::FullUnrollingScope unrolling(*context.module.pool);
  std::vector<Value> brokenConditions;
  std::vector<ConstraintDisjunct> disjuncts;
  for (const model::Constraint& constraint : context.model.constraints) {
    context.currentSpan = constraint.span;
    ExpressionLowering lowering(context, nullptr);
    const Value holds = lowering.evaluateScalar(constraint.condition);
    brokenConditions.push_back(lowering.notAborted && !holds);
    RegionBuilder region;
    reportAborts(lowering, region);
    context.addRegion(std::move(region));

    const Id finding = context.internFinding(
        {.kind = FindingKind::Cut,
         .span = constraint.span,
         .message = fmt::format("the model is cut here by the constraint `{}`", constraint.name)});
    // A count of messages may have folded to a constant for the allocated capacities, so the source is inspected.
    bool isGlobal = !lowering.aborts.empty() ||
                    computePropertyReadSet(context.model, {.condition = constraint.condition}).readsQueues;
    for (const Value condition : splitIntoDisjuncts(brokenConditions.back())) {
      disjuncts.push_back({condition, collectVariables(condition), finding});
      isGlobal = isGlobal || !hasSingleOwner(context.module, disjuncts.back().variables);
    }
    if (!isGlobal) continue;
    context.module.hasGlobalConstraint = true;
    context.metadata.methodRestrictions.push_back(
        fmt::format("no partial-order reduction and no proof for longer queues, because the constraint `{}` {}",
                    constraint.name, lowering.aborts.empty() ? "reads more than one instance" : "may fail"));
  }
  if (!disjuncts.empty()) applyDisjuncts(context, disjuncts);
  return brokenConditions;
}

}  // namespace protoreach::lowering
