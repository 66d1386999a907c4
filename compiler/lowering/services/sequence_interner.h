#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/support/hash.h"
#include "runtime/types/type.h"

namespace protoreach::lowering {

/// Numbers distinct sequences of integers in the order of their first occurrence.
template <class Element>
class SequenceInterner {
 public:
  [[nodiscard]] model::Id size() const { return static_cast<model::Id>(offsets_.size() - 1); }
  /// The result is valid until the next call of `intern`.
  [[nodiscard]] std::span<const Element> operator[](model::Id id) const {
    return std::span(elements_).subspan(offsets_[id], offsets_[id + 1] - offsets_[id]);
  }
  /// The concatenation of all sequences, and the index in it at which each starts, followed by its size.
  [[nodiscard]] const std::vector<Element>& getElements() const { return elements_; }
  [[nodiscard]] const std::vector<std::uint32_t>& getOffsets() const { return offsets_; }

  model::Id intern(std::span<const Element> sequence) {
    std::uint64_t fullHash = hashSeed;
    for (const Element element : sequence) fullHash = combineHash(fullHash, static_cast<std::uint64_t>(element));
    const auto hash = static_cast<std::uint32_t>(fullHash);
    Slot& slot = findSlot(hash, [&](const Slot& candidate) {
      return candidate.hash == hash && std::ranges::equal((*this)[candidate.id], sequence);
    });
    if (slot.id != noId) return slot.id;
    slot = {hash, size()};
    elements_.append_range(sequence);
    offsets_.push_back(static_cast<std::uint32_t>(elements_.size()));
    if (2 * std::size_t{size()} > slots_.size()) growTable();
    return size() - 1;
  }

 private:
  static constexpr model::Id noId = ~model::Id{0};

  struct Slot {
    std::uint32_t hash = 0;
    model::Id id = noId;
  };

  /// Linear probing: returns the first slot that is empty or satisfies `isMatch`.
  Slot& findSlot(std::uint32_t hash, const auto& isMatch) {
    for (;; ++hash) {
      Slot& slot = slots_[hash & (slots_.size() - 1)];
      if (slot.id == noId || isMatch(slot)) return slot;
    }
  }

  void growTable() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.id != noId) findSlot(slot.hash, [](const Slot& /*candidate*/) { return false; }) = slot;
    }
  }

  std::vector<Element> elements_;
  std::vector<std::uint32_t> offsets_{0};
  /// Its size is a power of two.
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

}  // namespace protoreach::lowering
