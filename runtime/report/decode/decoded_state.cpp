#include "runtime/report/decode/decoded_state.h"

#include <fmt/format.h>

#include "runtime/report/text_utils.h"
#include "runtime/types/format.h"

namespace protoreach {

DecodedState decodeState(const ModelInfo& modelInfo, const StateDetails& stateDetails) {
  DecodedState state;
  state.instances.resize(modelInfo.instances.size());
  state.queues.resize(modelInfo.queues.size());
  state.faults.resize(modelInfo.faults.size());
  for (Id instance = 0; instance < state.instances.size(); ++instance) {
    state.instances[instance].variables.resize(getMachine(modelInfo, instance).variables.size());
    if (modelInfo.time)
      state.instances[instance].timers.resize(modelInfo.time->timerNames[modelInfo.instances[instance].machine].size());
  }
  for (const Annotation& note : stateDetails.annotations) {
    const AnnotationInfo& annotationInfo = modelInfo.annotationInfos[note.infoId];
    switch (annotationInfo.kind) {
      case AnnotationKind::Control:
        state.instances[annotationInfo.instance].state = static_cast<Id>(note.values[0].number);
        state.instances[annotationInfo.instance].final = note.values[1].number != 0;
        break;
      case AnnotationKind::Variable:
        state.instances[annotationInfo.instance].variables[annotationInfo.item] =
            model::format(note.values[0], *annotationInfo.types[0]);
        break;
      case AnnotationKind::ConfigurationSet:
        state.instances[annotationInfo.instance].configurationSet = static_cast<Id>(note.values[0].number);
        break;
      case AnnotationKind::FaultCount: state.faults[annotationInfo.item] = note.values[0].number; break;
      case AnnotationKind::QueueEntry:
        state.queues[annotationInfo.queue].push_back(
            {.sender = static_cast<Id>(note.values[0].number),
             .message = annotationInfo.item,
             .text = formatWithArguments(modelInfo.messages[annotationInfo.item], annotationInfo, note, 1)});
        break;
      case AnnotationKind::EntryAge: state.queues[annotationInfo.queue].back().age = note.values[0].number; break;
      case AnnotationKind::RunningTimer:
        state.instances[annotationInfo.instance].timers[annotationInfo.item] =
            TickRange{note.values[0].number, note.values[1].number};
        break;
      default: break;
    }
  }
  return state;
}

const MachineInfo& getMachine(const ModelInfo& modelInfo, Id instance) {
  return modelInfo.machines[modelInfo.instances[instance].machine];
}

const StateInfo& getControlState(const ModelInfo& modelInfo, const DecodedState& state, Id instance) {
  return getMachine(modelInfo, instance).states[state.instances[instance].state];
}

std::string formatQueueName(const ModelInfo& modelInfo, Id queue) {
  const QueueInfo& info = modelInfo.queues[queue];
  return (info.sender ? modelInfo.instances[*info.sender].name : "*") + " -> " +
         modelInfo.instances[info.receiver].name;
}

std::string formatWithArguments(std::string name, const AnnotationInfo& annotationInfo, const Annotation& note,
                                std::size_t firstValue) {
  for (std::size_t index = firstValue; index < note.values.size(); ++index) {
    name += index == firstValue ? "(" : ", ";
    name += model::format(note.values[index], *annotationInfo.types[index]);
  }
  if (note.values.size() > firstValue) name += ")";
  return name;
}

std::string formatTickRange(TickRange range) {
  return range.earliest == range.latest ? std::to_string(range.latest)
                                        : fmt::format("{}..{}", range.earliest, range.latest);
}

std::string formatTickCount(TickRange range) {
  return formatTickRange(range) + (range == TickRange{1, 1} ? " tick" : " ticks");
}

std::string formatTimer(const std::optional<TickRange>& timer) {
  if (!timer) return "stopped";
  return timer->latest == 0 ? "due" : "due in " + formatTickCount(*timer);
}

std::string formatVariables(const ModelInfo& modelInfo, const DecodedState& state, Id instance) {
  std::vector<std::string> variables = getMachine(modelInfo, instance).variables;
  for (std::size_t index = 0; index < variables.size(); ++index) {
    variables[index] += " = " + state.instances[instance].variables[index];
  }
  for (std::size_t slot = 0; slot < state.instances[instance].timers.size(); ++slot) {
    const std::optional<TickRange>& timer = state.instances[instance].timers[slot];
    if (timer)
      variables.push_back(modelInfo.time->timerNames[modelInfo.instances[instance].machine][slot] + " " +
                          formatTimer(timer));
  }
  return joinStrings(variables);
}

std::vector<std::string> formatQueueEntries(const ModelInfo& modelInfo, const DecodedState& state, Id queue) {
  std::vector<std::string> entries;
  for (const DecodedMessage& entry : state.queues[queue]) {
    entries.push_back(entry.text);
    if (!modelInfo.queues[queue].sender) entries.back() += " from " + modelInfo.instances[entry.sender].name;
    if (entry.age) entries.back() += fmt::format(" (age {})", *entry.age);
  }
  return entries;
}

}  // namespace protoreach
