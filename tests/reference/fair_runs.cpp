#include "tests/reference/fair_runs.h"

#include <algorithm>
#include <map>
#include <set>

#include "tests/reference/sccs.h"

namespace protoreach::reference {
namespace {

/// Searches the product of a state graph and a tableau for a fair, accepting cycle.
class FairCycleSearch {
 public:
  FairCycleSearch(const RunGraph& graph, const FormulaInstance& formula, CutSteps cutSteps)
      : graph_(graph), formula_(formula), cutSteps_(cutSteps), tableau_(formula.negation) {}

  bool run() && {
    for (std::size_t node = 0; node < graph_.initialCount; ++node) internNode({node, Tableau::initialState, false});
    for (std::size_t index = 0; index < nodes_.size(); ++index) expandNode(index);
    return hasFairCycle(edges_);
  }

 private:
  struct ProductNode {
    std::size_t node = 0;
    std::size_t tableauState = 0;
    /// Whether the run has begun to stay for ever.
    bool isStaying = false;

    auto operator<=>(const ProductNode&) const = default;
  };

  struct ProductEdge {
    std::size_t source = 0;
    std::size_t target = 0;
    const RunEdge* edge = nullptr;
    const Tableau::NodeSet* postponed = nullptr;
  };
  using Edges = std::vector<ProductEdge>;

  [[nodiscard]] bool isEnabledRegular(const RunEdge& edge) const {
    return edge.step.regular && (cutSteps_ == CutSteps::Enabled || edge.step.outcome != Outcome::Cut);
  }

  std::size_t internNode(const ProductNode& node) {
    const auto [entry, isNew] = nodeIndices_.try_emplace(node, nodes_.size());
    if (isNew) nodes_.push_back(node);
    return entry->second;
  }

  void expandNode(std::size_t index) {
    const ProductNode source = nodes_[index];
    const RunNode& node = graph_.nodes[source.node];
    const auto hasFailed = [&](const Atom& atom) {
      return std::holds_alternative<std::size_t>(atom) && node.failedAtoms.contains(std::get<std::size_t>(atom));
    };
    if (std::ranges::any_of(formula_.atoms, hasFailed)) return;
    const auto followEdge = [&](const RunEdge& edge, std::size_t targetNode) {
      for (const Tableau::Transition& transition :
           tableau_.getTransitions(source.tableauState, evaluateAtoms(formula_, node, edge.step))) {
        const std::size_t target = internNode({targetNode, transition.target, &edge == &stayEdge_});
        // An idle tick counts towards a deadline, but is no step, so it is no part of a cycle.
        if (&edge != &idleTickEdge_) edges_.push_back({index, target, &edge, &transition.postponed});
      }
    };
    if (node.allowsStaying &&
        std::ranges::none_of(node.edges, [&](const RunEdge& edge) { return isEnabledRegular(edge); }))
      followEdge(stayEdge_, source.node);
    if (source.isStaying) return;
    if (node.hasIdleTick && formula_.property->deadline) followEdge(idleTickEdge_, source.node);
    for (const RunEdge& edge : node.edges) {
      if (edge.target) followEdge(edge, *edge.target);
    }
  }

  /// Returns the edges inside each SCC of the graph that `edges` form.
  static std::vector<Edges> splitIntoSccs(const Edges& edges) {
    std::map<std::size_t, std::size_t> denseIndices;
    for (const ProductEdge& edge : edges) {
      for (const std::size_t node : {edge.source, edge.target}) denseIndices.try_emplace(node, denseIndices.size());
    }
    AdjacencyLists successors(denseIndices.size());
    for (const ProductEdge& edge : edges) successors[denseIndices[edge.source]].push_back(denseIndices[edge.target]);
    const std::vector<Scc> sccs = findSccs(successors);
    std::vector<std::size_t> sccIndices(successors.size());
    for (std::size_t index = 0; index < sccs.size(); ++index) {
      for (const std::size_t node : sccs[index]) sccIndices[node] = index;
    }
    std::vector<Edges> components(sccs.size());
    for (const ProductEdge& edge : edges) {
      const std::size_t index = sccIndices[denseIndices[edge.source]];
      if (index == sccIndices[denseIndices[edge.target]]) components[index].push_back(edge);
    }
    std::erase_if(components, [](const Edges& component) { return component.empty(); });
    return components;
  }

  [[nodiscard]] bool hasFairCycle(const Edges& edges) const {
    return std::ranges::any_of(splitIntoSccs(edges), [&](const Edges& scc) { return hasFairCycleInScc(scc); });
  }

  /// Returns the requirements that are enabled in the source of `productEdge` and are not in `taken`.
  [[nodiscard]] std::set<std::size_t> getUnmetRequirements(const ProductEdge& productEdge,
                                                           const std::set<std::size_t>& taken) const {
    std::set<std::size_t> unmet;
    for (const RunEdge& edge : graph_.nodes[nodes_[productEdge.source].node].edges) {
      if (isEnabledRegular(edge)) unmet.insert_range(edge.requirements);
    }
    if (productEdge.edge->faultedEntry) unmet.insert(*productEdge.edge->faultedEntry);
    std::erase_if(unmet, [&](std::size_t requirement) {
      return taken.contains(requirement) || graph_.requirements[requirement] == model::Fairness::None;
    });
    return unmet;
  }

  /// Tries the cycle through all edges of `scc`. If only strong fairness excludes it, a smaller cycle may be fair.
  [[nodiscard]] bool hasFairCycleInScc(const Edges& scc) const {
    Tableau::NodeSet alwaysPostponed = *scc.front().postponed;
    for (const ProductEdge& edge : scc)
      std::erase_if(alwaysPostponed, [&](std::size_t node) { return !edge.postponed->contains(node); });
    if (!alwaysPostponed.empty()) return false;

    std::set<std::size_t> taken;
    for (const ProductEdge& edge : scc) {
      taken.insert_range(edge.edge->requirements);
      if (edge.edge->consumedEntry) taken.insert(*edge.edge->consumedEntry);
    }
    const auto isStrong = [&](std::size_t requirement) {
      return graph_.requirements[requirement] == model::Fairness::Strong;
    };
    std::set<std::size_t> alwaysUnmet = getUnmetRequirements(scc.front(), taken);
    Edges remaining;
    for (const ProductEdge& edge : scc) {
      const std::set<std::size_t> unmet = getUnmetRequirements(edge, taken);
      std::erase_if(alwaysUnmet, [&](std::size_t requirement) { return !unmet.contains(requirement); });
      if (std::ranges::none_of(unmet, isStrong)) remaining.push_back(edge);
    }
    return alwaysUnmet.empty() && (remaining.size() == scc.size() || hasFairCycle(remaining));
  }

  const RunGraph& graph_;
  const FormulaInstance& formula_;
  CutSteps cutSteps_;
  Tableau tableau_;
  RunEdge stayEdge_;
  RunEdge idleTickEdge_{.step = {.tick = true}};
  std::vector<ProductNode> nodes_;
  std::map<ProductNode, std::size_t> nodeIndices_;
  Edges edges_;
};

}  // namespace

bool hasFairViolation(const RunGraph& graph, const FormulaInstance& formula, CutSteps cutSteps) {
  return FairCycleSearch(graph, formula, cutSteps).run();
}

}  // namespace protoreach::reference
