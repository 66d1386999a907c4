#include <iostream>
#include <limits>

#include "compiler/cli/commands.h"
#include "compiler/cli/specification_arguments.h"
#include "runtime/cli/search_settings.h"
#include "runtime/cli/supervision/supervised_run.h"
#include "runtime/cli/value_parsers.h"
#include "runtime/program/time_reduced_model.h"
#include "runtime/simulation/random_walk_engine.h"
#include "runtime/simulation/simulator.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

constexpr std::uint64_t maxOptionValue = std::numeric_limits<std::uint64_t>::max();

struct SimulateArguments {
  SpecificationArguments specification;
  CheckSelection checks;
  std::optional<std::string> startTracePath;
  bool isRandom = false;
  RandomWalkOptions walkOptions;
  std::optional<std::uint64_t> walkCount;
  ResourceLimits limits;
  ReportWriter reportWriter;
  /// The name of the last given option that requires `--random`.
  std::string lastRandomOnlyOption;
};

[[noreturn]] void runRandomWalks(SimulateArguments& arguments) {
  if (arguments.startTracePath) throw std::invalid_argument("`--from` cannot be combined with `--random`");
  // `reachable` and the liveness checks need more than one run.
  const CheckSet supportedChecks = CheckSet::safety() - CheckSet{Check::Reachable};
  arguments.walkOptions.walkCount =
      arguments.walkCount.value_or(arguments.limits.deadline ? maxOptionValue : arguments.walkOptions.walkCount);
  const SpecificationArguments& specification = arguments.specification;
  SearchOptions options{.checks = arguments.checks.select() & supportedChecks, .limits = arguments.limits};
  SupervisedRun run(arguments.reportWriter, specification.path, options, Method::RandomWalks);
  std::optional<FrontendResult> frontendResult;
  run.runAndExit([&] {
    run.setSpecification(specification.getModelMetadata(frontendResult.emplace(specification.loadOrThrow())));
    options.checks = selectChecks(arguments.checks, *frontendResult) & supportedChecks;
    const SearchOptions supervisedOptions = run.beginSearch(options);
    VerificationResult result;
    specification.runWithGrowingQueues(*frontendResult, options.checks, [&](const auto& model) {
      // A walk would otherwise spend its steps on single ticks. Scaling preserves every safety violation.
      TimeReducedModel scaledModel(*model, TimeReduction::Scale);
      result = {model, RandomWalkEngine(arguments.walkOptions).search(scaledModel, supervisedOptions)};
    });
    return result;
  });
}

ExitStatus runInteractiveSession(SimulateArguments& arguments) {
  if (!arguments.lastRandomOnlyOption.empty())
    throw std::invalid_argument("`" + arguments.lastRandomOnlyOption + "` needs `--random`");
  const SavedTrace savedTrace = arguments.startTracePath ? readTrace(*arguments.startTracePath, {}) : SavedTrace();
  arguments.specification.applyTraceDefaults(savedTrace);
  arguments.checks.setDefault(savedTrace.checks, savedTrace.skippedProperties);
  const FrontendResult frontendResult = arguments.specification.loadOrThrow();
  arguments.reportWriter.prepareOutputs(frontendResult.sources, frontendResult.diagnostics);
  Output output = Output::getStandardOutput();
  SimulatorSession session;
  bool isViolated = false;
  arguments.specification.runWithGrowingQueues(
      frontendResult, selectChecks(arguments.checks, frontendResult), [&](const auto& model) {
        ReplayResult start = replayTrace(*model, savedTrace);
        if (start.divergence) throw DiagnosticError({frontendResult.sources, {*start.divergence}});
        isViolated = simulate(*model, std::move(start.trace), arguments.walkOptions.seed, std::cin, output, session);
      });
  return isViolated ? ExitStatus::Violated : ExitStatus::Success;
}

Options createRandomWalkOptions(SimulateArguments& arguments) {
  Options options =
      Options{{"--walks", "N",
               fmt::format("Take N walks (default {}; with --time, as many as fit)",
                           formatNumber(arguments.walkOptions.walkCount)),
               [&](const std::string& text) { arguments.walkCount = parseCount(text, 1, maxOptionValue); }},
              {"--depth", "N",
               fmt::format("End a walk after N steps (default {})", formatNumber(arguments.walkOptions.maxWalkLength)),
               [&](const std::string& text) {
                 arguments.walkOptions.maxWalkLength = static_cast<std::uint32_t>(parseCount(text, 1, 1'000'000));
               }},
              makeTimeOption(arguments.limits.deadline)} +
      arguments.reportWriter.createOptions();
  for (Option& option : options) {
    option.onValue = [&arguments, name = option.names, onValue = option.onValue](const std::string& text) {
      arguments.lastRandomOnlyOption = name;
      onValue(text);
    };
  }
  return options;
}

}  // namespace

Command createSimulateCommand() {
  const auto arguments = std::make_shared<SimulateArguments>();
  const Options options{
      {"--from", "TRACE", "Start where a saved trace ends",
       [arguments](const std::string& path) { arguments->startTracePath = path; }},
      {"--seed", "N", "The seed of the random choices (default 1)",
       [arguments](const std::string& text) { arguments->walkOptions.seed = parseCount(text, 0, maxOptionValue); }},
      makeFlag("--random", "Take many random walks under the safety checks. The options below require it",
               arguments->isRandom),
  };
  return {.name = "simulate",
          .summary = "Step through a run by hand, or take random walks",
          .details = R"(By hand, each line of input is a step's number, or `random`, `tick`, `undo`,
`chart`, `save FILE` or `quit`. The exit status is 1 if the run ends in a violation.
Random walks that find nothing prove nothing: they are `incomplete`, status 3.

Examples:
  protoreach simulate examples/collision.proto
  protoreach simulate large.proto --random --seed 7 --time 60)",
          .options = arguments->specification.createOptions() + arguments->checks.createOptions() + options +
                     createRandomWalkOptions(*arguments),
          .run = [arguments] {
            if (arguments->isRandom) runRandomWalks(*arguments);
            return runInteractiveSession(*arguments);
          }};
}

}  // namespace protoreach
