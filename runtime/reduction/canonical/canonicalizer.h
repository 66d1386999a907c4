#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/program/compiled_model.h"

namespace protoreach {

namespace canonical {
class DeadDataClearer;
class SymmetryCanonicalizer;
}  // namespace canonical

/// Maps each state to its canonical representative by zeroing dead variables and permuting the values of symmetric
/// types. Reachable states that differ only in those two ways get the same representative. Not thread-safe.
class Canonicalizer {
 public:
  /// `fixedCounts` is empty, or has for each of `ModelInfo::symmetricTypes` the number of leading values that no
  /// permutation may move.
  Canonicalizer(CompiledModel& model, bool symmetryEnabled, bool deadVariablesEnabled,
                std::span<const Id> fixedCounts = {});
  Canonicalizer(Canonicalizer&& other) noexcept;
  ~Canonicalizer();

  /// Replaces each of `count` <= `batchSize` states, stored in columns (`words + word * columnStride`), by its
  /// representative. It processes 16 states at once, so batches are cheaper than single states.
  void canonicalize(std::uint64_t* words, std::size_t count);
  /// Rewrites the deltas of `batch`, so that its successors become their representatives. Its states must have no dead
  /// data.
  void canonicalizeSuccessors(Batch& batch);

 private:
  /// Writes the deltas of `word` for the successors from the index `first` on, whose new values are `values`.
  static void appendDeltas(Batch& batch, std::size_t word, std::span<const std::uint64_t> values, std::size_t first);

  /// Each is null if it would change no state.
  std::unique_ptr<canonical::DeadDataClearer> clearer_;
  std::unique_ptr<canonical::SymmetryCanonicalizer> symmetry_;
  /// The successors of a batch in chunks of `batchSize` states, and the offset of each in them.
  std::vector<std::uint64_t> chunks_;
  std::vector<std::uint32_t> chunkOffsets_;
};

}  // namespace protoreach
