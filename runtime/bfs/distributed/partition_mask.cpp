#include "runtime/bfs/distributed/partition_mask.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "runtime/graph/random_walk_sampler.h"

namespace protoreach {
namespace {

constexpr std::size_t bitsPerWord = 64;

/// Counts the pairs of walks that have not restarted, by the length of the common suffix of their states.
std::vector<std::uint64_t> countCommonSuffixes(RandomWalkSampler& sampler) {
  const Batch& batch = sampler.getBatch();
  std::vector<std::uint64_t> pairCounts(batch.getWordCount() * bitsPerWord + 1);
  for (std::size_t row = 0; row < batch.size(); ++row) {
    for (std::size_t otherRow = 0; otherRow < row && !sampler.hasRestarted(row); ++otherRow) {
      if (sampler.hasRestarted(otherRow)) continue;
      std::size_t commonBitCount = 0;
      for (std::size_t word = 0; word < batch.getWordCount() && commonBitCount == word * bitsPerWord; ++word) {
        const std::uint64_t* column = batch.getColumn(batch.getWordCount() - 1 - word);
        const std::uint64_t difference = column[row] ^ column[otherRow];
        commonBitCount += std::countl_zero(difference);
      }
      ++pairCounts[commonBitCount];
    }
  }
  return pairCounts;
}

/// If two states of a level agree in the bits with probability p, a rank's share is off by about the root of
/// p * (rankCount - 1). Only the levels in which no two walks meet count, since the others have few states.
std::size_t estimateBitCount(CompiledModel& model, unsigned rankCount) {
  constexpr std::size_t walkCount = 96;
  constexpr std::size_t walkLength = 256;
  constexpr std::uint64_t pairsPerCollision = 150;
  constexpr std::uint64_t minSampleSize = 20;
  std::size_t bits = model.getModelInfo().wordCount * bitsPerWord;
  std::vector<std::uint64_t> pairCounts(bits + 1);
  RandomWalkSampler sampler(model, walkCount);
  for (std::size_t step = 0; step < walkLength; ++step, sampler.advance()) {
    const std::vector<std::uint64_t> levelPairCounts = countCommonSuffixes(sampler);
    if (levelPairCounts.back() == 0)
      std::ranges::transform(pairCounts, levelPairCounts, pairCounts.begin(), std::plus());
  }
  const std::uint64_t allowed = std::reduce(pairCounts.begin(), pairCounts.end()) / pairsPerCollision / (rankCount - 1);
  if (allowed < minSampleSize) return bits;
  for (std::uint64_t agreeing = 0; agreeing + pairCounts[bits - 1] <= allowed;) agreeing += pairCounts[--bits];
  return bits;
}

}  // namespace

State computePartitionMask(CompiledModel& model, unsigned rankCount, const SearchPlan& plan) {
  if (rankCount == 1) return {};
  State masks(model.getModelInfo().wordCount);
  const std::size_t bits = plan.usesPartitionMask ? estimateBitCount(model, rankCount) : masks.size() * bitsPerWord;
  for (std::size_t first = 0; first < bits; first += bitsPerWord) {
    const std::size_t unusedBitCount = bitsPerWord - std::min(bitsPerWord, bits - first);
    masks[first / bitsPerWord] = ~std::uint64_t{0} << unusedBitCount;
  }
  std::ranges::reverse(masks);
  return masks;
}

}  // namespace protoreach
