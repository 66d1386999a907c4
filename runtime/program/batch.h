#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/program/compiled_model.h"
#include "runtime/program/guard_circuit.h"
#include "runtime/support/mapped_buffer.h"

namespace protoreach {

[[nodiscard]] inline bool testFlag(std::span<const std::uint64_t> flags, Id flag) {
  return ((flags[flag / 64] >> (flag % 64)) & 1U) != 0;
}

/// The memory for running generated code on up to `batchSize` states. Each thread needs its own.
class Batch {
 public:
  explicit Batch(CompiledModel& model);

  [[nodiscard]] std::size_t getWordCount() const { return deltas_.size(); }
  [[nodiscard]] std::size_t size() const { return context_.stateCount; }
  [[nodiscard]] std::uint64_t* getColumn(std::size_t word) const { return context_.words + word * columnStride; }
  /// See `KernelContext::sleepSets`. They start as zero.
  [[nodiscard]] std::uint64_t* getSleepSets() const { return context_.sleepSets; }
  [[nodiscard]] State getState(std::size_t row) const;
  void setState(std::size_t row, std::span<const std::uint64_t> state) const;

  /// Runs the kernel `Successors` or `Explain` on the first `stateCount` states, and replaces the previous outputs.
  void run(KernelKind kind, std::size_t stateCount, Reducer::Mode mode = Reducer::Mode::Exact);
  /// See `Reducer::canonicalize`.
  void canonicalize(std::size_t stateCount) const {
    if (reducer_) reducer_->canonicalize(*this, stateCount);
  }
  /// After `run`: adds the flags of the kernel `LivenessFlags`, and those of each step's label.
  void addLivenessFlags();
  /// After `run`: runs the kernel `Dependencies`, and returns the candidates for key transitions.
  [[nodiscard]] std::span<const OutputTag> computeDependencies();
  [[nodiscard]] const std::uint64_t* getDependencyColumn(std::size_t column) const {
    return getFlagColumn(flagWordCount_ + column);
  }

  /// Runs the kernel `Atoms` or `SubjectValues`, which has `columnCount` output words, on the first `stateCount`
  /// states. It overwrites the dependency columns, and keeps all other outputs.
  void computeTemporalColumns(KernelKind kind, std::size_t stateCount, std::size_t columnCount);
  [[nodiscard]] const std::uint64_t* getTemporalColumn(std::size_t column) const {
    return getFlagColumn(flagWordCount_ + column);
  }
  [[nodiscard]] bool hasAtom(std::size_t row, Id atom) const {
    return ((getTemporalColumn(atom / 64)[row] >> (atom % 64)) & 1U) != 0;
  }

  [[nodiscard]] std::uint64_t getStepCount() const { return context_.stepCount; }
  [[nodiscard]] std::span<const OutputTag> getSuccessors() const { return getTags(context_.successors); }
  [[nodiscard]] std::span<OutputTag> getSuccessors() { return getTags(context_.successors); }
  [[nodiscard]] std::span<const OutputTag> getFindings() const { return getTags(context_.findings); }
  [[nodiscard]] std::span<const std::uint64_t> getAnnotationWords() const {
    return {context_.annotations.items, context_.annotations.size};
  }
  [[nodiscard]] const OutputBuffer& getDeltas(std::size_t word) const { return deltas_[word]; }
  [[nodiscard]] OutputBuffer& getDeltas(std::size_t word) { return deltas_[word]; }
  [[nodiscard]] const std::uint64_t* getFlagColumn(std::size_t word) const {
    return context_.flags + word * columnStride;
  }
  [[nodiscard]] bool hasFlag(std::size_t row, Id flag) const {
    return ((getFlagColumn(flag / 64)[row] >> (flag % 64)) & 1U) != 0;
  }
  void mergeFlagsInto(std::size_t row, std::span<std::uint64_t> flags) const {
    for (std::size_t word = 0; word < flags.size(); ++word) flags[word] |= getFlagColumn(word)[row];
  }

  /// Applies the deltas, and writes the `getWordCount()` words of each successor in turn to `words`.
  void materializeSuccessors(std::vector<std::uint64_t>& words) const;
  /// Writes successor `i` into columns, starting at `words + offsets[i]`.
  void scatterSuccessors(std::span<const std::uint32_t> offsets, std::uint64_t* words) const;
  /// Writes the delta of successor `i` for `word`, if it has one, to `values[offsets[i]]`. Offsets may repeat.
  void scatterDeltas(std::size_t word, std::span<const std::uint32_t> offsets, std::uint64_t* values) const {
    const auto [items, targets, count] = deltas_[word];
    for (std::size_t index = 0; index < count; ++index) values[offsets[targets[index]]] = items[index];
  }
  /// Removes all successors but those at the ascending indexes `kept`.
  void keepSuccessors(std::span<const std::uint32_t> kept);

 private:
  void execute(KernelKind kind);
  /// `getWord(successorIndex, word)` returns a reference to the destination.
  void writeSuccessors(const auto& getWord) const;

  static std::span<OutputTag> getTags(const OutputBuffer& buffer) {
    return {reinterpret_cast<OutputTag*>(buffer.items), buffer.size};
  }

  CompiledModel* model_;
  std::size_t flagWordCount_;
  MappedBuffer memory_;
  std::vector<OutputBuffer> deltas_;
  /// For each successor, 0 if it is removed, and otherwise its new index plus 1.
  std::vector<std::uint32_t> newIndexes_;
  OutputBuffer keyTransitions_;
  KernelContext context_;
  std::optional<GuardCircuitInterpreter> circuitInterpreter_;
  std::size_t previousSuccessorCount_ = 0;
  std::unique_ptr<Reducer> reducer_;
};

}  // namespace protoreach
