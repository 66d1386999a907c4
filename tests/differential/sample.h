#pragma once

#include <cstdint>
#include <string>

#include "compiler/frontend/frontend.h"
#include "tests/reference/reference.h"

namespace protoreach::differential {

/// A random specification with a state space of a useful size, and the reference interpreter's result for it.
struct Sample {
  std::uint64_t seed = 0;
  std::string text;
  std::uint64_t bound = 0;
  reference::Result expected;
};

/// Runs the front end on `text`. Throws `std::runtime_error` if it has an error.
[[nodiscard]] FrontendResult analyzeSpecification(const std::string& text);

/// Throws `std::runtime_error` if the front end rejects the generated specification.
[[nodiscard]] Sample generateSample(std::uint64_t seed);

/// Returns the sample for the specification `text`, such as a minimised failing one.
[[nodiscard]] Sample makeSample(const std::string& text, std::uint64_t bound);

}  // namespace protoreach::differential
