#pragma once

#include "compiler/sema/context.h"

namespace protoreach::sema {

/// Checks the properties and constraints of all kinds, and adds them to the model.
void checkProperties(Context& context);

}  // namespace protoreach::sema
