#include "runtime/unbounded/bounded_graph.h"

#include <algorithm>
#include "runtime/graph/shortest_path.h"

namespace protoreach {

BoundedGraph::BoundedGraph(CompiledModel& compiled, std::uint32_t maxQueueLength, CheckSet checks, Budget& budget)
    : model(&compiled),
      queueBound(maxQueueLength),
      states(compiled.getModelInfo().wordCount),
      parentEdges(compiled.getModelInfo().initialStates.size()),
      exitStates(compiled.getModelInfo().wordCount),
      coverage(compiled.getModelInfo()),
      flags(compiled.getModelInfo().flagWordCount) {
  const ModelInfo& modelInfo = compiled.getModelInfo();
  const QueueAccessor queueAccessor(modelInfo);
  for (const State& state : modelInfo.initialStates) states.intern(state);
  ExplicitGraphBuilder builder(compiled, states, StepFilter::All);
  builder.restrictTo(
      [&](QueueAccessor::StateWords state) {
        return std::ranges::all_of(queueAccessor.getUnlimitedQueues(),
                                   [&](Id queue) { return queueAccessor.getLength(state, queue) <= queueBound; });
      },
      exitStates);
  // The cost grows with the number of labels and the number of words per state.
  constexpr std::uint64_t labelsPerWorkUnit = 64;
  const std::uint64_t costPerState = 1 + modelInfo.labels.size() / labelsPerWorkUnit;
  const std::uint64_t costPerStep = 1 + modelInfo.wordCount / 4;
  while (!budget.isExhausted() && !hasViolation) {
    isComplete = !builder.expandBatch();
    if (isComplete) break;
    recordBatch(builder, checks);
    budget.charge(costPerState * builder.getBatch().size() + costPerStep * builder.getBatch().getSuccessors().size());
  }
  // One call per word, because each call iterates over all queues and instances.
  std::vector<std::uint64_t> wordValues(states.size());
  for (std::size_t word = 0; word < modelInfo.wordCount; ++word) {
    for (Id state = 0; state < states.size(); ++state) wordValues[state] = states.getWords(state)[word];
    coverage.addWordValues(word, wordValues);
  }
  coverage.addFlags(flags);
}

void BoundedGraph::recordBatch(ExplicitGraphBuilder& builder, CheckSet checks) {
  const ModelInfo& modelInfo = model->getModelInfo();
  regularGraph.addBatch(modelInfo, builder);
  for (const Edge& edge : builder.getEdges()) {
    edges.push_back(edge);
    coverage.addLabel(edge.label);
    if (edge.to == parentEdges.size()) parentEdges.push_back(edge);
  }
  exits.insert(exits.end(), builder.getExitEdges().begin(), builder.getExitEdges().end());
  const Batch& batch = builder.getBatch();
  for (std::size_t index = 0; index < batch.size(); ++index) batch.mergeFlagsInto(index, flags);
  for (const OutputTag tag : batch.getFindings()) {
    const Finding& finding = modelInfo.findings[tag.getPayloadId()];
    if (finding.kind == FindingKind::Violation) {
      hasViolation = hasViolation || isViolation(modelInfo, tag, checks);
    } else if (finding.kind != FindingKind::Cut && finding.kind != FindingKind::Dropped) {
      hasUnknownSuccessors = true;
    }
  }
}

Trace BoundedGraph::getPath(Id start, Id state) const {
  return buildPath(start, state, parentEdges, [this](Id id) { return states[id]; });
}

Trace BoundedGraph::getPathFromRoot(Id state) const {
  Id root = state;
  while (!isInitial(root)) root = parentEdges[root].from;
  return getPath(root, state);
}

SearchResult BoundedGraph::makeSearchResult() const {
  return {.stateCount = states.size(),
          .transitionCount = edges.size(),
          .depth = getPathFromRoot(states.size() - 1).states.size(),
          .coverage = coverage.getCoverage()};
}

}  // namespace protoreach
