#include <algorithm>

#include "compiler/lowering/transitions/transitions.h"

namespace protoreach::lowering {
namespace {

using model::Receive;
using model::Transition;

bool usesBoundName(const model::Expr& expr, const Receive& receive) {
  if (expr.kind == model::ExprKind::Local) {
    return receive.fromIndex.boundLocal == expr.id ||
           std::ranges::contains(receive.patterns, std::optional(expr.id), &model::Pattern::boundLocal);
  }
  return std::ranges::any_of(expr.operands,
                             [&](const model::Expr& operand) { return usesBoundName(operand, receive); });
}

/// Adds to the path condition the leading conjuncts of `guard` that do not depend on the received entry. Returns
/// whether these were all of them.
bool requireEntryIndependentConjuncts(ExpressionLowering& state, const model::Expr& guard, const Receive& receive) {
  if (guard.kind == model::ExprKind::And) {
    return requireEntryIndependentConjuncts(state, guard.operands[0], receive) &&
           requireEntryIndependentConjuncts(state, guard.operands[1], receive);
  }
  if (usesBoundName(guard, receive)) return false;
  const Value isTrue = state.evaluateScalar(guard);
  state.pathCondition = state.pathCondition && isTrue;
  return true;
}

/// Lowers the transitions by which the receiver of one queue consumes its entries.
class ReceptionLowering {
 public:
  ReceptionLowering(LoweringContext& context, const Queue& queue)
      : context_(context),
        queue_(queue),
        instance_(context.instances[queue.receiver]),
        machine_(*instance_.machine),
        receiveConditions_(machine_.states.size()) {
    for (Id id = 0; id < machine_.transitions.size(); ++id) {
      const auto* receive = std::get_if<Receive>(&machine_.transitions[id].trigger);
      if (receive == nullptr || !queue.format->carries(receive->message) || !matchesSender(*receive)) continue;
      transitions_.push_back(id);
      context.currentSpan = machine_.transitions[id].span;
      const Value receives = getReceiveCondition(machine_.transitions[id], false);
      for (const Id state : machine_.transitions[id].sources)
        receiveConditions_[state] = receiveConditions_[state] || receives;
    }
  }

  void lowerAll() {
    std::vector<bool> states(machine_.states.size(), true);
    Value isReached = true;
    Value hasNext = false;
    for (std::int64_t position = 0; position < queue_.content.getCapacity() && !isReached.isFalse(); ++position) {
      const Value isDeferred = lowerPosition(position, isReached, states);
      if (queue_.channel->ordering != model::Ordering::Fifo) continue;
      hasNext = hasNext || (isReached && queue_.content.isOccupied(position) && !isDeferred);
      isReached = isReached && isDeferred;
      for (Id state = 0; state < states.size(); ++state) states[state] = !machine_.states[state].deferred.empty();
    }
    const Value isInspected = getInspectCondition();
    RegionBuilder accessRegion;
    accessRegion.addAccess({isInspected, ir::AccessKind::Inspect, instance_.id, queue_.id});
    accessRegion.addAccess({isInspected && !hasNext, ir::AccessKind::Await, instance_.id, queue_.id});
    context_.addRegion(std::move(accessRegion));
  }

 private:
  /// The condition under which some entry would enable a transition or be an unspecified reception.
  Value getInspectCondition() const {
    std::vector<Value> inspectConditions = receiveConditions_;
    for (Id state = 0; state < inspectConditions.size(); ++state) {
      if (defersAll(state)) inspectConditions[state] = false;
    }
    for (const Id id : transitions_) {
      const Transition& transition = machine_.transitions[id];
      // A pattern with a comparison may abort before the sender and the guard are evaluated.
      const auto hasComparison = [](const model::Pattern& pattern) { return pattern.expected.has_value(); };
      Value canReact = std::ranges::any_of(std::get<Receive>(transition.trigger).patterns, hasComparison);
      if (std::ranges::any_of(transition.sources, [this](Id state) { return defersAll(state); })) {
        canReact = canReact || getReceiveCondition(transition, true);
      }
      for (const Id state : transition.sources) inspectConditions[state] = inspectConditions[state] || canReact;
    }
    const auto isCarried = [&](const model::MessageRef& ignored) { return queue_.format->carries(ignored.message); };
    std::vector<Id> unconditionalStates;
    Value conditionalCase = false;
    for (Id id = 0; id < inspectConditions.size(); ++id) {
      if (inspectConditions[id].isTrue() || std::ranges::any_of(machine_.states[id].ignored, isCarried)) {
        unconditionalStates.push_back(id);
      } else if (!inspectConditions[id].isFalse()) {
        conditionalCase = conditionalCase || (equal(instance_.controlState, id) && inspectConditions[id]);
      }
    }
    return isInStates(instance_.controlState, unconditionalStates) || conditionalCase;
  }

  /// Whether no entry can be an unspecified reception in `state`.
  bool defersAll(Id state) const {
    const auto defersEntry = [&](Id message) {
      return !queue_.format->carries(message) ||
             std::ranges::contains(machine_.states[state].deferred, message, &model::MessageRef::message);
    };
    return queue_.channel->ordering == model::Ordering::Pool ||
           std::ranges::all_of(queue_.channel->messages, defersEntry);
  }

  bool matchesSender(const Receive& receive) const {
    if (!receive.from) return true;
    return queue_.sender ? context_.instances[*queue_.sender].machineId == *receive.from
                         : std::ranges::contains(queue_.channel->senders, *receive.from);
  }

  /// The condition under which `transition` receives from this queue. With `considerGuard`, some entry must also be
  /// able to satisfy its guard.
  Value getReceiveCondition(const Transition& transition, bool considerGuard) const {
    const auto& receive = std::get<Receive>(transition.trigger);
    const std::optional<model::Expr>& index = receive.fromIndex.expected;
    considerGuard = considerGuard && transition.guard;
    if (index ? usesBoundName(*index, receive) : !considerGuard) return true;
    Value receives = false;
    const auto addChoice = [&](ExpressionLowering& state, const std::string&) {
      if (index) {
        const model::Type& family = *context_.model.machines[*receive.from].index;
        const SymbolicValue senderIndex = state.evaluate(*index);
        const Value isSender = queue_.sender ? equal(senderIndex.getScalar(), context_.instances[*queue_.sender].index)
                                             : isWithin(senderIndex.getScalar(), {family.low, family.high});
        state.pathCondition = state.pathCondition && senderIndex.isPresent() && isSender;
      }
      if (considerGuard) requireEntryIndependentConjuncts(state, *transition.guard, receive);
      receives = receives || !state.notAborted || state.pathCondition;
    };
    ExpressionLowering start(context_, &instance_);
    start.evaluationGuard = isInStates(instance_.controlState, transition.sources);
    forEachChoice(start, transition.binders, addChoice);
    return receives;
  }

  Value isAnyOf(const EntryWords& entry, const std::vector<model::MessageRef>& clauses) const {
    Value any = false;
    for (const model::MessageRef& clause : clauses) any = any || queue_.format->isMessage(entry, clause.message);
    return any;
  }

  /// Adds the region for the entry at `position`, which can be the next one only in the control states `states`.
  /// Returns the condition under which the entry is deferred.
  Value lowerPosition(std::int64_t position, Value isReached, const std::vector<bool>& states) {
    const EntryWords entry = queue_.content.getEntry(position);
    RegionsByState regions(instance_);
    // A clause with several source states is evaluated once for all of them.
    Value acceptedByMultiStateClause = false;
    std::vector<Value> acceptedByState(states.size());
    for (const Id id : transitions_) {
      const std::vector<Id>& sources = machine_.transitions[id].sources;
      if (std::ranges::none_of(sources, [&](Id state) { return states[state]; })) continue;
      const Value accepts = addReceptions(id, position, regions.getRegion(sources));
      Value& accepted = sources.size() == 1 ? acceptedByState[sources.front()] : acceptedByMultiStateClause;
      accepted = accepted || (sources.size() == 1 ? accepts : isInStates(instance_.controlState, sources) && accepts);
    }

    Value isDeferred = false;
    Value isUnspecifiedInAnyState = false;
    for (Id id = 0; id < states.size(); ++id) {
      if (!states[id]) continue;
      const model::State& state = machine_.states[id];
      const Value isUnaccepted = !acceptedByState[id] && !acceptedByMultiStateClause;
      const Value isUnhandled = isUnaccepted && !isAnyOf(entry, state.ignored);
      const Value defersEntry = queue_.channel->ordering == model::Ordering::Pool || isAnyOf(entry, state.deferred);
      isDeferred = isDeferred || (equal(instance_.controlState, id) && defersEntry && isUnhandled);
      addIgnoreTransition(state, position, isUnaccepted, regions.getRegion({id}));
      const Value isUnspecified = receiveConditions_[id] && isUnhandled && !defersEntry;
      isUnspecifiedInAnyState = isUnspecifiedInAnyState || (equal(instance_.controlState, id) && isUnspecified);
      addUnspecified(position, isUnspecified, regions.getRegion({id}));
    }
    const Value isNext = isReached && queue_.content.isDistinct(position) && queue_.format->hasArrived(entry);
    context_.unconsumedEntries[instance_.id].push_back(
        {queue_.id, position, isNext && isUnspecifiedInAnyState, isNext && isDeferred});
    context_.addRegion(regions.build(isNext));
    return isDeferred;
  }

  /// Returns the condition under which transition `id` accepts the entry at `position`.
  Value addReceptions(Id id, std::int64_t position, RegionBuilder& region) const {
    const Transition& transition = machine_.transitions[id];
    const auto& receive = std::get<Receive>(transition.trigger);
    context_.currentSpan = transition.span;
    const EntryWords entry = queue_.content.getEntry(position);
    const std::vector<SymbolicValue> fields = queue_.format->decodeFields(entry, receive.message);
    ExpressionLowering start(context_, &instance_);
    start.pathCondition = queue_.format->isMessage(entry, receive.message);
    start.evaluationGuard =
        isInStates(instance_.controlState, transition.sources) && queue_.content.isOccupied(position);
    Value senderIndex;
    if (receive.from) {
      const Interval family = context_.getInstanceRange(*receive.from);
      start.pathCondition = start.pathCondition && isWithin(queue_.getSender(entry), family);
      senderIndex = assume(queue_.getSender(entry), family) - family.low + context_.instances[family.low].index;
    }

    Value accepts = false;
    forEachChoice(start, transition.binders, [&](ExpressionLowering& state, const std::string& choices) {
      for (std::size_t field = 0; field < fields.size(); ++field)
        state.matchPattern(receive.patterns[field], fields[field]);
      state.matchPattern(receive.fromIndex, senderIndex);
      state.requireGuard(transition.guard);
      accepts = accepts || state.pathCondition || !state.notAborted;
      const Label label{
          .transition = id, .span = transition.triggerSpan, .choices = choices, .optional = transition.may};
      addConsumption(state, position, &transition, {{receive.message, label}}, region);
    });
    return accepts;
  }

  void addIgnoreTransition(const model::State& state, std::int64_t position, Value isUnaccepted,
                           RegionBuilder& region) const {
    ExpressionLowering start(context_, &instance_);
    start.pathCondition = isUnaccepted && isAnyOf(queue_.content.getEntry(position), state.ignored);
    std::vector<std::pair<Id, Label>> labels;
    for (const model::MessageRef& ignored : state.ignored) {
      if (!queue_.format->carries(ignored.message)) continue;
      labels.emplace_back(ignored.message, Label{.kind = StepKind::Ignore, .span = ignored.span});
    }
    addConsumption(start, position, nullptr, labels, region);
  }

  /// Adds the transition that consumes the entry, and its duplication variant, which leaves the entry in the queue.
  /// `labels` has one label for each message type that it may consume.
  void addConsumption(const ExpressionLowering& matched, std::int64_t position, const Transition* transition,
                      const std::vector<std::pair<Id, Label>>& labels, RegionBuilder& region) const {
    for (const bool duplicate : {false, true}) {
      TransitionLowering lowering(matched);
      const Value isAllowed =
          !duplicate || (queue_.channel->duplicating && context_.isFaultAllowed(model::duplicationFault));
      if ((isAllowed && lowering.getGuard()).isFalse()) continue;
      duplicate ? lowering.countFault(model::duplicationFault) : lowering.consume(queue_, position);
      if (transition != nullptr) lowering.execute(*transition);

      const bool optional = duplicate || labels.front().second.optional;
      SymbolicValue selectedLabel;
      for (auto [message, label] : labels) {
        label.instance = instance_.id;
        label.queue = queue_.id;
        label.position = static_cast<Id>(position);
        label.optional = optional;
        label.duplicate = duplicate;
        selectedLabel =
            select(labels.size() == 1 || queue_.format->isMessage(queue_.content.getEntry(position), message),
                   Value(addStepLabel(context_, label, lowering, message)), selectedLabel);
      }
      ir::Transition step = lowering.buildTransition({.label = selectedLabel.getScalar(), .isRegular = !optional});
      step.guard = step.guard && isAllowed;
      region.addTransition(std::move(step));
    }
  }

  void addUnspecified(std::int64_t position, Value condition, RegionBuilder& region) const {
    if (condition.isFalse()) return;
    region.addAnnotation(context_.createAnnotation(
        condition, {.kind = AnnotationKind::Unspecified, .queue = queue_.id, .types = {getIntegerType()}},
        {Value(position)}));
    region.setFlags(condition, {{context_.getFlag(FlagKind::AnyUnspecified), true},
                                {context_.getFlag(FlagKind::Unspecified, instance_.id), true}});
  }

  LoweringContext& context_;
  const Queue& queue_;
  const Instance& instance_;
  const model::Machine& machine_;
  /// The receive transitions whose message type and sender match the queue.
  std::vector<Id> transitions_;
  /// For each control state, the condition under which it receives from the queue.
  std::vector<Value> receiveConditions_;
};

}  // namespace

void lowerReceptions(LoweringContext& context, const Queue& queue) { ReceptionLowering(context, queue).lowerAll(); }

}  // namespace protoreach::lowering
