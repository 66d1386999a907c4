#include "runtime/liveness/off_grid/off_grid_candidate_filter.h"

#include <algorithm>
#include <utility>

#include "runtime/liveness/off_grid/off_grid_traps.h"
#include "runtime/program/metadata/time_info.h"
#include "runtime/support/hash.h"

namespace protoreach {
namespace {

constexpr std::uint32_t maxWalkStepCount = 1024;

// The bits of `labelTraits_`. An optional step has none.
constexpr std::uint8_t regularTrait = 1;
/// Every state that rounds to the source has the step, at once or after some ticks.
constexpr std::uint8_t certainTrait = 2;
/// The step leads to a lesser state.
constexpr std::uint8_t decreasingTrait = 4;

}  // namespace

OffGridCandidateFilter::OffGridCandidateFilter(CompiledModel& model, const LivenessChecker& checker)
    : modelInfo_(&model.getModelInfo()),
      checker_(&checker),
      batch_(model),
      wordCount_(modelInfo_->wordCount),
      recordSize_(2 * wordCount_ + modelInfo_->flagWordCount) {
  const std::vector<bool> isTimeIndependent = findTimeIndependentLabels(*modelInfo_);
  for (const Label& label : modelInfo_->labels) {
    const bool isTick = label.kind == StepKind::Tick;
    const unsigned traits = regularTrait | (isTick || isTimeIndependent[labelTraits_.size()] ? certainTrait : 0U) |
                            (isTick || label.decreasesWeight ? decreasingTrait : 0U);
    labelTraits_.push_back(label.optional ? 0 : static_cast<std::uint8_t>(traits));
  }
}

void OffGridCandidateFilter::addBatch(const Batch& batch) {
  constexpr std::uint8_t refutingTraits = certainTrait | decreasingTrait;
  std::array<bool, batchSize> hasLesserSuccessor{};
  for (const OutputTag tag : batch.getSuccessors())
    hasLesserSuccessor[tag.getStateIndex()] |= (labelTraits_[tag.getLabel()] & refutingTraits) == refutingTraits;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    if (hasLesserSuccessor[row] || !batch.hasFlag(row, state_flag::regular)) continue;
    walks_.push_back({.remainingStepCount = maxWalkStepCount});
    records_.resize(records_.size() + recordSize_);
    const std::span<std::uint64_t> record = std::span(records_).last(recordSize_);
    for (std::size_t word = 0; word < wordCount_; ++word)
      record[word] = record[wordCount_ + word] = batch.getColumn(word)[row];
  }
  while (walks_.size() >= batchSize) advanceWalks();
}

std::vector<SccCandidate> OffGridCandidateFilter::takeCandidates() {
  while (!walks_.empty()) advanceWalks();
  // Several branches of one walk may survive.
  std::ranges::sort(candidates_);
  candidates_.erase(std::ranges::unique(candidates_).begin(), candidates_.end());
  return std::exchange(candidates_, {});
}

void OffGridCandidateFilter::advanceWalks() {
  expandWalks();
  // In every step, because one branch that misses its flags keeps the candidate.
  batch_.addLivenessFlags();
  const std::array<OrderKey, batchSize> keys = computeKeys();
  const std::array<StepSummary, batchSize> summaries = summarizeSteps(keys);

  std::array<bool, batchSize> isForked{};
  for (std::size_t row = 0; row < batch_.size(); ++row) {
    Walk& walk = activeWalks_[row];
    const StepSummary& steps = summaries[row];
    if (std::exchange(walk.isAtStart, false)) walk.startKey = keys[row];
    if (isRefuted(row, keys[row], steps)) continue;
    // A step that runs `cut` is a self-loop, which a walk cannot leave.
    const bool mayStay = steps.priority == 0 && batch_.hasFlag(row, state_flag::boundary);
    if (mayStay || walk.remainingStepCount == 0) {
      candidates_.push_back({{walk.startKey.weight, walk.startKey.hash},
                             {std::from_range, getActiveRecord(row).subspan(wordCount_, wordCount_)}});
    } else if (steps.priority > 0) {
      --walk.remainingStepCount;
      pushWalk(row, steps.selectedIndex);
    } else if (steps.count > 0) {
      walk.remainingStepCount = (walk.remainingStepCount - 1) / steps.count;
      isForked[row] = true;
    }
  }
  for (std::size_t index = 0; const OutputTag tag : batch_.getSuccessors()) {
    if (isForked[tag.getStateIndex()] && labelTraits_[tag.getLabel()] != 0) pushWalk(tag.getStateIndex(), index);
    ++index;
  }
}

void OffGridCandidateFilter::expandWalks() {
  const std::size_t walkCount = std::min(walks_.size(), batchSize);
  activeWalks_.assign_range(std::span(walks_).last(walkCount));
  activeRecords_.assign_range(std::span(records_).last(walkCount * recordSize_));
  walks_.resize(walks_.size() - walkCount);
  records_.resize(walks_.size() * recordSize_);
  for (std::size_t word = 0; word < wordCount_; ++word) {
    std::uint64_t* column = batch_.getColumn(word);
    for (std::size_t row = 0; row < walkCount; ++row) column[row] = activeRecords_[row * recordSize_ + word];
  }
  batch_.run(KernelKind::Successors, walkCount);
  batch_.materializeSuccessors(successorWords_);
}

std::array<OffGridCandidateFilter::OrderKey, batchSize> OffGridCandidateFilter::computeKeys() const {
  const std::size_t stateCount = batch_.size();
  std::array<StateOrderKey, batchSize> stateKeys;
  computeOrderKeys(*modelInfo_, batch_, stateKeys);
  std::array<std::uint64_t, batchSize> maxCountdowns{};
  for (const Countdown& countdown : modelInfo_->time->countdowns) {
    const BitField field = countdown.field;
    const std::uint64_t* column = batch_.getColumn(field.word);
    for (std::size_t row = 0; row < stateCount; ++row)
      maxCountdowns[row] = std::max(maxCountdowns[row], field.extract(column[row]));
  }
  std::array<OrderKey, batchSize> keys;
  for (std::size_t row = 0; row < stateCount; ++row)
    keys[row] = {stateKeys[row].weight, maxCountdowns[row], stateKeys[row].hash};
  return keys;
}

std::array<OffGridCandidateFilter::StepSummary, batchSize> OffGridCandidateFilter::summarizeSteps(
    std::span<const OrderKey> keys) const {
  constexpr unsigned traitShift = 56;
  std::array<StepSummary, batchSize> summaries{};
  const std::span<const OutputTag> successors = batch_.getSuccessors();
  for (std::uint32_t index = 0; index < successors.size(); ++index) {
    const std::size_t row = successors[index].getStateIndex();
    const Id label = successors[index].getLabel();
    const std::uint64_t traits = labelTraits_[label];
    if (traits == 0) continue;
    StepSummary& summary = summaries[row];
    ++summary.count;
    if ((traits & certainTrait) == 0 && batch_.hasFlag(row, modelInfo_->time->urgentStepFlag)) {
      summary.hasUncertainStep = true;
      continue;
    }
    const std::uint64_t random =
        (keys[row].hash + activeWalks_[row].remainingStepCount) * (2 * label + 1) * mixMultiplier;
    const std::uint64_t priority = (traits | certainTrait) << traitShift | random >> (64 - traitShift);
    if (priority <= summary.priority) continue;
    summary.priority = priority;
    summary.selectedIndex = index;
  }
  return summaries;
}

bool OffGridCandidateFilter::isRefuted(std::size_t row, OrderKey key, const StepSummary& steps) {
  if (key < activeWalks_[row].startKey) return true;
  const bool hasUrgentStep = batch_.hasFlag(row, modelInfo_->time->urgentStepFlag);
  const bool isTransient = batch_.hasFlag(row, state_flag::transient);
  if (isTransient && !hasUrgentStep) return true;
  // A step that aborts sets flags too, and is not among `steps`.
  const bool mayAbort = isTransient || batch_.hasFlag(row, state_flag::boundary);
  if (hasUrgentStep && (mayAbort || (steps.hasUncertainStep && steps.count > 1))) return false;
  const std::span<std::uint64_t> flags = getActiveRecord(row).subspan(2 * wordCount_);
  // Flags refer to instances, so they cannot be accumulated along a walk through the symmetry quotient.
  if (modelInfo_->reductions.symmetry) std::ranges::fill(flags, 0);
  batch_.mergeFlagsInto(row, flags);
  return checker_->areAllSatisfied(flags);
}

void OffGridCandidateFilter::pushWalk(std::size_t row, std::size_t successorIndex) {
  walks_.push_back(activeWalks_[row]);
  records_.append_range(std::span(successorWords_).subspan(successorIndex * wordCount_, wordCount_));
  records_.append_range(getActiveRecord(row).subspan(wordCount_));
}

}  // namespace protoreach
