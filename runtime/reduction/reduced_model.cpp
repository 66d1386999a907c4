#include "runtime/reduction/reduced_model.h"

#include <algorithm>
#include <optional>

#include "runtime/reduction/cycle_proviso.h"
#include "runtime/reduction/deferred_loss.h"

namespace protoreach {
namespace {

class SuccessorReducer final : public Reducer {
 public:
  SuccessorReducer(CompiledModel& fullModel, const ModelInfo& modelInfo, CheckSet checks)
      : updatesWeightFlags_(checks.hasLivenessChecks()),
        canonicalizer_(fullModel, modelInfo.reductions.symmetry, modelInfo.reductions.deadData) {
    if (modelInfo.reductions.deferredLoss) lossSelector_.emplace(modelInfo, checks);
    if (!modelInfo.reductions.partialOrder) return;
    for (const Label& label : modelInfo.labels) {
      weightFlags_.push_back(label.decreasesWeight ? 1U << state_flag::decreasesWeight : 0);
    }
    selector_.emplace(modelInfo, checks);
    proviso_.emplace(fullModel, checks, modelInfo.reductions);
  }

  void reduce(Batch& batch, KernelContext& context, Mode mode) override {
    if (selector_) pruneToStubbornSets(batch, context, mode);
    if (mode == Mode::Approximate) return;
    if (lossSelector_) {
      lossSelector_->selectLosses(batch);
      keepSuccessors(batch, context, [&](OutputTag tag) { return lossSelector_->isKept(batch, tag); });
    }
    canonicalizer_.canonicalizeSuccessors(batch);
  }

  void canonicalize(const Batch& batch, std::size_t stateCount) override {
    canonicalizer_.canonicalize(batch.getColumn(0), stateCount);
  }

 private:
  void pruneToStubbornSets(Batch& batch, KernelContext& context, Mode mode) {
    const std::span<StubbornSet> sets = selector_->selectSets(batch);
    if (mode == Mode::Exact) proviso_->enforce(batch, sets);
    keepSuccessors(batch, context,
                   [&](OutputTag tag) { return selector_->contains(sets[tag.getStateIndex()], tag.getLabel()); });
    if (updatesWeightFlags_) updateWeightFlags(batch.getSuccessors(), {context.flags, batch.size()});
  }

  void keepSuccessors(Batch& batch, KernelContext& context, const auto& isKept) {
    keptIndexes_.resize(std::max(keptIndexes_.size(), batch.getSuccessors().size()));
    std::size_t keptCount = 0;
    for (std::uint32_t index = 0; const OutputTag tag : batch.getSuccessors()) {
      keptIndexes_[keptCount] = index++;
      keptCount += isKept(tag) ? 1 : 0;
    }
    if (keptCount < batch.getSuccessors().size()) batch.keepSuccessors(std::span(keptIndexes_).first(keptCount));
    context.stepCount = keptCount;
  }

  /// Only a step that is kept shows that a state is not the minimum of its SCC.
  void updateWeightFlags(std::span<const OutputTag> successors, std::span<std::uint64_t> flags) const {
    for (std::uint64_t& stateFlags : flags) stateFlags &= ~(std::uint64_t{1} << state_flag::decreasesWeight);
    const std::uint8_t* weightFlags = weightFlags_.data();
    for (const OutputTag tag : successors) flags[tag.getStateIndex()] |= weightFlags[tag.getLabel()];
  }

  bool updatesWeightFlags_;
  /// For each label, the bit of `state_flag::decreasesWeight` or 0.
  std::vector<std::uint8_t> weightFlags_;
  Canonicalizer canonicalizer_;
  std::optional<StubbornSetSelector> selector_;
  std::optional<CycleProviso> proviso_;
  std::optional<DeferredLossSelector> lossSelector_;
  std::vector<std::uint32_t> keptIndexes_;
};

}  // namespace

Reductions getApplicableReductions(const ModelInfo& modelInfo, CheckSet checks) {
  const bool supportsCanonicalization = checks.supports(&MethodSupport::canonicalization);
  const bool supportsPartialOrder = modelInfo.partialOrderTables && checks.supports(&MethodSupport::partialOrder);
  return {.partialOrder = supportsPartialOrder,
          .symmetry = !modelInfo.symmetricTypes.empty() && supportsCanonicalization,
          .deadData = modelInfo.hasDeadData && supportsCanonicalization,
          .deferredLoss = supportsPartialOrder && DeferredLossSelector::isApplicable(modelInfo, checks)};
}

ReducedModel::ReducedModel(CompiledModel& fullModel, CheckSet checks, Reductions reductions)
    : fullModel_(&fullModel), checks_(checks), modelInfo_(fullModel.getModelInfo()) {
  reductions.deferredLoss = reductions.deferredLoss && !reductions.partialOrder;
  modelInfo_.reductions = reductions;
  const Batch batch(fullModel);
  Canonicalizer canonicalizer(fullModel, reductions.symmetry, reductions.deadData);
  std::vector<State>& states = modelInfo_.initialStates;
  for (std::size_t first = 0; first < states.size(); first += batchSize) {
    const std::size_t count = std::min(batchSize, states.size() - first);
    for (std::size_t row = 0; row < count; ++row) batch.setState(row, states[first + row]);
    canonicalizer.canonicalize(batch.getColumn(0), count);
    for (std::size_t row = 0; row < count; ++row) states[first + row] = batch.getState(row);
  }
  std::ranges::sort(states);
  states.erase(std::ranges::unique(states).begin(), states.end());
  if (!reductions.symmetry) return;
  reductions.symmetry = false;
  withoutSymmetry_ = std::make_unique<ReducedModel>(fullModel, checks, reductions);
}

std::unique_ptr<Reducer> ReducedModel::createReducer() {
  return modelInfo_.reductions.any() ? std::make_unique<SuccessorReducer>(*fullModel_, modelInfo_, checks_) : nullptr;
}

}  // namespace protoreach
