#include "runtime/report/writers/sarif_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/program/check.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

struct SearchRule {
  std::string_view code;
  std::string_view shortDescription;
  std::string_view fullDescription;
  std::string_view help;
};

constexpr auto searchRules = std::to_array<SearchRule>({
    {"unspecified-reception", "Unspecified reception",
     "A message arrives in a state that neither accepts nor ignores it.",
     "Add a `?` transition, `ignore` or `defer` for the message, or keep the peer from sending it."},
    {"deadlock", "Deadlock", "No regular step is enabled, and an instance is not final or waits to send.",
     "The result says what each instance waits for. Supply that, or mark the state `final` if it may end there."},
    {"orphan-message", "Orphan message", "The system has terminated with a message left in a queue.",
     "Receive or `ignore` the message in the final state, or do not send it."},
    {"assertion", "Assertion failure", "A step executes an `assert` whose condition is false.",
     "The result gives the values that falsify the condition, and the code flow leads to them."},
    {"service", "Service violation", "An entity performs an event that the service does not allow in its state.",
     "Compare the events in the code flow with those that the service expects."},
    {"runtime-error", "Runtime error", "An expression cannot be evaluated, or a value is out of range for its type.",
     "Guard the transition, or widen the type."},
    {"invariant", "Invariant violation", "An `invariant` is false in a reachable state.",
     "The result gives the values that falsify the invariant, and the code flow leads to them."},
    {"reachable", "Unreachable condition", "No reachable state satisfies a `reachable` condition.",
     "Look for the states that are never entered and the transitions that are never taken."},
    {"partial-deadlock", "Partial deadlock", "An instance that is not final is blocked for ever while others run.",
     "The result says what the instance waits for. Supply that, or mark the state `final` if it may end there."},
    {"livelock", "Livelock", "An instance keeps taking steps, but can no longer reach a final state.",
     "Give the cycle at the end of the code flow an exit by a regular step."},
    {"unread-message", "Unread message", "A message stays in its queue for ever while the system runs.",
     "Receive or `ignore` the message in one of the states that the receiver still visits."},
    {"service-stall", "Service stall", "A service that is not final waits for an event that can no longer happen.",
     "The result names the expected events. Let an entity perform one, or mark the service's state `final`."},
    {"progress", "Progress violation", "A `progress` condition can no longer be reached by regular steps.",
     "The code flow leads to a state from which the condition is unreachable. Add a recovery from there."},
    {"timelock", "Timelock", "Urgent steps repeat for ever, so time can no longer pass.",
     "Mark a step of the cycle at the end of the code flow `may`, or give it a timer."},
    {"temporal", "Temporal property violation", "A fair run violates a `temporal` property.",
     "The code flow ends in a cycle that can repeat for ever. Break the cycle, or declare stronger fairness."},
    {"never-entered", "State is never entered", "No reachable global state has an instance in this state.",
     "Check the guards of the transitions that lead to the state, or remove it."},
    {"never-taken", "Transition is never taken", "This transition is taken in no reachable global state.",
     "Check its trigger and its guard, or remove it."},
    {"no-final-state", "No final state", "No entity has a `final` state, so the check `livelock` has nothing to judge.",
     "Mark the states in which an entity has finished its work as `final`."},
    {"incomplete", "Verification is incomplete", "No violation was found, but the specification is not proved correct.",
     "The result says what limited the search and which option raises that limit."},
});

static_assert(std::ranges::all_of(checkTraits, [](const CheckTraits& traits) {
  return std::ranges::contains(searchRules, traits.name, &SearchRule::code);
}));

}  // namespace

SarifRule describeSarifRule(std::string_view code, Severity severity) {
  for (const SearchRule& rule : searchRules) {
    if (rule.code != code) continue;
    return {std::string(rule.shortDescription), std::string(rule.fullDescription), std::string(rule.help)};
  }
  // The other diagnostics carry their explanation and their help in each result.
  const bool isError = severity == Severity::Error;
  return {.shortDescription = fmt::format("{}: {}", isError ? "Error" : "Warning", substitute(code, {{'-', " "}})),
          .fullDescription = isError
                                 ? fmt::format("The error `{}` prevents checking the specification.", code)
                                 : fmt::format("The warning `{}` marks a likely mistake in the specification.", code),
          .help = fmt::format("The result gives the cause. The manual lists `{}` under Diagnostics.", code)};
}

}  // namespace protoreach
