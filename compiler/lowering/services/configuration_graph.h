#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/diagnostics/compile_error.h"
#include "compiler/lowering/context/service_tables.h"
#include "compiler/typed_ast/model.h"

namespace protoreach::lowering {

/// A nondeterministic service as an explicit automaton: every configuration that some sequence of events reaches. The
/// letters of all events share one numbering, in the order of `alphabets`.
struct ConfigurationGraph {
  struct Edge {
    /// Unused for `tau`.
    Id letter = 0;
    Id transition = 0;
    Id target = 0;
    /// An index into `failures`. If it is set, `target` is unused.
    std::optional<Id> failure;
  };

  struct Configuration {
    Id state = 0;
    bool isInitial = false;
    bool isFinal = false;
    /// Set if the condition of `final when` cannot be evaluated.
    std::optional<Id> finalFailure;
    std::vector<Edge> eventEdges;
    std::vector<Edge> tauEdges;
  };

  /// By event.
  std::map<Id, EventAlphabet> alphabets;
  Id letterCount = 0;
  /// The first one is initial. Those that `tau` edges connect are adjacent, so that a closed set has few chunks.
  std::vector<Configuration> configurations;
  /// For each configuration, equally many values as in `ServiceAutomaton::configurationValues`.
  std::vector<std::int64_t> configurationValues;
  std::vector<Finding> failures;
};

/// Throws a `CompileError` if the graph exceeds a limit.
[[nodiscard]] ConfigurationGraph buildConfigurationGraph(const model::Model& model, Id machine);

/// Returns the error for a service that has more than `limit` of what the plural `noun` names.
[[nodiscard]] CompileError makeServiceSizeError(const model::Machine& service, std::uint64_t limit,
                                                std::string_view noun);

}  // namespace protoreach::lowering
