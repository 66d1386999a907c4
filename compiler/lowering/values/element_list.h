#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "compiler/lowering/values/symbolic_value.h"

namespace protoreach::lowering {

/// An array or sequence with at most this many elements is always accessed by selecting among them.
inline constexpr std::uint64_t maxSmallElementCount = 8;

/// Whether an array or sequence of `elementCount` elements, with `scalarCount` scalars in all, is accessed by index.
[[nodiscard]] bool isLargeAggregate(const ir::ExpressionPool& pool, std::uint64_t elementCount,
                                    std::uint64_t scalarCount);

/// The `count` elements from index `first`; none if `count` is not positive.
struct ElementRange {
  Value first;
  Value count;

  bool operator==(const ElementRange&) const = default;
};

/// The immutable elements of an array, record or sequence. An *indexed* list is a function of the index, so that no
/// operation on it takes code for each element. Any other list is explicit.
class ElementList {
 public:
  using Reader = std::function<SymbolicValue(Value)>;

  /// How an indexed list differs from the one that it was derived from, directly or not.
  struct Derivation {
    /// Null if the list is not derived.
    std::shared_ptr<const ElementList> origin;
    /// All other elements equal those of `origin`. In a sequence, they are also in use exactly where those are.
    std::vector<ElementRange> changes;
    /// The number of nested readers.
    int depth = 0;
  };

  /// `isUniform` is true if all elements have one type. With a `pool`, the list is indexed.
  ElementList(std::vector<SymbolicValue> elements, bool isUniform, ir::ExpressionPool* pool = nullptr);
  ElementList(ir::ExpressionPool& pool, std::int64_t size, Reader reader, Derivation derivation);

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] bool isUniform() const { return isUniform_; }
  /// Null unless the list is indexed.
  [[nodiscard]] ir::ExpressionPool* getPool() const { return pool_; }
  [[nodiscard]] const Derivation& getDerivation() const { return derivation_; }

  /// `Undef` if `index` cannot be in range. The result must be unused wherever it is not.
  [[nodiscard]] SymbolicValue read(Value index) const;
  /// Takes time and code for each element of an indexed list.
  [[nodiscard]] std::span<const SymbolicValue> getAll() const;

 private:
  [[nodiscard]] static Reader makeReader(ir::ExpressionPool& pool, std::span<const SymbolicValue> elements);
  [[nodiscard]] static Reader makeNestedReader(ir::ExpressionPool& pool, std::span<const SymbolicValue> elements);

  std::int64_t size_;
  /// An estimate of the number of scalars in all elements.
  std::uint64_t scalarCount_ = 0;
  bool isUniform_ = true;
  ir::ExpressionPool* pool_;
  Derivation derivation_;
  // Each is computed from the other on demand.
  mutable std::vector<SymbolicValue> elements_;
  mutable Reader reader_;
};

/// Whether `test` holds for some index in `range`. It takes a loop unless there is at most one.
[[nodiscard]] Value holdsForAnyIndex(ir::ExpressionPool& pool, ElementRange range,
                                     const std::function<Value(Value)>& test);

}  // namespace protoreach::lowering
