#include "compiler/syntax/parser/parser.h"

#include <ProtocolParser.h>

#include <memory>
#include <optional>

#include "compiler/diagnostics/limits.h"
#include "compiler/syntax/parser/error_recovery.h"
#include "compiler/syntax/parser/precedence.h"

namespace protoreach::syntax {
namespace {

using Rules = grammar::ProtocolParser;

/// Throws `NestingLimitExceeded` before deep nesting overflows the stack.
class DepthLimitedParser : public grammar::ProtocolParser {
 public:
  DepthLimitedParser(antlr4::TokenStream* stream, const Tokens& tokens) : ProtocolParser(stream), tokens_(tokens) {}

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) override {
    while (!ruleStack_.empty() && ruleStack_.back() != context->parent) ruleStack_.pop_back();
    ruleStack_.push_back(context);
    if (ruleStack_.size() > maxRulesPerLevel * limits::maxDepth)
      throw NestingLimitExceeded(tokens_[getCurrentToken()->getTokenIndex()].span);
    ProtocolParser::enterRule(context, state, rule);
  }

 private:
  /// The maximum number of nested grammar rules for one level of the syntax tree.
  static constexpr std::size_t maxRulesPerLevel = 3;

  const Tokens& tokens_;
  std::vector<const antlr4::tree::ParseTree*> ruleStack_;
};

/// Returns the node kind of a `rule` that always yields the same kind, or nullopt.
std::optional<Kind> getFixedNodeKind(std::size_t rule) {
  switch (rule) {
    case Rules::RuleFile: return Kind::File;
    case Rules::RuleHeader: return Kind::Header;
    case Rules::RuleImportDecl: return Kind::Import;
    case Rules::RuleConstDecl: return Kind::Const;
    case Rules::RuleAssertion: return Kind::Assert;
    case Rules::RuleTypeDecl: return Kind::TypeAlias;
    case Rules::RuleEnumDecl: return Kind::Enum;
    case Rules::RuleRecordDecl: return Kind::Record;
    case Rules::RuleFunDecl: return Kind::Fun;
    case Rules::RuleMessageDecl: return Kind::Messages;
    case Rules::RuleEventDecl: return Kind::Events;
    case Rules::RuleFaultDecl: return Kind::Fault;
    case Rules::RuleChannelDecl: return Kind::Channel;
    case Rules::RuleEntityDecl: return Kind::Entity;
    case Rules::RuleServiceDecl: return Kind::Service;
    case Rules::RuleProperty: return Kind::Property;
    case Rules::RuleTemporalDecl: return Kind::Temporal;
    case Rules::RuleFairnessDecl: return Kind::Fairness;
    case Rules::RuleConstraintDecl: return Kind::Constraint;
    case Rules::RuleConfigurationDecl: return Kind::Configuration;
    case Rules::RuleSetting: return Kind::Setting;
    case Rules::RuleExpectation: return Kind::Expectation;
    case Rules::RuleTemplateDecl: return Kind::Template;
    case Rules::RuleMediumDecl: return Kind::Medium;
    case Rules::RuleUseDecl: return Kind::Use;
    case Rules::RuleTemplateParameter: return Kind::TemplateParameter;
    case Rules::RuleNames:
    case Rules::RuleVariants:
    case Rules::RuleStateNames: return Kind::Names;
    case Rules::RuleSignature: return Kind::Signature;
    case Rules::RuleTemplateParameters:
    case Rules::RuleParameters: return Kind::Parameters;
    case Rules::RuleField: return Kind::Field;
    case Rules::RuleAnnotation: return Kind::Annotation;
    case Rules::RuleInitializer: return Kind::Initializer;
    case Rules::RuleOption: return Kind::Option;
    case Rules::RuleArrayType: return Kind::ArrayType;
    case Rules::RuleSetType: return Kind::SetType;
    case Rules::RuleSeqType: return Kind::SeqType;
    case Rules::RuleSymmetricType: return Kind::SymmetricType;
    case Rules::RuleTemplateBody:
    case Rules::RuleBody: return Kind::Body;
    case Rules::RuleVarDecl: return Kind::Var;
    case Rules::RuleInitialChoice: return Kind::InitialChoice;
    case Rules::RuleTimerDecl: return Kind::Timers;
    case Rules::RuleTimer: return Kind::Timer;
    case Rules::RuleTimerRef: return Kind::TimerRef;
    case Rules::RuleActionDecl: return Kind::Action;
    case Rules::RuleStateDecl: return Kind::State;
    case Rules::RuleStatesDecl: return Kind::States;
    case Rules::RuleClauses: return Kind::Clauses;
    case Rules::RuleElseTransition:
    case Rules::RuleTransition: return Kind::Transition;
    case Rules::RuleIgnoreOrDeferClause: return Kind::IgnoreOrDeferClause;
    case Rules::RuleBinders: return Kind::Binders;
    case Rules::RuleBinder: return Kind::Binder;
    case Rules::RuleGuard: return Kind::Guard;
    case Rules::RuleTarget: return Kind::Target;
    case Rules::RuleSend: return Kind::Send;
    case Rules::RuleReceive: return Kind::Receive;
    case Rules::RuleReceiver:
    case Rules::RuleSender: return Kind::Peer;
    case Rules::RuleEventAtom:
    case Rules::RuleInteract: return Kind::Interact;
    case Rules::RuleTau: return Kind::Tau;
    case Rules::RuleTimeout: return Kind::Timeout;
    case Rules::RuleFaultTrigger: return Kind::FaultTrigger;
    case Rules::RuleBlock: return Kind::Block;
    case Rules::RuleLetStatement: return Kind::Let;
    case Rules::RuleFlushStatement: return Kind::Flush;
    case Rules::RuleGotoStatement: return Kind::Goto;
    case Rules::RuleCutStatement: return Kind::Cut;
    case Rules::RuleIfStatement: return Kind::If;
    case Rules::RuleForStatement: return Kind::For;
    case Rules::RuleStartStatement: return Kind::Start;
    case Rules::RuleStopStatement: return Kind::Stop;
    case Rules::RuleReturnStatement: return Kind::Return;
    case Rules::RuleParenthesized: return Kind::Parenthesized;
    case Rules::RuleTemplateArguments:
    case Rules::RuleArguments: return Kind::Arguments;
    default: return std::nullopt;
  }
}

/// Returns the node kind of `rule` with `children`, or nullopt if the rule yields no node of its own.
std::optional<Kind> getNodeKind(std::size_t rule, const std::vector<Node>& children) {
  const auto& first = children.front().text;
  switch (rule) {
    case Rules::RuleDomain:
    case Rules::RuleType: return children.size() > 1 ? std::optional(Kind::OptionalType) : std::nullopt;
    case Rules::RuleVariant: return children.size() > 1 ? std::optional(Kind::Signature) : std::nullopt;
    case Rules::RuleFamilyIndex:
    case Rules::RuleArgument: return children.size() > 1 ? std::optional(Kind::NamedArgument) : std::nullopt;
    case Rules::RuleAssignmentOrCall: return children.size() > 1 ? std::optional(Kind::Assign) : std::nullopt;
    case Rules::RuleSelector:
      if (first == "'") return Kind::Primed;
      return first == "[" ? Kind::Index : Kind::Member;
    case Rules::RulePrefix:
      if (first == "if") return Kind::Conditional;
      if (first == "let") return Kind::LetExpr;
      return first == "forall" || first == "exists" ? Kind::Quantifier : Kind::Unary;
    default: return getFixedNodeKind(rule);
  }
}

Node makeLeaf(const Token& token, std::size_t rule) {
  auto kind = Kind::Token;
  if (token.kind == TokenKind::Integer) kind = Kind::Integer;
  if (token.kind == TokenKind::String) kind = Kind::String;
  if (rule == Rules::RuleName || rule == Rules::RuleMediumName) kind = Kind::Name;
  if (rule == Rules::RuleWord || rule == Rules::RuleIntType) kind = Kind::BuiltInName;
  return {.kind = kind, .hasError = token.isSynthesized, .span = token.span, .text = std::string(token.text)};
}

/// Converts ANTLR's parse tree to `Node`s.
class TreeBuilder {
 public:
  TreeBuilder(const Tokens& tokens, const PanicModeRecovery& recovery, DiagnosticEngine& diagnostics)
      : tokens_(tokens), recovery_(recovery), diagnostics_(diagnostics) {}

  /// Appends the node for `context` to `output`, or its children if the rule only selects among other rules.
  void buildNode(const antlr4::ParserRuleContext& context, std::vector<Node>& output) {
    auto children = buildChildren(context);
    if (children.empty()) return;
    const auto start = output.size();
    appendRuleNode(context.getRuleIndex(), std::move(children), output);
    if (context.exception) output[start].hasError = true;
  }

 private:
  std::vector<Node> buildChildren(const antlr4::ParserRuleContext& context) {
    std::vector<Node> children;
    children.reserve(context.children.size());
    for (auto* child : context.children) {
      if (!child->children.empty()) {
        buildNode(*static_cast<antlr4::ParserRuleContext*>(child), children);
      } else if (auto* terminal = dynamic_cast<antlr4::tree::TerminalNode*>(child)) {
        addToken(terminal->getSymbol()->getTokenIndex(), context.getRuleIndex(), children);
      }
    }
    return children;
  }

  void addToken(std::size_t tokenIndex, std::size_t rule, std::vector<Node>& children) {
    const auto& token = tokens_[tokenIndex];
    if (token.kind == TokenKind::End) return;
    if (!recovery_.wasSkipped(tokenIndex)) return children.push_back(makeLeaf(token, rule));
    if (children.empty() || children.back().kind != Kind::Skipped) {
      children.push_back({.kind = Kind::Skipped, .hasError = true, .height = 1, .span = token.span});
    }
    children.back().children.push_back(
        makeLeaf(token, token.kind == TokenKind::Name ? std::size_t{Rules::RuleName} : rule));
    children.back().span.end = token.span.end;
  }

  void appendRuleNode(std::size_t rule, std::vector<Node> children, std::vector<Node>& output) {
    switch (rule) {
      case Rules::RuleExpr:
      case Rules::RuleBound: return output.push_back(applyPrecedence(std::move(children), diagnostics_));
      case Rules::RuleSetLiteral:
        return output.push_back(makeCollectionNode(Kind::SetLiteral, std::move(children), diagnostics_));
      case Rules::RuleListLiteral:
        return output.push_back(makeCollectionNode(Kind::ListLiteral, std::move(children), diagnostics_));
      case Rules::RuleOperand:
      case Rules::RuleAssignmentOrCall: children = applyPostfixOperators(std::move(children)); break;
      case Rules::RuleQualifiedName:
        if (children.size() > 1) children = {makeQualifiedName(std::move(children))};
        break;
      case Rules::RuleRelation:
        if (children.size() > 1) children = {mergeGreaterEqual(children[0].span, children[1].span)};
        break;
      default: break;
    }
    if (const auto kind = getNodeKind(rule, children)) return output.push_back(makeNode(*kind, std::move(children)));
    std::ranges::move(children, std::back_inserter(output));
  }

  static Node makeQualifiedName(std::vector<Node> parts) {
    auto name = makeNode(Kind::Name, std::move(parts));
    for (const auto& part : name.children) name.text += part.text;
    return name;
  }

  Node mergeGreaterEqual(Span greater, Span equal) {
    Node merged{
        .kind = Kind::Token, .hasError = greater.end != equal.begin, .span = joinSpans(greater, equal), .text = ">="};
    if (merged.hasError)
      diagnostics_.report(Code::Syntax, merged.span, "`>=` is written without a gap").setFix(merged.span, ">=");
    return merged;
  }

  const Tokens& tokens_;
  const PanicModeRecovery& recovery_;
  DiagnosticEngine& diagnostics_;
};

}  // namespace

ParserResult parseTokens(const Tokens& tokens, StartRule start, DiagnosticEngine& diagnostics) {
  std::vector<std::unique_ptr<antlr4::Token>> antlrTokens;
  antlrTokens.reserve(tokens.size());
  for (const auto& token : tokens) antlrTokens.push_back(std::make_unique<antlr4::CommonToken>(token.type));
  antlr4::ListTokenSource source(std::move(antlrTokens));
  antlr4::BufferedTokenStream stream(&source);
  stream.fill();

  DepthLimitedParser parser(&stream, tokens);
  const auto recovery = std::make_shared<PanicModeRecovery>(tokens);
  parser.setErrorHandler(recovery);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
  const auto* context =
      start == StartRule::File ? static_cast<antlr4::ParserRuleContext*>(parser.file()) : parser.expr();

  std::vector<Node> roots;
  TreeBuilder(tokens, *recovery, diagnostics).buildNode(*context, roots);
  ParserResult result{
      .root = roots.empty() ? Node{.kind = Kind::File, .span = tokens.back().span} : std::move(roots[0]),
      .errors = recovery->getErrors()};
  if (result.errors.empty() && stream.index() + 1 < tokens.size())
    result.errors.push_back({.tokenIndex = stream.index()});
  return result;
}

}  // namespace protoreach::syntax
