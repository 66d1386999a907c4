#include "compiler/lowering/transitions/transition_lowering.h"

#include <ranges>

#include "compiler/lowering/values/indexed_encoding.h"

namespace protoreach::lowering {

TransitionLowering::TransitionLowering(ExpressionLowering matched)
    : state_(std::move(matched)),
      context_(state_.context),
      guard_(state_.pathCondition || !state_.notAborted),
      entityId_(state_.instance->id) {
  // The rest of the transition is relative to `guard_`, so the path condition starts as true.
  state_.pathCondition = !state_.pathCondition.isFalse();
  state_.evaluationGuard = state_.evaluationGuard && guard_;
}

QueueContent& TransitionLowering::getQueueContent(const Queue& queue) {
  return queues_.try_emplace(queue.id, queue.content).first->second;
}

Value& TransitionLowering::getControlState(const Instance& instance) {
  return controlStates_.try_emplace(instance.id, instance.controlState).first->second;
}

void TransitionLowering::recordAccess(ir::AccessKind kind, Id resource, Value condition) {
  const Value accessCondition = state_.getActiveCondition() && condition;
  if (!accessCondition.isFalse()) accesses_.push_back({accessCondition, kind, entityId_, resource});
}

void TransitionLowering::consume(const Queue& queue, std::int64_t position) {
  recordAccess(ir::AccessKind::Dequeue, queue.id);
  dequeues_ = true;
  preventsTick_ = queue.format->hasMaximumAge(queue.content.getEntry(position));
  getQueueContent(queue).remove(position, true);
}

void TransitionLowering::corrupt(const Queue& queue, std::int64_t position) {
  recordAccess(ir::AccessKind::Dequeue, queue.id);
  dequeues_ = true;
  const EntryWords oldEntry = queue.content.getEntry(position);
  EntryWords newEntry = queue.format->encodeEntry(model::corruptMessage, queue.getSender(oldEntry), {});
  if (queue.channel->delay) newEntry.back() = oldEntry.back();
  getQueueContent(queue).replace(position, newEntry);
}

void TransitionLowering::countFault(Id fault, Value condition) {
  const Value count = context_->faultCounters[fault];
  if (!count.isConstant()) faultCounters_[fault] = select(condition, assume(count + 1, count.getInterval()), count);
}

void TransitionLowering::execute(const model::Transition& transition) {
  if (std::holds_alternative<model::Send>(transition.trigger) ||
      std::holds_alternative<model::Interact>(transition.trigger) ||
      std::holds_alternative<model::Tau>(transition.trigger)) {
    preventsTick_ = true;
  }
  if (state_.getActiveCondition().isFalse()) return;
  if (const auto* send = std::get_if<model::Send>(&transition.trigger)) executeStatement(*send, transition.triggerSpan);
  if (const auto* event = std::get_if<model::Interact>(&transition.trigger))
    executeStatement(*event, transition.triggerSpan);
  executeBody(transition);
}

void TransitionLowering::executeBody(const model::Transition& transition) {
  if (transition.target) setControlState(*transition.target);
  execute(transition.block);
}

void TransitionLowering::setControlState(Id state) {
  getControlState(*state_.instance) = select(state_.pathCondition, state, getControlState(*state_.instance));
  if (!state_.instance->machine->service) effectSummary_.targets.insert(state);
}

void TransitionLowering::addIndexedUpdates(std::pair<Id, Id> key, std::span<const ir::Store> stores,
                                           ir::Transition& transition) const {
  ir::ExpressionPool& pool = *context_->module.pool;
  const std::vector<Value>& scalars = context_->instances[key.first].variables[key.second].stateVariables;
  const auto [table, isNew] = context_->variableTables.try_emplace(key);
  auto& [variableList, readId] = table->second;
  if (isNew) {
    // A scalar with only one value has no state variable, and no store addresses it.
    const std::vector<Value> variables(std::from_range, scalars | std::views::filter(std::not_fn(&Value::isConstant)));
    const auto getId = [&](Value scalar) { return (scalar.isConstant() ? variables.front() : scalar).getOperand(0); };
    variableList = ir::createList(pool, variables);
    readId = makeColumnReader(pool, {std::from_range, scalars | std::views::transform(getId)});
  }
  // The access sets list every variable.
  pool.chargeBudget(scalars.size() / 4);
  for (ir::Store store : stores) {
    store.address = readId(store.address);
    transition.indexedUpdates.push_back({variableList, ir::createStore(pool, store)});
  }
}

void TransitionLowering::collectUpdates(ir::Transition& transition) const {
  std::vector<ir::Update>& updates = transition.updates;
  const auto addUpdate = [&updates](Value variable, Value value) {
    if (!variable.isConstant() && variable != value) updates.push_back({ir::getVariableId(variable), value});
  };
  for (const auto& [instance, state] : controlStates_) addUpdate(context_->instances[instance].controlState, state);
  for (const auto& [service, set] : configurationSets_) addUpdate(context_->instances[service].configurationSet, set);
  for (const auto& [fault, count] : faultCounters_) addUpdate(context_->faultCounters[fault], count);
  for (const auto& [key, value] : state_.assignedValues) {
    const Instance& owner = context_->instances[key.first];
    const Variable& variable = owner.variables[key.second];
    const model::Type& type = *owner.machine->variables[key.second].type;
    const EncodingChanges changes = findChanges(*context_->module.pool, variable.value, value, type);
    for (const auto& [offset, scalar] : changes.scalars) addUpdate(variable.stateVariables[offset], scalar);
    if (!changes.stores.empty()) addIndexedUpdates(key, changes.stores, transition);
  }
  for (const auto& [key, timer] : state_.assignedTimers) {
    const TimerState& variables = context_->instances[key.first].timers[key.second];
    addUpdate(variables.isRunning, timer.isRunning);
    addUpdate(variables.latest, timer.latest);
    if (variables.earliest != variables.latest) addUpdate(variables.earliest, timer.earliest);
  }
  // The instance's own queues come first, so that the instances of a family get isomorphic code.
  for (const bool isOwnQueue : {true, false}) {
    for (const auto& [queue, content] : queues_) {
      if ((context_->queues[queue].receiver == entityId_) != isOwnQueue) continue;
      const std::vector<Value> oldScalars = context_->queues[queue].content.getScalars();
      const std::vector<Value> newScalars = content.getScalars();
      for (std::size_t index = 0; index < newScalars.size(); ++index) addUpdate(oldScalars[index], newScalars[index]);
    }
  }
}

std::vector<ir::FlagValue> TransitionLowering::getStepFlags(Value isCut, const TransitionAttributes& attributes) const {
  std::vector<ir::FlagValue> flags = serviceFlags_;
  flags.emplace_back(state_flag::regular, attributes.isRegular);
  if (attributes.enabledFlag) flags.emplace_back(*attributes.enabledFlag, true);
  if (attributes.isUrgent) flags.emplace_back(context_->getFlag(FlagKind::Urgent), attributes.isRegular);
  if (context_->isTimed) {
    flags.emplace_back(context_->getFlag(FlagKind::InstanceStep), true);
    flags.emplace_back(context_->getFlag(FlagKind::PreventsTick), attributes.isRegular && preventsTick_);
  }
  if (context_->options.checks.hasLivenessChecks()) {
    for (const auto& [service, isCalled] : calledServices_) {
      flags.emplace_back(context_->getFlag(FlagKind::Moves, service), attributes.isRegular && isCalled && !isCut);
    }
  }
  return flags;
}

ir::Transition TransitionLowering::buildTransition(const TransitionAttributes& attributes) const {
  Value isBlocked = false;
  Value isUndetermined = false;
  Value isCut = false;
  for (const Abort& abort : state_.aborts) {
    if (abort.kind == Abort::Kind::Blocked) isBlocked = isBlocked || abort.condition;
    if (abort.kind == Abort::Kind::Undetermined) isUndetermined = isUndetermined || abort.condition;
    if (abort.kind == Abort::Kind::Cut) isCut = isCut || (abort.condition && !isRejected_);
  }
  ir::Transition transition{.label = attributes.label,
                            .guard = guard_,
                            .choiceValues = state_.choiceValues,
                            .successCondition = state_.notAborted && !isRejected_,
                            .drops = drops_,
                            .abortCondition = isRejected_ && !isBlocked,
                            .cutCondition = isCut,
                            .accesses = accesses_};
  if (!transition.successCondition.isFalse()) {
    collectUpdates(transition);
    transition.isKeyCandidate = attributes.isRegular.isTrue() && (attributes.isUrgent || !context_->hasLateTimeouts);
    transition.isReceiveOnly = dequeues_ && effectSummary_.sends.empty();
  }

  for (const Abort& abort : state_.aborts) {
    if (abort.kind == Abort::Kind::Blocked || abort.condition.isFalse()) continue;
    transition.abortCondition = transition.abortCondition || abort.condition;
    transition.aborts.push_back({abort.condition, abort.finding});
  }
  // A rejection by a service takes precedence over a later abort, unless the outcome is undetermined.
  for (const auto& [condition, finding] : rejections_)
    transition.aborts.push_back({condition && !isUndetermined, finding});

  if (const Value blocksRegularStep = isBlocked && attributes.isRegular; !blocksRegularStep.isFalse()) {
    addFlagPredicate(transition.flagPredicates, blocksRegularStep,
                     {{context_->getFlag(FlagKind::Blocked, state_.instance->id), true}});
  }
  addFlagPredicate(transition.flagPredicates, !isBlocked, getStepFlags(isCut, attributes));
  if (context_->options.checks.hasLivenessChecks() && !transition.abortCondition.isFalse()) {
    addFlagPredicate(transition.abortFlagPredicates, attributes.isRegular,
                     {{state_flag::transient, !isCut}, {state_flag::boundary, isCut}});
  }
  for (const ir::Annotation& annotation : state_.annotations) {
    if (!annotation.condition.isFalse()) transition.annotations.push_back(annotation);
  }
  return transition;
}

}  // namespace protoreach::lowering
