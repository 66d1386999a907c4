#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/reference/formulas.h"
#include "tests/reference/step.h"

namespace protoreach::reference {

/// A step that a state has, whether regular or optional.
struct RunEdge {
  /// Its `next` is empty.
  Step step;
  /// No value if no run continues through the step.
  std::optional<std::size_t> target;
  /// The fairness requirements that the step enables and takes: indices into `RunGraph::requirements`.
  std::vector<std::size_t> requirements;
  /// The requirement of a fair medium that the step enables by losing, corrupting or duplicating an entry.
  std::optional<std::size_t> faultedEntry;
  /// The requirement of a fair medium that the step takes by consuming an entry.
  std::optional<std::size_t> consumedEntry;
};

struct RunNode {
  std::vector<RunEdge> edges;
  /// Indexed like `RunGraph::stateAtoms`.
  Valuation stateAtoms;
  /// The indices of the atoms that cannot be evaluated.
  std::set<std::size_t> failedAtoms;
  /// Whether no step is urgent and a tick would change nothing.
  bool hasIdleTick = false;
  /// If false, no run stays here even without a regular step.
  bool allowsStaying = true;
};

/// The state graph with all that temporal properties depend on.
struct RunGraph {
  /// The initial states come first.
  std::vector<RunNode> nodes;
  std::size_t initialCount = 0;
  std::vector<StateAtom> stateAtoms;
  std::vector<FormulaInstance> formulas;
  /// The fairness of each instance, label and entry that has any, and of the tick.
  std::vector<model::Fairness> requirements;
  std::map<std::string, std::size_t> requirementIndices;
};

/// Returns a graph without nodes, with the formulas of `system`.
[[nodiscard]] RunGraph makeRunGraph(const System& system, std::size_t initialCount);

/// Adds `step` to the last node of `graph`, without a target.
void addRunEdge(const System& system, const Step& step, RunGraph& graph);

/// Returns the values of the atoms of `formula` at a position with the state `node`, which `step` leaves.
[[nodiscard]] Valuation evaluateAtoms(const FormulaInstance& formula, const RunNode& node, const Step& step);

/// A trace of `stemLength` steps, and then a cycle of `cycleLength` steps.
struct Lasso {
  std::size_t stemLength = 0;
  /// 0 if the run stays in its last state.
  std::size_t cycleLength = 0;
  /// Whether a step can be the one with this index.
  std::function<bool(std::size_t, const Step&)> matchesStep;
};

/// Returns the graph of the runs that follow `lasso`. Every other step stays enabled, but has no target.
[[nodiscard]] RunGraph restrictToLasso(const RunGraph& graph, const Lasso& lasso);

/// Returns the length of the longest prefix of `lasso` that is a path from an initial state. The last step of that path
/// may be cut or fail.
[[nodiscard]] std::size_t getReplayableLength(const RunGraph& graph, const Lasso& lasso);

}  // namespace protoreach::reference
