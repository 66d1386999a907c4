#include "compiler/ir/expression/expression_pool.h"

namespace protoreach::ir {

Value rebuildNode(const Node& node, const std::array<Value, 3>& operands) {
  const auto [a, b, c] = operands;
  switch (node.op) {
    case Op::ReadVariable:
    case Op::LoadScratch:
    case Op::LoopIndex:
    case Op::LoopVariable:
    case Op::LoopResult:
    case Op::List:
    case Op::Loop:
    case Op::Store: throw std::logic_error("an opaque node cannot be rebuilt");
    case Op::Variable:
    case Op::Flags: break;
    case Op::Assume: return assume(a, node.interval);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::BitAnd: return a & b;
    case Op::BitOr: return a | b;
    case Op::BitXor: return a ^ b;
    case Op::ShiftLeft: return a << b;
    case Op::ShiftRight: return a >> b;
    case Op::Min: return min(a, b);
    case Op::Max: return max(a, b);
    case Op::CountBits: return countBits(a);
    case Op::Lookup: return node.pool->lookUp({.range = node.interval}, a);
    case Op::Select: return select(a, b, c);
    case Op::Equal: return equal(a, b);
    case Op::Less: return less(a, b);
    case Op::Not: return !a;
    case Op::And: return a && b;
    case Op::Or: return a || b;
    case Op::AddOverflows: return overflows(Op::Add, a, b);
    case Op::SubtractOverflows: return overflows(Op::Subtract, a, b);
    case Op::MultiplyOverflows: return overflows(Op::Multiply, a, b);
  }
  return Value::fromNode(&node);
}

}  // namespace protoreach::ir
