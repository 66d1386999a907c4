#include "compiler/syntax/parser/parse_errors.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "compiler/diagnostics/foreign_constructs.h"
#include "compiler/diagnostics/spelling.h"
#include "compiler/syntax/tree.h"

namespace protoreach::syntax {
namespace {

using StringTable = std::map<std::string_view, std::string_view>;

/// Maps a rule that failed at its first token to a description of what was expected.
const StringTable& getRuleDescriptions() {
  static const StringTable table{
      {"annotation", "`:` and a type"},
      {"initializer", "`=` and a value"},
      {"type", "a type"},
      {"expr", "an expression"},
      {"bound", "an expression"},
      {"domain", "an expression"},
      {"familyIndex", "a type"},
      {"operand", "an expression"},
      {"stateName", "a state's name"},
      {"field", "a name and its type, as in `x: bool`"},
      {"binder", "a name and its domain, as in `i in 0..3`"},
      {"name", "a name"},
      {"trigger", "a trigger: `!message`, `?message`, `@event`, `tau`, `timeout` or `fault`"},
      {"option", "a channel option"},
      {"mediumName", "a name"},
      {"fairnessLevel", "`none`, `weak` or `strong`"},
      {"timerRef", "a timer's name"},
      {"templateParameter", "a parameter's kind and name, as in `type Item`"},
  };
  return table;
}

/// Maps a list rule to a description of its items.
const StringTable& getListDescriptions() {
  static const StringTable table{
      {"file", "a declaration"},
      {"templateBody", "a declaration"},
      {"body", "`var`, `timer`, `action`, `state`, `final state` or `states`"},
      {"clauses", "a transition, `ignore` or `defer`"},
      {"block", "a statement"},
  };
  return table;
}

/// Maps a rule that lacks a name to a description of that name.
const StringTable& getNameDescriptions() {
  static const StringTable table{
      {"send", "a message's name"},     {"receive", "a message's name"},    {"interact", "an event's name"},
      {"receiver", "an entity's name"}, {"sender", "an entity's name"},     {"flushStatement", "an entity's name"},
      {"selector", "a field's name"},   {"faultTrigger", "a fault's name"},
  };
  return table;
}

/// Maps a comma-separated list rule to its closing delimiter.
const StringTable& getClosingDelimiters() {
  static const StringTable table{{"arguments", ")"},         {"parameters", ")"},        {"enumDecl", "}"},
                                 {"configurationDecl", "}"}, {"recordDecl", "}"},        {"setLiteral", "}"},
                                 {"listLiteral", "]"},       {"templateArguments", ")"}, {"templateParameters", ")"}};
  return table;
}

std::string describeExpected(const ParseError& error) {
  if (error.isBetweenItems) return std::string(getListDescriptions().at(error.enclosingRule));
  if (std::ranges::contains(error.startingRules, "name") && getNameDescriptions().contains(error.enclosingRule)) {
    return std::string(getNameDescriptions().at(error.enclosingRule));
  }
  for (const auto& rule : error.startingRules | std::views::reverse) {
    if (getRuleDescriptions().contains(rule)) return std::string(getRuleDescriptions().at(rule));
  }
  if ((error.enclosingRule == "transition" || error.enclosingRule == "elseTransition") &&
      std::ranges::contains(error.expectedTokens, "->"))
    return "`-> State` or a block";
  if (error.enclosingRule == "typeDecl" && error.expectedTokens.size() > 1) return "a type";
  if (error.enclosingRule == "startStatement") return "a duration in parentheses, as in `start t(3..5)`";
  if (error.enclosingRule == "importDecl") return "a module's name or a quoted path";
  if (error.enclosingRule == "assertion") return "a quoted message";
  if (error.enclosingRule == "statesDecl" && std::ranges::contains(error.expectedTokens, "*"))
    return "a state's name or `*`";
  if (std::ranges::contains(error.expectedTokens, "*"))
    return error.enclosingRule == "ignoreOrDeferClause" ? "a message's name or `*`" : "an index or `*`";
  if (error.enclosingRule == "assignmentOrCall") return "`=` or an action's arguments";
  const auto delimiter = getClosingDelimiters().find(error.enclosingRule);
  if (delimiter != getClosingDelimiters().end() && std::ranges::contains(error.expectedTokens, delimiter->second))
    return fmt::format("`,` or `{}`", delimiter->second);
  return error.expectedTokens.empty() ? "nothing more" : formatQuotedList(error.expectedTokens, "or");
}

std::string describeFound(const Token& token) {
  if (token.span.begin == token.span.end) return "";
  return token.kind == TokenKind::String ? ", found a string" : fmt::format(", found `{}`", token.text);
}

/// Returns help for a valid token `found` in the wrong position, or an empty string.
std::string_view getMisplacedTokenHelp(const ParseError& error, const Token& found) {
  if (error.enclosingRule == "clauses" && (found.text == "when" || found.text == "->")) {
    return "a transition reads `trigger when guard -> State { … }`, in this order; the trigger of an internal step is "
           "`tau`";
  }
  if (error.isBetweenItems && found.text == ",") return "no separator is needed here; a `;` is allowed";
  if (error.enclosingRule == "transition" && found.text == "}")
    return "to stay in this state and do nothing, write `{}`";
  if (found.text == "message" && error.enclosingRule == "annotation") {
    return "a message is not a value; carry a tagged union, such as `enum Payload { Ping(from: Id), Pong }`";
  }
  if (error.enclosingRule == "ifStatement" && found.text == "then") return "a statement reads `if condition { … }`";
  return "";
}

class ParseErrorReporter {
 public:
  ParseErrorReporter(const Tokens& tokens, DiagnosticEngine& diagnostics)
      : tokens_(tokens), diagnostics_(diagnostics) {}

  void reportError(const ParseError& error) {
    const auto& found = tokens_[error.tokenIndex];
    const auto& previous = tokens_[std::max<std::size_t>(error.tokenIndex, 1) - 1];
    const bool isAtTruncatedEnd = found.span.begin == found.span.end && tokens_.back().isSynthesized;
    if (found.isSynthesized || previous.isSynthesized || isAtTruncatedEnd) return;
    if (reservedWordsAsNames_.contains(found.text) || reservedWordsAsNames_.contains(previous.text)) return;
    const auto& ruleStart = tokens_[error.enclosingRuleStart];
    if (error.enclosingRule == "setLiteral" && startsBlock(error)) {
      const auto& precedingToken = tokens_[error.enclosingRuleStart - 1];
      diagnostics_.report(Code::Syntax, ruleStart.span, "expected an expression after `{}`, found a block",
                          precedingToken.text);
    } else if (isReservedWordAsName(error)) {
      reservedWordsAsNames_.insert(found.text);
      diagnostics_.report(Code::ReservedWord, found.span, "`{}` is a reserved word, and cannot be a name", found.text)
          .addHelp(formatReservedWordHelp(error, previous));
    } else if (found.startsLine && !error.isBetweenItems && error.tokenIndex > 0) {
      // The error is probably an incomplete previous line, so report it there.
      auto diagnostic = diagnostics_.report(Code::Syntax, previous.span, "expected {} after `{}`",
                                            describeExpected(error), previous.text);
      if (const auto help = findForeignHelp(error); !help.empty()) diagnostic.addHelp(std::string(help));
    } else {
      addRecoveryHints(
          diagnostics_.report(Code::Syntax, found.span, "expected {}{}", describeExpected(error), describeFound(found)),
          error, previous);
    }
  }

 private:
  /// Returns how to write the construct of another language at which `error` occurred, or an empty string.
  [[nodiscard]] std::string_view findForeignHelp(const ParseError& error) const {
    const auto getText = [&](std::ptrdiff_t offset) {
      const auto index = static_cast<std::ptrdiff_t>(error.tokenIndex) + offset;
      return index < 0 || index >= std::ssize(tokens_) ? std::string() : std::string(tokens_[index].text);
    };
    const bool isAfterFirstWord =
        error.enclosingRule == "assignmentOrCall" && error.enclosingRuleStart + 1 == error.tokenIndex;
    std::vector<std::string> candidates;
    if (isAfterFirstWord) candidates = {getText(-1), getText(0)};
    if (!isAfterFirstWord && (getText(-1) == "always" || getText(-1) == "eventually"))
      candidates.push_back(getText(-1));
    if (tokens_[error.tokenIndex].kind == TokenKind::Name &&
        (error.isBetweenItems || !tokens_[error.tokenIndex].startsLine))
      candidates.push_back(getText(0));
    // The operators of two characters are two tokens each.
    for (const std::ptrdiff_t offset : {0, -1, -2}) {
      const auto pair = getText(offset) + getText(offset + 1);
      const bool isOperator = pair == "<>" || pair == "::" || pair == "++" || pair == "--";
      if (offset == -2 ? pair == "[]" && !tokens_[error.tokenIndex].startsLine : isOperator) candidates.push_back(pair);
    }
    for (const auto& candidate : candidates) {
      if (const auto help = findForeignConstructHelp(candidate); !help.empty()) return help;
    }
    return {};
  }

  /// Whether the text parsed as a set literal looks like a block after an incomplete expression.
  [[nodiscard]] bool startsBlock(const ParseError& error) const {
    const auto& found = tokens_[error.tokenIndex];
    const bool isFirstToken = error.tokenIndex == error.enclosingRuleStart + 1;
    const bool startsStatement =
        found.text == "!" || found.text == "@" || found.text == "?" || found.kind == TokenKind::Keyword;
    return error.enclosingRuleStart > 0 && (found.text == "=" || (isFirstToken && startsStatement));
  }

  [[nodiscard]] bool isReservedWordAsName(const ParseError& error) const {
    const auto& found = tokens_[error.tokenIndex];
    if (found.kind != TokenKind::Keyword) return false;
    const auto next = tokens_[error.tokenIndex + 1].text;
    const bool isFollowedByDelimiter = next == ":" || next == "," || next == "}" || next == ")";
    if (std::ranges::contains(error.startingRules, "name") || std::ranges::contains(error.startingRules, "stateName")) {
      return !found.startsLine || isFollowedByDelimiter;
    }
    const bool startsList = error.enclosingRule == "parameters" || error.enclosingRule == "arguments";
    return startsList && isFollowedByDelimiter && tokens_[error.tokenIndex - 1].text == "(";
  }

  [[nodiscard]] std::string formatReservedWordHelp(const ParseError& error, const Token& previous) const {
    const auto& found = tokens_[error.tokenIndex];
    if (previous.text == "." && found.text == "state") return "to ask for a machine's state, write `Machine is State`";
    const bool namesProperty =
        previous.text == "invariant" || previous.text == "reachable" || previous.text == "progress";
    if (namesProperty && tokens_[error.tokenIndex + 1].text != ":") {
      return fmt::format("a property starts with its name, as in `{} Name: …`", previous.text);
    }
    return fmt::format("choose another, such as `{}_`", found.text);
  }

  /// Adds help and a fix to `diagnostic` for common errors, such as the syntax of another language.
  void addRecoveryHints(DiagnosticBuilder diagnostic, const ParseError& error, const Token& previous) {
    const auto& found = tokens_[error.tokenIndex];
    const auto& ruleStart = tokens_[error.enclosingRuleStart];
    static const std::set<std::string_view> rulesWithCondition{"transition", "ifStatement", "prefix", "parenthesized"};
    const bool afterOperand =
        previous.kind != TokenKind::Keyword && !std::ranges::contains(error.startingRules, "operand");
    if (const auto help = findForeignHelp(error); !help.empty()) {
      diagnostic.addHelp(std::string(help));
    } else if (error.enclosingRule == "prefix" && ruleStart.text == "let") {
      diagnostic.addHelp("in an expression, write `let x = value: body`");
    } else if (found.text == "=" && afterOperand && rulesWithCondition.contains(error.enclosingRule)) {
      diagnostic.addHelp("to compare, write `==`").setFix(found.span, "==");
    } else if (found.text == "!" && std::ranges::contains(error.startingRules, "operand")) {
      diagnostic.addHelp("to negate, write `not`").setFix(found.span, "not ");
    } else if (found.text == "not" && tokens_[error.tokenIndex + 1].text == "in") {
      diagnostic.addHelp("`not` comes first, as in `not x in s`");
    } else if (found.text == "in" && error.enclosingRule == "body") {
      diagnostic.addHelp("to add clauses to several states, write `states`").setFix(found.span, "states");
    } else if (error.enclosingRule == "assignmentOrCall" && (found.text == "*" || found.text == "/")) {
      diagnostic.addHelp(fmt::format("write it out, as in `x = x {} 2`", found.text));
    } else if (found.text == "->" && error.enclosingRule == "block") {
      diagnostic.addHelp("within a block, write `goto`").setFix(found.span, "goto");
    } else if (found.text == "self" && error.enclosingRule == "block") {
      diagnostic.addHelp("a machine names its own variables without `self.`");
    } else if (found.text == "if" && error.enclosingRule == "transition") {
      diagnostic.addHelp("a guard starts with `when`").setFix(found.span, "when");
    } else if (found.text == "when" && error.enclosingRule == "body") {
      diagnostic.addHelp("only a `final state` takes `when`");
    } else if (const auto helpText = getMisplacedTokenHelp(error, found); !helpText.empty()) {
      diagnostic.addHelp(std::string(helpText));
    } else if (previous.text == "," && (found.text == ")" || found.text == "}" || found.text == "]")) {
      diagnostic.addHelp("remove the last `,`").setFix(previous.span, "");
    } else if (error.enclosingRule == "templateParameters" && (previous.text == "(" || found.text == ":")) {
      diagnostic.addHelp(fmt::format("write {}", getRuleDescriptions().at("templateParameter")));
    } else if (found.kind == TokenKind::Name) {
      auto words = error.expectedTokens;
      if (error.enclosingRule == "transition") words.insert(words.end(), {"when", "from", "late"});
      diagnostic.suggestSpelling(found.text, words);
    }
    if (std::ranges::contains(error.startingRules, "option"))
      diagnostic.addFallbackHelp("the options are " + formatQuotedList(error.expectedTokens, "and"));
  }

  const Tokens& tokens_;
  DiagnosticEngine& diagnostics_;
  /// Reserved words that were declared as names. Each use causes another parse error, which is suppressed.
  std::set<std::string_view> reservedWordsAsNames_;
};

}  // namespace

void reportParseErrors(const std::vector<ParseError>& errors, const Tokens& tokens, DiagnosticEngine& diagnostics) {
  ParseErrorReporter errorReporter(tokens, diagnostics);
  for (const auto& error : errors) errorReporter.reportError(error);
}

}  // namespace protoreach::syntax
