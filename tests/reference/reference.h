#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/typed_ast/model.h"

/// A simple, slow interpreter of the typed AST: the test oracle for the compiled search. It follows the language
/// reference directly, and must share no code with the back end.
namespace protoreach::reference {

struct RunGraph;

struct ChannelResult {
  std::string from;
  std::string to;
  std::uint64_t peak = 0;
  bool cut = false;

  auto operator<=>(const ChannelResult&) const = default;
};

/// The expected report of `check --all --no-reduce`. Violation kinds have their command-line names.
struct Result {
  std::string verdict;
  std::uint64_t stateCount = 0;
  std::map<std::string, std::uint64_t> counts;
  /// The kinds that are violated only in bottom SCCs that contain a `cut` step, or only once such steps are removed.
  std::set<std::string> undecided;
  /// The result of each property by name: `holds`, `violated` or `undecided`.
  std::map<std::string, std::string> properties;
  /// The length of the shortest trace, for each kind but `reachable` and `temporal`.
  std::map<std::string, std::uint64_t> minTraceLengths;
  /// Sorted.
  std::vector<ChannelResult> channels;

  /// False with a nondeterministic service, for which the language leaves the number of states open.
  bool hasExactCounts = true;

  bool operator==(const Result&) const = default;
};

struct Limits {
  std::uint64_t bound = 8;
  std::uint64_t maxStateCount = std::numeric_limits<std::uint64_t>::max();
  /// False for `--skip unspecified-reception`.
  bool checksReceptions = true;
};

/// Explores all states of `model`. Returns no value if there are more than `limits.maxStateCount`. Throws
/// `std::overflow_error` if a number exceeds 64 bits. If `runGraph` is not null, it receives the state graph, which
/// refers to `model`.
[[nodiscard]] std::optional<Result> explore(const model::Model& model, const Limits& limits = {},
                                            RunGraph* runGraph = nullptr);

}  // namespace protoreach::reference
