#include "runtime/program/ticks.h"

#include <algorithm>
#include <array>

namespace protoreach {
namespace {

/// `firstWord[word * wordStride]` is a word of the state.
std::uint64_t findNextThreshold(const TimeInfo& time, const std::uint64_t* firstWord, std::size_t wordStride) {
  // The subtraction wraps for a countdown of 0, which thus does not affect the minimum.
  std::uint64_t predecessor = ~std::uint64_t{0};
  for (const auto& [field, threshold] : time.countdowns) {
    const std::uint64_t value = field.extract(firstWord[field.word * wordStride]);
    predecessor = std::min(predecessor, (value > threshold ? value - threshold : value) - 1);
  }
  return predecessor + 1;
}

std::uint64_t decrementField(std::uint64_t word, BitField field, std::uint64_t tickCount) {
  return word - (std::min(field.extract(word), tickCount) << field.shift);
}

}  // namespace

std::uint64_t countTicks(const TimeInfo& time, std::span<const std::uint64_t> source,
                         std::span<const std::uint64_t> target) {
  std::uint64_t tickCount = 0;
  for (const auto& [field, threshold] : time.countdowns)
    tickCount = std::max(tickCount, field.extract(source[field.word]) - field.extract(target[field.word]));
  return tickCount;
}

std::uint64_t countTicksToNextThreshold(const TimeInfo& time, std::span<const std::uint64_t> state) {
  return findNextThreshold(time, state.data(), 1);
}

bool isOnGrid(const TimeInfo& time, std::span<const std::uint64_t> state) {
  return std::ranges::all_of(time.countdowns, [&](const Countdown& countdown) {
    return countdown.field.extract(state[countdown.field.word]) % time.divisor == 0;
  });
}

void applyTicks(const TimeInfo& time, std::span<std::uint64_t> state, std::uint64_t tickCount) {
  for (const auto& [field, threshold] : time.countdowns)
    state[field.word] = decrementField(state[field.word], field, tickCount);
}

void applyTimeReduction(const ModelInfo& modelInfo, KernelContext& context) {
  const TimeInfo& time = *modelInfo.time;
  const Id tickLabel = time.tickLabel;
  const std::uint64_t minTickCount = modelInfo.timeReduction == TimeReduction::Scale ? time.divisor : 1;
  const std::uint64_t* flagColumn = context.flags + time.instanceStepFlag / 64 * columnStride;
  std::array<std::uint64_t, batchSize> tickCounts{};
  for (const std::uint64_t bits : std::span(context.successors.items, context.successors.size)) {
    if (OutputTag{bits}.getLabel() != tickLabel) continue;
    const std::size_t row = OutputTag{bits}.getStateIndex();
    const bool hasInstanceStep = ((flagColumn[row] >> (time.instanceStepFlag % 64)) & 1U) != 0;
    tickCounts[row] = hasInstanceStep ? minTickCount : findNextThreshold(time, context.words + row, columnStride);
  }
  // Each delta has had one tick. A word without a delta has no countdown above 0.
  for (auto first = time.countdowns.begin(); first != time.countdowns.end();) {
    const std::uint32_t word = first->field.word;
    const auto last = std::find_if(first, time.countdowns.end(),
                                   [word](const Countdown& countdown) { return countdown.field.word != word; });
    const auto [values, targets, deltaCount] = context.deltas[word];
    for (std::size_t index = 0; index < deltaCount; ++index) {
      const OutputTag tag{context.successors.items[targets[index]]};
      if (tag.getLabel() != tickLabel || tickCounts[tag.getStateIndex()] == 1) continue;
      for (const Countdown& countdown : std::span(first, last))
        values[index] = decrementField(values[index], countdown.field, tickCounts[tag.getStateIndex()] - 1);
    }
    first = last;
  }
}

}  // namespace protoreach
