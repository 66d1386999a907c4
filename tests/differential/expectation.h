#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/differential/cli_runner.h"

namespace protoreach::differential {

/// One `// expect:` line of a specification.
struct Expectation {
  /// A valid GoogleTest name.
  std::string name;
  std::string file;
  std::vector<std::string> arguments;
  std::string verdict;
  std::optional<std::uint64_t> stateCount;
  std::optional<std::map<std::string, std::uint64_t>> counts;
  /// The keys of `counts`.
  std::optional<std::set<std::string>> kinds;
  std::set<std::string> undecided;
  /// The names of violated temporal properties.
  std::set<std::string> brokenProperties;
  /// The line of the expected compile error.
  std::optional<std::uint32_t> line;
};

/// Returns the expectations in `file`. Throws `std::runtime_error` if it has none.
[[nodiscard]] std::vector<Expectation> parseExpectations(const std::filesystem::path& file);

/// Returns the expectations of all files in tests/cases, tests/protocols and tests/stdlib.
[[nodiscard]] std::vector<Expectation> loadAllExpectations();

/// Runs the reference interpreter on the file and arguments of `expectation`.
[[nodiscard]] Report runReference(const Expectation& expectation);

}  // namespace protoreach::differential
