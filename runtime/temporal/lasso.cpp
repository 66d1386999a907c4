#include "runtime/temporal/lasso.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "runtime/graph/successor_generator.h"

namespace protoreach::temporal {
namespace {

void appendSteps(SuccessorGenerator& generator, Trace& trace, std::span<const Id> labels,
                 CancellationToken& cancellation) {
  for (const Id label : labels) {
    cancellation.throwIfCancelled();
    generator.expand(trace.states.back());
    const std::span<const SuccessorGenerator::Successor> successors = generator.getSuccessors();
    const auto successor = std::ranges::find(successors, label, &SuccessorGenerator::Successor::label);
    if (successor == successors.end()) throw std::logic_error("a step of a lasso does not exist in the full model");
    trace.states.emplace_back(std::from_range, successor->state);
    trace.labels.push_back(label);
  }
}

Trace sliceTrace(const Trace& trace, std::size_t firstStep, std::size_t stepCount) {
  return {{std::from_range, std::span(trace.states).subspan(firstStep, stepCount + 1)},
          {std::from_range, std::span(trace.labels).subspan(firstStep, stepCount)}};
}

/// `run` ends with a cycle from the step `cycleStart` on. Returns the same infinite run with the shortest cycle and
/// stem.
Lasso splitRun(const Trace& run, std::size_t cycleStart) {
  const auto areStepsEqual = [&run](std::size_t left, std::size_t right) {
    return run.labels[left] == run.labels[right] && run.states[left] == run.states[right];
  };
  const std::size_t length = run.labels.size() - cycleStart;
  const auto isPeriod = [&](std::size_t candidate) {
    if (length % candidate != 0) return false;
    for (std::size_t step = cycleStart + candidate; step < run.labels.size(); ++step) {
      if (!areStepsEqual(step, step - candidate)) return false;
    }
    return true;
  };
  std::size_t period = 1;
  while (!isPeriod(period)) ++period;
  while (cycleStart > 0 && areStepsEqual(cycleStart - 1, cycleStart - 1 + period)) --cycleStart;
  return {sliceTrace(run, 0, cycleStart), sliceTrace(run, cycleStart, period)};
}

}  // namespace

Lasso replayLasso(CompiledModel& model, Trace stem, std::span<const Id> stemLabels, std::span<const Id> cycleLabels,
                  CancellationToken& cancellation) {
  SuccessorGenerator generator(model);
  appendSteps(generator, stem, stemLabels, cancellation);
  if (cycleLabels.empty()) return {.stem = std::move(stem)};
  std::map<State, std::size_t> iterationStarts;
  while (iterationStarts.try_emplace(stem.states.back(), stem.labels.size()).second)
    appendSteps(generator, stem, cycleLabels, cancellation);
  return splitRun(stem, iterationStarts.at(stem.states.back()));
}

Violation makeTemporalViolation(const ModelInfo& modelInfo, TemporalViolation cause) {
  const Case& temporalCase = modelInfo.temporal->cases[cause.caseIndex];
  const PropertyInfo& property = modelInfo.properties[temporalCase.property];
  const std::string name =
      fmt::format("`{}`{}{}", property.name, temporalCase.choices.empty() ? "" : " for ", temporalCase.choices);
  const std::string message = cause.livenessResult == LivenessResult::Violated
                                  ? fmt::format("a fair run violates the temporal property {}", name)
                                  : fmt::format("the temporal property {} is still open", name);
  return {Check::Temporal, property.span, message, std::move(cause)};
}

Trace findTraceToCut(CompiledModel& model, const Lasso& lasso) {
  StepInspector inspector(model);
  Trace trace = lasso.stem;
  for (std::size_t position = 0;; ++position) {
    for (const InspectedStep& step : inspector.inspect(trace.states.back()).steps) {
      if (!step.isCut || model.getModelInfo().labels[step.label].optional) continue;
      trace.labels.push_back(step.label);
      return trace;
    }
    if (position == lasso.cycle.labels.size()) throw std::logic_error("no state of an undecided lasso has a `cut`");
    trace.append(sliceTrace(lasso.cycle, position, 1));
  }
}

}  // namespace protoreach::temporal
