#include "compiler/lowering/queues/entry_format.h"

#include <algorithm>
#include <bit>

#include "compiler/lowering/values/encoding.h"
#include "runtime/program/model_info.h"

namespace protoreach::lowering {
namespace {

int getBitWidth(std::uint64_t maxValue) { return static_cast<int>(std::bit_width(maxValue)); }

}  // namespace

EntryFormat::EntryFormat(const model::Model& model, const model::Channel& channel, Interval senders)
    : senders_(senders), senderBits_(getBitWidth(senders.getSpan())), delay_(channel.delay) {
  const int firstWordBits = static_cast<int>(wordBits) - senderBits_ - getBitWidth(channel.messages.size());
  std::int64_t nextValue = 0;
  for (const Id message : channel.messages) {
    MessageFormat& format = messages_[message];
    std::vector<std::int64_t> usedBits{0};
    int shift = 0;
    for (const model::Field& field : model.messages[message].fields) {
      format.fields.push_back({.type = field.type});
      for (const std::int64_t maxValue : getScalarLimits(*field.type)) {
        if (shift + getBitWidth(maxValue) > (usedBits.size() == 1 ? firstWordBits : static_cast<int>(wordBits))) {
          usedBits.push_back(0);
          shift = 0;
        }
        format.fields.back().positions.push_back({.word = usedBits.size() - 1, .shift = shift, .maxValue = maxValue});
        usedBits.back() |= maxValue << shift;
        shift += getBitWidth(maxValue);
      }
    }
    format.range = {nextValue, nextValue + usedBits[0]};
    nextValue += usedBits[0] + 1;
    maxValues_.resize(std::max(maxValues_.size(), usedBits.size()));
    for (std::size_t word = 1; word < usedBits.size(); ++word)
      maxValues_[word] = std::max(maxValues_[word], usedBits[word]);
  }
  maxValues_[0] = ((nextValue - 1) << senderBits_) | static_cast<std::int64_t>(senders.getSpan());
  if (delay_) maxValues_.push_back(delay_->latest);
}

EntryWords EntryFormat::encodeEntry(Id message, Value sender, const std::vector<SymbolicValue>& fields) const {
  const MessageFormat& format = messages_.at(message);
  EntryWords words(maxValues_.size());
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::vector<Value> scalars = encodeValue(fields[field], *format.fields[field].type);
    for (std::size_t index = 0; index < scalars.size(); ++index) {
      const ScalarPosition& position = format.fields[field].positions[index];
      words[position.word] = words[position.word] | (assume(scalars[index], {0, position.maxValue}) << position.shift);
    }
  }
  words[0] = (words[0] + format.range.low) << senderBits_;
  if (senderBits_ > 0) words[0] = words[0] | (sender - senders_.low);
  if (delay_) words.back() = delay_->latest;
  return words;
}

Value EntryFormat::hasArrived(const EntryWords& entry) const {
  return delay_ ? !less(delay_->latest - delay_->earliest, entry.back()) : Value(true);
}

Value EntryFormat::hasMaximumAge(const EntryWords& entry) const {
  return delay_ ? equal(entry.back(), 0) : Value(false);
}

Value EntryFormat::isMessage(const EntryWords& entry, Id message) const {
  return carries(message) ? isWithin(entry[0] >> senderBits_, messages_.at(message).range) : Value(false);
}

Value EntryFormat::decodeSender(const EntryWords& entry) const {
  return assume((entry[0] & ir::getLowBitMask(senderBits_)) + senders_.low, senders_);
}

std::vector<SymbolicValue> EntryFormat::decodeFields(const EntryWords& entry, Id message) const {
  const MessageFormat& format = messages_.at(message);
  EntryWords words = entry;
  words[0] = assume(entry[0] >> senderBits_, format.range) - format.range.low;
  std::vector<SymbolicValue> values;
  for (const FieldFormat& field : format.fields) {
    std::vector<Value> scalars;
    scalars.reserve(field.positions.size());
    for (const ScalarPosition& position : field.positions) {
      scalars.push_back(
          assume((words[position.word] >> position.shift) & ir::getLowBitMask(getBitWidth(position.maxValue)),
                 {0, position.maxValue}));
    }
    values.push_back(decodeValue(scalars, *field.type));
  }
  return values;
}

}  // namespace protoreach::lowering
