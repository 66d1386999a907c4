#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/bfs/search_statistics.h"
#include "runtime/disk/state_delta_codec.h"
#include "runtime/liveness/scc_candidate_filter.h"
#include "runtime/storage/range_scheduler.h"

/// What one rank saves of an unfinished search, apart from its states.
namespace protoreach {

/// Increment this when a release changes the successors of a state, or the value that a `StateVariable` stands for.
/// States of another revision are never resumed.
inline constexpr std::uint32_t currentLanguageRevision = 2;

/// Describes stored states independently of the compiler that produced them.
struct StateSchema {
  std::uint32_t languageRevision = currentLanguageRevision;
  Reductions reductions;
  std::uint32_t bound = 0;
  std::uint32_t wordCount = 0;
  std::vector<StateVariable> variables;
};

[[nodiscard]] inline StateSchema makeStateSchema(const ModelInfo& modelInfo) {
  // The file has one flag for both kinds of partial-order reduction.
  Reductions reductions = modelInfo.reductions;
  reductions.partialOrder = reductions.partialOrder || reductions.deferredLoss;
  return {.reductions = reductions,
          .bound = modelInfo.bound,
          .wordCount = static_cast<std::uint32_t>(modelInfo.wordCount),
          .variables = modelInfo.stateVariables};
}

/// The position of a breadth-first search.
struct BfsProgress {
  std::uint64_t stateCount = 0;
  /// The index of the first state of each level, and the end of the last level. States after that belong to the next.
  std::vector<std::uint64_t> levelOffsets;
  /// The unexpanded part of the last level.
  std::vector<IndexRange> frontier;
  /// Whether any rank has expanded a part of the last level.
  bool isLevelBegun = false;
  /// States from other ranks that are not yet in the visited set.
  std::string receiveBuffer;
};

/// Depends on how one compilation numbers its labels, findings and state flags.
struct SavedStatistics {
  std::vector<SccCandidate> sccCandidates;
  SearchStatistics search;
};

struct SavedProgress {
  BfsProgress bfs;
  SavedStatistics statistics;
  /// Whether another compiler saved the states.
  bool isConverted = false;
};

/// The body of a `Progress` record. It has only the level offsets and SCC candidates added since the previous one.
struct ProgressRecord {
  StateSchema schema;
  BfsProgress bfs;
  /// Of the expanded states.
  std::uint64_t transitionCount = 0;
  /// An encoded `SavedStatistics`.
  std::string statistics;
};

/// An unfinished search that another compiler has saved.
struct ForeignSearch {
  StateSchema schema;
  BfsProgress bfs;
  std::uint64_t transitionCount = 0;
  /// Reads at least one state and at most one batch from the start of a range, and returns the number of states.
  /// Throws `CorruptDataError`.
  std::function<std::size_t(IndexRange, const StateColumns&)> readStates;
};

}  // namespace protoreach
