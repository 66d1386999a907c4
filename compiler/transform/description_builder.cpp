#include "compiler/transform/description_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/program/metadata/channel_properties.h"

#include "compiler/analysis/time_analysis.h"

namespace protoreach::transform {
namespace {

/// Checkpoints store these names, so they are part of the file format.
std::vector<StateVariable> listCheckpointVariables(const lowering::LoweredModel& lowered,
                                                   const ir::StateLayout& layout) {
  const ModelInfo& metadata = lowered.module.metadata;
  std::vector<StateVariable> variables;
  const auto addVariables = [&](const std::string& prefix, const std::vector<ir::Value>& fields) {
    for (std::size_t index = 0; index < fields.size(); ++index) {
      if (fields[index].isConstant()) continue;
      variables.push_back({fmt::format("{}#{}", prefix, index), static_cast<std::uint64_t>(fields[index].getMax()),
                           layout.getField(fields[index])});
    }
  };
  for (const lowering::Instance& instance : lowered.instances) {
    const std::string& name = metadata.instances[instance.id].name;
    addVariables("control " + name, {instance.controlState});
    addVariables("configurations " + name, {instance.configurationSet});
    for (std::size_t index = 0; index < instance.variables.size(); ++index) {
      addVariables(fmt::format("variable {}.{}", name, instance.machine->variables[index].name),
                   instance.variables[index].stateVariables);
    }
    for (std::size_t slot = 0; const lowering::TimerState& timer : instance.timers) {
      addVariables(fmt::format("timer {}.{}", name, slot++),
                   {timer.isRunning, timer.latest, timer.earliest != timer.latest ? timer.earliest : ir::Value()});
    }
  }
  for (std::size_t index = 0; index < lowered.faultCounters.size(); ++index) {
    addVariables("fault " + metadata.faults[index].name, {lowered.faultCounters[index]});
  }
  for (const lowering::Queue& queue : lowered.queues) {
    const std::string sender = queue.sender ? metadata.instances[*queue.sender].name : "*";
    addVariables(fmt::format("queue {} {}->{}", metadata.queues[queue.id].channel, sender,
                             metadata.instances[queue.receiver].name),
                 queue.content.getScalars());
  }
  return variables;
}

std::vector<State> packInitialStates(const ir::InitialValuations& valuations, const ir::StateLayout& layout) {
  const std::size_t variableCount = valuations.variables.size();
  std::vector<State> states(variableCount == 0 ? 1 : valuations.values.size() / variableCount, layout.initialState);
  for (std::size_t index = 0; index < valuations.values.size(); ++index) {
    const BitField field = layout.fields[valuations.variables[index % variableCount]];
    std::uint64_t& word = states[index / variableCount][field.word];
    word ^= (field.extract(word) ^ static_cast<std::uint64_t>(valuations.values[index])) << field.shift;
  }
  std::ranges::sort(states);
  return states;
}

void setLayout(const lowering::LoweredModel& lowered, const ir::StateLayout& layout, ModelInfo& modelInfo) {
  modelInfo.wordCount = layout.initialState.size();
  modelInfo.initialStates = packInitialStates(lowered.module.initialValuations, layout);
  for (InitialChoice& choice : modelInfo.initialChoices) {
    for (const ir::Value scalar : lowered.instances[choice.instance].variables[choice.variable].stateVariables) {
      choice.fields.push_back(layout.getField(scalar));
    }
  }
  modelInfo.stateVariables = listCheckpointVariables(lowered, layout);
  for (const lowering::Instance& instance : lowered.instances) {
    modelInfo.instances[instance.id].control = layout.getField(instance.controlState);
  }
  for (Id id = 0; id < modelInfo.queues.size(); ++id) {
    modelInfo.queues[id].length = layout.getField(lowered.module.queues[id].length);
  }
}

void setRankingFunction(const analysis::RankingFunction& ranking, ModelInfo& modelInfo) {
  for (Id id = 0; id < modelInfo.queues.size(); ++id) modelInfo.queues[id].weight = ranking.queueWeights[id];
  for (Id id = 0; id < modelInfo.instances.size(); ++id) modelInfo.instances[id].weights = ranking.stateWeights[id];
  for (Id id = 0; id < modelInfo.labels.size(); ++id) {
    modelInfo.labels[id].decreasesWeight = ranking.decreasesPotential[id];
  }
}

}  // namespace

ModelInfo buildDescription(const lowering::LoweredModel& lowered, const AnalysisResults& results) {
  ModelInfo modelInfo = lowered.module.metadata;
  setLayout(lowered, results.layout, modelInfo);

  const analysis::Independence independence = results.independence.value_or(analysis::Independence());
  modelInfo.sleepSetMasks = independence.independentGroups;

  modelInfo.canonicalizationPlans = results.canonicalization.plans;
  modelInfo.symmetricTypes = results.canonicalization.symmetricTypes;
  modelInfo.hasDeadData = results.canonicalization.hasDeadVariables;

  modelInfo.time = analysis::completeTimeInfo(lowered, results.layout);
  modelInfo.channelProperties = results.channelProperties;
  if (modelInfo.channelProperties && modelInfo.channelProperties->hasRendezvous)
    modelInfo.methodRestrictions.emplace_back(
        "no proof by k-multiparty compatibility, because a channel has capacity 0");
  if (results.liveness) setRankingFunction(results.liveness->rankingFunction, modelInfo);
  if (results.stubbornSets) {
    modelInfo.partialOrderTables = results.stubbornSets->tables;
    modelInfo.dependencyColumnCount = modelInfo.partialOrderTables->firstColumns.back();
  }
  return modelInfo;
}

}  // namespace protoreach::transform
