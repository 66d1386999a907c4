#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/lowering/context/region_builder.h"
#include "compiler/lowering/values/column_reader.h"

namespace protoreach::lowering {

/// The conditions under which a queue entry is the next one, and is neither accepted nor ignored.
struct UnconsumedEntry {
  Id queue = 0;
  std::int64_t position = 0;
  Value isUnspecified;
  Value isDeferred;
};

/// The state flags that are allocated on demand, with their arguments in brackets.
enum class FlagKind : std::uint8_t {
  Urgent,             ///< a regular step is enabled that holds back late timeouts
  TimeoutEnabled,     ///< [priority]: a late timeout could fire
  AnyUnspecified,     ///< some instance has an unspecified reception
  Unspecified,        ///< [instance]: it has an unspecified reception
  Blocked,            ///< [instance]: a regular step blocks on a full queue
  Moves,              ///< [instance]: it takes part in a regular step
  Final,              ///< [instance]: it is in a final state
  Read,               ///< [queue, message]: the queue holds no such message, or a regular step consumes one
  ServiceTransition,  ///< [machine, transition]: some step takes this transition of a service
  ServiceState,       ///< [machine, state]: a step leads to a configuration of a nondeterministic service in this state
  Property,           ///< [index]: the condition of a property holds for one combination of `for` values
  NotInhibited,       ///< [instance, transition]: the late timeout is disabled or can fire
  Orphan,             ///< [channel]: the state is terminal, and one of its queues holds an entry that must not stay
  PreventsTick,       ///< a step is urgent in the sense of the language
  InstanceStep,       ///< a step other than the tick is enabled, whether regular or optional
  TickNotPrevented,   ///< no step is urgent, or a tick would change nothing
};

/// What the state variables of a timer have to hold.
struct TimerLimits {
  std::int64_t maxDuration = 1;
  /// Whether the ticks until it may fire can differ from those until it must.
  bool hasRange = false;

  bool operator==(const TimerLimits&) const = default;
};

/// By machine and timer.
using TimerLimitTable = std::vector<std::vector<TimerLimits>>;

/// The timer of a `timeout t` trigger.
struct TimerMatch {
  Id timer = 0;
  /// The element of a timer array, from 0.
  Value ordinal;
  Value mustFire;
};

/// A source construct that multiplies the size of the unrolled code.
struct UnrollFactor {
  /// The factor minus 1, because the factor may be 2^64.
  std::uint64_t span = 0;
  Span location;
  /// What the factor counts, as a plural noun.
  const char* noun = "";
  /// Set if the factor counts the possible values of an expression.
  const model::Expr* expr = nullptr;
};

/// A `LoweredModel` under construction, with the tables that only lowering needs.
class LoweringContext : public LoweredModel {
 public:
  LoweringContext(const model::Model& sourceModel, const Options& loweringOptions);
  LoweringContext(const LoweringContext&) = delete;
  LoweringContext& operator=(const LoweringContext&) = delete;

  const Options& options;
  ModelInfo& metadata = module.metadata;
  /// By receiver, for explanations.
  std::map<Id, std::vector<UnconsumedEntry>> unconsumedEntries;
  bool hasLateTimeouts = false;
  /// By machine, kind of expression and id: what a property reads of each instance of a family, as an array.
  std::map<std::tuple<Id, model::ExprKind, Id>, SymbolicValue> familyValues;
  /// By instance and variable: an `ir::Op::List` of its state variables, and a map from offsets to their ids.
  std::map<std::pair<Id, Id>, std::pair<Value, ColumnReader>> variableTables;
  const bool isTimed = model.isTimed();
  /// Timers are allocated with these. Each `start` statement raises them to its own needs.
  TimerLimitTable timerLimits;
  /// By instance and transition: the condition under which a late timeout is enabled but inhibited.
  std::map<std::pair<Id, Id>, Value> inhibitedTimeouts;
  /// The construct being unrolled, and the largest factor so far, for the error about the size limit.
  Span currentSpan;
  UnrollFactor largestUnrollFactor;

  /// Creates the instances with their state variables, and the fault counters.
  void allocateStateVariables();
  /// Returns the constant 0 if `variable` has only that value. Throws a `CompileError` at `declaration` if the state
  /// becomes too wide.
  [[nodiscard]] Value addStateVariable(ir::StateVariable variable, Span declaration);
  /// Returns the queue of `channel` between two instances, and allocates it on first use.
  [[nodiscard]] Queue& getQueue(Id channel, Id sender, Id receiver);
  /// Whether the counter of `fault` is below its limit.
  [[nodiscard]] Value isFaultAllowed(Id fault) const;

  void recordUnrollFactor(const UnrollFactor& factor) {
    if (factor.span > largestUnrollFactor.span) largestUnrollFactor = factor;
  }
  void recordUnrollFactor(std::uint64_t span, const model::Expr& expr) {
    recordUnrollFactor({span, expr.span, "possible values", &expr});
  }

  /// Returns a flag, and allocates it on first use.
  [[nodiscard]] Id getFlag(FlagKind kind, std::int64_t firstArgument = 0, std::int64_t secondArgument = 0);
  [[nodiscard]] std::optional<Id> findFlag(FlagKind kind, std::int64_t firstArgument = 0,
                                           std::int64_t secondArgument = 0) const;
  [[nodiscard]] Value testFlag(Id flag) const;
  /// Constant false if the flag has not been allocated.
  [[nodiscard]] Value testFlagIfAllocated(FlagKind kind, std::int64_t firstArgument = 0) const;

  [[nodiscard]] Id internFinding(Finding finding);
  [[nodiscard]] Id addLabel(Label label);
  /// Adds `topic` to the metadata, unless `condition` is constant false. `values` have the types `topic.types`.
  [[nodiscard]] ir::Annotation createAnnotation(Value condition, AnnotationInfo topic,
                                                const std::vector<SymbolicValue>& values);
  /// Appends `region` to the module as a root.
  void addRegion(RegionBuilder region) { std::move(region).appendTo(module, std::nullopt); }

 private:
  void addInstances(Id machineId);
  [[nodiscard]] const EntryFormat& getEntryFormat(Id channel);

  std::uint64_t stateBitCount_ = 0;
  /// By channel, sender and receiver.
  std::map<std::tuple<Id, std::optional<Id>, Id>, Id> queueIds_;
  std::map<std::tuple<FlagKind, std::int64_t, std::int64_t>, Id> flagIds_;
  std::map<std::tuple<FindingKind, Check, Span, std::string, Id, bool>, Id> findingIds_;
};

[[nodiscard]] std::vector<model::TypeRef> getFieldTypes(const model::Signature& signature);
[[nodiscard]] const model::TypeRef& getIntegerType();

}  // namespace protoreach::lowering
