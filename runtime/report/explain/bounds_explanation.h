#pragma once

#include <string>
#include <vector>

#include "runtime/report/summary.h"

/// Report text about unbounded queues, and about proofs for every queue bound.
namespace protoreach {

/// Decodes `witness`. The primary diagnostic points at the send that makes the queue grow.
[[nodiscard]] Counterexample explainUnboundedness(const UnboundednessWitness& witness, Severity severity);
/// As `explainUnboundedness`, without a trace. It points at the channel, and runs no generated code.
[[nodiscard]] Counterexample describeUnboundedness(const UnboundednessWitness& witness, Severity severity);

/// Lists the checks that are proved for every bound, with the method, and those checked only up to the bound.
[[nodiscard]] std::vector<SummaryRow> buildProofRows(const Report& report);

/// Returns the name of `method` in JSON reports.
[[nodiscard]] std::string_view getName(Proof::Method method);

}  // namespace protoreach
