#pragma once

#include <set>
#include <utility>

#include "compiler/analysis/live_variables/live_variables.h"
#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::analysis {

/// The channels and messages for which nothing reads the sender that an entry of a shared queue records.
using DeadSenderSet = std::set<std::pair<const model::Channel*, Id>>;

struct DeadData {
  DeadVariableSet values;
  DeadSenderSet senders;
};

[[nodiscard]] DeadSenderSet findDeadSenders(const lowering::LoweredModel& lowered);

}  // namespace protoreach::analysis
