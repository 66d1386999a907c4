#pragma once

#include <cstdint>
#include <string>

#include "tests/generator/extensions.h"

namespace protoreach::generator {

/// Returns a random, well-typed specification. The result depends only on the arguments, on every compiler. `seed`
/// alone selects the feature probabilities; `attempt` gives further specifications with the same probabilities, for
/// when one has too many or too few states.
[[nodiscard]] std::string generate(std::uint64_t seed, std::uint64_t attempt, Extensions extensions = {});

/// Like `generate`, but with simple data and three or four loosely coupled entities, so that partial-order reduction
/// has independent transitions to prune.
[[nodiscard]] std::string generateLooselyCoupled(std::uint64_t seed, std::uint64_t attempt, Extensions extensions = {});

/// Returns a specification with tagged unions, composite sets and indexes, aggregates, `choose`, `return`, `else`, and
/// properties of steps and of queued messages.
[[nodiscard]] std::string generateDerivedForms(std::uint64_t seed, std::uint64_t attempt);

}  // namespace protoreach::generator
