#include "runtime/reduction/reducing_engine.h"

#include <optional>
#include <utility>

#include "runtime/cluster/communicator.h"
#include "runtime/reduction/reduced_model.h"
#include "runtime/reduction/reduction_tuner.h"
#include "runtime/reduction/traces/trace_concretizer.h"

namespace protoreach {

SearchResult ReducingEngine::search(CompiledModel& model, const SearchOptions& options) {
  const Clock::time_point start = Clock::now();
  SearchResult result = selectAndSearch(model, options);
  result.seconds = getSecondsSince(start);
  return result;
}

SearchResult ReducingEngine::selectAndSearch(CompiledModel& model, const SearchOptions& options) {
  Reductions reductions = getApplicableReductions(model.getModelInfo(), options.checks);
  if (options.reduction == ReductionPolicy::Never) reductions = {};
  if (options.reduction == ReductionPolicy::Always || !reductions.any()) return searchWith(model, options, reductions);

  ReductionTuner tuner(*engine_, model, options);
  if (std::optional<SearchResult> result = tuner.selectInitialReductions()) return std::move(*result);
  SearchOptions monitoredOptions = options;
  monitoredOptions.monitor = &tuner;
  for (;;) {
    reductions = tuner.getReductions();
    SearchResult result = runEngine(model, monitoredOptions, reductions);
    if (tuner.getReductions() == reductions) return concretizeOrRepeat(model, options, std::move(result));
  }
}

SearchResult ReducingEngine::searchWith(CompiledModel& model, const SearchOptions& options, Reductions reductions) {
  return concretizeOrRepeat(model, options, runEngine(model, options, reductions));
}

SearchResult ReducingEngine::runEngine(CompiledModel& model, const SearchOptions& options, Reductions reductions) {
  if (!reductions.any()) return engine_->search(model, options);
  ReducedModel reducedModel(model, options.checks, reductions);
  return engine_->search(reducedModel, options);
}

SearchResult ReducingEngine::concretizeOrRepeat(CompiledModel& model, const SearchOptions& options,
                                                SearchResult result) {
  const Reductions reductions = result.reductions;
  if (!reductions.any()) return result;
  const bool isConcrete = !result.hasUnconfirmedScc && concretizeTraces(model, options, result);
  if (!Communicator(options.cluster).allReduceOr(!isConcrete)) return result;
  // The bound cuts the path into a bottom SCC.
  return searchWith(model, options, {.partialOrder = reductions.symmetry && reductions.partialOrder});
}

}  // namespace protoreach
