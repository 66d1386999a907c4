#pragma once

#include <span>
#include <vector>

#include "compiler/lowering/expressions/expression_lowering.h"

namespace protoreach::lowering {

/// Emits the annotations that explain why a condition is false: the subexpressions that decide it, and the values that
/// they read. They are omitted once lowering has used a twentieth of its budget, so that they cannot cause a size
/// error.
class ExplanationEmitter {
 public:
  /// The explanation applies where `start` is active and `condition` holds. `topic` and `values` are as for
  /// `AnnotationKind::ExplanationStart`.
  ExplanationEmitter(const ExpressionLowering& start, Value condition, AnnotationInfo topic,
                     const std::vector<SymbolicValue>& values = {});

  [[nodiscard]] static bool isWithinBudget(const LoweringContext& context);

  /// Binds `binders` to the first values for which `condition` is false.
  void bindCounterexample(std::span<const model::Binder> binders, const model::Expr& condition);
  /// Explains why `transition` is disabled for its first `for` values. `subjects[i]` is matched against `patterns[i]`.
  void explainDisabled(const model::Transition& transition, std::span<const model::Pattern> patterns = {},
                       std::span<const SymbolicValue> subjects = {}, std::span<const model::TypeRef> types = {});
  /// Emits nothing where `condition` holds.
  void explainFalse(const model::Expr& condition);

  void appendTo(std::vector<ir::Annotation>& annotations) const;

 private:
  /// `expr` must equal `value` wherever the path condition holds.
  void explain(const model::Expr& expr, bool value);
  void explainWhere(Value condition, const model::Expr& expr, bool value);
  /// Binds `local` to the first member of `domain` that satisfies `test`, and restricts the path condition to where
  /// there is one.
  void bindFirst(Id local, const model::Expr& domain, LoopBodySummary summary, const std::function<Value()>& test);
  void annotateOperands(const model::Expr& expr);
  void emitAnnotation(AnnotationInfo topic, const std::vector<SymbolicValue>& values = {});

  ExpressionLowering lowering_;
  std::vector<ir::Annotation> annotations_;
};

/// Adds the annotations that explain why the transitions of each instance are disabled, and why it is not final.
void explainDisabledTransitions(LoweringContext& context);

}  // namespace protoreach::lowering
