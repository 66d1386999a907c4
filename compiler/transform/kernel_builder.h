#pragma once

#include <span>

#include "compiler/transform/analysis_results.h"

/// Builds the kernels of each entry point from a module. Each region tree becomes one kernel.
namespace protoreach::transform {

/// The kernels of `KernelKind::Successors` and `KernelKind::Explain`.
[[nodiscard]] ir::Block buildSuccessorKernels(const ir::Module& module, const AnalysisResults& results);

/// The kernels of `KernelKind::LivenessFlags`.
[[nodiscard]] ir::Block buildLivenessKernels(const ir::Module& module);

/// The kernels of `KernelKind::Atoms` or `KernelKind::SubjectValues`. They store `words` in the columns after the flag
/// words.
[[nodiscard]] ir::Block buildColumnKernels(const ir::Module& module, std::span<const ir::Value> words);

/// The kernels of `KernelKind::Dependencies`. They store conflict masks in the columns after the flag words, and emit
/// key transitions in place of findings.
[[nodiscard]] ir::Block buildDependencyKernels(const ir::Module& module,
                                               const analysis::PartialOrderAnalyses& analyses);

}  // namespace protoreach::transform
