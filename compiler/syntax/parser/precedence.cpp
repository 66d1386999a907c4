#include "compiler/syntax/parser/precedence.h"

#include <algorithm>
#include <utility>

#include "compiler/diagnostics/limits.h"

namespace protoreach::syntax {
namespace {

/// From lowest to highest.
enum class Precedence : std::uint8_t { None, Implies, Or, And, Not, Comparison, Sum, Product, Negation };

Precedence getNextPrecedence(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

Precedence getPrecedence(const Node& infix) {
  const auto& text = infix.text;
  if (text == ".." || text == "until" || text == "leadsto" || text == "within") return Precedence::None;
  if (text == "implies") return Precedence::Implies;
  if (text == "or") return Precedence::Or;
  if (text == "and") return Precedence::And;
  if (text == "+" || text == "-") return Precedence::Sum;
  if (text == "*" || text == "/" || text == "%" || text == "&") return Precedence::Product;
  return Precedence::Comparison;
}

/// Precedence climbing. If a syntax error truncated `terms`, the last nodes lack their last operand.
class PrecedenceParser {
 public:
  PrecedenceParser(std::vector<Node> terms, DiagnosticEngine& diagnostics)
      : terms_(std::move(terms)), diagnostics_(diagnostics) {}

  Node parseAll() {
    auto result = parseOperators(Precedence::Implies);
    for (bool hasTemporalOperator = false; nextIndex_ < terms_.size();) {
      const Node& infix = terms_[nextIndex_];
      const bool isChained = infix.text != ".." && infix.text != "within" && std::exchange(hasTemporalOperator, true);
      if (isChained) {
        diagnostics_.report(Code::Syntax, infix.span, "`until` and `leadsto` do not chain").addHelp("add parentheses");
      }
      result = parseInfix(infix.text == ".." ? Kind::Range : Kind::Binary, std::move(result), Precedence::Implies);
      result.hasError |= isChained;
    }
    return result;
  }

 private:
  Node parseOperators(Precedence minPrecedence) {
    if (++depth_ > limits::maxDepth) throw NestingLimitExceeded(terms_[nextIndex_].span);
    auto left = parseOperand();
    for (bool isComparison = false; nextIndex_ < terms_.size() && getPrecedence(terms_[nextIndex_]) >= minPrecedence;) {
      const auto precedence = getPrecedence(terms_[nextIndex_]);
      const bool isChained = std::exchange(isComparison, precedence == Precedence::Comparison) && isComparison;
      if (isChained) {
        diagnostics_.report(Code::Syntax, terms_[nextIndex_].span, "comparisons do not chain")
            .addHelp("join them with `and`, or add parentheses");
      }
      left = parseInfix(Kind::Binary, std::move(left),
                        precedence == Precedence::Implies ? precedence : getNextPrecedence(precedence));
      left.hasError |= isChained;
    }
    --depth_;
    return left;
  }

  Node parseInfix(Kind kind, Node left, Precedence rightPrecedence) {
    std::vector<Node> children;
    children.reserve(3);
    children.push_back(std::move(left));
    children.push_back(std::move(terms_[nextIndex_++]));
    const bool takesDomain = children.back().text == "in";
    if (nextIndex_ < terms_.size()) children.push_back(parseOperators(rightPrecedence));
    if (takesDomain && nextIndex_ < terms_.size() && terms_[nextIndex_].text == "..") {
      children.back() = parseInfix(Kind::Range, std::move(children.back()), rightPrecedence);
    }
    return makeNode(kind, std::move(children));
  }

  Node parseOperand() {
    auto node = std::move(terms_[nextIndex_++]);
    const bool isPrefix = node.kind == Kind::Unary || node.kind == Kind::Conditional || node.kind == Kind::Quantifier ||
                          node.kind == Kind::LetExpr;
    if (!isPrefix || nextIndex_ == terms_.size()) return node;
    auto precedence = Precedence::Implies;
    if (node.kind == Kind::Unary) precedence = node.getKeyword() == "-" ? Precedence::Negation : Precedence::Not;
    node.children.push_back(parseOperators(precedence));
    return makeNode(node.kind, std::move(node.children));
  }

  std::vector<Node> terms_;
  DiagnosticEngine& diagnostics_;
  std::size_t nextIndex_ = 0;
  std::uint32_t depth_ = 0;
};

}  // namespace

Node makeNode(Kind kind, std::vector<Node> children) {
  Node node{.kind = kind, .span = joinSpans(children.front().span, children.back().span)};
  for (const auto& child : children) {
    node.hasError |= child.hasError;
    node.height = std::max(node.height, static_cast<std::uint16_t>(child.height + 1));
  }
  if (node.height > limits::maxDepth) throw NestingLimitExceeded(node.span);
  node.children = std::move(children);
  return node;
}

Node applyPrecedence(std::vector<Node> terms, DiagnosticEngine& diagnostics) {
  return PrecedenceParser(std::move(terms), diagnostics).parseAll();
}

std::vector<Node> applyPostfixOperators(std::vector<Node> nodes) {
  auto& operand = nodes.front();
  auto suffix = nodes.begin() + 1;
  for (; suffix != nodes.end() && suffix->kind != Kind::Token; ++suffix) {
    const auto kind = suffix->kind == Kind::Arguments ? Kind::Call : suffix->kind;
    std::vector<Node> children;
    if (kind == Kind::Call) {
      children.push_back(std::move(*suffix));
    } else {
      children = std::move(suffix->children);
    }
    children.insert(children.begin(), std::move(operand));
    operand = makeNode(kind, std::move(children));
  }
  nodes.erase(nodes.begin() + 1, suffix);
  return nodes;
}

Node makeCollectionNode(Kind kind, std::vector<Node> children, DiagnosticEngine& diagnostics) {
  if (children.size() > 2 && children[2].text == ":") {
    auto& firstElement = children[1];
    if (firstElement.kind == Kind::Binary && firstElement.getKeyword() == "in" &&
        firstElement.getNamedChild(0).kind == Kind::Name) {
      firstElement.kind = Kind::Binder;
    } else {
      diagnostics.report(Code::Syntax, firstElement.span,
                         "expected a name and its domain before `:`, as in `i in 0..3`");
      firstElement.hasError = true;
    }
  }
  return makeNode(kind, std::move(children));
}

}  // namespace protoreach::syntax
