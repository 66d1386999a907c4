#include "runtime/unbounded/queue_access.h"

#include <ranges>

namespace protoreach {
namespace {

void setField(State& state, BitField field, std::uint64_t value) {
  std::uint64_t& word = state[field.word];
  word ^= (field.extract(word) ^ value) << field.shift;
}

void copySlot(State& state, const std::vector<BitField>& source, const std::vector<BitField>& target) {
  for (std::size_t index = 0; index < source.size(); ++index)
    setField(state, target[index], source[index].extract(state[source[index].word]));
}

}  // namespace

QueueAccessor::QueueAccessor(const ModelInfo& modelInfo)
    : modelInfo_(&modelInfo), channelProperties_(modelInfo.channelProperties.get()) {
  for (Id queue = 0; queue < channelProperties_->queues.size(); ++queue) {
    if (channelProperties_->queues[queue].unlimited) unlimitedQueues_.push_back(queue);
  }
}

QueueEntry QueueAccessor::getEntry(StateWords state, Id queue, std::uint64_t index) const {
  const std::vector<BitField>& fields = channelProperties_->queues[queue].slots[index];
  QueueEntry fieldValues(fields.size());
  auto value = fieldValues.begin();
  for (const BitField field : fields) *value++ = field.extract(state[field.word]);
  return fieldValues;
}

std::vector<QueueEntry> QueueAccessor::getEntries(StateWords state, Id queue) const {
  std::vector<QueueEntry> entries(getLength(state, queue));
  for (std::size_t index = 0; index < entries.size(); ++index) entries[index] = getEntry(state, queue, index);
  return entries;
}

void QueueAccessor::removeEntry(State& state, Id queue, std::uint64_t index) const {
  const auto& slots = channelProperties_->queues[queue].slots;
  const std::uint64_t last = getLength(state, queue) - 1;
  for (; index < last; ++index) copySlot(state, slots[index + 1], slots[index]);
  for (const BitField field : slots[last]) setField(state, field, 0);
  setField(state, modelInfo_->queues[queue].length, last);
}

void QueueAccessor::insertEntry(State& state, Id queue, std::uint64_t index, const QueueEntry& entry) const {
  const auto& slots = channelProperties_->queues[queue].slots;
  const std::uint64_t last = getLength(state, queue);
  for (std::uint64_t slot = last; slot > index; --slot) copySlot(state, slots[slot - 1], slots[slot]);
  auto value = entry.begin();
  for (const BitField field : slots[index]) setField(state, field, *value++);
  setField(state, modelInfo_->queues[queue].length, last + 1);
}

State QueueAccessor::buildMaskExcluding(const std::vector<Id>& queues) const {
  State mask(modelInfo_->wordCount, ~std::uint64_t{0});
  for (const Id queue : queues) {
    setField(mask, modelInfo_->queues[queue].length, 0);
    for (const BitField field : channelProperties_->queues[queue].slots | std::views::join) setField(mask, field, 0);
  }
  return mask;
}

}  // namespace protoreach
