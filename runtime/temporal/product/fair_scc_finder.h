#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/temporal/product/cancellation_counter.h"
#include "runtime/temporal/product/fairness_table.h"
#include "runtime/temporal/product/reachable_set.h"

namespace protoreach::temporal {

/// Finds the *fair components* of a product: the maximal strongly connected subgraphs that have every acceptance mark
/// and meet every fairness condition. A node lies on a fair accepting cycle exactly if it is in one.
class FairSccFinder {
 public:
  /// Runs the search. Throws `SearchCancelled`.
  FairSccFinder(ProductGraph& product, const ReachableSet& reachable, FairnessTable& fairness, CutMode mode,
                CancellationToken& cancellation);

  [[nodiscard]] Id getComponentCount() const { return componentCount_; }
  /// Returns the 0-based index of the fair component that contains `node`.
  [[nodiscard]] std::optional<Id> findComponent(ProductNode node) const;
  /// Whether `edge` belongs to the fair component of its `source`.
  [[nodiscard]] bool containsEdge(ProductNode source, const ProductEdge& edge) const;
  /// Calls `visit(state)` for the state of each node of a fair component.
  void forEachFairState(const auto& visit) const {
    if (componentCount_ > 0) forEachSlot(fair_, [&](Slot slot) { visit(getNode(slot).state); });
  }

 private:
  /// Numbers the nodes whose automaton states are in `planeStates_`.
  using Slot = std::uint32_t;
  static constexpr Id noPlane = ~Id{0};

  /// A node on the path of the depth-first search, with the number of its steps that are finished.
  struct Frame {
    Slot slot = 0;
    std::uint32_t finishedCount = 0;
  };

  [[nodiscard]] Slot getSlot(ProductNode node) const { return planes_[node.automatonState] << idBits_ | node.state; }
  [[nodiscard]] ProductNode getNode(Slot slot) const {
    return {slot & ((Slot{1} << idBits_) - 1), planeStates_[slot >> idBits_]};
  }
  void forEachSlot(const BitArray& slots, const auto& visit) const {
    for (std::uint64_t plane = 0; plane < planeStates_.size(); ++plane) {
      slots.forEachBit(plane << idBits_, (plane << idBits_) + stateEnd_,
                       [&](std::uint64_t slot) { visit(static_cast<Slot>(slot)); });
    }
  }
  [[nodiscard]] std::uint64_t getEdgeBit(ProductNode source, const ProductEdge& edge) const {
    return edge.index * planeStates_.size() + planes_[source.automatonState];
  }
  /// Whether `edge` stays in an accepting component of the automaton, and no refinement has removed it.
  [[nodiscard]] bool isUsable(ProductNode source, const ProductEdge& edge) const {
    return automatonSccs_[edge.target.automatonState] == automatonSccs_[source.automatonState] &&
           !(removedEdges_.isAllocated() && removedEdges_.test(getEdgeBit(source, edge)));
  }
  /// Whether `edge` is usable and leads to a candidate.
  [[nodiscard]] bool isCandidateEdge(ProductNode source, const ProductEdge& edge) const {
    return isUsable(source, edge) && candidates_.test(getSlot(edge.target));
  }
  [[nodiscard]] std::uint32_t* getPositions() const { return reinterpret_cast<std::uint32_t*>(positions_.data()); }
  [[nodiscard]] Slot* getStack() const { return reinterpret_cast<Slot*>(stack_.data()); }

  [[nodiscard]] bool hasCandidateEdge(ProductNode node);
  /// Removes candidates without a successor among them, for as long as that is productive. Returns how many remain.
  std::uint64_t trimCandidates();
  void searchComponents(Slot root);
  void finishComponent(std::span<const Slot> component);
  /// Fills `tally_`, and returns the union of the marks unless `component` has no edge.
  [[nodiscard]] std::optional<std::uint64_t> tallyComponent(std::span<const Slot> component);
  /// Removes the nodes and the edges that enable a strong condition which `component` never takes. The other nodes
  /// become candidates of the next round.
  void refineComponent(std::span<const Slot> component);
  /// Calls `visit(node, row)` for each node of `component`, with its state loaded as `row` of the fairness table.
  void forEachLoadedNode(std::span<const Slot> component, const auto& visit);

  ProductGraph* product_;
  const StateGraph* graph_;
  FairnessTable* fairness_;
  CutMode mode_;
  CancellationCounter counter_;
  FairnessTally tally_;
  unsigned idBits_;
  Id stateEnd_;
  /// The reachable automaton states in accepting components, and the inverse mapping.
  std::vector<Id> planeStates_;
  std::vector<Id> planes_;
  /// By automaton state: its accepting component, or `noPlane`.
  std::vector<Id> automatonSccs_;

  // These three are indexed by slot.
  BitArray candidates_;
  BitArray nextCandidates_;
  BitArray fair_;
  bool hasNextCandidates_ = false;
  /// Indexed by `getEdgeBit`; allocated on demand.
  BitArray removedEdges_;
  /// By slot. For a candidate, 0 if it is unvisited, and otherwise its 1-based position on `stack_`. For a node of a
  /// fair component, the index of that.
  MappedBuffer positions_;
  MappedBuffer stack_;
  MappedBuffer frames_;
  /// The positions on `stack_` at which the open components start.
  MappedBuffer boundaries_;
  Id componentCount_ = 0;
};

}  // namespace protoreach::temporal
