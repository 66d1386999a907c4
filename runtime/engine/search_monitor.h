#pragma once

#include <cstdint>
#include <functional>

namespace protoreach {

/// Follows the growth of a breadth-first search. It is called on the thread that started the search, and on every rank.
/// It is not called once the search has spilled, because the counts then include duplicates, nor for a search that was
/// converted from another version's checkpoint.
class SearchMonitor {
 public:
  /// Returns the number of states of at most the given depth, which must be no greater than the current one. It is
  /// collective.
  using StateCounter = std::function<std::uint64_t(std::uint64_t)>;

  SearchMonitor() = default;
  SearchMonitor(const SearchMonitor&) = delete;
  SearchMonitor& operator=(const SearchMonitor&) = delete;
  virtual ~SearchMonitor() = default;

  /// Called before the states at `depth` are expanded. If it returns false, the search terminates with
  /// `TerminationReason::StateLimit` and is not saved.
  [[nodiscard]] virtual bool shouldExpandLevel(std::uint64_t depth, const StateCounter& countStates) = 0;
};

}  // namespace protoreach
