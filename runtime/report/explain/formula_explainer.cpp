#include "runtime/report/explain/formula_explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "runtime/source/string_utils.h"

namespace protoreach {
namespace {

using temporal::Formula;
using temporal::FormulaKind;

constexpr std::size_t maxSubformulaCount = 6;

bool containsEvent(const Formula& formula) {
  return formula.kind == FormulaKind::Event || std::ranges::any_of(formula.operands, containsEvent);
}

class FormulaExplainer {
 public:
  explicit FormulaExplainer(const temporal::ConcreteLasso& lasso) : lasso_(lasso) {}

  std::vector<SpanLabel> explainCase(const temporal::Case& temporalCase) && {
    const Formula& formula = temporalCase.formula;
    if (!lasso_.evaluate(formula).front()) {
      explainValue(formula, 0, false, "");
    } else if (const auto missed = lasso_.findMissedDeadline(temporalCase)) {
      addLabel(formula.operands[0], "", "true " + formatPosition(formula.operands[0], missed->startPosition));
      addLabel(formula.operands[1], "",
               missed->isIdle ? "still false " + formatState(missed->endPosition) + ", where any time may pass"
                              : fmt::format("still false when step {} exceeds the {}",
                                            lasso_.countStepsBefore(missed->endPosition + 1),
                                            formatCount(*temporalCase.deadline, "tick")));
    }
    return std::move(labels_);
  }

 private:
  [[nodiscard]] std::string formatState(std::size_t position) const {
    return position == 0 ? "in the initial state" : fmt::format("after step {}", lasso_.countStepsBefore(position));
  }

  /// An event belongs to the step that leaves `position`.
  [[nodiscard]] std::string formatPosition(const Formula& formula, std::size_t position) const {
    const bool hasStep = position + 1 < lasso_.size() || !lasso_.staysInLastState();
    return hasStep && containsEvent(formula) ? fmt::format("in step {}", lasso_.countStepsBefore(position + 1))
                                             : formatState(position);
  }

  static std::string appendChoices(const std::string& choices, const Formula& formula) {
    return choices.empty() || formula.choices.empty() ? choices + formula.choices : choices + ", " + formula.choices;
  }

  void addLabel(const Formula& formula, const std::string& choices, const std::string& text) {
    if (labels_.size() < maxSubformulaCount)
      labels_.push_back({formula.span, choices.empty() ? text : fmt::format("for {}: {}", choices, text)});
  }

  /// Returns the first position from `start` on at which `formula` has `value`, if there is one.
  [[nodiscard]] std::optional<std::size_t> findPosition(const Formula& formula, std::size_t start, bool value) const {
    const std::vector<bool> values = lasso_.evaluate(formula);
    return findPosition(start, [&](std::size_t position) { return values[position] == value; });
  }

  [[nodiscard]] std::optional<std::size_t> findPosition(std::size_t start, const auto& predicate) const {
    for (const std::size_t position : lasso_.getPositionsFrom(start)) {
      if (predicate(position)) return position;
    }
    return std::nullopt;
  }

  /// `formula` has `value` at `position`. `choices` has the values of the enclosing quantifiers.
  void explainValue(const Formula& formula, std::size_t position, bool value, const std::string& outerChoices) {
    if (labels_.size() == maxSubformulaCount) return;
    const std::string choices = appendChoices(outerChoices, formula);
    const std::vector<Formula>& operands = formula.operands;
    const FormulaKind kind = formula.kind;
    if (kind == FormulaKind::Not) {
      explainValue(operands[0], position, !value, choices);
    } else if ((kind == FormulaKind::And || kind == FormulaKind::Or) && !operands.empty()) {
      for (const Formula& operand : operands) {
        if (lasso_.evaluate(operand)[position] != value) continue;
        explainValue(operand, position, value, choices);
        if ((kind == FormulaKind::And) != value) break;
      }
    } else if (kind == FormulaKind::Implies) {
      const bool leftValue = lasso_.evaluate(operands[0])[position];
      if (!value || !leftValue) explainValue(operands[0], position, leftValue, choices);
      if (leftValue) explainValue(operands[1], position, value, choices);
    } else if (kind == (value ? FormulaKind::Eventually : FormulaKind::Always)) {
      explainValue(operands[0], *findPosition(operands[0], position, value), value, choices);
    } else if (kind == FormulaKind::Eventually || kind == FormulaKind::Always) {
      explainConstantValue(operands[0], position, value, choices);
    } else if (kind == FormulaKind::LeadsTo && !value) {
      explainFalseLeadsTo(formula, position, choices);
    } else if (kind == FormulaKind::Until && !value) {
      explainFalseUntil(formula, position, choices);
    } else {
      addLabel(formula, choices, fmt::format("{} {}", value, formatPosition(formula, position)));
    }
  }

  /// `formula` has `value` at `position` and at every later one.
  void explainConstantValue(const Formula& formula, std::size_t position, bool value, const std::string& choices) {
    if (formula.kind == (value ? FormulaKind::Eventually : FormulaKind::Always)) {
      const Formula& operand = formula.operands[0];
      addLabel(operand, choices,
               fmt::format("{} in every round of the cycle, {}", value,
                           formatPosition(operand, *findPosition(operand, lasso_.getCycleStart(), value))));
    } else if (position == 0) {
      addLabel(formula, choices, value ? "always true" : "never true");
    } else {
      addLabel(formula, choices, fmt::format("{} {}, and for ever after", value, formatPosition(formula, position)));
    }
  }

  void explainFalseLeadsTo(const Formula& formula, std::size_t start, const std::string& choices) {
    const Formula& request = formula.operands[0];
    const Formula& response = formula.operands[1];
    const std::vector<bool> isRequest = lasso_.evaluate(request);
    const std::vector<bool> isAnswered = lasso_.evaluate({.kind = FormulaKind::Eventually, .operands = {response}});
    const std::size_t position =
        *findPosition(start, [&](std::size_t index) { return isRequest[index] && !isAnswered[index]; });
    addLabel(request, choices, "true " + formatPosition(request, position));
    addLabel(response, choices, "never true from then on");
  }

  void explainFalseUntil(const Formula& formula, std::size_t start, const std::string& choices) {
    const std::optional<std::size_t> position = findPosition(formula.operands[0], start, false);
    if (!position) {
      explainConstantValue(formula.operands[1], start, false, choices);
      return;
    }
    explainValue(formula.operands[0], *position, false, choices);
    addLabel(formula.operands[1], choices, "not yet true by then");
  }

  const temporal::ConcreteLasso& lasso_;
  std::vector<SpanLabel> labels_;
};

}  // namespace

std::vector<SpanLabel> explainFormula(const temporal::ConcreteLasso& lasso, const temporal::Case& temporalCase) {
  return FormulaExplainer(lasso).explainCase(temporalCase);
}

}  // namespace protoreach
