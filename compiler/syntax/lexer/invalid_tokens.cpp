#include "compiler/syntax/lexer/invalid_tokens.h"

#include <algorithm>
#include <array>

#include "compiler/diagnostics/foreign_constructs.h"
#include "runtime/source/unicode.h"

namespace protoreach::syntax {
namespace {

constexpr std::array foreignOperators = std::to_array<Confusable>({
    {"&&", "and", "an operator of other languages"},
    {"||", "or", "an operator of other languages"},
    {":=", "=", "an operator of other languages"},
    {"=>", "implies", "an operator of other languages"},
    {"/\\", "and", "an operator of TLA+"},
    {"\\/", "or", "an operator of TLA+"},
    {"\\in", "in", "an operator of TLA+"},
    {"\\A", "forall", "an operator of TLA+"},
    {"\\E", "exists", "an operator of TLA+"},
    {"\\cup", "+", "an operator of TLA+"},
    {"\\union", "+", "an operator of TLA+"},
    {"\\cap", "&", "an operator of TLA+"},
    {"'", "\"", "a single quotation mark"},
});

/// Returns the confusable character or operator of another language at the start of `remaining`, if any.
std::optional<Confusable> findConfusableToken(std::string_view remaining) {
  const auto* found = std::ranges::find_if(foreignOperators,
                                           [&](const Confusable& entry) { return remaining.starts_with(entry.text); });
  return found != foreignOperators.end() ? *found : findConfusable(remaining);
}

/// Returns the prefix of `remaining` up to the next quotation mark of any kind on the line, or only the opening mark.
std::string_view scanQuotedText(std::string_view remaining, std::size_t openingQuoteSize) {
  for (auto end = openingQuoteSize; end < remaining.size() && remaining[end] != '\n'; ++end) {
    if (remaining[end] == '"') return remaining.substr(0, end + 1);
    const auto closingQuote = findConfusableToken(remaining.substr(end));
    if (closingQuote && closingQuote->replacement == "\"") return remaining.substr(0, end + closingQuote->text.size());
  }
  return remaining.substr(0, openingQuoteSize);
}

InvalidToken reportConfusable(const Confusable& confusable, std::string_view remaining, Span span,
                              DiagnosticEngine& diagnostics) {
  const bool isSpace = confusable.replacement == " ";
  const auto message = confusable.message();
  auto diagnostic = diagnostics.reportOnce(message, Code::StrayCharacter, span, message);
  diagnostic.addHelp(isSpace ? "replace it with an ordinary space" : fmt::format("write `{}`", confusable.replacement));
  if (confusable.replacement != "\"") {
    diagnostic.setFix(span, std::string(confusable.replacement));
    return {confusable.text, confusable.replacement};
  }
  const auto quoted = scanQuotedText(remaining, confusable.text.size());
  auto content = quoted.substr(confusable.text.size());
  if (content.empty()) return {quoted, ""};
  content.remove_suffix(content.ends_with('"') || content.ends_with('\'') ? 1 : std::string_view("”").size());
  span.end = span.begin + static_cast<std::uint32_t>(quoted.size());
  diagnostic.setFix(span, fmt::format("\"{}\"", content));
  return {quoted, confusable.replacement};
}

}  // namespace

InvalidToken reportInvalidToken(std::string_view remaining, Span span, DiagnosticEngine& diagnostics) {
  const auto character = decodeCharacter(remaining);
  span.end = std::max(span.end, span.begin + static_cast<std::uint32_t>(character.bytes.size()));
  const auto text = remaining.substr(0, span.end - span.begin);
  if (const auto confusable = findConfusableToken(remaining)) {
    span.end = span.begin + static_cast<std::uint32_t>(confusable->text.size());
    return reportConfusable(*confusable, remaining, span, diagnostics);
  }
  const auto message = fmt::format("`{}` (U+{:04X}) has no meaning in a specification", text, character.code);
  auto diagnostic = diagnostics.reportOnce(message, Code::StrayCharacter, span, message);
  for (const std::string_view construct : {"#define", "#include", "~>", "|->", "~", "\\", "$"}) {
    if (!remaining.starts_with(construct)) continue;
    diagnostic.addHelp(std::string(findForeignConstructHelp(construct)));
    return text == "#" ? InvalidToken{remaining.substr(0, remaining.find('\n')), " "} : InvalidToken{construct, ""};
  }
  if (text != "#") return {text, ""};
  diagnostic.addHelp("a comment starts with `//`").setFix(span, "//");
  return {remaining.substr(0, remaining.find('\n')), " "};
}

}  // namespace protoreach::syntax
