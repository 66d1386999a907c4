#pragma once

#include <cstdint>

#include "runtime/support/cancellation.h"

namespace protoreach::temporal {

/// Polls a `CancellationToken` once in many small units of work.
class CancellationCounter {
 public:
  explicit CancellationCounter(CancellationToken& cancellation) : cancellation_(&cancellation) {}

  /// Throws `SearchCancelled`.
  void countWork() {
    if (++workCount_ % workPerPoll == 0) cancellation_->throwIfCancelled();
  }

 private:
  static constexpr std::uint32_t workPerPoll = 2048;

  CancellationToken* cancellation_;
  std::uint32_t workCount_ = 0;
};

}  // namespace protoreach::temporal
