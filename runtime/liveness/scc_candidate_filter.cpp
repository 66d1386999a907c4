#include "runtime/liveness/scc_candidate_filter.h"

#include <algorithm>

#include "runtime/support/hash.h"

namespace protoreach {
namespace {

// A state that survives its walk goes to the exact search, which costs some hundred times more for each step.
constexpr std::uint32_t maxWalkLength = 256;
constexpr std::uint32_t maxQuotientWalkLength = 24;
constexpr std::uint32_t maxFlagWalkLength = 2048;

/// Liveness flags cost more than a step, and most walks end without them.
constexpr std::uint32_t livenessFlagInterval = 4;

// The bits of a priority class.
constexpr std::uint8_t regularPriority = 1;
/// Finishing work in progress lowers the weight soonest. A longer walk needs every kind of step to collect its flags,
/// so this bit counts only during the first `continuationStepCount` steps.
constexpr std::uint8_t continuesWorkPriority = 2;
constexpr std::uint32_t continuationStepCount = 48;
constexpr std::uint8_t decreasesWeightPriority = 4;

/// Whether the step consumes a message or may leave a state that is not final.
bool continuesWork(const ModelInfo& modelInfo, const Label& label) {
  if (label.queue) return true;
  if (label.kind == StepKind::Tick) return false;
  const MachineInfo& machine = modelInfo.machines[modelInfo.instances[label.instance].machine];
  return std::ranges::any_of(machine.transitions[label.transition].sources,
                             [&](Id state) { return !machine.states[state].final; });
}

std::uint8_t computePriorityClass(const ModelInfo& modelInfo, const Label& label) {
  if (label.optional) return 0;
  return regularPriority | (continuesWork(modelInfo, label) ? continuesWorkPriority : 0) |
         (label.decreasesWeight ? decreasesWeightPriority : 0);
}

}  // namespace

SccCandidateFilter::SccCandidateFilter(CompiledModel& model, const LivenessChecker& checker)
    : SccCandidateFilter(model, checker, WalkMode::Both) {
  if (!model.getModelInfo().reductions.symmetry) return;
  mode_ = WalkMode::LesserState;
  filterWithoutSymmetry_.reset(new SccCandidateFilter(model.getWithoutSymmetry(), checker, WalkMode::SatisfyingFlags));
}

SccCandidateFilter::SccCandidateFilter(CompiledModel& model, const LivenessChecker& checker, WalkMode mode)
    : mode_(mode),
      modelInfo_(&model.getModelInfo()),
      checker_(&checker),
      walker_(model),
      startStates_(batchSize * modelInfo_->wordCount),
      walkFlags_(batchSize * modelInfo_->flagWordCount) {
  for (const Label& label : modelInfo_->labels) labelPriorities_.push_back(computePriorityClass(*modelInfo_, label));
}

void SccCandidateFilter::addBatch(const Batch& batch) {
  // A state without a regular step is a bottom SCC by itself, which generated code checks.
  constexpr std::uint64_t decidingFlags =
      1U << state_flag::regular | 1U << state_flag::transient | 1U << state_flag::decreasesWeight;
  const std::span<const std::uint64_t> flags(batch.getFlagColumn(0), batch.size());
  std::array<std::uint16_t, batchSize> undecidedRows;
  std::size_t undecidedCount = 0;
  for (std::size_t row = 0; row < flags.size(); ++row) {
    undecidedRows[undecidedCount] = static_cast<std::uint16_t>(row);
    undecidedCount += (flags[row] & decidingFlags) == 1U << state_flag::regular ? 1 : 0;
  }
  for (const std::size_t row : std::span(undecidedRows).first(undecidedCount)) {
    addWalk(batch.getColumn(0) + row, columnStride);
  }
}

std::vector<SccCandidate> SccCandidateFilter::takeCandidates() {
  while (!walks_.empty()) advanceWalks();
  return filterWithoutSymmetry_ ? filterWithoutSymmetry_->takeCandidates() : std::move(candidates_);
}

void SccCandidateFilter::addWalk(const std::uint64_t* words, std::size_t stride) {
  while (walks_.size() == batchSize) advanceWalks();
  const std::size_t walk = walker_.addWalk(words, stride);
  walks_.emplace_back();
  const std::span<std::uint64_t> startState = getStartState(walk);
  for (std::size_t word = 0; word < startState.size(); ++word) startState[word] = words[word * stride];
  std::ranges::fill(getFlags(walk), 0);
}

void SccCandidateFilter::removeWalk(std::size_t walk) {
  walker_.removeWalk(walk);
  const std::size_t last = walks_.size() - 1;
  walks_[walk] = walks_[last];
  walks_.pop_back();
  // Loops, because a call of `memmove` costs more than these few words.
  for (std::size_t word = 0; word < getStartState(walk).size(); ++word)
    getStartState(walk)[word] = getStartState(last)[word];
  for (std::size_t word = 0; word < getFlags(walk).size(); ++word) getFlags(walk)[word] = getFlags(last)[word];
}

void SccCandidateFilter::advanceWalks() {
  Batch& batch = walker_.getBatch();
  walker_.expand(Reducer::Mode::Approximate);
  const auto isBoundary = [](std::uint64_t flags) { return testFlag({&flags, 1}, state_flag::boundary); };
  const bool collectsFlags = mode_ != WalkMode::LesserState && ++iterationCount_ % livenessFlagInterval == 0;
  if (collectsFlags || std::ranges::any_of(std::span(batch.getFlagColumn(0), batch.size()), isBoundary)) {
    batch.addLivenessFlags();
  }
  std::array<StateOrderKey, batchSize> keys;
  computeOrderKeys(*modelInfo_, batch, keys);
  const std::array<std::uint8_t, batchSize> priorities = takeSteps(keys);
  batch.canonicalize(walks_.size());

  for (std::size_t walk = walks_.size(); walk-- > 0;) {
    if (walks_[walk].length++ == 0) walks_[walk].startKey = keys[walk];
    if (startsAtBoundary(walk, priorities[walk])) {
      if (!isRefutedByFlags(walk)) addCandidate(walk);
      removeWalk(walk);
    } else if (isRefutedByState(walk, keys[walk], priorities[walk]) || (collectsFlags && isRefutedByFlags(walk))) {
      removeWalk(walk);
    } else if (filterWithoutSymmetry_ && walks_[walk].length == maxQuotientWalkLength) {
      filterWithoutSymmetry_->addWalk(getStartState(walk).data(), 1);
      removeWalk(walk);
    } else if (walks_[walk].length == (mode_ == WalkMode::SatisfyingFlags ? maxFlagWalkLength : maxWalkLength)) {
      addCandidate(walk);
      removeWalk(walk);
    }
  }
}

std::array<std::uint8_t, batchSize> SccCandidateFilter::takeSteps(std::span<const StateOrderKey> keys) {
  constexpr unsigned classShift = 56;
  const std::span<const std::uint64_t> priorities = walker_.takeBestSteps([&](OutputTag tag) {
    const std::uint32_t length = walks_[tag.getStateIndex()].length;
    const std::uint64_t priorityClass =
        labelPriorities_[tag.getLabel()] & (length < continuationStepCount ? ~0U : ~unsigned{continuesWorkPriority});
    const std::uint64_t random = (keys[tag.getStateIndex()].hash + length) * (2 * tag.getLabel() + 1) * mixMultiplier;
    return priorityClass << classShift | random >> (64 - classShift);
  });
  std::array<std::uint8_t, batchSize> priorityClasses;
  for (std::size_t walk = 0; walk < priorities.size(); ++walk) priorityClasses[walk] = priorities[walk] >> classShift;
  return priorityClasses;
}

bool SccCandidateFilter::isRefutedByState(std::size_t walk, StateOrderKey key, std::uint8_t priority) const {
  // No regular step leads on, so none leads back to the start.
  if (priority == 0) return true;
  // This walk may leave the graph that was searched, where a lesser state was never a candidate and a cut never
  // reported.
  if (mode_ == WalkMode::SatisfyingFlags) return false;
  const StateOrderKey startKey = walks_[walk].startKey;
  return key < startKey || walker_.getBatch().hasFlag(walk, state_flag::transient) ||
         (key.weight == startKey.weight && (priority & decreasesWeightPriority) != 0);
}

bool SccCandidateFilter::isRefutedByFlags(std::size_t walk) {
  walker_.getBatch().mergeFlagsInto(walk, getFlags(walk));
  return checker_->areAllSatisfied(getFlags(walk));
}

bool SccCandidateFilter::startsAtBoundary(std::size_t walk, std::uint8_t priority) const {
  const Batch& batch = walker_.getBatch();
  return priority == 0 && walks_[walk].length == 1 && batch.hasFlag(walk, state_flag::boundary) &&
         !batch.hasFlag(walk, state_flag::transient);
}

void SccCandidateFilter::addCandidate(std::size_t walk) {
  SccCandidateFilter& owner = filterWithoutSymmetry_ ? *filterWithoutSymmetry_ : *this;
  owner.candidates_.push_back({walks_[walk].startKey, {std::from_range, getStartState(walk)}});
}

}  // namespace protoreach
