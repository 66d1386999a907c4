#include "compiler/sema/expressions/expressions.h"

#include <algorithm>
#include <charconv>

#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/qualified_names.h"
#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constant_evaluator.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/patterns.h"
#include "compiler/sema/properties/formulas.h"
#include "compiler/sema/properties/step_invariants.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/ordinals.h"
#include "compiler/sema/types/tagged_unions.h"
#include "compiler/sema/types/type_syntax.h"

namespace protoreach::sema {
namespace {

Expr checkInteger(Context& context, const Node& node) {
  Value value;
  if (std::from_chars(node.text.data(), node.text.data() + node.text.size(), value.number).ec == std::errc()) {
    return makeLiteral(getIntType(), node.span, value);
  }
  context.diagnostics.report(Code::Limit, node.span, "this number does not fit in 64 bits");
  return makeErrorExpr(node.span);
}

Expr checkSelf(const Scope& scope, Span span) {
  if (scope.machine == nullptr || scope.accessLevel == AccessLevel::Constants)
    return reportNotVisible(scope, span, "`self`");
  const auto& machine = scope.machine->getMachine();
  if (machine.index) return decodeOrdinal(scope.context, makeExpr(ExprKind::Self, machine.index, span, {}));
  scope.context.diagnostics
      .report(Code::WrongKind, span, "`self` has no value, because `{}` is not a family", machine.name)
      .addRelated(machine.span, "declared without an index");
  return makeErrorExpr(span);
}

Expr checkWord(const Scope& scope, const Node& node) {
  if (node.text == "self") return checkSelf(scope, node.span);
  if (node.text == "none")
    return makeLiteral(scope.context.types.makeOptional(getNothingType()), node.span, {.none = true});
  return makeLiteral(getBoolType(), node.span, {.number = node.text == "true" ? 1 : 0});
}

Expr makeVariableExpr(const Declaration& variable, Id machine, Span span, std::vector<Expr> instance) {
  auto expr = makeExpr(ExprKind::Variable, variable.type, span, std::move(instance), variable.id);
  expr.machine = machine;
  return expr;
}

Expr checkName(const Scope& scope, const Node& name) {
  auto& context = scope.context;
  auto* found = scope.resolveName(name, "name");
  if (found == nullptr) return makeErrorExpr(name.span);
  switch (found->kind) {
    case SymbolKind::Constant: {
      if (!resolveDeclaration(scope, *found, name.span)) return makeErrorExpr(name.span);
      const auto& value = context.model.constants[found->id].value;
      if (!chargeSteps(context, countValueNodes(value) - 1, name.span)) return makeErrorExpr(name.span);
      return makeLiteral(found->type, name.span, value);
    }
    case SymbolKind::EnumMember: return checkEnumMember(scope, name, *found);
    case SymbolKind::Parameter:
    case SymbolKind::Local: {
      auto value = found->expansion.value_or(makeExpr(ExprKind::Local, found->type, name.span, {}, found->id));
      value.span = name.span;
      return value;
    }
    case SymbolKind::Variable:
      if (scope.accessLevel != AccessLevel::OwnMachine)
        return reportNotVisible(scope, name.span, "the variable `" + name.text + "`");
      return makeVariableExpr(*found, scope.machine->declaration.id, name.span, {});
    default: context.reportWrongKind(*found, name.span, "a value"); return makeErrorExpr(name.span);
  }
}

/// Returns the name in `M` or `M[i]`, or a `Missing` node if `node` has neither form.
Node getMachineName(const Scope& scope, const Node& node) {
  const auto& name = node.kind == Kind::Index ? node.getNamedChild(0) : node;
  return name.kind == Kind::Name ? name : findQualifiedName(scope, name).value_or(Node());
}

Expr checkMachineVariable(const Scope& scope, const Node& node) {
  auto [machine, index] = checkInstance(scope, node.getNamedChild(0));
  if (machine == nullptr) return makeErrorExpr(node.span);
  const auto& name = node.getNamedChild(1);
  const auto& members = machine->scope.names;
  const auto found = members.find(name.text);
  if (found == members.end() || found->second->kind != SymbolKind::Variable) {
    scope.context.reportUnknown(name, "variable", machine->declaration.name, nullptr, &members);
    return makeErrorExpr(node.span);
  }
  scope.context.addReference(*found->second, name.span);
  return makeVariableExpr(*found->second, machine->declaration.id, node.span, std::move(index));
}

Expr checkMember(const Scope& scope, const Node& node) {
  if (isMachineReference(scope, node.getNamedChild(0))) return checkMachineVariable(scope, node);
  auto& context = scope.context;
  const auto& name = node.getNamedChild(1);
  const auto& index = scope.machine != nullptr ? scope.machine->getMachine().index : getBoolType();
  if (node.getNamedChild(0).text == "self" && scope.machine != nullptr && (!index || !isOrdinalType(index))) {
    context.diagnostics.report(Code::WrongKind, node.span, "`self` has no fields")
        .addHelp(fmt::format("a machine's own variable is just `{}`", name.text))
        .setFix(node.span, name.text);
    return makeErrorExpr(node.span);
  }
  auto record = unwrapOptional(checkExpr(scope, node.getNamedChild(0)));
  if (record.type->kind != TypeKind::Record) return reportMismatch(context, record, "a record");
  if (isTaggedUnion(*record.type)) return checkVariantField(context, std::move(record), name, node.span);
  const auto& fields = context.records.at(record.type.get())->fields;
  const auto found = fields.find(name.text);
  if (found == fields.end()) {
    context.reportUnknown(name, "field", record.type->name, nullptr, &fields);
    return makeErrorExpr(node.span);
  }
  context.addReference(*found->second, name.span);
  return makeExpr(ExprKind::Field, found->second->type, node.span, makeOperands(std::move(record)), found->second->id);
}

Expr checkIndex(const Scope& scope, const Node& node) {
  auto container = unwrapOptional(checkExpr(scope, node.getNamedChild(0)));
  const auto type = container.type;
  if (type->kind != TypeKind::Array && type->kind != TypeKind::Seq) {
    std::ignore = checkExpr(scope, node.getNamedChild(1));
    return reportMismatch(scope.context, container, "an array or a sequence");
  }
  auto index = checkIndexes(scope, node, type->index ? type->index : getIntType());
  return makeExpr(ExprKind::Index, type->element, node.span, makeOperands(std::move(container), std::move(index)));
}

Expr checkLetExpr(const Scope& outer, const Node& node) {
  auto value = checkExpr(outer, node.findChild(Kind::Initializer).getNamedChild(0));
  auto scope = outer.makeChild(node.span);
  auto& name = scope.bindLocal(SymbolKind::Local, node.getNamedChild(0), node, value.type);
  name.extent.end = std::max(name.span.end, node.findChild(Kind::Initializer).span.end);
  auto result = makeLetExpr(name.id, std::move(value), checkExpr(scope, node.getNamedChild(2)));
  result.span = node.span;
  return result;
}

Expr reportNotAValue(const Scope& scope, const Node& node) {
  auto& diagnostics = scope.context.diagnostics;
  if (node.kind == Kind::Range) {
    diagnostics.report(Code::TypeMismatch, node.span, "a range is a type or a domain, not a value")
        .addHelp("for the set of its values, write `{i in low..high: true}`");
  } else if (node.kind == Kind::NamedArgument) {
    diagnostics.report(Code::RecordFields, node.getNamedChild(0).span, "only a record literal names its fields")
        .setFix({node.span.file, node.span.begin, node.getLastNamedChild().span.begin}, "");
  }
  return makeErrorExpr(node.span);
}

}  // namespace

Expr checkExpr(const Scope& scope, const Node& node) {
  const RecursionGuard recursionGuard(scope.context, node.span);
  if (recursionGuard.isTooDeep()) return makeErrorExpr(node.span);
  if (isFormulaSyntax(node)) return reportFormulaAsValue(scope.context, node);
  if (isTypeReference(scope, node)) return checkTypeAsSet(scope, node);
  if (const auto name = findQualifiedName(scope, node)) return checkName(scope, *name);
  switch (node.kind) {
    case Kind::Integer: return checkInteger(scope.context, node);
    case Kind::BuiltInName: return checkWord(scope, node);
    case Kind::Name: return checkName(scope, node);
    case Kind::Parenthesized: return checkExpr(scope, node.getNamedChild(0));
    case Kind::Member: return checkMember(scope, node);
    case Kind::Index: return checkIndex(scope, node);
    case Kind::Call: return checkCall(scope, node);
    case Kind::Unary: return checkUnary(scope, node);
    case Kind::Binary: return checkBinary(scope, node);
    case Kind::Conditional: return checkConditional(scope, node);
    case Kind::LetExpr: return checkLetExpr(scope, node);
    case Kind::Primed: return checkPrimed(scope, node);
    case Kind::Quantifier: return checkQuantifier(scope, node);
    case Kind::SetLiteral: return checkSetLiteral(scope, node);
    case Kind::ListLiteral: return checkListLiteral(scope, node);
    default: return reportNotAValue(scope, node);
  }
}

Expr checkCondition(const Scope& scope, const Node& node) {
  return convertToType(scope.context, checkExpr(scope, node), getBoolType());
}

Expr checkExprAgainstType(const Scope& scope, const Node& node, const TypeRef& type, Span declared) {
  auto expr = convertToType(scope.context, checkExpr(scope, node), type, declared);
  // A named constant may be in range under another `-D` value, and the surrounding code may guard against this case.
  if (node.kind != Kind::Name) warnIfOutOfRange(scope.context, expr, type);
  return expr;
}

Expr checkOperandsAfterError(const Scope& scope, const Node& list) {
  for (const auto& child : list.getNamedChildren())
    std::ignore = checkExpr(scope, child.kind == Kind::NamedArgument ? child.getNamedChild(1) : child);
  return makeErrorExpr(list.span);
}

Expr checkIndexes(const Scope& scope, const Node& node, const TypeRef& index) {
  if (!node.getNamedChild(2)) return checkExprAgainstType(scope, node.getNamedChild(1), index);
  if (!checkIndexCount(scope.context, node, index)) return makeErrorExpr(node.span);
  std::vector<Expr> fields;
  for (const auto& child : node.getNamedChildren() | std::views::drop(1))
    fields.push_back(checkExprAgainstType(scope, child, index->index->fields[fields.size()].type));
  const auto span = syntax::joinSpans(fields.front().span, fields.back().span);
  return encodeOrdinal(scope.context, makeExpr(ExprKind::RecordLiteral, index->index, span, std::move(fields)), index);
}

bool checkIndexCount(Context& context, const Node& node, const TypeRef& index) {
  if (isError(index)) return false;
  const bool isRecord = isOrdinalType(index) && index->index->kind == TypeKind::Record && !isTaggedUnion(*index->index);
  const auto expectedCount = isRecord ? std::ssize(index->index->fields) : 1;
  const auto actualCount = std::ranges::distance(node.getNamedChildren()) - 1;
  if (actualCount == expectedCount) return true;
  context.diagnostics.report(Code::ArgumentCount, node.span, "expected {} {}, but this has {}", expectedCount,
                             expectedCount == 1 ? "index" : "indexes", actualCount);
  return false;
}

Expr checkStateTest(const Scope& scope, const Node& node) {
  const auto& left = node.getNamedChild(0);
  const bool isPrimed = left.kind == Kind::Primed && isMachineReference(scope, left.getNamedChild(0));
  const auto& subject = isPrimed ? left.getNamedChild(0) : left;
  const auto& name = node.getNamedChild(1);
  InstanceRef instance;
  if (subject.kind == Kind::BuiltInName && subject.text == "self") {
    if (scope.accessLevel != AccessLevel::OwnMachine) return reportNotVisible(scope, node.span, "the state of `self`");
    instance.machine = scope.machine;
  } else if (isMachineReference(scope, subject)) {
    instance = checkInstance(scope, subject);
  } else {
    auto value = checkExpr(scope, subject);
    if (isTaggedUnion(*stripOptional(value.type))) return checkVariantTest(scope, std::move(value), name, node.span);
    return reportMismatch(scope.context, value, "an entity, a service, `self` or a tagged union before `is`");
  }
  if (name && name.kind != Kind::Name && name.kind != Kind::Integer) {
    scope.context.diagnostics.report(Code::Syntax, name.span, "expected a state's name after `is`");
    return makeErrorExpr(node.span);
  }
  const auto state = instance.machine == nullptr ? std::nullopt : instance.machine->resolveState(name);
  if (!state) return makeErrorExpr(node.span);
  auto expr = makeExpr(ExprKind::InState, getBoolType(), node.span, std::move(instance.index), *state);
  expr.machine = instance.machine->declaration.id;
  return isPrimed ? applyPrime(scope, std::move(expr), node.span) : std::move(expr);
}

Expr reportNotVisible(const Scope& scope, Span span, std::string_view subjectText) {
  const char* reason = "an entity or a service sees only its own variables and state";
  if (scope.accessLevel == AccessLevel::Constants) reason = "only constants can be used here";
  if (scope.accessLevel == AccessLevel::InitialValue) reason = "an initial value may use only constants and `self`";
  if (scope.accessLevel == AccessLevel::Everything) reason = "a property belongs to no machine, so it must name one";
  scope.context.diagnostics.report(Code::NotVisible, span, "{} is not visible here", subjectText).addHelp(reason);
  return makeErrorExpr(span);
}

bool isMachineReference(const Scope& scope, const Node& node) {
  const auto name = getMachineName(scope, node);
  const auto* found = name.kind == Kind::Name ? scope.lookupName(name.text) : nullptr;
  return found != nullptr && (found->kind == SymbolKind::Entity || found->kind == SymbolKind::Service);
}

InstanceRef checkInstance(const Scope& scope, const Node& node) {
  auto& context = scope.context;
  const auto* declaration = scope.resolveName(getMachineName(scope, node), "entity");
  if (declaration == nullptr) return {};
  const auto& machine = context.machines[declaration->id];
  const auto& index = machine.getMachine().index;
  const bool isOwnMachine = scope.accessLevel == AccessLevel::OwnMachine && scope.machine == &machine && !index;
  if (scope.accessLevel != AccessLevel::Everything && !isOwnMachine) {
    reportNotVisible(scope, node.span, "`" + declaration->name + "`");
  } else if (machine.getMachine().nondeterministic && !isOwnMachine) {
    context.diagnostics
        .report(Code::NotVisible, node.span, "a property cannot read the nondeterministic service `{}`",
                declaration->name)
        .addHelp("its state is a set of configurations; use `assert` in its transitions");
  } else if (node.kind == Kind::Index && index) {
    return {&machine, makeOperands(checkIndexes(scope, node, index))};
  } else if (node.kind == Kind::Index) {
    reportNotAFamily(context, *declaration, node.span);
  } else if (index) {
    context.diagnostics
        .report(Code::AmbiguousPeer, node.span, "`{}` is a family, so this needs an index",
                getMachineName(scope, node).text)
        .addHelp(fmt::format("write `{0}[i]`, perhaps under `forall` or `exists`", getMachineName(scope, node).text));
  } else {
    return {&machine, {}};
  }
  return {};
}

Expr checkComparedValue(const Scope& scope, const Node& node, const Parameter& field) {
  auto& context = scope.context;
  auto value = checkExpr(scope, node);
  if (isOrdinalType(field.type)) return convertToType(context, std::move(value), field.type);
  if (!context.types.isAssignableFrom(field.type, value.type))
    return reportMismatch(context, value, field.type, field.span);
  // A pattern only compares, so either side may be `none`.
  return convertToType(context, std::move(value), context.types.makeOptional(field.type));
}

void reportNotAFamily(Context& context, const Declaration& machine, Span use) {
  context.diagnostics.report(Code::WrongKind, use, "`{}` is not a family, so it takes no index", machine.name)
      .addRelated(machine.span, "declared without one");
}

}  // namespace protoreach::sema
