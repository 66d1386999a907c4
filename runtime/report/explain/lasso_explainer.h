#pragma once

#include <string>
#include <vector>

#include "runtime/engine/violation.h"
#include "runtime/report/decode/decoded_trace.h"
#include "runtime/temporal/concrete_lasso.h"

namespace protoreach {

/// Returns notes on a violated temporal property: the subformulas that fail, the steps that the run never takes, and
/// the fairness that would exclude it. `trace` is the decoded lasso of `violation`.
[[nodiscard]] Diagnostics explainLasso(CompiledModel& model, const Violation& violation, const DecodedTrace& trace);

/// Returns a note that points at the step which `lasso` never takes for `starved`.
[[nodiscard]] Diagnostic describeStarvation(CompiledModel& model, const temporal::ConcreteLasso& lasso,
                                            const temporal::StarvedSubject& starved);

/// Returns a sentence for each kind of fairness that an entity of `modelInfo` has.
[[nodiscard]] std::vector<std::string> describeFairness(const ModelInfo& modelInfo);

}  // namespace protoreach
