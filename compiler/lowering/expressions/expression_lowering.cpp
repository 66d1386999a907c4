#include "compiler/lowering/expressions/expression_lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "compiler/lowering/values/encoding.h"
#include "runtime/types/format.h"

namespace protoreach::lowering {

using model::Expr;
using model::TypeKind;

ExpressionLowering::ExpressionLowering(LoweringContext& sharedContext, const Instance* activeInstance)
    : context(&sharedContext),
      instance(activeInstance),
      sourceState(activeInstance != nullptr ? activeInstance->controlState : Value()),
      unrollFactor(activeInstance != nullptr ? activeInstance->machine->getInstanceCount() : 1) {}

const SymbolicValue& ExpressionLowering::readVariable(const Instance& owner, Id id) const {
  const auto found = assignedValues.find({owner.id, id});
  return found != assignedValues.end() ? found->second : owner.variables[id].value;
}

void ExpressionLowering::addAbort(Value condition, Abort::Kind kind, Finding finding) {
  const Value abortCondition = pathCondition && condition;
  if ((abortCondition && notAborted).isFalse()) return;
  aborts.push_back({abortCondition && notAborted, kind,
                    kind == Abort::Kind::Blocked ? 0 : context->internFinding(std::move(finding))});
  notAborted = notAborted && !abortCondition;
}

void ExpressionLowering::emitAnnotation(Value condition, AnnotationInfo topic,
                                        const std::vector<SymbolicValue>& values) {
  if (!condition.isFalse())
    annotations.push_back(context->createAnnotation(getActiveCondition() && condition, std::move(topic), values));
}

Value ExpressionLowering::selectAbortFinding() const {
  SymbolicValue finding;
  for (const Abort& abort : aborts) {
    if (abort.kind != Abort::Kind::Blocked) finding = select(abort.condition, Value(abort.finding), finding);
  }
  return finding.getScalar();
}

void ExpressionLowering::addRuntimeError(Value condition, Span span, const std::function<std::string()>& message,
                                         std::optional<Value> failingValue) {
  if (condition.isFalse()) return;
  if (failingValue)
    emitAnnotation(condition, {.kind = AnnotationKind::FailingValue, .span = span, .types = {getIntegerType()}},
                   {*failingValue});
  addAbort(condition, Abort::Kind::RuntimeError, {.check = Check::RuntimeError, .span = span, .message = message()});
}

SymbolicValue ExpressionLowering::evaluateChecked(const Expr& expr, const model::Type& type,
                                                  std::string_view targetName) {
  const SymbolicValue operand = evaluate(expr);
  RangeCheck result = checkRange(operand, type);
  const bool isNumber = operand.getKind() == SymbolicValue::Kind::Scalar;
  addRuntimeError(
      !result.isInRange, expr.span,
      [&] { return fmt::format("the value for `{}` lies outside its type `{}`", targetName, model::format(type)); },
      isNumber ? std::optional(operand.getScalar()) : std::nullopt);
  return std::move(result.value);
}

std::vector<SymbolicValue> ExpressionLowering::evaluateArguments(const std::vector<Expr>& exprs,
                                                                 const std::vector<model::Field>& fields) {
  std::vector<SymbolicValue> values;
  values.reserve(fields.size());
  for (const model::Field& field : fields)
    values.push_back(evaluateChecked(exprs[values.size()], *field.type, field.name));
  return values;
}

void ExpressionLowering::bindParameters(const std::vector<Id>& parameters, const std::vector<Expr>& exprs) {
  // An argument may call the same function, so no parameter is bound before all are evaluated.
  std::vector<SymbolicValue> values;
  for (const Id parameter : parameters) {
    const model::Local& local = context->model.locals[parameter];
    values.push_back(evaluateChecked(exprs[values.size()], *local.type, local.name));
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) locals[parameters[index]] = std::move(values[index]);
}

Value ExpressionLowering::evaluateOrdinal(const Expr& index, const model::Type& type) {
  const Value operand = evaluateScalar(index);
  addRuntimeError(
      !isWithin(operand, getRange(type)), index.span,
      [&] { return fmt::format("the index lies outside `{}`", model::format(type)); }, operand);
  return assume(operand, getRange(type)) - type.low;
}

Value ExpressionLowering::evaluateIndex(const Expr& indexing, const SymbolicValue& container) {
  const model::Type& type = *indexing.operands[0].type;
  if (type.kind == TypeKind::Array) return evaluateOrdinal(indexing.operands[1], *type.index);
  const Value operand = evaluateScalar(indexing.operands[1]);
  addRuntimeError(
      less(operand, 0) || !less(operand, container.getLength()), indexing.operands[1].span,
      [] { return "the sequence has no element at this index"; }, operand);
  return operand;
}

Domain ExpressionLowering::evaluateLiteralDomain(const Expr& domain) {
  // No symmetric type is wider, and the choices of a narrower set keep constant labels.
  constexpr std::uint64_t maxBitSetSpan = 256;
  std::vector<Value> members;
  members.reserve(domain.operands.size());
  for (const Expr& member : domain.operands) members.push_back(evaluateScalar(member));
  const Interval hull{std::ranges::min(members, {}, &Value::getMin).getMin(),
                      std::ranges::max(members, {}, &Value::getMax).getMax()};
  if (hull.getSpan() <= std::max<std::uint64_t>(maxBitSetSpan, context->instances.size())) {
    SymbolicBitSet set;
    for (const Value member : members) set = set + SymbolicBitSet::fromElement(member);
    return {&domain, hull.low, hull.high, set};
  }
  // An insertion sort, as a sorting network.
  for (std::size_t end = 1; end < members.size(); ++end) {
    context->module.pool->chargeBudget(end);
    for (std::size_t index = end; index > 0; --index)
      std::tie(members[index - 1], members[index]) =
          std::pair(min(members[index - 1], members[index]), max(members[index - 1], members[index]));
  }
  return {.expr = &domain, .sortedMembers = std::move(members)};
}

Domain ExpressionLowering::evaluateDomain(const Expr& domain) {
  if (domain.kind == model::ExprKind::SetLiteral && !domain.operands.empty()) return evaluateLiteralDomain(domain);
  if (domain.kind == model::ExprKind::Range)
    return {&domain, evaluateScalar(domain.operands[0]), evaluateScalar(domain.operands[1])};
  const SymbolicBitSet set = evaluate(domain).getBitSet();
  if (set.getBitCount() == 0) return {&domain, 0, -1, set};
  return {&domain, set.getMin(), set.getMin() + static_cast<std::int64_t>(set.getBitCount() - 1), set};
}

std::optional<std::vector<DomainElement>> ExpressionLowering::enumerateAllocatedValues(const Domain& domain) {
  const std::optional<std::int64_t> allocatedCount = context->options.allocatedChoiceCount;
  // The compiler itself evaluates constraints, and cannot start again with more values.
  if (!allocatedCount || !domain.isComputedRange() || instance == nullptr) return std::nullopt;
  const Value count = domain.getCount();
  // A range that may index a family is enumerated, so that the same queues exist in every compilation.
  if (count.getMax() <= std::max({*allocatedCount, maxUnrolledRangeCount, std::ssize(context->instances)}))
    return std::nullopt;
  context->recordUnrollFactor(
      {static_cast<std::uint64_t>(*allocatedCount - 1), domain.expr->span, "values in one state"});
  context->module.pool->chargeBudget(8 * *allocatedCount);
  addAbort(less(*allocatedCount, count), Abort::Kind::Undetermined,
           {.kind = FindingKind::CapacityExceeded,
            .span = domain.expr->span,
            .message = "the range has more values than are allocated",
            .exceedsChoices = true});
  std::vector<DomainElement> result;
  result.reserve(*allocatedCount);
  for (std::int64_t offset = 0; offset < *allocatedCount; ++offset)
    result.push_back({domain.getValue(offset), less(offset, count)});
  return result;
}

std::vector<DomainElement> ExpressionLowering::enumerateDomain(const Domain& domain) {
  if (auto allocatedValues = enumerateAllocatedValues(domain)) return *std::move(allocatedValues);
  std::vector<DomainElement> result;
  ir::ExpressionPool& pool = *context->module.pool;
  if (!domain.sortedMembers.empty()) {
    for (const Value member : domain.sortedMembers)
      result.push_back({member, result.empty() ? Value(true) : !equal(member, result.back().value)});
  } else if (domain.set) {
    const SymbolicBitSet& bitSet = *domain.set;
    if (bitSet.getBitCount() > 0) context->recordUnrollFactor(bitSet.getBitCount() - 1, *domain.expr);
    pool.chargeBudget(bitSet.getBitCount());
    for (std::uint64_t offset = 0; offset < bitSet.getBitCount(); ++offset) {
      const Value element = bitSet.getMin() + static_cast<std::int64_t>(offset);
      result.push_back({element, bitSet.contains(element)});
    }
  } else {
    const Value low = domain.low;
    const Value high = domain.high;
    if (less(high, low).isTrue() || getActiveCondition().isFalse()) return result;
    // A range such as `x..x + 2` is enumerated relative to its lower bound, not over all values of `x`.
    const std::uint64_t absoluteSpan = Interval{low.getMin(), high.getMax()}.getSpan();
    const auto relativeSpan = static_cast<std::uint64_t>(std::max<std::int64_t>((high - low).getMax(), 0));
    const bool isRelative = relativeSpan < absoluteSpan / 2 && overflows(ir::Op::Add, low, relativeSpan).isFalse();
    const std::uint64_t span = isRelative ? relativeSpan : absoluteSpan;
    context->recordUnrollFactor(span, *domain.expr);
    pool.chargeBudget(std::min(span, ir::ExpressionPool::defaultCostLimit) * 8);
    for (std::int64_t offset = 0; offset <= static_cast<std::int64_t>(span); ++offset) {
      const Value element = (isRelative ? low : low.getMin()) + offset;
      result.push_back({element, (isRelative || !less(element, low)) && !less(high, element)});
    }
  }
  std::erase_if(result, [](const DomainElement& element) { return element.isMember.isFalse(); });
  return result;
}

void ExpressionLowering::forEachMember(Id local, const Domain& domain, const std::function<void(DomainElement)>& body) {
  const std::vector<DomainElement> elements = enumerateDomain(domain);
  const Value savedCondition = pathCondition;
  const std::uint64_t savedFactor = std::exchange(unrollFactor, multiplyCounts(unrollFactor, elements.size()));
  for (const DomainElement& element : elements) {
    locals[local] = element.value;
    pathCondition = savedCondition && element.isMember;
    body(element);
  }
  pathCondition = savedCondition;
  unrollFactor = savedFactor;
}

bool ExpressionLowering::isSymmetric(Id local) const {
  return context->model.locals[local].type->kind == TypeKind::Symmetric;
}

void ExpressionLowering::matchPattern(const model::Pattern& pattern, const SymbolicValue& subject) {
  if (pattern.boundLocal) locals[*pattern.boundLocal] = subject;
  if (pattern.expected) {
    const Value isEqual = equal(subject, evaluate(*pattern.expected));
    pathCondition = pathCondition && isEqual;
  }
}

void ExpressionLowering::requireGuard(const std::optional<Expr>& guard) {
  if (!guard) return;
  const Value isTrue = evaluateScalar(*guard);
  pathCondition = pathCondition && isTrue;
}

std::string appendChoice(std::string_view choices, std::string_view name, std::string_view value) {
  return fmt::format("{}{}{} = {}", choices, choices.empty() ? "" : ", ", name, value);
}

void forEachChoice(const ExpressionLowering& start, std::span<const model::Binder> binders,
                   const std::function<void(ExpressionLowering&, const std::string&)>& visit,
                   const std::string& modelInfo) {
  ExpressionLowering state = start;
  if (binders.empty()) return visit(state, modelInfo);
  const std::vector<DomainElement> elements = state.enumerateDomain(state.evaluateDomain(binders.front().domain));
  if (!state.aborts.empty()) {
    const Value isEvaluable = state.getActiveCondition();
    state.pathCondition = false;
    visit(state, modelInfo);
    state = start;
    state.pathCondition = isEvaluable;
  }
  const model::Local& local = start.context->model.locals[binders.front().local];
  const Value pathCondition = state.pathCondition;
  state.choiceValues.push_back({.local = binders.front().local});
  state.unrollFactor = multiplyCounts(state.unrollFactor, elements.size());
  for (const DomainElement& element : elements) {
    state.locals[binders.front().local] = state.choiceValues.back().value = element.value;
    state.pathCondition = pathCondition && element.isMember;
    // A label is the same in every state, so it has the offset of a computed value, and the step has the value.
    const std::string text = element.value.isConstant()
                                 ? model::format({.number = element.value.getConstant()}, *local.type)
                                 : fmt::format("its lowest + {}", &element - elements.data());
    state.annotations.resize(start.annotations.size());
    state.emitAnnotation(!element.value.isConstant(), {.kind = AnnotationKind::Choice, .types = {local.type}},
                         {element.value});
    forEachChoice(state, binders.subspan(1), visit, appendChoice(modelInfo, local.name, text));
  }
}

}  // namespace protoreach::lowering
