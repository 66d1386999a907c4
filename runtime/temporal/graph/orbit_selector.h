#pragma once

#include <span>
#include <vector>

#include "runtime/temporal/graph/batch_expander.h"

namespace protoreach::temporal {

/// A Bloom filter of states. Its false positives depend only on the states that it holds.
class StateFilter {
 public:
  /// Holds the given `states` of `graph`.
  StateFilter(const StateGraph& graph, std::span<const Id> states);

  /// Tests the state whose words lie `columnStride` apart.
  [[nodiscard]] bool mayContain(const std::uint64_t* words) const;

 private:
  /// Returns the index of an element of `bits_`, and the bits of the state there.
  [[nodiscard]] std::pair<std::size_t, std::uint64_t> locateState(const std::uint64_t* words) const;

  std::size_t wordCount_;
  std::vector<std::uint64_t> bits_;
};

/// Selects the successors whose representatives pass a filter.
class OrbitSelector final : public SuccessorSelector {
 public:
  OrbitSelector(const StateFilter& filter, Canonicalizer canonicalizer)
      : filter_(&filter), canonicalizer_(std::move(canonicalizer)) {}

  void selectSuccessors(Batch& batch, std::span<std::uint8_t> isSelected) override;
  [[nodiscard]] bool needsCycleProviso() const override { return false; }

 private:
  const StateFilter* filter_;
  Canonicalizer canonicalizer_;
  std::vector<std::uint64_t> successorWords_;
  std::vector<std::uint64_t> columns_;
};

}  // namespace protoreach::temporal
