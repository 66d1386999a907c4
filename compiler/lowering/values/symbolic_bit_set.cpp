#include "compiler/lowering/values/symbolic_bit_set.h"

#include <algorithm>

#include "compiler/lowering/values/column_reader.h"
#include "compiler/lowering/values/element_list.h"
#include "runtime/program/model_info.h"

namespace protoreach::lowering {
namespace {

using Offset = __int128;
constexpr std::uint64_t maxSetSpan = std::uint64_t{1} << 24U;

std::uint64_t checkBitCount(Offset count) {
  if (count > maxSetSpan) throw ir::SizeLimitExceeded();
  return static_cast<std::uint64_t>(count);
}

/// The integers that `limb` represents.
Interval getLimbRange(std::int64_t low, std::uint64_t count, std::size_t limb) {
  const std::uint64_t last = std::min<std::uint64_t>(count, (limb + 1) * wordBits) - 1;
  return {low + static_cast<std::int64_t>(limb * wordBits), low + static_cast<std::int64_t>(last)};
}

}  // namespace

std::vector<std::int64_t> getLimbMasks(std::uint64_t count) {
  std::vector<std::int64_t> limbs(checkBitCount(count) / wordBits, ir::getLowBitMask(wordBits));
  if (count % wordBits != 0) limbs.push_back(ir::getLowBitMask(count % wordBits));
  return limbs;
}

SymbolicBitSet SymbolicBitSet::fromElement(Value number, Value condition) {
  SymbolicBitSet set(number.getMin(), checkBitCount(Offset{number.getInterval().getSpan()} + 1), {});
  for (std::size_t limb = 0; limb * wordBits < set.count_; ++limb) {
    const Interval limbRange = getLimbRange(set.low_, set.count_, limb);
    set.limbs_.push_back(
        select(condition && isWithin(number, limbRange), 1 << (assume(number, limbRange) - limbRange.low), 0));
  }
  return set;
}

Value SymbolicBitSet::contains(Value number) const {
  const std::uint64_t limbCount = std::min<std::uint64_t>(number.getInterval().getSpan() / wordBits, limbs_.size());
  // Testing a limb takes about as many operations as selecting this many scalars.
  constexpr std::uint64_t scalarsPerLimb = 8;
  if (!number.isConstant() && isLargeAggregate(*number.getNode()->pool, limbCount, scalarsPerLimb * limbCount)) {
    const Interval range{low_, low_ + static_cast<std::int64_t>(count_ - 1)};
    const Value bit = assume(number, range) - low_;
    const Value limb = makeColumnReader(*number.getNode()->pool, limbs_)(bit / wordBits);
    return isWithin(number, range) && !equal(limb & (1 << bit % wordBits), 0);
  }
  Value found = false;
  const Offset first = std::max<Offset>(Offset{number.getMin()} - low_, 0) / wordBits;
  for (auto limb = static_cast<std::size_t>(first); limb < limbs_.size(); ++limb) {
    const Interval limbRange = getLimbRange(low_, count_, limb);
    if (limbRange.low > number.getMax()) break;
    const Value isInLimb = isWithin(number, limbRange);
    if (isInLimb.isFalse()) continue;
    const Value bit = assume(number, limbRange) - limbRange.low;
    found = found || (isInLimb && !equal(limbs_[limb] & (1 << bit), 0));
  }
  return found;
}

Value SymbolicBitSet::getSize() const {
  Value total = 0;
  for (const Value& limb : limbs_) total = total + countBits(limb);
  return total;
}

Value SymbolicBitSet::isEmpty() const {
  Value any = 0;
  for (const Value& limb : limbs_) any = any | limb;
  return equal(any, 0);
}

SymbolicBitSet SymbolicBitSet::clipToRange(std::int64_t low, std::uint64_t count) const {
  if (low == low_ && count == count_) return *this;
  SymbolicBitSet clipped(low, count, {});
  for (const std::int64_t limbMask : getLimbMasks(count)) {
    const Offset start = Offset{low} + clipped.limbs_.size() * wordBits - low_;
    Value bits = 0;
    for (Offset limb = std::max<Offset>(start, 0) / wordBits; limb < limbs_.size(); ++limb) {
      const Offset distance = limb * wordBits - start;
      if (distance >= wordBits) break;
      const Value source = limbs_[static_cast<std::size_t>(limb)];
      const auto amount = static_cast<std::int64_t>(distance);
      bits = bits | (amount >= 0 ? source << amount : source >> -amount);
    }
    clipped.limbs_.push_back(bits & limbMask);
  }
  return clipped;
}

Value SymbolicBitSet::hasMemberOutside(Interval interval) const {
  if (count_ == 0) return false;
  const std::int64_t high = low_ + static_cast<std::int64_t>(count_ - 1);
  Value outside = false;
  if (low_ < interval.low)
    outside = !clipToRange(low_, Interval{low_, std::min(high, interval.low - 1)}.getSpan() + 1).isEmpty();
  if (high > interval.high) {
    const Interval above{std::max(low_, interval.high + 1), high};
    outside = outside || !clipToRange(above.low, above.getSpan() + 1).isEmpty();
  }
  return outside;
}

template <class Combine>
SymbolicBitSet SymbolicBitSet::combineInOwnRange(const SymbolicBitSet& other, Combine combine) const {
  SymbolicBitSet result = other.clipToRange(low_, count_);
  for (std::size_t limb = 0; limb < limbs_.size(); ++limb) {
    result.limbs_[limb] = combine(limbs_[limb], result.limbs_[limb]);
  }
  return result;
}

template <class Combine>
SymbolicBitSet SymbolicBitSet::combineInJointRange(const SymbolicBitSet& a, const SymbolicBitSet& b, Combine combine) {
  const SymbolicBitSet& first = a.count_ == 0 ? b : a;
  const SymbolicBitSet& second = b.count_ == 0 ? a : b;
  const std::int64_t low = std::min(first.low_, second.low_);
  const Offset end = std::max(Offset{first.low_} + first.count_, Offset{second.low_} + second.count_);
  return a.clipToRange(low, checkBitCount(end - low)).combineInOwnRange(b, combine);
}

SymbolicBitSet operator+(const SymbolicBitSet& a, const SymbolicBitSet& b) {
  return SymbolicBitSet::combineInJointRange(a, b, [](Value x, Value y) { return x | y; });
}

SymbolicBitSet operator-(const SymbolicBitSet& a, const SymbolicBitSet& b) {
  return a.combineInOwnRange(b, [](Value x, Value y) { return x & (y ^ -1); });
}

SymbolicBitSet operator&(const SymbolicBitSet& a, const SymbolicBitSet& b) {
  return a.combineInOwnRange(b, [](Value x, Value y) { return x & y; });
}

Value equal(const SymbolicBitSet& a, const SymbolicBitSet& b) {
  return SymbolicBitSet::combineInJointRange(a, b, [](Value x, Value y) { return x ^ y; }).isEmpty();
}

SymbolicBitSet select(Value condition, const SymbolicBitSet& trueValue, const SymbolicBitSet& falseValue) {
  return SymbolicBitSet::combineInJointRange(trueValue, falseValue,
                                             [condition](Value x, Value y) { return select(condition, x, y); });
}

}  // namespace protoreach::lowering
