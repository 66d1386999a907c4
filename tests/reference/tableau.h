#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace protoreach::reference {

/// The truth value of each atom at one position of a run.
using Valuation = std::vector<bool>;

/// A node of an LTL formula in negation normal form. An empty `And` is true, and an empty `Or` false.
struct LtlNode {
  enum class Kind : std::uint8_t { Atom, NegatedAtom, And, Or, Next, Until, Release };

  Kind kind = Kind::And;
  /// Indices of earlier nodes.
  std::vector<std::size_t> operands;
  std::size_t atom = 0;
};

/// The last node is the root.
using LtlFormula = std::vector<LtlNode>;

/// The generalised Büchi automaton of a formula, built on demand. A state is a set of subformulas that must hold at the
/// current position. A run is accepting if no `Until` node is postponed by every transition from some point on.
class Tableau {
 public:
  using NodeSet = std::set<std::size_t>;
  struct Transition {
    std::size_t target = 0;
    /// The `Until` nodes whose right operand is left for a later position.
    NodeSet postponed;
  };

  static constexpr std::size_t initialState = 0;

  explicit Tableau(const LtlFormula& formula) : formula_(formula) { internState({formula.size() - 1}); }

  /// The result stays valid as long as the tableau.
  [[nodiscard]] const std::vector<Transition>& getTransitions(std::size_t state, const Valuation& valuation);

 private:
  /// One way to satisfy a formula at the current position.
  struct Branch {
    /// The nodes that must hold at the next position.
    NodeSet next;
    NodeSet postponed;

    auto operator<=>(const Branch&) const = default;
  };
  using Branches = std::set<Branch>;

  [[nodiscard]] static Branches conjoin(const Branches& left, const Branches& right);
  [[nodiscard]] static Branches disjoin(Branches left, const Branches& right);
  [[nodiscard]] Branches expandNode(std::size_t index, const Valuation& valuation) const;
  std::size_t internState(const NodeSet& nodes);

  const LtlFormula& formula_;
  std::vector<NodeSet> states_;
  std::map<NodeSet, std::size_t> stateIndices_;
  std::map<std::pair<std::size_t, Valuation>, std::vector<Transition>> transitions_;
};

}  // namespace protoreach::reference
