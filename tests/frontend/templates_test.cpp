#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/frontend/harness.h"

namespace protoreach::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

constexpr auto library = R"(
fun twice(n: int): int = 2 * n
medium Radio(const size) = capacity size, dropping
medium Bad = Radio(1), lossy
template Cell(event put, type Item, const depth) {
  assert depth > 0, "depth must be positive"
  const slots = twice(depth)
  service Cell { var held: seq<Item, slots>  final state Open { @put(v) { held = [v] } } }
  invariant Fits: size(Cell.held) <= slots
}
template Relay(entity Target, message m, fun allowed, fault crash) {
  entity Relay { state Up { !m to Target when allowed(1) {}  fault crash {} } }
  channel Relay -> Target: m with Bad
}
template Small(event put) { use Small = Cell(put, bool, 1) }
)";

FrontendResult analyzeWithLibrary(const std::string& text, const std::vector<ConstantDefinition>& definitions = {}) {
  return analyzeFiles({{"main.proto", "protocol P  import lib\n" + text}, {"lib.proto", library}}, definitions);
}

auto hasName(const std::string& name) { return Field(&model::Machine::name, name); }

TEST(Templates, EachInstantiationHasItsOwnDeclarations) {
  const auto result = analyzeWithLibrary(R"(event a(x: bool), b(x: 0..3)
    use First = Cell(a, bool, 1)  entity E { state 1 { @a(true) { @b(0) } } }
    use Cell(b, 0..3, 1 + 1)  use Third = Small(a)
    invariant Seen: First is Open and Third.held == [])");
  ASSERT_EQ(renderDiagnostics(result), "");
  const auto& model = result.model.value();
  EXPECT_THAT(model.machines, ElementsAre(hasName("First"), hasName("E"), hasName("Cell"), hasName("Third")));
  EXPECT_EQ(model.machines[0].variables[0].type->capacity, 2);
  EXPECT_EQ(model.machines[2].variables[0].type->capacity, 4);
  EXPECT_EQ(std::get<model::Observe>(model.machines[2].transitions[0].trigger).event, 1);
  EXPECT_EQ(model.properties[2].name, "Third.Fits");
  EXPECT_EQ(getText(result.sources, model.properties[2].span), "use Third = Small(a)");
  EXPECT_EQ(getText(result.sources, model.machines[0].states[0].span), "use First = Cell(a, bool, 1)");
}

TEST(Templates, TakeEntitiesMessagesFunctionsAndFaults) {
  const auto result = analyzeWithLibrary(R"(use R = Relay(Sink, ping, yes, reset)
    message ping  fault reset  fun yes(i: int): bool = i > 0  entity Sink { final state 1 { ?ping from R {} } })");
  ASSERT_EQ(renderDiagnostics(result), "");
  const auto& channel = result.model.value().channels.at(0);
  EXPECT_TRUE(channel.capacity == 1 && channel.dropping && channel.lossy && channel.receiver == 1);
}

TEST(Templates, AreHygienic) {
  const auto result = analyzeWithLibrary(R"(const v = 1  const n = 1  const held = 1  const slots = 1  const depth = 1
    type Item = 0..v + n + held + slots  event put(x: bool), e(x: Item)  use C = Cell(e, Item, depth + 1)
    entity E { state 1 { @put(true) { @e(0) } } })",
                                         {{"depth", "2"}, {"slots", "0"}});
  ASSERT_EQ(renderDiagnostics(result), "");
  const auto& service = result.model.value().machines[0];
  EXPECT_EQ(service.variables[0].type->capacity, 6);
  EXPECT_TRUE(std::get<model::Observe>(service.transitions[0].trigger).patterns[0].boundLocal);
}

TEST(Templates, AnErrorInTheBodyPointsAtTheInstantiationSite) {
  const auto mismatch = analyzeWithLibrary("event e(x: 0..3)\nuse S = Small(e)");
  EXPECT_THAT(summarizeDiagnostics(mismatch), ElementsAre("type-mismatch: use S = Small(e)"));
  EXPECT_THAT(renderDiagnostics(mismatch),
              testing::AllOf(HasSubstr("--> main.proto:3:1"), HasSubstr("::: lib.proto:8:")));
  const auto twice = analyzeWithLibrary("event e(x: bool)  use A = Cell(e, bool, 1)  use B = Cell(e, bool, 0)");
  EXPECT_EQ(std::ranges::count(summarizeDiagnostics(twice), "false-assertion: use B = Cell(e, bool, 0)"), 1);
  EXPECT_THAT(
      summarizeDiagnostics(analyzeWithLibrary("message m  entity A { state 1 }  channel A -> A: m with Radio(-1)")),
      ElementsAre("constant-fails: Radio(-1)"));
}

TEST(Templates, AWrongArgumentIsOneError) {
  const std::map<std::string, std::string> cases{
      {"Cell(f, bool, 1)", "unknown-name: f"},
      {"Cell(1, bool, 1)", "wrong-kind: 1"},
      {"Cell(e, Nope, 1)", "unknown-name: Nope"},
      {"Cell(e, bool, set<bool>)", "wrong-kind: set<bool>"},
      {"Cell(e, bool)", "argument-count: use C = Cell(e, bool)"},
      {"Radio(1)", "wrong-kind: Radio"},
      {"Cel(e, bool, 1)", "unknown-name: Cel"},
  };
  for (const auto& [use, expected] : cases) {
    EXPECT_THAT(summarizeDiagnostics(analyzeWithLibrary("event e(x: bool)  invariant I: C is Open  use C = " + use)),
                ElementsAre(expected));
  }
}

TEST(Templates, AnUnusedTemplateIsCheckedWithPlaceholderArguments) {
  const auto analyzeUnused = [](const std::string& block) {
    return analyzeText(
        "message own  entity A { final state 1 }\n"
        "template T(const n, type V, fun f, entity Peer, message m, event e, fault crash) {\n"
        "  assert n > 1  type Few = 0..n  channel T <-> Peer: m with capacity n\n"
        "  entity T { var v: V  var few: Few  var all: array<V, set<Few>>  var b: bool\n"
        "    state 1 { ?m(x) from Peer[_] { v = f(x, n)  !m(v) to Peer[*]  @e(v)  !own }\n"
        "              for w in V: fault crash when w in V { " +
        block +
        " } } }\n"
        "  invariant Sane: T.b or Peer[n] is Idle\n}");
  };
  const auto valid = analyzeUnused("b = true");
  ASSERT_TRUE(valid.model) << renderDiagnostics(valid);
  EXPECT_EQ(valid.model->machines.size(), 1);
  EXPECT_THAT(summarizeDiagnostics(analyzeUnused("b = 3")), ElementsAre("type-mismatch: 3"));
  EXPECT_THAT(summarizeDiagnostics(analyzeUnused("goto 2  few = nn")),
              ElementsAre("unknown-name: 2", "unknown-name: nn"));
}

TEST(Templates, TwoInstantiationsWithOneNameConflict) {
  EXPECT_THAT(summarizeDiagnostics(analyzeWithLibrary("event e(x: bool)  use C = Small(e)  use C = Small(e)")),
              ElementsAre("duplicate-name: C"));
}

TEST(Templates, RecursionAndExponentialGrowthAreRejected) {
  EXPECT_THAT(summarizeDiagnostics(analyzeText("template A() { use B() }  template B() { use A() }  use A()")),
              ElementsAre("recursion: use A()"));
  std::string doubling = fmt::format("template T0() {{ /*{}*/ }}  use T40()", repeatText(" ", 100'000));
  for (int i = 1; i <= 40; ++i)
    doubling += fmt::format(" template T{0}() {{ use a = T{1}() use b = T{1}() }}", i, i - 1);
  EXPECT_THAT(summarizeDiagnostics(analyzeText(doubling)), ElementsAre("limit: use T40()"));
}

TEST(Templates, TheirKeywordsAreContextual) {
  EXPECT_EQ(
      renderDiagnostics(analyzeText("const use = 1  const template = use  const medium = template  assert medium == 1"
                                    "  entity E { state 1 }")),
      "");
}

TEST(Templates, TruncatedTextIsRejected) {
  const std::string text = std::string("event e(x: bool)  use C = Small(e)  use R = Relay(R, m, twice, f)") + library;
  for (std::size_t end = 40; end < text.size(); end += 3) EXPECT_FALSE(analyzeText(text.substr(0, end)).model);
}

}  // namespace
}  // namespace protoreach::test
