#pragma once

#include <cstdint>
#include <vector>

#include "runtime/program/model_info.h"

namespace protoreach {

/// The output of `KernelKind::Dependencies`. It fills columns after those of the flags. Instead of findings, it lists
/// the candidates for the key transition of a stubborn set whose attributes depend on the state.
namespace dependency {
// Two columns that order states alike in every compilation.
inline constexpr Id messageCountColumn = 0;
inline constexpr Id hashColumn = 1;
/// Each further column belongs to one instance and one *block* of `blockSize` instances. It has a bit for every
/// instance of the block whose steps could enable, disable or alter those of the first.
inline constexpr Id firstConflictColumn = 2;
inline constexpr Id blockSize = 64;

/// The attributes of a candidate have the bit `1 << check` for each check to which the step is visible, and this bit if
/// the step consumes a message and sends none.
inline constexpr Id receiveOnly = 1U << checkCount;
/// The step is no candidate, or only where the kernel lists it.
inline constexpr Id noCandidate = receiveOnly << 1U;
}  // namespace dependency

/// The static inputs of partial-order reduction.
struct PartialOrderTables {
  /// The queue lengths from which the loss of an entry may change what another step does, and cannot be deferred.
  struct LossThresholds {
    std::uint64_t head = 0;
    std::uint64_t others = 0;
  };

  /// For each instance its first conflict column, and then the end of the last.
  std::vector<Id> firstColumns;
  /// Indexed by column.
  std::vector<Id> columnBlocks;
  /// Indexed by label.
  std::vector<Id> keyAttributes;
  /// Indexed by queue. Empty if no loss can be deferred.
  std::vector<LossThresholds> lossThresholds;
  /// Has the bit `1 << check` for each check with a visible predicate that reads a queue.
  Id queueReadingChecks = 0;
};

/// Returns the bit `1 << check` for each check whose predicates a search for `checks` has to preserve.
[[nodiscard]] inline Id getVisibleCheckMask(CheckSet checks) {
  // A condition that cannot be evaluated is reported whichever checks are selected.
  Id mask = 1U << static_cast<unsigned>(Check::RuntimeError);
  for (const Check check : checks.toList()) mask |= 1U << static_cast<unsigned>(check);
  return mask;
}

}  // namespace protoreach
