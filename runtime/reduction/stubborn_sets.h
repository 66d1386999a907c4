#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/program/batch.h"
#include "runtime/program/metadata/partial_order_tables.h"

namespace protoreach {

/// All steps of some instances. Partial-order reduction explores only these; docs/internals/reductions.md has the
/// argument.
struct StubbornSet {
  /// A bit set of those instances, valid until the next selection. Null if the set is full.
  const std::uint64_t* instances = nullptr;
  /// Unless the set is full: the label of its key transition, and whether that consumes a message and sends none.
  Id keyTransition = 0;
  bool isKeyReceiveOnly = false;

  [[nodiscard]] bool isFull() const { return instances == nullptr; }
};

/// Selects a stubborn set for each state. The selection depends on nothing but the state.
class StubbornSetSelector {
 public:
  StubbornSetSelector(const ModelInfo& modelInfo, CheckSet checks);

  /// Returns a set for each state of `batch`, which has been expanded without reduction.
  [[nodiscard]] std::span<StubbornSet> selectSets(Batch& batch);
  [[nodiscard]] bool contains(const StubbornSet& set, Id label) const {
    const Id instance = labelInstances_[label];
    return set.isFull() || (set.instances[instance / dependency::blockSize] & getBit(instance)) != 0;
  }

  /// After `Batch::computeDependencies`: returns the bit set of `instance` and all instances on which it transitively
  /// depends in the state at `row`. It is valid until the next call.
  [[nodiscard]] std::span<const std::uint64_t> getClosure(const Batch& batch, std::size_t row, Id instance);

 private:
  static constexpr unsigned labelBitCount = OutputTag::payloadShift - OutputTag::labelShift;
  static constexpr Id noKey = ~Id{0};

  [[nodiscard]] static std::uint64_t getBit(Id instance) {
    return std::uint64_t{1} << (instance % dependency::blockSize);
  }
  /// Returns the growth class of a step above its label, or `noKey`. The class is 0 if it only receives, 1 if it
  /// receives and sends, and otherwise 2.
  [[nodiscard]] Id rankKeyTransition(Id label, Id attributes) const;
  /// Fills `closure_`. Returns false, and stops early, if the closure meets `uselessInstances_`. `conflicts` points at
  /// the state's row of dependency column 0.
  template <bool IsSingleBlock>
  [[nodiscard]] bool computeClosure(const std::uint64_t* conflicts, Id instance);
  template <bool IsSingleBlock>
  [[nodiscard]] StubbornSet selectSet(const std::uint64_t* conflicts, std::size_t row);

  const ModelInfo* modelInfo_;
  const PartialOrderTables* tables_;
  SimdLevel simdLevel_ = getCodegenConfig().simdLevel;
  std::size_t instanceCount_;
  /// The number of words in a bit set of instances.
  std::size_t blockCount_;
  /// A transition that is visible to one of these checks cannot be the key transition.
  Id visibleChecks_;
  // Both are indexed by label.
  std::vector<Id> labelInstances_;
  std::vector<Id> labelRanks_;
  /// For each state and instance, the least rank of a key transition. It is `noKey` between selections.
  std::vector<Id> bestKeyTransitions_;
  // Bit sets for each state: the instances that have a successor, those that have a key transition, and the result.
  std::vector<std::uint64_t> enabledInstances_;
  std::vector<std::uint64_t> candidateInstances_;
  std::vector<std::uint64_t> selectedInstances_;
  // Bit sets for the current state.
  std::vector<std::uint64_t> closure_;
  std::vector<std::uint64_t> pendingInstances_;
  /// The instances whose closure prunes nothing. A closure that contains one of them prunes nothing either.
  std::vector<std::uint64_t> uselessInstances_;
  std::array<StubbornSet, batchSize> sets_;
};

}  // namespace protoreach
