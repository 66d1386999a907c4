#include "runtime/temporal/product/fairness_table.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "runtime/support/hash.h"

namespace protoreach::temporal {
namespace {

constexpr unsigned conditionCacheBits = 14;

bool isFixedBy(const SubjectPattern& pattern, const FixedCounts& fixedCounts) {
  return std::ranges::equal(pattern.fixedCounts, fixedCounts, std::less_equal());
}

}  // namespace

FairnessTable::FairnessTable(CompiledModel& model, const FairnessScope& scope)
    : modelInfo_(&model.getModelInfo()), batch_(model) {
  for (const auto& [step, label] : std::views::zip(modelInfo_->temporal->steps, modelInfo_->labels)) {
    addUses(step, label, scope);
    firstUses_.push_back(static_cast<Id>(uses_.size()));
  }
}

void FairnessTable::addUses(const StepInfo& step, const Label& label, const FairnessScope& scope) {
  bool takesInstance = false;
  for (const SubjectPattern& pattern : step.subjects) {
    if (getFairness(*modelInfo_, pattern.kind, pattern.instance) == Fairness::None) continue;
    if (scope.fixedCounts && !isFixedBy(pattern, *scope.fixedCounts)) continue;
    if (pattern.kind == SubjectKind::Medium) {
      addUse(pattern, pattern.isFault ? ConditionRole::Request : ConditionRole::Response);
    } else if (!scope.isReordered || (pattern.kind == SubjectKind::Instance && step.isPersistent)) {
      addUse(pattern, ConditionRole::Regular);
      takesInstance = true;
    }
  }
  // Any step of an instance may disable its other steps for a while, and a reordering may hide that.
  if (scope.isReordered && !takesInstance)
    addUse({.kind = SubjectKind::Instance, .instance = label.instance}, ConditionRole::Response);
}

void FairnessTable::addUse(const SubjectPattern& pattern, ConditionRole role) {
  if (std::ranges::all_of(pattern.operands, [](const Operand& operand) { return operand.field.width == 0; })) {
    uses_.push_back({.condition = internSubject(instantiateSubject(pattern, batch_, 0)), .role = role});
    return;
  }
  uses_.push_back({.pattern = &pattern, .role = role});
  cache_.resize(std::size_t{1} << conditionCacheBits);
}

Id FairnessTable::internSubject(Subject subject) {
  const Fairness fairness = getFairness(*modelInfo_, subject.kind, subject.instance);
  const auto [found, isNew] = conditions_.try_emplace(std::move(subject), conditions_.size());
  if (isNew) isStrong_.push_back(fairness == Fairness::Strong ? 1 : 0);
  return found->second;
}

Id FairnessTable::findCondition(Id use, std::size_t row) {
  const SubjectPattern& pattern = *uses_[use].pattern;
  std::uint64_t operandBits = 0;
  std::uint32_t bitCount = 0;
  for (const auto& [offset, field] : pattern.operands) {
    if (field.width == 0) continue;
    operandBits = operandBits << field.width | field.extract(batch_.getTemporalColumn(field.word)[row]);
    bitCount += field.width;
  }
  if (bitCount > 64) return internSubject(instantiateSubject(pattern, batch_, row));
  CacheEntry& entry = cache_[(operandBits * goldenRatioMultiplier + use * mixMultiplier) >> (64 - conditionCacheBits)];
  if (entry.use != use || entry.operandBits != operandBits)
    entry = {operandBits, use, internSubject(instantiateSubject(pattern, batch_, row))};
  return entry.condition;
}

void FairnessTable::loadStates(const StateGraph& graph, std::span<const Id> states) {
  if (cache_.empty()) return;
  graph.decodeStates(states, batch_.getColumn(0), scratch_);
  batch_.computeTemporalColumns(KernelKind::SubjectValues, states.size(), modelInfo_->temporal->subjectWordCount);
}

void FairnessTally::clear() {
  for (const Id condition : listed_) counters_[condition] = {};
  listed_.clear();
  nodeCount_ = 0;
}

void FairnessTally::listCondition(Id condition) {
  if (condition >= counters_.size()) counters_.resize(std::size_t{condition} + 1);
  counters_[condition].isListed = true;
  listed_.push_back(condition);
}

FairnessTally::UnmetCounts FairnessTally::countUnmetConditions() const {
  UnmetCounts counts;
  for (const Id condition : listed_) {
    if (isUnmet(condition)) ++(table_->isStrong(condition) ? counts.strong : counts.weak);
  }
  return counts;
}

}  // namespace protoreach::temporal
