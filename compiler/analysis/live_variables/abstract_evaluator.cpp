#include "compiler/analysis/live_variables/abstract_evaluator.h"

#include <algorithm>
#include <ranges>

namespace protoreach::analysis {
namespace {

using model::Expr;
using model::ExprKind;
using model::Type;
using model::TypeKind;

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the model owns every type
const Type& stripOptional(const Type& type) { return type.kind == TypeKind::Optional ? *type.element : type; }

/// Narrows the range of `value` to `type`, if it is known to lie within it.
AbstractValue clampToType(AbstractValue value, const Type& type) {
  const Type& payload = stripOptional(type);
  const Type& scalar = payload.kind == TypeKind::Set ? *payload.element : payload;
  if (value.isWithinType && scalar.kind != TypeKind::Int && scalar.isScalar()) {
    value.range = {std::clamp(value.range.low, scalar.low, scalar.high),
                   std::clamp(value.range.high, scalar.low, scalar.high)};
  }
  return value;
}

/// Whether `value`, of type `from`, certainly passes the range check against `to`.
bool isAlwaysInRange(const AbstractValue& value, const Type& from, const Type& to) {
  if (from.kind == TypeKind::Optional && to.kind != TypeKind::Optional) return false;
  const Type& source = stripOptional(from);
  const Type& target = stripOptional(to);
  if (source.kind == TypeKind::Nothing) return true;
  switch (target.kind) {
    case TypeKind::Range: {
      const ir::Interval range = clampToType(value, source).range;
      return range.low >= target.low && range.high <= target.high;
    }
    case TypeKind::Set: return isAlwaysInRange(value, *source.element, *target.element);
    case TypeKind::Seq:
    case TypeKind::Array: {
      const bool isLengthInRange =
          target.kind == TypeKind::Array || (value.isWithinType && source.capacity <= target.capacity);
      const auto isInRange = [&](AbstractValue element) {
        element.isWithinType = value.isWithinType;
        return isAlwaysInRange(element, *source.element, *target.element);
      };
      return isLengthInRange && (value.elements ? std::ranges::all_of(*value.elements, isInRange) : isInRange({}));
    }
    default: return true;
  }
}

AbstractValue evaluateLiteral(const Expr& expr) {
  AbstractValue result{.literal = &expr.value};
  const std::vector<model::Value>& members = expr.value.items;
  if (stripOptional(*expr.type).kind != TypeKind::Set) {
    result.range = {expr.value.number, expr.value.number};
  } else if (!members.empty()) {
    result.range = {members.front().number, members.back().number};
  }
  return result;
}

AbstractValue markWithinType(AbstractValue result) {
  result.isWithinType = true;
  return result;
}

}  // namespace

std::optional<std::size_t> getConstantIndex(const AbstractValue& index, const Type& array) {
  const auto [low, high] = index.range;
  if (low != high || low < array.index->low || low > array.index->high) return std::nullopt;
  return low - array.index->low;
}

void AbstractEvaluator::recordPossibleFailure(const AbstractValue& cause) {
  ++mayFailCount_;
  graph_.markUsed(cause);
}

AbstractValue AbstractEvaluator::evaluate(const Expr& expr) {
  graph_.chargeBudget(1);
  return clampToType(evaluateOperation(expr), *expr.type);
}

AbstractValue AbstractEvaluator::evaluateChecked(const Expr& expr, const Type& type) {
  const AbstractValue result = evaluate(expr);
  if (!isAlwaysInRange(result, *expr.type, type)) recordPossibleFailure(result);
  return markWithinType(result);
}

void AbstractEvaluator::bindParameters(const std::vector<Id>& parameters, const std::vector<Expr>& arguments) {
  // An argument may call the same function.
  std::vector<AbstractValue> values(parameters.size());
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = evaluateChecked(arguments[index], *model_.locals[parameters[index]].type);
  for (std::size_t index = 0; index < values.size(); ++index) locals[parameters[index]] = values[index];
}

AbstractValue AbstractEvaluator::bindToAny(Id local, const Expr& domain) {
  AbstractValue result = evaluate(domain);
  locals[local] = {.range = result.range};
  return result;
}

AbstractValue AbstractEvaluator::evaluateIf(const AbstractValue& condition, const Expr& expr) {
  const std::uint64_t countBefore = mayFailCount_;
  AbstractValue result = evaluate(expr);
  if (mayFailCount_ != countBefore) graph_.markUsed(condition);
  return result;
}

AbstractValue AbstractEvaluator::joinOperands(const Expr& expr) {
  AbstractValue all;
  for (const Expr& operand : expr.operands) all = graph_.joinAll(all, evaluate(operand));
  return all;
}

AbstractValue AbstractEvaluator::evaluateOperation(const Expr& expr) {
  const std::vector<Expr>& operands = expr.operands;
  switch (expr.kind) {
    case ExprKind::Literal: return evaluateLiteral(expr);
    case ExprKind::Local: return locals[expr.id];
    case ExprKind::Self: return markWithinType({});
    case ExprKind::Variable:
    case ExprKind::InState:
    case ExprKind::Running:
      for (const Expr& instance : operands) recordPossibleFailure(evaluate(instance));
      return expr.kind == ExprKind::Variable ? markWithinType(readVariable_(expr)) : AbstractValue{};
    case ExprKind::Size:
      return {.node = joinOperands(expr).node, .range = {0, std::numeric_limits<std::int32_t>::max()}};
    case ExprKind::Unwrap: {
      AbstractValue optional = evaluate(operands[0]);
      recordPossibleFailure(optional);
      return optional;
    }
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Implies: {
      const AbstractValue first = evaluate(operands[0]);
      return graph_.joinAll(first, evaluateIf(first, operands[1]));
    }
    case ExprKind::If: {
      const AbstractValue condition = evaluate(operands[0]);
      const AbstractValue then = evaluateIf(condition, operands[1]);
      return graph_.mergeBranches(then, evaluateIf(condition, operands[2]), condition.node);
    }
    case ExprKind::Negate:
    case ExprKind::Add:
    case ExprKind::Subtract:
    case ExprKind::Multiply:
    case ExprKind::Divide:
    case ExprKind::Modulo:
    case ExprKind::Min:
    case ExprKind::Max: return evaluateArithmetic(expr);
    case ExprKind::Take:
    case ExprKind::Drop: {
      AbstractValue subsequence = joinOperands(expr);
      recordPossibleFailure(subsequence);
      return subsequence;
    }
    case ExprKind::Index: return evaluateElement(expr);
    case ExprKind::Field: return markWithinType(evaluate(operands[0]).getElement(expr.id));
    case ExprKind::Call: {
      const model::Function& function = model_.functions[expr.id];
      bindParameters(function.parameters, operands);
      return evaluateChecked(function.body, *function.result);
    }
    case ExprKind::Let: locals[expr.id] = evaluate(operands[0]); return evaluate(operands[1]);
    case ExprKind::Least:
    case ExprKind::Greatest: {
      const AbstractValue set = evaluate(operands[0]);
      recordPossibleFailure(set);
      return {.node = set.node, .range = set.range};
    }
    case ExprKind::Sum:
    case ExprKind::SetImage: {
      AbstractValue all = bindToAny(expr.id, operands[0]);
      for (const Expr& operand : operands | std::views::drop(1)) all = graph_.joinAll(all, evaluate(operand));
      // A sum may overflow, and an image decides which of its members are evaluated.
      recordPossibleFailure(all);
      return {.node = all.node};
    }
    case ExprKind::QueuedMessage:
      if (operands.empty()) return {};
      for (const Expr& field : operands | std::views::take(operands.size() - 1)) locals[field.id] = {};
      return {.node = graph_.joinAll(readVariable_(expr), evaluate(operands.back())).node};
    case ExprKind::Forall:
    case ExprKind::Exists:
    case ExprKind::SetComprehension: return evaluateOverDomain(expr);
    default: return evaluateCollection(expr);
  }
}

AbstractValue AbstractEvaluator::evaluateArithmetic(const Expr& expr) {
  const AbstractValue left =
      expr.kind == ExprKind::Negate ? AbstractValue{.range = {0, 0}} : evaluate(expr.operands.front());
  const AbstractValue right = evaluate(expr.operands.back());
  const ir::Value a = graph_.createUnknown(left.range);
  const ir::Value b = graph_.createUnknown(right.range);
  const auto [symbolic, fails] = [&]() -> std::pair<ir::Value, ir::Value> {
    switch (expr.kind) {
      case ExprKind::Min: return {min(a, b), false};
      case ExprKind::Max: return {max(a, b), false};
      case ExprKind::Add: return {a + b, overflows(ir::Op::Add, a, b)};
      case ExprKind::Multiply: return {a * b, overflows(ir::Op::Multiply, a, b)};
      case ExprKind::Divide: return {a / b, equal(b, 0) || overflows(ir::Op::Divide, a, b)};
      case ExprKind::Modulo: return {a % b, equal(b, 0)};
      default: return {a - b, overflows(ir::Op::Subtract, a, b)};
    }
  }();
  AbstractValue result = graph_.joinAll(left, right);
  if (!fails.isFalse()) recordPossibleFailure(result);
  result.range = symbolic.getInterval();
  return result;
}

AbstractValue AbstractEvaluator::evaluateElement(const Expr& expr) {
  const Type& type = *expr.operands[0].type;
  const AbstractValue container = evaluate(expr.operands[0]);
  AbstractValue found;
  if (type.kind == TypeKind::Array) {
    const AbstractValue index = evaluateChecked(expr.operands[1], *type.index);
    if (const auto position = getConstantIndex(index, type)) return container.getElement(*position);
    found = container.getElement(0);
    for (std::size_t offset = 1; container.elements && offset < getTupleSize(type); ++offset)
      found = graph_.mergeBranches(found, container.getElement(offset));
    found = graph_.mergeBranches(found, found, index.node);
  } else {
    found = graph_.joinAll(container, evaluate(expr.operands[1]));
    recordPossibleFailure(found);
  }
  found.isWithinType = container.isWithinType;
  return found;
}

AbstractValue AbstractEvaluator::evaluateOverDomain(const Expr& expr) {
  const AbstractValue domain = bindToAny(expr.id, expr.operands[0]);
  const std::uint64_t countBefore = mayFailCount_;
  AbstractValue result = graph_.joinAll(domain, evaluate(expr.operands[1]));
  // Earlier iterations decide whether later ones are evaluated.
  if (mayFailCount_ != countBefore) graph_.markUsed(result);
  if (expr.kind == ExprKind::SetComprehension) result.range = domain.range;
  return result;
}

AbstractValue AbstractEvaluator::evaluateCollection(const Expr& expr) {
  std::vector<AbstractValue> elements;
  switch (expr.kind) {
    case ExprKind::Range:
    case ExprKind::SetLiteral:
    case ExprKind::Union:
    case ExprKind::Difference:
    case ExprKind::Intersection: {
      // The members lie within the hull of the operands' ranges.
      std::optional<AbstractValue> all;
      for (const Expr& operand : expr.operands) {
        const AbstractValue next = evaluate(operand);
        all = graph_.mergeBranches(all.value_or(next), next);
      }
      return all.value_or(AbstractValue{});
    }
    case ExprKind::ArrayComprehension:
      locals[expr.id] = markWithinType({});
      graph_.chargeBudget(getTupleSize(*expr.type));
      return AbstractValue::makeTuple(std::vector(getTupleSize(*expr.type), evaluate(expr.operands[0])));
    case ExprKind::ArrayLiteral:
      for (const Expr& element : expr.operands) elements.push_back(evaluate(element));
      return AbstractValue::makeTuple(std::move(elements));
    case ExprKind::RecordLiteral:
      for (const Expr& field : expr.operands)
        elements.push_back(evaluateChecked(field, getTupleElementType(*expr.type, elements.size())));
      return AbstractValue::makeTuple(std::move(elements));
    default: return joinOperands(expr);
  }
}

}  // namespace protoreach::analysis
