#include "tests/convert/spin.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <stdexcept>

#include "tests/differential/cli_runner.h"
#include "tests/differential/sample.h"
#include "tests/support/process.h"

namespace protoreach::differential {
namespace {

/// Returns the `-DVECTORSZ` flag from the header comment of `model`, or pan's default.
std::string getVectorSizeFlag(const std::string& model) {
  const std::size_t start = model.find("-DVECTORSZ=");
  return start == std::string::npos ? "-DVECTORSZ=1024" : model.substr(start, model.find(' ', start) - start);
}

std::string summarize(std::uint64_t states, std::set<std::string> kinds) {
  // After a failing step, `check` leaves `reachable` properties undecided.
  if (kinds.contains("assertion") || kinds.contains("service") || kinds.contains("runtime-error"))
    kinds.erase("reachable");
  return fmt::format("{} states, {{{}}}", states, fmt::join(kinds, ", "));
}

std::string summarizePan(const std::string& output) {
  std::uint64_t states = 0;
  std::set<std::string> kinds;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    // The model has one state before the initial one.
    if (line.contains("states, stored")) states = std::stoull(line) - 1;
    if (!line.starts_with("pan:") && !line.starts_with("error:")) continue;
    const std::size_t end = line.find("_violation");
    if (end != std::string::npos) {
      const std::size_t start = line.rfind('(', end) + 1;
      line = line.substr(start, end - start);
      std::ranges::replace(line, '_', '-');
      kinds.insert(line);
    } else if (line.contains("cut_by_bound")) {
      kinds.insert("bound");
    } else if (!line.contains("elapsed time") && !line.contains("rate ")) {
      kinds.insert(line);
    }
  }
  return summarize(states, kinds);
}

std::string summarizeCheck(const reference::Result& result) {
  std::set<std::string> kinds;
  for (const auto& [kind, count] : result.counts) kinds.insert(kind);
  if (std::ranges::any_of(result.channels, &reference::ChannelResult::cut)) kinds.insert("bound");
  return summarize(result.stateCount, kinds);
}

}  // namespace

std::string runAndGetOutput(const std::vector<std::string>& command) {
  test::ProcessResult process = test::runProgram(command);
  if (process.status == 0) return std::move(process.out);
  throw std::runtime_error(fmt::format("{} failed:\n{}{}", fmt::join(command, " "), process.out, process.err));
}

std::string findSpinMismatch(const std::string& specification, const std::vector<std::string>& options) {
  const auto withOptions = [&](std::vector<std::string> words) {
    words.insert(words.end(), options.begin(), options.end());
    return words;
  };
  const test::TemporaryDirectory directory;
  const std::string model =
      runAndGetOutput(withOptions({PROTOREACH_PROGRAM, "export", specification, "--format", "promela"}));
  directory.write("model.pml", model);
  // -o2 keeps variables that are never read, so that the states can be counted.
  runAndGetOutput({"env", "-C", directory.path(), "spin", "-o2", "-DBOUND", "-a", "model.pml"});
  runAndGetOutput(
      {"env", "-C", directory.path(), "cc", "-O0", "-w", "-DSAFETY", getVectorSizeFlag(model), "-o", "pan", "pan.c"});
  const std::string spinSummary =
      summarizePan(runAndGetOutput({"env", "-C", directory.path(), "./pan", "-n", "-c0", "-w18", "-m200000"}));
  const std::string protoreachSummary =
      summarizeCheck(runCheck(specification, withOptions({"--all", "--no-reduce", "--only", "safety"})).result);
  return protoreachSummary == spinSummary ? ""
                                          : fmt::format("protoreach: {}\nSPIN: {}", protoreachSummary, spinSummary);
}

std::string findSpinMismatch(std::uint64_t seed) {
  const Sample sample = generateSample(seed);
  const test::TemporaryDirectory directory;
  return findSpinMismatch(directory.write("random.proto", sample.text), {"--bound", std::to_string(sample.bound)});
}

}  // namespace protoreach::differential
