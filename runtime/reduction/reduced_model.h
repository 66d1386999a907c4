#pragma once

#include <memory>

#include "runtime/program/compiled_model.h"

namespace protoreach {

/// Returns the reductions that can change the graph of this model, and that preserve all of `checks`. The compiler
/// omits the tables of a reduction that some kind of step does not support.
[[nodiscard]] Reductions getApplicableReductions(const ModelInfo& modelInfo, CheckSet checks);

/// A decorator whose successor function gives the reduced graph. That graph is a function of the model and the checks
/// alone, so any engine can search it, in any order.
class ReducedModel final : public CompiledModel {
 public:
  /// Ignores `reductions.deferredLoss` if `reductions.partialOrder` is set.
  ReducedModel(CompiledModel& fullModel, CheckSet checks, Reductions reductions);

  [[nodiscard]] const ModelInfo& getModelInfo() const override { return modelInfo_; }
  [[nodiscard]] Executable getKernel(KernelKind kind, BatchProfile profile) override {
    return fullModel_->getKernel(kind, profile);
  }
  [[nodiscard]] std::unique_ptr<Reducer> createReducer() override;
  [[nodiscard]] CompiledModel& getWithoutSymmetry() override { return withoutSymmetry_ ? *withoutSymmetry_ : *this; }

 private:
  CompiledModel* fullModel_;
  CheckSet checks_;
  ModelInfo modelInfo_;
  std::unique_ptr<ReducedModel> withoutSymmetry_;
};

}  // namespace protoreach
