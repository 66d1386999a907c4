#include "runtime/report/chart/chart_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/report/decode/initial_values.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

std::vector<std::size_t> selectVisibleSteps(const DecodedTrace& trace, std::size_t maxSteps) {
  std::vector<std::size_t> visibleSteps;
  const auto selectRange = [&](std::size_t begin, std::size_t end) {
    const std::size_t headCount = std::min(end - begin, maxSteps / 4);
    const std::size_t tailCount = std::min(end - begin, maxSteps) - headCount;
    for (std::size_t index = begin; index < begin + headCount; ++index) visibleSteps.push_back(index);
    for (std::size_t index = end - tailCount; index < end; ++index) visibleSteps.push_back(index);
  };
  selectRange(0, trace.cycleStart);
  selectRange(trace.cycleStart, trace.steps.size());
  return visibleSteps;
}

/// Returns the instances that take part in `visibleSteps`, plus all entities if there are at most 4.
std::vector<Id> selectLifelines(const ModelInfo& modelInfo, const DecodedTrace& trace,
                                const std::vector<std::size_t>& visibleSteps) {
  constexpr std::size_t maxEntitiesAlwaysShown = 4;
  std::set<Id> lifelines;
  for (Id instance = 0; instance < modelInfo.instances.size(); ++instance) {
    if (!getMachine(modelInfo, instance).service) lifelines.insert(instance);
  }
  const auto isTick = [&](std::size_t index) { return trace.steps[index].tickCount > 0; };
  if (lifelines.size() > maxEntitiesAlwaysShown) {
    // A chart of ticks alone still needs a column.
    const bool hasOnlyTicks = !visibleSteps.empty() && std::ranges::all_of(visibleSteps, isTick);
    lifelines.erase(std::next(lifelines.begin(), hasOnlyTicks ? 1 : 0), lifelines.end());
  }
  for (const std::size_t index : visibleSteps) {
    if (isTick(index)) continue;
    lifelines.insert(modelInfo.labels[trace.steps[index].label].instance);
    for (const Event& event : trace.steps[index].events) {
      if (event.peer) lifelines.insert(*event.peer);
    }
  }
  return {lifelines.begin(), lifelines.end()};
}

std::size_t findColumn(const ChartLayout& layout, Id instance) {
  return static_cast<std::size_t>(std::ranges::lower_bound(layout.lifelines, instance) - layout.lifelines.begin());
}

std::string formatCycleCaption(const DecodedTrace& trace) {
  const std::size_t length = trace.steps.size() - trace.cycleStart;
  const std::string steps = length == 1 ? "this step" : fmt::format("these {} steps", length);
  const std::string growthText =
      trace.growingSendStep ? fmt::format("; step {} fills the queue", *trace.growingSendStep + 1) : "";
  return fmt::format("from here on, {} can repeat for ever{}", steps, growthText);
}

void addRows(ChartLayout& layout, const ModelInfo& modelInfo, const DecodedTrace& trace,
             const std::vector<std::size_t>& visibleSteps) {
  if (!modelInfo.initialChoices.empty())
    layout.rows.push_back({.caption = "starts with " + formatInitialValues(modelInfo, trace.initialState)});
  std::size_t nextIndex = 0;
  for (const std::size_t index : visibleSteps) {
    if (index > nextIndex) {
      layout.rows.push_back(
          {.stepNumber = index,
           .caption = formatCount(index - nextIndex, "step") + " left out; `--steps all` shows them"});
    }
    if (index == trace.cycleStart) layout.rows.push_back({.stepNumber = index, .caption = formatCycleCaption(trace)});
    const DecodedStep& step = trace.steps[index];
    for (const Event& event : step.events) {
      const Id actor =
          step.tickCount > 0 ? layout.lifelines.front() : event.actor.value_or(modelInfo.labels[step.label].instance);
      layout.rows.push_back({.step = &step,
                             .event = &event,
                             .stepNumber = index + 1,
                             .startsStep = &event == &step.events.front(),
                             .column = findColumn(layout, actor),
                             .peerColumn = findColumn(layout, event.peer.value_or(actor))});
    }
    nextIndex = index + 1;
  }
}

/// Returns the first row of the step at `index`, or the caption row if that step is omitted.
std::size_t findRow(const ChartLayout& layout, std::size_t index) {
  return static_cast<std::size_t>(std::ranges::lower_bound(layout.rows, index + 1, {}, &ChartLayout::Row::stepNumber) -
                                  layout.rows.begin());
}

void addPaths(ChartLayout& layout, const DecodedTrace& trace) {
  // Lifetimes are indexed in send order, so the paths come out sorted.
  std::map<std::size_t, std::vector<std::size_t>> rowsByLifetime;
  for (std::size_t row = 0; row < layout.rows.size(); ++row) {
    const Event* event = layout.rows[row].event;
    if (event != nullptr && event->lifetimeIndex) rowsByLifetime[*event->lifetimeIndex].push_back(row);
  }
  for (const auto& [lifetimeIndex, rows] : rowsByLifetime) {
    const MessageLifetime& lifetime = trace.lifetimes[lifetimeIndex];
    for (const std::size_t row : rows) layout.rows[row].path = layout.paths.size();
    layout.paths.push_back(
        {.from = findColumn(layout, lifetime.sender),
         .to = findColumn(layout, lifetime.receiver),
         .firstRow = layout.rows[rows.front()].event->kind == EventKind::Send ? rows.front()
                                                                              : findRow(layout, lifetime.sentAtStep),
         .lastRow = lifetime.removedAtStep ? std::max(rows.back(), findRow(layout, *lifetime.removedAtStep))
                                           : layout.rows.size()});
  }
}

}  // namespace

ChartLayout layOutChart(const ModelInfo& modelInfo, const DecodedTrace& trace, std::size_t maxSteps) {
  const std::vector<std::size_t> visibleSteps = selectVisibleSteps(trace, maxSteps);
  ChartLayout layout{.lifelines = selectLifelines(modelInfo, trace, visibleSteps)};
  addRows(layout, modelInfo, trace, visibleSteps);
  addPaths(layout, trace);
  return layout;
}

std::string formatMargin(const ModelInfo& modelInfo, const ChartLayout::Row& row) {
  if (row.event->kind == EventKind::Tick) return formatStep(modelInfo, *row.step);
  // A failure is shown after the last event of its step.
  const bool hasEffects = row.step->abortFinding ? row.event == &row.step->events.back() : row.startsStep;
  return appendEffects(formatFaultOutcome(*row.event), hasEffects ? formatEffects(modelInfo, *row.step) : "");
}

RowStyle getRowStyle(const ModelInfo& modelInfo, const ChartLayout::Row& row) {
  if (modelInfo.labels[row.step->label].premature && row.startsStep) return RowStyle::Fault;
  switch (row.event->kind) {
    case EventKind::Send:
    case EventKind::Receive: return RowStyle::Message;
    case EventKind::Interaction: return RowStyle::Interaction;
    case EventKind::Timer:
    case EventKind::Tick:
    case EventKind::Timeout: return RowStyle::Timeout;
    case EventKind::Internal:
    case EventKind::Flush: return RowStyle::Plain;
    default: return RowStyle::Fault;
  }
}

bool isFaultRow(const ChartLayout::Row& row) {
  return !formatFaultOutcome(*row.event).empty() || (row.step->abortFinding && row.event == &row.step->events.back());
}

bool isInTransit(const Event& event) {
  return event.kind == EventKind::Lose || event.kind == EventKind::Corrupt || event.kind == EventKind::Discard;
}

}  // namespace protoreach
