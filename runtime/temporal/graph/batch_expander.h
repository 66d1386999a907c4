#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/reduction/canonical/canonicalizer.h"
#include "runtime/temporal/graph/state_graph.h"

namespace protoreach::temporal {

/// Restricts a graph to some of the successors of each state. Each thread has its own.
class SuccessorSelector {
 public:
  SuccessorSelector() = default;
  SuccessorSelector(const SuccessorSelector&) = delete;
  SuccessorSelector& operator=(const SuccessorSelector&) = delete;
  virtual ~SuccessorSelector() = default;

  /// Sets `isSelected` to 0 or 1 for each successor of the expanded `batch`, as a function of its source state alone.
  virtual void selectSuccessors(Batch& batch, std::span<std::uint8_t> isSelected) = 0;
  /// Whether a state keeps all of its successors if a selected one is not in the next level. Every cycle then has such
  /// a state.
  [[nodiscard]] virtual bool needsCycleProviso() const = 0;
};

using SelectorFactory = std::function<std::unique_ptr<SuccessorSelector>()>;

/// Turns batches of states into `GraphChunk`s, and interns their successors. Each thread has its own.
class BatchExpander {
 public:
  /// `selector` may be null.
  BatchExpander(CompiledModel& model, StateGraph& graph, CheckSet checks, Canonicalizer canonicalizer,
                std::unique_ptr<SuccessorSelector> selector);

  /// Fills in the rest of `chunk` from its `states`, which belong to the level that ends at `levelEnd`. Returns false
  /// if the state index is full.
  [[nodiscard]] bool expandChunk(GraphChunk& chunk, Id levelEnd, Id blockSize);
  /// Interns the representative of `state`. Returns 0 if the state index is full.
  [[nodiscard]] Id internState(const State& state);
  void releaseBlock() { graph_->getIndex().releaseBlock(block_); }

  /// For each of `ModelInfo::findings`, whether generated code reported it.
  [[nodiscard]] const std::vector<bool>& getFindingHits() const { return findingHit_; }
  /// Whether a state or a step violates one of the checks.
  [[nodiscard]] bool hasSafetyViolation() const { return hasSafetyViolation_; }

 private:
  struct AbortedStep {
    std::size_t row = 0;
    Id stepClass = 0;
  };

  [[nodiscard]] bool internSuccessors(std::span<const Key> sourceKeys, Id levelEnd, Id blockSize);
  /// Interns the successors whose element of `isSelected_` equals `mark`.
  [[nodiscard]] bool internMarkedSuccessors(std::uint8_t mark, Id blockSize);
  /// Returns for each state whether a regular step is cut.
  std::array<bool, batchSize> collectAbortedSteps();
  void writeEdges(GraphChunk& chunk);
  void writeAtoms(GraphChunk& chunk, const std::array<bool, batchSize>& hasRegularCut) const;
  [[nodiscard]] Id getConditionalClass(OutputTag tag);
  [[nodiscard]] Id internCandidateClass();

  const ModelInfo* modelInfo_;
  StateGraph* graph_;
  CheckSet checks_;
  Canonicalizer canonicalizer_;
  std::unique_ptr<SuccessorSelector> selector_;
  Batch batch_;
  TreeCompressor::Scratch scratch_;
  IdRange block_;
  // These are indexed by successor.
  std::vector<Key> keys_;
  std::vector<Id> targets_;
  std::vector<std::uint8_t> isSelected_;
  // The marked successors alone.
  std::vector<Key> markedKeys_;
  std::vector<Id> markedTargets_;
  /// The regular steps of the batch that abort.
  std::vector<AbortedStep> abortedSteps_;
  /// By label: whether it has an event with a condition, and the classes that this thread has met.
  std::vector<std::uint8_t> hasConditionalEvents_;
  std::vector<std::vector<std::pair<StepClass, Id>>> knownClasses_;
  StepClass candidateClass_;
  std::vector<bool> findingHit_;
  bool hasSafetyViolation_ = false;
};

}  // namespace protoreach::temporal
