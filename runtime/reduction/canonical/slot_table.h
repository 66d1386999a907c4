#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "runtime/reduction/canonical/state_block.h"

namespace protoreach::canonical {

/// Unpacks states into slots, permutes the slots, and packs them into states again.
class SlotTable {
 public:
  SlotTable(const SymmetryPlan& plan, std::size_t wordCount)
      : values(plan.slots.size()),
        plan_(plan),
        guardMasks_(plan.guards.size()),
        halfWords_(2 * wordCount),
        residue_(halfWords_),
        unmovedBits_(2 * wordCount, ~0U),
        multisetSorter_(plan.multisets),
        types_(plan.types.size()),
        images_(plan.slots.size()) {
    for (const BitMove& move : plan.bitMoves)
      unmovedBits_[move.halfWord] &= ~(move.mask >> move.leftShift << move.rightShift);
    for (const SlotArray& slotArray : plan.slotArrays) types_[slotArray.type].slotArrays.push_back(slotArray);
    for (Id id = 0; id < plan.slots.size(); ++id) {
      if (plan.slots[id].refersTo) types_[*plan.slots[id].refersTo].references.push_back(id);
    }
    for (Id type = 0; type < plan.types.size(); ++type) {
      types_[type].network = buildSortingNetwork(plan.types[type].count);
      oldValues_.resize(std::max<std::size_t>(oldValues_.size(), plan.types[type].count));
    }
    std::ranges::iota(images_, 0);
  }

  /// The value of each slot, by slot id.
  std::vector<Lanes32> values;

  /// Reads all slots into `values`. Clobbers `words`.
  [[gnu::always_inline]] void unpack(StateBlock& words) {
    for (Lanes32& value : values) value = 0;
    evaluateGuards(plan_.guards, words, guardMasks_.data());
    for (const FieldMove& move : plan_.fieldMoves) {
      Lanes32 value = extractNarrowField(words, move.field, move.bias);
      Lanes32 isPresent = move.guard ? guardMasks_[*move.guard] : ~0U;
      if (const std::optional<Id> type = plan_.slots[move.slot].refersTo) {
        value -= move.offset;
        isPresent &= ~(value | (plan_.types[*type].count - 1 - value)).isNegative();
        values[move.slot] = (value + 1) & isPresent;
      } else {
        values[move.slot] |= (value & isPresent) << move.offset;
      }
      words[move.field.word] -= joinHalves(value & isPresent, 0) << move.field.shift;
    }
    for (const std::size_t word : plan_.words) {
      halfWords_[2 * word] = extractHalf<0>(words[word]);
      halfWords_[2 * word + 1] = extractHalf<1>(words[word]);
      for (const std::size_t half : {2 * word, 2 * word + 1}) residue_[half] = halfWords_[half] & unmovedBits_[half];
    }
    for (const BitMove& move : plan_.bitMoves)
      values[move.slot] |= (halfWords_[move.halfWord] >> move.rightShift << move.leftShift) & move.mask;
  }

  /// The inverse of `unpack`, for the current `values`.
  [[gnu::always_inline]] void pack(StateBlock& words) {
    for (const std::size_t word : plan_.words) {
      for (const std::size_t half : {2 * word, 2 * word + 1}) halfWords_[half] = residue_[half];
    }
    for (const BitMove& move : plan_.bitMoves)
      halfWords_[move.halfWord] |= (values[move.slot] & move.mask) >> move.leftShift << move.rightShift;
    for (const std::size_t word : plan_.words) words[word] = joinHalves(halfWords_[2 * word], halfWords_[2 * word + 1]);
    for (const FieldMove& move : plan_.fieldMoves) {
      Lanes32 value = values[move.slot];
      if (plan_.slots[move.slot].refersTo) {
        value -= 1;
        value &= ~value.isNegative();
      } else {
        value = (value >> move.offset) & (~0U >> (slotBits - move.field.width));
      }
      words[move.field.word] += joinHalves(value, 0) << move.field.shift;
    }
    multisetSorter_.sortAll(words);
  }

  /// Sorts the values of `type` by their `keys`, moves their slots along, and renumbers the references to them.
  [[gnu::always_inline]] void sortValues(Id type, Lanes32* keys) {
    const auto& [slotArrays, references, network] = types_[type];
    Lanes32* const slots = values.data();
    Lanes32* const oldValues = oldValues_.data();
    const Id count = references.empty() ? 0 : plan_.types[type].count;
    for (Id value = 0; value < count; ++value) oldValues[value] = value + 1;
    for (const auto& [low, high] : network) {
      const Lanes32 swapMask = keys[high].isLess(keys[low]);
      swapMask.swapMasked(keys[low], keys[high]);
      if (count > 0) swapMask.swapMasked(oldValues[low], oldValues[high]);
      for (const SlotArray slotArray : slotArrays) {
        swapMask.swapMasked(slots[slotArray.first + low * slotArray.stride],
                            slots[slotArray.first + high * slotArray.stride]);
      }
    }
    for (const Id id : references) {
      const Lanes32 oldValue = slots[id];
      Lanes32 newValue;
      Lanes32 candidate;
      for (Id value = 0; value < count; ++value) {
        candidate += 1;
        newValue |= oldValue.isEqual(oldValues[value]) & candidate;
      }
      slots[id] = newValue;
    }
  }

  /// Applies the transposition of `value` and `value - 1` in all lanes.
  [[gnu::always_inline]] void applyTransposition(Id type, Id value) {
    swapArrayElements(type, value, values);
    for (const Id id : types_[type].references) values[id] = transposeReference(values[id], value);
  }

  /// Returns the mask of the lanes in which that transposition would change a slot outside the multiset entries.
  [[nodiscard, gnu::always_inline]] Lanes32 isChangedByTransposition(Id type, Id value) {
    swapArrayElements(type, value, images_);
    Lanes32 changedBits;
    for (const SlotArray slotArray : types_[type].slotArrays) {
      const Id id = slotArray.first + value * slotArray.stride;
      if (plan_.slots[id].refersTo != type && !isInMultiset(id)) changedBits |= values[id] ^ values[images_[id]];
    }
    for (const Id id : types_[type].references) {
      if (!isInMultiset(id)) changedBits |= transposeReference(values[id], value) ^ values[images_[id]];
    }
    swapArrayElements(type, value, images_);
    return changedBits.isNonZero();
  }

 private:
  struct TypeTables {
    std::vector<SlotArray> slotArrays;
    /// The slots that refer to a value of the type.
    std::vector<Id> references;
    SortingNetwork network;
  };

  [[nodiscard]] bool isInMultiset(Id id) const {
    return plan_.slots[id].entry.has_value() || plan_.slots[images_[id]].entry.has_value();
  }

  void swapArrayElements(Id type, Id value, auto& elements) const {
    for (const SlotArray slotArray : types_[type].slotArrays) {
      std::swap(elements[slotArray.first + (value - 1) * slotArray.stride],
                elements[slotArray.first + value * slotArray.stride]);
    }
  }

  static Lanes32 transposeReference(const Lanes32& reference, Id value) {
    return reference ^ (((reference - value) >> 1U).isLess(1) & (value ^ (value + 1)));
  }

  const SymmetryPlan& plan_;
  std::vector<Lanes32> guardMasks_;
  std::vector<Lanes32> halfWords_;
  /// For each half-word, the bits that no slot holds, and their mask.
  std::vector<Lanes32> residue_;
  std::vector<std::uint32_t> unmovedBits_;
  MultisetSorter multisetSorter_;
  std::vector<TypeTables> types_;
  /// For each value of the type being sorted, the slot value that referred to it before sorting.
  std::vector<Lanes32> oldValues_;
  /// The identity on slot ids, except within `isChangedByTransposition`.
  std::vector<Id> images_;
};

}  // namespace protoreach::canonical
