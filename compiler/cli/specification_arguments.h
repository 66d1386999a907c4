#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/driver.h"
#include "compiler/frontend/configurations.h"
#include "runtime/cli/check_selection.h"
#include "runtime/cli/command.h"
#include "runtime/simulation/saved_trace.h"

namespace protoreach {

[[nodiscard]] Option makeDefineOption(std::vector<ConstantDefinition>& definitions);

/// Resolves `selection` against the properties of a specification without errors. Throws `std::invalid_argument`.
[[nodiscard]] CheckSet selectChecks(const CheckSelection& selection, const FrontendResult& frontendResult);

/// The arguments `SPEC`, `-D`, `--configuration` and `--bound`. The methods throw `DiagnosticError` if the
/// specification has errors.
struct SpecificationArguments {
  std::string path;
  std::vector<ConstantDefinition> definitions;
  /// Empty without `--configuration`. `definitions` override its values.
  std::string configurationName;
  std::optional<std::uint32_t> bound;

  [[nodiscard]] Options createOptions();
  /// Uses the constants and the bound of `trace` that the command line does not set.
  void applyTraceDefaults(const SavedTrace& trace);
  /// Returns the configuration `configurationName`, or all of them if that is empty. There is at least one.
  [[nodiscard]] std::vector<Configuration> loadConfigurations() const;
  [[nodiscard]] FrontendResult loadOrThrow() const;
  /// Returns the fields that are known before lowering: the protocol name, sources, warnings, bound and properties.
  [[nodiscard]] ModelInfo getModelMetadata(const FrontendResult& frontendResult) const;
  /// See `protoreach::runWithGrowingQueues`.
  void runWithGrowingQueues(const FrontendResult& frontendResult, CheckSet checks,
                            const std::function<void(const std::shared_ptr<CompiledModel>&)>& run) const;
  [[nodiscard]] VerificationResult verify(const FrontendResult& frontendResult, const SearchOptions& options,
                                          BoundOptions bounds) const;
};

}  // namespace protoreach
