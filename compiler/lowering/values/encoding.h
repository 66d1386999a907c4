#pragma once

#include <span>
#include <vector>

#include "compiler/lowering/values/symbolic_value.h"

/// Encodes values of finite types as lists of non-negative scalars. Equal values have equal encodings.
namespace protoreach::lowering {

/// The maximum number of elements of an array, record or sequence; 0 for other types.
[[nodiscard]] std::int64_t getElementCount(const model::Type& type);
[[nodiscard]] const model::Type& getElementType(const model::Type& type, std::int64_t index);
/// Whether the element at `index` is part of `value`.
[[nodiscard]] Value hasElement(const SymbolicValue& value, const model::Type& type, Value index);

/// Returns an array, record or sequence. Only a sequence uses `length`.
[[nodiscard]] SymbolicValue makeAggregate(const model::Type& type, std::vector<SymbolicValue> elements, Value length);

/// The maximum value of each scalar of `type`. Throws `ir::SizeLimitExceeded`.
[[nodiscard]] std::vector<std::int64_t> getScalarLimits(const model::Type& type);
/// `value` must lie within `type`. All scalars are 0 where `isInUse` is false.
[[nodiscard]] std::vector<Value> encodeValue(const SymbolicValue& value, const model::Type& type, Value isInUse = true);
[[nodiscard]] SymbolicValue decodeValue(std::span<const Value> scalars, const model::Type& type);

struct RangeCheck {
  /// Meaningful only where `isInRange` holds.
  SymbolicValue value;
  Value isInRange = true;
};

/// Checks `value` against `type`, and narrows its intervals.
[[nodiscard]] RangeCheck checkRange(const SymbolicValue& value, const model::Type& type);

/// Appends `value` to `words` in the format of annotations, which `StateInspector` decodes.
void flattenValue(const SymbolicValue& value, const model::Type& type, std::vector<Value>& words);
/// The inverse of `flattenValue`. Removes the words of the value from the front of `words`.
[[nodiscard]] SymbolicValue unflattenValue(std::span<const Value>& words, const model::Type& type);

[[nodiscard]] inline Interval getRange(const model::Type& scalar) { return {scalar.low, scalar.high}; }

}  // namespace protoreach::lowering
