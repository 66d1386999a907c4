#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/lowering/values/symbolic_value.h"
#include "compiler/typed_ast/model.h"

namespace protoreach::lowering {

using model::Id;

/// A queue entry, in as many words as the widest message of its channel needs.
using EntryWords = std::vector<Value>;

/// The encoding of one channel's entries. In the first word, each message type has its own range of values, which also
/// encodes its first fields. In a shared queue, the low bits of that word hold the sender. On a channel
/// with `delay`, an additional last word counts down the ticks until the entry has the maximum age.
class EntryFormat {
 public:
  /// The position of one scalar of a message field.
  struct ScalarPosition {
    std::size_t word = 0;
    int shift = 0;
    std::int64_t maxValue = 0;
  };
  struct FieldFormat {
    model::TypeRef type;
    std::vector<ScalarPosition> positions;
  };
  struct MessageFormat {
    Interval range;
    std::vector<FieldFormat> fields;
  };

  /// `senders` is the range of instances that an entry must distinguish.
  EntryFormat(const model::Model& model, const model::Channel& channel, Interval senders);

  /// The maximum value of each word.
  [[nodiscard]] const std::vector<std::int64_t>& getMaxValues() const { return maxValues_; }
  [[nodiscard]] bool carries(Id message) const { return messages_.contains(message); }
  [[nodiscard]] const MessageFormat& getMessageFormat(Id message) const { return messages_.at(message); }
  [[nodiscard]] Interval getSenderRange() const { return senders_; }
  [[nodiscard]] int getSenderBitCount() const { return senderBits_; }

  [[nodiscard]] EntryWords encodeEntry(Id message, Value sender, const std::vector<SymbolicValue>& fields) const;
  [[nodiscard]] Value isMessage(const EntryWords& entry, Id message) const;
  [[nodiscard]] Value decodeSender(const EntryWords& entry) const;
  /// The result is meaningful only if `entry` is of type `message`.
  [[nodiscard]] std::vector<SymbolicValue> decodeFields(const EntryWords& entry, Id message) const;

  /// The channel must have a `delay`.
  [[nodiscard]] Value decodeAge(const EntryWords& entry) const { return delay_->latest - entry.back(); }
  /// Whether `entry` has at least the minimum age. Always true without `delay`.
  [[nodiscard]] Value hasArrived(const EntryWords& entry) const;
  /// Always false without `delay`.
  [[nodiscard]] Value hasMaximumAge(const EntryWords& entry) const;

 private:
  std::map<Id, MessageFormat> messages_;
  std::vector<std::int64_t> maxValues_{0};
  Interval senders_;
  int senderBits_;
  std::optional<model::Duration> delay_;
};

}  // namespace protoreach::lowering
