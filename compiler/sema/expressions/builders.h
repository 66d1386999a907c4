#pragma once

#include <functional>
#include <optional>
#include <string>

#include "compiler/sema/context.h"

/// Construction of typed expressions that have no counterpart in the source, for forms that are translated to others.
namespace protoreach::sema {

[[nodiscard]] Expr makeNumberExpr(std::int64_t number, Span span, const TypeRef& type = getIntType());
[[nodiscard]] Expr makeNoneExpr(const TypeRef& optional, Span span);
[[nodiscard]] Expr makeLocalExpr(const Context& context, Id local, Span span);
/// The result has the span of `left`.
[[nodiscard]] Expr makeBinaryExpr(ExprKind kind, const TypeRef& type, Expr left, Expr right);
/// The result has the type and the span of `thenValue`.
[[nodiscard]] Expr makeIfExpr(Expr condition, Expr thenValue, Expr elseValue);
[[nodiscard]] Expr makeFieldExpr(Expr record, Id field);
[[nodiscard]] Expr makeLetExpr(Id local, Expr value, Expr body);
/// Returns the domain of all values of the scalar `type`.
[[nodiscard]] Expr makeTypeDomain(Context& context, const TypeRef& type, Span span);
/// Returns `left and right`, or `right` if there is no `left`.
[[nodiscard]] Expr makeConjunction(std::optional<Expr> left, Expr right);

/// Returns `value` as a value of `type`; evaluating it fails if it lies outside. The error message names `targetName`.
[[nodiscard]] Expr makeRangeCheck(Context& context, Expr value, const TypeRef& type, const std::string& targetName);

/// Adds a local that no scope declares to the model.
[[nodiscard]] Id addHiddenLocal(Context& context, const std::string& name, const TypeRef& type, Span span);

/// Returns `buildBody(local)` under a `Let` that binds a hidden local to `value`, so that `value` is evaluated once.
[[nodiscard]] Expr bindOnce(Context& context, Expr value, const std::function<Expr(const Expr&)>& buildBody);

}  // namespace protoreach::sema
