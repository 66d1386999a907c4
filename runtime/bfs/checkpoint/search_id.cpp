#include "runtime/bfs/checkpoint/search_id.h"

#include <algorithm>

#include "runtime/bfs/checkpoint/saved_progress.h"
#include "runtime/disk/record_file.h"
#include "runtime/support/hash.h"

namespace protoreach {
namespace {

/// Increment this when a release changes the fields or the meaning of `SavedStatistics` or `SearchResult`, or the
/// partitioning of states among ranks.
constexpr std::uint64_t searchIdRevision = 2;
/// Increment this when a release changes the canonical representatives or the stubborn sets.
constexpr std::uint64_t reductionRevision = 1;

/// The numbering of labels, findings and state flags, and the order of SCC candidates.
void appendNumbering(const ModelInfo& modelInfo, std::vector<std::uint64_t>& values) {
  const auto append = [&](auto... each) { values.insert(values.end(), {static_cast<std::uint64_t>(each)...}); };
  append(modelInfo.labels.size(), modelInfo.findings.size(), modelInfo.livenessConditions.size(),
         modelInfo.flagWordCount);
  for (const Label& label : modelInfo.labels) {
    append(label.kind, label.instance, label.transition, computeChecksum(label.choices), label.queue.value_or(~Id{0}),
           label.position, label.duplicate, label.premature, label.decreasesWeight);
    if (const auto& receiver = label.receiver) {
      append(receiver->instance, receiver->transition.value_or(~Id{0}), computeChecksum(receiver->choices));
    }
  }
  for (const Finding& finding : modelInfo.findings) {
    append(finding.kind, finding.check, finding.queue, computeChecksum(finding.message));
  }
  for (const ReachabilityGoal& goal : modelInfo.goals) append(goal.flag);
  for (const auto& [machine, transition, flag] : modelInfo.serviceFlags) append(machine, transition, flag);
  for (const LivenessCondition& condition : modelInfo.livenessConditions) {
    append(condition.check, condition.instance.value_or(~Id{0}), condition.queue.value_or(~Id{0}), condition.item);
  }
  for (const QueueInfo& queue : modelInfo.queues)
    append(queue.receiver, queue.channel, queue.allocatedCapacity, queue.weight);
  for (const InstanceInfo& instance : modelInfo.instances) values.append_range(instance.weights);
  values.append_range(modelInfo.sleepSetMasks);
}

/// Mixes in the labels, sleep-set groups and successors along one walk, whatever order generated code emits them in.
std::uint64_t hashWalk(CompiledModel& model, std::uint64_t hash) {
  constexpr int stepCount = 64;
  const std::size_t width = model.getModelInfo().wordCount;
  Batch batch(model);
  batch.setState(0, model.getModelInfo().initialStates.front());
  std::vector<std::uint64_t> successors;
  for (int step = 0; step < stepCount; ++step) {
    batch.run(KernelKind::Successors, 1);
    batch.materializeSuccessors(successors);
    std::uint64_t sum = 0;
    std::uint64_t greatest = 0;
    for (std::size_t index = 0; index < batch.getSuccessors().size(); ++index) {
      const std::span<const std::uint64_t> successor(&successors[index * width], width);
      const std::uint64_t own = combineHash(hash + batch.getSuccessors()[index].bits, hashState(successor));
      sum += own;
      if (own >= greatest) batch.setState(0, successor);
      greatest = std::max(greatest, own);
    }
    hash = combineHash(hash, sum);
  }
  return hash;
}

}  // namespace

std::uint64_t computeSearchId(CompiledModel& model, const SearchOptions& options, const State& partitionMask) {
  const ModelInfo& modelInfo = model.getModelInfo();
  std::vector<std::uint64_t> values{searchIdRevision, currentLanguageRevision, modelInfo.bound};
  const auto [partialOrder, symmetry, deadData, deferredLoss] = modelInfo.reductions;
  for (const bool flag : {options.continuesAfterViolation, partialOrder, symmetry, deadData})
    values.push_back(flag ? 1 : 0);
  if (modelInfo.reductions.any()) values.insert(values.end(), {reductionRevision, deferredLoss ? 1U : 0U});
  if (modelInfo.time) values.push_back(static_cast<std::uint64_t>(modelInfo.timeReduction));
  for (const Check check : options.checks.toList()) values.push_back(computeChecksum(getName(check)));
  for (const auto& [name, maximum, field] : modelInfo.stateVariables) {
    values.insert(values.end(), {computeChecksum(name), maximum, field.word, field.shift});
  }
  for (const State& state : modelInfo.initialStates) values.append_range(state);
  values.append_range(partitionMask);
  appendNumbering(modelInfo, values);
  return hashWalk(model, hashState(values));
}

}  // namespace protoreach
