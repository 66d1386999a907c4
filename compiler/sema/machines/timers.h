#pragma once

#include <optional>

#include "compiler/sema/context.h"

/// Type checking of timers and durations. A function that returns nullopt has reported an error.
namespace protoreach::sema {

/// Checks the index type and the initial duration of the timer `declaration`.
void checkTimer(const MachineScope& machine, Declaration& declaration);

/// Evaluates `node`, a number or a range, as a constant duration.
[[nodiscard]] std::optional<model::Duration> evaluateDuration(const Scope& scope, const Node& node);

/// Checks the `TimerRef` `node`, which names a timer of the machine of `scope`.
[[nodiscard]] std::optional<model::TimerRef> checkTimerRef(const Scope& scope, const Node& node);

[[nodiscard]] std::optional<model::StartTimer> checkStartTimer(const Scope& scope, const Node& node);

/// Checks the call `running(t)`, `running(t[i])`, or in a property `running(Machine[j].t[i])`.
[[nodiscard]] Expr checkRunning(const Scope& scope, const Node& call);

}  // namespace protoreach::sema
