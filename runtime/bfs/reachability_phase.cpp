#include "runtime/bfs/reachability_phase.h"

#include <algorithm>

#include "runtime/bfs/checkpoint/serialization.h"
#include "runtime/bfs/distributed/state_exchange.h"
#include "runtime/engine/search_monitor.h"

namespace protoreach {
namespace {

std::unique_ptr<SuccessorRouter> createRouter(const ModelInfo& modelInfo, const SearchPlan& plan,
                                              const CheckpointManager& checkpointManager) {
  if (!plan.isDistributed) return std::make_unique<SuccessorRouter>();
  return std::make_unique<StateExchange>(modelInfo.wordCount, checkpointManager.getCommunicator(),
                                         checkpointManager.getPartitionMask(), plan.threadCount);
}

}  // namespace

ReachabilityPhase::ReachabilityPhase(CompiledModel& model, const SearchOptions& options, const SearchPlan& plan,
                                     const LivenessChecker& livenessChecker, ThreadPool& threadPool,
                                     CancellationToken& cancellation, CheckpointManager& checkpointManager)
    : modelInfo_(&model.getModelInfo()),
      options_(&options),
      plan_(&plan),
      cancellation_(&cancellation),
      checkpointManager_(&checkpointManager),
      communicator_(options.cluster),
      visited_(model, plan, threadPool, cancellation, checkpointManager),
      router_(createRouter(*modelInfo_, plan, checkpointManager)),
      statisticsObserver_(*modelInfo_, options, plan.threadCount),
      candidateObserver_(model, livenessChecker, plan.threadCount),
      search_(modelInfo_->initialStates, visited_, *router_, {&statisticsObserver_, &candidateObserver_}, threadPool,
              cancellation, checkpointManager) {}

SearchStatistics ReachabilityPhase::run(SearchResult& result) {
  startOrResume();
  result.terminationReason = expandLevels();
  // A stop may leave no time to remove the duplicates of a spilled search.
  bool areCountsExact = true;
  if (isResumable(result.terminationReason) && !isAbandoned_) {
    cancellation_->recordStop(result.terminationReason);
    areCountsExact = !saveCheckpoint() || !communicator_.allReduceOr(visited_.hasSpilled());
  }

  SearchStatistics statistics(*modelInfo_);
  for (const SearchStatistics& remote : gatherEncoded(communicator_, getLocalStatistics())) statistics.merge(remote);
  if (!areCountsExact) {
    for (std::uint64_t& count : statistics.violatingStateCounts) count = std::min<std::uint64_t>(count, 1);
  }
  result.depth = search_.getDepth();
  result.transitionCount = statistics.transitionCount;
  result.findingHit = statistics.findingHit;
  if (result.terminationReason != TerminationReason::CapacityExceeded && !isAbandoned_)
    collectCoverage(statistics, result);
  if (isResumable(result.terminationReason) && hasSkippedLastSave_) static_cast<void>(saveCheckpoint());
  recordUsage(result, areCountsExact);
  visited_.releaseHashSet();
  return statistics;
}

void ReachabilityPhase::startOrResume() {
  std::optional<SavedProgress> saved = checkpointManager_->loadProgress(*cancellation_);
  if (!saved) return search_.start();
  resumedStateCount_ = saved->bfs.stateCount;
  statisticsObserver_.restore(saved->statistics.search);
  candidates_ = std::move(saved->statistics.sccCandidates);
  savedCandidateCount_ = candidates_.size();
  isSaved_ = true;
  isConverted_ = saved->isConverted;
  search_.restore(std::move(saved->bfs));
  checkpointManager_->restartSaveTimer(*cancellation_);
}

/// A level with a violation is still finished, so that the result does not depend on the order within a level.
TerminationReason ReachabilityPhase::expandLevels() {
  for (;; search_.expandLevel()) {
    const SearchStatus status = search_.getGlobalStatus(
        {.hasViolation = statisticsObserver_.isSet(&SearchStatistics::hasViolation),
         .hasExceededCapacity = statisticsObserver_.isSet(&SearchStatistics::hasExceededCapacity)});
    if (status.stopReason) return *status.stopReason;
    // Tested here too, so that whether the state limit terminates a search does not depend on the threads.
    const std::optional<std::uint64_t> maxStateCount = plan_->limits.maxStateCount;
    if (maxStateCount && communicator_.allReduceSum(visited_.size()) >= *maxStateCount)
      return TerminationReason::StateLimit;
    if (!search_.isLevelBegun() && status.hasExceededCapacity) return TerminationReason::CapacityExceeded;

    const bool stopsAtViolation = status.hasViolation && !options_->continuesAfterViolation;
    const bool isFinished = !search_.isLevelBegun() && (!status.hasUnexpandedStates || stopsAtViolation);
    isAbandoned_ = !isFinished && !search_.isLevelBegun() && !shouldExpandLevel();
    if (isAbandoned_) return TerminationReason::StateLimit;
    if (!isFinished && !status.isSaveDue && !status.isDuplicateDetectionDue) continue;
    // Without a violation and without a candidate, the result is saved at once and replaces this checkpoint.
    if (isFinished && !status.hasViolation && !plan_->isDistributed && !visited_.hasSpilled()) {
      candidateObserver_.collectCandidates(candidates_);
      hasSkippedLastSave_ = candidates_.empty();
      if (hasSkippedLastSave_) return TerminationReason::Exhausted;
    }
    if (const auto reason = saveCheckpoint()) return *reason;
    if (!search_.getGlobalStatus().hasUnexpandedStates) return TerminationReason::Exhausted;
    if (isFinished) return TerminationReason::Violation;
  }
}

bool ReachabilityPhase::shouldExpandLevel() {
  if (options_->monitor == nullptr || isConverted_) return true;
  if ((plan_->maySpill || plan_->savesCheckpoints) && communicator_.allReduceOr(visited_.hasSpilled())) return true;
  return options_->monitor->shouldExpandLevel(search_.getDepth(),
                                              [this](std::uint64_t depth) { return search_.countStatesUpTo(depth); });
}

std::optional<TerminationReason> ReachabilityPhase::saveCheckpoint() {
  if (const auto reason = search_.removeDuplicates()) return reason;
  if (!plan_->savesCheckpoints || !search_.hasAllInitialStates()) return std::nullopt;
  if (const auto reason = allReduceStopReason(communicator_, visited_.flushToDisk())) return reason;
  candidateObserver_.collectCandidates(candidates_);
  const auto unsaved = std::span(candidates_).subspan(std::exchange(savedCandidateCount_, candidates_.size()));
  if (checkpointManager_->saveProgress({search_.takeProgress(), {{std::from_range, unsaved}, getLocalStatistics()}})) {
    isSaved_ = true;
  }
  checkpointManager_->restartSaveTimer(*cancellation_);
  return std::nullopt;
}

SearchStatistics ReachabilityPhase::getLocalStatistics() const {
  SearchStatistics statistics(*modelInfo_);
  statistics.labelHit = visited_.getCoveredLabels();
  statisticsObserver_.addTo(statistics);
  return statistics;
}

void ReachabilityPhase::recordUsage(SearchResult& result, bool areCountsExact) {
  const std::uint64_t localStateCount =
      areCountsExact || !visited_.hasSpilled() ? visited_.size() : visited_.getFlushedCount();
  const StateFile* stateFile = checkpointManager_->getStateFile();
  result.stateCount = communicator_.allReduceSum(localStateCount);
  result.resourceUsage = {.resumedStateCount = communicator_.allReduceSum(resumedStateCount_),
                          .isSaved = isSaved_,
                          .diskBytes = communicator_.allReduceSum(stateFile != nullptr ? stateFile->getByteCount() : 0),
                          .hasSpilled = communicator_.allReduceOr(visited_.hasSpilled()),
                          .duplicateDetectionPassCount = communicator_.allReduceMax(visited_.getPassCount()),
                          .bytesSent = communicator_.allReduceSum(router_->getBytesSent())};
  if (plan_->isDistributed) result.resourceUsage.rankStateCounts = communicator_.allGather(localStateCount);
}

void ReachabilityPhase::collectCoverage(const SearchStatistics& statistics, SearchResult& result) {
  CoverageCollector collector(*modelInfo_);
  // Only a search that has run out of time or was interrupted may report partial coverage.
  const auto stopReason = allReduceStopReason(communicator_, visited_.collectCoverage(collector));
  if (stopReason && result.terminationReason == TerminationReason::Exhausted) result.terminationReason = *stopReason;
  for (const Coverage& remote : gatherEncoded(communicator_, collector.getCoverage())) collector.merge(remote);
  for (Id label = 0; label < statistics.labelHit.size(); ++label) {
    if (statistics.labelHit[label]) collector.addLabel(label);
  }
  collector.addFlags(statistics.flags);
  result.coverage = collector.getCoverage();
}

std::vector<SccCandidate> ReachabilityPhase::takeSccCandidates() {
  candidateObserver_.collectCandidates(candidates_);
  std::vector<SccCandidate> candidates;
  for (std::vector<SccCandidate>& remote : gatherEncoded(communicator_, std::move(candidates_))) {
    std::ranges::move(remote, std::back_inserter(candidates));
  }
  return candidates;
}

}  // namespace protoreach
