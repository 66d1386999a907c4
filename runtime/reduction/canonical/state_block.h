#pragma once

#include <span>
#include <vector>

#include "runtime/program/metadata/canonicalization_plan.h"
#include "runtime/reduction/canonical/lanes.h"
#include "runtime/reduction/canonical/sorting_network.h"

namespace protoreach::canonical {

/// The words of `laneCount` states.
using StateBlock = std::vector<Lanes64>;

[[nodiscard]] inline Lanes64 extractField(const Lanes64& word, BitField field) {
  return (word >> field.shift) & ((std::uint64_t{1} << field.width) - 1);
}

/// Requires a `field` of 1 to 32 bits.
[[nodiscard]] inline Lanes32 extractNarrowField(const StateBlock& words, BitField field, std::uint64_t bias) {
  return extractHalf<0>((words[field.word] - bias) >> field.shift) & (~0U >> (slotBits - field.width));
}

/// Returns the mask of the states that satisfy `guard`, apart from its parent.
[[nodiscard, gnu::always_inline]] inline Lanes32 evaluateGuard(const Guard& guard, const StateBlock& words) {
  if (guard.field.width >= slotBits) {
    const Lanes64 value = extractField(words[guard.field.word] - guard.bias, guard.field);
    return ~extractHalf<1>((value - guard.low) | (guard.high - value)).isNegative();
  }
  const Lanes32 value = extractNarrowField(words, guard.field, guard.bias);
  if (guard.values.empty()) {
    return ~((value - static_cast<std::uint32_t>(guard.low)) | (static_cast<std::uint32_t>(guard.high) - value))
                .isNegative();
  }
  Lanes32 bits = guard.values.front();
  for (std::uint32_t index = 1; index < guard.values.size(); ++index)
    bits = (value >> 5U).isEqual(index).select(guard.values[index], bits);
  return ((bits >> (value & 31)) << 31U).isNegative();
}

[[gnu::always_inline]] inline void evaluateGuards(std::span<const Guard> guards, const StateBlock& words,
                                                  Lanes32* masks) {
  for (Lanes32* mask = masks; const Guard& guard : guards) {
    const Lanes32 holds = evaluateGuard(guard, words);
    *mask++ = guard.parent ? holds & masks[*guard.parent] : holds;
  }
}

/// Restores the order of the entries of unordered queues.
class MultisetSorter {
 public:
  explicit MultisetSorter(std::span<const Multiset> multisets) : multisets_(multisets) {
    for (const Multiset& multiset : multisets) {
      const auto entryCount = static_cast<Id>(multiset.entries.size());
      if (networks_.size() <= entryCount) networks_.resize(entryCount + 1);
      if (networks_[entryCount].empty()) networks_[entryCount] = buildSortingNetwork(entryCount);
    }
  }

  [[gnu::always_inline]] void sortAll(StateBlock& words) const {
    for (const Multiset& multiset : multisets_) {
      const Lanes64 length = extractField(words[multiset.length.word], multiset.length);
      for (const auto& [low, high] : networks_[multiset.entries.size()])
        orderEntries(multiset.entries[low], multiset.entries[high], Lanes64(high).isLess(length), words);
    }
  }

 private:
  [[gnu::always_inline]] static void orderEntries(std::span<const BitField> first, std::span<const BitField> second,
                                                  const Lanes64& areOccupied, StateBlock& words) {
    const auto readField = [&](BitField field) { return extractField(words[field.word], field); };
    Lanes64 swapMask;
    // Adding the mask of the less significant words turns `<` into `<=`.
    for (std::size_t index = first.size(); index-- > 0;)
      swapMask = (readField(second[index]) + swapMask).isLess(readField(first[index]));
    swapMask &= areOccupied;
    for (std::size_t index = 0; index < first.size(); ++index) {
      const Lanes64 difference = (readField(first[index]) ^ readField(second[index])) & swapMask;
      words[first[index].word] ^= difference << first[index].shift;
      words[second[index].word] ^= difference << second[index].shift;
    }
  }

  std::span<const Multiset> multisets_;
  /// Indexed by the number of entries.
  std::vector<SortingNetwork> networks_;
};

}  // namespace protoreach::canonical
