#include "tests/differential/differential.h"

#include <gtest/gtest.h>

#include "tests/generator/generator.h"

namespace protoreach::differential {
namespace {

constexpr std::uint64_t seedCount = 120;
constexpr std::uint64_t seedsPerTest = 20;

class Differential : public testing::TestWithParam<std::uint64_t> {};

TEST_P(Differential, CompiledSearchMatchesReference) {
  for (std::uint64_t seed = GetParam(); seed < GetParam() + seedsPerTest; ++seed) {
    const Sample sample = generateSample(seed);
    const std::string mismatch = findMismatch(sample);
    ASSERT_TRUE(mismatch.empty()) << "seed " << seed << ": " << mismatch << '\n' << sample.text;
  }
}

INSTANTIATE_TEST_SUITE_P(, Differential, testing::Range<std::uint64_t>(0, seedCount, seedsPerTest));

TEST(DifferentialHarness, DetectsAWrongResult) {
  Sample sample = generateSample(1);
  ++sample.expected.stateCount;
  EXPECT_NE(findMismatch(sample), "");
}

TEST(Generator, GivesTheSameTextForTheSameSeed) {
  EXPECT_EQ(generator::generate(7, 1), generator::generate(7, 1));
  EXPECT_NE(generator::generate(7, 1), generator::generate(8, 1));
}

TEST(Generator, ReachesEveryVerdictAndKind) {
  std::map<std::string, int> missingCounts{{"verified", 8}};
  for (const char* outcome :
       {"incomplete", "unspecified-reception", "deadlock", "orphan-message", "assertion", "service", "runtime-error",
        "invariant", "reachable", "partial-deadlock", "livelock", "unread-message", "service-stall", "progress"}) {
    missingCounts[outcome] = 1;
  }
  for (std::uint64_t seed = 0; seed < 4 * seedCount && !missingCounts.empty(); ++seed) {
    const reference::Result result = generateSample(seed).expected;
    --missingCounts[result.verdict];
    for (const auto& [kind, count] : result.counts) --missingCounts[kind];
    std::erase_if(missingCounts, [](const auto& entry) { return entry.second <= 0; });
  }
  for (const auto& [outcome, count] : missingCounts) ADD_FAILURE() << "too few samples with " << outcome;
}

}  // namespace
}  // namespace protoreach::differential
