#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace protoreach::differential {

/// Has SPIN decide the formulas of a random specification under weak fairness, on the reference interpreter's state
/// graph. Returns how that differs from `protoreach check`; empty if it matches. Increments `resultCounts` for the
/// result of each property. Throws if a tool fails.
[[nodiscard]] std::string findSpinTemporalMismatch(std::uint64_t seed,
                                                   std::map<std::string, std::uint64_t>& resultCounts);

}  // namespace protoreach::differential
