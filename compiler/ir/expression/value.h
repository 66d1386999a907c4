#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace protoreach::ir {

/// The operations of expressions, with their operands in brackets. All are total, so an expression can be evaluated in
/// states where its result is unused.
enum class Op : std::uint8_t {
  Variable,  ///< [id]: reads a state variable
  Flags,     ///< [word]: reads 64 state flags, which earlier kernels have set
  Assume,    ///< [a]: a, with a narrower interval; the result must be unused wherever a lies outside it
  Add,       ///< arithmetic wraps around at 64 bits
  Subtract,
  Multiply,
  Divide,  ///< floor division; the result is unspecified for a divisor of 0
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,   ///< by the low six bits of the amount
  ShiftRight,  ///< logical shift
  Min,
  Max,
  CountBits,
  Lookup,  ///< [index]: an element of `ExpressionPool::getTableData`; unspecified if the index is out of range
  Select,  ///< [condition, true value, false value]
  // loop.h builds and decodes these.
  ReadVariable,  ///< [id, list of the variables that it may be]: reads the state variable with a computed id
  LoadScratch,   ///< [address, version]: reads a word of scratch memory; the version is a `Loop` or a `LoopIndex`
  LoopIndex,     ///< [level]: the number of completed iterations of the enclosing `Loop` or `Store` at that level
  LoopVariable,  ///< [level, index]: a loop-carried variable at the start of an iteration
  LoopResult,    ///< [loop, index]: the same after the last iteration
  List,          ///< [first element, rest or 0]; like `Loop` and `Store`, it has no integer value
  Loop,
  Store,
  // The remaining operations are boolean. As integers, their results are 0 and 1.
  Equal,
  Less,
  Not,
  And,
  Or,
  AddOverflows,
  SubtractOverflows,
  MultiplyOverflows,
};

[[nodiscard]] constexpr bool isBooleanOp(Op op) { return op >= Op::Equal; }
[[nodiscard]] int getArity(Op op);

struct Interval {
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();

  bool operator==(const Interval&) const = default;
  /// Returns `high - low`, which cannot overflow.
  [[nodiscard]] std::uint64_t getSpan() const {
    return static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  }
};

class ExpressionPool;
struct Node;

/// A 64-bit constant, or a node of an `ExpressionPool`. Nodes are hash-consed, so `==` is structural equality.
class Value {
 public:
  Value(std::int64_t constant = 0) : constant_(constant) {}
  [[nodiscard]] static Value fromNode(const Node* node) {
    Value value;
    value.node_ = node;
    return value;
  }

  [[nodiscard]] const Node* getNode() const { return node_; }
  [[nodiscard]] bool isConstant() const { return node_ == nullptr; }
  [[nodiscard]] std::int64_t getConstant() const { return constant_; }
  [[nodiscard]] bool isFalse() const { return isConstant() && constant_ == 0; }
  [[nodiscard]] bool isTrue() const { return isConstant() && constant_ != 0; }
  [[nodiscard]] bool is(Op op) const;
  [[nodiscard]] Value getOperand(std::size_t index) const;
  [[nodiscard]] Interval getInterval() const;
  [[nodiscard]] std::int64_t getMin() const { return getInterval().low; }
  [[nodiscard]] std::int64_t getMax() const { return getInterval().high; }

  bool operator==(const Value&) const = default;

 private:
  const Node* node_ = nullptr;
  std::int64_t constant_ = 0;
};

struct Node {
  Op op = Op::Variable;
  /// Has the bit `1 << level` for each enclosing loop whose iteration the node depends on.
  std::uint16_t loopLevels = 0;
  /// The index in `ExpressionPool::getNodes`.
  std::uint32_t id = 0;
  std::array<Value, 3> operands;
  Interval interval;
  ExpressionPool* pool = nullptr;
};

/// Whether an analysis may assume only that `node` reads its operands, and must neither rebuild it nor evaluate it
/// elsewhere.
[[nodiscard]] inline bool isOpaque(const Node& node) {
  return node.loopLevels != 0 || (node.op >= Op::ReadVariable && node.op <= Op::Store);
}

/// `variable` must be an `Op::Variable` node.
[[nodiscard]] inline std::uint32_t getVariableId(Value variable) {
  return static_cast<std::uint32_t>(variable.getNode()->operands[0].getConstant());
}

inline bool Value::is(Op op) const { return node_ != nullptr && node_->op == op; }
inline Value Value::getOperand(std::size_t index) const { return node_->operands[index]; }
inline Interval Value::getInterval() const {
  return node_ != nullptr ? node_->interval : Interval{constant_, constant_};
}

// These functions build expressions. They fold constants, and results that the operands' intervals determine.

[[nodiscard]] Value operator!(Value a);
[[nodiscard]] Value operator&&(Value a, Value b);
[[nodiscard]] Value operator||(Value a, Value b);
[[nodiscard]] Value equal(Value a, Value b);
[[nodiscard]] Value less(Value a, Value b);
[[nodiscard]] Value isWithin(Value a, Interval interval);
[[nodiscard]] Value select(Value condition, Value trueValue, Value falseValue);
[[nodiscard]] Value assume(Value a, Interval interval);

[[nodiscard]] Value operator+(Value a, Value b);
[[nodiscard]] Value operator-(Value a, Value b);
[[nodiscard]] Value operator*(Value a, Value b);
/// Floor division.
[[nodiscard]] Value operator/(Value a, Value b);
/// The result has the sign of `b`.
[[nodiscard]] Value operator%(Value a, Value b);
[[nodiscard]] Value min(Value a, Value b);
[[nodiscard]] Value max(Value a, Value b);
/// Whether the result of `op`, which is `Add`, `Subtract`, `Multiply` or `Divide`, overflows 64 bits.
[[nodiscard]] Value overflows(Op op, Value a, Value b);

[[nodiscard]] Value operator&(Value a, Value b);
[[nodiscard]] Value operator|(Value a, Value b);
[[nodiscard]] Value operator^(Value a, Value b);
[[nodiscard]] Value operator<<(Value a, Value amount);
[[nodiscard]] Value operator>>(Value a, Value amount);
[[nodiscard]] Value countBits(Value a);

/// Returns the mask of the low `count` bits. `count` is at most 63.
[[nodiscard]] constexpr std::int64_t getLowBitMask(std::uint64_t count) {
  return static_cast<std::int64_t>((std::uint64_t{1} << count) - 1);
}

}  // namespace protoreach::ir
