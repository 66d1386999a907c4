#include "compiler/ir/printer.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tests/ir/lowered_source.h"

namespace protoreach::ir {
namespace {

std::string readGoldenFile(const std::string& name) {
  std::ifstream file(std::filesystem::path(PROTOREACH_GOLDEN_DIRECTORY) / name);
  return {std::istreambuf_iterator<char>(file), {}};
}

class GoldenIr : public testing::TestWithParam<std::string> {};

// To accept a change, run `protoreach build NAME.proto --emit ir -o NAME.ir` in tests/ir/golden and review the diff.
TEST_P(GoldenIr, MatchesThePrintedModule) {
  const LoweredSource source(readGoldenFile(GetParam() + ".proto"));
  EXPECT_EQ(printModule(source.module), readGoldenFile(GetParam() + ".ir"));
}

INSTANTIATE_TEST_SUITE_P(Printer, GoldenIr, testing::Values("counter", "late_timeout", "loop", "ping", "service"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace protoreach::ir
