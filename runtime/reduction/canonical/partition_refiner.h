#pragma once

#include <bit>
#include <utility>
#include <vector>

#include "runtime/reduction/canonical/signatures.h"
#include "runtime/reduction/canonical/slot_table.h"

namespace protoreach::canonical {

/// Partition refinement (colour refinement) of the symmetric values: sorts them by signature, and splits the cells of
/// the ordered partition until it is stable. Each step leaves the permuted states in `words`.
class PartitionRefiner {
 public:
  /// The value of `targetCell` when the values in every cell are interchangeable.
  static constexpr std::uint32_t noTargetCell = 1U << 30U;

  /// For each type, the first `fixedCounts[type]` values are not permuted.
  PartitionRefiner(const SymmetryPlan& plan, std::size_t wordCount, std::vector<Id> fixedCounts)
      : words(wordCount),
        colors(plan.types.back().first + plan.types.back().count),
        plan_(plan),
        fixedCounts_(std::move(fixedCounts)),
        slots_(plan, wordCount),
        signatureHasher_(plan),
        sortKeys_(colors),
        transposedWords_(words) {}

  StateBlock words;
  /// The cell of each value. A cell is a contiguous range, and its colour is its first index within the type.
  std::vector<Lanes32> colors;
  /// The first value of the first cell whose values are not all interchangeable.
  Lanes32 targetCell = noTargetCell;

  /// Reads `words`, and clobbers them.
  [[gnu::always_inline]] void unpack() { slots_.unpack(words); }

  /// Splits the unit partition, which ignores `colors`.
  [[gnu::always_inline]] void splitUnitPartition() {
    signatureHasher_.computeSignatures<false>(slots_.values, colors, sortKeys_);
    for (Id type = 0; type < plan_.types.size(); ++type) {
      const auto& [first, count, nameIndex, sortKeySlot] = plan_.types[type];
      for (Id value = 0; value < count; ++value) {
        Lanes32 key = sortKeys_[first + value];
        if (sortKeySlot) key = (slots_.values[*sortKeySlot + value] << (slotBits - sortKeyBits)) | (key >> sortKeyBits);
        sortKeys_[first + value] = value < fixedCounts_[type] ? Lanes32(value) : (key >> 2U) + maxSymmetricValues;
      }
    }
    splitCells();
  }

  /// Runs one iteration, and returns whether another could change a lane. It cannot change a lane that has no target
  /// cell, or in which this one split no cell, so the lanes are independent.
  [[nodiscard, gnu::always_inline]] bool refineOnce() {
    signatureHasher_.computeSignatures<true>(slots_.values, colors, sortKeys_);
    for (std::size_t value = 0; value < colors.size(); ++value)
      sortKeys_[value] = (colors[value] << colorShift) | (sortKeys_[value] >> (slotBits - colorShift));
    splitCells();
    Lanes32 changedColors;
    for (std::size_t value = 0; value < colors.size(); ++value)
      changedColors |= colors[value] ^ (sortKeys_[value] >> colorShift);
    return (changedColors & targetCell.isLess(noTargetCell)).isAnyNonZero();
  }

  /// Splits `selectedValue` off the front of `targetCell`. The next `refineOnce` moves it there.
  void individualize(const Lanes32& selectedValue) {
    for (const SymmetricType& type : plan_.types) {
      for (Id value = type.first; value < type.first + type.count; ++value)
        colors[value] -= (colors[value] + type.first).isEqual(targetCell) & ~selectedValue.isEqual(value);
    }
  }

  [[nodiscard]] bool hasTargetCell() const { return targetCell.isLess(noTargetCell).isAnyNonZero(); }

 private:
  /// The first sort key starts with this many raw bits, so that most steps leave the order of the values as it is.
  static constexpr std::uint32_t sortKeyBits = 12;
  /// A later sort key is a colour followed by the high bits of a signature.
  static constexpr std::uint32_t colorShift = slotBits - 1 - std::bit_width(maxSymmetricValues - 1);

  [[gnu::always_inline]] void splitCells() {
    for (Id type = 0; type < plan_.types.size(); ++type) {
      const Id first = plan_.types[type].first;
      slots_.sortValues(type, &sortKeys_[first]);
      colors[first] = 0;
      for (Id value = first + 1; value < first + plan_.types[type].count; ++value)
        colors[value] = sortKeys_[value - 1].isLess(sortKeys_[value]).select(value - first, colors[value - 1]);
    }
    slots_.pack(words);
    findTargetCell();
  }

  /// The values of a cell are interchangeable if every transposition of adjacent ones leaves the state unchanged.
  [[gnu::always_inline]] void findTargetCell() {
    targetCell = noTargetCell;
    for (Id type = 0; type < plan_.types.size(); ++type) {
      const Id first = plan_.types[type].first;
      for (Id value = 1; value < plan_.types[type].count; ++value) {
        const Lanes32& color = colors[first + value];
        const Lanes32 isTied = color.isLess(value) & targetCell.isEqual(noTargetCell);
        if (!isTied.isAnyNonZero()) continue;
        Lanes32 isChanged = slots_.isChangedByTransposition(type, value);
        if (!plan_.multisets.empty() && (isTied & ~isChanged).isAnyNonZero())
          isChanged = areWordsChangedByTransposition(type, value);
        targetCell = (isTied & isChanged).select(color + first, targetCell);
      }
    }
  }

  /// The entries of a multiset can be compared only after they have been sorted again.
  [[nodiscard, gnu::always_inline]] Lanes32 areWordsChangedByTransposition(Id type, Id value) {
    slots_.applyTransposition(type, value);
    slots_.pack(transposedWords_);
    slots_.applyTransposition(type, value);
    Lanes64 changedBits;
    for (const std::size_t word : plan_.words) changedBits |= words[word] ^ transposedWords_[word];
    return (extractHalf<0>(changedBits) | extractHalf<1>(changedBits)).isNonZero();
  }

  const SymmetryPlan& plan_;
  std::vector<Id> fixedCounts_;
  SlotTable slots_;
  SignatureHasher signatureHasher_;
  std::vector<Lanes32> sortKeys_;
  StateBlock transposedWords_;
};

}  // namespace protoreach::canonical
