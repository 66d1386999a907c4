#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/program/model_info.h"

/// The tables that map a state to its canonical representative under symmetry and dead-variable reduction. See
/// docs/internals/canonicalization.md.
///
/// A `bias` is subtracted from a word before a field is extracted from it. It is the first code of the message that
/// contains the field.
namespace protoreach {
namespace canonical {

/// The maximum size of a permuted symmetric type.
inline constexpr std::uint64_t maxSymmetricValues = 256;
inline constexpr std::uint32_t slotBits = 32;

/// A condition on one field of a state.
struct Guard {
  /// An earlier guard that has to hold too.
  std::optional<Id> parent;
  BitField field;
  std::uint64_t bias = 0;
  /// The field lies in [`low`, `high`], unless there are `values`.
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  /// A bit set that contains the value of the field.
  std::vector<std::uint32_t> values;
};

/// A multiset whose entries may change, and then have to be sorted again.
struct Multiset {
  BitField length;
  /// For each queue position, the bit fields of its entry.
  std::vector<std::vector<BitField>> entries;
};

/// The `bits` of a state word that are dead where `guard` holds.
struct DeadBits {
  std::optional<Id> guard;
  std::uint32_t word = 0;
  std::uint64_t bias = 0;
  std::uint64_t bits = 0;
};

/// Clears the dead data of `targetWords`. No two groups have a common target word, so they run in any order.
struct ClearingGroup {
  std::vector<std::uint32_t> targetWords;
  /// The other words that it reads.
  std::vector<std::uint32_t> inputWords;
  std::vector<Guard> guards;
  std::vector<DeadBits> deadBits;
  std::vector<Multiset> multisets;
};

/// The values of all symmetric types share one index space. This is the range of one type.
struct SymmetricType {
  Id first = 0;
  Id count = 0;
  /// The index in `ModelInfo::symmetricTypes`.
  Id nameIndex = 0;
  /// The first of `count` consecutive slots, one for each value, whose low bits are the primary sort key.
  std::optional<Id> sortKeySlot;
};

/// A register of `slotBits` bits that a permutation moves as a whole.
struct Slot {
  /// The symmetric values that index the slot: instance indexes, array indexes or a set member.
  std::vector<Id> indexes;
  /// If set, the slot is a reference: 1 + a value of this type, or 0 if it has none. Otherwise it holds raw bits.
  std::optional<Id> refersTo;
  /// The multiset entry that contains the slot.
  std::optional<Id> entry;
  /// Odd, and equal for slots that a permutation or a reordering of a multiset can exchange. It is 0 for a slot that
  /// no state fills.
  std::uint32_t salt = 0;
};

/// Slots that differ only in one index, one for each value of its type.
struct SlotArray {
  Id type = 0;
  Id first = 0;
  Id stride = 0;
};

/// Where `guard` holds, subtracts the value of `field` from the state and puts it into `slot`.
struct FieldMove {
  std::optional<Id> guard;
  BitField field;
  std::uint64_t bias = 0;
  Id slot = 0;
  /// For a reference, the code of the first value of its type. For raw bits, their offset in the slot.
  std::uint32_t offset = 0;
};

/// Moves `halfWord >> rightShift << leftShift & mask` into `slot`. Half-word `2 * w + 1` is the high half of word `w`.
struct BitMove {
  Id slot = 0;
  std::uint32_t halfWord = 0;
  std::uint32_t rightShift = 0;
  std::uint32_t leftShift = 0;
  std::uint32_t mask = 0;
};

struct SymmetryPlan {
  std::vector<SymmetricType> types;
  std::vector<Slot> slots;
  std::vector<SlotArray> slotArrays;
  /// The state words that the plan reads or writes, in ascending order.
  std::vector<std::uint32_t> words;
  /// These three are applied in this order.
  std::vector<Guard> guards;
  std::vector<FieldMove> fieldMoves;
  std::vector<BitMove> bitMoves;
  std::vector<Multiset> multisets;
};

}  // namespace canonical

struct CanonicalizationPlans {
  std::vector<canonical::ClearingGroup> clearingGroups;
  /// The second is for states whose dead data has been cleared, and is empty if there is none.
  std::array<canonical::SymmetryPlan, 2> symmetryPlans;
};

}  // namespace protoreach
