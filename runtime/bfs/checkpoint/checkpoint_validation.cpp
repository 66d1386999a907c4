#include "runtime/bfs/checkpoint/checkpoint_validation.h"

#include <algorithm>

#include "runtime/bfs/distributed/state_exchange.h"

namespace protoreach {
namespace {

void requireValid(bool isValid) {
  if (!isValid) throw CorruptDataError("a record does not fit the specification");
}

bool isCheck(Check check) { return static_cast<std::size_t>(check) < checkCount; }

bool isStateOf(const ModelInfo& modelInfo, const State& state) { return state.size() == modelInfo.wordCount; }

void validateTrace(const ModelInfo& modelInfo, const Trace& trace) {
  requireValid(trace.states.size() - trace.labels.size() <= 1);
  for (const State& state : trace.states) requireValid(isStateOf(modelInfo, state));
  for (const Id label : trace.labels) requireValid(label < modelInfo.labels.size());
}

void validateViolation(const ModelInfo& modelInfo, const Violation& violation) {
  requireValid(isCheck(violation.check) && violation.getLivenessResult() <= LivenessResult::Warning &&
               violation.span.begin <= violation.span.end);
  requireValid(violation.span == Span{} ||
               (violation.span.file < modelInfo.sources.size() &&
                violation.span.end <= modelInfo.sources[violation.span.file].text().size()));
  if (violation.trace) {
    requireValid(!violation.trace->states.empty());
    validateTrace(modelInfo, *violation.trace);
  }
  if (const SccViolation* scc = violation.getScc()) {
    for (const Id condition : scc->conditions) requireValid(condition < modelInfo.livenessConditions.size());
    validateTrace(modelInfo, scc->cycle);
  }
}

}  // namespace

void validateResult(const ModelInfo& modelInfo, const SearchResult& result) {
  requireValid(result.terminationReason <= TerminationReason::CapacityExceeded);
  requireValid(result.findingHit.size() == modelInfo.findings.size());
  if (result.terminationReason == TerminationReason::CapacityExceeded) return;
  const std::vector<MachineInfo>& machines = modelInfo.machines;
  requireValid(result.coverage.maxQueueLengths.size() == modelInfo.queues.size() &&
               result.coverage.enteredStates.size() == machines.size() &&
               result.coverage.takenTransitions.size() == machines.size());
  for (std::size_t id = 0; id < machines.size(); ++id) {
    requireValid(result.coverage.enteredStates[id].size() == machines[id].states.size() &&
                 result.coverage.takenTransitions[id].size() == machines[id].transitions.size());
  }
  for (const auto& [check, count] : result.violationCounts) requireValid(isCheck(check));
  for (const Violation& violation : result.violations) validateViolation(modelInfo, violation);
  for (const Violation& violation : result.undecided) validateViolation(modelInfo, violation);
  for (const auto& [condition, livenessResult] : result.brokenConditions) {
    requireValid(condition < modelInfo.livenessConditions.size() && livenessResult <= LivenessResult::Warning);
  }
  requireValid(result.reachedGoals.size() == modelInfo.goals.size());
}

void validateBfsProgress(const BfsProgress& bfs) {
  const std::vector<std::uint64_t>& offsets = bfs.levelOffsets;
  requireValid(offsets.size() >= 2 && offsets.front() == 0 && std::ranges::is_sorted(offsets) &&
               offsets.back() <= bfs.stateCount);
  for (const IndexRange range : bfs.frontier) {
    requireValid(offsets[offsets.size() - 2] <= range.begin && range.begin < range.end && range.end <= offsets.back());
  }
}

void validateProgress(const ModelInfo& modelInfo, const SavedProgress& progress) {
  validateBfsProgress(progress.bfs);
  requireValid(progress.bfs.receiveBuffer.size() % StateExchange::getSavedRecordBytes(modelInfo.wordCount) == 0);
  for (const SccCandidate& candidate : progress.statistics.sccCandidates)
    requireValid(isStateOf(modelInfo, candidate.state));

  const SearchStatistics& saved = progress.statistics.search;
  const SearchStatistics empty(modelInfo);
  requireValid(saved.findingHit.size() == empty.findingHit.size() &&
               saved.violatingStates.size() == empty.violatingStates.size() &&
               saved.labelHit.size() == empty.labelHit.size() && saved.flags.size() == empty.flags.size());
  for (const std::optional<ViolatingState>& violatingState : saved.violatingStates) {
    if (!violatingState) continue;
    requireValid(violatingState->depth <= progress.bfs.levelOffsets.size() - 2 &&
                 isStateOf(modelInfo, violatingState->state));
    requireValid(violatingState->label == OutputTag::noLabel || violatingState->label < modelInfo.labels.size());
  }
}

}  // namespace protoreach
