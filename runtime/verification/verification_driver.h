#pragma once

#include <cstdint>
#include <optional>

#include "runtime/engine/engine.h"
#include "runtime/verification/model_provider.h"
#include "runtime/verification/verdict.h"

namespace protoreach {

struct BoundOptions {
  /// Whether the user has set the bound, which is then not raised.
  bool isFixed = false;
  /// Multiplies the work budget for proofs and higher bounds. With 0, there are none.
  std::uint32_t effortMultiplier = 1;
  /// Whether an unbounded channel is a violation.
  bool requiresBoundedChannels = false;
};

/// If the default bound is certain to cut a search that exceeds its budget, the bounds from 1 to this are searched
/// instead.
inline constexpr std::uint32_t maxLoweredBound = 4;

/// Searches with reductions and breadth first, and recompiles whenever a queue needs more slots. Where the bound cuts
/// the search, it tries to prove the checks for every bound, to decide which channels are bounded, and to raise the
/// bound. `ReductionPolicy::Never` also turns those three off.
[[nodiscard]] VerificationResult verify(ModelProvider& provider, const SearchOptions& options,
                                        BoundOptions boundOptions);

/// Returns the bound to try after that of `modelInfo`, if compiling for it is cheap enough.
[[nodiscard]] std::optional<std::uint32_t> getNextBound(const ModelInfo& modelInfo, std::uint32_t effortMultiplier);

}  // namespace protoreach
