#pragma once

#include <span>
#include <vector>

#include "runtime/program/batch.h"
#include "runtime/reduction/canonical/state_block.h"
#include "runtime/support/codegen_config.h"

namespace protoreach::canonical {

/// Sets dead variables, dead message fields and dead senders to 0.
class DeadDataClearer {
 public:
  DeadDataClearer(std::span<const ClearingGroup> groups, std::size_t wordCount);

  /// See `Canonicalizer::canonicalize`.
  void clearStates(std::uint64_t* columns, std::size_t count);
  /// Rewrites the deltas of `batch`, whose states have no dead data. It skips the words that a step leaves unchanged.
  void clearSuccessors(Batch& batch);

 private:
  /// Applies one group to `count` states, whose words are in `columns_`.
  void applyGroup(std::size_t groupIndex, std::size_t count);
  /// For a group with several words: applies it to the successors that change one of them.
  void applyGroupToSuccessors(std::size_t groupIndex, Batch& batch);

  std::span<const ClearingGroup> groups_;
  SimdLevel simdLevel_ = getCodegenConfig().simdLevel;
  /// For each group, its target words and then its input words.
  std::vector<std::vector<std::uint32_t>> groupWords_;
  std::vector<MultisetSorter> sorters_;
  /// Indexed by word. Each column can be read up to a multiple of `laneCount`.
  std::vector<std::uint64_t*> columns_;
  StateBlock words_;
  std::vector<Lanes32> guardMasks_;
  /// The successors that change a word of the current group, the columns of those words, and for each successor 1 + its
  /// row in them or 0.
  std::vector<std::uint32_t> changedSuccessors_;
  std::vector<std::uint64_t> gatheredColumns_;
  std::vector<std::uint32_t> rowOfSuccessor_;
};

}  // namespace protoreach::canonical
