#include "compiler/analysis/symmetry/clearing_plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "compiler/analysis/symmetry/guard_table.h"
#include "compiler/analysis/symmetry/queue_fields.h"

namespace protoreach::analysis {
namespace {

class ClearingPlanner {
 public:
  ClearingPlanner(const lowering::LoweredModel& lowered, const ir::StateLayout& layout, const DeadData& dead)
      : layout_(layout), dead_(dead), parentWords_(layout.initialState.size()) {
    std::ranges::iota(parentWords_, 0);
    for (const lowering::Instance& instance : lowered.instances) addInstance(instance);
    for (const lowering::Queue& queue : lowered.queues) addQueue(queue);
  }

  /// Each word gets a group of its own, except that the words of a multiset share one.
  [[nodiscard]] std::vector<canonical::ClearingGroup> buildGroups() {
    std::map<std::uint32_t, GroupBuilder> builders;
    for (const auto& [key, bits] : deadBits_) {
      const auto& [guard, word, bias] = key;
      GroupBuilder& builder = builders[findRootWord(word)];
      builder.targetWords.insert(word);
      builder.group.deadBits.push_back({.word = word, .bias = bias, .bits = bits});
      if (!guard) continue;
      builder.inputWords.insert(guards_[*guard].field.word);
      builder.group.deadBits.back().guard = builder.guardTable.intern(guards_[*guard], builder.group.guards);
    }
    for (canonical::Multiset& multiset : multisets_) {
      GroupBuilder& builder = builders[findRootWord(multiset.entries.front().front().word)];
      builder.inputWords.insert(multiset.length.word);
      for (const BitField field : multiset.entries | std::views::join) builder.targetWords.insert(field.word);
      builder.group.multisets.push_back(std::move(multiset));
    }
    std::vector<canonical::ClearingGroup> groups;
    for (GroupBuilder& builder : builders | std::views::values) {
      builder.group.targetWords.assign_range(builder.targetWords);
      std::ranges::set_difference(builder.inputWords, builder.targetWords,
                                  std::back_inserter(builder.group.inputWords));
      groups.push_back(std::move(builder.group));
    }
    return groups;
  }

 private:
  struct GroupBuilder {
    canonical::ClearingGroup group;
    GuardTable guardTable;
    std::set<std::uint32_t> targetWords;
    std::set<std::uint32_t> inputWords;
  };

  /// Returns whether `field` has any bits.
  bool addDeadField(BitField field, std::uint64_t bias, const std::optional<canonical::Guard>& guard) {
    if (field.width == 0) return false;
    const std::optional<Id> guardId = guard ? std::optional(guardTable_.intern(*guard, guards_)) : std::nullopt;
    deadBits_[{guardId, field.word, bias}] |= static_cast<std::uint64_t>(ir::getLowBitMask(field.width)) << field.shift;
    return true;
  }

  void addInstance(const lowering::Instance& instance) {
    const BitField control = layout_.getField(instance.controlState);
    for (Id id = 0; id < instance.variables.size(); ++id) {
      const auto dead = dead_.values.variables.find({instance.machineId, id});
      if (dead == dead_.values.variables.end()) continue;
      for (const auto& [variable, states] : std::views::zip(instance.variables[id].stateVariables, dead->second)) {
        if (states.empty()) continue;
        std::optional<canonical::Guard> guard;
        if (control.width > 0) guard = makeControlGuard(control, states, instance.machine->states.size(), true);
        addDeadField(layout_.getField(variable), 0, guard);
      }
    }
  }

  /// An unused entry is 0, and stays so whichever of its bits are cleared.
  void addQueue(const lowering::Queue& queue) {
    const QueueFields fields(queue, layout_, dead_);
    const canonical::Multiset& content = fields.getContent();
    const bool areAllSendersDead =
        std::ranges::all_of(queue.channel->messages, [&](Id message) { return fields.isSenderDead(message); });
    bool hasDeadBits = false;
    for (std::size_t position = 0; position < content.entries.size(); ++position) {
      for (const Id message : queue.channel->messages) {
        const std::optional<canonical::Guard> guard = fields.getMessageGuard(position, message);
        if (fields.isSenderDead(message))
          hasDeadBits |= addDeadField(fields.getSender(position), 0, areAllSendersDead ? std::nullopt : guard);
        for (const StoredScalar& scalar : fields.getScalars(position, message)) {
          if (scalar.isDead) hasDeadBits |= addDeadField(scalar.field, scalar.bias, guard);
        }
      }
    }
    if (!hasDeadBits || !fields.isMultiset()) return;
    const std::uint32_t rootWord = findRootWord(content.entries.front().front().word);
    for (const BitField field : content.entries | std::views::join) parentWords_[findRootWord(field.word)] = rootWord;
    multisets_.push_back(content);
  }

  [[nodiscard]] std::uint32_t findRootWord(std::uint32_t word) {
    while (parentWords_[word] != word) word = parentWords_[word] = parentWords_[parentWords_[word]];
    return word;
  }

  const ir::StateLayout& layout_;
  const DeadData& dead_;
  /// A union-find forest of the state words.
  std::vector<std::uint32_t> parentWords_;
  GuardTable guardTable_;
  std::vector<canonical::Guard> guards_;
  /// By guard, word and bias.
  std::map<std::tuple<std::optional<Id>, std::uint32_t, std::uint64_t>, std::uint64_t> deadBits_;
  std::vector<canonical::Multiset> multisets_;
};

}  // namespace

std::vector<canonical::ClearingGroup> planClearing(const lowering::LoweredModel& lowered, const ir::StateLayout& layout,
                                                   const DeadData& dead) {
  return ClearingPlanner(lowered, layout, dead).buildGroups();
}

}  // namespace protoreach::analysis
