#pragma once

#include <stdexcept>
#include <utility>
#include <vector>

namespace protoreach {

/// A state has a step that needs a compilation with larger queues. See `ModelInfo::throwsIfCapacityExceeded`.
class CapacityExceededError : public std::runtime_error {
 public:
  explicit CapacityExceededError(std::vector<bool> findings)
      : std::runtime_error("an allocated capacity is exceeded"), findingHit(std::move(findings)) {}

  /// For `ModelProvider::compileWithLargerQueues`.
  std::vector<bool> findingHit;
};

}  // namespace protoreach
