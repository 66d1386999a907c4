#pragma once

#include <vector>

#include "runtime/reduction/canonical/canonicalizer.h"

namespace protoreach::temporal {

/// Selects the representatives of a graph.
struct Canonicalization {
  bool usesSymmetry = false;
  bool clearsDeadData = false;
  /// For each of `ModelInfo::symmetricTypes`, how many of its first values no permutation moves.
  std::vector<Id> fixedCounts;

  [[nodiscard]] Canonicalizer createCanonicalizer(CompiledModel& model) const {
    return {model, usesSymmetry, clearsDeadData, fixedCounts};
  }
};

}  // namespace protoreach::temporal
