#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "compiler/ir/expression/value.h"

namespace protoreach::ir {

/// Unrolling exceeded the limit that docs/reference/limits.md states.
class SizeLimitExceeded : public std::length_error {
 public:
  SizeLimitExceeded() : std::length_error("too much unrolled code") {}
};

/// A table of constants in `ExpressionPool::getTableData`.
struct ConstantTable {
  std::int64_t offset = 0;
  /// The range of the elements.
  Interval range{0, 0};
};

/// Which loops and computed indexes lowering expands to straight-line code.
enum class Unrolling : std::uint8_t { Always, IfSmall, Never };

/// Owns a hash-consed DAG of expression nodes, and accounts for the cost of unrolling.
class ExpressionPool {
 public:
  static constexpr std::uint64_t defaultCostLimit = 20'000'000;

  ExpressionPool() = default;
  ExpressionPool(const ExpressionPool&) = delete;
  ExpressionPool& operator=(const ExpressionPool&) = delete;
  ~ExpressionPool() = default;

  [[nodiscard]] Value intern(Op op, const std::array<Value, 3>& operands, Interval interval);
  /// Returns the node that reads the state variable `id`.
  [[nodiscard]] Value createVariable(std::int64_t id, std::int64_t maxValue) {
    return intern(Op::Variable, {id}, {0, maxValue});
  }
  /// The nodes in topological order.
  [[nodiscard]] const std::deque<Node>& getNodes() const { return nodes_; }

  /// `elements` must not be empty.
  [[nodiscard]] ConstantTable addTable(std::span<const std::int32_t> elements);
  /// Returns an element of `table`. The result must be unused wherever `index` is out of range.
  [[nodiscard]] Value lookUp(const ConstantTable& table, Value index);
  /// The concatenation of all tables.
  [[nodiscard]] std::span<const std::int32_t> getTableData() const { return tableData_; }

  [[nodiscard]] Unrolling getUnrolling() const { return unrolling_; }
  void setUnrolling(Unrolling unrolling) { unrolling_ = unrolling; }
  /// The number of `LoopScope`s that are open.
  [[nodiscard]] int getLoopDepth() const { return loopDepth_; }
  /// Reserves `wordCount` words of scratch memory, and returns the address of the first.
  [[nodiscard]] std::int64_t allocateScratch(std::int64_t wordCount) {
    return std::exchange(scratchSize_, scratchSize_ + wordCount);
  }
  [[nodiscard]] std::int64_t getScratchSize() const { return scratchSize_; }

  [[nodiscard]] std::uint64_t getCost() const { return cost_; }
  /// Adds `cost` for unrolling that is about to happen. Throws `SizeLimitExceeded` if the total would exceed the limit.
  void chargeBudget(std::uint64_t cost) {
    if (cost_ > costLimit_ || cost > costLimit_ - cost_) throw SizeLimitExceeded();
    cost_ += cost;
  }
  void setCostLimit(std::uint64_t limit) { costLimit_ = limit; }

 private:
  friend class LoopScope;

  /// A slot of the hash table. It keeps the hash, so that probing and growing read no other node.
  struct Slot {
    std::uint32_t hash = 0;
    /// The node's id plus 1, or 0 if the slot is empty.
    std::uint32_t number = 0;
  };

  void growTable();

  std::deque<Node> nodes_;
  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  Unrolling unrolling_ = Unrolling::Always;
  int loopDepth_ = 0;
  std::int64_t scratchSize_ = 0;
  std::vector<std::int32_t> tableData_;
  std::uint64_t cost_ = 0;
  std::uint64_t costLimit_ = defaultCostLimit;
};

/// Unrolls everything while it exists, for expressions that the compiler evaluates or substitutes into.
class FullUnrollingScope {
 public:
  explicit FullUnrollingScope(ExpressionPool& pool) : pool_(&pool), previous_(pool.getUnrolling()) {
    pool.setUnrolling(Unrolling::Always);
  }
  FullUnrollingScope(const FullUnrollingScope&) = delete;
  FullUnrollingScope& operator=(const FullUnrollingScope&) = delete;
  ~FullUnrollingScope() { pool_->setUnrolling(previous_); }

 private:
  ExpressionPool* pool_;
  Unrolling previous_;
};

/// Returns the node for an operation that did not fold, or a constant if `interval` has one value. At least one operand
/// must be a node.
[[nodiscard]] Value createNode(Op op, Interval interval, Value a, Value b = {}, Value c = {});

/// Applies the operation of `node`, which must not be opaque, to `operands`, with folding.
[[nodiscard]] Value rebuildNode(const Node& node, const std::array<Value, 3>& operands);

}  // namespace protoreach::ir
