#include "compiler/ir/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "compiler/ir/access_sets.h"
#include "compiler/ir/expression/loop.h"
#include "compiler/ir/expression/traversal.h"

namespace protoreach::ir {
namespace {

class ModuleVerifier {
 public:
  explicit ModuleVerifier(const Module& module)
      : module_(module),
        metadata_(module.metadata),
        nodes_(module.pool->getNodes()),
        isScanned_(nodes_.size()),
        flagsRead_(metadata_.flagWordCount) {}

  void verify() {
    require(module_.flagNames.size() <= 64 * flagsRead_.size(), "the flags exceed the flag words");
    require(module_.queues.size() == metadata_.queues.size(), "the queue count differs from that of the metadata");
    verifyEach("variable", module_.variables, &ModuleVerifier::verifyVariable);
    verifyEach("node", nodes_, &ModuleVerifier::verifyNode);
    verifyEach("queue", module_.queues, &ModuleVerifier::verifyQueue);
    verifyRegionsAndTransitions();
    // Liveness predicates run last, and no expression reads their flags.
    verifyEach("liveness predicate", module_.livenessPredicates, &ModuleVerifier::verifyFlagPredicate);
    verifyEach("visible predicate", module_.visiblePredicates, &ModuleVerifier::verifyVisiblePredicate);
    verifyAccessSets();
  }

 private:
  void setElement(std::string_view kind, std::size_t index) {
    elementKind_ = kind;
    elementIndex_ = index;
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw VerificationError(fmt::format("invalid IR: {} {}: {}", elementKind_, elementIndex_, message));
  }

  void require(bool condition, std::string_view message) const {
    if (!condition) fail(message);
  }

  /// Requires every possible value of `index` to lie in [0, `count`).
  void requireIndex(Value index, std::size_t count, std::string_view name) const {
    if (index.getMin() >= 0 && static_cast<std::uint64_t>(index.getMax()) < count) return;
    fail(fmt::format("{} {} is out of range", name, index.getMin() < 0 ? index.getMin() : index.getMax()));
  }

  template <class Elements, class Element>
  void verifyEach(std::string_view kind, const Elements& elements, void (ModuleVerifier::*verifyOne)(const Element&)) {
    for (std::size_t index = 0; const Element& element : elements) {
      setElement(kind, index++);
      (this->*verifyOne)(element);
    }
  }

  void verifyVariable(const StateVariable& variable) {
    require(variable.maxValue > 0, "the maximum value is not positive");
    require(variable.initialValue >= 0 && variable.initialValue <= variable.maxValue,
            "the initial value is out of range");
    if (variable.owner) requireIndex(*variable.owner, metadata_.instances.size(), "instance");
  }

  void verifyNode(const Node& node) {
    for (const Value operand : node.operands) {
      require(operand.isConstant() || operand.getNode()->pool == node.pool, "an operand belongs to another pool");
    }
    if (node.op == Op::Flags) requireIndex(node.operands[0], flagsRead_.size(), "flag word");
    if (node.op == Op::ReadVariable) requireIndex(node.operands[0], module_.variables.size(), "variable");
    if (node.op == Op::LoadScratch) requireIndex(node.operands[0], module_.pool->getScratchSize(), "scratch address");
    if (node.op == Op::Loop) {
      const Loop loop = getLoop(Value::fromNode(&node));
      for (const auto* stores : {&loop.initialStores, &loop.stores}) {
        for (const Value store : *stores)
          requireIndex(getStore(store).address, module_.pool->getScratchSize(), "scratch address");
      }
    }
    if (node.op != Op::Variable) return;
    requireIndex(node.operands[0], module_.variables.size(), "variable");
    require(node.interval == Interval{0, module_.variables[getVariableId(Value::fromNode(&node))].maxValue},
            "the interval differs from the range of the variable");
  }

  void verifyQueue(const Queue& queue) {
    requireIndex(queue.receiver, metadata_.instances.size(), "instance");
    for (const Id variable : queue.variables) requireIndex(variable, module_.variables.size(), "variable");
    verifyValue(queue.length);
    require(queue.length.getInterval() == Interval{0, queue.allocatedCapacity},
            "the range of the length differs from the allocated capacity");
  }

  /// Also records in `flagsRead_` the flags that `value` reads.
  void verifyValue(Value value) {
    require(value.isConstant() || value.getNode()->pool == module_.pool.get(), "a value belongs to another pool");
    require(value.isConstant() || (value.getNode()->loopLevels & ~openLoopLevels_) == 0,
            "a value depends on a loop that does not enclose it");
    const auto scanNode = [this](const Node& node) {
      isScanned_[node.id] = true;
      const bool isMasked = node.op == Op::BitAnd && node.operands[1].isConstant();
      for (const Value operand : node.operands) {
        if (!operand.is(Op::Flags)) continue;
        flagsRead_[operand.getOperand(0).getConstant()] |= isMasked ? node.operands[1].getConstant() : -1;
      }
    };
    visitPostorder(value, [this](const Node& node) -> bool { return isScanned_[node.id]; }, scanNode);
  }

  void enterLoop(Value loop) {
    require(loop.is(Op::Loop), "a value is not a loop");
    verifyValue(loop);
    openLoopLevels_ |= 1U << loop.getOperand(0).getConstant();
  }

  void verifyFindingPredicates(std::span<const FindingPredicate> predicates) {
    for (const FindingPredicate& predicate : predicates) {
      verifyValue(predicate.condition);
      verifyValue(predicate.finding);
      requireIndex(predicate.finding, metadata_.findings.size(), "finding");
    }
  }

  void verifyFlagPredicate(const FlagPredicate& predicate) {
    verifyValue(predicate.condition);
    for (const auto& [flag, value] : predicate.flags) {
      verifyValue(value);
      requireIndex(flag, module_.flagNames.size(), "flag");
      if ((flagsRead_[flag / 64] >> flag % 64 & 1) != 0) {
        fail(fmt::format("flag {} is set after it is read", module_.flagNames[flag]));
      }
    }
  }

  void verifyVisiblePredicate(const VisiblePredicate& predicate) { verifyValue(predicate.condition); }

  /// Verifies the members that `Region` and `Transition` have in common.
  void verifyCommonMembers(const auto& element) {
    verifyValue(element.guard);
    for (const FlagPredicate& predicate : element.flagPredicates) verifyFlagPredicate(predicate);
    for (const Annotation& annotation : element.annotations) {
      const unsigned outerLevels = openLoopLevels_;
      for (const Value loop : annotation.loops) enterLoop(loop);
      verifyValue(annotation.condition);
      for (const Value value : annotation.values) verifyValue(value);
      openLoopLevels_ = outerLevels;
      requireIndex(annotation.topic, metadata_.annotationInfos.size(), "topic");
    }
    for (const ResourceAccess& access : element.accesses) {
      verifyValue(access.condition);
      requireIndex(access.instance, metadata_.instances.size(), "instance");
      const bool isInstance = access.kind == AccessKind::CallService || access.kind == AccessKind::Rendezvous;
      requireIndex(access.resource, isInstance ? metadata_.instances.size() : module_.queues.size(), "resource");
    }
  }

  void verifyUpdates(const Transition& transition) {
    std::vector<Id> variables;
    for (const auto& [variable, value] : transition.updates) {
      verifyValue(value);
      requireIndex(variable, module_.variables.size(), "variable");
      variables.push_back(variable);
    }
    std::ranges::sort(variables);
    require(std::ranges::adjacent_find(variables) == variables.end(), "a variable is updated twice");
    for (const IndexedUpdate& update : transition.indexedUpdates) {
      require(update.variables.is(Op::List) && update.store.is(Op::Store), "an indexed update is malformed");
      verifyValue(update.store);
      requireIndex(getStore(update.store).address, module_.variables.size(), "variable");
    }
  }

  void verifyTransition(const Transition& transition) {
    if (!transition.parameterLoop.isFalse()) enterLoop(transition.parameterLoop);
    verifyCommonMembers(transition);
    for (const Value value :
         {transition.label, transition.successCondition, transition.abortCondition, transition.cutCondition}) {
      verifyValue(value);
    }
    requireIndex(transition.label, metadata_.labels.size(), "label");
    verifyUpdates(transition);
    require(transition.abortCondition.isFalse() || !transition.aborts.empty(), "an abort has no finding");
    verifyFindingPredicates(transition.aborts);
    verifyFindingPredicates(transition.drops);
    for (const FlagPredicate& predicate : transition.abortFlagPredicates) verifyFlagPredicate(predicate);
    openLoopLevels_ = 0;
  }

  /// Visits both in the order of evaluation.
  void verifyRegionsAndTransitions() {
    std::vector<Id> ancestors;
    std::size_t transitionId = 0;
    for (Id regionId = 0; regionId < module_.regions.size(); ++regionId) {
      const Region& region = module_.regions[regionId];
      setElement("region", regionId);
      while (!ancestors.empty() && ancestors.back() != region.parent) ancestors.pop_back();
      require(!region.parent || !ancestors.empty(), "the regions are not in preorder");
      ancestors.push_back(regionId);
      verifyCommonMembers(region);
      verifyFindingPredicates(region.findingPredicates);
      for (; transitionId < module_.transitions.size(); ++transitionId) {
        if (module_.transitions[transitionId].region != regionId) break;
        setElement("transition", transitionId);
        verifyTransition(module_.transitions[transitionId]);
      }
    }
    setElement("transition", transitionId);
    require(transitionId == module_.transitions.size(), "the region is out of range or out of order");
  }

  void verifyAccessSets() {
    for (std::size_t id = 0; const AccessSets& expected : computeAccessSets(module_)) {
      setElement("transition", id);
      require(module_.transitions[id++].accessSets == expected, "the access sets do not match the expressions");
    }
  }

  const Module& module_;
  const ModelInfo& metadata_;
  const std::deque<Node>& nodes_;
  /// Indexed by node id.
  std::vector<bool> isScanned_;
  /// For each flag word, the bits that the values verified so far read.
  std::vector<std::int64_t> flagsRead_;
  /// As `Node::loopLevels`: the loops that enclose the value being verified.
  unsigned openLoopLevels_ = 0;
  /// The element that an error message names.
  std::string_view elementKind_ = "module";
  std::size_t elementIndex_ = 0;
};

}  // namespace

void verifyModule(const Module& module) { ModuleVerifier(module).verify(); }

}  // namespace protoreach::ir
