#pragma once

#include "runtime/program/compiled_model.h"

namespace protoreach {

/// A decorator in which a tick step may stand for several ticks. Its states are states of `fullModel`, and its traces
/// are runs of `fullModel` once their ticks are counted with `countTicks`. An untimed model stays as it is.
class TimeReducedModel final : public CompiledModel {
 public:
  /// `fullModel` must have no other reduction. See docs/internals/time.md for what `reduction` preserves.
  TimeReducedModel(CompiledModel& fullModel, TimeReduction reduction)
      : fullModel_(&fullModel), modelInfo_(fullModel.getModelInfo()) {
    if (modelInfo_.time) modelInfo_.timeReduction = reduction;
  }

  [[nodiscard]] const ModelInfo& getModelInfo() const override { return modelInfo_; }
  [[nodiscard]] Executable getKernel(KernelKind kind, BatchProfile profile) override {
    return fullModel_->getKernel(kind, profile);
  }

 private:
  CompiledModel* fullModel_;
  ModelInfo modelInfo_;
};

}  // namespace protoreach
