#include "compiler/sema/expressions/constant_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

using model::Expr;
using model::ExprKind;
using model::TypeKind;
using model::Value;
using Cause = EvaluationFailure::Cause;

Value makeNumber(std::int64_t value) { return {.number = value}; }

[[noreturn]] void throwRuntimeError(const Expr& expr, const std::string& message) {
  throw EvaluationFailure(Cause::RuntimeError, expr.span, message);
}

Value checkRange(Value value, const model::Type& type, const Expr& sourceExpr) {
  if (const auto rangeError = findRangeError(value, type)) throwRuntimeError(sourceExpr, *rangeError);
  return value;
}

std::int64_t computeArithmetic(const Expr& expr, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflow = false;
  if (expr.kind == ExprKind::Add || expr.kind == ExprKind::Sum) {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (expr.kind == ExprKind::Subtract || expr.kind == ExprKind::Negate) {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (expr.kind == ExprKind::Multiply) {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    throwRuntimeError(expr, "division by zero");
  } else if (right == -1) {
    overflow = expr.kind == ExprKind::Divide && __builtin_sub_overflow(0, left, &result);
  } else {
    const bool roundedUp = left % right != 0 && (left < 0) != (right < 0);
    result =
        expr.kind == ExprKind::Divide ? left / right - (roundedUp ? 1 : 0) : left % right + (roundedUp ? right : 0);
  }
  if (overflow) throw EvaluationFailure(Cause::Overflow, expr.span, "this number does not fit in 64 bits");
  return result;
}

Value combineSets(ExprKind kind, const Value& left, const Value& right) {
  Value result;
  const auto out = std::back_inserter(result.items);
  const auto key = &Value::number;
  if (kind == ExprKind::Union) std::ranges::set_union(left.items, right.items, out, {}, key, key);
  if (kind == ExprKind::Difference) std::ranges::set_difference(left.items, right.items, out, {}, key, key);
  if (kind == ExprKind::Intersection) std::ranges::set_intersection(left.items, right.items, out, {}, key, key);
  return result;
}

void sortAndDeduplicate(std::vector<Value>& members) {
  std::ranges::sort(members, {}, &Value::number);
  members.erase(std::ranges::unique(members).begin(), members.end());
}

Value sliceSequence(const Expr& expr, Value sequence, std::int64_t count) {
  auto& items = sequence.items;
  if (count < 0 || count > std::ssize(items)) {
    throwRuntimeError(expr, fmt::format("the count {} is outside 0..{}", count, items.size()));
  }
  if (expr.kind == ExprKind::Take) {
    items.erase(items.begin() + count, items.end());
  } else {
    items.erase(items.begin(), items.begin() + count);
  }
  return sequence;
}

/// Applies a strict binary operator, one that evaluates both operands.
Value applyBinaryOperator(const Expr& expr, Value left, Value right) {
  switch (expr.kind) {
    case ExprKind::Equal: return makeNumber(left == right);
    case ExprKind::NotEqual: return makeNumber(left != right);
    case ExprKind::Less: return makeNumber(left.number < right.number);
    case ExprKind::LessEqual: return makeNumber(left.number <= right.number);
    case ExprKind::Greater: return makeNumber(left.number > right.number);
    case ExprKind::GreaterEqual: return makeNumber(left.number >= right.number);
    case ExprKind::Min: return makeNumber(std::min(left.number, right.number));
    case ExprKind::Max: return makeNumber(std::max(left.number, right.number));
    case ExprKind::Union:
    case ExprKind::Difference:
    case ExprKind::Intersection: return combineSets(expr.kind, left, right);
    case ExprKind::Concat: std::ranges::move(right.items, std::back_inserter(left.items)); return left;
    case ExprKind::Append: left.items.push_back(std::move(right)); return left;
    case ExprKind::Take:
    case ExprKind::Drop: return sliceSequence(expr, std::move(left), right.number);
    default: return makeNumber(computeArithmetic(expr, left.number, right.number));
  }
}

/// A tree-walking interpreter for constant expressions, with a step budget.
class ConstantEvaluator {
 public:
  ConstantEvaluator(const model::Model& model, std::uint64_t& remainingSteps, std::int64_t self)
      : model_(model), remainingSteps_(remainingSteps), self_(self) {}

  Value evaluateValue(const Expr& expr) {
    Value scratch;
    const auto& found = evaluateRef(expr, scratch);
    if (&found == &scratch) return scratch;
    consumeSteps(countValueNodes(found) - 1, expr);
    return found;
  }

 private:
  /// Returns the value of `expr` by reference, so that indexing a table does not copy it. `scratch` holds a temporary.
  const Value& evaluateRef(const Expr& expr, Value& scratch) {
    if (expr.type->kind == TypeKind::Error) throw EvaluationFailure(Cause::EarlierError, expr.span, "");
    consumeSteps(1, expr);
    switch (expr.kind) {
      case ExprKind::Literal: return expr.value;
      case ExprKind::Local: return locals_.at(expr.id);
      case ExprKind::Field: return evaluateRef(expr.operands[0], scratch).items[expr.id];
      case ExprKind::Index: return evaluateIndex(expr, evaluateRef(expr.operands[0], scratch));
      default: return scratch = evaluateOperator(expr);
    }
  }

  Value evaluateOperator(const Expr& expr) {
    const auto& operands = expr.operands;
    switch (expr.kind) {
      case ExprKind::Self: return makeNumber(self_);
      case ExprKind::Unwrap: return evaluateUnwrap(operands[0]);
      case ExprKind::Not: return makeNumber(!evaluateBool(operands[0]));
      case ExprKind::Negate: return makeNumber(computeArithmetic(expr, 0, evaluateNumber(operands[0])));
      case ExprKind::And: return makeNumber(evaluateBool(operands[0]) && evaluateBool(operands[1]));
      case ExprKind::Or: return makeNumber(evaluateBool(operands[0]) || evaluateBool(operands[1]));
      case ExprKind::Implies: return makeNumber(!evaluateBool(operands[0]) || evaluateBool(operands[1]));
      case ExprKind::If: return evaluateValue(operands[evaluateBool(operands[0]) ? 1 : 2]);
      case ExprKind::Size: return evaluateSize(operands[0]);
      case ExprKind::Call: return evaluateCall(expr);
      case ExprKind::In: return makeNumber(isMember(evaluateNumber(operands[0]), operands[1]));
      case ExprKind::Forall:
      case ExprKind::Exists: return makeNumber(evaluateQuantifier(expr));
      case ExprKind::Let: {
        auto value = evaluateValue(operands[0]);
        locals_[expr.id] = std::move(value);
        return evaluateValue(operands[1]);
      }
      case ExprKind::Sum: return makeNumber(evaluateSum(expr));
      case ExprKind::SetImage: return evaluateSetImage(expr);
      case ExprKind::Least:
      case ExprKind::Greatest: return evaluateExtremum(expr);
      case ExprKind::SetComprehension: return evaluateSetComprehension(expr);
      case ExprKind::ArrayComprehension: return evaluateArrayComprehension(expr);
      case ExprKind::SetLiteral:
      case ExprKind::SeqLiteral:
      case ExprKind::ArrayLiteral:
      case ExprKind::RecordLiteral: return evaluateAggregate(expr);
      default: {
        auto left = evaluateValue(operands.at(0));
        return applyBinaryOperator(expr, std::move(left), evaluateValue(operands.at(1)));
      }
    }
  }

  std::int64_t evaluateNumber(const Expr& expr) { return evaluateValue(expr).number; }
  bool evaluateBool(const Expr& expr) { return evaluateNumber(expr) != 0; }

  Value evaluateUnwrap(const Expr& optional) {
    auto value = evaluateValue(optional);
    if (value.none) throwRuntimeError(optional, "`none` is used as a value");
    return value;
  }

  Value evaluateSize(const Expr& collection) {
    Value scratch;
    return makeNumber(std::ssize(evaluateRef(collection, scratch).items));
  }

  const Value& evaluateIndex(const Expr& expr, const Value& container) {
    const auto& index = expr.operands[0].type->index;
    const auto low = index ? index->low : 0;
    const auto high = low + (std::ssize(container.items) - 1);
    const auto indexValue = evaluateNumber(expr.operands[1]);
    if (indexValue < low || indexValue > high) {
      throwRuntimeError(expr.operands[1], fmt::format("the index {} is outside {}..{}", indexValue, low, high));
    }
    return container.items[static_cast<std::size_t>(indexValue - low)];
  }

  Value evaluateCall(const Expr& expr) {
    const auto& function = model_.functions[expr.id];
    std::vector<Value> arguments;
    for (const auto& operand : expr.operands) {
      const auto& parameter = model_.locals[function.parameters[arguments.size()]];
      arguments.push_back(checkRange(evaluateValue(operand), *parameter.type, operand));
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) locals_[function.parameters[i]] = std::move(arguments[i]);
    return checkRange(evaluateValue(function.body), *function.result, function.body);
  }

  bool isMember(std::int64_t value, const Expr& domain) {
    if (domain.kind == ExprKind::Range) {
      const auto low = evaluateNumber(domain.operands[0]);
      return value <= evaluateNumber(domain.operands[1]) && low <= value;
    }
    Value scratch;
    return std::ranges::binary_search(evaluateRef(domain, scratch).items, value, {}, &Value::number);
  }

  /// Binds `local` to each value from `low` to `high`, while `body` returns true.
  template <class Body>
  void forEachInRange(std::int64_t low, std::int64_t high, model::Id local, const Body& body) {
    for (auto value = low; value <= high; ++value) {
      locals_[local] = makeNumber(value);
      if (!body(value) || value == high) return;
    }
  }

  template <class Body>
  void forEachInDomain(const Expr& domain, model::Id local, const Body& body) {
    if (domain.kind == ExprKind::Range) {
      const auto low = evaluateNumber(domain.operands[0]);
      return forEachInRange(low, evaluateNumber(domain.operands[1]), local, body);
    }
    const auto set = evaluateValue(domain);
    for (const auto& member : set.items) {
      locals_[local] = member;
      if (!body(member.number)) return;
    }
  }

  bool evaluateQuantifier(const Expr& expr) {
    const bool isExistential = expr.kind == ExprKind::Exists;
    const bool isSymmetric = model_.locals[expr.id].type->kind == TypeKind::Symmetric;
    bool found = false;
    forEachInDomain(expr.operands[0], expr.id, [&](std::int64_t /*value*/) {
      found |= evaluateBool(expr.operands[1]) == isExistential;
      return isSymmetric || !found;
    });
    return found == isExistential;
  }

  std::int64_t evaluateSum(const Expr& expr) {
    std::int64_t total = 0;
    forEachInDomain(expr.operands[0], expr.id, [&](std::int64_t /*value*/) {
      total = computeArithmetic(expr, total, evaluateNumber(expr.operands[1]));
      return true;
    });
    return total;
  }

  Value evaluateSetImage(const Expr& expr) {
    Value set;
    const Expr& member = expr.operands[2];
    forEachInDomain(expr.operands[0], expr.id, [&](std::int64_t /*value*/) {
      if (!evaluateBool(expr.operands[1])) return true;
      auto value = evaluateValue(member);
      if (member.type->kind == TypeKind::Set) {
        std::ranges::move(value.items, std::back_inserter(set.items));
      } else {
        set.items.push_back(std::move(value));
      }
      return true;
    });
    sortAndDeduplicate(set.items);
    return set;
  }

  Value evaluateExtremum(const Expr& expr) {
    const auto set = evaluateValue(expr.operands[0]);
    if (set.items.empty()) throwRuntimeError(expr, "the set is empty");
    return expr.kind == ExprKind::Least ? set.items.front() : set.items.back();
  }

  Value evaluateSetComprehension(const Expr& expr) {
    Value set;
    forEachInDomain(expr.operands[0], expr.id, [&](std::int64_t value) {
      if (evaluateBool(expr.operands[1])) set.items.push_back(makeNumber(value));
      return true;
    });
    return set;
  }

  Value evaluateArrayComprehension(const Expr& expr) {
    Value array;
    forEachInRange(expr.type->index->low, expr.type->index->high, expr.id, [&](std::int64_t /*value*/) {
      array.items.push_back(evaluateValue(expr.operands[0]));
      return true;
    });
    return array;
  }

  Value evaluateAggregate(const Expr& expr) {
    Value result;
    auto& items = result.items;
    for (const auto& operand : expr.operands) {
      auto item = evaluateValue(operand);
      const bool isField = expr.kind == ExprKind::RecordLiteral;
      items.push_back(isField ? checkRange(std::move(item), *expr.type->fields[items.size()].type, operand)
                              : std::move(item));
    }
    if (expr.kind == ExprKind::SetLiteral) sortAndDeduplicate(items);
    return result;
  }

  void consumeSteps(std::uint64_t steps, const Expr& expr) {
    if (steps > remainingSteps_) throw EvaluationFailure(Cause::StepLimitExceeded, expr.span, "");
    remainingSteps_ -= steps;
  }

  const model::Model& model_;
  std::uint64_t& remainingSteps_;
  std::int64_t self_;
  std::unordered_map<model::Id, Value> locals_;
};

}  // namespace

Value evaluateConstant(const Expr& expr, const model::Model& model, std::uint64_t& remainingSteps, std::int64_t self) {
  return ConstantEvaluator(model, remainingSteps, self).evaluateValue(expr);
}

std::optional<std::string> findRangeError(const Value& value, const model::Type& type) {
  if (type.kind == TypeKind::Optional) return value.none ? std::nullopt : findRangeError(value, *type.element);
  if (value.none) return fmt::format("`none` is not a value of `{}`", model::format(type));
  if (type.kind == TypeKind::Range && (value.number < type.low || value.number > type.high)) {
    return fmt::format("{} is outside {}..{}", value.number, type.low, type.high);
  }
  if (type.kind == TypeKind::Seq && std::ssize(value.items) > type.capacity) {
    return fmt::format("`{}` cannot hold {} elements", model::format(type), value.items.size());
  }
  // A record's fields are checked on construction.
  if (!type.element) return std::nullopt;
  for (const auto& item : value.items) {
    if (auto rangeError = findRangeError(item, *type.element)) return rangeError;
  }
  return std::nullopt;
}

std::uint64_t countValueNodes(const Value& value) {
  std::uint64_t nodeCount = 1;
  for (const auto& item : value.items) nodeCount += countValueNodes(item);
  return nodeCount;
}

}  // namespace protoreach::sema
