#include "tests/reduction_soundness/comparison.h"

#include <gtest/gtest.h>

namespace protoreach::reduction_soundness {
namespace {

constexpr std::uint64_t seedCount = 400;
constexpr std::uint64_t seedsPerTest = 200;

class RandomReductions : public testing::TestWithParam<std::uint64_t> {};

TEST_P(RandomReductions, MatchUnreducedSearch) {
  Reductions effectiveReductions;
  for (std::uint64_t seed = GetParam(); seed < GetParam() + seedsPerTest; ++seed) {
    const Comparison comparison = compareOnRandom(seed);
    ASSERT_EQ(comparison.difference, "") << "seed " << seed << '\n' << comparison.specification;
    effectiveReductions = {effectiveReductions.partialOrder || comparison.effectiveReductions.partialOrder,
                           effectiveReductions.symmetry || comparison.effectiveReductions.symmetry,
                           effectiveReductions.deadData || comparison.effectiveReductions.deadData,
                           effectiveReductions.deferredLoss || comparison.effectiveReductions.deferredLoss};
  }
  EXPECT_EQ(effectiveReductions, (Reductions{true, true, true, true}));
}

INSTANTIATE_TEST_SUITE_P(, RandomReductions, testing::Range<std::uint64_t>(0, seedCount, seedsPerTest));

TEST(DirectedReductions, MatchUnreducedSearch) {
  const auto files = listDirectedCases();
  ASSERT_FALSE(files.empty());
  for (const auto& file : files) EXPECT_EQ(compareOnFile(file).difference, "") << file;
}

}  // namespace
}  // namespace protoreach::reduction_soundness
