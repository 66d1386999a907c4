#include "runtime/temporal/graph/orbit_selector.h"

#include <algorithm>

#include "runtime/support/hash.h"

namespace protoreach::temporal {

StateFilter::StateFilter(const StateGraph& graph, std::span<const Id> states)
    : wordCount_(graph.getModelInfo().wordCount), bits_(states.size() / 2 + 64) {
  std::vector<std::uint64_t> columns(wordCount_ * columnStride);
  TreeCompressor::Scratch scratch;
  for (std::size_t first = 0; first < states.size(); first += batchSize) {
    const std::size_t count = std::min(batchSize, states.size() - first);
    graph.decodeStates(states.subspan(first, count), columns.data(), scratch);
    for (std::size_t row = 0; row < count; ++row) {
      const auto [index, mask] = locateState(&columns[row]);
      bits_[index] |= mask;
    }
  }
}

std::pair<std::size_t, std::uint64_t> StateFilter::locateState(const std::uint64_t* words) const {
  std::uint64_t hash = hashSeed;
  for (std::size_t word = 0; word < wordCount_; ++word) hash = combineHash(hash, words[word * columnStride]);
  hash = combineHash(hash, hashSeed);
  std::uint64_t mask = 0;
  for (const unsigned shift : {0U, 6U, 12U, 18U}) mask |= std::uint64_t{1} << (hash >> shift & 63U);
  return {(hash >> 32U) * bits_.size() >> 32U, mask};
}

bool StateFilter::mayContain(const std::uint64_t* words) const {
  const auto [index, mask] = locateState(words);
  return (bits_[index] & mask) == mask;
}

void OrbitSelector::selectSuccessors(Batch& batch, std::span<std::uint8_t> isSelected) {
  const std::size_t wordCount = batch.getWordCount();
  batch.materializeSuccessors(successorWords_);
  columns_.resize(wordCount * columnStride);
  for (std::size_t first = 0; first < isSelected.size(); first += batchSize) {
    const std::size_t count = std::min(batchSize, isSelected.size() - first);
    for (std::size_t word = 0; word < wordCount; ++word) {
      for (std::size_t row = 0; row < count; ++row)
        columns_[word * columnStride + row] = successorWords_[(first + row) * wordCount + word];
    }
    canonicalizer_.canonicalize(columns_.data(), count);
    for (std::size_t row = 0; row < count; ++row) isSelected[first + row] = filter_->mayContain(&columns_[row]) ? 1 : 0;
  }
}

}  // namespace protoreach::temporal
