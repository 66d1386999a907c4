#pragma once

#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/source.h"

namespace protoreach::syntax {

/// Each comment lists the node's named children, which are those other than `Token`s. After a syntax error the last
/// ones may be absent.
enum class Kind : std::uint8_t {
  Missing,  ///< the null node, returned for an absent child
  Skipped,  ///< tokens skipped by error recovery, among declarations, members, clauses or statements

  Token,  ///< a keyword or punctuation
  Name,   ///< a leaf; or a qualified name, which has both its whole `text` and its parts as children
  Integer,
  String,
  BuiltInName,  ///< `true`, `false`, `none`, `self`, `bool` or `int`

  File,               ///< declarations
  Header,             ///< Name
  Import,             ///< Name... or String
  Const,              ///< Name, Annotation?, Initializer
  Assert,             ///< expression, String?; also a statement
  TypeAlias,          ///< Name, type
  Enum,               ///< Name, Names
  Record,             ///< Name, Field...
  Fun,                ///< Name, Parameters, Annotation, Initializer
  Messages,           ///< Signature...
  Events,             ///< Signature...
  Fault,              ///< Name, expression?
  Channel,            ///< Names, Name, Names, Option...
  Entity,             ///< Name, type or NamedArgument..., Body
  Service,            ///< Name, Body
  Property,           ///< Name, Binders?, expression
  Temporal,           ///< Name, Binders?, expression
  Fairness,           ///< Names?; the level is the second token
  Constraint,         ///< Name, expression
  Configuration,      ///< Name, Setting..., Expectation?
  Setting,            ///< Name, Initializer
  Expectation,        ///< Name, String?
  Template,           ///< Name, Parameters, Body
  Medium,             ///< Name, Parameters?, Option...
  Use,                ///< Name?, Name, Arguments; the arguments are types or expressions
  TemplateParameter,  ///< Name; a parameter of a template or medium
  Names,              ///< Name...; also Integer in a list of states, and Signature in an enum
  Signature,          ///< Name, Parameters?
  Parameters,         ///< Field... or TemplateParameter...
  Field,              ///< Name, Annotation
  Annotation,         ///< type
  Initializer,        ///< expression
  Option,             ///< expression?; or a medium's Name, Arguments?

  // A type is one of these, a Name, a BuiltInName or a Range.
  OptionalType,   ///< type
  ArrayType,      ///< type, type
  SetType,        ///< type
  SeqType,        ///< type, expression
  SymmetricType,  ///< expression

  Body,                 ///< members, or a template's declarations
  Var,                  ///< Name, Annotation, Initializer?, InitialChoice?
  InitialChoice,        ///< expression
  Timers,               ///< Timer...
  Timer,                ///< Name, type?, Initializer?
  TimerRef,             ///< Name, expression...
  Action,               ///< Name, Parameters, Block
  State,                ///< Name or Integer, Guard?, Clauses?
  States,               ///< Names?, Clauses
  Clauses,              ///< Transition and IgnoreOrDeferClause
  Transition,           ///< Binders?, trigger, Guard?, Target?, Block?; after `else`, the trigger is optional
  IgnoreOrDeferClause,  ///< Names?; `ignore`, `defer` or `final defer`
  Binders,              ///< Binder...
  Binder,               ///< Name..., expression or type
  Guard,                ///< expression
  Target,               ///< Name or Integer
  Send,                 ///< Name, Arguments?, Peer?
  Receive,              ///< Name, Arguments?, Peer?
  Peer,                 ///< Name, expression...
  Interact,             ///< Name, Arguments?; also an atom of a formula
  Tau,
  Timeout,       ///< Integer? or TimerRef
  FaultTrigger,  ///< Name

  Block,   ///< statements: the kinds below, Assert, Send, Interact and Call
  Assign,  ///< lvalue, expression
  Let,     ///< Name, Initializer
  Flush,   ///< Name, expression...
  Goto,    ///< Name or Integer
  Cut,
  Return,
  If,     ///< expression, Block, then Block or If for `else`
  For,    ///< Binder, Block
  Start,  ///< TimerRef, Arguments
  Stop,   ///< TimerRef

  // An expression is one of these, a Name, an Integer or a BuiltInName.
  Unary,          ///< expression
  Binary,         ///< expression, expression; `in`, `is`, `until`, `leadsto` and `within` too
  Range,          ///< expression, expression
  Conditional,    ///< expression, expression, expression
  Quantifier,     ///< Binder..., expression
  Call,           ///< expression, Arguments
  LetExpr,        ///< Name, Initializer, expression
  Primed,         ///< expression
  Index,          ///< expression, expression...
  Member,         ///< expression, Name
  Parenthesized,  ///< expression
  SetLiteral,     ///< expression...; or Binder, expression; or expression, Binders, Guard?
  ListLiteral,    ///< expression..., or Binder, expression
  Arguments,      ///< expression or NamedArgument...
  NamedArgument,  ///< Name, expression
};

/// A node of the concrete syntax tree. The leaves are the tokens of the source text, in order.
struct Node {
  Kind kind = Kind::Missing;
  /// Whether the subtree contains a syntax error.
  bool hasError = false;
  /// The height of the subtree; 0 for a leaf.
  std::uint16_t height = 0;
  Span span;
  /// The token's text; empty for an inner node other than a `Name`.
  std::string text;
  std::vector<Node> children;

  explicit operator bool() const { return kind != Kind::Missing; }

  /// Returns the children other than keywords and punctuation.
  [[nodiscard]] auto getNamedChildren() const {
    return children | std::views::filter([](const Node& node) { return node.kind != Kind::Token; });
  }
  [[nodiscard]] auto getChildren(Kind childKind) const {
    return children | std::views::filter([childKind](const Node& node) { return node.kind == childKind; });
  }

  // Each of these returns a `Missing` node if there is no such child.
  [[nodiscard]] const Node& getNamedChild(std::size_t index) const;
  [[nodiscard]] const Node& getLastNamedChild() const;
  [[nodiscard]] const Node& findChild(Kind childKind) const;
  [[nodiscard]] const Node& findToken(std::string_view spelling) const;

  /// Returns the text of the first `Token` child: a declaration's keyword, or an operator.
  [[nodiscard]] const std::string& getKeyword() const { return findChild(Kind::Token).text; }
};

/// The text around a syntax error, for which the tree is unreliable.
struct ErrorRegion {
  Span span;
  /// Whether the region may declare names that are used elsewhere.
  bool mayDeclareNames = false;
};

struct Tree {
  /// A `File`, or `Missing` if the whole text was rejected.
  Node root;
  std::vector<Span> comments;
  std::size_t tokenCount = 0;
  std::vector<ErrorRegion> errorRegions;
};

/// Returns the span from the start of `first` to the end of `last`.
[[nodiscard]] inline Span joinSpans(Span first, Span last) { return {first.file, first.begin, last.end}; }

[[nodiscard]] inline bool containsSpan(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

/// Returns the leaves under `node` that lie within `span`.
[[nodiscard]] std::vector<const Node*> findLeavesInSpan(const Node& node, Span span);

/// Returns the text of the `///` comments that immediately precede `offset`.
[[nodiscard]] std::string getDocCommentBefore(const Tree& tree, std::string_view text, std::uint32_t offset);

/// Returns the value of a `String` node, without quotes and with escapes resolved.
[[nodiscard]] std::string unescapeString(const Node& string);

}  // namespace protoreach::syntax
