#include "compiler/syntax/parser/error_recovery.h"

#include <algorithm>
#include <optional>

#include "compiler/diagnostics/limits.h"
#include "compiler/syntax/lexer/lexer.h"
#include "compiler/syntax/parser/contextual_keywords.h"

namespace protoreach::syntax {
namespace {

using grammar::ProtocolParser;

/// Returns the rule of the items of `list`, or nullopt if `list` is not a recovery point.
std::optional<std::size_t> getItemRule(const antlr4::tree::ParseTree* list) {
  switch (list == nullptr ? INVALID_INDEX : static_cast<const antlr4::RuleContext*>(list)->getRuleIndex()) {
    case ProtocolParser::RuleTemplateBody:
    case ProtocolParser::RuleFile: return ProtocolParser::RuleDeclaration;
    case ProtocolParser::RuleBody: return ProtocolParser::RuleMember;
    case ProtocolParser::RuleClauses: return ProtocolParser::RuleClause;
    case ProtocolParser::RuleBlock: return ProtocolParser::RuleStatement;
    default: return std::nullopt;
  }
}

const antlr4::misc::IntervalSet& getViableTokens(antlr4::Parser& parser) {
  return parser.getATN().nextTokens(parser.getATN().states[parser.getState()]);
}

std::size_t getTokenIndex(antlr4::Parser& parser) { return parser.getCurrentToken()->getTokenIndex(); }

}  // namespace

void PanicModeRecovery::sync(antlr4::Parser* parser) {
  const auto* list = parser->getContext();
  const auto itemRule = getItemRule(list);
  const auto& token = tokens_[getTokenIndex(*parser)];
  // The generated parser calls `sync` before each decision, which is where a contextual keyword has to be recognised.
  if (findKeywordType(token) != 0) reclassifyKeyword(*parser, tokens_, getViableTokens(*parser));
  if (!itemRule || token.kind == TokenKind::End) return;
  if (getViableTokens(*parser).contains(parser->getCurrentToken()->getType())) return;
  recordError(*parser, true);
  auto sibling = token;
  if (const auto* item =
          list->children.empty() ? nullptr : dynamic_cast<antlr4::ParserRuleContext*>(list->children.back())) {
    sibling.indent = std::min(sibling.indent, tokens_[item->start->getTokenIndex()].indent);
  }
  skipToItem(*parser, *itemRule, sibling);
}

antlr4::Token* PanicModeRecovery::recoverInline(antlr4::Parser* parser) {
  throw antlr4::InputMismatchException(parser);
}

void PanicModeRecovery::reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) {
  if (!std::exchange(isUnwinding_, true)) recordError(*parser, false);
}

void PanicModeRecovery::recover(antlr4::Parser* parser, std::exception_ptr error) {
  const auto* context = parser->getContext();
  if (getItemRule(context->parent) == context->getRuleIndex()) {
    const auto start = context->start->getTokenIndex();
    if (getTokenIndex(*parser) == start) {
      skipped_[start] = true;
      parser->consume();
    }
    skipToItem(*parser, context->getRuleIndex(), tokens_[start]);
  } else if (context->parent != nullptr) {
    std::rethrow_exception(error);
  }
  isUnwinding_ = false;
}

void PanicModeRecovery::recordError(antlr4::Parser& parser, bool isBetweenItems) {
  ParseError error{.tokenIndex = getTokenIndex(parser), .isBetweenItems = isBetweenItems};
  if (!errors_.empty() && errors_.back().tokenIndex == error.tokenIndex) return;
  const auto* context = parser.getContext();
  while (!isBetweenItems && context->parent != nullptr && context->start->getTokenIndex() == error.tokenIndex) {
    error.startingRules.push_back(parser.getRuleNames()[context->getRuleIndex()]);
    context = static_cast<const antlr4::ParserRuleContext*>(context->parent);
  }
  error.enclosingRule = parser.getRuleNames()[context->getRuleIndex()];
  error.enclosingRuleStart = context->start->getTokenIndex();
  for (const auto type : getViableTokens(parser).toList()) {
    const auto spelling = getTokenSpelling(static_cast<std::size_t>(type));
    if (!spelling.empty()) error.expectedTokens.emplace_back(spelling);
  }
  errors_.push_back(std::move(error));
}

void PanicModeRecovery::skipToItem(antlr4::Parser& parser, std::size_t itemRule, const Token& sibling) {
  const auto& firstSet = parser.getATN().nextTokens(parser.getATN().ruleToStartState[itemRule]);
  // Each error costs an exception and only a limited number are reported, so skip the whole list after too many.
  const bool mayResume = errors_.size() <= 10 * limits::maxDiagnosticCount;
  for (auto tokenIndex = getTokenIndex(parser);; ++tokenIndex) {
    const auto& token = tokens_[tokenIndex];
    if (token.kind == TokenKind::End || token.depth < sibling.depth) return;
    reclassifyKeyword(parser, tokens_, firstSet);
    const bool startsItem = firstSet.contains(parser.getCurrentToken()->getType());
    if (mayResume && token.depth == sibling.depth && tokenIndex > 0 && startsItem) {
      const auto previous = tokens_[tokenIndex - 1].text;
      if (previous == "}" || previous == ";" || (token.startsLine && token.indent <= sibling.indent)) return;
    }
    skipped_[tokenIndex] = true;
    parser.consume();
  }
}

}  // namespace protoreach::syntax
