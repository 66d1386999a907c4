#include "runtime/liveness/off_grid/off_grid_traps.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "runtime/graph/explicit_graph_builder.h"
#include "runtime/program/metadata/time_info.h"

namespace protoreach {
namespace {

constexpr std::size_t conditionsPerGroup = 64;

/// For each condition, computes the greatest closed set that breaks it. No member of that set satisfies the condition.
/// With each member it contains the target of every certain step, and of at least one regular step.
class OffGridTrapAnalysis {
 public:
  OffGridTrapAnalysis(CompiledModel& model, CheckSet checks, CancellationToken& cancellation)
      : model_(model),
        modelInfo_(model.getModelInfo()),
        cancellation_(cancellation),
        isTimeIndependent_(findTimeIndependentLabels(modelInfo_)) {
    for (Id id = 0; id < modelInfo_.livenessConditions.size(); ++id) {
      const LivenessCondition& condition = modelInfo_.livenessConditions[id];
      if (condition.isWarning || condition.check == Check::Timelock || !checks.has(condition.check, condition.property))
        continue;
      if (groups_.empty() || groups_.back().conditions.size() == conditionsPerGroup) groups_.emplace_back();
      groups_.back().conditions.push_back(id);
    }
    for (const Label& label : modelInfo_.labels) {
      for (ConditionGroup& group : groups_) group.labelMasks.push_back(getUnsatisfiedMask(group, label.flags));
    }
  }

  /// Expands twice as many states in each round, until no set contains a candidate or every state is expanded.
  std::set<Id> run(std::span<const SccCandidate> candidates) && {
    StateInterner states(modelInfo_.wordCount);
    for (const SccCandidate& candidate : candidates) states.intern(candidate.state);
    const Id candidateCount = states.size();
    ExplicitGraphBuilder builder(model_, states, StepFilter::Regular);
    for (std::uint64_t stateLimit = candidateCount;; stateLimit = 2 * std::uint64_t{getStateCount()}) {
      while (getStateCount() < stateLimit && builder.expandBatch()) {
        cancellation_.throwIfCancelled();
        const Id firstState = getStateCount();
        addSteps(builder, firstState);
        addMasks(builder.getBatch(), firstState);
      }
      std::set<Id> conditions = findConditionsOfCandidates(candidateCount);
      if (conditions.empty() || getStateCount() == states.size()) return conditions;
    }
  }

 private:
  /// Bit `i` of a mask belongs to `conditions[i]`.
  struct ConditionGroup {
    std::vector<Id> conditions;
    /// By label: the conditions that the step does not satisfy.
    std::vector<std::uint64_t> labelMasks;
    /// By state: the conditions whose set still contains it.
    std::vector<std::uint64_t> stateMasks;
  };

  /// A regular step. One that runs `cut` is a self-loop.
  struct RegularStep {
    Id target = 0;
    Id label = 0;
  };
  /// The target of a step that fails or meets the bound. No trap has such a step.
  static constexpr Id noTarget = ~Id{0};

  [[nodiscard]] std::uint64_t getUnsatisfiedMask(const ConditionGroup& group, std::span<const Id> flags) const {
    std::uint64_t mask = 0;
    for (std::size_t bit = 0; bit < group.conditions.size(); ++bit) {
      const std::vector<Id>& satisfyingFlags = modelInfo_.livenessConditions[group.conditions[bit]].satisfyingFlags;
      if (std::ranges::find_first_of(flags, satisfyingFlags) == flags.end()) mask |= std::uint64_t{1} << bit;
    }
    return mask;
  }

  /// Returns the conditions whose set contains one of the first `candidateCount` states. A state that is not expanded
  /// yet counts as a member of every set.
  std::set<Id> findConditionsOfCandidates(Id candidateCount) {
    buildPredecessors();
    std::set<Id> conditions;
    for (ConditionGroup& group : groups_) {
      computeFixpoint(group);
      const std::uint64_t mask =
          std::ranges::fold_left(std::span(group.stateMasks).first(candidateCount), std::uint64_t{0}, std::bit_or());
      for (std::size_t bit = 0; bit < group.conditions.size(); ++bit) {
        if (((mask >> bit) & 1U) != 0) conditions.insert(group.conditions[bit]);
      }
    }
    return conditions;
  }

  void addSteps(ExplicitGraphBuilder& builder, Id firstState) {
    const Batch& batch = builder.getBatch();
    std::vector<Edge> aborts;
    for (const OutputTag tag : batch.getFindings()) {
      const FindingKind kind = modelInfo_.findings[tag.getPayloadId()].kind;
      if (tag.getLabel() == OutputTag::noLabel || kind == FindingKind::Dropped) continue;
      const Id state = firstState + static_cast<Id>(tag.getStateIndex());
      aborts.push_back({state, kind == FindingKind::Cut ? state : noTarget, tag.getLabel()});
    }
    std::ranges::sort(aborts, {}, &Edge::from);

    std::array<std::span<const Edge>, 2> edgeLists{builder.getEdges(), aborts};
    for (Id state = firstState; state < firstState + batch.size(); ++state) {
      for (std::span<const Edge>& edges : edgeLists) {
        for (; !edges.empty() && edges.front().from == state; edges = edges.subspan(1)) {
          if (!modelInfo_.labels[edges.front().label].optional)
            steps_.push_back({edges.front().to, edges.front().label});
        }
      }
      stepOffsets_.push_back(steps_.size());
      // Without an urgent step, time passes until every countdown agrees with the grid state. With one, time passes at
      // least until some urgent step is enabled.
      const std::span<const RegularStep> steps = getSteps(state);
      hasOnlyCertainSteps_.push_back(
          !batch.hasFlag(state - firstState, modelInfo_.time->urgentStepFlag) || steps.size() == 1 ||
          std::ranges::all_of(steps, [this](RegularStep step) -> bool { return isTimeIndependent_[step.label]; }));
    }
  }

  /// Appends the initial mask of each state of `batch`, from the flags that the trap certainly has with that state.
  void addMasks(Batch& batch, Id firstState) {
    std::vector<std::uint64_t> flags(modelInfo_.flagWordCount * batchSize);
    const auto getColumn = [&](std::size_t word) { return std::span(flags).subspan(word * batchSize, batch.size()); };
    // First the uncertain flags: those that steps set, in a state where some step is uncertain.
    for (std::size_t row = 0; row < batch.size(); ++row) {
      if (hasOnlyCertainSteps_[firstState + row]) continue;
      for (std::size_t word = 0; word < modelInfo_.flagWordCount; ++word)
        getColumn(word)[row] = batch.getFlagColumn(word)[row];
      for (const RegularStep step : getSteps(firstState + static_cast<Id>(row))) {
        for (const Id flag : modelInfo_.labels[step.label].flags)
          getColumn(flag / 64)[row] |= std::uint64_t{1} << (flag % 64);
      }
    }
    batch.addLivenessFlags();
    for (std::size_t word = 0; word < modelInfo_.flagWordCount; ++word) {
      const std::uint64_t* allFlags = batch.getFlagColumn(word);
      for (std::uint64_t& rowFlags : getColumn(word)) rowFlags = *allFlags++ & ~rowFlags;
    }

    for (ConditionGroup& group : groups_) {
      group.stateMasks.resize(firstState + batch.size(), ~std::uint64_t{0} >> (64 - group.conditions.size()));
      std::uint64_t* masks = &group.stateMasks[firstState];
      for (std::size_t bit = 0; bit < group.conditions.size(); ++bit) {
        for (const Id flag : modelInfo_.livenessConditions[group.conditions[bit]].satisfyingFlags) {
          const std::span<const std::uint64_t> column = getColumn(flag / 64);
          for (std::size_t row = 0; row < column.size(); ++row)
            masks[row] &= ~(((column[row] >> (flag % 64)) & 1U) << bit);
        }
      }
    }
  }

  [[nodiscard]] std::span<const RegularStep> getSteps(Id state) const {
    return std::span(steps_).first(stepOffsets_[state + 1]).subspan(stepOffsets_[state]);
  }
  [[nodiscard]] Id getStateCount() const { return static_cast<Id>(hasOnlyCertainSteps_.size()); }

  /// Leaves out the states that satisfy every condition, because their masks cannot change.
  void buildPredecessors() {
    const auto forEachEdge = [this](const auto& visit) {
      for (Id state = 0; state < getStateCount(); ++state) {
        const auto isCandidate = [state](const ConditionGroup& group) { return group.stateMasks[state] != 0; };
        if (std::ranges::none_of(groups_, isCandidate)) continue;
        for (const RegularStep step : getSteps(state)) {
          if (step.target < getStateCount()) visit(state, step.target);
        }
      }
    };
    predecessorOffsets_.assign(std::size_t{getStateCount()} + 1, 0);
    forEachEdge([this](Id /*source*/, Id target) { ++predecessorOffsets_[target]; });
    std::inclusive_scan(predecessorOffsets_.begin(), predecessorOffsets_.end(), predecessorOffsets_.begin());
    predecessors_.resize(predecessorOffsets_.back());
    forEachEdge([this](Id source, Id target) { predecessors_[--predecessorOffsets_[target]] = source; });
  }

  [[nodiscard]] std::uint64_t computeMask(const ConditionGroup& group, Id state) const {
    std::uint64_t everyCertainStep = group.stateMasks[state];
    std::uint64_t someStep = 0;
    for (const auto [target, label] : getSteps(state)) {
      std::uint64_t mask = target == noTarget ? 0 : group.labelMasks[label];
      if (target < getStateCount()) mask &= group.stateMasks[target];
      someStep |= mask;
      if (hasOnlyCertainSteps_[state] || isTimeIndependent_[label]) everyCertainStep &= mask;
    }
    return everyCertainStep & someStep;
  }

  void computeFixpoint(ConditionGroup& group) {
    std::vector<Id> worklist(std::from_range, std::views::iota(Id{0}, getStateCount()));
    std::vector<bool> isListed(worklist.size(), true);
    for (std::uint64_t iteration = 0; !worklist.empty(); ++iteration) {
      if (iteration % batchSize == 0) cancellation_.throwIfCancelled();
      const Id state = worklist.back();
      worklist.pop_back();
      isListed[state] = false;
      if (group.stateMasks[state] == 0) continue;
      const std::uint64_t mask = computeMask(group, state);
      if (std::exchange(group.stateMasks[state], mask) == mask) continue;
      for (std::uint64_t index = predecessorOffsets_[state]; index < predecessorOffsets_[state + 1]; ++index) {
        const Id predecessor = predecessors_[index];
        if (isListed[predecessor]) continue;
        isListed[predecessor] = true;
        worklist.push_back(predecessor);
      }
    }
  }

  CompiledModel& model_;
  const ModelInfo& modelInfo_;
  CancellationToken& cancellation_;
  /// By label.
  std::vector<bool> isTimeIndependent_;
  std::vector<ConditionGroup> groups_;
  /// By state: whether a trap with a state that rounds to it has all of its regular steps.
  std::vector<bool> hasOnlyCertainSteps_;
  // The steps and their reverse, in compressed sparse row form.
  std::vector<std::uint64_t> stepOffsets_{0};
  std::vector<RegularStep> steps_;
  std::vector<std::uint64_t> predecessorOffsets_;
  std::vector<Id> predecessors_;
};

}  // namespace

std::vector<bool> findTimeIndependentLabels(const ModelInfo& modelInfo) {
  const auto isTimeIndependent = [&](const Label& label) {
    if (label.kind == StepKind::Tick) return false;
    if (label.queue) {
      const std::optional<TickRange>& delay = modelInfo.time->channelDelays[modelInfo.queues[*label.queue].channel];
      return !delay || delay->earliest == 0;
    }
    const MachineInfo& machine = modelInfo.machines[modelInfo.instances[label.instance].machine];
    const TriggerKind trigger = machine.transitions[label.transition].trigger;
    return trigger != TriggerKind::TimerTimeout && trigger != TriggerKind::LateTimeout;
  };
  return {std::from_range, modelInfo.labels | std::views::transform(isTimeIndependent)};
}

std::set<Id> findPossiblyBrokenConditions(CompiledModel& scaledModel, CheckSet checks,
                                          std::span<const SccCandidate> candidates, CancellationToken& cancellation) {
  return OffGridTrapAnalysis(scaledModel, checks, cancellation).run(candidates);
}

}  // namespace protoreach
