#pragma once

#include <functional>
#include <vector>

#include "compiler/ir/expression/expression_pool.h"

namespace protoreach::lowering {

/// Maps an index to an expression. The result must be unused wherever the index is out of range.
using ColumnReader = std::function<ir::Value(ir::Value)>;

/// Returns a reader for the non-empty `column`. If its values differ only in their constants and state variables, the
/// size of each read is independent of their number; otherwise a read selects among all of them.
[[nodiscard]] ColumnReader makeColumnReader(ir::ExpressionPool& pool, std::vector<ir::Value> column);

}  // namespace protoreach::lowering
