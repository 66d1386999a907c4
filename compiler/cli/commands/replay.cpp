#include "compiler/cli/commands.h"
#include "compiler/cli/specification_arguments.h"
#include "runtime/cli/report_writer.h"
#include "runtime/cli/search_settings.h"
#include "runtime/cli/value_parsers.h"
#include "runtime/simulation/lasso_replay.h"
#include "runtime/simulation/trace_checker.h"
#include "runtime/unbounded/unboundedness_witness.h"

namespace protoreach {
namespace {

struct ReplayArguments {
  SpecificationArguments specification;
  std::string tracePath;
  std::optional<std::size_t> violationNumber;
  CheckSelection checks;
  ReportWriter reportWriter;
};

/// Records an unboundedness witness in `result` if `cycle` can still repeat indefinitely after `trace`.
void restoreUnboundednessWitness(VerificationResult& result, const Trace& trace, const std::vector<SavedStep>& cycle) {
  const Trace cycleTrace = replayTrace(*result.model, trace.states.back(), cycle).trace;
  if (trace.endsWithAbort() || cycleTrace.states.size() <= cycle.size()) return;
  result.boundedness = {.isRequired = true,
                        .channels = std::vector<ChannelBounds>(result.model->getModelInfo().channels.size())};
  recordWitnessIfPumpable(result.model, trace, cycleTrace, result.boundedness.channels);
}

/// Writes nothing until it has expanded every state that it needs, so that it can be repeated with larger queues.
ExitStatus replayAndReport(ReplayArguments& arguments, const SavedTrace& savedTrace,
                           const std::shared_ptr<CompiledModel>& model, CheckSet checks) {
  const Sources& sources = model->getModelInfo().sources;
  const ReplayResult replay = replayTrace(*model, savedTrace);
  if (replay.divergence) {
    arguments.reportWriter.printTrace(*model, replay.trace);
    throw DiagnosticError({sources, {*replay.divergence}});
  }
  VerificationResult result{model, checkTrace(*model, replay.trace)};
  restoreCycle(*model, savedTrace.cycle, result.search.violations);
  if (savedTrace.isUnboundednessWitness) restoreUnboundednessWitness(result, replay.trace, savedTrace.cycle);
  const auto [divergence, unfairness] = savedTrace.isTemporalViolation
                                            ? replayLasso(*model, replay.trace, savedTrace.cycle, checks, result.search)
                                            : LassoReplayResult();
  if (divergence) throw DiagnosticError({sources, {*divergence}});
  Report report = buildReport(result, checks, Method::Replay);
  if (unfairness) report.searchWarnings.push_back(*unfairness);
  if (report.isSuccessfulReplay()) arguments.reportWriter.printTrace(*model, replay.trace);
  return arguments.reportWriter.renderAndWriteReport(report);
}

ExitStatus runReplay(ReplayArguments& arguments) {
  arguments.reportWriter.protectPath(arguments.tracePath, "the trace");
  const SavedTrace savedTrace = readTrace(arguments.tracePath, arguments.violationNumber);
  arguments.specification.applyTraceDefaults(savedTrace);
  if (savedTrace.isUnboundednessWitness)
    arguments.specification.bound = std::max(arguments.specification.bound.value_or(0), proofBound);
  const FrontendResult frontendResult = arguments.specification.loadOrThrow();
  arguments.reportWriter.prepareOutputs(frontendResult.sources, frontendResult.diagnostics);
  arguments.checks.setDefault(savedTrace.checks, savedTrace.skippedProperties);
  const CheckSet checks = selectChecks(arguments.checks, frontendResult);
  ExitStatus status = ExitStatus::Success;
  arguments.specification.runWithGrowingQueues(frontendResult, checks, [&](const auto& model) {
    status = replayAndReport(arguments, savedTrace, model, checks);
  });
  return status;
}

}  // namespace

Command createReplayCommand() {
  const auto arguments = std::make_shared<ReplayArguments>();
  const Options options{
      {"TRACE", "FILE", "What `check --json` printed, or `simulate` saved",
       [arguments](const std::string& path) { arguments->tracePath = path; }, Option::Occurrence::Required},
      {"--violation", "N", "Replay the trace of the Nth violation (default: the first)",
       [arguments](const std::string& text) { arguments->violationNumber = parseCount(text, 1, 1'000'000'000); }},
  };
  return {.name = "replay",
          .summary = "Replay a saved trace, also after an edit",
          .details = R"(The trace's own -D values, bound and checks apply, unless they are given here.

Exit status:
  0  the trace applies, and reaches no violation
  1  it reaches a violation, in any of its states or steps
  2  it no longer applies, or something else is wrong

Example:
  protoreach check examples/collision.proto --json > trace.json
  protoreach replay examples/collision.proto trace.json)",
          .options = arguments->specification.createOptions() + options + arguments->checks.createOptions() +
                     arguments->reportWriter.createOptions(),
          .run = [arguments] { return runReplay(*arguments); }};
}

}  // namespace protoreach
