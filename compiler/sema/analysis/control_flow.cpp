#include "compiler/sema/analysis/control_flow.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/typed_ast/walk.h"

namespace protoreach::sema {
namespace {

using model::Statement;
using model::Transition;

/// A machine's states and transitions as a graph, ignoring guards.
class ControlFlowGraph {
 public:
  explicit ControlFlowGraph(const MachineScope& machine)
      : machine_(machine.getMachine()), outEdges_(machine_.states.size()) {
    for (const auto* transitions : {&machine_.transitions, &machine_.disabled}) {
      for (const auto& transition : *transitions) {
        for (const auto source : transition.sources) outEdges_[source].push_back(edges_.size());
        edges_.push_back(makeEdge(transition, machine.scope.context.model, transitions == &machine_.disabled));
      }
    }
  }

  [[nodiscard]] std::vector<bool> computeReachableStates() const {
    std::vector<bool> reached(outEdges_.size());
    std::vector<Id> worklist{0};
    reached[0] = true;
    while (!worklist.empty()) {
      const auto state = worklist.back();
      worklist.pop_back();
      for (const auto edge : outEdges_[state]) {
        for (const auto target : edges_[edge].targets) {
          if (!reached[target]) worklist.push_back(target);
          reached[target] = true;
        }
      }
    }
    return reached;
  }

  /// Returns for each state an always enabled transition if regular steps lead only to states that also have one, and
  /// null otherwise. This is a greatest fixed point.
  [[nodiscard]] std::vector<const Transition*> findLivelockedStates() const {
    std::vector<const Transition*> readyTransitions(outEdges_.size());
    std::vector<std::vector<Id>> predecessors(outEdges_.size());
    std::vector<Id> blockingStates;
    for (Id state = 0; state < outEdges_.size(); ++state) {
      for (const auto edgeIndex : outEdges_[state]) {
        const auto& edge = edges_[edgeIndex];
        if (edge.isAlwaysEnabled) readyTransitions[state] = edge.transition;
        if (!edge.isEscapeEdge) continue;
        for (const auto target : edge.targets) predecessors[target].push_back(state);
      }
      if (readyTransitions[state] == nullptr) blockingStates.push_back(state);
    }
    while (!blockingStates.empty()) {
      const auto state = blockingStates.back();
      blockingStates.pop_back();
      for (const auto predecessor : predecessors[state]) {
        if (std::exchange(readyTransitions[predecessor], nullptr) != nullptr) blockingStates.push_back(predecessor);
      }
    }
    return readyTransitions;
  }

 private:
  struct Edge {
    const Transition* transition = nullptr;
    std::vector<Id> targets;
    /// A regular step that disables late timeouts, has no guard and cannot block.
    bool isAlwaysEnabled = false;
    /// A regular step that can run while late timeouts are disabled.
    bool isEscapeEdge = false;
  };

  Edge makeEdge(const Transition& transition, const model::Model& model, bool disabled) const {
    const auto& trigger = transition.trigger;
    const auto mayBlock = [&](const model::Send* send) {
      return send != nullptr && model.channels[send->channel].capacity && !model.channels[send->channel].dropping;
    };
    const auto* timeout = std::get_if<model::Timeout>(&trigger);
    const bool isRegular = !disabled && !transition.may && !std::holds_alternative<model::FaultTrigger>(trigger);
    const bool dependsOnEnvironment = timeout != nullptr || machine_.service ||
                                      std::holds_alternative<model::Receive>(trigger) ||
                                      std::holds_alternative<model::TimerTimeout>(trigger);
    Edge edge{.transition = &transition,
              .isAlwaysEnabled = isRegular && !dependsOnEnvironment && !transition.guard &&
                                 transition.binders.empty() && !mayBlock(std::get_if<model::Send>(&trigger)),
              .isEscapeEdge = isRegular && (timeout == nullptr || !timeout->priority)};
    if (transition.target) edge.targets.push_back(*transition.target);
    std::set<Id> calledActions;
    for (std::vector<const model::Block*> worklist{&transition.block}; !worklist.empty();) {
      const auto& block = *worklist.back();
      worklist.pop_back();
      model::forEachStatement(block, [&](const Statement& statement) {
        const auto* call = std::get_if<model::CallAction>(&statement.action);
        if (call != nullptr && calledActions.insert(call->action).second)
          worklist.push_back(&machine_.actions[call->action].body);
        if (const auto* jump = std::get_if<model::Goto>(&statement.action)) edge.targets.push_back(jump->state);
        if (mayBlock(std::get_if<model::Send>(&statement.action))) edge.isAlwaysEnabled = false;
      });
    }
    return edge;
  }

  const model::Machine& machine_;
  std::vector<Edge> edges_;
  /// For each state, indexes into `edges_`.
  std::vector<std::vector<std::size_t>> outEdges_;
};

struct ControlFlowInfo {
  std::vector<bool> reachable;
  std::vector<const Transition*> readyTransitions;
};

void warnAboutUnreachableStates(Context& context, const model::Machine& machine, const ControlFlowInfo& controlFlow) {
  for (std::size_t i = 0; i < machine.states.size(); ++i) {
    if (controlFlow.reachable[i]) continue;
    const auto& state = machine.states[i];
    context.diagnostics
        .report(Code::UnreachableState, state.span, "`{}` can never enter the state `{}`", machine.name, state.name)
        .setLabel(fmt::format("no transitions lead here from the initial state `{}`", machine.states[0].name));
  }
}

void warnAboutStarvedTimeouts(Context& context, const std::vector<ControlFlowInfo>& controlFlow) {
  const auto& machines = context.model.machines;
  std::vector<std::pair<Id, const Transition*>> loops;
  for (Id machine = 0; machine < machines.size(); ++machine) {
    const auto& [reachable, readyTransitions] = controlFlow[machine];
    Id state = 0;
    while (state < readyTransitions.size() && (!reachable[state] || readyTransitions[state] == nullptr)) ++state;
    if (state < readyTransitions.size()) loops.emplace_back(machine, readyTransitions[state]);
  }
  for (Id machine = 0; machine < machines.size() && !loops.empty(); ++machine) {
    const auto other = std::ranges::find_if(loops, [&](const auto& loop) { return loop.first != machine; });
    for (const auto& transition : machines[machine].transitions) {
      const auto* timeout = std::get_if<model::Timeout>(&transition.trigger);
      if (timeout == nullptr || !timeout->priority) continue;
      const auto& readyTransitions = controlFlow[machine].readyTransitions;
      const bool isInOwnLoop =
          std::ranges::all_of(transition.sources, [&](Id state) { return readyTransitions[state] != nullptr; });
      if (!isInOwnLoop && other == loops.end()) continue;
      const auto* loop = isInOwnLoop ? readyTransitions[transition.sources.front()] : other->second;
      context.diagnostics
          .report(Code::StarvedTimeout, transition.triggerSpan, "an infinite loop can starve this timeout")
          .addRelated(loop->triggerSpan, "from here on there is always a regular step")
          .addHelp("a late timeout waits until nothing else can happen; mark the loop `may`, or drop `late`");
    }
  }
}

}  // namespace

void warnAboutControlFlow(Context& context) {
  std::vector<ControlFlowInfo> controlFlow;
  for (const auto& machine : context.machines) {
    const InstantiationScope instantiationScope(machine.scope);
    const ControlFlowGraph graph(machine);
    controlFlow.push_back(
        {.reachable = graph.computeReachableStates(), .readyTransitions = graph.findLivelockedStates()});
    warnAboutUnreachableStates(context, machine.getMachine(), controlFlow.back());
  }
  warnAboutStarvedTimeouts(context, controlFlow);
}

}  // namespace protoreach::sema
