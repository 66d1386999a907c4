#include "runtime/simulation/random_walk_engine.h"

#include <algorithm>
#include <array>
#include <random>

#include "runtime/graph/batch_walker.h"
#include "runtime/graph/coverage_collector.h"
#include "runtime/graph/random_walk_sampler.h"
#include "runtime/graph/state_interner.h"
#include "runtime/graph/successor_generator.h"
#include "runtime/simulation/trace_checker.h"
#include "runtime/support/hash.h"

namespace protoreach {
namespace {

struct WalkPath {
  const State* initialState = nullptr;
  std::vector<Id> labels;
};

/// Returns the run that follows `path`, with every cycle removed.
Trace replayWithoutCycles(CompiledModel& model, const WalkPath& path) {
  SuccessorGenerator generator(model);
  Trace trace{.states = {*path.initialState}};
  StateInterner visited(trace.states.front().size());
  visited.intern(trace.states.front());
  // For each visited state, its most recent index in `trace.states`.
  std::vector<std::size_t> traceIndexes{0};
  for (const Id label : path.labels) {
    generator.expand(trace.states.back());
    const auto successors = generator.getSuccessors();
    const auto successor = std::ranges::find(successors, label, &SuccessorGenerator::Successor::label);
    trace.labels.push_back(label);
    if (successor == successors.end()) break;
    trace.states.emplace_back(std::from_range, successor->state);
    const Id id = visited.intern(successor->state);
    traceIndexes.resize(visited.size(), trace.labels.size());
    std::size_t& index = traceIndexes[id];
    if (index >= trace.states.size() || trace.states[index] != trace.states.back()) index = trace.labels.size();
    trace.labels.resize(index);
    trace.states.resize(index + 1);
  }
  return trace;
}

/// When a walk ends, the next one starts at its index in the batch.
class RandomWalks {
 public:
  RandomWalks(CompiledModel& model, const RandomWalkOptions& options, const SearchOptions& searchOptions,
              SearchResult& result)
      : modelInfo_(model.getModelInfo()),
        options_(options),
        searchOptions_(searchOptions),
        result_(result),
        walker_(model),
        coverage_(modelInfo_),
        rng_(options.seed),
        paths_(std::min<std::uint64_t>(batchSize, options.walkCount)),
        startedWalkCount_(paths_.size()) {
    result_.findingHit.resize(modelInfo_.findings.size());
    for (WalkPath& path : paths_) walker_.addWalk(restartPath(path).data());
  }

  [[nodiscard]] bool isFinished() const { return walker_.empty(); }
  [[nodiscard]] const Coverage& getCoverage() const { return coverage_.getCoverage(); }

  /// Takes one step in every walk. If a walk has met a violation, this returns its path instead.
  std::optional<WalkPath> advance() {
    walker_.expand();
    const Batch& batch = walker_.getBatch();
    coverage_.addBatch(batch);
    result_.stateCount += batch.size();
    for (const OutputTag tag : batch.getFindings()) result_.findingHit[tag.getPayloadId()] = true;
    if (const auto violation = findFirstViolation()) {
      searchOptions_.onViolation(modelInfo_,
                                 makeViolation(modelInfo_.findings[violation->getPayloadId()], violation->getLabel()));
      WalkPath path = paths_[violation->getStateIndex()];
      if (violation->getLabel() != OutputTag::noLabel) path.labels.push_back(violation->getLabel());
      return path;
    }

    // A priority depends on the label and not on the order of successors, which differs between tiers of code.
    std::array<std::uint64_t, batchSize> salts;
    std::generate_n(salts.begin(), walker_.size(), std::ref(rng_));
    const std::span<const std::uint64_t> priorities = walker_.takeBestSteps([&](OutputTag tag) {
      return mixHash(mixHash(salts[tag.getStateIndex()] + tag.getLabel(), goldenRatioMultiplier),
                     goldenRatioMultiplier) |
             1U;
    });
    for (std::size_t walk = walker_.size(); walk-- > 0;) {
      priorities[walk] != 0 && paths_[walk].labels.size() < options_.maxWalkLength ? recordStep(walk) : endWalk(walk);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<OutputTag> findFirstViolation() const {
    const auto getSortKey = [&](OutputTag tag) {
      return std::tuple(paths_[tag.getStateIndex()].labels.size(), tag.getStateIndex(), tag.bits);
    };
    std::optional<OutputTag> first;
    for (const OutputTag tag : walker_.getBatch().getFindings()) {
      if (isViolation(modelInfo_, tag, searchOptions_.checks) && (!first || getSortKey(tag) < getSortKey(*first)))
        first = tag;
    }
    return first;
  }

  /// Empties `path`, and returns its new initial state.
  const State& restartPath(WalkPath& path) {
    path.labels.clear();
    path.initialState = &chooseInitialState(modelInfo_.initialStates, rng_);
    return *path.initialState;
  }

  void recordStep(std::size_t walk) {
    paths_[walk].labels.push_back(walker_.getSelectedLabel(walk));
    ++result_.transitionCount;
    result_.depth = std::max<std::uint64_t>(result_.depth, paths_[walk].labels.size());
  }

  void endWalk(std::size_t walk) {
    if (startedWalkCount_ < options_.walkCount) {
      ++startedWalkCount_;
      walker_.getBatch().setState(walk, restartPath(paths_[walk]));
    } else {
      std::swap(paths_[walk], paths_.back());
      paths_.pop_back();
      walker_.removeWalk(walk);
    }
  }

  const ModelInfo& modelInfo_;
  RandomWalkOptions options_;
  const SearchOptions& searchOptions_;
  SearchResult& result_;
  BatchWalker walker_;
  CoverageCollector coverage_;
  std::mt19937_64 rng_;
  std::vector<WalkPath> paths_;
  std::uint64_t startedWalkCount_;
};

}  // namespace

SearchResult RandomWalkEngine::search(CompiledModel& model, const SearchOptions& options) {
  CancellationToken cancellation(options.limits, options.onProgress);
  SearchResult result;
  RandomWalks walks(model, walkOptions_, options, result);
  while (!walks.isFinished() && result.terminationReason == TerminationReason::Exhausted) {
    if (const std::optional<WalkPath> path = walks.advance()) {
      SearchResult checked = checkTraceEnd(model, replayWithoutCycles(model, *path), options.checks);
      result.violations = std::move(checked.violations);
      result.violationCounts = std::move(checked.violationCounts);
      result.terminationReason = TerminationReason::Violation;
    } else if (const auto reason = cancellation.poll(result.stateCount, result.depth)) {
      result.terminationReason = *reason;
    }
  }
  result.coverage = walks.getCoverage();
  result.seconds = cancellation.getElapsedSeconds();
  return result;
}

}  // namespace protoreach
