#include "compiler/backend/lir/schedule.h"

#include <memory_resource>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace protoreach::backend {
namespace {

using ir::Node;

std::vector<ir::Value> getOperands(const LinearOp& op) {
  if (op.kind == LinearOp::Kind::EndBlock || op.kind == LinearOp::Kind::Loop) return {};
  if (op.kind == LinearOp::Kind::BeginBlock) return {op.block->guard};
  std::vector<ir::Value> operands{op.effect->condition};
  if (const auto* successor = std::get_if<ir::EmitSuccessor>(&op.effect->action)) {
    operands.push_back(successor->label);
    for (const ir::Update& update : successor->updates) operands.push_back(update.value);
  } else if (const auto* finding = std::get_if<ir::EmitFinding>(&op.effect->action)) {
    operands.insert(operands.end(), {finding->label, finding->finding});
  } else if (const auto* annotation = std::get_if<ir::EmitAnnotation>(&op.effect->action)) {
    operands.push_back(annotation->label);
    operands.insert(operands.end(), annotation->values.begin(), annotation->values.end());
  } else {
    operands.push_back(std::get<ir::SetFlags>(op.effect->action).bits);
  }
  return operands;
}

void appendLoopOperands(const LinearKernel& body, std::vector<ir::Value>& operands) {
  for (const LinearOp& op : body) {
    operands.append_range(getOperands(op));
    if (op.kind == LinearOp::Kind::Loop) {
      operands.append_range(op.block->loop.getNode()->operands);
      appendLoopOperands(op.body, operands);
    }
    const auto* successor = op.effect != nullptr ? std::get_if<ir::EmitSuccessor>(&op.effect->action) : nullptr;
    if (successor == nullptr) continue;
    for (const ir::IndexedUpdate& update : successor->indexedUpdates) operands.push_back(update.store);
  }
}

class Scheduler {
 public:
  explicit Scheduler(const LinearKernel& kernel) : parents_(kernel.size()) {
    Scope scope = rootScope;
    for (Scope opIndex = 0; opIndex < std::ssize(kernel); ++opIndex) {
      parents_[opIndex] = scope;
      for (const ir::Value& value : getOperands(kernel[opIndex])) recordUse(value, opIndex);
      if (kernel[opIndex].kind == LinearOp::Kind::BeginBlock) scope = opIndex;
      if (kernel[opIndex].kind == LinearOp::Kind::EndBlock) scope = parents_[scope];
    }
  }

  std::vector<std::vector<const Node*>> computeSchedule() {
    for (const Node* node : postorder_ | std::views::reverse) {
      for (const ir::Value& operand : getInputs(*node)) {
        if (const Node* input = stripAssume(operand).getNode())
          hoistToCommonScope(uses_.at(input), uses_.at(node).scope);
      }
    }
    std::vector<std::vector<const Node*>> nodesByOp(parents_.size());
    for (const Node* node : postorder_) {
      auto [opIndex, scope] = uses_.at(node);
      while (parents_[opIndex] != scope) opIndex = parents_[opIndex];
      nodesByOp[opIndex].push_back(node);
    }
    return nodesByOp;
  }

 private:
  /// A block, identified by the index of its `BeginBlock` operation.
  using Scope = std::ptrdiff_t;
  static constexpr Scope rootScope = -1;

  struct Uses {
    Scope firstOpIndex = 0;
    Scope scope = rootScope;
  };

  /// Hoists `uses.scope` to the lowest common ancestor of itself and `other`.
  void hoistToCommonScope(Uses& uses, Scope other) const {
    while (uses.scope != other) {
      Scope& innerScope = uses.scope > other ? uses.scope : other;
      innerScope = parents_[innerScope];
    }
  }

  /// Records a use of `value` by operation `opIndex`. The traversal is iterative, because dependency chains can be deep
  /// enough to overflow the call stack.
  void recordUse(ir::Value value, Scope opIndex) {
    std::pmr::vector<std::pair<const Node*, std::size_t>> stack(&arena_);
    const auto push = [&](ir::Value next) {
      const Node* node = stripAssume(next).getNode();
      if (node != nullptr && uses_.try_emplace(node, Uses{opIndex, parents_[opIndex]}).second)
        stack.emplace_back(node, 0);
    };
    push(value);
    while (!stack.empty()) {
      auto& [node, nextOperand] = stack.back();
      if (nextOperand < getInputs(*node).size()) {
        push(node->operands[nextOperand++]);
      } else {
        postorder_.push_back(node);
        stack.pop_back();
      }
    }
    if (const Node* node = stripAssume(value).getNode()) hoistToCommonScope(uses_.at(node), parents_[opIndex]);
  }

  /// The enclosing block of each operation.
  std::vector<Scope> parents_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Node*, Uses> uses_{&arena_};
  /// The nodes in topological order.
  std::vector<const Node*> postorder_;
};

}  // namespace

std::vector<ir::Value> findLoopInvariants(std::vector<ir::Value> roots, const LinearKernel& body, int level) {
  appendLoopOperands(body, roots);
  std::vector<ir::Value> invariants;
  std::unordered_set<const Node*> visited;
  while (!roots.empty()) {
    const Node* node = stripAssume(roots.back()).getNode();
    roots.pop_back();
    if (node == nullptr || !visited.insert(node).second) continue;
    if (node->loopLevels >> level == 0 && node->op != ir::Op::List && node->op != ir::Op::Store) {
      invariants.push_back(ir::Value::fromNode(node));
    } else {
      roots.append_range(node->op == ir::Op::Loop ? std::span<const ir::Value>(node->operands) : getInputs(*node));
    }
  }
  return invariants;
}

std::vector<std::vector<const Node*>> scheduleNodes(const LinearKernel& kernel) {
  return Scheduler(kernel).computeSchedule();
}

}  // namespace protoreach::backend
