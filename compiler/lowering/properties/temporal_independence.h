#pragma once

#include "compiler/lowering/properties/temporal_builder.h"

namespace protoreach::lowering {

/// Adds what partial-order reduction needs to `builder.info.steps`, or sets `TemporalInfo::partialOrderObstacle`.
void describeStepIndependence(TemporalBuilder& builder);

}  // namespace protoreach::lowering
