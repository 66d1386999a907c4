#include "runtime/reduction/deferred_loss.h"

#include <algorithm>

#include "runtime/program/metadata/partial_order_tables.h"

namespace protoreach {
namespace {

constexpr unsigned keyCostShift = 32;

std::uint64_t getQueueBit(Id queue) { return std::uint64_t{1} << (queue % 64); }

bool hasLateTimeouts(const ModelInfo& modelInfo) {
  return std::ranges::any_of(modelInfo.machines, [](const MachineInfo& machine) {
    return std::ranges::contains(machine.transitions, TriggerKind::LateTimeout, &TransitionInfo::trigger);
  });
}

}  // namespace

bool DeferredLossSelector::isApplicable(const ModelInfo& modelInfo, CheckSet checks) {
  const PartialOrderTables* tables = modelInfo.partialOrderTables.get();
  return tables != nullptr && !tables->lossThresholds.empty() &&
         (tables->queueReadingChecks & getVisibleCheckMask(checks)) == 0;
}

DeferredLossSelector::DeferredLossSelector(const ModelInfo& modelInfo, CheckSet checks) {
  std::vector<Id> firstEntries{0};
  for (const QueueInfo& queue : modelInfo.queues)
    firstEntries.push_back(firstEntries.back() + static_cast<Id>(queue.allocatedCapacity));
  std::vector<bool> isLossy(modelInfo.queues.size());
  for (const Label& label : modelInfo.labels) {
    if (label.kind == StepKind::Loss) isLossy[label.queue.value()] = true;
  }

  // Only a reception is certain to hold back late timeouts, and only a falling weight rules out a cycle of keys.
  const bool needsReception = hasLateTimeouts(modelInfo);
  const bool needsFallingWeight = checks.hasLivenessChecks();
  for (const Label& label : modelInfo.labels) {
    StepInfo& step = steps_.emplace_back();
    step.isLoss = label.kind == StepKind::Loss;
    // An `ignore` step has the same effect on the queue as the loss, so keeping the loss seldom adds a state.
    std::uint64_t cost = 0;
    if (label.queue && isLossy[*label.queue]) {
      const auto [head, others] = modelInfo.partialOrderTables->lossThresholds[*label.queue];
      step.entry = firstEntries[*label.queue] + label.position;
      step.queueLength = modelInfo.queues[*label.queue].length;
      step.lossThreshold = label.position == 0 ? head : others;
      step.queueBit = getQueueBit(*label.queue);
      cost = label.kind == StepKind::Ignore ? 1 : 2;
    }
    const bool isKey =
        !label.optional && (label.queue || !needsReception) && (label.decreasesWeight || !needsFallingWeight);
    if (isKey) step.keyRank = cost << keyCostShift | step.entry;
  }
  for (const Finding& finding : modelInfo.findings) {
    const bool isFull = finding.kind == FindingKind::Dropped || finding.kind == FindingKind::Bound ||
                        finding.kind == FindingKind::CapacityExceeded;
    findingQueueBits_.push_back(isFull ? getQueueBit(finding.queue) : 0);
  }
}

void DeferredLossSelector::selectLosses(const Batch& batch) {
  std::fill_n(fullQueues_.begin(), batch.size(), 0);
  std::fill_n(bestKeys_.begin(), batch.size(), noKey);
  for (const OutputTag tag : batch.getFindings())
    fullQueues_[tag.getStateIndex()] |= findingQueueBits_[tag.getPayloadId()];
  for (const OutputTag tag : batch.getSuccessors()) {
    const StepInfo& step = steps_[tag.getLabel()];
    if (step.keyRank == noKey) continue;
    const std::size_t row = tag.getStateIndex();
    // A key costs nothing if the loss of its entry is kept anyway.
    bestKeys_[row] = std::min(bestKeys_[row], hasConflictingLoss(batch, row, step) ? step.entry : step.keyRank);
  }
}

}  // namespace protoreach
