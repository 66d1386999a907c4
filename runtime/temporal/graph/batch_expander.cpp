#include "runtime/temporal/graph/batch_expander.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace protoreach::temporal {

BatchExpander::BatchExpander(CompiledModel& model, StateGraph& graph, CheckSet checks, Canonicalizer canonicalizer,
                             std::unique_ptr<SuccessorSelector> selector)
    : modelInfo_(&model.getModelInfo()),
      graph_(&graph),
      checks_(checks),
      canonicalizer_(std::move(canonicalizer)),
      selector_(std::move(selector)),
      batch_(model),
      knownClasses_(modelInfo_->labels.size()),
      findingHit_(modelInfo_->findings.size()) {
  const auto hasCondition = [](const EventCause& cause) { return cause.condition.has_value(); };
  for (const StepInfo& step : modelInfo_->temporal->steps)
    hasConditionalEvents_.push_back(std::ranges::any_of(step.events, hasCondition) ? 1 : 0);
}

Id BatchExpander::internState(const State& state) {
  batch_.setState(0, state);
  canonicalizer_.canonicalize(batch_.getColumn(0), 1);
  Key key = 0;
  Id id = 0;
  StateIndex& index = graph_->getIndex();
  const bool fits = index.getCompressor().encodeStates(batch_.getColumn(0), {&key, 1}, scratch_) &&
                    index.intern({&key, 1}, &id, block_, 1);
  return fits ? id : 0;
}

bool BatchExpander::expandChunk(GraphChunk& chunk, Id levelEnd, Id blockSize) {
  const std::span<const Key> keys = graph_->getIndex().getKeys(chunk.states);
  graph_->getIndex().getCompressor().decode(keys, batch_.getColumn(0), scratch_);
  batch_.run(KernelKind::Successors, keys.size());
  if (!internSuccessors(keys, levelEnd, blockSize)) return false;
  batch_.computeTemporalColumns(KernelKind::Atoms, keys.size(), modelInfo_->temporal->atomWordCount);
  writeAtoms(chunk, collectAbortedSteps());
  writeEdges(chunk);
  return true;
}

bool BatchExpander::internSuccessors(std::span<const Key> sourceKeys, Id levelEnd, Id blockSize) {
  const std::span<const OutputTag> tags = std::as_const(batch_).getSuccessors();
  if (keys_.size() < tags.size()) {
    keys_.resize(tags.size());
    targets_.resize(tags.size());
  }
  if (selector_) {
    isSelected_.resize(tags.size());
    selector_->selectSuccessors(batch_, isSelected_);
  }
  canonicalizer_.canonicalizeSuccessors(batch_);
  const std::span<Key> keys(keys_.data(), tags.size());
  for (std::size_t index = 0; index < tags.size(); ++index) keys[index] = sourceKeys[tags[index].getStateIndex()];
  if (!graph_->getIndex().getCompressor().encodeSuccessors(batch_, keys, scratch_)) return false;
  if (!selector_) return graph_->getIndex().intern(keys, targets_.data(), block_, blockSize);

  std::fill_n(targets_.begin(), tags.size(), 0);
  if (!internMarkedSuccessors(1, blockSize)) return false;
  if (!selector_->needsCycleProviso()) return true;
  std::array<bool, batchSize> mayCloseCycle{};
  for (std::size_t index = 0; index < tags.size(); ++index) {
    if (targets_[index] != 0 && targets_[index] < levelEnd) mayCloseCycle[tags[index].getStateIndex()] = true;
  }
  constexpr std::uint8_t addedByProviso = 2;
  for (std::size_t index = 0; index < tags.size(); ++index) {
    if (isSelected_[index] == 0 && mayCloseCycle[tags[index].getStateIndex()]) isSelected_[index] = addedByProviso;
  }
  return internMarkedSuccessors(addedByProviso, blockSize);
}

bool BatchExpander::internMarkedSuccessors(std::uint8_t mark, Id blockSize) {
  markedKeys_.clear();
  for (std::size_t index = 0; index < isSelected_.size(); ++index) {
    if (isSelected_[index] == mark) markedKeys_.push_back(keys_[index]);
  }
  markedTargets_.resize(markedKeys_.size());
  if (!graph_->getIndex().intern(markedKeys_, markedTargets_.data(), block_, blockSize)) return false;
  for (std::size_t index = 0, next = 0; next < markedTargets_.size(); ++index) {
    if (isSelected_[index] == mark) targets_[index] = markedTargets_[next++];
  }
  return true;
}

Id BatchExpander::internCandidateClass() {
  std::vector<std::pair<StepClass, Id>>& known = knownClasses_[candidateClass_.label];
  for (const auto& [stepClass, id] : known) {
    if (stepClass == candidateClass_) return id;
  }
  return known.emplace_back(candidateClass_, graph_->internStepClass(candidateClass_)).second;
}

Id BatchExpander::getConditionalClass(OutputTag tag) {
  candidateClass_.label = tag.getLabel();
  candidateClass_.isCut = false;
  candidateClass_.events.clear();
  for (const auto& [atom, condition] : modelInfo_->temporal->steps[tag.getLabel()].events) {
    if (!condition || batch_.hasAtom(tag.getStateIndex(), *condition)) candidateClass_.events.push_back(atom);
  }
  return internCandidateClass();
}

std::array<bool, batchSize> BatchExpander::collectAbortedSteps() {
  std::array<bool, batchSize> hasRegularCut{};
  abortedSteps_.clear();
  for (const OutputTag tag : batch_.getFindings()) {
    findingHit_[tag.getPayloadId()] = true;
    hasSafetyViolation_ = hasSafetyViolation_ || isViolation(*modelInfo_, tag, checks_);
    const FindingKind kind = modelInfo_->findings[tag.getPayloadId()].kind;
    const Id label = tag.getLabel();
    if (label == OutputTag::noLabel || kind == FindingKind::Dropped || modelInfo_->labels[label].optional) continue;
    abortedSteps_.push_back({tag.getStateIndex(), label});
    if (kind != FindingKind::Cut) continue;
    candidateClass_ = {.label = label, .isCut = true};
    abortedSteps_.back().stepClass = internCandidateClass();
    hasRegularCut[tag.getStateIndex()] = true;
  }
  return hasRegularCut;
}

void BatchExpander::writeEdges(GraphChunk& chunk) {
  // A counting sort by source state.
  const std::span<const OutputTag> tags = std::as_const(batch_).getSuccessors();
  std::array<std::uint32_t, batchSize> positions{};
  for (const OutputTag tag : tags) ++positions[tag.getStateIndex()];
  for (const AbortedStep& step : abortedSteps_) ++positions[step.row];
  std::exclusive_scan(positions.begin(), positions.begin() + chunk.states.size(), positions.begin(), 0U);

  chunk.edges.resize(tags.size() + abortedSteps_.size());
  GraphEdge* edges = chunk.edges.data();
  const Id* targets = targets_.data();
  const std::uint8_t* hasConditionalEvents = hasConditionalEvents_.data();
  for (const OutputTag tag : tags) {
    const Id stepClass = hasConditionalEvents[tag.getLabel()] != 0 ? getConditionalClass(tag) : tag.getLabel();
    edges[positions[tag.getStateIndex()]++] = {*targets++, stepClass};
  }
  for (const AbortedStep& step : abortedSteps_) edges[positions[step.row]++] = {0, step.stepClass};
  chunk.edgeEnds.assign(positions.begin(), positions.begin() + chunk.states.size());
}

void BatchExpander::writeAtoms(GraphChunk& chunk, const std::array<bool, batchSize>& hasRegularCut) const {
  const std::size_t stateCount = chunk.states.size();
  const std::size_t byteCount = graph_->getAtomByteCount();
  chunk.atoms.assign(stateCount * byteCount, 0);
  std::uint8_t* atoms = chunk.atoms.data();
  const Id stateAtomCount = modelInfo_->temporal->stateAtomCount;
  for (Id first = 0; first < stateAtomCount; first += 8) {
    const std::uint64_t* column = batch_.getTemporalColumn(first / 64);
    const std::uint64_t mask = (1U << std::min(stateAtomCount - first, 8U)) - 1;
    for (std::size_t row = 0; row < stateCount; ++row)
      atoms[row * byteCount + first / 8] = static_cast<std::uint8_t>(column[row] >> first % 64 & mask);
  }

  std::array<bool, batchSize> hasOnlyCuts = hasRegularCut;
  if (std::ranges::contains(hasRegularCut, true)) {
    for (const OutputTag tag : std::as_const(batch_).getSuccessors()) {
      if (!modelInfo_->labels[tag.getLabel()].optional) hasOnlyCuts[tag.getStateIndex()] = false;
    }
    // Only the class of a cut differs from its label.
    for (const AbortedStep& step : abortedSteps_) {
      if (step.stepClass < modelInfo_->labels.size()) hasOnlyCuts[step.row] = false;
    }
  }
  for (std::size_t row = 0; row < stateCount; ++row) {
    const auto setAtom = [&](Id atom) { atoms[row * byteCount + atom / 8] |= 1U << atom % 8; };
    const bool isTerminal = !batch_.hasFlag(row, state_flag::regular);
    if (isTerminal) setAtom(graph_->getStayAtom(CutMode::Enabled));
    if (isTerminal || hasOnlyCuts[row]) setAtom(graph_->getStayAtom(CutMode::Removed));
  }
}

}  // namespace protoreach::temporal
