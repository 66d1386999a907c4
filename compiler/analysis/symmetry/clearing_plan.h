#pragma once

#include <vector>

#include "compiler/analysis/live_variables/dead_senders.h"
#include "compiler/ir/kernel.h"
#include "compiler/lowering/context/lowered_model.h"
#include "runtime/program/metadata/canonicalization_plan.h"

namespace protoreach::analysis {

/// Returns the tables that set `dead` to 0. They are empty if it occupies no bit of a state.
[[nodiscard]] std::vector<canonical::ClearingGroup> planClearing(const lowering::LoweredModel& lowered,
                                                                 const ir::StateLayout& layout, const DeadData& dead);

}  // namespace protoreach::analysis
