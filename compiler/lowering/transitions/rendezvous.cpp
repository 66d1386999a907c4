#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "compiler/lowering/transitions/transitions.h"

namespace protoreach::lowering {
namespace {

/// Whether `transition` receives the message of `send` from an instance of `senderMachine`.
bool receivesFrom(const model::Transition& transition, const model::Send& send, Id senderMachine) {
  const auto* receive = std::get_if<model::Receive>(&transition.trigger);
  return receive != nullptr && receive->message == send.message &&
         receive->from.value_or(senderMachine) == senderMachine;
}

/// The control states of `machine` that ignore `message`, by `ignore` clause.
std::map<Span, std::vector<Id>> findIgnoringStates(const model::Machine& machine, Id message) {
  std::map<Span, std::vector<Id>> states;
  for (Id id = 0; id < machine.states.size(); ++id) {
    const std::vector<model::MessageRef>& ignored = machine.states[id].ignored;
    const auto clause = std::ranges::find(ignored, message, &model::MessageRef::message);
    if (clause != ignored.end()) states[clause->span].push_back(id);
  }
  return states;
}

/// Lowers one send to a channel of capacity 0, for one instance and one combination of `for` values.
class RendezvousLowering {
 public:
  /// `sender` has evaluated the guard of the transition that `label` names.
  RendezvousLowering(ExpressionLowering sender, Label label)
      : sender_(std::move(sender)),
        context_(*sender_.context),
        label_(std::move(label)),
        transition_(sender_.instance->machine->transitions[label_.transition]),
        send_(std::get<model::Send>(transition_.trigger)) {}

  /// Adds the steps to `region`, and the receivers that the send may address to `receivers`.
  void lowerAll(RegionBuilder& region, std::set<Id>& receivers) {
    std::vector<std::pair<Id, Value>> peers;
    if (!sender_.getActiveCondition().isFalse()) {
      fields_ = sender_.evaluateArguments(send_.arguments, context_.model.messages[send_.message].fields);
      peers = enumeratePeers(sender_, send_.to);
    }
    Value hasStep = false;
    for (const auto& [receiver, isAddressed] : peers) {
      RegionBuilder peerRegion(sender_.getActiveCondition() && isAddressed);
      if (receiver == label_.instance || peerRegion.guard.isFalse()) continue;
      receivers.insert(receiver);
      peerRegion.addAccess({true, ir::AccessKind::Rendezvous, label_.instance, receiver});
      hasStep = hasStep || (peerRegion.guard && addJointSteps(context_.instances[receiver], peerRegion));
      region.addChild(std::move(peerRegion));
    }

    // The sender alone either fails or waits.
    ExpressionLowering alone = sender_;
    alone.pathCondition = alone.pathCondition && !hasStep;
    for (const auto& [receiver, isAddressed] : peers)
      alone.emitAnnotation(isAddressed, makeTopic(AnnotationKind::RendezvousWaits, receiver), fields_);
    TransitionLowering lowering(std::move(alone));
    if (lowering.getGuard().isFalse()) return;
    lowering.waitForReceiver();
    region.addTransition(
        lowering.buildTransition({.label = addStepLabel(context_, label_, lowering), .isRegular = !label_.optional}));
  }

 private:
  [[nodiscard]] AnnotationInfo makeTopic(AnnotationKind kind, Id receiver) const {
    return {.kind = kind,
            .instance = receiver,
            .item = send_.message,
            .span = transition_.triggerSpan,
            .types = getFieldTypes(context_.model.messages[send_.message])};
  }

  /// Returns the condition under which the send does not wait: it has a regular step, or with `may` any step.
  Value addJointSteps(const Instance& receiver, RegionBuilder& region) {
    ExpressionLowering start(context_, &receiver);
    start.emitAnnotation(true, makeTopic(AnnotationKind::RendezvousSend, receiver.id), fields_);
    Value isAccepted = false;
    Value hasStep = false;
    for (Id id = 0; id < receiver.machine->transitions.size(); ++id) {
      const model::Transition& reception = receiver.machine->transitions[id];
      if (!receivesFrom(reception, send_, sender_.instance->machineId)) continue;
      const auto& receive = std::get<model::Receive>(reception.trigger);
      start.pathCondition = isInStates(receiver.controlState, reception.sources);
      forEachChoice(start, reception.binders, [&](ExpressionLowering& state, const std::string& choices) {
        for (std::size_t field = 0; field < fields_.size(); ++field)
          state.matchPattern(receive.patterns[field], fields_[field]);
        state.matchPattern(receive.fromIndex, Value(sender_.instance->index));
        state.requireGuard(reception.guard);
        isAccepted = isAccepted || state.pathCondition || !state.notAborted;
        hasStep = hasStep || addJointStep(state, {receiver.id, id, reception.triggerSpan, choices}, region);
      });
    }
    for (const auto& [clause, states] : findIgnoringStates(*receiver.machine, send_.message)) {
      start.pathCondition = isInStates(receiver.controlState, states) && !isAccepted;
      hasStep = hasStep || addJointStep(start, {.instance = receiver.id, .span = clause}, region);
    }
    return hasStep;
  }

  /// `matched` has evaluated the patterns and the guard of the receiver. The result is as for `addJointSteps`.
  Value addJointStep(const ExpressionLowering& matched, RendezvousReceiver receiver, RegionBuilder& region) {
    TransitionLowering lowering(matched);
    if (lowering.getGuard().isFalse()) return false;
    const model::Transition* reception =
        receiver.transition ? &matched.instance->machine->transitions[*receiver.transition] : nullptr;
    lowering.executeRendezvous(sender_, transition_, reception);
    receiver.message = send_.message;
    Label label = label_;
    label.optional = label.optional || (reception != nullptr && reception->may);
    label.receiver = std::move(receiver);
    ir::Transition step =
        lowering.buildTransition({.label = addStepLabel(context_, label, lowering), .isRegular = !label.optional});
    const Value exists = step.guard && (step.successCondition || step.abortCondition);
    region.addTransition(std::move(step));
    return label.optional == label_.optional ? exists : Value(false);
  }

  ExpressionLowering sender_;
  LoweringContext& context_;
  /// That of the sender alone.
  Label label_;
  const model::Transition& transition_;
  const model::Send& send_;
  std::vector<SymbolicValue> fields_;
};

/// The control states in which `machine` has a transition or an `ignore` clause for `send`, in ascending order.
std::vector<Id> findReceivingStates(const model::Machine& machine, const model::Send& send, Id senderMachine) {
  std::set<Id> states;
  for (const model::Transition& transition : machine.transitions) {
    if (receivesFrom(transition, send, senderMachine)) states.insert_range(transition.sources);
  }
  for (const auto& [clause, ignoringStates] : findIgnoringStates(machine, send.message))
    states.insert_range(ignoringStates);
  return {std::from_range, states};
}

}  // namespace

bool isRendezvousSend(const model::Model& model, const model::Transition& transition) {
  const auto* send = std::get_if<model::Send>(&transition.trigger);
  return send != nullptr && model.channels[send->channel].isRendezvous();
}

void lowerRendezvous(LoweringContext& context, const Instance& sender) {
  RegionsByState regions(sender);
  RegionBuilder accessRegion;
  for (Id id = 0; id < sender.machine->transitions.size(); ++id) {
    const model::Transition& transition = sender.machine->transitions[id];
    if (!isRendezvousSend(context.model, transition)) continue;
    context.currentSpan = transition.span;
    std::set<Id> receivers;
    const auto lowerChoice = [&](ExpressionLowering& state, const std::string& choices) {
      state.requireGuard(transition.guard);
      const Label label{.instance = sender.id,
                        .transition = id,
                        .span = transition.triggerSpan,
                        .choices = choices,
                        .optional = transition.may};
      RendezvousLowering(std::move(state), label).lowerAll(regions.getRegion(transition.sources), receivers);
    };
    forEachChoice(ExpressionLowering(context, &sender), transition.binders, lowerChoice);

    // A receiver depends on the sender even before the send is enabled.
    const auto& send = std::get<model::Send>(transition.trigger);
    const std::vector<Id> states = findReceivingStates(context.model.machines[send.to.machine], send, sender.machineId);
    for (const Id receiver : receivers) {
      accessRegion.addAccess({isInStates(context.instances[receiver].controlState, states), ir::AccessKind::Rendezvous,
                              receiver, sender.id});
    }
  }
  context.addRegion(regions.build(true));
  context.addRegion(std::move(accessRegion));
}

void TransitionLowering::executeRendezvous(const ExpressionLowering& sender, const model::Transition& send,
                                           const model::Transition* reception) {
  const ExpressionLowering receiver = state_;
  const auto switchTo = [&](const ExpressionLowering& participant) {
    state_.instance = participant.instance;
    state_.sourceState = participant.sourceState;
    state_.locals = participant.locals;
    state_.pathCondition = receiver.pathCondition;
    entityId_ = participant.instance->id;
    jumped_ = false;
  };
  preventsTick_ = true;
  state_.choiceValues.insert_range(state_.choiceValues.begin(), sender.choiceValues);
  const auto isChoice = [this](const ir::Annotation& annotation) {
    return !annotation.condition.isFalse() &&
           context_->metadata.annotationInfos[annotation.topic].kind == AnnotationKind::Choice;
  };
  state_.annotations.insert_range(state_.annotations.begin(), sender.annotations | std::views::filter(isChoice));
  switchTo(sender);
  executeBody(send);
  switchTo(receiver);
  state_.emitAnnotation(true, {.kind = AnnotationKind::RendezvousReceive, .instance = entityId_});
  if (reception != nullptr) executeBody(*reception);
  // If either block waits, it is the send that waits.
  switchTo(sender);
}

void TransitionLowering::waitForReceiver() {
  preventsTick_ = true;
  state_.addAbort(true, Abort::Kind::Blocked);
}

}  // namespace protoreach::lowering
