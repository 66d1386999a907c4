#include "compiler/format/layout.h"

#include <algorithm>

namespace protoreach::format {
namespace {

using syntax::Kind;
using syntax::Node;
using LineBreak = Separator::LineBreak;

constexpr Separator noSpace{.spaceCount = 0};
constexpr Separator oneSpace{};
/// Indents further than a body, so that a wrapped declaration header is distinct from the body below it.
constexpr Separator continuationBreak{.lineBreak = LineBreak::IfNeeded};
constexpr Separator hangingBreak{.lineBreak = LineBreak::IfNeeded, .indent = indentWidth};

/// The maximum number of statements or clauses on one line.
constexpr std::ptrdiff_t maxItemsPerLine = 3;

bool isOneOf(Kind kind, std::initializer_list<Kind> kinds) { return std::ranges::find(kinds, kind) != kinds.end(); }

bool isLogicalOperator(const Node& node) {
  return node.kind == Kind::Binary &&
         (node.getKeyword() == "and" || node.getKeyword() == "or" || node.getKeyword() == "implies");
}

/// Whether the clause or statement `item` is simple enough to share a line with another.
bool canShareLine(const Node& item) {
  if (item.kind != Kind::Transition) return !isOneOf(item.kind, {Kind::If, Kind::For, Kind::IgnoreOrDeferClause});
  return item.getNamedChild(1).kind == Kind::Target && !item.getNamedChild(2) &&
         !item.getNamedChild(0).findChild(Kind::Arguments);
}

LineBreak chooseItemBreak(const Node& braces) {
  const auto count = std::ranges::distance(braces.getNamedChildren());
  if (count == 0) return LineBreak::Never;
  const bool isShort =
      count == 1 || (count <= maxItemsPerLine && std::ranges::all_of(braces.getNamedChildren(), canShareLine));
  return isShort && braces.kind != Kind::Body ? LineBreak::WithGroup : LineBreak::Always;
}

Separator chooseSeparatorInBraces(const Node& braces, LineBreak lineBreak, const Node& left, const Node& right) {
  if (right.text == "}")
    return {lineBreak, static_cast<std::uint8_t>(left.text == "{" ? 0 : 1), 0, Separator::BlankLine::Never, true};
  if (left.text == "{") return {lineBreak, 1, indentWidth};
  return {lineBreak, static_cast<std::uint8_t>(braces.kind == Kind::Clauses ? 3 : 2), indentWidth,
          Separator::BlankLine::AsWritten};
}

Separator chooseSeparatorInFile(const Node& left, const Node& right) {
  const bool needsBlankLine = left.kind == Kind::Header || left.findChild(Kind::Body) || right.findChild(Kind::Body);
  return {.lineBreak = LineBreak::Always,
          .indent = 0,
          .blankLine = needsBlankLine ? Separator::BlankLine::Always : Separator::BlankLine::AsWritten};
}

bool omitsSpace(const Node& parent, const Node& left, const Node& right) {
  const auto isAny = [](const Node& node, std::string_view symbols) {
    return node.text.size() == 1 && symbols.contains(node.text.front());
  };
  if (isAny(left, "([.!?@") || isAny(right, "[]),.:?'")) return true;
  if (isOneOf(right.kind, {Kind::Parameters, Kind::Arguments, Kind::Annotation})) return true;
  switch (parent.kind) {
    case Kind::Range: return true;
    case Kind::Configuration: return left.text == "{" && right.text == "}";
    case Kind::Unary: return left.text == "-";
    case Kind::SetLiteral: return left.text == "{" || right.text == "}";
    case Kind::ArrayType:
    case Kind::SetType:
    case Kind::SeqType: return left.text != ",";
    default: return false;
  }
}

/// Returns the separator between the children `left` and `right` of `parent`. `groupNode` is the node whose group
/// contains it: `parent` or an ancestor.
Separator chooseSeparator(const Node& groupNode, const Node& parent, const Node& left, const Node& right) {
  if (omitsSpace(parent, left, right)) return noSpace;
  switch (groupNode.kind) {
    case Kind::Enum:
    case Kind::Configuration:
    case Kind::Record:
      if (right.text == "}") return {.lineBreak = LineBreak::WithGroup, .indent = 0, .precedesClosingBrace = true};
      if (left.text == "{" || left.text == ",") return {.lineBreak = LineBreak::WithGroup, .indent = indentWidth};
      break;
    case Kind::Binary:
      if (right.kind != Kind::Token) return oneSpace;
      return isLogicalOperator(groupNode) ? Separator{.lineBreak = LineBreak::WithGroup} : continuationBreak;
    case Kind::Conditional:
      if (right.text == "else") return {.lineBreak = LineBreak::WithGroup};
      return right.text == "then" ? continuationBreak : oneSpace;
    case Kind::Transition:
      if (left.text == ":" || isOneOf(right.kind, {Kind::Guard, Kind::Target})) return continuationBreak;
      break;
    case Kind::Property:
    case Kind::Temporal:
    case Kind::Constraint:
    case Kind::Quantifier:
    case Kind::LetExpr:
    case Kind::SetLiteral:
    case Kind::ListLiteral:
      if (left.text == ":") return hangingBreak;
      break;
    default: break;
  }
  if (left.text == "=") return hangingBreak;
  return left.text == "," || (right.kind == Kind::Token && right.text == "with") ? continuationBreak : oneSpace;
}

/// Whether `child` breaks together with `parent`, and is indented relative to the line of `parent`.
bool joinsParentGroup(const Node& parent, const Node& child) {
  switch (child.kind) {
    case Kind::Body:
    case Kind::Clauses:
    case Kind::Block:
    case Kind::Names:
    case Kind::Initializer: return true;
    case Kind::If:
    case Kind::Conditional: return parent.kind == child.kind && &child == &parent.children.back();
    case Kind::Binary: return isLogicalOperator(parent) && parent.getKeyword() == child.getKeyword();
    default: return false;
  }
}

void appendNode(const Node& node, const Node& groupNode, DocumentBuilder& builder) {
  if (node.children.empty()) return builder.addToken(node);
  const bool isBraced = isOneOf(node.kind, {Kind::Body, Kind::Clauses, Kind::Block});
  const LineBreak itemBreak = isBraced ? chooseItemBreak(node) : LineBreak::Never;
  const Node* left = nullptr;
  for (const Node& child : node.children) {
    if (isSemicolon(child)) continue;
    if (left != nullptr && isBraced) {
      builder.setSeparator(chooseSeparatorInBraces(node, itemBreak, *left, child));
    } else if (left != nullptr) {
      builder.setSeparator(node.kind == Kind::File ? chooseSeparatorInFile(*left, child)
                                                   : chooseSeparator(groupNode, node, *left, child));
    }
    left = &child;
    const bool hasOwnGroup = !child.children.empty() && !joinsParentGroup(node, child);
    if (hasOwnGroup) builder.openGroup();
    appendNode(child, hasOwnGroup ? child : groupNode, builder);
    if (hasOwnGroup) builder.closeGroup();
  }
}

}  // namespace

Document buildDocument(const syntax::Tree& tree, std::string_view text) {
  DocumentBuilder builder(text, tree.comments);
  if (!tree.root.children.empty()) appendNode(tree.root, tree.root, builder);
  return std::move(builder).finish();
}

}  // namespace protoreach::format
