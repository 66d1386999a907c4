#include "runtime/reduction/canonical/dead_data_clearer.h"

#include <algorithm>

#include "runtime/support/simd_dispatch.h"

namespace protoreach::canonical {

DeadDataClearer::DeadDataClearer(std::span<const ClearingGroup> groups, std::size_t wordCount)
    : groups_(groups), columns_(wordCount), words_(wordCount) {
  for (const ClearingGroup& group : groups) {
    groupWords_.emplace_back(group.targetWords).append_range(group.inputWords);
    sorters_.emplace_back(group.multisets);
    guardMasks_.resize(std::max(guardMasks_.size(), group.guards.size()));
  }
}

void DeadDataClearer::applyGroup(std::size_t groupIndex, std::size_t count) {
  const ClearingGroup& group = groups_[groupIndex];
  dispatchSimd(simdLevel_, [&] {
    for (std::size_t first = 0; first < count; first += laneCount) {
      for (const std::size_t word : groupWords_[groupIndex]) words_[word].load(columns_[word] + first);
      evaluateGuards(group.guards, words_, guardMasks_.data());
      for (const auto& [guard, word, bias, bits] : group.deadBits) {
        const Lanes64 value = (words_[word] - bias) & bits;
        words_[word] -= guard ? value & joinHalves(guardMasks_[*guard], guardMasks_[*guard]) : value;
      }
      sorters_[groupIndex].sortAll(words_);
      for (const std::size_t word : group.targetWords) words_[word].store(columns_[word] + first, count - first);
    }
  });
}

void DeadDataClearer::clearStates(std::uint64_t* columns, std::size_t count) {
  for (std::size_t word = 0; word < columns_.size(); ++word) columns_[word] = columns + word * columnStride;
  for (std::size_t groupIndex = 0; groupIndex < groups_.size(); ++groupIndex) applyGroup(groupIndex, count);
}

void DeadDataClearer::clearSuccessors(Batch& batch) {
  for (std::size_t groupIndex = 0; groupIndex < groups_.size(); ++groupIndex) {
    if (groupWords_[groupIndex].size() > 1) {
      applyGroupToSuccessors(groupIndex, batch);
      continue;
    }
    const std::size_t word = groupWords_[groupIndex].front();
    columns_[word] = batch.getDeltas(word).items;
    applyGroup(groupIndex, batch.getDeltas(word).size);
  }
}

void DeadDataClearer::applyGroupToSuccessors(std::size_t groupIndex, Batch& batch) {
  const std::span<const OutputTag> tags = batch.getSuccessors();
  const std::span<const std::uint32_t> words = groupWords_[groupIndex];
  if (rowOfSuccessor_.size() <= tags.size()) {
    rowOfSuccessor_.resize(tags.size() + 1);
    changedSuccessors_.resize(tags.size() + 1);
  }
  std::uint32_t* rows = rowOfSuccessor_.data();
  std::uint32_t* successors = changedSuccessors_.data();
  std::uint32_t count = 0;
  for (const std::size_t word : words) {
    const OutputBuffer deltas = batch.getDeltas(word);
    for (const std::uint64_t successor : std::span(deltas.targets, deltas.size)) {
      const std::uint32_t isNew = rows[successor] == 0 ? 1 : 0;
      successors[count] = static_cast<std::uint32_t>(successor);
      count += isNew;
      rows[successor] += isNew * count;
    }
  }

  const std::size_t stride = count + laneCount;
  gatheredColumns_.resize(std::max(gatheredColumns_.size(), words.size() * stride));
  for (std::uint64_t* column = gatheredColumns_.data(); const std::size_t word : words) {
    const std::uint64_t* sources = batch.getColumn(word);
    for (std::size_t row = 0; row < count; ++row) column[row] = sources[tags[successors[row]].getStateIndex()];
    const auto [items, targets, size] = batch.getDeltas(word);
    for (std::size_t index = 0; index < size; ++index) column[rows[targets[index]] - 1] = items[index];
    columns_[word] = column;
    column += stride;
  }
  applyGroup(groupIndex, count);

  for (const std::size_t word : groups_[groupIndex].targetWords) {
    const std::uint64_t* sources = batch.getColumn(word);
    const std::uint64_t* values = columns_[word];
    OutputBuffer deltas{batch.getDeltas(word).items, batch.getDeltas(word).targets};
    for (std::size_t row = 0; row < count; ++row) {
      deltas.items[deltas.size] = values[row];
      deltas.targets[deltas.size] = successors[row];
      deltas.size += values[row] != sources[tags[successors[row]].getStateIndex()] ? 1 : 0;
    }
    batch.getDeltas(word) = deltas;
  }
  for (const std::uint32_t successor : std::span(successors, count)) rows[successor] = 0;
}

}  // namespace protoreach::canonical
