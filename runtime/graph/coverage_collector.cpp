#include "runtime/graph/coverage_collector.h"

#include <algorithm>
#include <ranges>

#include "runtime/program/metadata/service_automaton.h"

namespace protoreach {
namespace {

void mergeTable(Coverage::Table& table, const Coverage::Table& other) {
  for (std::size_t machine = 0; machine < other.size(); ++machine) {
    for (std::size_t index = 0; index < other[machine].size(); ++index) table[machine][index] |= other[machine][index];
  }
}

}  // namespace

CoverageCollector::CoverageCollector(const ModelInfo& modelInfo) : modelInfo_(&modelInfo) {
  coverage_.maxQueueLengths.resize(modelInfo.queues.size());
  for (const MachineInfo& machine : modelInfo.machines) {
    coverage_.enteredStates.emplace_back(machine.states.size());
    coverage_.takenTransitions.emplace_back(machine.transitions.size());
  }
}

bool CoverageCollector::addWordValues(std::size_t word, std::span<const std::uint64_t> values) {
  bool mayChange = false;
  for (std::size_t queue = 0; queue < modelInfo_->queues.size(); ++queue) {
    const BitField length = modelInfo_->queues[queue].length;
    std::uint64_t maxLength = coverage_.maxQueueLengths[queue];
    if (length.word != word || maxLength >= modelInfo_->queues[queue].allocatedCapacity) continue;
    for (const std::uint64_t value : values) maxLength = std::max(maxLength, length.extract(value));
    coverage_.maxQueueLengths[queue] = maxLength;
    mayChange = true;
  }
  for (const InstanceInfo& instance : modelInfo_->instances) {
    const BitField control = instance.control;
    const std::span<std::uint8_t> entered = coverage_.enteredStates[instance.machine];
    if (control.word != word || !std::ranges::contains(entered, 0)) continue;
    // The clamp keeps a corrupt state from a checkpoint in range.
    for (const std::uint64_t value : values) entered[std::min(control.extract(value), entered.size() - 1)] = 1;
    mayChange = true;
  }
  return mayChange;
}

void CoverageCollector::addLabel(Id label) {
  const Label& step = modelInfo_->labels[label];
  if (step.kind != StepKind::Transition) return;
  coverage_.takenTransitions[modelInfo_->instances[step.instance].machine][step.transition] = 1;
  if (step.receiver && step.receiver->transition)
    coverage_.takenTransitions[modelInfo_->instances[step.receiver->instance].machine][*step.receiver->transition] = 1;
}

void CoverageCollector::addFlags(std::span<const std::uint64_t> flags) {
  for (const auto& [machine, transition, flag] : modelInfo_->serviceFlags) {
    if (testFlag(flags, flag)) coverage_.takenTransitions[machine][transition] = 1;
  }
  for (const InstanceInfo& instance : modelInfo_->instances) {
    if (!instance.automaton) continue;
    for (auto [isEntered, flag] :
         std::views::zip(coverage_.enteredStates[instance.machine], instance.automaton->stateFlags)) {
      if (testFlag(flags, flag)) isEntered = 1;
    }
  }
}

void CoverageCollector::addBatch(const Batch& batch) {
  for (std::size_t word = 0; word < batch.getWordCount(); ++word) {
    addWordValues(word, {batch.getColumn(word), batch.size()});
  }
  for (const OutputTag tag : batch.getSuccessors()) addLabel(tag.getLabel());
  for (const OutputTag tag : batch.getFindings()) {
    if (tag.getLabel() != OutputTag::noLabel) addLabel(tag.getLabel());
  }
  if (modelInfo_->serviceFlags.empty()) return;
  std::vector<std::uint64_t> flags(modelInfo_->flagWordCount);
  for (std::size_t index = 0; index < batch.size(); ++index) batch.mergeFlagsInto(index, flags);
  addFlags(flags);
}

void CoverageCollector::merge(const Coverage& other) {
  for (auto [length, otherLength] : std::views::zip(coverage_.maxQueueLengths, other.maxQueueLengths)) {
    length = std::max(length, otherLength);
  }
  mergeTable(coverage_.enteredStates, other.enteredStates);
  mergeTable(coverage_.takenTransitions, other.takenTransitions);
}

}  // namespace protoreach
