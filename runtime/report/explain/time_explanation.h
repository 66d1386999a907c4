#pragma once

#include <string>
#include <vector>

#include "runtime/report/decode/decoded_trace.h"
#include "runtime/report/properties.h"

/// What a report says about time. Every function but `collectTimeAssumptions` needs a timed model.
namespace protoreach {

/// Returns the urgent steps of `state`, one for each source span. `stateDetails` is of the same state.
[[nodiscard]] std::vector<SpanLabel> findUrgentSteps(const ModelInfo& modelInfo, const DecodedState& state,
                                                     const StateDetails& stateDetails);

/// Returns the notes for a timelock in the last state of `trace`: the urgent steps, and what waits for time to pass.
[[nodiscard]] Diagnostics explainTimelock(const ModelInfo& modelInfo, const DecodedTrace& trace);

/// Returns why no timer of the trigger `timeout t` of `transition` may fire in `state`, or "" if one may.
[[nodiscard]] std::string explainIdleTimer(const ModelInfo& modelInfo, const DecodedState& state, Id instance,
                                           const TransitionInfo& transition);

/// Whether `entry` of `queue` is younger than the minimum delay of its channel.
[[nodiscard]] bool isBeforeArrival(const ModelInfo& modelInfo, Id queue, const DecodedMessage& entry);

/// Returns nothing for an untimed model.
[[nodiscard]] std::vector<Assumption> collectTimeAssumptions(const ModelInfo& modelInfo);

}  // namespace protoreach
