#include "runtime/liveness/bottom_scc_finder.h"

#include <algorithm>

#include "runtime/graph/scc_search.h"

namespace protoreach {

BottomSccFinder::BottomSccFinder(CompiledModel& model, const LivenessChecker& checker, CancellationToken& cancellation,
                                 std::int64_t revisitBudget)
    : modelInfo_(&model.getModelInfo()),
      checker_(&checker),
      cancellation_(&cancellation),
      generator_(model),
      cachedStates_(modelInfo_->wordCount),
      revisitBudget_(revisitBudget) {
  if (!model.getModelInfo().reductions.symmetry) return;
  finderWithoutSymmetry_ = std::make_unique<BottomSccFinder>(model.getWithoutSymmetry(), checker, cancellation);
}

void BottomSccFinder::classifyCandidates(std::vector<SccCandidate> candidates) {
  // In ascending order, so that an SCC is found before a search can stop at one of its states for being lesser.
  std::ranges::sort(candidates);
  for (const SccCandidate& candidate : candidates) {
    if (finderWithoutSymmetry_ &&
        std::holds_alternative<NoViolation>(finderWithoutSymmetry_->runTarjan(candidate.state)))
      continue;
    static_cast<void>(runTarjan(candidate.state, candidate.orderKey));
  }
}

const BottomScc* BottomSccFinder::findReachableScc(const State& state, std::uint64_t maxStateCount) {
  const Outcome outcome = runTarjan(state, {}, maxStateCount);
  const auto* reached = std::get_if<ReachedScc>(&outcome);
  return reached != nullptr ? &sccs_[reached->index] : nullptr;
}

const BottomScc* BottomSccFinder::getContainingScc(std::span<const std::uint64_t> state) const {
  const std::optional<Id> id = cachedStates_.find(state);
  const auto* reached = id ? std::get_if<ReachedScc>(&cachedOutcomes_[*id]) : nullptr;
  return reached != nullptr && reached->isMember ? &sccs_[reached->index] : nullptr;
}

/// Until the first SCC is complete, every visited state reaches the current one, so one outcome holds for them all.
BottomSccFinder::Outcome BottomSccFinder::runTarjan(const State& root, StateOrderKey lowerBound,
                                                    std::uint64_t maxStateCount) {
  StateInterner states(root.size());
  BottomSccSearch search;
  std::vector<std::uint64_t> flags(modelInfo_->flagWordCount);
  Outcome outcome;
  bool isCacheable = true;

  const auto expand = [&](Id node, std::vector<Id>& successors) {
    if (const std::optional<Id> cached = cachedStates_.find(states.getWords(node))) {
      outcome = cachedOutcomes_[*cached];
      return false;
    }
    cancellation_->throwIfCancelled();
    if (search.getVisitedNodes().size() >= maxStateCount) return isCacheable = false;

    Batch& batch = generator_.expand(states.getWords(node));
    StateOrderKey key;
    computeOrderKeys(*modelInfo_, batch, {&key, 1});
    const bool isTransient = batch.hasFlag(0, state_flag::transient);
    if (isTransient) outcome = ReachedTransientState();
    if (isTransient || key < lowerBound || !batch.hasFlag(0, state_flag::regular)) return false;

    batch.addLivenessFlags();
    batch.mergeFlagsInto(0, flags);
    // This refutes only the root, so the other states may be visited again. The budget keeps that linear.
    if (!finderWithoutSymmetry_ && revisitBudget_ > 0 && checker_->areAllSatisfied(flags)) {
      revisitBudget_ -= std::ssize(search.getVisitedNodes());
      cacheOutcome(root, NoViolation());
      return isCacheable = false;
    }
    // Rotating the steps by a hash keeps one instance from running alone.
    const auto steps = generator_.getSuccessors(StepFilter::Regular);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      successors.push_back(states.intern(steps[(index + (key.hash >> 40U)) % steps.size()].state));
    }
    return true;
  };

  if (const std::span<const Id> scc = search.run(states.intern(root), expand); !scc.empty())
    outcome = checkScc(states, scc);
  if (!isCacheable) return outcome;
  // `checkScc` has cached the members.
  if (auto* reached = std::get_if<ReachedScc>(&outcome)) reached->isMember = false;
  for (const Id node : search.getVisitedNodes()) cacheOutcome(states.getWords(node), outcome);
  return outcome;
}

BottomSccFinder::Outcome BottomSccFinder::checkScc(const StateInterner& states, std::span<const Id> scc) {
  BottomScc found{.stateCount = scc.size(), .member = states[scc.front()]};
  found.violations = finderWithoutSymmetry_
                         ? checkSccWithoutSymmetry(found.member)
                         : checker_->findViolations(summarizeScc(*modelInfo_, generator_.getBatch(), states, scc));
  if (found.violations.empty()) return NoViolation();

  auto index = static_cast<Id>(sccs_.size());
  if (!std::ranges::contains(found.violations, LivenessResult::Violated, &Violation::getLivenessResult)) {
    decltype(mergedSccs_)::key_type key;
    for (const Violation& item : found.violations) key.emplace_back(item.message, item.getScc()->conditions);
    index = mergedSccs_.try_emplace(std::move(key), index).first->second;
  }
  if (index == sccs_.size()) sccs_.push_back(std::move(found));
  for (const Id node : scc) cacheOutcome(states.getWords(node), ReachedScc{.index = index, .isMember = true});
  return ReachedScc{index};
}

std::vector<Violation> BottomSccFinder::checkSccWithoutSymmetry(const State& member) {
  const Outcome outcome = finderWithoutSymmetry_->runTarjan(member);
  // Without symmetry, partial-order reduction selects other steps, and those may meet the bound.
  hasUnconfirmedScc_ = hasUnconfirmedScc_ || std::holds_alternative<ReachedTransientState>(outcome);
  const auto* reached = std::get_if<ReachedScc>(&outcome);
  return reached != nullptr ? finderWithoutSymmetry_->sccs_[reached->index].violations : std::vector<Violation>();
}

void BottomSccFinder::cacheOutcome(std::span<const std::uint64_t> state, Outcome outcome) {
  if (cachedStates_.intern(state) == cachedOutcomes_.size()) cachedOutcomes_.push_back(outcome);
}

}  // namespace protoreach
