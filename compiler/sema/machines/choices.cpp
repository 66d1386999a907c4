#include "compiler/sema/machines/choices.h"

#include <algorithm>
#include <optional>
#include <span>

#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"

namespace protoreach::sema {
namespace {

struct Bounds {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

std::optional<Bounds> findBounds(Context& context, const Expr& expr);

std::optional<Bounds> findHull(Context& context, std::span<const Expr> exprs) {
  std::optional<Bounds> hull;
  for (const auto& expr : exprs) {
    const auto bounds = findBounds(context, expr);
    if (!bounds) return std::nullopt;
    hull = hull ? Bounds{std::min(hull->low, bounds->low), std::max(hull->high, bounds->high)} : *bounds;
  }
  return hull;
}

std::optional<Bounds> findSumBounds(Context& context, const Expr& expr) {
  const auto left = findBounds(context, expr.operands[0]);
  const auto right = findBounds(context, expr.operands[1]);
  if (!left || !right) return std::nullopt;
  Bounds result;
  const bool overflows = expr.kind == ExprKind::Add ? __builtin_add_overflow(left->low, right->low, &result.low) ||
                                                          __builtin_add_overflow(left->high, right->high, &result.high)
                                                    : __builtin_sub_overflow(left->low, right->high, &result.low) ||
                                                          __builtin_sub_overflow(left->high, right->low, &result.high);
  return overflows ? std::nullopt : std::optional(result);
}

std::optional<Bounds> findSizeBounds(Context& context, const Expr& container) {
  if (container.type->kind == TypeKind::Seq) return Bounds{0, container.type->capacity};
  const auto members = findBounds(context, container);
  std::int64_t count = 0;
  if (!members || __builtin_sub_overflow(members->high, members->low, &count) ||
      __builtin_add_overflow(count, 1, &count))
    return std::nullopt;
  return Bounds{0, std::max<std::int64_t>(count, 0)};
}

/// Returns bounds for the number `expr`, or for the members of the set or range `expr`.
std::optional<Bounds> findBounds(Context& context, const Expr& expr) {
  const auto type = stripOptional(expr.type);
  const bool isSet = type->kind == TypeKind::Set;
  const Type& scalar = isSet ? *type->element : *type;
  if (scalar.isScalar()) return Bounds{scalar.low, scalar.high};
  const std::span operands(expr.operands);
  if (const auto value = expr.kind != ExprKind::Range && isConstant(expr) ? tryEvaluate(context, expr) : std::nullopt) {
    if (!isSet) return Bounds{value->number, value->number};
    return value->items.empty() ? Bounds{} : Bounds{value->items.front().number, value->items.back().number};
  }
  switch (expr.kind) {
    case ExprKind::Add:
    case ExprKind::Subtract: return findSumBounds(context, expr);
    case ExprKind::Modulo: {
      const auto divisor = findBounds(context, operands[1]);
      return divisor && divisor->low >= 0 && divisor->high > 0 ? std::optional(Bounds{0, divisor->high - 1})
                                                               : std::nullopt;
    }
    case ExprKind::Size: return findSizeBounds(context, operands[0]);
    case ExprKind::Let: return findBounds(context, operands[1]);
    case ExprKind::Least:
    case ExprKind::Greatest:
    case ExprKind::Unwrap:
    case ExprKind::Difference:
    case ExprKind::Intersection:
    case ExprKind::SetComprehension: return findBounds(context, operands[0]);
    case ExprKind::SetImage: return findBounds(context, operands[2]);
    case ExprKind::If: return findHull(context, operands.subspan(1));
    case ExprKind::Min:
    case ExprKind::Max:
    case ExprKind::Range:
    case ExprKind::Union:
    case ExprKind::SetLiteral: return findHull(context, operands);
    default: return std::nullopt;
  }
}

}  // namespace

Expr checkChoice(const Scope& scope, const Node& node, const std::string& targetName, model::Block& block) {
  auto& context = scope.context;
  const Span span = node.span;
  if (!checkArgumentCount(context, node, nullptr, 1)) return makeErrorExpr(span);
  auto domain = checkDomain(scope, node.findChild(Kind::Arguments).getNamedChild(0));
  if (isError(domain)) return domain;
  if (scope.machine->choiceBinders == nullptr) {
    reportMisplacedChoice(context, span);
    return makeErrorExpr(span);
  }
  const auto bounds = findBounds(context, domain);
  if (!bounds) {
    context.diagnostics.report(Code::InvalidType, domain.span, "the types do not bound the members of this domain")
        .addHelp("select from a type, as in `choose({x in 0..7: x <= n * 2})`");
    return makeErrorExpr(span);
  }
  const auto element = domain.type->element;
  const auto type = element->isScalar() ? element : makeRangeType(bounds->low, bounds->high);
  const Id choice = addHiddenLocal(context, targetName, type, span);
  scope.machine->choiceBinders->push_back({choice, makeTypeDomain(context, type, domain.span)});

  if (domain.kind == ExprKind::Range) {
    const Id member = addHiddenLocal(context, "_", type, span);
    auto isMember =
        makeBinaryExpr(ExprKind::In, getBoolType(), makeLocalExpr(context, member, span), std::move(domain));
    domain = makeExpr(ExprKind::SetComprehension, context.types.makeSet(type), span,
                      makeOperands(makeTypeDomain(context, type, span), std::move(isMember)), member);
  }
  const Id candidates = addHiddenLocal(context, "_", domain.type, span);
  const auto set = makeLocalExpr(context, candidates, span);
  block.push_back({span, model::Let{candidates, std::move(domain)}});
  // `Least` fails for an empty set. Its value is not used, so no order of a symmetric type is observable.
  block.push_back(
      {span, model::Let{addHiddenLocal(context, "_", type, span), makeExpr(ExprKind::Least, type, span, {set})}});
  const auto chosen = makeLocalExpr(context, choice, span);
  block.push_back({span, model::Assume{makeBinaryExpr(ExprKind::In, getBoolType(), chosen, set)}});
  return decodeOrdinal(context, chosen);
}

void reportMisplacedChoice(Context& context, Span span) {
  context.diagnostics.report(Code::MisplacedConstruct, span, "`choose` is not allowed here")
      .addHelp(
          "it is the whole right side of a `let` or `=` in the block of an entity's transition, outside loops and "
          "actions; elsewhere, pass in a value from `for x in D:`");
}

}  // namespace protoreach::sema
