#pragma once

#include <memory>

#include "compiler/ir/kernel.h"
#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::analysis {

/// Returns the `TimeInfo` of `lowered`, completed with its countdowns and its divisor, or null if the model is untimed.
[[nodiscard]] std::shared_ptr<const TimeInfo> completeTimeInfo(const lowering::LoweredModel& lowered,
                                                               const ir::StateLayout& layout);

}  // namespace protoreach::analysis
