#include "runtime/temporal/graph/ample_selector.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "runtime/support/bit_utils.h"
#include "runtime/temporal/step_inspector.h"

namespace protoreach::temporal {
namespace {

void collectAtoms(const Formula& formula, std::set<Automaton::Atom>& atoms) {
  if (formula.kind == FormulaKind::State || formula.kind == FormulaKind::Event)
    atoms.insert({formula.kind == FormulaKind::Event, formula.atom});
  for (const Formula& operand : formula.operands) collectAtoms(operand, atoms);
}

}  // namespace

AmpleSelector::AmpleSelector(const ModelInfo& modelInfo, std::span<const Id> cases)
    : dependencies_(modelInfo, {}),
      instanceCount_(modelInfo.instances.size()),
      blockCount_((instanceCount_ + 63) / 64),
      steps_(batchSize * instanceCount_),
      enabledInstances_(batchSize * blockCount_),
      selectedInstances_(enabledInstances_) {
  const TemporalInfo& info = *modelInfo.temporal;
  std::set<Automaton::Atom> atoms;
  for (const Id index : cases) {
    collectAtoms(info.cases[index].formula, atoms);
    for (const AntecedentUse& use : info.cases[index].antecedentUses) collectAtoms(use.formula, atoms);
  }
  const auto isVisibleAtom = [&atoms](Id atom) { return atoms.contains({false, atom}); };
  const auto isVisibleEvent = [&atoms](const EventCause& cause) { return atoms.contains({true, cause.atom}); };
  for (const auto& [step, label] : std::views::zip(info.steps, modelInfo.labels)) {
    std::uint8_t roles = 0;
    if (std::ranges::any_of(step.changedAtoms, isVisibleAtom)) roles |= visibleStep;
    if (std::ranges::any_of(step.events, isVisibleEvent)) roles |= visibleStep;
    const bool isFair = getFairness(modelInfo, SubjectKind::Instance, label.instance) != Fairness::None;
    if (step.isKeyCandidate && isFair) roles |= label.queue ? keyStep | keyReception : keyStep;
    labelInstances_.push_back(label.instance);
    labelRoles_.push_back(roles);
  }
}

void AmpleSelector::selectInstances(const Batch& batch, std::size_t row, std::span<std::uint64_t> selected) {
  const std::span<const std::uint64_t> enabled = std::span(enabledInstances_).subspan(row * blockCount_, blockCount_);
  const InstanceSteps* steps = &steps_[row * instanceCount_];
  const auto forEachEnabled = [enabled](std::span<const std::uint64_t> instances, const auto& visit) {
    for (std::size_t block = 0; block < enabled.size(); ++block)
      forEachBit(enabled[block] & instances[block], [&](std::size_t bit) { visit(static_cast<Id>(block * 64 + bit)); });
  };
  std::uint32_t totalCount = 0;
  forEachEnabled(enabled, [&](Id instance) { totalCount += steps[instance].count; });
  std::ranges::copy(enabled, selected.begin());
  // Receptions are preferred, so that queues stay short.
  std::pair minCost(true, totalCount);
  forEachEnabled(enabled, [&](Id keyInstance) {
    const auto [keyCount, keyRoles] = steps[keyInstance];
    std::pair cost((keyRoles & keyReception) == 0, keyCount);
    if ((keyRoles & (visibleStep | keyStep)) != keyStep || cost >= minCost) return;
    const std::span<const std::uint64_t> closure = dependencies_.getClosure(batch, row, keyInstance);
    std::uint8_t roles = 0;
    cost.second = 0;
    forEachEnabled(closure, [&](Id instance) {
      cost.second += steps[instance].count;
      roles |= steps[instance].roles;
    });
    if ((roles & visibleStep) != 0 || cost.second == totalCount || cost >= minCost) return;
    minCost = cost;
    std::ranges::copy(closure, selected.begin());
  });
}

void AmpleSelector::selectSuccessors(Batch& batch, std::span<std::uint8_t> isSelected) {
  std::ignore = batch.computeDependencies();
  const std::span<const OutputTag> tags = std::as_const(batch).getSuccessors();
  std::fill_n(enabledInstances_.begin(), batch.size() * blockCount_, 0);
  for (const OutputTag tag : tags) {
    const Id instance = labelInstances_[tag.getLabel()];
    InstanceSteps& steps = steps_[tag.getStateIndex() * instanceCount_ + instance];
    ++steps.count;
    steps.roles |= labelRoles_[tag.getLabel()];
    enabledInstances_[tag.getStateIndex() * blockCount_ + instance / 64] |= std::uint64_t{1} << instance % 64;
  }
  for (std::size_t row = 0; row < batch.size(); ++row)
    selectInstances(batch, row, std::span(selectedInstances_).subspan(row * blockCount_, blockCount_));
  for (const auto [tag, selected] : std::views::zip(tags, isSelected)) {
    const Id instance = labelInstances_[tag.getLabel()];
    steps_[tag.getStateIndex() * instanceCount_ + instance] = {};
    selected = selectedInstances_[tag.getStateIndex() * blockCount_ + instance / 64] >> instance % 64 & 1U;
  }
}

}  // namespace protoreach::temporal
