#include "compiler/standalone/build_planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "compiler/driver/driver.h"

namespace protoreach::standalone {
namespace {

/// In a breadth-first search, queues usually fill within the first few levels.
constexpr std::uint64_t maxProbeStates = 50'000;

/// A variant whose unroll cost exceeds both limits would dominate the build time, and is rarely needed.
constexpr std::uint64_t smallUnrollCost = 1'000'000;
constexpr std::uint64_t maxUnrollCostFactor = 32;

CompileError makeCapacityError(const ModelInfo& lastVariant) {
  const auto exceeded = std::ranges::find(lastVariant.findings, FindingKind::CapacityExceeded, &Finding::kind);
  if (exceeded->exceedsChoices) {
    return CompileError({.code = "too-much-code",
                         .message = "a range has more values in one state than this verifier has code for",
                         .primary = SpanLabel{.span = exceeded->span},
                         .help = {"`protoreach check` recompiles with more values as needed"}});
  }
  return CompileError(
      {.code = "too-much-code",
       .message = fmt::format("a queue exceeds the {} entries that this verifier has code for",
                              lastVariant.queues[exceeded->queue].allocatedCapacity),
       .primary = SpanLabel{.span = exceeded->span},
       .help = {
           "`protoreach check` recompiles with larger queues as needed; or make `--bound` or the capacity smaller"}});
}

class BuildPlanner {
 public:
  BuildPlanner(const FrontendResult& frontendResult, std::optional<std::uint32_t> bound)
      : provider_(frontendResult, bound.value_or(defaultBound), CheckSet::all()),
        plan_{.embeddedModel = {.sources = frontendResult.sources, .warnings = frontendResult.diagnostics}} {
    plan_.embeddedModel.boundIsFixed = bound.has_value();
  }

  backend::BuildPlan createPlan() && {
    const SearchResult probe = probeCapacities();
    const std::shared_ptr<const ir::KernelModule> probed = provider_.getKernels();
    addVariant(*probed);
    const bool isExhaustive = probe.terminationReason == TerminationReason::Exhausted;
    if (!isExhaustive) addLargerQueueVariants();
    plan_.embeddedModel.searchVariantCount = plan_.embeddedModel.variants.size();
    if (probed->modelInfo.channelProperties) addBoundVariants(!isExhaustive || hitQueueBound(probe, probed->modelInfo));
    if (probed->modelInfo.channelProperties && !isExhaustive && !plan_.embeddedModel.boundIsFixed)
      addLowerBoundVariants();
    return std::move(plan_);
  }

 private:
  static bool hitQueueBound(const SearchResult& probe, const ModelInfo& modelInfo) {
    const std::vector<Finding>& findings = modelInfo.findings;
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.kind == FindingKind::Bound && probe.findingHit[&finding - findings.data()];
    });
  }

  /// Searches the first states, and recompiles with larger queues as needed.
  SearchResult probeCapacities() {
    // Proofs start when the smallest capacities are exceeded, so a verifier that may need them includes that variant.
    std::ignore = provider_.compileInitial();
    const std::shared_ptr<const ir::KernelModule> smallest = provider_.getKernels();
    SearchResult probe = runProbeSearch(provider_, maxProbeStates);
    if (smallest->modelInfo.channelProperties && smallest != provider_.getKernels()) addVariant(*smallest);
    return probe;
  }

  void addLargerQueueVariants() try {
    const auto isCapacityFinding = [](const Finding& finding) { return finding.kind == FindingKind::CapacityExceeded; };
    const std::uint64_t maxUnrollCost =
        std::max(smallUnrollCost, maxUnrollCostFactor * provider_.getKernels()->pool->getCost());
    while (std::ranges::any_of(getLastVariant().findings, isCapacityFinding)) {
      if (!provider_.compileWithLargerQueues(std::vector(getLastVariant().findings.size(), true)))
        provider_.throwCompileError();
      if (provider_.getKernels()->pool->getCost() > maxUnrollCost) throw makeCapacityError(getLastVariant());
      addVariant(*provider_.getKernels());
    }
  } catch (const CompileError& error) {
    // As in `check`, the error is reported only if a search needs the missing variant.
    plan_.embeddedModel.compileError = error.diagnostic;
  }

  void addBoundVariants(bool mayBeTruncated) {
    for (std::optional bound = proofBound; bound && provider_.compileWithBound(*bound);
         bound = getNextBound(getLastVariant(), 1)) {
      addVariant(*provider_.getKernelsWithBound(*bound));
      if (plan_.embeddedModel.boundIsFixed || !mayBeTruncated) return;
    }
  }

  void addLowerBoundVariants() {
    for (std::uint32_t bound = 1; bound <= maxLoweredBound && provider_.compileWithBound(bound); ++bound)
      addVariant(*provider_.getKernelsWithBound(bound));
  }

  [[nodiscard]] const ModelInfo& getLastVariant() const { return plan_.embeddedModel.variants.back(); }

  void addVariant(const ir::KernelModule& kernelModule) {
    auto& lirModules = plan_.lirModules.emplace_back();
    for (std::size_t kindIndex = 0; kindIndex < kernelKindCount; ++kindIndex)
      lirModules[kindIndex] = backend::buildLir(kernelModule, static_cast<KernelKind>(kindIndex));
    // Only the variants of the main search see many states, and they are added first.
    const bool isSearchVariant = plan_.embeddedModel.searchVariantCount == 0;
    plan_.circuits.push_back(isSearchVariant
                                 ? backend::planCircuit(kernelModule,
                                                        lirModules[static_cast<std::size_t>(KernelKind::Successors)],
                                                        backend::CircuitPolicy::IfFaster)
                                 : std::nullopt);
    ModelInfo& variant = plan_.embeddedModel.variants.emplace_back(kernelModule.modelInfo);
    variant.sources.clear();
    variant.warnings.clear();
  }

  JitModelProvider provider_;
  backend::BuildPlan plan_;
};

}  // namespace

backend::BuildPlan planBuild(const FrontendResult& frontendResult, std::optional<std::uint32_t> bound) {
  return BuildPlanner(frontendResult, bound).createPlan();
}

}  // namespace protoreach::standalone
