#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/program/check.h"
#include "runtime/source/diagnostic.h"
#include "runtime/types/type.h"
#include "runtime/types/value.h"

/// The metadata of a compiled specification, as plain data.
namespace protoreach {

using model::Id;

/// The bits of a word that a state uses. Without the top one, every field is a non-negative signed number.
inline constexpr unsigned wordBits = 63;

inline constexpr std::size_t transitionGroupCount = 64;
/// No group is ordered after it, so a state that it reaches has an empty sleep set.
inline constexpr Id lastTransitionGroup = transitionGroupCount - 1;

/// A global state: bit fields packed into words.
using State = std::vector<std::uint64_t>;

/// The location of an unsigned integer in a `State`. A field of width 0 is always 0.
struct BitField {
  std::uint32_t word = 0;
  std::uint32_t shift = 0;
  std::uint32_t width = 0;

  [[nodiscard]] std::uint64_t extract(std::uint64_t packed) const { return (packed >> shift) & ((1ULL << width) - 1); }
};

/// A number from 0 to `maximum` in the global state. Checkpoints identify it by `name`, which is unique in a
/// specification and must not depend on the layout or on the order of lowering.
struct StateVariable {
  std::string name;
  std::uint64_t maximum = 0;
  BitField field;
};

struct StateInfo {
  std::string name;
  Span span;
  bool final = false;
  /// The messages that the state defers, and those among them that `final defer` allows to remain unread.
  std::vector<Id> deferredMessages;
  std::vector<Id> finalDeferredMessages;
};

enum class TriggerKind : std::uint8_t { Receive, Observe, LateTimeout, Fault, TimerTimeout, Other };

struct TransitionInfo {
  Span span;
  Span triggerSpan;
  std::vector<Id> sources;
  TriggerKind trigger = TriggerKind::Other;
  /// The message or the event that it waits for.
  Id item = 0;
};

/// An entity or a service.
struct MachineInfo {
  std::string name;
  Span span;
  bool service = false;
  std::vector<StateInfo> states;
  std::vector<TransitionInfo> transitions;
  std::vector<std::string> variables;
  /// The transitions whose guard is constant and false.
  std::vector<TransitionInfo> disabled;
};

struct ServiceAutomaton;

/// An instance of an entity, or a service.
struct InstanceInfo {
  /// `Sender`, or `Node[2]`.
  std::string name;
  Id machine = 0;
  BitField control;
  /// What each control state adds to the weight of a global state; empty if none does. The weight is a heuristic
  /// ranking function: the search for bottom SCCs is sound with any weights, and fast if most states have a step that
  /// decreases theirs.
  std::vector<std::uint64_t> weights;
  /// Null unless the instance is a nondeterministic service, whose `control` is then that of its first configuration.
  std::shared_ptr<const ServiceAutomaton> automaton;
};

/// A variable of one instance that is declared with `in`, and so has several initial values.
struct InitialChoice {
  Id instance = 0;
  Id variable = 0;
  /// Where a state stores the variable.
  std::vector<BitField> fields;
};

/// Queues that nothing can write to are left out.
struct QueueInfo {
  /// An instance; absent if the queue is `shared`.
  std::optional<Id> sender;
  Id receiver = 0;
  /// Numbered as in the typed model.
  Id channel = 0;
  /// Whether it is first in, first out.
  bool ordered = true;
  BitField length;
  /// The number of slots in the state vector.
  std::uint64_t allocatedCapacity = 0;
  /// What each entry adds to the weight of a global state.
  std::uint64_t weight = 0;
};

/// The queues of one declaration from one entity to another.
struct ChannelInfo {
  Span span;
  /// Machines.
  Id from = 0;
  Id to = 0;
  std::optional<std::int64_t> capacity;
  std::vector<Id> queues;
};

struct FaultInfo {
  std::string name;
  std::optional<std::int64_t> limit;
  /// Whether it is declared, or a channel has it.
  bool modelled = false;
};

struct ConstantInfo {
  std::string name;
  std::string value;
  bool overridden = false;
};

/// A declared `invariant`, `reachable`, `progress` or `temporal`.
struct PropertyInfo {
  std::string name;
  Check check = Check::Invariant;
  Span span;
  /// The number of choices of its `for` values; 1 without a `for`.
  std::uint64_t caseCount = 0;
};

/// `Tick` is a step of no instance, so its `Label::instance` and `Label::span` are meaningless. It is exactly one tick
/// unless the model has a `TimeReduction`; `countTicks` in runtime/program/ticks.h gives the number in any case.
enum class StepKind : std::uint8_t { Transition, Ignore, Loss, Corruption, Tick };

/// The receiving side of a rendezvous step.
struct RendezvousReceiver {
  Id instance = 0;
  /// Of the instance's machine; absent for `ignore`.
  std::optional<Id> transition;
  /// The trigger or the `ignore` clause.
  Span span;
  /// The `for` values, as in `Label::choices`.
  std::string choices;
  Id message = 0;
};

/// Identifies a step. No state has two steps with the same label.
struct Label {
  StepKind kind = StepKind::Transition;
  /// The instance that takes the step; for a channel fault, the receiver.
  Id instance = 0;
  /// Of the instance's machine, for `StepKind::Transition`.
  Id transition = 0;
  /// The trigger, the `ignore` clause or the channel.
  Span span;
  /// The `for` values, as in `i = 1, j = 2`.
  std::string choices;
  /// The entry that it consumes, loses or corrupts.
  std::optional<Id> queue;
  Id position = 0;
  bool optional = false;
  /// Whether the reception leaves its entry in the queue, as a duplication fault.
  bool duplicate = false;
  /// Whether a late timeout fires while other steps are still enabled.
  bool premature = false;
  /// Whether it always decreases the weight of the state.
  bool decreasesWeight = false;
  /// The flags that `Batch::addLivenessFlags` sets in a state in which this step has a successor or runs `cut`.
  std::vector<Id> flags;
  /// Set for a rendezvous, which is a step of both instances. The members above then describe the sender's transition,
  /// but `optional` is true if either transition has `may`.
  std::optional<RendezvousReceiver> receiver;
};

enum class FindingKind : std::uint8_t {
  Violation,         ///< `check` holds in the state, or a step fails that way
  Bound,             ///< a send to `queue` is cut by the bound
  CapacityExceeded,  ///< `queue` needs more than its allocated capacity; the search has to restart
  Cut,               ///< a `cut` statement, or a step into a state that breaks a constraint
  Overflow,          ///< a number needs more than 64 bits, which cuts the search
  Dropped,           ///< the full `queue` discards a message
};

/// An event that generated code reports for a state or for one of its steps.
struct Finding {
  FindingKind kind = FindingKind::Violation;
  Check check = Check::RuntimeError;
  Span span;
  std::string message;
  Id queue = 0;
  /// The index in `ModelInfo::properties` of the property that it violates.
  std::optional<Id> property;
  /// Set for a deadlock or an orphan message in a state that also has an unspecified reception.
  bool hasUnspecifiedReception = false;
  /// For `CapacityExceeded`: whether a `for` needs more values than were allocated for it. `queue` is then unused.
  bool exceedsChoices = false;

  /// Whether `checks` reports the state as an unspecified reception instead.
  [[nodiscard]] bool isSuperseded(CheckSet checks) const {
    return hasUnspecifiedReception && checks.has(Check::UnspecifiedReception);
  }
};

/// A `reachable` condition, for one choice of its `for` values.
struct ReachabilityGoal {
  Span span;
  std::string message;
  /// The flag of the states that satisfy it.
  Id flag = 0;
  Id property = 0;
};

/// A bottom SCC with at least one step breaks this condition if none of its states has one of `satisfyingFlags`, and
/// some state has `triggerFlag`, if there is one.
struct LivenessCondition {
  Check check = Check::Progress;
  std::vector<Id> satisfyingFlags;
  std::optional<Id> triggerFlag;
  /// For a partial deadlock, livelock or stall: the affected instance, whose control state the violation points at.
  std::optional<Id> instance;
  /// For an unread message: its queue, and the message as `item`.
  std::optional<Id> queue;
  Id item = 0;
  Span span;
  /// With an `instance`, a format that takes the names of its machine and of its state.
  std::string message;
  /// Replaces `message` in a boundary trap.
  std::string undecidedMessage;
  std::optional<Id> property;
  /// Whether breaking it gives the warning `starved-timeout` instead of being a violation.
  bool isWarning = false;
};

/// The outputs of `KernelKind::Explain`. Each kind lists the members of `AnnotationInfo` that it uses, then its values.
enum class AnnotationKind : std::uint8_t {
  // Of a state.
  Control,       ///< `instance`: its state, and whether it is final now
  Variable,      ///< `instance`, variable `item`: the value
  FaultCount,    ///< fault `item`: the number of occurrences
  QueueEntry,    ///< `queue`, message `item`: the sending instance, then the fields; from the head to the tail
  Unspecified,   ///< `queue`: the position of an entry that is neither accepted nor ignored
  EntryAge,      ///< `queue`: the age of the preceding `QueueEntry`
  RunningTimer,  ///< `instance`, `item` in `TimeInfo::timerNames`: the ticks until it may fire, and until it must

  // Of a step, in execution order.
  Sent,               ///< `queue`, message `item`: the fields
  Dropped,            ///< as `Sent`, for a message that a full queue discards
  Waits,              ///< `queue`, message `item`: the fields of the message that a full queue blocks
  Flushed,            ///< the peer `instance`
  Interaction,        ///< event `item`: the fields
  ServiceStep,        ///< the service `instance` takes its transition `item`
  ServiceRefuses,     ///< the service `instance` has no transition for the event `item`: its state
  ServiceMatches,     ///< one of several transitions of the service `instance` that match, `item`: its `for` values
  FailingValue,       ///< the number with which the step fails
  Choice,             ///< the value of the next `for` variable that `Label::choices` gives as `its lowest + n`
  TimerStarted,       ///< as `RunningTimer`
  TimerStopped,       ///< `instance`, timer `item`, which was running
  TimerFired,         ///< `instance`, timer `item`
  RendezvousSend,     ///< the receiver `instance`, message `item`: the fields
  RendezvousReceive,  ///< as `RendezvousSend`; the annotations that follow belong to the receiver
  RendezvousWaits,    ///< as `RendezvousSend`, for a send that has no regular step
  ConfigurationSet,   ///< of a state too; the nondeterministic service `instance`: the index of its configuration set

  // Of either: why something does not hold. An `ExplanationStart` comes first, and `Operand`s follow what they belong
  // to.
  /// Starts the explanation of the transition, `final` state or assertion of `instance`, or of the property, at `span`.
  /// For a reception: the queue and position of the entry. For `progress`, `item` is the flag of the condition.
  ExplanationStart,
  Condition,    ///< this part of the condition is true if `item` is 1, and otherwise false
  Mismatch,     ///< the value that this pattern does not match
  EmptyDomain,  ///< of a `for`
  Operand,      ///< the value of this variable or name
};

struct AnnotationInfo {
  AnnotationKind kind = AnnotationKind::Control;
  Id instance = 0;
  Id queue = 0;
  Id item = 0;
  Span span;
  std::vector<model::TypeRef> types;
};

struct CanonicalizationPlans;
struct ChannelProperties;
struct TemporalInfo;
struct PartialOrderTables;
struct TimeInfo;

/// How many ticks a step of `StepKind::Tick` stands for. See docs/internals/time.md.
enum class TimeReduction : std::uint8_t {
  /// Exactly one.
  None,
  /// In a state without another step, all ticks up to the next one that can enable a step or make one urgent.
  Skip,
  /// As `Skip`, and `TimeInfo::divisor` ticks in every other state.
  Scale,
};

struct Reductions {
  bool partialOrder = false;
  bool symmetry = false;
  bool deadData = false;
  /// Omits the losses that commute with every other step. It does not combine with `partialOrder`.
  bool deferredLoss = false;

  bool operator==(const Reductions&) const = default;
  [[nodiscard]] bool any() const { return partialOrder || symmetry || deadData || deferredLoss; }
};

struct ModelInfo {
  std::string protocol;
  Sources sources;
  /// From the compiler.
  Diagnostics warnings;
  std::vector<ConstantInfo> constants;
  std::uint32_t bound = 0;
  /// The checks that the code was compiled with.
  CheckSet checks;
  /// The checks that nothing in the specification could violate, such as `invariant` without an invariant.
  CheckSet vacuousChecks;

  std::vector<MachineInfo> machines;
  std::vector<InstanceInfo> instances;
  std::vector<QueueInfo> queues;
  std::vector<ChannelInfo> channels;
  std::vector<std::string> messages;
  std::vector<std::string> events;
  std::vector<FaultInfo> faults;
  std::vector<PropertyInfo> properties;

  std::vector<Label> labels;
  std::vector<Finding> findings;
  std::vector<ReachabilityGoal> goals;
  std::vector<LivenessCondition> livenessConditions;
  std::vector<AnnotationInfo> annotationInfos;
  /// For each service transition that can be taken, the flag of the states that have a step which takes it.
  struct ServiceFlag {
    Id machine = 0;
    Id transition = 0;
    Id flag = 0;
  };
  std::vector<ServiceFlag> serviceFlags;

  /// The names of the types whose values a `Canonicalizer` permutes.
  std::vector<std::string> symmetricTypes;
  /// False if clearing dead data changes no reachable state.
  bool hasDeadData = false;
  /// Null if there is neither.
  std::shared_ptr<const CanonicalizationPlans> canonicalizationPlans;

  /// Steps fall into `transitionGroupCount` groups. For each, a bit for every later group that is independent of it.
  /// Those are in the sleep set of a state that the group reaches, because the opposite order of the two steps reaches
  /// the same state at the same depth. docs/internals/reductions.md shows that no state is lost.
  std::vector<std::uint64_t> sleepSetMasks;

  /// Those that `KernelKind::Successors` applies. Compiled code has none; see runtime/reduction.
  Reductions reductions;
  /// The number of columns that `KernelKind::Dependencies` fills; 0 if that kernel is absent.
  std::uint32_t dependencyColumnCount = 0;
  /// Null if that kernel is absent.
  std::shared_ptr<const PartialOrderTables> partialOrderTables;

  /// Null if every queue has a capacity.
  std::shared_ptr<const ChannelProperties> channelProperties;

  /// Null unless the code was compiled with `Check::Temporal` and a temporal property has a case.
  std::shared_ptr<const TemporalInfo> temporal;
  /// The most words that `KernelKind::Atoms` or `KernelKind::SubjectValues` computes for a state.
  std::uint32_t temporalColumnCount = 0;

  /// Null unless the specification has a timer or a channel with `delay`.
  std::shared_ptr<const TimeInfo> time;
  /// The one that `Batch` applies. Compiled code has none; see runtime/time.
  TimeReduction timeReduction = TimeReduction::None;

  /// One sentence for each construct of the specification that disables a reduction or a proof.
  std::vector<std::string> methodRestrictions;

  /// Together they cover every bit that a state uses.
  std::vector<StateVariable> stateVariables;
  /// The number of words in a state.
  std::size_t wordCount = 0;
  /// Distinct, in ascending order, and never empty. They differ only in the fields of `initialChoices`.
  std::vector<State> initialStates;
  std::vector<InitialChoice> initialChoices;
  /// The number of words of flags for each state.
  std::uint32_t flagWordCount = 0;
  /// The maximum number of items that one state can add to each `OutputBuffer`.
  std::uint64_t maxSuccessors = 0;
  std::uint64_t maxFindings = 0;
  std::uint64_t maxAnnotationWords = 0;
  /// The size of `KernelContext::scratch`.
  std::uint64_t scratchWordCount = 0;
  /// Whether `Batch::run` throws `CapacityExceededError`, so that no caller has to handle that kind of finding.
  bool throwsIfCapacityExceeded = false;
};

}  // namespace protoreach
