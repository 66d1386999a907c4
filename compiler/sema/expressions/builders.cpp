#include "compiler/sema/expressions/builders.h"

#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {

Expr makeNumberExpr(std::int64_t number, Span span, const TypeRef& type) {
  return makeLiteral(type, span, {.number = number});
}

Expr makeNoneExpr(const TypeRef& optional, Span span) { return makeLiteral(optional, span, {.none = true}); }

Expr makeLocalExpr(const Context& context, Id local, Span span) {
  return makeExpr(ExprKind::Local, context.model.locals[local].type, span, {}, local);
}

Expr makeBinaryExpr(ExprKind kind, const TypeRef& type, Expr left, Expr right) {
  const Span span = left.span;
  return makeExpr(kind, type, span, makeOperands(std::move(left), std::move(right)));
}

Expr makeIfExpr(Expr condition, Expr thenValue, Expr elseValue) {
  const auto type = thenValue.type;
  const Span span = thenValue.span;
  return makeExpr(ExprKind::If, type, span,
                  makeOperands(std::move(condition), std::move(thenValue), std::move(elseValue)));
}

Expr makeFieldExpr(Expr record, Id field) {
  if (isError(record)) return record;
  const auto type = record.type->fields[field].type;
  const Span span = record.span;
  return makeExpr(ExprKind::Field, type, span, makeOperands(std::move(record)), field);
}

Expr makeLetExpr(Id local, Expr value, Expr body) {
  const auto type = body.type;
  const Span span = body.span;
  return makeExpr(ExprKind::Let, type, span, makeOperands(std::move(value), std::move(body)), local);
}

Expr makeTypeDomain(Context& context, const TypeRef& type, Span span) {
  return makeBinaryExpr(ExprKind::Range, context.types.makeSet(type), makeNumberExpr(type->low, span, type),
                        makeNumberExpr(type->high, span, type));
}

Expr makeConjunction(std::optional<Expr> left, Expr right) {
  return left ? makeBinaryExpr(ExprKind::And, getBoolType(), std::move(*left), std::move(right)) : std::move(right);
}

Expr makeRangeCheck(Context& context, Expr value, const TypeRef& type, const std::string& targetName) {
  if (isError(type)) return makeErrorExpr(value.span);
  const bool isAlwaysInRange = type->kind != TypeKind::Range && !type->element;
  if (isAlwaysInRange) return value;
  // A record literal checks each of its fields.
  const auto wrapper = context.types.makeRecord({.kind = TypeKind::Record, .fields = {{targetName, type}}});
  const Span span = value.span;
  return makeFieldExpr(makeExpr(ExprKind::RecordLiteral, wrapper, span, makeOperands(std::move(value))), 0);
}

Id addHiddenLocal(Context& context, const std::string& name, const TypeRef& type, Span span) {
  context.model.locals.push_back({.name = name, .span = span, .type = type});
  return static_cast<Id>(context.model.locals.size() - 1);
}

Expr bindOnce(Context& context, Expr value, const std::function<Expr(const Expr&)>& buildBody) {
  if (isError(value)) return value;
  const Id local = addHiddenLocal(context, "_", value.type, value.span);
  auto body = buildBody(makeLocalExpr(context, local, value.span));
  return makeLetExpr(local, std::move(value), std::move(body));
}

}  // namespace protoreach::sema
