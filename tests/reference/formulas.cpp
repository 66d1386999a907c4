#include "tests/reference/formulas.h"

#include <stdexcept>

namespace protoreach::reference {
namespace {

[[noreturn]] void throwDomainFailure() { throw std::logic_error("evaluating a constant part of a formula failed"); }

/// Translates the negation of one instance of a property into negation normal form. Each function returns a node index.
class FormulaTranslator {
 public:
  FormulaTranslator(const Evaluator& evaluator, const Locals& locals, std::vector<StateAtom>& stateAtoms)
      : evaluator_(evaluator), locals_(locals), stateAtoms_(stateAtoms) {}

  FormulaInstance translateProperty(const model::TemporalProperty& property) && {
    instance_.property = &property;
    if (property.deadline) {
      translateMissedDeadline(property.formula, *property.deadline);
    } else {
      translate(property.formula, true);
    }
    return std::move(instance_);
  }

 private:
  using Kind = LtlNode::Kind;

  std::size_t addNode(Kind kind, std::vector<std::size_t> operands = {}, std::size_t atom = 0) {
    instance_.negation.push_back({kind, std::move(operands), atom});
    return instance_.negation.size() - 1;
  }

  std::size_t addAtom(Atom atom, bool isNegated) {
    instance_.atoms.push_back(std::move(atom));
    return addNode(isNegated ? Kind::NegatedAtom : Kind::Atom, {}, instance_.atoms.size() - 1);
  }

  std::size_t addEventually(std::size_t operand) { return addNode(Kind::Until, {addNode(Kind::And), operand}); }
  std::size_t addAlways(std::size_t operand) { return addNode(Kind::Release, {addNode(Kind::Or), operand}); }

  std::size_t translate(const model::Formula& formula, bool isNegated) {
    const auto translateOperand = [&](std::size_t index) { return translate(formula.operands[index], isNegated); };
    const auto addUniversal = [&](std::size_t operand) {
      return isNegated ? addEventually(operand) : addAlways(operand);
    };
    const auto addExistential = [&](std::size_t operand) {
      return isNegated ? addAlways(operand) : addEventually(operand);
    };
    const Kind conjunction = isNegated ? Kind::Or : Kind::And;
    const Kind disjunction = isNegated ? Kind::And : Kind::Or;
    switch (formula.kind) {
      case model::FormulaKind::State:
        stateAtoms_.push_back({&*formula.condition, locals_});
        return addAtom(stateAtoms_.size() - 1, isNegated);
      case model::FormulaKind::Event: return addAtom(evaluateEventAtom(formula), isNegated);
      case model::FormulaKind::Not: return translate(formula.operands[0], !isNegated);
      case model::FormulaKind::And: return addNode(conjunction, {translateOperand(0), translateOperand(1)});
      case model::FormulaKind::Or: return addNode(disjunction, {translateOperand(0), translateOperand(1)});
      case model::FormulaKind::Implies:
        return addNode(disjunction, {translate(formula.operands[0], !isNegated), translateOperand(1)});
      case model::FormulaKind::Always: return addUniversal(translateOperand(0));
      case model::FormulaKind::Eventually: return addExistential(translateOperand(0));
      case model::FormulaKind::Until:
        return addNode(isNegated ? Kind::Release : Kind::Until, {translateOperand(0), translateOperand(1)});
      case model::FormulaKind::LeadsTo:
        return addUniversal(
            addNode(disjunction, {translate(formula.operands[0], !isNegated), addExistential(translateOperand(1))}));
      case model::FormulaKind::Forall:
      case model::FormulaKind::Exists: break;
    }
    std::vector<std::size_t> cases;
    evaluator_.forEachChoice({&*formula.binder, 1}, [&] { cases.push_back(translateOperand(0)); }, throwDomainFailure);
    return addNode(formula.kind == model::FormulaKind::Forall ? conjunction : disjunction, cases);
  }

  [[nodiscard]] EventAtom evaluateEventAtom(const model::Formula& formula) const {
    EventAtom atom{.event = formula.event};
    for (const std::optional<model::Expr>& argument : formula.arguments)
      atom.arguments.push_back(argument ? std::optional(evaluator_.evaluate(*argument)) : std::nullopt);
    return atom;
  }

  /// At some position `p` holds, and from there `q` is false for ever, or during `deadline` + 1 ticks.
  void translateMissedDeadline(const model::Formula& leadsTo, std::int64_t deadline) {
    const std::size_t request = translate(leadsTo.operands[0], false);
    const std::size_t noResponse = translate(leadsTo.operands[1], true);
    const std::size_t tick = addAtom(TickAtom{}, false);
    const std::size_t otherStep = addNode(Kind::And, {noResponse, addAtom(TickAtom{}, true)});
    std::size_t ticksPass = addNode(Kind::And);
    for (std::int64_t count = 0; count <= deadline; ++count)
      ticksPass =
          addNode(Kind::Until, {otherStep, addNode(Kind::And, {noResponse, tick, addNode(Kind::Next, {ticksPass})})});
    addEventually(addNode(Kind::And, {request, addNode(Kind::Or, {addAlways(noResponse), ticksPass})}));
  }

  const Evaluator& evaluator_;
  const Locals& locals_;
  std::vector<StateAtom>& stateAtoms_;
  FormulaInstance instance_;
};

}  // namespace

std::vector<FormulaInstance> instantiateFormulas(const System& system, std::vector<StateAtom>& stateAtoms) {
  const GlobalState unusedState;
  Locals locals(system.model.locals.size());
  const Evaluator evaluator(system, unusedState, locals);
  std::vector<FormulaInstance> instances;
  for (const model::TemporalProperty& property : system.model.temporalProperties) {
    const auto addInstance = [&] {
      instances.push_back(FormulaTranslator(evaluator, locals, stateAtoms).translateProperty(property));
    };
    evaluator.forEachChoice(property.binders, addInstance, throwDomainFailure);
  }
  return instances;
}

}  // namespace protoreach::reference
