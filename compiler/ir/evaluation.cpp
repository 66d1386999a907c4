#include "compiler/ir/evaluation.h"

#include <algorithm>

#include "compiler/ir/expression/traversal.h"

namespace protoreach::ir {

Evaluator::Evaluator(std::span<const Value> expressions) : results_(expressions.size()) {
  std::unordered_map<const Node*, std::size_t> nodeRegisters;
  const auto getRegister = [&](Value value) {
    if (!value.isConstant()) return nodeRegisters.at(value.getNode());
    registers_.push_back(value.getConstant());
    return registers_.size() - 1;
  };
  const auto addInstruction = [&](const Node& node) {
    Instruction& instruction = instructions_.emplace_back(&node);
    std::ranges::transform(node.operands, instruction.operands.begin(), getRegister);
    nodeRegisters[&node] = instruction.result = getRegister(0);
  };
  for (const Value expression : expressions) {
    visitPostorder(expression, [&](const Node& node) { return nodeRegisters.contains(&node); }, addInstruction);
    resultRegisters_.push_back(getRegister(expression));
  }
}

std::span<const std::int64_t> Evaluator::evaluate(std::span<const std::int64_t> variables) {
  for (const auto& [node, operands, result] : instructions_) {
    const std::int64_t first = registers_[operands[0]];
    registers_[result] =
        node->op == Op::Variable
            ? variables[first]
            : rebuildNode(*node, {first, registers_[operands[1]], registers_[operands[2]]}).getConstant();
  }
  for (std::size_t index = 0; index < results_.size(); ++index) results_[index] = registers_[resultRegisters_[index]];
  return results_;
}

Value UpdateSubstitution::substitute(Value value) {
  const auto getResult = [this](Value operand) {
    return operand.isConstant() ? operand : results_.at(operand.getNode());
  };
  const auto substituteNode = [&](const Node& node) {
    node.pool->chargeBudget(1);
    Value result = Value::fromNode(&node);
    if (node.op == Op::Variable) {
      const auto update = std::ranges::find(updates_, getVariableId(result), &Update::variable);
      if (update != updates_.end()) result = assume(update->value, node.interval);
    } else {
      std::array<Value, 3> operands;
      std::ranges::transform(node.operands, operands.begin(), getResult);
      if (operands != node.operands) result = rebuildNode(node, operands);
    }
    results_.emplace(&node, result);
  };
  visitPostorder(value, [this](const Node& node) { return results_.contains(&node); }, substituteNode);
  return getResult(value);
}

}  // namespace protoreach::ir
