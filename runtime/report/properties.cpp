#include "runtime/report/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "runtime/report/explain/lasso_explainer.h"
#include "runtime/report/explain/time_explanation.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

/// Nothing is known beyond a failing step.
bool hasFailure(const SearchResult& result) {
  return std::ranges::any_of(getChecksToProve({}), [&](Check check) { return result.violationCounts.contains(check); });
}

/// Whether the search reached every state and evaluated every condition there.
bool hasCheckedEveryState(const SearchResult& result) { return result.isComplete && !hasFailure(result); }

void addGoalResults(const Report& report, std::vector<PropertyResult>& results) {
  const SearchResult& result = *report.result;
  if (result.reachedGoals.empty()) return;
  const std::vector<ReachabilityGoal>& goals = report.modelInfo->goals;
  // One witness for each case proves the property, however the search ended.
  for (const ReachabilityGoal& goal : goals) results[goal.property] = PropertyResult::Holds;
  if (report.proofs.contains(Check::Reachable)) return;
  const bool isViolated = result.violationCounts.contains(Check::Reachable);
  for (const auto& [goal, isMet] : std::views::zip(goals, result.reachedGoals)) {
    if (!isMet) results[goal.property] = isViolated ? PropertyResult::Violated : PropertyResult::Undecided;
  }
}

void addTemporalResults(const Report& report, std::vector<PropertyResult>& results) {
  if (!report.modelInfo->temporal) return;
  const std::vector<temporal::Case>& cases = report.modelInfo->temporal->cases;
  const std::vector<CaseResult>& caseResults = report.result->temporal.caseResults;
  const bool mayHold = !caseResults.empty() && !hasFailure(*report.result);
  for (const temporal::Case& temporalCase : cases)
    results[temporalCase.property] = mayHold ? PropertyResult::Holds : PropertyResult::Undecided;
  for (const auto& [temporalCase, caseResult] : std::views::zip(cases, caseResults)) {
    if (caseResult != CaseResult::Holds) results[temporalCase.property] = PropertyResult::Undecided;
  }
  for (const Violation& violation : report.result->violations) {
    if (const auto* lasso = violation.getTemporal())
      results[cases[lasso->caseIndex].property] = PropertyResult::Violated;
  }
}

std::optional<Assumption> describeLateTimeouts(const ModelInfo& modelInfo) {
  const auto hasLateTimeout = [](const MachineInfo& machine) {
    return std::ranges::contains(machine.transitions, TriggerKind::LateTimeout, &TransitionInfo::trigger);
  };
  if (std::ranges::none_of(modelInfo.machines, hasLateTimeout)) return std::nullopt;
  const FaultInfo& premature = *std::ranges::find(modelInfo.faults, "premature", &FaultInfo::name);
  if (premature.modelled && !premature.limit) return std::nullopt;
  const std::string exception = premature.limit > 0
                                    ? fmt::format("it fires early at most {}", formatCount(*premature.limit, "time"))
                                    : "`fault premature` lets it fire early";
  return Assumption{"late-timeouts",
                    "`timeout late` waits for every message that can be received, and for every other regular step "
                    "in the system; " +
                        exception};
}

void addFinalDeferAssumptions(const ModelInfo& modelInfo, std::vector<Assumption>& assumptions) {
  for (const MachineInfo& machine : modelInfo.machines) {
    std::map<Id, std::vector<std::string>> statesByMessage;
    for (const StateInfo& state : machine.states) {
      for (const Id message : state.finalDeferredMessages) statesByMessage[message].push_back("`" + state.name + "`");
    }
    for (const auto& [message, states] : statesByMessage) {
      assumptions.push_back(
          {"final-defer", fmt::format("`{}` may stay unread for ever while `{}` is in {}", modelInfo.messages[message],
                                      machine.name, formatList(states, "or"))});
    }
  }
}

}  // namespace

std::string_view getName(PropertyResult result) {
  constexpr std::array names{"holds", "violated", "undecided"};
  return names[static_cast<std::size_t>(result)];
}

std::vector<PropertyResult> computePropertyResults(const Report& report) {
  const ModelInfo& modelInfo = *report.modelInfo;
  const SearchResult& result = *report.result;
  std::vector<PropertyResult> results;
  results.reserve(modelInfo.properties.size());
  for (const PropertyInfo& property : modelInfo.properties) {
    const bool isProved = report.proofs.contains(property.check) || hasCheckedEveryState(result);
    results.push_back(isProved ? PropertyResult::Holds : PropertyResult::Undecided);
  }
  addGoalResults(report, results);
  addTemporalResults(report, results);
  for (const auto& [id, livenessResult] : result.brokenConditions) {
    const std::optional<Id> property = modelInfo.livenessConditions[id].property;
    if (!property || results[*property] == PropertyResult::Violated) continue;
    results[*property] =
        livenessResult == LivenessResult::Violated ? PropertyResult::Violated : PropertyResult::Undecided;
  }
  for (const auto& [finding, isMet] : std::views::zip(modelInfo.findings, result.findingHit)) {
    if (isMet && finding.property) results[*finding.property] = PropertyResult::Violated;
  }
  for (const auto& [index, property] : std::views::enumerate(modelInfo.properties)) {
    if (!report.checks.has(property.check, index)) results[index] = PropertyResult::Undecided;
  }
  return results;
}

std::vector<std::string> getSkippedPropertyNames(const ModelInfo& modelInfo, CheckSet checks) {
  std::vector<std::string> names;
  for (const auto& [index, property] : std::views::enumerate(modelInfo.properties)) {
    if (checks.has(property.check) && !checks.has(property.check, index)) names.push_back(property.name);
  }
  return names;
}

CheckSet getUndecidedChecks(const Report& report) {
  CheckSet checks;
  for (const Violation& violation : report.result->undecided)
    checks.set(violation.check, !report.result->violationCounts.contains(violation.check));
  return checks;
}

std::vector<Assumption> collectAssumptions(const Report& report) {
  const ModelInfo& modelInfo = *report.modelInfo;
  std::vector<Assumption> assumptions;
  if (auto assumption = describeLateTimeouts(modelInfo)) assumptions.push_back(std::move(*assumption));
  if (!modelInfo.channels.empty() && std::ranges::none_of(modelInfo.faults, &FaultInfo::modelled)) {
    assumptions.push_back({"no-faults", "no fault: no message in transit is lost, corrupted or duplicated"});
  }
  assumptions.append_range(collectTimeAssumptions(modelInfo));
  addFinalDeferAssumptions(modelInfo, assumptions);
  if (!report.result->temporal.caseResults.empty()) {
    for (std::string& sentence : describeFairness(modelInfo)) assumptions.push_back({"fairness", std::move(sentence)});
  }
  if ((report.checks - modelInfo.vacuousChecks).hasLivenessChecks() && report.method == Method::Search) {
    assumptions.push_back(
        {"possible-progress",
         "the liveness checks ask what stays possible: a run that could leave a loop, but never does, "
         "violates only a `temporal` property"});
  }
  return assumptions;
}

}  // namespace protoreach
