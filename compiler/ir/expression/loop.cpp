#include "compiler/ir/expression/loop.h"

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

namespace protoreach::ir {
namespace {

enum class Approximation : bool { Sufficient, Necessary };

/// Returns a condition that does not depend on the loop at `level`, and that is necessary or sufficient for
/// `condition`.
Value approximateInvariant(Value condition, int level, Approximation approximation, int maxDepth = 12) {
  if (condition.isConstant() || condition.getNode()->loopLevels >> level == 0) return condition;
  const bool isNecessary = approximation == Approximation::Necessary;
  if (maxDepth == 0) return isNecessary;
  const auto approximate = [&](std::size_t index, Approximation kind) {
    return approximateInvariant(condition.getOperand(index), level, kind, maxDepth - 1);
  };
  if (condition.is(Op::Not)) return !approximate(0, isNecessary ? Approximation::Sufficient : Approximation::Necessary);
  if (!condition.is(Op::And) && !condition.is(Op::Or)) return isNecessary;
  const Value first = approximate(0, approximation);
  return condition.is(Op::And) ? first && approximate(1, approximation) : first || approximate(1, approximation);
}

}  // namespace

Value createList(ExpressionPool& pool, std::span<const Value> elements) {
  Value list = 0;
  for (const Value element : elements | std::views::reverse) list = pool.intern(Op::List, {element, list}, {});
  return list;
}

std::vector<Value> getList(Value list) {
  std::vector<Value> elements;
  for (; list.is(Op::List); list = list.getOperand(1)) elements.push_back(list.getOperand(0));
  return elements;
}

Value createStore(ExpressionPool& pool, const Store& store) {
  return pool.intern(Op::Store, {store.level, store.count, createList(pool, std::array{store.address, store.value})},
                     {});
}

Store getStore(Value store) {
  const std::vector<Value> body = getList(store.getOperand(2));
  return {static_cast<int>(store.getOperand(0).getConstant()), store.getOperand(1), body[0], body[1]};
}

Loop getLoop(Value loop) {
  const std::vector<Value> header = getList(loop.getOperand(1));
  const std::vector<Value> lists = getList(loop.getOperand(2));
  return {.level = static_cast<int>(loop.getOperand(0).getConstant()),
          .count = header[0],
          .continueCondition = header[1],
          .tag = header[2],
          .initialValues = getList(lists[0]),
          .nextValues = getList(lists[1]),
          .initialStores = getList(lists[2]),
          .stores = getList(lists[3])};
}

LoopScope::LoopScope(ExpressionPool& pool, Value count) : pool_(&pool), level_(pool.loopDepth_) {
  if (level_ == std::numeric_limits<decltype(Node::loopLevels)>::digits) throw SizeLimitExceeded();
  index_ = pool.intern(Op::LoopIndex, {level_}, {0, std::max<std::int64_t>(count.getMax(), 1) - 1});
  ++pool.loopDepth_;
}

Value LoopBuilder::addVariable(Value initialValue, Interval interval) {
  if (interval.low == interval.high) return interval.low;
  const Value variable = getPool().intern(Op::LoopVariable, {getLevel(), std::ssize(loop.nextValues)}, interval);
  loop.initialValues.push_back(initialValue);
  loop.nextValues.push_back(variable);
  return variable;
}

void LoopBuilder::setNextValue(Value variable, Value value) {
  if (!variable.isConstant()) loop.nextValues[variable.getOperand(1).getConstant()] = value;
}

Value LoopBuilder::addDisjunction(Value condition) {
  if (condition.isFalse()) return false;
  const Value variable = addVariable(false, {0, 1});
  setNextValue(variable, variable || condition);
  return variable;
}

void LoopBuilder::skipUnlessPossible(Value condition) {
  loop.count = select(approximateInvariant(condition, getLevel(), Approximation::Necessary), loop.count, 0);
}

Value LoopBuilder::build() {
  ExpressionPool& pool = getPool();
  const std::array lists{createList(pool, loop.initialValues), createList(pool, loop.nextValues),
                         createList(pool, loop.initialStores), createList(pool, loop.stores)};
  const Value header = createList(pool, std::array{loop.count, loop.continueCondition, loop.tag});
  return node_ = pool.intern(Op::Loop, {getLevel(), header, createList(pool, lists)}, {});
}

Value LoopBuilder::getResult(Value variable) const {
  if (variable.isConstant()) return variable;
  return createNode(Op::LoopResult, variable.getInterval(), node_, variable.getOperand(1));
}

}  // namespace protoreach::ir
