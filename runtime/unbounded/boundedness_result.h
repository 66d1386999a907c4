#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/engine/search_result.h"
#include "runtime/program/compiled_model.h"

namespace protoreach {

/// The kind of violation that an unbounded channel is under `--require-bounded`.
inline constexpr std::string_view unboundedChannelKind = "unbounded-channel";

/// The bound of the compilation on which proofs run. Growth that shows only in longer queues is not found.
inline constexpr std::uint32_t proofBound = 8;

/// Why a check holds for every bound. docs/internals/unbounded-queues.md has the arguments.
struct Proof {
  enum class Method : std::uint8_t {
    Search,         ///< a search completed without meeting the bound
    ReducedSearch,  ///< a search with partial-order reduction did
    Kmc,  ///< k-multiparty compatibility: every run can be reordered to need at most `size` entries in a queue
    ViewAbstraction,  ///< the check holds for all queues whose subsequences of `size` entries can occur
    Witness,          ///< a run reaches each `reachable` condition
    Vacuous,          ///< the specification has nothing that could violate the check
  };

  Method method = Method::Search;
  std::uint32_t size = 0;
};

/// A lasso: after `trace`, `cycle` can repeat for ever, and leaves more entries in `queue` each time.
struct UnboundednessWitness {
  /// The model that the states and labels of `trace` and `cycle` belong to.
  std::shared_ptr<CompiledModel> model;
  Id queue = 0;
  Trace trace;
  Trace cycle;
};

/// What is known of the queue lengths of one `ChannelInfo`, whatever the bound.
struct ChannelBounds {
  /// Some reachable state has this many entries in one of the queues.
  std::uint64_t lowerBound = 0;
  std::optional<std::uint64_t> upperBound;
  std::optional<UnboundednessWitness> witness;
};

/// What is known about queues of any length, beyond what the reported search shows by itself.
struct BoundednessResult {
  /// Whether an unbounded channel is a violation.
  bool isRequired = false;
  std::map<Check, Proof> proofs;
  /// Empty if no proof was tried.
  std::vector<ChannelBounds> channels;
  /// Whether every channel is known to be bounded, given that all checks are proved.
  bool areAllChannelsBounded = false;
  /// The bound of the first search, if the reported search has a higher one.
  std::optional<std::uint32_t> initialBound;
  /// If proofs made a search needless, the result counts the states with at most this many entries in each queue.
  std::optional<std::uint32_t> boundedGraphLimit;
  /// Whether a higher effort might decide more.
  bool isBudgetExhausted = false;
  /// The user's limit that terminated the proofs or the auxiliary searches, if one did.
  std::optional<TerminationReason> stopReason;

  [[nodiscard]] bool hasUnboundedChannel() const {
    return std::ranges::any_of(channels, [](const ChannelBounds& channel) { return channel.witness.has_value(); });
  }
};

/// Returns `checks` and the kinds of a failing step, which is always reported.
[[nodiscard]] inline std::vector<Check> getChecksToProve(CheckSet checks) {
  for (const Check check : {Check::Assertion, Check::Service, Check::RuntimeError}) checks.set(check);
  return checks.toList();
}

/// Returns the checks that `result` proves by itself for every bound: after a complete search without a violation,
/// those that no boundary trap leaves undecided.
[[nodiscard]] inline std::map<Check, Proof> getSearchProofs(const SearchResult& result, CheckSet checks) {
  if (!result.isComplete || !result.violations.empty()) return {};
  std::map<Check, Proof> proofs;
  for (const Check check : getChecksToProve(checks)) {
    if (std::ranges::contains(result.undecided, check, &Violation::check)) continue;
    if (check == Check::Temporal) {
      if (result.temporal.isProved())
        proofs[check] = {result.temporal.reductions.partialOrder ? Proof::Method::ReducedSearch
                                                                 : Proof::Method::Search};
      continue;
    }
    proofs[check] = {result.reductions.partialOrder ? Proof::Method::ReducedSearch : Proof::Method::Search};
  }
  return proofs;
}

}  // namespace protoreach
