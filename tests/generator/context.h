#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "runtime/types/type.h"
#include "tests/generator/extensions.h"

namespace protoreach::generator {

using model::Field;
using model::TypeKind;
/// In the generator, a type's `name` is its source text, even if the type is anonymous.
using model::TypeRef;

/// A seeded random number generator. It avoids the standard distributions, whose results differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Returns a number from `low` to `high`, inclusive.
  std::int64_t nextInt(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  /// Returns true with a probability of `percent` / 100.
  bool nextBool(int percent) { return nextInt(0, 99) < percent; }
  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[nextInt(0, std::ssize(items) - 1)];
  }
  template <class Item>
  Item pickOneOf(std::initializer_list<Item> items) {
    return pick(std::vector<Item>(items));
  }

 private:
  std::mt19937_64 engine_;
};

/// Concatenates `parts`. Unlike function arguments, they are evaluated from left to right, so the sequence of random
/// numbers is deterministic.
inline std::string concat(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

template <class Range, class Formatter>
std::string joinWithCommas(const Range& items, const Formatter& formatItem) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + formatItem(item);
  return text;
}

/// The probabilities of features in one specification, in percent.
struct Profile {
  /// The probability that an operation that can fail has no guard.
  int unguardedPercent = 0;
  int assertionPercent = 0;
  int finalStatePercent = 0;
  /// The probability that an entity ignores unexpected messages and that a service accepts every event. Three quarters
  /// of it is the probability that a property is a tautology.
  int catchAllPercent = 0;
  /// The probability that a type is not a small scalar.
  int complexTypePercent = 0;
  int unboundedChannelPercent = 0;
  int faultyChannelPercent = 0;
  int symmetryPercent = 0;
  int servicePercent = 0;
};

/// A message, event, action or function.
struct Callable {
  std::string name;
  std::vector<Field> parameters;
  TypeRef result;
};

struct GeneratedMachine {
  std::string name;
  bool isService = false;
  TypeRef index;
  std::vector<std::string> states;
  std::vector<Field> variables;
  std::vector<Callable> actions;
  /// The type of a timer is its index type, or null.
  std::vector<Field> timers;
};

/// A message that some channel carries between two of `Context::machines`.
struct Route {
  std::size_t sender = 0;
  std::size_t receiver = 0;
  std::size_t message = 0;

  bool operator==(const Route&) const = default;
};

/// The state of the generator: the random source, and the declarations generated so far.
struct Context {
  /// No name is a prefix of another, so a substring search finds the uses of a name.
  std::string makeFreshName(const std::string& prefix) { return prefix + std::to_string(nameCount++) + "_"; }

  Random random;
  Profile profile;
  Extensions extensions;
  /// Types with few enough values to index an entity array or to loop over.
  std::vector<TypeRef> smallTypes;
  /// The types of variables, fields and parameters. There are few, so that many assignments are well typed.
  std::vector<TypeRef> types;
  /// The first symmetric type; null if there is none.
  TypeRef symmetric;
  std::vector<Field> constants;
  std::vector<Callable> functions;
  std::vector<Callable> messages;
  std::vector<Callable> events;
  std::vector<std::string> faults;
  std::vector<GeneratedMachine> machines;
  std::vector<Route> routes;
  /// The subset of `routes` with `capacity 0`.
  std::vector<Route> rendezvousRoutes;
  int nameCount = 0;
};

}  // namespace protoreach::generator
