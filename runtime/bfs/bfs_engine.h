#pragma once

#include "runtime/engine/engine.h"

namespace protoreach {

/// An exact, level-synchronous breadth-first search on all threads, and optionally on disk and on MPI ranks. Its traces
/// are shortest ones.
class BfsEngine final : public Engine {
 public:
  [[nodiscard]] SearchResult search(CompiledModel& model, const SearchOptions& options) override;
  /// If the checkpoint has only unfinished searches of other models, it returns 0, so that `search` tries to convert
  /// one for the first model.
  [[nodiscard]] std::optional<std::size_t> findSavedSearch(std::span<CompiledModel* const> models,
                                                           const SearchOptions& options) override;
};

}  // namespace protoreach
