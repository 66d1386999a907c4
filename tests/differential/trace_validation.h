#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "runtime/source/source.h"
#include "tests/reference/run_graph.h"

namespace protoreach::differential {

/// Checks one violation of a JSON report against the reference interpreter's `graph`. Its trace and cycle must be a
/// path, and the lasso of a temporal property must be a fair run that violates it. Returns a description of the fault;
/// empty if there is none.
[[nodiscard]] std::string findTraceFault(const nlohmann::json& violation, const reference::System& system,
                                         const reference::RunGraph& graph, const Sources& sources);

}  // namespace protoreach::differential
