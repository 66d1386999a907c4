#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/report/decode/decoded_trace.h"
#include "runtime/report/decode/initial_values.h"

namespace protoreach {

/// The receiver of a rendezvous, with the meanings of `SavedStep`.
struct SavedReceiver {
  std::string actor;
  std::optional<std::string> choices;
  std::optional<Position> sourcePosition;
};

/// A step as a trace file records it. An absent member matches any step.
struct SavedStep {
  std::string actor;
  std::string action;
  std::optional<std::string> choices;
  std::optional<std::string> sender;
  std::optional<SavedReceiver> receiver;
  // These only break ties between matching steps, because an edit of the specification may change them.
  std::optional<std::string> effects;
  std::optional<Id> channel;
  std::optional<Id> position;
  std::optional<Position> sourcePosition;
  /// If present, the step stands for this many ticks, and the other members do not matter.
  std::optional<std::uint64_t> tickCount;
};

struct SavedTrace {
  std::vector<InitialValue> initialValues;
  std::vector<SavedStep> steps;
  std::vector<SavedStep> cycle;
  /// Whether the file claims that `cycle` makes a queue grow without limit.
  bool isUnboundednessWitness = false;
  /// Whether it claims that the run violates a temporal property.
  bool isTemporalViolation = false;
  /// The constants that `-D` overrode.
  std::vector<ConstantInfo> constants;
  std::optional<std::uint32_t> bound;
  CheckSet checks = CheckSet::all();
  std::vector<std::string> skippedProperties;
};

/// Reads a file from `simulate` or `check --json`. For the latter, `violationNumber` starts at 1 and defaults to the
/// first violation with a trace. Throws `std::runtime_error`.
[[nodiscard]] SavedTrace readTrace(const std::string& path, std::optional<std::size_t> violationNumber);

struct ReplayResult {
  /// The prefix that could be replayed.
  Trace trace;
  /// Reports the first step that could not be replayed, and the steps that are enabled instead.
  std::optional<Diagnostic> divergence;
};

/// Replays `steps` from `start`, and stops at a step that fails. A cut before the last step is a divergence.
[[nodiscard]] ReplayResult replayTrace(CompiledModel& model, const State& start, const std::vector<SavedStep>& steps);

/// Replays the steps of `saved` from an initial state with its initial values. If it leaves a value open, the first
/// initial state from which the steps apply is taken.
[[nodiscard]] ReplayResult replayTrace(CompiledModel& model, const SavedTrace& saved);

/// Sets `cycle` as the cycle of each trap violation in `violations`, if it still leads from the last state back to that
/// state by regular steps.
void restoreCycle(CompiledModel& model, const std::vector<SavedStep>& cycle, std::vector<Violation>& violations);

}  // namespace protoreach
