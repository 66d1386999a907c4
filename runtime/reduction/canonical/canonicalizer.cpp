#include "runtime/reduction/canonical/canonicalizer.h"

#include <algorithm>

#include "runtime/program/batch.h"
#include "runtime/reduction/canonical/dead_data_clearer.h"
#include "runtime/reduction/canonical/symmetry_canonicalizer.h"

namespace protoreach {

Canonicalizer::Canonicalizer(CompiledModel& model, bool symmetryEnabled, bool deadVariablesEnabled,
                             std::span<const Id> fixedCounts) {
  const ModelInfo& modelInfo = model.getModelInfo();
  const CanonicalizationPlans* plans = modelInfo.canonicalizationPlans.get();
  if (deadVariablesEnabled && modelInfo.hasDeadData)
    clearer_ = std::make_unique<canonical::DeadDataClearer>(plans->clearingGroups, modelInfo.wordCount);
  if (!symmetryEnabled || modelInfo.symmetricTypes.empty()) return;
  const canonical::SymmetryPlan& plan = plans->symmetryPlans[clearer_ ? 1 : 0];
  if (plan.types.empty()) return;
  std::vector<Id> fixedCountsOfPlan(plan.types.size());
  for (std::size_t type = 0; type < plan.types.size() && !fixedCounts.empty(); ++type)
    fixedCountsOfPlan[type] = fixedCounts[plan.types[type].nameIndex];
  symmetry_ =
      std::make_unique<canonical::SymmetryCanonicalizer>(plan, modelInfo.wordCount, std::move(fixedCountsOfPlan));
}

Canonicalizer::Canonicalizer(Canonicalizer&& other) noexcept = default;
Canonicalizer::~Canonicalizer() = default;

void Canonicalizer::canonicalize(std::uint64_t* words, std::size_t count) {
  if (clearer_) clearer_->clearStates(words, count);
  if (symmetry_) symmetry_->canonicalize(words, count);
}

void Canonicalizer::canonicalizeSuccessors(Batch& batch) {
  if (!symmetry_) {
    if (clearer_) clearer_->clearSuccessors(batch);
    return;
  }
  const std::size_t successorCount = batch.getSuccessors().size();
  const std::size_t chunkSize = batch.getWordCount() * columnStride;
  for (std::size_t index = chunkOffsets_.size(); index < successorCount; ++index)
    chunkOffsets_.push_back(static_cast<std::uint32_t>(index / batchSize * chunkSize + index % batchSize));
  chunks_.resize(std::max(chunks_.size(), (successorCount / batchSize + 1) * chunkSize));
  batch.scatterSuccessors(chunkOffsets_, chunks_.data());
  for (std::size_t word = 0; word < batch.getWordCount(); ++word) batch.getDeltas(word).size = 0;
  for (std::size_t first = 0; first < successorCount; first += batchSize) {
    const std::size_t count = std::min(batchSize, successorCount - first);
    std::uint64_t* chunk = &chunks_[first / batchSize * chunkSize];
    canonicalize(chunk, count);
    for (std::size_t word = 0; word < batch.getWordCount(); ++word)
      appendDeltas(batch, word, {chunk + word * columnStride, count}, first);
  }
}

void Canonicalizer::appendDeltas(Batch& batch, std::size_t word, std::span<const std::uint64_t> values,
                                 std::size_t first) {
  const std::uint64_t* sources = batch.getColumn(word);
  const OutputTag* tags = batch.getSuccessors().data();
  const bool needsEveryDelta = batch.getWordCount() == 1;
  auto [items, targets, size] = batch.getDeltas(word);
  for (std::size_t index = first; const std::uint64_t value : values) {
    items[size] = value;
    targets[size] = index;
    size += (value != sources[tags[index++].getStateIndex()] ? 1 : 0) | (needsEveryDelta ? 1 : 0);
  }
  batch.getDeltas(word).size = size;
}

}  // namespace protoreach
