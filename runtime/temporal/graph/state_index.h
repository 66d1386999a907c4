#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/storage/tree_compressor.h"
#include "runtime/support/cancellation.h"

namespace protoreach::temporal {

/// The ids from `begin` up to `end`.
struct IdRange {
  Id begin = 0;
  Id end = 0;

  [[nodiscard]] Id size() const { return end - begin; }
};

/// Gives tree-compressed states ids from 1, roughly in the order of insertion. `intern` may be called concurrently; all
/// other mutating operations need exclusive access.
///
/// Each thread takes ids from a block that it has reserved. The unused rest of a block becomes a *gap*: ids that belong
/// to no state.
class StateIndex {
 public:
  StateIndex(std::size_t wordCount, ThreadPool& threadPool);

  [[nodiscard]] TreeCompressor& getCompressor() { return compressor_; }
  [[nodiscard]] const TreeCompressor& getCompressor() const { return compressor_; }
  /// One more than the highest id.
  [[nodiscard]] Id getEndId() const { return std::min(nextId_.load(std::memory_order_relaxed), capacity_); }
  /// Exact once all blocks are released.
  [[nodiscard]] Id getStateCount() const { return getEndId() - 1 - gapIdCount_; }
  [[nodiscard]] Key getKey(Id id) const { return keys_[id]; }
  [[nodiscard]] std::span<const Key> getKeys(IdRange range) const { return {keys_.data() + range.begin, range.size()}; }
  [[nodiscard]] bool isGap(Id id) const { return keys_[id] == noKey; }
  /// Returns the first run of at most `maxCount` ids in `range` that has no gap. It is empty if there is no such id.
  [[nodiscard]] IdRange findRun(IdRange range, Id maxCount) const;

  /// Writes the id of each of `keys` to `ids`. New ids come from `block`, which it refills with `blockSize` ids at a
  /// time. Returns false if the index is full; the caller then calls `grow` and retries.
  [[nodiscard]] bool intern(std::span<const Key> keys, Id* ids, IdRange& block, Id blockSize);
  /// Turns the rest of `block` into a gap.
  void releaseBlock(IdRange& block);

  /// Grows the hash table if it is full, and the compressor, which may change all keys. All blocks must have been
  /// released. Throws `SearchCancelled`, after which the index is unusable.
  void grow(CancellationToken& cancellation);
  /// Makes the next growth of the hash table go to this size at once.
  void setExpectedStateCount(std::uint64_t stateCount) { expectedStateCount_ = stateCount; }
  /// Keeps the keys. `intern` must not be called any more.
  void releaseHashTable() { slots_ = {}; }

 private:
  static constexpr Key noKey = ~Key{0};
  static constexpr std::size_t slotsPerBucket = 16;

  /// The position and the format of a key's slot: the id in the low bits, and a fingerprint of the hash above them.
  struct TableLayout {
    std::uint32_t* slots = nullptr;
    std::size_t bucketCount = 0;
    std::uint32_t idMask = 0;

    [[nodiscard]] std::size_t getFirstSlot(std::uint64_t hash) const {
      return ((hash >> 32U) * bucketCount >> 32U) * slotsPerBucket;
    }
    [[nodiscard]] std::size_t getNextSlot(std::size_t slot) const {
      return slot + 1 == bucketCount * slotsPerBucket ? 0 : slot + 1;
    }
    [[nodiscard]] std::uint32_t getFingerprint(std::uint64_t hash) const {
      return static_cast<std::uint32_t>(hash) & ~idMask;
    }
    /// Returns the key's id if it is in its home bucket, and in most cases 0 otherwise.
    [[nodiscard]] Id predictId(std::uint64_t hash) const;
    /// Returns a slot of the home bucket before which no slot is empty or has the fingerprint of `hash`.
    [[nodiscard]] std::size_t skipOtherKeys(std::uint64_t hash) const;
  };

  [[nodiscard]] bool internChunk(std::span<const Key> keys, Id* ids, IdRange& block, Id blockSize);
  /// Returns 0 if the index is full.
  [[nodiscard]] Id findOrInsert(Key key, std::uint64_t hash, std::size_t firstSlot, IdRange& block, Id blockSize);
  /// Returns the previous value of the slot, and stores `value` if that was 0.
  [[nodiscard]] std::uint32_t claimSlot(std::size_t slot, std::uint32_t value) const;
  void allocateTable(std::size_t bucketCount);
  void reinsertKeys(IdRange range) const;
  void reinsertAllKeys(CancellationToken& cancellation);

  ThreadPool* threadPool_;
  bool isConcurrent_;
  SimdLevel simdLevel_ = getCodegenConfig().simdLevel;
  TreeCompressor compressor_;
  /// Indexed by id.
  MappedBuffer keys_{1, MappedBuffer::Use::Dense};
  MappedBuffer slots_;
  TableLayout table_;
  Id capacity_ = 0;
  Id gapIdCount_ = 0;
  std::uint64_t expectedStateCount_ = 0;
  alignas(64) std::atomic<Id> nextId_ = 1;
};

}  // namespace protoreach::temporal
