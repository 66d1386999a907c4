#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <string>

#include "tests/reduction_soundness/comparison.h"

int main(int argc, char** argv) try {
  using namespace protoreach::reduction_soundness;
  if (argc != 3) {
    fmt::print(
        stderr,
        "usage: compare_reductions FIRST LAST   compare reduced and full searches on these seeds and then on the "
        "directed cases, up to the first that fails\n");
    return 2;
  }
  std::uint64_t partialOrderCount = 0;
  std::uint64_t symmetryCount = 0;
  std::uint64_t deadDataCount = 0;
  std::uint64_t deferredLossCount = 0;
  std::uint64_t traceCount = 0;
  const std::uint64_t lastSeed = std::stoull(argv[2]);
  for (std::uint64_t seed = std::stoull(argv[1]); seed <= lastSeed; ++seed) {
    const Comparison comparison = compareOnRandom(seed);
    if (!comparison.difference.empty()) {
      fmt::print("// seed {}, --bound {}, {}\n{}", seed, comparison.bound, comparison.difference,
                 comparison.specification);
      return 1;
    }
    partialOrderCount += comparison.effectiveReductions.partialOrder ? 1 : 0;
    symmetryCount += comparison.effectiveReductions.symmetry ? 1 : 0;
    deadDataCount += comparison.effectiveReductions.deadData ? 1 : 0;
    deferredLossCount += comparison.effectiveReductions.deferredLoss ? 1 : 0;
    traceCount += comparison.traceCount;
    if (seed % 1000 != 999 && seed != lastSeed) continue;
    fmt::print(
        "// up to seed {}: fewer states by partial order in {}, by symmetry in {}, by dead data in {}, "
        "by deferred loss in {}; {} traces\n",
        seed, partialOrderCount, symmetryCount, deadDataCount, deferredLossCount, traceCount);
    std::fflush(stdout);
  }
  for (const auto& file : listDirectedCases()) {
    const std::string difference = compareOnFile(file).difference;
    if (difference.empty()) continue;
    fmt::print("// case {}, {}\n", file.stem().string(), difference);
    return 1;
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
