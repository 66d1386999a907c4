#include "compiler/backend/guard_circuit/circuit_plan.h"

#include <algorithm>

#include "compiler/backend/guard_circuit/guard_netlist.h"
#include "compiler/backend/guard_circuit/register_allocation.h"

namespace protoreach::backend {
namespace {

// The cost model estimates cycles with AVX2. Other instruction sets scale both code generators about equally.

/// The cycles per state of the SIMD kernels, assuming that half of the vectors pass each guard.
double estimateKernelCycles(const LirModule& lir) {
  constexpr double cyclesPerInstruction = 0.15;
  constexpr double cyclesPerGuard = 2;
  double cycles = 0;
  for (const LirFunction& lirFunction : lir.functions) {
    std::vector executionCounts{static_cast<double>(lirFunction.constants.size())};
    for (const Instruction& instruction : lirFunction.instructions) {
      cycles += executionCounts.back() *
                (instruction.opcode == LirOpcode::BeginBlock ? cyclesPerGuard : cyclesPerInstruction);
      if (instruction.opcode == LirOpcode::BeginBlock) executionCounts.push_back(executionCounts.back() / 2);
      if (instruction.opcode == LirOpcode::BeginColdBlock) executionCounts.push_back(0);
      if (instruction.opcode == LirOpcode::EndBlock) executionCounts.pop_back();
    }
  }
  return cycles;
}

/// The cycles per batch of the guard circuit, which do not depend on the number of states.
double estimateCircuitCycles(const CircuitPlan& plan, const ModelInfo& modelInfo) {
  constexpr double cyclesPerGate = 3;
  constexpr double cyclesPerEffect = 8;
  constexpr double cyclesPerColumn = 400;
  return cyclesPerGate * static_cast<double>(plan.gates.size()) +
         cyclesPerEffect * static_cast<double>(plan.effects.size()) +
         cyclesPerColumn * static_cast<double>(modelInfo.wordCount + modelInfo.flagWordCount + 1);
}

}  // namespace

std::optional<CircuitPlan> planCircuit(const ir::KernelModule& module, const LirModule& successorKernels,
                                       CircuitPolicy policy) try {
  // Nearly every successor effect needs a register of its own.
  if (module.modelInfo.maxSuccessors >= GuardCircuit::maxRegisterCount) return std::nullopt;
  // Most operations fold or are dead, so this is far above the size of a profitable circuit.
  constexpr std::size_t maxOperations = 2'000'000;
  GuardNetlist guards = buildGuardNetlist(module, maxOperations);
  CircuitPlan plan{.successorCount = guards.successors.size()};
  std::vector<Wire> outputs;
  std::vector<const ir::Effect*> effects;
  for (const auto* list : {&guards.successors, &guards.findings}) {
    for (const auto& [effect, condition] : *list) {
      effects.push_back(effect);
      outputs.push_back(condition);
    }
  }
  outputs.append_range(guards.flags);
  RegisterAllocation allocation = allocateRegisters(guards.netlist, outputs);

  plan.gates = std::move(allocation.gates);
  for (std::size_t index = 0; index < effects.size(); ++index) {
    GuardCircuit::Effect& circuitEffect = plan.effects.emplace_back(allocation.outputs[index]);
    if (const auto* step = std::get_if<ir::EmitSuccessor>(&effects[index]->action)) circuitEffect.group = step->group;
  }
  plan.flags.assign(allocation.outputs.begin() + std::ssize(effects), allocation.outputs.end());
  constexpr double cyclesPerNanosecond = 3;
  const double cycles = estimateCircuitCycles(plan, module.modelInfo);
  plan.gateNanoseconds = cycles / cyclesPerNanosecond;
  const double breakEvenBatchSize = cycles / std::max(estimateKernelCycles(successorKernels), 1.0);
  if (policy == CircuitPolicy::IfFaster && breakEvenBatchSize > batchSize) return std::nullopt;
  plan.minBatchSize = static_cast<std::uint64_t>(std::min<double>(breakEvenBatchSize, batchSize));
  plan.effectFunctions = buildEffectFunctions(module, effects);
  for (const LirModule::Call& call : std::span(plan.effectFunctions.calls).first(plan.successorCount)) {
    plan.meanEffectSize += static_cast<double>(plan.effectFunctions.functions[call.functionIndex].instructions.size()) /
                           static_cast<double>(plan.successorCount);
  }
  return plan;
} catch (const CircuitUnavailable&) {
  return std::nullopt;
}

}  // namespace protoreach::backend
