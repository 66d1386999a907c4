#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/program/model_info.h"

/// The temporal properties and the fairness of a compiled specification, as plain data. See
/// docs/internals/temporal.md.
namespace protoreach {
namespace temporal {

/// Brackets list the operands.
enum class FormulaKind : std::uint8_t {
  State,       ///< the state atom `atom`
  Event,       ///< the event atom `atom`
  Not,         ///< [operand]
  And,         ///< [operands...]; also an expanded `forall`, which is true without operands
  Or,          ///< [operands...]; also an expanded `exists`, which is false without operands
  Implies,     ///< [left, right]
  Always,      ///< [operand]
  Eventually,  ///< [operand]
  Until,       ///< [left, right]
  LeadsTo,     ///< [left, right]
};

/// A formula as written, with its quantifiers expanded.
struct Formula {
  FormulaKind kind = FormulaKind::State;
  Span span;
  /// A state atom is a bit of the output of `KernelKind::Atoms`. Event atoms have an index space of their own.
  Id atom = 0;
  /// For the body of an expanded quantifier, the value of its variable, as in `i = 1`.
  std::string choices;
  std::vector<Formula> operands;
};

/// A truth assignment to the atoms of one `Automaton`: bit `i` belongs to `Automaton::atoms[i]`.
using Letter = std::uint64_t;

/// A conjunction of literals.
struct Cube {
  Letter positive = 0;
  Letter negative = 0;

  auto operator<=>(const Cube&) const = default;
  [[nodiscard]] bool accepts(Letter letter) const { return ((positive & ~letter) | (negative & letter)) == 0; }
};

/// A transition-based generalised Büchi automaton. State 0 is initial.
struct Automaton {
  struct Atom {
    bool isEvent = false;
    Id index = 0;

    auto operator<=>(const Atom&) const = default;
  };
  struct Transition {
    Cube guard;
    Id target = 0;
    /// A bit for each acceptance set that contains the transition.
    std::uint64_t marks = 0;
  };
  struct State {
    std::vector<Transition> transitions;
    /// The letters whose infinite repetition it accepts, in disjunctive normal form.
    std::vector<Cube> stutterGuards;
    /// The index of its strongly connected component, if an accepting run can stay there.
    std::optional<Id> acceptingScc;
  };

  /// Adds `mark` to every transition on a letter that one of `guards` accepts. Staying in a state is accepted only on
  /// such a letter.
  struct Recurrence {
    std::vector<Cube> guards;
    std::uint64_t mark = 0;
  };

  std::vector<Atom> atoms;
  std::vector<Recurrence> recurrences;
  std::vector<State> states;
  /// An accepting run takes each of these marks infinitely often.
  std::uint64_t requiredMarks = 0;
};

struct SymmetricType {
  std::string name;
  Id valueCount = 0;
};

/// For each of `TemporalInfo::symmetricTypes`, a number `n`: something is invariant under the permutations that fix the
/// first `n` values of each type.
using FixedCounts = std::vector<Id>;

/// A left side of `leadsto` or `implies` that has no temporal operator, for one choice of values.
struct AntecedentUse {
  /// An index into `TemporalInfo::antecedents`.
  Id antecedent = 0;
  Formula formula;
};

/// A temporal property for one choice of its `for` values.
struct Case {
  /// An index into `ModelInfo::properties`.
  Id property = 0;
  /// As in `i = 1, j = 2`.
  std::string choices;
  Formula formula;
  /// The `n` of `leadsto ... within n`.
  std::optional<std::int64_t> deadline;
  /// Together they accept exactly the runs that violate the case.
  std::vector<Automaton> automata;
  /// The state atom that is true where an atom of `formula` cannot be evaluated. No run continues from such a state.
  std::optional<Id> failureAtom;
  std::vector<AntecedentUse> antecedentUses;
  /// The first case that differs from this one only by a permutation of symmetric values; possibly itself.
  Id representative = 0;
  FixedCounts fixedCounts;
  /// Whether a step that changes no atom and causes no event can be inserted into a run without changing the result.
  bool isStutterInvariant = false;
};

struct Antecedent {
  Id property = 0;
  Span span;
};

enum class Fairness : std::uint8_t { None, Weak, Strong };

/// What a fairness condition is about.
enum class SubjectKind : std::uint8_t {
  Instance,  ///< all regular steps of `instance`
  Label,     ///< `transition` of `instance`, or its `ignore`; the values are the `for` values, the queue and the entry
  Medium,    ///< the values are a queue of the receiver `instance` and an entry
  Tick,
};

/// `offset` plus a field of the output of `KernelKind::SubjectValues`, which is absent if its width is 0.
struct Operand {
  std::int64_t offset = 0;
  BitField field;
};

/// A subject of fairness that a step takes. The values of `operands` in the source state complete its identity.
struct SubjectPattern {
  SubjectKind kind = SubjectKind::Instance;
  Id instance = 0;
  std::optional<Id> transition;
  std::vector<Operand> operands;
  /// For `SubjectKind::Medium`: whether the step loses, corrupts or duplicates the entry instead of consuming it.
  bool isFault = false;
  FixedCounts fixedCounts;
};

/// A step causes the event atom `atom` if the bit `condition` of the output of `KernelKind::Atoms` is set in its
/// source state, or always if there is no condition.
struct EventCause {
  Id atom = 0;
  std::optional<Id> condition;
};

struct StepInfo {
  /// An optional step has none, except for a medium.
  std::vector<SubjectPattern> subjects;
  std::vector<EventCause> events;

  // These are valid unless there is a `TemporalInfo::partialOrderObstacle`.
  /// The state atoms that it may change.
  std::vector<Id> changedAtoms;
  /// Whether no step of another instance can disable it.
  bool isPersistent = false;
  /// Whether it is regular whatever other instances do, and holds back every late timeout.
  bool isKeyCandidate = false;
};

}  // namespace temporal

struct TemporalInfo {
  /// By property, and then by ascending `for` values.
  std::vector<temporal::Case> cases;
  std::vector<temporal::Antecedent> antecedents;
  /// Indexed by machine.
  std::vector<temporal::Fairness> fairness;
  /// Indexed by label.
  std::vector<temporal::StepInfo> steps;
  /// Every symmetric type that a formula, a subject, a variable or a message mentions.
  std::vector<temporal::SymmetricType> symmetricTypes;
  /// Why partial-order reduction is unsound for all cases; empty if it is not.
  std::string partialOrderObstacle;
  /// If a case has a deadline: the state atom of the states in which ticks would change nothing.
  std::optional<Id> idleAtom;
  /// The state atoms are the first bits of the output of `KernelKind::Atoms`: bit `b` is bit `b % 64` of word `b / 64`.
  Id stateAtomCount = 0;
  Id eventAtomCount = 0;
  /// The number of words that `KernelKind::Atoms` and `KernelKind::SubjectValues` compute.
  Id atomWordCount = 0;
  Id subjectWordCount = 0;
};

}  // namespace protoreach
