#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/ir/expression/expression_pool.h"
#include "runtime/program/model_info.h"

namespace protoreach::lowering {

/// Numbers the occurrences of an event that a service can tell apart. Each number is a *letter*.
struct EventAlphabet {
  /// For each field, the number of values of each of its scalars; empty if no transition reads the field. A letter has
  /// these as mixed-radix digits, least significant first.
  std::vector<std::vector<std::int64_t>> radices;
  std::int64_t letterCount = 1;
};

/// The deterministic automaton of a nondeterministic service, as constant tables. Its states are configuration sets. An
/// *outcome* is a number for what an event does: `refusal`, then one for each of `failures`, then those that succeed.
struct ServiceTables {
  static constexpr std::int32_t refusal = 0;
  static constexpr std::size_t flagsPerElement = 31;

  struct Event {
    EventAlphabet alphabet;
    /// Indexed by `set * alphabet.letterCount + letter`.
    ir::ConstantTable outcomes;
  };

  /// By event.
  std::map<Id, Event> events;
  std::vector<Finding> failures;
  /// These are indexed by outcome: the next set, and the control state of its first configuration.
  ir::ConstantTable targetSets;
  ir::ConstantTable targetStates;
  /// The state flags that record coverage: one for each transition, then one for each control state.
  std::vector<Id> coverageFlags;
  /// Indexed by outcome. Each table has one bit for each of `flagsPerElement` consecutive `coverageFlags`.
  std::vector<ir::ConstantTable> coverageMasks;
  /// Whether some configuration of the current set is final.
  ir::Value isFinal;
  /// The names of the symmetric types that letters depend on. A permutation of one would have to renumber the sets.
  std::set<std::string> symmetricTypes;
};

}  // namespace protoreach::lowering
