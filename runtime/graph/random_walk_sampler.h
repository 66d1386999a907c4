#pragma once

#include <random>
#include <vector>

#include "runtime/graph/batch_walker.h"

namespace protoreach {

/// Returns one of `initialStates` with uniform probability. Draws no number if there is only one.
[[nodiscard]] inline const State& chooseInitialState(const std::vector<State>& initialStates, std::mt19937_64& rng) {
  return initialStates[initialStates.size() == 1 ? 0 : rng() % initialStates.size()];
}

/// Random walks that sample the state space. They are the same on every run and with every tier of generated code.
class RandomWalkSampler {
 public:
  /// Starts `walkCount` walks, at most `batchSize`, in initial states.
  RandomWalkSampler(CompiledModel& model, std::size_t walkCount)
      : initialStates_(&model.getModelInfo().initialStates), walker_(model), hasRestarted_(walkCount) {
    while (walker_.size() < walkCount) walker_.addWalk(chooseInitialState(*initialStates_, rng_).data());
    walker_.expand();
  }

  /// The current state of each walk, expanded.
  [[nodiscard]] Batch& getBatch() { return walker_.getBatch(); }
  [[nodiscard]] bool hasRestarted(std::size_t walk) const { return hasRestarted_[walk]; }

  /// Takes a uniformly chosen step in each walk. A walk without a successor restarts in an initial state.
  void advance() {
    std::vector<std::vector<Id>> labels(walker_.size());
    for (const OutputTag tag : getBatch().getSuccessors()) labels[tag.getStateIndex()].push_back(tag.getLabel());
    for (std::size_t walk = 0; walk < labels.size(); ++walk) {
      if (labels[walk].empty()) {
        getBatch().setState(walk, chooseInitialState(*initialStates_, rng_));
        hasRestarted_[walk] = true;
      } else {
        std::ranges::sort(labels[walk]);
        labels[walk].front() = labels[walk][rng_() % labels[walk].size()];
      }
    }
    walker_.takeBestSteps(
        [&](OutputTag tag) { return tag.getLabel() == labels[tag.getStateIndex()].front() ? 1U : 0U; });
    walker_.expand();
  }

 private:
  const std::vector<State>* initialStates_;
  BatchWalker walker_;
  std::vector<bool> hasRestarted_;
  std::mt19937_64 rng_;
};

}  // namespace protoreach
