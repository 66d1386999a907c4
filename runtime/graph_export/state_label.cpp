#include "runtime/graph_export/state_label.h"

#include <fmt/format.h>

#include <map>

#include "runtime/report/decode/configurations.h"
#include "runtime/source/string_utils.h"

namespace protoreach {

StateLabelFormatter::StateLabelFormatter(const ModelInfo& modelInfo) : modelInfo_(&modelInfo) {
  for (const bool isService : {false, true}) {
    for (Id instance = 0; instance < modelInfo.instances.size(); ++instance) {
      if (getMachine(modelInfo, instance).service == isService) instances_.push_back(instance);
    }
    if (!isService) instancesBeforeQueues_ = instances_.size() == 2 ? 1 : instances_.size();
  }
  std::multimap<std::pair<std::optional<Id>, Id>, Id> queues;
  for (Id queue = 0; const QueueInfo& info : modelInfo.queues) queues.insert({{info.sender, info.receiver}, queue++});
  for (const auto& [endpoints, queue] : queues) queues_.push_back(queue);
}

std::string StateLabelFormatter::formatComponents(const auto& formatInstance, const auto& formatQueue,
                                                  const auto& formatFault) const {
  std::vector<std::string> parts;
  parts.reserve(instances_.size() + 1);
  for (const Id instance : instances_) parts.push_back(formatInstance(instance));
  std::vector<std::string> queues;
  queues.reserve(queues_.size());
  for (const Id queue : queues_) queues.push_back(formatQueue(queue));
  if (!queues.empty()) parts.insert(parts.begin() + instancesBeforeQueues_, joinStrings(queues, " "));
  for (Id fault = 0; fault < modelInfo_->faults.size(); ++fault) {
    const FaultInfo& info = modelInfo_->faults[fault];
    if (info.limit > 0) parts.push_back(info.name + formatFault(fault));
  }
  return "[" + joinStrings(parts) + "]";
}

std::string StateLabelFormatter::formatState(const DecodedState& state) const {
  const auto formatLocalState = [&](Id instance, const DecodedState::Instance& localState) {
    std::vector<std::string> variables = localState.variables;
    for (const std::optional<TickRange>& timer : localState.timers)
      variables.push_back(timer ? formatTickRange(*timer) : "-");
    return getMachine(*modelInfo_, instance).states[localState.state].name +
           (variables.empty() ? "" : "(" + joinStrings(variables) + ")");
  };
  const auto formatInstance = [&](Id instance) {
    const std::optional<Id> set = state.instances[instance].configurationSet;
    if (!set) return formatLocalState(instance, state.instances[instance]);
    std::vector<std::string> configurations;
    for (const DecodedState::Instance& configuration : decodeConfigurations(*modelInfo_, instance, *set))
      configurations.push_back(formatLocalState(instance, configuration));
    return "{" + joinStrings(configurations) + "}";
  };
  const auto formatQueue = [&](Id queue) {
    return state.queues[queue].empty() ? "-" : joinStrings(formatQueueEntries(*modelInfo_, state, queue), ".");
  };
  return formatComponents(formatInstance, formatQueue,
                          [&](Id fault) { return fmt::format("={}", state.faults[fault]); });
}

std::string StateLabelFormatter::formatLegend() const {
  const auto formatInstance = [&](Id instance) {
    std::vector<std::string> variables = getMachine(*modelInfo_, instance).variables;
    if (modelInfo_->time) variables.append_range(modelInfo_->time->timerNames[modelInfo_->instances[instance].machine]);
    return modelInfo_->instances[instance].name + (variables.empty() ? "" : "(" + joinStrings(variables) + ")");
  };
  return formatComponents(
      formatInstance, [&](Id queue) { return substitute(formatQueueName(*modelInfo_, queue), {{' ', ""}}); },
      [](Id /*fault*/) { return ""; });
}

}  // namespace protoreach
