#include "runtime/bfs/search_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "runtime/cluster/communicator.h"
#include "runtime/support/system_limits.h"

namespace protoreach {
namespace {

std::string_view readDisabledOptimization() {
  const char* variable = std::getenv("PROTOREACH_DISABLE");
  const std::string_view name = variable != nullptr ? variable : "";
  if (name.empty() || name == "sleep-sets" || name == "multiple-groups" || name == "partition-mask") return name;
  throw std::invalid_argument(fmt::format("PROTOREACH_DISABLE={} names no optimisation", name));
}

unsigned computeThreadCount(const SearchOptions& options, unsigned localRankCount) {
  if (options.threadCount != 0) return options.threadCount;
  if (localRankCount == 1) return getUsableCoreCount();
  return std::clamp(std::thread::hardware_concurrency() / localRankCount, 1U, getUsableCoreCount());
}

}  // namespace

SearchPlan makeSearchPlan(const SearchOptions& options, const ModelInfo& modelInfo) {
  const Communicator communicator(options.cluster);
  const std::string_view disabled = readDisabledOptimization();
  // Threads, ranks, checkpoints and spilling combine with each other, with every check and with every reduction.
  SearchPlan plan{.threadCount = computeThreadCount(options, communicator.getLocalRankCount()),
                  .limits = options.limits,
                  .isDistributed = !communicator.isSingleRank(),
                  .savesCheckpoints = options.checkpoint != nullptr,
                  .maySpill = options.spillDirectory.has_value()};
  plan.limits.localRankCount = communicator.getLocalRankCount();
  plan.usesPartitionMask = plan.isDistributed && disabled != "partition-mask";
  // A sleep set relies on another order of the same steps. Clearing dead data keeps it, but other reductions may not.
  const bool keepsAllSteps = !modelInfo.reductions.any() || modelInfo.reductions == Reductions{.deadData = true};
  plan.usesSleepSets = keepsAllSteps && disabled != "sleep-sets";
  plan.usesMultipleGroups = plan.usesSleepSets && disabled != "multiple-groups";
  return plan;
}

}  // namespace protoreach
