#include "runtime/simulation/tick_steps.h"

#include <algorithm>

#include "runtime/program/ticks.h"

namespace protoreach {

std::uint64_t appendTicks(const ModelInfo& modelInfo, StateInspector& inspector, Trace& trace,
                          std::uint64_t tickCount) {
  const TimeInfo& time = *modelInfo.time;
  std::uint64_t elapsedCount = 0;
  while (elapsedCount < tickCount &&
         std::ranges::contains(inspector.inspect(trace.states.back()).steps, time.tickLabel, &Step::label)) {
    State state = trace.states.back();
    const std::uint64_t stepCount = std::min(tickCount - elapsedCount, countTicksToNextThreshold(time, state));
    applyTicks(time, state, stepCount);
    trace.labels.push_back(time.tickLabel);
    trace.states.push_back(std::move(state));
    elapsedCount += stepCount;
  }
  return elapsedCount;
}

}  // namespace protoreach
