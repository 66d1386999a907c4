#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/analysis/live_variables/dead_senders.h"
#include "compiler/ir/kernel.h"
#include "compiler/lowering/context/lowered_model.h"
#include "runtime/program/metadata/canonicalization_plan.h"

namespace protoreach::analysis {

/// The storage of one scalar of a value.
struct StoredScalar {
  BitField field;
  std::uint64_t bias = 0;
  /// Whether the scalar is always dead.
  bool isDead = false;
  /// If it is dead only in some control states, the condition under which it is live.
  std::optional<canonical::Guard> liveGuard;
};

/// Locates the parts of the entries of one queue in the state words.
class QueueFields {
 public:
  QueueFields(const lowering::Queue& queue, const ir::StateLayout& layout, const DeadData& dead);

  /// The length and all entries.
  [[nodiscard]] const canonical::Multiset& getContent() const { return content_; }
  /// Whether a change to an entry can change its position.
  [[nodiscard]] bool isMultiset() const;
  /// Has width 0 unless the queue is shared.
  [[nodiscard]] BitField getSender(std::size_t position) const;
  [[nodiscard]] bool isSenderDead(Id message) const;
  /// Returns the condition under which the entry at `position` is a `message`. An unused entry may satisfy it, and
  /// there is none if every entry does.
  [[nodiscard]] std::optional<canonical::Guard> getMessageGuard(std::size_t position, Id message) const;
  /// Returns the scalars of all fields, in order.
  [[nodiscard]] std::vector<StoredScalar> getScalars(std::size_t position, Id message) const;

 private:
  /// The first word of an entry without its sender.
  [[nodiscard]] BitField getCode(std::size_t position) const;

  const lowering::Queue& queue_;
  const DeadData& dead_;
  canonical::Multiset content_;
};

}  // namespace protoreach::analysis
