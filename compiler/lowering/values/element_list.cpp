#include "compiler/lowering/values/element_list.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/ir/expression/loop.h"
#include "compiler/lowering/values/column_reader.h"

namespace protoreach::lowering {
namespace {

bool isDefined(const SymbolicValue& value) { return value.getKind() != SymbolicValue::Kind::Undef; }

ColumnReader makePartReader(ir::ExpressionPool& pool, std::span<const SymbolicValue> elements, const auto& getPart) {
  return makeColumnReader(pool, {std::from_range, elements | std::views::transform(getPart)});
}

ElementList::Reader makeSetReader(ir::ExpressionPool& pool, std::span<const SymbolicValue> elements) {
  // Only the range of this set matters. Its limbs fold to constants.
  SymbolicBitSet hull;
  for (const SymbolicValue& element : elements) hull = hull + (element.getBitSet() & SymbolicBitSet());
  std::vector<std::vector<Value>> columns(hull.getLimbs().size());
  for (const SymbolicValue& element : elements) {
    const SymbolicBitSet set = element.getBitSet().clipToRange(hull.getMin(), hull.getBitCount());
    for (std::size_t limb = 0; limb < columns.size(); ++limb) columns[limb].push_back(set.getLimbs()[limb]);
  }
  std::vector<ColumnReader> readLimbs;
  readLimbs.reserve(columns.size());
  for (std::vector<Value>& column : columns) readLimbs.push_back(makeColumnReader(pool, std::move(column)));
  return [=](Value index) -> SymbolicValue {
    const auto readLimb = [index](const ColumnReader& read) { return read(index); };
    return SymbolicBitSet(hull.getMin(), hull.getBitCount(),
                          {std::from_range, readLimbs | std::views::transform(readLimb)});
  };
}

}  // namespace

bool isLargeAggregate(const ir::ExpressionPool& pool, std::uint64_t elementCount, std::uint64_t scalarCount) {
  constexpr std::uint64_t maxSmallScalarCount = 128;
  switch (pool.getUnrolling()) {
    case ir::Unrolling::Always: return false;
    case ir::Unrolling::Never: return elementCount > 1;
    case ir::Unrolling::IfSmall: break;
  }
  return elementCount > maxSmallElementCount && scalarCount > maxSmallScalarCount;
}

ElementList::ElementList(std::vector<SymbolicValue> elements, bool isUniform, ir::ExpressionPool* pool)
    : size_(std::ssize(elements)), isUniform_(isUniform), pool_(pool), elements_(std::move(elements)) {
  for (const SymbolicValue& element : elements_) {
    const ElementList* inner = element.getElementList().get();
    scalarCount_ +=
        std::max<std::uint64_t>(inner != nullptr ? inner->scalarCount_ : element.getBitSet().getLimbs().size(), 1);
  }
}

ElementList::ElementList(ir::ExpressionPool& pool, std::int64_t size, Reader reader, Derivation derivation)
    : size_(size), scalarCount_(size), pool_(&pool), derivation_(std::move(derivation)), reader_(std::move(reader)) {}

SymbolicValue ElementList::read(Value index) const {
  const auto [first, last] = getPossibleIndexes(index, size_);
  if (first > last) return {};
  if (first == last) return elements_.empty() ? reader_(first) : elements_[first];
  ir::ExpressionPool& pool = *index.getNode()->pool;
  const auto count = static_cast<std::uint64_t>(last - first + 1);
  // A loop would repeat the selection among all elements in each iteration.
  const bool isLarge = isLargeAggregate(
      pool, count, index.getNode()->loopLevels != 0 ? ~std::uint64_t{0} : scalarCount_ / size_ * count);
  if (pool_ != nullptr || (isUniform_ && isLarge)) {
    if (!reader_) reader_ = makeReader(pool, elements_);
    return reader_(assume(index, {first, last}));
  }
  SymbolicValue found;
  for (std::int64_t other = first; other <= last; ++other) found = select(equal(index, other), elements_[other], found);
  return found;
}

std::span<const SymbolicValue> ElementList::getAll() const {
  if (!elements_.empty() || size_ == 0) return elements_;
  pool_->chargeBudget(size_);
  std::vector<SymbolicValue> elements;
  elements.reserve(size_);
  for (std::int64_t index = 0; index < size_; ++index) elements.push_back(reader_(index));
  return elements_ = std::move(elements);
}

ElementList::Reader ElementList::makeReader(ir::ExpressionPool& pool, std::span<const SymbolicValue> elements) {
  const ColumnReader readPresence = makePartReader(pool, elements, &SymbolicValue::isPresent);
  // An undefined payload is unused, so it may repeat another.
  const auto sample = std::ranges::find_if(elements, isDefined);
  std::vector<SymbolicValue> payloads(std::from_range, elements);
  Reader readPayload = [](Value) { return SymbolicValue(); };
  if (sample != elements.end()) {
    std::ranges::replace_if(payloads, std::not_fn(isDefined), *sample);
    switch (sample->getKind()) {
      case SymbolicValue::Kind::Scalar: readPayload = makePartReader(pool, payloads, &SymbolicValue::getScalar); break;
      case SymbolicValue::Kind::Set: readPayload = makeSetReader(pool, payloads); break;
      default: readPayload = makeNestedReader(pool, payloads);
    }
  }
  return [=](Value index) { return readPayload(index).withPresence(readPresence(index)); };
}

/// The elements are arrays, records or sequences.
ElementList::Reader ElementList::makeNestedReader(ir::ExpressionPool& pool, std::span<const SymbolicValue> elements) {
  const ColumnReader readLength = makePartReader(pool, elements, &SymbolicValue::getLength);
  SymbolicValue longest = std::ranges::max(elements, {}, &SymbolicValue::getElementCount);
  const std::int64_t size = longest.getElementCount();
  if (size == 0) return [longest](Value) { return longest; };
  const ElementList& sample = *longest.getElementList();
  if (sample.pool_ != nullptr || (sample.isUniform_ && isLargeAggregate(pool, size, sample.scalarCount_))) {
    std::vector<SymbolicValue> rows;
    for (const SymbolicValue& element : elements) {
      rows.append_range(element.getElements());
      rows.resize(rows.size() + size - element.getElementCount());
    }
    const auto matrix = std::make_shared<const ElementList>(std::move(rows), true, &pool);
    return [=, &pool](Value row) {
      const auto readCell = [=](Value column) { return matrix->read(row * size + column); };
      return longest.withElementList(std::make_shared<const ElementList>(pool, size, readCell, Derivation()),
                                     readLength(row));
    };
  }
  std::vector<Reader> readColumns;
  for (std::int64_t column = 0; column < size; ++column) {
    const auto getCell = [column](const SymbolicValue& element) { return element.getElement(column); };
    readColumns.push_back(makeReader(pool, std::vector(std::from_range, elements | std::views::transform(getCell))));
  }
  return [=, isUniform = sample.isUniform_](Value row) {
    const auto readCell = [row](const Reader& read) { return read(row); };
    std::vector<SymbolicValue> cells(std::from_range, readColumns | std::views::transform(readCell));
    return longest.withElementList(std::make_shared<const ElementList>(std::move(cells), isUniform), readLength(row));
  };
}

Value holdsForAnyIndex(ir::ExpressionPool& pool, ElementRange range, const std::function<Value(Value)>& test) {
  if (range.count.getMax() <= 0) return false;
  if (range.count.getMax() == 1) return less(0, range.count) && test(range.first);
  ir::LoopBuilder builder(pool, range.count);
  const Value holds = test(range.first + builder.getIndex());
  if (holds.isFalse()) return false;
  const Value hasHeld = builder.addDisjunction(holds);
  builder.loop.continueCondition = !holds;
  builder.build();
  return builder.getResult(hasHeld);
}

}  // namespace protoreach::lowering
