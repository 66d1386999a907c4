#pragma once

#include <utility>
#include <vector>

#include "compiler/ir/expression/loop.h"
#include "compiler/lowering/values/symbolic_value.h"

/// Reads and writes the encoding of values with large arrays or sequences at computed offsets. The scalars are those of
/// `encodeValue`.
namespace protoreach::lowering {

/// Whether `type` is a large array or sequence, or has one outside any optional value.
[[nodiscard]] bool hasLargeAggregate(const ir::ExpressionPool& pool, const model::Type& type);

/// Returns `value`, which must have all elements of `type`, with its large arrays and sequences indexed.
[[nodiscard]] SymbolicValue makeIndexed(ir::ExpressionPool& pool, const SymbolicValue& value, const model::Type& type);

/// The scalars that may differ between two values. Where a store and a scalar overlap, they agree.
struct EncodingChanges {
  /// Offsets in the encoding, with the new values.
  std::vector<std::pair<std::int64_t, Value>> scalars;
  /// Their addresses are offsets too.
  std::vector<ir::Store> stores;
};

/// There are stores only where `oldValue` is indexed.
[[nodiscard]] EncodingChanges findChanges(ir::ExpressionPool& pool, const SymbolicValue& oldValue,
                                          const SymbolicValue& newValue, const model::Type& type);

/// A value of `type` in scratch memory.
class ScratchValue {
 public:
  ScratchValue(ir::ExpressionPool& pool, const model::Type& type);

  /// `version` is as for `ir::Op::LoadScratch`.
  [[nodiscard]] SymbolicValue load(Value version) const;
  /// These return `ir::Op::Store`s: of all of `value`, and of what differs from the result `oldValue` of `load`.
  [[nodiscard]] std::vector<Value> storeAll(const SymbolicValue& value) const;
  [[nodiscard]] std::vector<Value> storeChanges(const SymbolicValue& oldValue, const SymbolicValue& newValue) const;

 private:
  [[nodiscard]] std::vector<Value> createStores(const EncodingChanges& changes) const;

  ir::ExpressionPool* pool_;
  const model::Type* type_;
  std::int64_t address_;
};

}  // namespace protoreach::lowering
