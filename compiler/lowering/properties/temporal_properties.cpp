#include "compiler/lowering/properties/temporal_properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler/diagnostics/compile_error.h"
#include "compiler/lowering/properties/buchi_translation.h"
#include "compiler/lowering/properties/checks.h"
#include "compiler/lowering/properties/temporal_independence.h"
#include "compiler/lowering/properties/temporal_steps.h"

namespace protoreach::lowering {
namespace {

temporal::FormulaKind convertFormulaKind(model::FormulaKind kind) {
  using enum temporal::FormulaKind;
  switch (kind) {
    case model::FormulaKind::State: return State;
    case model::FormulaKind::Event: return Event;
    case model::FormulaKind::Not: return Not;
    case model::FormulaKind::And:
    case model::FormulaKind::Forall: return And;
    case model::FormulaKind::Or:
    case model::FormulaKind::Exists: return Or;
    case model::FormulaKind::Implies: return Implies;
    case model::FormulaKind::Always: return Always;
    case model::FormulaKind::Eventually: return Eventually;
    case model::FormulaKind::Until: return Until;
    case model::FormulaKind::LeadsTo: return LeadsTo;
  }
  std::unreachable();
}

bool isPropositional(const temporal::Formula& formula) {
  using enum temporal::FormulaKind;
  return formula.kind != Always && formula.kind != Eventually && formula.kind != Until && formula.kind != LeadsTo &&
         std::ranges::all_of(formula.operands, isPropositional);
}

class TemporalLowering {
 public:
  explicit TemporalLowering(LoweringContext& context) : context_(context), builder_(context) {}

  void lowerAll() {
    for (const model::TemporalProperty& property : context_.model.temporalProperties) lowerProperty(property);
    if (!isEnabled() || builder_.info.cases.empty()) return;
    builder_.info.stateAtomCount = static_cast<Id>(builder_.getConditions().size());
    describeTemporalSteps(builder_);
    describeStepIndependence(builder_);
    builder_.finish();
  }

 private:
  bool isEnabled() const { return context_.options.checks.has(Check::Temporal); }

  void lowerProperty(const model::TemporalProperty& property) {
    context_.currentSpan = property.span;
    const auto propertyId = static_cast<Id>(context_.metadata.properties.size());
    context_.metadata.properties.push_back({property.name, Check::Temporal, property.span});
    std::map<std::vector<std::int64_t>, Id> representatives;
    const auto lowerCase = [&](ExpressionLowering& scope, const std::string& choices) {
      case_ = {.property = propertyId, .choices = choices, .deadline = property.deadline};
      hasFailure_ = false;
      if (!enterChoice(scope)) return;
      ++context_.metadata.properties[propertyId].caseCount;
      case_.formula = lowerFormula(property.formula, scope);
      if (!isEnabled()) return;
      if (!hasFailure_.isFalse()) case_.failureAtom = builder_.internCondition(hasFailure_);
      case_.representative =
          representatives.try_emplace(getChoicePattern(scope), builder_.info.cases.size()).first->second;
      buildAutomata(property);
      builder_.info.cases.push_back(std::move(case_));
    };
    forEachChoice(ExpressionLowering(context_, nullptr), property.binders, lowerCase);
  }

  /// Returns false if `scope` is no choice of values, but a domain that cannot be evaluated.
  bool enterChoice(const ExpressionLowering& scope) {
    reportFailures(scope);
    for (const auto& [local, value] : scope.choiceValues)
      builder_.fixValue(case_.fixedCounts, *context_.model.locals[local].type, value);
    return !scope.pathCondition.isFalse();
  }

  /// Returns the `for` values, with the symmetric ones renumbered in the order of their first occurrence.
  std::vector<std::int64_t> getChoicePattern(const ExpressionLowering& scope) const {
    std::map<const model::Type*, std::map<std::int64_t, std::int64_t>> renamings;
    std::vector<std::int64_t> pattern;
    for (const auto& [local, value] : scope.choiceValues) {
      auto& renaming = renamings[context_.model.locals[local].type.get()];
      pattern.push_back(scope.isSymmetric(local)
                            ? renaming.try_emplace(value.getConstant(), renaming.size()).first->second
                            : value.getConstant());
    }
    return pattern;
  }

  void reportFailures(const ExpressionLowering& lowering) {
    RegionBuilder region;
    reportAborts(lowering, region);
    context_.addRegion(std::move(region));
    for (const Abort& abort : lowering.aborts)
      context_.module.visiblePredicates.emplace_back(abort.condition, Check::RuntimeError);
    hasFailure_ = hasFailure_ || !lowering.notAborted;
  }

  temporal::Formula lowerFormula(const model::Formula& source, const ExpressionLowering& scope) {
    context_.module.pool->chargeBudget(16);
    temporal::Formula formula{.kind = convertFormulaKind(source.kind), .span = source.span};
    if (source.kind == model::FormulaKind::State) {
      formula.atom = lowerStateAtom(*source.condition, scope);
    } else if (source.kind == model::FormulaKind::Event) {
      formula.atom = lowerEventAtom(source, scope);
    } else if (source.binder) {
      forEachChoice(scope, {&*source.binder, 1}, [&](ExpressionLowering& inner, const std::string& choices) {
        if (!enterChoice(inner)) return;
        formula.operands.push_back(lowerFormula(source.operands[0], inner));
        std::string& bodyChoices = formula.operands.back().choices;
        bodyChoices = bodyChoices.empty() ? choices : choices + ", " + bodyChoices;
      });
    } else {
      for (const model::Formula& operand : source.operands) formula.operands.push_back(lowerFormula(operand, scope));
    }
    const bool hasAntecedent = source.kind == model::FormulaKind::Implies || source.kind == model::FormulaKind::LeadsTo;
    if (hasAntecedent && isPropositional(formula.operands[0])) addAntecedentUse(formula.operands[0]);
    return formula;
  }

  Id lowerStateAtom(const model::Expr& condition, const ExpressionLowering& scope) {
    ExpressionLowering lowering = scope;
    const Value value = lowering.evaluateScalar(condition);
    reportFailures(lowering);
    if (!isEnabled()) return 0;
    std::map<Span, Value> antecedents;
    collectAntecedents(condition, scope, antecedents);
    for (const auto& [span, isTrue] : antecedents)
      addAntecedentUse({.span = span, .atom = builder_.internCondition(isTrue)});
    return builder_.internCondition(lowering.notAborted && value);
  }

  Id lowerEventAtom(const model::Formula& source, ExpressionLowering lowering) {
    std::vector<std::optional<SymbolicValue>> arguments;
    arguments.reserve(source.arguments.size());
    for (const std::optional<model::Expr>& argument : source.arguments)
      arguments.push_back(argument.transform([&](const model::Expr& expr) { return lowering.evaluate(expr); }));
    reportFailures(lowering);
    return builder_.internEventPattern(source.event, std::move(arguments));
  }

  /// Finds each `implies` that is a conjunct of `condition` or of a `forall` in it. Maps the span of its left side to
  /// the condition under which that is true for some values of the enclosing quantifiers.
  static void collectAntecedents(const model::Expr& condition, ExpressionLowering lowering,
                                 std::map<Span, Value>& antecedents) {
    if (condition.kind == model::ExprKind::Implies) {
      const Value isTrue = lowering.evaluateScalar(condition.operands[0]);
      Value& isEverTrue = antecedents[condition.operands[0].span];
      isEverTrue = isEverTrue || (lowering.getActiveCondition() && isTrue);
    } else if (condition.kind == model::ExprKind::And) {
      for (const model::Expr& operand : condition.operands) collectAntecedents(operand, lowering, antecedents);
    } else if (condition.kind == model::ExprKind::Forall) {
      lowering.forEachMember(condition.id, condition.operands[0],
                             [&](DomainElement) { collectAntecedents(condition.operands[1], lowering, antecedents); });
    }
  }

  void addAntecedentUse(const temporal::Formula& formula) {
    std::vector<temporal::Antecedent>& antecedents = builder_.info.antecedents;
    const auto [found, isNew] = antecedentIds_.try_emplace({case_.property, formula.span}, antecedents.size());
    if (isNew) antecedents.push_back({case_.property, formula.span});
    case_.antecedentUses.push_back({found->second, formula});
  }

  void buildAutomata(const model::TemporalProperty& property) try {
    LtlPool pool;
    const Id negation = pool.convertFormula(case_.formula, true);
    case_.automata = translateFormula(pool, negation);
    case_.isStutterInvariant = !property.deadline && pool.isStutterInvariant(negation);
    if (property.deadline) {
      if (!builder_.tickAtom) {
        builder_.tickAtom = builder_.info.eventAtomCount++;
        builder_.info.idleAtom = builder_.internCondition(lowerIdleCondition(context_));
      }
      case_.automata.push_back(buildDeadlineAutomaton(pool, case_.formula, *property.deadline,
                                                      {*builder_.tickAtom, *builder_.info.idleAtom}));
    }
    for (const temporal::Automaton& automaton : case_.automata) {
      for (const temporal::Automaton::State& state : automaton.states)
        context_.module.pool->chargeBudget(1 + state.transitions.size());
    }
  } catch (const AutomatonTooLarge& error) {
    throw CompileError(
        {.code = "too-large-formula",
         .message = fmt::format("the automaton for `{}` has {}", property.name, error.what()),
         .primary = SpanLabel{.span = property.formula.span},
         .help = {property.deadline ? "measure time in a coarser unit"
                                    : "split it into several properties, or move a quantifier inside the temporal "
                                      "operators, where it is part of one atom"}});
  }

  LoweringContext& context_;
  TemporalBuilder builder_;
  std::map<std::pair<Id, Span>, Id> antecedentIds_;
  // The case under construction, and the condition under which one of its atoms cannot be evaluated.
  temporal::Case case_;
  Value hasFailure_ = false;
};

}  // namespace

void lowerTemporalProperties(LoweringContext& context) { TemporalLowering(context).lowerAll(); }

}  // namespace protoreach::lowering
