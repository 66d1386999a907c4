#include "runtime/bfs/bfs_engine.h"

#include <algorithm>
#include <set>

#include "runtime/bfs/checkpoint/search_id.h"
#include "runtime/bfs/counterexample_builder.h"
#include "runtime/bfs/distributed/partition_mask.h"
#include "runtime/bfs/reachability_phase.h"
#include "runtime/liveness/lasso.h"
#include "runtime/liveness/off_grid/off_grid_traps.h"
#include "runtime/support/system_limits.h"

namespace protoreach {
namespace {

class BfsRun {
 public:
  BfsRun(CompiledModel& model, const SearchOptions& options)
      : model_(model),
        modelInfo_(model.getModelInfo()),
        options_(options),
        communicator_(options.cluster),
        plan_(makeSearchPlan(options, modelInfo_)),
        threadPool_(plan_.threadCount),
        cancellation_(plan_.limits, options.onProgress),
        checkpointManager_(model, options, plan_),
        livenessChecker_(modelInfo_, options.checks),
        reachability_(model, options, plan_, livenessChecker_, threadPool_, cancellation_, checkpointManager_) {}

  SearchResult run() && {
    if (std::optional<SearchResult> saved = checkpointManager_.loadResult()) {
      result_ = std::move(*saved);
      result_.resourceUsage.resumedStateCount = result_.stateCount;
    } else {
      runPhases();
      if (plan_.savesCheckpoints && isFinished()) checkpointManager_.saveResult(result_);
    }
    result_.threadCount = threadPool_.size();
    result_.reductions = modelInfo_.reductions;
    result_.seconds = cancellation_.getElapsedSeconds();
    return std::move(result_);
  }

 private:
  void runPhases() {
    const SearchStatistics statistics = reachability_.run(result_);
    if (result_.terminationReason == TerminationReason::CapacityExceeded) return;

    const bool isExhausted = result_.terminationReason == TerminationReason::Exhausted;
    const bool checksSccs = isExhausted && (options_.continuesAfterViolation || !statistics.hasViolation);
    if (checksSccs && livenessChecker_.hasConditions()) findBottomSccs();
    buildCounterexamples(statistics);
    checkGoals(statistics, isExhausted);
    result_.isComplete = checksSccs && result_.terminationReason == TerminationReason::Exhausted &&
                         !statistics.isTruncated && !result_.hasUnconfirmedScc;
  }

  /// Whether a resumed search could add nothing to the result.
  [[nodiscard]] bool isFinished() const {
    return !isResumable(result_.terminationReason) &&
           std::ranges::none_of(result_.violations, &Violation::isTraceMissing) &&
           std::ranges::none_of(result_.undecided, &Violation::isTraceMissing);
  }

  /// Every rank classifies all candidates, so that each knows the SCCs.
  void findBottomSccs() {
    sccFinder_.emplace(model_, livenessChecker_, cancellation_, static_cast<std::int64_t>(result_.stateCount));
    std::optional<TerminationReason> stopReason;
    try {
      std::vector<SccCandidate> candidates = reachability_.takeSccCandidates();
      if (modelInfo_.timeReduction == TimeReduction::Scale) {
        for (const Id condition :
             findPossiblyBrokenConditions(model_.getWithoutSymmetry(), options_.checks, candidates, cancellation_))
          result_.brokenConditions[condition] = LivenessResult::Undecided;
      }
      sccFinder_->classifyCandidates(std::move(candidates));
    } catch (const SearchCancelled& cancelled) {
      stopReason = cancelled.reason;
    }
    stopReason = allReduceStopReason(communicator_, stopReason);
    result_.terminationReason = stopReason.value_or(TerminationReason::Exhausted);
    // The ranks may have found different SCCs by the time of a stop.
    if (stopReason && plan_.isDistributed) return sccFinder_.reset();

    result_.hasUnconfirmedScc = sccFinder_->hasUnconfirmedScc();
    for (const BottomScc& scc : sccFinder_->getSccs()) {
      std::set<Check> violatedChecks;
      for (const Violation& violation : scc.violations) {
        if (violation.getLivenessResult() == LivenessResult::Violated) violatedChecks.insert(violation.check);
        recordBrokenConditions(violation, result_);
      }
      for (const Check check : violatedChecks) result_.violationCounts[check] += scc.stateCount;
    }
  }

  void buildCounterexamples(const SearchStatistics& statistics) {
    CounterexampleBuilder builder(reachability_.getSearch(), communicator_);
    for (const Check check : CheckSet::all().toList()) {
      const std::uint64_t count = statistics.violatingStateCounts[static_cast<std::size_t>(check)];
      if (count > 0) result_.violationCounts[check] += count;
    }
    for (Id id = 0; id < modelInfo_.findings.size(); ++id) {
      const std::optional<ViolatingState>& state = statistics.violatingStates[id];
      if (state) builder.addCandidate(makeViolation(modelInfo_.findings[id], state->label), *state);
    }
    if (result_.violationCounts.empty() && result_.brokenConditions.empty()) return;

    cancellation_.beginTracePhase();
    if (sccFinder_) builder.addSccEntryStates(*sccFinder_);
    for (Violation& violation : builder.buildTraces(computeMaxTraceSteps())) {
      const bool isViolated = violation.getLivenessResult() == LivenessResult::Violated;
      // A bottom SCC of a reduced graph has yet to be confirmed.
      if (isViolated && !modelInfo_.reductions.any()) options_.onViolation(modelInfo_, violation);
      if (violation.getScc() != nullptr && violation.trace) completeSccTrace(model_, violation);
      (isViolated ? result_.violations : result_.undecided).push_back(std::move(violation));
    }
  }

  /// Returns how many trace steps the report can decode once the search has freed its memory.
  [[nodiscard]] std::uint64_t computeMaxTraceSteps() {
    constexpr std::uint64_t bytesPerDecodedStep = 400;
    constexpr std::uint64_t minTraceSteps = 1000;
    const std::uint64_t allowedBytes = cancellation_.getAllowedBytes();
    const std::uint64_t bytesPerStep = bytesPerDecodedStep + 2 * sizeof(std::uint64_t) * modelInfo_.wordCount;
    const std::uint64_t stepCount = (allowedBytes - std::min(allowedBytes, initialResidentBytes_)) / bytesPerStep;
    return std::max(std::ranges::min(communicator_.allGather(stepCount)), minTraceSteps);
  }

  void checkGoals(const SearchStatistics& statistics, bool isExhausted) {
    const bool hasSeenAllStates = isExhausted && !statistics.hasFailedStep && !statistics.isTruncated;
    std::set<Span> reportedSpans;
    for (const ReachabilityGoal& goal : modelInfo_.goals) {
      result_.reachedGoals.push_back(testFlag(statistics.flags, goal.flag));
      if (result_.reachedGoals.back() || !hasSeenAllStates || !options_.checks.has(Check::Reachable, goal.property))
        continue;
      ++result_.violationCounts[Check::Reachable];
      if (reportedSpans.insert(goal.span).second) {
        result_.violations.push_back({Check::Reachable, goal.span, goal.message, UnreachedGoal()});
      }
    }
  }

  CompiledModel& model_;
  const ModelInfo& modelInfo_;
  const SearchOptions& options_;
  Communicator communicator_;
  SearchPlan plan_;
  std::uint64_t initialResidentBytes_ = getResidentBytes();
  ThreadPool threadPool_;
  CancellationToken cancellation_;
  CheckpointManager checkpointManager_;
  LivenessChecker livenessChecker_;
  ReachabilityPhase reachability_;
  std::optional<BottomSccFinder> sccFinder_;
  SearchResult result_;
};

}  // namespace

std::optional<std::size_t> BfsEngine::findSavedSearch(std::span<CompiledModel* const> models,
                                                      const SearchOptions& options) {
  const Checkpoint* checkpoint = options.checkpoint;
  if (checkpoint == nullptr || !checkpoint->hasUnclaimedSearches()) return std::nullopt;
  const unsigned rankCount = Communicator(options.cluster).size();
  std::vector<std::uint64_t> searchIds;
  for (CompiledModel* model : models) {
    const State mask = computePartitionMask(*model, rankCount, makeSearchPlan(options, model->getModelInfo()));
    searchIds.push_back(computeSearchId(*model, options, mask));
    const auto isResult = [](const Record& record) { return record.kind == Record::Kind::Result; };
    if (!checkpoint->findRecords(searchIds.back(), isResult).empty()) return searchIds.size() - 1;
  }
  const std::vector<std::uint64_t> unfinishedIds = checkpoint->findUnfinishedSearches();
  const auto latest = std::ranges::find_first_of(unfinishedIds, searchIds);
  if (latest != unfinishedIds.end()) return std::ranges::find(searchIds, *latest) - searchIds.begin();
  const auto isForeign = [&](std::uint64_t searchId) { return !checkpoint->isClaimed(searchId); };
  return std::ranges::any_of(unfinishedIds, isForeign) ? std::optional<std::size_t>(0) : std::nullopt;
}

SearchResult BfsEngine::search(CompiledModel& model, const SearchOptions& options) {
  // The other ranks cannot know of a local failure, and would wait for this one for ever.
  const auto abortCluster = [communicator = Communicator(options.cluster)](const char* reason) {
    if (!communicator.isSingleRank()) communicator.getCluster().abort(reason);
  };
  try {
    return BfsRun(model, options).run();
  } catch (const CorruptDataError& error) {
    const std::string reason = std::string("the search's file on disk is corrupt: ") + error.what();
    abortCluster(reason.c_str());
    throw CorruptDataError(reason);
  } catch (const std::exception& error) {
    abortCluster(error.what());
    throw;
  }
}

}  // namespace protoreach
