#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "runtime/engine/temporal_result.h"
#include "runtime/engine/violation.h"
#include "runtime/support/cancellation.h"

namespace protoreach {

struct Coverage {
  /// For each machine and each of its states or transitions, 0 or 1.
  using Table = std::vector<std::vector<std::uint8_t>>;

  /// For each queue, the most entries in any state found.
  std::vector<std::uint64_t> maxQueueLengths;
  Table enteredStates;
  /// A step that is cut or fails counts as taken.
  Table takenTransitions;
};

/// What a search has used besides memory, summed over all ranks.
struct ResourceUsage {
  std::uint64_t resumedStateCount = 0;
  /// Whether it has left a checkpoint from which it can continue.
  bool isSaved = false;
  std::uint64_t diskBytes = 0;
  /// Whether memory ran out, so that it continued on disk.
  bool hasSpilled = false;
  /// The maximum over all ranks.
  std::uint64_t duplicateDetectionPassCount = 0;
  /// Empty for a single process.
  std::vector<std::uint64_t> rankStateCounts;
  std::uint64_t bytesSent = 0;
};

struct SearchResult {
  TerminationReason terminationReason = TerminationReason::Exhausted;
  /// Whether every reachable state and every bottom SCC was checked, and neither the bound nor an overflow cut a step.
  bool isComplete = false;
  std::uint64_t stateCount = 0;
  std::uint64_t transitionCount = 0;
  /// The number of levels whose states were all checked.
  std::uint64_t depth = 0;
  /// For each violated check, the states that violate it; for `reachable`, the unreached goals; for `temporal`, the
  /// violated cases.
  std::map<Check, std::uint64_t> violationCounts;
  /// Shortest trace first.
  std::vector<Violation> violations;
  /// The checks that a boundary trap breaks, shortest trace first.
  std::vector<Violation> undecided;
  /// The liveness conditions that some bottom SCC breaks, each with its most severe result.
  std::map<Id, LivenessResult> brokenConditions;
  /// See `BottomSccFinder::hasUnconfirmedScc`. `ReducingEngine` never returns such a result.
  bool hasUnconfirmedScc = false;
  /// For each of `ModelInfo::findings`, whether generated code reported it.
  std::vector<bool> findingHit;
  /// For each of `ModelInfo::goals`, whether a state satisfies it.
  std::vector<bool> reachedGoals;
  Coverage coverage;
  /// With any, the counts are those of the reduced graph. With `partialOrder`, a queue may get longer than the coverage
  /// says, and a shorter trace may exist.
  Reductions reductions;
  /// With any, the counts are those of the reduced graph, and a tick in a trace may stand for several.
  TimeReduction timeReduction = TimeReduction::None;
  /// Set by `TemporalEngine`. `isComplete` and the counts of states and transitions do not cover its search.
  TemporalResult temporal;
  double seconds = 0;
  unsigned threadCount = 1;
  ResourceUsage resourceUsage;
};

}  // namespace protoreach
