#pragma once

#include <cstddef>
#include <vector>

namespace protoreach::reference {

/// The successors of each node.
using AdjacencyLists = std::vector<std::vector<std::size_t>>;
using Scc = std::vector<std::size_t>;

/// Returns the strongly connected components of `graph`, including those without an edge.
[[nodiscard]] std::vector<Scc> findSccs(const AdjacencyLists& graph);

}  // namespace protoreach::reference
