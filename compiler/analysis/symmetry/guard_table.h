#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "compiler/analysis/live_variables/live_variables.h"
#include "runtime/program/metadata/canonicalization_plan.h"

namespace protoreach::analysis {

/// Appends guards to a list, each distinct one once.
class GuardTable {
 public:
  /// Returns the index of `guard` in `guards`, which must be the same list in every call.
  [[nodiscard]] Id intern(canonical::Guard guard, std::vector<canonical::Guard>& guards) {
    const auto [entry, isNew] =
        indexes_.try_emplace({guard.parent, guard.field.word, guard.field.shift, guard.field.width, guard.bias,
                              guard.low, guard.high, guard.values},
                             static_cast<Id>(guards.size()));
    if (isNew) guards.push_back(std::move(guard));
    return entry->second;
  }

 private:
  using Key = std::tuple<std::optional<Id>, std::uint32_t, std::uint32_t, std::uint32_t, std::uint64_t, std::uint64_t,
                         std::uint64_t, std::vector<std::uint32_t>>;

  std::map<Key, Id> indexes_;
};

/// Returns the guard that holds where `control` is one of the `stateCount` states, and its membership in `states`
/// equals `isMember`.
[[nodiscard]] inline canonical::Guard makeControlGuard(BitField control, const DeadVariableSet::StateSet& states,
                                                       std::size_t stateCount, bool isMember) {
  canonical::Guard guard{.field = control, .values = std::vector<std::uint32_t>((stateCount + 31) / 32)};
  for (std::size_t state = 0; state < stateCount; ++state) {
    const bool isInSet = state / 64 < states.size() && (states[state / 64] >> (state % 64) & 1U) != 0;
    if (isInSet == isMember) guard.values[state / 32] |= 1U << (state % 32);
  }
  return guard;
}

}  // namespace protoreach::analysis
