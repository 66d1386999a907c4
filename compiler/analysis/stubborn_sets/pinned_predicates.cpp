#include "compiler/analysis/stubborn_sets/pinned_predicates.h"

#include <map>
#include <unordered_map>

#include "compiler/ir/expression/traversal.h"

namespace protoreach::analysis {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Bounds a value in all states that the other instances can reach while one instance takes no step. Its variables
/// keep their values, and its queues get no shorter.
class BoundEvaluator {
 public:
  BoundEvaluator(Id instance, std::span<const Id> owners, const std::unordered_map<const Node*, Id>& lengthReaders)
      : instance_(instance), owners_(owners), lengthReaders_(lengthReaders) {}

  [[nodiscard]] Value computeUpperBound(Value value) {
    ir::visitPostorder(
        value, [this](const Node& node) { return bounds_.contains(&node); },
        [this](const Node& node) { bounds_.emplace(&node, computeBounds(node)); });
    return getBounds(value).high;
  }
  [[nodiscard]] std::size_t getVisitedCount() const { return bounds_.size(); }

 private:
  struct Bounds {
    Value low;
    Value high;
  };

  [[nodiscard]] Bounds getBounds(Value value) const {
    return value.isConstant() ? Bounds{value, value} : bounds_.at(value.getNode());
  }

  [[nodiscard]] Bounds computeBounds(const Node& node) const {
    const Value value = Value::fromNode(&node);
    if (owners_[node.id] == instance_) return {value, value};
    if (const auto reader = lengthReaders_.find(&node); reader != lengthReaders_.end() && reader->second == instance_)
      return {value, node.interval.high};
    const Bounds a = getBounds(node.operands[0]);
    const Bounds b = getBounds(node.operands[1]);
    if (node.op == Op::Not) return {!a.high, !a.low};
    if (node.op == Op::And) return {a.low && b.low, a.high && b.high};
    if (node.op == Op::Or) return {a.low || b.low, a.high || b.high};
    if (node.op == Op::Less) return {less(a.high, b.low), less(a.low, b.high)};
    if (node.op == Op::Equal) return {false, !less(a.high, b.low) && !less(b.high, a.low)};
    if (node.op == Op::Add && overflows(Op::Add, node.operands[0], node.operands[1]).isFalse())
      return {a.low + b.low, a.high + b.high};
    return {node.interval.low, node.interval.high};
  }

  Id instance_;
  std::span<const Id> owners_;
  const std::unordered_map<const Node*, Id>& lengthReaders_;
  std::unordered_map<const Node*, Bounds> bounds_;
};

}  // namespace

std::vector<Value> computePinnedChecks(const ir::Module& module, const ConflictTable& conflicts,
                                       std::span<const Id> owners, std::span<const ir::VisiblePredicate> predicates) {
  constexpr std::size_t maxVisitedCount = 1'000'000;
  // For each queue that only its receiver can shorten: its length, and that receiver.
  std::unordered_map<const Node*, Id> lengthReaders;
  for (Id queue = 0; queue < module.queues.size(); ++queue) {
    if (!conflicts.hasFlusher(queue))
      lengthReaders.emplace(module.queues[queue].length.getNode(), module.queues[queue].receiver);
  }
  std::vector<Value> pinnedChecks(module.metadata.instances.size());
  std::size_t visitedCount = 0;
  for (Id instance = 0; instance < pinnedChecks.size() && visitedCount < maxVisitedCount; ++instance) {
    BoundEvaluator evaluator(instance, owners, lengthReaders);
    std::map<Check, Value> mayHold;
    for (const auto& [condition, check] : predicates)
      mayHold[check] = mayHold[check] || less(0, evaluator.computeUpperBound(condition));
    for (const auto& [check, condition] : mayHold)
      pinnedChecks[instance] = pinnedChecks[instance] | select(condition, 0, 1 << static_cast<int>(check));
    visitedCount += evaluator.getVisitedCount();
  }
  return pinnedChecks;
}

}  // namespace protoreach::analysis
