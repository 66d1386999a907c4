#include "compiler/syntax/parser/contextual_keywords.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace protoreach::syntax {
namespace {

using grammar::ProtocolParser;

struct ContextualKeyword {
  std::string_view spelling;
  std::size_t type = 0;
};

constexpr auto contextualKeywords = std::to_array<ContextualKeyword>({
    {"temporal", ProtocolParser::TEMPORAL},
    {"fairness", ProtocolParser::FAIRNESS},
    {"constraint", ProtocolParser::CONSTRAINT},
    {"nondeterministic", ProtocolParser::NONDETERMINISTIC},
    {"configuration", ProtocolParser::CONFIGURATION},
    {"expect", ProtocolParser::EXPECT},
    {"return", ProtocolParser::RETURN},
    {"timer", ProtocolParser::TIMER},
    {"start", ProtocolParser::START},
    {"stop", ProtocolParser::STOP},
    {"delay", ProtocolParser::DELAY},
    {"always", ProtocolParser::ALWAYS},
    {"eventually", ProtocolParser::EVENTUALLY},
    {"until", ProtocolParser::UNTIL},
    {"leadsto", ProtocolParser::LEADSTO},
    {"within", ProtocolParser::WITHIN},
    {"@", ProtocolParser::EVENT_ATOM},
});

/// The tokens after a contextual keyword. The last one has the kind `End`.
using Lookahead = std::span<const Token>;

bool isSpelledAs(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::contains(spellings, token.text);
}

bool startsDeclaration(Lookahead next) {
  return isSpelledAs(next[0], {"use", "medium", "template", "temporal", "fairness", "constraint", "nondeterministic",
                               "configuration"}) &&
         (next[1].kind == TokenKind::Name || isSpelledAs(next[1], {"none", "service"}));
}

bool startsExpression(Lookahead next) {
  if (next[0].kind == TokenKind::Name) return !startsDeclaration(next);
  return next[0].kind == TokenKind::Integer || isSpelledAs(next[0], {"(", "{", "[", "-", "@", "not", "forall", "exists",
                                                                     "if", "true", "false", "none", "self", "bool"});
}

/// Whether `next` is a duration. A lone parenthesis is parsed as the arguments of a medium named `delay` instead, which
/// the type checker takes as the duration if there is no such medium.
bool startsDuration(Lookahead next) {
  if (next[0].text != "(") return startsExpression(next);
  std::size_t depth = 0;
  for (std::size_t index = 0; next[index].kind != TokenKind::End; ++index) {
    if (next[index].text == "(") ++depth;
    if (next[index].text == ")" && --depth == 0) return isSpelledAs(next[index + 1], {"..", "+", "-", "*", "/", "%"});
  }
  return false;
}

bool isInFormula(const antlr4::tree::ParseTree* context) {
  for (; context != nullptr; context = context->parent) {
    if (static_cast<const antlr4::RuleContext*>(context)->getRuleIndex() == ProtocolParser::RuleTemporalDecl)
      return true;
  }
  return false;
}

bool isUsedAsKeyword(std::size_t type, antlr4::Parser& parser, Lookahead next) {
  switch (type) {
    case ProtocolParser::START:
    case ProtocolParser::STOP: return next[0].kind == TokenKind::Name;
    case ProtocolParser::RETURN: return !isSpelledAs(next[0], {"=", "+=", "-=", "(", "[", "."});
    case ProtocolParser::DELAY: return startsDuration(next);
    case ProtocolParser::ALWAYS:
    case ProtocolParser::EVENTUALLY: return isInFormula(parser.getContext()) && startsExpression(next);
    case ProtocolParser::UNTIL:
    case ProtocolParser::LEADSTO:
    case ProtocolParser::WITHIN:
    case ProtocolParser::EVENT_ATOM: return isInFormula(parser.getContext());
    default: return true;
  }
}

}  // namespace

std::size_t findKeywordType(const Token& token) {
  const auto* found = std::ranges::find(contextualKeywords, token.text, &ContextualKeyword::spelling);
  return found == contextualKeywords.end() ? 0 : found->type;
}

void reclassifyKeyword(antlr4::Parser& parser, const Tokens& tokens, const antlr4::misc::IntervalSet& viableTypes) {
  auto* current = static_cast<antlr4::CommonToken*>(parser.getCurrentToken());
  const std::size_t index = current->getTokenIndex();
  const std::size_t type = findKeywordType(tokens[index]);
  if (type != 0 && viableTypes.contains(type) && isUsedAsKeyword(type, parser, Lookahead(tokens).subspan(index + 1)))
    current->setType(type);
}

}  // namespace protoreach::syntax
