#include "tests/reference/evaluator.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace protoreach::reference {

using model::Expr;
using model::ExprKind;
using model::TypeKind;

namespace {

__extension__ using Int128 = __int128;

Value makeScalar(Int128 number) {
  using Int64Limits = std::numeric_limits<std::int64_t>;
  if (number < Int64Limits::min() || number > Int64Limits::max())
    throw std::overflow_error("a number needs more than 64 bits");
  return {.number = static_cast<std::int64_t>(number)};
}

Int128 floorDivide(Int128 dividend, Int128 divisor) {
  if (divisor == 0) throw RuntimeError{};
  const bool roundedUp = dividend % divisor != 0 && (dividend < 0) != (divisor < 0);
  return dividend / divisor - (roundedUp ? 1 : 0);
}

Value makeSet(std::vector<Value> members) {
  std::ranges::sort(members, {}, &Value::number);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return {.items = std::move(members)};
}

std::vector<Value> concatenate(std::vector<Value> front, const std::vector<Value>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Value applyBinaryOperator(ExprKind kind, Value left, const Value& right) {
  const Int128 a = left.number;
  const Int128 b = right.number;
  std::vector<Value>& items = left.items;
  switch (kind) {
    case ExprKind::Equal: return makeScalar(left == right);
    case ExprKind::NotEqual: return makeScalar(left != right);
    case ExprKind::Less: return makeScalar(a < b);
    case ExprKind::LessEqual: return makeScalar(a <= b);
    case ExprKind::Greater: return makeScalar(a > b);
    case ExprKind::GreaterEqual: return makeScalar(a >= b);
    case ExprKind::Add: return makeScalar(a + b);
    case ExprKind::Subtract: return makeScalar(a - b);
    case ExprKind::Multiply: return makeScalar(a * b);
    case ExprKind::Divide: return makeScalar(floorDivide(a, b));
    case ExprKind::Modulo: return makeScalar(a - b * floorDivide(a, b));
    case ExprKind::Min: return makeScalar(std::min(a, b));
    case ExprKind::Max: return makeScalar(std::max(a, b));
    case ExprKind::Union: return makeSet(concatenate(items, right.items));
    case ExprKind::Difference:
    case ExprKind::Intersection:
      std::erase_if(
          items, [&](const Value& item) { return containsItem(right.items, item) == (kind == ExprKind::Difference); });
      return left;
    case ExprKind::Concat: return {.items = concatenate(items, right.items)};
    case ExprKind::Append: return {.items = concatenate(items, {right})};
    case ExprKind::Take:
    case ExprKind::Drop: {
      if (b < 0 || b > std::ssize(items)) throw RuntimeError{};
      const auto middle = items.begin() + right.number;
      return {.items = kind == ExprKind::Take ? std::vector(items.begin(), middle) : std::vector(middle, items.end())};
    }
    default: throw std::logic_error("not a binary operator");
  }
}

bool isInRange(const Value& value, const model::Type& type) {
  if (type.kind == TypeKind::Optional) return value.none || isInRange(value, *type.element);
  if (value.none) return false;
  if (type.isScalar()) return type.low <= value.number && value.number <= type.high;
  if (type.kind == TypeKind::Seq && std::ssize(value.items) > type.capacity) return false;
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    if (!isInRange(value.items[i], type.kind == TypeKind::Record ? *type.fields[i].type : *type.element)) return false;
  }
  return true;
}

}  // namespace

Value checkRange(Value value, const model::Type& type) {
  if (!isInRange(value, type)) throw RuntimeError{};
  return value;
}

std::size_t getItemIndex(const Value& container, const model::Type& type, std::int64_t index) {
  const Int128 offset = Int128{index} - (type.kind == TypeKind::Array ? type.index->low : 0);
  if (offset < 0 || offset >= std::ssize(container.items)) throw RuntimeError{};
  return static_cast<std::size_t>(offset);
}

Value Evaluator::evaluate(const Expr& expr) const {
  const std::vector<Expr>& operands = expr.operands;
  switch (expr.kind) {
    case ExprKind::Literal: return expr.value;
    case ExprKind::Local: return locals_[expr.id];
    case ExprKind::Self: return makeScalar(system_.actors[actor_].index);
    case ExprKind::Variable: return getOwnerState(expr).variables[expr.id];
    case ExprKind::InState: return makeScalar(getOwnerState(expr).state == expr.id);
    case ExprKind::Running: return evaluateRunning(expr);
    case ExprKind::Queued:
    case ExprKind::QueuedMessage: return countQueued(expr);
    case ExprKind::Let: locals_[expr.id] = evaluate(operands[0]); return evaluate(operands[1]);
    case ExprKind::Sum: return evaluateSum(expr);
    case ExprKind::SetImage: return evaluateSetImage(expr);
    case ExprKind::And: return makeScalar(evaluateCondition(operands[0]) && evaluateCondition(operands[1]));
    case ExprKind::Or: return makeScalar(evaluateCondition(operands[0]) || evaluateCondition(operands[1]));
    case ExprKind::Implies: return makeScalar(!evaluateCondition(operands[0]) || evaluateCondition(operands[1]));
    case ExprKind::If: return evaluate(operands[evaluateCondition(operands[0]) ? 1 : 2]);
    case ExprKind::In: return makeScalar(isMember(operands[0], operands[1]));
    case ExprKind::Forall: return makeScalar(!hasMemberWithResult(false, expr));
    case ExprKind::Exists: return makeScalar(hasMemberWithResult(true, expr));
    case ExprKind::SetComprehension: return evaluateSetComprehension(expr);
    case ExprKind::ArrayComprehension: return evaluateArrayComprehension(expr);
    case ExprKind::RecordLiteral: return {.items = evaluateFields(operands, expr.type->fields)};
    case ExprKind::Call: {
      const model::Function& function = system_.model.functions[expr.id];
      bindArguments(operands, function.parameters);
      return checkRange(evaluate(function.body), *function.result);
    }
    default: break;
  }
  std::vector<Value> values;
  values.reserve(operands.size());
  for (const Expr& operand : operands) values.push_back(evaluate(operand));
  return applyOperator(expr, std::move(values));
}

Value Evaluator::applyOperator(const Expr& expr, std::vector<Value> operands) {
  switch (expr.kind) {
    case ExprKind::Unwrap:
      if (operands[0].none) throw RuntimeError{};
      return operands[0];
    case ExprKind::Not: return makeScalar(operands[0].number == 0);
    case ExprKind::Negate: return makeScalar(-Int128{operands[0].number});
    case ExprKind::Least:
    case ExprKind::Greatest:
      if (operands[0].items.empty()) throw RuntimeError{};
      return expr.kind == ExprKind::Least ? operands[0].items.front() : operands[0].items.back();
    case ExprKind::Size: return makeScalar(operands[0].items.size());
    case ExprKind::Field: return operands[0].items[expr.id];
    case ExprKind::Index:
      return operands[0].items[getItemIndex(operands[0], *expr.operands[0].type, operands[1].number)];
    case ExprKind::SetLiteral: return makeSet(std::move(operands));
    case ExprKind::SeqLiteral:
    case ExprKind::ArrayLiteral: return {.items = std::move(operands)};
    default: return applyBinaryOperator(expr.kind, std::move(operands.at(0)), operands.at(1));
  }
}

std::vector<Value> Evaluator::evaluateDomain(const Expr& expr) const {
  if (expr.kind != ExprKind::Range) return evaluate(expr).items;
  const Int128 low = evaluateNumber(expr.operands[0]);
  const Int128 high = evaluateNumber(expr.operands[1]);
  std::vector<Value> members;
  for (Int128 member = low; member <= high; ++member) members.push_back(makeScalar(member));
  return members;
}

std::vector<Value> Evaluator::evaluateFields(const std::vector<Expr>& arguments,
                                             const std::vector<model::Field>& declared) const {
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i)
    values.push_back(checkRange(evaluate(arguments[i]), *declared[i].type));
  return values;
}

void Evaluator::bindArguments(const std::vector<Expr>& arguments, const std::vector<Id>& parameters) const {
  // A later argument may call the same function, so evaluate all arguments before binding any.
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Expr& argument : arguments) values.push_back(evaluate(argument));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    locals_[parameters[i]] = checkRange(values[i], *system_.model.locals[parameters[i]].type);
  }
}

std::vector<std::size_t> Evaluator::resolvePeer(const model::Peer& peer) const {
  if (peer.addressing == model::Addressing::Indexed)
    return {system_.findInstance(peer.machine, evaluateNumber(*peer.index))};
  std::vector<std::size_t> instances = system_.getInstances(peer.machine);
  if (peer.addressing != model::Addressing::Sole) std::erase(instances, actor_);
  return instances;
}

std::size_t Evaluator::resolveTimerElement(const model::TimerRef& reference) const {
  if (!reference.index) return 0;
  const model::Type& indexType = *system_.getMachine(actor_).timers[reference.timer].index;
  return static_cast<std::size_t>(checkRange(evaluate(*reference.index), indexType).number - indexType.low);
}

bool Evaluator::matches(const model::Pattern& pattern, const Value& actual) const {
  if (pattern.boundLocal) locals_[*pattern.boundLocal] = actual;
  return !pattern.expected || evaluate(*pattern.expected) == actual;
}

bool Evaluator::matches(const std::vector<model::Pattern>& patterns, const std::vector<Value>& actual) const {
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    if (!matches(patterns[i], actual[i])) return false;
  }
  return true;
}

void Evaluator::forEachChoice(std::span<const model::Binder> binders, const std::function<void()>& visit,
                              const std::function<void()>& onError) const {
  try {
    if (binders.empty()) {
      visit();
      return;
    }
    for (const Value& member : evaluateDomain(binders.front().domain)) {
      locals_[binders.front().local] = member;
      forEachChoice(binders.subspan(1), visit, onError);
    }
  } catch (const RuntimeError&) {
    onError();
  }
}

const ActorState& Evaluator::getOwnerState(const Expr& expr) const {
  if (!expr.operands.empty())
    return state_.actors[system_.findInstance(expr.machine, evaluateNumber(expr.operands[0]))];
  return state_.actors[system_.model.machines[expr.machine].index ? actor_ : system_.findInstance(expr.machine, 0)];
}

bool Evaluator::hasMemberWithResult(bool expected, const Expr& quantifier) const {
  const bool stopsEarly = system_.model.locals[quantifier.id].type->kind != TypeKind::Symmetric;
  bool found = false;
  for (const Value& member : evaluateDomain(quantifier.operands[0])) {
    locals_[quantifier.id] = member;
    if (evaluateCondition(quantifier.operands[1]) == expected) found = true;
    if (found && stopsEarly) break;
  }
  return found;
}

bool Evaluator::isMember(const Expr& member, const Expr& set) const {
  const Value element = evaluate(member);
  if (set.kind != ExprKind::Range) return containsItem(evaluate(set).items, element);
  const std::int64_t low = evaluateNumber(set.operands[0]);
  const std::int64_t high = evaluateNumber(set.operands[1]);
  return low <= element.number && element.number <= high;
}

Value Evaluator::evaluateSetComprehension(const Expr& expr) const {
  Value set;
  for (const Value& member : evaluateDomain(expr.operands[0])) {
    locals_[expr.id] = member;
    if (evaluateCondition(expr.operands[1])) set.items.push_back(member);
  }
  return set;
}

Value Evaluator::evaluateArrayComprehension(const Expr& expr) const {
  Value array;
  for (Int128 index = expr.type->index->low; index <= expr.type->index->high; ++index) {
    locals_[expr.id] = makeScalar(index);
    array.items.push_back(evaluate(expr.operands[0]));
  }
  return array;
}

Value Evaluator::evaluateRunning(const Expr& expr) const {
  Value array;
  for (const TimerState& timer : getOwnerState(expr).timers[expr.id])
    array.items.push_back(makeScalar(timer.has_value()));
  return system_.model.machines[expr.machine].timers[expr.id].index ? array : array.items[0];
}

Value Evaluator::evaluateSum(const Expr& expr) const {
  Int128 total = 0;
  for (const Value& member : evaluateDomain(expr.operands[0])) {
    locals_[expr.id] = member;
    total += evaluateNumber(expr.operands[1]);
  }
  return makeScalar(total);
}

Value Evaluator::evaluateSetImage(const Expr& expr) const {
  std::vector<Value> members;
  for (const Value& member : evaluateDomain(expr.operands[0])) {
    locals_[expr.id] = member;
    if (!evaluateCondition(expr.operands[1])) continue;
    const Value image = evaluate(expr.operands[2]);
    members.append_range(expr.operands[2].type->kind == TypeKind::Set ? image.items : std::vector{image});
  }
  return makeSet(std::move(members));
}

Value Evaluator::countQueued(const Expr& expr) const {
  Value total;
  for (const std::vector<Entry>& queue : state_.queues) {
    for (const Entry& entry : queue) {
      if (expr.kind == ExprKind::QueuedMessage && entry.message != expr.id) continue;
      for (std::size_t field = 0; field + 1 < expr.operands.size(); ++field)
        locals_[expr.operands[field].id] = entry.fields[field];
      if (expr.operands.empty() || evaluateCondition(expr.operands.back())) ++total.number;
    }
  }
  return total;
}

}  // namespace protoreach::reference
