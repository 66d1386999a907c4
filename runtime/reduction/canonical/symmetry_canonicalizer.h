#pragma once

#include <span>
#include <vector>

#include "runtime/reduction/canonical/partition_refiner.h"
#include "runtime/support/codegen_config.h"

namespace protoreach::canonical {

/// Maps each state to the representative of its orbit. Each of three stages takes only the states that the previous
/// one left with a target cell, so that a few hard states do not hold up the other lanes.
class SymmetryCanonicalizer {
 public:
  SymmetryCanonicalizer(const SymmetryPlan& plan, std::size_t wordCount, std::vector<Id> fixedCounts);

  /// See `Canonicalizer::canonicalize`.
  void canonicalize(std::uint64_t* columns, std::size_t count);

 private:
  /// A node of the individualisation-refinement search of the state in `row`.
  struct SearchNode {
    std::size_t row = 0;
    /// The index in `nodeData_` of its words, which its colours follow.
    std::size_t dataIndex = 0;
    std::uint32_t targetCell = PartitionRefiner::noTargetCell;
  };
  /// The choice of one value of the target cell of `parent`.
  struct Branch {
    SearchNode parent;
    std::uint32_t selectedValue = 0;
    SearchNode child;
    /// The leftmost leaf below `child`.
    SearchNode leaf;
  };

  /// Stage 1: sorts the values once, and collects `unresolvedRows_`.
  void sortBySignatures(std::uint64_t* columns, std::size_t count);
  /// Stage 2, for up to `laneCount` rows: refines until the partition is stable, and collects `nodes_`.
  void refineRows(std::uint64_t* columns, std::span<const std::size_t> rows);
  /// Stage 3: replaces the state of each of `nodes_` by its minimal leaf, level by level.
  void searchMinimalLeaves(std::uint64_t* columns);
  /// Computes `child` and `leaf` of up to `laneCount` branches.
  void expandBranches(std::span<Branch> branches);
  void addBranches(const SearchNode& node);

  void unpackStates();
  void splitUnitPartition();
  void refineUntilStable();
  [[nodiscard]] SearchNode saveLane(std::size_t lane, std::size_t row);
  [[nodiscard]] std::span<const std::uint64_t> getWords(const SearchNode& node) const {
    return std::span(nodeData_).subspan(node.dataIndex, plan_->words.size());
  }
  [[nodiscard]] std::span<const std::uint64_t> getColors(const SearchNode& node) const {
    return std::span(nodeData_).subspan(node.dataIndex + plan_->words.size(), refiner_.colors.size());
  }

  const SymmetryPlan* plan_;
  SimdLevel simdLevel_ = getCodegenConfig().simdLevel;
  PartitionRefiner refiner_;
  std::vector<std::size_t> unresolvedRows_;
  std::vector<SearchNode> nodes_;
  std::vector<Branch> branches_;
  std::vector<std::uint64_t> nodeData_;
  /// Indexed by row.
  std::vector<std::optional<SearchNode>> minimalLeaves_;
};

}  // namespace protoreach::canonical
