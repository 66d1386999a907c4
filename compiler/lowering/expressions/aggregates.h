#pragma once

#include "compiler/lowering/expressions/expression_lowering.h"

/// Lowers the expressions that fold a domain, a set or the queues into one value.
namespace protoreach::lowering {

[[nodiscard]] Value evaluateSum(ExpressionLowering& state, const model::Expr& expr);
[[nodiscard]] SymbolicBitSet evaluateSetImage(ExpressionLowering& state, const model::Expr& expr);
/// Lowers `Least` and `Greatest`.
[[nodiscard]] Value evaluateExtremum(ExpressionLowering& state, const model::Expr& expr);
/// Lowers a `QueuedMessage` that has a condition on the fields.
[[nodiscard]] Value countMatchingMessages(ExpressionLowering& state, const model::Expr& expr);

}  // namespace protoreach::lowering
