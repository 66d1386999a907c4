#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/expression/expression_pool.h"

namespace protoreach::lowering {

using ir::Interval;
using ir::Value;

/// A symbolic set of integers, with one bit for each possible member.
class SymbolicBitSet {
 public:
  SymbolicBitSet() = default;
  /// Bit `i` of limb `j` represents `low + j * wordBits + i`. Only the first `count` bits may be set.
  SymbolicBitSet(std::int64_t low, std::uint64_t count, std::vector<Value> limbs)
      : low_(low), count_(count), limbs_(std::move(limbs)) {}

  /// Returns {`number`} if `condition` holds, and otherwise the empty set. Throws `ir::SizeLimitExceeded`.
  [[nodiscard]] static SymbolicBitSet fromElement(Value number, Value condition = true);

  [[nodiscard]] std::int64_t getMin() const { return low_; }
  [[nodiscard]] std::uint64_t getBitCount() const { return count_; }
  [[nodiscard]] const std::vector<Value>& getLimbs() const { return limbs_; }

  [[nodiscard]] Value contains(Value number) const;
  [[nodiscard]] Value getSize() const;
  [[nodiscard]] Value isEmpty() const;
  /// Returns the intersection with the `count` integers from `low`, stored with that range.
  [[nodiscard]] SymbolicBitSet clipToRange(std::int64_t low, std::uint64_t count) const;
  [[nodiscard]] Value hasMemberOutside(Interval interval) const;

  /// Structural equality.
  bool operator==(const SymbolicBitSet&) const = default;

  friend SymbolicBitSet operator+(const SymbolicBitSet& a, const SymbolicBitSet& b);
  friend SymbolicBitSet operator-(const SymbolicBitSet& a, const SymbolicBitSet& b);
  friend SymbolicBitSet operator&(const SymbolicBitSet& a, const SymbolicBitSet& b);
  friend Value equal(const SymbolicBitSet& a, const SymbolicBitSet& b);
  friend SymbolicBitSet select(Value condition, const SymbolicBitSet& trueValue, const SymbolicBitSet& falseValue);

 private:
  template <class Combine>
  [[nodiscard]] static SymbolicBitSet combineInJointRange(const SymbolicBitSet& a, const SymbolicBitSet& b,
                                                          Combine combine);
  template <class Combine>
  [[nodiscard]] SymbolicBitSet combineInOwnRange(const SymbolicBitSet& other, Combine combine) const;

  std::int64_t low_ = 0;
  std::uint64_t count_ = 0;
  std::vector<Value> limbs_;
};

/// The maximum value of each limb of a set over `count` integers. Throws `ir::SizeLimitExceeded`.
[[nodiscard]] std::vector<std::int64_t> getLimbMasks(std::uint64_t count);

}  // namespace protoreach::lowering
