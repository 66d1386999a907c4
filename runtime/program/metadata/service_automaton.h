#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/program/model_info.h"

namespace protoreach {

/// The subset construction of a nondeterministic service, as far as reports need it. A global state stores the index of
/// one configuration set.
struct ServiceAutomaton {
  static constexpr Id chunkSize = 32;

  /// Of the service's variables.
  std::vector<model::TypeRef> variableTypes;
  std::size_t valuesPerConfiguration = 0;
  /// For each configuration, the control state and then the variables, flattened as the values of an annotation.
  std::vector<std::int64_t> configurationValues;
  /// Each set is a sparse bit set: its non-empty chunks of `chunkSize` configurations, in ascending order. A chunk has
  /// its bits in the low half of a word, and its index in the high half.
  std::vector<std::uint64_t> setChunks;
  /// The index in `setChunks` at which each set starts, followed by its size.
  std::vector<std::uint32_t> setOffsets{0};
  /// For each control state, the flag that records that some set has a configuration in that state.
  std::vector<Id> stateFlags;

  [[nodiscard]] std::span<const std::int64_t> getConfiguration(Id index) const {
    return std::span(configurationValues).subspan(index * valuesPerConfiguration, valuesPerConfiguration);
  }

  /// Returns the configurations of the set `index` in ascending order.
  [[nodiscard]] std::vector<Id> getSet(Id index) const {
    std::vector<Id> members;
    forEachMember(std::span(setChunks).subspan(setOffsets[index], setOffsets[index + 1] - setOffsets[index]),
                  [&](Id member) { members.push_back(member); });
    return members;
  }

  [[nodiscard]] static Id getFirstMember(std::uint64_t chunk) {
    return static_cast<Id>(chunk >> chunkSize) * chunkSize + static_cast<Id>(std::countr_zero(chunk));
  }

  static void forEachMember(std::span<const std::uint64_t> chunks, const auto& visit) {
    for (std::uint64_t chunk : chunks) {
      for (; static_cast<std::uint32_t>(chunk) != 0; chunk &= chunk - 1) visit(getFirstMember(chunk));
    }
  }
};

}  // namespace protoreach
