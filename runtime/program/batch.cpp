#include "runtime/program/batch.h"

#include <algorithm>

#include "runtime/program/capacity_error.h"
#include "runtime/program/ticks.h"

namespace protoreach {
namespace {

void throwIfCapacityExceeded(const ModelInfo& modelInfo, std::span<const OutputTag> findings) {
  std::vector<bool> findingHit;
  for (const OutputTag tag : findings) {
    if (modelInfo.findings[tag.getPayloadId()].kind != FindingKind::CapacityExceeded) continue;
    findingHit.resize(modelInfo.findings.size());
    findingHit[tag.getPayloadId()] = true;
  }
  if (!findingHit.empty()) throw CapacityExceededError(std::move(findingHit));
}

}  // namespace

Batch::Batch(CompiledModel& model)
    : model_(&model),
      flagWordCount_(model.getModelInfo().flagWordCount),
      deltas_(model.getModelInfo().wordCount),
      reducer_(model.createReducer()) {
  const ModelInfo& modelInfo = model.getModelInfo();
  // An odd number of cache lines, so that the buffers start in different cache sets.
  const auto getBufferWords = [](std::size_t itemsPerState) { return itemsPerState * batchSize + 9 * maxLanes; };
  const std::size_t successorWords = getBufferWords(modelInfo.maxSuccessors);
  const std::size_t findingWords = getBufferWords(modelInfo.maxFindings);
  const std::size_t flagColumnCount =
      flagWordCount_ + std::max(modelInfo.dependencyColumnCount, modelInfo.temporalColumnCount);
  memory_ =
      MappedBuffer((getWordCount() + flagColumnCount + 1) * columnStride + (2 * getWordCount() + 2) * successorWords +
                       findingWords + modelInfo.scratchWordCount + modelInfo.maxAnnotationWords,
                   MappedBuffer::Use::Sparse);

  std::uint64_t* next = memory_.data();
  const auto allocate = [&next](std::size_t wordCount) { return std::exchange(next, next + wordCount); };
  context_.words = allocate(getWordCount() * columnStride);
  context_.flags = allocate(flagColumnCount * columnStride);
  context_.sleepSets = allocate(columnStride);
  for (OutputBuffer& deltas : deltas_)
    deltas = {.items = allocate(successorWords), .targets = allocate(successorWords)};
  context_.deltas = deltas_.data();
  context_.successors.items = allocate(successorWords);
  keyTransitions_.items = allocate(successorWords);
  context_.findings.items = allocate(findingWords);
  context_.scratch = allocate(modelInfo.scratchWordCount);
  context_.annotations.items = next;
}

State Batch::getState(std::size_t row) const {
  State state(getWordCount());
  for (std::size_t word = 0; word < state.size(); ++word) state[word] = getColumn(word)[row];
  return state;
}

void Batch::setState(std::size_t row, std::span<const std::uint64_t> state) const {
  for (std::size_t word = 0; word < state.size(); ++word) getColumn(word)[row] = state[word];
}

void Batch::execute(KernelKind kind) {
  const Executable kernel = model_->getKernel(kind, {size(), previousSuccessorCount_});
  if (kernel.entryPoint != nullptr) return kernel.entryPoint(&context_);
  if (!circuitInterpreter_) circuitInterpreter_.emplace(model_->getModelInfo());
  circuitInterpreter_->run(*kernel.circuit, context_);
  previousSuccessorCount_ = context_.successors.size;
}

void Batch::run(KernelKind kind, std::size_t stateCount, Reducer::Mode mode) {
  context_.stateCount = stateCount;
  context_.stepCount = context_.successors.size = context_.findings.size = context_.annotations.size = 0;
  for (OutputBuffer& deltas : deltas_) deltas.size = 0;
  for (std::size_t word = 0; word < flagWordCount_; ++word)
    std::fill_n(context_.flags + word * columnStride, stateCount, 0);
  execute(kind);
  const ModelInfo& modelInfo = model_->getModelInfo();
  if (modelInfo.throwsIfCapacityExceeded) throwIfCapacityExceeded(modelInfo, getFindings());
  if (modelInfo.timeReduction != TimeReduction::None) applyTimeReduction(modelInfo, context_);
  if (reducer_ && kind == KernelKind::Successors) reducer_->reduce(*this, context_, mode);
}

std::span<const OutputTag> Batch::computeDependencies() {
  const std::size_t columnCount = model_->getModelInfo().dependencyColumnCount;
  for (std::size_t column = 0; column < columnCount; ++column) {
    std::fill_n(context_.flags + (flagWordCount_ + column) * columnStride, size(), 0);
  }
  keyTransitions_.size = 0;
  std::swap(context_.findings, keyTransitions_);
  execute(KernelKind::Dependencies);
  std::swap(context_.findings, keyTransitions_);
  return getTags(keyTransitions_);
}

void Batch::computeTemporalColumns(KernelKind kind, std::size_t stateCount, std::size_t columnCount) {
  context_.stateCount = stateCount;
  for (std::size_t column = 0; column < columnCount; ++column) {
    std::fill_n(context_.flags + (flagWordCount_ + column) * columnStride, stateCount, 0);
  }
  if (columnCount > 0) execute(kind);
}

void Batch::addLivenessFlags() {
  execute(KernelKind::LivenessFlags);
  const ModelInfo& modelInfo = model_->getModelInfo();
  const auto addLabelFlags = [&](OutputTag tag) {
    for (const Id flag : modelInfo.labels[tag.getLabel()].flags) {
      context_.flags[flag / 64 * columnStride + tag.getStateIndex()] |= std::uint64_t{1} << (flag % 64);
    }
  };
  std::ranges::for_each(getSuccessors(), addLabelFlags);
  for (const OutputTag tag : getFindings()) {
    if (modelInfo.findings[tag.getPayloadId()].kind == FindingKind::Cut) addLabelFlags(tag);
  }
}

void Batch::writeSuccessors(const auto& getWord) const {
  const auto tags = getSuccessors();
  for (std::size_t word = 0; word < getWordCount(); ++word) {
    const std::uint64_t* sources = getColumn(word);
    for (std::size_t index = 0; index < tags.size(); ++index)
      getWord(index, word) = sources[tags[index].getStateIndex()];
  }
  // A separate loop, because on some processors a load waits for the address of every earlier store.
  for (std::size_t word = 0; word < getWordCount(); ++word) {
    const auto [values, targets, count] = deltas_[word];
    for (std::size_t delta = 0; delta < count; ++delta) getWord(targets[delta], word) = values[delta];
  }
}

void Batch::materializeSuccessors(std::vector<std::uint64_t>& words) const {
  const std::size_t wordCount = getWordCount();
  words.resize(getSuccessors().size() * wordCount);
  writeSuccessors([&](std::size_t index, std::size_t word) -> auto& { return words[index * wordCount + word]; });
}

void Batch::scatterSuccessors(std::span<const std::uint32_t> offsets, std::uint64_t* words) const {
  writeSuccessors(
      [=](std::size_t index, std::size_t word) -> auto& { return words[word * columnStride + offsets[index]]; });
}

void Batch::keepSuccessors(std::span<const std::uint32_t> kept) {
  newIndexes_.assign(context_.successors.size, 0);
  std::uint32_t* newIndexes = newIndexes_.data();
  std::uint64_t* tags = context_.successors.items;
  for (std::uint32_t count = 0; const std::uint32_t successor : kept) {
    tags[count] = tags[successor];
    newIndexes[successor] = ++count;
  }
  context_.successors.size = kept.size();
  for (OutputBuffer& deltas : deltas_) {
    const auto [values, targets, oldCount] = deltas;
    std::size_t count = 0;
    for (std::size_t index = 0; index < oldCount; ++index) {
      const std::uint64_t newIndex = newIndexes[targets[index]];
      values[count] = values[index];
      targets[count] = newIndex - 1;
      count += newIndex != 0 ? 1 : 0;
    }
    deltas.size = count;
  }
}

}  // namespace protoreach
