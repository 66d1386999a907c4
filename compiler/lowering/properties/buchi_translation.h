#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "compiler/lowering/properties/ltl_formula.h"

/// Translates formulas to transition-based generalised Büchi automata. docs/reference/limits.md states the limits.
namespace protoreach::lowering {

inline constexpr std::size_t maxAutomatonAtoms = 64;
inline constexpr std::size_t maxAutomatonEventualities = 64;
inline constexpr std::size_t maxAutomatonStates = 4096;
inline constexpr std::size_t maxAutomatonTransitions = 65'536;
inline constexpr std::int64_t maxDeadline = 65'000;

/// The message names the limit, as in "more than 64 atoms".
class AutomatonTooLarge : public std::length_error {
 public:
  using std::length_error::length_error;
};

/// Returns an automaton for each operand of `formula` if that is a disjunction, and otherwise one for the whole.
[[nodiscard]] std::vector<temporal::Automaton> translateFormula(const LtlPool& pool, Id formula);

struct DeadlineAtoms {
  /// The event atom of a tick.
  Id tick = 0;
  /// The state atom of the states in which any number of ticks can pass without changing anything.
  Id idle = 0;
};

/// Returns an automaton for the runs in which more than `deadline` ticks pass after a position with the left side of
/// `leadsTo`, and before one with its right side. It need not accept a run in which the right side never follows.
[[nodiscard]] temporal::Automaton buildDeadlineAutomaton(LtlPool& pool, const temporal::Formula& leadsTo,
                                                         std::int64_t deadline, DeadlineAtoms atoms);

}  // namespace protoreach::lowering
