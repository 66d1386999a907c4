#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "runtime/engine/trace.h"

namespace protoreach {

/// The result of a broken liveness condition, from the most to the least severe.
enum class LivenessResult : std::uint8_t {
  Violated,
  /// It is broken in a boundary trap, so only the runs beyond a `cut` could decide it.
  Undecided,
  /// See `LivenessCondition::isWarning`.
  Warning,
};

/// The last state of the trace violates the check.
struct StateViolation {};

/// The last step of the trace fails.
struct StepViolation {};

/// The trace ends in a bottom SCC that has steps and breaks liveness conditions.
struct SccViolation {
  /// Indexes into `ModelInfo::livenessConditions`.
  std::vector<Id> conditions;
  LivenessResult livenessResult = LivenessResult::Violated;
  /// From the last state of the trace back to it; empty if the search for one reached its limit. An undecided check has
  /// no cycle: its trace ends with the step that runs `cut`.
  Trace cycle;
};

/// No reachable state satisfies a `reachable` condition. There is no trace.
struct UnreachedGoal {};

/// The trace and `cycle` form a fair run that violates a temporal property.
struct TemporalViolation {
  /// An index into `TemporalInfo::cases`.
  Id caseIndex = 0;
  /// `Undecided` if the run is fair only without the steps that run `cut`. The trace then ends with such a step.
  LivenessResult livenessResult = LivenessResult::Violated;
  /// From the last state of the trace back to it; empty if the run stays in that state, or if the case is undecided.
  Trace cycle;
};

/// A result has at most one violation for each `Key`.
struct Violation {
  using Key = std::tuple<Check, Span, LivenessResult>;

  Check check = Check::Deadlock;
  Span span;
  std::string message;
  std::variant<StateViolation, StepViolation, SccViolation, UnreachedGoal, TemporalViolation> cause;
  /// From the initial state. Absent for `UnreachedGoal`, and if a limit left no time or memory to compute it.
  std::optional<Trace> trace;

  [[nodiscard]] const SccViolation* getScc() const { return std::get_if<SccViolation>(&cause); }
  [[nodiscard]] const TemporalViolation* getTemporal() const { return std::get_if<TemporalViolation>(&cause); }
  [[nodiscard]] LivenessResult getLivenessResult() const {
    if (getTemporal() != nullptr) return getTemporal()->livenessResult;
    return getScc() != nullptr ? getScc()->livenessResult : LivenessResult::Violated;
  }
  [[nodiscard]] Key getKey() const { return {check, span, getLivenessResult()}; }
  [[nodiscard]] bool isTraceMissing() const { return !trace && !std::holds_alternative<UnreachedGoal>(cause); }
};

/// Returns the violation, still without a trace, that `finding` reports for the step `label`, or for a state if `label`
/// is `OutputTag::noLabel`.
[[nodiscard]] Violation makeViolation(const Finding& finding, Id label);

/// Sorts by ascending trace length, with those without a trace last. The order is the same on every run.
void sortViolations(std::vector<Violation>& violations);

}  // namespace protoreach
