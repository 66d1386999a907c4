#include <gtest/gtest.h>

#include "compiler/diagnostics/compile_error.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/expression/traversal.h"
#include "compiler/transform/pipeline.h"
#include "tests/ir/lowered_source.h"

namespace protoreach {
namespace {

using Lines = std::vector<std::uint32_t>;

/// Returns the lines that the size error for the well-typed specification `text` points at; empty if it compiles.
Lines getErrorLines(const std::string& text, std::uint32_t bound = 8, const char* code = "too-much-code") {
  const FrontendResult analysis = runFrontend("large.proto", {}, [&](const std::string&) { return text; });
  Lines lines;
  try {
    static_cast<void>(transform::compileModel(analysis.model.value(), {.bound = bound}));
  } catch (const CompileError& error) {
    EXPECT_EQ(error.diagnostic.code, code);
    lines.push_back(analysis.sources[0].getPosition(error.diagnostic.primary.value().span.begin).line);
    for (const SpanLabel& related : error.diagnostic.related)
      lines.push_back(analysis.sources[0].getPosition(related.span.begin).line);
  }
  return lines;
}

TEST(Unrolling, IsRejectedAtTheClauseWithTooManyChoices) {
  const auto makeSource = [](const std::string& upperBound) {
    return "protocol P\nentity A { var x: 0..9\nfinal state 1 { for i in 0.." + upperBound + ": tau { x = i % 10 } } }";
  };
  EXPECT_EQ(getErrorLines(makeSource("999")), Lines{});
  EXPECT_EQ(getErrorLines(makeSource("999999999999")), (Lines{3, 3}));
}

TEST(Unrolling, PointsAtTheVariableWithTooLargeARange) {
  for (const std::string guard : {"size({i in 0..x: i != 7}) == 2", "size({x, 3}) == 2"}) {
    EXPECT_EQ(
        getErrorLines("protocol P entity A {\nvar x: 0..4294967295\nstate 1 { tau when\n" + guard + " { x = 1 } } }"),
        (Lines{3, 4, 2}));
  }
}

/// The number of expression nodes that `text` lowers to if `N` is `size`, without those that read or list one variable.
std::ptrdiff_t countOperations(const std::string& text, std::int64_t size) {
  const ir::LoweredSource source("protocol P const N = " + std::to_string(size) + "\n" + text);
  std::vector<bool> isVisited(source.module.pool->getNodes().size());
  std::ptrdiff_t count = 0;
  const auto visit = [&](ir::Value root) {
    ir::visitPostorder(
        root, [&](const ir::Node& node) -> bool { return isVisited[node.id]; },
        [&](const ir::Node& node) {
          isVisited[node.id] = true;
          count += node.op == ir::Op::Variable || node.op == ir::Op::List ? 0 : 1;
        });
  };
  for (const ir::Transition& transition : source.module.transitions) {
    visit(transition.guard);
    visit(transition.successCondition);
    for (const ir::Update& update : transition.updates) visit(update.value);
    for (const ir::IndexedUpdate& update : transition.indexedUpdates) visit(update.store);
  }
  return count;
}

TEST(CodeSize, DoesNotDependOnTheSizeOfATypeOrRange) {
  const std::string header =
      "type I = 0..N - 1  entity A { var x: I  var y: I  var a: array<I, 0..3>  var s: seq<0..3, N>  state 1 { ";
  for (const std::string clause :
       {"tau when forall i in x..y: i * i != x { x = y  y = 1 }", "tau { for i in x..y { x = (x + i) % N }  y = 1 }",
        "tau { a[x] = a[y]  x = a[x]  y = 1 }", "tau { for i in 0..N - 2 { a[i] = a[i + 1] } }",
        "tau { s = append(drop(s, x), 2)  x = size(s) / 2 }",
        "for i in 0..N - 1: tau { a[i] = 1  a[N - 1 - i] = 2 }"}) {
    const std::ptrdiff_t count = countOperations(header + clause + " } }", 1024);
    EXPECT_GT(count, 0) << clause;
    EXPECT_EQ(countOperations(header + clause + " } }", 2048), count) << clause;
  }
}

TEST(Unrolling, IsRejectedAtTheSendToAQueueWithTooManySlots) {
  const std::string text = "protocol P\nmessage m\nchannel A -> A: m\nentity A { state 1 { !m {} } }";
  EXPECT_EQ(getErrorLines(text, 100), Lines{});
  EXPECT_EQ(getErrorLines(text, 4'000'000'000), (Lines{4, 3}));
}

TEST(StateWidth, IsRejectedAtTheVariableThatExceedsIt) {
  const auto makeSource = [](const std::string& count) {
    return "protocol P entity A {\nvar a: array<1.." + count +
           ", 0..1000000000000000000>\nstate 1 { tau { a[1] = 2 } } }";
  };
  EXPECT_EQ(getErrorLines(makeSource("1000")), Lines{});
  EXPECT_EQ(getErrorLines(makeSource("40000"), 8, "too-wide-state"), Lines{2});
}

}  // namespace
}  // namespace protoreach
