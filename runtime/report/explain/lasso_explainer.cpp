#include "runtime/report/explain/lasso_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "runtime/report/explain/final_state_explainer.h"
#include "runtime/report/explain/formula_explainer.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

using temporal::ConcreteLasso;
using temporal::Fairness;
using temporal::StarvedSubject;
using temporal::SubjectKind;

constexpr std::size_t maxUntakenStepCount = 3;

Diagnostic makeLassoNote(std::string message, const std::vector<SpanLabel>& labels = {}) {
  Diagnostic note{.severity = Severity::Note, .message = std::move(message)};
  if (labels.empty()) return note;
  note.primary = labels.front();
  note.related.assign(labels.begin() + 1, labels.end());
  return note;
}

/// Returns the step `label` of `state` as in `` `?request` from `Client[0]` ``.
std::string quoteStep(CompiledModel& model, const State& state, Id label) {
  const ModelInfo& modelInfo = model.getModelInfo();
  const StateDetails details = StateInspector(model).inspect(state);
  const DecodedStep step =
      decodeStep(modelInfo, *std::ranges::find(details.steps, label, &Step::label), decodeState(modelInfo, details));
  const std::optional<Id> sender = getSender(modelInfo, step);
  const std::string& choices = modelInfo.labels[label].choices;
  return fmt::format("`{}`{}{}", step.action, sender ? " from `" + modelInfo.instances[*sender].name + "`" : "",
                     choices.empty() ? "" : " for " + choices);
}

/// Adds a note for each of the first starved subjects, with the declaration that would exclude the run.
void explainStarvation(CompiledModel& model, const ConcreteLasso& lasso, Diagnostics& notes) {
  const ModelInfo& modelInfo = model.getModelInfo();
  std::vector<StarvedSubject> starvedSubjects = lasso.findStarvedSubjects();
  // The weakest declaration is the best advice.
  std::ranges::stable_sort(starvedSubjects, {}, &StarvedSubject::excludingFairness);
  std::set<std::pair<Id, Span>> explainedSteps;
  std::set<Id> advisedMachines;
  for (const StarvedSubject& starved : starvedSubjects) {
    if (explainedSteps.size() == maxUntakenStepCount) break;
    if (!explainedSteps.emplace(starved.subject.instance, modelInfo.labels[starved.label].span).second) continue;
    Diagnostic& note = notes.emplace_back(describeStarvation(model, lasso, starved));
    const Id machine = modelInfo.instances[starved.subject.instance].machine;
    if (!advisedMachines.insert(machine).second) continue;
    note.help.push_back(fmt::format("if the real system never does that, `fairness {} for {}` excludes this run",
                                    starved.excludingFairness == Fairness::Strong ? "strong" : "weak",
                                    modelInfo.machines[machine].name));
  }
}

/// Points at the `may` transitions that the cycle enables and never takes.
void explainOptionalSteps(const ModelInfo& modelInfo, const ConcreteLasso& lasso, const DecodedTrace& trace,
                          Diagnostics& notes) {
  std::set<Span> seenSpans;
  for (const DecodedStep& step : trace.steps | std::views::drop(trace.cycleStart))
    seenSpans.insert(modelInfo.labels[step.label].span);
  std::vector<SpanLabel> labels;
  for (const std::size_t position : lasso.getPositionsFrom(lasso.getCycleStart())) {
    for (const temporal::InspectedStep& step : lasso.getSteps(position)) {
      const Label& label = modelInfo.labels[step.label];
      if (!label.optional || label.kind != StepKind::Transition || label.duplicate || label.premature) continue;
      if (getMachine(modelInfo, label.instance).transitions[label.transition].trigger != TriggerKind::Fault &&
          labels.size() < maxUntakenStepCount && seenSpans.insert(label.span).second)
        labels.push_back({label.span, fmt::format("`{}` never takes it", modelInfo.instances[label.instance].name)});
    }
  }
  if (!labels.empty()) notes.push_back(makeLassoNote("no fairness forces a step that is marked `may`", labels));
}

}  // namespace

Diagnostic describeStarvation(CompiledModel& model, const ConcreteLasso& lasso, const StarvedSubject& starved) {
  const ModelInfo& modelInfo = model.getModelInfo();
  if (starved.subject.kind == SubjectKind::Tick) return makeLassoNote("time could pass in the cycle, and never does");
  const Label& label = modelInfo.labels[starved.label];
  const std::string& instance = modelInfo.instances[starved.subject.instance].name;
  const std::string step = quoteStep(model, lasso.getState(starved.position), starved.label);
  if (starved.subject.kind == SubjectKind::Medium) {
    return makeLassoNote(fmt::format("{} repeats for ever, and `{}` never receives that message", step, instance),
                         {{label.span, fmt::format("in step {}", lasso.countStepsBefore(starved.position + 1))}});
  }
  const bool isReceiver = label.receiver && label.receiver->instance == starved.subject.instance;
  const std::string enabledText = starved.excludingFairness == Fairness::Weak ? "enabled throughout the cycle"
                                  : starved.position == 0 ? "enabled in the initial state, and in every round"
                                                          : fmt::format("enabled after step {}, and in every round",
                                                                        lasso.countStepsBefore(starved.position));
  return makeLassoNote(
      fmt::format("`{}` never takes {}{}", instance, isReceiver ? "part in " : "", step),
      {{isReceiver ? label.receiver->span : label.span,
        starved.subject.kind == SubjectKind::Instance ? "it has a step like this throughout the cycle" : enabledText}});
}

Diagnostics explainLasso(CompiledModel& model, const Violation& violation, const DecodedTrace& trace) {
  const ModelInfo& modelInfo = model.getModelInfo();
  const TemporalViolation& cause = *violation.getTemporal();
  if (cause.livenessResult == LivenessResult::Undecided) {
    return {makeLassoNote(
        "without the steps that run `cut`, a fair run would violate the property; nothing is known of the runs beyond "
        "them")};
  }
  const ConcreteLasso lasso(model, *violation.trace, cause.cycle);
  const temporal::Case& temporalCase = modelInfo.temporal->cases[cause.caseIndex];
  Diagnostics notes{makeLassoNote("this is what makes it false", explainFormula(lasso, temporalCase))};
  // A missed deadline is a property of a finite prefix, so no fairness excludes it.
  if (lasso.evaluate(temporalCase.formula).front()) return notes;
  if (lasso.staysInLastState()) {
    const FinalStateExplainer finalState(modelInfo, trace);
    const std::vector<Id> blockedInstances = finalState.getBlockedInstances();
    for (const Id instance : blockedInstances | std::views::take(maxUntakenStepCount))
      notes.push_back(finalState.explainBlocked(instance));
    notes.push_back(makeLassoNote("the last state has no regular step, so the run may stay there for ever"));
  } else {
    const std::size_t noteCount = notes.size();
    explainStarvation(model, lasso, notes);
    if (notes.size() > noteCount) return notes;
    notes.push_back(makeLassoNote("the cycle takes every regular step that it enables, so no fairness excludes it"));
  }
  explainOptionalSteps(modelInfo, lasso, trace, notes);
  return notes;
}

std::vector<std::string> describeFairness(const ModelInfo& modelInfo) {
  constexpr std::array descriptions{
      "no fairness for {}", "weak fairness for {}: a step that stays enabled is eventually taken",
      "strong fairness for {}: a step that is enabled infinitely often is eventually taken"};
  std::array<std::vector<std::string>, descriptions.size()> entities;
  for (const auto& [machine, fairness] : std::views::zip(modelInfo.machines, modelInfo.temporal->fairness)) {
    if (!machine.service) entities[static_cast<std::size_t>(fairness)].push_back("`" + machine.name + "`");
  }
  std::vector<std::string> sentences;
  for (const auto& [description, names] : std::views::zip(descriptions, entities)) {
    if (!names.empty()) sentences.push_back(fmt::format(fmt::runtime(description), formatList(names, "and")));
  }
  const auto isFaultOfFairMedium = [&](const Label& label) {
    return (isChannelFault(label) || label.duplicate) &&
           temporal::getFairness(modelInfo, SubjectKind::Medium, label.instance) != Fairness::None;
  };
  if (std::ranges::any_of(modelInfo.labels, isFaultOfFairMedium))
    sentences.emplace_back("fair media: a message that faults hit infinitely often is also received infinitely often");
  return sentences;
}

}  // namespace protoreach
