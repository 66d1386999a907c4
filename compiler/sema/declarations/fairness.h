#pragma once

#include "compiler/sema/context.h"

namespace protoreach::sema {

/// Checks the `fairness` declarations, and sets the fairness of each entity.
void checkFairness(Context& context);

}  // namespace protoreach::sema
