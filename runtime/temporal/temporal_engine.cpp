#include "runtime/temporal/temporal_engine.h"

#include <algorithm>
#include <utility>

#include "runtime/bfs/search_plan.h"
#include "runtime/cluster/communicator.h"
#include "runtime/program/time_reduced_model.h"
#include "runtime/temporal/temporal_search.h"

namespace protoreach {
namespace {

using temporal::TemporalSearch;

/// The temporal search runs up to this many states before the other checks, which find a violation of theirs with less
/// time and memory. It keeps its graph meanwhile.
constexpr std::uint64_t temporalProbeStates = 1U << 18U;

/// An automaton for a deadline counts single ticks.
bool canSkipTicks(const TemporalInfo& info, const SearchOptions& options) {
  return options.reduction != ReductionPolicy::Never &&
         std::ranges::none_of(info.cases, [&](const temporal::Case& temporalCase) {
           return temporalCase.deadline && options.checks.has(Check::Temporal, temporalCase.property);
         });
}

/// Every rank runs the whole temporal search, and only a resource limit can make their results differ.
void agreeOnResult(const Communicator& communicator, TemporalSearch& search) {
  if (communicator.isSingleRank()) return;
  std::vector<TerminationReason> reasons = communicator.allGather(search.getResult().terminationReason);
  std::erase_if(reasons, [](TerminationReason reason) { return !isResumable(reason); });
  if (!reasons.empty()) search.abandon(std::ranges::max(reasons));
}

bool hasViolatedCase(const TemporalSearch& search) {
  return std::ranges::contains(search.getResult().summary.caseResults, CaseResult::Violated);
}

void mergeTemporalResult(const ModelInfo& modelInfo, const TemporalSearch::Result& temporalResult,
                         SearchResult& result) {
  result.temporal = temporalResult.summary;
  const auto violatedCount = std::ranges::count(result.temporal.caseResults, CaseResult::Violated);
  if (violatedCount > 0) result.violationCounts[Check::Temporal] = static_cast<std::uint64_t>(violatedCount);
  for (const Violation& violation : temporalResult.violations) {
    const bool isViolated = violation.getLivenessResult() == LivenessResult::Violated;
    (isViolated ? result.violations : result.undecided).push_back(violation);
  }
  if (!temporalResult.violations.empty()) {
    sortViolations(result.violations);
    sortViolations(result.undecided);
  }
  // The other checks may have needed shorter queues.
  result.findingHit.resize(modelInfo.findings.size());
  for (std::size_t id = 0; id < modelInfo.findings.size(); ++id) {
    const FindingKind kind = modelInfo.findings[id].kind;
    const bool isNeeded =
        kind == FindingKind::CapacityExceeded
            ? result.terminationReason == TerminationReason::CapacityExceeded
            : result.temporal.isTruncated && (kind == FindingKind::Bound || kind == FindingKind::Overflow);
    if (isNeeded && temporalResult.findingHit[id]) result.findingHit[id] = true;
  }
}

void addStorageNotes(const SearchOptions& options, std::vector<std::string>& notes) {
  if (options.checkpoint != nullptr)
    notes.emplace_back("the check of temporal properties is not saved in the checkpoint: it starts anew in each run");
  if (options.spillDirectory)
    notes.emplace_back("the check of temporal properties keeps its graph in memory, and does not use the disk");
  if (!Communicator(options.cluster).isSingleRank())
    notes.emplace_back(
        "the check of temporal properties is not distributed: each process keeps the whole graph in its memory");
}

}  // namespace

SearchResult TemporalEngine::search(CompiledModel& model, const SearchOptions& options) {
  SearchOptions otherOptions = options;
  otherOptions.checks.set(Check::Temporal, false);
  const ModelInfo& modelInfo = model.getModelInfo();
  if (!modelInfo.temporal || !options.checks.has(Check::Temporal)) return engine_->search(model, otherOptions);

  const Clock::time_point start = Clock::now();
  const Communicator communicator(options.cluster);
  const SearchPlan plan = makeSearchPlan(options, modelInfo);
  SearchOptions temporalOptions = options;
  temporalOptions.threadCount = plan.threadCount;
  temporalOptions.limits = plan.limits;
  TimeReducedModel temporalModel(
      model, canSkipTicks(*modelInfo.temporal, options) ? TimeReduction::Skip : TimeReduction::None);
  TemporalSearch temporalSearch(temporalModel, temporalOptions);
  temporalSearch.runUpTo(temporalProbeStates);
  agreeOnResult(communicator, temporalSearch);

  const bool stopsEarly = !options.continuesAfterViolation && hasViolatedCase(temporalSearch);
  if (stopsEarly) {
    // The other checks get as many states. One thread meets that limit at the same point on every run.
    otherOptions = makeAuxiliaryOptions(otherOptions);
    otherOptions.threadCount = 1;
    otherOptions.limits.maxStateCount =
        std::min(temporalProbeStates, options.limits.maxStateCount.value_or(temporalProbeStates));
  }
  SearchResult result = engine_->search(model, otherOptions);
  if (result.terminationReason == TerminationReason::CapacityExceeded) return result;
  if (stopsEarly && result.terminationReason == TerminationReason::StateLimit)
    result.terminationReason = TerminationReason::Violation;

  const bool needsTemporalResult = options.continuesAfterViolation || (result.violations.empty() && !stopsEarly);
  if (needsTemporalResult && result.terminationReason == TerminationReason::Exhausted) {
    temporalSearch.runToEnd(result.stateCount);
    agreeOnResult(communicator, temporalSearch);
    const TerminationReason reason = temporalSearch.getResult().terminationReason;
    if (reason != TerminationReason::Violation) result.terminationReason = reason;
    result.isComplete = result.isComplete && reason != TerminationReason::CapacityExceeded;
  }
  mergeTemporalResult(modelInfo, temporalSearch.getResult(), result);
  addStorageNotes(options, result.temporal.notes);
  result.seconds = getSecondsSince(start);
  return result;
}

}  // namespace protoreach
