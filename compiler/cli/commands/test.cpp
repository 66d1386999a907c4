#include <algorithm>
#include <ranges>

#include "compiler/cli/commands.h"
#include "compiler/cli/specification_arguments.h"
#include "runtime/cli/search_settings.h"
#include "runtime/report/output.h"
#include "runtime/report/properties.h"
#include "runtime/report/report.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

struct TestArguments {
  SpecificationArguments specification;
  SearchOptions searchOptions;
};

struct ConfigurationResult {
  Verdict verdict = Verdict::Incomplete;
  std::string verdictName;
  /// The violated checks, then the violated properties.
  std::vector<std::string> violations;
};

ConfigurationResult verifyConfiguration(const SpecificationArguments& specification,
                                        const FrontendResult& frontendResult, const SearchOptions& options) {
  const VerificationResult verification =
      specification.verify(frontendResult, options, {.isFixed = specification.bound.has_value()});
  const Report report = buildReport(verification, options.checks, Method::Search, TraceDecoding::Disabled);
  ConfigurationResult result{.verdict = report.verdict, .verdictName = std::string(report.getVerdictName())};
  for (const auto& [check, count] : verification.search.violationCounts) result.violations.emplace_back(getName(check));
  const std::vector<PropertyResult> propertyResults = computePropertyResults(report);
  for (const auto& [property, propertyResult] : std::views::zip(report.modelInfo->properties, propertyResults)) {
    if (propertyResult == PropertyResult::Violated) result.violations.push_back(property.name);
  }
  return result;
}

bool hasExpectedViolation(const Configuration& configuration, const ConfigurationResult& result) {
  return configuration.expectedViolation.empty() ||
         std::ranges::contains(result.violations, configuration.expectedViolation);
}

/// Checks `configuration`, and prints one line for it.
ExitStatus testConfiguration(TestArguments arguments, const Configuration& configuration, Output& output) {
  arguments.specification.configurationName = configuration.name;
  const FrontendResult frontendResult = arguments.specification.loadOrThrow();
  ConfigurationResult result = verifyConfiguration(arguments.specification, frontendResult, arguments.searchOptions);
  if (result.verdict == Verdict::Violated && !hasExpectedViolation(configuration, result)) {
    // The search has stopped at another violation.
    arguments.searchOptions.continuesAfterViolation = true;
    result = verifyConfiguration(arguments.specification, frontendResult, arguments.searchOptions);
  }
  const auto& deadline = arguments.searchOptions.limits.deadline;
  const bool hasTimedOut = result.verdict == Verdict::Incomplete && deadline && Deadline::clock::now() >= *deadline;
  const bool passes = result.verdictName == configuration.expectedVerdict &&
                      hasExpectedViolation(configuration, result) && !hasTimedOut;
  output.print("{} {}: {}", passes ? "pass" : "FAIL", configuration.name, result.verdictName);
  if (!result.violations.empty()) output.print(" ({})", joinStrings(result.violations));
  if (hasTimedOut) {
    output.write(" (timeout)");
  } else if (!passes) {
    output.print(", expected {}", configuration.expectedVerdict);
    if (!configuration.expectedViolation.empty()) output.print(" ({})", configuration.expectedViolation);
  }
  output.write("\n");
  output.flush();
  if (passes) return ExitStatus::Success;
  return result.verdict == Verdict::Incomplete ? ExitStatus::Incomplete : ExitStatus::Violated;
}

ExitStatus runTest(const TestArguments& arguments) {
  Output output = Output::getStandardOutput();
  ExitStatus status = ExitStatus::Success;
  for (const Configuration& configuration : arguments.specification.loadConfigurations()) {
    const ExitStatus configurationStatus = testConfiguration(arguments, configuration, output);
    if (configurationStatus != ExitStatus::Success && status != ExitStatus::Violated) status = configurationStatus;
  }
  return status;
}

}  // namespace

Command createTestCommand() {
  const auto arguments = std::make_shared<TestArguments>();
  return {.name = "test",
          .summary = "Check each configuration, and compare its verdict with the expected one",
          .details = R"(Exit status:
  0  every configuration has its expected result
  1  a configuration has another result
  2  the specification or the command line is wrong
  3  the only unexpected results are incomplete searches

For the report of one configuration, run `protoreach check SPEC --configuration NAME`.)",
          .options = arguments->specification.createOptions() +
                     Options{makeTimeOption(arguments->searchOptions.limits.deadline)},
          .run = [arguments] { return runTest(*arguments); }};
}

}  // namespace protoreach
