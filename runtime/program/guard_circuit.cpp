#include "runtime/program/guard_circuit.h"

#include <algorithm>
#include <bit>
#include <span>

#include "runtime/program/bit_slice.h"
#include "runtime/support/bit_utils.h"
#include "runtime/support/simd_dispatch.h"

namespace protoreach {
namespace {

using bit_slice::BitSlice;

BitSlice& getRegister(std::uint64_t* words, GuardCircuit::RegisterIndex registerIndex) {
  return *reinterpret_cast<BitSlice*>(words + registerIndex);
}

/// Writes the indexes of the set bits of `slice` to `end`, and returns the new end. It is branch-free, and may
/// overwrite eight bytes past the new end.
std::uint8_t* appendStateIndexes(const BitSlice& slice, std::uint8_t* end) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&slice);
#pragma GCC unroll 32
  for (std::uint64_t index = 0; index < sizeof slice; ++index) {
    const unsigned byte = bytes[index];
    const std::uint64_t stateIndexes = setBitIndexes[byte] | index * 0x0808080808080808U;
    std::memcpy(end, &stateIndexes, sizeof stateIndexes);
    end += std::popcount(byte);
  }
  return end;
}

/// On some CPUs a load stalls until the addresses of all earlier stores are known. Each gate is therefore read with one
/// load, four gates ahead of their stores.
void runGates(std::span<const GuardCircuit::Gate> gates, std::uint64_t* words) {
  const auto runGate = [words](std::uint64_t packed) {
    const auto getOperand = [&](unsigned operandIndex) -> BitSlice& {
      return getRegister(words, static_cast<GuardCircuit::RegisterIndex>(packed >> 16 * operandIndex));
    };
    const BitSlice selector = getOperand(1);
    getOperand(0) = (selector & getOperand(2)) | (~selector & getOperand(3));
  };
  std::array<std::uint64_t, 4> group;
  for (; gates.size() >= group.size(); gates = gates.subspan(group.size())) {
#pragma GCC unroll 4
    for (std::size_t index = 0; index < group.size(); ++index)
      group[index] = std::bit_cast<std::uint64_t>(gates[index]);
#pragma GCC unroll 4
    for (const std::uint64_t packed : group) runGate(packed);
  }
  for (const GuardCircuit::Gate gate : gates) runGate(std::bit_cast<std::uint64_t>(gate));
}

}  // namespace

GuardCircuitInterpreter::GuardCircuitInterpreter(const ModelInfo& modelInfo)
    : wordCount_(modelInfo.wordCount),
      flagWordCount_(modelInfo.flagWordCount),
      registers_(GuardCircuit::maxRegisterCount * GuardCircuit::wordsPerSlice, MappedBuffer::Use::Sparse),
      stateIndexes_((modelInfo.maxSuccessors + modelInfo.maxFindings + 1) * batchSize / sizeof(std::uint64_t),
                    MappedBuffer::Use::Sparse),
      activeEffects_(modelInfo.maxSuccessors + modelInfo.maxFindings) {}

void GuardCircuitInterpreter::run(const GuardCircuit& circuit, KernelContext& context) {
  dispatchSimd(simdLevel_, [&] { evaluateGates(circuit, context); });
  const std::size_t count = dispatchSimd(simdLevel_, [&] { return collectActiveEffects(circuit, context); });
  const auto* stateIndexes = reinterpret_cast<const std::uint8_t*>(stateIndexes_.data());
  for (std::uint32_t begin = 0; const ActiveEffect active : std::span(activeEffects_).first(count)) {
    const GuardCircuit::Effect& effect = circuit.effects[active.effect];
    circuit.effectFunctions[effect.functionIndex](&context, circuit.arguments + effect.firstArgument,
                                                  stateIndexes + begin, active.end - begin);
    begin = active.end;
  }
}

void GuardCircuitInterpreter::evaluateGates(const GuardCircuit& circuit, const KernelContext& context) {
  std::uint64_t* words = registers_.data();
  auto* registers = reinterpret_cast<BitSlice*>(words);
  registers[GuardCircuit::ones] = ~BitSlice{};
  for (std::size_t word = 0; word < GuardCircuit::wordsPerSlice; ++word) {
    const std::size_t remainingCount = context.stateCount - std::min<std::size_t>(context.stateCount, 64 * word);
    registers[GuardCircuit::validStates][word] =
        remainingCount < 64 ? (std::uint64_t{1} << remainingCount) - 1 : ~std::uint64_t{0};
  }
  for (std::size_t word = 0; word < wordCount_; ++word) {
    bit_slice::transposeFromColumn(context.words + word * columnStride,
                                   registers + GuardCircuit::firstInput + word * GuardCircuit::slicesPerColumn);
  }
  runGates({circuit.gates, circuit.gateCount}, words);
  for (std::size_t word = 0; word < flagWordCount_; ++word) {
    std::array<BitSlice, GuardCircuit::slicesPerColumn> flags;
    for (std::size_t bit = 0; bit < flags.size(); ++bit)
      flags[bit] = getRegister(words, circuit.flags[GuardCircuit::slicesPerColumn * word + bit]);
    bit_slice::transposeToColumn(flags.data(), context.flags + word * columnStride);
  }
}

std::size_t GuardCircuitInterpreter::collectActiveEffects(const GuardCircuit& circuit, KernelContext& context) {
  std::uint64_t* words = registers_.data();
  const GuardCircuit::Effect* effects = circuit.effects;
  std::array<BitSlice, GuardCircuit::slicesPerColumn + 1> sleepSets;
  bit_slice::transposeFromColumn(context.sleepSets, sleepSets.data());
  sleepSets.back() = BitSlice{};

  ActiveEffect* activeEffects = activeEffects_.data();
  std::size_t count = 0;
  std::uint64_t stepCount = 0;
  const auto appendIfActive = [&](std::uint32_t effect) {
    const BitSlice enabledStates = getRegister(words, effects[effect].condition) & ~sleepSets[effects[effect].group];
    activeEffects[count].effect = effect;
    count += (enabledStates[0] | enabledStates[1] | enabledStates[2] | enabledStates[3]) != 0 ? 1 : 0;
  };
  std::uint32_t effect = 0;
  for (const std::size_t end = circuit.stepCount; effect < end; ++effect) {
    for (const std::uint64_t bits : std::span(words + effects[effect].condition, GuardCircuit::wordsPerSlice)) {
      stepCount += std::popcount(bits);
    }
    appendIfActive(effect);
  }
  for (const std::size_t end = circuit.effectCount; effect < end; ++effect) appendIfActive(effect);
  context.stepCount = stepCount;

  auto* const stateIndexes = reinterpret_cast<std::uint8_t*>(stateIndexes_.data());
  for (std::uint8_t* end = stateIndexes; ActiveEffect& active : std::span(activeEffects, count)) {
    const BitSlice enabledStates =
        getRegister(words, effects[active.effect].condition) & ~sleepSets[effects[active.effect].group];
    end = appendStateIndexes(enabledStates, end);
    active.end = static_cast<std::uint32_t>(end - stateIndexes);
  }
  return count;
}

}  // namespace protoreach
