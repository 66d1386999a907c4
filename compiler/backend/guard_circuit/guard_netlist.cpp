#include "compiler/backend/guard_circuit/guard_netlist.h"

#include <algorithm>
#include <optional>

#include "compiler/backend/guard_circuit/bit_vector.h"
#include "runtime/program/guard_circuit.h"

namespace protoreach::backend {
namespace {

using ir::Op;

constexpr std::uint32_t bitsPerColumn = GuardCircuit::slicesPerColumn;

bool hasSearchEffect(const ir::Block& block) {
  const auto isAnnotation = [](const ir::Effect& effect) {
    return std::holds_alternative<ir::EmitAnnotation>(effect.action);
  };
  return !std::ranges::all_of(block.effects, isAnnotation) || std::ranges::any_of(block.children, hasSearchEffect);
}

class GuardNetlistBuilder {
 public:
  GuardNetlistBuilder(const ir::KernelModule& module, std::size_t maxOperations)
      : module_(module),
        result_{.netlist = Netlist(1 + bitsPerColumn * module.modelInfo.wordCount, maxOperations),
                .flags = std::vector<Wire>(std::size_t{bitsPerColumn} * module.modelInfo.flagWordCount)},
        values_(module.pool->getNodes().size()) {}

  GuardNetlist build() && {
    visitBlock(module_.successorKernels, Netlist::getInput(0));
    return std::move(result_);
  }

 private:
  void visitBlock(const ir::Block& block, Wire pathCondition) {
    const auto conjoin = [this](Wire outer, ir::Value condition) {
      if (outer == Wire::fromConstant(false)) return outer;
      return result_.netlist.createAnd(outer, createNonZeroTest(result_.netlist, evaluate(condition)));
    };
    if (!block.loop.isFalse() && hasSearchEffect(block)) throw CircuitUnavailable();
    if (!block.loop.isFalse()) return;
    pathCondition = conjoin(pathCondition, block.guard);
    for (const ir::Effect& effect : block.effects) {
      if (std::holds_alternative<ir::EmitAnnotation>(effect.action)) continue;
      // An effect function reserves its deltas in advance, so it must know which words it writes.
      const auto* successor = std::get_if<ir::EmitSuccessor>(&effect.action);
      if (successor != nullptr && !successor->indexedUpdates.empty()) throw CircuitUnavailable();
      const Wire condition = conjoin(pathCondition, effect.condition);
      if (condition == Wire::fromConstant(false)) continue;
      if (const auto* action = std::get_if<ir::SetFlags>(&effect.action)) {
        setFlags(*action, condition);
      } else {
        (successor != nullptr ? result_.successors : result_.findings).push_back({&effect, condition});
      }
    }
    for (const ir::Block& child : block.children) visitBlock(child, pathCondition);
  }

  void setFlags(const ir::SetFlags& action, Wire condition) {
    const BitVector bits = evaluate(action.bits);
    for (std::size_t bit = 0; bit < bitsPerColumn; ++bit) {
      if (bits[bit] == Wire::fromConstant(false)) continue;
      Wire& flag = result_.flags[std::size_t{action.word} * bitsPerColumn + bit];
      flag = result_.netlist.createOr(flag, result_.netlist.createAnd(condition, bits[bit]));
    }
  }

  /// Flag words are not cached, because later effects set more of their bits.
  [[nodiscard]] bool isEvaluated(ir::Value value) const {
    return value.isConstant() || value.is(Op::Flags) || values_[value.getNode()->id];
  }

  [[nodiscard]] BitVector getEvaluated(ir::Value value) const {
    if (value.isConstant()) return BitVector(value.getConstant());
    if (!value.is(Op::Flags)) return *values_[value.getNode()->id];
    const auto first = result_.flags.begin() + value.getOperand(0).getConstant() * bitsPerColumn;
    return BitVector(std::vector(first, first + bitsPerColumn));
  }

  [[nodiscard]] BitVector readVariable(Id id) const {
    const BitField field = module_.layout.fields[id];
    std::vector<Wire> wires(field.width + 1);
    for (std::uint32_t bit = 0; bit < field.width; ++bit) {
      wires[bit] = Netlist::getInput(1 + field.word * bitsPerColumn + field.shift + bit);
    }
    return BitVector(std::move(wires));
  }

  /// Bit-blasts `value`. The traversal is iterative, because dependency chains can be deep enough to overflow the call
  /// stack.
  BitVector evaluate(ir::Value value) {
    for (std::vector<ir::Value> stack{value}; !stack.empty();) {
      const ir::Value top = stack.back();
      if (isEvaluated(top)) {
        stack.pop_back();
        continue;
      }
      const auto& operands = top.getNode()->operands;
      const auto* pending = std::ranges::find_if(operands, [this](ir::Value operand) { return !isEvaluated(operand); });
      if (pending != operands.end()) {
        stack.push_back(*pending);
      } else if (top.is(Op::Variable)) {
        values_[top.getNode()->id] = readVariable(ir::getVariableId(top));
      } else {
        values_[top.getNode()->id] = bitBlast(result_.netlist, *top.getNode(), getEvaluated(operands[0]),
                                              getEvaluated(operands[1]), getEvaluated(operands[2]));
      }
    }
    return getEvaluated(value);
  }

  const ir::KernelModule& module_;
  GuardNetlist result_;
  /// Indexed by node id.
  std::vector<std::optional<BitVector>> values_;
};

}  // namespace

GuardNetlist buildGuardNetlist(const ir::KernelModule& module, std::size_t maxOperations) {
  return GuardNetlistBuilder(module, maxOperations).build();
}

}  // namespace protoreach::backend
