#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace protoreach::differential {

/// Returns the standard output of `command`. Throws `std::runtime_error` if its exit status is not 0.
std::string runAndGetOutput(const std::vector<std::string>& command);

/// Exports `specification` to Promela and runs an exhaustive SPIN search. Returns how the result differs from
/// `protoreach check` in the state count, the violation kinds or queue overflows; empty if it matches. Throws if a tool
/// fails.
[[nodiscard]] std::string findSpinMismatch(const std::string& specification, const std::vector<std::string>& options);

/// Compares SPIN and `protoreach check` on the random specification for `seed`.
[[nodiscard]] std::string findSpinMismatch(std::uint64_t seed);

}  // namespace protoreach::differential
