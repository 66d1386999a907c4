#include "runtime/cli/search_settings.h"

#include <cstdio>
#include <limits>

#include "runtime/cli/value_parsers.h"
#include "runtime/report/properties.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

constexpr std::uint64_t maxThreadCount = 1024;
constexpr std::uint64_t maxEffortMultiplier = 1'000'000;

/// A full disk is not an error, since the search may fit in memory.
void requireWritableDirectory(const std::string& directory) try {
  static_cast<void>(File::createTemporaryIn(directory));
} catch (const std::system_error& error) {
  if (!isDiskFull(error)) throw;
}

void printSearchWarning(std::string_view message) { std::fputs(fmt::format("warning: {}\n", message).c_str(), stderr); }

}  // namespace

Option makeBoundOption(std::optional<std::uint32_t>& bound) {
  return {"--bound", "N",
          "Cut the search where a queue without a capacity would exceed N entries (default 8, which check and "
          "verifiers raise while that is cheap)",
          [&bound](const std::string& text) {
            bound = static_cast<std::uint32_t>(parseCount(text, 0, std::numeric_limits<std::int32_t>::max()));
          }};
}

Option makeTimeOption(std::optional<Deadline>& deadline) {
  return {"--time", "SECONDS", "Stop after this many seconds",
          [&deadline](const std::string& text) { deadline = makeDeadline(parseSeconds(text)); }};
}

Options SearchSettings::createOptions() {
  return Options{makeFlag("--all", "Continue after a violation, and explore every reachable state",
                          searchOptions_.continuesAfterViolation)} +
         checkSelection_.createOptions() +
         Options{
             {"--no-reduce", "", "Explore exactly the states that the language defines",
              [this](const std::string&) { searchOptions_.reduction = ReductionPolicy::Never; }},
             {"--reduce", "always", "Reduce even a small search, and even where that gains little",
              [this](const std::string& text) {
                static_cast<void>(parseChoice(text, {"always"}));
                searchOptions_.reduction = ReductionPolicy::Always;
              }},
             {"--effort", "N",
              "Spend N times the usual work on proofs for every bound and on raising the bound (default 1; 0 for none)",
              [this](const std::string& text) {
                boundOptions_.effortMultiplier = static_cast<std::uint32_t>(parseCount(text, 0, maxEffortMultiplier));
              }},
             makeFlag("--require-bounded", "Report an unbounded channel as a violation",
                      boundOptions_.requiresBoundedChannels),
             {"--threads", "N", "Search on N threads (default: every core that the process may use)",
              [this](const std::string& text) {
                searchOptions_.threadCount = static_cast<unsigned>(parseCount(text, 1, maxThreadCount));
              }},
             {"--memory", "SIZE", "Stop at this memory limit, such as 512M or 4G (default: what the process may use)",
              [this](const std::string& text) { searchOptions_.limits.maxMemoryBytes = parseSize(text); }},
             makeTimeOption(searchOptions_.limits.deadline),
             {"--checkpoint", "PATH",
              "Save the search to PATH periodically and when it stops, and resume it from there",
              [this](const std::string& text) { checkpointPath_ = parsePath(text); }},
             {"--checkpoint-every", "SECONDS",
              fmt::format("Save a checkpoint at this interval (default {})", SearchOptions().checkpointIntervalSeconds),
              [this](const std::string& text) { checkpointIntervalSeconds_ = parseSeconds(text); }},
             {"--disk", "DIRECTORY", "When memory runs out, spill the states to a file in DIRECTORY",
              [this](const std::string& text) { searchOptions_.spillDirectory = parsePath(text); }},
         };
}

SearchOptions SearchSettings::getSearchOptions(Cluster* cluster) const {
  SearchOptions options = searchOptions_;
  options.checks = checkSelection_.select();
  options.cluster = cluster;
  return options;
}

CheckpointIdentity SearchSettings::getCheckpointIdentity(const ModelInfo& specification, CheckSet checks) const {
  constexpr std::array reductions{"never", "by default", "always"};
  std::string checkList = checks == CheckSet::all() ? "all" : fmt::format("[{}]", joinStrings(getNames(checks)));
  for (const std::string& name : getSkippedPropertyNames(specification, checks)) checkList += " without " + name;
  return {{"checks", checkList},
          {"--all", searchOptions_.continuesAfterViolation ? "on" : "off"},
          {"--effort", std::to_string(boundOptions_.effortMultiplier)},
          {"--require-bounded", boundOptions_.requiresBoundedChannels ? "on" : "off"},
          {"reductions", reductions.at(static_cast<std::size_t>(searchOptions_.reduction))}};
}

SearchOptions SearchSettings::prepareSearch(const ModelInfo& specification, CheckpointIdentity checkpointIdentity,
                                            Cluster* cluster) try {
  if (checkpointIntervalSeconds_ && !checkpointPath_)
    throw std::invalid_argument("`--checkpoint-every` needs `--checkpoint`");
  SearchOptions options = getSearchOptions(cluster);
  options.checks = checkSelection_.selectOrThrow(specification.properties);
  // An invalid `--disk` directory is reported even if the search never spills.
  if (options.spillDirectory && Communicator(cluster).rank() == 0) requireWritableDirectory(*options.spillDirectory);
  options.onWarning = printSearchWarning;
  if (!checkpointPath_) return options;
  checkpointIdentity.merge(getCheckpointIdentity(specification, options.checks));
  options.checkpoint =
      &checkpoint_.emplace(*checkpointPath_, std::move(checkpointIdentity), cluster, specification.sources);
  options.checkpointIntervalSeconds = checkpointIntervalSeconds_.value_or(options.checkpointIntervalSeconds);
  return options;
} catch (const UnusableCheckpoint& error) {
  throw DiagnosticError(
      {.diagnostics = {{.code = "unusable-checkpoint",
                        .message = error.what(),
                        .help = {"nothing in it was changed; to start a new search, remove it or name another"}}}});
}

}  // namespace protoreach
