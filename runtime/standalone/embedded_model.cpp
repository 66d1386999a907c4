#include "runtime/standalone/embedded_model.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "runtime/program/metadata/canonicalization_plan.h"
#include "runtime/program/metadata/channel_properties.h"
#include "runtime/program/metadata/partial_order_tables.h"
#include "runtime/program/metadata/service_automaton.h"
#include "runtime/program/metadata/temporal_info.h"
#include "runtime/program/metadata/time_info.h"

/// Defines cereal's `serialize` for `Type`. The structured binding compiles only if every field is listed.
#define PROTOREACH_FIELDS(Type, ...)                                                                      \
  template <class Archive>                                                                                \
  void serialize(Archive& archive, Type& object) { /* NOLINT(bugprone-macro-parentheses): it is a type */ \
    auto& [__VA_ARGS__] = object;                                                                         \
    archive(__VA_ARGS__);                                                                                 \
  }

namespace protoreach {

namespace model {
PROTOREACH_FIELDS(Field, name, type)
PROTOREACH_FIELDS(Type, kind, name, low, high, element, index, capacity, members, fields)
}  // namespace model

PROTOREACH_FIELDS(Span, file, begin, end)
PROTOREACH_FIELDS(SpanLabel, span, text)
PROTOREACH_FIELDS(Fix, span, replacement)
PROTOREACH_FIELDS(Diagnostic, severity, code, message, primary, related, help, fix)

PROTOREACH_FIELDS(BitField, word, shift, width)
PROTOREACH_FIELDS(StateVariable, name, maximum, field)
PROTOREACH_FIELDS(StateInfo, name, span, final, deferredMessages, finalDeferredMessages)
PROTOREACH_FIELDS(TransitionInfo, span, triggerSpan, sources, trigger, item)
PROTOREACH_FIELDS(MachineInfo, name, span, service, states, transitions, variables, disabled)
PROTOREACH_FIELDS(ServiceAutomaton, variableTypes, valuesPerConfiguration, configurationValues, setChunks, setOffsets,
                  stateFlags)
PROTOREACH_FIELDS(InstanceInfo, name, machine, control, weights, automaton)
PROTOREACH_FIELDS(InitialChoice, instance, variable, fields)
PROTOREACH_FIELDS(RendezvousReceiver, instance, transition, span, choices, message)
PROTOREACH_FIELDS(QueueInfo, sender, receiver, channel, ordered, length, allocatedCapacity, weight)
PROTOREACH_FIELDS(ChannelInfo, span, from, to, capacity, queues)
PROTOREACH_FIELDS(FaultInfo, name, limit, modelled)
PROTOREACH_FIELDS(ConstantInfo, name, value, overridden)
PROTOREACH_FIELDS(Label, kind, instance, transition, span, choices, queue, position, optional, duplicate, premature,
                  decreasesWeight, flags, receiver)
PROTOREACH_FIELDS(Finding, kind, check, span, message, queue, property, hasUnspecifiedReception, exceedsChoices)
PROTOREACH_FIELDS(ReachabilityGoal, span, message, flag, property)
PROTOREACH_FIELDS(PropertyInfo, name, check, span, caseCount)
PROTOREACH_FIELDS(LivenessCondition, check, satisfyingFlags, triggerFlag, instance, queue, item, span, message,
                  undecidedMessage, property, isWarning)
PROTOREACH_FIELDS(AnnotationInfo, kind, instance, queue, item, span, types)
namespace canonical {
PROTOREACH_FIELDS(Guard, parent, field, bias, low, high, values)
PROTOREACH_FIELDS(Multiset, length, entries)
PROTOREACH_FIELDS(DeadBits, guard, word, bias, bits)
PROTOREACH_FIELDS(ClearingGroup, targetWords, inputWords, guards, deadBits, multisets)
PROTOREACH_FIELDS(SymmetricType, first, count, nameIndex, sortKeySlot)
PROTOREACH_FIELDS(Slot, indexes, refersTo, entry, salt)
PROTOREACH_FIELDS(SlotArray, type, first, stride)
PROTOREACH_FIELDS(FieldMove, guard, field, bias, slot, offset)
PROTOREACH_FIELDS(BitMove, slot, halfWord, rightShift, leftShift, mask)
PROTOREACH_FIELDS(SymmetryPlan, types, slots, slotArrays, words, guards, fieldMoves, bitMoves, multisets)
}  // namespace canonical
PROTOREACH_FIELDS(CanonicalizationPlans, clearingGroups, symmetryPlans)
PROTOREACH_FIELDS(ChannelProperties::Queue, unlimited, lossy, headOnly, slots)
PROTOREACH_FIELDS(ChannelProperties, queues, requiredNonEmptyQueues, hasLateTimeouts, hasFlush, hasRendezvous,
                  countingChecks, relationalChecks)
PROTOREACH_FIELDS(TickRange, earliest, latest)
PROTOREACH_FIELDS(Countdown, field, threshold)
PROTOREACH_FIELDS(TimeInfo, tickLabel, countdowns, instanceStepFlag, urgentStepFlag, divisor, timerNames, channelDelays)
PROTOREACH_FIELDS(ModelInfo::ServiceFlag, machine, transition, flag)
namespace temporal {
PROTOREACH_FIELDS(Formula, kind, span, atom, choices, operands)
PROTOREACH_FIELDS(Cube, positive, negative)
PROTOREACH_FIELDS(Automaton::Atom, isEvent, index)
PROTOREACH_FIELDS(Automaton::Transition, guard, target, marks)
PROTOREACH_FIELDS(Automaton::State, transitions, stutterGuards, acceptingScc)
PROTOREACH_FIELDS(Automaton::Recurrence, guards, mark)
PROTOREACH_FIELDS(Automaton, atoms, recurrences, states, requiredMarks)
PROTOREACH_FIELDS(AntecedentUse, antecedent, formula)
PROTOREACH_FIELDS(Case, property, choices, formula, deadline, automata, failureAtom, antecedentUses, representative,
                  fixedCounts, isStutterInvariant)
PROTOREACH_FIELDS(Antecedent, property, span)
PROTOREACH_FIELDS(Operand, offset, field)
PROTOREACH_FIELDS(SubjectPattern, kind, instance, transition, operands, isFault, fixedCounts)
PROTOREACH_FIELDS(EventCause, atom, condition)
PROTOREACH_FIELDS(StepInfo, subjects, events, changedAtoms, isPersistent, isKeyCandidate)
PROTOREACH_FIELDS(SymmetricType, name, valueCount)
}  // namespace temporal
PROTOREACH_FIELDS(TemporalInfo, cases, antecedents, fairness, steps, symmetricTypes, partialOrderObstacle, idleAtom,
                  stateAtomCount, eventAtomCount, atomWordCount, subjectWordCount)
PROTOREACH_FIELDS(Reductions, partialOrder, symmetry, deadData, deferredLoss)
PROTOREACH_FIELDS(PartialOrderTables::LossThresholds, head, others)
PROTOREACH_FIELDS(PartialOrderTables, firstColumns, columnBlocks, keyAttributes, lossThresholds, queueReadingChecks)
PROTOREACH_FIELDS(ModelInfo, protocol, sources, warnings, constants, bound, checks, vacuousChecks, machines, instances,
                  queues, channels, messages, events, faults, properties, labels, findings, goals, livenessConditions,
                  annotationInfos, serviceFlags, symmetricTypes, hasDeadData, canonicalizationPlans, sleepSetMasks,
                  reductions, dependencyColumnCount, partialOrderTables, channelProperties, temporal,
                  temporalColumnCount, time, timeReduction, methodRestrictions, stateVariables, wordCount,
                  initialStates, initialChoices, flagWordCount, maxSuccessors, maxFindings, maxAnnotationWords,
                  scratchWordCount, throwsIfCapacityExceeded)

template <class Archive>
void serialize(Archive& archive, CheckSet& checks) {
  static_assert(std::is_trivially_copyable_v<CheckSet>);
  archive(cereal::binary_data(&checks, sizeof checks));
}

void save(cereal::BinaryOutputArchive& archive, const Sources& sources) {
  archive(sources.size());
  for (const SourceFile& source : sources) archive(source.path(), source.text());
}

void load(cereal::BinaryInputArchive& archive, Sources& sources) {
  std::size_t count = 0;
  archive(count);
  while (sources.size() < count) {
    std::string path;
    std::string text;
    archive(path, text);
    sources.emplace_back(std::move(path), std::move(text));
  }
}

namespace standalone {

PROTOREACH_FIELDS(EmbeddedModel, sources, warnings, variants, searchVariantCount, compileError, boundIsFixed,
                  isNativeCpu)

std::string serializeEmbeddedModel(const EmbeddedModel& embeddedModel) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(embeddedModel);
  return std::move(bytes).str();
}

EmbeddedModel deserializeEmbeddedModel(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  EmbeddedModel embeddedModel;
  cereal::BinaryInputArchive{stream}(embeddedModel);
  return embeddedModel;
}

}  // namespace standalone
}  // namespace protoreach
