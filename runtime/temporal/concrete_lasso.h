#pragma once

#include <optional>
#include <vector>

#include "runtime/engine/trace.h"
#include "runtime/temporal/step_inspector.h"

namespace protoreach::temporal {

/// A subject of fairness that a cycle enables, or whose entry it hits with a fault, and never takes.
struct StarvedSubject {
  Subject subject;
  /// The first position of the cycle that enables it, and the step that would take it there. For a medium, the fault.
  std::size_t position = 0;
  Id label = 0;
  /// The weakest declaration for the entity of `subject` under which the run is unfair.
  Fairness excludingFairness = Fairness::Weak;
};

/// Where a run breaks `p leadsto q within n`.
struct MissedDeadline {
  /// A position with `p`.
  std::size_t startPosition = 0;
  /// The position whose step is one tick too many, or at which any number of ticks may pass without a change.
  std::size_t endPosition = 0;
  bool isIdle = false;
};

/// One infinite run, on which formulas and fairness are evaluated by their definitions, without an automaton. Position
/// `i` is the state after `i` steps, with the step that leaves it. A run that stays in its last state has a last
/// position without a step.
class ConcreteLasso {
 public:
  /// `cycle` leads from the last state of `stem` back to it, or is empty. No step of either aborts.
  ConcreteLasso(CompiledModel& model, const Trace& stem, const Trace& cycle);

  [[nodiscard]] std::size_t size() const { return positions_.size(); }
  [[nodiscard]] std::size_t getCycleStart() const { return cycleStart_; }
  [[nodiscard]] bool staysInLastState() const { return !positions_.back().step; }
  [[nodiscard]] const State& getState(std::size_t position) const { return positions_[position].state; }
  [[nodiscard]] const std::vector<InspectedStep>& getSteps(std::size_t position) const {
    return positions_[position].inspected.steps;
  }
  /// Returns the number of steps before `position` as reports count them: consecutive ticks are one step.
  [[nodiscard]] std::size_t countStepsBefore(std::size_t position) const;
  /// Returns `position` and each later one once, in the order in which the run first visits them.
  [[nodiscard]] std::vector<std::size_t> getPositionsFrom(std::size_t position) const;

  /// Returns the value of `formula` at each position.
  [[nodiscard]] std::vector<bool> evaluate(const Formula& formula) const { return evaluate(formula, true); }
  [[nodiscard]] std::optional<MissedDeadline> findMissedDeadline(const Case& temporalCase) const;
  /// False also if an atom of `temporalCase` cannot be evaluated on the run.
  [[nodiscard]] bool violates(const Case& temporalCase) const;

  /// In the order of their positions.
  [[nodiscard]] std::vector<StarvedSubject> findStarvedSubjects() const;
  /// Returns a starved subject that the declared fairness forbids; there is none if the run is fair.
  [[nodiscard]] std::optional<StarvedSubject> findFairnessViolation() const;

 private:
  struct Position {
    State state;
    InspectedState inspected;
    /// An index into `inspected.steps`.
    std::optional<std::size_t> step;
    std::uint64_t tickCount = 0;
    /// Whether ticks that change nothing may pass here.
    bool isIdle = false;
  };

  [[nodiscard]] std::vector<bool> evaluate(const Formula& formula, bool hasEvents) const;
  [[nodiscard]] std::vector<bool> evaluateUntil(const std::vector<bool>& left, std::vector<bool> right) const;
  [[nodiscard]] std::vector<bool> evaluateEventually(std::vector<bool> operand) const;
  [[nodiscard]] std::vector<bool> evaluateAlways(std::vector<bool> operand) const;

  const ModelInfo* modelInfo_;
  std::vector<Position> positions_;
  std::size_t cycleStart_;
};

}  // namespace protoreach::temporal
