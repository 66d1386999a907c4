#pragma once

#include <map>

#include "runtime/engine/engine.h"
#include "runtime/graph/state_interner.h"
#include "runtime/report/decode/decoded_state.h"
#include "runtime/report/output.h"

namespace protoreach {

/// The unreduced reachability graph. Only its states are stored: the writers recompute the edges.
struct ReachabilityGraph {
  /// The initial states come first.
  StateInterner states;
  std::uint64_t edgeCount = 0;
  /// The violated checks of each state in a trap (a bottom SCC) that has steps.
  std::map<Id, CheckSet> trapViolations;
  /// Whether the queue bound cuts any step.
  bool isTruncated = false;
};

/// Returns `std::nullopt` if the graph has more than `maxStateCount` states.
[[nodiscard]] std::optional<ReachabilityGraph> buildReachabilityGraph(CompiledModel& model,
                                                                      std::uint64_t maxStateCount);

void writeDot(Output& output, CompiledModel& model, const ReachabilityGraph& graph);
/// Writes the Aldebaran format, which has neither state labels nor steps without a successor.
void writeAut(Output& output, CompiledModel& model, const ReachabilityGraph& graph);
void writeJson(Output& output, CompiledModel& model, const ReachabilityGraph& graph);

}  // namespace protoreach
