#include "runtime/unbounded/k_mc.h"

#include <algorithm>
#include <map>
#include "runtime/liveness/liveness_checker.h"

namespace protoreach {
namespace {

/// Maps an instance to the states in which it is k-blocked, that is, has a step that exceeds the queue bound k.
/// Instances that are never k-blocked have no entry.
using BlockedStatesByInstance = std::map<Id, std::vector<bool>>;

BlockedStatesByInstance findBlockedStates(const BoundedGraph& graph) {
  BlockedStatesByInstance blockedStates;
  for (const Edge& exitEdge : graph.exits) {
    const Id instance = graph.model->getModelInfo().labels[exitEdge.label].instance;
    blockedStates.try_emplace(instance, graph.states.size()).first->second[exitEdge.from] = true;
  }
  return blockedStates;
}

/// Returns the regular steps of independent instances, sorted by target. An instance is independent in a state if the
/// graph already contains all its next steps, whichever steps other instances take first.
std::vector<Edge> collectIndependentSteps(const BoundedGraph& graph, const BlockedStatesByInstance& blockedStates) {
  const ModelInfo& modelInfo = graph.model->getModelInfo();
  const QueueAccessor queueAccessor(modelInfo);
  std::vector<Edge> steps;
  for (const Edge& edge : graph.edges) {
    const Label& label = modelInfo.labels[edge.label];
    const auto blocked = blockedStates.find(label.instance);
    if (label.optional || (blocked != blockedStates.end() && blocked->second[edge.from])) continue;
    const QueueAccessor::StateWords state = graph.states.getWords(edge.from);
    const BitField control = modelInfo.instances[label.instance].control;
    const auto& requiredQueues =
        modelInfo.channelProperties->requiredNonEmptyQueues[label.instance][control.extract(state[control.word])];
    const auto isNonEmpty = [&](Id queue) { return queueAccessor.getLength(state, queue) > 0; };
    if (requiredQueues && std::ranges::all_of(*requiredQueues, isNonEmpty)) steps.push_back(edge);
  }
  std::ranges::sort(steps, {}, &Edge::to);
  return steps;
}

/// Backward reachability: whether `steps` lead from every state to a state for which `isBlocked` is false.
bool canAlwaysUnblock(std::vector<bool> isBlocked, const std::vector<Edge>& steps) {
  std::vector<Id> unblockedStates;
  for (Id state = 0; state < isBlocked.size(); ++state) {
    if (!isBlocked[state]) unblockedStates.push_back(state);
  }
  for (std::size_t index = 0; index < unblockedStates.size(); ++index) {
    for (const Edge& step : std::ranges::equal_range(steps, unblockedStates[index], {}, &Edge::to)) {
      if (!isBlocked[step.from]) continue;
      isBlocked[step.from] = false;
      unblockedStates.push_back(step.from);
    }
  }
  return unblockedStates.size() == isBlocked.size();
}

bool isExhaustive(const BoundedGraph& graph, Budget& budget) {
  const ChannelProperties& properties = *graph.model->getModelInfo().channelProperties;
  if (properties.hasLateTimeouts || properties.hasFlush || properties.hasRendezvous) return false;
  const BlockedStatesByInstance blockedStates = findBlockedStates(graph);
  const std::vector<Edge> steps = collectIndependentSteps(graph, blockedStates);
  return std::ranges::all_of(blockedStates, [&](const auto& instanceAndStates) {
    return budget.charge(graph.states.size() / 4) && canAlwaysUnblock(instanceAndStates.second, steps);
  });
}

/// Every bottom SCC of the unbounded system contains a bottom SCC of the graph, so a flag that satisfies a liveness
/// condition in the latter does so in the former. The trigger flag may be set outside the graph, and is assumed set.
void removeUnsatisfiedLivenessChecks(const BoundedGraph& graph, std::vector<Check>& checks) {
  if (std::ranges::none_of(checks, isLivenessCheck)) return;
  const ModelInfo& modelInfo = graph.model->getModelInfo();
  Batch batch(*graph.model);
  for (const std::vector<Id>& scc : graph.regularGraph.findBottomSccs()) {
    const SccSummary summary = summarizeScc(modelInfo, batch, graph.states, scc);
    for (const LivenessCondition& condition : modelInfo.livenessConditions) {
      if (!isSatisfied(condition, summary.flags)) std::erase(checks, condition.check);
    }
  }
}

}  // namespace

std::vector<Check> proveByKmc(const BoundedGraph& graph, std::vector<Check> checks, Budget& budget) {
  if (!graph.isComplete || graph.hasViolation || graph.hasUnknownSuccessors || !isExhaustive(graph, budget)) return {};
  const CheckSet relationalChecks = graph.model->getModelInfo().channelProperties->relationalChecks;
  std::erase_if(checks, [&](Check check) { return !getTraits(check).support.kmc || relationalChecks.has(check); });
  removeUnsatisfiedLivenessChecks(graph, checks);
  return checks;
}

}  // namespace protoreach
