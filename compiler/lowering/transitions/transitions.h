#pragma once

#include <optional>
#include <span>

#include "compiler/lowering/transitions/transition_lowering.h"

/// Lowers each kind of transition.
namespace protoreach::lowering {

/// The transitions that consume no message and are neither late timeouts nor sends to a channel of capacity 0.
void lowerSpontaneousTransitions(LoweringContext& context, const Instance& instance);
[[nodiscard]] bool isRendezvousSend(const model::Model& model, const model::Transition& transition);
/// The sends of `sender` to channels of capacity 0, each with every transition that receives it.
void lowerRendezvous(LoweringContext& context, const Instance& sender);
/// Receptions, `ignore`, and unspecified receptions.
void lowerReceptions(LoweringContext& context, const Queue& queue);
/// Loss and corruption.
void lowerMediumFaults(LoweringContext& context, const Queue& queue);
/// The region must follow every region that can inhibit its timeouts. `lowerPriorities` are the priorities below
/// `priority` that occur in the model.
[[nodiscard]] RegionBuilder lowerLateTimeouts(LoweringContext& context, const Instance& instance, std::int64_t priority,
                                              std::span<const std::int64_t> lowerPriorities);

/// Adds `label` to the metadata, with the flags that liveness checks need for the step, and returns its index.
[[nodiscard]] Id addStepLabel(LoweringContext& context, Label label, const TransitionLowering& lowering,
                              std::optional<Id> consumedMessage = {});

}  // namespace protoreach::lowering
