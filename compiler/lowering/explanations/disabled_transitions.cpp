#include "compiler/lowering/explanations/explanation_emitter.h"

namespace protoreach::lowering {
namespace {

/// One entry that an instance does not consume. Explaining its receptions for every entry would take too much code.
struct SampleEntry {
  Value exists = false;
  SymbolicValue queue;
  SymbolicValue position;
  SymbolicValue sender;
  SymbolicValue fields;
};

/// Returns the first entry of type `message` that is an unspecified reception, or else the first that is deferred.
SampleEntry selectSampleEntry(const LoweringContext& context, const std::vector<UnconsumedEntry>& entries, Id message) {
  SampleEntry sample;
  for (const auto kind : {&UnconsumedEntry::isUnspecified, &UnconsumedEntry::isDeferred}) {
    for (const UnconsumedEntry& unconsumed : entries) {
      const Queue& queue = context.queues[unconsumed.queue];
      if ((unconsumed.*kind).isFalse() || !queue.format->carries(message)) continue;
      const EntryWords entry = queue.content.getEntry(unconsumed.position);
      const Value isFirstMatch = !sample.exists && unconsumed.*kind && queue.format->isMessage(entry, message);
      sample = {.exists = sample.exists || isFirstMatch,
                .queue = select(isFirstMatch, Value(queue.id), sample.queue),
                .position = select(isFirstMatch, Value(unconsumed.position), sample.position),
                .sender = select(isFirstMatch, queue.getSender(entry), sample.sender),
                .fields = select(isFirstMatch, SymbolicValue::makeTuple(queue.format->decodeFields(entry, message)),
                                 sample.fields)};
    }
  }
  return sample;
}

void explainReception(const ExpressionLowering& start, const model::Transition& transition, const SampleEntry& sample,
                      RegionBuilder& region) {
  const LoweringContext& context = *start.context;
  const auto& receive = std::get<model::Receive>(transition.trigger);
  std::vector<model::Pattern> patterns = receive.patterns;
  std::vector<SymbolicValue> subjects(sample.fields.getElements().begin(), sample.fields.getElements().end());
  std::vector<model::TypeRef> types = getFieldTypes(context.model.messages[receive.message]);
  Value applies = sample.exists;
  if (applies.isFalse()) return;
  if (receive.from) {
    const Interval family = context.getInstanceRange(*receive.from);
    applies = applies && isWithin(sample.sender.getScalar(), family);
    patterns.push_back(receive.fromIndex);
    subjects.emplace_back(assume(sample.sender.getScalar(), family) - family.low + context.instances[family.low].index);
    types.push_back(context.model.machines[*receive.from].index);
  }
  ExplanationEmitter explanation(start, applies,
                                 {.span = transition.span, .types = {getIntegerType(), getIntegerType()}},
                                 {sample.queue, sample.position});
  explanation.explainDisabled(transition, patterns, subjects, types);
  explanation.appendTo(region.annotations);
}

void explainTransitions(const ExpressionLowering& start, RegionsByState& regions) {
  std::map<Id, SampleEntry> samples;
  for (const model::Transition& transition : start.instance->machine->transitions) {
    if (const auto* receive = std::get_if<model::Receive>(&transition.trigger)) {
      const Id message = receive->message;
      if (!samples.contains(message))
        samples[message] =
            selectSampleEntry(*start.context, start.context->unconsumedEntries[start.instance->id], message);
      explainReception(start, transition, samples[message], regions.getRegion(transition.sources));
    } else if (!std::holds_alternative<model::FaultTrigger>(transition.trigger)) {
      ExplanationEmitter explanation(start, true, {.span = transition.span});
      explanation.explainDisabled(transition);
      explanation.appendTo(regions.getRegion(transition.sources).annotations);
    }
  }
}

}  // namespace

void explainDisabledTransitions(LoweringContext& context) {
  for (const Instance& instance : context.instances) {
    if (!ExplanationEmitter::isWithinBudget(context)) return;
    if (instance.machine->nondeterministic) continue;
    const ExpressionLowering start(context, &instance);
    RegionsByState regions(instance);
    for (Id id = 0; id < instance.machine->states.size(); ++id) {
      const model::State& state = instance.machine->states[id];
      if (!state.finalWhen) continue;
      ExplanationEmitter explanation(start, true, {.span = state.span});
      explanation.explainFalse(*state.finalWhen);
      explanation.appendTo(regions.getRegion({id}).annotations);
    }
    if (!instance.machine->service) explainTransitions(start, regions);
    context.addRegion(regions.build(true));
  }
}

}  // namespace protoreach::lowering
