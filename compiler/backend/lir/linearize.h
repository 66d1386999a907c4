#pragma once

#include <vector>

#include "compiler/ir/kernel.h"

namespace protoreach::backend {

/// One operation of a linearised kernel: an effect, the beginning or end of a guarded block, or a whole loop.
struct LinearOp {
  enum class Kind : std::uint8_t { BeginBlock, Effect, EndBlock, Loop };

  Kind kind = Kind::EndBlock;
  const ir::Block* block = nullptr;
  const ir::Effect* effect = nullptr;
  /// For a loop: `block` itself, linearised.
  std::vector<LinearOp> body;
};

using LinearKernel = std::vector<LinearOp>;

/// Where kernels are split. LLVM's compile time is superlinear in the size of a function, so large ones always are.
enum class Splitting : bool {
  IfLarge,
  /// Repeats the enclosing guards for each block, but lets similar blocks of different kernels share a function.
  AtEachBlock,
};

/// Linearises the kernels of `entry` and omits empty blocks.
[[nodiscard]] std::vector<LinearKernel> linearizeKernels(const ir::KernelModule& module, KernelKind entry,
                                                         Splitting splitting);

}  // namespace protoreach::backend
