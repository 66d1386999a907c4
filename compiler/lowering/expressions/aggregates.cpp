#include "compiler/lowering/expressions/aggregates.h"

#include <algorithm>
#include <span>
#include <utility>

#include "compiler/lowering/expressions/loop_lowering.h"

namespace protoreach::lowering {
namespace {

/// Where the positive and the negative terms each fit in 64 bits, so does every partial sum in any order. `hasOverflow`
/// is about those two sums, so for a symmetric domain it does not depend on the order.
struct SumResult {
  Value total = 0;
  Value hasOverflow = false;
};

SumResult sumUnrolled(ExpressionLowering& state, const model::Expr& expr, const Domain& domain) {
  SumResult result;
  Value positiveTotal = 0;
  Value negativeTotal = 0;
  state.forEachMember(expr.id, domain, [&](DomainElement element) {
    const Value term = select(element.isMember, state.evaluateScalar(expr.operands[1]), Value(0));
    result.hasOverflow = result.hasOverflow || overflows(ir::Op::Add, positiveTotal, max(term, 0)) ||
                         overflows(ir::Op::Add, negativeTotal, min(term, 0));
    positiveTotal = positiveTotal + max(term, 0);
    negativeTotal = negativeTotal + min(term, 0);
    result.total = result.total + term;
  });
  return result;
}

SumResult sumInLoop(ExpressionLowering& state, const model::Expr& expr, const Domain& domain) {
  LoopLowering loop(state, expr.id, domain);
  const Value isMember = state.pathCondition;
  const Value term = select(isMember, state.evaluateScalar(expr.operands[1]), Value(0));
  const Value maxCount = domain.getCount().getMax();
  Value overflowsNow = false;
  // The extreme of `part` is its minimum or its maximum, whichever is not 0.
  const auto addTotal = [&](Value part, Value extreme) {
    const bool mayOverflow = overflows(ir::Op::Multiply, extreme, maxCount).isTrue();
    const std::int64_t limit = (extreme * maxCount).getConstant();
    const Interval range =
        mayOverflow ? Interval() : Interval{std::min<std::int64_t>(limit, 0), std::max<std::int64_t>(limit, 0)};
    const Value total = loop.builder.addVariable(0, range);
    loop.builder.setNextValue(total, total + part);
    if (mayOverflow) overflowsNow = overflowsNow || overflows(ir::Op::Add, total, part);
    return total;
  };
  const Value positiveTotal = addTotal(max(term, 0), std::max<std::int64_t>(term.getMax(), 0));
  const Value negativeTotal = addTotal(min(term, 0), std::min<std::int64_t>(term.getMin(), 0));
  const Value hasOverflow = loop.builder.addDisjunction(overflowsNow);
  loop.finish(state.notAborted);
  return {loop.builder.getResult(positiveTotal) + loop.builder.getResult(negativeTotal), loop.hasHeld(hasOverflow)};
}

}  // namespace

Value evaluateSum(ExpressionLowering& state, const model::Expr& expr) {
  const Domain domain = state.evaluateDomain(expr.operands[0]);
  const auto summarize = [&] { return summarizeBody(state.context->model, expr.operands[1]); };
  const auto [total, hasOverflow] =
      shouldUnroll(state, domain, summarize) ? sumUnrolled(state, expr, domain) : sumInLoop(state, expr, domain);
  if (!hasOverflow.isFalse()) {
    state.addAbort(
        hasOverflow, Abort::Kind::Undetermined,
        {.kind = FindingKind::Overflow, .span = expr.span, .message = "this number needs more than 64 bits"});
  }
  return total;
}

SymbolicBitSet evaluateSetImage(ExpressionLowering& state, const model::Expr& expr) {
  SymbolicBitSet image;
  const model::Expr& memberExpr = expr.operands[2];
  state.forEachMember(expr.id, expr.operands[0], [&](DomainElement element) {
    const Value isSelected = element.isMember && state.evaluateScalar(expr.operands[1]);
    state.pathCondition = state.pathCondition && isSelected;
    if (state.pathCondition.isFalse()) return;
    const SymbolicValue member = state.evaluate(memberExpr);
    if (memberExpr.type->kind == model::TypeKind::Set) {
      image = image + select(isSelected, member.getBitSet(), SymbolicBitSet());
    } else {
      state.context->recordUnrollFactor(member.getScalar().getInterval().getSpan(), memberExpr);
      image = image + SymbolicBitSet::fromElement(member.getScalar(), isSelected);
    }
    state.context->module.pool->chargeBudget(image.getLimbs().size());
  });
  return image;
}

Value evaluateExtremum(ExpressionLowering& state, const model::Expr& expr) {
  const SymbolicBitSet set = state.evaluate(expr.operands[0]).getBitSet();
  state.addAbort(set.isEmpty(), Abort::Kind::RuntimeError,
                 {.check = Check::RuntimeError, .span = expr.span, .message = "the set is empty"});
  const std::uint64_t count = set.getBitCount();
  state.context->module.pool->chargeBudget(count);
  // The candidate that is tested last takes precedence.
  SymbolicValue result;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t offset = expr.kind == model::ExprKind::Least ? count - 1 - index : index;
    const Value candidate = set.getMin() + static_cast<std::int64_t>(offset);
    const Value isMember = set.contains(candidate);
    if (!isMember.isFalse()) result = select(isMember, SymbolicValue(candidate), result);
  }
  return result.getScalar();
}

Value countMatchingMessages(ExpressionLowering& state, const model::Expr& expr) {
  const auto fieldLocals = std::span(expr.operands).first(expr.operands.size() - 1);
  const Value savedCondition = state.pathCondition;
  Value total = 0;
  for (const Queue& queue : state.context->queues) {
    if (!queue.format->carries(expr.id)) continue;
    for (std::int64_t index = 0; index < queue.content.getCapacity(); ++index) {
      const EntryWords entry = queue.content.getEntry(index);
      const Value isCandidate = queue.content.isOccupied(index) && queue.format->isMessage(entry, expr.id);
      const std::vector<SymbolicValue> fields = queue.format->decodeFields(entry, expr.id);
      for (std::size_t field = 0; field < fields.size(); ++field) state.locals[fieldLocals[field].id] = fields[field];
      state.pathCondition = savedCondition && isCandidate;
      total = total + (isCandidate && state.evaluateScalar(expr.operands.back()));
    }
  }
  state.pathCondition = savedCondition;
  // An explanation must not show the fields of the last entry as if they were operands.
  for (const model::Expr& local : fieldLocals) state.locals.erase(local.id);
  return total;
}

}  // namespace protoreach::lowering
