#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/temporal/graph/state_graph.h"
#include "runtime/temporal/step_inspector.h"

namespace protoreach::temporal {

/// Selects the fairness conditions that a graph can express. Fewer conditions allow more runs.
struct FairnessScope {
  /// For a symmetry quotient: only the subjects that its permutations fix.
  std::optional<FixedCounts> fixedCounts;
  /// For a partial-order reduced graph: only the conditions that hold for every reordering of a fair run.
  bool isReordered = false;
};

/// How a step bears on a fairness condition.
enum class ConditionRole : std::uint8_t {
  /// The condition is enabled where the step exists, and taken by it.
  Regular,
  /// Taking the step counts as enabling the condition.
  Request,
  /// The step takes the condition, but does not enable it.
  Response,
};

/// Numbers the fairness conditions on demand, and finds those of the steps of a batch of states. It is not thread-safe.
class FairnessTable {
 public:
  FairnessTable(CompiledModel& model, const FairnessScope& scope);

  [[nodiscard]] bool isStrong(Id condition) const { return isStrong_[condition] != 0; }

  /// Makes `states[row]` the state of each `row`. There are at most `batchSize`.
  void loadStates(const StateGraph& graph, std::span<const Id> states);
  /// Calls `visit(condition, role)` for each condition of the step `label` of the state `row`.
  void forEachCondition(std::size_t row, Id label, const auto& visit) {
    for (Id index = firstUses_[label], end = firstUses_[label + 1]; index < end; ++index) {
      const Use& use = uses_[index];
      visit(use.pattern == nullptr ? use.condition : findCondition(index, row), use.role);
    }
  }

 private:
  struct Use {
    /// Null if the condition is the same in every state.
    const SubjectPattern* pattern = nullptr;
    Id condition = 0;
    ConditionRole role = ConditionRole::Regular;
  };
  struct CacheEntry {
    std::uint64_t operandBits = 0;
    Id use = ~Id{0};
    Id condition = 0;
  };

  void addUses(const StepInfo& step, const Label& label, const FairnessScope& scope);
  void addUse(const SubjectPattern& pattern, ConditionRole role);
  [[nodiscard]] Id internSubject(Subject subject);
  [[nodiscard]] Id findCondition(Id use, std::size_t row);

  const ModelInfo* modelInfo_;
  Batch batch_;
  TreeCompressor::Scratch scratch_;
  /// The uses of a label start at its element, and end at the next.
  std::vector<Id> firstUses_{0};
  std::vector<Use> uses_;
  std::map<Subject, Id> conditions_;
  std::vector<std::uint8_t> isStrong_;
  /// A direct-mapped cache of `conditions_`; empty if no condition depends on the state.
  std::vector<CacheEntry> cache_;
};

/// Tests the fairness of a set of nodes and edges, which is that of a cycle through all of them.
class FairnessTally {
 public:
  explicit FairnessTally(const FairnessTable& table) : table_(&table) {}

  void clear();
  /// Starts a node. Adding one twice changes no result.
  void addNode() { ++nodeCount_; }
  /// Adds a step that exists in the last node, whether or not an edge of the set takes it.
  void addExistingStep(Id condition, ConditionRole role) {
    if (role == ConditionRole::Regular) enableCondition(condition);
  }
  void addTakenStep(Id condition, ConditionRole role) {
    role == ConditionRole::Request ? enableCondition(condition) : void(getCounter(condition).isTaken = true);
  }

  [[nodiscard]] bool isUnmet(Id condition) const {
    if (condition >= counters_.size() || counters_[condition].isTaken) return false;
    const std::uint64_t enabledCount = counters_[condition].enabledCount;
    return enabledCount > 0 && (table_->isStrong(condition) || enabledCount == nodeCount_);
  }
  struct UnmetCounts {
    std::size_t weak = 0;
    std::size_t strong = 0;
  };
  [[nodiscard]] UnmetCounts countUnmetConditions() const;

 private:
  struct Counter {
    /// The number of nodes that enable it, and the 1-based index of the last.
    std::uint32_t enabledCount = 0;
    std::uint32_t lastNode = 0;
    bool isTaken = false;
    bool isListed = false;
  };

  Counter& getCounter(Id condition) {
    if (condition >= counters_.size() || !counters_[condition].isListed) listCondition(condition);
    return counters_[condition];
  }
  void enableCondition(Id condition) {
    Counter& counter = getCounter(condition);
    counter.enabledCount += counter.lastNode != nodeCount_ ? 1 : 0;
    counter.lastNode = nodeCount_;
  }
  void listCondition(Id condition);

  const FairnessTable* table_;
  std::uint32_t nodeCount_ = 0;
  std::vector<Counter> counters_;
  /// The conditions whose counters are in use.
  std::vector<Id> listed_;
};

/// Calls `visit(condition, role)` for the conditions of each step that exists in `state`, which is `row` of `table`.
void forEachExistingCondition(const StateGraph& graph, Id state, CutMode mode, FairnessTable& table, std::size_t row,
                              const auto& visit) {
  const StateGraph::EdgeReader edges = graph.getEdges();
  const std::span<const StepClass> stepClasses = graph.getStepClasses();
  for (std::uint64_t index = graph.getFirstEdge(state), end = graph.getFirstEdge(state + 1); index < end; ++index) {
    const StepClass& stepClass = stepClasses[edges[index].stepClass];
    if (!stepClass.isCut || mode == CutMode::Enabled) table.forEachCondition(row, stepClass.label, visit);
  }
}

}  // namespace protoreach::temporal
