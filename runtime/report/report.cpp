#include "runtime/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/report/explain/bounds_explanation.h"
#include "runtime/report/explain/lasso_explainer.h"
#include "runtime/report/explain/primary_diagnostic.h"
#include "runtime/report/explain/violation_explainer.h"
#include "runtime/report/search_warnings.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

/// Returns the findings of `kind` that the search reached.
std::vector<const Finding*> getReachedFindings(const Report& report, FindingKind kind) {
  std::vector<const Finding*> findings;
  for (std::size_t index = 0; index < report.result->findingHit.size(); ++index) {
    const Finding& finding = report.modelInfo->findings[index];
    if (report.result->findingHit[index] && finding.kind == kind) findings.push_back(&finding);
  }
  return findings;
}

std::vector<Span> getReachedFindingSpans(const Report& report, FindingKind kind) {
  std::set<Span> spans;
  for (const Finding* finding : getReachedFindings(report, kind)) spans.insert(finding->span);
  return {spans.begin(), spans.end()};
}

/// Adds to `channel` the proven bound or the unboundedness witness of the channel `channelId`.
void addBounds(const Report& report, std::size_t channelId, ChannelStatistics& channel) {
  const bool hasExactLengths = report.getCoveredBound() && !report.result->reductions.partialOrder;
  channel.provenBound = channel.channelInfo->capacity;
  if (hasExactLengths && report.isExhaustive) channel.provenBound = channel.maxObservedLength;
  const std::uint64_t searchedLength = channel.maxObservedLength;
  if (channelId < report.bounds->channels.size()) {
    const ChannelBounds& proven = report.bounds->channels[channelId];
    channel.maxObservedLength = std::max(channel.maxObservedLength, proven.lowerBound);
    if (proven.upperBound)
      channel.provenBound = std::min(*proven.upperBound, channel.provenBound.value_or(*proven.upperBound));
    const Severity severity = report.bounds->isRequired ? Severity::Error : Severity::Note;
    if (proven.witness) {
      channel.unboundednessWitness = report.traceDecoding == TraceDecoding::Enabled
                                         ? explainUnboundedness(*proven.witness, severity)
                                         : describeUnboundedness(*proven.witness, severity);
    }
    channel.exceedsBound |= channel.unboundednessWitness.has_value();
  }
  channel.isMaxLengthExact = (hasExactLengths && channel.maxObservedLength == searchedLength) ||
                             channel.provenBound == channel.maxObservedLength;
}

std::vector<ChannelStatistics> computeChannelStatistics(const Report& report) {
  const auto getQueuesWith = [&](FindingKind kind) {
    std::set<Id> queues;
    for (const Finding* finding : getReachedFindings(report, kind)) queues.insert(finding->queue);
    return queues;
  };
  const std::set<Id> cutQueues = getQueuesWith(FindingKind::Bound);
  const std::set<Id> droppingQueues = getQueuesWith(FindingKind::Dropped);
  std::vector<ChannelStatistics> statistics;
  for (const ChannelInfo& channelInfo : report.modelInfo->channels) {
    ChannelStatistics channel{.channelInfo = &channelInfo};
    for (const Id queue : channelInfo.queues) {
      channel.maxObservedLength = std::max(channel.maxObservedLength, report.result->coverage.maxQueueLengths[queue]);
      channel.exceedsBound |= cutQueues.contains(queue);
      channel.dropsMessages |= droppingQueues.contains(queue);
    }
    addBounds(report, statistics.size(), channel);
    statistics.push_back(std::move(channel));
  }
  return statistics;
}

std::optional<std::string> formatStopReason(std::optional<TerminationReason> reason, const ResourceUsage& usage) {
  if (reason == TerminationReason::Memory) {
    return fmt::format("memory ran out; raise `--memory`, {}or lower a constant with `-D`",
                       usage.hasSpilled ? "" : "give `--disk`, ");
  }
  if (reason == TerminationReason::Time) return "time ran out; raise `--time`, or lower a constant with `-D`";
  if (reason == TerminationReason::Interrupt) return "a signal ended the search";
  return std::nullopt;
}

std::string formatBoundLimit(const Report& report) {
  const BoundednessResult& bounds = *report.bounds;
  const std::string bound = formatNumber(report.modelInfo->bound) +
                            (bounds.initialBound ? fmt::format(" (raised from {})", *bounds.initialBound) : "");
  const char* effort = bounds.isBudgetExhausted ? "`--effort` or " : "";
  if (bounds.hasUnboundedChannel()) {
    return fmt::format(
        "a queue grows beyond the bound of {}, and beyond any other; give its channel a `capacity`, or raise "
        "{}`--bound` "
        "to look further",
        bound, effort);
  }
  return fmt::format(
      "a queue would grow beyond the bound of {}; raise {}`--bound`, or give its channel a `capacity` if it can grow "
      "for ever",
      bound, effort);
}

std::vector<std::string> collectLimitMessages(const Report& report) {
  std::vector<std::string> messages;
  if (const auto limit = formatStopReason(report.result->terminationReason, report.result->resourceUsage)) {
    messages.push_back(*limit);
  } else if (const auto proofLimit = formatStopReason(report.bounds->stopReason, report.result->resourceUsage)) {
    messages.push_back(*proofLimit);
  }
  const auto lacksTrace = [&](const Violation& violation) {
    return violation.trace ? report.traceDecoding == TraceDecoding::Disabled : violation.isTraceMissing();
  };
  if (std::ranges::any_of(report.result->violations, lacksTrace)) {
    messages.emplace_back("a violation has no trace, since there was no time or memory left for it");
  }
  if (!getReachedFindings(report, FindingKind::Bound).empty() ||
      (messages.empty() && report.result->temporal.isTruncated &&
       getReachedFindings(report, FindingKind::Overflow).empty()))
    messages.push_back(formatBoundLimit(report));
  for (const Span span : getReachedFindingSpans(report, FindingKind::Overflow)) {
    messages.push_back("a number needs more than 64 bits at " + formatLocation(report.modelInfo->sources, span));
  }
  if (!report.undecided.empty()) {
    messages.emplace_back(
        "the model ends at a `cut` with work still open; to decide it, end the model with a guard or mark the step "
        "`may`");
  }
  const bool hasUnprovedChannel =
      std::ranges::any_of(report.channels, [](const ChannelStatistics& channel) { return !channel.provenBound; });
  if (messages.empty() && report.bounds->isRequired && hasUnprovedChannel && report.verdict == Verdict::Incomplete) {
    messages.emplace_back("it is not known whether every channel is bounded; raise `--effort`, or try `--no-reduce`");
  }
  return messages;
}

std::vector<Counterexample> buildCounterexamples(CompiledModel& model, const std::vector<Violation>& violations,
                                                 TraceDecoding traceDecoding) {
  std::vector<Counterexample> counterexamples;
  // Constructed lazily, so that a search without violations does not compile the explanation code.
  std::optional<StateInspector> inspector;
  for (const Violation& violation : violations) {
    Counterexample& counterexample = counterexamples.emplace_back(&model);
    if (violation.trace && traceDecoding == TraceDecoding::Enabled) {
      counterexample.trace = &*violation.trace;
      if (const SccViolation* scc = violation.getScc()) counterexample.cycle = &scc->cycle;
      if (const TemporalViolation* lasso = violation.getTemporal()) counterexample.cycle = &lasso->cycle;
      if (!inspector) inspector.emplace(model);
      counterexample.decodedTrace = decodeTrace(model.getModelInfo(), *inspector, *violation.trace,
                                                counterexample.cycle != nullptr ? *counterexample.cycle : Trace());
      counterexample.explanationNotes =
          violation.getTemporal() != nullptr
              ? explainLasso(model, violation, *counterexample.decodedTrace)
              : explainViolation(model.getModelInfo(), violation, *counterexample.decodedTrace);
    }
    counterexample.primaryDiagnostic =
        buildPrimaryDiagnostic(model.getModelInfo(), violation, counterexample.decodedTrace);
  }
  return counterexamples;
}

Report buildReportWithBounds(CompiledModel& model, const SearchResult& result, const BoundednessResult& bounds,
                             CheckSet checks, Method method, TraceDecoding traceDecoding) {
  Report report{.modelInfo = &model.getModelInfo(),
                .result = &result,
                .bounds = &bounds,
                .method = method,
                .traceDecoding = traceDecoding,
                .checks = checks,
                .verdict = computeVerdict(result, bounds, checks)};
  report.isExhaustive = report.getCoveredBound() && getReachedFindings(report, FindingKind::Bound).empty();
  report.counterexamples = buildCounterexamples(model, result.violations, traceDecoding);
  report.channels = computeChannelStatistics(report);
  if (bounds.isRequired) {
    for (const Counterexample* witness : report.getUnboundednessWitnesses()) report.counterexamples.push_back(*witness);
  }
  if (report.counterexamples.empty()) report.undecided = buildCounterexamples(model, result.undecided, traceDecoding);
  report.proofs = collectProofs(result, bounds, checks);
  report.cutSpans = getReachedFindingSpans(report, FindingKind::Cut);
  if (report.verdict != Verdict::Verified) report.limitMessages = collectLimitMessages(report);
  if (method == Method::Search) report.searchWarnings = collectSearchWarnings(report);
  return report;
}

}  // namespace

Report buildReport(CompiledModel& model, const SearchResult& result, CheckSet checks, Method method) {
  static const BoundednessResult noBounds;
  return buildReportWithBounds(model, result, noBounds, checks, method, TraceDecoding::Enabled);
}

Report buildReport(const VerificationResult& verification, CheckSet checks, Method method,
                   TraceDecoding traceDecoding) {
  return buildReportWithBounds(*verification.model, verification.search, verification.boundedness, checks, method,
                               traceDecoding);
}

bool Report::hasCutSteps() const {
  return !getReachedFindings(*this, FindingKind::Bound).empty() ||
         !getReachedFindings(*this, FindingKind::Overflow).empty();
}

std::optional<std::uint32_t> Report::getCoveredBound() const {
  if (method != Method::Search || result->terminationReason != TerminationReason::Exhausted ||
      bounds->boundedGraphLimit)
    return std::nullopt;
  return getReachedFindings(*this, FindingKind::Overflow).empty() ? std::optional(modelInfo->bound) : std::nullopt;
}

std::vector<const Counterexample*> Report::getUnboundednessWitnesses() const {
  std::vector<const Counterexample*> reported;
  // Channels that share a queue have the same witness.
  std::set<Id> seenQueues;
  for (std::size_t channelId = 0; channelId < channels.size(); ++channelId) {
    if (channels[channelId].unboundednessWitness &&
        seenQueues.insert(bounds->channels[channelId].witness->queue).second)
      reported.push_back(&*channels[channelId].unboundednessWitness);
  }
  return reported;
}

std::vector<const Counterexample*> Report::getReportedCounterexamples() const {
  std::vector<const Counterexample*> reported;
  for (const Counterexample& counterexample : counterexamples.empty() ? undecided : counterexamples)
    reported.push_back(&counterexample);
  if (counterexamples.empty()) reported.append_range(getUnboundednessWitnesses());
  return reported;
}

std::string_view Report::getVerdictName() const {
  if (verdict == Verdict::Incomplete) return isSuccessfulReplay() ? "replayed" : "incomplete";
  return verdict == Verdict::Verified ? "verified" : "violated";
}

std::vector<std::string> getNames(CheckSet checks) {
  std::vector<std::string> names;
  for (const Check check : checks.toList()) names.emplace_back(getName(check));
  return names;
}

std::vector<std::string> getNames(Reductions reductions) {
  std::vector<std::string> names;
  if (reductions.partialOrder || reductions.deferredLoss) names.emplace_back("partial-order");
  if (reductions.symmetry) names.emplace_back("symmetry");
  if (reductions.deadData) names.emplace_back("dead-data");
  return names;
}

std::vector<std::string> getReductionNames(const SearchResult& result) {
  std::vector<std::string> names = getNames(result.reductions);
  if (result.timeReduction != TimeReduction::None) names.emplace_back("tick-skipping");
  if (result.timeReduction == TimeReduction::Scale) names.emplace_back("time-scaling");
  return names;
}

Position getStartPosition(const Sources& sources, Span span) { return sources[span.file].getPosition(span.begin); }

std::string formatLocation(const Sources& sources, Span span) {
  const Position start = getStartPosition(sources, span);
  return fmt::format("{}:{}:{}", sources[span.file].path(), start.line, start.column);
}

}  // namespace protoreach
