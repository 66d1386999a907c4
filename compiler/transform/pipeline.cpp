#include "compiler/transform/pipeline.h"

#include <algorithm>
#include <limits>

#include "compiler/analysis/channel_properties.h"
#include "compiler/analysis/live_variables/live_variables.h"
#include "compiler/analysis/monotonicity.h"
#include "compiler/analysis/reduction_support.h"
#include "compiler/analysis/state_layout.h"
#include "compiler/analysis/stubborn_sets/partial_order.h"
#include "compiler/ir/verifier.h"
#include "compiler/transform/description_builder.h"
#include "compiler/transform/kernel_builder.h"

namespace protoreach::transform {
namespace {

/// Returns an empty table if no variable is accessed by a computed id.
ir::ConstantTable addFieldTable(ir::ExpressionPool& pool, const ir::StateLayout& layout) {
  const auto isIndexed = [](const ir::Node& node) {
    return node.op == ir::Op::ReadVariable || node.op == ir::Op::Store;
  };
  if (layout.fields.empty() || std::ranges::none_of(pool.getNodes(), isIndexed)) return {};
  // The last element keeps a table for one variable from being folded to a constant.
  std::vector<std::int32_t> elements(layout.fields.size() + 1);
  std::ranges::transform(layout.fields, elements.begin(), [](BitField field) {
    return static_cast<std::int32_t>((field.word << ir::fieldTableBits | field.shift) << ir::fieldTableBits |
                                     field.width);
  });
  return pool.addTable(elements);
}

}  // namespace

ir::KernelModule runPipeline(lowering::LoweredModel lowered) {
  const ir::Module& module = lowered.module;
  ir::verifyModule(module);

  const analysis::ReductionSupport support = analysis::computeReductionSupport(module);
  AnalysisResults results{.layout = analysis::computeStateLayout(module.variables)};
  if (support.sleepSets) results.independence = analysis::computeIndependence(module);
  if (support.canonicalization) {
    results.canonicalization = analysis::planCanonicalization(
        lowered, results.layout, analysis::findDeadVariables(lowered.model, module.metadata.temporal != nullptr));
  }
  if (support.unboundedProofs) results.channelProperties = analysis::computeChannelProperties(lowered, results.layout);
  if (support.rankingFunction && module.metadata.checks.hasLivenessChecks()) {
    results.liveness = {analysis::computeRankingFunction(lowered), analysis::findIrreversibleTransitions(module)};
  }
  if (support.stubbornSets) results.stubbornSets = analysis::analyzePartialOrder(lowered);

  // The kernels are linear in the size of the module, so they may exceed the unrolling budget.
  module.pool->setCostLimit(std::numeric_limits<std::uint64_t>::max());
  ir::KernelModule kernels{.successorKernels = buildSuccessorKernels(module, results),
                           .livenessKernels = buildLivenessKernels(module),
                           .atomKernels = buildColumnKernels(module, module.atomWords),
                           .subjectKernels = buildColumnKernels(module, module.subjectWords)};
  if (results.stubbornSets) kernels.dependencyKernels = buildDependencyKernels(module, *results.stubbornSets);
  module.pool->setCostLimit(ir::ExpressionPool::defaultCostLimit);

  kernels.modelInfo = buildDescription(lowered, results);
  ir::setBufferSizes(kernels.successorKernels, kernels.modelInfo);
  // Each word has a second one, which holds its next value while a loop iteration still reads the current one.
  kernels.modelInfo.scratchWordCount = 2 * module.pool->getScratchSize();
  kernels.fieldTable = addFieldTable(*module.pool, results.layout);
  kernels.layout = std::move(results.layout);
  kernels.variables = std::move(lowered.module.variables);
  kernels.pool = std::move(lowered.module.pool);
  return kernels;
}

ir::KernelModule compileModel(const model::Model& model, const lowering::Options& options) {
  return runPipeline(lowering::lowerModel(model, options));
}

}  // namespace protoreach::transform
