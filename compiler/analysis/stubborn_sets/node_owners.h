#pragma once

#include <vector>

#include "compiler/ir/module.h"

namespace protoreach::analysis {

inline constexpr Id multipleOwners = ~Id{0} - 1;

/// Returns, for each node, the single instance that owns all variables that it reads, or else `multipleOwners`.
[[nodiscard]] inline std::vector<Id> findOwners(const ir::Module& module) {
  constexpr Id noOwner = ~Id{0};
  std::vector<Id> owners;
  for (const ir::Node& node : module.pool->getNodes()) {
    Id owner = node.op == ir::Op::Flags ? multipleOwners : noOwner;
    if (node.op == ir::Op::Variable) {
      owner = module.variables[ir::getVariableId(ir::Value::fromNode(&node))].owner.value_or(multipleOwners);
    }
    for (const ir::Value& operand : node.operands) {
      if (operand.isConstant()) continue;
      const Id operandOwner = owners[operand.getNode()->id];
      owner = owner == noOwner || owner == operandOwner ? operandOwner : multipleOwners;
    }
    // A node with one owner is evaluated on its own and substituted into, which an opaque node does not allow.
    owners.push_back(ir::isOpaque(node) ? multipleOwners : owner);
  }
  return owners;
}

}  // namespace protoreach::analysis
