#include "runtime/temporal/graph/state_index.h"

#include <array>
#include <bit>
#include <utility>

#include "runtime/storage/probing.h"
#include "runtime/support/hash.h"
#include "runtime/support/simd_dispatch.h"

namespace protoreach::temporal {
namespace {

constexpr std::size_t keysPerChunk = 1024;
constexpr std::size_t bucketPrefetchDistance = 48;
constexpr std::size_t initialBucketCount = 256;
/// Of the 16 slots of a bucket, on average.
constexpr std::size_t maxIdsPerBucket = 13;
constexpr std::size_t maxBucketCount = (std::size_t{1} << 31U) / maxIdsPerBucket;

std::uint64_t hashKey(Key key) { return combineHash(hashSeed, key) * mixMultiplier; }

}  // namespace

// These two read slots that another thread may fill. That race is benign: a slot is written only once, a predicted id
// is verified, and insertion uses compare-and-swap.
[[gnu::no_sanitize("thread")]] Id StateIndex::TableLayout::predictId(std::uint64_t hash) const {
  // The XOR clears the high bits only in a slot with a matching fingerprint, which is therefore the minimum.
  const std::uint32_t* bucket = slots + getFirstSlot(hash);
  const std::uint32_t fingerprint = getFingerprint(hash);
  std::uint32_t minimum = ~0U;
#pragma GCC unroll 1
  for (std::size_t index = 0; index < slotsPerBucket; ++index) minimum = std::min(minimum, bucket[index] ^ fingerprint);
  return minimum <= idMask ? minimum : 0;
}

[[gnu::no_sanitize("thread")]] std::size_t StateIndex::TableLayout::skipOtherKeys(std::uint64_t hash) const {
  const std::uint32_t* bucket = slots + getFirstSlot(hash);
  const std::uint32_t fingerprint = getFingerprint(hash);
  std::uint32_t first = slotsPerBucket - 1;
#pragma GCC unroll 1
  for (std::uint32_t index = 0; index < slotsPerBucket; ++index) {
    const std::uint32_t value = bucket[index];
    first = std::min(first, std::min(value, (value ^ fingerprint) & ~idMask) == 0 ? index : ~0U);
  }
  return getFirstSlot(hash) + first;
}

StateIndex::StateIndex(std::size_t wordCount, ThreadPool& threadPool)
    : threadPool_(&threadPool), isConcurrent_(threadPool.size() > 1), compressor_(wordCount, isConcurrent_) {
  keys_[0] = noKey;
  allocateTable(initialBucketCount);
}

IdRange StateIndex::findRun(IdRange range, Id maxCount) const {
  while (range.begin < range.end && isGap(range.begin)) ++range.begin;
  const std::span<const Key> keys = getKeys({range.begin, range.begin + std::min(range.size(), maxCount)});
  return {range.begin, range.begin + static_cast<Id>(std::ranges::find(keys, noKey) - keys.begin())};
}

bool StateIndex::intern(std::span<const Key> keys, Id* ids, IdRange& block, Id blockSize) {
  for (std::size_t first = 0; first < keys.size(); first += keysPerChunk) {
    if (!internChunk(keys.subspan(first, std::min(keysPerChunk, keys.size() - first)), ids + first, block, blockSize))
      return false;
  }
  return true;
}

bool StateIndex::internChunk(std::span<const Key> keys, Id* ids, IdRange& block, Id blockSize) {
  std::array<std::uint64_t, keysPerChunk> hashes;
  dispatchSimd(simdLevel_, [keys, ids, &hashes, table = table_, storedKeys = keys_.data()] {
    const auto prefetchBucket = [&](std::size_t index) {
      hashes[index] = hashKey(keys[index]);
      prefetch(table.slots + table.getFirstSlot(hashes[index]));
    };
    for (std::size_t index = 0; index < std::min(bucketPrefetchDistance, keys.size()); ++index) prefetchBucket(index);
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if (index + bucketPrefetchDistance < keys.size()) prefetchBucket(index + bucketPrefetchDistance);
      const Id id = ids[index] = table.predictId(hashes[index]);
      prefetch(storedKeys + id);
    }
  });
  // Most predictions are correct, so a branch-free pass verifies them and only the others are probed.
  std::array<std::uint16_t, keysPerChunk> misses;
  std::size_t missCount = 0;
  Key* storedKeys = keys_.data();
  for (std::size_t index = 0; index < keys.size(); ++index) {
    misses[missCount] = static_cast<std::uint16_t>(index);
    missCount += std::atomic_ref(storedKeys[ids[index]]).load(std::memory_order_relaxed) != keys[index] ? 1 : 0;
  }
  return dispatchSimd(simdLevel_, [&] {
    for (const std::size_t index : std::span(misses).first(missCount)) {
      ids[index] = findOrInsert(keys[index], hashes[index], table_.skipOtherKeys(hashes[index]), block, blockSize);
      if (ids[index] == 0) return false;
    }
    return true;
  });
}

std::uint32_t StateIndex::claimSlot(std::size_t slot, std::uint32_t value) const {
  if (!isConcurrent_) return table_.slots[slot] != 0 ? table_.slots[slot] : std::exchange(table_.slots[slot], value);
  std::uint32_t previous = 0;
  std::atomic_ref(table_.slots[slot]).compare_exchange_strong(previous, value, std::memory_order_acq_rel);
  return previous;
}

Id StateIndex::findOrInsert(Key key, std::uint64_t hash, std::size_t firstSlot, IdRange& block, Id blockSize) {
  const std::uint32_t fingerprint = table_.getFingerprint(hash);
  for (std::size_t slot = firstSlot;; slot = table_.getNextSlot(slot)) {
    std::uint32_t value = std::atomic_ref(table_.slots[slot]).load(std::memory_order_acquire);
    if (value == 0) {
      if (block.size() == 0) {
        const Id first = nextId_.fetch_add(blockSize, std::memory_order_relaxed);
        if (first >= capacity_) return 0;
        block = {first, std::min(first + blockSize, capacity_)};
      }
      std::atomic_ref(keys_[block.begin]).store(key, std::memory_order_relaxed);
      value = claimSlot(slot, fingerprint | block.begin);
      if (value == 0) return block.begin++;
    }
    if (const Id id = value ^ fingerprint; id <= table_.idMask && keys_[id] == key) return id;
  }
}

void StateIndex::releaseBlock(IdRange& block) {
  if (block.size() > 0 && block.end == getEndId()) {
    nextId_ = block.begin;
  } else {
    std::fill_n(keys_.data() + block.begin, block.size(), noKey);
    gapIdCount_ += block.size();
  }
  block = {};
}

void StateIndex::allocateTable(std::size_t bucketCount) {
  capacity_ = static_cast<Id>(bucketCount * maxIdsPerBucket);
  keys_.grow(capacity_);
  releaseHashTable();
  slots_ = MappedBuffer(bucketCount * slotsPerBucket / 2, MappedBuffer::Use::Dense);
  table_ = {reinterpret_cast<std::uint32_t*>(slots_.data()), bucketCount, std::bit_ceil(capacity_) - 1};
}

void StateIndex::grow(CancellationToken& cancellation) {
  constexpr std::size_t maxFastGrowthBuckets = 1U << 13U;
  constexpr std::uint64_t maxUncheckedBytes = 1U << 20U;
  constexpr std::uint64_t bytesPerBucket = slotsPerBucket * sizeof(std::uint32_t);
  nextId_ = getEndId();
  std::size_t bucketCount = table_.bucketCount;
  if (getEndId() >= capacity_ / 16 * 15) {
    // The margin is for gaps.
    const std::size_t expectedBucketCount = (expectedStateCount_ + expectedStateCount_ / 32) / maxIdsPerBucket;
    bucketCount = expectedBucketCount > bucketCount + bucketCount / 8
                      ? expectedBucketCount
                      : bucketCount * (bucketCount <= maxFastGrowthBuckets ? 4 : 2);
    bucketCount = std::min(bucketCount, maxBucketCount);
  }
  const std::uint64_t bytes = (bucketCount - table_.bucketCount) * bytesPerBucket + compressor_.estimateGrowthBytes();
  if (getEndId() >= bucketCount * maxIdsPerBucket || (bytes > maxUncheckedBytes && bytes > cancellation.getFreeBytes()))
    throw SearchCancelled(TerminationReason::Memory);

  const auto forEachRun = [&](const std::function<void(std::span<Key>)>& visit) {
    for (IdRange run; (run = findRun({run.end, getEndId()}, KeySet::maxInsertCount)).size() > 0;) {
      visit({keys_.data() + run.begin, run.size()});
      cancellation.throwIfCancelled();
    }
  };
  bool hasChangedKeys = false;
  // A margin for the dictionaries makes changes of the key layout rare.
  constexpr unsigned growthPercent = 100;
  compressor_.grow(getEndId(), growthPercent, forEachRun, [&](const auto& transform) {
    hasChangedKeys = true;
    forEachRun(transform);
  });
  if (!hasChangedKeys && bucketCount == table_.bucketCount) return;
  allocateTable(bucketCount);
  reinsertAllKeys(cancellation);
}

void StateIndex::reinsertKeys(IdRange range) const {
  constexpr Id prefetchDistance = bucketPrefetchDistance;
  for (Id id = range.begin; id < range.end; ++id) {
    if (id + prefetchDistance < range.end)
      prefetch(table_.slots + table_.getFirstSlot(hashKey(keys_[id + prefetchDistance])));
    if (isGap(id)) continue;
    const std::uint64_t hash = hashKey(keys_[id]);
    for (std::size_t slot = table_.skipOtherKeys(hash); claimSlot(slot, table_.getFingerprint(hash) | id) != 0;)
      slot = table_.getNextSlot(slot);
  }
}

void StateIndex::reinsertAllKeys(CancellationToken& cancellation) {
  constexpr Id idsPerTask = 1U << 16U;
  std::atomic<Id> nextTask = 0;
  std::optional<TerminationReason> stopReason;
  const auto runTasks = [&](unsigned workerIndex) {
    for (Id first = 0; (first = nextTask.fetch_add(idsPerTask)) < getEndId();) {
      dispatchSimd(simdLevel_, [&] { reinsertKeys({first, std::min(first + idsPerTask, getEndId())}); });
      if (workerIndex != 0 || stopReason) continue;
      stopReason = cancellation.poll();
      if (stopReason) nextTask = getEndId();
    }
  };
  getEndId() > idsPerTask ? threadPool_->run(runTasks) : runTasks(0);
  if (stopReason) throw SearchCancelled(*stopReason);
}

}  // namespace protoreach::temporal
