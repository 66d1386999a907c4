#include "compiler/lowering/properties/ltl_formula.h"

#include <set>
#include <utility>

namespace protoreach::lowering {

LtlPool::LtlPool() {
  std::ignore = intern({.kind = LtlNode::Kind::And});
  std::ignore = intern({.kind = LtlNode::Kind::Or});
}

Id LtlPool::intern(LtlNode node) {
  const auto [found, isNew] = ids_.try_emplace(std::move(node), nodes_.size());
  if (isNew) nodes_.push_back(&found->first);
  return found->second;
}

Id LtlPool::makeLiteral(temporal::Automaton::Atom atom, bool isNegated) {
  return intern({LtlNode::Kind::Literal, atom, isNegated});
}

Id LtlPool::makeJunction(LtlNode::Kind kind, const std::vector<Id>& operands) {
  const Id absorbingNode = kind == LtlNode::Kind::And ? falseNode : trueNode;
  std::set<Id> flattened;
  for (const Id operand : operands) {
    if (operand == absorbingNode) return absorbingNode;
    if (getNode(operand).kind == kind) {
      flattened.insert_range(getNode(operand).operands);
    } else {
      flattened.insert(operand);
    }
  }
  if (flattened.size() == 1) return *flattened.begin();
  return intern({.kind = kind, .operands = {flattened.begin(), flattened.end()}});
}

Id LtlPool::makeTemporal(LtlNode::Kind kind, Id left, Id right) {
  const bool isRepeated = getNode(right).kind == kind && getNode(right).operands[0] == left;
  const bool isImmediate = left == (kind == LtlNode::Kind::Until ? falseNode : trueNode);
  if (right == trueNode || right == falseNode || left == right || isRepeated || isImmediate) return right;
  return intern({.kind = kind, .operands = {left, right}});
}

Id LtlPool::convertFormula(const temporal::Formula& formula, bool isNegated) {
  using Kind = LtlNode::Kind;
  using temporal::FormulaKind;
  // A negation exchanges each operator with its dual.
  const auto [conjunction, disjunction] = isNegated ? std::pair(Kind::Or, Kind::And) : std::pair(Kind::And, Kind::Or);
  const auto [until, release] =
      isNegated ? std::pair(Kind::Release, Kind::Until) : std::pair(Kind::Until, Kind::Release);
  const auto [top, bottom] = isNegated ? std::pair(falseNode, trueNode) : std::pair(trueNode, falseNode);

  const bool negatesFirstOperand =
      formula.kind == FormulaKind::Not || formula.kind == FormulaKind::Implies || formula.kind == FormulaKind::LeadsTo;
  std::vector<Id> operands;
  operands.reserve(formula.operands.size());
  for (const temporal::Formula& operand : formula.operands)
    operands.push_back(convertFormula(operand, isNegated != (negatesFirstOperand && operands.empty())));

  switch (formula.kind) {
    case FormulaKind::State:
    case FormulaKind::Event: return makeLiteral({formula.kind == FormulaKind::Event, formula.atom}, isNegated);
    case FormulaKind::Not: return operands[0];
    case FormulaKind::And: return makeJunction(conjunction, operands);
    case FormulaKind::Or:
    case FormulaKind::Implies: return makeJunction(disjunction, operands);
    case FormulaKind::Always: return makeTemporal(release, bottom, operands[0]);
    case FormulaKind::Eventually: return makeTemporal(until, top, operands[0]);
    case FormulaKind::Until: return makeTemporal(until, operands[0], operands[1]);
    case FormulaKind::LeadsTo:
      return makeTemporal(release, bottom,
                          makeJunction(disjunction, {operands[0], makeTemporal(until, top, operands[1])}));
  }
  std::unreachable();
}

Id LtlPool::removeEvents(Id id) {
  const LtlNode& node = getNode(id);
  if (node.kind == LtlNode::Kind::Literal) {
    if (!node.atom.isEvent) return id;
    return node.isNegated ? trueNode : falseNode;
  }
  std::vector<Id> operands = node.operands;
  for (Id& operand : operands) operand = removeEvents(operand);
  return makeJunction(node.kind, operands);
}

LtlPool::StutterRelation LtlPool::computeStutterRelation(Id id) const {
  const LtlNode& node = getNode(id);
  if (node.kind == LtlNode::Kind::Literal) {
    return {.impliesNext = !(node.atom.isEvent && node.isNegated),
            .isImpliedByNext = !(node.atom.isEvent && !node.isNegated)};
  }
  if (node.kind == LtlNode::Kind::And || node.kind == LtlNode::Kind::Or) {
    StutterRelation relation;
    for (const Id operand : node.operands) {
      const auto [impliesNext, isImpliedByNext, keepsOthers] = computeStutterRelation(operand);
      relation = {relation.impliesNext && impliesNext, relation.isImpliedByNext && isImpliedByNext,
                  relation.keepsOthers && keepsOthers};
    }
    return relation;
  }
  const StutterRelation left = computeStutterRelation(node.operands[0]);
  const StutterRelation right = computeStutterRelation(node.operands[1]);
  const bool isInvariant =
      node.kind == LtlNode::Kind::Until
          ? right.impliesNext && (node.operands[0] == trueNode || (left.isImpliedByNext && right.isImpliedByNext))
          : right.isImpliedByNext && (node.operands[0] == falseNode || (left.impliesNext && right.impliesNext));
  return {.keepsOthers = isInvariant && left.keepsOthers && right.keepsOthers};
}

bool LtlPool::isStutterInvariant(Id id) const {
  const auto [impliesNext, isImpliedByNext, keepsOthers] = computeStutterRelation(id);
  return impliesNext && isImpliedByNext && keepsOthers;
}

}  // namespace protoreach::lowering
