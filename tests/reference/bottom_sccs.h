#pragma once

#include <set>
#include <string>
#include <vector>

#include "tests/reference/sccs.h"
#include "tests/reference/step.h"

namespace protoreach::reference {

/// The data of one state that the liveness checks need. Only regular steps count, which excludes faults and `may`
/// transitions.
struct Node {
  std::size_t depth = 0;
  std::vector<std::size_t> successors;
  bool hasErrorOrOverflow = false;
  /// A step that runs `cut` is among `successors` as a self-loop.
  bool hasCutStep = false;
  /// Whether a tick would change the state, but a step is urgent.
  bool isTickPrevented = false;
  std::set<std::size_t> finalActors;
  std::set<std::size_t> activeActors;
  /// Without the messages that `final defer` allows to stay.
  std::set<QueuedMessageId> queuedMessages;
  std::set<QueuedMessageId> consumed;
  /// The indices of the `progress` property instances that are false.
  std::set<std::size_t> unsatisfiedProgress;
};

using Graph = std::vector<Node>;

/// Returns the SCCs that no edge leaves and in which no step fails or overflows a queue. They may contain `cut` steps.
[[nodiscard]] std::vector<Scc> findBottomSccs(const Graph& graph);

/// Returns the kinds of liveness violation in the bottom SCC `scc`.
[[nodiscard]] std::set<std::string> findLivenessViolations(const System& system, const Graph& graph, const Scc& scc);

}  // namespace protoreach::reference
