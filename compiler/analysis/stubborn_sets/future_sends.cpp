#include "compiler/analysis/stubborn_sets/future_sends.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <vector>

#include "compiler/analysis/stubborn_sets/node_owners.h"

namespace protoreach::analysis {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// A bit for each control state.
using ControlStateMask = std::uint64_t;
constexpr std::size_t maxControlStates = 64;

/// A variable is *frozen* in a control state if no transition that can follow assigns it. A send can still happen only
/// if its transition can follow, and the frozen parts of its condition allow it.
class FutureSendAnalysis {
 public:
  explicit FutureSendAnalysis(const lowering::LoweredModel& lowered)
      : lowered_(lowered),
        module_(lowered.module),
        owners_(findOwners(module_)),
        predecessors_(lowered.instances.size()) {
    for (Id id = 0; id < predecessors_.size(); ++id) {
      const std::size_t stateCount = getMachine(id).states.size();
      if (stateCount > maxControlStates) continue;
      for (std::size_t state = 0; state < stateCount; ++state) predecessors_[id].push_back(1ULL << state);
    }
    for (const Label& label : module_.metadata.labels) {
      // The label of a rendezvous has the source states of only one partner.
      if (!label.receiver) continue;
      predecessors_[label.instance].clear();
      predecessors_[label.receiver->instance].clear();
    }
    for (const ir::Transition& transition : module_.transitions) addControlFlow(transition);
    std::ranges::for_each(predecessors_, closeTransitively);
    findFrozenStates();
  }

  [[nodiscard]] std::map<std::pair<Id, Id>, Value> computeConditions() const {
    std::map<std::pair<Id, Id>, std::vector<Value>> conditionsByState;
    for (const ir::Transition& transition : module_.transitions) {
      for (const ir::ResourceAccess& access : transition.accesses) {
        const std::size_t stateCount = predecessors_[access.instance].size();
        if (access.kind != ir::AccessKind::Enqueue || stateCount == 0) continue;
        std::vector<Value>& conditions = conditionsByState[{access.instance, access.resource}];
        conditions.resize(stateCount);
        for (ControlStateMask states = getEarlierStates(transition); states != 0; states &= states - 1) {
          const auto state = static_cast<Id>(std::countr_zero(states));
          if (conditions[state].isTrue()) continue;
          Approximation approximation{.analysis = *this, .instance = access.instance, .state = state};
          conditions[state] = conditions[state] || (approximation.mayEqual(transition.guard, true) &&
                                                    approximation.mayEqual(access.condition, true));
        }
      }
    }
    std::map<std::pair<Id, Id>, Value> result;
    for (const auto& [key, conditions] : conditionsByState) {
      Value condition = conditions.back();
      for (std::size_t state = conditions.size() - 1; state-- > 0;) {
        if (conditions[state] == condition) continue;
        condition = select(equal(lowered_.instances[key.first].controlState, static_cast<std::int64_t>(state)),
                           conditions[state], condition);
      }
      result.emplace(key, condition);
    }
    return result;
  }

 private:
  /// Weakens conditions to what is frozen in one control state.
  struct Approximation {
    const FutureSendAnalysis& analysis;
    Id instance = 0;
    Id state = 0;
    int remainingNodeCount = 200;

    /// Returns a condition on the current state that holds if `condition` can equal `expected` in a later one.
    Value mayEqual(Value condition, bool expected) {
      if (condition.isConstant() || analysis.isFrozen(*condition.getNode(), instance, state))
        return expected ? condition : !condition;
      if (--remainingNodeCount < 0) return true;
      if (condition.is(Op::Not)) return mayEqual(condition.getOperand(0), !expected);
      if (!condition.is(Op::And) && !condition.is(Op::Or)) return true;
      const Value first = mayEqual(condition.getOperand(0), expected);
      const Value second = mayEqual(condition.getOperand(1), expected);
      return condition.is(Op::And) == expected ? first && second : first || second;
    }
  };

  [[nodiscard]] const MachineInfo& getMachine(Id instance) const {
    return module_.metadata.machines[module_.metadata.instances[instance].machine];
  }
  [[nodiscard]] const Label& getLabel(const ir::Transition& transition) const {
    return module_.metadata.labels[transition.label.getMin()];
  }
  [[nodiscard]] bool isAnalyzed(const Label& label) const {
    return label.kind == StepKind::Transition && !predecessors_[label.instance].empty();
  }
  [[nodiscard]] const std::vector<Id>& getSources(const Label& label) const {
    return getMachine(label.instance).transitions[label.transition].sources;
  }
  [[nodiscard]] bool isFrozen(const Node& node, Id instance, Id state) const {
    return owners_[node.id] == instance && (frozenStates_[node.id] >> state & 1U) != 0;
  }

  /// Returns the control states in which `transition` can follow.
  [[nodiscard]] ControlStateMask getEarlierStates(const ir::Transition& transition) const {
    const Label& label = getLabel(transition);
    ControlStateMask states = 0;
    for (const Id source : getSources(label)) states |= predecessors_[label.instance][source];
    return states;
  }

  void addControlFlow(const ir::Transition& transition) {
    const Label& label = getLabel(transition);
    const Value control = lowered_.instances[label.instance].controlState;
    if (!isAnalyzed(label) || control.isConstant()) return;
    const auto update = std::ranges::find(transition.updates, ir::getVariableId(control), &ir::Update::variable);
    if (update == transition.updates.end()) return;
    ControlStateMask sources = 0;
    for (const Id source : getSources(label)) sources |= 1ULL << source;
    std::vector<ControlStateMask>& predecessors = predecessors_[label.instance];
    int remainingSelectCount = 200;
    for (std::vector<Value> targets{update->value}; !targets.empty();) {
      const Value target = targets.back();
      targets.pop_back();
      if (target.is(Op::Select) && remainingSelectCount-- > 0) {
        targets.insert(targets.end(), {target.getOperand(1), target.getOperand(2)});
      } else if (target != control) {
        for (std::int64_t state = 0; state < std::ssize(predecessors); ++state) {
          if (target.getMin() <= state && state <= target.getMax()) predecessors[state] |= sources;
        }
      }
    }
  }

  static void closeTransitively(std::vector<ControlStateMask>& predecessors) {
    for (std::size_t middle = 0; middle < predecessors.size(); ++middle) {
      for (ControlStateMask& states : predecessors) {
        if ((states >> middle & 1U) != 0) states |= predecessors[middle];
      }
    }
  }

  void findFrozenStates() {
    std::vector<ControlStateMask> assigningStates(module_.variables.size());
    for (const ir::Transition& transition : module_.transitions) {
      const ControlStateMask states = isAnalyzed(getLabel(transition)) ? getEarlierStates(transition) : ~0ULL;
      for (const Id variable : transition.accessSets.writes) assigningStates[variable] |= states;
    }
    for (const Node& node : module_.pool->getNodes()) {
      ControlStateMask states = ~0ULL;
      if (node.op == Op::Variable) states = ~assigningStates[ir::getVariableId(Value::fromNode(&node))];
      for (const Value& operand : node.operands) {
        if (!operand.isConstant()) states &= frozenStates_[operand.getNode()->id];
      }
      frozenStates_.push_back(states);
    }
  }

  const lowering::LoweredModel& lowered_;
  const ir::Module& module_;
  std::vector<Id> owners_;
  /// For each instance and control state, the states from which that can be reached. Empty if the instance is not
  /// analysed.
  std::vector<std::vector<ControlStateMask>> predecessors_;
  /// For each node with a single owner, the control states in which all its variables are frozen.
  std::vector<ControlStateMask> frozenStates_;
};

}  // namespace

FutureSends::FutureSends(const lowering::LoweredModel& lowered)
    : conditions_(FutureSendAnalysis(lowered).computeConditions()) {}

}  // namespace protoreach::analysis
