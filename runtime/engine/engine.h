#pragma once

#include <optional>
#include <span>

#include "runtime/engine/search_options.h"
#include "runtime/engine/search_result.h"
#include "runtime/program/compiled_model.h"

namespace protoreach {

/// An algorithm that searches the state graph of a model for violations. It reports what it found and whether it was
/// complete; `computeVerdict` turns that into a verdict.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// The traces of the result are runs of `model`. Unless the deadline, the memory limit or an interrupt of
  /// `options.limits` ends the search, the result is the same on every run and with any number of threads.
  [[nodiscard]] virtual SearchResult search(CompiledModel& model, const SearchOptions& options) = 0;
  /// Returns the index of the one among `models` whose search was last saved in `options.checkpoint`, if any was.
  [[nodiscard]] virtual std::optional<std::size_t> findSavedSearch(std::span<CompiledModel* const> /*models*/,
                                                                   const SearchOptions& /*options*/) {
    return std::nullopt;
  }
};

}  // namespace protoreach
