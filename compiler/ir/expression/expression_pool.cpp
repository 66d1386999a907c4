#include "compiler/ir/expression/expression_pool.h"

#include <algorithm>
#include "runtime/support/hash.h"

namespace protoreach::ir {
namespace {

std::uint32_t hashNode(Op op, const std::array<Value, 3>& operands, Interval interval) {
  std::uint64_t hash =
      static_cast<std::uint64_t>(op) + interval.getSpan() + (static_cast<std::uint64_t>(interval.low) << 8U);
  for (const Value& operand : operands) {
    hash *= goldenRatioMultiplier;
    hash ^= hash >> 32U;
    hash += operand.isConstant() ? ~static_cast<std::uint64_t>(operand.getConstant()) : operand.getNode()->id;
  }
  return static_cast<std::uint32_t>(hash * goldenRatioMultiplier >> 32U);
}

std::uint16_t computeLoopLevels(Op op, const std::array<Value, 3>& operands) {
  unsigned levels = 0;
  for (const Value& operand : operands) levels |= operand.isConstant() ? 0 : operand.getNode()->loopLevels;
  if (op == Op::LoopIndex || op == Op::LoopVariable) levels |= 1U << operands[0].getConstant();
  if (op == Op::Loop || op == Op::Store) levels &= ~(1U << operands[0].getConstant());
  return static_cast<std::uint16_t>(levels);
}

}  // namespace

int getArity(Op op) {
  switch (op) {
    case Op::Variable:
    case Op::Flags:
    case Op::Assume:
    case Op::CountBits:
    case Op::Lookup:
    case Op::Not: return 1;
    case Op::Select: return 3;
    default: return 2;
  }
}

void ExpressionPool::growTable() {
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
    if (slot.number == 0) continue;
    std::size_t index = slot.hash;
    while (slots_[index & (slots_.size() - 1)].number != 0) ++index;
    slots_[index & (slots_.size() - 1)] = slot;
  }
}

Value ExpressionPool::intern(Op op, const std::array<Value, 3>& operands, Interval interval) {
  constexpr std::uint64_t newNodeCost = 8;
  if (2 * nodes_.size() >= slots_.size()) growTable();
  const std::uint32_t hash = hashNode(op, operands, interval);
  for (std::size_t index = hash;; ++index) {
    Slot& slot = slots_[index & (slots_.size() - 1)];
    if (slot.number == 0) {
      chargeBudget(newNodeCost);
      const auto id = static_cast<std::uint32_t>(nodes_.size());
      slot = {hash, id + 1};
      return Value::fromNode(&nodes_.emplace_back(op, computeLoopLevels(op, operands), id, operands, interval, this));
    }
    if (slot.hash != hash) continue;
    const Node& node = nodes_[slot.number - 1];
    if (node.op != op || node.operands != operands || node.interval != interval) continue;
    chargeBudget(1);
    return Value::fromNode(&node);
  }
}

ConstantTable ExpressionPool::addTable(std::span<const std::int32_t> elements) {
  const auto [low, high] = std::ranges::minmax(elements);
  const ConstantTable table{std::ssize(tableData_), {low, high}};
  if (low != high) tableData_.append_range(elements);
  return table;
}

Value ExpressionPool::lookUp(const ConstantTable& table, Value index) {
  if (table.range.low == table.range.high) return table.range.low;
  const Value position = index + table.offset;
  if (!position.isConstant()) return intern(Op::Lookup, {position}, table.range);
  const auto element = static_cast<std::uint64_t>(position.getConstant());
  return element < tableData_.size() ? tableData_[element] : table.range.low;
}

Value createNode(Op op, Interval interval, Value a, Value b, Value c) {
  if (interval.low == interval.high) return interval.low;
  const std::array operands{a, b, c};
  return std::ranges::find(operands, false, &Value::isConstant)->getNode()->pool->intern(op, operands, interval);
}

}  // namespace protoreach::ir
