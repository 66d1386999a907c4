#include <gmock/gmock.h>

#include <algorithm>

#include "compiler/diagnostics/codes.h"
#include "tests/frontend/harness.h"

namespace protoreach::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A specification with one error or warning. `«` and `»` delimit the expected primary span.
struct DiagnosticCase {
  std::string code;
  std::string text;
  /// A substring of the rendered diagnostic.
  std::string expectedText;
  std::vector<ConstantDefinition> definitions;
};

std::string wrapInState(const std::string& clauses) {
  return "enum Ctl { SYN, RST }  record R { a: 0..1, b: bool }  message m(c: Ctl), n\nchannel A <-> B: m, n\n"
         "entity B { final state 1 { ignore * } }\n"
         "entity A {\n  var x: 0..3\n  var r: R\n  final state Idle {\n    " +
         clauses + "\n  }\n}\n";
}

std::string wrapInBlock(const std::string& statements) { return wrapInState("tau { " + statements + " }"); }

std::string wrapInLoop(const std::string& body, const std::string& options = "") {
  return "type Id = symmetric 3  message m  event e  channel N -> N: m " + options +
         "\nservice S { state 1 { @e {} } }\n"
         "entity N[Id] { var a: array<Id, 0..3>  var g: array<Id, array<Id, bool>>  var n: 0..3  var s: set<Id>\n"
         "  action put(k: Id) { a[k] = 1 }\n  state 1 { tau { «for i in Id» { " +
         body + " } } } }";
}

std::vector<DiagnosticCase> makeSyntaxCases() {
  return {
      {"unreadable-file", "«import \"gone.proto\"»\nconst N = FromThere", "No such file"},
      {"unreadable-file", "«import std.nothing.here»", "nothing/here.proto"},
      {"import-cycle", "«import \"main.proto\"»", "imports itself"},
      {"invalid-encoding",
       "// gr«\xF6»\xDF"
       "e",
       "0xF6"},
      {"protocol-line", "«protocol Q»"},
      {"stray-character", "channel A «→» A: m  message m  entity A { state 1 { ?m → 1 } }", "write `->`"},
      {"stray-character", "assert true, «“»two words”", "curly"},
      {"stray-character", "const«\u00A0»N = 1", "no-break space (U+00A0)"},
      {"stray-character", "const N«\u200B» = 1", "invisible"},
      {"stray-character", "assert 2 «≥» 1", ">="},
      {"stray-character", "assert true «&&» true", "`and`"},
      {"stray-character", "«#» it's a comment\nconst N = 1", "`//`"},
      {"stray-character", "const N = 1 «$» 2"},
      {"unterminated", wrapInState("tau { assert true, «\"oops }»")},
      {"unterminated", "entity A { state 1 { tau -> 2 } «/*» state 2 }"},
      {"unbalanced-brace", "entity A {\n  state 1 «{»\n    tau -> 2\n  state 2 { tau -> 1 }\n}\nentity B { state 1 }"},
      {"unbalanced-brace", "entity A «{»\n  state 1\n\nentity B {\n  state 1\n}"},
      {"unbalanced-brace", "entity A { state 1 }\n«}»"},
      {"syntax", "«entitiy» A { state 1 }\ninvariant I: A is 1", "did you mean `entity`?"},
      {"syntax", "entity «A»\n  var x: bool\n  state 1\n}", "expected `{` after `A`"},
      {"syntax", "entity A {\n  state 1\n    «tau» -> 1\n    timeout -> 1\n  }\n}"},
      {"syntax", "entity A { state 1  «in» * { tau {} } }", "`states`"},
      {"syntax", "assert 2 «> =» 1", "without a gap"},
      {"syntax", "assert 2 «>/**/=» 1"},
      {"syntax", "template T(«n») {}", "kind and name"},
      {"unknown-name", "use D = «AtMostOnce»()", "import std.services"},
      {"not-in-template", "template T() { «fault f» }"},
      {"unknown-name", "message m  channel A -> A: m with «lossey»  entity A { state 1 }", "did you mean `lossy`?"},
      {"syntax", "enum E { a, b, «}»", "remove the last `,`"},
      {"syntax", "assert 1 < 2 «<» 3", "do not chain"},
      {"syntax", "const S = {«1»: true}"},
      {"syntax", wrapInState("«!»\n    tau {}"), "expected a message's name after `!`"},
      {"syntax", wrapInState("tau when x «=» 1 {}"), "`==`"},
      {"syntax", wrapInState("tau when x > «{» x = 1 }"), "found a block"},
      {"syntax", wrapInState("?m(c) «wen» c == SYN {}"), "did you mean `when`?"},
      {"syntax", wrapInState("tau when «!»r.b {}"), "`not`"},
      {"syntax", wrapInState("tau when x «not» in {1} {}"), "`not x in s`"},
      {"syntax", wrapInState("tau -> Idle «when» x == 0"), "in this order"},
      {"syntax", wrapInState("tau { x = 1 } «->» Idle"), "in this order"},
      {"syntax", wrapInState("«when» x == 0 -> Idle"), "is `tau`"},
      {"syntax", wrapInState("tau -> Idle«,» timeout -> Idle"), "no separator is needed"},
      {"syntax", "entity A { state 1 { tau «}» }", "write `{}`"},
      {"syntax", wrapInBlock("if x == 0 «then» x = 1"), "`if condition { … }`"},
      {"syntax", wrapInState("tau when self is «(Idle)» {}")},
      {"syntax", wrapInBlock("«self».x = 1"), "without `self.`"},
      {"syntax", wrapInState("tau { x = «}» }")},
      {"syntax", wrapInBlock("«->» Idle"), "`goto`"},
      {"reserved-word", "entity A {\n  var «state»: bool\n  state 1 { tau { state = not state } }\n}"},
      {"reserved-word", "message m(«type»: bool)", "`type_`"},
      {"reserved-word", "entity A { state 1 }\ninvariant I: A.«state» == 1", "`Machine is State`"},
      {"reserved-word", "entity A { state 1 }\ninvariant «forall» i in 0..1: i < 2", "`invariant Name: …`"},
      {"reserved-word", "record R {\n  a: bool,\n  «final»: bool\n}"},
      {"limit", "const N = «9223372036854775808»", "64 bits"},
      {"limit", "const N = «4611686018427387904 * 2»", "64 bits"},
      {"limit", "const N = «(-9223372036854775807 - 1) / -1»", "64 bits"},
  };
}

std::vector<DiagnosticCase> makeNameCases() {
  return {
      {"bad-definition", "const LIMIT = 1", "did you mean `LIMIT`?", {{"LIMT", "2"}}},
      {"bad-definition", "const N = 1  type T = 0..N", "-D N=true: expected a number, found `bool`", {{"N", "true"}}},
      {"bad-definition", "const N: 0..3 = 1", "7 is outside 0..3", {{"N", "7"}}},
      {"bad-definition", "const N = 1", "not an expression", {{"N", "1 2"}}},
      {"bad-definition", "const N = 1", "not an expression", {{"N", ""}}},
      {"bad-definition", "const N = 1", "`none`", {{"N", "none"}}},
      {"bad-definition", "enum E { fast, slow }  const M = fast", "did you mean `slow`?", {{"M", "slwo"}}},
      {"unknown-name", wrapInBlock("!m(«RTS»)  !m(RTS)"), "did you mean `RST`?"},
      {"unknown-name", wrapInState("?m(value) when «valeu» == SYN {}"), "did you mean `value`?"},
      {"unknown-name", wrapInState("?«ack»(v) when v == 1 {}"), "message ack"},
      {"unknown-name", wrapInState("tau -> «idle»"), "did you mean `Idle`?"},
      {"unknown-name", wrapInState("@«n» {}"), "this `n` is a message"},
      {"unknown-name", wrapInState("tau when x == «null» {}"), "`none`"},
      {"unknown-name", wrapInBlock("r.b = «True»"), "lower case"},
      {"unknown-name", "enum E { ack, nak }  const C = «nack»", "did you mean `nak`?"},
      {"unknown-name", wrapInBlock("x = r.«c»")},
      {"unknown-name", wrapInBlock("x = «cardinal»({1})"), "built-in functions"},
      {"unknown-name", wrapInBlock("x = «majority»(3)"), "import std.quorum"},
      {"unknown-name", wrapInBlock("if true { let y = 1 }  x = «y»")},
      {"unknown-name", "entity A { state 1 }  invariant I: A.«x»"},
      {"unknown-name", "message m  channel A -> «Bee»: m  entity A { state 1 { !m {} } }"},
      {"duplicate-name", "enum A { x }  enum B { «x» }  const C: B = x"},
      {"duplicate-name", "message m(a: bool, «a»: bool)"},
      {"duplicate-name", "message «corrupt»", "built in"},
      {"duplicate-name", "fault loss  fault «loss» limit 1"},
      {"duplicate-name", "entity A { state 1  state «01» }"},
      {"duplicate-name", "invariant I: true  reachable «I»: true"},
      {"duplicate-name", wrapInBlock("let y = 1  let «y» = 2")},
      {"hidden-name", wrapInBlock("let «x» = true  x = 1")},
      {"hidden-name", "fun f(«N»: int): int = N  const N = 1"},
      {"hidden-name", wrapInState("for i in 0..1: tau when forall «i» in bool: i {}")},
      {"wrong-kind", "const N = 2  type T = «N»", "0..N - 1"},
      {"wrong-kind", wrapInBlock("x = «self»"), "not a family"},
      {"wrong-kind", wrapInBlock("!n «to B[0]»")},
      {"wrong-kind", wrapInBlock("x = «self.x»"), "just `x`"},
      {"wrong-kind", "message m  service S { state 1 }  channel «S» -> A: m  entity A { state 1 }"},
      {"not-visible", wrapInState("tau when «B» is 1 {}")},
      {"not-visible", wrapInState("tau when «queued()» == 0 {}")},
      {"not-visible", "entity A { var a: bool  var b: bool = «a»  state 1 }"},
      {"not-visible", "entity A { var n: 0..1  state 1 }  invariant I for i in 0..«A».n: i == 0"},
      {"not-visible", "entity A[0..1] { var a: 0..«self»  state 1 }"},
      {"not-visible", "fun f(n: int): int = [i in 0..«n»: i][0]"},
      {"recursion", "const A = B  const B = «A»"},
      {"recursion", "record R { next: «R»? }"},
      {"recursion", "fun f(): int = g()  fun g(): int = «f»()"},
      {"recursion", "entity A { action a() { b() }  action b() { «a»() }  state 1 }"},
      {"not-assignable", wrapInState("for i in 0..1: tau { «i» = 1 }")},
      {"no-states", "entity «A» { var x: bool }"},
  };
}

std::vector<DiagnosticCase> makeTypeCases() {
  return {
      {"type-mismatch", wrapInBlock("x = «true»"), "expected `0..3`, found `bool`"},
      {"type-mismatch", wrapInBlock("x = if r.b then 1 else «SYN»")},
      {"type-mismatch", wrapInState("?m(«1») {}")},
      {"type-mismatch", "const S = {1} + «2»", "in braces"},
      {"type-mismatch", "const S = [1] + «{2}»"},
      {"type-mismatch", "const S = «1» & 2"},
      {"invalid-type", "const S = {«{1}»}"},
      {"type-mismatch", "const S = «0..3»"},
      {"type-mismatch", "assert «{1}» < {2}"},
      {"type-mismatch", "assert 1 in «[1]»", "indexes"},
      {"type-mismatch", "const T: array<0..2, bool> = «[true, true]»", "2 elements, not 3"},
      {"type-mismatch", "const N = size(«none»)", "a set or a sequence, found `none`"},
      {"type-mismatch", "const N = size(«[][0]»)", "found an element of an empty list"},
      {"type-mismatch", "const T: array<0..1, bool> = «[i in 1..2: true]»"},
      {"type-mismatch", "record A { x: bool }  record B { x: bool }  const C: A = «B(x: true)»"},
      {"invalid-type", "type T = «3..2»"},
      {"invalid-type", "type T = «3»", "both its ends"},
      {"invalid-type", "entity A { var s: «set[bool]»  state 1 }", "`set<Item>`"},
      {"invalid-type", "type T = set<«int?»>"},
      {"invalid-type", "message m(v: «seq<int, 2>»)"},
      {"invalid-type", "entity A[«int»] { state 1 }"},
      {"argument-count", wrapInState("?«m» {}"), "`?m(_)`"},
      {"argument-count", wrapInBlock("x = «min(1)»")},
      {"record-fields", wrapInBlock("r = «R(a: 1)»"), "lacks `b`"},
      {"record-fields", wrapInBlock("r = R(«1», true)")},
      {"record-fields", wrapInBlock("r = R(a: 1, «a»: 0)")},
      {"record-fields", wrapInBlock("!m(«c»: SYN)")},
      {"constant-fails", "const N = «1 / 0»  type T = 0..N"},
      {"constant-fails", "fun f(n: int): 0..1 = n  const N = «f(2)»", "it fails here"},
      {"constant-fails", "entity A[0..3] { var x: 0..2 = «self»  state 1 }"},
      {"constant-fails", "const S: seq<bool, 1> = «[true, true]»"},
      {"constant-fails", "const S = [1, 2][«2»]"},
      {"constant-fails", "const S = «take([1], 2)»"},
      {"constant-fails", "type Id = symmetric «0»"},
      {"constant-fails", "fault f limit «-1»"},
      {"false-assertion", "const N = 2  assert «N < 3», \"too many\"", "this is 3, by `-D`", {{"N", "3"}}},
      {"symmetric-value", "type Id = symmetric 2  assert forall a in Id, b in Id: «a < b»"},
      {"symmetric-value", "type Id = symmetric 2  assert forall a in Id: max(«a, a») == a"},
      {"symmetric-value", "type Id = symmetric 2  const T: array<Id, bool> = «[true, false]»"},
      {"symmetric-value", "type Id = symmetric 2  record R { i: Id }  entity A { «var r: array<bool, R>»  state 1 }"},
      {"symmetric-loop", wrapInLoop("a[i] = a[self]")},
      {"symmetric-loop", wrapInLoop("put(i)  n = a[self]")},
      {"symmetric-loop", wrapInLoop("put(i)  a[self] = 2")},
      {"symmetric-loop", wrapInLoop("g[i][self] = g[self][i]")},
      {"symmetric-loop", wrapInLoop("a[i] = n  n = n + 1")},
      {"symmetric-loop", wrapInLoop("if i in s { n = n + 1 } else { n = n - 1 }")},
      {"symmetric-loop", wrapInLoop("if i in s { n = 1 } else { n = 2 }")},
      {"symmetric-loop", wrapInLoop("n = n + 1  !m to N[i]")},
      {"symmetric-loop", wrapInLoop("if size(s) == 0 { s = s + {i} }")},
      {"symmetric-loop", wrapInLoop("let all = a  a[i] = all[self]")},
      {"symmetric-loop", wrapInLoop("!m to N[self]")},
      {"symmetric-loop", wrapInLoop("!m to N[*]")},
      {"symmetric-loop", wrapInLoop("flush N[i]  !m to N[i]", "with shared, capacity 1")},
      {"symmetric-loop",
       wrapInLoop("flush M[i]  !k to N[i]", "message k  channel M, N -> N: k with shared  entity M[Id] { state 1 }")},
      {"symmetric-loop", wrapInLoop("for j in Id { a[j] = a[i] }")},
      {"symmetric-loop", wrapInLoop("@e")},
      {"symmetric-loop", wrapInLoop("a[i] = 1  goto 1")},
  };
}

std::vector<DiagnosticCase> makeProtocolCases() {
  const std::string pair = "message m  entity A { state 1 }  entity B { state 1 }  channel A -> B: m";
  const std::string family = "message m  channel N -> N: m  entity N[0..2] { state 1 { ";
  return {
      {"unused-pattern", wrapInState("?m(«RTS») {}"), "did you mean `RST`?"},
      {"variable-pattern", "message m(v: bool)  channel A -> A: m  entity A { var x: bool  state 1 { ?m(«x») {} } }"},
      {"invalid-channel", pair + " with «dropping»"},
      {"invalid-channel", pair + " with capacity 1, «capacity 2»"},
      {"invalid-channel", pair + ", «corrupt»"},
      {"duplicate-route", pair + "  channel B <-> A: «m»"},
      {"no-channel", "message m  entity A { state 1 { «!m» {} } }  entity B { state 1 { ?m {} } }"},
      {"no-channel", pair + "  entity C { state 1 { «?m from A» {} } }", "it travels from `A` to `B`"},
      {"no-channel", wrapInBlock("«!corrupt»")},
      {"wrong-direction", "message m  channel A -> B: m  entity A { state 1 { «?m» {} } }  entity B { state 1 }",
       "`!m`"},
      {"ambiguous-peer", family + "!m «to N» {} } }"},
      {"ambiguous-peer", family + "tau { «flush N» } } }"},
      {"ambiguous-peer", family + "} }  invariant I: «N» is 1"},
      {"not-in-service", "event e  service S { state 1 { «may» @e {} } }"},
      {"not-in-service", "event e  service S { state 1 { @e { «@e» } } }"},
      {"not-in-service", "service S { action a() { «cut» }  state 1 }"},
      {"not-in-service", "service S { state 1 { «ignore *» } }"},
  };
}

std::vector<DiagnosticCase> makeWarningCases() {
  const std::string counter = "entity A { var x: 0..3  state 1 { may tau ";
  const std::string crashing =
      "message m  fault crash  channel N -> N: m  entity N[0..2] { state 1 { ?m {}  fault crash {} ";
  return {
      {"unreachable-state", "entity A { state 1  state «2» { tau -> 1 } }"},
      {"never-received", "message m  channel A -> A: m  entity A { state 1 { «!m» {} } }"},
      {"never-arrives", "message m  entity A { state 1 { ignore «m» } }"},
      {"never-happens", "event e  entity A { state 1 }  service «S» { state 1 { @e {} } }", "`@e`"},
      {"unused", "const «N» = 1  entity A { state 1 }"},
      {"unused", "message «m»  channel A -> A: m  entity A { state 1 }"},
      {"unused", "entity A { state 1 { tau { let «y» = 1 } } }"},
      {"decided-comparison", counter + "when «x > 3» {} } }", "always false"},
      {"decided-comparison", counter + "when «-1 < x» {} } }", "always true"},
      {"decided-comparison", counter + "when «x != none» {} } }", "not optional"},
      {"bound-to-fail", counter + "{ x = «5» } } }"},
      {"bound-to-fail", counter + "{ x = «none» } } }"},
      {"bound-to-fail", counter + "{ x = «x / 0» } } }"},
      {"bound-to-fail", counter + "{ x = [i in 0..1: i][«2»] } } }"},
      {"atomic-broadcast", crashing + "«!m to N[*]» {} } }"},
      {"atomic-broadcast", crashing + "tau { for i in 0..2 { «!m to N[i]» } } } }"},
      {"descending-range", "entity A { state 1 { tau { for i in «3..1» { assert i > 0 } } } }"},
      {"empty-domain", "const N = 1  entity A { state 1 { for i in «1..N - 1»: tau {} } }"},
      {"empty-domain", "const S: set<0..1> = {}  entity A { state 1 { tau when forall i in «S»: i > 0 {} } }"},
      {"empty-domain", "entity A { state 1 }  «invariant Never» for i in 1..0: i < 0"},
      {"starved-timeout",
       "entity A { state 1 { tau -> 2 }  state 2 { tau -> 1 } }  entity B { state 1 { «timeout late» {} } }"},
      {"starved-timeout", "entity A { state 1 { tau {}  «timeout late» -> 2 }  state 2 }"},
  };
}

std::string wrapInFormula(const std::string& formula) {
  return "event e(v: bool)  entity A[0..1] { var b: bool  state 1 { @e(b) {} } }\ntemporal T: " + formula;
}

std::vector<DiagnosticCase> makeTemporalCases() {
  const std::string entity = "entity A { state 1 }  ";
  return {
      {"syntax", wrapInFormula("true until false «leadsto» true"), "do not chain"},
      {"invalid-formula", wrapInFormula("(«eventually A[0].b») == true")},
      {"invalid-formula", wrapInFormula("always if A[0].b then «@e(_)» else true"), "an event atom"},
      {"invalid-formula", wrapInFormula("always (A[0].b leadsto A[1].b «within» 3)")},
      {"invalid-formula", wrapInFormula("A[0].b until A[1].b «within» 3")},
      {"invalid-formula", wrapInFormula("A[0].b leadsto «always A[1].b» within 3")},
      {"invalid-formula", wrapInFormula("forall i in 0..1: A[i].b leadsto not A[«i»].b"), "(p leadsto q)"},
      {"constant-fails", wrapInFormula("A[0].b leadsto A[1].b within «-1»")},
      {"not-visible", wrapInFormula("eventually @e(«A[0]».b)")},
      {"not-visible", wrapInFormula("forall v in {«A[0]».b}: eventually @e(v)")},
      {"argument-count", wrapInFormula("eventually @«e»")},
      {"type-mismatch", wrapInFormula("eventually @e(«1»)")},
      {"duplicate-name", wrapInFormula("always true  constraint «T»: true")},
      {"initial-state-atom", wrapInFormula("«A[0].b» implies eventually A[1].b")},
      {"never-happens", entity + "event e  «temporal T»: eventually @e"},
      {"empty-domain", entity + "«temporal T» for i in 1..0: always i < 0"},
      {"invalid-fairness", entity + "fairness «storng»", "strong"},
      {"invalid-fairness", entity + "fairness weak  «fairness none»"},
      {"invalid-fairness", entity + "fairness weak for A  fairness strong for «A»"},
      {"wrong-kind", "service S { state 1 }  fairness weak for «S»"},
  };
}

std::vector<DiagnosticCase> makeTimeAndRendezvousCases() {
  const std::string receiver = "message m  entity B[0..1] { state 1 { ?m {} } }  channel A -> B: m with ";
  const std::string sender = "  entity A { state 1 }";
  const auto wrapWithTimers = [](const std::string& clauses) {
    return "entity A { timer _t, _u[bool]  state 1 { " + clauses + " } }";
  };
  return {
      {"invalid-channel", receiver + "capacity 0, «lossy»" + sender},
      {"invalid-channel", receiver + "delay 1, «delay 2»" + sender},
      {"constant-fails", receiver + "delay «3..2»" + sender},
      {"invalid-rendezvous", receiver + "capacity 0  entity A { state 1 { tau { «!m to B[0]» } } }"},
      {"invalid-rendezvous", receiver + "capacity 0  entity A { state 1 { «!m to B[*]» {} } }"},
      {"unknown-name", wrapWithTimers("timeout «v» {}")},
      {"wrong-kind", wrapWithTimers("timeout «_u» {}")},
      {"wrong-kind", wrapWithTimers("tau when running(«_t[0]») {}")},
      {"type-mismatch", wrapWithTimers("tau { start _t(«true») }")},
      {"argument-count", wrapWithTimers("tau { start _t«(1, 2)» }")},
      {"bound-to-fail", wrapWithTimers("tau { start _t(«2..1») }")},
      {"never-started", wrapWithTimers("«timeout _t» {}")},
      {"unused", "entity A { timer «t»  state 1 }"},
      {"constant-fails", "entity A[0..1] { timer t = «self - 1»  state 1 }"},
      {"not-in-service", "service S { timer «t»  state 1 }"},
      {"not-visible", "nondeterministic service S { state 1 { tau {} } }  invariant I: «S» is 1"},
      {"constant-fails", "entity A { var x: 0..1 in «0..2»  state 1 }", "2 is outside 0..1"},
      {"constant-fails", "entity A[0..1] { var x: 0..1 in «{0} - {self}»  state 1 }", "no initial value"},
      {"type-mismatch", "entity A { var x: 0..1 in «bool»  state 1 }"},
      {"symmetric-loop",
       "type Id = symmetric 2  entity A { timer t[Id]  var j: Id?\n"
       "state 1 { tau { «for i in Id» { if running(t[j]) { stop t[i] } } } } }"},
  };
}

std::vector<DiagnosticCase> makeDerivedFormCases() {
  const std::string body = "enum Body { Get(key: 0..1), Put(key: 0..1, value: bool) }  enum Other { Ping(n: bool) }\n";
  const std::string family = "entity N[0..1] { var n: 0..3  state 1 }  ";
  const std::string layer = "template L() { message m  const K = 1 }  ";
  return {
      {"symmetric-value", "type Id = symmetric 2  const C = max(«Id»)"},
      {"constant-fails", "const C = «min({})»", "the set is empty"},
      {"type-mismatch", "const C = sum(«{i % 2 for i in 0..3}»)", "sum([x in D: term])"},
      {"type-mismatch", wrapInBlock("x += «true»")},
      {"misplaced-construct", wrapInBlock("for i in 0..1 { if i == x { «return» } }")},
      {"misplaced-construct", wrapInBlock("for i in 0..1 { x = «choose(0..i)» }")},
      {"misplaced-construct", wrapInBlock("x = 1 + «choose(0..1)»")},
      {"invalid-type", wrapInBlock("x = choose(«0..x * x»)")},
      {"misplaced-construct", wrapInState("«else {}»  tau {}")},
      {"misplaced-construct", wrapInState("tau {}  else «timeout late» {}")},
      {"invalid-rendezvous", "message m  channel A -> A: m with capacity 0  entity A { state 1 { ?m {}  «else {}» } }"},
      {"not-visible", wrapInState("tau when «queued(n)» == 0 {}"), "`else`"},
      {"not-visible", family + "fun f(): bool = N[0].n == 0  entity A { state 1 { tau when «f»() {} } }"},
      {"recursion", family + "fun f(): bool = N[0].n == 0 and «f»()"},
      {"invalid-step-property", family + "invariant I: N[0].n' == «N[1].n»"},
      {"invalid-step-property", family + "invariant I: exists i in 0..1: N[«i»].n' > N[i].n"},
      {"invalid-step-property", family + "reachable R: «N[0].n'» == 0"},
      {"argument-count", body + "const C = «Get»", "x is Get"},
      {"type-mismatch", body + "const C = Get(0) is «Ping»"},
      {"unknown-name", body + "const C = Get(0).«kye»", "key"},
      {"not-assignable", body + "entity A { var b: Body  state 1 { tau { «b.key» = 0 } } }"},
      {"unused-pattern", body + "event e(b: Body)  service S { state 1 { @e(Put(«k», _)) {} } }"},
      {"recursion", "enum List { Nil, Cons(rest: «List») }"},
      {"limit", "type T = set<«array<0..16, bool>»>"},
      {"argument-count", "entity N[bool, bool] { state 1 }  invariant I: «N[true, true, true]» is 1"},
      {"unknown-name", layer + "use A = L()  const C = «A.J»"},
      {"duplicate-name", layer + "use L()  use L()  const C = «L.K»"},
      {"unknown-name", "const N = 1  configuration C { «M» = 2 }"},
      {"type-mismatch", "const N = 1  configuration C { N = «true» }"},
      {"unknown-name", "configuration C {} expect «deadlock»", "expect violated \"deadlock\""},
  };
}

std::vector<DiagnosticCase> makeForeignConstructCases() {
  return {
      {"syntax", "«ltl» p { [] q }", "`temporal Name: always eventually p`"},
      {"syntax", "temporal T: []<«>» true", "`always`"},
      {"syntax", "temporal T: «<»> true", "`eventually`"},
      {"syntax", "temporal T: [] «true»", "`always`"},
      {"wrong-kind", "temporal T: «[]»(true)", "`always`"},
      {"syntax", "invariant I: always «true»", "`temporal Name"},
      {"stray-character", "temporal T: true «~»> true", "`leadsto`"},
      {"stray-character", "assert true «/\\» true", "`and`"},
      {"stray-character", "assert 1 «\\in» {1}", "`in`"},
      {"stray-character", "«#»define N 3", "`const N = 3`"},
      {"syntax", "«active» proctype A() {}", "`entity Name"},
      {"syntax", "«chan» c = [2] of { bit }", "`channel A -> B"},
      {"syntax", "«VARIABLES» x, y", "`var x: Type`"},
      {"syntax", "message m(payload: «message»)", "tagged union"},
      {"syntax", wrapInBlock("x«+»+"), "`x += 1`"},
      {"syntax", wrapInBlock("c«!»n"), "`!m(arguments) to Peer`"},
      {"syntax", wrapInBlock("send «B», n"), "`!m(arguments) to Peer`"},
      {"syntax", wrapInState("«on» n goto Idle"), "`?m(patterns)"},
      {"unknown-name", "entity A { var b: «byte»  state 1 }", "`0..255`"},
      {"unknown-name", "const C = «Cardinality»({1})", "`size(s)`"},
  };
}

std::vector<DiagnosticCase> makeAllCases() {
  std::vector<DiagnosticCase> cases{
      {"protocol-buffers", "// For gRPC.\n«syntax» = 'proto3';\nmessage M { int32 id = 1; }"},
      {"protocol-buffers", "import \"a.proto\";\n«message» M { optional int32 id = 1; }"},
      {"protocol-line", "«entity» A { state 1 }"},
      {"no-entity", "«protocol P»"},
  };
  for (const auto& group :
       {makeSyntaxCases(), makeNameCases(), makeTypeCases(), makeProtocolCases(), makeWarningCases(),
        makeTemporalCases(), makeTimeAndRendezvousCases(), makeDerivedFormCases(), makeForeignConstructCases()}) {
    for (auto testCase : group) {
      testCase.text.insert(0, "protocol P\n");
      cases.push_back(std::move(testCase));
    }
  }
  return cases;
}

/// Removes `«` and `»` from `text`, and returns the span between them.
std::optional<Span> extractMarkedSpan(std::string& text) {
  const auto begin = text.find("«");
  if (begin == std::string::npos) return std::nullopt;
  const auto end = text.erase(begin, std::string_view("«").size()).find("»");
  text.erase(end, std::string_view("»").size());
  return Span{0, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

void expectOneDiagnostic(DiagnosticCase testCase) {
  SCOPED_TRACE(testCase.text);
  const auto expectedSpan = extractMarkedSpan(testCase.text);
  const auto result = analyzeFiles({{"main.proto", testCase.text}}, testCase.definitions);
  const auto output = renderDiagnostics(result);
  ASSERT_EQ(result.diagnostics.size(), 1) << output;
  const auto& diagnostic = result.diagnostics.front();
  EXPECT_EQ(diagnostic.code, testCase.code) << output;
  EXPECT_TRUE(expectedSpan == (diagnostic.primary ? std::optional(diagnostic.primary->span) : std::nullopt)) << output;
  EXPECT_THAT(output, HasSubstr(testCase.expectedText));
  EXPECT_EQ(result.model.has_value(), diagnostic.severity == Severity::Warning);
}

TEST(Diagnostics, OneErrorGivesOneDiagnosticAtTheMarkedSpan) {
  for (const auto& testCase : makeAllCases()) expectOneDiagnostic(testCase);
}

TEST(Diagnostics, EachCodeHasATestAndAnEntryInTheManual) {
  const auto cases = makeAllCases();
  const auto manual = readFile(PROTOREACH_ROOT "/docs/reference/diagnostics.md");
  for (const auto& entry : codeCatalogue) {
    EXPECT_NE(std::ranges::find(cases, entry.name, &DiagnosticCase::code), cases.end()) << entry.name;
    EXPECT_NE(manual.find("\n| `" + std::string(entry.name) + "` |"), std::string::npos) << entry.name;
  }
}

TEST(Diagnostics, IndependentErrorsAreAllReported) {
  const auto result = analyzeText(R"(
const N = (1 + )
type T = 0..N
entity A {
  var x: T
  var y bool
  state 1 {
    tau when x == -> 2
    tau -> 3
    tau { y = true  x = ]
          x = 1 }
  }
  state 2 { timeout when true + false {} }
}
invariant I: Missing
)");
  EXPECT_THAT(summarizeDiagnostics(result), ElementsAre("syntax: )", "syntax: bool", "syntax: ->", "unknown-name: 3",
                                                        "syntax: ]", "type-mismatch: true", "unknown-name: Missing"));
}

TEST(Diagnostics, ApplyingAFixRemovesTheError) {
  for (auto text :
       {wrapInBlock("!m(RTS)"), wrapInState("?m(c) {}"), wrapInState("?m {}"), wrapInState("tau when x = 1 {}"),
        wrapInState("tau → Idle"), wrapInBlock("assert true, “a”"), wrapInState("tau { x = 1\n    timeout {}")}) {
    text.insert(0, "protocol P\n");
    const auto invalid = analyzeFiles({{"main.proto", text}});
    ASSERT_EQ(invalid.diagnostics.size(), 1) << renderDiagnostics(invalid);
    const auto fix = invalid.diagnostics.front().fix.value();
    const auto fixed =
        analyzeFiles({{"main.proto", text.replace(fix.span.begin, fix.span.end - fix.span.begin, fix.replacement)}});
    EXPECT_TRUE(fixed.model) << renderDiagnostics(fixed);
  }
}

TEST(Diagnostics, RealProtocolsHaveNoWarnings) {
  ASSERT_FALSE(listProtocolFiles().empty());
  for (const auto& file : listProtocolFiles()) EXPECT_THAT(renderDiagnostics(runFrontend(file)), IsEmpty());
}

TEST(Diagnostics, DisabledTransitionsCauseNoWarning) {
  const auto result = analyzeText(R"(const ON = false  message m  channel A -> A: m
    entity A { var x: 0..1  action jump() { goto 3 }
      state 1 { may !m {}  ?m when ON -> 2 }  state 2 { tau when x <= TOP { jump() } }  state 3 }
    const TOP = 1)");
  EXPECT_THAT(renderDiagnostics(result), IsEmpty());
}

}  // namespace
}  // namespace protoreach::test
