#pragma once

#include <optional>
#include <span>

#include "runtime/engine/violation.h"
#include "runtime/support/cancellation.h"
#include "runtime/temporal/step_inspector.h"

namespace protoreach::temporal {

/// A run of the unreduced model: `stem`, and then `cycle` for ever. With an empty cycle, it stays in its last state.
struct Lasso {
  Trace stem;
  Trace cycle;
};

/// Extends `stem` by the steps `stemLabels`, and then by `cycleLabels` until a state repeats, which dead data may
/// delay. Throws `SearchCancelled`.
[[nodiscard]] Lasso replayLasso(CompiledModel& model, Trace stem, std::span<const Id> stemLabels,
                                std::span<const Id> cycleLabels, CancellationToken& cancellation);

/// Returns the violation of the case `cause.caseIndex`, still without a trace.
[[nodiscard]] Violation makeTemporalViolation(const ModelInfo& modelInfo, TemporalViolation cause);

/// Returns the prefix of `lasso` up to a state of its cycle in which a regular step runs `cut`, and that step.
[[nodiscard]] Trace findTraceToCut(CompiledModel& model, const Lasso& lasso);

}  // namespace protoreach::temporal
