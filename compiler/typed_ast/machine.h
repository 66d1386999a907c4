#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/typed_ast/expr.h"

namespace protoreach::model {

struct Statement;
using Block = std::vector<Statement>;

/// `lvalue` is a `Variable` under any number of `Index`, `Field` and `Unwrap` nodes.
struct Assign {
  Expr lvalue;
  Expr value;
};

struct Let {
  Id local = 0;
  Expr value;
};

struct CallAction {
  Id action = 0;
  std::vector<Expr> arguments;
};

/// Which instances of `Peer::machine` are addressed. An omitted `to` clause is resolved to one of these.
enum class Addressing : std::uint8_t {
  Sole,     ///< its only instance
  Indexed,  ///< `Peer::index`
  Other,    ///< the other of the two instances of the sender's own family
  All,      ///< `[*]`: all but the sender
};

/// The instances that a send or a `flush` addresses.
struct Peer {
  Id machine = 0;
  Addressing addressing = Addressing::Sole;
  std::optional<Expr> index;
};

struct Send {
  Id message = 0;
  std::vector<Expr> arguments;
  Peer to;
  Id channel = 0;
};

/// An entity's `@event`, as a trigger or a statement.
struct Interact {
  Id event = 0;
  std::vector<Expr> arguments;
};

struct Flush {
  Peer peer;
};

struct Goto {
  Id state = 0;
};

struct Cut {};

struct Assert {
  Expr condition;
  std::string message;
};

/// Discards the step, for this choice of the transition's binders, unless `condition` holds. It implements `choose`,
/// whose value is a binder of the transition, so at least one choice always remains.
struct Assume {
  Expr condition;
};

/// A timer of the running instance: `t`, or `t[index]` for a timer array.
struct TimerRef {
  /// An index into `Machine::timers`.
  Id timer = 0;
  std::optional<Expr> index;
};

/// `start t(earliest..latest)`. The order of evaluation is the index, `earliest`, `latest`.
struct StartTimer {
  TimerRef timer;
  Expr earliest;
  /// Absent for `start t(n)`, which means `n..n`.
  std::optional<Expr> latest;
};

struct StopTimer {
  TimerRef timer;
};

/// `else if` is represented as an `If` inside `elseBlock`.
struct If {
  Expr condition;
  Block thenBlock;
  Block elseBlock;
};

struct For {
  Binder binder;
  Block body;
};

struct Statement {
  Span span;
  std::variant<Assign, Let, CallAction, Send, Interact, Flush, Goto, Cut, Assert, If, For, StartTimer, StopTimer,
               Assume>
      action;
};

/// Binds a local or compares with a value. The wildcard `_` has neither member.
struct Pattern {
  std::optional<Id> boundLocal;
  std::optional<Expr> expected;
};

struct Receive {
  Id message = 0;
  /// One pattern per field of the message.
  std::vector<Pattern> patterns;
  /// The machine named in the `from` clause.
  std::optional<Id> from;
  Pattern fromIndex;
};

/// A service's `@event` trigger.
struct Observe {
  Id event = 0;
  /// One pattern per field of the event.
  std::vector<Pattern> patterns;
};

struct Tau {};

struct Timeout {
  /// Present for `timeout late`.
  std::optional<std::int64_t> priority;
};

/// The trigger `timeout t`. Its index may use the binders of the transition.
struct TimerTimeout {
  TimerRef timer;
};

struct FaultTrigger {
  Id fault = 0;
};

using Trigger = std::variant<Tau, Send, Interact, Receive, Observe, Timeout, FaultTrigger, TimerTimeout>;

/// One transition clause of the source. Those with a constant false guard are in `Machine::disabled`.
struct Transition {
  Span span;
  Span triggerSpan;
  /// The source states, in ascending order.
  std::vector<Id> sources;
  std::vector<Binder> binders;
  bool may = false;
  /// Marked `else`: enabled only where no earlier transition of the current state has a regular step.
  bool isElse = false;
  Trigger trigger;
  std::optional<Expr> guard;
  std::optional<Id> target;
  Block block;
};

/// A message that an `ignore` or `defer` clause names, explicitly or by `*`.
struct MessageRef {
  Id message = 0;
  /// The span of the clause.
  Span span;
};

struct State {
  std::string name;
  /// The span of the name in the declaration.
  Span span;
  bool final = false;
  std::optional<Expr> finalWhen;
  /// These lists include `states` clauses, with `*` expanded. A message occurs at most once in each.
  std::vector<MessageRef> ignored;
  std::vector<MessageRef> deferred;
  /// The subset of `deferred` that a `final defer` clause allows to remain in its queue indefinitely.
  std::vector<MessageRef> finalDeferred;
};

struct Variable {
  std::string name;
  Span span;
  TypeRef type;
  /// One value per instance. With `initialChoices`, the first choice.
  std::vector<Value> initial;
  /// For `var x: T in D`, the values of `D` for each instance: ascending, within `type`, and at least one. Else empty.
  std::vector<std::vector<Value>> initialChoices;
};

/// A constant duration in ticks, with `0 <= earliest <= latest`.
struct Duration {
  std::int64_t earliest = 0;
  std::int64_t latest = 0;
};

struct Timer {
  std::string name;
  Span span;
  /// The scalar index type of a timer array; null for a single timer.
  TypeRef index;
  /// For `timer t = d`, one duration per instance, which all elements of an array share. Empty if it starts stopped.
  std::vector<Duration> initial;
};

enum class Fairness : std::uint8_t { None, Weak, Strong };

struct Action {
  std::string name;
  Span span;
  /// Indexes into `Model::locals`.
  std::vector<Id> parameters;
  Block body;
};

/// An entity or a service.
struct Machine {
  std::string name;
  /// The span of the name in the declaration.
  Span span;
  bool service = false;
  /// Whether it is a `nondeterministic service`.
  bool nondeterministic = false;
  /// The fairness of an entity, after all `fairness` declarations.
  Fairness fairness = Fairness::Weak;
  /// The index type of a family; null for a single instance.
  TypeRef index;
  std::vector<Variable> variables;
  std::vector<Timer> timers;
  std::vector<Action> actions;
  /// The first state is the initial state.
  std::vector<State> states;
  /// In source order.
  std::vector<Transition> transitions;
  /// The transitions that can never be taken. They still count for `mentionsEvent`, warnings and explanations.
  std::vector<Transition> disabled;

  [[nodiscard]] std::uint64_t getInstanceCount() const { return index ? index->count() : 1; }

  /// Whether this is a service with a transition for `event`, even a disabled one. It then has to accept every
  /// occurrence of `event`.
  [[nodiscard]] bool mentionsEvent(Id event) const {
    const auto observesEvent = [event](const Transition& transition) {
      const auto* observe = std::get_if<Observe>(&transition.trigger);
      return observe != nullptr && observe->event == event;
    };
    return service && (std::ranges::any_of(transitions, observesEvent) || std::ranges::any_of(disabled, observesEvent));
  }
};

}  // namespace protoreach::model
