#pragma once

#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <span>

#include "runtime/temporal/graph/graph_explorer.h"
#include "runtime/temporal/graph/orbit_selector.h"
#include "runtime/temporal/lasso.h"
#include "runtime/temporal/product/lasso_builder.h"
#include "runtime/temporal/search_groups.h"

namespace protoreach::temporal {

/// A path of a symmetry quotient has no concrete counterpart, because a state has two representatives.
class ConcretizationFailed : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "a state has two representatives"; }
};

/// The runs that a search looks for.
struct RunQuery {
  const Case* temporalCase = nullptr;
  const Automaton* automaton = nullptr;
  CutMode cutMode = CutMode::Enabled;
  /// See `FairnessScope::isReordered`. A run that is found may then be unfair.
  bool isReordered = false;
};

/// Finds fair accepting runs in the expanded part of the graph of a `SearchGroup`. Each thread needs its own. Its
/// functions throw `SearchCancelled`.
class RunFinder {
 public:
  /// `environment.cancellation` belongs to the thread.
  RunFinder(CompiledModel& model, const SearchGroup& group, const GraphExplorer& explorer,
            GraphExplorer::Environment environment)
      : model_(&model), group_(&group), explorer_(&explorer), environment_(environment) {}

  /// Returns false if there is no run. Without symmetry, true means that there is one. It uses no other thread.
  [[nodiscard]] bool mayHaveRun(const RunQuery& query);
  /// Returns a run if there is one; an empty one unless `needsLasso`. Throws `ConcretizationFailed`.
  [[nodiscard]] std::optional<Lasso> findRun(const RunQuery& query, bool needsLasso);

 private:
  class Analysis;
  /// A lasso from one of the roots of a graph without symmetry reduction.
  struct LabelLasso {
    std::size_t root = 0;
    std::vector<Id> stem;
    std::vector<Id> cycle;
  };

  [[nodiscard]] FairnessTable& getFairnessTable(const RunQuery& query, bool isQuotient);
  [[nodiscard]] std::vector<ProductNode> getInitialNodes() const;
  [[nodiscard]] std::optional<Lasso> findRunInQuotient(const RunQuery& query, bool needsLasso);
  /// Searches the graph without symmetry reduction from the given states and automaton states, as far as `filter`
  /// passes the representatives.
  [[nodiscard]] std::optional<LabelLasso> searchOrbits(const RunQuery& query, std::span<const State> states,
                                                       std::span<const ProductNode> nodes, const StateFilter& filter);
  /// Returns a run of the full model that has the states of `path` as its representatives, and the same letters.
  [[nodiscard]] Trace concretizePath(const RunQuery& query, const ProductPath& path);

  CompiledModel* model_;
  const SearchGroup* group_;
  const GraphExplorer* explorer_;
  GraphExplorer::Environment environment_;
  /// By whether the graph is a quotient, and by `RunQuery::isReordered`; created on demand.
  std::array<std::array<std::unique_ptr<FairnessTable>, 2>, 2> fairnessTables_;
};

}  // namespace protoreach::temporal
