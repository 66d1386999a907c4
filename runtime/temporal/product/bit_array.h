#pragma once

#include <bit>
#include <cstdint>

#include "runtime/support/mapped_buffer.h"

namespace protoreach::temporal {

/// A bit set that starts empty. Only the pages that are written become resident.
class BitArray {
 public:
  BitArray() = default;
  explicit BitArray(std::uint64_t bitCount) : words_(bitCount / 64 + 1, MappedBuffer::Use::Sparse) {}

  [[nodiscard]] bool isAllocated() const { return words_.size() > 0; }
  [[nodiscard]] bool test(std::uint64_t bit) const { return (words_[bit / 64] >> bit % 64 & 1U) != 0; }
  void set(std::uint64_t bit) { words_[bit / 64] |= std::uint64_t{1} << bit % 64; }
  void reset(std::uint64_t bit) { words_[bit / 64] &= ~(std::uint64_t{1} << bit % 64); }
  [[nodiscard]] std::uint64_t getWord(std::uint64_t index) const { return words_[index]; }
  void setWord(std::uint64_t index, std::uint64_t bits) { words_[index] = bits; }

  /// Calls `visit` in ascending order for the set bits from `begin` to the end of the word of `end - 1`. `begin` is a
  /// multiple of 64. `visit` may change later bits.
  void forEachBit(std::uint64_t begin, std::uint64_t end, const auto& visit) const {
    for (std::uint64_t first = begin; first < end; first += 64) {
      for (std::uint64_t later = ~std::uint64_t{0}, bits = 0; (bits = words_[first / 64] & later) != 0;) {
        const int offset = std::countr_zero(bits);
        later = ~std::uint64_t{1} << offset;
        visit(first + offset);
      }
    }
  }

 private:
  MappedBuffer words_;
};

}  // namespace protoreach::temporal
