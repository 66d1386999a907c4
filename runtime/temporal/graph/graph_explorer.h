#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/temporal/graph/batch_expander.h"
#include "runtime/temporal/graph/canonicalization.h"

namespace protoreach::temporal {

/// Builds a `StateGraph` by a parallel, level-synchronous breadth-first search. The ids depend on the timing of the
/// threads, but the states and edges of each level do not. Its functions throw `SearchCancelled`.
class GraphExplorer {
 public:
  struct Environment {
    /// For `hasSafetyViolation`.
    CheckSet checks;
    ThreadPool* threadPool = nullptr;
    CancellationToken* cancellation = nullptr;
  };

  /// `createSelector` may be null.
  GraphExplorer(CompiledModel& model, std::span<const State> roots, Environment environment,
                Canonicalization canonicalization, SelectorFactory createSelector);

  [[nodiscard]] const StateGraph& getGraph() const { return graph_; }
  /// The id of each root.
  [[nodiscard]] std::span<const Id> getRoots() const { return roots_; }
  [[nodiscard]] std::uint64_t getExpandedStateCount() const { return expandedStateCount_; }
  [[nodiscard]] bool isExhausted() const { return level_.size() == 0; }

  void expandLevel();
  void setExpectedStateCount(std::uint64_t stateCount) { graph_.getIndex().setExpectedStateCount(stateCount); }

  /// For each of `ModelInfo::findings`, whether generated code reported it.
  [[nodiscard]] std::vector<bool> collectFindingHits() const;
  [[nodiscard]] bool hasFinding(FindingKind kind) const;
  /// Whether a queue needs more slots than the model was compiled with, which makes the graph unusable.
  [[nodiscard]] bool hasExceededCapacity() const;
  [[nodiscard]] bool hasSafetyViolation() const;

 private:
  [[nodiscard]] BatchExpander& getExpander(unsigned workerIndex);
  /// Expands the first `chunkCount` of `chunks_`, and appends them to the graph.
  void expandChunks(std::size_t chunkCount);
  void releaseBlocks();

  CompiledModel* model_;
  Environment environment_;
  Canonicalization canonicalization_;
  SelectorFactory createSelector_;
  StateGraph graph_;
  std::vector<Id> roots_;
  /// By worker; null until its first use.
  std::vector<std::unique_ptr<BatchExpander>> expanders_;
  std::vector<GraphChunk> chunks_;
  /// The indexes of the findings of the kind `CapacityExceeded`.
  std::vector<Id> capacityFindings_;
  /// The next level to expand.
  IdRange level_;
  std::uint64_t depth_ = 0;
  std::uint64_t expandedStateCount_ = 0;
};

}  // namespace protoreach::temporal
