#include "runtime/temporal/concrete_lasso.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <stdexcept>

#include "runtime/program/ticks.h"

namespace protoreach::temporal {
namespace {

std::vector<bool> negateValues(std::vector<bool> values) {
  values.flip();
  return values;
}

template <class Operation>
std::vector<bool> combineValues(const std::vector<bool>& left, const std::vector<bool>& right, Operation operation) {
  return {std::from_range, std::views::zip_transform(operation, left, right)};
}

}  // namespace

ConcreteLasso::ConcreteLasso(CompiledModel& model, const Trace& stem, const Trace& cycle)
    : modelInfo_(&model.getModelInfo()), cycleStart_(stem.labels.size()) {
  Trace run = stem;
  if (!cycle.labels.empty()) run.append(cycle);
  StepInspector inspector(model);
  const TimeInfo* time = modelInfo_->time.get();
  for (std::size_t index = 0; index < std::max(run.labels.size(), cycleStart_ + 1); ++index) {
    Position& position = positions_.emplace_back(run.states[index], inspector.inspect(run.states[index]));
    const std::vector<InspectedStep>& steps = position.inspected.steps;
    if (const auto atom = modelInfo_->temporal->idleAtom) position.isIdle = position.inspected.atoms[*atom];
    if (index == run.labels.size()) break;
    const auto step = std::ranges::find(steps, run.labels[index], &InspectedStep::label);
    if (step == steps.end()) throw std::logic_error("internal error: a lasso does not replay");
    position.step = step - steps.begin();
    if (time != nullptr && step->label == time->tickLabel)
      position.tickCount = countTicks(*time, position.state, run.states[index + 1]);
  }
}

std::size_t ConcreteLasso::countStepsBefore(std::size_t position) const {
  return std::ranges::count_if(std::views::iota(0UZ, position), [&](std::size_t index) {
    return index == 0 || index == cycleStart_ || positions_[index].tickCount == 0 ||
           positions_[index - 1].tickCount == 0;
  });
}

std::vector<std::size_t> ConcreteLasso::getPositionsFrom(std::size_t position) const {
  std::vector<std::size_t> positions(std::from_range, std::views::iota(position, size()));
  if (position > cycleStart_) positions.append_range(std::views::iota(cycleStart_, position));
  return positions;
}

std::vector<bool> ConcreteLasso::evaluateUntil(const std::vector<bool>& left, std::vector<bool> right) const {
  // The first backward pass settles the start of the cycle, and the second all other positions.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t next = cycleStart_, position = size(); position-- > 0; next = position)
      right[position] = right[position] || (left[position] && right[next]);
  }
  return right;
}

std::vector<bool> ConcreteLasso::evaluateEventually(std::vector<bool> operand) const {
  return evaluateUntil(std::vector(size(), true), std::move(operand));
}

std::vector<bool> ConcreteLasso::evaluateAlways(std::vector<bool> operand) const {
  return negateValues(evaluateEventually(negateValues(std::move(operand))));
}

std::vector<bool> ConcreteLasso::evaluate(const Formula& formula, bool hasEvents) const {
  const auto evaluateOperand = [&](std::size_t index) { return evaluate(formula.operands[index], hasEvents); };
  const auto evaluateAtom = [&](const Position& position) -> bool {
    if (formula.kind == FormulaKind::State) return position.inspected.atoms[formula.atom];
    return hasEvents && position.step &&
           std::ranges::contains(position.inspected.steps[*position.step].events, formula.atom);
  };
  const auto foldOperands = [&](bool identity, auto operation) {
    std::vector values(size(), identity);
    for (const Formula& operand : formula.operands)
      values = combineValues(values, evaluate(operand, hasEvents), operation);
    return values;
  };
  const auto implies = [](bool left, bool right) { return !left || right; };
  switch (formula.kind) {
    case FormulaKind::State:
    case FormulaKind::Event: return {std::from_range, positions_ | std::views::transform(evaluateAtom)};
    case FormulaKind::Not: return negateValues(evaluateOperand(0));
    case FormulaKind::And: return foldOperands(true, std::logical_and());
    case FormulaKind::Or: return foldOperands(false, std::logical_or());
    case FormulaKind::Implies: return combineValues(evaluateOperand(0), evaluateOperand(1), implies);
    case FormulaKind::Always: return evaluateAlways(evaluateOperand(0));
    case FormulaKind::Eventually: return evaluateEventually(evaluateOperand(0));
    case FormulaKind::Until: return evaluateUntil(evaluateOperand(0), evaluateOperand(1));
    case FormulaKind::LeadsTo: break;
  }
  return evaluateAlways(combineValues(evaluateOperand(0), evaluateEventually(evaluateOperand(1)), implies));
}

std::optional<MissedDeadline> ConcreteLasso::findMissedDeadline(const Case& temporalCase) const {
  if (!temporalCase.deadline) return std::nullopt;
  const std::vector<Formula>& operands = temporalCase.formula.operands;
  const std::vector<bool> isRequest = evaluate(operands[0]);
  const std::vector<bool> isResponse = evaluate(operands[1]);
  // The values during a tick that changes nothing, and so causes no event.
  const std::vector<bool> isIdleRequest = evaluate(operands[0], false);
  const std::vector<bool> isIdleResponse = evaluate(operands[1], false);

  // A request of one round of the cycle has its response by the end of the next, or never.
  std::vector<std::size_t> positions = getPositionsFrom(0);
  positions.append_range(getPositionsFrom(cycleStart_));
  bool isPending = false;
  std::size_t oldestRequest = 0;
  std::uint64_t elapsedTicks = 0;
  for (const std::size_t position : positions) {
    if (!isPending) oldestRequest = position;
    if (positions_[position].isIdle && !isIdleResponse[position] && (isPending || isIdleRequest[position]))
      return MissedDeadline{oldestRequest, position, true};
    isPending = (isPending || isRequest[position]) && !isResponse[position];
    elapsedTicks = isPending ? elapsedTicks + positions_[position].tickCount : 0;
    if (std::cmp_greater(elapsedTicks, *temporalCase.deadline)) return MissedDeadline{oldestRequest, position};
  }
  return std::nullopt;
}

bool ConcreteLasso::violates(const Case& temporalCase) const {
  const auto hasFailure = [&](const Position& position) -> bool {
    return temporalCase.failureAtom && position.inspected.atoms[*temporalCase.failureAtom];
  };
  return std::ranges::none_of(positions_, hasFailure) &&
         (!evaluate(temporalCase.formula).front() || findMissedDeadline(temporalCase));
}

std::vector<StarvedSubject> ConcreteLasso::findStarvedSubjects() const {
  std::set<Subject> takenSubjects;
  std::vector<StarvedSubject> candidates;
  std::map<Subject, std::set<std::size_t>> enablingPositions;
  for (const std::size_t position : getPositionsFrom(cycleStart_)) {
    const auto addCandidate = [&](const Subject& subject, Id label) {
      std::set<std::size_t>& positions = enablingPositions[subject];
      if (positions.empty()) candidates.push_back({subject, position, label});
      positions.insert(position);
    };
    for (const InspectedStep& step : getSteps(position)) {
      for (const Subject& subject : step.subjects) {
        if (subject.kind != SubjectKind::Medium) addCandidate(subject, step.label);
      }
    }
    if (!positions_[position].step) continue;
    const InspectedStep& takenStep = getSteps(position)[*positions_[position].step];
    takenSubjects.insert_range(takenStep.subjects);
    if (takenStep.faultedMedium) addCandidate(*takenStep.faultedMedium, takenStep.label);
  }

  std::vector<StarvedSubject> starvedSubjects;
  for (StarvedSubject& candidate : candidates) {
    const SubjectKind kind = candidate.subject.kind;
    const bool isAlwaysEnabled = enablingPositions[candidate.subject].size() == size() - cycleStart_;
    if (takenSubjects.contains(candidate.subject) || (kind == SubjectKind::Instance && !isAlwaysEnabled)) continue;
    if (kind == SubjectKind::Label && !isAlwaysEnabled) candidate.excludingFairness = Fairness::Strong;
    if (kind == SubjectKind::Tick) candidate.excludingFairness = Fairness::None;
    starvedSubjects.push_back(std::move(candidate));
  }
  return starvedSubjects;
}

std::optional<StarvedSubject> ConcreteLasso::findFairnessViolation() const {
  for (StarvedSubject& starved : findStarvedSubjects()) {
    // Whatever the fairness, a run cannot stay in a state that has a regular step.
    const Fairness declared = modelInfo_->temporal->fairness[modelInfo_->instances[starved.subject.instance].machine];
    if (staysInLastState() || declared >= starved.excludingFairness) return std::move(starved);
  }
  return std::nullopt;
}

}  // namespace protoreach::temporal
