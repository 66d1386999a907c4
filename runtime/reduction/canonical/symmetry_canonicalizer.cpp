#include "runtime/reduction/canonical/symmetry_canonicalizer.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/program/compiled_model.h"
#include "runtime/support/simd_dispatch.h"

namespace protoreach::canonical {

static_assert(batchSize % laneCount == 0);

SymmetryCanonicalizer::SymmetryCanonicalizer(const SymmetryPlan& plan, std::size_t wordCount,
                                             std::vector<Id> fixedCounts)
    : plan_(&plan), refiner_(plan, wordCount, std::move(fixedCounts)), minimalLeaves_(batchSize) {}

void SymmetryCanonicalizer::canonicalize(std::uint64_t* columns, std::size_t count) {
  unresolvedRows_.clear();
  nodeData_.clear();
  sortBySignatures(columns, count);
  for (const auto rows : std::span(unresolvedRows_) | std::views::chunk(laneCount)) refineRows(columns, rows);
  if (!nodes_.empty()) searchMinimalLeaves(columns);
}

void SymmetryCanonicalizer::unpackStates() {
  dispatchSimd(simdLevel_, [this] { refiner_.unpack(); });
}

void SymmetryCanonicalizer::splitUnitPartition() {
  dispatchSimd(simdLevel_, [this] { refiner_.splitUnitPartition(); });
}

void SymmetryCanonicalizer::refineUntilStable() {
  while (dispatchSimd(simdLevel_, [this] { return refiner_.refineOnce(); })) {
  }
}

void SymmetryCanonicalizer::sortBySignatures(std::uint64_t* columns, std::size_t count) {
  for (std::size_t first = 0; first < count; first += laneCount) {
    const std::size_t usedLaneCount = std::min(laneCount, count - first);
    dispatchSimd(simdLevel_, [&] {
      for (const std::size_t word : plan_->words) refiner_.words[word].load(columns + word * columnStride + first);
    });
    unpackStates();
    splitUnitPartition();
    const bool hasTargetCell = dispatchSimd(simdLevel_, [&] {
      for (const std::size_t word : plan_->words)
        refiner_.words[word].store(columns + word * columnStride + first, usedLaneCount);
      return refiner_.hasTargetCell();
    });
    for (std::size_t lane = 0; hasTargetCell && lane < usedLaneCount; ++lane) {
      if (refiner_.targetCell.getLane(lane) != PartitionRefiner::noTargetCell) unresolvedRows_.push_back(first + lane);
    }
  }
}

void SymmetryCanonicalizer::refineRows(std::uint64_t* columns, std::span<const std::size_t> rows) {
  // Unused lanes repeat the last row, so that they cause no extra iterations.
  for (const std::size_t word : plan_->words) {
    for (std::size_t lane = 0; lane < laneCount; ++lane)
      refiner_.words[word].setLane(lane, columns[word * columnStride + rows[std::min(lane, rows.size() - 1)]]);
  }
  unpackStates();
  splitUnitPartition();
  refineUntilStable();
  for (std::size_t lane = 0; lane < rows.size(); ++lane) {
    for (const std::size_t word : plan_->words)
      columns[word * columnStride + rows[lane]] = refiner_.words[word].getLane(lane);
    if (refiner_.targetCell.getLane(lane) != PartitionRefiner::noTargetCell)
      nodes_.push_back(saveLane(lane, rows[lane]));
  }
}

SymmetryCanonicalizer::SearchNode SymmetryCanonicalizer::saveLane(std::size_t lane, std::size_t row) {
  const SearchNode node{row, nodeData_.size(), refiner_.targetCell.getLane(lane)};
  for (const std::size_t word : plan_->words) nodeData_.push_back(refiner_.words[word].getLane(lane));
  for (const Lanes32& color : refiner_.colors) nodeData_.push_back(color.getLane(lane));
  return node;
}

void SymmetryCanonicalizer::searchMinimalLeaves(std::uint64_t* columns) {
  while (!nodes_.empty()) {
    branches_.clear();
    for (const SearchNode& node : nodes_) addBranches(node);
    nodes_.clear();
    for (const auto branches : std::span(branches_) | std::views::chunk(laneCount)) expandBranches(branches);

    for (auto branch = branches_.begin(); branch != branches_.end(); ++branch) {
      const std::span<const std::uint64_t> leafWords = getWords(branch->leaf);
      std::optional<SearchNode>& minimalLeaf = minimalLeaves_[branch->leaf.row];
      if (!minimalLeaf || std::ranges::lexicographical_compare(leafWords, getWords(*minimalLeaf)))
        minimalLeaf = branch->leaf;
      if (branch->child.targetCell == PartitionRefiner::noTargetCell) continue;
      // Automorphism pruning: two values whose leftmost leaves are equal lie in one orbit of the node's automorphism
      // group, so only the subtree of the first is searched.
      const auto hasSameLeaf = [&](const Branch& other) { return std::ranges::equal(getWords(other.leaf), leafWords); };
      if (std::none_of(branch - (branch->selectedValue - branch->parent.targetCell), branch, hasSameLeaf))
        nodes_.push_back(branch->child);
    }
  }
  for (const std::size_t row : unresolvedRows_) {
    const std::optional<SearchNode> leaf = std::exchange(minimalLeaves_[row], std::nullopt);
    if (!leaf) continue;
    for (const auto [word, value] : std::views::zip(plan_->words, getWords(*leaf)))
      columns[word * columnStride + row] = value;
  }
}

/// The scan stops at the end of the type, because the next type starts with colour 0, which the cell may have too.
void SymmetryCanonicalizer::addBranches(const SearchNode& node) {
  const auto containsTargetCell = [&](const SymmetricType& type) { return node.targetCell < type.first + type.count; };
  const SymmetricType& type = *std::ranges::find_if(plan_->types, containsTargetCell);
  const std::span<const std::uint64_t> colors = getColors(node);
  for (Id value = node.targetCell; value < type.first + type.count && colors[value] == colors[node.targetCell]; ++value)
    branches_.push_back({.parent = node, .selectedValue = value});
}

void SymmetryCanonicalizer::expandBranches(std::span<Branch> branches) {
  Lanes32 selectedValues;
  for (std::size_t lane = 0; lane < laneCount; ++lane) {
    const Branch& branch = branches[std::min(lane, branches.size() - 1)];
    for (const auto [word, value] : std::views::zip(plan_->words, getWords(branch.parent)))
      refiner_.words[word].setLane(lane, value);
    for (const auto [colors, color] : std::views::zip(refiner_.colors, getColors(branch.parent)))
      colors.setLane(lane, static_cast<std::uint32_t>(color));
    refiner_.targetCell.setLane(lane, branch.parent.targetCell);
    selectedValues.setLane(lane, branch.selectedValue);
  }
  unpackStates();
  refiner_.individualize(selectedValues);
  refineUntilStable();
  for (std::size_t lane = 0; Branch& branch : branches)
    branch.leaf = branch.child = saveLane(lane++, branch.parent.row);
  if (!refiner_.hasTargetCell()) return;
  while (refiner_.hasTargetCell()) {
    refiner_.individualize(refiner_.targetCell);
    refineUntilStable();
  }
  for (std::size_t lane = 0; Branch& branch : branches) branch.leaf = saveLane(lane++, branch.parent.row);
}

}  // namespace protoreach::canonical
