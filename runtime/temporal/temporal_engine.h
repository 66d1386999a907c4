#pragma once

#include "runtime/engine/engine.h"

namespace protoreach {

/// A decorator that checks the temporal properties with a search of its own, and leaves all other checks to another
/// engine. docs/internals/temporal.md describes it.
class TemporalEngine final : public Engine {
 public:
  explicit TemporalEngine(Engine& engine) : engine_(&engine) {}

  [[nodiscard]] SearchResult search(CompiledModel& model, const SearchOptions& options) override;

 private:
  Engine* engine_;
};

}  // namespace protoreach
