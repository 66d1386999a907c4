#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/lowering/services/configuration_graph.h"
#include "compiler/lowering/services/sequence_interner.h"

namespace protoreach::lowering {

/// The deterministic automaton of a `ConfigurationGraph`. Outcomes and coverage masks are as in `ServiceTables`.
struct SubsetAutomaton {
  /// In the format of `ServiceAutomaton::setChunks`. The first set is initial.
  SequenceInterner<std::uint64_t> sets;
  /// The outcome of each letter in each set, by set.
  std::vector<std::int32_t> outcomes;
  /// For each outcome that succeeds, the index of the next set and then the coverage masks.
  SequenceInterner<std::int32_t> successes;
  std::vector<std::int32_t> initialCoverageMasks;
};

/// Throws a `CompileError` if the automaton exceeds a limit, or if a `tau` transition fails before the first event.
[[nodiscard]] SubsetAutomaton buildSubsetAutomaton(const ConfigurationGraph& graph, const model::Machine& service);

/// Sets `first` to whichever of `first` and `failure`, which index `graph.failures`, takes precedence: by the order of
/// `Abort::Kind`, and then by source position.
void keepFirstFailure(const ConfigurationGraph& graph, std::optional<Id>& first, std::optional<Id> failure);

}  // namespace protoreach::lowering
