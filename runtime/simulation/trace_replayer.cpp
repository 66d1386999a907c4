#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "runtime/report/explain/time_explanation.h"
#include "runtime/report/report.h"
#include "runtime/simulation/initial_state_selector.h"
#include "runtime/simulation/saved_trace.h"
#include "runtime/simulation/tick_steps.h"

namespace protoreach {
namespace {

/// A saved trace may give a computed `for` value by its offset, as its label does.
bool matchesChoices(const std::optional<std::string>& saved, const std::string& values, const std::string& labelText) {
  return !saved || saved == values || saved == labelText;
}

class TraceReplayer {
 public:
  TraceReplayer(CompiledModel& model, const State& start) : modelInfo_(model.getModelInfo()), inspector_(model) {
    appendState(start);
  }

  ReplayResult run(const std::vector<SavedStep>& steps) && {
    for (const SavedStep& saved : steps) {
      if (saved.tickCount) {
        if (auto divergence = replayTicks(*saved.tickCount, &saved - steps.data() + 1, steps.size()))
          return {std::move(trace_), std::move(divergence)};
        continue;
      }
      const Step* step = findBestMatch(saved);
      if (step == nullptr)
        return {std::move(trace_), describeDivergence(saved, &saved - steps.data() + 1, steps.size())};
      trace_.labels.push_back(step->label);
      if (step->target) {
        appendState(*step->target);
        continue;
      }
      const Finding& finding = modelInfo_.findings[*step->abortFinding];
      const std::size_t stepNumber = trace_.labels.size();
      if (finding.kind == FindingKind::Violation || stepNumber == steps.size()) break;
      return {std::move(trace_),
              Diagnostic{.code = "trace-diverges",
                         .message = fmt::format("step {} of {} is cut, so the rest of the trace no longer applies",
                                                stepNumber, steps.size()),
                         .primary = SpanLabel{finding.span, finding.message}}};
    }
    return {std::move(trace_)};
  }

 private:
  void appendState(State state) {
    trace_.states.push_back(std::move(state));
    inspectLastState();
  }

  void inspectLastState() {
    stateDetails_ = inspector_.inspect(trace_.states.back());
    state_ = decodeState(modelInfo_, stateDetails_);
  }

  /// Returns an error if an urgent step prevents one of the ticks. Ticks that would change nothing are left out.
  std::optional<Diagnostic> replayTicks(std::uint64_t tickCount, std::size_t stepNumber, std::size_t stepCount) {
    if (!modelInfo_.time) return std::nullopt;
    const std::uint64_t elapsedCount = appendTicks(modelInfo_, inspector_, trace_, tickCount);
    inspectLastState();
    if (elapsedCount == tickCount) return std::nullopt;
    std::vector<SpanLabel> urgentSteps = findUrgentSteps(modelInfo_, state_, stateDetails_);
    if (urgentSteps.empty()) return std::nullopt;
    return Diagnostic{
        .code = "trace-diverges",
        .message = fmt::format("step {} of {} no longer applies: a step is urgent after {} of its {} ticks", stepNumber,
                               stepCount, elapsedCount, tickCount),
        .primary = urgentSteps.front(),
        .related = {urgentSteps.begin() + 1, urgentSteps.end()}};
  }

  [[nodiscard]] std::vector<const Step*> getEnabledSteps(const std::string& actor) const {
    std::vector<const Step*> steps;
    for (const Step& step : stateDetails_.steps) {
      if (step.exists() && formatActor(modelInfo_, modelInfo_.labels[step.label]) == actor) steps.push_back(&step);
    }
    return steps;
  }

  [[nodiscard]] bool matches(const Step& step, const SavedStep& saved) const {
    const DecodedStep decoded = decodeStep(modelInfo_, step, state_);
    const std::optional<Id> sender = getSender(modelInfo_, decoded);
    if (const auto& receiver = modelInfo_.labels[step.label].receiver; saved.receiver) {
      if (!receiver || saved.receiver->actor != modelInfo_.instances[receiver->instance].name ||
          !matchesChoices(saved.receiver->choices, decoded.receiverChoices, receiver->choices))
        return false;
    }
    return decoded.action == saved.action &&
           matchesChoices(saved.choices, decoded.choices, modelInfo_.labels[step.label].choices) &&
           (!saved.sender || (sender && saved.sender == modelInfo_.instances[*sender].name));
  }

  /// Scores are compared lexicographically, so the most significant criterion is first.
  std::array<bool, 5> computeMatchScore(const Step& step, const SavedStep& saved) {
    const Label& label = modelInfo_.labels[step.label];
    return {saved.position == label.position,
            saved.effects.value_or("") ==
                formatEffects(modelInfo_, decodeStepWithChanges(modelInfo_, inspector_, step, state_)),
            saved.sourcePosition == getStartPosition(modelInfo_.sources, label.span),
            label.receiver && saved.receiver &&
                saved.receiver->sourcePosition == getStartPosition(modelInfo_.sources, label.receiver->span),
            label.queue && saved.channel == modelInfo_.queues[*label.queue].channel};
  }

  const Step* findBestMatch(const SavedStep& saved) {
    const Step* best = nullptr;
    for (const Step* step : getEnabledSteps(saved.actor)) {
      if (matches(*step, saved) &&
          (best == nullptr || computeMatchScore(*step, saved) > computeMatchScore(*best, saved)))
        best = step;
    }
    return best;
  }

  [[nodiscard]] Diagnostic describeDivergence(const SavedStep& saved, std::size_t stepNumber,
                                              std::size_t stepCount) const {
    Diagnostic error{
        .code = "trace-diverges",
        .message = fmt::format("step {} of {} no longer applies: `{}` cannot do `{}`{}{}{}", stepNumber, stepCount,
                               saved.actor, saved.action, saved.sender ? " from " + *saved.sender : "",
                               saved.receiver ? " with " + saved.receiver->actor : "",
                               saved.choices ? " for " + *saved.choices : "")};
    for (Id instance = 0; instance < modelInfo_.instances.size(); ++instance) {
      if (modelInfo_.instances[instance].name != saved.actor) continue;
      error.primary = SpanLabel{getControlState(modelInfo_, state_, instance).span, "it is in this state"};
    }
    for (const Step* step : getEnabledSteps(saved.actor)) {
      error.related.push_back({modelInfo_.labels[step->label].span,
                               fmt::format("it can do `{}`", decodeStep(modelInfo_, *step, state_).action)});
    }
    return error;
  }

  const ModelInfo& modelInfo_;
  StateInspector inspector_;
  Trace trace_;
  /// `stateDetails_` and `state_` describe the last state of `trace_`.
  StateDetails stateDetails_;
  DecodedState state_;
};

}  // namespace

ReplayResult replayTrace(CompiledModel& model, const State& start, const std::vector<SavedStep>& steps) {
  return TraceReplayer(model, start).run(steps);
}

ReplayResult replayTrace(CompiledModel& model, const SavedTrace& saved) {
  constexpr std::size_t maxAttemptCount = 1000;
  InitialStateSelector selector(model);
  for (const auto& [name, value] : saved.initialValues) {
    const InitialChoice* choice = selector.findChoice(name);
    if (choice == nullptr || selector.requireValue(*choice, value)) continue;
    return {{.states = {*selector.getCandidates().front()}},
            Diagnostic{.code = "trace-diverges",
                       .message = fmt::format(
                           "the trace no longer applies: no initial state has its values, among them `{} = {}`", name,
                           value)}};
  }
  std::optional<ReplayResult> longest;
  for (const State* start : selector.getCandidates() | std::views::take(maxAttemptCount)) {
    ReplayResult replay = replayTrace(model, *start, saved.steps);
    if (!replay.divergence) return replay;
    if (!longest || replay.trace.labels.size() > longest->trace.labels.size()) longest = std::move(replay);
  }
  return *std::move(longest);
}

void restoreCycle(CompiledModel& model, const std::vector<SavedStep>& cycle, std::vector<Violation>& violations) {
  const auto isOptional = [&](Id label) { return model.getModelInfo().labels[label].optional; };
  for (Violation& violation : violations) {
    auto* scc = std::get_if<SccViolation>(&violation.cause);
    if (scc == nullptr || !violation.trace) continue;
    ReplayResult replay = replayTrace(model, violation.trace->states.back(), cycle);
    const bool isClosed = !replay.divergence && !replay.trace.endsWithAbort() &&
                          replay.trace.states.back() == replay.trace.states.front();
    if (isClosed && std::ranges::none_of(replay.trace.labels, isOptional)) scc->cycle = std::move(replay.trace);
  }
}

}  // namespace protoreach
