#pragma once

#include <vector>

#include "tests/reference/evaluator.h"
#include "tests/reference/step.h"

namespace protoreach::reference {

/// Lets each service that mentions the event observe it in `step.next`. Sets `step.hasUnmatchedEvent` if one has no
/// transition for it.
[[nodiscard]] Outcome notifyServices(const System& system, Locals& locals, const EventOccurrence& occurrence,
                                     Step& step);

/// Adds to the `configurations` of a nondeterministic service all that `tau` transitions reach, and sorts them without
/// duplicates. Returns the maximum outcome of those transitions.
[[nodiscard]] Outcome closeUnderTau(const System& system, Locals& locals, std::size_t service,
                                    std::vector<ActorState>& configurations);

/// Returns a global state in which only `service` is valid, and is in `configuration`.
[[nodiscard]] GlobalState isolateConfiguration(std::size_t service, const ActorState& configuration);

}  // namespace protoreach::reference
