#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "runtime/program/metadata/temporal_info.h"

namespace protoreach::lowering {

/// A node of a formula in negation normal form.
struct LtlNode {
  enum class Kind : std::uint8_t {
    Literal,
    And,      ///< [operands...]; true without operands
    Or,       ///< [operands...]; false without operands
    Until,    ///< [left, right]
    Release,  ///< [left, right]: the right side holds up to and including the first position with the left side
  };

  Kind kind = Kind::And;
  temporal::Automaton::Atom atom;
  bool isNegated = false;
  std::vector<Id> operands;

  auto operator<=>(const LtlNode&) const = default;
};

/// Hash-consed formulas in negation normal form. The constructors fold constants and flatten conjunctions and
/// disjunctions.
class LtlPool {
 public:
  static constexpr Id trueNode = 0;
  static constexpr Id falseNode = 1;

  LtlPool();

  [[nodiscard]] const LtlNode& getNode(Id id) const { return *nodes_[id]; }

  [[nodiscard]] Id convertFormula(const temporal::Formula& formula, bool isNegated);
  [[nodiscard]] Id makeLiteral(temporal::Automaton::Atom atom, bool isNegated);
  /// `kind` is `And` or `Or`.
  [[nodiscard]] Id makeJunction(LtlNode::Kind kind, const std::vector<Id>& operands);
  /// Returns the propositional formula `id` for a position whose step causes no event.
  [[nodiscard]] Id removeEvents(Id id);

  /// Whether the truth of `id` is unchanged by inserting a position that has no event and the state atoms of the next
  /// one. The test is syntactic, and so may fail for such a formula.
  [[nodiscard]] bool isStutterInvariant(Id id) const;

 private:
  /// How the truth of a formula at an inserted position relates to that at the next position.
  struct StutterRelation {
    bool impliesNext = true;
    bool isImpliedByNext = true;
    /// Whether the insertion keeps the truth at all other positions.
    bool keepsOthers = true;
  };

  [[nodiscard]] Id intern(LtlNode node);
  /// `kind` is `Until` or `Release`.
  [[nodiscard]] Id makeTemporal(LtlNode::Kind kind, Id left, Id right);
  [[nodiscard]] StutterRelation computeStutterRelation(Id id) const;

  std::map<LtlNode, Id> ids_;
  std::vector<const LtlNode*> nodes_;
};

}  // namespace protoreach::lowering
