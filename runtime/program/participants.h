#pragma once

#include <utility>
#include <vector>

#include "runtime/program/model_info.h"

/// The instances that take part in a step: one, or two in a rendezvous.
namespace protoreach {

/// Whether `instance` takes the step `label`, as its only instance, its sender or its receiver.
[[nodiscard]] inline bool isParticipant(const Label& label, Id instance) {
  if (label.kind == StepKind::Tick) return false;
  return label.instance == instance || (label.receiver && label.receiver->instance == instance);
}

/// Returns the instance and the transition of each source transition that the step `label` executes, in order.
[[nodiscard]] inline std::vector<std::pair<Id, Id>> getExecutedTransitions(const Label& label) {
  std::vector<std::pair<Id, Id>> transitions;
  if (label.kind == StepKind::Transition) transitions.emplace_back(label.instance, label.transition);
  if (label.receiver && label.receiver->transition)
    transitions.emplace_back(label.receiver->instance, *label.receiver->transition);
  return transitions;
}

}  // namespace protoreach
