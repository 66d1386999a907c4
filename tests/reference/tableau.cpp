#include "tests/reference/tableau.h"

namespace protoreach::reference {

const std::vector<Tableau::Transition>& Tableau::getTransitions(std::size_t state, const Valuation& valuation) {
  const auto [entry, isNew] = transitions_.try_emplace({state, valuation});
  if (!isNew) return entry->second;
  Branches branches{Branch{}};
  for (const std::size_t node : states_[state]) branches = conjoin(branches, expandNode(node, valuation));
  for (const Branch& branch : branches) entry->second.push_back({internState(branch.next), branch.postponed});
  return entry->second;
}

Tableau::Branches Tableau::conjoin(const Branches& left, const Branches& right) {
  Branches branches;
  for (const Branch& first : left) {
    for (Branch second : right) {
      second.next.insert(first.next.begin(), first.next.end());
      second.postponed.insert(first.postponed.begin(), first.postponed.end());
      branches.insert(std::move(second));
    }
  }
  return branches;
}

Tableau::Branches Tableau::disjoin(Branches left, const Branches& right) {
  left.insert(right.begin(), right.end());
  // A branch without obligations subsumes all others.
  if (left.contains(Branch{}))
    std::erase_if(left, [](const Branch& branch) { return !branch.next.empty() || !branch.postponed.empty(); });
  return left;
}

Tableau::Branches Tableau::expandNode(std::size_t index, const Valuation& valuation) const {
  const LtlNode& node = formula_[index];
  const auto expandOperand = [&](std::size_t operand) { return expandNode(node.operands[operand], valuation); };
  Branches branches;
  switch (node.kind) {
    case LtlNode::Kind::Atom:
    case LtlNode::Kind::NegatedAtom:
      if (valuation[node.atom] == (node.kind == LtlNode::Kind::Atom)) branches.emplace();
      break;
    case LtlNode::Kind::And:
      branches.emplace();
      for (const std::size_t operand : node.operands) branches = conjoin(branches, expandNode(operand, valuation));
      break;
    case LtlNode::Kind::Or:
      for (const std::size_t operand : node.operands) branches = disjoin(branches, expandNode(operand, valuation));
      break;
    case LtlNode::Kind::Next: branches.insert(Branch{.next = {node.operands[0]}}); break;
    case LtlNode::Kind::Until:
      branches = disjoin(expandOperand(1), conjoin(expandOperand(0), {Branch{.next = {index}, .postponed = {index}}}));
      break;
    case LtlNode::Kind::Release:
      branches = conjoin(expandOperand(1), disjoin(expandOperand(0), {Branch{.next = {index}}}));
      break;
  }
  return branches;
}

std::size_t Tableau::internState(const NodeSet& nodes) {
  const auto [entry, isNew] = stateIndices_.try_emplace(nodes, states_.size());
  if (isNew) states_.push_back(nodes);
  return entry->second;
}

}  // namespace protoreach::reference
