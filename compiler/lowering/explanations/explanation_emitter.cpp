#include "compiler/lowering/explanations/explanation_emitter.h"

#include <algorithm>
#include <utility>

namespace protoreach::lowering {
namespace {

using model::Expr;
using model::ExprKind;
using model::TypeKind;

/// Values with more scalars than this are too long to show in a report.
constexpr std::uint64_t maxAnnotatedScalars = 64;

/// The number of scalars in an annotation for a value of `type`, saturated at `maxAnnotatedScalars + 1`.
std::uint64_t countScalars(const model::Type& type) {
  const auto countRepeated = [&](std::uint64_t count) {
    return std::min(count, maxAnnotatedScalars + 1) * countScalars(*type.element);
  };
  std::uint64_t scalarCount = 1;
  switch (type.kind) {
    case TypeKind::Optional: scalarCount = countRepeated(1); break;
    case TypeKind::Array: scalarCount = countRepeated(type.index->count()); break;
    case TypeKind::Seq: scalarCount = countRepeated(type.capacity); break;
    case TypeKind::Set:
      scalarCount = type.element->isScalar() ? type.element->count() / wordBits + 1 : maxAnnotatedScalars + 1;
      break;
    case TypeKind::Record:
      for (const model::Field& field : type.fields) scalarCount += countScalars(*field.type);
      break;
    case TypeKind::Nothing: scalarCount = maxAnnotatedScalars + 1; break;
    default: break;
  }
  return std::min(scalarCount, maxAnnotatedScalars + 1);
}

bool isCompound(const Expr& expr) {
  if (expr.kind == ExprKind::Let) return isCompound(expr.operands[1]);
  return expr.kind == ExprKind::Not || expr.kind == ExprKind::And || expr.kind == ExprKind::Or ||
         expr.kind == ExprKind::Implies || expr.kind == ExprKind::Forall || expr.kind == ExprKind::Exists;
}

bool readsOnlyBoundLocals(const Expr& expr, const ExpressionLowering& lowering) {
  if (expr.kind == ExprKind::Local) return lowering.locals.contains(expr.id);
  return std::ranges::all_of(expr.operands,
                             [&](const Expr& operand) { return readsOnlyBoundLocals(operand, lowering); });
}

}  // namespace

ExplanationEmitter::ExplanationEmitter(const ExpressionLowering& start, Value condition, AnnotationInfo topic,
                                       const std::vector<SymbolicValue>& values)
    : lowering_(*start.context, start.instance) {
  lowering_.pathCondition = isWithinBudget(*start.context) && start.getActiveCondition() && condition;
  if (lowering_.pathCondition.isFalse()) return;
  lowering_.sourceState = start.sourceState;
  lowering_.evaluationGuard = start.evaluationGuard;
  lowering_.unrollFactor = start.unrollFactor;
  lowering_.locals = start.locals;
  lowering_.assignedValues = start.assignedValues;
  lowering_.assignedTimers = start.assignedTimers;
  topic.kind = AnnotationKind::ExplanationStart;
  topic.instance = start.instance != nullptr ? start.instance->id : 0;
  emitAnnotation(std::move(topic), values);
}

bool ExplanationEmitter::isWithinBudget(const LoweringContext& context) {
  return context.module.pool->getCost() < ir::ExpressionPool::defaultCostLimit / 20;
}

void ExplanationEmitter::emitAnnotation(AnnotationInfo topic, const std::vector<SymbolicValue>& values) {
  if (const Value condition = lowering_.getActiveCondition(); !condition.isFalse())
    annotations_.push_back(lowering_.context->createAnnotation(condition, std::move(topic), values));
}

void ExplanationEmitter::appendTo(std::vector<ir::Annotation>& annotations) const {
  if (annotations_.size() > 1) annotations.insert(annotations.end(), annotations_.begin(), annotations_.end());
}

void ExplanationEmitter::annotateOperands(const Expr& expr) {
  const Expr* base = &expr;
  while (base->kind == ExprKind::Index || base->kind == ExprKind::Field) base = base->operands.data();
  const bool isRead = base->kind == ExprKind::Variable || base->kind == ExprKind::Local ||
                      base->kind == ExprKind::Self || base->kind == ExprKind::Queued ||
                      base->kind == ExprKind::QueuedMessage;
  const bool isAnnotated =
      isRead && countScalars(*expr.type) <= maxAnnotatedScalars && readsOnlyBoundLocals(expr, lowering_);
  if (isAnnotated) {
    // Short-circuit evaluation may have skipped this operand, so its aborts are ignored.
    const Value notAborted = lowering_.notAborted;
    const SymbolicValue value = lowering_.evaluate(expr);
    emitAnnotation({.kind = AnnotationKind::Operand, .span = expr.span, .types = {expr.type}}, {value});
    lowering_.notAborted = notAborted;
  }
  const bool bindsLocal = expr.kind == ExprKind::Forall || expr.kind == ExprKind::Exists ||
                          expr.kind == ExprKind::SetComprehension || expr.kind == ExprKind::ArrayComprehension ||
                          expr.kind == ExprKind::Let || expr.kind == ExprKind::Sum || expr.kind == ExprKind::SetImage;
  if (bindsLocal) lowering_.locals.erase(expr.id);
  // If an element or field is annotated, only its index expressions remain to be explained.
  for (const Expr* access = &expr; isAnnotated && access != base; access = access->operands.data()) {
    if (access->kind == ExprKind::Index) annotateOperands(access->operands[1]);
  }
  for (const Expr& operand : (isAnnotated ? *base : expr).operands) annotateOperands(operand);
}

void ExplanationEmitter::bindFirst(Id local, const Expr& domain, LoopBodySummary summary,
                                   const std::function<Value()>& test) {
  const auto [first, isFound] = lowering_.findMember(local, domain, MemberSearch::First, [&] { return summary; }, test);
  lowering_.locals[local] = first;
  lowering_.pathCondition = lowering_.pathCondition && isFound;
}

void ExplanationEmitter::bindCounterexample(std::span<const model::Binder> binders, const Expr& condition) {
  for (; !binders.empty() && !lowering_.pathCondition.isFalse(); binders = binders.subspan(1)) {
    bindFirst(binders.front().local, binders.front().domain,
              summarizeBody(lowering_.context->model, condition, binders.subspan(1)),
              [&] { return lowering_.isFalseForAny(binders.subspan(1), condition); });
  }
}

void ExplanationEmitter::explainDisabled(const model::Transition& transition, std::span<const model::Pattern> patterns,
                                         std::span<const SymbolicValue> subjects,
                                         std::span<const model::TypeRef> types) {
  for (const model::Binder& binder : transition.binders) {
    const Value previousCondition = lowering_.pathCondition;
    if (previousCondition.isFalse()) return;
    bindFirst(binder.local, binder.domain, {}, [] { return true; });
    const Value nonEmptyCondition =
        std::exchange(lowering_.pathCondition, previousCondition && !lowering_.pathCondition);
    emitAnnotation({.kind = AnnotationKind::EmptyDomain, .span = binder.domain.span});
    annotateOperands(binder.domain);
    lowering_.pathCondition = nonEmptyCondition;
  }
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    const Value previousCondition = lowering_.pathCondition;
    lowering_.matchPattern(patterns[index], subjects[index]);
    if (!patterns[index].expected || countScalars(*types[index]) > maxAnnotatedScalars) continue;
    const Value matchCondition = std::exchange(lowering_.pathCondition, previousCondition && !lowering_.pathCondition);
    emitAnnotation({.kind = AnnotationKind::Mismatch, .span = patterns[index].expected->span, .types = {types[index]}},
                   {subjects[index]});
    annotateOperands(*patterns[index].expected);
    lowering_.pathCondition = matchCondition;
  }
  if (transition.guard) explainFalse(*transition.guard);
}

void ExplanationEmitter::explainFalse(const Expr& condition) {
  explainWhere(!lowering_.evaluateScalar(condition), condition, false);
}

void ExplanationEmitter::explainWhere(Value condition, const Expr& expr, bool value) {
  const Value savedCondition = std::exchange(lowering_.pathCondition, lowering_.pathCondition && condition);
  if (!lowering_.pathCondition.isFalse() && isWithinBudget(*lowering_.context)) explain(expr, value);
  lowering_.pathCondition = savedCondition;
}

void ExplanationEmitter::explain(const Expr& expr, bool value) {
  const std::vector<Expr>& operands = expr.operands;
  if (expr.kind == ExprKind::Not && isCompound(operands[0])) {
    explain(operands[0], !value);
  } else if (expr.kind == ExprKind::And || expr.kind == ExprKind::Or || expr.kind == ExprKind::Implies) {
    const bool leftValue = expr.kind == ExprKind::Implies ? !value : value;
    const bool needsBothOperands = (expr.kind == ExprKind::And) == value;
    const Value leftDecides = needsBothOperands ? Value(true) : equal(lowering_.evaluateScalar(operands[0]), leftValue);
    explainWhere(leftDecides, operands[0], leftValue);
    explainWhere(needsBothOperands || !leftDecides, operands[1], value);
  } else if (expr.kind == ExprKind::Let && isCompound(operands[1])) {
    lowering_.locals[expr.id] = lowering_.evaluate(operands[0]);
    explainWhere(true, operands[1], value);
  } else if (expr.kind == (value ? ExprKind::Exists : ExprKind::Forall)) {
    bindFirst(expr.id, operands[0], summarizeBody(lowering_.context->model, operands[1]),
              [&] { return equal(lowering_.evaluateScalar(operands[1]), value); });
    explainWhere(true, operands[1], value);
  } else {
    emitAnnotation({.kind = AnnotationKind::Condition, .item = value, .span = expr.span});
    annotateOperands(expr);
  }
}

}  // namespace protoreach::lowering
