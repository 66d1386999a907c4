#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"

namespace protoreach::sema {
namespace {

Expr makeSumExpr(model::Binder binder, Expr term, Span span) {
  return makeExpr(ExprKind::Sum, getIntType(), span, makeOperands(std::move(binder.domain), std::move(term)),
                  binder.local);
}

/// Returns the sum of the elements of `collection`, a local.
Expr sumElements(Context& context, const Expr& collection, Span span) {
  const Type& type = *collection.type;
  auto domain = collection;
  if (type.kind == TypeKind::Array) domain = makeTypeDomain(context, type.index, span);
  if (type.kind == TypeKind::Seq) {
    auto last = makeBinaryExpr(ExprKind::Subtract, getIntType(),
                               makeExpr(ExprKind::Size, getIntType(), span, {collection}), makeNumberExpr(1, span));
    domain =
        makeBinaryExpr(ExprKind::Range, context.types.makeSet(getIntType()), makeNumberExpr(0, span), std::move(last));
  }
  const Id local = addHiddenLocal(context, "_", domain.type->element, span);
  auto term = makeLocalExpr(context, local, span);
  if (type.kind != TypeKind::Set) term = makeBinaryExpr(ExprKind::Index, type.element, collection, std::move(term));
  return makeSumExpr({local, std::move(domain)}, unwrapOptional(std::move(term)), span);
}

}  // namespace

Expr checkSum(const Scope& scope, const Node& call) {
  auto& context = scope.context;
  if (!checkArgumentCount(context, call, nullptr, 1))
    return checkOperandsAfterError(scope, call.findChild(Kind::Arguments));
  const auto& argument = call.findChild(Kind::Arguments).getNamedChild(0);
  if (argument.kind == Kind::ListLiteral && argument.findChild(Kind::Binder)) {
    // No array is built, so the domain need not be a type.
    auto inner = scope.makeChild(argument.span);
    auto binders = checkBinders(inner, argument);
    auto term = checkExprAgainstType(inner, argument.getNamedChild(1), getIntType());
    return makeSumExpr(std::move(binders.front()), std::move(term), call.span);
  }
  if (argument.kind == Kind::SetLiteral && argument.findChild(Kind::Binders)) {
    context.diagnostics.report(Code::TypeMismatch, argument.span, "this set would count equal terms only once")
        .addHelp("write `sum([x in D: term])`");
    return makeErrorExpr(call.span);
  }
  auto collection = unwrapOptional(checkExpr(scope, argument));
  const auto element = collection.type->element;
  if (!element || (!isNumeric(stripOptional(element)) && element->kind != TypeKind::Nothing))
    return reportMismatch(context, collection, "an array, a sequence or a set of numbers");
  return bindOnce(context, std::move(collection),
                  [&](const Expr& local) { return sumElements(context, local, call.span); });
}

Expr checkSetExtremum(const Scope& scope, const Node& call, ExprKind kind) {
  auto& context = scope.context;
  auto set = unwrapOptional(checkExpr(scope, call.findChild(Kind::Arguments).getNamedChild(0)));
  if (isError(set)) return set;
  if (set.type->kind != TypeKind::Set) {
    context.diagnostics
        .report(Code::ArgumentCount, call.span, "`{}` takes a set, or two values", call.getNamedChild(0).text)
        .addHelp("the elements of an array are the set `{a[i] for i in Index}`");
    return makeErrorExpr(call.span);
  }
  auto member = decodeOrdinal(context, makeNumberExpr(0, set.span, set.type->element));
  auto other = member;
  const auto type = unifyOrdered(context, member, other);
  return makeExpr(kind, type->kind == TypeKind::Nothing ? getIntType() : type, call.span, makeOperands(std::move(set)));
}

Expr checkSetImage(const Scope& outer, const Node& node) {
  auto& context = outer.context;
  auto scope = outer.makeChild(node.span);
  auto binders = checkBinders(scope, node.findChild(Kind::Binders));
  const auto& guard = node.findChild(Kind::Guard);
  auto condition = guard ? checkCondition(scope, guard.getNamedChild(0)) : makeNumberExpr(1, node.span, getBoolType());
  auto result = convertToSetMember(context, unwrapOptional(checkExpr(scope, node.getNamedChild(0))));
  if (binders.empty() || binders.size() > limits::maxDepth) return makeErrorExpr(node.span);
  const auto type = context.types.makeSet(result.type);
  for (auto& binder : binders | std::views::reverse) {
    result =
        makeExpr(ExprKind::SetImage, type, node.span,
                 makeOperands(std::move(binder.domain),
                              std::exchange(condition, makeNumberExpr(1, node.span, getBoolType())), std::move(result)),
                 binder.local);
  }
  return result;
}

}  // namespace protoreach::sema
