#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/frontend/harness.h"

namespace protoreach::test {
namespace {

using model::FormulaKind;

TEST(ContextualKeywords, EachIsAnOrdinaryNameElsewhere) {
  for (const std::string word : {"temporal", "fairness",      "constraint", "nondeterministic", "timer",
                                 "start",    "stop",          "delay",      "always",           "eventually",
                                 "until",    "leadsto",       "within",     "running",          "weak",
                                 "return",   "configuration", "expect",     "choose",           "sum"}) {
    for (const auto* text : {
             "entity A {{ var {0}: 0..1  var y: 0..1  state 1 {{ tau {{ y = {0}  {0} = y  y = {0}  y = 0 }} }} }}",
             "entity A {{ action {0}(n: int) {{}}  state {0} {{ tau -> {0} {{ {0}(1)  {0}(2) }} }} }}",
             "message m  medium {0}(const n) = capacity n  template T() {{}}  entity A {{ state 1 }}\n"
             "channel A -> A: m with {0}(2)  use T()",
             "message m  medium {0} = lossy  template T() {{}}  entity A {{ state 1 }}\n"
             "channel A -> A: m with {0}  use T()",
             "const {0} = 1  entity A {{ state 1 }}  invariant I: 1 == {0}  temporal T: always 1 == {0}  fairness weak",
         }) {
      const auto result = analyzeText(fmt::format(fmt::runtime(text), word));
      ASSERT_TRUE(result.model) << renderDiagnostics(result);
      EXPECT_FALSE(result.model->isTimed()) << word;
    }
  }
}

TEST(ContextualKeywords, DelayTakesAnyDuration) {
  for (const std::string duration : {"2..4", "(2..4)", "(1 + 1)..4", "N..2 * N"}) {
    const auto result =
        analyzeText("const N = 2  message m  entity A { state 1 }  channel A -> A: m with delay " + duration);
    ASSERT_TRUE(result.model) << renderDiagnostics(result);
    EXPECT_EQ(result.model->channels.at(0).delay.value().earliest, 2);
    EXPECT_EQ(result.model->channels.at(0).delay.value().latest, 4);
  }
}

TEST(ContextualKeywords, FormulasHaveTheDocumentedPrecedence) {
  const auto result = analyzeText(R"(
entity A { var n: 0..3  state 1 }
temporal T: always A.n == 0 implies eventually A.n == 1 until A.n == 2 and A.n > 0
)");
  ASSERT_TRUE(result.model) << renderDiagnostics(result);
  std::vector<FormulaKind> kinds;
  model::forEachSubformula(result.model->temporalProperties.at(0).formula,
                           [&](const model::Formula& formula) { kinds.push_back(formula.kind); });
  using enum FormulaKind;
  EXPECT_THAT(kinds, testing::ElementsAre(Until, Implies, Always, State, Eventually, State, State));
}

TEST(ContextualKeywords, FairnessForAnEntityOverridesTheDefault) {
  const auto result = analyzeText("fairness strong for A  fairness none  entity A { state 1 }  entity B { state 1 }");
  ASSERT_TRUE(result.model) << renderDiagnostics(result);
  EXPECT_EQ(result.model->machines.at(0).fairness, model::Fairness::Strong);
  EXPECT_EQ(result.model->machines.at(1).fairness, model::Fairness::None);
}

}  // namespace
}  // namespace protoreach::test
