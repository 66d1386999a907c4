#include <fmt/ranges.h>

#include <cstdio>
#include <exception>
#include <span>
#include <string>

#include "tests/convert/spin.h"
#include "tests/convert/spin_temporal.h"

int main(int argc, char** argv) try {
  using protoreach::differential::findSpinMismatch;
  if (argc < 2) {
    fmt::print(stderr,
               "usage: against_spin SEED...            compare with SPIN on these random specifications\n"
               "       against_spin temporal SEED...   on random temporal properties\n"
               "       against_spin SPEC [OPTION...]   on this specification\n");
    return 2;
  }
  bool allMatch = true;
  const auto printResult = [&](const std::string& input, const std::string& mismatch) {
    allMatch &= mismatch.empty();
    fmt::print("{}: {}\n", input, mismatch.empty() ? "agreed" : mismatch);
    std::fflush(stdout);
  };
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments[0].ends_with(".proto")) {
    printResult(arguments[0], findSpinMismatch(arguments[0], {arguments.begin() + 1, arguments.end()}));
  } else if (arguments[0] == "temporal") {
    std::map<std::string, std::uint64_t> resultCounts;
    for (const std::string& seed : std::span(arguments).subspan(1))
      printResult(seed, protoreach::differential::findSpinTemporalMismatch(std::stoull(seed), resultCounts));
    fmt::print("properties: {}\n", resultCounts);
  } else {
    for (const std::string& seed : arguments) printResult(seed, findSpinMismatch(std::stoull(seed)));
  }
  return allMatch ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
