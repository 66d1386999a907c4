#include "runtime/temporal/step_inspector.h"

#include <algorithm>
#include <ranges>

namespace protoreach::temporal {

Subject instantiateSubject(const SubjectPattern& pattern, const Batch& batch, std::size_t row) {
  Subject subject{pattern.kind, pattern.instance, pattern.transition};
  for (const auto& [offset, field] : pattern.operands) {
    const std::uint64_t bits = field.width == 0 ? 0 : field.extract(batch.getTemporalColumn(field.word)[row]);
    subject.values.push_back(static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) + bits));
  }
  return subject;
}

Fairness getFairness(const ModelInfo& modelInfo, SubjectKind kind, Id instance) {
  if (kind == SubjectKind::Tick) return Fairness::Strong;
  const Fairness declared = modelInfo.temporal->fairness[modelInfo.instances[instance].machine];
  if (declared == Fairness::None || kind == SubjectKind::Label) return declared;
  return kind == SubjectKind::Medium ? Fairness::Strong : Fairness::Weak;
}

InspectedState StepInspector::inspect(std::span<const std::uint64_t> state) {
  const TemporalInfo& info = *modelInfo_->temporal;
  batch_.setState(0, state);
  batch_.run(KernelKind::Successors, 1);

  InspectedState result;
  std::vector<std::uint64_t> targets;
  batch_.materializeSuccessors(targets);
  for (const auto& [tag, target] : std::views::zip(batch_.getSuccessors(), targets | std::views::chunk(state.size()))) {
    result.steps.push_back({.label = tag.getLabel(), .target = State(target.begin(), target.end())});
  }
  for (const OutputTag tag : batch_.getFindings()) {
    const FindingKind kind = modelInfo_->findings[tag.getPayloadId()].kind;
    if (tag.getLabel() == OutputTag::noLabel || kind == FindingKind::Dropped) continue;
    result.steps.push_back({.label = tag.getLabel(), .isCut = kind == FindingKind::Cut});
  }
  std::ranges::sort(result.steps, {}, &InspectedStep::label);

  batch_.computeTemporalColumns(KernelKind::Atoms, 1, info.atomWordCount);
  for (Id atom = 0; atom < info.stateAtomCount; ++atom) result.atoms.push_back(batch_.hasAtom(0, atom));
  for (InspectedStep& step : result.steps) {
    for (const auto& [atom, condition] : info.steps[step.label].events) {
      if (!condition || batch_.hasAtom(0, *condition)) step.events.push_back(atom);
    }
  }

  batch_.computeTemporalColumns(KernelKind::SubjectValues, 1, info.subjectWordCount);
  for (InspectedStep& step : result.steps) {
    for (const SubjectPattern& pattern : info.steps[step.label].subjects) {
      (pattern.isFault ? step.faultedMedium.emplace() : step.subjects.emplace_back()) =
          instantiateSubject(pattern, batch_, 0);
    }
  }
  return result;
}

}  // namespace protoreach::temporal
