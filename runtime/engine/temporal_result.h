#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/program/model_info.h"

namespace protoreach {

enum class CaseResult : std::uint8_t {
  /// A limit, the bound, a `cut` or an atom that cannot be evaluated left it open, or the check ended before its turn.
  Undecided,
  Holds,
  Violated,
  /// The selected checks do not include its property.
  Skipped,
};

/// The result of the check of temporal properties, besides its violations.
struct TemporalResult {
  /// For each of `TemporalInfo::cases`; empty if the model has none or `Check::Temporal` is not selected.
  std::vector<CaseResult> caseResults;
  /// For each of `TemporalInfo::antecedents`, whether it is true somewhere. False is conclusive only if all cases of
  /// its property hold.
  std::vector<bool> antecedentHit;
  /// Whether the bound or an overflow cut a step.
  bool isTruncated = false;
  /// Of the largest graph that the check built.
  std::uint64_t stateCount = 0;
  std::uint64_t transitionCount = 0;
  Reductions reductions;
  /// Sentences for the report: each reduction that was disabled and why, and what ran in the memory of one process.
  std::vector<std::string> notes;
  double seconds = 0;

  [[nodiscard]] bool isProved() const {
    return std::ranges::all_of(
        caseResults, [](CaseResult result) { return result == CaseResult::Holds || result == CaseResult::Skipped; });
  }
};

}  // namespace protoreach
