#include "runtime/graph_export/reachability_graph.h"

#include "runtime/graph/csr_graph.h"
#include "runtime/liveness/liveness_checker.h"

namespace protoreach {

std::optional<ReachabilityGraph> buildReachabilityGraph(CompiledModel& model, std::uint64_t maxStateCount) {
  const ModelInfo& modelInfo = model.getModelInfo();
  ReachabilityGraph graph{.states = StateInterner(modelInfo.wordCount)};
  for (const State& state : modelInfo.initialStates) graph.states.intern(state);
  ExplicitGraphBuilder builder(model, graph.states, StepFilter::All);
  CsrGraph regularGraph;
  while (builder.expandBatch()) {
    if (graph.states.size() > maxStateCount) return std::nullopt;
    graph.edgeCount += builder.getEdges().size();
    if (!modelInfo.livenessConditions.empty()) regularGraph.addBatch(modelInfo, builder);
    for (const OutputTag tag : builder.getBatch().getFindings()) {
      graph.isTruncated |= modelInfo.findings[tag.getPayloadId()].kind == FindingKind::Bound;
    }
  }
  const LivenessChecker checker(modelInfo, modelInfo.checks);
  for (const std::vector<Id>& scc : regularGraph.findBottomSccs()) {
    for (const Violation& violation :
         checker.findViolations(summarizeScc(modelInfo, builder.getBatch(), graph.states, scc))) {
      if (violation.getLivenessResult() != LivenessResult::Violated) continue;
      for (const Id state : scc) graph.trapViolations[state].set(violation.check);
    }
  }
  return graph;
}

}  // namespace protoreach
