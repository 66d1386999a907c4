#include "compiler/lowering/properties/temporal_builder.h"

#include <algorithm>
#include <bit>

namespace protoreach::lowering {

TemporalBuilder::ValueKey TemporalBuilder::getValueKey(Value value) {
  return {value.isConstant(), value.isConstant() ? value.getConstant() : value.getNode()->id};
}

Id TemporalBuilder::internCondition(Value condition) {
  const auto [found, isNew] = conditionBits_.try_emplace(getValueKey(condition), conditionBits_.size());
  const Id bit = found->second;
  if (!isNew) return bit;
  conditions_.push_back(condition);
  if (bit % 64 == 0) atomWords_.emplace_back(0);
  atomWords_.back() = atomWords_.back() | select(condition, Value(1) << bit % 64, 0);
  return bit;
}

Id TemporalBuilder::internEventPattern(Id event, std::vector<std::optional<SymbolicValue>> arguments) {
  const auto isSameArgument = [](const std::optional<SymbolicValue>& left, const std::optional<SymbolicValue>& right) {
    return left && right ? equal(*left, *right).isTrue() : !left && !right;
  };
  std::vector<EventPattern>& patterns = eventPatterns[event];
  context.module.pool->chargeBudget(patterns.size());
  for (const EventPattern& pattern : patterns) {
    if (std::ranges::equal(pattern.arguments, arguments, isSameArgument)) return pattern.atom;
  }
  return patterns.emplace_back(info.eventAtomCount++, std::move(arguments)).atom;
}

temporal::Operand TemporalBuilder::internOperand(Value value, Validity validity) {
  if (value.isConstant()) return {.offset = value.getConstant()};
  const auto [found, isNew] = operands_.try_emplace(getValueKey(value));
  if (!isNew) return found->second;
  // A value outside its interval would overwrite its neighbours, so it gets a word of its own.
  const auto width = validity == Validity::Always
                         ? static_cast<std::uint32_t>(std::bit_width(value.getInterval().getSpan()))
                         : wordBits;
  if (usedSubjectBits_ + width > wordBits) {
    subjectWords_.emplace_back(0);
    usedSubjectBits_ = 0;
  }
  const BitField field{static_cast<std::uint32_t>(subjectWords_.size() - 1), usedSubjectBits_, width};
  subjectWords_.back() = subjectWords_.back() | ((value - value.getMin()) << field.shift);
  usedSubjectBits_ += width;
  return found->second = {value.getMin(), field};
}

void TemporalBuilder::fixValue(temporal::FixedCounts& counts, const model::Type& type, Value value) {
  if (type.kind != model::TypeKind::Symmetric) return;
  const auto index = static_cast<std::size_t>(
      std::ranges::find(info.symmetricTypes, type.name, &temporal::SymmetricType::name) - info.symmetricTypes.begin());
  if (index == info.symmetricTypes.size()) info.symmetricTypes.push_back({type.name, static_cast<Id>(type.count())});
  if (index >= counts.size()) counts.resize(index + 1);
  counts[index] = std::max(counts[index], static_cast<Id>(value.isConstant() ? value.getConstant() + 1 : type.count()));
}

void TemporalBuilder::fixAllValues(temporal::FixedCounts& counts, const model::Type& type) {
  fixValue(counts, type, type.high);
  if (type.index) fixAllValues(counts, *type.index);
  if (type.element) fixAllValues(counts, *type.element);
  for (const model::Field& field : type.fields) fixAllValues(counts, *field.type);
}

void TemporalBuilder::finish() {
  // Registers the types that only variables have.
  temporal::FixedCounts allCounts;
  for (const model::Machine& machine : context.model.machines) {
    if (machine.index) fixAllValues(allCounts, *machine.index);
    for (const model::Variable& variable : machine.variables) fixAllValues(allCounts, *variable.type);
  }
  for (temporal::Case& temporalCase : info.cases) temporalCase.fixedCounts.resize(info.symmetricTypes.size());
  for (temporal::StepInfo& step : info.steps) {
    for (temporal::SubjectPattern& pattern : step.subjects) pattern.fixedCounts.resize(info.symmetricTypes.size());
  }
  info.atomWordCount = static_cast<Id>(atomWords_.size());
  info.subjectWordCount = static_cast<Id>(subjectWords_.size());
  context.metadata.temporalColumnCount = std::max(info.atomWordCount, info.subjectWordCount);
  context.metadata.temporal = std::make_shared<const TemporalInfo>(std::move(info));
  context.module.atomWords = std::move(atomWords_);
  context.module.subjectWords = std::move(subjectWords_);
}

}  // namespace protoreach::lowering
