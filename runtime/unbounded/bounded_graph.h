#pragma once

#include <vector>

#include "runtime/graph/coverage_collector.h"
#include "runtime/graph/csr_graph.h"
#include "runtime/unbounded/budget.h"
#include "runtime/unbounded/queue_access.h"

namespace protoreach {

/// The k-bounded reachability graph: the states that are reachable with at most k = `queueBound` entries in each queue
/// without a capacity, and their steps. The compiled queues have more slots than k, so the targets of the steps that
/// exceed k are known too.
struct BoundedGraph {
  /// Explores breadth-first until the graph is complete, a violation is found or `budget` is exhausted.
  BoundedGraph(CompiledModel& compiled, std::uint32_t maxQueueLength, CheckSet checks, Budget& budget);

  /// Returns the path from `start` to its descendant `state` in the breadth-first tree.
  [[nodiscard]] Trace getPath(Id start, Id state) const;
  /// Returns a shortest path from an initial state to `state`.
  [[nodiscard]] Trace getPathFromRoot(Id state) const;
  [[nodiscard]] bool isInitial(Id state) const { return state < model->getModelInfo().initialStates.size(); }
  /// Returns the statistics that a search of these states would report.
  [[nodiscard]] SearchResult makeSearchResult() const;

  CompiledModel* model;
  std::uint32_t queueBound;
  StateInterner states;
  /// Sorted by `from`.
  std::vector<Edge> edges;
  /// The parent edge in the breadth-first tree, for each state that is not initial.
  std::vector<Edge> parentEdges;
  CsrGraph regularGraph;
  /// The steps that exceed `queueBound`, sorted by `from`. Their `to` is an id in `exitStates`.
  std::vector<Edge> exits;
  StateInterner exitStates;

  CoverageCollector coverage;
  /// The union of the state flags that `KernelKind::Successors` sets, over all states.
  std::vector<std::uint64_t> flags;
  /// Whether all states were expanded.
  bool isComplete = false;
  /// Whether a step fails, or a state violates an enabled check.
  bool hasViolation = false;
  /// Whether a step's successor is unknown, because a compiled queue is full or an integer overflows.
  bool hasUnknownSuccessors = false;

 private:
  void recordBatch(ExplicitGraphBuilder& builder, CheckSet checks);
};

}  // namespace protoreach
