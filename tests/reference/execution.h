#pragma once

#include "tests/reference/evaluator.h"
#include "tests/reference/step.h"

namespace protoreach::reference {

/// Executes the trigger and the block of `transition` on `step.next`, and sets `step.outcome`. The patterns and the
/// guard must have matched, and a received message must have been dequeued. The send of a rendezvous is left to the
/// caller, and so is `step.hasUnmatchedEvent`.
void execute(const System& system, Locals& locals, std::size_t actor, const model::Transition& transition, Step& step);

}  // namespace protoreach::reference
