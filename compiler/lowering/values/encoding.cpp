#include "compiler/lowering/values/encoding.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/expression/loop.h"
#include "compiler/lowering/values/element_list.h"

namespace protoreach::lowering {
namespace {

using model::Type;
using model::TypeKind;

/// An optional scalar is encoded as one scalar, with 0 for `none`.
bool isOptionalScalar(const Type& type) { return type.kind == TypeKind::Optional && type.element->isScalar(); }

SymbolicBitSet clipToType(const SymbolicValue& set, const Type& type) {
  return set.getBitSet().clipToRange(type.element->low, type.element->count());
}

void appendLimits(const Type& type, std::vector<std::int64_t>& limits) {
  if (type.isScalar() || isOptionalScalar(type)) {
    const std::uint64_t span = getRange(type.isScalar() ? type : *type.element).getSpan();
    limits.push_back(static_cast<std::int64_t>(span) + (type.isScalar() ? 0 : 1));
  } else if (type.kind == TypeKind::Optional) {
    limits.push_back(1);
    appendLimits(*type.element, limits);
  } else if (type.kind == TypeKind::Set) {
    for (const std::int64_t limbMask : getLimbMasks(type.element->count())) limits.push_back(limbMask);
  } else if (type.kind == TypeKind::Seq) {
    limits.push_back(type.capacity);
  }
  for (std::int64_t index = 0; index < getElementCount(type); ++index)
    appendLimits(getElementType(type, index), limits);
}

/// Appends zeros where `isInUse` is false.
void appendScalars(const SymbolicValue& value, const Type& type, Value isInUse, std::vector<Value>& scalars) {
  const auto append = [&](Value scalar) { scalars.push_back(select(isInUse, scalar, 0)); };
  if (type.isScalar()) {
    append(value.getScalar() - type.low);
  } else if (isOptionalScalar(type)) {
    append(select(value.isPresent(), value.getScalar() - type.element->low + 1, 0));
  } else if (type.kind == TypeKind::Optional) {
    append(value.isPresent());
    appendScalars(value, *type.element, isInUse && value.isPresent(), scalars);
  } else if (type.kind == TypeKind::Set) {
    const SymbolicBitSet bitSet = clipToType(value, type);
    for (const Value& limb : bitSet.getLimbs()) append(limb);
  } else if (type.kind == TypeKind::Seq) {
    append(value.getLength());
  }
  for (std::int64_t index = 0; index < getElementCount(type); ++index) {
    appendScalars(value.getElement(index), getElementType(type, index), isInUse && hasElement(value, type, index),
                  scalars);
  }
}

SymbolicValue readScalars(const Value*& next, const Type& type) {
  if (type.isScalar()) return *next++ + type.low;
  if (type.kind == TypeKind::Optional) {
    const Value scalar = *next++;
    const Type& inner = *type.element;
    const SymbolicValue value =
        inner.isScalar() ? assume(scalar - 1 + inner.low, getRange(inner)) : readScalars(next, inner);
    return value.withPresence(!equal(scalar, 0));
  }
  if (type.kind == TypeKind::Set) {
    const Value* first = std::exchange(next, next + getLimbMasks(type.element->count()).size());
    return SymbolicBitSet(type.element->low, type.element->count(), {first, next});
  }
  const Value length = type.kind == TypeKind::Seq ? *next++ : Value();
  std::vector<SymbolicValue> elements(getElementCount(type));
  for (std::int64_t index = 0; index < std::ssize(elements); ++index)
    elements[index] = readScalars(next, getElementType(type, index));
  return makeAggregate(type, std::move(elements), length);
}

/// Tests only the elements that may differ from the origin, if the intervals show that the origin is within `type`.
RangeCheck checkIndexedRange(const SymbolicValue& value, const Type& type) {
  const ElementList& elements = *value.getElementList();
  ir::ExpressionPool& pool = *elements.getPool();
  const auto isEvidentlyInRange = [&](const ElementList& list) {
    const ir::LoopScope scope(pool, list.size());
    return checkRange(list.read(scope.getIndex()), *type.element).isInRange.isTrue();
  };
  const std::int64_t size = std::min(getElementCount(type), elements.size());
  Value isInRange = value.isPresent() && !less(getElementCount(type), value.getLength());
  if (!isEvidentlyInRange(elements)) {
    const auto isOutOfRange = [&](Value index) {
      return less(index, size) && hasElement(value, type, index) &&
             !checkRange(value.getElement(index), *type.element).isInRange;
    };
    const auto& [origin, changes, depth] = elements.getDerivation();
    for (const ElementRange range : origin&& isEvidentlyInRange(*origin) ? changes : std::vector{ElementRange{0, size}})
      isInRange = isInRange && !holdsForAnyIndex(pool, range, isOutOfRange);
  }
  const auto read = [value, elementType = type.element](Value index) {
    return checkRange(value.getElement(index), *elementType).value;
  };
  return {value.withPresence(true).deriveElements(size, value.getLength(), read, {}), isInRange};
}

}  // namespace

std::int64_t getElementCount(const Type& type) {
  switch (type.kind) {
    case TypeKind::Array: return static_cast<std::int64_t>(type.index->count());
    case TypeKind::Record: return std::ssize(type.fields);
    case TypeKind::Seq: return type.capacity;
    default: return 0;
  }
}

const Type& getElementType(const Type& type, std::int64_t index) {
  return type.kind == TypeKind::Record ? *type.fields[index].type : *type.element;
}

Value hasElement(const SymbolicValue& value, const Type& type, Value index) {
  return type.kind == TypeKind::Seq ? less(index, value.getLength()) : Value(true);
}

SymbolicValue makeAggregate(const Type& type, std::vector<SymbolicValue> elements, Value length) {
  if (type.kind == TypeKind::Seq) return SymbolicValue::makeSequence(std::move(elements), length);
  return type.kind == TypeKind::Array ? SymbolicValue::makeArray(std::move(elements))
                                      : SymbolicValue::makeTuple(std::move(elements));
}

std::vector<std::int64_t> getScalarLimits(const Type& type) {
  std::vector<std::int64_t> limits;
  appendLimits(type, limits);
  return limits;
}

std::vector<Value> encodeValue(const SymbolicValue& value, const Type& type, Value isInUse) {
  std::vector<Value> scalars;
  appendScalars(value, type, isInUse, scalars);
  return scalars;
}

SymbolicValue decodeValue(std::span<const Value> scalars, const Type& type) {
  const Value* next = scalars.data();
  return readScalars(next, type);
}

RangeCheck checkRange(const SymbolicValue& value, const Type& type) {
  if (type.kind == TypeKind::Optional) {
    const RangeCheck inner = checkRange(value.withPresence(true), *type.element);
    return {inner.value.withPresence(value.isPresent()), !value.isPresent() || inner.isInRange};
  }
  Value isInRange = value.isPresent();
  if (type.kind == TypeKind::Int || value.getKind() == SymbolicValue::Kind::Undef)
    return {value.withPresence(true), isInRange};
  if (type.isScalar())
    return {assume(value.getScalar(), getRange(type)), isInRange && isWithin(value.getScalar(), getRange(type))};
  if (type.kind == TypeKind::Set) {
    if (type.element->kind == TypeKind::Int) return {value.withPresence(true), isInRange};
    return {clipToType(value, type), isInRange && !value.getBitSet().hasMemberOutside(getRange(*type.element))};
  }
  if (value.isIndexed()) return checkIndexedRange(value, type);
  std::vector<SymbolicValue> elements;
  for (std::int64_t index = 0; index < std::min(getElementCount(type), std::ssize(value.getElements())); ++index) {
    RangeCheck element = checkRange(value.getElements()[index], getElementType(type, index));
    isInRange = isInRange && (!hasElement(value, type, index) || element.isInRange);
    elements.push_back(std::move(element.value));
  }
  return {makeAggregate(type, std::move(elements), value.getLength()),
          isInRange && !less(getElementCount(type), value.getLength())};
}

void flattenValue(const SymbolicValue& value, const Type& type, std::vector<Value>& words) {
  if (type.kind == TypeKind::Optional) {
    words.push_back(value.isPresent());
    flattenValue(value, *type.element, words);
  } else if (type.kind == TypeKind::Set) {
    const SymbolicBitSet bitSet = clipToType(value, type);
    words.insert(words.end(), bitSet.getLimbs().begin(), bitSet.getLimbs().end());
  } else if (type.kind != TypeKind::Array && type.kind != TypeKind::Record) {
    words.push_back(value.getScalar());
  }
  for (std::int64_t index = 0; index < getElementCount(type); ++index)
    flattenValue(value.getElement(index), getElementType(type, index), words);
}

SymbolicValue unflattenValue(std::span<const Value>& words, const Type& type) {
  const auto takeWords = [&words](std::size_t count) {
    return std::exchange(words, words.subspan(count)).first(count);
  };
  if (type.kind == TypeKind::Set) return decodeValue(takeWords(getLimbMasks(type.element->count()).size()), type);
  const bool isTuple = type.kind == TypeKind::Array || type.kind == TypeKind::Record;
  const Value first = isTuple ? Value() : takeWords(1).front();
  if (type.kind == TypeKind::Optional) return unflattenValue(words, *type.element).withPresence(first);
  if (!isTuple && type.kind != TypeKind::Seq) return first;
  std::vector<SymbolicValue> elements(getElementCount(type));
  for (std::int64_t index = 0; index < std::ssize(elements); ++index)
    elements[index] = unflattenValue(words, getElementType(type, index));
  return isTuple ? SymbolicValue::makeTuple(std::move(elements))
                 : SymbolicValue::makeSequence(std::move(elements), first);
}

}  // namespace protoreach::lowering
