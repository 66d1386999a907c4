#pragma once

#include <utility>
#include <vector>

#include "runtime/program/model_info.h"

namespace protoreach::canonical {

/// The index pairs to compare and swap, in execution order.
using SortingNetwork = std::vector<std::pair<Id, Id>>;

/// Batcher's odd-even merge sort network for `count` items, with about count * log(count)^2 / 4 comparators.
[[nodiscard]] inline SortingNetwork buildSortingNetwork(Id count) {
  SortingNetwork network;
  for (Id runLength = 1; runLength < count; runLength *= 2) {
    for (Id distance = runLength; distance > 0; distance /= 2) {
      for (Id start = distance % runLength; start + distance < count; start += 2 * distance) {
        for (Id low = start; low < start + distance && low + distance < count; ++low) {
          if (low / (2 * runLength) == (low + distance) / (2 * runLength)) network.emplace_back(low, low + distance);
        }
      }
    }
  }
  return network;
}

}  // namespace protoreach::canonical
