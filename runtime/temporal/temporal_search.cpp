#include "runtime/temporal/temporal_search.h"

#include <algorithm>
#include <new>
#include <utility>

#include "runtime/temporal/antecedents.h"

namespace protoreach::temporal {
namespace {

/// A smaller graph is checked unreduced by default, which gives shorter lassos.
constexpr std::uint64_t maxUnreducedAttemptStates = 20'000;
/// By default, partial-order reduction stays on if it prunes this share of the steps of the first states.
constexpr std::uint64_t minPrunedStepPercent = 30;
constexpr std::uint64_t pruningSampleStates = 20'000;

}  // namespace

TemporalSearch::TemporalSearch(CompiledModel& model, const SearchOptions& options)
    : model_(&model),
      modelInfo_(&model.getModelInfo()),
      info_(modelInfo_->temporal.get()),
      options_(options),
      threadPool_(options.threadCount),
      cancellation_(options.limits, options.onProgress),
      result_{.findingHit = std::vector<bool>(modelInfo_->findings.size())} {
  SearchGroup unreduced;
  for (Id index = 0; index < info_->cases.size(); ++index) {
    const bool isSelected = options.checks.has(Check::Temporal, info_->cases[index].property);
    result_.summary.caseResults.push_back(isSelected ? CaseResult::Undecided : CaseResult::Skipped);
    if (isSelected) unreduced.cases.push_back(index);
  }
  result_.summary.antecedentHit.resize(info_->antecedents.size());
  if (unreduced.cases.empty()) return;
  if (options.reduction == ReductionPolicy::Always) {
    pendingGroups_.append_range(
        planSearchGroups(*modelInfo_, unreduced.cases, options.reduction, result_.summary.notes));
    usesRepresentatives_ = !modelInfo_->symmetricTypes.empty();
    return;
  }
  isUnreducedAttempt_ = options.reduction == ReductionPolicy::Default;
  pendingGroups_.push_back(std::move(unreduced));
}

void TemporalSearch::runWhile(const auto& shouldContinue) {
  const Clock::time_point start = Clock::now();
  try {
    while (result_.terminationReason == TerminationReason::Exhausted && (current_ || !pendingGroups_.empty())) {
      if (!current_) startNextGroup();
      if (!shouldContinue(current_->getExplorer())) break;
      expandLevel();
    }
  } catch (const SearchCancelled& cancelled) {
    result_.terminationReason = cancelled.reason;
  } catch (const std::bad_alloc&) {
    result_.terminationReason = TerminationReason::Memory;
  }
  if (result_.terminationReason != TerminationReason::Exhausted && current_) finishGroup();
  result_.summary.seconds += getSecondsSince(start);
}

void TemporalSearch::runUpTo(std::uint64_t stateCount) {
  runWhile([&](const GraphExplorer& explorer) {
    return explorer.getExpandedStateCount() < stateCount &&
           (options_.continuesAfterViolation || !explorer.hasSafetyViolation());
  });
}

void TemporalSearch::runToEnd(std::uint64_t expectedStateCount) {
  if (current_ && !current_->getGroup().getReductions().any()) current_->setExpectedStateCount(expectedStateCount);
  runWhile([](const GraphExplorer&) { return true; });
}

void TemporalSearch::abandon(TerminationReason reason) {
  current_.reset();
  result_.terminationReason = reason;
  result_.violations.clear();
  for (CaseResult& caseResult : result_.summary.caseResults) {
    if (caseResult != CaseResult::Skipped) caseResult = CaseResult::Undecided;
  }
}

void TemporalSearch::startNextGroup() {
  SearchGroup group = std::move(pendingGroups_.front());
  pendingGroups_.pop_front();
  std::ranges::sort(group.cases);
  openCases_ = group.cases;
  hasMeasuredPruning_ = !group.usesPartialOrder || options_.reduction == ReductionPolicy::Always;
  current_.emplace(*model_, std::move(group), GraphExplorer::Environment{options_.checks, &threadPool_, &cancellation_},
                   options_.limits);
}

void TemporalSearch::expandLevel() {
  const bool isCheckDue = current_->expandLevel();
  const GraphExplorer& explorer = current_->getExplorer();
  if (explorer.hasExceededCapacity()) throw SearchCancelled(TerminationReason::CapacityExceeded);
  if (isCheckDue) checkOpenCases();

  if (isUnreducedAttempt_ && !openCases_.empty() && explorer.getExpandedStateCount() >= maxUnreducedAttemptStates) {
    isUnreducedAttempt_ = false;
    std::vector<SearchGroup> groups =
        planSearchGroups(*modelInfo_, openCases_, options_.reduction, result_.summary.notes);
    usesRepresentatives_ = !modelInfo_->symmetricTypes.empty();
    const bool isUnreduced = groups.size() == 1 && !groups.front().getReductions().any();
    openCases_ = isUnreduced ? groups.front().cases : std::vector<Id>();
    if (!isUnreduced) pendingGroups_.append_range(std::move(groups));
  }
  if (!hasMeasuredPruning_ && explorer.getExpandedStateCount() >= pruningSampleStates) {
    hasMeasuredPruning_ = true;
    if (current_->computePrunedPercent() < minPrunedStepPercent) {
      for (const Id caseIndex : std::exchange(openCases_, {})) {
        addReductionNote(*modelInfo_, caseIndex, "partial-order", "it prunes too few steps", result_.summary.notes);
        retryCase(caseIndex, CaseOutcome::Kind::NeedsNoPartialOrder);
      }
    }
  }
  if (openCases_.empty()) finishGroup();

  const bool isViolated =
      std::ranges::contains(result_.violations, LivenessResult::Violated, &Violation::getLivenessResult);
  if (isViolated && !options_.continuesAfterViolation && (current_ || !pendingGroups_.empty()))
    result_.terminationReason = TerminationReason::Violation;
}

void TemporalSearch::checkOpenCases() {
  const std::vector<Id> suspects = current_->filterSuspectCases(openCases_);
  std::vector<Id> remaining;
  for (const Id caseIndex : openCases_) {
    CaseOutcome outcome;
    if (std::ranges::binary_search(suspects, caseIndex))
      outcome = current_->checkCase(caseIndex, !hasViolation(caseIndex, LivenessResult::Violated));
    if (!recordOutcome(caseIndex, std::move(outcome))) remaining.push_back(caseIndex);
  }
  openCases_ = std::move(remaining);
}

bool TemporalSearch::hasViolation(Id caseIndex, LivenessResult livenessResult) const {
  return std::ranges::any_of(result_.violations, [&](const Violation& violation) {
    return violation.getLivenessResult() == livenessResult &&
           info_->cases[violation.getTemporal()->caseIndex].property == info_->cases[caseIndex].property;
  });
}

bool TemporalSearch::recordOutcome(Id caseIndex, CaseOutcome outcome) {
  const GraphExplorer& explorer = current_->getExplorer();
  const Case& temporalCase = info_->cases[caseIndex];
  std::vector<std::string>& notes = result_.summary.notes;
  switch (outcome.kind) {
    case CaseOutcome::Kind::NoRun: {
      if (!explorer.isExhausted()) return false;
      const bool isTruncated = current_->isTruncated();
      const bool hasFailed = temporalCase.failureAtom && explorer.getGraph().hasSeenAtom(*temporalCase.failureAtom);
      recordAntecedentHits(explorer.getGraph(), temporalCase, result_.summary.antecedentHit, cancellation_);
      result_.summary.isTruncated = result_.summary.isTruncated || isTruncated;
      if (!isTruncated && !hasFailed) setCaseResult(caseIndex, CaseResult::Holds);
      break;
    }
    case CaseOutcome::Kind::Violated:
      setCaseResult(caseIndex, CaseResult::Violated);
      if (hasViolation(caseIndex, LivenessResult::Violated)) break;
      result_.violations.push_back(
          makeTemporalViolation(*modelInfo_, {.caseIndex = caseIndex, .cycle = std::move(outcome.lasso.cycle)}));
      result_.violations.back().trace = std::move(outcome.lasso.stem);
      options_.onViolation(*modelInfo_, result_.violations.back());
      break;
    case CaseOutcome::Kind::OpenAtCut:
      if (hasViolation(caseIndex, LivenessResult::Violated) || hasViolation(caseIndex, LivenessResult::Undecided))
        break;
      result_.violations.push_back(makeTemporalViolation(*modelInfo_, {caseIndex, LivenessResult::Undecided}));
      result_.violations.back().trace = findTraceToCut(*model_, outcome.lasso);
      break;
    case CaseOutcome::Kind::NeedsNoPartialOrder:
      addReductionNote(*modelInfo_, caseIndex, "partial-order",
                       "its result depends on a `cut`, or on fairness that reordering steps does not preserve", notes);
      retryCase(caseIndex, outcome.kind);
      return true;
    case CaseOutcome::Kind::NeedsNoSymmetry:
      addReductionNote(*modelInfo_, caseIndex, "symmetry", "a lasso could not be made concrete", notes);
      retryCase(caseIndex, outcome.kind);
      return true;
  }
  const Reductions used = current_->getGroup().getReductions();
  Reductions& reductions = result_.summary.reductions;
  reductions = {reductions.partialOrder || used.partialOrder, reductions.symmetry || used.symmetry,
                reductions.deadData || used.deadData};
  return true;
}

void TemporalSearch::setCaseResult(Id caseIndex, CaseResult caseResult) {
  result_.summary.caseResults[caseIndex] = caseResult;
  for (std::size_t index = caseIndex; usesRepresentatives_ && index < info_->cases.size(); ++index) {
    if (info_->cases[index].representative == caseIndex) result_.summary.caseResults[index] = caseResult;
  }
}

void TemporalSearch::retryCase(Id caseIndex, CaseOutcome::Kind reason) {
  const SearchGroup& current = current_->getGroup();
  SearchGroup retry{{caseIndex}, current.canonicalization, current.fixedCounts, current.usesPartialOrder};
  (reason == CaseOutcome::Kind::NeedsNoSymmetry ? retry.canonicalization.usesSymmetry : retry.usesPartialOrder) = false;
  const auto existing = std::ranges::find_if(pendingGroups_, [&retry](const SearchGroup& group) {
    return !group.usesPartialOrder && group.getReductions() == retry.getReductions() &&
           group.fixedCounts == retry.fixedCounts;
  });
  existing != pendingGroups_.end() ? existing->cases.push_back(caseIndex) : pendingGroups_.push_back(std::move(retry));
}

void TemporalSearch::finishGroup() {
  const GraphExplorer& explorer = current_->getExplorer();
  TemporalResult& summary = result_.summary;
  summary.stateCount = std::max<std::uint64_t>(summary.stateCount, explorer.getGraph().getIndex().getStateCount());
  summary.transitionCount = std::max(summary.transitionCount, explorer.getGraph().getEdgeCount());
  const std::vector<bool> hits = explorer.collectFindingHits();
  for (std::size_t id = 0; id < hits.size(); ++id) result_.findingHit[id] = result_.findingHit[id] || hits[id];
  current_.reset();
}

}  // namespace protoreach::temporal
