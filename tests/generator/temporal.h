#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/generator/context.h"

namespace protoreach::generator {

/// Returns a formula without a temporal operator, which binds as tightly as a name and negates no event.
using AtomGenerator = std::function<std::string()>;

/// Returns a formula with at least one temporal operator, and without a deadline.
[[nodiscard]] std::string generateFormula(Random& random, const AtomGenerator& generateAtom);

/// Returns `p leadsto q within n`, with `n` from 0 to `maxDeadline`.
[[nodiscard]] std::string generateDeadline(Random& random, const AtomGenerator& generateAtom, std::int64_t maxDeadline);

/// Returns any number of `fairness` declarations.
[[nodiscard]] std::string generateFairness(Random& random, const std::vector<std::string>& entityNames);

/// Returns `n` or `a..b` with small multiples of `scale`.
[[nodiscard]] std::string generateDuration(Random& random, std::int64_t scale);

}  // namespace protoreach::generator
