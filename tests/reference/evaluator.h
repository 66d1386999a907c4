#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "tests/reference/system.h"

namespace protoreach::reference {

/// The value of each of `Model::locals`.
using Locals = std::vector<Value>;

/// Returns `value`, or throws `RuntimeError` if it lies outside `type`.
[[nodiscard]] Value checkRange(Value value, const model::Type& type);

/// Returns the offset in `container.items` of `index`, for an array or sequence of `type`. Throws `RuntimeError` if
/// `index` is out of range.
[[nodiscard]] std::size_t getItemIndex(const Value& container, const model::Type& type, std::int64_t index);

/// Evaluates expressions in the scope of one actor. A failing operation throws `RuntimeError`.
class Evaluator {
 public:
  /// `actor` is irrelevant for properties, which name the machines that they read.
  Evaluator(const System& system, const GlobalState& state, Locals& locals, std::size_t actor = 0)
      : system_(system), state_(state), locals_(locals), actor_(actor) {}

  [[nodiscard]] Value evaluate(const model::Expr& expr) const;
  [[nodiscard]] std::int64_t evaluateNumber(const model::Expr& expr) const { return evaluate(expr).number; }
  [[nodiscard]] bool evaluateCondition(const model::Expr& expr) const { return evaluateNumber(expr) != 0; }
  /// Returns the members of the range or set `expr` in ascending order.
  [[nodiscard]] std::vector<Value> evaluateDomain(const model::Expr& expr) const;
  /// Evaluates the `arguments` of a message, event or record, and range-checks them against `declared`.
  [[nodiscard]] std::vector<Value> evaluateFields(const std::vector<model::Expr>& arguments,
                                                  const std::vector<model::Field>& declared) const;
  void bindArguments(const std::vector<model::Expr>& arguments, const std::vector<Id>& parameters) const;
  /// Returns the actors that a send or a `flush` addresses.
  [[nodiscard]] std::vector<std::size_t> resolvePeer(const model::Peer& peer) const;
  /// Returns the index of the element of `ActorState::timers[reference.timer]` that `reference` names.
  [[nodiscard]] std::size_t resolveTimerElement(const model::TimerRef& reference) const;

  /// Matches `actual` against the patterns, and binds their names.
  [[nodiscard]] bool matches(const model::Pattern& pattern, const Value& actual) const;
  [[nodiscard]] bool matches(const std::vector<model::Pattern>& patterns, const std::vector<Value>& actual) const;
  [[nodiscard]] bool evaluateGuard(const std::optional<model::Expr>& guard) const {
    return !guard || evaluateCondition(*guard);
  }

  /// Calls `visit` for each assignment of values to `binders`. If a domain or `visit` throws `RuntimeError`, calls
  /// `onError` and continues with the next assignment.
  void forEachChoice(std::span<const model::Binder> binders, const std::function<void()>& visit,
                     const std::function<void()>& onError) const;

 private:
  [[nodiscard]] static Value applyOperator(const model::Expr& expr, std::vector<Value> operands);
  [[nodiscard]] const ActorState& getOwnerState(const model::Expr& expr) const;
  [[nodiscard]] bool hasMemberWithResult(bool expected, const model::Expr& quantifier) const;
  [[nodiscard]] bool isMember(const model::Expr& member, const model::Expr& set) const;
  [[nodiscard]] Value evaluateSetComprehension(const model::Expr& expr) const;
  [[nodiscard]] Value evaluateArrayComprehension(const model::Expr& expr) const;
  [[nodiscard]] Value evaluateRunning(const model::Expr& expr) const;
  [[nodiscard]] Value evaluateSum(const model::Expr& expr) const;
  [[nodiscard]] Value evaluateSetImage(const model::Expr& expr) const;
  [[nodiscard]] Value countQueued(const model::Expr& expr) const;

  const System& system_;
  const GlobalState& state_;
  Locals& locals_;
  std::size_t actor_;
};

}  // namespace protoreach::reference
