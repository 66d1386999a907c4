#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/lowering/values/symbolic_bit_set.h"
#include "compiler/typed_ast/model.h"

namespace protoreach::lowering {

/// A computed range is usually much shorter than its types allow, so it is unrolled only up to this many values.
inline constexpr std::int64_t maxUnrolledRangeCount = 64;

/// The maximum number of unrolled copies of the body of a loop, counting those for instances, choices and outer loops.
inline constexpr std::uint64_t maxUnrolledCopyCount = 8192;

/// The evaluated domain of a binder: the range `low..high`, or the members of a set, which lie in that range.
struct Domain {
  const model::Expr* expr = nullptr;
  Value low;
  Value high;
  std::optional<SymbolicBitSet> set;
  /// For a set literal whose members may lie far apart, these replace all else: its members in ascending order.
  std::vector<Value> sortedMembers;

  /// The size of the range, saturated at the largest integer.
  [[nodiscard]] Value getCount() const;
  /// Returns `low + offset`, for an offset below the count.
  [[nodiscard]] Value getValue(Value offset) const;
  [[nodiscard]] bool isComputedRange() const { return !low.isConstant() || !high.isConstant(); }
};

/// The properties of the body of a loop that decide whether the loop is unrolled. They follow calls.
struct LoopBodySummary {
  /// The largest product of the constant iteration counts of nested loops, saturated.
  std::uint64_t nestedIterationCount = 1;
  /// The size of the largest family of which a send or `flush` addresses an instance by its index.
  std::uint64_t maxPeerCount = 0;
  bool hasEvent = false;
  bool assignsLargeAggregate = false;
};

/// Returns nothing unless `domain` is a range whose ends are arithmetic on literals.
[[nodiscard]] std::optional<Interval> getConstantRange(const model::Expr& domain);
/// The size of that range, saturated.
[[nodiscard]] std::optional<std::uint64_t> getConstantCount(const model::Expr& domain);

/// The number of combinations of values of `binders`, saturated; 0 unless every domain is a constant range.
[[nodiscard]] std::uint64_t countConstantChoices(std::span<const model::Binder> binders);

/// The summary of `body` within loops over `binders`.
[[nodiscard]] LoopBodySummary summarizeBody(const model::Model& model, const model::Expr& body,
                                            std::span<const model::Binder> binders = {});
[[nodiscard]] LoopBodySummary summarizeBody(const model::Model& model, const ir::ExpressionPool& pool,
                                            const model::Machine& machine, const model::Block& body);

/// Returns `a * b`, saturated at a value above every unrolling limit.
[[nodiscard]] std::uint64_t multiplyCounts(std::uint64_t a, std::uint64_t b);

}  // namespace protoreach::lowering
