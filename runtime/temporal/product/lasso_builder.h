#pragma once

#include <deque>
#include <span>
#include <vector>

#include "runtime/temporal/product/fair_scc_finder.h"

namespace protoreach::temporal {

struct ProductPath {
  /// An index into the roots of the search.
  std::size_t root = 0;
  std::vector<ProductEdge> edges;
  ProductNode end;
};

/// Finds paths by breadth-first searches that visit edges in the order of their labels, so that no result depends on
/// the state ids. Its functions throw `SearchCancelled`.
class LassoBuilder {
 public:
  LassoBuilder(ProductGraph& product, const FairSccFinder& components, FairnessTable& fairness, CutMode mode,
               CancellationToken& cancellation);

  /// Returns a shortest path to a node that accepts staying or is in a fair component. There must be one.
  [[nodiscard]] ProductPath findStem(std::span<const ProductNode> roots);
  /// Returns a shortest path to a node that accepts staying. There must be one.
  [[nodiscard]] ProductPath findPathToStaying(std::span<const ProductNode> roots);
  /// Returns a shortest path to `target`, which must be reachable.
  [[nodiscard]] ProductPath findPathTo(std::span<const ProductNode> roots, ProductNode target);
  /// Returns the nearest node of each fair component, nearest first.
  [[nodiscard]] std::vector<ProductNode> findComponentEntries(std::span<const ProductNode> roots);
  /// Returns a fair accepting cycle through `start`, a node of a fair component. It extends a path by the nearest node
  /// or edge that meets an open condition, and so need not be shortest.
  [[nodiscard]] std::vector<ProductEdge> findCycle(ProductNode start);

 private:
  struct Visit {
    ProductNode node;
    /// An index into `queue_`; for a root, that of the visit itself.
    std::uint32_t parent = 0;
  };

  /// The search ends at the first node or edge that is a goal. It calls `isGoalNode` before it tests the node's edges.
  [[nodiscard]] ProductPath findPath(std::span<const ProductNode> roots, bool staysInComponent, const auto& isGoalNode,
                                     const auto& isGoalEdge);
  [[nodiscard]] std::span<const ProductEdge> getSortedEdges(ProductNode node, bool staysInComponent);
  [[nodiscard]] ProductPath tracePath(std::span<const ProductNode> roots, std::size_t visit, bool staysInComponent);
  /// Returns a shortest path from `source` to a node or an edge that meets something which `tally` or `marks` lack.
  [[nodiscard]] ProductPath findProgress(ProductNode source, const FairnessTally& tally, std::uint64_t marks);
  void loadNode(ProductNode node) { fairness_->loadStates(*graph_, {&node.state, 1}); }
  [[nodiscard]] Id getLabel(const ProductEdge& edge) const { return graph_->getStepClasses()[edge.stepClass].label; }

  ProductGraph* product_;
  const StateGraph* graph_;
  const FairSccFinder* components_;
  FairnessTable* fairness_;
  CutMode mode_;
  CancellationCounter counter_;
  /// The nodes in `queue_`, by `ProductGraph::getNumber`.
  BitArray visited_;
  std::deque<Visit> queue_;
  std::vector<ProductEdge> sortedEdges_;
};

}  // namespace protoreach::temporal
