#pragma once

#include <span>
#include <vector>

#include "runtime/reduction/stubborn_sets.h"
#include "runtime/temporal/graph/batch_expander.h"

namespace protoreach::temporal {

/// Partial-order reduction for temporal properties: selects all steps of some instances with which no other instance
/// can interfere, if none of those steps is visible. docs/internals/temporal.md has the argument.
class AmpleSelector final : public SuccessorSelector {
 public:
  /// The atoms of `cases`, which are indexes into `TemporalInfo::cases`, are visible.
  AmpleSelector(const ModelInfo& modelInfo, std::span<const Id> cases);

  void selectSuccessors(Batch& batch, std::span<std::uint8_t> isSelected) override;
  [[nodiscard]] bool needsCycleProviso() const override { return true; }

 private:
  /// The roles of a step, as bits.
  static constexpr std::uint8_t visibleStep = 1;
  /// Every fair run from a state with this step has a step of the instance or of one on which that depends.
  static constexpr std::uint8_t keyStep = 2;
  static constexpr std::uint8_t keyReception = 4;

  /// The steps of one instance in one state.
  struct InstanceSteps {
    std::uint32_t count = 0;
    std::uint8_t roles = 0;
  };

  /// Writes the bit set of the selected instances of the state `row` to `selected`.
  void selectInstances(const Batch& batch, std::size_t row, std::span<std::uint64_t> selected);

  StubbornSetSelector dependencies_;
  std::size_t instanceCount_;
  /// The number of words in a bit set of instances.
  std::size_t blockCount_;
  // Both are indexed by label.
  std::vector<Id> labelInstances_;
  std::vector<std::uint8_t> labelRoles_;
  /// By state and instance. All are empty between calls.
  std::vector<InstanceSteps> steps_;
  // A bit set for each state: the instances that have a successor, and the result.
  std::vector<std::uint64_t> enabledInstances_;
  std::vector<std::uint64_t> selectedInstances_;
};

}  // namespace protoreach::temporal
