#include "runtime/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "runtime/report/decode/configurations.h"
#include "runtime/report/explain/bounds_explanation.h"
#include "runtime/report/properties.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

std::string formatViolationKinds(const Report& report) {
  std::vector<std::string> kinds;
  const auto addKind = [&](std::string_view kind, std::uint64_t stateCount) {
    const auto locationCount = std::ranges::count(
        report.counterexamples, kind,
        [](const Counterexample& counterexample) { return std::string_view(counterexample.primaryDiagnostic.code); });
    if (locationCount == 0) return;
    kinds.emplace_back(kind);
    if (locationCount > 1) kinds.back() += fmt::format(" at {} locations", locationCount);
    if (stateCount > 0) kinds.back() += " in " + formatCount(stateCount, "state");
  };
  const SearchResult& result = *report.result;
  for (const Check check : getChecksToProve(CheckSet::all())) {
    const bool isCounted = report.isExhaustive && getReductionNames(result).empty() && check != Check::Reachable &&
                           check != Check::Temporal;
    addKind(getName(check), isCounted && result.violationCounts.contains(check) ? result.violationCounts.at(check) : 0);
  }
  addKind(unboundedChannelKind, 0);
  return joinStrings(kinds);
}

SummaryRow buildReductionsRow(const Report& report) {
  const std::vector<std::string> names = getReductionNames(*report.result);
  if (names.empty()) return {};
  const bool mayBeLonger = report.result->reductions.partialOrder && !report.result->violations.empty();
  return {"reductions",
          {fmt::format("{}; `--no-reduce` counts every state{}", joinStrings(names),
                       mayBeLonger ? " and finds a shortest trace" : "")}};
}

SummaryRow buildTemporalRow(const TemporalResult& result) {
  if (result.stateCount == 0) return {};
  SummaryRow row{
      "temporal",
      {fmt::format("{}, {}, {:.2f} s{}{}", formatCount(result.stateCount, "state"),
                   formatCount(result.transitionCount, "step"), result.seconds,
                   result.reductions.any() ? "; reduced by " : "", joinStrings(getNames(result.reductions)))}};
  row.lines.append_range(result.notes);
  return row;
}

std::string formatSearchStatistics(const Report& report) {
  const SearchResult& result = *report.result;
  if (report.method == Method::Replay) return formatCount(result.transitionCount, "step") + " of a saved trace";
  if (report.method == Method::RandomWalks) {
    return fmt::format("{} of random walks in {:.2f} s", formatCount(result.transitionCount, "step"), result.seconds);
  }
  return fmt::format("{}, {}, depth {}, {:.2f} s on {}", formatCount(result.stateCount, "state"),
                     formatCount(result.transitionCount, "step"), formatNumber(result.depth), result.seconds,
                     formatCount(result.threadCount, "thread"));
}

void addResourceUsage(const Report& report, std::vector<std::string>& lines) {
  const SearchResult& result = *report.result;
  const ResourceUsage& usage = result.resourceUsage;
  if (!usage.rankStateCounts.empty()) {
    lines.push_back(fmt::format("on each of {} ranks, which sent each other {} MiB", usage.rankStateCounts.size(),
                                formatNumber(usage.bytesSent >> 20U)));
  }
  if (usage.resumedStateCount > 0)
    lines.push_back(formatCount(usage.resumedStateCount, "state") + " came from the checkpoint");
  if (usage.hasSpilled)
    lines.push_back(
        fmt::format("memory ran out, so it went on with {} MiB on disk", formatNumber(usage.diskBytes >> 20U)));
  if (!isResumable(result.terminationReason)) return;
  if (result.violations.empty() && result.depth > 0 && !result.reductions.partialOrder) {
    lines.push_back(fmt::format("no run of fewer than {} ends in a violation, apart from traps that have steps{}",
                                formatCount(result.depth, "step"),
                                report.hasCutSteps() ? " and runs that were cut" : ""));
  }
  if (usage.isSaved) lines.emplace_back("the same command goes on from the checkpoint");
}

std::string formatCheckSelection(CheckSet checks) {
  const std::vector<std::string> enabled = getNames(checks);
  if (enabled.size() == checkCount) return fmt::format("all {} kinds", checkCount);
  std::vector<std::string> skipped = getNames(CheckSet::all());
  std::erase_if(skipped, [&](const std::string& name) { return std::ranges::contains(enabled, name); });
  if (enabled.empty()) return "failing steps only";
  return enabled.size() < skipped.size() ? "only " + formatList(enabled, "and")
                                         : "all but " + formatList(skipped, "and");
}

/// After a search that stopped at its first violation, nearly every property is undecided, and the row is left out.
SummaryRow buildPropertiesRow(const Report& report) {
  SummaryRow row{"properties"};
  if (report.method != Method::Search || (!report.counterexamples.empty() && !report.result->isComplete)) return row;
  const std::vector<PropertyResult> results = computePropertyResults(report);
  for (const auto& [index, property] : std::views::enumerate(report.modelInfo->properties)) {
    const PropertyResult result = results[index];
    std::string line = fmt::format("{} {}: {}", getName(property.check), property.name, getName(result));
    if (!report.checks.has(property.check, index)) {
      line += ", not checked";
    } else if (property.caseCount == 0) {
      line += ", but has no case";
    } else if (property.check == Check::Progress && result == PropertyResult::Holds) {
      line += " (its condition stays reachable; a run need not reach it)";
    }
    row.lines.push_back(std::move(line));
  }
  return row;
}

SummaryRow buildAssumptionsRow(const Report& report) {
  SummaryRow row{"assumes"};
  if (report.method != Method::Search || !report.counterexamples.empty()) return row;
  for (Assumption& assumption : collectAssumptions(report)) row.lines.push_back(std::move(assumption.message));
  return row;
}

std::string formatChannelStatistics(const Report& report, const ChannelStatistics& channel) {
  const ModelInfo& modelInfo = *report.modelInfo;
  std::string text = fmt::format("{} -> {} (line {}): ", modelInfo.machines[channel.channelInfo->from].name,
                                 modelInfo.machines[channel.channelInfo->to].name,
                                 getStartPosition(modelInfo.sources, channel.channelInfo->span).line);
  if (channel.channelInfo->capacity == 0) return text + "rendezvous";
  if (channel.unboundednessWitness) return text + "grows without limit";
  text += fmt::format("peak {}{}", channel.isMaxLengthExact ? "" : "at least ", channel.maxObservedLength);
  if (channel.channelInfo->capacity) text += fmt::format(" of capacity {}", *channel.channelInfo->capacity);
  if (channel.exceedsBound) text += ", overflows the bound";
  if (channel.dropsMessages) text += ", overflows and drops messages";
  if (channel.channelInfo->capacity) return text;
  if (channel.provenBound) return text + fmt::format("; holds at most {}", *channel.provenBound);
  // A search that stops at a violation makes no attempt to prove a bound.
  return report.method == Method::Search && report.counterexamples.empty()
             ? text + fmt::format("; unknown beyond {}", channel.maxObservedLength)
             : text;
}

/// Three or more consecutive instances of one family with equal states share a row.
std::vector<SummaryRow> buildInstanceRows(const ModelInfo& modelInfo, const DecodedState& state) {
  const auto areEqual = [&](Id left, Id right) {
    return modelInfo.instances[left].machine == modelInfo.instances[right].machine &&
           state.instances[left] == state.instances[right];
  };
  std::vector<SummaryRow> rows;
  for (Id first = 0, last = 0; first < state.instances.size(); first = ++last) {
    while (last + 1 < state.instances.size() && areEqual(first, last + 1)) ++last;
    if (last == first + 1) last = first;
    if (const auto set = state.instances[first].configurationSet) {
      SummaryRow& row =
          rows.emplace_back(modelInfo.instances[first].name, formatConfigurations(modelInfo, first, *set));
      for (std::string& line : row.lines | std::views::drop(1)) line.insert(0, "or ");
      continue;
    }
    const std::string variables = formatVariables(modelInfo, state, first);
    rows.push_back(
        {modelInfo.instances[first].name + (last > first ? " to " + modelInfo.instances[last].name : ""),
         {fmt::format("in state {}{}{}{}", getControlState(modelInfo, state, first).name,
                      state.instances[first].final ? " (final)" : "", variables.empty() ? "" : " with ", variables)}});
  }
  return rows;
}

}  // namespace

std::string formatVerdict(const Report& report) {
  const std::string& protocol = report.modelInfo->protocol;
  if (report.isSuccessfulReplay()) return fmt::format("the trace applies to `{}`, and meets no violation", protocol);
  switch (report.verdict) {
    case Verdict::Verified:
      return fmt::format(
          "every chosen check holds in every reachable state of `{}`{}", protocol,
          std::ranges::all_of(report.channels,
                              [](const ChannelStatistics& channel) { return channel.provenBound.has_value(); })
              ? ""
              : ", however long its queues get");
    case Verdict::Violated: return fmt::format("`{}` fails: {}", protocol, formatViolationKinds(report));
    case Verdict::Incomplete: break;
  }
  if (report.undecided.empty() || !report.result->isComplete)
    return fmt::format("no violation found in `{}`, but not every state was explored", protocol);
  return fmt::format("no violation found in `{}`, but a `cut` leaves {} undecided", protocol,
                     formatList(getNames(getUndecidedChecks(report)), "and"));
}

std::vector<std::string> formatConstants(const ModelInfo& modelInfo) {
  std::vector<std::string> constants;
  constants.reserve(modelInfo.constants.size());
  for (const ConstantInfo& constant : modelInfo.constants) {
    constants.push_back(constant.name + " = " + constant.value + (constant.overridden ? " (-D)" : ""));
  }
  return constants;
}

std::vector<SummaryRow> buildSummaryRows(const Report& report) {
  const ModelInfo& modelInfo = *report.modelInfo;
  const std::vector<std::string> constants = formatConstants(modelInfo);
  std::vector<std::string> faults;
  for (const FaultInfo& fault : modelInfo.faults) {
    if (!fault.modelled) continue;
    const std::string limit = fault.limit > 0 ? " at most " + formatCount(*fault.limit, "time") : " never";
    faults.push_back(fault.name + (fault.limit ? limit : " without limit"));
  }
  SummaryRow exploredRow{"explored", {formatSearchStatistics(report)}};
  if (report.method == Method::Search && report.result->terminationReason == TerminationReason::Violation) {
    exploredRow.lines.emplace_back("stopped at the first violation; `--all` goes on");
  }
  if (report.method == Method::Search && modelInfo.initialStates.size() > 1)
    exploredRow.lines.push_back("from " + formatCount(modelInfo.initialStates.size(), "initial state"));
  if (report.method == Method::Search) addResourceUsage(report, exploredRow.lines);
  if (const auto size = report.bounds->boundedGraphLimit) {
    exploredRow.lines.push_back(
        fmt::format("these are the states in which no queue without a capacity is longer than {}", *size));
  }
  SummaryRow cutsRow{"cut at"};
  for (const Span span : report.cutSpans) {
    cutsRow.lines.push_back(formatLocation(modelInfo.sources, span) + ": nothing is known of the runs beyond this " +
                            (isConstraint(modelInfo, span) ? "constraint" : "`cut`"));
  }
  SummaryRow checks{"checks", {formatCheckSelection(report.checks)}};
  const std::vector<std::string> vacuous = getNames(report.checks & modelInfo.vacuousChecks);
  if (!vacuous.empty() && report.method == Method::Search && report.counterexamples.empty()) {
    checks.lines.push_back("nothing to judge for " + formatList(vacuous, "and"));
  }
  SummaryRow channels{"channels"};
  for (const ChannelStatistics& channel : report.channels)
    channels.lines.push_back(formatChannelStatistics(report, channel));

  std::vector<SummaryRow> rows{
      {"cut short", report.limitMessages},
      {"undecided", {joinStrings(getNames(getUndecidedChecks(report)))}},
      exploredRow,
      buildReductionsRow(report),
      buildTemporalRow(report.result->temporal),
      {"restrictions", report.method == Method::Search ? modelInfo.methodRestrictions : std::vector<std::string>()},
      checks,
      buildPropertiesRow(report)};
  std::ranges::move(buildProofRows(report), std::back_inserter(rows));
  rows.insert(rows.end(), {buildAssumptionsRow(report),
                           {"constants", {joinStrings(constants)}},
                           {"faults", {joinStrings(faults)}},
                           cutsRow,
                           channels});
  std::erase_if(rows, [](const SummaryRow& row) { return row.lines.empty() || row.lines.front().empty(); });
  return rows;
}

std::vector<SummaryRow> buildStateRows(const ModelInfo& modelInfo, const DecodedState& state) {
  std::vector<SummaryRow> rows = buildInstanceRows(modelInfo, state);
  SummaryRow transitRow{"in transit"};
  for (Id queue = 0; queue < state.queues.size(); ++queue) {
    if (state.queues[queue].empty()) continue;
    transitRow.lines.push_back(formatQueueName(modelInfo, queue) + ": " +
                               joinStrings(formatQueueEntries(modelInfo, state, queue)));
  }
  if (transitRow.lines.empty()) transitRow.lines.emplace_back("nothing");
  if (!state.queues.empty()) rows.push_back(std::move(transitRow));
  std::vector<std::string> faults;
  for (std::size_t fault = 0; fault < state.faults.size(); ++fault) {
    const FaultInfo& info = modelInfo.faults[fault];
    if (state.faults[fault] == 0) continue;
    faults.push_back(fmt::format("{} {} of {}", info.name, state.faults[fault], info.limit.value_or(0)));
  }
  if (!faults.empty()) rows.push_back({"faults used", {joinStrings(faults)}});
  return rows;
}

}  // namespace protoreach
