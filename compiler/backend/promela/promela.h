#pragma once

#include <string>

#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::backend {

/// Returns a Promela model with the reachable states of `model` and one extra state before the initial one. An
/// assertion in it fails if and only if a safety check is violated. `options` must unroll everything, and no reachable
/// state may exceed its capacities. Throws `CompileError`.
[[nodiscard]] std::string exportPromela(const model::Model& model, const Sources& sources,
                                        const lowering::Options& options);

}  // namespace protoreach::backend
