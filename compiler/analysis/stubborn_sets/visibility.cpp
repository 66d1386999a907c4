#include "compiler/analysis/stubborn_sets/visibility.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "compiler/analysis/stubborn_sets/node_owners.h"
#include "compiler/analysis/stubborn_sets/pinned_predicates.h"

namespace protoreach::analysis {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Has the bit `1 << check` for each check in the set.
using CheckMask = std::int64_t;

/// How a subformula occurs in the visible predicates of each check.
struct Polarity {
  /// The subformula being true, or false, satisfies a predicate by itself.
  CheckMask sufficientIfTrue = 0;
  CheckMask sufficientIfFalse = 0;
  /// It is one of several conditions, so a change to false, or to true, can falsify a predicate.
  CheckMask positive = 0;
  CheckMask negative = 0;

  void merge(const Polarity& other) {
    sufficientIfTrue |= other.sufficientIfTrue;
    sufficientIfFalse |= other.sufficientIfFalse;
    positive |= other.positive;
    negative |= other.negative;
  }

  [[nodiscard]] Polarity getOperandPolarity(Op op) const {
    if (op == Op::Not) return {sufficientIfFalse, sufficientIfTrue, negative, positive};
    if (op == Op::Or) return {sufficientIfTrue, 0, positive, negative | sufficientIfFalse};
    if (op == Op::And) return {0, sufficientIfFalse, positive | sufficientIfTrue, negative};
    return {.positive = getAllChecks(), .negative = getAllChecks()};
  }
  [[nodiscard]] CheckMask getAllChecks() const { return sufficientIfTrue | sufficientIfFalse | positive | negative; }
};

/// Substitutes the updates of a transition into values.
class WeakestPrecondition {
 public:
  explicit WeakestPrecondition(const ir::Transition& transition) : updates_(transition.updates) {}

  /// Returns `value` in the successor as a function of the source state, or nothing if it is deeper than `maxDepth`.
  std::optional<Value> substitute(Value value, int maxDepth = 500) {
    if (value.isConstant()) return value;
    if (value.is(Op::Variable)) {
      const auto update = std::ranges::find(updates_, ir::getVariableId(value), &ir::Update::variable);
      return update != updates_.end() ? update->value : value;
    }
    const Node& node = *value.getNode();
    if (const auto cached = cache_.find(&node); cached != cache_.end()) return cached->second;
    if (maxDepth == 0) return std::nullopt;
    node.pool->chargeBudget(1);
    std::array<Value, 3> operands = node.operands;
    for (Value& operand : operands) {
      const std::optional<Value> substituted = substitute(operand, maxDepth - 1);
      if (!substituted) return std::nullopt;
      operand = *substituted;
    }
    return cache_[&node] = operands == node.operands ? value : ir::rebuildNode(node, operands);
  }

 private:
  const std::vector<ir::Update>& updates_;
  std::unordered_map<const Node*, Value> cache_;
};

class VisibilityAnalysis {
 public:
  VisibilityAnalysis(const ir::Module& module, std::span<const Id> owners,
                     std::span<const ir::VisiblePredicate> predicates)
      : module_(module), sharedReaders_(module.variables.size()) {
    std::vector<Polarity> polarities(owners.size());
    for (const auto& [condition, check] : predicates) {
      if (condition.isConstant()) continue;
      polarities[condition.getNode()->id].sufficientIfTrue |= CheckMask{1} << static_cast<int>(check);
    }
    for (std::size_t id = owners.size(); id-- > 0;) {
      const Node& node = module.pool->getNodes()[id];
      const Polarity polarity = polarities[id];
      if (polarity.getAllChecks() == 0) continue;
      if (owners[id] != multipleOwners) {
        // The reduction preserves the local states of each instance, so a sufficient condition on one is always found.
        if ((polarity.positive | polarity.negative) == 0) continue;
        atoms_[owners[id]].push_back({Value::fromNode(&node), polarity.positive, polarity.negative});
      } else if (node.op == Op::Variable) {
        sharedReaders_[ir::getVariableId(Value::fromNode(&node))] = polarity.getAllChecks();
      } else {
        for (const Value& operand : node.operands) {
          if (!operand.isConstant()) polarities[operand.getNode()->id].merge(polarity.getOperandPolarity(node.op));
        }
      }
    }
  }

  [[nodiscard]] Value computeVisibleChecks(const ir::Transition& transition) const {
    Value checks = 0;
    std::set<Id> changedInstances;
    for (const ir::Update& update : transition.updates) {
      checks = checks | sharedReaders_[update.variable];
      const std::optional<Id> owner = module_.variables[update.variable].owner;
      if (owner && atoms_.contains(*owner)) changedInstances.insert(*owner);
    }
    for (const ir::IndexedUpdate& update : transition.indexedUpdates) {
      // All variables of the list store one source variable, so they have one owner.
      const auto atoms = atoms_.find(*module_.variables[ir::getVariableId(update.variables.getOperand(0))].owner);
      if (atoms == atoms_.end()) continue;
      for (const Atom& atom : atoms->second) checks = checks | (atom.positive | atom.negative);
    }
    WeakestPrecondition precondition(transition);
    for (const Id instance : changedInstances) {
      for (const auto& [before, positive, negative] : atoms_.at(instance)) {
        const std::optional<Value> after = precondition.substitute(before);
        if (!after) {
          checks = checks | (positive | negative);
        } else if (ir::isBooleanOp(before.getNode()->op)) {
          checks = checks | select(before && !*after, positive, 0) | select(!before && *after, negative, 0);
        } else {
          checks = checks | select(equal(before, *after), 0, positive | negative);
        }
      }
    }
    return checks;
  }

 private:
  /// A maximal subexpression of a visible predicate that reads only one instance.
  struct Atom {
    Value value;
    CheckMask positive = 0;
    CheckMask negative = 0;
  };

  const ir::Module& module_;
  /// By instance.
  std::map<Id, std::vector<Atom>> atoms_;
  /// For each variable without an owner, the checks that read it.
  std::vector<CheckMask> sharedReaders_;
};

/// Returns, for each node, whether it reads a state variable without an owner. Properties can read only queues so.
std::vector<bool> findQueueReaders(const ir::Module& module) {
  std::vector<bool> readsQueue;
  for (const Node& node : module.pool->getNodes()) {
    const auto isQueueReader = [&](Value operand) {
      return !operand.isConstant() && readsQueue[operand.getNode()->id];
    };
    readsQueue.push_back(node.op == Op::Variable ? !module.variables[ir::getVariableId(Value::fromNode(&node))].owner
                                                 : std::ranges::any_of(node.operands, isQueueReader));
  }
  return readsQueue;
}

}  // namespace

Visibility computeVisibility(const ir::Module& module, const ConflictTable& conflicts) {
  Visibility visibility{.visibleChecks = std::vector<Value>(module.transitions.size())};
  if (module.visiblePredicates.empty()) return visibility;
  const std::vector<Id> owners = findOwners(module);
  const std::vector<bool> readsQueue = findQueueReaders(module);
  std::vector<ir::VisiblePredicate> queuePredicates;
  std::vector<ir::VisiblePredicate> otherPredicates;
  for (const ir::VisiblePredicate& predicate : module.visiblePredicates) {
    const bool isQueuePredicate = !predicate.condition.isConstant() && readsQueue[predicate.condition.getNode()->id];
    (isQueuePredicate ? queuePredicates : otherPredicates).push_back(predicate);
    if (isQueuePredicate) visibility.queueReadingChecks |= 1U << static_cast<unsigned>(predicate.check);
  }
  // Nearly every step changes a queue, so those predicates leave a key transition only where an instance pins them.
  const VisibilityAnalysis queueAnalysis(module, owners, queuePredicates);
  const VisibilityAnalysis otherAnalysis(module, owners, otherPredicates);
  const std::vector<Value> pinnedChecks = computePinnedChecks(module, conflicts, owners, queuePredicates);
  for (std::size_t id = 0; id < module.transitions.size(); ++id) {
    const ir::Transition& transition = module.transitions[id];
    if (!transition.isKeyCandidate) continue;
    const Value pinned = pinnedChecks[module.metadata.labels[transition.label.getMin()].instance];
    visibility.visibleChecks[id] =
        otherAnalysis.computeVisibleChecks(transition) |
        (queueAnalysis.computeVisibleChecks(transition) & (pinned ^ (dependency::receiveOnly - 1)));
  }
  return visibility;
}

}  // namespace protoreach::analysis
