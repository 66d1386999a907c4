#include <fmt/ranges.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/differential/cli_runner.h"
#include "tests/differential/extension_comparison.h"
#include "tests/differential/extension_sample.h"
#include "tests/support/process.h"

namespace protoreach::differential {
namespace {

std::vector<std::string> splitNames(const std::string& text) {
  if (text == "all") return getExtensionNames();
  std::vector<std::string> names(1);
  for (const char character : text) {
    if (character == ',') {
      names.emplace_back();
    } else {
      names.back() += character;
    }
  }
  return names;
}

bool compareExtensionSeeds(const std::vector<std::string>& names, std::uint64_t first, std::uint64_t last) {
  Statistics statistics;
  std::uint64_t failureCount = 0;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    std::string mismatch;
    try {
      mismatch = findExtensionMismatch(generateExtensionSample(seed, names), statistics);
    } catch (const std::runtime_error& error) {
      // The front end has rejected the generated specification.
      mismatch = error.what();
    }
    if (mismatch.empty()) continue;
    ++failureCount;
    fmt::print("seed {}: {}\n", seed, mismatch);
    std::fflush(stdout);
  }
  for (const auto& [name, count] : statistics) fmt::print("{:7} {}\n", count, name);
  fmt::print("{} of the seeds {} to {} have a mismatch\n", failureCount, first, last);
  return failureCount == 0;
}

int runFuzzer(const std::vector<std::string>& arguments) {
  if (arguments.size() == 3)
    return compareExtensionSeeds(splitNames(arguments[0]), std::stoull(arguments[1]), std::stoull(arguments[2])) ? 0
                                                                                                                 : 1;
  if (arguments.size() == 2 && arguments[0].ends_with(".proto")) {
    Statistics statistics;
    const std::string mismatch =
        findExtensionMismatch(makeSample(test::readContent(arguments[0]), std::stoull(arguments[1])), statistics);
    fmt::print("{}\n", mismatch.empty() ? "no mismatch" : mismatch);
    return mismatch.empty() ? 0 : 1;
  }
  if (arguments.size() == 2) {
    const Sample sample = generateExtensionSample(std::stoull(arguments[1]), splitNames(arguments[0]));
    fmt::print("/* --bound {}\n{}*/\n{}", sample.bound, formatResult(sample.expected), sample.text);
    return 0;
  }
  fmt::print(stderr,
             "usage: extension_fuzzer NAMES FIRST LAST   compare with the reference interpreter on these seeds\n"
             "       extension_fuzzer NAMES SEED         print the seed's specification and the expected result\n"
             "       extension_fuzzer FILE BOUND         compare on a .proto file\n"
             "NAMES is `all`, or a comma-separated subset of {}\n",
             fmt::join(getExtensionNames(), ","));
  return 2;
}

}  // namespace
}  // namespace protoreach::differential

int main(int argc, char** argv) try {
  return protoreach::differential::runFuzzer({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
