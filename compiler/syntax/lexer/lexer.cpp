#include "compiler/syntax/lexer/lexer.h"

#include <ProtocolLexer.h>
#include <ProtocolParser.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "compiler/diagnostics/limits.h"
#include "compiler/syntax/lexer/invalid_tokens.h"
#include "runtime/source/unicode.h"

namespace protoreach::syntax {
namespace {

using grammar::ProtocolLexer;

/// Whether `code` is a letter, mark or digit of any script, or a zero-width joiner or non-joiner.
bool isIdentifierCharacter(utf8proc_int32_t code) {
  const auto category = utf8proc_category(code);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) || code == 0x200C || code == 0x200D;
}

/// Returns an ASCII copy of `text` with the same length, for the generated lexer. Reports invalid UTF-8 and returns
/// nullopt.
std::optional<std::string> maskNonAscii(std::string_view text, std::uint32_t file, DiagnosticEngine& diagnostics) {
  if (const auto error = findEncodingError(text, file)) {
    diagnostics.reportFormatted(*error);
    return std::nullopt;
  }
  std::string masked(text);
  for (std::size_t offset = 0; offset < text.size();) {
    const auto [code, bytes] = decodeCharacter(text.substr(offset));
    if (bytes.size() > 1) std::fill_n(&masked[offset], bytes.size(), isIdentifierCharacter(code) ? 'Z' : '\x7F');
    offset += bytes.size();
  }
  return masked;
}

struct TokenType {
  TokenKind kind = TokenKind::Symbol;
  std::string spelling;
};

/// Reads the kind and spelling of each token type from the generated parser.
std::vector<TokenType> readTokenTypes() {
  const grammar::ProtocolParser parser(nullptr);
  const auto& atn = parser.getATN();
  const auto& nameTokens = atn.nextTokens(atn.ruleToStartState[grammar::ProtocolParser::RuleName]);
  std::vector<TokenType> types(atn.maxTokenType + 1);
  for (std::size_t type = 0; type < types.size(); ++type) {
    const auto quoted = parser.getVocabulary().getLiteralName(type);
    if (!quoted.empty()) types[type].spelling = quoted.substr(1, quoted.size() - 2);
    if (!quoted.empty() && std::isalpha(quoted[1]) != 0) types[type].kind = TokenKind::Keyword;
    if (nameTokens.contains(type)) types[type].kind = TokenKind::Name;
  }
  types[ProtocolLexer::INTEGER].kind = TokenKind::Integer;
  types[ProtocolLexer::STRING].kind = TokenKind::String;
  return types;
}

const std::vector<TokenType>& getTokenTypes() {
  static const auto types = readTokenTypes();
  return types;
}

/// Converts ANTLR's tokens to `Token`s. Reports error tokens and replaces them with what was probably intended.
class TokenCollector {
 public:
  TokenCollector(std::string_view text, DiagnosticEngine& diagnostics) : text_(text), diagnostics_(diagnostics) {}

  void addToken(std::size_t type, Span span) {
    if (span.begin < invalidTokenEnd_) return;
    switch (type) {
      case ProtocolLexer::COMMENT: result_.comments.push_back(span); break;
      case ProtocolLexer::INVALID: addInvalidToken(span); break;
      case ProtocolLexer::OPEN_COMMENT:
        diagnostics_.report(Code::Unterminated, Span{span.file, span.begin, span.begin + 2}, "this comment never ends")
            .addHelp("close it with `*/`");
        hasUnterminatedComment_ = true;
        break;
      case ProtocolLexer::OPEN_STRING:
        diagnostics_.report(Code::Unterminated, span, "this string does not end on its line")
            .addHelp("close it with `\"`");
        appendToken(
            {.kind = TokenKind::String, .isSynthesized = true, .type = ProtocolLexer::STRING, .text = getText(span)},
            span);
        break;
      default: appendToken({.kind = getTokenTypes()[type].kind, .type = type, .text = getText(span)}, span);
    }
  }

  LexerResult finish(std::uint32_t file) && {
    const auto end = result_.tokens.empty() ? 0 : result_.tokens.back().span.end;
    result_.tokens.push_back({.startsLine = true,
                              .isSynthesized = hasUnterminatedComment_ || followsInvalidToken_,
                              .type = ProtocolLexer::EOF,
                              .span = {file, end, end}});
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::string_view getText(Span span) const { return text_.substr(span.begin, span.end - span.begin); }

  [[nodiscard]] bool isPrime(Span span) const {
    if (getText(span) != "'" || result_.tokens.empty()) return false;
    const Token& previous = result_.tokens.back();
    return previous.span.end == span.begin &&
           (previous.kind == TokenKind::Name || previous.text == "]" || previous.text == ")");
  }

  void addInvalidToken(Span span) {
    if (isPrime(span))
      return appendToken({.kind = TokenKind::Symbol, .type = grammar::ProtocolParser::PRIME, .text = "'"}, span);
    const auto invalidToken = reportInvalidToken(text_.substr(span.begin), span, diagnostics_);
    invalidTokenEnd_ = span.end = span.begin + static_cast<std::uint32_t>(invalidToken.text.size());
    if (invalidToken.replacement == "\"") {
      appendToken(
          {.kind = TokenKind::String, .isSynthesized = true, .type = ProtocolLexer::STRING, .text = invalidToken.text},
          span);
    } else if (invalidToken.replacement.empty()) {
      followsInvalidToken_ = true;
    } else if (invalidToken.replacement != " ") {
      auto token = makeFixedToken(invalidToken.replacement == ">=" ? ">" : invalidToken.replacement);
      token.isSynthesized = true;
      appendToken(token, span);
    }
  }

  void appendToken(Token token, Span span) {
    const auto gapStart = result_.tokens.empty() ? 0 : result_.tokens.back().span.end;
    const auto gap = text_.substr(gapStart, span.begin - gapStart);
    const auto lineEnd = gap.rfind('\n');
    token.span = span;
    token.isSynthesized |= std::exchange(followsInvalidToken_, false);
    token.startsLine = result_.tokens.empty() || lineEnd != std::string_view::npos;
    token.indent =
        token.startsLine ? static_cast<std::uint32_t>(gap.size() - (lineEnd + 1)) : result_.tokens.back().indent;
    result_.tokens.push_back(token);
  }

  std::string_view text_;
  DiagnosticEngine& diagnostics_;
  LexerResult result_;
  std::uint32_t invalidTokenEnd_ = 0;
  bool followsInvalidToken_ = false;
  bool hasUnterminatedComment_ = false;
};

}  // namespace

std::optional<LexerResult> tokenize(std::string_view text, std::uint32_t file, std::size_t maxTokenCount,
                                    DiagnosticEngine& diagnostics) {
  const auto maskedText = maskNonAscii(text, file, diagnostics);
  if (!maskedText) return std::nullopt;
  antlr4::ANTLRInputStream input(*maskedText);
  ProtocolLexer lexer(&input);
  TokenCollector collector(text, diagnostics);
  std::size_t tokenCount = 0;
  for (auto token = lexer.nextToken(); token->getType() != ProtocolLexer::EOF; token = lexer.nextToken()) {
    const Span span{file, static_cast<std::uint32_t>(token->getStartIndex()),
                    static_cast<std::uint32_t>(token->getStopIndex() + 1)};
    if (++tokenCount > maxTokenCount) {
      diagnostics.report(Code::Limit, span, "the specification has more than {} tokens", limits::maxTokenCount);
      return std::nullopt;
    }
    collector.addToken(token->getType(), span);
  }
  return std::move(collector).finish(file);
}

Token makeFixedToken(std::string_view spelling) {
  const auto& types = getTokenTypes();
  const auto found = std::ranges::find(types, spelling, &TokenType::spelling);
  return {.kind = found->kind, .type = static_cast<std::size_t>(found - types.begin()), .text = found->spelling};
}

std::string_view getTokenSpelling(std::size_t type) {
  return type < getTokenTypes().size() ? std::string_view(getTokenTypes()[type].spelling) : "";
}

}  // namespace protoreach::syntax
