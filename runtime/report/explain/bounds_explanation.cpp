#include "runtime/report/explain/bounds_explanation.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/report/properties.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

std::string formatEntryCount(std::uint64_t count) { return count == 1 ? "1 entry" : formatNumber(count) + " entries"; }

std::string formatProofReason(Proof proof) {
  switch (proof.method) {
    case Proof::Method::Search: return "a search never met the bound";
    case Proof::Method::ReducedSearch: return "a search with partial-order reduction never met the bound";
    case Proof::Method::Kmc:
      return fmt::format("by {}-multiparty compatibility, every run can be reordered to need at most {} in a queue",
                         proof.size, formatEntryCount(proof.size));
    case Proof::Method::ViewAbstraction:
      return fmt::format("by abstracting queues to their subsequences of {}", formatEntryCount(proof.size));
    case Proof::Method::Witness: return "a run meets each condition";
    default: return "the specification has nothing of the kind";
  }
}

}  // namespace

Counterexample describeUnboundedness(const UnboundednessWitness& witness, Severity severity) {
  const ModelInfo& modelInfo = witness.model->getModelInfo();
  const auto hasQueue = [&](const ChannelInfo& channel) {
    return std::ranges::contains(channel.queues, witness.queue);
  };
  return {.model = witness.model.get(),
          .primaryDiagnostic = {
              .severity = severity,
              .code = std::string(unboundedChannelKind),
              .message = fmt::format("the queue {} grows without limit", formatQueueName(modelInfo, witness.queue)),
              .primary = SpanLabel{std::ranges::find_if(modelInfo.channels, hasQueue)->span},
              .help = {"if it should not, let the sender wait for an answer, or give the channel a `capacity`"}}};
}

Counterexample explainUnboundedness(const UnboundednessWitness& witness, Severity severity) {
  const ModelInfo& modelInfo = witness.model->getModelInfo();
  StateInspector inspector(*witness.model);
  DecodedTrace trace = decodeTrace(modelInfo, inspector, witness.trace, witness.cycle);
  const Event* growingSend = nullptr;
  for (std::size_t stepIndex = trace.cycleStart; stepIndex < trace.steps.size(); ++stepIndex) {
    for (const Event& event : trace.steps[stepIndex].events) {
      if (event.kind != EventKind::Send || event.queue != witness.queue) continue;
      growingSend = &event;
      trace.growingSendStep = stepIndex;
    }
  }
  const BitField length = modelInfo.queues[witness.queue].length;
  const std::uint64_t growthPerCycle = length.extract(witness.cycle.states.back()[length.word]) -
                                       length.extract(witness.cycle.states.front()[length.word]);
  Counterexample counterexample = describeUnboundedness(witness, severity);
  counterexample.primaryDiagnostic.primary =
      SpanLabel{*growingSend->span, fmt::format("sent in step {}; each round leaves {} more in the queue",
                                                *trace.growingSendStep + 1, formatEntryCount(growthPerCycle))};
  counterexample.trace = &witness.trace;
  counterexample.cycle = &witness.cycle;
  counterexample.decodedTrace = std::move(trace);
  return counterexample;
}

std::vector<SummaryRow> buildProofRows(const Report& report) {
  if (!report.counterexamples.empty() || report.bounds->channels.empty()) return {};
  std::vector<std::pair<std::string, std::vector<std::string>>> checksByReason;
  std::vector<std::string> unprovedChecks;
  for (const Check check : getChecksToProve(report.checks)) {
    if (!report.checks.has(check) || getUndecidedChecks(report).has(check)) continue;
    const auto proof = report.proofs.find(check);
    if (proof == report.proofs.end()) {
      unprovedChecks.emplace_back(getName(check));
      continue;
    }
    const std::string reason = formatProofReason(proof->second);
    auto group = std::ranges::find(checksByReason, reason, [](const auto& entry) { return entry.first; });
    if (group == checksByReason.end()) group = checksByReason.insert(group, {reason, {}});
    group->second.emplace_back(getName(check));
  }
  SummaryRow provedRow{"every bound"};
  for (const auto& [reason, checks] : checksByReason) {
    const bool coversAllChecks = checksByReason.size() == 1 && unprovedChecks.empty() && report.undecided.empty();
    provedRow.lines.push_back((coversAllChecks ? "every chosen check" : formatList(checks, "and")) + ": " + reason);
  }
  if (unprovedChecks.empty()) return {provedRow};
  const std::optional<std::uint32_t> bound = report.getCoveredBound();
  return {provedRow,
          {bound ? fmt::format("only up to {}", *bound) : "not proved", {formatList(unprovedChecks, "and")}}};
}

std::string_view getName(Proof::Method method) {
  constexpr std::array names{"search", "reduced-search", "compatibility", "subsequences", "witness", "vacuous"};
  return names[static_cast<std::size_t>(method)];
}

}  // namespace protoreach
