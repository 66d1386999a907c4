#include "runtime/temporal/graph/state_graph.h"

#include <algorithm>
#include <array>
#include <bit>

namespace protoreach::temporal {
namespace {

static_assert(std::endian::native == std::endian::little, "an edge is the low bytes of a word");

void reserveBytes(MappedBuffer& buffer, std::uint64_t byteCount) {
  // One more word, since edges are read as whole words.
  const std::size_t wordCount = byteCount / sizeof(std::uint64_t) + 2;
  if (wordCount > buffer.size()) buffer.grow(2 * wordCount);
}

std::uint64_t packEdge(GraphEdge edge, unsigned classBits) {
  return std::uint64_t{edge.target} << classBits | edge.stepClass;
}

}  // namespace

StateGraph::StateGraph(const ModelInfo& modelInfo, ThreadPool& threadPool)
    : modelInfo_(&modelInfo),
      index_(modelInfo.wordCount, threadPool),
      stateAtomCount_(modelInfo.temporal->stateAtomCount),
      seenAtoms_(getStayAtom(CutMode::Removed) / 8 + 1) {
  for (Id label = 0; const StepInfo& step : modelInfo.temporal->steps) {
    StepClass& stepClass = stepClasses_.emplace_back(label++);
    for (const auto& [atom, condition] : step.events) {
      if (!condition) stepClass.events.push_back(atom);
    }
  }
}

void StateGraph::decodeStates(std::span<const Id> states, std::uint64_t* columns,
                              TreeCompressor::Scratch& scratch) const {
  std::array<Key, batchSize> keys;
  for (std::size_t row = 0; row < states.size(); ++row) keys[row] = index_.getKey(states[row]);
  index_.getCompressor().decode(std::span(keys).first(states.size()), columns, scratch);
}

State StateGraph::getState(Id state) const {
  std::vector<std::uint64_t> columns(modelInfo_->wordCount * columnStride);
  TreeCompressor::Scratch scratch;
  decodeStates({&state, 1}, columns.data(), scratch);
  State words(modelInfo_->wordCount);
  for (std::size_t word = 0; word < words.size(); ++word) words[word] = columns[word * columnStride];
  return words;
}

Id StateGraph::internStepClass(const StepClass& stepClass) {
  const std::scoped_lock lock(stepClassMutex_);
  if (stepClasses_[stepClass.label] == stepClass) return stepClass.label;
  const auto [found, isNew] = stepClassIds_.try_emplace(stepClass, stepClasses_.size());
  if (isNew) stepClasses_.push_back(stepClass);
  return found->second;
}

void StateGraph::reserveEdges(std::uint64_t edgeCount) {
  const EdgeReader oldFormat = edges_;
  edges_.classBits = static_cast<unsigned>(std::bit_width(std::max<std::size_t>(stepClasses_.size(), 1) - 1));
  edges_.edgeBytes =
      std::max<std::uint64_t>((edges_.classBits + std::bit_width(index_.getEndId()) + 7) / 8, oldFormat.edgeBytes);
  edges_.edgeMask = ~std::uint64_t{0} >> (64 - 8 * edges_.edgeBytes);
  reserveBytes(edgeMemory_, edgeCount * edges_.edgeBytes);
  auto* bytes = reinterpret_cast<std::uint8_t*>(edgeMemory_.data());
  edges_.bytes = bytes;
  if (edges_.classBits == oldFormat.classBits && edges_.edgeBytes == oldFormat.edgeBytes) return;

  const EdgeReader oldEdges{bytes, oldFormat.edgeBytes, oldFormat.edgeMask, oldFormat.classBits};
  for (std::uint64_t index = edgeCount_; index-- > 0;) {
    const std::uint64_t word = packEdge(oldEdges[index], edges_.classBits);
    std::memcpy(bytes + index * edges_.edgeBytes, &word, edges_.edgeBytes);
  }
}

void StateGraph::setFirstEdge(Id state, std::uint64_t edge) {
  if (state % statesPerBlock == 0) blockOffsets_.push_back(edge);
  reinterpret_cast<std::uint32_t*>(offsets_.data())[state] = static_cast<std::uint32_t>(edge - blockOffsets_.back());
}

void StateGraph::appendChunk(const GraphChunk& chunk) {
  reserveBytes(offsets_, (std::uint64_t{chunk.states.end} + 1) * sizeof(std::uint32_t));
  while (expandedEnd_ < chunk.states.begin) setFirstEdge(++expandedEnd_, edgeCount_);
  for (const std::uint32_t edgeEnd : chunk.edgeEnds) setFirstEdge(++expandedEnd_, edgeCount_ + edgeEnd);

  reserveEdges(edgeCount_ + chunk.edges.size());
  const EdgeReader format = edges_;
  std::uint8_t* next = reinterpret_cast<std::uint8_t*>(edgeMemory_.data()) + edgeCount_ * format.edgeBytes;
  for (const GraphEdge edge : chunk.edges) {
    const std::uint64_t word = packEdge(edge, format.classBits);
    std::memcpy(next, &word, sizeof word);
    next += format.edgeBytes;
  }
  edgeCount_ += chunk.edges.size();

  const std::size_t byteCount = getAtomByteCount();
  reserveBytes(atoms_, chunk.states.end * byteCount);
  std::ranges::copy(chunk.atoms, reinterpret_cast<std::uint8_t*>(atoms_.data()) + chunk.states.begin * byteCount);
  for (std::size_t byte = 0; byte < byteCount; ++byte) {
    std::uint8_t seen = seenAtoms_[byte];
    for (std::size_t index = byte; index < chunk.atoms.size(); index += byteCount) seen |= chunk.atoms[index];
    seenAtoms_[byte] = seen;
  }
}

}  // namespace protoreach::temporal
