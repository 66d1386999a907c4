#include "tests/reference/sccs.h"

#include <algorithm>

namespace protoreach::reference {
namespace {

/// Tarjan's algorithm for strongly connected components (SCCs). It is iterative, since a path can be as long as the
/// graph.
class SccFinder {
 public:
  explicit SccFinder(const AdjacencyLists& graph) : graph_(graph), nodeStates_(graph.size()) {}

  std::vector<Scc> find() && {
    for (std::size_t root = 0; root < graph_.size(); ++root) {
      if (nodeStates_[root].preorderIndex == 0) pushNode(root);
      while (!dfsStack_.empty()) advance();
    }
    return std::move(components_);
  }

 private:
  struct NodeState {
    std::size_t preorderIndex = 0;
    std::size_t lowLink = 0;
    std::size_t nextEdge = 0;
    bool isOnStack = false;
  };

  void pushNode(std::size_t node) {
    ++visitedCount_;
    nodeStates_[node] = {.preorderIndex = visitedCount_, .lowLink = visitedCount_, .isOnStack = true};
    dfsStack_.push_back(node);
    sccStack_.push_back(node);
  }

  void advance() {
    const std::size_t node = dfsStack_.back();
    NodeState& nodeState = nodeStates_[node];
    if (nodeState.nextEdge < graph_[node].size()) {
      const std::size_t next = graph_[node][nodeState.nextEdge];
      if (nodeStates_[next].preorderIndex == 0) {
        pushNode(next);
        return;
      }
      if (nodeStates_[next].isOnStack) nodeState.lowLink = std::min(nodeState.lowLink, nodeStates_[next].lowLink);
      ++nodeState.nextEdge;
      return;
    }
    dfsStack_.pop_back();
    if (nodeState.lowLink != nodeState.preorderIndex) return;
    Scc& component = components_.emplace_back();
    while (nodeState.isOnStack) {
      component.push_back(sccStack_.back());
      nodeStates_[sccStack_.back()].isOnStack = false;
      sccStack_.pop_back();
    }
  }

  const AdjacencyLists& graph_;
  std::vector<NodeState> nodeStates_;
  std::vector<std::size_t> dfsStack_;
  std::vector<std::size_t> sccStack_;
  std::vector<Scc> components_;
  std::size_t visitedCount_ = 0;
};

}  // namespace

std::vector<Scc> findSccs(const AdjacencyLists& graph) { return SccFinder(graph).find(); }

}  // namespace protoreach::reference
