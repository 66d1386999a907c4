#include "compiler/lowering/properties/temporal_independence.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_set>

#include "compiler/ir/evaluation.h"
#include "compiler/ir/expression/loop.h"
#include "compiler/ir/expression/traversal.h"
#include "compiler/lowering/properties/property_read_set.h"

namespace protoreach::lowering {
namespace {

/// The number of expression nodes that the visibility analysis may visit.
constexpr std::uint64_t visibilityBudget = 2'000'000;

/// Such an expression does not allow substitution.
bool hasOpaqueNode(Value value) {
  std::unordered_set<const ir::Node*> visited;
  ir::visitPostorder(
      value, [&](const ir::Node& node) { return visited.contains(&node); },
      [&](const ir::Node& node) { visited.insert(&node); });
  return std::ranges::any_of(visited, [](const ir::Node* node) { return isOpaque(*node); });
}

/// Finds the state atoms that a transition may change.
class AtomVisibility {
 public:
  AtomVisibility(const LoweringContext& context, std::span<const Value> atoms)
      : context_(context), atoms_(atoms), readers_(context.module.variables.size()) {
    for (Id atom = 0; atom < atoms.size() && !isOverBudget(); ++atom) {
      std::unordered_set<const ir::Node*> visited;
      const auto visitNode = [&](const ir::Node& node) {
        visited.insert(&node);
        if (node.op == ir::Op::Variable) readers_[ir::getVariableId(Value::fromNode(&node))].push_back(atom);
      };
      ir::visitPostorder(atoms[atom], [&](const ir::Node& node) { return visited.contains(&node); }, visitNode);
      work_ += sizes_.emplace_back(visited.size());
    }
  }

  /// The results are incomplete from then on.
  [[nodiscard]] bool isOverBudget() const { return work_ > visibilityBudget; }

  [[nodiscard]] std::vector<Id> findChangedAtoms(const ir::Transition& transition, const Label& label) {
    std::set<Id> atoms;
    for (const ir::Update& update : transition.updates) atoms.insert_range(readers_[update.variable]);
    work_ += atoms.size();
    const Instance& instance = context_.instances[label.instance];
    if (label.kind == StepKind::Transition && !instance.controlState.isConstant()) {
      const std::vector<Id>& sources = instance.machine->transitions[label.transition].sources;
      std::erase_if(atoms, [&](Id atom) {
        return std::ranges::all_of(sources, [&](Id source) {
          return keepsAtom(transition, atom, {ir::getVariableId(instance.controlState), source});
        });
      });
    }
    for (const ir::IndexedUpdate& update : transition.indexedUpdates) {
      for (const Value variable : ir::getList(update.variables)) {
        atoms.insert_range(readers_[ir::getVariableId(variable)]);
        work_ += 1 + readers_[ir::getVariableId(variable)].size();
      }
    }
    return {atoms.begin(), atoms.end()};
  }

 private:
  /// Whether the atom is the same expression before and after the transition, given the source control state.
  bool keepsAtom(const ir::Transition& transition, Id atom, ir::Update controlState) {
    work_ += 3 * sizes_[atom];
    if (isOverBudget() || hasOpaqueNode(atoms_[atom])) return false;
    ir::UpdateSubstitution inSource({&controlState, 1});
    const Value after = ir::UpdateSubstitution(transition.updates).substitute(atoms_[atom]);
    return !hasOpaqueNode(after) && inSource.substitute(atoms_[atom]) == inSource.substitute(after);
  }

  const LoweringContext& context_;
  std::span<const Value> atoms_;
  /// For each state variable, the atoms that read it.
  std::vector<std::vector<Id>> readers_;
  /// The number of nodes of each atom.
  std::vector<std::size_t> sizes_;
  std::uint64_t work_ = 0;
};

/// Finds the transitions that no step of another instance can disable.
class Persistence {
 public:
  explicit Persistence(const LoweringContext& context) : context_(context), isFlushed_(context.queues.size()) {
    ir::forEachAccess(context.module, [this](const ir::ResourceAccess& access) {
      if (access.kind == ir::AccessKind::Flush) isFlushed_[access.resource] = true;
    });
  }

  [[nodiscard]] bool isPersistent(const ir::Transition& transition, const Label& label) const {
    if (label.kind == StepKind::Transition) {
      const model::Transition& clause = context_.instances[label.instance].machine->transitions[label.transition];
      if (getTimeoutPriority(clause) || clause.isElse) return false;
    }
    // The state of a service may decide whether the step reaches a full queue or a `cut`.
    const bool mayEndEarly =
        !transition.cutCondition.isFalse() ||
        std::ranges::contains(transition.accesses, ir::AccessKind::BlockOnFull, &ir::ResourceAccess::kind);
    return std::ranges::none_of(transition.accesses, [&](const ir::ResourceAccess& access) {
      return (access.kind == ir::AccessKind::Dequeue && isFlushed_[access.resource]) ||
             (access.kind == ir::AccessKind::BlockOnFull && !context_.queues[access.resource].sender) ||
             (access.kind == ir::AccessKind::CallService && mayEndEarly);
    });
  }

 private:
  const LoweringContext& context_;
  std::vector<bool> isFlushed_;
};

std::string findObstacle(const LoweringContext& context) {
  const model::Model& model = context.model;
  if (model.isTimed()) return "the specification is timed";
  if (std::ranges::any_of(context.metadata.labels, &Label::premature)) return "a timeout may be premature";
  if (std::ranges::any_of(model.channels, &model::Channel::isRendezvous)) return "the specification has a rendezvous";
  const auto countsMessages = [&model](const model::Property& atom) {
    return computePropertyReadSet(model, atom).readsQueues;
  };
  if (std::ranges::any_of(listStateAtoms(model), countsMessages)) return "a temporal property counts queued messages";
  return {};
}

}  // namespace

void describeStepIndependence(TemporalBuilder& builder) {
  const LoweringContext& context = builder.context;
  TemporalInfo& info = builder.info;
  info.partialOrderObstacle = findObstacle(context);
  if (!info.partialOrderObstacle.empty()) return;
  std::vector<Value> atoms(std::from_range, builder.getConditions().first(info.stateAtomCount));
  // It reads state flags, and only formulas that are never reduced have it.
  if (info.idleAtom) atoms[*info.idleAtom] = false;

  AtomVisibility visibility(context, atoms);
  const Persistence persistence(context);
  for (const ir::Transition& transition : context.module.transitions) {
    for (std::int64_t id = transition.label.getMin(); id <= transition.label.getMax(); ++id) {
      if (visibility.isOverBudget()) break;
      temporal::StepInfo& step = info.steps[id];
      step.changedAtoms = visibility.findChangedAtoms(transition, context.metadata.labels[id]);
      step.isPersistent = persistence.isPersistent(transition, context.metadata.labels[id]);
      step.isKeyCandidate = transition.isKeyCandidate;
    }
  }
  if (visibility.isOverBudget()) info.partialOrderObstacle = "the atoms are too large to analyse";
}

}  // namespace protoreach::lowering
