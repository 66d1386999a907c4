#include "runtime/simulation/lasso_replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/report/explain/lasso_explainer.h"
#include "runtime/temporal/lasso.h"

namespace protoreach {

LassoReplayResult replayLasso(CompiledModel& model, const Trace& stem, const std::vector<SavedStep>& cycle,
                              CheckSet checks, SearchResult& result) {
  const ModelInfo& modelInfo = model.getModelInfo();
  if (!modelInfo.temporal || !checks.has(Check::Temporal) || stem.endsWithAbort()) return {};
  ReplayResult replay = replayTrace(model, stem.states.back(), cycle);
  if (replay.divergence) {
    replay.divergence->message = "in the cycle, " + replay.divergence->message;
    return {.divergence = std::move(replay.divergence)};
  }
  if (replay.trace.endsWithAbort() || replay.trace.states.back() != stem.states.back())
    return {.divergence = {{.code = "trace-diverges", .message = "the cycle no longer returns to its first state"}}};

  const temporal::ConcreteLasso lasso(model, stem, replay.trace);
  if (const auto starved = lasso.findFairnessViolation()) {
    Diagnostic warning = describeStarvation(model, lasso, *starved);
    warning.severity = Severity::Warning;
    warning.code = "unfair-run";
    warning.message = "the run is not fair: " + warning.message;
    return {.unfairness = std::move(warning)};
  }
  for (Id index = 0; index < modelInfo.temporal->cases.size(); ++index) {
    const temporal::Case& temporalCase = modelInfo.temporal->cases[index];
    if (!checks.has(Check::Temporal, temporalCase.property) || !lasso.violates(temporalCase)) continue;
    ++result.violationCounts[Check::Temporal];
    Violation violation = temporal::makeTemporalViolation(modelInfo, {.caseIndex = index, .cycle = replay.trace});
    violation.trace = stem;
    if (!std::ranges::contains(result.violations, violation.getKey(), &Violation::getKey))
      result.violations.push_back(std::move(violation));
  }
  return {};
}

}  // namespace protoreach
