#include "tests/differential/extension_comparison.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <stdexcept>

#include "compiler/driver/driver.h"
#include "runtime/report/writers/json.h"
#include "runtime/simulation/lasso_replay.h"
#include "runtime/simulation/trace_checker.h"
#include "tests/differential/cli_runner.h"
#include "tests/differential/trace_validation.h"
#include "tests/support/process.h"

namespace protoreach::differential {
namespace {

class ExtensionComparer {
 public:
  ExtensionComparer(const Sample& sample, Statistics& statistics)
      : sample_(sample),
        expected_(sample.expected),
        statistics_(statistics),
        analysis_(analyzeSpecification(sample.text)),
        system_(*analysis_.model, sample.bound),
        provider_(analysis_, static_cast<std::uint32_t>(sample.bound), CheckSet::all()) {
    static_cast<void>(reference::explore(*analysis_.model, {.bound = sample.bound}, &graph_));
  }

  std::string run() try {
    compareSearches();
    ++statistics_["verdict " + expected_.verdict];
    for (const auto& [kind, count] : expected_.counts) ++statistics_["kind " + kind];
    for (const model::TemporalProperty& property : analysis_.model->temporalProperties)
      ++statistics_[(property.deadline ? "deadline " : "formula ") + expected_.properties.at(property.name)];
    return "";
  } catch (const std::exception& error) {
    return fmt::format("{}: {}", configuration_, error.what());
  }

 private:
  void compareSearches() {
    // The seed modulo 2, 3 or 6 may select the extension.
    const bool checksParallelReduction = sample_.seed / 6 % 2 == 0;
    const unsigned threadCount = 2 + static_cast<unsigned>(sample_.seed / 12 % 3);
    const SearchOptions unreducedOptions{.continuesAfterViolation = true,
                                         .reduction = ReductionPolicy::Never,
                                         .threadCount = checksParallelReduction ? 1 : threadCount};
    const Report unreduced = search(unreducedOptions);
    requireEqual(formatResult(unreduced.result, expected_.hasExactCounts),
                 formatResult(expected_, expected_.hasExactCounts));

    SearchOptions options{.continuesAfterViolation = true, .reduction = ReductionPolicy::Always, .threadCount = 1};
    const Report reduced = search(options);
    requireSameFindings(reduced.result, options.checks);
    if (reduced.result.stateCount < unreduced.result.stateCount) ++statistics_["fewer states with all checks"];
    if (checksParallelReduction) {
      SearchOptions parallelOptions = options;
      parallelOptions.threadCount = threadCount;
      const Report parallel = search(parallelOptions);
      requireEqual(formatResult(parallel.result) + parallel.violations,
                   formatResult(reduced.result) + reduced.violations);
    } else {
      compareFirstViolation(reduced.result);
    }

    if (analysis_.model->temporalProperties.empty()) return;
    // Without the other checks, more steps are invisible.
    options.checks = {Check::Temporal};
    const reference::Result temporalOnly = search(options).result;
    requireSameFindings(temporalOnly, options.checks);
    if (temporalOnly.stateCount < unreduced.result.stateCount) ++statistics_["fewer states with only formulas"];
  }

  void compareFirstViolation(const reference::Result& complete) {
    const reference::Result actual = search({.reduction = ReductionPolicy::Always, .threadCount = 1}).result;
    requireEqual(actual.verdict, complete.verdict);
    for (const auto& [name, result] : actual.properties) {
      if (result != "undecided") requireEqual(name + " " + result, name + " " + complete.properties.at(name));
    }
  }

  /// Also validates the traces.
  Report search(const SearchOptions& options) {
    configuration_ = fmt::format("--bound {} {} --threads {}{}{}", sample_.bound,
                                 options.reduction == ReductionPolicy::Never ? "--no-reduce" : "--reduce always",
                                 options.threadCount, options.continuesAfterViolation ? " --all" : "",
                                 options.checks == CheckSet::all() ? "" : " --only temporal");
    const VerificationResult verification = verify(provider_, options, {.isFixed = true, .effortMultiplier = 0});
    const std::string text =
        Output::capture([&](Output& output) { writeJson(output, buildReport(verification, options.checks)); });
    const auto document = nlohmann::json::parse(text);
    for (std::size_t index = 0; index < document.at("violations").size(); ++index) {
      const nlohmann::json& violation = document["violations"][index];
      if (!violation.contains("trace") || !validatedViolations_.insert(violation.dump()).second) continue;
      std::string fault = findTraceFault(violation, system_, graph_, analysis_.sources);
      if (fault.empty())
        fault = findReplayFault(readTrace(directory_.write("report.json", text), index + 1), violation.at("kind"));
      if (!fault.empty()) throw std::runtime_error(fault + "\n" + violation.dump());
      ++statistics_[violation.at("kind") == "temporal" ? "validated lassos" : "validated traces"];
    }
    return parseReport(document);
  }

  /// Replays `saved` as `protoreach replay` does, which must find a violation of `kind`.
  std::string findReplayFault(const SavedTrace& saved, const std::string& kind) {
    CompiledModel& compiledModel = *provider_.compileInitial();
    const ReplayResult replay = replayTrace(compiledModel, saved);
    if (replay.divergence) return "the trace does not replay: " + replay.divergence->message;
    SearchResult result;
    if (saved.isTemporalViolation) {
      const auto [divergence, unfairness] = replayLasso(compiledModel, replay.trace, saved.cycle, saved.checks, result);
      if (divergence || unfairness)
        return "the lasso does not replay: " + (divergence ? divergence : unfairness)->message;
    } else {
      result = checkTraceEnd(compiledModel, replay.trace, CheckSet::all());
    }
    const auto hasKind = [&](const Violation& violation) { return getName(violation.check) == kind; };
    return std::ranges::any_of(result.violations, hasKind) ? "" : "the replay does not find the violation";
  }

  /// Compares the result of a reduced search. Where the bound cuts the full search, it may decide more.
  void requireSameFindings(const reference::Result& actual, CheckSet checks) const {
    const bool isCut = std::ranges::any_of(expected_.channels, &reference::ChannelResult::cut);
    for (const auto& [name, result] : expected_.properties) {
      const bool isTemporal =
          std::ranges::contains(analysis_.model->temporalProperties, name, &model::TemporalProperty::name);
      if ((isTemporal || checks == CheckSet::all()) && (!isCut || result == "violated"))
        requireEqual(name + " " + actual.properties.at(name), name + " " + result);
    }
    if (checks != CheckSet::all()) return;
    if (isCut) {
      for (const auto& [kind, count] : expected_.counts)
        requireEqual(actual.counts.contains(kind) ? kind : "no " + kind, kind);
      return;
    }
    const auto summarize = [](const reference::Result& result) {
      return fmt::format("{} {}, undecided {}", result.verdict, result.counts | std::views::keys, result.undecided);
    };
    requireEqual(summarize(actual), summarize(expected_));
  }

  static void requireEqual(const std::string& actual, const std::string& expected) {
    if (actual != expected) throw std::runtime_error(fmt::format("returned\n{}\nexpected\n{}", actual, expected));
  }

  const Sample& sample_;
  const reference::Result& expected_;
  Statistics& statistics_;
  FrontendResult analysis_;
  reference::System system_;
  reference::RunGraph graph_;
  /// All searches share its compilations.
  JitModelProvider provider_;
  test::TemporaryDirectory directory_;
  std::set<std::string> validatedViolations_;
  std::string configuration_;
};

}  // namespace

std::string findExtensionMismatch(const Sample& sample, Statistics& statistics) {
  return ExtensionComparer(sample, statistics).run();
}

}  // namespace protoreach::differential
