#include "compiler/driver/driver.h"

#include <algorithm>
#include <set>

#include "compiler/backend/jit/jit.h"
#include "compiler/transform/pipeline.h"
#include "runtime/bfs/bfs_engine.h"
#include "runtime/program/capacity_error.h"
#include "runtime/support/codegen_config.h"

namespace protoreach {
namespace {

/// Code size and state size grow with the allocated capacity, and most queues never hold many entries.
constexpr std::int64_t initialAllocatedCapacity = 4;
/// A declared capacity up to this is allocated in full, because such a queue usually fills.
constexpr std::int64_t maxPreallocatedCapacity = 8;

/// Likewise for the values of a wide computed range. Each takes little code, so their number grows faster.
constexpr std::int64_t initialChoiceCount = 16;
constexpr std::int64_t choiceGrowthFactor = 8;

ir::Unrolling getDefaultUnrolling() {
  return getCodegenConfig().prefersLoops ? ir::Unrolling::Never : ir::Unrolling::IfSmall;
}

std::shared_ptr<const ir::KernelModule> compileKernels(const FrontendResult& frontendResult,
                                                       const lowering::Options& options,
                                                       bool throwsIfCapacityExceeded) {
  ir::KernelModule kernels = transform::compileModel(*frontendResult.model, options);
  kernels.modelInfo.sources = frontendResult.sources;
  kernels.modelInfo.warnings = frontendResult.diagnostics;
  kernels.modelInfo.throwsIfCapacityExceeded = throwsIfCapacityExceeded;
  return std::make_shared<const ir::KernelModule>(std::move(kernels));
}

}  // namespace

std::unique_ptr<CompiledModel> compile(const FrontendResult& frontendResult, std::uint32_t bound, CheckSet checks) {
  return backend::createJitProgram(
      compileKernels(frontendResult, {.bound = bound, .checks = checks, .unrolling = getDefaultUnrolling()}, false));
}

JitModelProvider::JitModelProvider(const FrontendResult& frontendResult, std::uint32_t bound, CheckSet checks, Use use)
    : frontendResult_(&frontendResult),
      use_(use),
      options_{.checks = checks,
               .allocatedChoiceCount = initialChoiceCount,
               .unrolling = use == Use::Export ? ir::Unrolling::Always : getDefaultUnrolling()} {
  options_ = makeLoweringOptions(bound, initialAllocatedCapacity);
}

lowering::Options JitModelProvider::makeLoweringOptions(std::uint32_t bound, std::int64_t allocatedCapacity) const {
  lowering::Options options = options_;
  options.bound = bound;
  for (Id channel = 0; channel < frontendResult_->model->channels.size(); ++channel) {
    const auto capacity = frontendResult_->model->channels[channel].capacity;
    if (!capacity || *capacity > maxPreallocatedCapacity) options.allocatedCapacities[channel] = allocatedCapacity;
  }
  return options;
}

JitModelProvider::Compilation JitModelProvider::compileWithOptions(const lowering::Options& options) const {
  for (const auto& [bound, compilation] : compilationsByBound_) {
    if (compilation.options == options) return compilation;
  }
  auto kernels = compileKernels(*frontendResult_, options, use_ == Use::Retry);
  return {kernels, backend::createJitProgram(kernels), options};
}

std::shared_ptr<CompiledModel> JitModelProvider::compileInitial() {
  if (!current_.model) current_ = compileWithOptions(options_);
  return current_.model;
}

std::shared_ptr<CompiledModel> JitModelProvider::compileWithLargerQueues(const std::vector<bool>& findingHit) try {
  const ModelInfo& modelInfo = current_.kernels->modelInfo;
  std::set<Id> exceededChannels;
  bool exceedsChoices = false;
  for (Id id = 0; id < modelInfo.findings.size(); ++id) {
    const Finding& finding = modelInfo.findings[id];
    if (finding.kind != FindingKind::CapacityExceeded || !findingHit[id]) continue;
    exceedsChoices = exceedsChoices || finding.exceedsChoices;
    if (!finding.exceedsChoices) exceededChannels.insert(modelInfo.queues[finding.queue].channel);
  }
  if (exceedsChoices) *options_.allocatedChoiceCount *= choiceGrowthFactor;
  // A backlog in one queue tends to spread to the next, and each restart recompiles, so every queue is enlarged.
  for (auto& [channel, capacity] : options_.allocatedCapacities) {
    if (exceededChannels.empty()) break;
    capacity = exceededChannels.contains(channel) ? 2 * capacity : std::max(capacity, 2 * initialAllocatedCapacity);
  }
  current_ = compileWithOptions(options_);
  return current_.model;
} catch (const CompileError& error) {
  compileError_ = error.diagnostic;
  return nullptr;
}

std::shared_ptr<CompiledModel> JitModelProvider::compileWithBound(std::uint32_t bound) try {
  return compilationsByBound_.insert_or_assign(bound, compileWithOptions(makeLoweringOptions(bound, bound)))
      .first->second.model;
} catch (const CompileError&) {
  return nullptr;
}

void JitModelProvider::throwCompileError() { throw CompileError(compileError_.value()); }

void runWithGrowingQueues(const FrontendResult& frontendResult, std::uint32_t bound, CheckSet checks,
                          const std::function<void(const std::shared_ptr<CompiledModel>&)>& run) {
  JitModelProvider provider(frontendResult, bound, checks, JitModelProvider::Use::Retry);
  for (std::shared_ptr<CompiledModel> model = provider.compileInitial(); model;) {
    try {
      return run(model);
    } catch (const CapacityExceededError& error) {
      model = provider.compileWithLargerQueues(error.findingHit);
    }
  }
  provider.throwCompileError();
}

SearchResult runProbeSearch(JitModelProvider& provider, std::uint64_t maxStateCount) {
  // The unroll cost estimates the time for one state, and for the next compilation.
  constexpr std::uint64_t maxTotalCost = 5'000'000'000;
  constexpr std::uint64_t maxUnrollCost = 125'000;
  for (std::shared_ptr<CompiledModel> model = provider.compileInitial(); model;) {
    const std::uint64_t unrollCost = std::max<std::uint64_t>(provider.getKernels()->pool->getCost(), 1);
    SearchResult probe =
        BfsEngine().search(*model, {.checks = CheckSet(),
                                    .continuesAfterViolation = true,
                                    .threadCount = 1,
                                    .limits = {.maxStateCount = std::min(maxStateCount, maxTotalCost / unrollCost)}});
    if (probe.terminationReason != TerminationReason::CapacityExceeded || unrollCost > maxUnrollCost) return probe;
    model = provider.compileWithLargerQueues(probe.findingHit);
  }
  provider.throwCompileError();
}

lowering::Options chooseExportOptions(const FrontendResult& frontendResult, std::uint32_t bound) {
  constexpr std::uint64_t maxProbeStateCount = 2'000'000;
  JitModelProvider provider(frontendResult, bound, CheckSet::safety(), JitModelProvider::Use::Export);
  const std::shared_ptr<CompiledModel> smallest = provider.compileInitial();
  const ModelInfo& modelInfo = smallest->getModelInfo();
  const auto isMuchSmaller = [&](const Finding& finding) {
    if (finding.kind != FindingKind::CapacityExceeded) return false;
    return finding.exceedsChoices ||
           frontendResult.model->channels[modelInfo.queues[finding.queue].channel].capacity.value_or(bound) >
               maxPreallocatedCapacity;
  };
  if (std::ranges::any_of(modelInfo.findings, isMuchSmaller) &&
      runProbeSearch(provider, maxProbeStateCount).terminationReason == TerminationReason::Exhausted)
    return provider.getOptions();
  return {.bound = bound, .checks = CheckSet::safety(), .unrolling = ir::Unrolling::Always};
}

VerificationResult verify(const FrontendResult& frontendResult, std::uint32_t bound, const SearchOptions& options,
                          BoundOptions bounds) {
  JitModelProvider provider(frontendResult, bound, options.checks);
  return verify(provider, options, bounds);
}

}  // namespace protoreach
