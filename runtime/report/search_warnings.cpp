#include "runtime/report/search_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ranges>
#include "runtime/program/metadata/temporal_info.h"
#include "runtime/report/properties.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/suppression.h"

namespace protoreach {
namespace {

class SearchWarningCollector {
 public:
  explicit SearchWarningCollector(const Report& report)
      : report_(report), modelInfo_(*report.modelInfo), result_(*report.result) {
    for (const Diagnostic& warning : modelInfo_.warnings) {
      if (warning.primary) warnedSpans_.insert(warning.primary->span);
    }
  }

  Diagnostics collect() && {
    warnOfStarvedTimeouts();
    if (result_.violations.empty()) warnOfMissingFinalStates();
    warnOfPropertiesWithoutCases();
    warnOfUnmetAntecedents();
    for (Id machine = 0; report_.isExhaustive && machine < modelInfo_.machines.size(); ++machine)
      warnOfCoverage(machine);
    return std::move(warnings_);
  }

 private:
  void addWarning(const char* code, Span span, std::string message, std::vector<std::string> help = {}) {
    if (isWarningAllowed(modelInfo_.sources, span, code) || warnedSpans_.contains(span)) return;
    warnings_.push_back({.severity = Severity::Warning,
                         .code = code,
                         .message = std::move(message),
                         .primary = SpanLabel{.span = span},
                         .help = std::move(help)});
  }

  void warnOfStarvedTimeouts() {
    std::set<Span> triggerSpans;
    for (const auto& [condition, livenessResult] : result_.brokenConditions) {
      if (livenessResult == LivenessResult::Warning) triggerSpans.insert(modelInfo_.livenessConditions[condition].span);
    }
    for (const Span span : triggerSpans) {
      addWarning("starved-timeout", span, "other steps go on for ever, so this late timeout never fires",
                 {"a late timeout waits until nothing else can happen in the whole system; mark the step that starts "
                  "the other traffic `may`, or drop `late`"});
    }
  }

  void warnOfMissingFinalStates() {
    const auto firstEntity = std::ranges::find(modelInfo_.machines, false, &MachineInfo::service);
    const auto isEntityWithFinalState = [](const MachineInfo& machine) {
      return !machine.service && std::ranges::any_of(machine.states, &StateInfo::final);
    };
    if (!report_.checks.has(Check::Livelock) || firstEntity == modelInfo_.machines.end() ||
        std::ranges::any_of(modelInfo_.machines, isEntityWithFinalState)) {
      return;
    }
    addWarning("no-final-state", firstEntity->span,
               "the check `livelock` has nothing to judge, since no entity has a `final` state",
               {"mark the states in which an entity has finished its work, as in `final state Idle`"});
  }

  void warnOfPropertiesWithoutCases() {
    for (const PropertyInfo& property : modelInfo_.properties) {
      if (property.caseCount > 0) continue;
      addWarning("empty-domain", property.span, fmt::format("`{}` has no case, so it checks nothing", property.name));
    }
  }

  void warnOfUnmetAntecedents() {
    if (result_.temporal.antecedentHit.empty()) return;
    const std::vector<PropertyResult> results = computePropertyResults(report_);
    for (const auto& [antecedent, isHit] :
         std::views::zip(modelInfo_.temporal->antecedents, result_.temporal.antecedentHit)) {
      if (isHit || results[antecedent.property] != PropertyResult::Holds) continue;
      addWarning("vacuous-property", antecedent.span,
                 fmt::format("this condition is never true, so `{}` does not test what should follow it",
                             modelInfo_.properties[antecedent.property].name));
    }
  }

  /// Omits a transition whose source states are never entered.
  void warnOfCoverage(Id machineId) {
    const MachineInfo& machine = modelInfo_.machines[machineId];
    // Skips an instantiation of a library template, recognised by its transitions being in another file. A protocol
    // rarely uses all of one.
    if (!machine.transitions.empty() && machine.transitions.front().span.file != machine.span.file) return;
    const auto isEntered = [&](std::size_t state) -> bool { return result_.coverage.enteredStates[machineId][state]; };
    for (std::size_t index = 0; index < machine.states.size(); ++index) {
      const StateInfo& state = machine.states[index];
      if (isEntered(index) || isWarningAllowed(modelInfo_.sources, state.span, "unreachable-state")) continue;
      addWarning("never-entered", state.span, fmt::format("`{}` never enters state `{}`", machine.name, state.name));
    }
    for (std::size_t index = 0; index < machine.transitions.size(); ++index) {
      const TransitionInfo& transition = machine.transitions[index];
      if (result_.coverage.takenTransitions[machineId][index] || std::ranges::none_of(transition.sources, isEntered))
        continue;
      addWarning("never-taken", transition.span,
                 fmt::format("`{}` never takes this `{}` transition", machine.name,
                             collapseWhitespace(getText(modelInfo_.sources, transition.triggerSpan))));
    }
  }

  const Report& report_;
  const ModelInfo& modelInfo_;
  const SearchResult& result_;
  std::set<Span> warnedSpans_;
  Diagnostics warnings_;
};

}  // namespace

Diagnostics collectSearchWarnings(const Report& report) { return SearchWarningCollector(report).collect(); }

}  // namespace protoreach
