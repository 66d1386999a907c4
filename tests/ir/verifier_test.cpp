#include "compiler/ir/verifier.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "compiler/ir/expression/loop.h"
#include "tests/ir/lowered_source.h"

namespace protoreach::ir {
namespace {

/// Each test breaks one invariant of a valid module.
class IrVerifier : public testing::Test {
 protected:
  void expectError(const std::string& message) const {
    EXPECT_THAT([this] { verifyModule(module); },
                testing::ThrowsMessage<VerificationError>(testing::HasSubstr(message)));
  }

  LoweredSource source{R"(protocol P
    message m
    channel A -> B: m with capacity 2
    entity A { var n: 0..3  state S { !m { n = n + 1 }  timeout late { n = 0 } } }
    entity B { state S { ?m {} } })"};
  Module& module = source.module;
  Transition& send = module.transitions.front();
};

TEST_F(IrVerifier, AcceptsALoweredModule) { EXPECT_NO_THROW(verifyModule(module)); }

TEST_F(IrVerifier, RejectsAnInitialValueOutOfRange) {
  module.variables[0].initialValue = 4;
  expectError("variable 0: the initial value is out of range");
}

TEST_F(IrVerifier, RejectsAReadOfAnUndeclaredVariable) {
  send.guard = less(module.pool->createVariable(99, 3), 1);
  expectError("variable 99 is out of range");
}

TEST_F(IrVerifier, RejectsAVariableNodeWithAnotherRange) {
  send.guard = less(module.pool->createVariable(0, 2), 1);
  expectError("the interval differs from the range of the variable");
}

TEST_F(IrVerifier, RejectsAValueOfAnotherPool) {
  ExpressionPool otherPool;
  send.guard = otherPool.createVariable(0, 3);
  expectError("transition 0: a value belongs to another pool");
}

TEST_F(IrVerifier, RejectsALoopIndexOutsideItsLoop) {
  send.guard = less(LoopScope(*module.pool, 10).getIndex(), 3);
  expectError("transition 0: a value depends on a loop that does not enclose it");
}

TEST_F(IrVerifier, RejectsAQueueWhoseLengthDoesNotMatchItsCapacity) {
  module.queues[0].allocatedCapacity = 3;
  expectError("queue 0: the range of the length differs");
}

TEST_F(IrVerifier, RejectsALabelOutOfRange) {
  send.label = 99;
  expectError("transition 0: label 99 is out of range");
}

TEST_F(IrVerifier, RejectsAnUpdateOfAnUndeclaredVariable) {
  send.updates[0].variable = 99;
  expectError("transition 0: variable 99 is out of range");
}

TEST_F(IrVerifier, RejectsTwoUpdatesOfOneVariable) {
  send.updates.push_back(send.updates.front());
  expectError("transition 0: a variable is updated twice");
}

TEST_F(IrVerifier, RejectsAnAbortWithoutAFinding) {
  send.aborts.clear();
  expectError("transition 0: an abort has no finding");
}

TEST_F(IrVerifier, RejectsAFindingOutOfRange) {
  send.aborts[0].finding = 99;
  expectError("transition 0: finding 99 is out of range");
}

TEST_F(IrVerifier, RejectsAnAccessToAnUnknownQueue) {
  send.accesses[0].resource = 1;
  expectError("transition 0: resource 1 is out of range");
}

TEST_F(IrVerifier, RejectsStaleAccessSets) {
  send.accessSets.reads.pop_back();
  expectError("transition 0: the access sets do not match");
}

TEST_F(IrVerifier, RejectsAFlagThatIsSetAfterItIsRead) {
  const auto urgent = static_cast<Id>(std::ranges::find(module.flagNames, "urgent") - module.flagNames.begin());
  module.regions.push_back({.flagPredicates = {{true, {{urgent, true}}}}});
  expectError("flag urgent is set after it is read");
}

TEST_F(IrVerifier, RejectsRegionsThatAreNotInPreorder) {
  module.regions.push_back({.parent = 0});
  expectError("the regions are not in preorder");
}

TEST_F(IrVerifier, RejectsTransitionsThatAreNotOrderedByRegion) {
  std::swap(module.transitions.front(), module.transitions.back());
  expectError("the region is out of range or out of order");
}

}  // namespace
}  // namespace protoreach::ir
