#pragma once

#include <functional>
#include <vector>

#include "compiler/ir/expression/loop.h"
#include "compiler/lowering/expressions/expression_lowering.h"

namespace protoreach::lowering {

/// Whether a loop over `domain` that `state` has reached is unrolled. `summarize` is called only if it matters.
[[nodiscard]] bool shouldUnroll(const ExpressionLowering& state, const Domain& domain,
                                const std::function<LoopBodySummary()>& summarize);

/// Lowers a loop over a domain to an `ir::Loop`. Between the constructor and `finish`, the state is that of one
/// iteration: its conditions, aborts and annotations are relative to the start of that.
class LoopLowering {
 public:
  /// Binds `local`, and restricts the path condition to where it is a member of `domain`.
  LoopLowering(ExpressionLowering& state, Id local, const Domain& domain);

  ir::LoopBuilder builder;

  /// The value of the local.
  [[nodiscard]] Value getElement() const { return element_; }

  /// Returns the `ir::Op::Loop`, and moves the state to the end of it, with the aborts and annotations of all
  /// iterations.
  Value finish(Value continueCondition);
  /// Returns the result of a variable from `builder.addDisjunction`.
  [[nodiscard]] Value hasHeld(Value disjunction) const { return !equal(builder.getResult(disjunction), 0); }

 private:
  ExpressionLowering* state_;
  Value element_;
  // The members of the state before the loop.
  Value pathCondition_;
  Value notAborted_;
  Value evaluationGuard_;
  std::vector<Abort> aborts_;
  std::vector<ir::Annotation> annotations_;
};

}  // namespace protoreach::lowering
