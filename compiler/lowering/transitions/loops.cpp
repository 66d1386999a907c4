#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/lowering/expressions/loop_lowering.h"
#include "compiler/lowering/transitions/transition_lowering.h"
#include "compiler/lowering/values/encoding.h"
#include "compiler/lowering/values/indexed_encoding.h"

namespace protoreach::lowering {

/// The parts of the state of a `TransitionLowering` that an iteration of a loop modifies, by their keys.
struct CarriedState {
  std::set<std::pair<Id, Id>> variables;
  std::set<std::pair<Id, Id>> timers;
  std::set<Id> controlStates;
  std::set<Id> configurationSets;
  std::set<Id> queues;
  bool hasRejection = false;

  bool operator==(const CarriedState&) const = default;
};

namespace {

const model::Type& getVariableType(const LoweringContext& context, std::pair<Id, Id> key) {
  return *context.instances[key.first].machine->variables[key.second].type;
}

/// A loop-carried variable with a large array or sequence, and its value at the start of an iteration.
struct ScratchVariable {
  std::pair<Id, Id> key;
  ScratchValue scratch;
  SymbolicValue value;
};

/// Repeats each element of `sends` for `iterationCount` iterations. More messages than their queues hold cannot remain.
std::vector<std::vector<Id>> repeatSends(const LoweringContext& context, const std::vector<std::vector<Id>>& sends,
                                         std::uint64_t iterationCount) {
  std::map<std::vector<Id>, std::uint64_t> counts;
  for (const std::vector<Id>& queues : sends) ++counts[queues];
  std::vector<std::vector<Id>> repeated;
  for (const auto& [queues, count] : counts) {
    std::uint64_t capacity = 0;
    for (const Id queue : queues) capacity += context.queues[queue].content.getCapacity();
    repeated.insert(repeated.end(), std::clamp<std::uint64_t>(capacity, 1, multiplyCounts(count, iterationCount)),
                    queues);
  }
  return repeated;
}

}  // namespace

void TransitionLowering::executeStatement(const model::For& loop, Span /*span*/) {
  const Domain domain = state_.evaluateDomain(loop.binder.domain);
  const auto summarize = [&] {
    return summarizeBody(context_->model, *context_->module.pool, *state_.instance->machine, loop.body);
  };
  const bool isUnrolled = shouldUnroll(state_, domain, summarize);
  const std::vector<DomainElement> elements =
      isUnrolled ? state_.enumerateDomain(domain) : std::vector<DomainElement>();
  const bool isSymmetric = state_.isSymmetric(loop.binder.local);
  const Value notAbortedBefore = state_.notAborted;
  const std::size_t abortCountBefore = state_.aborts.size();
  if (isUnrolled) {
    const std::uint64_t savedFactor =
        std::exchange(state_.unrollFactor, multiplyCounts(state_.unrollFactor, elements.size()));
    for (const DomainElement& element : elements) {
      if (isSymmetric) state_.notAborted = notAbortedBefore;
      state_.locals[loop.binder.local] = element.value;
      executeIf(element.isMember, [&] { execute(loop.body); });
    }
    state_.unrollFactor = savedFactor;
  } else {
    // Whatever is not carried keeps its value from before the loop, so a wider set may let the body modify more.
    for (CarriedState carried; !tryExecuteLoop(loop, domain, carried);) {
    }
  }
  if (!isSymmetric) return;

  // All iterations ran independently of each other's aborts. The abort with the highest precedence takes effect.
  std::multimap<Abort::Kind, Abort> byPrecedence;
  for (const Abort& abort : std::span(state_.aborts).subspan(abortCountBefore)) byPrecedence.emplace(abort.kind, abort);
  state_.aborts.resize(abortCountBefore);
  state_.notAborted = notAbortedBefore;
  for (auto& [kind, abort] : byPrecedence) {
    abort.condition = abort.condition && state_.notAborted;
    state_.notAborted = state_.notAborted && !abort.condition;
    state_.aborts.push_back(abort);
  }
}

void TransitionLowering::forEachCarriedScalar(const CarriedState& carried,
                                              const std::function<void(Value&, Interval)>& visit) {
  const auto visitAll = [&](std::vector<Value> scalars, const std::vector<std::int64_t>& maxValues) {
    for (std::size_t index = 0; index < scalars.size(); ++index) visit(scalars[index], {0, maxValues[index]});
    return scalars;
  };
  for (const auto& key : carried.variables) {
    const model::Type& type = getVariableType(*context_, key);
    if (hasLargeAggregate(*context_->module.pool, type)) continue;
    const std::vector<Value> scalars =
        encodeValue(state_.readVariable(context_->instances[key.first], key.second), type);
    state_.assignedValues[key] = decodeValue(visitAll(scalars, getScalarLimits(type)), type);
  }
  for (const auto& key : carried.timers) {
    const TimerState& variables = context_->instances[key.first].timers[key.second];
    TimerState& timer = state_.assignedTimers.try_emplace(key, variables).first->second;
    visit(timer.isRunning, variables.isRunning.getInterval());
    visit(timer.latest, variables.latest.getInterval());
    if (variables.earliest == variables.latest) {
      timer.earliest = timer.latest;
    } else {
      visit(timer.earliest, variables.earliest.getInterval());
    }
  }
  for (const Id id : carried.controlStates)
    visit(getControlState(context_->instances[id]), context_->instances[id].controlState.getInterval());
  for (const Id id : carried.configurationSets) {
    const Value variable = context_->instances[id].configurationSet;
    visit(configurationSets_.try_emplace(id, variable).first->second, variable.getInterval());
  }
  for (const Id id : carried.queues) {
    QueueContent& content = getQueueContent(context_->queues[id]);
    content.setScalars(visitAll(content.getScalars(), content.getMaxValues()));
  }
  if (carried.hasRejection) visit(isRejected_, {0, 1});
}

void TransitionLowering::addModifiedState(TransitionLowering start, CarriedState& carried) const {
  for (const auto& [key, value] : state_.assignedValues) {
    if (!value.isIdenticalTo(start.state_.readVariable(context_->instances[key.first], key.second)))
      carried.variables.insert(key);
  }
  for (const auto& [key, timer] : state_.assignedTimers) {
    const TimerState& old =
        start.state_.assignedTimers.try_emplace(key, context_->instances[key.first].timers[key.second]).first->second;
    if (timer.isRunning != old.isRunning || timer.earliest != old.earliest || timer.latest != old.latest)
      carried.timers.insert(key);
  }
  for (const auto& [id, state] : controlStates_) {
    if (state != start.getControlState(context_->instances[id])) carried.controlStates.insert(id);
  }
  for (const auto& [id, set] : configurationSets_) {
    if (set != start.configurationSets_.try_emplace(id, context_->instances[id].configurationSet).first->second)
      carried.configurationSets.insert(id);
  }
  for (const auto& [id, content] : queues_) {
    if (content.getScalars() != start.getQueueContent(context_->queues[id]).getScalars()) carried.queues.insert(id);
  }
  carried.hasRejection = carried.hasRejection || isRejected_ != start.isRejected_;
}

void TransitionLowering::forEachEffectCondition(const std::function<void(Value&)>& visit) {
  for (ir::ResourceAccess& access : accesses_) visit(access.condition);
  for (ir::FindingPredicate& rejection : rejections_) visit(rejection.condition);
  for (ir::FindingPredicate& drop : drops_) visit(drop.condition);
  for (ir::FlagValue& flag : serviceFlags_) visit(flag.value);
  for (auto& [service, isCalled] : calledServices_) visit(isCalled);
}

bool TransitionLowering::tryExecuteLoop(const model::For& loop, const Domain& domain, CarriedState& carried) {
  ir::ExpressionPool& pool = *context_->module.pool;
  // `body` starts without effects, so that those of an iteration can be accumulated.
  TransitionLowering body = *this;
  body.accesses_ = {};
  body.rejections_ = body.drops_ = {};
  body.serviceFlags_ = {};
  body.calledServices_ = {};
  body.effectSummary_.sends = {};
  body.guard_ = true;
  body.jumped_ = false;
  LoopLowering lowering(body.state_, loop.binder.local, domain);
  ir::LoopBuilder& builder = lowering.builder;

  std::vector<Value> variables;
  body.forEachCarriedScalar(carried, [&](Value& scalar, Interval interval) {
    scalar = variables.emplace_back(builder.addVariable(scalar, interval));
  });
  std::vector<ScratchVariable> scratchVariables;
  for (const auto& key : carried.variables) {
    if (!hasLargeAggregate(pool, getVariableType(*context_, key))) continue;
    const ScratchValue scratch(pool, getVariableType(*context_, key));
    builder.loop.initialStores.append_range(
        scratch.storeAll(state_.readVariable(context_->instances[key.first], key.second)));
    scratchVariables.push_back({key, scratch, body.state_.assignedValues[key] = scratch.load(builder.getIndex())});
  }

  TransitionLowering start = body;
  body.execute(loop.body);
  const CarriedState assumed = carried;
  body.addModifiedState(std::move(start), carried);
  if (carried != assumed) return false;

  auto variable = variables.begin();
  body.forEachCarriedScalar(carried, [&](Value& scalar, Interval) { builder.setNextValue(*variable++, scalar); });
  for (const auto& [key, scratch, value] : scratchVariables)
    builder.loop.stores.append_range(scratch.storeChanges(value, body.state_.assignedValues.at(key)));
  body.forEachEffectCondition([&](Value& condition) { condition = builder.addDisjunction(condition); });
  const Value jumps = builder.addDisjunction(body.jumped_);
  const Value isDiscarded = builder.addDisjunction(!body.guard_);
  const Value loopNode =
      lowering.finish(!body.jumped_ && (state_.isSymmetric(loop.binder.local) || body.state_.notAborted));

  variable = variables.begin();
  body.forEachCarriedScalar(carried, [&](Value& scalar, Interval) { scalar = builder.getResult(*variable++); });
  for (const auto& [key, scratch, value] : scratchVariables) body.state_.assignedValues[key] = scratch.load(loopNode);
  body.forEachEffectCondition([&](Value& condition) { condition = lowering.hasHeld(condition); });
  body.guard_ = guard_ && !lowering.hasHeld(isDiscarded);
  body.jumped_ = jumped_ || lowering.hasHeld(jumps);
  body.state_.pathCondition = state_.pathCondition && !lowering.hasHeld(jumps);

  for (ir::ResourceAccess& access : body.accesses_) access.isInLoop = true;
  body.accesses_.insert_range(body.accesses_.begin(), accesses_);
  body.rejections_.insert_range(body.rejections_.begin(), rejections_);
  body.drops_.insert_range(body.drops_.begin(), drops_);
  body.serviceFlags_.insert_range(body.serviceFlags_.begin(), serviceFlags_);
  for (const auto& [service, isCalled] : calledServices_)
    body.calledServices_[service] = isCalled || body.calledServices_[service];
  body.effectSummary_.sends = repeatSends(*context_, body.effectSummary_.sends, domain.getCount().getMax());
  body.effectSummary_.sends.insert_range(body.effectSummary_.sends.begin(), effectSummary_.sends);
  *this = body;
  return true;
}

}  // namespace protoreach::lowering
