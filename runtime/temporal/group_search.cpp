#include "runtime/temporal/group_search.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/temporal/graph/ample_selector.h"

namespace protoreach::temporal {
namespace {

SelectorFactory makeAmpleSelectorFactory(const ModelInfo& modelInfo, const SearchGroup& group) {
  if (!group.usesPartialOrder) return nullptr;
  return [&modelInfo, &group] { return std::make_unique<AmpleSelector>(modelInfo, group.cases); };
}

}  // namespace

GroupSearch::GroupSearch(CompiledModel& model, SearchGroup group, GraphExplorer::Environment environment,
                         const ResourceLimits& limits)
    : model_(&model),
      group_(std::move(group)),
      environment_(environment),
      limits_(limits),
      explorer_(model, model.getModelInfo().initialStates, environment, group_.canonicalization,
                makeAmpleSelectorFactory(model.getModelInfo(), group_)),
      runFinder_(model, group_, explorer_, environment) {}

bool GroupSearch::expandLevel() {
  explorer_.expandLevel();
  if (!schedule_.isCheckDue(explorer_)) return false;
  hasCuts_ = explorer_.hasFinding(FindingKind::Cut);
  isTruncated_ = explorer_.hasFinding(FindingKind::Bound) || explorer_.hasFinding(FindingKind::Overflow);
  return true;
}

RunQuery GroupSearch::makeWidestQuery(const Case& temporalCase, const Automaton& automaton) const {
  const bool removesCuts = hasCuts_ && (explorer_.isExhausted() || group_.usesPartialOrder);
  return {&temporalCase, &automaton, removesCuts ? CutMode::Removed : CutMode::Enabled, group_.usesPartialOrder};
}

std::vector<Id> GroupSearch::filterSuspectCases(std::span<const Id> cases) {
  constexpr std::uint64_t minParallelStates = 8192;
  // What the search for components may need for each node, of which a response property has one for each state.
  constexpr std::uint64_t bytesPerState = 24;
  const std::uint64_t stateCount = explorer_.getExpandedStateCount();
  if (stateCount < minParallelStates) return {cases.begin(), cases.end()};
  const std::uint64_t workerCount =
      std::min<std::uint64_t>({environment_.threadPool->size(), cases.size(),
                               environment_.cancellation->getFreeBytes() / 2 / (bytesPerState * stateCount)});
  if (workerCount < 2) return {cases.begin(), cases.end()};

  std::vector<std::uint8_t> isSuspect(cases.size());
  std::atomic<std::size_t> nextCase = 0;
  environment_.threadPool->run([&](unsigned workerIndex) {
    if (workerIndex >= workerCount) return;
    CancellationToken ownCancellation(limits_);
    RunFinder finder(*model_, group_, explorer_,
                     {.cancellation = workerIndex == 0 ? environment_.cancellation : &ownCancellation});
    for (std::size_t index = 0; (index = nextCase++) < cases.size();) {
      const Case& temporalCase = model_->getModelInfo().temporal->cases[cases[index]];
      const auto mayHaveRun = [&](const Automaton& automaton) {
        return finder.mayHaveRun(makeWidestQuery(temporalCase, automaton));
      };
      isSuspect[index] = std::ranges::any_of(temporalCase.automata, mayHaveRun) ? 1 : 0;
    }
  });
  std::vector<Id> suspects;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (isSuspect[index] != 0) suspects.push_back(cases[index]);
  }
  return suspects;
}

CaseOutcome GroupSearch::checkCase(Id caseIndex, bool needsLasso) try {
  const Case& temporalCase = model_->getModelInfo().temporal->cases[caseIndex];
  CaseOutcome outcome;
  for (const Automaton& automaton : temporalCase.automata) {
    const RunQuery widest = makeWidestQuery(temporalCase, automaton);
    std::optional<Lasso> run = runFinder_.findRun(widest, needsLasso && !widest.isReordered);
    if (!run) continue;
    if (widest.isReordered || widest.cutMode == CutMode::Removed) {
      if (outcome.kind == CaseOutcome::Kind::NoRun) {
        outcome = {widest.isReordered ? CaseOutcome::Kind::NeedsNoPartialOrder : CaseOutcome::Kind::OpenAtCut,
                   *std::move(run)};
      }
      run = runFinder_.findRun({&temporalCase, &automaton}, needsLasso);
    }
    if (run) return {CaseOutcome::Kind::Violated, *std::move(run)};
  }
  return outcome;
} catch (const ConcretizationFailed&) {
  return {CaseOutcome::Kind::NeedsNoSymmetry};
}

std::uint64_t GroupSearch::computePrunedPercent() const {
  const StateGraph& graph = explorer_.getGraph();
  std::uint64_t prunedCount = 0;
  for (std::uint64_t index = 0; index < graph.getEdgeCount(); ++index)
    prunedCount += graph.getEdges()[index].target == 0 ? 1 : 0;
  return 100 * prunedCount / (graph.getEdgeCount() + 1);
}

}  // namespace protoreach::temporal
