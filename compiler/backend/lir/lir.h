#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "compiler/ir/kernel.h"

/// The low-level IR (LIR): kernels as lists of instructions in execution order. It is independent of LLVM.
namespace protoreach::backend {

/// Operands are listed in brackets. Columns and output buffers are addressed by byte offset.
enum class LirOpcode : std::uint8_t {
  Operation,       ///< applies `Instruction::op` to the operands
  Multiply32,      ///< [a, b], both below 2^32
  LoadWord,        ///< [column]: loads a word of the state
  LoadFlags,       ///< [column]: loads a word of state flags
  BeginBlock,      ///< [guard]: masks the states up to the matching `EndBlock`
  BeginColdBlock,  ///< like `BeginBlock`, for a guard that is rarely true
  EndBlock,
  // Only scalar code has the opcodes from here to `PatchDelta`.
  BeginLoop,      ///< [count]: repeats the instructions up to the matching `EndLoop`; the result is the loop index
  EndLoop,        ///< [condition to continue]
  Allocate,       ///< a local variable
  LoadLocal,      ///< [variable]
  StoreLocal,     ///< [variable, value]
  LoadScratch,    ///< [word index]
  StoreScratch,   ///< [word index, value]
  PatchDelta,     ///< [word index, preserved bits, new bits]: modifies a word of the last successor, after its deltas
  EmitSuccessor,  ///< [condition, tag, bit of the transition group]
  EmitDelta,      ///< [buffer, word]: stores a changed word of the last successor
  EmitDeltaIfChanged,  ///< [buffer, word, old word]
  EmitFinding,         ///< [condition, tag]
  SetFlags,            ///< [condition, column, bits]
  EmitAnnotation,      ///< [condition, tag, values...]
};

/// The index of an earlier instruction, or of a constant.
struct Operand {
  bool isConstant = false;
  std::uint32_t index = 0;

  auto operator<=>(const Operand&) const = default;
};

struct Instruction {
  LirOpcode opcode = LirOpcode::Operation;
  ir::Op op = ir::Op::Add;
  std::vector<Operand> operands;

  auto operator<=>(const Instruction&) const = default;
};

/// One function for all kernels that differ only in their constants, as the kernels of a family's instances usually do.
/// Sharing makes compile time depend on the size of the source more than on that of the unrolled model.
struct LirFunction {
  std::vector<Instruction> instructions;
  /// The constants of each kernel.
  std::vector<std::vector<std::int64_t>> constants;
  /// What `ir::Op::Lookup` indexes; null if the function has no such operation.
  std::shared_ptr<const std::vector<std::int32_t>> tableData;

  /// Whether it has an instruction that cannot be vectorised.
  [[nodiscard]] bool isScalar() const;
};

struct LirModule {
  struct Call {
    std::size_t functionIndex = 0;
    std::size_t kernelIndex = 0;
  };

  std::vector<LirFunction> functions;
  std::vector<Call> calls;

  /// The number of instructions to compile.
  [[nodiscard]] std::size_t getCodeSize() const;
  /// The number of instructions that one state executes at most, with a guess for loops.
  [[nodiscard]] std::size_t getUnrolledSize() const;
};

[[nodiscard]] LirModule buildLir(const ir::KernelModule& module, KernelKind entry);
/// Builds one call for each of `effects`. The code assumes that the effect's condition holds.
[[nodiscard]] LirModule buildEffectFunctions(const ir::KernelModule& module,
                                             std::span<const ir::Effect* const> effects);

}  // namespace protoreach::backend
