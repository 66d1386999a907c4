#include "tests/differential/expectation.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "compiler/frontend/frontend.h"

namespace protoreach::differential {

std::vector<Expectation> parseExpectations(const std::filesystem::path& file) {
  constexpr std::string_view prefix = "// expect:";
  std::vector<Expectation> expectations;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(prefix)) continue;
    const auto json = nlohmann::json::parse(line.substr(prefix.size()));
    Expectation expected{.name = file.stem().string() + "_" + std::to_string(expectations.size() + 1),
                         .file = file,
                         .arguments = json.value("args", std::vector<std::string>{}),
                         .verdict = json.at("verdict")};
    std::ranges::replace(expected.name, '-', '_');
    if (json.contains("states")) json["states"].get_to(expected.stateCount.emplace());
    if (json.contains("counts")) json["counts"].get_to(expected.counts.emplace());
    if (json.contains("kinds")) json["kinds"].get_to(expected.kinds.emplace());
    if (json.contains("broken")) json["broken"].get_to(expected.brokenProperties);
    if (json.contains("undecided")) json["undecided"].get_to(expected.undecided);
    if (json.contains("line")) json["line"].get_to(expected.line.emplace());
    expectations.push_back(std::move(expected));
  }
  if (expectations.empty()) throw std::runtime_error(file.string() + " has no `// expect:` line");
  return expectations;
}

std::vector<Expectation> loadAllExpectations() {
  std::set<std::filesystem::path> files;
  for (const char* directory :
       {PROTOREACH_SOURCE "/tests/cases", PROTOREACH_SOURCE "/tests/protocols", PROTOREACH_SOURCE "/tests/stdlib"}) {
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
      if (entry.path().extension() == ".proto") files.insert(entry.path());
    }
  }
  std::vector<Expectation> all;
  for (const auto& file : files) std::ranges::move(parseExpectations(file), std::back_inserter(all));
  return all;
}

Report runReference(const Expectation& expectation) {
  std::vector<ConstantDefinition> definitions;
  reference::Limits limits;
  for (std::size_t i = 0; i < expectation.arguments.size(); i += 2) {
    const std::string& option = expectation.arguments[i];
    const std::string& value = expectation.arguments.at(i + 1);
    if (option == "-D") {
      definitions.push_back({value.substr(0, value.find('=')), value.substr(value.find('=') + 1)});
    } else if (option == "--bound") {
      limits.bound = std::stoull(value);
    } else if (option == "--skip" && value == "unspecified-reception") {
      limits.checksReceptions = false;
    } else {
      throw std::runtime_error("the reference interpreter has no option " + option);
    }
  }
  const FrontendResult analysis = runFrontend(expectation.file, definitions);
  if (analysis.model) return {.result = reference::explore(*analysis.model, limits).value()};
  Report report{.result = {.verdict = "error"}};
  for (const Diagnostic& diagnostic : analysis.diagnostics) {
    if (diagnostic.severity != Severity::Error || !diagnostic.primary) continue;
    const Span span = diagnostic.primary->span;
    report.errorLines.push_back(analysis.sources[span.file].getPosition(span.begin).line);
  }
  return report;
}

}  // namespace protoreach::differential
