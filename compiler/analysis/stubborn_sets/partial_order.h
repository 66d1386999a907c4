#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compiler/analysis/stubborn_sets/conflicts.h"
#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::analysis {

struct PartialOrderAnalyses {
  ConflictTable conflicts;
  /// Indexed by transition: the attributes of a key candidate, if they depend on the state.
  std::vector<std::optional<ir::Value>> variableKeyAttributes;
  std::shared_ptr<const PartialOrderTables> tables;
};

/// Returns nothing if there is only one entity, or if the analyses exceed the unrolling budget.
[[nodiscard]] std::optional<PartialOrderAnalyses> analyzePartialOrder(const lowering::LoweredModel& lowered);

}  // namespace protoreach::analysis
