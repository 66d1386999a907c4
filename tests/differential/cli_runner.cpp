#include "tests/differential/cli_runner.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <stdexcept>

#include "tests/support/process.h"

namespace protoreach::differential {

Report parseReport(const nlohmann::json& json) {
  const auto getArray = [&](const char* key) { return json.value(key, nlohmann::json::array()); };
  Report report{.violations = getArray("violations").dump(1)};
  reference::Result& result = report.result;
  result.verdict = json.at("verdict");
  result.stateCount = json.value("states", result.stateCount);
  result.counts = json.value("counts", result.counts);
  result.undecided = json.value("undecided", result.undecided);
  for (const auto& property : getArray("properties")) result.properties[property.at("name")] = property.at("result");
  for (const auto& violation : getArray("violations")) {
    if (violation.at("kind") == "reachable" || violation.at("kind") == "temporal") continue;
    std::uint64_t length = 0;
    for (const auto& step : violation.at("trace")) length += step.value("ticks", 1U);
    std::uint64_t& minLength = result.minTraceLengths.try_emplace(violation.at("kind"), length).first->second;
    minLength = std::min(minLength, length);
  }
  for (const auto& channel : getArray("channels")) {
    result.channels.push_back({channel.at("from"), channel.at("to"), channel.value("peak", 0U), channel.at("cut")});
  }
  std::ranges::sort(result.channels);
  for (const auto& diagnostic : getArray("diagnostics")) {
    if (diagnostic.at("severity") == "error") report.errorLines.push_back(diagnostic.value("line", 0U));
  }
  return report;
}

Report runCheck(const std::string& specification, const std::vector<std::string>& options, const std::string& code) {
  static const std::map<std::string, int> statuses{{"verified", 0}, {"violated", 1}, {"error", 2}, {"incomplete", 3}};
  std::vector<std::string> command{PROTOREACH_PROGRAM, "check", specification, "--json"};
  command.insert(command.end(), options.begin(), options.end());
  std::vector<std::string> environment;
  if (!code.empty()) environment.push_back("PROTOREACH_CODE=" + code);
  const test::ProcessResult process = test::runProgram(command, environment);
  if (nlohmann::json::accept(process.out)) {
    Report report = parseReport(nlohmann::json::parse(process.out));
    if (statuses.at(report.result.verdict) == process.status) return report;
  }
  throw std::runtime_error(fmt::format("{} {} exited with status {}:\n{}{}", fmt::join(environment, " "),
                                       fmt::join(command, " "), process.status, process.out, process.err));
}

const std::vector<std::string>& getCodeVariants() {
  static const std::vector<std::string> variants = [] {
    std::vector<std::string> usable{"quick", "quick-circuit", "scalar", "scalar-circuit", "loops"};
    for (const char* code : {"avx2", "avx2-circuit", "avx512"}) {
      if (runCheck(PROTOREACH_SOURCE "/examples/collision.proto", {}, code).result.verdict != "error") {
        usable.emplace_back(code);
      }
    }
    return usable;
  }();
  return variants;
}

bool isCompatibleVerdict(const std::string& verdict, const std::string& full) {
  // If the queue bound cut the full search, a proof or a violation at a higher bound may decide the verdict.
  return verdict == full || (full == "incomplete" && verdict != "error");
}

std::string formatResult(const reference::Result& result, bool hasCounts) {
  std::string text =
      fmt::format("verdict {}\nundecided {}\nproperties {}\n", result.verdict, result.undecided, result.properties);
  text += hasCounts ? fmt::format("states {}\ncounts {}\nshortest {}\n", result.stateCount, result.counts,
                                  result.minTraceLengths)
                    : fmt::format("kinds {}\n", result.counts | std::views::keys);
  for (const reference::ChannelResult& channel : result.channels) {
    text += fmt::format("{} -> {}: peak {}{}\n", channel.from, channel.to, channel.peak, channel.cut ? ", cut" : "");
  }
  return text;
}

}  // namespace protoreach::differential
