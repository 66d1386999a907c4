#include "runtime/temporal/product/product_graph.h"

#include <algorithm>
#include <bit>

namespace protoreach::temporal {
namespace {

bool anyGuardAccepts(std::span<const Cube> guards, Letter letter) {
  return std::ranges::any_of(guards, [letter](Cube guard) { return guard.accepts(letter); });
}

}  // namespace

ProductGraph::ProductGraph(const StateGraph& graph, const Automaton& automaton, std::optional<Id> failureAtom)
    : graph_(&graph),
      automaton_(&automaton),
      failureAtom_(failureAtom && graph.hasSeenAtom(*failureAtom) ? failureAtom : std::nullopt),
      edges_(graph.getEdges()),
      idBits_(static_cast<unsigned>(std::bit_width(graph.getExpandedEnd() | 63U))),
      eventLetters_(graph.getStepClasses().size()) {
  for (std::size_t letterBit = 0; letterBit < automaton.atoms.size(); ++letterBit) {
    const auto [isEvent, atom] = automaton.atoms[letterBit];
    if (!isEvent) {
      stateAtoms_.push_back({atom / 8, static_cast<std::uint8_t>(atom % 8), static_cast<std::uint8_t>(letterBit)});
      continue;
    }
    hasEventAtoms_ = true;
    for (std::size_t id = 0; id < eventLetters_.size(); ++id) {
      if (std::ranges::binary_search(graph.getStepClasses()[id].events, atom))
        eventLetters_[id] |= Letter{1} << letterBit;
    }
  }
}

std::span<const ProductGraph::Move> ProductGraph::computeMoves(Id automatonState, Letter letter) {
  const auto [found, isNew] = moves_.try_emplace({automatonState, letter});
  if (!isNew) return found->second;
  std::map<Id, std::uint64_t> marksByTarget;
  for (const Automaton::Transition& transition : automaton_->states[automatonState].transitions) {
    if (transition.guard.accepts(letter)) marksByTarget[transition.target] |= transition.marks;
  }
  std::uint64_t recurrenceMarks = 0;
  for (const auto& [guards, mark] : automaton_->recurrences)
    recurrenceMarks |= anyGuardAccepts(guards, letter) ? mark : 0;
  for (const auto& [target, marks] : marksByTarget) found->second.push_back({target, marks | recurrenceMarks});
  return found->second;
}

bool ProductGraph::acceptsRepetition(ProductNode node) const {
  const Letter letter = getStateLetter(node.state);
  const auto acceptsLetter = [letter](const Automaton::Recurrence& recurrence) {
    return anyGuardAccepts(recurrence.guards, letter);
  };
  return !isFailing(node.state) && anyGuardAccepts(automaton_->states[node.automatonState].stutterGuards, letter) &&
         std::ranges::all_of(automaton_->recurrences, acceptsLetter);
}

}  // namespace protoreach::temporal
