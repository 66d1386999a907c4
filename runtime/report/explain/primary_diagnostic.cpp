#include "runtime/report/explain/primary_diagnostic.h"

#include <fmt/format.h>

#include <set>

#include "runtime/program/participants.h"
#include "runtime/report/explain/final_state_explainer.h"
#include "runtime/report/explain/time_explanation.h"

namespace protoreach {
namespace {

void describeUnspecifiedReception(Diagnostic& diagnostic, const ModelInfo& modelInfo, const DecodedTrace& trace) {
  const auto [queue, position] =
      FinalStateExplainer(modelInfo, trace).findUnspecifiedReception(diagnostic.primary->span);
  const Id receiver = modelInfo.queues[queue].receiver;
  const DecodedMessage& entry = trace.lastState.queues[queue][position];
  diagnostic.message = fmt::format("`{}` does not expect `{}` in state `{}`", modelInfo.instances[receiver].name,
                                   entry.text, getControlState(modelInfo, trace.lastState, receiver).name);
  diagnostic.primary->text =
      fmt::format("`{}` from `{}` arrives here", entry.text, modelInfo.instances[entry.sender].name);
}

/// Also points at the transition, because a step can fail elsewhere: in a function, an action or a service.
void describeFailingStep(Diagnostic& diagnostic, const ModelInfo& modelInfo, const DecodedTrace& trace) {
  const Label& label = modelInfo.labels[trace.steps.back().label];
  diagnostic.primary->text =
      fmt::format("in step {}, taken by `{}`", trace.steps.size(), formatActor(modelInfo, label));
  if (label.receiver)
    diagnostic.primary->text += fmt::format(" and `{}`", modelInfo.instances[label.receiver->instance].name);
  const Span failure = diagnostic.primary->span;
  for (const auto& [instance, id] : getExecutedTransitions(label)) {
    const Span transition = getMachine(modelInfo, instance).transitions[id].span;
    if (failure.file == transition.file && transition.begin <= failure.begin && failure.end <= transition.end) continue;
    diagnostic.related.push_back({transition, "by way of this transition"});
  }
}

void describeDeadlock(Diagnostic& diagnostic, const ModelInfo& modelInfo, const DecodedTrace& trace) {
  constexpr std::size_t maxRelatedCount = 3;
  std::set<Span> stateSpans;
  for (const Id instance : FinalStateExplainer(modelInfo, trace).getBlockedInstances()) {
    const std::string& name = modelInfo.instances[instance].name;
    const StateInfo& state = getControlState(modelInfo, trace.lastState, instance);
    if (!stateSpans.insert(state.span).second) continue;
    const SpanLabel remark{state.span, fmt::format("`{}` waits here", name)};
    if (state.span == diagnostic.primary->span) {
      diagnostic.message = fmt::format("nothing can happen, and `{}` waits in state `{}`", name, state.name);
      diagnostic.primary = remark;
    } else if (diagnostic.related.size() < maxRelatedCount) {
      diagnostic.related.push_back(remark);
    }
  }
}

/// Turns `diagnostic` into the warning for a check that a boundary trap leaves undecided.
void markUndecided(Diagnostic& diagnostic, const ModelInfo& modelInfo, const std::optional<DecodedTrace>& trace) {
  diagnostic.severity = Severity::Warning;
  diagnostic.message = fmt::format("undecided: {} where the model is cut", diagnostic.message);
  if (!trace || !trace->endsInAbort()) return;
  diagnostic.primary->text = "still open at the `cut`";
  const Span cut = modelInfo.findings[*trace->steps.back().abortFinding].span;
  diagnostic.related.push_back(
      {cut, fmt::format("step {} {}", trace->steps.size(),
                        isConstraint(modelInfo, cut) ? "breaks this constraint" : "runs this `cut`")});
}

}  // namespace

Diagnostic buildPrimaryDiagnostic(const ModelInfo& modelInfo, const Violation& violation,
                                  const std::optional<DecodedTrace>& trace) {
  Diagnostic diagnostic{.code = std::string(getName(violation.check)),
                        .message = violation.message,
                        .primary = SpanLabel{.span = violation.span}};
  if (violation.check == Check::Timelock && trace) {
    const std::vector<SpanLabel> steps = findUrgentSteps(modelInfo, trace->lastState, trace->stateDetails);
    if (!steps.empty()) diagnostic.primary->span = steps.front().span;
  }
  if (violation.getLivenessResult() == LivenessResult::Undecided) {
    markUndecided(diagnostic, modelInfo, trace);
  } else if (violation.check == Check::Reachable) {
    diagnostic.primary->text = "never met";
    diagnostic.help.emplace_back(
        "no run shows an absence, so there is no trace; a state never entered or a transition never taken may be the "
        "cause");
  } else if (!trace) {
    diagnostic.help.emplace_back("there was no time or memory left for the trace; raise `--time` or `--memory`");
  } else if (violation.check == Check::Temporal) {
    diagnostic.primary->text = trace->cycleStart == trace->steps.size() ? "on a run that stays in its last state"
                                                                        : "on a fair run that ends in a cycle";
  } else if (violation.check == Check::UnspecifiedReception) {
    describeUnspecifiedReception(diagnostic, modelInfo, *trace);
  } else if (violation.check == Check::Deadlock) {
    describeDeadlock(diagnostic, modelInfo, *trace);
  } else if (trace->endsInAbort()) {
    describeFailingStep(diagnostic, modelInfo, *trace);
  } else if (trace->cycleStart > 0) {
    diagnostic.primary->text =
        fmt::format("{} step {}", isLivenessCheck(violation.check) ? "for ever after" : "after", trace->cycleStart);
  }
  return diagnostic;
}

}  // namespace protoreach
