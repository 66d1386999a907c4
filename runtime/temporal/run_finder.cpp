#include "runtime/temporal/run_finder.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/temporal/graph/check_schedule.h"

namespace protoreach::temporal {

/// The reachable nodes and the fair components of one product.
class RunFinder::Analysis {
 public:
  Analysis(const StateGraph& graph, std::vector<ProductNode> roots, const RunQuery& query, FairnessTable& fairness,
           CancellationToken& cancellation)
      : roots_(std::move(roots)),
        cutMode_(query.cutMode),
        product_(graph, *query.automaton, query.temporalCase->failureAtom),
        reachable_(computeReachableSet(product_, roots_, cancellation)),
        components_(product_, reachable_, fairness, cutMode_, cancellation),
        builder_(product_, components_, fairness, cutMode_, cancellation) {}

  [[nodiscard]] bool acceptsStaying() const { return reachable_.acceptsStaying[static_cast<std::size_t>(cutMode_)]; }
  [[nodiscard]] bool hasRun() const { return acceptsStaying() || components_.getComponentCount() > 0; }

  [[nodiscard]] LabelLasso buildLasso() {
    const ProductPath stem = builder_.findStem(roots_);
    LabelLasso lasso{stem.root, getLabels(stem.edges)};
    if (!product_.acceptsStaying(stem.end, cutMode_)) lasso.cycle = getLabels(builder_.findCycle(stem.end));
    return lasso;
  }
  [[nodiscard]] ProductPath findPathToStaying() { return builder_.findPathToStaying(roots_); }
  [[nodiscard]] ProductPath findPathTo(ProductNode target) { return builder_.findPathTo(roots_, target); }
  [[nodiscard]] std::vector<ProductNode> findComponentEntries() { return builder_.findComponentEntries(roots_); }
  [[nodiscard]] StateFilter buildFairStateFilter() const {
    std::vector<Id> states;
    components_.forEachFairState([&states](Id state) { states.push_back(state); });
    return {product_.getGraph(), states};
  }

 private:
  [[nodiscard]] std::vector<Id> getLabels(std::span<const ProductEdge> edges) const {
    const auto getLabel = [this](const ProductEdge& edge) {
      return product_.getGraph().getStepClasses()[edge.stepClass].label;
    };
    return {std::from_range, edges | std::views::transform(getLabel)};
  }

  std::vector<ProductNode> roots_;
  CutMode cutMode_;
  ProductGraph product_;
  ReachableSet reachable_;
  FairSccFinder components_;
  LassoBuilder builder_;
};

FairnessTable& RunFinder::getFairnessTable(const RunQuery& query, bool isQuotient) {
  std::unique_ptr<FairnessTable>& table = fairnessTables_[isQuotient ? 1 : 0][query.isReordered ? 1 : 0];
  if (!table) {
    table = std::make_unique<FairnessTable>(
        *model_, FairnessScope{isQuotient ? std::optional(group_->fixedCounts) : std::nullopt, query.isReordered});
  }
  return *table;
}

std::vector<ProductNode> RunFinder::getInitialNodes() const {
  return {std::from_range, explorer_->getRoots() | std::views::transform([](Id state) { return ProductNode{state}; })};
}

bool RunFinder::mayHaveRun(const RunQuery& query) {
  return Analysis(explorer_->getGraph(), getInitialNodes(), query,
                  getFairnessTable(query, group_->canonicalization.usesSymmetry), *environment_.cancellation)
      .hasRun();
}

std::optional<Lasso> RunFinder::findRun(const RunQuery& query, bool needsLasso) {
  if (group_->canonicalization.usesSymmetry) return findRunInQuotient(query, needsLasso);
  Analysis analysis(explorer_->getGraph(), getInitialNodes(), query, getFairnessTable(query, false),
                    *environment_.cancellation);
  if (!analysis.hasRun()) return std::nullopt;
  if (!needsLasso) return Lasso();
  const auto [root, stem, cycle] = analysis.buildLasso();
  return replayLasso(*model_, {.states = {model_->getModelInfo().initialStates[root]}}, stem, cycle,
                     *environment_.cancellation);
}

std::optional<Lasso> RunFinder::findRunInQuotient(const RunQuery& query, bool needsLasso) {
  const StateGraph& graph = explorer_->getGraph();
  Analysis analysis(graph, getInitialNodes(), query, getFairnessTable(query, true), *environment_.cancellation);
  if (!analysis.hasRun()) return std::nullopt;
  if (analysis.acceptsStaying())
    return needsLasso ? Lasso{.stem = concretizePath(query, analysis.findPathToStaying())} : Lasso();

  // The quotient lacks the conditions of the values that it permutes, so its fair components are only candidates.
  const std::vector<ProductNode> entries = analysis.findComponentEntries();
  const StateFilter filter = analysis.buildFairStateFilter();
  std::vector<State> states;
  states.reserve(entries.size());
  for (const ProductNode entry : entries) states.push_back(graph.getState(entry.state));
  const std::optional<LabelLasso> confirmed = searchOrbits(query, states, entries, filter);
  if (!confirmed) return std::nullopt;
  if (!needsLasso) return Lasso();

  // The concrete stem ends in some permutation of the entry, which has a lasso of its own.
  const std::span<const ProductNode> entry(&entries[confirmed->root], 1);
  Trace stem = concretizePath(query, analysis.findPathTo(entry.front()));
  const std::optional<LabelLasso> lasso = searchOrbits(query, {&stem.states.back(), 1}, entry, filter);
  if (!lasso) throw ConcretizationFailed();
  return replayLasso(*model_, std::move(stem), lasso->stem, lasso->cycle, *environment_.cancellation);
}

std::optional<RunFinder::LabelLasso> RunFinder::searchOrbits(const RunQuery& query, std::span<const State> states,
                                                             std::span<const ProductNode> nodes,
                                                             const StateFilter& filter) {
  GraphExplorer explorer(
      *model_, states, environment_, {.clearsDeadData = group_->canonicalization.clearsDeadData},
      [&] { return std::make_unique<OrbitSelector>(filter, group_->canonicalization.createCanonicalizer(*model_)); });
  std::vector<ProductNode> roots;
  for (const auto [state, node] : std::views::zip(explorer.getRoots(), nodes))
    roots.push_back({state, node.automatonState});
  for (CheckSchedule schedule; !explorer.isExhausted();) {
    explorer.expandLevel();
    if (!schedule.isCheckDue(explorer)) continue;
    Analysis analysis(explorer.getGraph(), roots, query, getFairnessTable(query, false), *environment_.cancellation);
    if (analysis.hasRun()) return analysis.buildLasso();
  }
  return std::nullopt;
}

Trace RunFinder::concretizePath(const RunQuery& query, const ProductPath& path) {
  const StateGraph& graph = explorer_->getGraph();
  StepInspector inspector(*model_);
  Canonicalizer canonicalizer = group_->canonicalization.createCanonicalizer(*model_);
  const Batch scratch(*model_);
  Trace trace{.states = {model_->getModelInfo().initialStates[path.root]}};
  for (const ProductEdge& edge : path.edges) {
    environment_.cancellation->throwIfCancelled();
    const State representative = graph.getState(edge.target.state);
    const std::vector<Id>& events = graph.getStepClasses()[edge.stepClass].events;
    const auto matchesEdge = [&](const InspectedStep& step) {
      const auto hasSameValue = [&](Automaton::Atom atom) {
        return !atom.isEvent ||
               std::ranges::contains(step.events, atom.index) == std::ranges::contains(events, atom.index);
      };
      if (!step.target || !std::ranges::all_of(query.automaton->atoms, hasSameValue)) return false;
      scratch.setState(0, *step.target);
      canonicalizer.canonicalize(scratch.getColumn(0), 1);
      return scratch.getState(0) == representative;
    };
    const std::vector<InspectedStep> steps = inspector.inspect(trace.states.back()).steps;
    const auto step = std::ranges::find_if(steps, matchesEdge);
    if (step == steps.end()) throw ConcretizationFailed();
    trace.labels.push_back(step->label);
    trace.states.push_back(*step->target);
  }
  return trace;
}

}  // namespace protoreach::temporal
