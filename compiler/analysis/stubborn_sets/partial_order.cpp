#include "compiler/analysis/stubborn_sets/partial_order.h"

#include <algorithm>
#include <limits>
#include <map>

#include "compiler/analysis/stubborn_sets/visibility.h"

namespace protoreach::analysis {
namespace {

/// Returns, for each queue, the most entries that one step can append.
std::vector<std::int64_t> countMaxSends(const ir::Module& module) {
  std::vector<std::int64_t> maxSendCounts(module.queues.size());
  for (const ir::Transition& transition : module.transitions) {
    std::map<Id, std::int64_t> sendCounts;
    for (const ir::ResourceAccess& access : transition.accesses) {
      if (access.kind != ir::AccessKind::Enqueue) continue;
      sendCounts[access.resource] += access.isInLoop ? std::numeric_limits<std::int32_t>::max() : 1;
      maxSendCounts[access.resource] = std::max(maxSendCounts[access.resource], sendCounts[access.resource]);
    }
  }
  return maxSendCounts;
}

std::vector<PartialOrderTables::LossThresholds> computeLossThresholds(const lowering::LoweredModel& lowered,
                                                                      const ConflictTable& conflicts) {
  const std::vector<std::int64_t> maxSendCounts = countMaxSends(lowered.module);
  std::vector<PartialOrderTables::LossThresholds> thresholds;
  bool isAnyDeferrable = false;
  for (const lowering::Queue& queue : lowered.queues) {
    const model::Channel& channel = *queue.channel;
    const model::Machine& receiver = *lowered.instances[queue.receiver].machine;
    std::int64_t others = std::numeric_limits<std::int64_t>::max();
    // A send that is dropped or cut reports a finding, but one that waits does not.
    if (channel.capacity && !channel.dropping) others = *channel.capacity - maxSendCounts[queue.id] + 1;
    // A flush removes the entry without counting a fault.
    if (conflicts.hasFlusher(queue.id)) others = 0;
    // Losing the next entry of an ordered queue exposes the one behind it.
    const std::int64_t head = channel.ordering == model::Ordering::Fifo ? std::min<std::int64_t>(others, 2) : others;
    const auto defersEntries = [](const model::State& state) { return !state.deferred.empty(); };
    if (std::ranges::any_of(receiver.states, defersEntries)) others = head;
    thresholds.push_back({static_cast<std::uint64_t>(std::max<std::int64_t>(head, 0)),
                          static_cast<std::uint64_t>(std::max<std::int64_t>(others, 0))});
    isAnyDeferrable = isAnyDeferrable || (channel.lossy && head > 1);
  }
  if (!isAnyDeferrable) thresholds.clear();
  return thresholds;
}

}  // namespace

std::optional<PartialOrderAnalyses> analyzePartialOrder(const lowering::LoweredModel& lowered) try {
  const ir::Module& module = lowered.module;
  const ModelInfo& metadata = module.metadata;
  const auto isEntity = [&](const InstanceInfo& instance) { return !metadata.machines[instance.machine].service; };
  if (std::ranges::count_if(metadata.instances, isEntity) < 2) return std::nullopt;

  PartialOrderAnalyses analyses{.conflicts = ConflictTable(lowered)};
  const Visibility visibility = computeVisibility(module, analyses.conflicts);
  PartialOrderTables tables{.firstColumns = analyses.conflicts.getFirstColumns(),
                            .columnBlocks = analyses.conflicts.getColumnBlocks(),
                            .keyAttributes = std::vector(metadata.labels.size(), dependency::noCandidate),
                            .lossThresholds = computeLossThresholds(lowered, analyses.conflicts),
                            .queueReadingChecks = visibility.queueReadingChecks};
  analyses.variableKeyAttributes.resize(module.transitions.size());
  for (std::size_t id = 0; id < module.transitions.size(); ++id) {
    const ir::Transition& transition = module.transitions[id];
    if (!transition.isKeyCandidate) continue;
    const ir::Value attributes =
        visibility.visibleChecks[id] | (transition.isReceiveOnly ? dependency::receiveOnly : 0);
    if (attributes.isConstant()) {
      std::fill(tables.keyAttributes.begin() + transition.label.getMin(),
                tables.keyAttributes.begin() + transition.label.getMax() + 1, attributes.getConstant());
    } else {
      analyses.variableKeyAttributes[id] = attributes;
    }
  }
  analyses.tables = std::make_shared<const PartialOrderTables>(std::move(tables));
  return analyses;
} catch (const ir::SizeLimitExceeded&) {
  return std::nullopt;
}

}  // namespace protoreach::analysis
