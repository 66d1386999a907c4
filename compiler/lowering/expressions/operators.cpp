#include <fmt/format.h>

#include <ranges>
#include <span>
#include <utility>

#include "compiler/lowering/expressions/aggregates.h"
#include "compiler/lowering/expressions/expression_lowering.h"
#include "compiler/lowering/time/timers.h"
#include "compiler/lowering/values/element_list.h"

namespace protoreach::lowering {

using ir::Op;
using model::Expr;
using model::ExprKind;

SymbolicValue ExpressionLowering::evaluate(const Expr& expr) {
  context->module.pool->chargeBudget(2);
  // An arm of a conditional is `Undef` only where it is not selected.
  if (pathCondition.isFalse()) return {};
  const std::vector<Expr>& operands = expr.operands;
  switch (expr.kind) {
    case ExprKind::Literal:
      context->module.pool->chargeBudget(expr.value.items.size());
      return SymbolicValue::fromConstant(expr.value, *expr.type);
    case ExprKind::Local: return locals.at(expr.id);
    case ExprKind::Self: return Value(instance->index);
    case ExprKind::Variable:
      return readInstance(expr, [&](const Instance& owner) { return readVariable(owner, expr.id); });
    case ExprKind::InState:
      return readInstance(expr, [&](const Instance& owner) {
        return equal(&owner == instance ? sourceState : owner.controlState, expr.id);
      });
    case ExprKind::Running:
      return readInstance(expr, [&](const Instance& owner) { return evaluateRunning(*this, owner, expr.id); });
    case ExprKind::Queued:
    case ExprKind::QueuedMessage:
      return operands.empty() ? countQueuedMessages(expr) : countMatchingMessages(*this, expr);
    case ExprKind::Let: locals[expr.id] = evaluate(operands[0]); return evaluate(operands[1]);
    case ExprKind::Sum: return evaluateSum(*this, expr);
    case ExprKind::SetImage: return evaluateSetImage(*this, expr);
    case ExprKind::Least:
    case ExprKind::Greatest: return evaluateExtremum(*this, expr);
    case ExprKind::Unwrap: return unwrap(evaluate(operands[0]), expr.span);
    case ExprKind::Not: return !evaluateScalar(operands[0]);
    case ExprKind::Negate: return evaluateArithmetic(Op::Subtract, 0, evaluateScalar(operands[0]), expr.span);
    case ExprKind::And: {
      const Value first = evaluateScalar(operands[0]);
      return first && evaluateIf(first, operands[1]).getScalar();
    }
    case ExprKind::Or:
    case ExprKind::Implies: {
      const Value isDecided = expr.kind == ExprKind::Or ? evaluateScalar(operands[0]) : !evaluateScalar(operands[0]);
      return isDecided || evaluateIf(!isDecided, operands[1]).getScalar();
    }
    case ExprKind::If: {
      const Value condition = evaluateScalar(operands[0]);
      const SymbolicValue then = evaluateIf(condition, operands[1]);
      return select(condition, then, evaluateIf(!condition, operands[2]));
    }
    case ExprKind::Size: {
      const SymbolicValue container = evaluate(operands[0]);
      return container.getKind() == SymbolicValue::Kind::Set ? container.getBitSet().getSize() : container.getLength();
    }
    case ExprKind::Index: {
      const SymbolicValue container = evaluate(operands[0]);
      return container.getElement(evaluateIndex(expr, container));
    }
    case ExprKind::Field: return evaluate(operands[0]).getElement(expr.id);
    case ExprKind::Call: {
      const model::Function& function = context->model.functions[expr.id];
      bindParameters(function.parameters, operands);
      return evaluateChecked(function.body, *function.result, function.name);
    }
    case ExprKind::In: return evaluateMembership(expr);
    case ExprKind::Forall:
    case ExprKind::Exists: return evaluateQuantifier(expr);
    case ExprKind::SetLiteral:
    case ExprKind::SetComprehension:
    case ExprKind::SeqLiteral:
    case ExprKind::ArrayLiteral:
    case ExprKind::ArrayComprehension: return evaluateCollection(expr);
    case ExprKind::RecordLiteral: return SymbolicValue::makeTuple(evaluateArguments(operands, expr.type->fields));
    default: return evaluateBinary(expr);
  }
}

SymbolicValue ExpressionLowering::unwrap(const SymbolicValue& optional, Span span) {
  addRuntimeError(!optional.isPresent(), span, [] { return "`none` is used as a value"; });
  return optional.withPresence(true);
}

SymbolicValue ExpressionLowering::evaluateIf(Value condition, const Expr& expr) {
  const Value savedCondition = std::exchange(pathCondition, pathCondition && condition);
  SymbolicValue result = evaluate(expr);
  pathCondition = savedCondition;
  return result;
}

SymbolicValue ExpressionLowering::readInstance(const Expr& expr,
                                               const std::function<SymbolicValue(const Instance&)>& read) {
  if (instance != nullptr) return read(*instance);
  const model::Machine& machine = context->model.machines[expr.machine];
  const Value ordinal = expr.operands.empty() ? Value(0) : evaluateOrdinal(expr.operands[0], *machine.index);
  const std::uint64_t count = ordinal.getInterval().getSpan() + 1;
  const bool isInLoop = !ordinal.isConstant() && ordinal.getNode()->loopLevels != 0;
  if (assignedValues.empty() && isLargeAggregate(*context->module.pool, count, isInLoop ? ~std::uint64_t{0} : count)) {
    const auto [values, isNew] = context->familyValues.try_emplace({expr.machine, expr.kind, expr.id});
    if (isNew) {
      const auto family =
          std::span(context->instances).subspan(context->firstInstances[expr.machine], machine.getInstanceCount());
      values->second = SymbolicValue::makeArray({std::from_range, family | std::views::transform(std::cref(read))});
    }
    return values->second.getElement(ordinal);
  }
  SymbolicValue found;
  for (std::int64_t index = ordinal.getMin(); index <= ordinal.getMax(); ++index) {
    found = select(equal(ordinal, index), read(context->instances[context->getInstanceRange(expr.machine).low + index]),
                   found);
  }
  return found;
}

SymbolicValue ExpressionLowering::evaluateBinary(const Expr& expr) {
  const SymbolicValue left = evaluate(expr.operands.at(0));
  const SymbolicValue right = evaluate(expr.operands.at(1));
  context->module.pool->chargeBudget((left.isIndexed() ? 0 : left.getElementCount()) +
                                     left.getBitSet().getLimbs().size() + right.getBitSet().getLimbs().size());
  const Value a = left.getScalar();
  const Value b = right.getScalar();
  switch (expr.kind) {
    case ExprKind::Equal: return equal(left, right);
    case ExprKind::NotEqual: return !equal(left, right);
    case ExprKind::Less: return less(a, b);
    case ExprKind::LessEqual: return !less(b, a);
    case ExprKind::Greater: return less(b, a);
    case ExprKind::GreaterEqual: return !less(a, b);
    case ExprKind::Add: return evaluateArithmetic(Op::Add, a, b, expr.span);
    case ExprKind::Subtract: return evaluateArithmetic(Op::Subtract, a, b, expr.span);
    case ExprKind::Multiply: return evaluateArithmetic(Op::Multiply, a, b, expr.span);
    case ExprKind::Divide: return evaluateArithmetic(Op::Divide, a, checkDivisor(b, expr.span), expr.span);
    case ExprKind::Modulo: return a % checkDivisor(b, expr.span);
    case ExprKind::Min: return min(a, b);
    case ExprKind::Max: return max(a, b);
    case ExprKind::Union: return left.getBitSet() + right.getBitSet();
    case ExprKind::Difference: return left.getBitSet() - right.getBitSet();
    case ExprKind::Intersection: return left.getBitSet() & right.getBitSet();
    case ExprKind::Concat: return concatenate(left, right);
    case ExprKind::Append: return concatenate(left, SymbolicValue::makeSequence({right}, 1));
    case ExprKind::Take: return take(left, checkSubsequenceLength(left, b, expr.operands[1].span));
    case ExprKind::Drop: return drop(left, checkSubsequenceLength(left, b, expr.operands[1].span));
    default: throw std::logic_error("a range expression occurs outside a domain");
  }
}

Value ExpressionLowering::evaluateArithmetic(Op op, Value a, Value b, Span span) {
  if (const Value overflowCondition = overflows(op, a, b); !overflowCondition.isFalse()) {
    addAbort(overflowCondition, Abort::Kind::Undetermined,
             {.kind = FindingKind::Overflow, .span = span, .message = "this number needs more than 64 bits"});
  }
  switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    default: return a / b;
  }
}

Value ExpressionLowering::checkDivisor(Value scalar, Span span) {
  addRuntimeError(equal(scalar, 0), span, [] { return "division by zero"; });
  return scalar;
}

Value ExpressionLowering::checkSubsequenceLength(const SymbolicValue& seq, Value count, Span span) {
  addRuntimeError(
      less(count, 0) || less(seq.getLength(), count), span,
      [] { return "the count is negative, or greater than the size of the sequence"; }, count);
  return count;
}

Value ExpressionLowering::evaluateMembership(const Expr& expr) {
  const Value subject = evaluateScalar(expr.operands[0]);
  const Expr& domain = expr.operands[1];
  if (domain.kind == ExprKind::Range) {
    const Value low = evaluateScalar(domain.operands[0]);
    const Value high = evaluateScalar(domain.operands[1]);
    return !less(subject, low) && !less(high, subject);
  }
  if (domain.kind != ExprKind::SetLiteral) return evaluate(domain).getBitSet().contains(subject);
  // Compare with each member, because distant members would make a wide bit set.
  Value found = false;
  for (const Expr& member : domain.operands) found = found || equal(subject, evaluateScalar(member));
  return found;
}

Value ExpressionLowering::evaluateQuantifier(const Expr& expr) {
  const bool isExistential = expr.kind == ExprKind::Exists;
  const Expr& body = expr.operands[1];
  const Value isDecided =
      findMember(
          expr.id, expr.operands[0], isSymmetric(expr.id) ? MemberSearch::TestAll : MemberSearch::Any,
          [&] { return summarizeBody(context->model, body); },
          [&] { return isExistential ? evaluateScalar(body) : !evaluateScalar(body); })
          .isMember;
  return isExistential ? isDecided : !isDecided;
}

SymbolicValue ExpressionLowering::evaluateCollection(const Expr& expr) {
  SymbolicBitSet bitSet;
  std::vector<SymbolicValue> elements;
  switch (expr.kind) {
    case ExprKind::SetLiteral:
      for (const Expr& member : expr.operands) {
        const Value element = evaluateScalar(member);
        context->recordUnrollFactor(element.getInterval().getSpan(), member);
        bitSet = bitSet + SymbolicBitSet::fromElement(element);
        context->module.pool->chargeBudget(bitSet.getLimbs().size());
      }
      return bitSet;
    case ExprKind::SetComprehension:
      forEachMember(expr.id, expr.operands[0], [&](DomainElement element) {
        bitSet =
            bitSet + SymbolicBitSet::fromElement(element.value, element.isMember && evaluateScalar(expr.operands[1]));
        context->module.pool->chargeBudget(bitSet.getLimbs().size());
      });
      return bitSet;
    case ExprKind::ArrayComprehension:
      while (elements.size() < expr.type->index->count()) {
        locals[expr.id] = Value(expr.type->index->low + std::ssize(elements));
        elements.push_back(evaluate(expr.operands[0]));
      }
      return SymbolicValue::makeArray(std::move(elements));
    default:
      for (const Expr& element : expr.operands) elements.push_back(evaluate(element));
      return expr.kind == ExprKind::SeqLiteral
                 ? SymbolicValue::makeSequence(std::move(elements), std::ssize(expr.operands))
                 : SymbolicValue::makeArray(std::move(elements));
  }
}

Value ExpressionLowering::countQueuedMessages(const Expr& expr) const {
  Value total = 0;
  for (const Queue& queue : context->queues) {
    if (expr.kind == ExprKind::Queued) {
      total = total + queue.content.getLength();
      continue;
    }
    for (std::int64_t index = 0; index < queue.content.getCapacity(); ++index) {
      total =
          total + (queue.content.isOccupied(index) && queue.format->isMessage(queue.content.getEntry(index), expr.id));
    }
  }
  return total;
}

}  // namespace protoreach::lowering
