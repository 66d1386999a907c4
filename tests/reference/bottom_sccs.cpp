#include "tests/reference/bottom_sccs.h"

#include <algorithm>

namespace protoreach::reference {
namespace {

bool isBottom(const Graph& graph, const Scc& component) {
  const std::set<std::size_t> members(component.begin(), component.end());
  return std::ranges::all_of(component, [&](std::size_t node) {
    return !graph[node].hasErrorOrOverflow &&
           std::ranges::all_of(graph[node].successors, [&](std::size_t next) { return members.contains(next); });
  });
}

template <class Item>
std::set<Item> computeUnion(const Graph& graph, const Scc& scc, std::set<Item> Node::* member) {
  std::set<Item> items;
  for (const std::size_t node : scc) items.insert((graph[node].*member).begin(), (graph[node].*member).end());
  return items;
}

template <class Item>
std::set<Item> computeIntersection(const Graph& graph, const Scc& scc, std::set<Item> Node::* member) {
  std::set<Item> items = graph[scc.front()].*member;
  for (const std::size_t node : scc) {
    std::erase_if(items, [&](const Item& item) { return !(graph[node].*member).contains(item); });
  }
  return items;
}

}  // namespace

std::vector<Scc> findBottomSccs(const Graph& graph) {
  AdjacencyLists successors;
  successors.reserve(graph.size());
  for (const Node& node : graph) successors.push_back(node.successors);
  std::vector<Scc> sccs = findSccs(successors);
  std::erase_if(sccs, [&](const Scc& component) { return !isBottom(graph, component); });
  return sccs;
}

std::set<std::string> findLivenessViolations(const System& system, const Graph& graph, const Scc& scc) {
  const bool hasSteps = !graph[scc.front()].successors.empty();
  const auto activeActors = computeUnion(graph, scc, &Node::activeActors);
  const auto finalActors = computeUnion(graph, scc, &Node::finalActors);
  std::set<std::string> kinds;
  for (std::size_t actor = 0; actor < system.actors.size(); ++actor) {
    if (finalActors.contains(actor)) continue;
    const model::Machine& machine = system.getMachine(actor);
    if (machine.service) {
      if (!activeActors.contains(actor)) kinds.insert("service-stall");
    } else if (activeActors.contains(actor)) {
      if (std::ranges::any_of(machine.states, &model::State::final)) kinds.insert("livelock");
    } else if (hasSteps) {
      kinds.insert("partial-deadlock");
    }
  }
  const auto consumed = computeUnion(graph, scc, &Node::consumed);
  if (hasSteps && !std::ranges::includes(consumed, computeIntersection(graph, scc, &Node::queuedMessages))) {
    kinds.insert("unread-message");
  }
  if (!computeIntersection(graph, scc, &Node::unsatisfiedProgress).empty()) kinds.insert("progress");
  if (std::ranges::all_of(scc, [&](std::size_t node) { return graph[node].isTickPrevented; })) kinds.insert("timelock");
  return kinds;
}

}  // namespace protoreach::reference
