#pragma once

#include <algorithm>
#include <array>

#include "runtime/program/compiled_model.h"

namespace protoreach {

/// A model of counters that are each incremented from 0 to `MaxValue`. Each counter is a state word. Derived words pack
/// a counter and its neighbour, so that the tree compressor needs pair nodes and layout changes. The state with every
/// counter at `MaxValue` is a deadlock. `isReversed` simulates another compiler version: it reverses the order of the
/// counters' words, labels and groups.
template <std::size_t CounterCount, std::uint64_t MaxValue, std::size_t DerivedPerCounter>
class Grid final : public CompiledModel {
 public:
  explicit Grid(bool isReversed = false) {
    for (std::uint32_t word = 0; word < CounterCount * (1 + DerivedPerCounter); ++word) {
      modelInfo_.stateVariables.push_back(
          {"word " + std::to_string(word), (std::uint64_t{1} << 40U) - 1, {.word = word, .width = 40}});
    }
    // Derived words are not symmetric under that reversal.
    for (std::uint32_t word = 0; isReversed && DerivedPerCounter == 0 && word < CounterCount; ++word) {
      modelInfo_.stateVariables[word].field.word = CounterCount - 1 - word;
    }
    modelInfo_.wordCount = CounterCount * (1 + DerivedPerCounter);
    modelInfo_.initialStates = {State(modelInfo_.wordCount)};
    modelInfo_.labels.resize(CounterCount, {.kind = StepKind::Ignore});
    modelInfo_.findings = {{.check = Check::Deadlock}};
    modelInfo_.flagWordCount = modelInfo_.maxFindings = 1;
    modelInfo_.maxSuccessors = CounterCount;
    for (std::size_t group = 0; group < transitionGroupCount; ++group)
      modelInfo_.sleepSetMasks.push_back(~std::uint64_t{1} << group);
  }

  [[nodiscard]] const ModelInfo& getModelInfo() const override { return modelInfo_; }
  [[nodiscard]] Executable getKernel(KernelKind /*kind*/, BatchProfile /*profile*/) override { return {expand}; }

 private:
  static void addDelta(KernelContext& context, std::size_t word, std::uint64_t value) {
    OutputBuffer& deltas = context.deltas[word];
    deltas.items[deltas.size] = value;
    deltas.targets[deltas.size++] = context.successors.size;
  }

  static void expand(KernelContext* context) {
    for (std::uint64_t state = 0; state < context->stateCount; ++state) {
      std::array<std::uint64_t, CounterCount> counters;
      for (std::size_t index = 0; index < CounterCount; ++index)
        counters[index] = context->words[index * columnStride + state];
      if (std::ranges::count(counters, MaxValue) == CounterCount) {
        context->findings.items[context->findings.size++] = state | std::uint64_t{OutputTag::noLabel}
                                                                        << OutputTag::labelShift;
      }
      for (std::uint64_t index = 0; index < CounterCount; ++index) {
        if (counters[index] == MaxValue) continue;
        ++context->stepCount;
        if (((context->sleepSets[state] >> index) & 1U) != 0) continue;
        auto nextCounters = counters;
        addDelta(*context, index, ++nextCounters[index]);
        for (std::size_t derivedIndex = 0; derivedIndex < CounterCount * DerivedPerCounter; ++derivedIndex) {
          addDelta(*context, CounterCount + derivedIndex,
                   nextCounters[derivedIndex % CounterCount] << 32U | nextCounters[(derivedIndex + 1) % CounterCount]);
        }
        context->successors.items[context->successors.size++] =
            state | index << OutputTag::labelShift | index << OutputTag::payloadShift;
      }
    }
  }

  ModelInfo modelInfo_;
};

}  // namespace protoreach
