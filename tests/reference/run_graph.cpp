#include "tests/reference/run_graph.h"

#include <algorithm>
#include <utility>

namespace protoreach::reference {
namespace {

bool matchesEvent(const EventAtom& atom, const EventOccurrence& occurrence) {
  const auto matchesField = [](const std::optional<Value>& expected, const Value& actual) {
    return !expected || *expected == actual;
  };
  return atom.event == occurrence.event && std::ranges::equal(atom.arguments, occurrence.fields, matchesField);
}

std::size_t internRequirement(RunGraph& graph, const std::string& key, model::Fairness fairness) {
  const auto [entry, isNew] = graph.requirementIndices.try_emplace(key, graph.requirements.size());
  if (isNew) graph.requirements.push_back(fairness);
  return entry->second;
}

std::string serializeQueuedEntry(const QueuedEntry& queued) {
  return " entry " + std::to_string(queued.queue) + ' ' + serializeEntry(queued.entry);
}

void addInstanceRequirements(const System& system, RunGraph& graph, RunEdge& edge) {
  for (const Participant& participant : edge.step.participants) {
    const model::Machine& machine = system.getMachine(participant.actor);
    if (machine.fairness == model::Fairness::None) continue;
    std::string key = "instance " + std::to_string(participant.actor);
    edge.requirements.push_back(internRequirement(graph, key, model::Fairness::Weak));
    key += participant.transition == nullptr
               ? " ignore"
               : " transition " + std::to_string(participant.transition - machine.transitions.data());
    key += " for " + serializeValues(participant.choices);
    if (edge.step.entry && &participant == &edge.step.participants.back())
      key += serializeQueuedEntry(*edge.step.entry);
    edge.requirements.push_back(internRequirement(graph, key, machine.fairness));
  }
}

}  // namespace

RunGraph makeRunGraph(const System& system, std::size_t initialCount) {
  RunGraph graph{.initialCount = initialCount};
  graph.formulas = instantiateFormulas(system, graph.stateAtoms);
  return graph;
}

void addRunEdge(const System& system, const Step& step, RunGraph& graph) {
  RunEdge& edge = graph.nodes.back().edges.emplace_back(step);
  if (step.regular) addInstanceRequirements(system, graph, edge);
  if (step.tick) edge.requirements.push_back(internRequirement(graph, "tick", model::Fairness::Strong));
  if (step.entry && system.getMachine(system.queues[step.entry->queue].receiver).fairness != model::Fairness::None) {
    (step.fault ? edge.faultedEntry : edge.consumedEntry) =
        internRequirement(graph, serializeQueuedEntry(*step.entry), model::Fairness::Strong);
  }
}

Valuation evaluateAtoms(const FormulaInstance& formula, const RunNode& node, const Step& step) {
  Valuation valuation;
  for (const Atom& atom : formula.atoms) {
    if (const auto* event = std::get_if<EventAtom>(&atom)) {
      valuation.push_back(
          std::ranges::any_of(step.events, [&](const EventOccurrence& item) { return matchesEvent(*event, item); }));
    } else {
      valuation.push_back(std::holds_alternative<TickAtom>(atom) ? step.tick
                                                                 : node.stateAtoms[std::get<std::size_t>(atom)]);
    }
  }
  return valuation;
}

RunGraph restrictToLasso(const RunGraph& graph, const Lasso& lasso) {
  RunGraph restricted{.initialCount = graph.initialCount, .requirements = graph.requirements};
  // Pairs of a node of `graph` and the index of the next step.
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> pairIndices;
  const auto internPair = [&](std::size_t node, std::size_t index) {
    const auto [entry, isNew] = pairIndices.try_emplace({node, index}, pairs.size());
    if (isNew) pairs.emplace_back(node, index);
    return entry->second;
  };
  const std::size_t length = lasso.stemLength + lasso.cycleLength;
  for (std::size_t node = 0; node < graph.initialCount; ++node) internPair(node, 0);
  while (restricted.nodes.size() < pairs.size()) {
    const auto [source, index] = pairs[restricted.nodes.size()];
    RunNode& node = restricted.nodes.emplace_back(graph.nodes[source]);
    node.allowsStaying = index == length;
    for (RunEdge& edge : node.edges) {
      if (edge.target && index < length && lasso.matchesStep(index, edge.step)) {
        edge.target =
            internPair(*edge.target, index + 1 == length && lasso.cycleLength > 0 ? lasso.stemLength : index + 1);
      } else {
        edge.target.reset();
      }
    }
  }
  return restricted;
}

std::size_t getReplayableLength(const RunGraph& graph, const Lasso& lasso) {
  std::set<std::size_t> nodes;
  for (std::size_t node = 0; node < graph.initialCount; ++node) nodes.insert(node);
  const std::size_t length = lasso.stemLength + lasso.cycleLength;
  for (std::size_t index = 0; index < length; ++index) {
    bool hasMatch = false;
    for (const std::size_t node : std::exchange(nodes, {})) {
      for (const RunEdge& edge : graph.nodes[node].edges) {
        if (!lasso.matchesStep(index, edge.step)) continue;
        hasMatch = true;
        if (edge.target) nodes.insert(*edge.target);
      }
    }
    if (!hasMatch) return index;
  }
  return length;
}

}  // namespace protoreach::reference
