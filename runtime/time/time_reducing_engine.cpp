#include "runtime/time/time_reducing_engine.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/program/metadata/time_info.h"
#include "runtime/program/time_reduced_model.h"

namespace protoreach {
namespace {

/// Decides whether the result of a scaled search holds for the unscaled model. Everything but the checks about traps
/// does by itself. A condition that a trap off the grid may break is `LivenessResult::Undecided` in that result.
class ScaledResultValidator {
 public:
  ScaledResultValidator(const ModelInfo& modelInfo, const SearchOptions& options, SearchResult& result)
      : modelInfo_(modelInfo), options_(options), result_(result) {}

  /// Returns false if the unscaled model has to be searched. It may mark the result as incomplete instead.
  bool validate() && {
    const auto isCertainCondition = [this](const auto& broken) { return isCertain(broken.first); };
    if (std::ranges::all_of(result_.brokenConditions, isCertainCondition)) return true;
    const auto isCertainViolation = [this](const Violation& violation) { return isCertain(violation); };
    const bool canStop =
        !options_.continuesAfterViolation && std::ranges::any_of(result_.violations, isCertainViolation);
    if (!canStop && result_.terminationReason == TerminationReason::Exhausted) return false;

    result_.isComplete = false;
    result_.undecided.clear();
    std::erase_if(result_.violations, std::not_fn(isCertainViolation));
    if (!std::ranges::contains(result_.violations, Check::Livelock, &Violation::check))
      result_.violationCounts.erase(Check::Livelock);
    return true;
  }

 private:
  /// Whether the unscaled model has the same result for the broken condition `id`. No run leads from a scaled trap to
  /// what it lacks, or to a `cut`. A livelock also needs the instance to keep taking steps, which it does unless it can
  /// be in a partial deadlock.
  [[nodiscard]] bool isCertain(Id id) const {
    if (result_.brokenConditions.at(id) == LivenessResult::Undecided) return false;
    const LivenessCondition& condition = modelInfo_.livenessConditions[id];
    if (!condition.triggerFlag) return true;
    // Under symmetry reduction, one instance stands for its whole family.
    const auto isPartialDeadlock = [&](const auto& broken) {
      const LivenessCondition& other = modelInfo_.livenessConditions[broken.first];
      return other.check == Check::PartialDeadlock &&
             modelInfo_.instances[*other.instance].machine == modelInfo_.instances[*condition.instance].machine;
    };
    return result_.terminationReason == TerminationReason::Exhausted && options_.checks.has(Check::PartialDeadlock) &&
           std::ranges::none_of(result_.brokenConditions, isPartialDeadlock);
  }

  [[nodiscard]] bool isCertain(const Violation& violation) const {
    return violation.check != Check::Livelock ||
           std::ranges::all_of(result_.brokenConditions, [this](const auto& broken) {
             return modelInfo_.livenessConditions[broken.first].check != Check::Livelock ||
                    broken.second != LivenessResult::Violated || isCertain(broken.first);
           });
  }

  const ModelInfo& modelInfo_;
  const SearchOptions& options_;
  SearchResult& result_;
};

}  // namespace

SearchResult TimeReducingEngine::search(CompiledModel& model, const SearchOptions& options) {
  const TimeInfo* time = model.getModelInfo().time.get();
  if (time == nullptr || options.reduction == ReductionPolicy::Never) return engine_->search(model, options);
  const Clock::time_point start = Clock::now();
  const auto finish = [&](SearchResult result, TimeReduction reduction) {
    result.timeReduction = reduction;
    result.seconds = getSecondsSince(start);
    return result;
  };

  if (time->divisor > 1) {
    SearchOptions scaledOptions = options;
    scaledOptions.onViolation = [&options](const ModelInfo& modelInfo, const Violation& violation) {
      if (violation.check != Check::Livelock) options.onViolation(modelInfo, violation);
    };
    TimeReducedModel scaledModel(model, TimeReduction::Scale);
    SearchResult result = engine_->search(scaledModel, scaledOptions);
    if (ScaledResultValidator(model.getModelInfo(), options, result).validate())
      return finish(std::move(result), TimeReduction::Scale);
  }
  TimeReducedModel skippingModel(model, TimeReduction::Skip);
  return finish(engine_->search(skippingModel, options), TimeReduction::Skip);
}

}  // namespace protoreach
