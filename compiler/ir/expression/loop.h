#pragma once

#include <span>
#include <vector>

#include "compiler/ir/expression/expression_pool.h"

/// Loops and computed indexes in the expression DAG. A loop is a node like any other: a pure function of the state,
/// whose operands reach everything that it reads. Its body refers to it by its *level*, which is its nesting depth.
namespace protoreach::ir {

/// Returns an `Op::List`, or 0 if there are no `elements`.
[[nodiscard]] Value createList(ExpressionPool& pool, std::span<const Value> elements);
[[nodiscard]] std::vector<Value> getList(Value list);

/// Writes `value` to `address` for each loop index below `count`. Both may depend on that index.
struct Store {
  int level = 0;
  Value count;
  Value address;
  Value value;
};

[[nodiscard]] Value createStore(ExpressionPool& pool, const Store& store);
[[nodiscard]] Store getStore(Value store);

/// Runs at most `count` iterations. All values of an iteration are computed before any of its `stores` takes effect.
struct Loop {
  int level = 0;
  Value count;
  /// Whether another iteration may follow the current one.
  Value continueCondition = true;
  /// Distinguishes loops that compute the same and have different annotations.
  Value tag;
  /// Indexed by loop-carried variable.
  std::vector<Value> initialValues;
  std::vector<Value> nextValues;
  /// `Op::Store`s to scratch memory that no other loop writes: before the first iteration, and after each.
  std::vector<Value> initialStores;
  std::vector<Value> stores;
};

[[nodiscard]] Loop getLoop(Value loop);

/// Reserves the next level while the body of a `Loop` or `Store` is built. Throws `SizeLimitExceeded` if there is none.
class LoopScope {
 public:
  /// `count` bounds the number of iterations.
  LoopScope(ExpressionPool& pool, Value count);
  LoopScope(const LoopScope&) = delete;
  LoopScope& operator=(const LoopScope&) = delete;
  ~LoopScope() { --pool_->loopDepth_; }

  [[nodiscard]] ExpressionPool& getPool() const { return *pool_; }
  [[nodiscard]] int getLevel() const { return level_; }
  /// The `Op::LoopIndex`. It is a node even if there is only one iteration.
  [[nodiscard]] Value getIndex() const { return index_; }

 private:
  ExpressionPool* pool_;
  int level_;
  Value index_;
};

class LoopBuilder : public LoopScope {
 public:
  LoopBuilder(ExpressionPool& pool, Value count) : LoopScope(pool, count), loop{.level = getLevel(), .count = count} {}

  /// The caller sets its condition and stores, and may lower its count.
  Loop loop;

  /// Adds a loop-carried variable, and returns its value at the start of an iteration.
  [[nodiscard]] Value addVariable(Value initialValue, Interval interval);
  void setNextValue(Value variable, Value value);
  /// Adds a variable whose result is whether `condition` has held in some iteration.
  [[nodiscard]] Value addDisjunction(Value condition);
  /// Runs no iteration where it is evident that `condition` holds in none.
  void skipUnlessPossible(Value condition);

  /// Returns the `Op::Loop`. Afterwards only `getResult` may be called.
  Value build();
  /// Returns the value of `variable` after the loop.
  [[nodiscard]] Value getResult(Value variable) const;

 private:
  Value node_;
};

}  // namespace protoreach::ir
