#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/differential/sample.h"

namespace protoreach::differential {

/// How often the comparisons met each result, kind of violation and reduction.
using Statistics = std::map<std::string, std::uint64_t>;

/// Verifies `sample` in this process: unreduced, reduced, on several threads and with fewer checks. Returns a
/// description of the first result or trace that the reference interpreter rejects; empty if there is none.
[[nodiscard]] std::string findExtensionMismatch(const Sample& sample, Statistics& statistics);

}  // namespace protoreach::differential
