#include "compiler/sema/expressions/patterns.h"

#include <algorithm>

#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/qualified_names.h"
#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"
#include "compiler/sema/types/tagged_unions.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

/// Returns the record or the enum member that `name` denotes, or null.
Declaration* findConstructor(const Scope& scope, const Node& name) {
  const auto joined = joinQualifiedName(name);
  auto* found = joined ? scope.lookupName(joined->text) : nullptr;
  const bool isConstructor = found != nullptr && (found->kind == SymbolKind::EnumMember ||
                                                  found->kind == SymbolKind::Record || found->kind == SymbolKind::Type);
  return isConstructor ? found : nullptr;
}

/// Returns the constructor `name` if it builds values of the type of `subject`. Otherwise reports an error.
const Declaration* resolveConstructor(const Scope& scope, const Node& name, const Expr& subject) {
  auto& context = scope.context;
  auto* constructor = scope.resolveName(joinQualifiedName(name).value(), "variant");
  if (constructor == nullptr || isError(subject)) return nullptr;
  const bool isVariant = constructor->kind == SymbolKind::EnumMember;
  if (!resolveDeclaration(scope, isVariant ? context.declarations[constructor->owner.value()] : *constructor,
                          name.span) ||
      isError(constructor->type))
    return nullptr;
  const auto type = stripOptional(subject.type);
  if (constructor->type == type && type->kind == TypeKind::Record && isVariant == isTaggedUnion(*type))
    return constructor;
  reportMismatch(context, makeLiteral(constructor->type, name.span, {}),
                 "a pattern for `" + model::format(*type) + "`");
  return nullptr;
}

Expr makeIsPresent(const Expr& optional) {
  return makeBinaryExpr(ExprKind::NotEqual, getBoolType(), optional, makeNoneExpr(optional.type, optional.span));
}

}  // namespace

bool PatternChecker::isNewName(const Node& node) const {
  return bindsNames_ && node.kind == Kind::Name && scope_.lookupName(node.text) == nullptr;
}

bool PatternChecker::isOpenPattern(const Node& node) const {
  if (isWildcard(node) || isNewName(node)) return true;
  if (node.kind == Kind::NamedArgument) return isOpenPattern(node.getNamedChild(1));
  return node.kind == Kind::Call && findConstructor(scope_, node.getNamedChild(0)) != nullptr &&
         std::ranges::any_of(node.findChild(Kind::Arguments).getNamedChildren(),
                             [this](const Node& argument) { return isOpenPattern(argument); });
}

bool PatternChecker::readsHiddenLocal(const Expr& expr) const {
  return (expr.kind == ExprKind::Local && hiddenLocals_.contains(expr.id)) ||
         std::ranges::any_of(expr.operands, [this](const Expr& operand) { return readsHiddenLocal(operand); });
}

Expr PatternChecker::addSubject(const TypeRef& type, Span span) {
  const Id local = addHiddenLocal(scope_.context, "_", type, span);
  hiddenLocals_.insert(local);
  return {.kind = ExprKind::Local, .type = type, .span = span, .id = local};
}

void PatternChecker::addCondition(Expr condition, Span span) {
  condition.span = span;
  condition_ = makeConjunction(std::move(condition_), std::move(condition));
}

void PatternChecker::rejectVariablePattern(const Node& pattern) const {
  const auto* found = pattern.kind == Kind::Name ? scope_.lookupName(pattern.text) : nullptr;
  if (!bindsNames_ || found == nullptr || found->kind != SymbolKind::Variable) return;
  scope_.context.diagnostics
      .report(Code::VariablePattern, pattern.span, "the variable `{}` cannot be a pattern", pattern.text)
      .setLabel("this could mean \"store\" or \"compare\"")
      .addHelp(fmt::format("bind a new name, say `v`; then compare with `when v == {0}`, or store with `{0} = v`",
                           pattern.text));
}

model::Pattern PatternChecker::checkFieldPattern(const Node& node, const Parameter& field) {
  rejectVariablePattern(node);
  return checkPattern(node, field);
}

model::Pattern PatternChecker::checkPattern(const Node& node, const Parameter& field) {
  if (isWildcard(node)) return {};
  if (isNewName(node)) {
    boundNames_.push_back(&scope_.bindLocal(SymbolKind::Local, node, node, field.type));
    return {.boundLocal = boundNames_.back()->id};
  }
  if (!isOpenPattern(node)) return makeComparison(checkComparedValue(scope_, node, field), field.type);
  const auto subject = addSubject(field.type, node.span);
  matchPattern(node, decodeOrdinal(scope_.context, subject), field.span);
  return {.boundLocal = subject.id};
}

model::Pattern PatternChecker::makeComparison(Expr expected, const TypeRef& type) {
  if (!readsHiddenLocal(expected)) return {.expected = std::move(expected)};
  // A component of a variant can be read only after the condition has tested the tag.
  const Span span = expected.span;
  const auto subject = addSubject(type, span);
  addCondition(makeBinaryExpr(ExprKind::Equal, getBoolType(), subject, std::move(expected)), span);
  return {.boundLocal = subject.id};
}

model::Pattern PatternChecker::checkIndexPatterns(const Node& from, const TypeRef& index) {
  if (!from.getNamedChild(2)) return checkPattern(from.getNamedChild(1), {.type = index});
  auto patterns = from.getNamedChildren() | std::views::drop(1);
  if (std::ranges::none_of(patterns, [this](const Node& pattern) { return isOpenPattern(pattern); }))
    return makeComparison(checkIndexes(scope_, from, index), index);
  const auto subject = addSubject(checkIndexCount(scope_.context, from, index) ? index : getErrorType(), from.span);
  const auto record = decodeOrdinal(scope_.context, subject);
  Id field = 0;
  for (const auto& pattern : patterns) matchPattern(pattern, makeFieldExpr(record, field++));
  return {.boundLocal = subject.id};
}

void PatternChecker::matchPattern(const Node& node, const Expr& subject, Span declared) {
  if (isWildcard(node)) return;
  if (isNewName(node)) {
    auto& name = scope_.bindLocal(SymbolKind::Local, node, node, subject.type);
    name.expansion = subject;
    boundNames_.push_back(&name);
  } else if (node.kind == Kind::Call && isOpenPattern(node)) {
    destructure(node, subject);
  } else {
    auto expected = checkComparedValue(scope_, node, {subject.type, declared});
    addCondition(makeBinaryExpr(ExprKind::Equal, getBoolType(), subject, std::move(expected)), node.span);
  }
}

void PatternChecker::destructure(const Node& call, Expr subject) {
  auto& context = scope_.context;
  const auto* constructor = resolveConstructor(scope_, call.getNamedChild(0), subject);
  const bool isVariant = constructor != nullptr && constructor->kind == SymbolKind::EnumMember;
  if (isVariant && !checkArgumentCount(context, call, constructor, constructor->fields.size())) constructor = nullptr;
  if (constructor == nullptr) subject = makeErrorExpr(call.span);
  if (subject.type->kind == TypeKind::Optional) addCondition(makeIsPresent(subject), call.span);
  subject = unwrapOptional(std::move(subject));
  if (constructor != nullptr && isVariant) {
    addCondition(makeVariantTest(subject, constructor->id), call.span);
    subject = makePayloadExpr(subject, constructor->id);
  }
  Id position = 0;
  for (const auto& argument : call.findChild(Kind::Arguments).getNamedChildren()) {
    auto field = makeErrorExpr(argument.span);
    if (isVariant) {
      field = makeFieldExpr(subject, position++);
    } else if (constructor != nullptr) {
      const auto* named = checkFieldName(context, *context.records.at(subject.type.get()), argument);
      if (named != nullptr) field = makeFieldExpr(subject, named->id);
    }
    const bool hasFieldName = !isVariant && argument.kind == Kind::NamedArgument;
    const auto& pattern = hasFieldName ? argument.getNamedChild(1) : argument;
    field.span = pattern.span;
    rejectVariablePattern(pattern);
    matchPattern(pattern, field);
  }
}

Expr checkVariantTest(const Scope& scope, Expr subject, const Node& pattern, Span span) {
  const auto& name = pattern.kind == Kind::Call ? pattern.getNamedChild(0) : pattern;
  if (!joinQualifiedName(name) || findConstructor(scope, name) == nullptr) {
    const auto value = checkExpr(scope, pattern);
    return reportMismatch(scope.context, value, "a variant after `is`");
  }
  auto result = bindOnce(scope.context, std::move(subject), [&](const Expr& value) {
    if (pattern.kind == Kind::Call) {
      auto inner = scope.makeChild(pattern.span);
      PatternChecker checker(inner, false);
      checker.matchPattern(pattern, value);
      return checker.takeCondition().value_or(makeErrorExpr(span));
    }
    const auto* variant = resolveConstructor(scope, name, value);
    if (variant == nullptr) return makeErrorExpr(span);
    const bool isOptional = value.type->kind == TypeKind::Optional;
    return makeConjunction(isOptional ? std::optional(makeIsPresent(value)) : std::nullopt,
                           makeVariantTest(unwrapOptional(value), variant->id));
  });
  result.span = span;
  return result;
}

Expr checkQueuedPattern(const Scope& scope, const Node& pattern, Span span) {
  auto& context = scope.context;
  const auto name = joinQualifiedName(pattern.getNamedChild(0)).value();
  const auto* message = scope.resolveName(&Namespaces::messages, name, "message");
  if (message == nullptr || !checkArgumentCount(context, pattern, message, message->fields.size()))
    return makeErrorExpr(span);
  const auto fields = getParameters(*message);
  auto inner = scope.makeChild(pattern.span);
  PatternChecker checker(inner, false);
  std::vector<Expr> operands;
  for (const auto& argument : pattern.findChild(Kind::Arguments).getNamedChildren()) {
    const auto& field = fields[operands.size()];
    operands.push_back(makeLocalExpr(context, addHiddenLocal(context, "_", field.type, argument.span), argument.span));
    checker.matchPattern(argument, operands.back(), field.span);
  }
  auto condition = checker.takeCondition();
  if (!condition) return makeExpr(ExprKind::QueuedMessage, getIntType(), span, {}, message->id);
  operands.push_back(std::move(*condition));
  return makeExpr(ExprKind::QueuedMessage, getIntType(), span, std::move(operands), message->id);
}

}  // namespace protoreach::sema
