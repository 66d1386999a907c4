#pragma once

#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::lowering {

/// Lowers `model` to the IR by unrolling its instances, `for` values, loops and queue positions. The result refers to
/// `model`. Throws `CompileError` if a size limit is exceeded.
[[nodiscard]] LoweredModel lowerModel(const model::Model& model, const Options& options);

/// Returns the properties of `model` in the order of `ModelInfo::properties`, without their case counts.
[[nodiscard]] std::vector<PropertyInfo> describeProperties(const model::Model& model);

}  // namespace protoreach::lowering
