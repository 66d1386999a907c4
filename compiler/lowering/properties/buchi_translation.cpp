#include "compiler/lowering/properties/buchi_translation.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "runtime/source/string_utils.h"

namespace protoreach::lowering {
namespace {

using temporal::Automaton;
using temporal::Cube;

void enforceAutomatonLimit(std::size_t count, std::size_t limit, std::string_view noun) {
  if (count > limit) throw AutomatonTooLarge(fmt::format("more than {} {}", formatNumber(limit), noun));
}

/// One way to satisfy a formula at a position.
struct Term {
  Cube guard;
  /// A bit for each `Until` whose right side is postponed.
  std::uint64_t promises = 0;
  /// The formulas that must hold at the next position, in ascending order.
  std::vector<Id> obligations;

  auto operator<=>(const Term&) const = default;
  [[nodiscard]] bool subsumes(const Term& other) const {
    return ((guard.positive & ~other.guard.positive) | (guard.negative & ~other.guard.negative) |
            (promises & ~other.promises)) == 0 &&
           std::ranges::includes(other.obligations, obligations);
  }
};

/// A disjunction.
using Terms = std::vector<Term>;

/// The tableau rules, which rewrite a formula to a disjunction of terms.
class Tableau {
 public:
  /// `Constant` is for a word that repeats one letter, on which `Until` and `Release` equal their right sides.
  enum class Word : bool { Any, Constant };

  explicit Tableau(const LtlPool& pool) : pool_(pool) {}

  [[nodiscard]] const std::vector<Automaton::Atom>& getAtoms() const { return atoms_; }
  [[nodiscard]] std::uint64_t getAllPromises() const { return allPromises_; }

  std::uint64_t allocatePromise() {
    enforceAutomatonLimit(++promiseCount_, maxAutomatonEventualities, "eventualities");
    const std::uint64_t promise = allPromises_ + 1;
    allPromises_ |= promise;
    return promise;
  }

  Terms expandConjunction(const std::vector<Id>& formulas, Word word) {
    Terms terms{Term()};
    for (const Id formula : formulas) terms = multiplyTerms(terms, expandFormula(formula, word));
    return terms;
  }

  std::vector<Cube> computeGuards(const std::vector<Id>& formulas) {
    return expandConjunction(formulas, Word::Constant) | std::views::transform(&Term::guard) |
           std::ranges::to<std::vector>();
  }

  /// Removes the obligations that the right side of a `Release` among them repeats, since its expansion contains
  /// theirs.
  [[nodiscard]] std::vector<Id> simplifyObligations(std::vector<Id> obligations) const {
    std::set<Id> implied;
    for (const Id obligation : obligations) {
      if (pool_.getNode(obligation).kind != LtlNode::Kind::Release) continue;
      const Id right = pool_.getNode(obligation).operands[1];
      implied.insert(right);
      if (pool_.getNode(right).kind == LtlNode::Kind::And) implied.insert_range(pool_.getNode(right).operands);
    }
    std::erase_if(obligations, [&](Id obligation) { return implied.contains(obligation); });
    return obligations;
  }

 private:
  const Terms& expandFormula(Id formula, Word word) {
    if (const auto found = expansions_.find({formula, word}); found != expansions_.end()) return found->second;
    Terms terms = applyRule(formula, word);
    removeSubsumedTerms(terms);
    return expansions_[{formula, word}] = std::move(terms);
  }

  Terms applyRule(Id formula, Word word) {
    const LtlNode& node = pool_.getNode(formula);
    if (node.kind == LtlNode::Kind::Literal) {
      const temporal::Letter bit = getAtomBit(node.atom);
      return {Term{.guard = node.isNegated ? Cube{.negative = bit} : Cube{.positive = bit}}};
    }
    if (node.kind == LtlNode::Kind::And) return expandConjunction(node.operands, word);
    if (node.kind == LtlNode::Kind::Or) {
      Terms terms;
      for (const Id operand : node.operands) {
        terms.append_range(expandFormula(operand, word));
        enforceAutomatonLimit(terms.size(), maxAutomatonTransitions, "transitions");
      }
      return terms;
    }
    const Terms& right = expandFormula(node.operands[1], word);
    if (word == Word::Constant) return right;
    Terms left = expandFormula(node.operands[0], word);
    if (node.kind == LtlNode::Kind::Release) {
      left.push_back({.obligations = {formula}});
      return multiplyTerms(left, right);
    }
    Terms terms = multiplyTerms(left, {Term{.promises = allocatePromise(), .obligations = {formula}}});
    terms.append_range(right);
    return terms;
  }

  temporal::Letter getAtomBit(Automaton::Atom atom) {
    const auto index = static_cast<std::size_t>(std::ranges::find(atoms_, atom) - atoms_.begin());
    enforceAutomatonLimit(index + 1, maxAutomatonAtoms, "atoms");
    if (index == atoms_.size()) atoms_.push_back(atom);
    return temporal::Letter{1} << index;
  }

  Terms multiplyTerms(const Terms& leftTerms, const Terms& rightTerms) {
    // Contradictory pairs yield no transition, so the work has a limit of its own.
    constexpr std::size_t maxPairCount = 32 * maxAutomatonTransitions;
    pairCount_ += leftTerms.size() * rightTerms.size();
    enforceAutomatonLimit(pairCount_, maxPairCount, "candidate transitions");
    Terms products;
    for (const auto& [left, right] : std::views::cartesian_product(leftTerms, rightTerms)) {
      const Cube guard{left.guard.positive | right.guard.positive, left.guard.negative | right.guard.negative};
      if ((guard.positive & guard.negative) != 0) continue;
      Term& product = products.emplace_back(guard, left.promises | right.promises);
      std::ranges::set_union(left.obligations, right.obligations, std::back_inserter(product.obligations));
    }
    removeSubsumedTerms(products);
    enforceAutomatonLimit(products.size(), maxAutomatonTransitions, "transitions");
    return products;
  }

  static void removeSubsumedTerms(Terms& terms) {
    constexpr std::size_t maxComparedTerms = 512;
    std::ranges::sort(terms);
    terms.erase(std::ranges::unique(terms).begin(), terms.end());
    if (terms.size() > maxComparedTerms) return;
    Terms remaining;
    for (const Term& term : terms) {
      const auto subsumesTerm = [&term](const Term& other) { return &other != &term && other.subsumes(term); };
      if (std::ranges::none_of(terms, subsumesTerm)) remaining.push_back(term);
    }
    terms = std::move(remaining);
  }

  const LtlPool& pool_;
  std::vector<Automaton::Atom> atoms_;
  std::map<std::pair<Id, Word>, Terms> expansions_;
  std::size_t promiseCount_ = 0;
  std::uint64_t allPromises_ = 0;
  std::size_t pairCount_ = 0;
};

/// Tarjan's algorithm. Sets `acceptingScc` in each component whose internal transitions have all required marks.
void markAcceptingSccs(Automaton& automaton) {
  constexpr Id finished = ~Id{0};
  // For a state on the stack, its 1-based position there.
  std::vector<Id> positions(automaton.states.size());
  std::vector<Id> stack;
  const auto visitState = [&](this const auto& self, Id state) -> Id {
    if (positions[state] != 0) return positions[state];
    stack.push_back(state);
    const Id position = positions[state] = static_cast<Id>(stack.size());
    Id lowLink = position;
    for (const Automaton::Transition& transition : automaton.states[state].transitions)
      lowLink = std::min(lowLink, self(transition.target));
    if (lowLink < position) return lowLink;

    const std::span<const Id> component = std::span(stack).subspan(position - 1);
    std::optional<std::uint64_t> marks;
    for (const Id member : component) {
      for (const Automaton::Transition& transition : automaton.states[member].transitions) {
        if (positions[transition.target] != finished) marks = marks.value_or(0) | transition.marks;
      }
    }
    for (const Id member : component) {
      positions[member] = finished;
      if (marks == automaton.requiredMarks) automaton.states[member].acceptingScc = state;
    }
    stack.resize(position - 1);
    return finished;
  };
  visitState(0);
}

bool hasTemporalOperator(const LtlPool& pool, Id formula) {
  const LtlNode& node = pool.getNode(formula);
  return node.kind == LtlNode::Kind::Until || node.kind == LtlNode::Kind::Release ||
         std::ranges::any_of(node.operands, [&pool](Id operand) { return hasTemporalOperator(pool, operand); });
}

/// Whether `formula` is `always eventually p`, with no temporal operator in `p`.
bool isRecurrence(const LtlPool& pool, Id formula) {
  const LtlNode& always = pool.getNode(formula);
  if (always.kind != LtlNode::Kind::Release || always.operands[0] != LtlPool::falseNode) return false;
  const LtlNode& eventually = pool.getNode(always.operands[1]);
  return eventually.kind == LtlNode::Kind::Until && eventually.operands[0] == LtlPool::trueNode &&
         !hasTemporalOperator(pool, eventually.operands[1]);
}

Automaton translateDisjunct(const LtlPool& pool, Id formula) {
  Tableau tableau(pool);
  Automaton automaton;
  // In the tableau, each recurrence would double the transitions.
  std::vector<Id> conjuncts;
  const LtlNode& root = pool.getNode(formula);
  for (const Id conjunct : root.kind == LtlNode::Kind::And ? root.operands : std::vector{formula}) {
    if (isRecurrence(pool, conjunct)) {
      automaton.recurrences.push_back({.guards = tableau.computeGuards({conjunct})});
    } else {
      conjuncts.push_back(conjunct);
    }
  }
  std::vector<std::vector<Id>> stateObligations{conjuncts};
  std::map<std::vector<Id>, Id> stateIds{{conjuncts, 0}};
  std::size_t transitionCount = 0;
  while (automaton.states.size() < stateObligations.size()) {
    const std::vector<Id> obligations = stateObligations[automaton.states.size()];
    Automaton::State& state = automaton.states.emplace_back();
    state.stutterGuards = tableau.computeGuards(obligations);
    for (Term& term : tableau.expandConjunction(obligations, Tableau::Word::Any)) {
      const auto [target, isNew] =
          stateIds.try_emplace(tableau.simplifyObligations(std::move(term.obligations)), stateIds.size());
      if (isNew) stateObligations.push_back(target->first);
      state.transitions.push_back({term.guard, target->second, ~term.promises});
    }
    transitionCount += state.transitions.size();
    enforceAutomatonLimit(transitionCount, maxAutomatonTransitions, "transitions");
    enforceAutomatonLimit(stateObligations.size(), maxAutomatonStates, "states");
  }
  automaton.atoms = tableau.getAtoms();
  automaton.requiredMarks = tableau.getAllPromises();
  for (Automaton::State& state : automaton.states) {
    for (Automaton::Transition& transition : state.transitions) transition.marks &= automaton.requiredMarks;
  }
  markAcceptingSccs(automaton);
  for (Automaton::Recurrence& recurrence : automaton.recurrences) {
    recurrence.mark = tableau.allocatePromise();
    automaton.requiredMarks |= recurrence.mark;
  }
  return automaton;
}

}  // namespace

std::vector<Automaton> translateFormula(const LtlPool& pool, Id formula) {
  const LtlNode& node = pool.getNode(formula);
  std::vector<Automaton> automata;
  for (const Id disjunct : node.kind == LtlNode::Kind::Or ? node.operands : std::vector{formula})
    automata.push_back(translateDisjunct(pool, disjunct));
  return automata;
}

Automaton buildDeadlineAutomaton(LtlPool& pool, const temporal::Formula& leadsTo, std::int64_t deadline,
                                 DeadlineAtoms atoms) {
  enforceAutomatonLimit(static_cast<std::size_t>(deadline), maxDeadline, "ticks to count");
  const Id unanswered = pool.convertFormula(leadsTo.operands[1], true);
  const Id requested =
      pool.makeJunction(LtlNode::Kind::And, {pool.convertFormula(leadsTo.operands[0], false), unanswered});
  const Id tick = pool.makeLiteral({true, atoms.tick}, false);
  const Id noTick = pool.makeLiteral({true, atoms.tick}, true);
  const Id idle = pool.makeLiteral({false, atoms.idle}, false);

  // State `1 + k` has an unanswered request that is `k` ticks old. The last state accepts every continuation.
  const auto lateState = static_cast<Id>(deadline + 2);
  Tableau tableau(pool);
  Automaton automaton{.states = std::vector<Automaton::State>(lateState + 1)};
  const auto addTransitions = [&](Id firstSource, Id lastSource, const std::vector<Id>& conjuncts,
                                  const auto& getTarget) {
    const std::vector<Cube> guards = tableau.computeGuards(conjuncts);
    enforceAutomatonLimit(guards.size() * (lastSource - firstSource + 1), 16 * maxAutomatonTransitions, "transitions");
    for (Id source = firstSource; source <= lastSource; ++source) {
      for (const Cube guard : guards) automaton.states[source].transitions.push_back({guard, getTarget(source)});
    }
  };
  const auto getLateState = [lateState](Id) { return lateState; };
  addTransitions(0, 0, {}, std::identity());
  addTransitions(0, 0, {requested, noTick}, [](Id) { return Id{1}; });
  addTransitions(0, 0, {requested, tick}, [](Id) { return Id{2}; });
  addTransitions(0, 0, {pool.removeEvents(requested), idle}, getLateState);
  addTransitions(1, lateState - 1, {unanswered, noTick}, std::identity());
  addTransitions(1, lateState - 1, {unanswered, tick}, [](Id source) { return source + 1; });
  addTransitions(1, lateState - 1, {pool.removeEvents(unanswered), idle}, getLateState);
  automaton.states.back() = {.transitions = {{.target = lateState}}, .stutterGuards = {Cube()}, .acceptingScc = 0};
  automaton.atoms = tableau.getAtoms();
  return automaton;
}

}  // namespace protoreach::lowering
