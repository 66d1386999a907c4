#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "compiler/lowering/values/symbolic_bit_set.h"
#include "runtime/types/type.h"
#include "runtime/types/value.h"

namespace protoreach::lowering {

class ElementList;
struct ElementRange;

/// A value of the specification language, decomposed into IR values. Its shape depends on what it may contain and not
/// on a type, because intermediate results may lie outside their types.
class SymbolicValue {
 public:
  enum class Kind : std::uint8_t {
    /// An unused value: the payload of `none`, or a result after an abort. It is compatible with every type.
    Undef,
    Scalar,
    /// An array or a record.
    Tuple,
    Seq,
    Set,
  };

  SymbolicValue() = default;
  SymbolicValue(Value scalar) : kind_(Kind::Scalar), scalar_(scalar) {}
  SymbolicValue(SymbolicBitSet bitSet) : kind_(Kind::Set), bitSet_(std::move(bitSet)) {}
  [[nodiscard]] static SymbolicValue makeTuple(std::vector<SymbolicValue> elements);
  /// A tuple whose elements have one type.
  [[nodiscard]] static SymbolicValue makeArray(std::vector<SymbolicValue> elements);
  /// The elements from index `length` on are unused.
  [[nodiscard]] static SymbolicValue makeSequence(std::vector<SymbolicValue> elements, Value length);
  [[nodiscard]] static SymbolicValue fromConstant(const model::Value& value, const model::Type& type);

  [[nodiscard]] Kind getKind() const { return kind_; }
  /// Whether the value is not `none`.
  [[nodiscard]] Value isPresent() const { return presence_; }
  [[nodiscard]] SymbolicValue withPresence(Value presence) const;
  [[nodiscard]] Value getScalar() const { return scalar_; }
  [[nodiscard]] Value getLength() const { return scalar_; }
  [[nodiscard]] const SymbolicBitSet& getBitSet() const { return bitSet_; }
  [[nodiscard]] const std::shared_ptr<const ElementList>& getElementList() const { return elements_; }
  /// Whether the elements are a function of the index; see `ElementList`.
  [[nodiscard]] bool isIndexed() const;
  [[nodiscard]] std::int64_t getElementCount() const;
  /// Takes time and code for each element if the value is indexed.
  [[nodiscard]] std::span<const SymbolicValue> getElements() const;
  /// The result must be unused wherever `index` is out of range.
  [[nodiscard]] SymbolicValue getElement(Value index) const;
  [[nodiscard]] SymbolicValue withElements(std::vector<SymbolicValue> elements) const;
  /// `length` is 0 for a tuple.
  [[nodiscard]] SymbolicValue withElementList(std::shared_ptr<const ElementList> elements, Value length) const;
  /// For an indexed value: returns one with the `size` elements that `read` gives, which differ only within `changes`.
  [[nodiscard]] SymbolicValue deriveElements(std::int64_t size, Value length, std::function<SymbolicValue(Value)> read,
                                             std::span<const ElementRange> changes) const;
  /// Returns the value with the element at the path `indexes` replaced by `newValue` where `condition` holds.
  [[nodiscard]] SymbolicValue replaceElement(std::span<const Value> indexes, const SymbolicValue& newValue,
                                             Value condition) const;
  /// Whether both consist of the same expressions and the same list of elements.
  [[nodiscard]] bool isIdenticalTo(const SymbolicValue& other) const;

  friend Value equal(const SymbolicValue& a, const SymbolicValue& b);
  friend SymbolicValue select(Value condition, const SymbolicValue& trueValue, const SymbolicValue& falseValue);

 private:
  Kind kind_ = Kind::Undef;
  Value presence_ = true;
  Value scalar_;
  SymbolicBitSet bitSet_;
  /// Shared, so that reading a large variable copies nothing.
  std::shared_ptr<const ElementList> elements_;
};

/// The indexes below `size` that `index` may have; `high` is less than `low` if there are none.
[[nodiscard]] Interval getPossibleIndexes(Value index, std::size_t size);

[[nodiscard]] SymbolicValue concatenate(const SymbolicValue& front, const SymbolicValue& back);
/// Both require `0 <= count <= seq.getLength()`.
[[nodiscard]] SymbolicValue take(const SymbolicValue& seq, Value count);
[[nodiscard]] SymbolicValue drop(const SymbolicValue& seq, Value count);

}  // namespace protoreach::lowering
