#include "compiler/analysis/reduction_support.h"

namespace protoreach::analysis {
namespace {

constexpr ReductionSupport fullSupport{.sleepSets = true,
                                       .stubbornSets = true,
                                       .canonicalization = true,
                                       .rankingFunction = true,
                                       .unboundedProofs = true};

// These switches have no default case, so a new enumerator causes a warning. It supports nothing until it has a case.

ReductionSupport getSupport(StepKind kind) {
  switch (kind) {
    case StepKind::Transition:
    case StepKind::Ignore:
    case StepKind::Loss:
    case StepKind::Corruption: return fullSupport;
    case StepKind::Tick: return {.sleepSets = true, .canonicalization = true, .rankingFunction = true};
  }
  return {};
}

ReductionSupport getSupport(ir::AccessKind kind) {
  switch (kind) {
    case ir::AccessKind::Inspect:
    case ir::AccessKind::Await:
    case ir::AccessKind::Dequeue:
    case ir::AccessKind::Enqueue:
    case ir::AccessKind::BlockOnFull:
    case ir::AccessKind::DropOnFull:
    case ir::AccessKind::Flush:
    case ir::AccessKind::CallService:
    case ir::AccessKind::Rendezvous: return fullSupport;
  }
  return {};
}

}  // namespace

ReductionSupport computeReductionSupport(const ir::Module& module) {
  ReductionSupport support = fullSupport;
  const auto intersect = [&support](const ReductionSupport& other) {
    support.sleepSets &= other.sleepSets;
    support.stubbornSets &= other.stubbornSets;
    support.canonicalization &= other.canonicalization;
    support.rankingFunction &= other.rankingFunction;
    support.unboundedProofs &= other.unboundedProofs;
  };
  for (const Label& label : module.metadata.labels) intersect(getSupport(label.kind));
  ir::forEachAccess(module, [&](const ir::ResourceAccess& access) { intersect(getSupport(access.kind)); });
  // Whether a step is cut then depends on what other instances have done, which no resource access records.
  if (module.hasGlobalConstraint) support.unboundedProofs = false;
  // Partial-order reduction does not preserve queue lengths, so `--require-bounded` relies on the proofs.
  support.stubbornSets &= support.unboundedProofs;
  return support;
}

}  // namespace protoreach::analysis
