#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/typed_ast/formula.h"
#include "compiler/typed_ast/machine.h"

/// The typed AST: a specification with its imports merged, names resolved and constants evaluated.
namespace protoreach::model {

struct Constant {
  std::string name;
  Span span;
  TypeRef type;
  Value value;
  /// Whether a `-D` option sets the value.
  bool overridden = false;
};

/// A parameter, or a name bound by `let`, a binder or a pattern. There is no recursion, so a local has one value at a
/// time.
struct Local {
  std::string name;
  Span span;
  TypeRef type;
};

struct Function {
  std::string name;
  Span span;
  /// Indexes into `Model::locals`.
  std::vector<Id> parameters;
  TypeRef result;
  Expr body;
};

/// A message or an event.
struct Signature {
  std::string name;
  Span span;
  std::vector<Field> fields;
};

/// The index of the built-in message `corrupt` in `Model::messages`.
inline constexpr Id corruptMessage = 0;

struct Fault {
  std::string name;
  Span span;
  bool declared = false;
  std::optional<std::int64_t> limit;
};

/// The indexes of the built-in faults in `Model::faults`, which has them even if they are not declared.
inline constexpr Id lossFault = 0;
inline constexpr Id corruptionFault = 1;
inline constexpr Id duplicationFault = 2;
inline constexpr Id prematureFault = 3;

enum class Ordering : std::uint8_t { Fifo, Unordered, Pool };

/// The keywords that may follow `with` in a channel declaration.
inline constexpr auto channelOptions = std::to_array<std::string_view>(
    {"capacity", "dropping", "unordered", "pool", "shared", "lossy", "corrupting", "duplicating", "delay"});

/// The queues into one entity from one declaration: `A <-> B` yields two channels, `A <-> A` one.
struct Channel {
  Span span;
  /// Indexes into `Model::machines`.
  std::vector<Id> senders;
  Id receiver = 0;
  /// Includes `corruptMessage` if the channel is `corrupting`.
  std::vector<Id> messages;
  /// 0 for a rendezvous, which has no other option.
  std::optional<std::int64_t> capacity;
  std::optional<Duration> delay;
  Ordering ordering = Ordering::Fifo;
  bool dropping = false;
  bool shared = false;
  bool lossy = false;
  bool corrupting = false;
  bool duplicating = false;

  [[nodiscard]] bool isRendezvous() const { return capacity == 0; }
};

enum class PropertyKind : std::uint8_t { Invariant, Reachable, Progress };

struct Property {
  PropertyKind kind = PropertyKind::Invariant;
  std::string name;
  /// From the keyword to the name.
  Span span;
  /// `condition` is instantiated for each valuation of the binders. A domain uses only constants and earlier binders.
  std::vector<Binder> binders;
  Expr condition;
};

/// A state in which `condition` is false is no initial state, and a step into it is cut.
struct Constraint {
  std::string name;
  /// From the keyword to the name.
  Span span;
  Expr condition;
};

struct Model {
  std::string name;
  std::vector<Constant> constants;
  std::vector<Local> locals;
  std::vector<Function> functions;
  std::vector<Signature> messages;
  std::vector<Signature> events;
  std::vector<Fault> faults;
  std::vector<Channel> channels;
  /// Entities and services, in declaration order.
  std::vector<Machine> machines;
  std::vector<Property> properties;
  std::vector<TemporalProperty> temporalProperties;
  std::vector<Constraint> constraints;

  /// Whether the specification has a timer or a channel with `delay`.
  [[nodiscard]] bool isTimed() const {
    return std::ranges::any_of(machines, [](const Machine& machine) { return !machine.timers.empty(); }) ||
           std::ranges::any_of(channels, [](const Channel& channel) { return channel.delay.has_value(); });
  }

  /// Whether some service has a transition for `event`.
  [[nodiscard]] bool isObserved(Id event) const {
    return std::ranges::any_of(machines, [event](const Machine& machine) { return machine.mentionsEvent(event); });
  }
};

}  // namespace protoreach::model
