#include "runtime/liveness/lasso.h"

#include <algorithm>
#include <deque>

#include "runtime/graph/shortest_path.h"

namespace protoreach {
namespace {

constexpr std::size_t maxLassoSearchStates = 100'000;

/// A breadth-first search on the product of the graph with one bit: whether the path has had the step that `condition`
/// needs. Node `2 * id + bit` stands for the state `id`, so the cycle leads from node 0 to node 1.
Trace findLassoCycle(CompiledModel& model, const State& start, const LivenessCondition& condition) {
  StateInterner states(start.size());
  states.intern(start);
  ExplicitGraphBuilder builder(model, states, StepFilter::Regular);
  std::vector<std::vector<Edge>> outgoingEdges;
  std::vector<Edge> parentEdges;
  const auto isDiscovered = [&](Id node) { return node == 0 || parentEdges[node].to == node; };

  for (std::deque<Id> queue{0}; !queue.empty() && outgoingEdges.size() < maxLassoSearchStates; queue.pop_front()) {
    const Id source = queue.front();
    while (outgoingEdges.size() <= source / 2 && builder.expandBatch()) {
      outgoingEdges.resize(outgoingEdges.size() + builder.getBatch().size());
      for (const Edge& edge : builder.getEdges()) outgoingEdges[edge.from].push_back(edge);
      parentEdges.resize(2 * std::size_t{states.size()});
    }
    for (const Edge& edge : outgoingEdges[source / 2]) {
      const std::vector<Id>& flags = model.getModelInfo().labels[edge.label].flags;
      const bool isNeededStep = !condition.triggerFlag || std::ranges::contains(flags, *condition.triggerFlag);
      const Id target = 2 * edge.to + (isNeededStep ? 1 : source % 2);
      if (isDiscovered(target)) continue;
      parentEdges[target] = {source, target, edge.label};
      if (target == 1) return buildPath(0, target, parentEdges, [&](Id node) { return states[node / 2]; });
      queue.push_back(target);
    }
  }
  return {};
}

void extendToCut(CompiledModel& model, Trace& trace) {
  const ModelInfo& modelInfo = model.getModelInfo();
  SuccessorGenerator generator(model);
  Id cutLabel = OutputTag::noLabel;
  const auto hasCutStep = [&](std::span<const std::uint64_t> state) {
    for (const OutputTag tag : generator.expand(state).getFindings()) {
      if (modelInfo.findings[tag.getPayloadId()].kind == FindingKind::Cut && !modelInfo.labels[tag.getLabel()].optional)
        cutLabel = std::min(cutLabel, tag.getLabel());
    }
    return cutLabel != OutputTag::noLabel;
  };
  const std::optional<Trace> path = findShortestPath(model, trace.states.back(), hasCutStep, maxLassoSearchStates);
  if (!path) return;
  trace.append(*path);
  trace.labels.push_back(cutLabel);
}

}  // namespace

void completeSccTrace(CompiledModel& model, Violation& violation) {
  auto& scc = std::get<SccViolation>(violation.cause);
  if (scc.livenessResult == LivenessResult::Undecided) return extendToCut(model, *violation.trace);
  const LivenessCondition& condition = model.getModelInfo().livenessConditions[scc.conditions.front()];
  scc.cycle = findLassoCycle(model, violation.trace->states.back(), condition);
}

}  // namespace protoreach
