#pragma once

#include <optional>
#include <vector>

#include "runtime/program/model_info.h"

namespace protoreach {

/// The static properties of a specification on which the proofs for unbounded queues depend. See
/// docs/internals/unbounded-queues.md.
struct ChannelProperties {
  struct Queue {
    /// Whether the queue has no declared capacity.
    bool unlimited = false;
    bool lossy = false;
    /// Whether the receiver reads only the first entry.
    bool headOnly = false;
    /// For an unlimited queue, the bit fields of each slot, most significant first for the sort order of a multiset.
    std::vector<std::vector<BitField>> slots;
  };

  std::vector<Queue> queues;
  /// Indexed by instance and control state. If all these queues are non-empty, the instance's steps are independent of
  /// the steps of all other instances, which cannot enable further ones. Absent if no such set exists.
  std::vector<std::vector<std::optional<std::vector<Id>>>> requiredNonEmptyQueues;
  bool hasLateTimeouts = false;
  bool hasFlush = false;
  bool hasRendezvous = false;
  /// The checks with a property that counts queued messages.
  CheckSet countingChecks;
  /// The checks with a property that counts queued messages or relates two instances.
  CheckSet relationalChecks;
};

}  // namespace protoreach
