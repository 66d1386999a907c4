#pragma once

#include <map>
#include <utility>

#include "compiler/lowering/context/lowered_model.h"

namespace protoreach::analysis {

/// Over-approximates, as a function of an instance's own state, whether it can ever send to a queue again.
class FutureSends {
 public:
  /// Throws `ir::SizeLimitExceeded`.
  explicit FutureSends(const lowering::LoweredModel& lowered);

  /// Returns a condition that holds in every state from which some run has a step of `writer` that sends to `queue`.
  [[nodiscard]] ir::Value getCondition(Id writer, Id queue) const {
    const auto found = conditions_.find({writer, queue});
    return found != conditions_.end() ? found->second : ir::Value(true);
  }

 private:
  std::map<std::pair<Id, Id>, ir::Value> conditions_;
};

}  // namespace protoreach::analysis
