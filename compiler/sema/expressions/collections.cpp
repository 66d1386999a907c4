#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"
#include "compiler/sema/types/type_syntax.h"

namespace protoreach::sema {
namespace {

/// Checks the elements of the literal `node` into `elements`, converts them to a common type, and returns that type.
TypeRef checkElements(const Scope& scope, const Node& node, std::vector<Expr>& elements) {
  auto& context = scope.context;
  auto type = getNothingType();
  for (const auto& child : node.getNamedChildren()) {
    auto element = checkExpr(scope, child);
    if (node.kind == Kind::SetLiteral) element = unwrapOptional(std::move(element));
    const auto commonType = context.types.findCommonType(type, element.type);
    type = commonType ? commonType : reportMismatch(context, element, type, elements.front().span).type;
    elements.push_back(std::move(element));
  }
  for (auto& element : elements) element = convertToType(context, std::move(element), type);
  return type;
}

Expr checkRangeDomain(const Scope& scope, const Node& node) {
  auto low = checkExpr(scope, node.getNamedChild(0));
  auto high = checkExpr(scope, node.getNamedChild(1));
  const auto element = unifyOrdered(scope.context, low, high);
  return makeExpr(ExprKind::Range, scope.context.types.makeSet(element), node.span,
                  makeOperands(std::move(low), std::move(high)));
}

Expr checkArrayComprehension(const Scope& outer, const Node& node) {
  const auto& binder = node.getNamedChild(0);
  auto scope = outer.makeChild(node.span);
  const auto index = checkScalarType(outer, binder.getNamedChild(1));
  const auto local = scope.bindLocal(SymbolKind::Local, binder.getNamedChild(0), binder, index).id;
  auto element = checkExpr(scope, node.getNamedChild(1));
  const auto type = scope.context.checkTypeLimits(scope.context.types.makeArray(index, element.type), node.span);
  return makeExpr(ExprKind::ArrayComprehension, type, node.span, makeOperands(std::move(element)), local);
}

}  // namespace

Expr checkTypeAsSet(const Scope& scope, const Node& node) {
  auto& context = scope.context;
  const auto element = checkScalarType(scope, node);
  const auto type = context.checkTypeLimits(context.types.makeSet(element, countValuesSaturating(*element)), node.span);
  if (isError(type) || !chargeSteps(context, element->count(), node.span)) return makeErrorExpr(node.span);
  Value allValues;
  for (std::uint64_t i = 0; i < element->count(); ++i)
    allValues.items.push_back({.number = element->low + static_cast<std::int64_t>(i)});
  return makeLiteral(type, node.span, std::move(allValues));
}

Expr checkSetLiteral(const Scope& scope, const Node& node) {
  if (node.findChild(Kind::Binders)) return checkSetImage(scope, node);
  if (node.getNamedChild(0).kind == Kind::Binder) {
    auto inner = scope.makeChild(node.span);
    auto binder = std::move(checkBinders(inner, node).front());
    const auto type = binder.domain.type;
    return makeExpr(ExprKind::SetComprehension, type, node.span,
                    makeOperands(std::move(binder.domain), checkCondition(inner, node.getNamedChild(1))), binder.local);
  }
  std::vector<Expr> members;
  auto element = checkElements(scope, node, members);
  if (element->element || element->kind == TypeKind::Record) {
    element = getOrdinalType(scope.context, element, members.front().span);
    for (auto& member : members) member = convertToType(scope.context, std::move(member), element);
  }
  return makeExpr(ExprKind::SetLiteral, scope.context.types.makeSet(element), node.span, std::move(members));
}

Expr checkListLiteral(const Scope& scope, const Node& node) {
  if (node.getNamedChild(0).kind == Kind::Binder) return checkArrayComprehension(scope, node);
  std::vector<Expr> elements;
  const auto element = checkElements(scope, node, elements);
  const auto type =
      scope.context.checkTypeLimits(scope.context.types.makeList(element, std::ssize(elements)), node.span);
  return makeExpr(ExprKind::SeqLiteral, type, node.span, std::move(elements));
}

Expr checkQuantifier(const Scope& scope, const Node& node) {
  auto inner = scope.makeChild(node.span);
  auto binders = checkBinders(inner, node);
  const auto& body = node.getLastNamedChild();
  if (body.kind == Kind::Binder || binders.size() > limits::maxDepth) return makeErrorExpr(node.span);
  auto result = checkCondition(inner, body);
  for (auto& binder : binders | std::views::reverse) {
    result = makeExpr(node.getKeyword() == "forall" ? ExprKind::Forall : ExprKind::Exists, getBoolType(), node.span,
                      makeOperands(std::move(binder.domain), std::move(result)), binder.local);
  }
  return result;
}

Expr convertToSetMember(Context& context, Expr member) {
  if (!member.type->element && member.type->kind != TypeKind::Record) return member;
  const auto ordinalType = getOrdinalType(context, member.type, member.span);
  return convertToType(context, std::move(member), ordinalType);
}

Expr checkDomain(const Scope& scope, const Node& node) {
  if (node.kind == Kind::Parenthesized) return checkDomain(scope, node.getNamedChild(0));
  if (node.kind == Kind::Range) return checkRangeDomain(scope, node);
  if (isTypeReference(scope, node)) return makeTypeDomain(scope.context, checkScalarType(scope, node), node.span);
  auto set = unwrapOptional(checkExpr(scope, node));
  if (set.type->kind == TypeKind::Set) return set;
  if (set.type->kind != TypeKind::Seq) return reportMismatch(scope.context, set, "a type, a range or a set");
  scope.context.diagnostics.report(Code::TypeMismatch, node.span, "a sequence is not a domain")
      .addHelp("iterate over its indexes, as in `i in 0..size(s) - 1`");
  return makeErrorExpr(node.span);
}

std::vector<model::Binder> checkBinders(Scope& scope, const Node& list) {
  std::vector<model::Binder> binders;
  for (const auto& node : list.getChildren(Kind::Binder)) {
    // After a syntax error, the domain may be absent.
    const bool hasDomain = node.findToken("in") && node.children.back().kind != Kind::Token;
    const auto domain = hasDomain ? checkDomain(scope, node.children.back()) : makeErrorExpr(node.span);
    const auto type = isError(domain) ? getErrorType() : domain.type->element;
    for (const auto& name : node.children) {
      if (name.kind == Kind::Token && name.text == "in") break;
      if (name.kind == Kind::Name && binders.size() <= limits::maxDepth)
        binders.push_back({.local = scope.bindLocal(SymbolKind::Local, name, node, type).id, .domain = domain});
    }
  }
  if (binders.size() > limits::maxDepth) {
    scope.context.diagnostics.report(Code::Limit, list.span, "these binders nest more than {} levels deep",
                                     limits::maxDepth);
  }
  return binders;
}

}  // namespace protoreach::sema
