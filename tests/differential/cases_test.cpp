#include <gmock/gmock.h>

#include <ranges>
#include <set>

#include "tests/differential/expectation.h"
#include "tests/support/process.h"

namespace protoreach::differential {

void PrintTo(const Expectation& expectation, std::ostream* out) { *out << expectation.name; }

namespace {

std::vector<std::string> getVariantsForCases() {
  // The sanitizers do not instrument generated code, and the run with default options has already compiled kernels.
  if (__has_feature(address_sanitizer)) return {"scalar-circuit"};
  std::vector<std::string> variants = getCodeVariants();
  // The random specifications cover these variants, which differ from `avx2-circuit` only in their kernels.
  std::erase_if(variants, [](const std::string& code) { return code == "quick-circuit" || code == "scalar-circuit"; });
  return variants;
}

class Case : public testing::TestWithParam<Expectation> {
 protected:
  static void expectReportMatches(const Report& report) {
    const Expectation& expected = GetParam();
    EXPECT_EQ(report.result.verdict, expected.verdict);
    if (expected.stateCount) {
      EXPECT_EQ(report.result.stateCount, *expected.stateCount);
    }
    if (expected.counts) {
      EXPECT_EQ(report.result.counts, *expected.counts);
    }
    if (expected.kinds) {
      EXPECT_EQ(report.result.counts | std::views::keys | std::ranges::to<std::set>(), *expected.kinds);
    }
    for (const std::string& name : expected.brokenProperties)
      EXPECT_EQ(report.result.properties.at(name), "violated") << name;
    EXPECT_EQ(report.result.undecided, expected.undecided);
    if (expected.line) {
      EXPECT_THAT(report.errorLines, testing::Contains(*expected.line));
    }
  }
};

TEST_P(Case, HoldsInTheReferenceInterpreter) { expectReportMatches(runReference(GetParam())); }

TEST_P(Case, HoldsInTheCompiledSearch) {
  std::vector<std::string> options = GetParam().arguments;
  const std::string defaultVerdict = runCheck(GetParam().file, options).result.verdict;
  EXPECT_PRED2(isCompatibleVerdict, defaultVerdict, GetParam().verdict);
  EXPECT_TRUE(GetParam().undecided.empty() || defaultVerdict != "verified");

  options.insert(options.end(), {"--all", "--no-reduce"});
  const reference::Result interpreted = runReference(GetParam()).result;
  for (const std::string& code : getVariantsForCases()) {
    SCOPED_TRACE(code);
    const Report full = runCheck(GetParam().file, options, code);
    expectReportMatches(full);
    EXPECT_EQ(formatResult(full.result, interpreted.hasExactCounts),
              formatResult(interpreted, interpreted.hasExactCounts));
  }
}

INSTANTIATE_TEST_SUITE_P(, Case, testing::ValuesIn(loadAllExpectations()),
                         [](const auto& instance) { return instance.param.name; });

// The reference interpreter has the same limit, so this test cannot be a file in tests/cases.
TEST(Arithmetic, LeavesTheSearchIncompleteBeyond64Bits) {
  const test::TemporaryDirectory directory;
  const std::string file = directory.write("square.proto", R"(
    protocol Square
    entity A {
      var x: 0..4294967296
      state 1 { tau -> 2 { x = 4294967296 } }
      state 2 { tau -> 3 { x = x * x } }
      final state 3
    })");
  EXPECT_EQ(runCheck(file, {}).result.verdict, "incomplete");
}

}  // namespace
}  // namespace protoreach::differential
