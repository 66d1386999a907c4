#include <gmock/gmock.h>

#include "compiler/analysis/independence.h"
#include "compiler/analysis/monotonicity.h"
#include "compiler/analysis/reduction_support.h"
#include "compiler/transform/pipeline.h"
#include "tests/ir/lowered_source.h"

namespace protoreach::ir {
namespace {

using testing::ElementsAre;

/// `x`, `y` and `z` are the state variables 0, 1 and 2.
constexpr auto threeVariables = R"(protocol P
  entity A {
    var x: 0..3
    var y: 0..3
    var z: 0..3
    final state S {
      tau when x < 3 { x = x + 1 }
      tau when x == 1 { y = z }
      tau { z = 3 - z }
    }
  })";

TEST(AccessSets, ContainExactlyTheVariablesOfGuardsAndUpdates) {
  const LoweredSource source(threeVariables);
  const std::vector<Transition>& transitions = source.module.transitions;
  ASSERT_EQ(transitions.size(), 3U);
  EXPECT_EQ(transitions[0].accessSets, (AccessSets{.reads = {0}, .writes = {0}}));
  EXPECT_EQ(transitions[1].accessSets, (AccessSets{.reads = {0, 2}, .writes = {1}}));
  EXPECT_EQ(transitions[2].accessSets, (AccessSets{.reads = {2}, .writes = {2}}));
}

TEST(AccessSets, IncludeTheGuardsOfEnclosingRegions) {
  const LoweredSource source("protocol P  entity A { state S { timeout late -> T }  final state T }");
  EXPECT_EQ(source.module.transitions.at(0).accessSets, (AccessSets{.reads = {0}, .writes = {0}, .readsFlags = true}));
}

TEST(Independence, HoldsOnlyWithoutAReadWriteConflict) {
  const analysis::Independence independence = analysis::computeIndependence(LoweredSource(threeVariables).module);
  EXPECT_THAT(independence.transitionGroups, ElementsAre(0, 1, 2));
  EXPECT_EQ(independence.independentGroups[0] & 0b111U, 0b100U);
  EXPECT_EQ(independence.independentGroups[1] & 0b111U, 0U);
}

TEST(Monotonicity, FindsTheTransitionThatAdvancesACounter) {
  EXPECT_THAT(analysis::findIrreversibleTransitions(LoweredSource(threeVariables).module),
              ElementsAre(true, false, false));
}

/// Every reduction and proof applies to this specification.
constexpr auto reducibleSource = R"(protocol P
  type Id = symmetric 2
  message m(unused: bool)
  channel Client -> Server: m
  entity Client[Id] { state Start { !m(true) -> Done }  final state Done }
  entity Server { final state S { ?m(_) {} } })";

void expectOptimizations(LoweredSource& source, bool areEnabled) {
  const ModelInfo modelInfo = transform::runPipeline(std::move(source.lowered)).modelInfo;
  EXPECT_EQ(modelInfo.sleepSetMasks.at(0) != 0, areEnabled);
  EXPECT_EQ(modelInfo.dependencyColumnCount != 0, areEnabled);
  EXPECT_EQ(modelInfo.canonicalizationPlans != nullptr, areEnabled);
  EXPECT_EQ(modelInfo.channelProperties != nullptr, areEnabled);
  EXPECT_EQ(modelInfo.labels.at(0).decreasesWeight, areEnabled);
}

TEST(ReductionSupport, CoversTheExistingKinds) {
  LoweredSource source(reducibleSource);
  expectOptimizations(source, true);
}

TEST(ReductionSupport, ExcludesAnUnknownStepKind) {
  LoweredSource source(reducibleSource);
  source.module.metadata.labels.back().kind = static_cast<StepKind>(99);
  EXPECT_EQ(analysis::computeReductionSupport(source.module), analysis::ReductionSupport());
  expectOptimizations(source, false);
}

TEST(ReductionSupport, ExcludesAnUnknownAccessKind) {
  LoweredSource source(reducibleSource);
  source.module.transitions.front().accesses.front().kind = static_cast<AccessKind>(99);
  EXPECT_EQ(analysis::computeReductionSupport(source.module), analysis::ReductionSupport());
  expectOptimizations(source, false);
}

}  // namespace
}  // namespace protoreach::ir
