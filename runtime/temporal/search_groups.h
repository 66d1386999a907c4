#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/engine/search_options.h"
#include "runtime/program/metadata/temporal_info.h"
#include "runtime/temporal/graph/canonicalization.h"

namespace protoreach::temporal {

/// Cases that are checked on one graph, and the reductions of that graph.
struct SearchGroup {
  /// Indexes into `TemporalInfo::cases`.
  std::vector<Id> cases;
  Canonicalization canonicalization;
  /// The same as `canonicalization.fixedCounts`, for `TemporalInfo::symmetricTypes`.
  FixedCounts fixedCounts;
  bool usesPartialOrder = false;

  [[nodiscard]] Reductions getReductions() const {
    return {usesPartialOrder, canonicalization.usesSymmetry, canonicalization.clearsDeadData};
  }
};

/// Partitions `cases` by the reductions that are sound for them and that `policy` selects. It leaves out a case if its
/// representative stands for it. Appends to `notes` why a reduction of the model is off for a property.
[[nodiscard]] std::vector<SearchGroup> planSearchGroups(const ModelInfo& modelInfo, std::span<const Id> cases,
                                                        ReductionPolicy policy, std::vector<std::string>& notes);

/// Appends to `notes`, unless it is there already, that `reduction` is off for the property of a case.
void addReductionNote(const ModelInfo& modelInfo, Id caseIndex, std::string_view reduction, std::string_view reason,
                      std::vector<std::string>& notes);

}  // namespace protoreach::temporal
