#include "compiler/analysis/symmetry/queue_fields.h"

#include <bit>

namespace protoreach::analysis {

QueueFields::QueueFields(const lowering::Queue& queue, const ir::StateLayout& layout, const DeadData& dead)
    : queue_(queue), dead_(dead), content_{.length = layout.getField(queue.content.getLength())} {
  for (std::int64_t position = 0; position < queue.content.getCapacity(); ++position) {
    std::vector<BitField>& words = content_.entries.emplace_back();
    for (const lowering::PackedList& list : queue.content.getWordLists()) {
      const auto [limb, shift, width] = list.locateSlot(position);
      const BitField limbField = width > 0 ? layout.getField(limb) : BitField{content_.length.word};
      words.push_back({limbField.word, limbField.shift + shift, width});
    }
  }
}

bool QueueFields::isMultiset() const {
  return queue_.channel->ordering != model::Ordering::Fifo && queue_.channel->capacity != 1;
}

BitField QueueFields::getSender(std::size_t position) const {
  BitField sender = content_.entries[position].front();
  sender.width = queue_.format->getSenderBitCount();
  return sender;
}

bool QueueFields::isSenderDead(Id message) const { return dead_.senders.contains({queue_.channel, message}); }

BitField QueueFields::getCode(std::size_t position) const {
  BitField code = content_.entries[position].front();
  code.shift += queue_.format->getSenderBitCount();
  code.width -= queue_.format->getSenderBitCount();
  return code;
}

std::optional<canonical::Guard> QueueFields::getMessageGuard(std::size_t position, Id message) const {
  if (queue_.channel->messages.size() == 1) return std::nullopt;
  const ir::Interval range = queue_.format->getMessageFormat(message).range;
  return canonical::Guard{.field = getCode(position),
                          .low = static_cast<std::uint64_t>(range.low),
                          .high = static_cast<std::uint64_t>(range.high)};
}

std::vector<StoredScalar> QueueFields::getScalars(std::size_t position, Id message) const {
  const lowering::EntryFormat::MessageFormat& format = queue_.format->getMessageFormat(message);
  const auto dead = dead_.values.messages.find({queue_.channel->receiver, message});
  std::vector<StoredScalar> scalars;
  for (const lowering::EntryFormat::FieldFormat& field : format.fields) {
    for (const auto& [word, shift, maxValue] : field.positions) {
      const BitField container = word == 0 ? getCode(position) : content_.entries[position][word];
      const auto width = static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint64_t>(maxValue)));
      scalars.push_back({.field = {container.word, container.shift + shift, width},
                         .bias = word == 0 ? static_cast<std::uint64_t>(format.range.low) << container.shift : 0,
                         .isDead = dead != dead_.values.messages.end() && dead->second[scalars.size()]});
    }
  }
  return scalars;
}

}  // namespace protoreach::analysis
