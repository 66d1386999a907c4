#pragma once

#include <span>
#include <vector>

#include "compiler/backend/lir/linearize.h"

namespace protoreach::backend {

/// Returns the operand of an `Assume` node, which generates no code, and any other value unchanged.
[[nodiscard]] inline ir::Value stripAssume(ir::Value value) {
  return value.is(ir::Op::Assume) ? value.getOperand(0) : value;
}

/// The operands to compute before `node`. A loop has none, because it computes what it needs by itself.
[[nodiscard]] inline std::span<const ir::Value> getInputs(const ir::Node& node) {
  if (node.op == ir::Op::Loop) return {};
  return std::span(node.operands).first(node.op == ir::Op::ReadVariable ? 1 : node.operands.size());
}

/// Returns the largest subexpressions of `roots` and of the operands of `body` that are invariant in the loop at
/// `level`. `roots` may have lists and stores.
[[nodiscard]] std::vector<ir::Value> findLoopInvariants(std::vector<ir::Value> roots, const LinearKernel& body,
                                                        int level);

/// Global code motion: returns, for each operation of `kernel`, the nodes to compute immediately before it. Each node
/// is computed once, in the innermost block that contains all its uses. The order depends only on the structure of the
/// kernel, so isomorphic kernels get the same schedule.
[[nodiscard]] std::vector<std::vector<const ir::Node*>> scheduleNodes(const LinearKernel& kernel);

}  // namespace protoreach::backend
