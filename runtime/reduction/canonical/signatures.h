#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/program/metadata/canonicalization_plan.h"
#include "runtime/reduction/canonical/lanes.h"

namespace protoreach::canonical {

/// Computes the signature of each symmetric value for colour refinement: the sum of the hashes of the slots that
/// involve the value. The hashes use colours instead of identities, so they are invariant under permutation. A slot
/// that is 0 adds nothing, so they do not depend on the allocated capacity of a queue either.
class SignatureHasher {
 public:
  using LaneArray = std::vector<Lanes32>;

  explicit SignatureHasher(const SymmetryPlan& plan)
      : plan_(plan), colorHashes_(plan.types.back().first + plan.types.back().count) {
    for (Id id = 0; id < plan.slots.size(); ++id) {
      const Slot& slot = plan.slots[id];
      if (slot.salt != 0) (slot.entry ? entrySlots_ : plainSlots_).push_back(id);
      if (slot.entry) entryHashes_.resize(std::max<std::size_t>(entryHashes_.size(), *slot.entry + 1));
    }
    entrySlotHashes_.resize(entrySlots_.size());
  }

  /// Without `UsesColors`, all values have one colour and `colors` is not read.
  template <bool UsesColors>
  [[gnu::always_inline]] void computeSignatures(const LaneArray& slots, const LaneArray& colors,
                                                LaneArray& signatures) {
    for (std::size_t value = 0; value < signatures.size(); ++value) {
      signatures[value] = 0;
      if constexpr (UsesColors) colorHashes_[value] = mixHash(mixHash(colors[value] + 1, colorSalt), colorSalt) | 1;
    }
    for (const Id id : plainSlots_)
      addToSignatures(plan_.slots[id], slots[id], hashSlot<UsesColors>(plan_.slots[id], slots[id]), signatures.data());

    // A multiset entry has no fixed index, so the hash of the whole entry associates its slots with each other.
    for (Lanes32& hash : entryHashes_) hash = 0;
    for (Lanes32* hash = entrySlotHashes_.data(); const Id id : entrySlots_) {
      *hash = hashSlot<UsesColors>(plan_.slots[id], slots[id]);
      entryHashes_[*plan_.slots[id].entry] += *hash++;
    }
    for (const Lanes32* hash = entrySlotHashes_.data(); const Id id : entrySlots_) {
      const Slot& slot = plan_.slots[id];
      addToSignatures(slot, slots[id], mixHash(*hash++, entryHashes_[*slot.entry] | 1), signatures.data());
    }
  }

 private:
  static constexpr std::uint32_t colorSalt = 0x9E3779B1;

  /// Multiply-xorshift hash, which maps only 0 to 0 if `multiplier` is odd.
  static Lanes32 mixHash(const Lanes32& value, const Lanes32& multiplier) {
    const Lanes32 product = value * multiplier;
    return product ^ (product >> 15U);
  }

  /// Hashes `slotValue` and the colours of all values that `slot` involves.
  template <bool UsesColors>
  [[nodiscard, gnu::always_inline]] Lanes32 hashSlot(const Slot& slot, const Lanes32& slotValue) const {
    Lanes32 multiplier = slot.salt;
    if constexpr (UsesColors) {
      for (const Id index : slot.indexes) multiplier += (multiplier + colorHashes_[index] + 1) << 1U;
    }
    if (!slot.refersTo) return mixHash(slotValue, multiplier);
    const SymmetricType& type = plan_.types[*slot.refersTo];
    Lanes32 referent;
    if constexpr (UsesColors) {
      for (Id value = 0; value < type.count; ++value)
        referent |= slotValue.isEqual(value + 1) & colorHashes_[type.first + value];
    } else {
      referent = (0 - slotValue) >> 31U;
    }
    for (const Id index : slot.indexes) {
      if (index - type.first < type.count) referent += referent - slotValue.isEqual(index - type.first + 1);
    }
    return mixHash(referent, multiplier);
  }

  /// Each role that a value has in `slot` gets a different hash.
  [[gnu::always_inline]] void addToSignatures(const Slot& slot, const Lanes32& slotValue, Lanes32 hash,
                                              Lanes32* signatures) const {
    bool isHashUsed = slot.refersTo.has_value();
    if (isHashUsed) {
      const SymmetricType& type = plan_.types[*slot.refersTo];
      Lanes32 distance = slotValue;
      for (Id value = type.first, end = type.first + type.count; value < end; ++value) {
        distance -= 1;
        signatures[value] += ~distance.isNonZero() & hash;
      }
    }
    for (const Id value : slot.indexes) {
      if (std::exchange(isHashUsed, true)) hash = mixHash(hash, slot.salt);
      signatures[value] += hash;
    }
  }

  const SymmetryPlan& plan_;
  std::vector<Id> plainSlots_;
  /// The slots of multiset entries, and their hashes.
  std::vector<Id> entrySlots_;
  LaneArray entrySlotHashes_;
  LaneArray entryHashes_;
  LaneArray colorHashes_;
};

}  // namespace protoreach::canonical
