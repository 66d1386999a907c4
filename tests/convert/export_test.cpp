#include <gmock/gmock.h>

#include "tests/convert/spin.h"
#include "tests/convert/spin_temporal.h"
#include "tests/support/process.h"

namespace protoreach::differential {
namespace {

using testing::HasSubstr;

std::string compareWithSpin(const std::string& text) {
  const test::TemporaryDirectory directory;
  return findSpinMismatch(directory.write("model.proto", text), {});
}

TEST(Export, SpinAgreesOnRandomSpecifications) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) EXPECT_EQ(findSpinMismatch(seed), "") << "seed " << seed;
}

TEST(Temporal, SpinAgreesOnRandomFormulas) {
  std::map<std::string, std::uint64_t> resultCounts;
  for (std::uint64_t seed = 1; seed <= 3; ++seed)
    EXPECT_EQ(findSpinTemporalMismatch(seed, resultCounts), "") << "seed " << seed;
  EXPECT_GT(resultCounts["holds"], 0U);
  EXPECT_GT(resultCounts["violated"], 0U);
}

TEST(Export, WarnsOfEachTemporalProperty) {
  const test::TemporaryDirectory directory;
  const auto file = directory.write("a.proto", R"(protocol P  entity A { state 1 { tau -> 2 }  final state 2 }
    temporal Ends: eventually A is 2
    temporal Stays: eventually always A is 2)");
  const auto result = test::runProgram({PROTOREACH_PROGRAM, "export", file});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("proctype"));
  EXPECT_THAT(result.err, HasSubstr("omits the temporal property `Ends`"));
  EXPECT_THAT(result.err, HasSubstr("omits the temporal property `Stays`"));
}

TEST(Export, SplitsValuesWiderThan32Bits) {
  EXPECT_EQ(compareWithSpin(R"(protocol Wide
    const BIG = 100000000000
    message m(x: 0..255)
    channel A -> A: m with capacity 6, unordered
    entity A {
      var x: -BIG..BIG = -7
      var s: set<0..59>
      var n: 0..6
      final state Up {
        for k in {-37, 41}: tau when n < 6 {
          n = n + 1
          x = max(min(x * k + size(s), BIG), 0 - BIG) - x / (n - 7) % 3
          s = s + {x % 60}
          !m(x / 1000 % 256)
        }
        ?m(v) when n == 6 and v % 2 == 0 {}
        defer m
      }
    }
    invariant Exact: A.x / -7 * -7 + A.x % -7 == A.x)"),
            "");
}

TEST(Export, SetsTheVectorSizeForAWideState) {
  EXPECT_EQ(compareWithSpin(R"(protocol Broad
    entity A {
      var a: array<0..299, 0..99999>
      final state S { tau when a[299] < 2 { a[299] = a[299] + 1  for k in 0..298 { a[k] = a[k + 1] } } }
    })"),
            "");
}

TEST(Export, ChecksReachabilityAtTheEndOfTheSearch) {
  const std::string counter = "protocol P  entity A { var n: 0..3  final state S { tau when n < 2 { n = n + 1 } } }";
  EXPECT_EQ(compareWithSpin(counter + "reachable Met: A.n == 2"), "");
  EXPECT_EQ(compareWithSpin(counter + "reachable Unmet for k in 2..3: A.n == k"), "");
}

TEST(Export, HasInitialStatesRendezvousConstraintsAndServiceTables) {
  EXPECT_EQ(compareWithSpin(R"(protocol Handover
    message data(item: 0..1)
    event put(item: 0..1), get(item: 0..1)
    channel A -> B: data with capacity 0
    entity A { var n: 0..5 in 0..2  final state S { !data(n % 2) when n < 5 { @put(n % 2)  n = n + 1 } } }
    entity B { var n: 0..9 in {0, 3}  final state S { ?data(v) { @get(if n == 5 then 0 else v)  n = n + 1 } } }
    constraint Close: B.n <= A.n + 2
    nondeterministic service Lossy {
      var held: 0..1
      final state Empty { @put(v) -> Full { held = v }  @put(_) {} }
      state Full { @get(v) when v == held -> Empty }
    })"),
            "");
}

TEST(Export, NamesMayBePromelaKeywordsOrNotAscii) {
  EXPECT_EQ(compareWithSpin(R"(protocol Größe  message run  channel init -> do: run
    entity init { var od: bool  var é: bool  var è: bool  state skip { !run { od = true  é = od  è = not é } } }
    entity do { state 1 { ?run { assert false, "*/ %s \"" } } })"),
            "");
}

TEST(Export, RejectsArithmeticBeyond64BitsAndOtherFormats) {
  const test::TemporaryDirectory directory;
  const auto file = directory.write(
      "a.proto", "protocol P  entity A { var x: 0..100000000000 = 2  state S { tau when x * x > 5 { x = 1 } } }");
  const auto result = test::runProgram({PROTOREACH_PROGRAM, "export", file});
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, HasSubstr("more than 64 bits"));
  EXPECT_THAT(test::runProgram({PROTOREACH_PROGRAM, "export", file, "--format", "tla"}).err, HasSubstr("promela"));
}

}  // namespace
}  // namespace protoreach::differential
