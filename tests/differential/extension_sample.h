#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/differential/sample.h"

namespace protoreach::differential {

/// Returns the names of the members of `generator::Extensions`, as on the command line.
[[nodiscard]] std::vector<std::string> getExtensionNames();

/// Returns a sample with the extension `names[seed % names.size()]`, and at random with the others of `names`. Throws
/// `std::invalid_argument` for an unknown name.
[[nodiscard]] Sample generateExtensionSample(std::uint64_t seed, std::span<const std::string> names);

}  // namespace protoreach::differential
