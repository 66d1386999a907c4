#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/temporal/graph/graph_explorer.h"

namespace protoreach::temporal {

/// Decides after which levels a growing graph is checked, so that a violation near the initial states is found early.
/// The decision depends only on the sizes of the levels.
class CheckSchedule {
 public:
  /// Call it once after each level.
  [[nodiscard]] bool isCheckDue(const GraphExplorer& explorer) {
    const std::uint64_t stateCount = explorer.getExpandedStateCount();
    const std::uint64_t levelSize = explorer.getGraph().getIndex().getStateCount() - stateCount;
    maxLevelSize_ = std::max(maxLevelSize_, levelSize);
    // Once the levels shrink, the search is likely to end soon, and the final check would repeat the work.
    const std::uint64_t dueCount = levelSize < maxLevelSize_ ? postponementFactor * threshold_ : threshold_;
    if (!explorer.isExhausted() && stateCount < dueCount) return false;
    while (threshold_ <= stateCount) threshold_ *= growthFactor;
    return true;
  }

 private:
  static constexpr std::uint64_t growthFactor = 16;
  static constexpr std::uint64_t postponementFactor = 4;

  std::uint64_t threshold_ = 1024;
  std::uint64_t maxLevelSize_ = 0;
};

}  // namespace protoreach::temporal
