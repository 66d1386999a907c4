#pragma once

#include <array>
#include <vector>

#include "runtime/program/batch.h"

namespace protoreach {

/// Selects, in each state, the losses that commute with every other step and can therefore be deferred. The selection
/// depends on nothing but the state. docs/internals/reductions.md has the argument.
class DeferredLossSelector {
 public:
  DeferredLossSelector(const ModelInfo& modelInfo, CheckSet checks);

  /// Whether some loss can be deferred in a search for `checks`.
  [[nodiscard]] static bool isApplicable(const ModelInfo& modelInfo, CheckSet checks);

  /// `batch` has been expanded without reduction and without sleep sets.
  void selectLosses(const Batch& batch);
  /// After `selectLosses`: whether the successor `tag` has to be explored.
  [[nodiscard]] bool isKept(const Batch& batch, OutputTag tag) const {
    const StepInfo& step = steps_[tag.getLabel()];
    if (!step.isLoss) return true;
    const std::uint64_t key = bestKeys_[tag.getStateIndex()];
    return key == noKey || static_cast<Id>(key) == step.entry || hasConflictingLoss(batch, tag.getStateIndex(), step);
  }

 private:
  static constexpr std::uint64_t noKey = ~std::uint64_t{0};
  static constexpr Id noEntry = ~Id{0};

  struct StepInfo {
    /// The queue position that the step consumes or loses, numbered across all queues; `noEntry` if it cannot be lost.
    Id entry = noEntry;
    BitField queueLength;
    std::uint64_t lossThreshold = 0;
    std::uint64_t queueBit = 0;
    /// Its rank as a key transition, or `noKey`: the cost of keeping the loss of its entry, then `entry`.
    std::uint64_t keyRank = noKey;
    bool isLoss = false;
  };

  /// Whether losing the entry of `step` may change what another step of the state at `row` does.
  [[nodiscard]] bool hasConflictingLoss(const Batch& batch, std::size_t row, const StepInfo& step) const {
    const std::uint64_t length = step.queueLength.extract(batch.getColumn(step.queueLength.word)[row]);
    return length >= step.lossThreshold || (fullQueues_[row] & step.queueBit) != 0;
  }

  /// Indexed by label.
  std::vector<StepInfo> steps_;
  /// Indexed by finding: the bit of the queue that a send finds full, or 0. Queues may share a bit.
  std::vector<std::uint64_t> findingQueueBits_;
  // Both are indexed by state.
  std::array<std::uint64_t, batchSize> fullQueues_{};
  std::array<std::uint64_t, batchSize> bestKeys_{};
};

}  // namespace protoreach
