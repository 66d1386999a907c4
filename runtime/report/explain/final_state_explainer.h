#pragma once

#include "runtime/report/decode/condition_explanation.h"
#include "runtime/report/decode/decoded_trace.h"

namespace protoreach {

inline constexpr std::string_view disabledTransitionLabel = "switched off: its guard is constant, and false";

/// Explains what each instance can and cannot do in the last state of a trace.
class FinalStateExplainer {
 public:
  FinalStateExplainer(const ModelInfo& modelInfo, const DecodedTrace& trace)
      : modelInfo_(&modelInfo),
        trace_(&trace),
        conditions_(decodeConditionExplanations(modelInfo, trace.stateDetails.annotations)) {}

  /// Explains why `instance` has no regular step: what it waits for, and why each transition is disabled.
  [[nodiscard]] Diagnostic explainBlocked(Id instance) const;
  /// Explains why the receiver rejects the entry at `position` of `queue`, and which messages it accepts.
  [[nodiscard]] Diagnostic explainUnspecifiedReception(Id queue, Id position) const;
  /// Returns the queue and position of each entry that is neither accepted nor ignored.
  [[nodiscard]] std::vector<std::pair<Id, Id>> getUnspecifiedReceptions() const;
  /// Returns the queue and position of an unspecified reception in the control state at `state`. Throws if none exists.
  [[nodiscard]] std::pair<Id, Id> findUnspecifiedReception(Span state) const;
  /// Returns the entities that are not in a final state, or are blocked on a send.
  [[nodiscard]] std::vector<Id> getBlockedInstances() const;
  /// Returns a diagnostic at the control state of `instance`, which says why that state is not final if it is not.
  [[nodiscard]] Diagnostic createStateDiagnostic(Id instance, std::string message) const;
  [[nodiscard]] const std::vector<ConditionExplanation>& getConditionExplanations() const { return conditions_; }

 private:
  /// Returns the send on which a regular step of `instance` is blocked, by a full queue or a rendezvous; else null.
  [[nodiscard]] const Annotation* findBlockingSend(Id instance) const;
  /// Returns the message and the sender of a rendezvous send that waits for `receiver`, as text. `message` restricts
  /// the search to one message.
  [[nodiscard]] std::optional<std::string> findWaitingOffer(Id receiver, std::optional<Id> message) const;
  /// Returns the ids of the transitions that leave the current control state of `instance`.
  [[nodiscard]] std::vector<Id> getTransitions(Id instance) const;
  /// Returns the quoted names of the messages and events that trigger those transitions.
  [[nodiscard]] std::vector<std::string> getAwaitedNames(Id instance) const;
  /// Returns the queue and position of each entry in transit to `instance`.
  [[nodiscard]] std::vector<std::pair<Id, Id>> getIncomingEntries(Id instance) const;
  [[nodiscard]] std::vector<SpanLabel> explainDisabled(Id instance, Id transition) const;
  [[nodiscard]] std::vector<SpanLabel> explainDisabledReception(Id instance, const TransitionInfo& transition) const;
  [[nodiscard]] std::vector<SpanLabel> findConditionRemarks(Id instance, Span span,
                                                            std::optional<std::pair<Id, Id>> entry = {}) const;
  void addStaticallyDisabled(Diagnostic& diagnostic, Id instance, std::optional<Id> message) const;

  const ModelInfo* modelInfo_;
  const DecodedTrace* trace_;
  std::vector<ConditionExplanation> conditions_;
};

}  // namespace protoreach
