#include "compiler/lowering/properties/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "compiler/lowering/context/service_tables.h"
#include "compiler/lowering/explanations/explanation_emitter.h"
#include "compiler/lowering/expressions/expression_lowering.h"
#include "compiler/lowering/properties/property_read_set.h"
#include "compiler/lowering/properties/temporal_properties.h"

namespace protoreach::lowering {
namespace {

using model::PropertyKind;

class CheckLowering {
 public:
  explicit CheckLowering(LoweringContext& context) : context_(context), metadata_(context.metadata) {}

  void lowerAll() {
    for (const Instance& instance : context_.instances) lowerInstance(instance);
    for (const Queue& queue : context_.queues) lowerQueue(queue);
    for (const model::Property& property : context_.model.properties) lowerProperty(property);
    lowerStarvedTimeouts();
    annotateFaultCounters();
    lowerUnspecified();
    lowerTerminalStates();
    for (const model::Property& property : context_.model.properties) makeQueueLengthsVisible(property);
    for (const model::Property& atom : listStateAtoms(context_.model)) {
      if (computePropertyReadSet(context_.model, atom).mayFail) makeQueueLengthsVisible(atom);
    }
  }

 private:
  bool isEnabled(Check check) const { return context_.options.checks.has(check); }

  /// Returns the finding for the current control state of `instance`. `message` is a format string for the names of the
  /// machine and of the state.
  Value getStateFinding(Check check, const Instance& instance, std::string_view message,
                        bool hasUnspecifiedReception = false) {
    const auto [first, isNew] =
        firstFindings_.try_emplace({check, instance.machineId, hasUnspecifiedReception}, metadata_.findings.size());
    if (isNew) {
      for (const model::State& state : instance.machine->states) {
        const std::string text = fmt::format(fmt::runtime(message), instance.machine->name, state.name);
        metadata_.findings.push_back(
            {.check = check, .span = state.span, .message = text, .hasUnspecifiedReception = hasUnspecifiedReception});
      }
    }
    return instance.controlState + first->second;
  }

  Value lowerFinalCondition(const Instance& instance, RegionBuilder& region) {
    if (instance.tables) return instance.tables->isFinal;
    std::vector<Id> unconditionalStates;
    Value conditionalCase = false;
    for (Id id = 0; id < instance.machine->states.size(); ++id) {
      const model::State& state = instance.machine->states[id];
      if (state.final && !state.finalWhen) unconditionalStates.push_back(id);
      if (!state.finalWhen) continue;
      context_.currentSpan = state.finalWhen->span;
      ExpressionLowering lowering(context_, &instance);
      lowering.pathCondition = equal(instance.controlState, id);
      lowering.requireGuard(state.finalWhen);
      conditionalCase = conditionalCase || lowering.pathCondition || !lowering.notAborted;
      reportAborts(lowering, region);
    }
    return isInStates(instance.controlState, unconditionalStates) || conditionalCase;
  }

  void lowerInstance(const Instance& instance) {
    const model::Machine& machine = *instance.machine;
    RegionBuilder region;
    const Value isFinal = finalConditions_.emplace_back(lowerFinalCondition(instance, region));
    region.addAnnotation(context_.createAnnotation(
        true, {.kind = AnnotationKind::Control, .instance = instance.id, .types = {getIntegerType(), getIntegerType()}},
        {instance.controlState, isFinal}));
    for (Id id = 0; id < instance.variables.size(); ++id) {
      const model::Variable& declaration = machine.variables[id];
      const AnnotationInfo topic{AnnotationKind::Variable, instance.id, 0, id, declaration.span, {declaration.type}};
      region.addAnnotation(context_.createAnnotation(true, topic, {instance.variables[id].value}));
    }
    context_.addRegion(std::move(region));

    if (!context_.options.checks.hasLivenessChecks() || isFinal.isTrue()) return;
    const Id finalFlag = context_.getFlag(FlagKind::Final, instance.id);
    const Id movesFlag = context_.getFlag(FlagKind::Moves, instance.id);
    addLivenessFlag(finalFlag, isFinal);
    addLivenessCondition(
        {.check = machine.service ? Check::ServiceStall : Check::PartialDeadlock,
         .satisfyingFlags = {finalFlag, movesFlag},
         .instance = instance.id,
         .message = machine.service ? stallMessage : "`{}` waits for ever in state `{}` while others go on",
         .undecidedMessage =
             machine.service ? "the service `{}` still waits in state `{}`" : "`{}` still waits in state `{}`"});
    if (!machine.service && std::ranges::any_of(machine.states, &model::State::final)) {
      addLivenessCondition({.check = Check::Livelock,
                            .satisfyingFlags = {finalFlag},
                            .triggerFlag = movesFlag,
                            .instance = instance.id,
                            .message = "`{}` stays busy for ever and is never final again",
                            .undecidedMessage = "`{}` is still busy and not final"});
    }
  }

  /// Whether `receiver` is in a state with `final defer` for `message`.
  static Value isFinalDeferred(const Instance& receiver, Id message) {
    std::vector<Id> states;
    for (Id id = 0; id < receiver.machine->states.size(); ++id) {
      if (std::ranges::contains(receiver.machine->states[id].finalDeferred, message, &model::MessageRef::message))
        states.push_back(id);
    }
    return isInStates(receiver.controlState, states);
  }

  void lowerQueue(const Queue& queue) {
    context_.currentSpan = queue.channel->span;
    RegionBuilder region;
    std::map<Id, Value> containsMessage;
    for (std::int64_t position = 0; position < queue.content.getCapacity(); ++position) {
      const EntryWords entry = queue.content.getEntry(position);
      RegionBuilder slotRegion(queue.content.isOccupied(position));
      for (const Id message : queue.channel->messages) {
        const Value isMessage = queue.format->isMessage(entry, message);
        containsMessage[message] = containsMessage[message] || (slotRegion.guard && isMessage);
        AnnotationInfo topic{
            AnnotationKind::QueueEntry, 0, queue.id, message, {}, getFieldTypes(context_.model.messages[message])};
        std::vector<SymbolicValue> values = queue.format->decodeFields(entry, message);
        topic.types.insert(topic.types.begin(), getIntegerType());
        values.insert(values.begin(), queue.getSender(entry));
        slotRegion.addAnnotation(context_.createAnnotation(isMessage, std::move(topic), values));
      }
      if (queue.channel->delay) {
        slotRegion.addAnnotation(context_.createAnnotation(
            true, {.kind = AnnotationKind::EntryAge, .queue = queue.id, .types = {getIntegerType()}},
            {queue.format->decodeAge(entry)}));
      }
      region.addChild(std::move(slotRegion));
    }
    context_.addRegion(std::move(region));

    Value& hasOrphan = orphanConditions_.emplace_back(queue.channel, false).second;
    bool hasFinalDefer = false;
    for (auto& [message, isContained] : containsMessage) {
      const Value isExempt = isFinalDeferred(context_.instances[queue.receiver], message);
      hasFinalDefer = hasFinalDefer || !isExempt.isFalse();
      isContained = isContained && !isExempt;
      hasOrphan = hasOrphan || isContained;
    }
    // An equivalent condition with far less code.
    if (!hasFinalDefer) hasOrphan = queue.content.isOccupied(0);

    if (!isEnabled(Check::UnreadMessage)) return;
    std::vector<ir::FlagValue> absenceFlags;
    for (const auto& [message, isContained] : containsMessage) {
      const std::string& name = context_.model.messages[message].name;
      absenceFlags.emplace_back(context_.getFlag(FlagKind::Read, queue.id, message), !isContained);
      addLivenessCondition({.check = Check::UnreadMessage,
                            .satisfyingFlags = {absenceFlags.back().flag},
                            .queue = queue.id,
                            .item = message,
                            .span = queue.channel->span,
                            .message = fmt::format("a message `{}` is never read", name),
                            .undecidedMessage = fmt::format("a message `{}` is still unread", name)});
    }
    addFlagPredicate(context_.module.livenessPredicates, true, absenceFlags);
  }

  void lowerProperty(const model::Property& property) {
    context_.currentSpan = property.span;
    metadata_.properties.push_back({property.name, getCheck(property.kind), property.span});
    const auto lowerCase = [&](ExpressionLowering& lowering, const std::string& choices) {
      const bool hasCase = !lowering.pathCondition.isFalse();
      const Value value = lowering.evaluateScalar(property.condition);
      RegionBuilder region;
      reportAborts(lowering, region);
      for (const Abort& abort : lowering.aborts)
        context_.module.visiblePredicates.emplace_back(abort.condition, Check::RuntimeError);
      const std::string name = fmt::format("`{}`{}{}", property.name, choices.empty() ? "" : " for ", choices);
      if (hasCase) lowerPropertyCase(property, name, value, lowering, region);
      context_.addRegion(std::move(region));
    };
    if (!tryLowerCasesTogether(property))
      forEachChoice(ExpressionLowering(context_, nullptr), property.binders, lowerCase);
    if (property.kind != PropertyKind::Invariant || !isEnabled(Check::Invariant)) return;
    // One explanation covers all `for` values.
    ExplanationEmitter explanation(ExpressionLowering(context_, nullptr), true, {.span = property.span});
    explanation.bindCounterexample(property.binders, property.condition);
    explanation.explainFalse(property.condition);
    RegionBuilder explanationRegion;
    explanation.appendTo(explanationRegion.annotations);
    context_.addRegion(std::move(explanationRegion));
  }

  /// Lowers an invariant with very many `for` values like a quantifier, unless it can fail: one case that fails must
  /// not hide another that is false.
  bool tryLowerCasesTogether(const model::Property& property) {
    const std::uint64_t caseCount = countConstantChoices(property.binders);
    if (property.kind != PropertyKind::Invariant || caseCount <= maxUnrolledCopyCount) return false;
    ExpressionLowering lowering(context_, nullptr);
    const Value isFalsified = lowering.isFalseForAny(property.binders, property.condition);
    if (!lowering.aborts.empty()) return false;
    RegionBuilder region;
    lowerPropertyCase(property, fmt::format("`{}`", property.name), !isFalsified, lowering, region);
    context_.addRegion(std::move(region));
    metadata_.properties.back().caseCount = caseCount;
    return true;
  }

  void lowerPropertyCase(const model::Property& property, const std::string& name, Value value,
                         const ExpressionLowering& lowering, RegionBuilder& region) {
    const auto propertyId = static_cast<Id>(metadata_.properties.size() - 1);
    ++metadata_.properties[propertyId].caseCount;
    const Value isEvaluable = lowering.notAborted;
    const Value isFalsified = isEvaluable && !value;
    if (property.kind == PropertyKind::Invariant && isEnabled(Check::Invariant)) {
      const std::string message = fmt::format("the invariant {} is false", name);
      RegionBuilder violationRegion(isFalsified, RegionBuilder::Frequency::Cold);
      violationRegion.addFinding(
          true, context_.internFinding(
                    {.check = Check::Invariant, .span = property.span, .message = message, .property = propertyId}));
      region.addChild(std::move(violationRegion));
      context_.module.visiblePredicates.emplace_back(isFalsified, Check::Invariant);
    } else if (property.kind == PropertyKind::Reachable && isEnabled(Check::Reachable)) {
      const Id flag = getGoalFlag(property, lowering);
      region.setFlags(isEvaluable && value, {{flag, true}});
      context_.module.visiblePredicates.emplace_back(isEvaluable && value, Check::Reachable);
      metadata_.goals.push_back(
          {property.span, fmt::format("no reachable state satisfies {}", name), flag, propertyId});
    } else if (property.kind == PropertyKind::Progress && isEnabled(Check::Progress)) {
      const std::string message = fmt::format("the progress condition {} never holds again", name);
      const Id flag = context_.getFlag(FlagKind::Property, conditionCount_++);
      addLivenessFlag(flag, !isFalsified);
      context_.module.visiblePredicates.emplace_back(!isFalsified, Check::Progress);
      ExplanationEmitter explanation(lowering, isFalsified, {.item = flag, .span = property.span});
      explanation.explainFalse(property.condition);
      explanation.appendTo(region.annotations);
      addLivenessCondition({.check = Check::Progress,
                            .satisfyingFlags = {flag},
                            .span = property.span,
                            .message = message,
                            .undecidedMessage = fmt::format("the progress condition {} is still false", name),
                            .property = propertyId});
      terminalRegion_.addFinding(
          isFalsified,
          context_.internFinding(
              {.check = Check::Progress, .span = property.span, .message = message, .property = propertyId}));
    }
  }

  /// Returns the flag of a `reachable` condition. Combinations of `for` values that differ only by a permutation of a
  /// symmetric type are all reachable or all unreachable. They share a flag, so that a symmetry-reduced search needs to
  /// reach only one.
  Id getGoalFlag(const model::Property& property, const ExpressionLowering& lowering) {
    std::map<std::string, std::map<std::int64_t, std::int64_t>> renamings;
    std::vector<std::int64_t> pattern;
    for (const model::Binder& binder : property.binders) {
      const std::int64_t value = lowering.locals.at(binder.local).getScalar().getConstant();
      auto& names = renamings[context_.model.locals[binder.local].type->name];
      pattern.push_back(lowering.isSymmetric(binder.local) ? names.try_emplace(value, names.size()).first->second
                                                           : value);
    }
    return context_.getFlag(FlagKind::Property,
                            goalConditions_.try_emplace({&property, pattern}, conditionCount_++).first->second);
  }

  /// A late timeout is starved in a bottom SCC if it is enabled but inhibited in all of its states.
  void lowerStarvedTimeouts() {
    if (!isEnabled(Check::Livelock)) return;
    for (const auto& [timeout, isInhibited] : context_.inhibitedTimeouts) {
      const auto [instance, transition] = timeout;
      const Id notInhibitedFlag = context_.getFlag(FlagKind::NotInhibited, instance, transition);
      addLivenessFlag(notInhibitedFlag, !isInhibited);
      addLivenessCondition({.check = Check::Livelock,
                            .satisfyingFlags = {notInhibitedFlag},
                            .span = context_.instances[instance].machine->transitions[transition].triggerSpan,
                            .isWarning = true});
    }
  }

  void addLivenessFlag(Id flag, Value condition) {
    addFlagPredicate(context_.module.livenessPredicates, condition, {{flag, true}});
  }

  void addLivenessCondition(LivenessCondition condition) {
    if (isEnabled(condition.check)) metadata_.livenessConditions.push_back(std::move(condition));
  }

  void annotateFaultCounters() {
    RegionBuilder region;
    for (Id fault = 0; fault < context_.faultCounters.size(); ++fault) {
      region.addAnnotation(
          context_.createAnnotation(context_.model.faults[fault].limit.has_value(),
                                    {.kind = AnnotationKind::FaultCount, .item = fault, .types = {getIntegerType()}},
                                    {context_.faultCounters[fault]}));
    }
    context_.addRegion(std::move(region));
  }

  void lowerUnspecified() {
    if (!isEnabled(Check::UnspecifiedReception)) return;
    RegionBuilder region(context_.testFlagIfAllocated(FlagKind::AnyUnspecified), RegionBuilder::Frequency::Cold);
    for (const Instance& instance : context_.instances) {
      const Value isUnspecified = context_.testFlagIfAllocated(FlagKind::Unspecified, instance.id);
      if (isUnspecified.isFalse()) continue;
      region.addFinding(isUnspecified, getStateFinding(Check::UnspecifiedReception, instance,
                                                       "`{}` does not expect the next message in state `{}`"));
    }
    context_.addRegion(std::move(region));
  }

  /// Replaces the conditions of very many queues by a flag for each channel. Small regions set it, and share their
  /// code.
  void mergeOrphanConditions() {
    constexpr std::size_t maxUnmergedCount = 1024;
    constexpr std::size_t queuesPerRegion = 64;
    if (orphanConditions_.size() <= maxUnmergedCount || !isEnabled(Check::OrphanMessage)) return;
    std::map<const model::Channel*, std::vector<Value>> conditionsByChannel;
    for (const auto& [channel, hasOrphan] : std::exchange(orphanConditions_, {}))
      conditionsByChannel[channel].push_back(hasOrphan);
    for (const auto& [channel, conditions] : conditionsByChannel) {
      const Id flag = context_.getFlag(FlagKind::Orphan, channel - context_.model.channels.data());
      for (const auto chunk : conditions | std::views::chunk(queuesPerRegion)) {
        RegionBuilder region(!context_.testFlag(state_flag::regular), RegionBuilder::Frequency::Cold);
        region.setFlags(std::ranges::fold_left(chunk, Value(false), std::logical_or()), {{flag, true}});
        context_.addRegion(std::move(region));
      }
      orphanConditions_.emplace_back(channel, context_.testFlag(flag));
    }
  }

  void lowerTerminalStates() {
    mergeOrphanConditions();
    for (const Instance& instance : context_.instances | std::views::reverse) {
      if (!instance.machine->service || !isEnabled(Check::ServiceStall)) continue;
      terminalRegion_.addFinding(!finalConditions_[instance.id],
                                 getStateFinding(Check::ServiceStall, instance, stallMessage));
    }
    // A verifier is compiled with every check and selects among them at run time, so a state that halts at an
    // unspecified reception gets findings of its own, which count only where that check is not selected.
    const Value isUnspecified =
        isEnabled(Check::UnspecifiedReception) && context_.testFlagIfAllocated(FlagKind::AnyUnspecified);
    reportTerminalState(!isUnspecified, false);
    if (!isUnspecified.isFalse()) reportTerminalState(isUnspecified, true);
    terminalRegion_.guard = !context_.testFlag(state_flag::regular);
    context_.addRegion(std::move(terminalRegion_));
  }

  /// Reports a deadlock at the first blocked instance, or else an orphan message at the first queue that has one.
  void reportTerminalState(Value precondition, bool hasUnspecifiedReception) {
    Value isDeadlocked = false;
    SymbolicValue deadlockFinding;
    for (const Instance& instance : context_.instances | std::views::reverse) {
      if (instance.machine->service) continue;
      const Value isBlocked =
          !finalConditions_[instance.id] || context_.testFlagIfAllocated(FlagKind::Blocked, instance.id);
      if (isBlocked.isFalse()) continue;
      isDeadlocked = isDeadlocked || isBlocked;
      deadlockFinding =
          select(isBlocked,
                 getStateFinding(Check::Deadlock, instance, "nothing can happen, and `{}` waits in state `{}`",
                                 hasUnspecifiedReception),
                 deadlockFinding);
    }
    Value isOrphaned = false;
    SymbolicValue orphanFinding;
    for (const auto& [channel, hasOrphan] : orphanConditions_ | std::views::reverse) {
      if (hasOrphan.isFalse()) continue;
      isOrphaned = isOrphaned || hasOrphan;
      const Finding finding{.check = Check::OrphanMessage,
                            .span = channel->span,
                            .message = "every entity has finished, but a message is left in this channel",
                            .hasUnspecifiedReception = hasUnspecifiedReception};
      orphanFinding = select(hasOrphan, Value(context_.internFinding(finding)), orphanFinding);
    }
    terminalRegion_.addFinding(isEnabled(Check::Deadlock) && precondition && isDeadlocked, deadlockFinding.getScalar());
    terminalRegion_.addFinding(isEnabled(Check::OrphanMessage) && precondition && !isDeadlocked && isOrphaned,
                               orphanFinding.getScalar());
  }

  /// Expressions fold by the allocated capacities, so a condition such as `queued() < 100` may become constant. Making
  /// the queue lengths visible keeps a reduced search from terminating while a queue could still exceed its capacity.
  void makeQueueLengthsVisible(const model::Property& property) {
    const PropertyReadSet reads = computePropertyReadSet(context_.model, property);
    if (!reads.countsMessages) return;
    for (const Queue& queue : context_.queues) {
      if (queue.hasFullCapacity && queue.channel->capacity) continue;
      context_.module.visiblePredicates.emplace_back(queue.content.getLength(), getCheck(property.kind));
      if (reads.mayFail) context_.module.visiblePredicates.emplace_back(queue.content.getLength(), Check::RuntimeError);
    }
  }

  static constexpr const char* stallMessage = "the service `{}` waits for ever in state `{}`";

  LoweringContext& context_;
  ModelInfo& metadata_;
  /// For each instance, the condition under which it is final.
  std::vector<Value> finalConditions_;
  /// The predicates for terminal states, which have no regular step. Each such state is a bottom SCC.
  RegionBuilder terminalRegion_{true, RegionBuilder::Frequency::Cold};
  /// For each queue: its channel, and whether it holds an entry that no `final defer` allows to stay.
  std::vector<std::pair<const model::Channel*, Value>> orphanConditions_;
  std::map<std::tuple<Check, Id, bool>, Id> firstFindings_;
  std::int64_t conditionCount_ = 0;
  std::map<std::pair<const model::Property*, std::vector<std::int64_t>>, std::int64_t> goalConditions_;
};

}  // namespace

void reportAborts(const ExpressionLowering& lowering, RegionBuilder& region) {
  RegionBuilder abortRegion(!lowering.notAborted, RegionBuilder::Frequency::Cold);
  for (const ir::Annotation& annotation : lowering.annotations) abortRegion.addAnnotation(annotation);
  abortRegion.addFinding(true, lowering.selectAbortFinding());
  region.addChild(std::move(abortRegion));
}

void lowerChecks(LoweringContext& context) {
  CheckLowering(context).lowerAll();
  lowerTemporalProperties(context);
}

}  // namespace protoreach::lowering
