#include "compiler/analysis/symmetry/slot_builder.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/live_variables/dependence_graph.h"
#include "compiler/lowering/values/encoding.h"
#include "runtime/support/hash.h"

namespace protoreach::analysis {
namespace {

using canonical::slotBits;
using model::Type;
using model::TypeKind;

constexpr std::uint64_t maxSlotCount = 100'000;
/// The first step of the name of a table of raw bits. No access path starts with it.
constexpr std::int64_t rawBitsStep = -1;

std::uint32_t computeSalt(std::span<const std::int64_t> name, std::span<const AccessPath::Index> indexes) {
  std::uint64_t salt = 0;
  const auto combineHash = [&salt](std::uint64_t index) {
    salt = (salt + index + 2) * goldenRatioMultiplier;
    salt ^= salt >> 29U;
  };
  for (const std::int64_t step : name) combineHash(step);
  // The equality pattern of the indexes is invariant under permutation.
  for (const AccessPath::Index& first : indexes) {
    for (const AccessPath::Index& other : indexes)
      combineHash(first.type == other.type && first.value == other.value ? 1 : 0);
  }
  return static_cast<std::uint32_t>(salt) | 1U;
}

std::span<const StoredScalar> takeScalars(std::span<const StoredScalar>& scalars, std::size_t count) {
  return std::exchange(scalars, scalars.subspan(count)).first(count);
}

}  // namespace

AccessPath AccessPath::operator/(std::int64_t step) const {
  AccessPath accessPath = *this;
  accessPath.path.push_back(step);
  return accessPath;
}

AccessPath AccessPath::withGuard(const std::optional<canonical::Guard>& guard) const {
  AccessPath accessPath = *this;
  if (guard) accessPath.guards.push_back(*guard);
  return accessPath;
}

bool SlotBuilder::isPermutedType(const Type& scalar) const {
  return scalar.kind == TypeKind::Symmetric && scalar.count() > 1 && scalar.count() <= maxTypeSize_ &&
         !fixedTypes_.contains(scalar.name);
}

bool SlotBuilder::containsPermutedType(const Type& type) const {
  return isPermutedType(type) || (type.index && isPermutedType(*type.index)) ||
         (type.element && containsPermutedType(*type.element)) ||
         std::ranges::any_of(type.fields,
                             [this](const model::Field& field) { return containsPermutedType(*field.type); });
}

AccessPath SlotBuilder::selectElement(AccessPath accessPath, const Type& index, std::int64_t ordinal) const {
  if (isPermutedType(index)) accessPath.indexes.push_back({&index, ordinal});
  accessPath.path.push_back(isPermutedType(index) ? 0 : ordinal);
  return accessPath;
}

void SlotBuilder::addValue(const AccessPath& accessPath, const Type& type, std::span<const StoredScalar>& scalars) {
  if (!containsPermutedType(type)) {
    std::int64_t step = 0;
    for (const StoredScalar& scalar : takeScalars(scalars, lowering::getScalarLimits(type).size()))
      addBits(accessPath / step++, scalar);
  } else if (type.kind == TypeKind::Set) {
    addSet(accessPath, *type.element, takeScalars(scalars, lowering::getScalarLimits(type).size()));
  } else if (getTupleSize(type) > 0) {
    for (std::int64_t position = 0; position < static_cast<std::int64_t>(getTupleSize(type)); ++position) {
      addValue(type.index ? selectElement(accessPath, *type.index, position) : accessPath / position,
               getTupleElementType(type, position), scalars);
    }
  } else if (const StoredScalar& firstScalar = takeScalars(scalars, 1).front(); type.isScalar()) {
    // A dead value is cleared to the code of the type's first value, but must not count as a reference to it.
    addReference(accessPath.withGuard(firstScalar.liveGuard), firstScalar, 0, type);
  } else if (type.kind == TypeKind::Optional && type.element->isScalar()) {
    addReference(accessPath, firstScalar, 1, *type.element);
    // What remains of the scalar is a presence bit.
    addBits(accessPath, firstScalar);
  } else {
    // The first scalar is a length or a presence bit. Absent elements refer to no symmetric value.
    addBits(accessPath, firstScalar);
    const std::uint64_t capacity = type.kind == TypeKind::Seq ? type.capacity : 1;
    for (std::uint64_t position = 0; position < capacity; ++position) {
      const canonical::Guard isPresent{
          .field = firstScalar.field, .bias = firstScalar.bias, .low = position + 1, .high = capacity};
      addValue(accessPath.withGuard(isPresent) / static_cast<std::int64_t>(position), *type.element, scalars);
    }
  }
}

void SlotBuilder::addSet(const AccessPath& accessPath, const Type& element, std::span<const StoredScalar> limbs) {
  for (std::uint32_t member = 0; member < element.count(); ++member) {
    StoredScalar bit = limbs[member / wordBits];
    bit.field.shift += member % wordBits;
    bit.field.width = 1;
    addBits(selectElement(accessPath, element, member), bit);
  }
}

void SlotBuilder::addBits(const AccessPath& accessPath, const StoredScalar& scalar, std::uint32_t reservedWidth) {
  const bool isInMessage = accessPath.queueIndexCount.has_value();
  // The bits of a message that have no index of their own move with the rest of the entry.
  const bool needsSlot = isInMessage ? accessPath.indexes.size() > *accessPath.queueIndexCount
                                     : !accessPath.indexes.empty() || accessPath.entry;
  if (scalar.isDead || scalar.field.width == 0 || !needsSlot) return;

  // Each queue has its own slots, so that those of the others do not depend on its allocated capacity.
  Path name{rawBitsStep, std::ssize(accessPath.queuePath)};
  name.append_range(accessPath.queuePath);
  for (const AccessPath::Index& index : accessPath.indexes) name.push_back(getTypeIndex(*index.type));
  std::uint32_t& bitCount = bitCounts_[{name, accessPath.multisetPosition}];
  const auto [bitOffset, isNew] = bitOffsets_.try_emplace({accessPath.path, accessPath.multisetPosition}, bitCount);
  if (isNew) bitCount += std::max(scalar.field.width, reservedWidth);

  name.emplace_back();
  for (std::uint32_t bit = 0; bit < scalar.field.width;) {
    const std::uint32_t offset = bitOffset->second + bit;
    const BitField part{scalar.field.word, scalar.field.shift + bit,
                        std::min(scalar.field.width - bit, slotBits - offset % slotBits)};
    bit += part.width;
    name.back() = offset / slotBits;
    const Id slot = addSlot(accessPath, name);
    if (isInMessage) {
      plan_.fieldMoves.push_back({internGuards(accessPath), part, scalar.bias, slot, offset % slotBits});
    } else {
      addBitMoves(part, slot, offset % slotBits);
    }
    if (offset > 0 || !accessPath.queuePath.empty() || accessPath.indexes.size() != 1) continue;
    const auto [type, value] = accessPath.indexes.front();
    plan_.types[getTypeIndex(*type)].sortKeySlot = slot - static_cast<Id>(value);
  }
}

void SlotBuilder::addBitMoves(BitField field, Id slot, std::uint32_t offset) {
  while (field.width > 0) {
    const std::uint32_t shift = field.shift % slotBits;
    const std::uint32_t width = std::min(field.width, slotBits - shift);
    const canonical::BitMove move{.slot = slot,
                                  .halfWord = 2 * field.word + field.shift / slotBits,
                                  .rightShift = shift - std::min(shift, offset),
                                  .leftShift = offset - std::min(shift, offset)};
    const auto [index, isNew] =
        bitMoveIndexes_.try_emplace({slot, move.halfWord, move.rightShift, move.leftShift}, plan_.bitMoves.size());
    if (isNew) plan_.bitMoves.push_back(move);
    plan_.bitMoves[index->second].mask |= ~0U >> (slotBits - width) << offset;
    field = {field.word, field.shift + width, field.width - width};
    offset += width;
  }
}

void SlotBuilder::addReference(const AccessPath& accessPath, const StoredScalar& scalar, std::uint32_t low,
                               const Type& type) {
  if (scalar.isDead || scalar.field.width == 0) return;
  const Id slot = addSlot(accessPath, accessPath.path);
  plan_.slots[slot].refersTo = getTypeIndex(type);
  plan_.fieldMoves.push_back({internGuards(accessPath), scalar.field, scalar.bias, slot, low});
}

std::optional<Id> SlotBuilder::internGuards(const AccessPath& accessPath) {
  std::optional<Id> parent;
  for (canonical::Guard guard : accessPath.guards) {
    guard.parent = parent;
    parent = guardTable_.intern(std::move(guard), plan_.guards);
  }
  return parent;
}

Id SlotBuilder::addSlot(const AccessPath& accessPath, const Path& name) {
  const auto [table, isNew] = tables_.try_emplace({name, accessPath.multisetPosition});
  if (isNew) table->second = addTable(accessPath.indexes);
  canonical::Slot slot{.entry = accessPath.entry, .salt = computeSalt(name, accessPath.indexes)};
  Id offset = 0;
  for (const auto& [type, value] : accessPath.indexes) {
    const canonical::SymmetricType values = plan_.types[getTypeIndex(*type)];
    offset = offset * values.count + static_cast<Id>(value);
    slot.indexes.push_back(values.first + static_cast<Id>(value));
  }
  plan_.slots[table->second + offset] = std::move(slot);
  return table->second + offset;
}

/// A slot that is never assigned stays 0. It belongs to a queue that no transition writes. By symmetry, the queues that
/// a permutation maps to it are then empty in every reachable state too.
Id SlotBuilder::addTable(const std::vector<AccessPath::Index>& indexes) {
  const auto first = static_cast<Id>(plan_.slots.size());
  std::vector<Id> axes;
  std::uint64_t size = 1;
  for (const AccessPath::Index& index : indexes) {
    axes.push_back(getTypeIndex(*index.type));
    size = std::min(size * index.type->count(), maxSlotCount + 1);
  }
  if (first + size > maxSlotCount) throw ir::SizeLimitExceeded();
  plan_.slots.resize(first + size);
  auto stride = static_cast<Id>(size);
  for (const Id type : axes) {
    const Id count = plan_.types[type].count;
    stride /= count;
    for (Id offset = 0; offset < size; ++offset) {
      if (offset / stride % count == 0) plan_.slotArrays.push_back({type, first + offset, stride});
    }
  }
  return first;
}

Id SlotBuilder::getTypeIndex(const Type& type) {
  const auto index = static_cast<Id>(std::ranges::find(types_, &type) - types_.begin());
  if (index == types_.size()) {
    const Id first = plan_.types.empty() ? 0 : plan_.types.back().first + plan_.types.back().count;
    types_.push_back(&type);
    plan_.types.push_back({first, static_cast<Id>(type.count()), index});
  }
  return index;
}

}  // namespace protoreach::analysis
