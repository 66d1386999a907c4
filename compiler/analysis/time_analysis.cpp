#include "compiler/analysis/time_analysis.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <variant>

#include "compiler/ir/expression/loop.h"
#include "runtime/program/metadata/time_info.h"

namespace protoreach::analysis {
namespace {

/// Computes, for each state variable, a number that divides every value that a step other than the tick stores in it.
/// The divisor 0 stands for the value 0. The iteration starts from the initial values and only lowers divisors.
class DivisorAnalysis {
 public:
  explicit DivisorAnalysis(const lowering::LoweredModel& lowered)
      : module_(lowered.module), nodeDivisors_(module_.pool->getNodes().size()) {
    for (const ir::StateVariable& variable : module_.variables) variableDivisors_.push_back(variable.initialValue);
    for (const lowering::Instance& instance : lowered.instances) {
      for (Id id = 0; id < instance.variables.size(); ++id) {
        if (instance.machine->variables[id].initialChoices.empty()) continue;
        for (const ir::Value variable : instance.variables[id].stateVariables) {
          if (!variable.isConstant()) variableDivisors_[ir::getVariableId(variable)] = 1;
        }
      }
    }
    // Each pass takes linear time, and a duration rarely passes through many variables.
    constexpr int maxPassCount = 64;
    for (int pass = 0; pass < maxPassCount; ++pass) {
      if (!propagateDivisors()) return;
    }
    std::ranges::fill(variableDivisors_, 1);
  }

  [[nodiscard]] std::uint64_t getVariableDivisor(ir::Value variable) const {
    return variableDivisors_[ir::getVariableId(variable)];
  }

 private:
  /// Returns whether the divisor of some variable changed.
  bool propagateDivisors() {
    for (const ir::Node& node : module_.pool->getNodes()) nodeDivisors_[node.id] = computeNodeDivisor(node);
    bool hasChanged = false;
    for (const ir::Transition& transition : module_.transitions) {
      if (transition.label == ir::Value(module_.metadata.time->tickLabel)) continue;
      for (const ir::Update& update : transition.updates) {
        std::uint64_t& divisor = variableDivisors_[update.variable];
        const std::uint64_t newDivisor = std::gcd(divisor, getDivisor(update.value));
        hasChanged = hasChanged || newDivisor != divisor;
        divisor = newDivisor;
      }
      for (const ir::IndexedUpdate& update : transition.indexedUpdates) {
        for (const ir::Value variable : ir::getList(update.variables))
          hasChanged = std::exchange(variableDivisors_[ir::getVariableId(variable)], 1) != 1 || hasChanged;
      }
    }
    return hasChanged;
  }

  [[nodiscard]] std::uint64_t getDivisor(ir::Value value) const {
    if (!value.isConstant()) return nodeDivisors_[value.getNode()->id];
    const auto bits = static_cast<std::uint64_t>(value.getConstant());
    return value.getConstant() < 0 ? -bits : bits;
  }

  /// Arithmetic that wraps around cuts its step, so the result is never stored.
  [[nodiscard]] std::uint64_t computeNodeDivisor(const ir::Node& node) const {
    const auto multiply = [](std::uint64_t left, std::uint64_t right) {
      std::uint64_t product = 0;
      return __builtin_mul_overflow(left, right, &product) ? 1 : product;
    };
    const auto& [first, second, third] = node.operands;
    switch (node.op) {
      case ir::Op::Variable: return variableDivisors_[first.getConstant()];
      case ir::Op::Assume: return getDivisor(first);
      case ir::Op::Add:
      case ir::Op::Subtract:
      case ir::Op::Min:
      case ir::Op::Max: return std::gcd(getDivisor(first), getDivisor(second));
      case ir::Op::Select: return std::gcd(getDivisor(second), getDivisor(third));
      case ir::Op::Multiply: return multiply(getDivisor(first), getDivisor(second));
      case ir::Op::ShiftLeft:
        return second.isConstant() ? multiply(getDivisor(first), std::uint64_t{1} << (second.getConstant() & 63)) : 1;
      default: return 1;
    }
  }

  const ir::Module& module_;
  std::vector<std::uint64_t> variableDivisors_;
  std::vector<std::uint64_t> nodeDivisors_;
};

/// Whether a step can depend on another one *not* being possible yet. Rounding a run to a coarser grid could then
/// disable it.
bool hasNegativeTimeCondition(const lowering::LoweredModel& lowered) {
  const model::Model& model = lowered.model;
  for (Id id = 0; id < model.machines.size(); ++id) {
    const std::vector<model::Transition>& transitions = model.machines[id].transitions;
    const bool hasLateTimeout = std::ranges::any_of(transitions, [](const model::Transition& transition) {
      return lowering::getTimeoutPriority(transition).has_value();
    });
    if (hasLateTimeout && model.faults[model::prematureFault].limit > 0) return true;
    const bool hasMinimumDelay = std::ranges::any_of(model.channels, [id](const model::Channel& channel) {
      return channel.receiver == id && channel.delay && channel.delay->earliest > 0;
    });
    const bool hasTimedTrigger = hasMinimumDelay || hasLateTimeout || !model.machines[id].timers.empty();
    if (hasTimedTrigger && std::ranges::any_of(transitions, &model::Transition::isElse)) return true;
  }
  return false;
}

std::uint64_t computeDurationDivisor(const lowering::LoweredModel& lowered) {
  if (hasNegativeTimeCondition(lowered)) return 1;
  std::uint64_t divisor = 0;
  for (const model::Channel& channel : lowered.model.channels) {
    if (channel.delay) divisor = std::gcd(divisor, std::gcd(channel.delay->earliest, channel.delay->latest));
  }
  if (divisor == 1) return 1;
  const DivisorAnalysis analysis(lowered);
  for (const lowering::Instance& instance : lowered.instances) {
    for (const lowering::TimerState& timer : instance.timers) {
      for (const ir::Value variable : {timer.earliest, timer.latest})
        divisor = std::gcd(divisor, analysis.getVariableDivisor(variable));
    }
  }
  return std::max<std::uint64_t>(divisor, 1);
}

std::vector<Countdown> collectCountdowns(const lowering::LoweredModel& lowered, const ir::StateLayout& layout) {
  std::vector<Countdown> countdowns;
  for (const lowering::Instance& instance : lowered.instances) {
    for (const lowering::TimerState& timer : instance.timers) {
      countdowns.push_back({layout.getField(timer.latest)});
      if (timer.earliest != timer.latest) countdowns.push_back({layout.getField(timer.earliest)});
    }
  }
  for (const lowering::Queue& queue : lowered.queues) {
    const std::optional<model::Duration>& delay = queue.channel->delay;
    for (std::int64_t position = 0; delay && delay->latest > 0 && position < queue.content.getCapacity(); ++position) {
      const auto [limb, shift, width] = queue.content.getWordLists().back().locateSlot(position);
      const BitField field = layout.getField(limb);
      countdowns.push_back(
          {{field.word, field.shift + shift, width}, static_cast<std::uint64_t>(delay->latest - delay->earliest)});
    }
  }
  std::ranges::sort(countdowns, {},
                    [](const Countdown& countdown) { return std::tie(countdown.field.word, countdown.field.shift); });
  return countdowns;
}

}  // namespace

std::shared_ptr<const TimeInfo> completeTimeInfo(const lowering::LoweredModel& lowered, const ir::StateLayout& layout) {
  if (!lowered.module.metadata.time) return nullptr;
  TimeInfo time = *lowered.module.metadata.time;
  time.countdowns = collectCountdowns(lowered, layout);
  time.divisor = computeDurationDivisor(lowered);
  return std::make_shared<const TimeInfo>(std::move(time));
}

}  // namespace protoreach::analysis
