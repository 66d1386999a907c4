#include "runtime/liveness/liveness_checker.h"

#include <fmt/format.h>

#include <algorithm>

namespace protoreach {

SccSummary summarizeScc(const ModelInfo& modelInfo, Batch& batch, const StateInterner& states,
                        std::span<const Id> scc) {
  SccSummary summary{std::vector<std::uint64_t>(modelInfo.flagWordCount),
                     std::vector(modelInfo.instances.size(), ~std::uint64_t{0})};
  for (; !scc.empty(); scc = scc.subspan(batch.size())) {
    const std::size_t stateCount = std::min(scc.size(), batchSize);
    for (std::size_t row = 0; row < stateCount; ++row) batch.setState(row, states.getWords(scc[row]));
    batch.run(KernelKind::Successors, stateCount);
    batch.addLivenessFlags();
    for (std::size_t row = 0; row < stateCount; ++row) {
      batch.mergeFlagsInto(row, summary.flags);
      for (std::size_t instance = 0; instance < modelInfo.instances.size(); ++instance) {
        const BitField control = modelInfo.instances[instance].control;
        std::uint64_t& minimum = summary.minControlStates[instance];
        minimum = std::min(minimum, control.extract(batch.getColumn(control.word)[row]));
      }
    }
  }
  return summary;
}

bool isSatisfied(const LivenessCondition& condition, std::span<const std::uint64_t> flags) {
  return std::ranges::any_of(condition.satisfyingFlags, [flags](Id flag) { return testFlag(flags, flag); });
}

LivenessChecker::LivenessChecker(const ModelInfo& modelInfo, CheckSet checks) : modelInfo_(&modelInfo) {
  for (Id id = 0; id < modelInfo.livenessConditions.size(); ++id) {
    const LivenessCondition& condition = modelInfo.livenessConditions[id];
    if (checks.has(condition.check, condition.property)) conditions_.push_back(id);
  }
}

bool LivenessChecker::areAllSatisfied(std::span<const std::uint64_t> flags) const {
  return std::ranges::all_of(conditions_,
                             [&](Id id) { return isSatisfied(modelInfo_->livenessConditions[id], flags); });
}

std::vector<Violation> LivenessChecker::findViolations(const SccSummary& scc) const {
  const bool isBoundary = testFlag(scc.flags, state_flag::boundary);
  std::vector<Violation> violations;
  for (const Id id : conditions_) {
    const LivenessCondition& condition = modelInfo_->livenessConditions[id];
    const bool isTriggered = !condition.triggerFlag || testFlag(scc.flags, *condition.triggerFlag);
    if (!isTriggered || isSatisfied(condition, scc.flags) || (condition.isWarning && isBoundary)) continue;

    LivenessResult livenessResult = isBoundary ? LivenessResult::Undecided : LivenessResult::Violated;
    if (condition.isWarning) livenessResult = LivenessResult::Warning;
    const std::string& message = isBoundary ? condition.undecidedMessage : condition.message;
    Violation violation{condition.check, condition.span, message, SccViolation{.livenessResult = livenessResult}};
    if (condition.instance) {
      const InstanceInfo& instance = modelInfo_->instances[*condition.instance];
      const StateInfo& state = modelInfo_->machines[instance.machine].states[scc.minControlStates[*condition.instance]];
      violation.span = state.span;
      violation.message = fmt::format(fmt::runtime(message), instance.name, state.name);
    }
    auto existing = std::ranges::find(violations, violation.getKey(), &Violation::getKey);
    if (existing == violations.end()) existing = violations.insert(existing, std::move(violation));
    std::get<SccViolation>(existing->cause).conditions.push_back(id);
  }
  return violations;
}

void recordBrokenConditions(const Violation& violation, SearchResult& result) {
  const SccViolation* scc = violation.getScc();
  if (scc == nullptr) return;
  for (const Id condition : scc->conditions) {
    LivenessResult& recorded = result.brokenConditions.try_emplace(condition, scc->livenessResult).first->second;
    recorded = std::min(recorded, scc->livenessResult);
  }
}

}  // namespace protoreach
