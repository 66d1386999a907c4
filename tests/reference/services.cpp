#include "tests/reference/services.h"

#include <algorithm>
#include <map>
#include <variant>

#include "tests/reference/execution.h"

namespace protoreach::reference {
namespace {

struct ServiceSuccessors {
  /// One for each matching transition and choice of its `for` values.
  std::vector<ActorState> configurations;
  /// The maximum over the matching transitions.
  Outcome outcome = Outcome::Completed;
};

/// Takes each transition of `service` that matches `occurrence` in `configuration`, or each `tau` transition if
/// `occurrence` is null.
ServiceSuccessors computeServiceSuccessors(const System& system, Locals& locals, std::size_t service,
                                           const ActorState& configuration, const EventOccurrence* occurrence) {
  const GlobalState state = isolateConfiguration(service, configuration);
  const Evaluator evaluator(system, state, locals, service);
  ServiceSuccessors successors;
  for (const model::Transition& transition : system.getMachine(service).transitions) {
    const auto* observe = std::get_if<model::Observe>(&transition.trigger);
    const bool hasTrigger =
        occurrence == nullptr ? observe == nullptr : observe != nullptr && observe->event == occurrence->event;
    if (!hasTrigger || !containsItem(transition.sources, configuration.state)) continue;
    const auto tryChoice = [&] {
      if (occurrence != nullptr && !evaluator.matches(observe->patterns, occurrence->fields)) return;
      if (!evaluator.evaluateGuard(transition.guard)) return;
      Step step{.next = state};
      execute(system, locals, service, transition, step);
      successors.configurations.push_back(std::move(step.next.actors[service]));
      successors.outcome = std::max(successors.outcome, step.outcome);
    };
    evaluator.forEachChoice(transition.binders, tryChoice, [&] { successors.outcome = Outcome::Error; });
  }
  return successors;
}

/// Returns the next state of `service` as its only configuration; none if the service does not accept `occurrence`.
ServiceSuccessors observeEvent(const System& system, Locals& locals, std::size_t service, const ActorState& state,
                               const EventOccurrence& occurrence) {
  if (!system.getMachine(service).nondeterministic) {
    ServiceSuccessors successors = computeServiceSuccessors(system, locals, service, state, &occurrence);
    if (successors.configurations.size() > 1) successors.outcome = Outcome::Error;
    return successors;
  }
  ActorState next;
  Outcome outcome = Outcome::Completed;
  for (const ActorState& configuration : state.configurations) {
    const ServiceSuccessors successors = computeServiceSuccessors(system, locals, service, configuration, &occurrence);
    next.configurations.append_range(successors.configurations);
    outcome = std::max(outcome, successors.outcome);
  }
  if (outcome != Outcome::Completed || next.configurations.empty()) return {.outcome = outcome};
  outcome = closeUnderTau(system, locals, service, next.configurations);
  return {{next}, outcome};
}

}  // namespace

Outcome notifyServices(const System& system, Locals& locals, const EventOccurrence& occurrence, Step& step) {
  for (std::size_t service = 0; service < system.actors.size() && !step.hasUnmatchedEvent; ++service) {
    const auto observesEvent = [&](const model::Transition& transition) {
      const auto* observe = std::get_if<model::Observe>(&transition.trigger);
      return observe != nullptr && observe->event == occurrence.event;
    };
    const model::Machine& machine = system.getMachine(service);
    if (std::ranges::none_of(machine.transitions, observesEvent) &&
        std::ranges::none_of(machine.disabled, observesEvent))
      continue;
    const ServiceSuccessors successors = observeEvent(system, locals, service, step.next.actors[service], occurrence);
    if (successors.outcome != Outcome::Completed) return successors.outcome;
    step.hasUnmatchedEvent = successors.configurations.empty();
    if (step.hasUnmatchedEvent) break;
    step.next.actors[service] = successors.configurations[0];
    step.actors.insert(service);
  }
  return Outcome::Completed;
}

Outcome closeUnderTau(const System& system, Locals& locals, std::size_t service,
                      std::vector<ActorState>& configurations) {
  std::map<std::string, ActorState> closure;
  Outcome outcome = Outcome::Completed;
  while (!configurations.empty()) {
    const ActorState configuration = std::move(configurations.back());
    configurations.pop_back();
    if (!closure.try_emplace(serializeActor(configuration), configuration).second) continue;
    const ServiceSuccessors successors = computeServiceSuccessors(system, locals, service, configuration, nullptr);
    outcome = std::max(outcome, successors.outcome);
    if (successors.outcome == Outcome::Completed) configurations.append_range(successors.configurations);
  }
  for (auto& [key, configuration] : closure) configurations.push_back(std::move(configuration));
  return outcome;
}

GlobalState isolateConfiguration(std::size_t service, const ActorState& configuration) {
  GlobalState state;
  state.actors.resize(service);
  state.actors.push_back(configuration);
  return state;
}

}  // namespace protoreach::reference
