#include "compiler/lowering/context/size_limits.h"

#include <fmt/format.h>

#include "runtime/source/string_utils.h"
#include "runtime/types/format.h"

namespace protoreach::lowering {
namespace {

/// Adds the variables and parameters whose types determine the range of `expr`.
void addDeclarations(const model::Model& model, const model::Expr& expr, std::map<Span, std::string>& declarations) {
  const auto addDeclaration = [&](const auto& declared) {
    declarations[declared.span] =
        fmt::format("`{}` may be any value of `{}`", declared.name, model::format(*declared.type));
  };
  if (expr.kind == model::ExprKind::Variable) addDeclaration(model.machines[expr.machine].variables[expr.id]);
  if (expr.kind == model::ExprKind::Local) addDeclaration(model.locals[expr.id]);
  for (const model::Expr& operand : expr.operands) addDeclarations(model, operand, declarations);
}

}  // namespace

CompileError makeStateSizeError(Span declaration) {
  return CompileError(
      {.code = "too-wide-state",
       .message = fmt::format("with this, a global state has more than {} bits", formatNumber(maxStateBits)),
       .primary = SpanLabel{.span = declaration},
       .help = {"each instance has its variables, and each pair of instances its queues; make their types, "
                "capacities or `--bound` smaller"}});
}

CompileError makeCodeSizeError(const LoweringContext& context) {
  Diagnostic error{
      .code = "too-much-code",
      .message = "the specification unrolls to more code than the compiler takes",
      .primary = SpanLabel{context.currentSpan, "the limit is reached here"},
      .help = {"each instance, each `for` value of a transition or property, each value of a comprehension and each "
               "entry of a queue takes code; make their ranges, or `--bound`, smaller"}};
  const UnrollFactor& factor = context.largestUnrollFactor;
  if (factor.span == 0) return CompileError(error);
  error.related.push_back(
      {factor.location,
       fmt::format("the greatest factor: {} {}", formatNumber(std::max(factor.span + 1, factor.span)), factor.noun)});
  std::map<Span, std::string> declarations;
  if (factor.expr != nullptr) addDeclarations(context.model, *factor.expr, declarations);
  for (const auto& [span, text] : declarations) error.related.push_back({span, text});
  return CompileError(error);
}

}  // namespace protoreach::lowering
