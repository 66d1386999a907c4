#pragma once

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/lowering/context/lowering_context.h"
#include "runtime/program/metadata/temporal_info.h"

namespace protoreach::lowering {

/// Collects a `TemporalInfo`, and the output words of the two kernels that it refers to.
class TemporalBuilder {
 public:
  /// `@e(...)` with constant arguments, which are absent for `_`.
  struct EventPattern {
    Id atom = 0;
    std::vector<std::optional<SymbolicValue>> arguments;
  };

  explicit TemporalBuilder(LoweringContext& sharedContext) : context(sharedContext) {}

  LoweringContext& context;
  TemporalInfo info;
  /// By event.
  std::map<Id, std::vector<EventPattern>> eventPatterns;
  /// The event atom of a tick, if a property has a deadline.
  std::optional<Id> tickAtom;

  /// Returns the bit of the output of `KernelKind::Atoms` that holds `condition`.
  [[nodiscard]] Id internCondition(Value condition);
  /// Indexed by bit.
  [[nodiscard]] std::span<const Value> getConditions() const { return conditions_; }
  [[nodiscard]] Id internEventPattern(Id event, std::vector<std::optional<SymbolicValue>> arguments);

  /// Whether a value lies within its interval in every state, or only where its step exists.
  enum class Validity : bool { Always, WhereUsed };
  /// Returns the operand that holds `value` in the output of `KernelKind::SubjectValues`.
  [[nodiscard]] temporal::Operand internOperand(Value value, Validity validity);

  /// Raises `counts` so that the permutations fix `value`, a scalar of `type`.
  void fixValue(temporal::FixedCounts& counts, const model::Type& type, Value value);
  /// Raises `counts` so that the permutations fix every value of `type`.
  void fixAllValues(temporal::FixedCounts& counts, const model::Type& type);

  /// Moves the results into the module.
  void finish();

 private:
  /// Equal only for equal values.
  using ValueKey = std::pair<bool, std::int64_t>;
  [[nodiscard]] static ValueKey getValueKey(Value value);

  std::map<ValueKey, Id> conditionBits_;
  std::map<ValueKey, temporal::Operand> operands_;
  std::vector<Value> conditions_;
  std::vector<Value> atomWords_;
  std::vector<Value> subjectWords_;
  std::uint32_t usedSubjectBits_ = wordBits;
};

}  // namespace protoreach::lowering
