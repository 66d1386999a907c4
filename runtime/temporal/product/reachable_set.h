#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/temporal/product/bit_array.h"
#include "runtime/temporal/product/product_graph.h"

namespace protoreach::temporal {

/// The reachable nodes of a product, and possibly others that lie on no cycle and do not accept staying.
struct ReachableSet {
  /// Indexed by `ProductGraph::getNumber`.
  BitArray nodes;
  /// For each automaton state, whether some node has it.
  std::vector<std::uint8_t> hasAutomatonState;
  /// By `CutMode`: whether `ProductGraph::acceptsStaying` holds for some node.
  std::array<bool, 2> acceptsStaying{};
};

/// `roots` has a node for each root of the state graph, which must be expanded. Throws `SearchCancelled`.
[[nodiscard]] ReachableSet computeReachableSet(ProductGraph& product, std::span<const ProductNode> roots,
                                               CancellationToken& cancellation);

}  // namespace protoreach::temporal
