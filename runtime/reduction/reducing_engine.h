#pragma once

#include "runtime/engine/engine.h"

namespace protoreach {

/// A decorator that runs another engine on a reduced model, and turns its traces into runs of the full model. The
/// reductions that it applies depend only on the model and the options.
class ReducingEngine final : public Engine {
 public:
  explicit ReducingEngine(Engine& engine) : engine_(&engine) {}

  /// Selects reductions according to `options.reduction`.
  [[nodiscard]] SearchResult search(CompiledModel& model, const SearchOptions& options) override;
  /// `reductions` is a subset of `getApplicableReductions`. Some are dropped if a trace cannot be made concrete.
  [[nodiscard]] SearchResult searchWith(CompiledModel& model, const SearchOptions& options, Reductions reductions);

 private:
  [[nodiscard]] SearchResult selectAndSearch(CompiledModel& model, const SearchOptions& options);
  /// The traces of the result are runs of the reduced model.
  [[nodiscard]] SearchResult runEngine(CompiledModel& model, const SearchOptions& options, Reductions reductions);
  /// Returns `result` with concrete traces or, if that fails, the result of a search with fewer reductions.
  [[nodiscard]] SearchResult concretizeOrRepeat(CompiledModel& model, const SearchOptions& options,
                                                SearchResult result);

  Engine* engine_;
};

}  // namespace protoreach
