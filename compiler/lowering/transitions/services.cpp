#include <fmt/format.h>

#include "compiler/lowering/explanations/explanation_emitter.h"
#include "compiler/lowering/transitions/transition_lowering.h"

namespace protoreach::lowering {
namespace {

/// A transition of a service for one combination of its `for` values, and the condition under which it matches.
struct ServiceMatch {
  Id transition = 0;
  Value condition;
  std::map<Id, SymbolicValue> locals;
};

bool observes(const model::Transition& transition, Id event) {
  return std::get<model::Observe>(transition.trigger).event == event;
}

void findMatches(ExpressionLowering& state, Id id, std::span<const model::Binder> binders,
                 const std::vector<SymbolicValue>& fields, std::vector<ServiceMatch>& matches) {
  if (!binders.empty()) {
    state.forEachMember(binders.front().local, binders.front().domain,
                        [&](DomainElement) { findMatches(state, id, binders.subspan(1), fields, matches); });
    return;
  }
  const model::Transition& transition = state.instance->machine->transitions[id];
  const std::vector<model::Pattern>& patterns = std::get<model::Observe>(transition.trigger).patterns;
  for (std::size_t field = 0; field < fields.size(); ++field) state.matchPattern(patterns[field], fields[field]);
  state.requireGuard(transition.guard);
  if (!state.pathCondition.isFalse()) matches.push_back({id, state.pathCondition, state.locals});
}

void explainAmbiguity(ExpressionLowering& state, Value isAmbiguous, const std::vector<ServiceMatch>& matches,
                      Span span) {
  for (const ServiceMatch& match : matches) {
    if (isAmbiguous.isFalse() || !ExplanationEmitter::isWithinBudget(*state.context)) return;
    AnnotationInfo topic{
        .kind = AnnotationKind::ServiceMatches, .instance = state.instance->id, .item = match.transition, .span = span};
    std::vector<SymbolicValue> choices;
    for (const model::Binder& binder : state.instance->machine->transitions[match.transition].binders) {
      topic.types.push_back(state.context->model.locals[binder.local].type);
      choices.push_back(match.locals.at(binder.local));
    }
    state.emitAnnotation(isAmbiguous && match.condition, std::move(topic), choices);
  }
}

void explainRejection(ExpressionLowering& state, Value isRejected, Id event, const std::vector<SymbolicValue>& fields) {
  for (const model::Transition& transition : state.instance->machine->transitions) {
    if (!observes(transition, event)) continue;
    ExplanationEmitter explanation(state, isRejected && isInStates(state.sourceState, transition.sources),
                                   {.span = transition.span});
    explanation.explainDisabled(transition, std::get<model::Observe>(transition.trigger).patterns, fields,
                                getFieldTypes(state.context->model.events[event]));
    explanation.appendTo(state.annotations);
  }
}

}  // namespace

void TransitionLowering::executeStatement(const model::Interact& interact, Span span) {
  const model::Signature& event = context_->model.events[interact.event];
  const std::vector<SymbolicValue> fields = state_.evaluateArguments(interact.arguments, event.fields);
  state_.emitAnnotation(
      true, {.kind = AnnotationKind::Interaction, .item = interact.event, .span = span, .types = getFieldTypes(event)},
      fields);

  const ExpressionLowering caller = state_;
  const Value callerJumped = jumped_;
  for (Id id = 0; id < context_->model.machines.size(); ++id) {
    if (!context_->model.machines[id].mentionsEvent(interact.event)) continue;
    state_.pathCondition = caller.pathCondition && !isRejected_;
    const Instance& service = context_->instances[context_->getInstanceRange(id).low];
    service.tables ? callNondeterministicService(service, interact.event, fields, span)
                   : callService(service, interact.event, fields, span);
  }
  state_.instance = caller.instance;
  state_.sourceState = caller.sourceState;
  state_.pathCondition = caller.pathCondition;
  state_.locals = caller.locals;
  jumped_ = callerJumped;
}

void TransitionLowering::rejectEvent(const Instance& service, Id event, Value isRefused, Value serviceState,
                                     Span span) {
  state_.emitAnnotation(isRefused,
                        {.kind = AnnotationKind::ServiceRefuses,
                         .instance = service.id,
                         .item = event,
                         .span = span,
                         .types = {getIntegerType()}},
                        {serviceState});
  const Value isRejected = state_.getActiveCondition() && isRefused;
  if (!isRejected.isFalse()) {
    const std::string message = fmt::format("the service `{}` does not allow `@{}` here", service.machine->name,
                                            context_->model.events[event].name);
    rejections_.push_back(
        {isRejected, context_->internFinding({.check = Check::Service, .span = span, .message = message})});
    isRejected_ = isRejected_ || isRejected;
  }
  calledServices_[service.id] = calledServices_[service.id] || state_.pathCondition;
}

void TransitionLowering::callService(const Instance& service, Id event, const std::vector<SymbolicValue>& fields,
                                     Span span) {
  const model::Machine& machine = *service.machine;
  recordAccess(ir::AccessKind::CallService, service.id);
  state_.instance = &service;
  state_.sourceState = getControlState(service);
  const Value isCalled = state_.pathCondition;

  std::vector<ServiceMatch> matches;
  for (Id id = 0; id < machine.transitions.size(); ++id) {
    const model::Transition& transition = machine.transitions[id];
    if (!observes(transition, event)) continue;
    state_.pathCondition = isCalled && isInStates(state_.sourceState, transition.sources);
    findMatches(state_, id, transition.binders, fields, matches);
  }
  Value hasMatch = false;
  Value isAmbiguous = false;
  for (const ServiceMatch& match : matches) {
    isAmbiguous = isAmbiguous || (hasMatch && match.condition);
    hasMatch = hasMatch || match.condition;
  }

  state_.pathCondition = isCalled;
  const std::string& name = context_->model.events[event].name;
  explainAmbiguity(state_, isAmbiguous, matches, span);
  state_.addAbort(isAmbiguous, Abort::Kind::RuntimeError,
                  {.check = Check::RuntimeError,
                   .span = span,
                   .message = fmt::format("two transitions of the service `{}` match `@{}`", machine.name, name)});
  rejectEvent(service, event, !hasMatch, state_.sourceState, span);
  explainRejection(state_, !hasMatch, event, fields);

  for (ServiceMatch& match : matches) {
    const model::Transition& transition = machine.transitions[match.transition];
    state_.pathCondition = match.condition;
    state_.locals = std::move(match.locals);
    jumped_ = false;
    serviceFlags_.emplace_back(context_->getFlag(FlagKind::ServiceTransition, service.machineId, match.transition),
                               state_.getActiveCondition());
    state_.emitAnnotation(true, {.kind = AnnotationKind::ServiceStep,
                                 .instance = service.id,
                                 .item = match.transition,
                                 .span = transition.triggerSpan});
    executeBody(transition);
  }
}

}  // namespace protoreach::lowering
