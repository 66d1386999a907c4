#pragma once

#include <span>
#include <vector>

#include "runtime/program/metadata/channel_properties.h"

namespace protoreach {

/// The field values of a queue entry, most significant first, so that entries compare in the sort order of multisets.
using QueueEntry = std::vector<std::uint64_t>;

/// Reads and modifies the queues without a capacity in a packed state.
class QueueAccessor {
 public:
  using StateWords = std::span<const std::uint64_t>;

  /// `modelInfo.channelProperties` must not be null.
  explicit QueueAccessor(const ModelInfo& modelInfo);

  [[nodiscard]] const std::vector<Id>& getUnlimitedQueues() const { return unlimitedQueues_; }
  /// Also accepts a queue with a capacity.
  [[nodiscard]] std::uint64_t getLength(StateWords state, Id queue) const {
    const BitField field = modelInfo_->queues[queue].length;
    return field.extract(state[field.word]);
  }
  [[nodiscard]] QueueEntry getEntry(StateWords state, Id queue, std::uint64_t index) const;
  [[nodiscard]] std::vector<QueueEntry> getEntries(StateWords state, Id queue) const;
  void removeEntry(State& state, Id queue, std::uint64_t index) const;
  /// `queue` must have a free slot.
  void insertEntry(State& state, Id queue, std::uint64_t index, const QueueEntry& entry) const;
  /// Returns a state mask with all bits set except those of `queues`.
  [[nodiscard]] State buildMaskExcluding(const std::vector<Id>& queues) const;

 private:
  const ModelInfo* modelInfo_;
  const ChannelProperties* channelProperties_;
  std::vector<Id> unlimitedQueues_;
};

}  // namespace protoreach
