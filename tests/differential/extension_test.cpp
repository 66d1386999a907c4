#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/differential/extension_comparison.h"
#include "tests/differential/extension_sample.h"
#include "tests/differential/trace_validation.h"

namespace protoreach::differential {
namespace {

using testing::HasSubstr;

/// Returns the statistics of the seeds below `count`.
Statistics expectNoMismatch(const std::vector<std::string>& names, std::uint64_t count) {
  Statistics statistics;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const Sample sample = generateExtensionSample(seed, names);
    EXPECT_EQ(findExtensionMismatch(sample, statistics), "") << "seed " << seed << '\n' << sample.text;
  }
  return statistics;
}

TEST(Extensions, RandomFormulasMatchTheReference) {
  Statistics statistics = expectNoMismatch({"temporal"}, 150);
  for (const char* outcome : {"formula holds", "formula violated", "formula undecided", "validated lassos",
                              "fewer states with only formulas"})
    EXPECT_GE(statistics[outcome], 10U) << outcome;
}

TEST(Extensions, RandomCombinationsMatchTheReference) {
  Statistics statistics =
      expectNoMismatch({"constraints", "initial-choices", "rendezvous", "services", "temporal", "time"}, 120);
  for (const char* outcome :
       {"deadline holds", "deadline violated", "kind timelock", "kind service", "verdict verified"})
    EXPECT_GE(statistics[outcome], 1U) << outcome;
}

TEST(Extensions, RandomDerivedFormsMatchTheReference) { expectNoMismatch({"derived-forms"}, 25); }

TEST(Extensions, ComparisonDetectsAWrongPropertyResult) {
  Sample sample =
      makeSample("protocol P  entity A { state 1 { tau -> 2 }  final state 2 }  temporal Ends: eventually A is 2", 1);
  Statistics statistics;
  EXPECT_EQ(findExtensionMismatch(sample, statistics), "");
  sample.expected.properties.at("Ends") = "undecided";
  EXPECT_THAT(findExtensionMismatch(sample, statistics), HasSubstr("Ends"));
}

/// Returns the fault of a lasso that has an empty trace, and as its cycle the transitions in `lines`.
std::string findCycleFault(const std::string& fairness, const std::vector<int>& lines) {
  const FrontendResult analysis = analyzeSpecification(R"(protocol P  entity A { final state 1 {
tau -> 2
tau -> 3 }  final state 2 {
tau -> 1 }  final state 3 }  temporal Ends: eventually A is 3  fairness )" +
                                                       fairness);
  reference::RunGraph graph;
  static_cast<void>(reference::explore(*analysis.model, {}, &graph));
  nlohmann::json violation{{"kind", "temporal"}, {"message", "`Ends`"}};
  for (const int line : lines)
    violation["cycle"].push_back({{"actor", "A"}, {"action", "tau"}, {"line", line}, {"column", 1}});
  return findTraceFault(violation, reference::System(*analysis.model, 1), graph, analysis.sources);
}

TEST(Extensions, ValidationAcceptsOnlyFairViolatingLassos) {
  EXPECT_EQ(findCycleFault("weak", {2, 4}), "");
  EXPECT_THAT(findCycleFault("strong", {2, 4}), HasSubstr("no fair run"));
  EXPECT_THAT(findCycleFault("weak", {2}), HasSubstr("no fair run"));
  EXPECT_THAT(findCycleFault("weak", {}), HasSubstr("no fair run"));
  EXPECT_THAT(findCycleFault("weak", {3, 4}), HasSubstr("step 1 is not enabled"));
}

}  // namespace
}  // namespace protoreach::differential
