#include "compiler/lowering/values/symbolic_value.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "compiler/lowering/values/element_list.h"
#include "runtime/program/model_info.h"

namespace protoreach::lowering {

using model::TypeKind;

namespace {

/// Returns the derivation of the indexed `value`, in which a list that is not derived is its own origin.
ElementList::Derivation getDerivation(const SymbolicValue& value) {
  ElementList::Derivation derivation = value.getElementList()->getDerivation();
  if (!derivation.origin) derivation.origin = value.getElementList();
  return derivation;
}

/// Gives `prototype` indexed elements. Readers call each other recursively, so a long chain of them is made explicit.
SymbolicValue makeDerivedValue(const SymbolicValue& prototype, std::int64_t size, Value length,
                               ElementList::Reader read, ElementList::Derivation derivation) {
  constexpr int maxDepth = 256;
  const bool isTooDeep = ++derivation.depth > maxDepth;
  ir::ExpressionPool& pool = *derivation.origin->getPool();
  pool.chargeBudget(1 + derivation.changes.size());
  auto elements = std::make_shared<const ElementList>(pool, size, std::move(read), std::move(derivation));
  if (isTooDeep) elements = std::make_shared<const ElementList>(std::vector(std::from_range, elements->getAll()), true);
  return prototype.withElementList(std::move(elements), length);
}

/// A reader that reads two lists needs this, because both may be derived from a third.
ElementList::Reader memoize(ElementList::Reader read) {
  using Cache = std::map<std::pair<const ir::Node*, std::int64_t>, SymbolicValue>;
  return [read = std::move(read), cache = std::make_shared<Cache>()](Value index) {
    const auto [found, isNew] = cache->try_emplace({index.getNode(), index.getConstant()});
    if (isNew) found->second = read(index);
    return found->second;
  };
}

/// Whether the result of combining both stays indexed. A long explicit list may have no efficient reader.
bool canCombineIndexed(const SymbolicValue& a, const SymbolicValue& b) {
  const auto isReadable = [](const SymbolicValue& value) {
    return value.isIndexed() || std::cmp_less_equal(value.getElementCount(), maxSmallElementCount);
  };
  return (a.isIndexed() || b.isIndexed()) && isReadable(a) && isReadable(b);
}

/// Takes the origin of `falseValue` if it has one, because a conditional assignment passes the old value there.
ElementList::Derivation selectDerivation(Value condition, const SymbolicValue& trueValue,
                                         const SymbolicValue& falseValue) {
  ElementList::Derivation result{.origin = getDerivation(falseValue.isIndexed() ? falseValue : trueValue).origin};
  const auto getChanges = [&](const SymbolicValue& value) -> std::vector<ElementRange> {
    if (value.isIndexed()) result.depth = std::max(result.depth, getDerivation(value).depth);
    if (value.isIndexed() && getDerivation(value).origin == result.origin) return getDerivation(value).changes;
    return {{0, std::max(value.getElementCount(), result.origin->size())}};
  };
  const std::vector<ElementRange> trueChanges = getChanges(trueValue);
  const std::vector<ElementRange> falseChanges = getChanges(falseValue);
  // A range may be arbitrary where its value is not selected.
  const auto [trueRest, falseRest] = std::ranges::mismatch(trueChanges, falseChanges);
  result.changes.assign(trueChanges.begin(), trueRest);
  for (const auto& [first, count] : std::span(trueRest, trueChanges.end()))
    result.changes.push_back({first, select(condition, count, 0)});
  for (const auto& [first, count] : std::span(falseRest, falseChanges.end()))
    result.changes.push_back({first, select(condition, 0, count)});
  return result;
}

}  // namespace

SymbolicValue SymbolicValue::makeTuple(std::vector<SymbolicValue> elements) {
  SymbolicValue value;
  value.kind_ = Kind::Tuple;
  return value.withElements(std::move(elements));
}

SymbolicValue SymbolicValue::makeArray(std::vector<SymbolicValue> elements) {
  SymbolicValue value;
  value.kind_ = Kind::Tuple;
  return value.withElementList(std::make_shared<const ElementList>(std::move(elements), true), 0);
}

SymbolicValue SymbolicValue::makeSequence(std::vector<SymbolicValue> elements, Value length) {
  SymbolicValue value;
  value.kind_ = Kind::Seq;
  value.scalar_ = assume(length, {0, std::ssize(elements)});
  elements.resize(value.scalar_.getMax());
  return value.withElements(std::move(elements));
}

SymbolicValue SymbolicValue::fromConstant(const model::Value& value, const model::Type& type) {
  if (value.none) return SymbolicValue().withPresence(false);
  std::vector<SymbolicValue> elements;
  switch (type.kind) {
    case TypeKind::Optional: return fromConstant(value, *type.element);
    case TypeKind::Set: {
      if (value.items.empty()) return SymbolicBitSet();
      const std::int64_t low = value.items.front().number;
      const std::uint64_t count = Interval{low, value.items.back().number}.getSpan() + 1;
      std::vector<Value> limbs(getLimbMasks(count).size());
      for (const model::Value& member : value.items) {
        const std::int64_t bit = member.number - low;
        limbs[bit / wordBits] = limbs[bit / wordBits] | (std::int64_t{1} << (bit % wordBits));
      }
      return SymbolicBitSet(low, count, std::move(limbs));
    }
    case TypeKind::Record:
      for (const model::Field& field : type.fields)
        elements.push_back(fromConstant(value.items[elements.size()], *field.type));
      return makeTuple(std::move(elements));
    case TypeKind::Array:
    case TypeKind::Seq:
      for (const model::Value& element : value.items) elements.push_back(fromConstant(element, *type.element));
      return type.kind == TypeKind::Array ? makeArray(std::move(elements))
                                          : makeSequence(std::move(elements), std::ssize(value.items));
    default: return Value(value.number);
  }
}

SymbolicValue SymbolicValue::withPresence(Value presence) const {
  SymbolicValue value = *this;
  value.presence_ = presence;
  return value;
}

bool SymbolicValue::isIndexed() const { return elements_ && elements_->getPool() != nullptr; }
std::int64_t SymbolicValue::getElementCount() const { return elements_ ? elements_->size() : 0; }

std::span<const SymbolicValue> SymbolicValue::getElements() const {
  return elements_ ? elements_->getAll() : std::span<const SymbolicValue>();
}

SymbolicValue SymbolicValue::getElement(Value index) const {
  return elements_ ? elements_->read(index) : SymbolicValue();
}

SymbolicValue SymbolicValue::withElements(std::vector<SymbolicValue> elements) const {
  const bool isUniform = kind_ == Kind::Seq || (elements_ && elements_->isUniform());
  return withElementList(std::make_shared<const ElementList>(std::move(elements), isUniform), scalar_);
}

SymbolicValue SymbolicValue::withElementList(std::shared_ptr<const ElementList> elements, Value length) const {
  SymbolicValue value = *this;
  value.scalar_ = length;
  value.elements_ = std::move(elements);
  return value;
}

SymbolicValue SymbolicValue::deriveElements(std::int64_t size, Value length, std::function<SymbolicValue(Value)> read,
                                            std::span<const ElementRange> changes) const {
  ElementList::Derivation derivation = getDerivation(*this);
  derivation.changes.append_range(changes);
  return makeDerivedValue(*this, size, assume(length, {0, size}), std::move(read), std::move(derivation));
}

SymbolicValue SymbolicValue::replaceElement(std::span<const Value> indexes, const SymbolicValue& newValue,
                                            Value condition) const {
  if (indexes.empty()) return select(condition, newValue, *this);
  const Value index = indexes.front();
  if (isIndexed()) {
    const auto read = [condition, index, oldValue = *this,
                       element = getElement(index).replaceElement(indexes.subspan(1), newValue, true)](Value other) {
      const Value isReplaced = condition && equal(index, other);
      return isReplaced.isTrue() ? element : select(isReplaced, element, oldValue.getElement(other));
    };
    return deriveElements(getElementCount(), scalar_, read, std::array{ElementRange{index, select(condition, 1, 0)}});
  }
  std::vector<SymbolicValue> elements(std::from_range, getElements());
  const auto [first, last] = getPossibleIndexes(index, elements.size());
  for (std::int64_t other = first; other <= last; ++other)
    elements[other] = elements[other].replaceElement(indexes.subspan(1), newValue, condition && equal(index, other));
  return withElements(std::move(elements));
}

bool SymbolicValue::isIdenticalTo(const SymbolicValue& other) const {
  return kind_ == other.kind_ && presence_ == other.presence_ && scalar_ == other.scalar_ && bitSet_ == other.bitSet_ &&
         elements_ == other.elements_;
}

Interval getPossibleIndexes(Value index, std::size_t size) {
  return {std::max<std::int64_t>(index.getMin(), 0), std::min(index.getMax(), static_cast<std::int64_t>(size) - 1)};
}

Value equal(const SymbolicValue& a, const SymbolicValue& b) {
  Value isEqual = equal(a.scalar_, b.scalar_) && equal(a.bitSet_, b.bitSet_);
  const std::int64_t count = std::min(a.getElementCount(), b.getElementCount());
  const bool isSequence = a.kind_ == SymbolicValue::Kind::Seq;
  if (a.isIndexed() && b.isIndexed()) {
    const auto differs = [&](Value index) { return !equal(a.getElement(index), b.getElement(index)); };
    const Value usedCount = isSequence ? min(a.getLength(), count) : count;
    isEqual = isEqual && !holdsForAnyIndex(*a.elements_->getPool(), {0, select(isEqual, usedCount, 0)}, differs);
  } else {
    for (std::int64_t index = 0; index < count; ++index) {
      const Value isInUse = isSequence ? less(index, a.getLength()) : Value(true);
      isEqual = isEqual && (!isInUse || equal(a.getElement(index), b.getElement(index)));
    }
  }
  return select(a.presence_, b.presence_ && isEqual, !b.presence_);
}

SymbolicValue select(Value condition, const SymbolicValue& trueValue, const SymbolicValue& falseValue) {
  if (condition.isConstant()) return condition.isTrue() ? trueValue : falseValue;
  const Value presence = select(condition, trueValue.presence_, falseValue.presence_);
  if (trueValue.kind_ == SymbolicValue::Kind::Undef) return falseValue.withPresence(presence);
  SymbolicValue result = trueValue.withPresence(presence);
  if (falseValue.kind_ == SymbolicValue::Kind::Undef) return result;
  result.scalar_ = select(condition, trueValue.scalar_, falseValue.scalar_);
  result.bitSet_ = select(condition, trueValue.bitSet_, falseValue.bitSet_);
  if (trueValue.elements_ == falseValue.elements_) return result;
  const std::int64_t count = std::max(trueValue.getElementCount(), falseValue.getElementCount());
  const auto read = [=](Value index) {
    return select(condition, trueValue.getElement(index), falseValue.getElement(index));
  };
  if (canCombineIndexed(trueValue, falseValue))
    return makeDerivedValue(result, count, result.scalar_, memoize(read),
                            selectDerivation(condition, trueValue, falseValue));
  std::vector<SymbolicValue> elements;
  elements.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) elements.push_back(read(index));
  return result.withElements(std::move(elements));
}

SymbolicValue concatenate(const SymbolicValue& front, const SymbolicValue& back) {
  constexpr std::int64_t maxElementCount = 1 << 20U;
  const std::int64_t count = front.getElementCount() + back.getElementCount();
  if (count > maxElementCount) throw ir::SizeLimitExceeded();
  const Value length = front.getLength() + back.getLength();
  const auto read = [=](Value index) {
    return select(less(index, front.getLength()), front.getElement(index), back.getElement(index - front.getLength()));
  };
  // The elements of `back` are read at computed indexes in any case.
  if (front.isIndexed())
    return front.deriveElements(count, length, memoize(read),
                                std::array{ElementRange{front.getLength(), back.getLength()}});
  if (back.isIndexed()) return back.deriveElements(count, length, memoize(read), std::array{ElementRange{0, length}});
  std::vector<SymbolicValue> elements;
  elements.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) elements.push_back(read(index));
  return SymbolicValue::makeSequence(std::move(elements), length);
}

SymbolicValue take(const SymbolicValue& seq, Value count) {
  if (!seq.isIndexed()) return SymbolicValue::makeSequence({std::from_range, seq.getElements()}, count);
  return seq.deriveElements(
      seq.getElementCount(), count, [seq](Value index) { return seq.getElement(index); },
      std::array{ElementRange{count, seq.getLength() - count}});
}

SymbolicValue drop(const SymbolicValue& seq, Value count) {
  count = assume(count, {0, seq.getElementCount()});
  if (seq.isIndexed()) {
    return seq.deriveElements(
        seq.getElementCount(), seq.getLength() - count, [=](Value index) { return seq.getElement(index + count); },
        std::array{ElementRange{0, seq.getLength()}});
  }
  std::vector<SymbolicValue> elements(seq.getElements().begin() + count.getMin(), seq.getElements().end());
  // A barrel shifter, with one stage per bit of `count`, avoids quadratic code for long sequences.
  const Value extraCount = count - count.getMin();
  for (std::int64_t distance = 1; distance <= extraCount.getMax(); distance *= 2) {
    const Value isShifted = !equal(extraCount & distance, 0);
    for (std::int64_t elementIndex = 0; elementIndex + distance < std::ssize(elements); ++elementIndex) {
      elements[elementIndex] = select(isShifted, elements[elementIndex + distance], elements[elementIndex]);
    }
  }
  return SymbolicValue::makeSequence(std::move(elements), seq.getLength() - count);
}

}  // namespace protoreach::lowering
