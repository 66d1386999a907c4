#pragma once

#include <memory>
#include <vector>

#include "runtime/graph/batch_walker.h"
#include "runtime/liveness/liveness_checker.h"
#include "runtime/liveness/state_order.h"

namespace protoreach {

/// A state that may be the minimum of a bottom SCC that breaks a liveness condition.
struct SccCandidate {
  StateOrderKey orderKey;
  State state;

  auto operator<=>(const SccCandidate&) const = default;
};

/// Refutes nearly all candidates while the search runs, and needs no stored edges. A step that decreases the weight
/// refutes its source at once. From every other state, a guided random walk follows regular steps until it reaches a
/// lesser state, a transient state, or flags that satisfy every condition. Each thread needs its own filter.
class SccCandidateFilter {
 public:
  SccCandidateFilter(CompiledModel& model, const LivenessChecker& checker);

  /// Adds the states of a batch that has just been expanded.
  void addBatch(const Batch& batch);
  /// Finishes the walks in progress, and returns the states that were not refuted.
  [[nodiscard]] std::vector<SccCandidate> takeCandidates();

 private:
  /// Liveness flags refer to instances, so they cannot be accumulated along a walk through the symmetry quotient. There
  /// one filter looks for a lesser state, and a second one, without symmetry, for the flags.
  enum class WalkMode : std::uint8_t { Both, LesserState, SatisfyingFlags };

  struct Walk {
    StateOrderKey startKey;
    std::uint32_t length = 0;
  };

  SccCandidateFilter(CompiledModel& model, const LivenessChecker& checker, WalkMode mode);

  /// The words of the state lie `stride` apart.
  void addWalk(const std::uint64_t* words, std::size_t stride);
  void removeWalk(std::size_t walk);
  void advanceWalks();
  /// Returns the priority class of the step that each walk took.
  [[nodiscard]] std::array<std::uint8_t, batchSize> takeSteps(std::span<const StateOrderKey> keys);
  /// `key` and `priority` belong to the state that `walk` has just left.
  [[nodiscard]] bool isRefutedByState(std::size_t walk, StateOrderKey key, std::uint8_t priority) const;
  /// Adds the flags of the state that `walk` has just left to those of the walk.
  [[nodiscard]] bool isRefutedByFlags(std::size_t walk);
  /// Whether `walk` started in a boundary trap of one state, all of whose regular steps run `cut`.
  [[nodiscard]] bool startsAtBoundary(std::size_t walk, std::uint8_t priority) const;
  void addCandidate(std::size_t walk);
  [[nodiscard]] std::span<std::uint64_t> getFlags(std::size_t walk) {
    return std::span(walkFlags_).subspan(walk * modelInfo_->flagWordCount, modelInfo_->flagWordCount);
  }
  [[nodiscard]] std::span<std::uint64_t> getStartState(std::size_t walk) {
    return std::span(startStates_).subspan(walk * modelInfo_->wordCount, modelInfo_->wordCount);
  }

  WalkMode mode_;
  const ModelInfo* modelInfo_;
  const LivenessChecker* checker_;
  BatchWalker walker_;
  std::vector<Walk> walks_;
  std::uint32_t iterationCount_ = 0;
  std::vector<std::uint64_t> startStates_;
  std::vector<std::uint64_t> walkFlags_;
  /// The priority class of each label; 0 for an optional step.
  std::vector<std::uint8_t> labelPriorities_;
  std::vector<SccCandidate> candidates_;
  /// Under symmetry reduction, it takes over the states that this filter does not refute.
  std::unique_ptr<SccCandidateFilter> filterWithoutSymmetry_;
};

}  // namespace protoreach
