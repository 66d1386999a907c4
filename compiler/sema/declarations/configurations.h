#pragma once

#include "compiler/sema/context.h"

namespace protoreach::sema {

/// Checks the names, types and expected verdicts of the `configuration` declarations. The model does not contain them.
void checkConfigurations(Context& context);

}  // namespace protoreach::sema
