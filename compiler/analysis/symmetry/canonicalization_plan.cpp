#include "compiler/analysis/symmetry/canonicalization_plan.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>
#include <utility>

#include "compiler/analysis/symmetry/clearing_plan.h"
#include "compiler/analysis/symmetry/slot_builder.h"
#include "compiler/lowering/context/service_tables.h"
#include "compiler/lowering/values/enumerated_types.h"

namespace protoreach::analysis {
namespace {

/// The symmetric types on which the configuration set of a nondeterministic service or an ordinal depends.
std::set<std::string> collectFixedTypes(const lowering::LoweredModel& lowered) {
  std::set<std::string> names = lowering::collectEnumeratedSymmetricTypes(lowered.model);
  for (const lowering::Instance& instance : lowered.instances) {
    if (instance.tables) names.insert_range(instance.tables->symmetricTypes);
  }
  return names;
}

class PlanBuilder {
 public:
  PlanBuilder(const lowering::LoweredModel& lowered, const ir::StateLayout& layout, const DeadData& dead,
              std::uint64_t maxTypeSize)
      : lowered_(lowered), layout_(layout), dead_(dead), slots_(plan_, maxTypeSize, collectFixedTypes(lowered)) {}

  [[nodiscard]] const std::vector<const model::Type*>& getTypes() const { return slots_.getTypes(); }

  /// Throws `ir::SizeLimitExceeded`.
  canonical::SymmetryPlan buildPlan() {
    for (const lowering::Instance& instance : lowered_.instances) addInstance(instance);
    for (const lowering::Queue& queue : lowered_.queues) addQueue(queue);
    std::set<std::uint32_t> words;
    for (const canonical::Guard& guard : plan_.guards) words.insert(guard.field.word);
    for (const canonical::FieldMove& move : plan_.fieldMoves) words.insert(move.field.word);
    for (const canonical::BitMove& move : plan_.bitMoves) words.insert(move.halfWord / 2);
    for (const canonical::Multiset& multiset : plan_.multisets) words.insert(multiset.length.word);
    plan_.words.assign_range(words);
    return std::move(plan_);
  }

 private:
  /// The first step of an access path, and the first step within a queue.
  enum RootStep : std::uint8_t { Control, Variables, Queues, Timers };
  enum QueueStep : std::uint8_t { Length, Entries, Senders, Messages };

  /// The bits that are reserved for the length of a queue without a capacity, whatever its allocated capacity.
  static constexpr std::uint32_t unlimitedLengthWidth = 16;

  AccessPath getInstancePath(const AccessPath& from, const lowering::Instance& instance) const {
    const model::TypeRef& index = instance.machine->index;
    return index ? slots_.selectElement(from / instance.machineId, *index, instance.index - index->low)
                 : from / instance.machineId;
  }

  void addInstance(const lowering::Instance& instance) {
    const BitField control = layout_.getField(instance.controlState);
    slots_.addBits(getInstancePath({.path = {Control}}, instance), {control});
    for (Id id = 0; id < instance.variables.size(); ++id) {
      const auto dead = dead_.values.variables.find({instance.machineId, id});
      std::vector<StoredScalar> scalars;
      for (const ir::Value& variable : instance.variables[id].stateVariables) {
        StoredScalar scalar{layout_.getField(variable)};
        if (dead != dead_.values.variables.end() && !dead->second[scalars.size()].empty()) {
          scalar.liveGuard =
              makeControlGuard(control, dead->second[scalars.size()], instance.machine->states.size(), false);
          scalar.isDead = std::ranges::max(scalar.liveGuard->values) == 0;
        }
        scalars.push_back(std::move(scalar));
      }
      if (scalars.empty()) continue;
      std::span<const StoredScalar> remaining = scalars;
      slots_.addValue(getInstancePath({.path = {Variables, id}}, instance), *instance.machine->variables[id].type,
                      remaining);
    }
    addTimers(instance);
  }

  void addTimers(const lowering::Instance& instance) {
    auto timer = instance.timers.begin();
    for (Id id = 0; id < instance.machine->timers.size(); ++id) {
      const model::TypeRef& index = instance.machine->timers[id].index;
      const AccessPath timerPath = getInstancePath({.path = {Timers, id}}, instance);
      for (std::int64_t ordinal = 0; std::cmp_less(ordinal, index ? index->count() : 1); ++ordinal, ++timer) {
        const AccessPath element = index ? slots_.selectElement(timerPath, *index, ordinal) : timerPath;
        if (element.indexes.empty()) continue;
        slots_.addBits(element / 0, {layout_.getField(timer->isRunning)});
        slots_.addBits(element / 1, {layout_.getField(timer->latest)});
        if (timer->earliest != timer->latest) slots_.addBits(element / 2, {layout_.getField(timer->earliest)});
      }
    }
  }

  void addQueue(const lowering::Queue& queue) {
    AccessPath accessPath = getInstancePath({.path = {Queues, queue.channel - lowered_.model.channels.data()}},
                                            lowered_.instances[queue.receiver]);
    if (queue.sender) accessPath = getInstancePath(accessPath, lowered_.instances[*queue.sender]);
    accessPath.queuePath = accessPath.path;
    const bool entriesMayChange = containsPermutedValues(queue);
    if (!entriesMayChange && accessPath.indexes.empty()) return;

    const QueueFields fields(queue, layout_, dead_);
    const canonical::Multiset& content = fields.getContent();
    const std::optional<std::int64_t> capacity = queue.channel->capacity;
    slots_.addBits(accessPath / Length, {content.length},
                   capacity ? std::bit_width(static_cast<std::uint64_t>(*capacity)) : unlimitedLengthWidth);
    const bool needsSorting = entriesMayChange && fields.isMultiset();
    for (std::size_t position = 0; position < content.entries.size(); ++position) {
      AccessPath entry = accessPath / Entries / (needsSorting ? 0 : static_cast<std::int64_t>(position));
      if (needsSorting) {
        entry.entry = entryCount_++;
        entry.multisetPosition = static_cast<std::int64_t>(position);
      }
      for (std::int64_t word = 0; const BitField field : content.entries[position])
        slots_.addBits(entry / Entries / word++, {field});
      if (entriesMayChange) addEntryValues(entry, queue, fields, position);
    }
    if (needsSorting && content.entries.size() > 1) plan_.multisets.push_back(content);
  }

  bool containsPermutedValues(const lowering::Queue& queue) const {
    const auto isPermuted = [this](Id machine) { return getPermutedIndex(machine) != nullptr; };
    if (!queue.sender && std::ranges::any_of(queue.channel->senders, isPermuted)) return true;
    return std::ranges::any_of(queue.channel->messages, [&](Id message) {
      return std::ranges::any_of(lowered_.model.messages[message].fields, [this](const model::Field& field) {
        return slots_.containsPermutedType(*field.type);
      });
    });
  }

  const model::Type* getPermutedIndex(Id machine) const {
    const model::TypeRef& index = lowered_.model.machines[machine].index;
    return index && slots_.isPermutedType(*index) ? index.get() : nullptr;
  }

  void addEntryValues(AccessPath entry, const lowering::Queue& queue, const QueueFields& fields, std::size_t position) {
    entry.queueIndexCount = entry.indexes.size();
    const canonical::Multiset& content = fields.getContent();
    const canonical::Guard isOccupied{.field = content.length, .low = position + 1, .high = content.entries.size()};
    const bool areAllSendersLive =
        std::ranges::none_of(queue.channel->messages, [&](Id message) { return fields.isSenderDead(message); });
    if (areAllSendersLive) addSender(entry.withGuard(isOccupied) / Senders, queue, fields.getSender(position));

    for (const Id message : queue.channel->messages) {
      const std::optional<canonical::Guard> isMessage = fields.getMessageGuard(position, message);
      // An unused entry has the code 0.
      const AccessPath messagePath =
          (isMessage && isMessage->low > 0 ? entry : entry.withGuard(isOccupied)).withGuard(isMessage) / Messages /
          message;
      if (!areAllSendersLive && !fields.isSenderDead(message))
        addSender(messagePath / Senders, queue, fields.getSender(position));
      const std::vector<StoredScalar> scalars = fields.getScalars(position, message);
      std::span<const StoredScalar> remaining = scalars;
      for (std::int64_t index = 0; const auto& field : queue.format->getMessageFormat(message).fields)
        slots_.addValue(messagePath / Messages / index++, *field.type, remaining);
    }
  }

  void addSender(const AccessPath& accessPath, const lowering::Queue& queue, BitField sender) {
    for (const Id machine : queue.channel->senders) {
      const model::Type* index = getPermutedIndex(machine);
      const std::int64_t low = lowered_.getInstanceRange(machine).low - queue.format->getSenderRange().low;
      if (index != nullptr)
        slots_.addReference(accessPath / machine, {sender}, static_cast<std::uint32_t>(low), *index);
    }
  }

  const lowering::LoweredModel& lowered_;
  const ir::StateLayout& layout_;
  const DeadData& dead_;
  canonical::SymmetryPlan plan_;
  SlotBuilder slots_;
  Id entryCount_ = 0;
};

/// Whether the iteration order of a quantifier is observable: one iteration may fail and another overflow, and the
/// earlier one decides the outcome.
bool isIterationOrderObservable(const ModelInfo& modelInfo) {
  return std::ranges::contains(modelInfo.findings, FindingKind::Overflow, &Finding::kind);
}

/// Fills in the two plans that permute, with as many types as the slot limit allows, and returns the names of those
/// types. The second plan is for states in which `dead` is cleared, unless that is null.
std::vector<std::string> addSymmetryPlans(const lowering::LoweredModel& lowered, const ir::StateLayout& layout,
                                          const DeadData* dead, std::array<canonical::SymmetryPlan, 2>& plans) {
  const DeadData noDeadData;
  for (std::uint64_t maxTypeSize = canonical::maxSymmetricValues; maxTypeSize > 1;) {
    PlanBuilder builder(lowered, layout, noDeadData, maxTypeSize);
    try {
      plans[0] = builder.buildPlan();
      if (builder.getTypes().empty()) break;
      if (dead != nullptr) {
        // A type that occurs only in dead data is absent from the second plan.
        PlanBuilder liveBuilder(lowered, layout, *dead, maxTypeSize);
        plans[1] = liveBuilder.buildPlan();
        for (auto [planType, type] : std::views::zip(plans[1].types, liveBuilder.getTypes()))
          planType.nameIndex =
              static_cast<Id>(std::ranges::find(builder.getTypes(), type) - builder.getTypes().begin());
      }
      return builder.getTypes() | std::views::transform(&model::Type::name) | std::ranges::to<std::vector>();
    } catch (const ir::SizeLimitExceeded&) {
      maxTypeSize = 1;
      for (const model::Type* type : builder.getTypes()) maxTypeSize = std::max(maxTypeSize, type->count() - 1);
    }
  }
  return {};
}

}  // namespace

Canonicalization planCanonicalization(const lowering::LoweredModel& lowered, const ir::StateLayout& layout,
                                      DeadVariableSet deadVariables) {
  const DeadData dead{std::move(deadVariables), findDeadSenders(lowered)};
  CanonicalizationPlans plans{.clearingGroups = planClearing(lowered, layout, dead)};
  Canonicalization result{.hasDeadVariables = !plans.clearingGroups.empty()};
  if (!isIterationOrderObservable(lowered.module.metadata)) {
    result.symmetricTypes =
        addSymmetryPlans(lowered, layout, result.hasDeadVariables ? &dead : nullptr, plans.symmetryPlans);
  }
  if (result.hasDeadVariables || !result.symmetricTypes.empty()) {
    result.plans = std::make_shared<const CanonicalizationPlans>(std::move(plans));
  }
  return result;
}

}  // namespace protoreach::analysis
