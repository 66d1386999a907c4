#include "runtime/reduction/traces/trace_concretizer.h"

#include <algorithm>
#include <set>

#include "runtime/graph/explicit_graph_builder.h"
#include "runtime/liveness/lasso.h"
#include "runtime/reduction/canonical/canonicalizer.h"
#include "runtime/reduction/traces/concrete_scc_checker.h"
#include "runtime/reduction/traces/trace_minimizer.h"

namespace protoreach {
namespace {

class TraceConcretizer {
 public:
  TraceConcretizer(CompiledModel& model, CheckSet checks, Reductions reductions, CancellationToken& cancellation)
      : model_(model),
        modelInfo_(model.getModelInfo()),
        checks_(checks),
        cancellation_(cancellation),
        generator_(model),
        scratchBatch_(model),
        canonicalizer_(model, reductions.symmetry, reductions.deadData) {}

  bool concretizeAll(std::vector<Violation>& violations) {
    if (!std::ranges::all_of(violations, [&](Violation& violation) { return concretize(violation); })) return false;
    sortViolations(violations);
    std::set<Violation::Key> keys;
    std::erase_if(violations, [&](const Violation& violation) { return !keys.insert(violation.getKey()).second; });
    return true;
  }

 private:
  bool concretize(Violation& violation) try {
    if (!violation.trace) return true;
    if (!concretizeStates(*violation.trace)) return false;
    return violation.getScc() != nullptr ? concretizeScc(violation) : concretizeFinding(violation);
  } catch (const SearchCancelled&) {
    violation.trace.reset();
    return true;
  }

  bool hasRepresentative(std::span<const std::uint64_t> state, const State& representative) {
    scratchBatch_.setState(0, state);
    canonicalizer_.canonicalize(scratchBatch_.getColumn(0), 1);
    return scratchBatch_.getState(0) == representative;
  }

  /// Replaces `trace` by a run whose states have those of `trace` as their representatives. Among the steps that fit,
  /// it takes the one with the lowest label. A last step that aborts is dropped.
  bool concretizeStates(Trace& trace) {
    const auto initialState = std::ranges::find_if(
        modelInfo_.initialStates, [&](const State& state) { return hasRepresentative(state, trace.states.front()); });
    if (initialState == modelInfo_.initialStates.end()) return false;
    Trace concrete{.states = {*initialState}};
    for (const State& representative : std::span(trace.states).subspan(1)) {
      generator_.expand(concrete.states.back());
      const auto successors = generator_.getSuccessors();
      const auto successor = std::ranges::find_if(successors, [&](const SuccessorGenerator::Successor& candidate) {
        return hasRepresentative(candidate.state, representative);
      });
      if (successor == successors.end()) return false;
      concrete.labels.push_back(successor->label);
      concrete.states.emplace_back(std::from_range, successor->state);
    }
    trace = std::move(concrete);
    return true;
  }

  /// Returns the first finding of `batch` with the check and cause of `violation`, at the same span if there is one.
  /// After a permutation, another instance may be the first one to which a deadlock is attributed.
  [[nodiscard]] std::optional<OutputTag> findMatchingFinding(const Batch& batch, const Violation& violation) const {
    const auto getSortKey = [&](OutputTag tag) {
      return std::tuple(modelInfo_.findings[tag.getPayloadId()].span != violation.span, tag.getLabel(),
                        tag.getPayloadId());
    };
    const bool isStepViolation = std::holds_alternative<StepViolation>(violation.cause);
    std::optional<OutputTag> best;
    for (const OutputTag tag : batch.getFindings()) {
      if (!isViolation(modelInfo_, tag, checks_) || modelInfo_.findings[tag.getPayloadId()].check != violation.check)
        continue;
      if ((tag.getLabel() != OutputTag::noLabel) != isStepViolation) continue;
      if (!best || getSortKey(tag) < getSortKey(*best)) best = tag;
    }
    return best;
  }

  bool concretizeFinding(Violation& violation) {
    Trace& trace = *violation.trace;
    std::optional<OutputTag> match = findMatchingFinding(generator_.expand(trace.states.back()), violation);
    if (!match) return false;
    violation.span = modelInfo_.findings[match->getPayloadId()].span;
    const auto hasViolation = [&](const Batch& batch) {
      match = findMatchingFinding(batch, violation);
      return match && modelInfo_.findings[match->getPayloadId()].span == violation.span;
    };
    minimizeTrace(model_, trace, hasViolation);
    if (!hasViolation(generator_.expand(trace.states.back()))) return false;
    violation.message = modelInfo_.findings[match->getPayloadId()].message;
    if (match->getLabel() != OutputTag::noLabel) trace.labels.push_back(match->getLabel());
    return true;
  }

  bool concretizeScc(Violation& violation) {
    Trace trace = std::move(*violation.trace);
    ConcreteSccChecker checker(model_, checks_, cancellation_);
    if (!checker.extendIntoScc(trace)) return false;
    std::vector<Violation> matches = checker.findViolations(trace.states.back());
    std::erase_if(matches, [&](const Violation& other) {
      return other.check != violation.check || other.getLivenessResult() != violation.getLivenessResult();
    });
    if (matches.empty()) return false;
    minimizeStem(trace);
    const auto sameSpan = std::ranges::find(matches, violation.span, &Violation::span);
    violation = std::move(sameSpan != matches.end() ? *sameSpan : matches.front());
    violation.trace = std::move(trace);
    completeSccTrace(model_, violation);
    return true;
  }

  /// Shortens `trace`, which ends in a bottom SCC, to one that ends in a nearby state of that SCC.
  void minimizeStem(Trace& trace) {
    constexpr Id nearbyStateCount = 20'000;
    StateInterner nearbyStates(modelInfo_.wordCount);
    nearbyStates.intern(trace.states.back());
    ExplicitGraphBuilder builder(model_, nearbyStates, StepFilter::Regular);
    while (nearbyStates.size() < nearbyStateCount && builder.expandBatch()) {
    }
    Trace minimized = trace;
    minimizeTrace(model_, minimized,
                  [&](const Batch& batch) { return nearbyStates.find(batch.getState(0)).has_value(); });
    // A replay has to recognise the SCC quickly from the last state.
    ConcreteSccChecker limitedChecker(model_, checks_, cancellation_, 10 * nearbyStateCount);
    if (!limitedChecker.findViolations(minimized.states.back()).empty()) trace = std::move(minimized);
  }

  CompiledModel& model_;
  const ModelInfo& modelInfo_;
  CheckSet checks_;
  CancellationToken& cancellation_;
  SuccessorGenerator generator_;
  Batch scratchBatch_;
  Canonicalizer canonicalizer_;
};

}  // namespace

bool concretizeTraces(CompiledModel& model, const SearchOptions& options, SearchResult& result) {
  if (result.violations.empty() && result.undecided.empty()) return true;
  ResourceLimits limits = options.limits;
  limits.maxStateCount.reset();
  CancellationToken cancellation(limits);
  TraceConcretizer concretizer(model, options.checks, result.reductions, cancellation);
  return concretizer.concretizeAll(result.violations) && concretizer.concretizeAll(result.undecided);
}

}  // namespace protoreach
