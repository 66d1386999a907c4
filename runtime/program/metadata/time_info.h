#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/program/model_info.h"

namespace protoreach {

/// A range of durations, in ticks.
struct TickRange {
  std::int64_t earliest = 0;
  std::int64_t latest = 0;

  auto operator<=>(const TickRange&) const = default;
};

/// A counter in the global state that each tick decrements until it is 0. A timer has one or two, and so has each queue
/// slot of a channel with `delay`.
struct Countdown {
  BitField field;
  /// Conditions compare the counter only with this value and with 0. For a queue slot, the entry has arrived if the
  /// counter is at most `threshold`.
  std::uint64_t threshold = 0;
};

/// The metadata of a timed specification. See docs/internals/time.md.
struct TimeInfo {
  /// The index in `ModelInfo::labels` of the tick.
  Id tickLabel = 0;
  /// Ordered by word.
  std::vector<Countdown> countdowns;
  /// The state flag of the states that have a step other than the tick, whether regular or optional.
  Id instanceStepFlag = 0;
  /// The state flag of the states that have an urgent step.
  Id urgentStepFlag = 0;
  /// Divides every duration of the specification. It is 1 if `TimeReduction::Scale` would be unsound.
  std::uint64_t divisor = 1;

  /// By machine: the names of its timers. Each element of a timer array has its own, such as `retry[0]`.
  std::vector<std::vector<std::string>> timerNames;
  /// Indexed by `QueueInfo::channel`.
  std::vector<std::optional<TickRange>> channelDelays;
};

}  // namespace protoreach
