#pragma once

#include <cstdint>

namespace protoreach {

/// The instruction set that generated code and the state store are specialised for. `Avx2` and `Avx512` denote the
/// microarchitecture levels x86-64-v3 and x86-64-v4.
enum class SimdLevel : std::uint8_t { None, Avx2, Avx512 };

struct CodegenConfig {
  enum class Optimization : std::uint8_t { Adaptive, Never, Eager };

  SimdLevel simdLevel = SimdLevel::None;
  Optimization optimization = Optimization::Adaptive;
  /// Forces the use of a `GuardCircuit` for batches of any size, if the model has one.
  bool circuit = false;
  /// Compiles loops and computed indexes as such, however small they are.
  bool prefersLoops = false;
};

/// Returns the highest SIMD level of this CPU with adaptive optimisation, unless the environment variable
/// `PROTOREACH_CODE` forces a variant: `quick`, `scalar`, `avx2` or `avx512`, or one of the first three with the suffix
/// `-circuit`, or `loops`. Throws `std::invalid_argument` if the variant is unknown or the CPU does not support it.
[[nodiscard]] CodegenConfig getCodegenConfig();

}  // namespace protoreach
