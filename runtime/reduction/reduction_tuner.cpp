#include "runtime/reduction/reduction_tuner.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "runtime/program/metadata/canonicalization_plan.h"
#include "runtime/reduction/reduced_model.h"

namespace protoreach {
namespace {

/// A search of fewer states is worth more unreduced, for its exact queue lengths and shortest traces.
constexpr std::uint64_t maxUnreducedStates = 100'000;

// The unit of work is one state of an unreduced search. The ratios are measured on the benchmark's models.
constexpr double deadDataWork = 0.1;
/// Every reduction but dead data switches sleep sets off.
constexpr double missingSleepSetWork = 0.3;
constexpr double deferredLossWork = 0.15;
constexpr double stubbornSetWork = 3.5;
constexpr double symmetryWorkPerMove = 0.01;
constexpr double levelWork = 40;
/// The cycle proviso expands several more batches for each level.
constexpr double stubbornLevelWork = 150;
/// For each transition in the source.
constexpr double stubbornCompileWork = 6'000;

constexpr double initialTrialWork = 60'000;
constexpr double initialCompileWork = 250'000;
/// The work of the monitored search at its first trials, and the factor to each later ones.
constexpr double firstTrialWork = 800'000;
constexpr double trialInterval = 4;
/// The shares of that work that each trial, and compiling for it, may take.
constexpr double trialShare = 1.0 / 32;
constexpr double compileShare = 1.0 / 4;
/// A restart discards all work so far.
constexpr double minRestartGain = 1.5;

/// Stubborn sets run one instance through a cycle before the others move, so a graph of narrow levels may be far
/// deeper than the full one, and has to gain more at the same depth.
constexpr std::uint64_t narrowLevelWidth = 16;
constexpr double minNarrowGain = 32;

/// Records the state count at each depth, for as long as `shouldContinue(depth, stateCount)` holds.
class LevelRecorder final : public SearchMonitor {
 public:
  explicit LevelRecorder(std::function<bool(std::uint64_t, std::uint64_t)> shouldContinue)
      : shouldContinue_(std::move(shouldContinue)) {}

  bool shouldExpandLevel(std::uint64_t depth, const StateCounter& countStates) override {
    stateCounts.push_back(countStates(depth));
    return shouldContinue_(depth, stateCounts.back());
  }

  std::vector<std::uint64_t> stateCounts;

 private:
  std::function<bool(std::uint64_t, std::uint64_t)> shouldContinue_;
};

SearchOptions makeTrialOptions(const SearchOptions& options, std::uint64_t maxStateCount, SearchMonitor& monitor) {
  SearchOptions trialOptions = makeAuxiliaryOptions(options);
  trialOptions.limits.maxStateCount = std::min(maxStateCount, options.limits.maxStateCount.value_or(maxStateCount));
  trialOptions.monitor = &monitor;
  return trialOptions;
}

/// Returns why a deadline or an interrupt may have cut a trial short. On a cluster, neither applies to trials.
std::optional<TerminationReason> getTrialStopReason(const SearchOptions& options) {
  const ResourceLimits limits = makeAuxiliaryOptions(options).limits;
  if (limits.interrupt != nullptr && *limits.interrupt) return TerminationReason::Interrupt;
  if (limits.deadline && Clock::now() >= *limits.deadline) return TerminationReason::Time;
  return std::nullopt;
}

SearchMonitor::StateCounter makeStateCounter(std::vector<std::uint64_t> stateCounts) {
  return [counts = std::move(stateCounts)](std::uint64_t depth) { return counts[depth]; };
}

double estimateCompileWork(const ModelInfo& modelInfo) {
  double work = 0;
  for (const MachineInfo& machine : modelInfo.machines)
    work += stubbornCompileWork * static_cast<double>(machine.transitions.size());
  return work;
}

}  // namespace

ReductionTuner::ReductionTuner(Engine& engine, CompiledModel& model, const SearchOptions& options)
    : engine_(&engine),
      model_(&model),
      options_(&options),
      applicable_(getApplicableReductions(model.getModelInfo(), options.checks)) {
  if (!applicable_.symmetry) return;
  const canonical::SymmetryPlan& plan =
      model.getModelInfo().canonicalizationPlans->symmetryPlans[applicable_.deadData ? 1 : 0];
  // A wider state is slower to store too, and a field move costs about as much as four bit moves.
  const auto moveCount = static_cast<double>(plan.bitMoves.size() + 4 * plan.fieldMoves.size());
  symmetryWork_ = symmetryWorkPerMove * moveCount * 8 / (4 + model.getModelInfo().wordCount);
}

double ReductionTuner::getStateWork(Reductions reductions) const {
  const bool usesSleepSets = !reductions.partialOrder && !reductions.symmetry && !reductions.deferredLoss;
  return 1 + (reductions.deadData ? deadDataWork : 0) + (usesSleepSets ? 0 : missingSleepSetWork) +
         (reductions.symmetry ? symmetryWork_ : 0) + (reductions.deferredLoss ? deferredLossWork : 0) +
         (reductions.partialOrder ? stubbornSetWork : 0);
}

double ReductionTuner::getWork(Reductions reductions, std::uint64_t depth, std::uint64_t stateCount) const {
  return getStateWork(reductions) * static_cast<double>(stateCount) +
         (reductions.partialOrder ? stubbornLevelWork : levelWork) * static_cast<double>(depth);
}

std::optional<SearchResult> ReductionTuner::selectInitialReductions() {
  if (const std::optional<Reductions> saved = findSavedReductions()) {
    reductions_ = *saved;
    return std::nullopt;
  }
  LevelRecorder recorder([](std::uint64_t, std::uint64_t) { return true; });
  SearchResult result = engine_->search(*model_, makeTrialOptions(*options_, maxUnreducedStates, recorder));
  if (result.stateCount < maxUnreducedStates && result.terminationReason != TerminationReason::Memory) return result;

  // The unfinished level has at least this many states.
  recorder.stateCounts.push_back(maxUnreducedStates);
  const std::uint64_t depth = recorder.stateCounts.size() - 1;
  reductions_ = addReductions({.depth = depth, .countStates = makeStateCounter(std::move(recorder.stateCounts))},
                              {.work = initialTrialWork, .compileWork = initialCompileWork});
  reductions_.deadData = applicable_.deadData;
  const std::optional<TerminationReason> stopReason = getTrialStopReason(*options_);
  if (!stopReason) return std::nullopt;
  // A checkpoint must not keep a selection that depends on the time of the stop.
  result.terminationReason = *stopReason;
  return result;
}

std::optional<Reductions> ReductionTuner::findSavedReductions() {
  if (options_->checkpoint == nullptr) return std::nullopt;
  std::vector<Reductions> combinations(1);
  for (const auto member :
       {&Reductions::deadData, &Reductions::symmetry, &Reductions::deferredLoss, &Reductions::partialOrder}) {
    for (std::size_t index = 0, count = combinations.size(); applicable_.*member && index < count; ++index) {
      Reductions extended = combinations[index];
      extended.*member = true;
      if (!extended.deferredLoss || !extended.partialOrder) combinations.push_back(extended);
    }
  }
  std::vector<std::unique_ptr<ReducedModel>> reducedModels;
  std::vector<CompiledModel*> models{model_};
  for (const Reductions reductions : std::span(combinations).subspan(1)) {
    reducedModels.push_back(std::make_unique<ReducedModel>(*model_, options_->checks, reductions));
    models.push_back(reducedModels.back().get());
  }
  return engine_->findSavedSearch(models, *options_).transform([&](std::size_t index) { return combinations[index]; });
}

bool ReductionTuner::shouldExpandLevel(std::uint64_t depth, const StateCounter& countStates) {
  // The schedule depends only on the previous level, so a resumed search keeps to it.
  const auto skipTrialsUpTo = [&](double work) {
    while (nextTrialWork_ <= work) nextTrialWork_ *= trialInterval;
  };
  if (depth == 0 || nextTrialWork_ == 0) {
    nextTrialWork_ = firstTrialWork;
    if (depth > 0) skipTrialsUpTo(getWork(reductions_, depth - 1, countStates(depth - 1)));
  }
  const double work = getWork(reductions_, depth, countStates(depth));
  if (work < nextTrialWork_) return true;
  skipTrialsUpTo(work);
  const Reductions best =
      addReductions({reductions_, depth, countStates}, {trialShare * work, minRestartGain, compileShare * work});
  return getTrialStopReason(*options_) || std::exchange(reductions_, best) == best;
}

Reductions ReductionTuner::addReductions(Measurement best, TrialLimits limits) {
  for (const auto member :
       {&Reductions::deadData, &Reductions::symmetry, &Reductions::deferredLoss, &Reductions::partialOrder}) {
    Reductions reductions = best.reductions;
    if (!(applicable_.*member) || reductions.*member) continue;
    reductions.*member = true;
    if (reductions.partialOrder && member == &Reductions::deferredLoss) continue;
    const double compileWork = member == &Reductions::partialOrder ? estimateCompileWork(model_->getModelInfo()) : 0;
    // A smaller budget would only repeat a part of the initial trial.
    const bool isRepetition = limits.work < initialTrialWork && compileWork <= initialCompileWork;
    if (compileWork > limits.compileWork || isRepetition) continue;
    reductions.deferredLoss = reductions.deferredLoss && !reductions.partialOrder;
    reductions.deadData = applicable_.deadData;
    runTrial(reductions, best, limits);
  }
  return best.reductions;
}

void ReductionTuner::runTrial(Reductions reductions, Measurement& best, TrialLimits limits) {
  bool isBetter = false;
  LevelRecorder recorder([&](std::uint64_t depth, std::uint64_t stateCount) {
    const double work = getWork(reductions, depth, stateCount);
    const bool isNarrow = reductions.partialOrder && stateCount < narrowLevelWidth * depth;
    if (depth > 0 && depth <= best.depth) {
      const double gain = getWork(best.reductions, depth, best.countStates(depth)) / work;
      isBetter = gain >= (isNarrow ? minNarrowGain : limits.gain);
    }
    // Beyond the depth of `best`, a narrow search can still win by finishing.
    return work < limits.work && (depth < best.depth || (isNarrow && !isBetter));
  });
  SearchOptions options =
      makeTrialOptions(*options_, static_cast<std::uint64_t>(limits.work / getStateWork(reductions)), recorder);
  options.onProgress = {};
  ReducedModel reducedModel(*model_, options.checks, reductions);
  const SearchResult result = engine_->search(reducedModel, options);

  if (!isBetter && isResumable(result.terminationReason)) return;
  const std::uint64_t depth = std::max<std::size_t>(recorder.stateCounts.size(), 1) - 1;
  best = {reductions, depth, makeStateCounter(std::move(recorder.stateCounts))};
}

}  // namespace protoreach
