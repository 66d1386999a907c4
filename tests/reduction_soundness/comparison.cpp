#include "tests/reduction_soundness/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <stdexcept>

#include "compiler/driver/driver.h"
#include "runtime/bfs/bfs_engine.h"
#include "runtime/graph/explicit_graph_builder.h"
#include "runtime/program/batch.h"
#include "runtime/reduction/reduced_model.h"
#include "runtime/reduction/reducing_engine.h"
#include "runtime/simulation/trace_checker.h"
#include "tests/generator/generator.h"
#include "tests/support/process.h"

namespace protoreach::reduction_soundness {
namespace {

constexpr std::uint64_t maxSampleStateCount = 4000;

void require(bool condition, std::string_view message) {
  if (!condition) throw std::runtime_error(std::string(message));
}

/// Describes the violations, warnings and coverage of `result`, which a reduction must preserve.
std::set<std::string> collectObservations(const ModelInfo& modelInfo, const SearchResult& result, bool usesSymmetry) {
  std::set<std::string> observations;
  for (const auto& [check, count] : result.violationCounts) observations.emplace(getName(check));
  for (const Violation& violation : result.violations) {
    // These checks report the first instance or queue, which depends on the permutation.
    const bool spanMayDiffer =
        usesSymmetry && (violation.check == Check::OrphanMessage || violation.check == Check::Deadlock);
    observations.insert(
        fmt::format("{} at byte {}", getName(violation.check), spanMayDiffer ? 0 : violation.span.begin));
  }
  for (const Violation& item : result.undecided) {
    observations.insert(fmt::format("undecided {} at byte {}", getName(item.check), item.span.begin));
  }
  for (const auto& [id, livenessResult] : result.brokenConditions) {
    if (livenessResult != LivenessResult::Warning) continue;
    observations.insert(fmt::format("starved timeout at byte {}", modelInfo.livenessConditions[id].span.begin));
  }
  for (std::size_t machine = 0; machine < modelInfo.machines.size(); ++machine) {
    const std::string& name = modelInfo.machines[machine].name;
    for (std::size_t index = 0; index < result.coverage.enteredStates[machine].size(); ++index) {
      if (result.coverage.enteredStates[machine][index])
        observations.insert(fmt::format("state {} of {}", index, name));
    }
    for (std::size_t index = 0; index < result.coverage.takenTransitions[machine].size(); ++index) {
      if (result.coverage.takenTransitions[machine][index])
        observations.insert(fmt::format("transition {} of {}", index, name));
    }
  }
  return observations;
}

bool wasCut(const ModelInfo& modelInfo, const SearchResult& result) {
  for (std::size_t id = 0; id < modelInfo.findings.size(); ++id) {
    const FindingKind kind = modelInfo.findings[id].kind;
    if (result.findingHit[id] && (kind == FindingKind::Bound || kind == FindingKind::Overflow)) return true;
  }
  return false;
}

/// A transition that the bound cuts counts as covered, although with a higher bound it might block on a full queue.
void clearCutTransitionCoverage(const ModelInfo& modelInfo, SearchResult& result) {
  for (const auto& [finding, isHit] : std::views::zip(modelInfo.findings, result.findingHit)) {
    if (!isHit || finding.kind != FindingKind::Bound) continue;
    for (auto [machine, isCovered] : std::views::zip(modelInfo.machines, result.coverage.takenTransitions)) {
      for (const auto& [index, transition] : std::views::enumerate(machine.transitions)) {
        if (transition.span.begin <= finding.span.begin && finding.span.end <= transition.span.end)
          isCovered[index] = false;
      }
    }
  }
}

void requireValidTrace(CompiledModel& compiledModel, const Trace& trace) {
  Batch batch(compiledModel);
  std::vector<std::uint64_t> successors;
  for (std::size_t step = 0; step + 1 < trace.states.size(); ++step) {
    batch.setState(0, trace.states[step]);
    batch.run(KernelKind::Successors, 1);
    batch.materializeSuccessors(successors);
    const auto successor = std::ranges::find(batch.getSuccessors(), trace.labels[step], &OutputTag::getLabel);
    require(successor != batch.getSuccessors().end(), "a trace step is not enabled in its source state");
    const auto index = static_cast<std::size_t>(successor - batch.getSuccessors().begin());
    require(std::ranges::equal(std::span(successors).subspan(index * batch.getWordCount(), batch.getWordCount()),
                               trace.states[step + 1]),
            "the successor of a trace step differs from the next trace state");
  }
}

void requireReplay(CompiledModel& compiledModel, const Violation& violation, CheckSet checks) {
  require(std::ranges::contains(compiledModel.getModelInfo().initialStates, violation.trace->states.at(0)),
          "a trace does not start in an initial state");
  requireValidTrace(compiledModel, *violation.trace);
  if (const SccViolation* scc = violation.getScc()) requireValidTrace(compiledModel, scc->cycle);
  const auto isSame = [&](const Violation& other) {
    return other.check == violation.check && other.span == violation.span;
  };
  require(std::ranges::any_of(checkTraceEnd(compiledModel, *violation.trace, checks).violations, isSame),
          fmt::format("the trace of {} does not end in that violation", getName(violation.check)));
}

/// The reachable states that have no regular step.
std::set<State> findTerminalStates(CompiledModel& compiledModel) {
  StateInterner states(compiledModel.getModelInfo().wordCount);
  for (const State& state : compiledModel.getModelInfo().initialStates) states.intern(state);
  std::set<State> terminalStates;
  for (ExplicitGraphBuilder builder(compiledModel, states, StepFilter::All); builder.expandBatch();) {
    for (std::size_t state = 0; state < builder.getBatch().size(); ++state) {
      if (!builder.getBatch().hasFlag(state, state_flag::regular))
        terminalStates.insert(builder.getBatch().getState(state));
    }
  }
  return terminalStates;
}

/// Counts the reachable states without sleep sets.
std::uint64_t countStates(CompiledModel& compiledModel) {
  StateInterner states(compiledModel.getModelInfo().wordCount);
  for (const State& state : compiledModel.getModelInfo().initialStates) states.intern(state);
  for (ExplicitGraphBuilder builder(compiledModel, states, StepFilter::All); builder.expandBatch();) {
  }
  return states.size();
}

/// Partial-order reduction preserves terminal states, which is a more sensitive test than comparing violations.
void requireSameTerminalStates(CompiledModel& compiledModel) {
  const ModelInfo& modelInfo = compiledModel.getModelInfo();
  // A reduced search may reach a terminal state with a lower count of premature timeouts.
  if (modelInfo.faults[model::prematureFault].limit) return;
  const Reductions applicable = getApplicableReductions(modelInfo, CheckSet());
  for (const Reductions reductions :
       {Reductions{.partialOrder = applicable.partialOrder}, Reductions{.deferredLoss = applicable.deferredLoss}}) {
    if (!reductions.any()) continue;
    ReducedModel reduced(compiledModel, CheckSet(), reductions);
    require(findTerminalStates(reduced) == findTerminalStates(compiledModel),
            fmt::format("{} misses a state without regular steps",
                        reductions.partialOrder ? "partial order" : "deferred loss"));
  }
}

class SearchComparer {
 public:
  SearchComparer(const std::string& specification, std::uint32_t bound, std::uint64_t seed)
      : result_{.specification = specification, .bound = bound}, seed_(seed) {
    const FrontendResult analysis = runFrontend("random.proto", {}, [&](const std::string&) { return specification; });
    if (!analysis.model) {
      const Diagnostic& error = *std::ranges::find(analysis.diagnostics, Severity::Error, &Diagnostic::severity);
      throw std::logic_error(specification + error.message);
    }
    model_ = compile(analysis, bound, CheckSet::all());
  }

  [[nodiscard]] bool hasUsefulSize() {
    const std::uint64_t stateCount = bfsEngine_
                                         .search(*model_, {.checks = {},
                                                           .continuesAfterViolation = true,
                                                           .threadCount = 1,
                                                           .limits = {.maxStateCount = maxSampleStateCount}})
                                         .stateCount;
    return stateCount >= 8 && stateCount < maxSampleStateCount;
  }

  Comparison run() try {
    Reductions applicable = getApplicableReductions(model_->getModelInfo(), CheckSet::all());
    applicable.deferredLoss = false;
    requireSameTerminalStates(*model_);
    const SearchOptions options{.continuesAfterViolation = true, .threadCount = 1};
    const SearchResult full = bfsEngine_.search(*model_, options);
    const SearchResult reduced = compareWith(full, options, applicable);
    for (const auto member : {&Reductions::partialOrder, &Reductions::symmetry, &Reductions::deadData}) {
      Reductions single;
      single.*member = applicable.*member;
      if (!single.any()) continue;
      result_.effectiveReductions.*member =
          (single == applicable ? reduced : compareWith(full, options, single)).stateCount < full.stateCount;
    }
    compareWithDeferredLoss(full, options);

    // Fewer checks leave more steps invisible.
    for (const Check property : {Check::Invariant, Check::Reachable, Check::Progress}) {
      SearchOptions subsetOptions{.checks = {}, .continuesAfterViolation = true, .threadCount = 1};
      subsetOptions.checks.set(property);
      subsetOptions.checks.set(static_cast<Check>(seed_ % checkCount));
      const SearchResult subsetResult = bfsEngine_.search(*model_, subsetOptions);
      static_cast<void>(compareWith(subsetResult, subsetOptions, applicable));
      compareWithDeferredLoss(subsetResult, subsetOptions);
    }

    const SearchResult firstViolationResult =
        reducingEngine_.search(*model_, {.reduction = ReductionPolicy::Always, .threadCount = 1});
    require(computeVerdict(firstViolationResult) == computeVerdict(reduced), "the verdict depends on `--all`");
    const SearchResult parallelResult = reducingEngine_.search(
        *model_, {.continuesAfterViolation = true, .reduction = ReductionPolicy::Always, .threadCount = 3});
    const auto getLabels = [](const Violation& violation) { return violation.trace.value_or(Trace()).labels; };
    require(parallelResult.stateCount == reduced.stateCount &&
                parallelResult.violationCounts == reduced.violationCounts &&
                std::ranges::equal(parallelResult.violations, reduced.violations, {}, getLabels, getLabels),
            "the result depends on the thread count");
    return result_;
  } catch (const std::runtime_error& error) {
    result_.difference = lastConfiguration_ + error.what();
    return result_;
  }

 private:
  /// Compares deferred loss alone, and together with symmetry and dead data.
  void compareWithDeferredLoss(const SearchResult& full, const SearchOptions& options) {
    Reductions reductions = getApplicableReductions(model_->getModelInfo(), options.checks);
    if (!reductions.deferredLoss) return;
    const SearchResult reduced = compareWith(full, options, {.deferredLoss = true});
    require(reduced.coverage.maxQueueLengths == full.coverage.maxQueueLengths, "the peak of a queue differs");
    if (reduced.stateCount < full.stateCount) result_.effectiveReductions.deferredLoss = true;
    reductions.partialOrder = false;
    if (reductions.symmetry || reductions.deadData) static_cast<void>(compareWith(full, options, reductions));
  }

  SearchResult compareWith(SearchResult full, const SearchOptions& options, Reductions reductions) {
    lastConfiguration_ = fmt::format("{}{}{}{}{}: ", reductions.partialOrder ? "partial order " : "",
                                     reductions.deferredLoss ? "deferred loss " : "",
                                     reductions.symmetry ? "symmetry " : "", reductions.deadData ? "dead data " : "",
                                     options.checks == CheckSet::all() ? "with all checks" : "with some checks");
    const ModelInfo& modelInfo = model_->getModelInfo();
    SearchResult reduced = reducingEngine_.searchWith(*model_, options, reductions);
    clearCutTransitionCoverage(modelInfo, full);
    const std::set<std::string> expected = collectObservations(modelInfo, full, reductions.symmetry);
    const std::set<std::string> actual = collectObservations(modelInfo, reduced, reductions.symmetry);
    for (const std::string& observation : expected)
      require(actual.contains(observation), "the reduced search misses " + observation);
    if (!wasCut(modelInfo, full)) {
      for (const std::string& observation : actual)
        require(expected.contains(observation), "only the reduced search finds " + observation);
      require(computeVerdict(reduced) == computeVerdict(full), "the verdict differs");
      require(reduced.reductions == reductions, "the search disabled a requested reduction");
    }
    if (reductions == Reductions{.deadData = true}) {
      ReducedModel reducedModel(*model_, options.checks, reductions);
      require(reduced.stateCount == countStates(reducedModel), "sleep sets lose a state");
    }
    for (const Violation& violation : reduced.violations) {
      if (violation.check == Check::Reachable) continue;
      requireReplay(*model_, violation, options.checks);
      ++result_.traceCount;
    }
    for (const Violation& item : reduced.undecided) requireValidTrace(*model_, *item.trace);
    return reduced;
  }

  Comparison result_;
  std::uint64_t seed_;
  std::unique_ptr<CompiledModel> model_;
  std::string lastConfiguration_;
  BfsEngine bfsEngine_;
  ReducingEngine reducingEngine_{bfsEngine_};
};

}  // namespace

std::vector<std::filesystem::path> listDirectedCases() {
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(REDUCTION_CASES), {});
  std::ranges::sort(files);
  return files;
}

Comparison compareOnFile(const std::filesystem::path& file) {
  return SearchComparer(test::readContent(file), 3, 0).run();
}

Comparison compareOnRandom(std::uint64_t seed) {
  const auto generate = seed % 4 == 0 ? generator::generate : generator::generateLooselyCoupled;
  for (std::uint64_t attempt = 0;; ++attempt) {
    SearchComparer comparer(generate(seed, attempt, {}), static_cast<std::uint32_t>(1 + seed % 3), seed);
    if (comparer.hasUsefulSize()) return comparer.run();
  }
}

}  // namespace protoreach::reduction_soundness
