#pragma once

#include <vector>

#include "compiler/analysis/stubborn_sets/conflicts.h"

namespace protoreach::analysis {

/// Each mask has the bit `1 << check` for each of its checks.
struct Visibility {
  /// For each transition that is a key candidate, the checks with a visible predicate that it may falsify in some state
  /// that the other instances can reach. The mask is a function of the source state.
  std::vector<ir::Value> visibleChecks;
  /// The checks with a visible predicate that reads a queue.
  Id queueReadingChecks = 0;
};

/// Throws `ir::SizeLimitExceeded`.
[[nodiscard]] Visibility computeVisibility(const ir::Module& module, const ConflictTable& conflicts);

}  // namespace protoreach::analysis
