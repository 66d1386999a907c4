#include "runtime/reduction/stubborn_sets.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/support/simd_dispatch.h"

namespace protoreach {

using dependency::blockSize;

StubbornSetSelector::StubbornSetSelector(const ModelInfo& modelInfo, CheckSet checks)
    : modelInfo_(&modelInfo),
      tables_(modelInfo.partialOrderTables.get()),
      instanceCount_(modelInfo.instances.size()),
      blockCount_((instanceCount_ + blockSize - 1) / blockSize),
      visibleChecks_(getVisibleCheckMask(checks)),
      bestKeyTransitions_(batchSize * instanceCount_, noKey),
      enabledInstances_(batchSize * blockCount_),
      candidateInstances_(enabledInstances_),
      selectedInstances_(enabledInstances_),
      closure_(blockCount_),
      pendingInstances_(blockCount_),
      uselessInstances_(blockCount_) {
  for (Id label = 0; label < modelInfo.labels.size(); ++label) {
    labelInstances_.push_back(modelInfo.labels[label].instance);
    labelRanks_.push_back(rankKeyTransition(label, tables_->keyAttributes[label]));
  }
}

Id StubbornSetSelector::rankKeyTransition(Id label, Id attributes) const {
  if ((attributes & (visibleChecks_ | dependency::noCandidate)) != 0) return noKey;
  // Receptions are preferred, so that queues stay short and the search may end without meeting the bound.
  const Id growthClass = modelInfo_->labels[label].queue ? 1 : 2;
  return ((attributes & dependency::receiveOnly) != 0 ? 0 : growthClass) << labelBitCount | label;
}

template <bool IsSingleBlock>
bool StubbornSetSelector::computeClosure(const std::uint64_t* conflicts, Id instance) {
  const Id* firstColumns = tables_->firstColumns.data();
  if constexpr (IsSingleBlock) {
    std::uint64_t closure = getBit(instance);
    for (std::uint64_t processed = 0; processed != closure && (closure & uselessInstances_[0]) == 0;) {
      const std::uint64_t added = closure & ~std::exchange(processed, closure);
      for (std::uint64_t remaining = added; remaining != 0; remaining &= remaining - 1) {
        const Id* columns = firstColumns + std::countr_zero(remaining);
        if (columns[0] != columns[1]) closure |= conflicts[columns[0] * columnStride];
      }
    }
    closure_[0] = closure;
    return (closure & uselessInstances_[0]) == 0;
  }
  std::ranges::fill(closure_, 0);
  closure_[instance / blockSize] = getBit(instance);
  std::ranges::copy(closure_, pendingInstances_.begin());
  for (std::size_t block = instance / blockSize; block < blockCount_;) {
    std::uint64_t& pending = pendingInstances_[block];
    if (pending == 0) {
      ++block;
      continue;
    }
    const Id* columns = firstColumns + block * blockSize + std::countr_zero(pending);
    pending &= pending - 1;
    for (std::size_t column = columns[0]; column < columns[1]; ++column) {
      const std::size_t target = tables_->columnBlocks[column];
      const std::uint64_t added = conflicts[column * columnStride] & ~closure_[target];
      if ((added & uselessInstances_[target]) != 0) return false;
      closure_[target] |= added;
      pendingInstances_[target] |= added;
      if (added != 0) block = std::min(block, target);
    }
  }
  return true;
}

std::span<const std::uint64_t> StubbornSetSelector::getClosure(const Batch& batch, std::size_t row, Id instance) {
  std::ranges::fill(uselessInstances_, 0);
  static_cast<void>(computeClosure<false>(batch.getDependencyColumn(0) + row, instance));
  return closure_;
}

template <bool IsSingleBlock>
StubbornSet StubbornSetSelector::selectSet(const std::uint64_t* conflicts, std::size_t row) {
  const std::size_t blockCount = IsSingleBlock ? 1 : blockCount_;
  const std::uint64_t* enabled = &enabledInstances_[row * blockCount];
  std::uint64_t* selected = &selectedInstances_[row * blockCount];
  int totalCount = 0;
  for (std::size_t block = 0; block < blockCount; ++block) {
    totalCount += std::popcount(enabled[block]);
    uselessInstances_[block] = 0;
  }
  StubbornSet best;
  std::uint64_t minCost = ~std::uint64_t{0};
  for (std::size_t block = 0; block < blockCount; ++block) {
    for (std::uint64_t bits = candidateInstances_[row * blockCount + block]; bits != 0; bits &= bits - 1) {
      const auto instance = static_cast<Id>(block * blockSize + std::countr_zero(bits));
      const Id key = std::exchange(bestKeyTransitions_[row * instanceCount_ + instance], noKey);
      const auto computeCost = [key](int enabledCount) {
        return std::uint64_t{key >> labelBitCount} << 56U | static_cast<std::uint64_t>(enabledCount) << 32U | key;
      };
      if (totalCount == 1 || computeCost(1) >= minCost) continue;
      int enabledCount = totalCount;
      if (computeClosure<IsSingleBlock>(conflicts, instance)) {
        enabledCount = 0;
        for (std::size_t index = 0; index < blockCount; ++index)
          enabledCount += std::popcount(closure_[index] & enabled[index]);
      }
      if (enabledCount == totalCount) {
        uselessInstances_[block] |= getBit(instance);
      } else if (computeCost(enabledCount) < minCost) {
        minCost = computeCost(enabledCount);
        std::copy_n(closure_.begin(), blockCount, selected);
        best = {selected, key & OutputTag::noLabel, key >> labelBitCount == 0};
      }
    }
  }
  return best;
}

std::span<StubbornSet> StubbornSetSelector::selectSets(Batch& batch) {
  const std::size_t stateCount = batch.size();
  std::fill_n(enabledInstances_.begin(), stateCount * blockCount_, 0);
  std::fill_n(candidateInstances_.begin(), stateCount * blockCount_, 0);
  const auto addStep = [this](OutputTag tag, Id rank) {
    const Id instance = labelInstances_[tag.getLabel()];
    const std::size_t block = tag.getStateIndex() * blockCount_ + instance / blockSize;
    Id& best = bestKeyTransitions_[tag.getStateIndex() * instanceCount_ + instance];
    best = std::min(best, rank);
    enabledInstances_[block] |= getBit(instance);
    candidateInstances_[block] |= rank != noKey ? getBit(instance) : 0;
  };
  for (const OutputTag tag : batch.getSuccessors()) addStep(tag, labelRanks_[tag.getLabel()]);
  for (const OutputTag key : batch.computeDependencies())
    addStep(key, rankKeyTransition(key.getLabel(), key.getPayloadId()));

  const std::uint64_t* conflicts = batch.getDependencyColumn(0);
  dispatchSimd(simdLevel_, [&] {
    for (std::size_t row = 0; row < stateCount; ++row)
      sets_[row] = blockCount_ == 1 ? selectSet<true>(conflicts + row, row) : selectSet<false>(conflicts + row, row);
  });
  return std::span(sets_).first(stateCount);
}

}  // namespace protoreach
