#include "compiler/lowering/explanations/explanation_emitter.h"
#include "compiler/lowering/transitions/transition_lowering.h"

namespace protoreach::lowering {
namespace {

using model::Expr;
using model::ExprKind;

/// A variable, and the path of indexes to one of its elements.
struct LValue {
  Id variable = 0;
  std::vector<Value> indexes;
  SymbolicValue value;
  std::string_view name;
};

LValue evaluateLValue(ExpressionLowering& state, const Expr& expr) {
  if (expr.kind == ExprKind::Variable) {
    return {
        expr.id, {}, state.readVariable(*state.instance, expr.id), state.instance->machine->variables[expr.id].name};
  }
  LValue lvalue = evaluateLValue(state, expr.operands[0]);
  if (expr.kind == ExprKind::Unwrap) {
    lvalue.value = state.unwrap(lvalue.value, expr.span);
    return lvalue;
  }
  if (!lvalue.value.isIndexed()) state.context->module.pool->chargeBudget(lvalue.value.getElementCount() / 4);
  lvalue.indexes.push_back(expr.kind == ExprKind::Field ? Value(expr.id) : state.evaluateIndex(expr, lvalue.value));
  lvalue.value = lvalue.value.getElement(lvalue.indexes.back());
  return lvalue;
}

}  // namespace

void TransitionLowering::execute(const model::Block& block) {
  for (const model::Statement& statement : block) {
    if (state_.getActiveCondition().isFalse()) return;
    context_->module.pool->chargeBudget(4);
    std::visit([&](const auto& action) { executeStatement(action, statement.span); }, statement.action);
  }
}

void TransitionLowering::executeIf(Value condition, const std::function<void()>& body) {
  const Value savedCondition = state_.pathCondition;
  const Value jumpedBefore = jumped_;
  state_.pathCondition = savedCondition && condition;
  if (!state_.getActiveCondition().isFalse()) body();
  state_.pathCondition = jumped_ == jumpedBefore ? savedCondition : savedCondition && !jumped_;
}

void TransitionLowering::executeStatement(const model::Assign& assign, Span /*span*/) {
  const LValue lvalue = evaluateLValue(state_, assign.lvalue);
  const SymbolicValue newValue = state_.evaluateChecked(assign.value, *assign.lvalue.type, lvalue.name);
  SymbolicValue aggregate = state_.readVariable(*state_.instance, lvalue.variable)
                                .replaceElement(lvalue.indexes, newValue, state_.pathCondition);
  state_.assignedValues[{state_.instance->id, lvalue.variable}] = std::move(aggregate);
}

void TransitionLowering::executeStatement(const model::Let& let, Span /*span*/) {
  state_.locals[let.local] = state_.evaluate(let.value);
}

void TransitionLowering::executeStatement(const model::CallAction& call, Span /*span*/) {
  const model::Action& action = state_.instance->machine->actions[call.action];
  state_.bindParameters(action.parameters, call.arguments);
  execute(action.body);
}

void TransitionLowering::executeStatement(const model::Goto& jump, Span /*span*/) {
  setControlState(jump.state);
  jumped_ = jumped_ || state_.pathCondition;
  state_.pathCondition = false;
}

void TransitionLowering::executeStatement(const model::Cut& /*cut*/, Span span) {
  state_.addAbort(true, Abort::Kind::Cut, {.kind = FindingKind::Cut, .span = span, .message = "the model is cut here"});
}

void TransitionLowering::executeStatement(const model::Assert& assertion, Span span) {
  const std::string message =
      assertion.message.empty() ? "an assertion fails" : "an assertion fails: " + assertion.message;
  const Value fails = !state_.evaluateScalar(assertion.condition);
  ExplanationEmitter explanation(state_, fails, {.span = span});
  explanation.explainFalse(assertion.condition);
  explanation.appendTo(state_.annotations);
  state_.addAbort(fails, Abort::Kind::Assertion, {.check = Check::Assertion, .span = span, .message = message});
}

void TransitionLowering::executeStatement(const model::Assume& assumption, Span /*span*/) {
  const Value holds = state_.evaluateScalar(assumption.condition);
  guard_ = guard_ && (holds || !state_.pathCondition || !state_.notAborted);
}

void TransitionLowering::executeStatement(const model::If& branch, Span /*span*/) {
  const Value condition = state_.evaluateScalar(branch.condition);
  executeIf(condition, [&] { execute(branch.thenBlock); });
  executeIf(!condition, [&] { execute(branch.elseBlock); });
}

}  // namespace protoreach::lowering
