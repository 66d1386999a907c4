#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/program/metadata/temporal_info.h"
#include "runtime/temporal/graph/state_index.h"

namespace protoreach::temporal {

/// Whether the steps that run `cut` count as enabled. No run takes them in either case.
enum class CutMode : bool { Enabled, Removed };

/// What an edge stores of its step. The first classes are those of the labels, with their unconditional events.
struct StepClass {
  Id label = 0;
  bool isCut = false;
  /// Event atoms, in ascending order.
  std::vector<Id> events;

  auto operator<=>(const StepClass&) const = default;
};

struct GraphEdge {
  /// 0 if the step aborts or is left out, so that it only counts as enabled.
  Id target = 0;
  Id stepClass = 0;
};

/// The edges and atoms of the states of one batch.
struct GraphChunk {
  IdRange states;
  /// For each state, the end of its part of `edges`.
  std::vector<std::uint32_t> edgeEnds;
  std::vector<GraphEdge> edges;
  /// `StateGraph::getAtomByteCount()` bytes for each state.
  std::vector<std::uint8_t> atoms;
};

/// An explicit state graph in compressed sparse row form, with the state atoms. An edge takes as few bytes as the ids
/// and the step classes allow. The states below `getExpandedEnd()` have their edges and atoms.
class StateGraph {
 public:
  /// Reads edges. It is valid until the graph changes.
  struct EdgeReader {
    const std::uint8_t* bytes = nullptr;
    std::uint64_t edgeBytes = 1;
    std::uint64_t edgeMask = 0xFF;
    unsigned classBits = 0;

    [[nodiscard]] GraphEdge operator[](std::uint64_t index) const {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + index * edgeBytes, sizeof word);
      word &= edgeMask;
      return {static_cast<Id>(word >> classBits), static_cast<Id>(word & ((std::uint64_t{1} << classBits) - 1))};
    }
  };

  StateGraph(const ModelInfo& modelInfo, ThreadPool& threadPool);

  [[nodiscard]] const ModelInfo& getModelInfo() const { return *modelInfo_; }
  [[nodiscard]] StateIndex& getIndex() { return index_; }
  [[nodiscard]] const StateIndex& getIndex() const { return index_; }
  /// Decompresses up to `batchSize` states into `columns`.
  void decodeStates(std::span<const Id> states, std::uint64_t* columns, TreeCompressor::Scratch& scratch) const;
  [[nodiscard]] State getState(Id state) const;

  [[nodiscard]] Id getExpandedEnd() const { return expandedEnd_; }
  [[nodiscard]] std::uint64_t getEdgeCount() const { return edgeCount_; }
  /// The edges of `state` end at the first edge of `state + 1`.
  [[nodiscard]] std::uint64_t getFirstEdge(Id state) const {
    return blockOffsets_[state / statesPerBlock] + reinterpret_cast<const std::uint32_t*>(offsets_.data())[state];
  }
  [[nodiscard]] EdgeReader getEdges() const { return edges_; }
  void prefetchEdges(Id state) const { __builtin_prefetch(edges_.bytes + getFirstEdge(state) * edges_.edgeBytes); }

  [[nodiscard]] std::span<const StepClass> getStepClasses() const { return stepClasses_; }
  /// May be called concurrently with itself, but not with `getStepClasses`.
  [[nodiscard]] Id internStepClass(const StepClass& stepClass);

  /// After the state atoms come two that say whether a run may stay in the state: it has no regular step.
  [[nodiscard]] Id getStayAtom(CutMode mode) const { return stateAtomCount_ + static_cast<Id>(mode); }
  [[nodiscard]] std::size_t getAtomByteCount() const { return seenAtoms_.size(); }
  [[nodiscard]] const std::uint8_t* getAtoms(Id state) const {
    return reinterpret_cast<const std::uint8_t*>(atoms_.data()) + state * getAtomByteCount();
  }
  [[nodiscard]] bool hasAtom(Id state, Id atom) const { return (getAtoms(state)[atom / 8] >> atom % 8 & 1U) != 0; }
  /// Whether some expanded state has `atom`.
  [[nodiscard]] bool hasSeenAtom(Id atom) const { return (seenAtoms_[atom / 8] >> atom % 8 & 1U) != 0; }

  /// Only a gap may lie between the expanded states and those of `chunk`.
  void appendChunk(const GraphChunk& chunk);

 private:
  static constexpr Id statesPerBlock = 256;

  /// Widens the stored edges if an id or a step class no longer fits, and makes room for `edgeCount` edges in total.
  void reserveEdges(std::uint64_t edgeCount);
  void setFirstEdge(Id state, std::uint64_t edge);

  const ModelInfo* modelInfo_;
  StateIndex index_;
  Id stateAtomCount_;
  Id expandedEnd_ = 0;
  std::uint64_t edgeCount_ = 0;
  /// The first edge of a state is the offset of its block plus its own 32-bit offset.
  std::vector<std::uint64_t> blockOffsets_{0};
  MappedBuffer offsets_{1, MappedBuffer::Use::Dense};
  MappedBuffer edgeMemory_{1, MappedBuffer::Use::Dense};
  EdgeReader edges_;
  MappedBuffer atoms_{1, MappedBuffer::Use::Dense};
  std::vector<std::uint8_t> seenAtoms_;
  std::vector<StepClass> stepClasses_;
  /// Of the classes beyond those of the labels.
  std::map<StepClass, Id> stepClassIds_;
  std::mutex stepClassMutex_;
};

}  // namespace protoreach::temporal
