#include "compiler/lowering/values/column_reader.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <ranges>
#include <utility>

#include "compiler/ir/expression/loop.h"

namespace protoreach::lowering {
namespace {

using ir::Interval;
using ir::Op;
using ir::Value;

Interval computeHull(const std::vector<Value>& column) {
  return {std::ranges::min(column | std::views::transform(&Value::getMin)),
          std::ranges::max(column | std::views::transform(&Value::getMax))};
}

std::vector<Value> mapColumn(const std::vector<Value>& column, const auto& function) {
  return {std::from_range, column | std::views::transform(function)};
}

ColumnReader makeConstantReader(ir::ExpressionPool& pool, const std::vector<Value>& column) {
  const Interval hull = computeHull(column);
  if (!std::in_range<std::int32_t>(hull.low) || !std::in_range<std::int32_t>(hull.high)) {
    constexpr int lowBitCount = std::numeric_limits<std::int32_t>::digits;
    const auto readLow =
        makeColumnReader(pool, mapColumn(column, [](Value value) { return value & ir::getLowBitMask(lowBitCount); }));
    const auto readHigh = makeColumnReader(pool, mapColumn(column, [](Value value) { return value >> lowBitCount; }));
    return [=](Value index) { return (readHigh(index) << lowBitCount) | readLow(index); };
  }
  const std::int64_t step = column[1].getConstant() - column[0].getConstant();
  const auto hasOtherStep = [step](Value a, Value b) { return b.getConstant() - a.getConstant() != step; };
  if (std::ranges::adjacent_find(column, hasOtherStep) == column.end())
    return [step, first = column[0]](Value index) { return index * step + first; };
  std::vector<std::int32_t> elements;
  elements.reserve(column.size());
  for (const Value value : column) elements.push_back(static_cast<std::int32_t>(value.getConstant()));
  return [&pool, table = pool.addTable(elements)](Value index) { return pool.lookUp(table, index); };
}

ColumnReader makeVariableReader(ir::ExpressionPool& pool, const std::vector<Value>& column) {
  return [&pool, hull = computeHull(column), variables = ir::createList(pool, column),
          readId = makeColumnReader(pool, mapColumn(column, [](Value variable) { return variable.getOperand(0); }))](
             Value index) { return pool.intern(Op::ReadVariable, {readId(index), variables}, hull); };
}

ColumnReader makeSelectingReader(std::shared_ptr<const std::vector<Value>> column) {
  return [column = std::move(column)](Value index) {
    Value result = (*column)[index.getMin()];
    for (std::int64_t other = index.getMin() + 1; other <= index.getMax(); ++other)
      result = select(equal(index, other), (*column)[other], result);
    return result;
  };
}

/// Anti-unification: values with the same operation are read by applying it to reads of their operands.
ColumnReader makeReaderWithin(ir::ExpressionPool& pool, std::vector<Value> values, int maxDepth) {
  const Value first = values.front();
  if (std::ranges::all_of(values, [first](Value value) { return value == first; }))
    return [first](Value) { return first; };
  pool.chargeBudget(values.size() / 4);
  const auto column = std::make_shared<const std::vector<Value>>(std::move(values));
  const auto hasSameOperation = [first](Value value) {
    return !first.isConstant() && value.is(first.getNode()->op) && !isOpaque(*value.getNode());
  };
  const Interval hull = computeHull(*column);
  ColumnReader read;
  if (std::ranges::all_of(*column, &Value::isConstant)) {
    read = makeConstantReader(pool, *column);
  } else if (maxDepth == 0 || first.is(Op::Flags) || !std::ranges::all_of(*column, hasSameOperation)) {
    read = makeSelectingReader(column);
  } else if (first.is(Op::Variable)) {
    read = makeVariableReader(pool, *column);
  } else {
    std::array<ColumnReader, 3> readOperands;
    for (std::size_t operand = 0; operand < readOperands.size(); ++operand) {
      const auto getOperand = [operand](Value value) { return value.getOperand(operand); };
      readOperands[operand] = makeReaderWithin(pool, mapColumn(*column, getOperand), maxDepth - 1);
    }
    ir::Node pattern = *first.getNode();
    pattern.interval = hull;
    read = [=](Value index) {
      return rebuildNode(pattern, {readOperands[0](index), readOperands[1](index), readOperands[2](index)});
    };
  }
  return [=](Value index) {
    index = assume(index, {0, std::ssize(*column) - 1});
    return index.isConstant() ? (*column)[index.getConstant()] : assume(read(index), hull);
  };
}

}  // namespace

ColumnReader makeColumnReader(ir::ExpressionPool& pool, std::vector<Value> column) {
  // Decoding an optional value with an offset takes this many operations and a variable.
  constexpr int maxDepth = 5;
  return makeReaderWithin(pool, std::move(column), maxDepth);
}

}  // namespace protoreach::lowering
