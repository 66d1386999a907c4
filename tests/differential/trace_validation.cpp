#include "tests/differential/trace_validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "runtime/types/format.h"
#include "tests/reference/fair_runs.h"

namespace protoreach::differential {
namespace {

using nlohmann::json;

/// Decides whether a step of a JSON trace describes a step of the reference interpreter.
class StepMatcher {
 public:
  StepMatcher(const reference::System& system, const Sources& sources) : system_(system), sources_(sources) {}

  [[nodiscard]] bool matchesStep(const json& saved, const reference::Step& step) const {
    const std::string action = saved.at("action");
    if (step.tick || isTick(saved)) return step.tick && isTick(saved);
    const bool isChannelFault = step.participants.empty();
    const bool isRendezvous = step.participants.size() == 2;
    if (step.entry && !isRendezvous && !matchesEntry(saved, *step.entry)) return false;
    if (isChannelFault) {
      return action.starts_with(step.fault == model::lossFault ? "loss of " : "corruption of ") &&
             saved.at("actor").get<std::string>().ends_with("-> " +
                                                            formatActor(system_.queues[step.entry->queue].receiver));
    }
    const model::Transition* transition = step.participants[0].transition;
    const bool isPremature = step.fault && step.timeout;
    return matchesParticipant(saved, step.participants[0]) &&
           (transition == nullptr) == action.starts_with("ignore ") &&
           action.ends_with(" with duplication") == (step.fault && step.entry) &&
           action.starts_with("premature ") == isPremature &&
           (!isRendezvous ||
            (saved.contains("receiver") && matchesParticipant(saved["receiver"], step.participants[1])));
  }

  [[nodiscard]] static bool isTick(const json& saved) { return saved.contains("ticks"); }

 private:
  [[nodiscard]] std::string formatActor(std::size_t actor) const {
    const model::Machine& machine = system_.getMachine(actor);
    if (!machine.index) return machine.name;
    return fmt::format("{}[{}]", machine.name, model::format({.number = system_.actors[actor].index}, *machine.index));
  }

  [[nodiscard]] bool matchesEntry(const json& saved, const reference::QueuedEntry& queued) const {
    const model::Signature& message = system_.model.messages[queued.entry.message];
    std::string text = message.name;
    for (std::size_t index = 0; index < message.fields.size(); ++index)
      text += (index == 0 ? "(" : ", ") + model::format(queued.entry.fields[index], *message.fields[index].type);
    return saved.value("from", "") == formatActor(queued.entry.sender) &&
           saved.at("action").get<std::string>().contains(text);
  }

  [[nodiscard]] bool matchesParticipant(const json& saved, const reference::Participant& participant) const {
    if (saved.at("actor") != formatActor(participant.actor)) return false;
    if (participant.transition == nullptr) return true;
    const Span span = participant.transition->triggerSpan;
    const Position position = sources_[span.file].getPosition(span.begin);
    std::string choices;
    for (std::size_t index = 0; index < participant.choices.size(); ++index) {
      const model::Local& local = system_.model.locals[participant.transition->binders[index].local];
      choices += fmt::format("{}{} = {}", index == 0 ? "" : ", ", local.name,
                             model::format(participant.choices[index], *local.type));
    }
    return saved.at("line") == position.line && saved.at("column") == position.column &&
           (choices.empty() || saved.value("for", "") == choices);
  }

  const reference::System& system_;
  const Sources& sources_;
};

/// Appends the steps under `key` to `steps`, with one element for each tick, and returns their number.
std::size_t appendSteps(const json& violation, const char* key, std::vector<const json*>& steps) {
  const std::size_t previousSize = steps.size();
  if (!violation.contains(key)) return 0;
  for (const json& step : violation[key]) steps.insert(steps.end(), step.value("ticks", 1U), &step);
  return steps.size() - previousSize;
}

}  // namespace

std::string findTraceFault(const json& violation, const reference::System& system, const reference::RunGraph& graph,
                           const Sources& sources) {
  const StepMatcher matcher(system, sources);
  std::vector<const json*> steps;
  const reference::Lasso lasso{.stemLength = appendSteps(violation, "trace", steps),
                               .cycleLength = appendSteps(violation, "cycle", steps),
                               .matchesStep = [&](std::size_t index, const reference::Step& step) {
                                 return matcher.matchesStep(*steps[index], step);
                               }};
  if (const std::size_t length = reference::getReplayableLength(graph, lasso); length < steps.size())
    return fmt::format("step {} is not enabled: {}", length, steps[length]->dump());
  if (violation.at("kind") != "temporal") return "";
  const reference::RunGraph runs = reference::restrictToLasso(graph, lasso);
  const auto isViolated = [&](const reference::FormulaInstance& formula) {
    return violation.at("message").get<std::string>().contains("`" + formula.property->name + "`") &&
           reference::hasFairViolation(runs, formula, reference::CutSteps::Enabled);
  };
  return std::ranges::any_of(graph.formulas, isViolated) ? "" : "the lasso is no fair run that violates the property";
}

}  // namespace protoreach::differential
