#include "compiler/lsp/background/search_job.h"

#include <unistd.h>

#include "compiler/driver/driver.h"
#include "compiler/lsp/lsp.h"
#include "runtime/report/summary.h"
#include "runtime/report/text_utils.h"

namespace protoreach::lsp {
namespace {

/// A longer trace is truncated to its last steps.
constexpr std::size_t maxShownStepCount = 100;

SearchDiagnostic createSearchDiagnostic(const Diagnostic& diagnostic) {
  return {diagnostic.code, {diagnostic.primary->span, diagnostic.message}, diagnostic.related};
}

void appendTraceSteps(const ModelInfo& modelInfo, const DecodedTrace& decodedTrace, std::vector<SpanLabel>& related) {
  const auto appendSteps = [&](std::size_t begin, std::size_t end, const char* prefix) {
    for (std::size_t stepIndex = end - std::min(end - begin, maxShownStepCount); stepIndex < end; ++stepIndex) {
      const DecodedStep& decodedStep = decodedTrace.steps[stepIndex];
      related.push_back(
          {modelInfo.labels[decodedStep.label].span, fmt::format("{} {} of {}: {}", prefix, stepIndex - begin + 1,
                                                                 end - begin, formatStep(modelInfo, decodedStep))});
    }
  };
  appendSteps(0, decodedTrace.cycleStart, "step");
  appendSteps(decodedTrace.cycleStart, decodedTrace.steps.size(), "cycle step");
}

/// Locates a failing step at the failure, unless that is in a library, and a violating state at the transition into it.
/// An undecided check and a temporal property keep their own locations.
SearchDiagnostic createSearchDiagnostic(const ModelInfo& modelInfo, const Counterexample& counterexample) {
  SearchDiagnostic diagnostic = createSearchDiagnostic(counterexample.primaryDiagnostic);
  if (!counterexample.decodedTrace) return diagnostic;
  const DecodedTrace& decodedTrace = *counterexample.decodedTrace;
  const bool isViolation = counterexample.primaryDiagnostic.severity == Severity::Error;
  if (isViolation && diagnostic.code != getName(Check::Temporal) && decodedTrace.cycleStart > 0 &&
      (!decodedTrace.steps[decodedTrace.cycleStart - 1].abortFinding || diagnostic.primary.span.file != 0)) {
    diagnostic.related.insert(diagnostic.related.begin(),
                              {diagnostic.primary.span, fmt::format("the {} is detected here", diagnostic.code)});
    diagnostic.primary.span = modelInfo.labels[decodedTrace.steps[decodedTrace.cycleStart - 1].label].span;
    diagnostic.primary.text +=
        fmt::format("\nthis is the last of {} in the trace", formatCount(decodedTrace.cycleStart, "step"));
  }
  appendTraceSteps(modelInfo, decodedTrace, diagnostic.related);
  for (const Diagnostic& reason : counterexample.explanationNotes) {
    if (reason.primary) diagnostic.related.push_back({reason.primary->span, reason.message});
    for (const std::string& help : reason.help) diagnostic.primary.text += "\nhelp: " + help;
  }
  return diagnostic;
}

std::string formatSummary(const Report& report) {
  std::vector<std::string> parts{
      fmt::format("{} ({})", formatVerdict(report), formatCount(report.result->stateCount, "state"))};
  const TerminationReason reason = report.result->terminationReason;
  if (reason == TerminationReason::Time || reason == TerminationReason::Memory) {
    parts.push_back(fmt::format("the live search reached its {} limit, which does not apply to `protoreach check`",
                                reason == TerminationReason::Time ? "time" : "memory"));
  } else {
    parts.insert(parts.end(), report.limitMessages.begin(), report.limitMessages.end());
  }
  if (!report.cutSpans.empty()) parts.emplace_back("nothing is known of the runs beyond a `cut`");
  return joinStrings(parts, "; ");
}

SearchOutcome runSearch(const FrontendResult& analysis, const SearchOptions& options) try {
  const VerificationResult verification = verify(analysis, defaultBound, options);
  const Report report = buildReport(*verification.model, verification.search, options.checks);
  SearchOutcome outcome{.verdict = std::string(report.getVerdictName()), .summary = formatSummary(report)};
  for (const auto& item : report.counterexamples)
    outcome.violations.push_back(createSearchDiagnostic(*report.modelInfo, item));
  for (const auto& item : report.undecided)
    outcome.undecided.push_back(createSearchDiagnostic(*report.modelInfo, item));
  for (const auto& item : report.searchWarnings) outcome.warnings.push_back(createSearchDiagnostic(item));
  return outcome;
} catch (const CompileError& error) {
  return {.verdict = "incomplete", .summary = fmt::format("nothing was searched: {}", error.what())};
}

void writeOutcome(const SearchOutcome& outcome) {
  Output output = Output::getStandardOutput();
  output.write(serializeJson(outcome) + "\n");
  output.flush();
}

}  // namespace

void runSearchJob() {
  std::string input;
  while (readChunk(STDIN_FILENO, input)) {
  }
  const auto job = Json::parse(input).get<SearchJob>();
  const FrontendResult analysis =
      runFrontend(job.path, {}, [&](const std::string& path) { return job.texts.at(path); });
  if (!analysis.model) throw std::invalid_argument("the specification has errors");
  // The search uses one thread, so that the editor stays responsive.
  SearchOptions options{.threadCount = 1,
                        .limits = {.deadline = makeDeadline(job.seconds), .maxMemoryBytes = job.maxMemoryBytes}};
  const SearchOutcome firstOutcome = runSearch(analysis, options);
  writeOutcome(firstOutcome);

  // The first violation is published immediately. A second search uses the remaining time to find the other violations
  // and the coverage warnings.
  options.continuesAfterViolation = true;
  if (firstOutcome.violations.empty() || Clock::now() >= *options.limits.deadline) return;
  const SearchOutcome fullOutcome = runSearch(analysis, options);
  if (fullOutcome.violations.size() >= firstOutcome.violations.size()) writeOutcome(fullOutcome);
}

}  // namespace protoreach::lsp
