#pragma once

#include <cstdint>

#include "runtime/engine/trace.h"
#include "runtime/program/state_inspector.h"

namespace protoreach {

/// Extends `trace` by up to `tickCount` ticks, in as few steps as possible, and returns how many passed. That is fewer
/// if it reaches a state without a tick. `inspector` belongs to the model of `modelInfo`, which must be timed.
std::uint64_t appendTicks(const ModelInfo& modelInfo, StateInspector& inspector, Trace& trace, std::uint64_t tickCount);

}  // namespace protoreach
