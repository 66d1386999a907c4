#pragma once

#include <array>
#include <cstdint>
#include <cstring>

/// Data-parallel canonicalisation, one state per SIMD lane. The inner loops are in headers, so that `dispatchSimd`
/// compiles them once per instruction set. The large ones are `always_inline`, because Clang's `flatten` is not
/// recursive.
namespace protoreach::canonical {

/// Several native vectors, so that decoding a table entry costs little beside applying it.
inline constexpr std::size_t laneCount = 16;

using NativeVector32 = std::uint32_t __attribute__((vector_size(32)));
using NativeVector64 = std::uint64_t __attribute__((vector_size(32)));
using NativeSignedVector32 = std::int32_t __attribute__((vector_size(32)));

/// One element for each of `laneCount` states. In a *mask*, each lane is all ones or all zeros. Comparisons use
/// arithmetic, because GCC selects the instructions for comparison operators before it inlines.
template <class Element, class NativeVector>
struct alignas(32) Lanes {
  static constexpr std::size_t partSize = sizeof(NativeVector) / sizeof(Element);
  static constexpr std::size_t partCount = laneCount / partSize;

  Lanes(Element scalar = 0) {
    // When inlined into a function with another target, `NativeVector{} + scalar` is filled per lane; an array is not.
    std::array<Element, partSize> copies;
    copies.fill(scalar);
    NativeVector part;
    std::memcpy(&part, copies.data(), sizeof part);
    forEachPart([&](std::size_t index) { parts[index] = part; });
  }
  // Part by part, because GCC would copy the whole object through memory in pieces of 16 bytes.
  Lanes(const Lanes& other) {
    forEachPart([&](std::size_t index) { parts[index] = other.parts[index]; });
  }
  Lanes& operator=(const Lanes& other) {  // NOLINT(bugprone-unhandled-self-assignment,cert-oop54-cpp): it is a copy
    forEachPart([&](std::size_t index) { parts[index] = other.parts[index]; });
    return *this;
  }
  ~Lanes() = default;

  [[gnu::always_inline]] static void forEachPart(const auto& visit) {
#pragma GCC unroll 4
    for (std::size_t index = 0; index < partCount; ++index) visit(index);
  }

  void load(const Element* elements) {
    forEachPart([&](std::size_t index) { std::memcpy(&parts[index], elements + index * partSize, sizeof *parts); });
  }
  /// Writes the first `count` lanes.
  void store(Element* elements, std::size_t count) const {
    if (count < laneCount) {
      std::memcpy(elements, parts, count * sizeof(Element));
      return;
    }
    forEachPart([&](std::size_t index) { std::memcpy(elements + index * partSize, &parts[index], sizeof *parts); });
  }
  [[nodiscard]] Element getLane(std::size_t lane) const { return parts[lane / partSize][lane % partSize]; }
  void setLane(std::size_t lane, Element value) { parts[lane / partSize][lane % partSize] = value; }

#define PROTOREACH_LANE_OPERATOR(op)                                                  \
  friend Lanes operator op(const Lanes& a, const Lanes& b) {                          \
    Lanes result(Uninitialized{});                                                    \
    _Pragma("GCC unroll 4") for (std::size_t index = 0; index < partCount; ++index) { \
      result.parts[index] = a.parts[index] op b.parts[index];                         \
    }                                                                                 \
    return result;                                                                    \
  }                                                                                   \
  void operator op## = (const Lanes& other) { *this = *this op other; }
  PROTOREACH_LANE_OPERATOR(+)
  PROTOREACH_LANE_OPERATOR(-)
  PROTOREACH_LANE_OPERATOR(*)
  PROTOREACH_LANE_OPERATOR(&)
  PROTOREACH_LANE_OPERATOR(|)
  PROTOREACH_LANE_OPERATOR(^)
  PROTOREACH_LANE_OPERATOR(>>)
#undef PROTOREACH_LANE_OPERATOR

  Lanes operator~() const { return *this ^ ~Element{0}; }
  Lanes operator<<(std::uint32_t shift) const {
    Lanes result(Uninitialized{});
    forEachPart([&](std::size_t index) { result.parts[index] = parts[index] << shift; });
    return result;
  }
  Lanes operator>>(std::uint32_t shift) const {
    Lanes result(Uninitialized{});
    forEachPart([&](std::size_t index) { result.parts[index] = parts[index] >> shift; });
    return result;
  }

  /// Returns the mask of the lanes whose top bit is set.
  [[nodiscard]] Lanes isNegative() const {
    if constexpr (sizeof(Element) == sizeof(std::uint64_t)) {
      return 0 - (*this >> 63U);
    } else {
      Lanes result(Uninitialized{});
      forEachPart([&](std::size_t index) {
        result.parts[index] =
            reinterpret_cast<NativeVector>(reinterpret_cast<NativeSignedVector32>(parts[index]) >> 31);
      });
      return result;
    }
  }
  /// `isLess` and `isEqual` return masks, and require operands whose top bit is clear.
  [[nodiscard]] Lanes isLess(const Lanes& other) const { return (*this - other).isNegative(); }
  [[nodiscard]] Lanes isEqual(const Lanes& other) const { return (*this ^ other).isLess(1); }
  [[nodiscard]] Lanes isNonZero() const { return (*this | (0 - *this)).isNegative(); }

  /// `select` and `swapMasked` require `*this` to be a mask.
  [[nodiscard]] Lanes select(const Lanes& ifSet, const Lanes& ifClear) const {
    return ifClear ^ (*this & (ifSet ^ ifClear));
  }
  void swapMasked(Lanes& a, Lanes& b) const {
    const Lanes first = a;
    const Lanes second = b;
    const Lanes difference = *this & (first ^ second);
    a = first ^ difference;
    b = second ^ difference;
  }

  [[nodiscard]] bool isAnyNonZero() const {
    NativeVector64 bits = reinterpret_cast<NativeVector64>(parts[0]);
    forEachPart([&](std::size_t index) { bits |= reinterpret_cast<NativeVector64>(parts[index]); });
    return (bits[0] | bits[1] | bits[2] | bits[3]) != 0;
  }

  NativeVector parts[partCount];  // NOLINT(*-avoid-c-arrays): unoptimised builds would call a function for each access

 private:
  struct Uninitialized {};
  explicit Lanes(Uninitialized /*tag*/) {}
};

using Lanes32 = Lanes<std::uint32_t, NativeVector32>;
using Lanes64 = Lanes<std::uint64_t, NativeVector64>;

/// Returns the low half of each lane if `Half` is 0, and the high half if it is 1.
template <int Half>
[[nodiscard]] Lanes32 extractHalf(const Lanes64& wide) {
  Lanes32 result;
  Lanes32::forEachPart([&](std::size_t index) {
    result.parts[index] =
        __builtin_shufflevector(reinterpret_cast<NativeVector32>(wide.parts[2 * index]),
                                reinterpret_cast<NativeVector32>(wide.parts[2 * index + 1]), Half, Half + 2, Half + 4,
                                Half + 6, Half + 8, Half + 10, Half + 12, Half + 14);
  });
  return result;
}

[[nodiscard]] inline Lanes64 joinHalves(const Lanes32& low, const Lanes32& high) {
  Lanes64 result;
  Lanes32::forEachPart([&](std::size_t index) {
    result.parts[2 * index] = reinterpret_cast<NativeVector64>(
        __builtin_shufflevector(low.parts[index], high.parts[index], 0, 8, 1, 9, 2, 10, 3, 11));
    result.parts[2 * index + 1] = reinterpret_cast<NativeVector64>(
        __builtin_shufflevector(low.parts[index], high.parts[index], 4, 12, 5, 13, 6, 14, 7, 15));
  });
  return result;
}

}  // namespace protoreach::canonical
