#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/engine/violation.h"
#include "runtime/support/cancellation.h"

namespace protoreach {

class Checkpoint;
class Cluster;
class SearchMonitor;

enum class ReductionPolicy : std::uint8_t {
  Never,
  /// Where the search measures a gain, unless the unreduced search is small.
  Default,
  Always,
};

struct SearchOptions {
  /// A subset of those that the model was compiled with. See `isViolation` for what is always reported.
  CheckSet checks = CheckSet::all();
  bool continuesAfterViolation = false;
  /// For `ReducingEngine`; other engines search the model as it is.
  ReductionPolicy reduction = ReductionPolicy::Default;
  /// 0 stands for every core that the process may use.
  unsigned threadCount = 0;
  ResourceLimits limits;
  /// Called on the thread that started the search.
  ProgressCallback onProgress;
  /// Called on the same thread when a write fails or a checkpoint cannot be continued. The search continues.
  std::function<void(std::string_view)> onWarning = [](std::string_view) {};
  /// Called on any thread as soon as a violation is certain, possibly without its trace and more than once.
  std::function<void(const ModelInfo&, const Violation&)> onViolation = [](const ModelInfo&, const Violation&) {};
  /// Where to save the search, and to resume it from.
  Checkpoint* checkpoint = nullptr;
  double checkpointIntervalSeconds = 60;
  /// Where to spill states when memory runs out. With a checkpoint, its file serves instead.
  std::optional<std::string> spillDirectory;
  /// Every rank of it has to run the same search, and gets the same result.
  Cluster* cluster = nullptr;
  /// Consulted between the levels of a breadth-first search, which it may abandon.
  SearchMonitor* monitor = nullptr;
};

/// Returns the options for an auxiliary search, which keeps to the user's limits but writes no file and stays in this
/// process.
[[nodiscard]] inline SearchOptions makeAuxiliaryOptions(SearchOptions options) {
  options.checkpoint = nullptr;
  options.monitor = nullptr;
  options.spillDirectory.reset();
  if (options.cluster == nullptr) return options;
  // Each rank runs it alone and has to get the same result, so only its state limit may terminate it.
  options.cluster = nullptr;
  options.threadCount = 1;
  options.limits = {.maxStateCount = options.limits.maxStateCount};
  return options;
}

}  // namespace protoreach
