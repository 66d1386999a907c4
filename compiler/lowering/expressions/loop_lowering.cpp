#include "compiler/lowering/expressions/loop_lowering.h"

#include <utility>

namespace protoreach::lowering {

bool shouldUnroll(const ExpressionLowering& state, const Domain& domain,
                  const std::function<LoopBodySummary()>& summarize) {
  constexpr std::uint64_t maxShortCount = 8;
  const ir::ExpressionPool& pool = *state.context->module.pool;
  if (pool.getUnrolling() == ir::Unrolling::Always || state.getActiveCondition().isFalse()) return true;
  const bool prefersLoops = pool.getUnrolling() == ir::Unrolling::Never;
  const auto count = static_cast<std::uint64_t>(domain.getCount().getMax());
  if (count <= (prefersLoops ? 1 : maxShortCount)) return true;

  const LoopBodySummary body = summarize();
  // The atoms of a temporal property are functions of the annotations of events, which are evaluated outside the loop.
  if (body.hasEvent && !state.context->model.temporalProperties.empty()) return true;
  if (prefersLoops) return false;
  // A send to a computed peer takes code for each peer, and in a loop it would also take time for each.
  if (count <= body.maxPeerCount) return true;
  if (pool.getLoopDepth() > 0 || body.assignsLargeAggregate) return false;
  if (domain.isComputedRange() && count > maxUnrolledRangeCount) return false;
  return multiplyCounts(multiplyCounts(state.unrollFactor, count), body.nestedIterationCount) <= maxUnrolledCopyCount;
}

LoopLowering::LoopLowering(ExpressionLowering& state, Id local, const Domain& domain)
    : builder(*state.context->module.pool,
              select(state.evaluationGuard && state.getActiveCondition(), domain.getCount(), 0)),
      state_(&state),
      element_(domain.getValue(builder.getIndex())),
      pathCondition_(std::exchange(state.pathCondition, domain.set ? domain.set->contains(element_) : Value(true))),
      notAborted_(std::exchange(state.notAborted, true)),
      evaluationGuard_(std::exchange(state.evaluationGuard, less(0, builder.loop.count))),
      aborts_(std::exchange(state.aborts, {})),
      annotations_(std::exchange(state.annotations, {})) {
  state.locals[local] = element_;
}

Value LoopLowering::finish(Value continueCondition) {
  std::swap(state_->aborts, aborts_);
  std::swap(state_->annotations, annotations_);
  std::erase_if(annotations_, [](const ir::Annotation& annotation) { return annotation.condition.isFalse(); });
  for (Abort& abort : aborts_) abort.condition = builder.addDisjunction(abort.condition);
  builder.loop.continueCondition = continueCondition;
  if (!annotations_.empty()) builder.loop.tag = annotations_.front().topic;
  const Value loop = builder.build();

  state_->pathCondition = pathCondition_;
  state_->notAborted = notAborted_;
  state_->evaluationGuard = evaluationGuard_;
  for (Abort& abort : aborts_) {
    abort.condition = hasHeld(abort.condition);
    state_->notAborted = state_->notAborted && !abort.condition;
    state_->aborts.push_back(abort);
  }
  for (ir::Annotation& annotation : annotations_) {
    annotation.loops.insert(annotation.loops.begin(), loop);
    state_->annotations.push_back(std::move(annotation));
  }
  return loop;
}

DomainElement ExpressionLowering::findMember(Id local, const model::Expr& domainExpr, MemberSearch search,
                                             const std::function<LoopBodySummary()>& summarize,
                                             const std::function<Value()>& test) {
  const Domain domain = evaluateDomain(domainExpr);
  if (shouldUnroll(*this, domain, summarize)) {
    Value isFound = false;
    SymbolicValue first;
    forEachMember(local, domain, [&](DomainElement element) {
      if (search != MemberSearch::TestAll) pathCondition = pathCondition && !isFound;
      const Value isMatch = element.isMember && test();
      if (search == MemberSearch::First) first = select(!isFound, element.value, first);
      isFound = isFound || isMatch;
    });
    return {first.getScalar(), isFound};
  }

  LoopLowering loop(*this, local, domain);
  const Value isMember = pathCondition;
  const Value isMatch = isMember && test();
  const Value hasMatched = loop.builder.addDisjunction(isMatch);
  Value last;
  if (search == MemberSearch::First) {
    last = loop.builder.addVariable(domain.low.getMin(), loop.getElement().getInterval());
    loop.builder.setNextValue(last, loop.getElement());
  }
  // With this, `forall i, j: not (p(i) and q(i, j))` runs its inner loop only where `p(i)` holds.
  loop.builder.skipUnlessPossible(isMatch || !notAborted);
  loop.finish(notAborted && (search == MemberSearch::TestAll && !aborts.empty() ? Value(true) : !isMatch));
  return {loop.builder.getResult(last), loop.hasHeld(hasMatched)};
}

Value ExpressionLowering::isFalseForAny(std::span<const model::Binder> binders, const model::Expr& condition) {
  if (binders.empty()) return !evaluateScalar(condition);
  const auto summarize = [&] { return summarizeBody(context->model, condition, binders.subspan(1)); };
  const auto test = [&] { return isFalseForAny(binders.subspan(1), condition); };
  return findMember(binders.front().local, binders.front().domain, MemberSearch::TestAll, summarize, test).isMember;
}

}  // namespace protoreach::lowering
