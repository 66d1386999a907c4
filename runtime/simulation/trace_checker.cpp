#include "runtime/simulation/trace_checker.h"

#include <algorithm>
#include <optional>
#include <set>

#include "runtime/graph/coverage_collector.h"
#include "runtime/program/ticks.h"
#include "runtime/program/time_reduced_model.h"
#include "runtime/reduction/traces/concrete_scc_checker.h"

namespace protoreach {
namespace {

class TraceChecker {
 public:
  TraceChecker(CompiledModel& model, const Trace& trace, CheckSet checks, std::uint64_t maxSccStates)
      : modelInfo_(model.getModelInfo()),
        trace_(trace),
        checks_(checks),
        generator_(model),
        sccChecker_(model, checks, cancellation_, maxSccStates) {
    if (!modelInfo_.time) return;
    scaledSccChecker_.emplace(scaledModel_.emplace(model, TimeReduction::Scale), checks, cancellation_, maxSccStates);
  }

  /// Collects coverage in every state, and checks the states from the index `firstChecked` on.
  SearchResult run(std::size_t firstChecked) && {
    CoverageCollector coverage(modelInfo_);
    result_.findingHit.resize(modelInfo_.findings.size());
    for (std::size_t index = 0; index < trace_.states.size(); ++index) {
      const Batch& batch = generator_.expand(trace_.states[index]);
      coverage.addBatch(batch);
      for (const OutputTag tag : batch.getFindings()) result_.findingHit[tag.getPayloadId()] = true;
      if (index >= firstChecked) checkState(index, batch);
    }
    result_.stateCount = trace_.states.size();
    result_.transitionCount = result_.depth = trace_.labels.size();
    result_.coverage = coverage.getCoverage();
    return std::move(result_);
  }

 private:
  /// `batch` holds the state `index`, expanded.
  void checkState(std::size_t index, const Batch& batch) {
    checkFindings(index, batch, OutputTag::noLabel);
    const bool hasStep = index < trace_.labels.size();
    if (hasStep) checkFindings(index, batch, trace_.labels[index]);
    // A regular step does not leave a bottom SCC, so its target decides.
    if (hasStep && !modelInfo_.labels[trace_.labels[index]].optional) return;
    for (Violation& violation : findTrapViolations(trace_.states[index])) {
      if (violation.getLivenessResult() == LivenessResult::Violated) addViolation(std::move(violation), index, index);
    }
  }

  /// The scaled model is far smaller, and no run leads from one of its traps to what that trap lacks.
  std::vector<Violation> findTrapViolations(const State& state) {
    if (scaledSccChecker_ && isOnGrid(*modelInfo_.time, state)) {
      std::vector<Violation> violations = scaledSccChecker_->findViolations(state);
      if (!violations.empty()) return violations;
    }
    return sccChecker_.findViolations(state);
  }

  /// Checks the findings of the step `label`, or with `OutputTag::noLabel` those of the state itself.
  void checkFindings(std::size_t index, const Batch& batch, Id label) {
    std::set<Id> findingIds;
    for (const OutputTag tag : batch.getFindings()) {
      if (tag.getLabel() == label && isViolation(modelInfo_, tag, checks_)) findingIds.insert(tag.getPayloadId());
    }
    for (const Id id : findingIds) {
      addViolation(makeViolation(modelInfo_.findings[id], label), index,
                   label == OutputTag::noLabel ? index : index + 1);
    }
  }

  void addViolation(Violation violation, std::size_t lastState, std::size_t stepCount) {
    recordBrokenConditions(violation, result_);
    if (std::ranges::contains(result_.violations, violation.getKey(), &Violation::getKey)) return;
    violation.trace = Trace{{std::from_range, std::span(trace_.states).first(lastState + 1)},
                            {std::from_range, std::span(trace_.labels).first(stepCount)}};
    result_.violationCounts[violation.check] = 1;
    result_.violations.push_back(std::move(violation));
  }

  const ModelInfo& modelInfo_;
  const Trace& trace_;
  CheckSet checks_;
  SuccessorGenerator generator_;
  CancellationToken cancellation_;
  ConcreteSccChecker sccChecker_;
  std::optional<TimeReducedModel> scaledModel_;
  std::optional<ConcreteSccChecker> scaledSccChecker_;
  SearchResult result_;
};

}  // namespace

SearchResult checkTraceEnd(CompiledModel& model, const Trace& trace, CheckSet checks, std::uint64_t maxSccStates) {
  return TraceChecker(model, trace, checks, maxSccStates).run(trace.states.size() - 1);
}

SearchResult checkTrace(CompiledModel& model, const Trace& trace) {
  return TraceChecker(model, trace, model.getModelInfo().checks, std::numeric_limits<std::uint64_t>::max()).run(0);
}

}  // namespace protoreach
