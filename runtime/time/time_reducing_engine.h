#pragma once

#include "runtime/engine/engine.h"

namespace protoreach {

/// A decorator that runs another engine on a timed model with a `TimeReduction`. It scales time where it can show that
/// this changes no result, and otherwise only skips ticks. A tick in a trace of the result may stand for several.
class TimeReducingEngine final : public Engine {
 public:
  explicit TimeReducingEngine(Engine& engine) : engine_(&engine) {}

  /// Applies no reduction to an untimed model, or with `ReductionPolicy::Never`.
  [[nodiscard]] SearchResult search(CompiledModel& model, const SearchOptions& options) override;

 private:
  Engine* engine_;
};

}  // namespace protoreach
