#include "runtime/temporal/antecedents.h"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/temporal/product/cancellation_counter.h"

namespace protoreach::temporal {
namespace {

/// `formula` has no temporal operator.
bool evaluateAtPosition(const Formula& formula, const StateGraph& graph, Id state, std::span<const Id> events) {
  const auto isTrue = [&](const Formula& operand) { return evaluateAtPosition(operand, graph, state, events); };
  switch (formula.kind) {
    case FormulaKind::State: return graph.hasAtom(state, formula.atom);
    case FormulaKind::Event: return std::ranges::contains(events, formula.atom);
    case FormulaKind::Not: return !isTrue(formula.operands[0]);
    case FormulaKind::And: return std::ranges::all_of(formula.operands, isTrue);
    case FormulaKind::Or: return std::ranges::any_of(formula.operands, isTrue);
    case FormulaKind::Implies: return !isTrue(formula.operands[0]) || isTrue(formula.operands[1]);
    default: std::unreachable();
  }
}

bool isEverTrue(const Formula& formula, const StateGraph& graph, CancellationToken& cancellation) {
  if (formula.kind == FormulaKind::State) return graph.hasSeenAtom(formula.atom);
  CancellationCounter counter(cancellation);
  const StateGraph::EdgeReader edges = graph.getEdges();
  for (Id state = 1; state < graph.getExpandedEnd(); ++state) {
    counter.countWork();
    if (graph.hasAtom(state, graph.getStayAtom(CutMode::Removed)) && evaluateAtPosition(formula, graph, state, {}))
      return true;
    for (std::uint64_t index = graph.getFirstEdge(state); index < graph.getFirstEdge(state + 1); ++index) {
      const std::vector<Id>& events = graph.getStepClasses()[edges[index].stepClass].events;
      if (edges[index].target != 0 && evaluateAtPosition(formula, graph, state, events)) return true;
    }
  }
  return false;
}

}  // namespace

void recordAntecedentHits(const StateGraph& graph, const Case& temporalCase, std::vector<bool>& antecedentHit,
                          CancellationToken& cancellation) {
  for (const auto& [antecedent, formula] : temporalCase.antecedentUses)
    antecedentHit[antecedent] = antecedentHit[antecedent] || isEverTrue(formula, graph, cancellation);
}

}  // namespace protoreach::temporal
