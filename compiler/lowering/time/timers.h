#pragma once

#include <string>
#include <vector>

#include "compiler/lowering/expressions/expression_lowering.h"

/// Lowers timers. An instance has one *slot* for each of its timers, and for each element of a timer array.
namespace protoreach::lowering {

/// The greatest duration that a timer can hold.
inline constexpr std::int64_t maxDuration = (std::int64_t{1} << 62) - 1;

/// Returns the slot of the first element of `timer`.
[[nodiscard]] Id getFirstTimerSlot(const model::Machine& machine, Id timer);
/// Returns the name of each slot of `machine`, such as `retry` or `retry[0]`.
[[nodiscard]] std::vector<std::string> getTimerNames(const model::Machine& machine);
/// Returns the least limits that hold the initial duration of every timer.
[[nodiscard]] TimerLimitTable getInitialTimerLimits(const model::Model& model);

/// Creates the state variables of the timers of every instance, as wide as `context.timerLimits` says.
void allocateTimers(LoweringContext& context);

/// Evaluates `running(t)` for `timer` of `owner`. For a timer array, the result is a tuple.
[[nodiscard]] SymbolicValue evaluateRunning(const ExpressionLowering& state, const Instance& owner, Id timer);

/// Evaluates the index of `reference`, and restricts the path condition to where that timer may fire.
[[nodiscard]] TimerMatch matchTimeout(ExpressionLowering& state, const model::TimerRef& reference);

}  // namespace protoreach::lowering
