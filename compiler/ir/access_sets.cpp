#include "compiler/ir/access_sets.h"

#include <algorithm>
#include <span>
#include <utility>

#include "compiler/ir/expression/loop.h"

namespace protoreach::ir {
namespace {

void sortUnique(std::vector<Id>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

/// Collects the leaves of expressions.
class ReadCollector {
 public:
  explicit ReadCollector(const ExpressionPool& pool) : visitEpochs_(pool.getNodes().size()) {}

  /// Returns `sets` extended by everything that `roots` read.
  AccessSets addReads(AccessSets sets, std::span<const Value> roots) {
    ++epoch_;
    for (const Value root : roots) pushUnvisited(root);
    while (!stack_.empty()) {
      const Node& node = *stack_.back();
      stack_.pop_back();
      if (node.op == Op::Variable) sets.reads.push_back(getVariableId(Value::fromNode(&node)));
      if (node.op == Op::Flags) sets.readsFlags = true;
      for (const Value operand : node.operands) pushUnvisited(operand);
    }
    sortUnique(sets.reads);
    return sets;
  }

 private:
  void pushUnvisited(Value value) {
    if (value.isConstant() || visitEpochs_[value.getNode()->id] == epoch_) return;
    visitEpochs_[value.getNode()->id] = epoch_;
    stack_.push_back(value.getNode());
  }

  /// For each node, the last call of `addReads` that visited it.
  std::vector<std::uint32_t> visitEpochs_;
  std::uint32_t epoch_ = 0;
  std::vector<const Node*> stack_;
};

/// Returns the reads of the complete guard of each region that encloses a transition.
std::vector<AccessSets> computeGuardReads(const Module& module, ReadCollector& collector) {
  std::vector<bool> enclosesTransition(module.regions.size());
  for (const Transition& transition : module.transitions) {
    for (std::optional<Id> id = transition.region; id && !enclosesTransition[*id]; id = module.regions[*id].parent) {
      enclosesTransition[*id] = true;
    }
  }
  std::vector<AccessSets> guardReads(module.regions.size());
  for (Id id = 0; id < module.regions.size(); ++id) {
    if (!enclosesTransition[id]) continue;
    const Region& region = module.regions[id];
    guardReads[id] = collector.addReads(region.parent ? guardReads[*region.parent] : AccessSets(), {&region.guard, 1});
  }
  return guardReads;
}

}  // namespace

std::vector<AccessSets> computeAccessSets(const Module& module) {
  ReadCollector collector(*module.pool);
  const std::vector<AccessSets> guardReads = computeGuardReads(module, collector);
  std::vector<AccessSets> result;
  result.reserve(module.transitions.size());
  std::vector<Value> roots;
  for (const Transition& transition : module.transitions) {
    roots.assign({transition.guard, transition.successCondition});
    for (const Update& update : transition.updates) roots.push_back(update.value);
    for (const auto& [variables, store] : transition.indexedUpdates) roots.insert(roots.end(), {variables, store});
    AccessSets& sets = result.emplace_back(collector.addReads(guardReads[transition.region], roots));
    for (const Update& update : transition.updates) sets.writes.push_back(update.variable);
    Value previousList;
    for (const IndexedUpdate& update : transition.indexedUpdates) {
      if (std::exchange(previousList, update.variables) == update.variables) continue;
      for (const Value variable : getList(update.variables)) sets.writes.push_back(getVariableId(variable));
    }
    sortUnique(sets.writes);
  }
  return result;
}

}  // namespace protoreach::ir
