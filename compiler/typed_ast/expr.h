#pragma once

#include <cstdint>
#include <vector>

#include "runtime/source/source.h"
#include "runtime/types/type.h"
#include "runtime/types/value.h"

namespace protoreach::model {

/// Brackets list the operands, in evaluation order. Where a non-optional type is needed, the type checker wraps an
/// optional operand in `Unwrap`; a `T` converts to `T?` without a node. Elements of arrays and sequences are not
/// unwrapped: a `none` element fails when the whole value is checked against a non-optional element type.
enum class ExprKind : std::uint8_t {
  Literal,        ///< `value`; also a constant, an enum member, or a scalar type used as a set
  Local,          ///< the local `id`
  Self,           ///< the index of the running instance
  Variable,       ///< variable `id` of `machine`; of the instance [index] in a property, else of the running one
  InState,        ///< whether `machine` is in state `id`; the instance is chosen as for `Variable`
  Queued,         ///< `queued()`
  QueuedMessage,  ///< `queued(m)` for the message `id`; with patterns, [a `Local` for each field..., condition]
  Running,        ///< whether timer `id` of `machine` runs, as an array for a timer array; instance as for `Variable`
  Unwrap,         ///< [optional]; fails on `none`
  Not,
  Negate,
  And,
  Or,
  Implies,
  Equal,  ///< for any two comparable values, including optional ones
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Min,
  Max,
  Union,
  Difference,
  Intersection,
  Concat,
  Size,                ///< [set or sequence]
  Append,              ///< [sequence, element]
  Take,                ///< [sequence, count]
  Drop,                ///< [sequence, count]
  If,                  ///< [condition, then, else]
  Index,               ///< [array or sequence, index]
  Field,               ///< [record]; the field `id`
  Call,                ///< [arguments...] of the function `id`
  Range,               ///< [low, high]; only as a domain, which is a range (also for a scalar type) or any set
  In,                  ///< [scalar, domain]
  Forall,              ///< [domain, body] with the local `id`; several binders nest
  Exists,              ///< as `Forall`
  SetLiteral,          ///< [members...]
  SetComprehension,    ///< [domain, condition] with the local `id`
  SeqLiteral,          ///< [elements...]
  ArrayLiteral,        ///< [elements...], one for each value of `type->index`
  ArrayComprehension,  ///< [element] with the local `id`, which iterates over `type->index`
  Let,                 ///< [value, body] with the local `id`
  Sum,                 ///< [domain, term] with the local `id`
  SetImage,            ///< [domain, condition, member] with the local `id`
  Least,               ///< [set]; fails if it is empty
  Greatest,            ///< as `Least`
  RecordLiteral,       ///< [fields...] in declaration order, each checked against its type
};

/// A type-checked expression. `ExprKind` documents which members each kind uses.
struct Expr {
  ExprKind kind = ExprKind::Literal;
  /// Arithmetic yields `int`, so this may be a set or sequence of `int`.
  TypeRef type;
  Span span;
  std::vector<Expr> operands;
  Value value;
  Id id = 0;
  Id machine = 0;
};

/// `name in domain`. The domain is symmetric if the local's type is.
struct Binder {
  Id local = 0;
  Expr domain;
};

}  // namespace protoreach::model
