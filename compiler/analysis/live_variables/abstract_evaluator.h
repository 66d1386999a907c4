#pragma once

#include <functional>
#include <vector>

#include "compiler/analysis/live_variables/dependence_graph.h"

namespace protoreach::analysis {

/// Abstract interpretation of expressions. Whatever decides whether an expression fails is marked as used, even if its
/// result is not.
class AbstractEvaluator {
 public:
  /// Returns the current abstract value of a variable expression, or of all fields that a `QueuedMessage` reads.
  using VariableReader = std::function<AbstractValue(const model::Expr&)>;

  AbstractEvaluator(const model::Model& model, DependenceGraph& graph, VariableReader readVariable)
      : locals(model.locals.size()), model_(model), graph_(graph), readVariable_(std::move(readVariable)) {}

  std::vector<AbstractValue> locals;

  [[nodiscard]] AbstractValue evaluate(const model::Expr& expr);
  void markUsed(const model::Expr& expr) { graph_.markUsed(evaluate(expr)); }
  /// Returns the value of `expr` after its range check against `type`.
  [[nodiscard]] AbstractValue evaluateChecked(const model::Expr& expr, const model::Type& type);
  void bindParameters(const std::vector<Id>& parameters, const std::vector<model::Expr>& arguments);
  /// Binds `local` to an arbitrary member of `domain`, and returns the value of the domain.
  AbstractValue bindToAny(Id local, const model::Expr& domain);

 private:
  [[nodiscard]] AbstractValue evaluateOperation(const model::Expr& expr);
  [[nodiscard]] AbstractValue joinOperands(const model::Expr& expr);
  /// Evaluates `expr`, which is executed only if `condition` selects it.
  [[nodiscard]] AbstractValue evaluateIf(const AbstractValue& condition, const model::Expr& expr);
  [[nodiscard]] AbstractValue evaluateArithmetic(const model::Expr& expr);
  [[nodiscard]] AbstractValue evaluateElement(const model::Expr& expr);
  [[nodiscard]] AbstractValue evaluateCollection(const model::Expr& expr);
  [[nodiscard]] AbstractValue evaluateOverDomain(const model::Expr& expr);
  void recordPossibleFailure(const AbstractValue& cause);

  const model::Model& model_;
  DependenceGraph& graph_;
  VariableReader readVariable_;
  /// The number of operations so far that may fail.
  std::uint64_t mayFailCount_ = 0;
};

/// The element of `array` that `index` selects, if it is constant.
[[nodiscard]] std::optional<std::size_t> getConstantIndex(const AbstractValue& index, const model::Type& array);

}  // namespace protoreach::analysis
