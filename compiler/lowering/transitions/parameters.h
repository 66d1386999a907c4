#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "compiler/lowering/expressions/expression_lowering.h"

/// Lowers a clause with many constant choices once, with a parameter that enumerates them.
namespace protoreach::lowering {

/// `transition` consumes no message.
[[nodiscard]] bool shouldUseParameter(const ExpressionLowering& start, const model::Transition& transition);

/// Like the callback of `forEachChoice`. A transition must have one label, which is the last one added.
using ChoiceLowering = std::function<std::optional<ir::Transition>(ExpressionLowering&, const std::string&)>;

/// Calls `lowerChoice` once, with `binders` bound to functions of the parameter, and adds a label for each choice.
[[nodiscard]] std::optional<ir::Transition> lowerWithParameter(const ExpressionLowering& start,
                                                               std::span<const model::Binder> binders,
                                                               const ChoiceLowering& lowerChoice);

}  // namespace protoreach::lowering
