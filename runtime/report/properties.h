#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/report/report.h"

/// The result of each declared property, and the assumptions behind a verdict.
namespace protoreach {

enum class PropertyResult : std::uint8_t { Holds, Violated, Undecided };

[[nodiscard]] std::string_view getName(PropertyResult result);

/// Returns one result for each of `ModelInfo::properties`. `Holds` requires a proof for every bound.
[[nodiscard]] std::vector<PropertyResult> computePropertyResults(const Report& report);

/// Returns the properties of `modelInfo` that `checks` skips although it has their kind.
[[nodiscard]] std::vector<std::string> getSkippedPropertyNames(const ModelInfo& modelInfo, CheckSet checks);

/// Returns the checks that fail in a boundary trap and are not violated elsewhere.
[[nodiscard]] CheckSet getUndecidedChecks(const Report& report);

/// A part of the semantics that limits what the verdict implies about a real system.
struct Assumption {
  /// A stable identifier in kebab case.
  std::string_view kind;
  std::string message;
};

[[nodiscard]] std::vector<Assumption> collectAssumptions(const Report& report);

}  // namespace protoreach
