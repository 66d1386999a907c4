#include "compiler/format/format.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "compiler/format/document.h"
#include "compiler/syntax/parse.h"
#include "tests/generator/generator.h"
#include "tests/support/process.h"

namespace protoreach::format {
namespace {

std::string formatOrReject(std::string_view text) { return formatText(text).text.value_or("<rejected>"); }

syntax::Tree parseText(std::string_view text) {
  DiagnosticEngine diagnostics;
  return syntax::parseFile(text, 0, diagnostics);
}

void serializeNode(const syntax::Node& node, std::string& out) {
  if (node.text == ";") return;
  out += fmt::format("({} {}", static_cast<int>(node.kind), node.text);
  for (const auto& child : node.children) serializeNode(child, out);
  out += ')';
}

/// Returns the syntax tree of `text` as an S-expression; the type checker sees nothing else.
std::string serializeTree(std::string_view text) {
  std::string serialized;
  serializeNode(parseText(text).root, serialized);
  return serialized;
}

/// Returns the tokens and comments of `text` in source order, without semicolons.
std::vector<std::string> listTokensAndComments(std::string_view text) {
  const auto tree = parseText(text);
  std::map<std::uint32_t, std::string> words;
  for (const Span span : tree.comments)
    words[span.begin] = normalizeComment(text.substr(span.begin, span.end - span.begin));
  for (const auto* leaf : syntax::findLeavesInSpan(tree.root, tree.root.span)) words[leaf->span.begin] += leaf->text;
  std::vector<std::string> ordered;
  for (const auto& [offset, word] : words) {
    if (!word.empty() && word != ";") ordered.push_back(word);
  }
  return ordered;
}

/// Returns the tokens of `text`, separated by spaces or, at random, by one of `separators`.
std::string randomizeWhitespace(std::string_view text, const std::vector<std::string_view>& separators,
                                std::mt19937& random) {
  const auto tree = parseText(text);
  const auto meanInterval = 1 + random() % 12;
  std::string result;
  for (const auto* leaf : syntax::findLeavesInSpan(tree.root, tree.root.span)) {
    // A prime is a token only directly after its operand.
    if (leaf->text != "'") result.append(random() % meanInterval == 0 ? separators[random() % separators.size()] : " ");
    result.append(leaf->text);
  }
  return result.append(separators[random() % separators.size()]);
}

/// Returns every syntactically valid specification in the project, and 60 random ones.
std::vector<std::string> loadCorpus() {
  std::vector<std::string> texts;
  for (const char* directory : {"/examples", "/tests/cases", "/tests/protocols"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(std::string(PROTOREACH_ROOT) + directory)) {
      if (entry.path().extension() != ".proto") continue;
      auto text = test::readContent(entry.path());
      if (const auto tree = parseText(text); tree.root && !tree.root.hasError) texts.push_back(std::move(text));
    }
  }
  std::ranges::sort(texts);
  for (std::uint64_t seed = 0; seed < 60; ++seed) texts.push_back(generator::generate(seed, 0));
  return texts;
}

void expectFormatterInvariants(const std::string& text) {
  const auto formatted = formatOrReject(text);
  ASSERT_EQ(serializeTree(formatted), serializeTree(text)) << text;
  ASSERT_EQ(listTokensAndComments(formatted), listTokensAndComments(text)) << text;
  ASSERT_EQ(formatOrReject(formatted), formatted) << text;
}

TEST(FormatProperty, PreservesSyntaxAndCommentsAndIsIdempotent) {
  std::mt19937 random(1);
  for (const auto& text : loadCorpus()) {
    expectFormatterInvariants(text);
    expectFormatterInvariants(randomizeWhitespace(
        text,
        {"\n", "\n\n\n", " // après  \r\n", "\n// own\n", " // lone\r// return\r", "\n\n/// doc\n\n", " /* in */ ",
         "\n/* lead */ ", " /* a\r\n   b */\n", " /* x */ // y\n\n /* z */ /**/\n"},
        random));
    if (HasFailure()) return;
  }
}

TEST(FormatProperty, OutputDependsOnlyOnTheFirstLineEnding) {
  std::mt19937 random(2);
  for (const auto& text : loadCorpus()) {
    const auto spaced = randomizeWhitespace(text, {"\n", "\r\n\t", "    "}, random);
    ASSERT_EQ(formatOrReject(spaced),
              matchLineEndings(spaced, formatOrReject(randomizeWhitespace(text, {" "}, random))));
  }
}

TEST(Format, Layout) {
  EXPECT_EQ(formatOrReject("protocol P;const N=- 1;//one\nconst LONG=2//two\n\n\n\ntype T=seq< 0 .. N-1,2 > ?\n"
                           "entity A[T]{var s:set<T>={ x in T:x>=1 };state 1{!a->2;?b->1;}state 2{}\n"
                           "state 3{?m(x)from A[_]when not x{if x{cut}else{goto 1}s={}}ignore*\n// end\n}}"),
            R"(protocol P

const N = -1    //one
const LONG = 2  //two

type T = seq<0..N - 1, 2>?

entity A[T] {
  var s: set<T> = {x in T: x >= 1}
  state 1 { !a -> 2   ?b -> 1 }
  state 2 {}
  state 3 {
    ?m(x) from A[_] when not x {
      if x { cut } else { goto 1 }
      s = {}
    }
    ignore *
    // end
  }
}
)");
}

TEST(Format, WrapsAtTheLowestPrecedenceOperator) {
  const std::string name(45, 'x');
  EXPECT_EQ(formatOrReject(fmt::format("invariant I: {0} == 1 and {0} == 2 and true", name)),
            fmt::format("invariant I:\n  {0} == 1\n      and {0} == 2\n      and true\n", name));
}

TEST(Format, EdgeCases) {
  EXPECT_EQ(formatOrReject(""), "");
  for (const char* text : {";", "; // c", "// only", "/* a */ ; /* b */ const A = 1", "const A = 1\n\n; // c\n;\n",
                           "entity A { /* c */ }", "entity A { // c\n }", "const A = - -1 < -2",
                           "entity A { action f() { !m; to = 1; !m; to(1); let x = y; from[0] = 1 } }"}) {
    expectFormatterInvariants(text);
  }
  EXPECT_EQ(formatOrReject("const A = 1 /* c */ >=2"), "const A = 1 /* c */ >= 2\n");
}

TEST(Format, RejectsSyntaxErrors) {
  for (const char* text : {"entity A {", "const A = 1 && 2", "/* open", "const A = 1 < 2 < 3", "// \xFF"}) {
    const auto result = formatText(text);
    EXPECT_FALSE(result.text) << text;
    EXPECT_FALSE(result.diagnostics.empty()) << text;
  }
}

}  // namespace
}  // namespace protoreach::format
