#include "compiler/backend/guard_circuit/bit_vector.h"

#include <bit>
#include <concepts>
#include <ranges>
#include <utility>

namespace protoreach::backend {
namespace {

using ir::Op;

constexpr std::size_t fullWidth = 64;
constexpr Wire zeroWire = Wire::fromConstant(false);

/// The width of `number` in two's complement, including the sign bit.
std::size_t getSignedWidth(std::int64_t number) {
  return std::bit_width(static_cast<std::uint64_t>(number < 0 ? ~number : number)) + 1;
}

/// Calls `getBit` for each index below `width`, in ascending order.
std::vector<Wire> generateWires(std::size_t width, std::invocable<std::size_t> auto getBit) {
  std::vector<Wire> wires;
  wires.reserve(width + 1);
  while (wires.size() < width) wires.push_back(getBit(wires.size()));
  return wires;
}

BitVector generateVector(std::size_t width, std::invocable<std::size_t> auto getBit) {
  return BitVector(generateWires(width, getBit));
}

BitVector makeBoolean(Wire wire) { return BitVector({wire, zeroWire}); }

/// Arithmetic circuits whose results are exact in the low `width` bits.
class ArithmeticBuilder {
 public:
  ArithmeticBuilder(Netlist& netlist, std::size_t width) : netlist_(&netlist), width_(width) {}

  [[nodiscard]] BitVector add(const BitVector& a, const BitVector& b, bool isSubtraction = false) const {
    Wire carry = Wire::fromConstant(isSubtraction);
    return generateVector(std::min(width_, std::max(a.width(), b.width()) + 1), [&](std::size_t bit) {
      const Wire other = isSubtraction ? !b[bit] : b[bit];
      const Wire halfSum = netlist_->createXor(a[bit], other);
      const Wire sum = netlist_->createXor(halfSum, carry);
      carry = netlist_->createMux(halfSum, carry, other.isConstant() ? other : a[bit]);
      return sum;
    });
  }

  [[nodiscard]] BitVector multiply(const BitVector& a, const BitVector& b) const {
    BitVector product;
    for (std::size_t row = 0; row < std::min(width_, b.width()); ++row) {
      if (b[row] == zeroWire) continue;
      const auto shifted = [&](std::size_t bit) {
        return bit < row ? zeroWire : netlist_->createAnd(a[bit - row], b[row]);
      };
      // The sign bit has a negative weight.
      product = add(product, generateVector(std::min(width_, a.width() + row), shifted), row + 1 == b.width());
    }
    return product;
  }

  /// Multiplies by a constant with Booth recoding: a run of ones costs one subtraction and one addition.
  [[nodiscard]] BitVector multiply(const BitVector& a, std::uint64_t factor) const {
    std::vector<std::pair<std::size_t, bool>> rows;
    for (std::size_t row = 0; row < width_; ++row, factor >>= 1U) {
      if (factor % 2 == 0) continue;
      rows.emplace_back(row, factor % 4 == 3);
      factor += rows.back().second ? 1 : 0;
    }
    BitVector product;
    for (const auto [row, isSubtraction] : rows | std::views::reverse) {
      const auto shifted = [&](std::size_t bit) { return bit < row ? zeroWire : a[bit - row]; };
      product = add(product, generateVector(std::min(width_, a.width() + row), shifted), isSubtraction);
    }
    return product;
  }

  /// Restoring division of non-negative operands.
  [[nodiscard]] BitVector divide(const BitVector& a, const BitVector& b) const {
    const ArithmeticBuilder exact(*netlist_, b.width() + 1);
    std::vector<Wire> quotient(a.width(), zeroWire);
    BitVector remainder;
    for (std::size_t row = a.width() - 1; row-- > 0;) {
      const auto doubled = [&](std::size_t bit) {
        return bit == 0 ? a[row] : bit < b.width() ? remainder[bit - 1] : zeroWire;
      };
      remainder = generateVector(b.width() + 1, doubled);
      const BitVector difference = exact.add(remainder, b, true);
      quotient[row] = !difference[b.width()];
      remainder = exact.select(quotient[row], difference, remainder);
    }
    return BitVector(std::move(quotient));
  }

  [[nodiscard]] BitVector select(Wire condition, const BitVector& trueValue, const BitVector& falseValue) const {
    return zipBits(trueValue, falseValue, [&](Wire a, Wire b) { return netlist_->createMux(condition, a, b); });
  }

  [[nodiscard]] BitVector zipBits(const BitVector& a, const BitVector& b,
                                  std::invocable<Wire, Wire> auto combine) const {
    return generateVector(std::min(width_, std::max(a.width(), b.width())),
                          [&](std::size_t bit) { return combine(a[bit], b[bit]); });
  }

  [[nodiscard]] BitVector shiftLeft(BitVector number, const BitVector& amount) const {
    for (std::size_t stage = 0, distance = 1; distance < fullWidth; ++stage, distance *= 2) {
      if (amount[stage] == zeroWire) continue;
      const auto shiftedBit = [&](std::size_t bit) { return bit < distance ? zeroWire : number[bit - distance]; };
      number = select(amount[stage], generateVector(std::min(width_, number.width() + distance), shiftedBit), number);
    }
    return number;
  }

  /// A barrel shifter. The longest shifts come first, which minimises the gates that feed the result bits in use.
  [[nodiscard]] BitVector shiftRight(BitVector number, const BitVector& amount) const {
    const ArithmeticBuilder fullWidthBuilder(*netlist_, fullWidth);
    for (std::size_t distance = fullWidth / 2; distance > 0; distance /= 2) {
      const Wire amountBit = amount[std::countr_zero(distance)];
      if (amountBit == zeroWire) continue;
      const auto shiftedBit = [&](std::size_t bit) {
        return bit + distance < fullWidth ? number[bit + distance] : zeroWire;
      };
      number = fullWidthBuilder.select(
          amountBit, generateVector(number[fullWidth] == zeroWire ? number.width() : fullWidth, shiftedBit), number);
    }
    return number;
  }

  [[nodiscard]] BitVector countBits(const BitVector& number, std::size_t first, std::size_t count) const {
    if (count == 1) return makeBoolean(number[first]);
    const BitVector lower = countBits(number, first, count / 2);
    return add(lower, countBits(number, first + count / 2, count - count / 2));
  }

  /// Compares from the most significant bit down, so that comparisons of one value with many constants share gates.
  [[nodiscard]] Wire equal(const BitVector& a, const BitVector& b) const {
    Wire isEqual = !zeroWire;
    for (std::size_t bit = std::max(a.width(), b.width()); bit-- > 0;) {
      isEqual = netlist_->createAnd(isEqual, !netlist_->createXor(a[bit], b[bit]));
    }
    return isEqual;
  }

  [[nodiscard]] Wire less(const BitVector& a, const BitVector& b) const {
    const std::size_t sign = std::max(a.width(), b.width()) - 1;
    Wire isLess = zeroWire;
    for (std::size_t bit = 0; bit <= sign; ++bit) {
      const Wire ifDifferent = a[bit].isConstant() ? !a[bit] : b[bit];
      isLess =
          netlist_->createMux(netlist_->createXor(a[bit], b[bit]), bit == sign ? !ifDifferent : ifDifferent, isLess);
    }
    return isLess;
  }

 private:
  Netlist* netlist_;
  std::size_t width_;
};

BitVector buildLowBits(Netlist& netlist, const ir::Node& node, std::size_t width, const BitVector& a,
                       const BitVector& b, const BitVector& c) {
  const ArithmeticBuilder arithmetic(netlist, width);
  switch (node.op) {
    case Op::Assume: return a;
    case Op::Add:
    case Op::Subtract: return arithmetic.add(a, b, node.op == Op::Subtract);
    case Op::Multiply:
      if (node.operands[1].isConstant())
        return arithmetic.multiply(a, static_cast<std::uint64_t>(node.operands[1].getConstant()));
      return arithmetic.multiply(a, b);
    case Op::Divide:
      if (node.operands[0].getMin() < 0 || node.operands[1].getMin() < 0) throw CircuitUnavailable();
      return arithmetic.divide(a, b);
    case Op::BitAnd: return arithmetic.zipBits(a, b, [&](Wire x, Wire y) { return netlist.createAnd(x, y); });
    case Op::BitOr: return arithmetic.zipBits(a, b, [&](Wire x, Wire y) { return netlist.createOr(x, y); });
    case Op::BitXor: return arithmetic.zipBits(a, b, [&](Wire x, Wire y) { return netlist.createXor(x, y); });
    case Op::ShiftLeft: return arithmetic.shiftLeft(a, b);
    case Op::ShiftRight: return arithmetic.shiftRight(a, b);
    case Op::Min: return arithmetic.select(arithmetic.less(a, b), a, b);
    case Op::Max: return arithmetic.select(arithmetic.less(a, b), b, a);
    case Op::CountBits: return arithmetic.countBits(a, 0, a[fullWidth] == zeroWire ? a.width() : fullWidth);
    case Op::Select: return arithmetic.select(createNonZeroTest(netlist, a), b, c);
    case Op::Equal: return makeBoolean(arithmetic.equal(a, b));
    case Op::Less: return makeBoolean(arithmetic.less(a, b));
    case Op::Not: return makeBoolean(!a[0]);
    case Op::And: return makeBoolean(netlist.createAnd(a[0], b[0]));
    case Op::Or: return makeBoolean(netlist.createOr(a[0], b[0]));
    case Op::AddOverflows:
    case Op::SubtractOverflows: {
      const BitVector exact = ArithmeticBuilder(netlist, fullWidth + 1).add(a, b, node.op == Op::SubtractOverflows);
      return makeBoolean(netlist.createXor(exact[fullWidth], exact[fullWidth - 1]));
    }
    case Op::Lookup:
    case Op::ReadVariable:
    case Op::LoadScratch:
    case Op::LoopIndex:
    case Op::LoopVariable:
    case Op::LoopResult:
    case Op::List:
    case Op::Loop:
    case Op::Store:
    case Op::MultiplyOverflows: throw CircuitUnavailable();
    case Op::Variable:
    case Op::Flags: break;
  }
  std::unreachable();
}

}  // namespace

BitVector::BitVector(std::int64_t constant)
    : wires_(generateWires(getSignedWidth(constant),
                           [&](std::size_t bit) { return Wire::fromConstant((constant >> bit & 1) != 0); })) {}

BitVector::BitVector(std::vector<Wire> wires) : wires_(std::move(wires)) {
  while (wires_.size() > 1 && wires_.back() == wires_[wires_.size() - 2]) wires_.pop_back();
}

Wire createNonZeroTest(Netlist& netlist, const BitVector& number) {
  return !ArithmeticBuilder(netlist, fullWidth).equal(number, BitVector());
}

BitVector bitBlast(Netlist& netlist, const ir::Node& node, const BitVector& a, const BitVector& b, const BitVector& c) {
  const auto [low, high] = node.interval;
  const std::size_t width = std::max(getSignedWidth(low), getSignedWidth(high));
  const BitVector wrapped = buildLowBits(netlist, node, width, a, b, c);
  return generateVector(width, [&](std::size_t bit) { return bit + 1 == width && low >= 0 ? zeroWire : wrapped[bit]; });
}

}  // namespace protoreach::backend
