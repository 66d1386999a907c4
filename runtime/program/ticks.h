#pragma once

#include <cstdint>
#include <span>

#include "runtime/program/compiled_model.h"
#include "runtime/program/metadata/time_info.h"

/// Applies several ticks at once. Generated code only ever applies one.
namespace protoreach {

/// Returns the number of ticks that lead from `source` to `target`. Each of them must change the state.
[[nodiscard]] std::uint64_t countTicks(const TimeInfo& time, std::span<const std::uint64_t> source,
                                       std::span<const std::uint64_t> target);

/// Returns the number of ticks after which a countdown of `state` first reaches its threshold or 0. All states before
/// that one have the same labels, findings and state flags. The result is 0 if every countdown is 0.
[[nodiscard]] std::uint64_t countTicksToNextThreshold(const TimeInfo& time, std::span<const std::uint64_t> state);

/// Whether every countdown of `state` is a multiple of `time.divisor`.
[[nodiscard]] bool isOnGrid(const TimeInfo& time, std::span<const std::uint64_t> state);

/// Applies `tickCount` ticks to `state`, whether or not an urgent step prevents them.
void applyTicks(const TimeInfo& time, std::span<std::uint64_t> state, std::uint64_t tickCount);

/// Replaces the successor of each tick in `context` by the one that `modelInfo.timeReduction` defines.
void applyTimeReduction(const ModelInfo& modelInfo, KernelContext& context);

}  // namespace protoreach
