#include "compiler/cli/specification_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "compiler/diagnostics/spelling.h"
#include "compiler/lowering/lowering.h"
#include "runtime/cli/search_settings.h"

namespace protoreach {

Option makeDefineOption(std::vector<ConstantDefinition>& definitions) {
  return {"-D", "NAME=VALUE", "Override a constant",
          [&definitions](const std::string& text) {
            const std::size_t separatorIndex = text.find('=');
            if (separatorIndex == 0 || separatorIndex == std::string::npos) throw std::invalid_argument("NAME=VALUE");
            const std::string name = text.substr(0, separatorIndex);
            std::erase_if(definitions, [&](const ConstantDefinition& definition) { return definition.name == name; });
            definitions.push_back({.name = name, .value = text.substr(separatorIndex + 1)});
          },
          Option::Occurrence::ZeroOrMore};
}

CheckSet selectChecks(const CheckSelection& selection, const FrontendResult& frontendResult) {
  return selection.selectOrThrow(lowering::describeProperties(*frontendResult.model));
}

Options SpecificationArguments::createOptions() {
  return {{"SPEC", "FILE", "The specification", [this](const std::string& text) { path = text; },
           Option::Occurrence::Required},
          makeDefineOption(definitions),
          {"--configuration", "NAME", "Use the constants of this configuration",
           [this](const std::string& text) { configurationName = text; }},
          makeBoundOption(bound)};
}

void SpecificationArguments::applyTraceDefaults(const SavedTrace& trace) {
  if (!bound) bound = trace.bound;
  for (const ConstantInfo& constant : trace.constants) {
    if (!std::ranges::contains(definitions, constant.name, &ConstantDefinition::name))
      definitions.push_back({constant.name, constant.value});
  }
}

std::vector<Configuration> SpecificationArguments::loadConfigurations() const {
  // The default values of the constants need not be valid, so errors matter only if no configuration is found.
  FrontendResult frontendResult = protoreach::runFrontend(path, definitions);
  std::vector<Configuration> configurations = listConfigurations(frontendResult);
  const std::vector<std::string> names(std::from_range, configurations | std::views::transform(&Configuration::name));
  if (!configurationName.empty())
    std::erase_if(configurations, [&](const Configuration& other) { return other.name != configurationName; });
  if (!configurations.empty()) return configurations;
  if (!frontendResult.model)
    throw DiagnosticError({std::move(frontendResult.sources), std::move(frontendResult.diagnostics)});
  throw DiagnosticError(
      {.diagnostics = {{.code = "usage",
                        .message = fmt::format("`{}` has no configuration{}", path,
                                               configurationName.empty() ? "" : " `" + configurationName + "`"),
                        .help = {names.empty() ? "declare one, as in `configuration Small { N = 2 } expect verified`"
                                               : "it has " + formatQuotedList(names, "and")}}}});
}

FrontendResult SpecificationArguments::loadOrThrow() const {
  std::vector<ConstantDefinition> allDefinitions;
  if (!configurationName.empty()) allDefinitions = loadConfigurations().front().definitions;
  // A later definition of a constant replaces an earlier one.
  allDefinitions.append_range(definitions);
  FrontendResult frontendResult = protoreach::runFrontend(path, allDefinitions);
  if (!frontendResult.model)
    throw DiagnosticError({std::move(frontendResult.sources), std::move(frontendResult.diagnostics)});
  return frontendResult;
}

ModelInfo SpecificationArguments::getModelMetadata(const FrontendResult& frontendResult) const {
  return {.protocol = frontendResult.model->name,
          .sources = frontendResult.sources,
          .warnings = frontendResult.diagnostics,
          .bound = bound.value_or(defaultBound),
          .properties = lowering::describeProperties(*frontendResult.model)};
}

void SpecificationArguments::runWithGrowingQueues(
    const FrontendResult& frontendResult, CheckSet checks,
    const std::function<void(const std::shared_ptr<CompiledModel>&)>& run) const try {
  protoreach::runWithGrowingQueues(frontendResult, bound.value_or(defaultBound), checks, run);
} catch (const CompileError& error) {
  throw DiagnosticError({frontendResult.sources, {error.diagnostic}});
}

VerificationResult SpecificationArguments::verify(const FrontendResult& frontendResult, const SearchOptions& options,
                                                  BoundOptions bounds) const try {
  return protoreach::verify(frontendResult, bound.value_or(defaultBound), options, bounds);
} catch (const CompileError& error) {
  throw DiagnosticError({frontendResult.sources, {error.diagnostic}});
}

}  // namespace protoreach
