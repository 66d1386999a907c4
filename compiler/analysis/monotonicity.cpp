#include "compiler/analysis/monotonicity.h"

#include <algorithm>

#include "compiler/ir/expression/loop.h"

namespace protoreach::analysis {
namespace {

enum class Direction : bool { Increasing, Decreasing };

/// A lower bound on how far `newValue` moves `variable` in `direction`. It is negative if that is unknown.
__int128 getMinimumAdvance(ir::Value newValue, Id variable, Direction direction, int maxDepth = 8) {
  using ir::Op;
  constexpr __int128 unknown = -(__int128{1} << 100);
  if (newValue.is(Op::Variable) && ir::getVariableId(newValue) == variable) return 0;
  if (maxDepth == 0) return unknown;
  const auto getOperandAdvance = [&](std::size_t index) {
    return getMinimumAdvance(newValue.getOperand(index), variable, direction, maxDepth - 1);
  };
  if (newValue.is(Op::Assume)) return getOperandAdvance(0);
  if (newValue.is(Op::Add) || newValue.is(Op::Subtract)) {
    const ir::Value delta = newValue.getOperand(1);
    const bool isOpposite = (direction == Direction::Decreasing) == newValue.is(Op::Add);
    return getOperandAdvance(0) + (isOpposite ? -__int128{delta.getMax()} : delta.getMin());
  }
  return newValue.is(Op::Select) ? std::min(getOperandAdvance(1), getOperandAdvance(2)) : unknown;
}

/// Returns, for each variable, whether no transition moves it against `direction`.
std::vector<bool> findMonotonicVariables(const ir::Module& module, Direction direction) {
  std::vector<bool> isMonotonic(module.variables.size(), true);
  for (const ir::Transition& transition : module.transitions) {
    for (const auto& [variable, value] : transition.updates) {
      if (isMonotonic[variable]) isMonotonic[variable] = getMinimumAdvance(value, variable, direction) >= 0;
    }
    for (const ir::IndexedUpdate& update : transition.indexedUpdates) {
      for (const ir::Value variable : ir::getList(update.variables)) isMonotonic[ir::getVariableId(variable)] = false;
    }
  }
  return isMonotonic;
}

}  // namespace

std::vector<bool> findIrreversibleTransitions(const ir::Module& module) {
  std::vector<bool> isIrreversible(module.transitions.size());
  for (const Direction direction : {Direction::Increasing, Direction::Decreasing}) {
    const std::vector<bool> isMonotonic = findMonotonicVariables(module, direction);
    const auto advances = [&](const ir::Update& update) {
      return isMonotonic[update.variable] && getMinimumAdvance(update.value, update.variable, direction) > 0;
    };
    for (std::size_t id = 0; id < module.transitions.size(); ++id) {
      if (std::ranges::any_of(module.transitions[id].updates, advances)) isIrreversible[id] = true;
    }
  }
  return isIrreversible;
}

}  // namespace protoreach::analysis
