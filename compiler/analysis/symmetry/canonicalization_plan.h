#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/analysis/live_variables/live_variables.h"
#include "compiler/ir/kernel.h"
#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::analysis {

/// The tables with which the runtime maps a state to its canonical representative.
struct Canonicalization {
  /// Null if the model has neither dead variables nor a permuted type.
  std::shared_ptr<const CanonicalizationPlans> plans;
  /// The names of the permuted types.
  std::vector<std::string> symmetricTypes;
  bool hasDeadVariables = false;
};

/// Plans how to clear `deadVariables` and dead senders, and how to permute the values of symmetric types.
[[nodiscard]] Canonicalization planCanonicalization(const lowering::LoweredModel& lowered,
                                                    const ir::StateLayout& layout, DeadVariableSet deadVariables);

}  // namespace protoreach::analysis
