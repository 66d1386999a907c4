#pragma once

#include <compare>
#include <set>
#include <span>
#include <vector>

#include "runtime/graph/batch_walker.h"
#include "runtime/reduction/canonical/canonicalizer.h"
#include "runtime/reduction/stubborn_sets.h"

namespace protoreach {

/// Solves the ignoring problem: on each cycle of key transitions, the minimal state is expanded fully. It finds those
/// states by following key transitions, so it needs neither a search stack nor the visited set.
class CycleProviso {
 public:
  CycleProviso(CompiledModel& model, CheckSet checks, Reductions reductions);

  /// Replaces some of `sets`, which were just selected for the states of `batch`, by full sets.
  void enforce(const Batch& batch, std::span<StubbornSet> sets);

 private:
  /// The same in every compilation of a specification. A receive-only step decreases it.
  struct OrderKey {
    std::uint64_t messageCount = 0;
    std::uint64_t hash = 0;

    auto operator<=>(const OrderKey&) const = default;
  };
  struct Walk {
    /// The index of its start state in the batch passed to `enforce`.
    std::size_t startRow = 0;
    OrderKey startKey;
    /// Its states after the start, if the batch is narrow.
    std::vector<State> path;
  };
  enum class WalkStatus : std::uint8_t { Undecided, StartIsNotMinimal, StartNeedsFullSet };

  [[nodiscard]] static OrderKey getOrderKey(const Batch& batch, std::size_t row);
  void startWalks(const Batch& batch, std::span<const StubbornSet> sets);
  /// Classifies the current state of `walk`, which has taken `length` steps and has the stubborn set `set`.
  [[nodiscard]] WalkStatus classifyWalk(std::size_t walk, std::uint32_t length, const StubbornSet& set,
                                        const Batch& startBatch);
  /// Whether the current state of `walk` equals the state at its `startRow` in `columns`.
  [[nodiscard]] bool isInState(std::size_t walk, const std::uint64_t* columns) const;

  BatchWalker walker_;
  StubbornSetSelector selector_;
  Canonicalizer canonicalizer_;
  std::vector<Walk> walks_;
  /// States from which an earlier walk went on to a lesser or a fully expanded state. Their own walks would too, so in
  /// a narrow graph this saves a quadratic number of steps and changes no result.
  std::set<State> nonMinimalStates_;
  /// For Brent's cycle detection: an earlier state of each walk, in columns, by `Walk::startRow`.
  std::vector<std::uint64_t> brentAnchors_;
};

}  // namespace protoreach
