#include "runtime/temporal/search_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

namespace protoreach::temporal {
namespace {

/// Fewer permutations save less than canonicalisation costs.
constexpr std::uint64_t minProfitablePermutations = 6;

/// Returns the number of permutations that fix `fixedCounts`, or `minProfitablePermutations` if there are more.
std::uint64_t countPermutations(const ModelInfo& modelInfo, const FixedCounts& fixedCounts) {
  const TemporalInfo& info = *modelInfo.temporal;
  std::uint64_t count = 1;
  for (const auto& [type, fixedCount] : std::views::zip(info.symmetricTypes, fixedCounts)) {
    if (!std::ranges::contains(modelInfo.symmetricTypes, type.name)) continue;
    for (Id factor = 2; factor + fixedCount <= type.valueCount; ++factor)
      count = std::min(count * factor, minProfitablePermutations);
  }
  return count;
}

void enableSymmetry(const ModelInfo& modelInfo, const FixedCounts& fixedCounts, SearchGroup& group) {
  const std::vector<SymmetricType>& types = modelInfo.temporal->symmetricTypes;
  group.canonicalization.usesSymmetry = true;
  group.fixedCounts = fixedCounts;
  for (const std::string& name : modelInfo.symmetricTypes) {
    const auto type = std::ranges::find(types, name, &SymmetricType::name);
    group.canonicalization.fixedCounts.push_back(type != types.end() ? fixedCounts[type - types.begin()] : 0);
  }
  for (const auto [type, fixedCount] : std::views::zip(types, group.fixedCounts)) {
    if (fixedCount + 1 >= type.valueCount || !std::ranges::contains(modelInfo.symmetricTypes, type.name))
      fixedCount = type.valueCount;
  }
}

std::optional<std::string_view> findPartialOrderObstacle(const TemporalInfo& info, const Case& temporalCase) {
  if (!info.partialOrderObstacle.empty()) return info.partialOrderObstacle;
  if (!temporalCase.isStutterInvariant) return "the formula may depend on which step comes next";
  if (temporalCase.failureAtom) return "an atom may fail to evaluate";
  return std::nullopt;
}

}  // namespace

void addReductionNote(const ModelInfo& modelInfo, Id caseIndex, std::string_view reduction, std::string_view reason,
                      std::vector<std::string>& notes) {
  const std::string& name = modelInfo.properties[modelInfo.temporal->cases[caseIndex].property].name;
  std::string note = fmt::format("{} reduction is off for `{}`: {}", reduction, name, reason);
  if (!std::ranges::contains(notes, note)) notes.push_back(std::move(note));
}

std::vector<SearchGroup> planSearchGroups(const ModelInfo& modelInfo, std::span<const Id> cases, ReductionPolicy policy,
                                          std::vector<std::string>& notes) {
  const TemporalInfo& info = *modelInfo.temporal;
  const bool hasSymmetry = !modelInfo.symmetricTypes.empty();
  const bool hasPartialOrder = modelInfo.dependencyColumnCount > 0;
  std::map<std::optional<FixedCounts>, SearchGroup> groups;
  for (const Id index : cases) {
    const Case& temporalCase = info.cases[index];
    if (hasSymmetry && temporalCase.representative != index) continue;
    const std::uint64_t permutationCount = countPermutations(modelInfo, temporalCase.fixedCounts);
    if (hasSymmetry && permutationCount == 1)
      addReductionNote(modelInfo, index, "symmetry", "the values that it names leave no others to permute", notes);
    const bool usesSymmetry = permutationCount >= (policy == ReductionPolicy::Always ? 2 : minProfitablePermutations);

    const auto [found, isNew] =
        groups.try_emplace(usesSymmetry ? std::optional(temporalCase.fixedCounts) : std::nullopt);
    SearchGroup& group = found->second;
    if (isNew) {
      group.canonicalization.clearsDeadData = modelInfo.hasDeadData;
      group.usesPartialOrder = hasPartialOrder;
      if (usesSymmetry) enableSymmetry(modelInfo, temporalCase.fixedCounts, group);
    }
    group.cases.push_back(index);
    // The other cases of the group then cost less on the same graph than on one of their own.
    if (const auto obstacle = findPartialOrderObstacle(info, temporalCase); obstacle && hasPartialOrder) {
      group.usesPartialOrder = false;
      addReductionNote(modelInfo, index, "partial-order", *obstacle, notes);
    }
  }
  return {std::from_range, groups | std::views::values};
}

}  // namespace protoreach::temporal
