#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/liveness/scc_candidate_filter.h"

namespace protoreach {

/// The counterpart of `SccCandidateFilter` for the closed sets of off_grid_traps.h. It refutes nearly every state of a
/// scaled search as the minimum of a closed set that breaks a liveness condition. A walk takes one step that the set
/// certainly has, and forks where there is none. Each thread needs its own filter.
class OffGridCandidateFilter {
 public:
  /// `model` has `TimeReduction::Scale`.
  OffGridCandidateFilter(CompiledModel& model, const LivenessChecker& checker);

  /// Adds the states of a batch that has just been expanded.
  void addBatch(const Batch& batch);
  /// Finishes the walks in progress, and returns the states that were not refuted.
  [[nodiscard]] std::vector<SccCandidate> takeCandidates();

 private:
  /// Orders states so that every tick, and every step that decreases the weight, leads to a lesser one.
  struct OrderKey {
    std::uint64_t weight = 0;
    std::uint64_t maxCountdown = 0;
    std::uint64_t hash = 0;

    auto operator<=>(const OrderKey&) const = default;
  };

  struct Walk {
    /// Valid once the walk has taken a step.
    OrderKey startKey;
    bool isAtStart = true;
    /// A fork divides it among its branches.
    std::uint32_t remainingStepCount = 0;
  };

  /// The regular steps of one state of the batch that have a successor.
  struct StepSummary {
    std::uint32_t count = 0;
    /// The certain step to take, as an index into the successors; valid if `priority` is positive.
    std::uint32_t selectedIndex = 0;
    std::uint64_t priority = 0;
    bool hasUncertainStep = false;
  };

  void advanceWalks();
  /// Moves the last walks to `activeWalks_` and `activeRecords_`, and expands their current states.
  void expandWalks();
  [[nodiscard]] std::array<OrderKey, batchSize> computeKeys() const;
  [[nodiscard]] std::array<StepSummary, batchSize> summarizeSteps(std::span<const OrderKey> keys) const;
  /// Also adds the flags of the state in `row` to those of its walk, if they are certain.
  [[nodiscard]] bool isRefuted(std::size_t row, OrderKey key, const StepSummary& steps);
  /// Continues the walk of `row` in the successor `successorIndex`.
  void pushWalk(std::size_t row, std::size_t successorIndex);
  [[nodiscard]] std::span<std::uint64_t> getActiveRecord(std::size_t row) {
    return std::span(activeRecords_).subspan(row * recordSize_, recordSize_);
  }

  const ModelInfo* modelInfo_;
  const LivenessChecker* checker_;
  Batch batch_;
  std::size_t wordCount_;
  /// The record of a walk has its current state, its start state and its flags.
  std::size_t recordSize_;
  /// By label, a set of the bits that off_grid_candidate_filter.cpp defines.
  std::vector<std::uint8_t> labelTraits_;
  std::vector<Walk> walks_;
  std::vector<std::uint64_t> records_;
  std::vector<Walk> activeWalks_;
  std::vector<std::uint64_t> activeRecords_;
  std::vector<std::uint64_t> successorWords_;
  std::vector<SccCandidate> candidates_;
};

}  // namespace protoreach
