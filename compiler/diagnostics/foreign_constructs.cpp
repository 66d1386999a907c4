#include "compiler/diagnostics/foreign_constructs.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace protoreach {
namespace {

struct ForeignConstruct {
  /// Separated by spaces.
  std::string_view spellings;
  std::string_view help;
};

constexpr auto foreignConstructs = std::to_array<ForeignConstruct>({
    {"ltl [] <> ~> never PROPERTY PROPERTIES hot cold always eventually until leadsto",
     "a temporal property is written `temporal Name: always eventually p`, with the operators `always`, `eventually`, "
     "`until` and `leadsto`"},
    {"WF_vars SF_vars fair", "fairness is weak by default, and is declared as in `fairness strong for Server`"},
    {"proctype active process machine",
     "a process is written `entity Name { … }`, and a family of them `entity Name[0..2] { … }`"},
    {"init Init run new",
     "every instance exists from the start, in its first `state`; initial values are written `var x: T = e` or `var x: "
     "T in D`"},
    {"Next Spec",
     "there is no next-state relation: each action is a transition of an entity, as in `tau when guard { x = e }`"},
    {"chan", "a channel is written `channel A -> B: m with capacity 2`; `capacity 0` is a rendezvous"},
    {"mtype", "messages are declared as `message request, reply(value: 0..3)`, and other symbols in an `enum`"},
    {"typedef struct", "a structure is written `record Name { field: Type }`"},
    {"inline macro procedure", "a reusable block is an `action name(parameter: Type) { … }` of its entity"},
    {"#define define CONSTANT CONSTANTS",
     "a constant is written `const N = 3`, and `-D N=4` overrides it; a named expression is a `fun`"},
    {"#include EXTENDS", "another file is included with `import \"file.proto\"`"},
    {"INSTANCE module", "a parameterised module is a `template`, which `use Name = Template(arguments)` instantiates"},
    {"MODULE", "a specification starts with `protocol Name`"},
    {"VARIABLE VARIABLES variable variables",
     "each variable belongs to an entity, and is declared in it as `var x: Type`"},
    {"ASSUME", "a condition on constants is a top-level `assert`"},
    {"INVARIANT THEOREM", "an invariant is written `invariant Name: condition`"},
    {"CONSTRAINT", "a state constraint is written `constraint Name: condition`"},
    {"SYMMETRY Permutations scalarset", "interchangeable values are declared as `type Id = symmetric 3`"},
    {"UNCHANGED", "a variable that a step does not assign keeps its value"},
    {"EXCEPT", "assign the element directly, as in `a[i] = e`"},
    {"|->", "an array is written `[i in Id: e]`, and a record `Name(field: e)`"},
    {"CHOOSE select either $",
     "a nondeterministic choice is written `let x = choose(D)`, or as several transitions; the least member of a set "
     "is `min(s)`"},
    {"LET", "a local definition is written `let x = e: body`"},
    {"IF CASE switch match",
     "a conditional is written `if c then a else b`, or as a statement `if c { … } else { … }`"},
    {"TRUE FALSE True False", "write `true` and `false` in lower case"},
    {"BOOLEAN boolean", "the type is `bool`"},
    {"SUBSET", "the subsets of `T` are the type `set<T>`, which can be a domain"},
    {"DOMAIN keys", "the indexes of an array are its index type, and those of a sequence `0..size(s) - 1`"},
    {"Cardinality Len len sizeof length",
     "the size of a set or sequence is `size(s)`; a property counts messages in transit with `queued(m)`"},
    {"Head Tail Append SubSeq", "sequences have `s[0]`, `drop(s, 1)`, `take(s, n)` and `append(s, x)`"},
    {"Nat Int byte short bit unsigned", "integer types are ranges, such as `0..255`"},
    {"map", "a map is an `array<Key, Value?>`"},
    {"ENABLED empty nempty full nfull",
     "a machine cannot test queues or other transitions; an `else` transition is enabled where the earlier ones of its "
     "state are not"},
    {"atomic d_step", "every transition is atomic, with its whole block"},
    {"do od while loop break",
     "repeat with a transition that stays in its state, or with `for i in 0..3 { … }`; `->` or `goto` leaves the "
     "state"},
    {"foreach", "a loop is written `for x in s { … }`"},
    {":: fi", "each alternative is a transition of a state, as in `state S { tau when guard -> T   ?m -> U }`"},
    {"skip", "an empty block is `{}`, and a step without communication is `tau`"},
    {"await provided", "a step waits for a condition with a guard, as in `tau when condition -> Next`"},
    {"unless priority", "to give one transition priority, list it first and mark the other `else`"},
    {"printf print", "there is no output; an event such as `@log(x)` appears in traces"},
    {"_pid this", "the index of the running instance is `self`"},
    {"send", "a send is written `!m(arguments) to Peer`"},
    {"on receive", "a reception is a transition, written `?m(patterns) -> Next { … }`"},
    {"! ?",
     "a send is written `!m(arguments) to Peer`, and a reception is a transition `?m(patterns) -> Next`; neither names "
     "a channel"},
    {"announce raise", "an event for the services is written `@e(arguments)`; `goto` changes the state"},
    {"spec monitor observes", "a monitor is a `service`, whose transitions observe events: `@e(patterns) -> Next`"},
    {"entry exit",
     "states have no entry or exit blocks; call an `action` from the transitions that enter or leave them"},
    {"start", "the first `state` is the initial one; a timer is started in a block, as in `start t(5)`"},
    {"halt end", "a state in which an instance may stay for ever is a `final state`"},
    {"test", "a set of constants with its expected verdict is written `configuration Name { N = 3 } expect verified`"},
    {"++ --", "write `x += 1` or `x -= 1`"},
    {"~", "to negate, write `not`"},
    {"\\",
     "sets have `+` for union, `-` for difference, `&` for intersection and `in` for membership; `a` is a subset of "
     "`b` if `a - b == {}`"},
});

}  // namespace

std::string_view findForeignConstructHelp(std::string_view construct) {
  for (const auto& [spellings, help] : foreignConstructs) {
    for (const auto spelling : spellings | std::views::split(' ')) {
      if (std::ranges::equal(spelling, construct)) return help;
    }
  }
  return {};
}

}  // namespace protoreach
