#include "runtime/unbounded/prover.h"

#include <algorithm>

#include "runtime/unbounded/k_mc.h"
#include "runtime/unbounded/unboundedness_witness.h"
#include "runtime/unbounded/view_abstraction.h"

namespace protoreach {
namespace {

/// The abstraction's largest members have one more entry than a view, and their steps need free slots to send.
constexpr std::uint32_t maxViewSize = proofBound - 3;
/// Multiplies the budget of the bounded graphs while they can still prove a check.
constexpr std::uint64_t kmcBudgetFactor = 5;
/// The abstraction's work unit is a hash lookup, which is much cheaper than a step of a bounded graph.
constexpr std::uint64_t lookupsPerStep = 8;
/// Multiplies the abstraction's budget if only lossy queues are unbounded: then some view size proves every true safety
/// property, by Higman's lemma.
constexpr std::uint64_t lossyBudgetFactor = 16;

class Prover {
 public:
  Prover(const ProofTask& task, CancellationToken& cancellation, BoundednessResult& boundedness)
      : task_(task),
        modelInfo_(task.model->getModelInfo()),
        channelProperties_(*modelInfo_.channelProperties),
        cancellation_(cancellation),
        boundedness_(boundedness) {}

  BoundedGraphSummary run() {
    for (const Check check : getUnprovedChecks(boundedness_, task_.checks)) {
      if (modelInfo_.vacuousChecks.has(check)) boundedness_.proofs[check] = {Proof::Method::Vacuous};
    }
    exploreBoundedGraphs();
    if (task_.scope == ProofScope::Full && !summary_.hasViolation && !isStateSpaceExhausted_ &&
        !channelProperties_.hasLateTimeouts)
      proveByViewAbstraction();
    return std::move(summary_);
  }

 private:
  [[nodiscard]] Budget createBudget(std::uint64_t work) const { return {work, cancellation_, boundedness_.stopReason}; }

  [[nodiscard]] bool hasUndecidedChannel() const {
    return std::ranges::any_of(boundedness_.channels,
                               [](const ChannelBounds& channel) { return !channel.witness && !channel.upperBound; });
  }

  /// Whether a lossy queue (or, if `lossy` is false, a reliable queue) has an unboundedness witness.
  [[nodiscard]] bool hasUnboundedQueue(bool lossy) const {
    return std::ranges::any_of(boundedness_.channels, [&](const ChannelBounds& channel) {
      return channel.witness && channelProperties_.queues[channel.witness->queue].lossy == lossy;
    });
  }

  /// Builds k-bounded graphs for increasing k, until a larger k cannot decide anything more.
  void exploreBoundedGraphs() {
    const std::uint64_t proofWork =
        task_.scope == ProofScope::Full ? kmcBudgetFactor * task_.workBudget : task_.workBudget;
    Budget proofGraphBudget = createBudget(proofWork);
    Budget boundGraphBudget = createBudget(task_.workBudget);
    Budget kmcBudget = createBudget(2 * proofWork);
    Budget pumpingBudget = createBudget(2 * task_.workBudget);
    const std::uint32_t maxQueueBound = std::min(task_.bound, proofBound - 1);
    for (std::uint32_t queueBound = std::min(1U, maxQueueBound); queueBound <= maxQueueBound; ++queueBound) {
      Budget& graphBudget = canLargerGraphProveMore() ? proofGraphBudget : boundGraphBudget;
      const BoundedGraph graph(*task_.model, queueBound, task_.checks, graphBudget);
      if (graph.isComplete || summary_.result.stateCount == 0) summary_ = {graph.makeSearchResult(), queueBound};
      summary_.hasViolation = graph.hasViolation;
      if (graph.hasViolation) return;
      const std::vector<std::uint64_t>& maxQueueLengths = graph.coverage.getCoverage().maxQueueLengths;
      recordQueueLengths(modelInfo_, maxQueueLengths, boundedness_);
      isStateSpaceExhausted_ = graph.isComplete && !graph.hasUnknownSuccessors && graph.exits.empty();
      if (isStateSpaceExhausted_) return tightenUpperBounds({maxQueueLengths.begin(), maxQueueLengths.end()});
      findUnboundednessWitnesses(task_.model, graph, boundedness_.channels, pumpingBudget);
      proveFromGraph(graph, kmcBudget);
      boundedness_.isBudgetExhausted = boundedness_.isBudgetExhausted || graphBudget.isExhausted();
      if (!graph.isComplete || (!hasUndecidedChannel() && !canLargerGraphProveMore())) return;
    }
  }

  [[nodiscard]] bool canLargerGraphProveMore() const {
    const std::vector<Check> unprovedChecks = getUnprovedChecks(boundedness_, task_.checks);
    const bool isKmcApplicable = !channelProperties_.hasLateTimeouts && !channelProperties_.hasFlush &&
                                 !channelProperties_.hasRendezvous && !hasUnboundedQueue(true);
    return std::ranges::contains(unprovedChecks, Check::Reachable) || (isKmcApplicable && !unprovedChecks.empty());
  }

  void proveFromGraph(const BoundedGraph& graph, Budget& budget) {
    const auto isReached = [&](const ReachabilityGoal& goal) {
      return !task_.checks.has(Check::Reachable, goal.property) || testFlag(graph.flags, goal.flag);
    };
    if (task_.checks.has(Check::Reachable) && std::ranges::all_of(modelInfo_.goals, isReached)) {
      boundedness_.proofs.try_emplace(Check::Reachable, Proof{Proof::Method::Witness});
    }
    const std::vector<Check> unprovedChecks = getUnprovedChecks(boundedness_, task_.checks);
    if (unprovedChecks.empty()) return;
    for (const Check check : proveByKmc(graph, unprovedChecks, budget)) {
      boundedness_.proofs[check] = {Proof::Method::Kmc, graph.queueBound};
    }
  }

  /// Tries to prove all checks that view abstraction supports, then retries without the possibly violated ones.
  void proveByViewAbstraction() {
    std::vector<Check> targetChecks = getUnprovedChecks(boundedness_, task_.checks);
    std::erase_if(targetChecks, [&](Check check) {
      return !getTraits(check).support.viewAbstraction || channelProperties_.countingChecks.has(check);
    });
    std::uint64_t work = lookupsPerStep * task_.workBudget;
    for (std::uint64_t budgetFactor = hasUnboundedQueue(true) && !hasUnboundedQueue(false) ? lossyBudgetFactor : 1;
         !targetChecks.empty(); budgetFactor = 1, work /= 2) {
      const std::set<Check> possiblyViolated = refineAbstraction(targetChecks, budgetFactor * work);
      const auto isDecided = [&](Check check) {
        return boundedness_.proofs.contains(check) || possiblyViolated.contains(check);
      };
      if (std::erase_if(targetChecks, isDecided) == 0) break;
    }
    if (hasUndecidedChannel()) refineAbstraction({}, task_.workBudget);
  }

  /// Increases the view size until `targetChecks` are proved or, if there are none, all channels are decided. Returns
  /// the possibly violated checks of the last abstraction that finished within `work`.
  std::set<Check> refineAbstraction(const std::vector<Check>& targetChecks, std::uint64_t work) {
    Budget budget = createBudget(work);
    std::set<Check> possiblyViolated;
    for (std::uint32_t viewSize = 1; viewSize <= maxViewSize; ++viewSize) {
      const ViewAbstractionResult abstraction =
          computeViewAbstraction(*task_.model, selectAbstractQueues(), viewSize, task_.checks, targetChecks, budget);
      boundedness_.isBudgetExhausted = boundedness_.isBudgetExhausted || budget.isExhausted();
      if (budget.isExhausted()) break;
      possiblyViolated = abstraction.possiblyViolated;
      if (!abstraction.reachedFixpoint) continue;
      for (const Check check : targetChecks) boundedness_.proofs[check] = {Proof::Method::ViewAbstraction, viewSize};
      tightenUpperBounds(abstraction.upperBounds);
      if (!targetChecks.empty() || !hasUndecidedChannel()) break;
    }
    return possiblyViolated;
  }

  /// Returns the queues without a capacity that are lossy or known to be unbounded.
  [[nodiscard]] std::vector<Id> selectAbstractQueues() const {
    std::set<Id> queues;
    for (std::size_t channel = 0; channel < boundedness_.channels.size(); ++channel) {
      for (const Id queue : modelInfo_.channels[channel].queues) {
        const ChannelProperties::Queue& properties = channelProperties_.queues[queue];
        if (properties.unlimited && (properties.lossy || boundedness_.channels[channel].witness)) queues.insert(queue);
      }
    }
    return {queues.begin(), queues.end()};
  }

  void tightenUpperBounds(const std::vector<std::optional<std::uint64_t>>& upperBounds) {
    for (std::size_t channel = 0; channel < boundedness_.channels.size(); ++channel) {
      std::optional<std::uint64_t> channelBound = 0;
      for (const Id queue : modelInfo_.channels[channel].queues) {
        channelBound = channelBound && upperBounds[queue] ? std::max(channelBound, upperBounds[queue]) : std::nullopt;
      }
      std::optional<std::uint64_t>& knownBound = boundedness_.channels[channel].upperBound;
      if (channelBound && (!knownBound || *channelBound < *knownBound)) knownBound = channelBound;
    }
  }

  const ProofTask& task_;
  const ModelInfo& modelInfo_;
  const ChannelProperties& channelProperties_;
  CancellationToken& cancellation_;
  BoundednessResult& boundedness_;
  BoundedGraphSummary summary_;
  /// Whether a bounded graph contained all reachable states. An ordinary search then decides the checks.
  bool isStateSpaceExhausted_ = false;
};

}  // namespace

BoundedGraphSummary runProofs(const ProofTask& task, CancellationToken& cancellation, BoundednessResult& boundedness) {
  return Prover(task, cancellation, boundedness).run();
}

std::vector<Check> getUnprovedChecks(const BoundednessResult& boundedness, CheckSet selectedChecks) {
  std::vector<Check> checks = getChecksToProve(selectedChecks);
  std::erase_if(checks, [&](Check check) { return boundedness.proofs.contains(check); });
  return checks;
}

void recordQueueLengths(const ModelInfo& modelInfo, const std::vector<std::uint64_t>& maxQueueLengths,
                        BoundednessResult& boundedness) {
  for (std::size_t channel = 0; channel < boundedness.channels.size(); ++channel) {
    for (const Id queue : modelInfo.channels[channel].queues) {
      boundedness.channels[channel].lowerBound =
          std::max(boundedness.channels[channel].lowerBound, maxQueueLengths[queue]);
    }
  }
}

}  // namespace protoreach
