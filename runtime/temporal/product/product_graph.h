#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/support/hash.h"
#include "runtime/temporal/graph/state_graph.h"

namespace protoreach::temporal {

struct ProductNode {
  Id state = 0;
  Id automatonState = 0;

  auto operator<=>(const ProductNode&) const = default;
};

struct ProductEdge {
  /// The index of the edge of the state graph.
  std::uint64_t index = 0;
  Id stepClass = 0;
  ProductNode target;
  std::uint64_t marks = 0;
};

/// The implicit product of the expanded part of a state graph with an automaton. It is valid until the graph changes,
/// and is not thread-safe.
class ProductGraph {
 public:
  /// Stands for all transitions to `target` that accept a letter, with the union of their marks. A run that repeats a
  /// cycle can take each of them in turn.
  struct Move {
    Id target = 0;
    std::uint64_t marks = 0;
  };

  /// A state with `failureAtom` has no edge.
  ProductGraph(const StateGraph& graph, const Automaton& automaton, std::optional<Id> failureAtom);

  [[nodiscard]] const StateGraph& getGraph() const { return *graph_; }
  [[nodiscard]] const Automaton& getAutomaton() const { return *automaton_; }
  [[nodiscard]] bool hasEventAtoms() const { return hasEventAtoms_; }
  [[nodiscard]] bool hasFailingStates() const { return failureAtom_.has_value(); }

  /// Nodes are numbered by automaton state and then by state id, which takes this many bits; at least 6.
  [[nodiscard]] unsigned getIdBits() const { return idBits_; }
  [[nodiscard]] std::uint64_t getNumber(ProductNode node) const {
    return std::uint64_t{node.automatonState} << idBits_ | node.state;
  }
  [[nodiscard]] std::uint64_t getNumberCount() const { return automaton_->states.size() << idBits_; }

  /// The moves of every step from `node`, if the automaton has no event atom.
  [[nodiscard]] std::span<const Move> getCommonMoves(ProductNode node) {
    if (isFailing(node.state)) return {};
    return getMoves(node.automatonState, getStateLetter(node.state));
  }
  /// Whether the run that stays in the state of `node` exists and is accepted from there.
  [[nodiscard]] bool acceptsStaying(ProductNode node, CutMode mode) const {
    return graph_->hasAtom(node.state, graph_->getStayAtom(mode)) && acceptsRepetition(node);
  }

  /// Calls `visit` for the edges of `node`, except for those of its first `skippedCount` steps, until it returns true.
  /// Returns whether it did.
  bool findEdge(ProductNode node, const auto& visit, std::uint32_t skippedCount = 0) {
    if (isFailing(node.state)) return false;
    const Letter letter = getStateLetter(node.state);
    const std::span<const Move> eventlessMoves = getMoves(node.automatonState, letter);
    if (eventlessMoves.empty() && !hasEventAtoms_) return false;
    const StateGraph::EdgeReader edges = edges_;
    const Letter* eventLetters = eventLetters_.data();
    const Id lastState = graph_->getExpandedEnd() - 1;
    const std::uint64_t end = graph_->getFirstEdge(node.state + 1);
    for (std::uint64_t index = graph_->getFirstEdge(node.state) + skippedCount; index < end; ++index) {
      const auto [target, stepClass] = edges[index];
      if (target - 1 >= lastState) continue;
      const Letter events = eventLetters[stepClass];
      for (const Move move : events == 0 ? eventlessMoves : getMoves(node.automatonState, letter | events)) {
        if (visit(ProductEdge{index, stepClass, {target, move.target}, move.marks})) return true;
      }
    }
    return false;
  }
  /// Calls `visit(state)` for the expanded successors of `state` until it returns true, and returns whether it did.
  bool findSuccessor(Id state, const auto& visit) const {
    const StateGraph::EdgeReader edges = edges_;
    const Id lastState = graph_->getExpandedEnd() - 1;
    for (std::uint64_t index = graph_->getFirstEdge(state), end = graph_->getFirstEdge(state + 1); index < end;
         ++index) {
      if (const Id target = edges[index].target; target - 1 < lastState && visit(target)) return true;
    }
    return false;
  }
  void forEachEdge(ProductNode node, const auto& visit) {
    findEdge(node, [&](const ProductEdge& edge) { return visit(edge), false; });
  }

 private:
  struct StateAtom {
    Id byte = 0;
    std::uint8_t bit = 0;
    std::uint8_t letterBit = 0;
  };
  struct CacheEntry {
    Letter letter = 0;
    Id automatonState = ~Id{0};
    std::span<const Move> moves;
  };
  static constexpr std::size_t cacheSize = 512;

  [[nodiscard]] bool isFailing(Id state) const { return failureAtom_ && graph_->hasAtom(state, *failureAtom_); }
  [[nodiscard]] Letter getStateLetter(Id state) const {
    const std::uint8_t* atoms = graph_->getAtoms(state);
    Letter letter = 0;
    for (const auto [byte, bit, letterBit] : stateAtoms_) letter |= Letter{atoms[byte] >> bit & 1U} << letterBit;
    return letter;
  }
  [[nodiscard]] std::span<const Move> getMoves(Id automatonState, Letter letter) {
    CacheEntry& entry = cache_[((letter * goldenRatioMultiplier >> 55U) + automatonState) % cacheSize];
    if (entry.letter != letter || entry.automatonState != automatonState)
      entry = {letter, automatonState, computeMoves(automatonState, letter)};
    return entry.moves;
  }
  [[nodiscard]] std::span<const Move> computeMoves(Id automatonState, Letter letter);
  [[nodiscard]] bool acceptsRepetition(ProductNode node) const;

  const StateGraph* graph_;
  const Automaton* automaton_;
  /// Absent if no state has it.
  std::optional<Id> failureAtom_;
  StateGraph::EdgeReader edges_;
  unsigned idBits_;
  std::vector<StateAtom> stateAtoms_;
  /// Indexed by step class.
  std::vector<Letter> eventLetters_;
  bool hasEventAtoms_ = false;
  std::map<std::pair<Id, Letter>, std::vector<Move>> moves_;
  /// A direct-mapped cache of `moves_`.
  std::vector<CacheEntry> cache_ = std::vector<CacheEntry>(cacheSize);
};

}  // namespace protoreach::temporal
