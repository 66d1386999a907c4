#include "runtime/verification/verification_driver.h"

#include <algorithm>
#include <utility>

#include "runtime/bfs/bfs_engine.h"
#include "runtime/program/metadata/channel_properties.h"
#include "runtime/reduction/reducing_engine.h"
#include "runtime/temporal/temporal_engine.h"
#include "runtime/time/time_reducing_engine.h"
#include "runtime/unbounded/prover.h"

namespace protoreach {
namespace {

// The budgets at an effort of 1.
constexpr std::uint64_t proofWorkBudget = 400'000;
constexpr std::uint64_t minAuxiliaryStates = 400'000;
constexpr std::uint64_t maxAuxiliaryStates = 4'000'000;
/// For a main search that the default bound is certain to cut, and for all searches with a lower bound that replace it.
constexpr std::uint64_t maxCutSearchStates = 2'000'000;
constexpr std::uint64_t maxLoweredBoundStates = 1'500'000;
/// Auxiliary searches may visit this many times the states of the main search.
constexpr std::uint64_t auxiliaryStateFactor = 4;
constexpr std::uint64_t maxRaisedBound = 256;
constexpr std::uint64_t maxRaisedCodeSize = 600;
/// Divides the budget of the quick proofs, and of the searches that only measure the queues of a verified system.
constexpr std::uint64_t quickBudgetDivisor = 16;

/// A state counts once more for every 128 steps that the code has to try.
std::uint64_t getStateCost(const CompiledModel& model) { return 1 + model.getModelInfo().labels.size() / 128; }

class VerificationDriver {
 public:
  VerificationDriver(Engine& engine, ModelProvider& provider, const SearchOptions& options, BoundOptions boundOptions)
      : engine_(engine), provider_(provider), options_(options), boundOptions_(boundOptions) {
    if (options.reduction == ReductionPolicy::Never) boundOptions_.effortMultiplier = 0;
    boundedness_.isRequired = boundOptions.requiresBoundedChannels;
  }

  VerificationResult run() && {
    runMainSearch();
    proveBeyondBound();
    runAuxiliarySearches();
    return finish();
  }

 private:
  /// Phase 1: searches up to the user's bound, and starts again with larger queues whenever one needs more slots.
  void runMainSearch() {
    searchAndReport(provider_.compileInitial(), options_);
    while (hasExceededCapacity() && !isViolatedByGrowth()) {
      // The search with larger queues may be vast, so proofs run first.
      if (hasHitInUnlimitedQueue(FindingKind::CapacityExceeded)) attemptProofs();
      if (isProved() || isViolatedByGrowth()) break;
      std::shared_ptr<CompiledModel> model = provider_.compileWithLargerQueues(search_.findingHit);
      if (!model) provider_.throwCompileError();
      if (!isSearchBudgeted() || !trySearchWithinBudget(model))
        searchAndReport(std::move(model), addProgressHint(options_));
    }
  }

  /// Whether a queue is unbounded, so that a complete search would probably still end `incomplete`, and the user has
  /// asked for no long search. Without retransmissions, an open safety check is worth the search.
  [[nodiscard]] bool isSearchBudgeted() const {
    if (boundOptions_.isFixed || options_.checkpoint != nullptr || options_.spillDirectory ||
        options_.cluster != nullptr)
      return false;
    const auto isLossyAndUnbounded = [](const ChannelBounds& channel) {
      return channel.witness &&
             channel.witness->model->getModelInfo().channelProperties->queues[channel.witness->queue].lossy;
    };
    return std::ranges::any_of(boundedness_.channels, isLossyAndUnbounded) ||
           (boundedness_.hasUnboundedChannel() && isSafetyProved());
  }

  [[nodiscard]] bool isSafetyProved() const {
    return std::ranges::all_of(getUnprovedChecks(boundedness_, options_.checks), isLivenessCheck);
  }

  /// Returns false if the search exceeds its budget before it meets the bound, so that it may still prove every check.
  bool trySearchWithinBudget(const std::shared_ptr<CompiledModel>& model) {
    SearchResult result =
        searchWithStateBudget(*model, options_.reduction, boundOptions_.effortMultiplier * maxCutSearchStates);
    setReportedSearch(model, std::move(result));
    if (search_.terminationReason != TerminationReason::StateLimit || !search_.violations.empty()) return true;
    if (!isCutByBound()) return false;
    hasSpentSearchBudget_ = true;
    searchLowerBounds();
    boundedness_.isBudgetExhausted = true;
    return true;
  }

  /// Reports the highest bound whose search finishes within the budget. Only such a search checks liveness.
  void searchLowerBounds() {
    std::uint64_t stateBudget = boundOptions_.effortMultiplier * maxLoweredBoundStates;
    for (std::uint32_t bound = 1; bound <= maxLoweredBound && search_.violations.empty() && !search_.isComplete;
         ++bound) {
      const std::shared_ptr<CompiledModel> model = provider_.compileWithBound(bound);
      if (!model) return;
      SearchResult result = searchWithStateBudget(*model, options_.reduction, stateBudget);
      const TerminationReason reason = result.terminationReason;
      if (reason != TerminationReason::Exhausted && result.violations.empty()) {
        if (reason != TerminationReason::StateLimit && isResumable(reason)) boundedness_.stopReason = reason;
        return;
      }
      stateBudget -= std::min(stateBudget, getStateCost(*model) * result.stateCount);
      setReportedSearch(model, std::move(result));
    }
  }

  /// Runs an auxiliary search that terminates when the cost of its states exceeds `stateBudget`.
  SearchResult searchWithStateBudget(CompiledModel& model, ReductionPolicy reduction, std::uint64_t stateBudget) {
    SearchOptions options = makeAuxiliaryOptions(options_);
    options.reduction = reduction;
    // One thread meets the state limit at the same point on every run.
    options.threadCount = 1;
    options.limits.maxStateCount = stateBudget / getStateCost(model) + 1;
    return engine_.search(model, options);
  }

  /// Phase 2: tries proofs where the bound cut the search, or where partial-order reduction hid the queue lengths.
  void proveBeyondBound() {
    if (search_.terminationReason != TerminationReason::Exhausted || !search_.violations.empty()) return;
    if (isCutByBound() || search_.reductions.partialOrder) attemptProofs();
  }

  /// Phase 3: within a budget, searches at the user's bound if proofs made that needless, and then at higher bounds.
  void runAuxiliarySearches() {
    if (!boundedGraph_ || isViolatedByGrowth() || hasSpentSearchBudget_) return;
    remainingStateBudget_ = boundOptions_.effortMultiplier * computeAuxiliaryStateBudget();
    const std::uint32_t initialBound = model_->getModelInfo().bound;
    std::shared_ptr<CompiledModel> model = model_;

    std::optional<std::vector<bool>> capacityFindings;
    if (hasExceededCapacity()) {
      capacityFindings = search_.findingHit;
    } else if (isSettled() && search_.reductions.partialOrder) {
      capacityFindings = tryAuxiliarySearch(model, ReductionPolicy::Never);
    }
    while (capacityFindings && model && shouldSearchFurther()) {
      model = provider_.compileWithLargerQueues(*capacityFindings);
      capacityFindings = tryAuxiliarySearch(model, ReductionPolicy::Never);
    }

    while (model) {
      if (!isSettled() && !search_.reductions.partialOrder) tryAuxiliarySearch(model, ReductionPolicy::Always);
      model = boundOptions_.isFixed || !shouldSearchFurther() ? nullptr : compileWithNextBound(model->getModelInfo());
      tryAuxiliarySearch(model, isSettled() ? ReductionPolicy::Never : options_.reduction);
    }
    if (model_->getModelInfo().bound != initialBound) boundedness_.initialBound = initialBound;
  }

  /// Phase 4: collects what `computeVerdict` and the report need.
  VerificationResult finish() {
    if (hasExceededCapacity()) {
      search_ = std::move(boundedGraph_->result);
      search_.coverage.maxQueueLengths.assign(model_->getModelInfo().queues.size(), 0);
      boundedness_.boundedGraphLimit = boundedGraph_->queueLimit;
    }
    // A complete search shows every queue length, unless partial-order reduction kept the queues short.
    boundedness_.areAllChannelsBounded =
        boundedGraph_ ? hasAllUpperBounds()
                      : !search_.reductions.partialOrder || !model_->getModelInfo().channelProperties;
    // How far the proofs got before a violation depends on the initial queue sizes, which differ in a verifier.
    if (!search_.violations.empty() && !(boundedness_.isRequired && boundedness_.hasUnboundedChannel())) {
      boundedness_ = {.isRequired = boundedness_.isRequired, .initialBound = boundedness_.initialBound};
    }
    if (boundedGraph_) search_.seconds = std::max(search_.seconds, getSecondsSince(start_));
    return {std::move(model_), std::move(search_), std::move(boundedness_)};
  }

  [[nodiscard]] bool hasExceededCapacity() const {
    return search_.terminationReason == TerminationReason::CapacityExceeded;
  }
  [[nodiscard]] bool isCutByBound() const { return hasHitInUnlimitedQueue(FindingKind::Bound); }
  [[nodiscard]] bool isProved() const {
    return boundedGraph_ && getUnprovedChecks(boundedness_, options_.checks).empty();
  }
  /// Whether no further search could prove more. What a `cut` leaves undecided stays so at every bound.
  [[nodiscard]] bool isSettled() const { return isProved() || (search_.isComplete && !search_.temporal.isTruncated); }
  [[nodiscard]] bool hasAllUpperBounds() const {
    return std::ranges::all_of(boundedness_.channels,
                               [](const ChannelBounds& channel) { return channel.upperBound.has_value(); });
  }
  /// Whether an unbounded channel terminates the work, as any other violation would.
  [[nodiscard]] bool isViolatedByGrowth() const {
    return boundedness_.isRequired && boundedness_.hasUnboundedChannel() && !options_.continuesAfterViolation;
  }

  [[nodiscard]] bool hasHitInUnlimitedQueue(FindingKind kind) const {
    const ModelInfo& modelInfo = model_->getModelInfo();
    for (std::size_t id = 0; modelInfo.channelProperties && id < search_.findingHit.size(); ++id) {
      const Finding& finding = modelInfo.findings[id];
      if (search_.findingHit[id] && finding.kind == kind && !finding.exceedsChoices &&
          modelInfo.channelProperties->queues[finding.queue].unlimited)
        return true;
    }
    return false;
  }

  /// A search that is certain to be cut may take long, and the user may not need it.
  [[nodiscard]] SearchOptions addProgressHint(SearchOptions options) const {
    if (!options.onProgress || !boundedness_.hasUnboundedChannel()) return options;
    const auto hint =
        isSafetyProved() ? SearchProgress::Hint::UnboundedQueueWithSafetyProved : SearchProgress::Hint::UnboundedQueue;
    options.onProgress = [hint, onProgress = options.onProgress](SearchProgress progress) {
      progress.hint = hint;
      onProgress(progress);
    };
    return options;
  }

  void searchAndReport(std::shared_ptr<CompiledModel> model, const SearchOptions& options) {
    SearchResult result = engine_.search(*model, options);
    setReportedSearch(std::move(model), std::move(result));
  }

  void setReportedSearch(std::shared_ptr<CompiledModel> model, SearchResult result) {
    model_ = std::move(model);
    search_ = std::move(result);
    if (boundedGraph_) recordSearchProofs();
  }

  /// Adds to `boundedness_` what the reported search shows by itself.
  void recordSearchProofs() {
    if (hasExceededCapacity()) return;
    recordQueueLengths(model_->getModelInfo(), search_.coverage.maxQueueLengths, boundedness_);
    const bool hasReachedAllGoals =
        !search_.reachedGoals.empty() && !std::ranges::contains(search_.reachedGoals, false);
    if (hasReachedAllGoals && options_.checks.has(Check::Reachable)) {
      boundedness_.proofs.try_emplace(Check::Reachable, Proof{Proof::Method::Witness});
    }
    for (const auto& [check, proof] : getSearchProofs(search_, options_.checks)) boundedness_.proofs[check] = proof;
    if (!search_.isComplete || search_.reductions.partialOrder) return;
    for (ChannelBounds& channel : boundedness_.channels) channel.upperBound = channel.lowerBound;
  }

  /// The quick proofs run first. The full budget is spent only on a system that is likely to meet its bound, so one
  /// whose queues are merely long loses little time.
  void attemptProofs() {
    const ChannelProperties* properties = model_->getModelInfo().channelProperties.get();
    if (boundOptions_.effortMultiplier == 0 || properties == nullptr) return;
    if (!boundedGraph_) runQuickProofs();
    if (!boundedGraph_ || hasRunFullProofs_ || boundedGraph_->hasViolation) return;
    const auto mayHoldRetransmissions = [](const ChannelProperties::Queue& queue) {
      return queue.unlimited && queue.lossy;
    };
    const bool isLikelyCut = hasExceededCapacity() && std::ranges::any_of(properties->queues, mayHoldRetransmissions);
    if (!boundedness_.hasUnboundedChannel() && !isCutByBound() && !isLikelyCut && !boundedness_.isRequired) return;
    hasRunFullProofs_ = true;
    boundedness_.isBudgetExhausted = false;
    runProver(boundOptions_.effortMultiplier * proofWorkBudget, ProofScope::Full);
  }

  void runQuickProofs() {
    proofModel_ = provider_.compileWithBound(proofBound);
    if (!proofModel_) return;
    // A channel without queues may still be used, after a send that this compilation always cuts.
    for (const ChannelInfo& channel : proofModel_->getModelInfo().channels) {
      boundedness_.channels.push_back({.upperBound = channel.capacity});
    }
    recordSearchProofs();
    runProver(boundOptions_.effortMultiplier * proofWorkBudget / quickBudgetDivisor, ProofScope::Quick);
  }

  void runProver(std::uint64_t workBudget, ProofScope scope) {
    CancellationToken cancellation(makeAuxiliaryOptions(options_).limits);
    boundedGraph_ = runProofs({proofModel_, options_.checks, model_->getModelInfo().bound, workBudget, scope},
                              cancellation, boundedness_);
  }

  /// Whether a search that completes, or finds a violation, would add anything.
  [[nodiscard]] bool shouldSearchFurther() const {
    const bool hasFinished = search_.terminationReason == TerminationReason::Exhausted || hasExceededCapacity();
    if (!hasFinished || !search_.violations.empty() || boundedness_.stopReason || remainingStateBudget_ == 0)
      return false;
    return !isSettled() || (!boundedness_.hasUnboundedChannel() && (!hasAllUpperBounds() || hasExceededCapacity()));
  }

  /// Unless a queue is known to be unbounded, a higher bound may add only a few states to those found so far.
  [[nodiscard]] std::uint64_t computeAuxiliaryStateBudget() const {
    if (search_.isComplete && !boundedness_.isRequired) return minAuxiliaryStates / quickBudgetDivisor;
    if (isSettled() || boundedness_.hasUnboundedChannel()) return minAuxiliaryStates;
    return std::clamp(auxiliaryStateFactor * getStateCost(*model_) * search_.stateCount, minAuxiliaryStates,
                      maxAuxiliaryStates);
  }

  std::shared_ptr<CompiledModel> compileWithNextBound(const ModelInfo& previous) {
    const std::optional<std::uint32_t> bound = getNextBound(previous, boundOptions_.effortMultiplier);
    boundedness_.isBudgetExhausted = boundedness_.isBudgetExhausted || !bound;
    return bound ? provider_.compileWithBound(*bound) : nullptr;
  }

  /// The search becomes the reported one if it finishes and shows more. If it exceeds an allocated capacity, this
  /// returns its `findingHit`.
  std::optional<std::vector<bool>> tryAuxiliarySearch(const std::shared_ptr<CompiledModel>& model,
                                                      ReductionPolicy reduction) {
    if (!model || !shouldSearchFurther()) return std::nullopt;
    SearchResult result = searchWithStateBudget(*model, reduction, remainingStateBudget_);
    if (result.terminationReason == TerminationReason::CapacityExceeded) return std::move(result.findingHit);

    remainingStateBudget_ -= std::min(remainingStateBudget_, getStateCost(*model) * result.stateCount);
    if (result.terminationReason != TerminationReason::Exhausted && result.violations.empty()) {
      remainingStateBudget_ = 0;
      if (result.terminationReason == TerminationReason::StateLimit) {
        boundedness_.isBudgetExhausted = true;
      } else {
        boundedness_.stopReason = result.terminationReason;
      }
      return std::nullopt;
    }
    recordQueueLengths(model->getModelInfo(), result.coverage.maxQueueLengths, boundedness_);
    const bool coversMore = !search_.isComplete && model != model_;
    if (result.isComplete || !result.violations.empty() || coversMore) setReportedSearch(model, std::move(result));
    return std::nullopt;
  }

  Engine& engine_;
  ModelProvider& provider_;
  const SearchOptions& options_;
  BoundOptions boundOptions_;
  Clock::time_point start_ = Clock::now();
  // The search to report, so far, and its model.
  std::shared_ptr<CompiledModel> model_;
  SearchResult search_;
  BoundednessResult boundedness_;
  std::shared_ptr<CompiledModel> proofModel_;
  /// Present once proofs have been tried.
  std::optional<BoundedGraphSummary> boundedGraph_;
  bool hasRunFullProofs_ = false;
  bool hasSpentSearchBudget_ = false;
  std::uint64_t remainingStateBudget_ = 0;
};

}  // namespace

VerificationResult verify(ModelProvider& provider, const SearchOptions& options, BoundOptions boundOptions) {
  BfsEngine bfsEngine;
  ReducingEngine reducingEngine(bfsEngine);
  TimeReducingEngine timeReducingEngine(reducingEngine);
  TemporalEngine engine(timeReducingEngine);
  return VerificationDriver(engine, provider, options, boundOptions).run();
}

std::optional<std::uint32_t> getNextBound(const ModelInfo& modelInfo, std::uint32_t effortMultiplier) {
  // Each step takes code, and so does each queue slot. In a multiset, each step goes through all slots.
  constexpr std::uint64_t slotsPerStep = 4;
  std::uint64_t slotCount = 0;
  for (const QueueInfo& queue : modelInfo.queues) {
    slotCount += queue.ordered ? queue.allocatedCapacity : queue.allocatedCapacity * queue.allocatedCapacity;
  }
  const std::uint64_t bound = 2 * std::uint64_t{modelInfo.bound};
  if (bound > effortMultiplier * maxRaisedBound) return std::nullopt;
  if (modelInfo.labels.size() + slotCount / slotsPerStep > effortMultiplier * maxRaisedCodeSize) return std::nullopt;
  return static_cast<std::uint32_t>(bound);
}

}  // namespace protoreach
