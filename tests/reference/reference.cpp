#include "tests/reference/reference.h"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "tests/reference/bottom_sccs.h"
#include "tests/reference/fair_runs.h"
#include "tests/reference/services.h"
#include "tests/reference/step_enumerator.h"

namespace protoreach::reference {
namespace {

/// A property with one choice of its `for` values.
struct PropertyInstance {
  const model::Property* property = nullptr;
  Locals locals;
  bool isSatisfied = false;
  bool isViolated = false;
  bool isUndecided = false;
};

/// The violation kinds in one state, each with the number of steps by which its trace extends past that state.
using Findings = std::map<std::string, std::size_t>;

class Search {
 public:
  Search(const model::Model& model, const Limits& limits, RunGraph* runGraph)
      : system_(model, limits.bound),
        maxStateCount_(limits.maxStateCount),
        checksReceptions_(limits.checksReceptions),
        locals_(model.locals.size()),
        maxQueueLengths_(system_.queues.size()),
        runGraph_(runGraph) {}

  std::optional<Result> run() && {
    const std::vector<GlobalState> initialStates = enumerateInitialStates(system_, locals_);
    if (initialStates.empty()) return Result{.verdict = "error"};
    instantiateProperties(initialStates.front());
    for (const GlobalState& state : initialStates) addState(state, 0);
    if (runGraph_ != nullptr) *runGraph_ = makeRunGraph(system_, stateIndices_.size());
    for (; !frontier_.empty(); frontier_.pop_front()) {
      if (stateIndices_.size() > maxStateCount_) return std::nullopt;
      expandState(frontier_.front().first, frontier_.front().second);
    }
    for (const Scc& scc : findBottomSccs(graph_)) recordBottomScc(scc);
    if (runGraph_ != nullptr) checkTemporalProperties();
    finalizeResult();
    return std::move(result_);
  }

 private:
  void instantiateProperties(const GlobalState& state) {
    for (const model::Property& property : system_.model.properties) {
      Evaluator(system_, state, locals_)
          .forEachChoice(
              property.binders, [&] { propertyInstances_.push_back({&property, locals_}); },
              [] { throw std::logic_error("evaluating the constant domain of a property failed"); });
    }
  }

  std::size_t addState(GlobalState state, std::size_t depth) {
    const auto [entry, isNew] = stateIndices_.try_emplace(system_.serializeState(state), stateIndices_.size());
    if (isNew) frontier_.emplace_back(std::move(state), depth);
    return entry->second;
  }

  void recordViolation(const std::string& kind, std::uint64_t traceLength) {
    ++result_.counts[kind];
    std::uint64_t& minLength = result_.minTraceLengths.try_emplace(kind, traceLength).first->second;
    minLength = std::min(minLength, traceLength);
  }

  void recordBottomScc(const Scc& scc) {
    const bool hasCutStep = std::ranges::any_of(scc, [&](std::size_t node) { return graph_[node].hasCutStep; });
    for (const std::string& kind : findLivenessViolations(system_, graph_, scc)) {
      if (hasCutStep) {
        result_.undecided.insert(kind);
        continue;
      }
      for (const std::size_t node : scc) recordViolation(kind, graph_[node].depth);
    }
    for (const std::size_t index : graph_[scc.front()].unsatisfiedProgress) {
      if (!std::ranges::all_of(scc, [&](std::size_t node) { return graph_[node].unsatisfiedProgress.contains(index); }))
        continue;
      (hasCutStep ? propertyInstances_[index].isUndecided : propertyInstances_[index].isViolated) = true;
    }
  }

  void expandState(const GlobalState& state, std::size_t depth) {
    Node node{.depth = depth};
    Findings findings;
    EnabledSteps enabled = enumerateSteps(system_, state, locals_);
    node.isTickPrevented = enabled.tickChangesState && enabled.hasUrgentStep;
    if (runGraph_ != nullptr) addRunNode(state, enabled, findings);
    for (Step& step : enabled.steps) processStep(step, node, findings);
    inspectQueues(state, node);
    const bool instancesFinal = inspectActors(state, node, findings);
    inspectProperties(state, node, findings);
    if (enabled.unspecifiedReception && checksReceptions_) {
      findings["unspecified-reception"] = 0;
    } else if (node.successors.empty() && !node.hasErrorOrOverflow) {
      if (!instancesFinal || enabled.hasBlockedRegularStep) {
        findings["deadlock"] = 0;
      } else if (!node.queuedMessages.empty()) {
        findings["orphan-message"] = 0;
      }
    }
    for (const auto& [kind, extraSteps] : findings) recordViolation(kind, depth + extraSteps);
    graph_.push_back(std::move(node));
  }

  void addRunNode(const GlobalState& state, const EnabledSteps& enabled, Findings& findings) {
    RunNode& node = runGraph_->nodes.emplace_back();
    node.hasIdleTick = !enabled.hasUrgentStep && !enabled.tickChangesState;
    for (StateAtom& atom : runGraph_->stateAtoms) {
      const std::optional<bool> value = tryEvaluate(Evaluator(system_, state, atom.locals), *atom.condition, findings);
      if (!value) node.failedAtoms.insert(node.stateAtoms.size());
      node.stateAtoms.push_back(value.value_or(true));
    }
  }

  void checkTemporalProperties() {
    for (const model::TemporalProperty& property : system_.model.temporalProperties)
      result_.properties[property.name] = isExhaustive() ? "holds" : "undecided";
    for (const FormulaInstance& instance : runGraph_->formulas) {
      std::string& propertyResult = result_.properties[instance.property->name];
      if (hasFairViolation(*runGraph_, instance, CutSteps::Enabled)) {
        ++result_.counts["temporal"];
        propertyResult = "violated";
      } else if (std::ranges::any_of(graph_, &Node::hasCutStep) &&
                 hasFairViolation(*runGraph_, instance, CutSteps::Removed)) {
        result_.undecided.insert("temporal");
        if (propertyResult != "violated") propertyResult = "undecided";
      }
    }
  }

  [[nodiscard]] bool isExhaustive() const { return !hasErrorOrOverflow_ && !result_.counts.contains("runtime-error"); }

  void processStep(Step& step, Node& node, Findings& findings) {
    GlobalState successor = std::exchange(step.next, {});
    if (runGraph_ != nullptr) addRunEdge(system_, step, *runGraph_);
    if (step.outcome == Outcome::Completed) {
      const std::size_t next = addState(std::move(successor), node.depth + 1);
      if (runGraph_ != nullptr) runGraph_->nodes.back().edges.back().target = next;
      if (!step.regular) return;
      node.successors.push_back(next);
      node.activeActors.merge(step.actors);
      if (step.consumed) node.consumed.insert(*step.consumed);
      return;
    }
    if (step.outcome == Outcome::Cut && step.regular) {
      node.hasCutStep = true;
      node.successors.push_back(graph_.size());
      for (const Participant& participant : step.participants) node.activeActors.insert(participant.actor);
      if (step.consumed) node.consumed.insert(*step.consumed);
    }
    node.hasErrorOrOverflow |= step.regular && step.outcome != Outcome::Cut;
    hasErrorOrOverflow_ |= step.outcome != Outcome::Cut;
    if (step.outcome == Outcome::QueueOverflow) overflowedQueues_.merge(step.overflowedQueues);
    if (step.outcome == Outcome::AssertionFailure) findings["assertion"] = 1;
    if (step.outcome == Outcome::ServiceViolation) findings["service"] = 1;
    if (step.outcome == Outcome::Error) findings.try_emplace("runtime-error", 1);
  }

  void inspectQueues(const GlobalState& state, Node& node) {
    for (std::size_t queue = 0; queue < system_.queues.size(); ++queue) {
      maxQueueLengths_[queue] = std::max(maxQueueLengths_[queue], state.queues[queue].size());
      const std::size_t receiver = system_.queues[queue].receiver;
      const auto& allowed = system_.getMachine(receiver).states[state.actors[receiver].state].finalDeferred;
      for (const Entry& entry : state.queues[queue]) {
        if (!std::ranges::contains(allowed, entry.message, &model::MessageRef::message))
          node.queuedMessages.emplace(queue, entry.message);
      }
    }
  }

  /// Returns no value if evaluating `condition` fails.
  static std::optional<bool> tryEvaluate(const Evaluator& evaluator, const model::Expr& condition, Findings& findings) {
    try {
      return evaluator.evaluateCondition(condition);
    } catch (const RuntimeError&) {
      findings["runtime-error"] = 0;
      return std::nullopt;
    }
  }

  bool isFinal(const GlobalState& state, std::size_t actor, Findings& findings) {
    const ActorState& actorState = state.actors[actor];
    if (actorState.configurations.empty()) {
      const model::State& current = system_.getMachine(actor).states[actorState.state];
      const Evaluator evaluator(system_, state, locals_, actor);
      return current.final &&
             (!current.finalWhen || tryEvaluate(evaluator, *current.finalWhen, findings).value_or(true));
    }
    bool hasFinalConfiguration = false;
    for (const ActorState& configuration : actorState.configurations)
      hasFinalConfiguration |= isFinal(isolateConfiguration(actor, configuration), actor, findings);
    return hasFinalConfiguration;
  }

  /// Returns whether all entity instances are in a final state.
  bool inspectActors(const GlobalState& state, Node& node, Findings& findings) {
    bool instancesFinal = true;
    for (std::size_t actor = 0; actor < system_.actors.size(); ++actor) {
      if (isFinal(state, actor, findings)) {
        node.finalActors.insert(actor);
      } else if (!system_.getMachine(actor).service) {
        instancesFinal = false;
      }
    }
    return instancesFinal;
  }

  void inspectProperties(const GlobalState& state, Node& node, Findings& findings) {
    for (const model::Constraint& constraint : system_.model.constraints)
      tryEvaluate(Evaluator(system_, state, locals_), constraint.condition, findings);
    for (std::size_t i = 0; i < propertyInstances_.size(); ++i) {
      PropertyInstance& instance = propertyInstances_[i];
      const auto holds =
          tryEvaluate(Evaluator(system_, state, instance.locals), instance.property->condition, findings);
      instance.isSatisfied |= holds.value_or(false);
      if (holds.value_or(true)) continue;
      if (instance.property->kind == model::PropertyKind::Invariant) {
        findings["invariant"] = 0;
        instance.isViolated = true;
      }
      if (instance.property->kind == model::PropertyKind::Progress) node.unsatisfiedProgress.insert(i);
    }
  }

  [[nodiscard]] ChannelResult getChannelResult(Id channel, Id sender) const {
    const model::Model& model = system_.model;
    ChannelResult channelResult{model.machines[sender].name, model.machines[model.channels[channel].receiver].name};
    for (const std::size_t from : system_.getInstances(sender)) {
      for (const std::size_t to : system_.getInstances(model.channels[channel].receiver)) {
        const std::size_t queue = system_.findQueue(channel, from, to);
        channelResult.peak = std::max(channelResult.peak, maxQueueLengths_[queue]);
        channelResult.cut |= overflowedQueues_.contains(queue);
      }
    }
    return channelResult;
  }

  [[nodiscard]] std::string getResult(const model::Property& property) const {
    const auto hasInstanceWith = [&](bool PropertyInstance::* flag) {
      return std::ranges::any_of(
          propertyInstances_, [&](const PropertyInstance& item) { return item.property == &property && item.*flag; });
    };
    if (hasInstanceWith(&PropertyInstance::isViolated)) return "violated";
    if (hasInstanceWith(&PropertyInstance::isUndecided)) return "undecided";
    if (property.kind == model::PropertyKind::Reachable && hasInstanceWith(&PropertyInstance::isSatisfied))
      return "holds";
    return isExhaustive() ? "holds" : "undecided";
  }

  void finalizeResult() {
    const model::Model& model = system_.model;
    for (PropertyInstance& instance : propertyInstances_) {
      if (instance.property->kind != model::PropertyKind::Reachable || instance.isSatisfied) continue;
      (hasErrorOrOverflow_ ? instance.isUndecided : instance.isViolated) = true;
      if (!hasErrorOrOverflow_) ++result_.counts["reachable"];
    }
    for (const model::Property& property : model.properties) result_.properties[property.name] = getResult(property);
    std::erase_if(result_.undecided, [&](const std::string& kind) { return result_.counts.contains(kind); });
    for (Id id = 0; id < model.channels.size(); ++id) {
      for (const Id sender : model.channels[id].senders) result_.channels.push_back(getChannelResult(id, sender));
    }
    std::ranges::sort(result_.channels);
    result_.stateCount = graph_.size();
    result_.hasExactCounts = std::ranges::none_of(model.machines, &model::Machine::nondeterministic);
    result_.verdict = overflowedQueues_.empty() && result_.undecided.empty() ? "verified" : "incomplete";
    if (!result_.counts.empty()) result_.verdict = "violated";
  }

  System system_;
  std::uint64_t maxStateCount_;
  bool checksReceptions_;
  Locals locals_;
  std::vector<PropertyInstance> propertyInstances_;
  /// Maps each serialised state to its index in breadth-first order.
  std::unordered_map<std::string, std::size_t> stateIndices_;
  /// The unexpanded states and their depths.
  std::deque<std::pair<GlobalState, std::size_t>> frontier_;
  Graph graph_;
  /// Indexed by queue.
  std::vector<std::uint64_t> maxQueueLengths_;
  /// Null unless the caller or a temporal property needs it.
  RunGraph* runGraph_;
  std::set<std::size_t> overflowedQueues_;
  bool hasErrorOrOverflow_ = false;
  Result result_;
};

}  // namespace

std::optional<Result> explore(const model::Model& model, const Limits& limits, RunGraph* runGraph) {
  RunGraph temporaryGraph;
  if (runGraph == nullptr && !model.temporalProperties.empty()) runGraph = &temporaryGraph;
  return Search(model, limits, runGraph).run();
}

}  // namespace protoreach::reference
