#pragma once

#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "compiler/ir/expression/loop.h"
#include "compiler/lowering/expressions/expression_lowering.h"

namespace protoreach::lowering {

struct CarriedState;

/// The attributes of a transition that its clause does not determine by itself.
struct TransitionAttributes {
  Value label;
  Value isRegular = false;
  /// Whether it inhibits late timeouts where it is regular.
  bool isUrgent = true;
  /// A flag to set wherever the transition is enabled and does not block.
  std::optional<Id> enabledFlag;
};

/// Returns how a transition aborts if a nondeterministic service fails with `failure`.
[[nodiscard]] Abort::Kind getAbortKind(const Finding& failure);
/// `masks` has one element of each of `tables.coverageMasks`.
[[nodiscard]] std::vector<ir::FlagValue> unpackCoverageFlags(const ServiceTables& tables, std::span<const Value> masks);

/// Returns the instances that `peer` may address, each with the condition under which it does.
[[nodiscard]] std::vector<std::pair<Id, Value>> enumeratePeers(ExpressionLowering& state, const model::Peer& peer);

/// Lowers one transition by symbolic execution. Statements modify private copies of the variables and queues.
class TransitionLowering {
 public:
  /// `matched` has evaluated the patterns and the guard. The transition is enabled where they hold or abort.
  explicit TransitionLowering(ExpressionLowering matched);

  [[nodiscard]] Value getGuard() const { return guard_; }
  [[nodiscard]] const EffectSummary& getEffectSummary() const { return effectSummary_; }

  void consume(const Queue& queue, std::int64_t position);
  void corrupt(const Queue& queue, std::int64_t position);
  /// Stops the timer of a `timeout t` trigger.
  void fireTimer(const TimerMatch& match, Span span);
  void countFault(Id fault, Value condition = true);
  /// Executes the trigger's action and the block of `transition`, and enters its target state.
  void execute(const model::Transition& transition);
  /// Executes the block of `send` for `sender`, and then that of `reception`, which is null for `ignore`. The object
  /// must have been constructed for the receiver.
  void executeRendezvous(const ExpressionLowering& sender, const model::Transition& send,
                         const model::Transition* reception);
  /// Blocks a send to a channel of capacity 0, unless it has failed.
  void waitForReceiver();
  [[nodiscard]] ir::Transition buildTransition(const TransitionAttributes& attributes) const;

 private:
  void recordAccess(ir::AccessKind kind, Id resource, Value condition = true);
  void executeBody(const model::Transition& transition);
  void execute(const model::Block& block);
  void setControlState(Id state);
  void executeStatement(const model::Assign& assign, Span span);
  void executeStatement(const model::Let& let, Span span);
  void executeStatement(const model::CallAction& call, Span span);
  void executeStatement(const model::Goto& jump, Span span);
  void executeStatement(const model::Cut& cut, Span span);
  void executeStatement(const model::Assert& assertion, Span span);
  void executeStatement(const model::Assume& assumption, Span span);
  void executeStatement(const model::If& branch, Span span);
  void executeStatement(const model::For& loop, Span span);
  void executeStatement(const model::Send& send, Span span);
  void executeStatement(const model::Flush& flush, Span span);
  void executeStatement(const model::Interact& interact, Span span);
  void executeStatement(const model::StartTimer& start, Span span);
  void executeStatement(const model::StopTimer& stop, Span span);

  /// Executes `loop` as an `ir::Loop`. If an iteration modifies more than `carried`, it only extends that and returns
  /// false.
  [[nodiscard]] bool tryExecuteLoop(const model::For& loop, const Domain& domain, CarriedState& carried);
  /// Lets `visit` replace each scalar of `carried` that is not kept in scratch memory, and passes it the scalar's
  /// range.
  void forEachCarriedScalar(const CarriedState& carried, const std::function<void(Value&, Interval)>& visit);
  /// Adds to `carried` what differs from `start`.
  void addModifiedState(TransitionLowering start, CarriedState& carried) const;
  /// Lets `visit` replace each condition that records whether a statement has had some effect.
  void forEachEffectCondition(const std::function<void(Value&)>& visit);

  /// Executes `body` where `condition` holds and no `goto` has been executed.
  void executeIf(Value condition, const std::function<void()>& body);
  void forEachPeer(const model::Peer& peer, const std::function<void(Id)>& body);
  void enqueue(const Queue& queue, Id message, const std::vector<SymbolicValue>& fields, Span span);
  void flushQueues(Id sender, Id receiver);
  void callService(const Instance& service, Id event, const std::vector<SymbolicValue>& fields, Span span);
  void callNondeterministicService(const Instance& service, Id event, const std::vector<SymbolicValue>& fields,
                                   Span span);
  /// Fails the step where `isRefused` holds. `serviceState` is the control state or the index of the configuration set.
  void rejectEvent(const Instance& service, Id event, Value isRefused, Value serviceState, Span span);
  [[nodiscard]] QueueContent& getQueueContent(const Queue& queue);
  [[nodiscard]] Value& getControlState(const Instance& instance);
  void collectUpdates(ir::Transition& transition) const;
  void addIndexedUpdates(std::pair<Id, Id> key, std::span<const ir::Store> stores, ir::Transition& transition) const;
  /// The flags to set where the transition does not block.
  [[nodiscard]] std::vector<ir::FlagValue> getStepFlags(Value isCut, const TransitionAttributes& attributes) const;

  // loops.cpp has to carry or accumulate each member that a statement can change.
  ExpressionLowering state_;
  LoweringContext* context_;
  Value guard_;
  Id entityId_;
  /// Where the block of the active instance has executed a `goto`.
  Value jumped_ = false;
  /// The modified control states, configuration sets, queues and fault counters, by id.
  std::map<Id, Value> controlStates_;
  std::map<Id, Value> configurationSets_;
  std::map<Id, QueueContent> queues_;
  std::map<Id, Value> faultCounters_;
  EffectSummary effectSummary_;
  std::vector<ir::ResourceAccess> accesses_;
  bool dequeues_ = false;
  /// Where the step is urgent in the sense of the language, provided that it is regular.
  Value preventsTick_ = false;
  /// Where a service has had no matching transition.
  Value isRejected_ = false;
  std::vector<ir::FindingPredicate> rejections_;
  /// Messages that a full queue discards.
  std::vector<ir::FindingPredicate> drops_;
  /// The flags of the service transitions, with the conditions under which they are taken.
  std::vector<ir::FlagValue> serviceFlags_;
  std::map<Id, Value> calledServices_;
};

}  // namespace protoreach::lowering
