#include "runtime/support/codegen_config.h"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace protoreach {
namespace {

SimdLevel detectSimdLevel() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4")) return SimdLevel::Avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return SimdLevel::Avx2;
#endif
  return SimdLevel::None;
}

}  // namespace

CodegenConfig getCodegenConfig() {
  using enum CodegenConfig::Optimization;
  const SimdLevel maxSimdLevel = detectSimdLevel();
  const char* variable = std::getenv("PROTOREACH_CODE");
  const std::string_view forced = variable != nullptr ? variable : "";
  if (forced.empty()) return {maxSimdLevel, Adaptive};
  if (forced == "loops") return {.simdLevel = maxSimdLevel, .prefersLoops = true};
  if (forced == "quick") return {SimdLevel::None, Never};
  if (forced == "quick-circuit") return {SimdLevel::None, Never, true};
  if (forced == "scalar") return {SimdLevel::None, Eager};
  if (forced == "avx2" && maxSimdLevel >= SimdLevel::Avx2) return {SimdLevel::Avx2, Eager};
  if (forced == "scalar-circuit") return {SimdLevel::None, Eager, true};
  if (forced == "avx2-circuit" && maxSimdLevel >= SimdLevel::Avx2) return {SimdLevel::Avx2, Eager, true};
  if (forced == "avx512" && maxSimdLevel >= SimdLevel::Avx512) return {SimdLevel::Avx512, Eager};
  throw std::invalid_argument(fmt::format("PROTOREACH_CODE={} names no code that this processor runs", forced));
}

}  // namespace protoreach
