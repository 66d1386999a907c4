#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/expression/expression_pool.h"
#include "runtime/program/compiled_model.h"

/// The intermediate representation: a guarded-command program over bounded integers. docs/internals/ir.md
/// describes it.
namespace protoreach::ir {

/// An integer from 0 to `maxValue` in the global state.
struct StateVariable {
  std::string name;
  std::int64_t maxValue = 0;
  std::int64_t initialValue = 0;
  /// Variables of one group tend to change together, so the state layout keeps them adjacent.
  Id layoutGroup = 0;
  /// The instance whose control state or variable this stores. Absent for queues and fault counters.
  std::optional<Id> owner;
};

/// A message queue. Its contents are ordinary state variables.
struct Queue {
  /// An instance.
  Id receiver = 0;
  bool isFifo = false;
  std::int64_t allocatedCapacity = 0;
  Value length;
  /// The state variables that store the length and the entries.
  std::vector<Id> variables;
};

/// An assignment to a state variable. All updates of a transition read the source state.
struct Update {
  Id variable = 0;
  Value value;
};

/// Assignments to state variables with computed ids. A variable that is assigned more than once gets equal values.
struct IndexedUpdate {
  /// An `Op::List` of the variables that may be assigned.
  Value variables;
  /// An `Op::Store`, whose addresses are variable ids.
  Value store;
};

enum class AccessKind : std::uint8_t {
  Inspect,      ///< the entries of the queue decide which transitions of the instance are enabled
  Await,        ///< appending an entry to the queue could enable or disable one of them
  Dequeue,      ///< removes or corrupts an entry
  Enqueue,      ///< sends to the queue
  BlockOnFull,  ///< the send finds the queue full, and blocks or is cut
  DropOnFull,   ///< the send finds the queue full, and the message is discarded
  Flush,        ///< removes all entries from one sender
  CallService,  ///< passes an event to the service
  Rendezvous,   ///< the control state has a transition that could synchronise with the other instance
};

/// An access by `instance` to a resource that other instances may access too.
struct ResourceAccess {
  Value condition;
  AccessKind kind = AccessKind::Inspect;
  Id instance = 0;
  /// For `CallService` and `Rendezvous` the other instance, and otherwise a queue.
  Id resource = 0;
  /// Whether one step may make it any number of times.
  bool isInLoop = false;
};

/// Reports `finding`, an index into `ModelInfo::findings`, if `condition` holds.
struct FindingPredicate {
  Value condition;
  Value finding;
};

struct FlagValue {
  Id flag = 0;
  Value value;
};

/// If `condition` holds, sets each of `flags` whose value is true. A state flag is a boolean output of evaluating a
/// state. It starts as false, and `Op::Flags` reads it.
struct FlagPredicate {
  Value condition;
  std::vector<FlagValue> flags;
};

/// A record that explains a state or a step in a report. The search does not evaluate it.
struct Annotation {
  Value condition;
  /// An index into `ModelInfo::annotationInfos`.
  Id topic = 0;
  std::vector<Value> values;
  /// The enclosing `Op::Loop`s, outermost first. Consecutive annotations of a loop are emitted in each iteration.
  std::vector<Value> loops;
};

/// The state variables that a transition reads and writes, in ascending order.
struct AccessSets {
  /// The variables that occur in the guards, in the success condition, in the updated values or in an indexed update.
  std::vector<Id> reads;
  std::vector<Id> writes;
  /// Whether a state flag occurs in one of those. A flag may depend on any variable.
  bool readsFlags = false;

  bool operator==(const AccessSets&) const = default;
};

/// The value of one `for` variable of a transition.
struct ChoiceValue {
  /// An index into the locals of the typed model.
  Id local = 0;
  Value value;
};

/// A guarded command: one clause of the specification, or one fault of a channel, for one instance, one choice of `for`
/// values and one queue position. Where its guard holds, it succeeds, aborts, or else blocks on a full queue.
struct Transition {
  /// The innermost enclosing region.
  Id region = 0;
  /// An index into `ModelInfo::labels`.
  Value label;
  /// If this is an `Op::Loop`, the transition stands for one in each iteration, and all its values may read the index.
  Value parameterLoop;
  /// The guards of the enclosing regions must hold too. All conditions below are relative to the complete guard.
  Value guard = true;
  /// They are part of its identity for fairness.
  std::vector<ChoiceValue> choiceValues;

  Value successCondition = true;
  std::vector<Update> updates;
  std::vector<IndexedUpdate> indexedUpdates;
  /// Findings that do not prevent the successor: messages that a full queue discards.
  std::vector<FindingPredicate> drops;

  Value abortCondition = false;
  /// The possible causes of an abort. The last one whose condition holds is reported.
  std::vector<FindingPredicate> aborts;
  /// Where the abort is caused by a `cut` statement.
  Value cutCondition = false;

  std::vector<FlagPredicate> flagPredicates;
  /// Evaluated only where `abortCondition` holds.
  std::vector<FlagPredicate> abortFlagPredicates;
  std::vector<Annotation> annotations;

  std::vector<ResourceAccess> accesses;
  AccessSets accessSets;
  /// Whether it may be the key transition of a stubborn set: it is regular whatever other instances do, and it inhibits
  /// every late timeout.
  bool isKeyCandidate = false;
  /// Whether it removes a message and sends none.
  bool isReceiveOnly = false;
};

/// A guard that several transitions and predicates share. Regions form a forest, and each tree becomes one kernel.
struct Region {
  /// Precedes this region in `Module::regions`.
  std::optional<Id> parent;
  Value guard = true;
  /// Whether the guard is rarely true.
  bool isCold = false;

  // These belong to the state and not to one of its transitions.
  std::vector<FindingPredicate> findingPredicates;
  std::vector<FlagPredicate> flagPredicates;
  std::vector<Annotation> annotations;
  std::vector<ResourceAccess> accesses;
};

/// If a reachable state satisfies `condition`, a reduced search that runs `check` must reach such a state too.
struct VisiblePredicate {
  Value condition;
  Check check = Check::Invariant;
};

/// The initial values of the state variables that have several. They replace `StateVariable::initialValue`.
struct InitialValuations {
  std::vector<Id> variables;
  /// One row of `variables.size()` values for each initial state.
  std::vector<std::int64_t> values;
};

struct Module {
  std::unique_ptr<ExpressionPool> pool = std::make_unique<ExpressionPool>();
  std::vector<StateVariable> variables;
  InitialValuations initialValuations;
  std::vector<Queue> queues;
  /// Indexed by state flag.
  std::vector<std::string> flagNames;
  /// In preorder, which is the order of evaluation. A tree that reads a flag follows all trees that set it.
  std::vector<Region> regions;
  /// Ordered by region.
  std::vector<Transition> transitions;
  /// The flags that only liveness checks need. They are evaluated on demand, after all regions.
  std::vector<FlagPredicate> livenessPredicates;
  std::vector<VisiblePredicate> visiblePredicates;
  /// The output words of `KernelKind::Atoms` and of `KernelKind::SubjectValues`. Only an atom may read flags.
  std::vector<Value> atomWords;
  std::vector<Value> subjectWords;
  /// Whether a constraint relates instances, counts messages or can fail, or an `else` depends on a queue. Any other
  /// constraint acts like a `cut` in the steps of one instance.
  bool hasGlobalConstraint = false;
  /// The tables that labels, findings and topics index, and the names from the source. It has no bit fields and no
  /// analysis results.
  ModelInfo metadata;
};

/// Calls `visit` for each resource access of the regions and transitions of `module`.
void forEachAccess(const Module& module, const std::invocable<const ResourceAccess&> auto& visit) {
  for (const Region& region : module.regions) std::ranges::for_each(region.accesses, visit);
  for (const Transition& transition : module.transitions) std::ranges::for_each(transition.accesses, visit);
}

}  // namespace protoreach::ir
