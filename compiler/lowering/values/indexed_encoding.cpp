#include "compiler/lowering/values/indexed_encoding.h"

#include <algorithm>
#include <functional>
#include <set>

#include "compiler/lowering/values/element_list.h"
#include "compiler/lowering/values/encoding.h"

namespace protoreach::lowering {
namespace {

using model::Type;
using model::TypeKind;

bool isListType(const Type& type) { return type.kind == TypeKind::Array || type.kind == TypeKind::Seq; }

/// The number of scalars before the first element.
std::int64_t getHeaderSize(const Type& type) { return type.kind == TypeKind::Seq ? 1 : 0; }

/// The size of `getScalarLimits(type)`, without enumerating the elements of arrays and sequences.
std::int64_t getEncodedSize(const Type& type) {
  if (isListType(type)) return getHeaderSize(type) + getElementCount(type) * getEncodedSize(*type.element);
  if (type.kind != TypeKind::Record) return std::ssize(getScalarLimits(type));
  std::int64_t size = 0;
  for (const model::Field& field : type.fields) size += getEncodedSize(*field.type);
  return size;
}

bool isLargeListType(const ir::ExpressionPool& pool, const Type& type) {
  return isListType(type) && isLargeAggregate(pool, getElementCount(type), getEncodedSize(type));
}

/// Calls `visit(index, offset, elementType)` for each element of `type`.
void forEachEncodedElement(const Type& type, const auto& visit) {
  for (std::int64_t index = 0, offset = getHeaderSize(type); index < getElementCount(type); ++index) {
    visit(index, offset, getElementType(type, index));
    offset += getEncodedSize(getElementType(type, index));
  }
}

/// A value, the offset of its encoding, and whether it is part of the enclosing sequences.
struct EncodedPart {
  SymbolicValue value;
  Value offset;
  Value isInUse = true;

  /// `type` is an array or sequence.
  [[nodiscard]] EncodedPart getElement(const Type& type, Value index) const {
    index = assume(index, {0, getElementCount(type) - 1});
    return {value.getElement(index), offset + index * getEncodedSize(*type.element) + getHeaderSize(type),
            isInUse && hasElement(value, type, index)};
  }
};

class ChangeCollector {
 public:
  /// Whether a large explicit list is written one scalar at a time, or by a store that reads it at computed indexes.
  enum class ExplicitLists : bool { AsScalars, AsStores };

  ChangeCollector(ir::ExpressionPool& pool, ExplicitLists explicitLists) : pool_(pool), explicitLists_(explicitLists) {}

  EncodingChanges changes;

  /// Stores `getPart(i)`, which has `type`, for each `i` below `count`.
  void addStores(Value count, const std::function<EncodedPart(Value)>& getPart, const Type& type) {
    if (count.getMax() <= 0) return;
    if (!hasLargeAggregate(pool_, type)) return addScalarStores(count, getPart, type);
    if (type.kind == TypeKind::Record) {
      return forEachEncodedElement(type, [&](std::int64_t field, std::int64_t offset, const Type& fieldType) {
        const auto getField = [&](Value index) -> EncodedPart {
          const EncodedPart record = getPart(index);
          return {record.value.getElement(field), record.offset + offset, record.isInUse};
        };
        addStores(count, getField, fieldType);
      });
    }
    if (type.kind == TypeKind::Seq) {
      const auto getLength = [&](Value index) -> EncodedPart {
        const EncodedPart sequence = getPart(index);
        return {sequence.value.getLength(), sequence.offset, sequence.isInUse};
      };
      addScalarStores(count, getLength, {.kind = TypeKind::Range, .high = type.capacity});
    }
    const std::int64_t size = getElementCount(type);
    const auto getElement = [&](Value index) { return getPart(index / size).getElement(type, index % size); };
    addStores(max(count, 0) * size, getElement, *type.element);
  }

  void addChanges(const SymbolicValue& oldValue, const SymbolicValue& newValue, const Type& type, std::int64_t offset) {
    if (oldValue.isIdenticalTo(newValue)) return;
    const bool isReadable = newValue.isIndexed() || explicitLists_ == ExplicitLists::AsStores ||
                            std::cmp_less_equal(newValue.getElementCount(), maxSmallElementCount);
    if (isListType(type) && oldValue.isIndexed() && isReadable) return addListChanges(oldValue, newValue, type, offset);
    if (type.kind != TypeKind::Seq && hasLargeAggregate(pool_, type)) {
      return forEachEncodedElement(type, [&](std::int64_t index, std::int64_t elementOffset, const Type& elementType) {
        addChanges(oldValue.getElement(index), newValue.getElement(index), elementType, offset + elementOffset);
      });
    }
    addScalarChanges(encodeValue(oldValue, type), encodeValue(newValue, type), offset);
  }

 private:
  void addScalarStores(Value count, const std::function<EncodedPart(Value)>& getPart, const Type& type) {
    const ir::LoopScope scope(pool_, count);
    const auto [value, offset, isInUse] = getPart(count.getMax() == 1 ? 0 : scope.getIndex());
    const std::vector<Value> scalars = encodeValue(value, type, isInUse);
    for (std::int64_t index = 0; const std::int64_t maxValue : getScalarLimits(type)) {
      if (maxValue > 0) changes.stores.push_back({scope.getLevel(), count, offset + index, scalars[index]});
      ++index;
    }
  }

  void addScalarChanges(const std::vector<Value>& oldScalars, const std::vector<Value>& newScalars,
                        std::int64_t offset) {
    pool_.chargeBudget(newScalars.size());
    for (std::int64_t index = 0; index < std::ssize(newScalars); ++index) {
      if (newScalars[index] != oldScalars[index]) changes.scalars.emplace_back(offset + index, newScalars[index]);
    }
  }

  void addListChanges(const SymbolicValue& oldValue, const SymbolicValue& newValue, const Type& type,
                      std::int64_t offset) {
    const std::int64_t size = getElementCount(type);
    Value usedCount = size;
    if (type.kind == TypeKind::Seq) {
      addScalarChanges({oldValue.getLength()}, {newValue.getLength()}, offset);
      usedCount = min(max(oldValue.getLength(), newValue.getLength()), size);
    }
    const bool isDerived =
        newValue.isIndexed() && newValue.getElementList()->getDerivation().origin == oldValue.getElementList();
    const EncodedPart oldList{oldValue, offset};
    const EncodedPart newList{newValue, offset};
    std::set<std::int64_t> constantIndexes;
    for (const ElementRange& range :
         isDerived ? newValue.getElementList()->getDerivation().changes : std::vector{ElementRange{0, size}}) {
      if (range.first.isConstant() && range.count.getMax() == 1) {
        if (isWithin(range.first, {0, size - 1}).isTrue()) constantIndexes.insert(range.first.getConstant());
        continue;
      }
      addStores(
          min(range.count, usedCount - range.first),
          [&](Value index) { return newList.getElement(type, range.first + index); }, *type.element);
    }
    for (const std::int64_t index : constantIndexes) {
      const EncodedPart oldPart = oldList.getElement(type, index);
      const EncodedPart newPart = newList.getElement(type, index);
      if (type.kind == TypeKind::Array) {
        addChanges(oldPart.value, newPart.value, *type.element, newPart.offset.getConstant());
      } else {
        addScalarChanges(encodeValue(oldPart.value, *type.element, oldPart.isInUse),
                         encodeValue(newPart.value, *type.element, newPart.isInUse), newPart.offset.getConstant());
      }
    }
  }

  ir::ExpressionPool& pool_;
  ExplicitLists explicitLists_;
};

SymbolicValue loadFromScratch(ir::ExpressionPool& pool, const Type& type, Value address, Value version) {
  const auto loadScalar = [&](std::int64_t offset, std::int64_t maxValue) {
    return ir::createNode(ir::Op::LoadScratch, {0, maxValue}, address + offset, version);
  };
  if (!hasLargeAggregate(pool, type)) {
    std::vector<Value> scalars;
    for (const std::int64_t maxValue : getScalarLimits(type))
      scalars.push_back(loadScalar(std::ssize(scalars), maxValue));
    return decodeValue(scalars, type);
  }
  const Value length = type.kind == TypeKind::Seq ? loadScalar(0, type.capacity) : 0;
  if (isLargeListType(pool, type)) {
    const auto read = [=, &pool, &type, stride = getEncodedSize(*type.element)](Value index) {
      return loadFromScratch(pool, *type.element, address + index * stride + getHeaderSize(type), version);
    };
    return makeAggregate(type, {}, 0)
        .withElementList(
            std::make_shared<const ElementList>(pool, getElementCount(type), read, ElementList::Derivation()), length);
  }
  std::vector<SymbolicValue> elements;
  forEachEncodedElement(type, [&](std::int64_t /*index*/, std::int64_t offset, const Type& elementType) {
    elements.push_back(loadFromScratch(pool, elementType, address + offset, version));
  });
  return makeAggregate(type, std::move(elements), length);
}

}  // namespace

bool hasLargeAggregate(const ir::ExpressionPool& pool, const Type& type) {
  if (isListType(type))
    return getElementCount(type) > 0 && (isLargeListType(pool, type) || hasLargeAggregate(pool, *type.element));
  return std::ranges::any_of(type.fields,
                             [&](const model::Field& field) { return hasLargeAggregate(pool, *field.type); });
}

SymbolicValue makeIndexed(ir::ExpressionPool& pool, const SymbolicValue& value, const Type& type) {
  if (!hasLargeAggregate(pool, type)) return value;
  std::vector<SymbolicValue> elements;
  for (const SymbolicValue& element : value.getElements())
    elements.push_back(makeIndexed(pool, element, getElementType(type, std::ssize(elements))));
  return value.withElementList(std::make_shared<const ElementList>(std::move(elements), isListType(type),
                                                                   isLargeListType(pool, type) ? &pool : nullptr),
                               value.getLength());
}

EncodingChanges findChanges(ir::ExpressionPool& pool, const SymbolicValue& oldValue, const SymbolicValue& newValue,
                            const Type& type) {
  ChangeCollector collector(pool, ChangeCollector::ExplicitLists::AsScalars);
  collector.addChanges(oldValue, newValue, type, 0);
  return std::move(collector.changes);
}

ScratchValue::ScratchValue(ir::ExpressionPool& pool, const Type& type)
    : pool_(&pool), type_(&type), address_(pool.allocateScratch(getEncodedSize(type))) {}

SymbolicValue ScratchValue::load(Value version) const { return loadFromScratch(*pool_, *type_, address_, version); }

std::vector<Value> ScratchValue::storeAll(const SymbolicValue& value) const {
  ChangeCollector collector(*pool_, ChangeCollector::ExplicitLists::AsStores);
  collector.addStores(1, [&](Value /*index*/) { return EncodedPart{value}; }, *type_);
  return createStores(collector.changes);
}

std::vector<Value> ScratchValue::storeChanges(const SymbolicValue& oldValue, const SymbolicValue& newValue) const {
  ChangeCollector collector(*pool_, ChangeCollector::ExplicitLists::AsStores);
  collector.addChanges(oldValue, newValue, *type_, 0);
  return createStores(collector.changes);
}

std::vector<Value> ScratchValue::createStores(const EncodingChanges& changes) const {
  std::vector<Value> stores;
  stores.reserve(changes.scalars.size() + changes.stores.size());
  for (const auto& [offset, value] : changes.scalars)
    stores.push_back(ir::createStore(*pool_, {ir::LoopScope(*pool_, 1).getLevel(), 1, address_ + offset, value}));
  for (ir::Store store : changes.stores) {
    store.address = store.address + address_;
    stores.push_back(ir::createStore(*pool_, store));
  }
  return stores;
}

}  // namespace protoreach::lowering
