#include "compiler/lowering/expressions/domain.h"

#include <algorithm>
#include <limits>
#include <map>

#include "compiler/lowering/values/indexed_encoding.h"
#include "compiler/typed_ast/walk.h"

namespace protoreach::lowering {
namespace {

using model::Expr;
using model::ExprKind;

constexpr std::uint64_t maxCountProduct = std::uint64_t{1} << 31U;

/// Returns nothing unless `expr` is arithmetic on literals that cannot fail.
std::optional<Value> foldArithmetic(const Expr& expr) {
  using ir::Op;
  if (expr.kind == ExprKind::Literal) return expr.value.none ? std::nullopt : std::optional<Value>(expr.value.number);
  static const std::map<ExprKind, Op> operations{{ExprKind::Negate, Op::Subtract},
                                                 {ExprKind::Add, Op::Add},
                                                 {ExprKind::Subtract, Op::Subtract},
                                                 {ExprKind::Multiply, Op::Multiply},
                                                 {ExprKind::Divide, Op::Divide}};
  const auto operation = operations.find(expr.kind);
  if (operation == operations.end()) return std::nullopt;
  const Op op = operation->second;
  const std::optional<Value> left = expr.kind == ExprKind::Negate ? Value(0) : foldArithmetic(expr.operands.front());
  const std::optional<Value> right = foldArithmetic(expr.operands.back());
  if (!left || !right || (op == Op::Divide && right->isFalse()) || overflows(op, *left, *right).isTrue())
    return std::nullopt;
  return ir::rebuildNode({.op = op}, {*left, *right});
}

std::uint64_t countNestedIterations(const model::Model& model, const Expr& expr) {
  std::uint64_t count = expr.kind == ExprKind::Call ? countNestedIterations(model, model.functions[expr.id].body) : 1;
  for (const Expr& operand : expr.operands) count = std::max(count, countNestedIterations(model, operand));
  const bool isLoop = expr.kind == ExprKind::Forall || expr.kind == ExprKind::Exists || expr.kind == ExprKind::Sum;
  return isLoop ? multiplyCounts(count, getConstantCount(expr.operands[0]).value_or(1)) : count;
}

class BlockSummarizer {
 public:
  BlockSummarizer(const model::Model& model, const ir::ExpressionPool& pool, const model::Machine& machine)
      : model_(model), pool_(pool), machine_(machine) {}

  LoopBodySummary summary;

  /// `block` runs `repeatCount` times in each iteration of the body.
  void visitBlock(const model::Block& block, std::uint64_t repeatCount) {
    for (const model::Statement& statement : block) {
      recordIterations(repeatCount);
      model::forEachExpr(statement, [&](const Expr& expr) {
        recordIterations(multiplyCounts(repeatCount, countNestedIterations(model_, expr)));
      });
      const auto* loop = std::get_if<model::For>(&statement.action);
      const std::uint64_t innerCount = loop != nullptr ? getConstantCount(loop->binder.domain).value_or(1) : 1;
      model::forEachBlock(
          statement, [&](const model::Block& inner) { visitBlock(inner, multiplyCounts(repeatCount, innerCount)); });
      std::visit(
          model::Overloaded{
              [&](const model::CallAction& call) { visitBlock(machine_.actions[call.action].body, repeatCount); },
              [&](const model::Send& send) { visitPeer(send.to); },
              [&](const model::Flush& flush) { visitPeer(flush.peer); },
              [&](const model::Interact& /*event*/) { summary.hasEvent = true; },
              [&](const model::Assign& assign) { visitTarget(assign.lvalue); }, [](const auto& /*other*/) {}},
          statement.action);
    }
  }

 private:
  void recordIterations(std::uint64_t count) {
    summary.nestedIterationCount = std::max(summary.nestedIterationCount, count);
  }

  void visitPeer(const model::Peer& peer) {
    if (peer.index)
      summary.maxPeerCount = std::max(summary.maxPeerCount, model_.machines[peer.machine].getInstanceCount());
  }

  void visitTarget(const Expr& lvalue) {
    if (lvalue.kind != ExprKind::Variable) return visitTarget(lvalue.operands[0]);
    summary.assignsLargeAggregate = summary.assignsLargeAggregate || hasLargeAggregate(pool_, *lvalue.type);
  }

  const model::Model& model_;
  const ir::ExpressionPool& pool_;
  const model::Machine& machine_;
};

}  // namespace

Value Domain::getCount() const {
  constexpr std::int64_t maxOffset = std::numeric_limits<std::int64_t>::max() - 1;
  const Value isEmpty = less(high, low);
  if (isEmpty.isTrue()) return 0;
  const Value lastOffset = select(overflows(ir::Op::Subtract, high, low), maxOffset, min(high - low, maxOffset));
  return select(isEmpty, 0, assume(lastOffset, {0, maxOffset}) + 1);
}

Value Domain::getValue(Value offset) const { return assume(low + offset, {low.getMin(), high.getMax()}); }

std::uint64_t multiplyCounts(std::uint64_t a, std::uint64_t b) {
  return std::min(std::min(a, maxCountProduct) * std::min(b, maxCountProduct), maxCountProduct);
}

std::optional<Interval> getConstantRange(const Expr& domain) {
  if (domain.kind != ExprKind::Range) return std::nullopt;
  const std::optional<Value> low = foldArithmetic(domain.operands[0]);
  const std::optional<Value> high = foldArithmetic(domain.operands[1]);
  return low && high ? std::optional(Interval{low->getConstant(), high->getConstant()}) : std::nullopt;
}

std::optional<std::uint64_t> getConstantCount(const Expr& domain) {
  return getConstantRange(domain).transform([](Interval range) -> std::uint64_t {
    return range.high < range.low ? 0 : std::min(range.getSpan(), maxCountProduct - 1) + 1;
  });
}

std::uint64_t countConstantChoices(std::span<const model::Binder> binders) {
  std::uint64_t count = 1;
  for (const model::Binder& binder : binders)
    count = multiplyCounts(count, getConstantCount(binder.domain).value_or(0));
  return count;
}

LoopBodySummary summarizeBody(const model::Model& model, const Expr& body, std::span<const model::Binder> binders) {
  std::uint64_t count = countNestedIterations(model, body);
  for (const model::Binder& binder : binders)
    count = multiplyCounts(count, getConstantCount(binder.domain).value_or(1));
  return {.nestedIterationCount = count};
}

LoopBodySummary summarizeBody(const model::Model& model, const ir::ExpressionPool& pool, const model::Machine& machine,
                              const model::Block& body) {
  BlockSummarizer summarizer(model, pool, machine);
  summarizer.visitBlock(body, 1);
  return summarizer.summary;
}

}  // namespace protoreach::lowering
