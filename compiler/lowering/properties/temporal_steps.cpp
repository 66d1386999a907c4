#include "compiler/lowering/properties/temporal_steps.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/lowering/values/encoding.h"

namespace protoreach::lowering {
namespace {

using temporal::SubjectKind;
using temporal::SubjectPattern;
using Validity = TemporalBuilder::Validity;

temporal::Fairness convertFairness(model::Fairness fairness) {
  switch (fairness) {
    case model::Fairness::None: return temporal::Fairness::None;
    case model::Fairness::Weak: return temporal::Fairness::Weak;
    case model::Fairness::Strong: return temporal::Fairness::Strong;
  }
  std::unreachable();
}

/// Describes the steps of one IR transition.
class StepDescriber {
 public:
  StepDescriber(TemporalBuilder& builder, const ir::Transition& transition)
      : builder_(builder), context_(builder.context), transition_(transition) {}

  void describeSteps() {
    const std::vector<temporal::EventCause> events = collectEventCauses();
    for (std::int64_t id = transition_.label.getMin(); id <= transition_.label.getMax(); ++id) {
      const Label& label = context_.metadata.labels[id];
      temporal::StepInfo& step = builder_.info.steps[id];
      step = {.subjects = collectSubjects(label), .events = events};
      if (label.kind == StepKind::Tick && builder_.tickAtom) step.events.push_back({.atom = *builder_.tickAtom});
    }
  }

 private:
  std::vector<SymbolicValue> readArguments(const ir::Annotation& annotation) const {
    std::vector<SymbolicValue> arguments;
    std::span<const Value> words = annotation.values;
    for (const model::TypeRef& type : context_.metadata.annotationInfos[annotation.topic].types)
      arguments.push_back(unflattenValue(words, *type));
    return arguments;
  }

  std::vector<temporal::EventCause> collectEventCauses() {
    std::map<Id, Value> conditions;
    for (const ir::Annotation& annotation : transition_.annotations) {
      const AnnotationInfo& topic = context_.metadata.annotationInfos[annotation.topic];
      if (topic.kind != AnnotationKind::Interaction || !builder_.eventPatterns.contains(topic.item)) continue;
      const std::vector<SymbolicValue> arguments = readArguments(annotation);
      for (const TemporalBuilder::EventPattern& pattern : builder_.eventPatterns.at(topic.item)) {
        context_.module.pool->chargeBudget(1);
        // A step that aborts has no successor, so an event that happens whenever it succeeds needs no condition.
        Value matches = annotation.condition == transition_.successCondition ? Value(true) : annotation.condition;
        for (const auto& [expected, actual] : std::views::zip(pattern.arguments, arguments)) {
          if (expected) matches = matches && equal(*expected, actual);
        }
        if (!matches.isFalse()) conditions[pattern.atom] = conditions[pattern.atom] || matches;
      }
    }
    std::vector<temporal::EventCause> causes;
    causes.reserve(conditions.size());
    for (const auto& [atom, condition] : conditions)
      causes.push_back({atom, condition.isTrue() ? std::nullopt : std::optional(builder_.internCondition(condition))});
    return causes;
  }

  std::vector<SubjectPattern> collectSubjects(const Label& label) {
    if (label.kind == StepKind::Tick) return {{.kind = SubjectKind::Tick}};
    std::vector<SubjectPattern> subjects;
    if (!label.optional) {
      const bool isIgnore = label.kind == StepKind::Ignore;
      subjects.push_back(makeSubject(SubjectKind::Instance, label.instance));
      subjects.push_back(makeLabelSubject(label.instance, isIgnore ? std::nullopt : std::optional(label.transition)));
      if (label.queue) addEntry(subjects.back(), label);
      if (label.receiver) {
        subjects.push_back(makeSubject(SubjectKind::Instance, label.receiver->instance));
        subjects.push_back(makeLabelSubject(label.receiver->instance, label.receiver->transition));
        addRendezvousMessage(subjects.back(), label);
      }
    }
    const model::Channel* channel = label.queue ? context_.queues[*label.queue].channel : nullptr;
    if (channel != nullptr && (channel->lossy || channel->corrupting || channel->duplicating)) {
      SubjectPattern& medium = subjects.emplace_back(makeSubject(SubjectKind::Medium, label.instance));
      medium.isFault = label.kind == StepKind::Loss || label.kind == StepKind::Corruption || label.duplicate;
      addEntry(medium, label);
    }
    return subjects;
  }

  void fixInstance(SubjectPattern& subject, Id id) {
    const Instance& instance = context_.instances[id];
    if (instance.machine->index) builder_.fixValue(subject.fixedCounts, *instance.machine->index, instance.index);
  }

  void fixFields(SubjectPattern& subject, Id message) {
    for (const model::Field& field : context_.model.messages[message].fields)
      builder_.fixAllValues(subject.fixedCounts, *field.type);
  }

  SubjectPattern makeSubject(SubjectKind kind, Id instance) {
    SubjectPattern subject{.kind = kind, .instance = instance};
    fixInstance(subject, instance);
    return subject;
  }

  SubjectPattern makeLabelSubject(Id instance, std::optional<Id> transition) {
    SubjectPattern subject = makeSubject(SubjectKind::Label, instance);
    subject.transition = transition;
    if (!transition) return subject;
    for (const model::Binder& binder : context_.instances[instance].machine->transitions[*transition].binders) {
      // The step of a domain that cannot be evaluated has no value from that variable on.
      const auto choice = std::ranges::find(transition_.choiceValues, binder.local, &ir::ChoiceValue::local);
      if (choice == transition_.choiceValues.end()) break;
      subject.operands.push_back(builder_.internOperand(choice->value, Validity::WhereUsed));
      builder_.fixValue(subject.fixedCounts, *context_.model.locals[binder.local].type, choice->value);
    }
    return subject;
  }

  void addEntry(SubjectPattern& subject, const Label& label) {
    const Queue& queue = context_.queues[*label.queue];
    subject.operands.push_back({.offset = queue.id});
    EntryWords words = queue.content.getEntry(label.position);
    if (queue.channel->delay) words.pop_back();
    for (const Value word : words) subject.operands.push_back(builder_.internOperand(word, Validity::Always));

    if (queue.sender) fixInstance(subject, *queue.sender);
    for (const Id sender : queue.channel->senders) {
      const model::TypeRef& index = context_.model.machines[sender].index;
      if (!queue.sender && index) builder_.fixAllValues(subject.fixedCounts, *index);
    }
    if (!subject.transition) {
      for (const Id message : queue.channel->messages) fixFields(subject, message);
      return;
    }
    const model::Transition& clause = context_.instances[subject.instance].machine->transitions[*subject.transition];
    fixFields(subject, std::get<model::Receive>(clause.trigger).message);
  }

  void addRendezvousMessage(SubjectPattern& subject, const Label& label) {
    // The value that stands for the queue differs from every queue id.
    subject.operands.push_back({.offset = -1 - std::int64_t{label.instance}});
    subject.operands.push_back({.offset = label.receiver->message});
    fixInstance(subject, label.instance);
    fixFields(subject, label.receiver->message);
    for (const ir::Annotation& annotation : transition_.annotations) {
      const AnnotationInfo& topic = context_.metadata.annotationInfos[annotation.topic];
      if (topic.kind != AnnotationKind::RendezvousSend) continue;
      const std::vector<SymbolicValue> fields = readArguments(annotation);
      for (const auto& [field, type] : std::views::zip(fields, topic.types)) {
        for (const Value scalar : encodeValue(field, *type))
          subject.operands.push_back(builder_.internOperand(scalar, Validity::WhereUsed));
      }
      return;
    }
  }

  TemporalBuilder& builder_;
  LoweringContext& context_;
  const ir::Transition& transition_;
};

/// Whether `label` is urgent in a specification without timers and delays.
bool isUrgentWithoutTime(const LoweringContext& context, const Label& label) {
  if (label.optional || label.kind != StepKind::Transition) return false;
  const model::Trigger& trigger = context.instances[label.instance].machine->transitions[label.transition].trigger;
  return std::holds_alternative<model::Send>(trigger) || std::holds_alternative<model::Interact>(trigger) ||
         std::holds_alternative<model::Tau>(trigger);
}

}  // namespace

void describeTemporalSteps(TemporalBuilder& builder) {
  for (const model::Machine& machine : builder.context.model.machines)
    builder.info.fairness.push_back(convertFairness(machine.fairness));
  builder.info.steps.resize(builder.context.metadata.labels.size());
  for (const ir::Transition& transition : builder.context.module.transitions)
    StepDescriber(builder, transition).describeSteps();
}

Value lowerIdleCondition(LoweringContext& context) {
  // Flags of this kind are otherwise numbered from 0.
  const Id activeFlag = context.getFlag(FlagKind::Property, -1);
  for (ir::Transition& transition : context.module.transitions) {
    const Label& label = context.metadata.labels[transition.label.getMin()];
    if (label.kind != StepKind::Tick && !isUrgentWithoutTime(context, label)) continue;
    addFlagPredicate(transition.flagPredicates, transition.successCondition || transition.abortCondition,
                     {{activeFlag, true}});
  }
  return !context.testFlag(activeFlag) && !context.testFlagIfAllocated(FlagKind::PreventsTick);
}

}  // namespace protoreach::lowering
