#include "runtime/report/explain/time_explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/program/metadata/time_info.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

const std::optional<TickRange>& getDelay(const ModelInfo& modelInfo, Id queue) {
  return modelInfo.time->channelDelays[modelInfo.queues[queue].channel];
}

/// `step` is a regular step of `state`.
bool isUrgentStep(const ModelInfo& modelInfo, const DecodedState& state, const Step& step) {
  const Label& label = modelInfo.labels[step.label];
  if (label.queue) {
    const std::optional<TickRange>& delay = getDelay(modelInfo, *label.queue);
    return delay && state.queues[*label.queue][label.position].age == delay->latest;
  }
  for (const Annotation& note : step.annotations) {
    const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[note.infoId];
    if (annotationInfo.kind == AnnotationKind::TimerFired)
      return state.instances[label.instance].timers[annotationInfo.item]->latest == 0;
  }
  const EventKind kind = decodeStep(modelInfo, step, state).events.front().kind;
  return kind != EventKind::Timeout && kind != EventKind::Tick;
}

/// Lists the timers and the entries that a tick would change.
std::vector<std::string> listWaitingCountdowns(const ModelInfo& modelInfo, const DecodedState& state) {
  std::vector<std::string> names;
  for (Id instance = 0; instance < state.instances.size(); ++instance) {
    const std::vector<std::string>& timerNames = modelInfo.time->timerNames[modelInfo.instances[instance].machine];
    for (std::size_t slot = 0; slot < timerNames.size(); ++slot) {
      if (state.instances[instance].timers[slot].value_or(TickRange()).latest == 0) continue;
      names.push_back(fmt::format("the timer `{}` of `{}`", timerNames[slot], modelInfo.instances[instance].name));
    }
  }
  for (Id queue = 0; queue < state.queues.size(); ++queue) {
    for (const DecodedMessage& entry : state.queues[queue]) {
      if (entry.age && *entry.age < getDelay(modelInfo, queue)->latest)
        names.push_back(fmt::format("`{}` in the queue {}", entry.text, formatQueueName(modelInfo, queue)));
    }
  }
  return names;
}

}  // namespace

std::vector<SpanLabel> findUrgentSteps(const ModelInfo& modelInfo, const DecodedState& state,
                                       const StateDetails& stateDetails) {
  std::vector<SpanLabel> remarks;
  std::set<Span> seenSpans;
  for (const Step& step : stateDetails.steps) {
    const Label& label = modelInfo.labels[step.label];
    if (!step.exists() || label.optional || !isUrgentStep(modelInfo, state, step)) continue;
    if (seenSpans.insert(label.span).second)
      remarks.push_back({label.span, fmt::format("urgent for `{}`", formatActor(modelInfo, label))});
  }
  return remarks;
}

Diagnostics explainTimelock(const ModelInfo& modelInfo, const DecodedTrace& trace) {
  constexpr std::size_t maxListedCount = 4;
  std::vector<SpanLabel> remarks = findUrgentSteps(modelInfo, trace.lastState, trace.stateDetails);
  remarks.resize(std::min(remarks.size(), maxListedCount));
  Diagnostic urgentSteps{.severity = Severity::Note,
                         .message = "no tick passes while a step is urgent, and each of these states has one",
                         .help = {"to let time pass, mark the step `may`, give it a timer, or give a channel on the "
                                  "cycle a minimum delay"}};
  if (!remarks.empty()) {
    urgentSteps.primary = remarks.front();
    urgentSteps.related.assign(remarks.begin() + 1, remarks.end());
  }
  std::vector<std::string> names = listWaitingCountdowns(modelInfo, trace.lastState);
  if (names.size() > maxListedCount) {
    names[maxListedCount - 1] = formatNumber(names.size() - maxListedCount + 1) + " more";
    names.resize(maxListedCount);
  }
  return {std::move(urgentSteps),
          {.severity = Severity::Note, .message = "waiting for time to pass: " + formatList(names, "and")}};
}

std::string explainIdleTimer(const ModelInfo& modelInfo, const DecodedState& state, Id instance,
                             const TransitionInfo& transition) {
  const std::vector<std::string>& names = modelInfo.time->timerNames[modelInfo.instances[instance].machine];
  const auto getBaseName = [&](std::size_t slot) { return names[slot].substr(0, names[slot].find('[')); };
  bool isRunning = false;
  for (std::size_t slot = transition.item; slot < names.size() && getBaseName(slot) == getBaseName(transition.item);
       ++slot) {
    const std::optional<TickRange>& timer = state.instances[instance].timers[slot];
    if (timer && timer->earliest == 0) return "";
    isRunning = isRunning || timer;
  }
  return fmt::format(fmt::runtime(isRunning ? "the timer `{}` has not run out" : "the timer `{}` is stopped"),
                     getBaseName(transition.item));
}

bool isBeforeArrival(const ModelInfo& modelInfo, Id queue, const DecodedMessage& entry) {
  return entry.age && *entry.age < getDelay(modelInfo, queue)->earliest;
}

std::vector<Assumption> collectTimeAssumptions(const ModelInfo& modelInfo) {
  if (!modelInfo.time) return {};
  std::vector<Assumption> assumptions{
      {"urgency", "computing takes no time: a send, an event or `tau` without `may` happens before the next tick"}};
  if (std::ranges::any_of(modelInfo.time->timerNames, [](const auto& names) { return !names.empty(); }))
    assumptions.push_back({"common-clock", "all timers count the same ticks, and drift only within their ranges"});

  // A channel without `delay` comes first.
  std::map<std::optional<TickRange>, std::vector<std::string>> channelsByDelay;
  for (const ChannelInfo& channel : modelInfo.channels) {
    if (channel.queues.empty()) continue;
    std::vector<std::string>& names = channelsByDelay[getDelay(modelInfo, channel.queues.front())];
    std::string name = modelInfo.machines[channel.from].name + " -> " + modelInfo.machines[channel.to].name;
    const auto hasSameEnds = [&](const ChannelInfo& other) {
      return other.from == channel.from && other.to == channel.to;
    };
    if (std::ranges::count_if(modelInfo.channels, hasSameEnds) > 1)
      name += fmt::format(" (line {})", getStartPosition(modelInfo.sources, channel.span).line);
    names.push_back(std::move(name));
  }
  for (const auto& [delay, names] : channelsByDelay) {
    const std::string duration = delay ? "takes " + formatTickCount(*delay) : "may take any time";
    assumptions.push_back({"delay", fmt::format("a message {} on {}", duration, formatList(names, "and"))});
  }
  return assumptions;
}

}  // namespace protoreach
