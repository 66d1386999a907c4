#include "runtime/reduction/cycle_proviso.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/support/hash.h"

namespace protoreach {
namespace {

/// A state that is minimal among this many successive key transitions is expanded fully, on a cycle or not.
constexpr std::uint32_t maxProvisoWalkLength = 4096;
/// Walks are memoised only from batches of at most this many states, and only if they have at least this length.
constexpr std::size_t maxNarrowBatchSize = 4;
constexpr std::size_t minMemoizedLength = 16;

}  // namespace

CycleProviso::CycleProviso(CompiledModel& model, CheckSet checks, Reductions reductions)
    : walker_(model),
      selector_(model.getModelInfo(), checks),
      canonicalizer_(model, reductions.symmetry, reductions.deadData),
      brentAnchors_(walker_.getBatch().getWordCount() * columnStride) {}

CycleProviso::OrderKey CycleProviso::getOrderKey(const Batch& batch, std::size_t row) {
  return {batch.getDependencyColumn(dependency::messageCountColumn)[row],
          hashWord(batch.getDependencyColumn(dependency::hashColumn)[row])};
}

void CycleProviso::enforce(const Batch& batch, std::span<StubbornSet> sets) {
  startWalks(batch, sets);
  for (std::uint32_t length = 1; !walks_.empty(); ++length) {
    Batch& current = walker_.getBatch();
    canonicalizer_.canonicalize(current.getColumn(0), walker_.size());
    walker_.expand();
    const std::span<const StubbornSet> currentSets = selector_.selectSets(current);
    std::array<WalkStatus, batchSize> statuses;
    for (std::size_t walk = 0; walk < walks_.size(); ++walk) {
      statuses[walk] = classifyWalk(walk, length, currentSets[walk], batch);
    }
    walker_.takeSteps(current, [&](std::uint32_t, OutputTag tag) {
      const auto walk = static_cast<std::uint32_t>(tag.getStateIndex());
      return tag.getLabel() == currentSets[walk].keyTransition ? walk : BatchWalker::noWalk;
    });
    for (std::size_t walk = walks_.size(); walk-- > 0;) {
      if (statuses[walk] == WalkStatus::Undecided) continue;
      if (statuses[walk] == WalkStatus::StartNeedsFullSet) sets[walks_[walk].startRow] = {};
      walker_.removeWalk(walk);
      std::swap(walks_[walk], walks_.back());
      walks_.pop_back();
    }
  }
}

void CycleProviso::startWalks(const Batch& batch, std::span<const StubbornSet> sets) {
  std::array<std::uint32_t, batchSize> walkOfRow;
  for (std::size_t row = 0; row < sets.size(); ++row) {
    walkOfRow[row] = BatchWalker::noWalk;
    if (sets[row].isFull() || sets[row].isKeyReceiveOnly) continue;
    if (!nonMinimalStates_.empty() && sets.size() <= maxNarrowBatchSize &&
        nonMinimalStates_.contains(batch.getState(row)))
      continue;
    walkOfRow[row] = walker_.addWalk(batch.getColumn(0) + row, columnStride);
    walks_.push_back({row, getOrderKey(batch, row)});
  }
  if (walks_.empty()) return;
  walker_.takeSteps(batch, [&](std::uint32_t, OutputTag tag) {
    const std::size_t row = tag.getStateIndex();
    return tag.getLabel() == sets[row].keyTransition ? walkOfRow[row] : BatchWalker::noWalk;
  });
}

CycleProviso::WalkStatus CycleProviso::classifyWalk(std::size_t walk, std::uint32_t length, const StubbornSet& set,
                                                    const Batch& startBatch) {
  const Batch& current = walker_.getBatch();
  std::vector<State>& path = walks_[walk].path;
  if (set.isFull() || getOrderKey(current, walk) < walks_[walk].startKey) {
    if (path.size() >= minMemoizedLength) {
      if (nonMinimalStates_.size() > maxProvisoWalkLength) nonMinimalStates_.clear();
      nonMinimalStates_.insert_range(path);
    }
    return WalkStatus::StartIsNotMinimal;
  }
  if (startBatch.size() <= maxNarrowBatchSize) path.push_back(current.getState(walk));
  if (length == maxProvisoWalkLength || isInState(walk, startBatch.getColumn(0))) return WalkStatus::StartNeedsFullSet;
  // Brent's algorithm detects a cycle that does not contain the start state.
  if (!std::has_single_bit(length)) {
    return isInState(walk, brentAnchors_.data()) ? WalkStatus::StartIsNotMinimal : WalkStatus::Undecided;
  }
  for (std::size_t word = 0; word < current.getWordCount(); ++word) {
    brentAnchors_[word * columnStride + walks_[walk].startRow] = current.getColumn(word)[walk];
  }
  return WalkStatus::Undecided;
}

bool CycleProviso::isInState(std::size_t walk, const std::uint64_t* columns) const {
  const Batch& current = walker_.getBatch();
  for (std::size_t word = 0; word < current.getWordCount(); ++word) {
    if (current.getColumn(word)[walk] != columns[word * columnStride + walks_[walk].startRow]) return false;
  }
  return true;
}

}  // namespace protoreach
