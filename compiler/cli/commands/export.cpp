#include "compiler/backend/promela/promela.h"
#include "compiler/cli/commands.h"
#include "compiler/cli/specification_arguments.h"
#include "compiler/diagnostics/compile_error.h"
#include "runtime/cli/search_settings.h"

namespace protoreach {
namespace {

Diagnostics diagnoseOmittedProperties(const model::Model& model) {
  Diagnostics warnings;
  for (const model::TemporalProperty& property : model.temporalProperties) {
    warnings.push_back({.severity = Severity::Warning,
                        .code = "cannot-export",
                        .message = "the Promela model omits the temporal property `" + property.name + "`",
                        .primary = SpanLabel{property.span, "SPIN will not check this"}});
  }
  return warnings;
}

ExitStatus runExport(const SpecificationArguments& specification) {
  const FrontendResult frontendResult = specification.loadOrThrow();
  try {
    Output output = Output::getStandardOutput();
    output.write(
        backend::exportPromela(frontendResult.model.value(), frontendResult.sources,
                               chooseExportOptions(frontendResult, specification.bound.value_or(defaultBound))));
    output.flush();
    printDiagnostics(diagnoseOmittedProperties(*frontendResult.model), frontendResult.sources);
  } catch (const CompileError& error) {
    throw DiagnosticError({frontendResult.sources, {error.diagnostic}});
  }
  return ExitStatus::Success;
}

}  // namespace

Command createExportCommand() {
  const auto specification = std::make_shared<SpecificationArguments>();
  const Option format{"--format", "NAME", "The notation: promela, which is the default", [](const std::string& name) {
                        if (name != "promela") throw std::invalid_argument("promela");
                      }};
  return {.name = "export",
          .summary = "Write a Promela model on which SPIN reaches the same safety verdict",
          .details = "The model goes to standard output. Its first lines say how to run SPIN on it.",
          .options = specification->createOptions() + Options{format},
          .run = [specification] { return runExport(*specification); }};
}

}  // namespace protoreach
