#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compiler/diagnostics/foreign_constructs.h"
#include "compiler/diagnostics/spelling.h"
#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/qualified_names.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/expressions/patterns.h"
#include "compiler/sema/machines/choices.h"
#include "compiler/sema/machines/timers.h"
#include "compiler/sema/properties/state_functions.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/tagged_unions.h"

namespace protoreach::sema {
namespace {

const std::map<std::string, ExprKind>& getBuiltInFunctions() {
  using enum ExprKind;
  static const std::map<std::string, ExprKind> functions{
      {"size", Size}, {"min", Min},       {"max", Max},         {"append", Append}, {"take", Take},
      {"drop", Drop}, {"queued", Queued}, {"running", Running}, {"sum", Sum},
  };
  return functions;
}

Expr checkQueued(const Scope& scope, const Node& node) {
  auto& context = scope.context;
  const auto& arguments = node.findChild(Kind::Arguments);
  const auto& name = arguments.getNamedChild(0);
  if (scope.accessLevel != AccessLevel::Everything) {
    auto diagnostic =
        context.diagnostics.report(Code::NotVisible, node.span, "only a property's condition can see the queues");
    if (scope.accessLevel == AccessLevel::OwnMachine)
      diagnostic.addHelp("to give one input priority, list it first and mark the other `else`, as in `else ?job`");
  } else if (!name) {
    return makeExpr(ExprKind::Queued, getIntType(), node.span, {});
  } else if (!joinQualifiedName(name.kind == Kind::Call ? name.getNamedChild(0) : name) || arguments.getNamedChild(1)) {
    context.diagnostics.report(Code::ArgumentCount, arguments.span,
                               "`queued` takes nothing, or one message's name with or without patterns");
  } else if (name.kind == Kind::Call) {
    return checkQueuedPattern(scope, name, node.span);
  } else if (const auto* message =
                 scope.resolveName(&Namespaces::messages, joinQualifiedName(name).value(), "message")) {
    return makeExpr(ExprKind::QueuedMessage, getIntType(), node.span, {}, message->id);
  }
  return makeErrorExpr(node.span);
}

Expr checkAppend(Context& context, Span span, Expr sequence, Expr element) {
  auto& types = context.types;
  const auto elementType = sequence.type->element;
  if (elementType->kind != TypeKind::Optional && !types.isList(sequence.type))
    element = unwrapOptional(std::move(element));
  const auto commonType = types.findCommonType(elementType, element.type);
  if (!commonType) return reportMismatch(context, element, elementType);
  const auto type = context.checkTypeLimits(types.makeSequence(commonType, sequence.type->capacity + 1), span);
  return makeExpr(ExprKind::Append, type, span,
                  makeOperands(convertToType(context, std::move(sequence), type),
                               convertToType(context, std::move(element), commonType)));
}

Expr checkBuiltIn(const Scope& scope, const Node& node, ExprKind kind) {
  if (kind == ExprKind::Queued) return checkQueued(scope, node);
  if (kind == ExprKind::Running) return checkRunning(scope, node);
  auto& context = scope.context;
  const auto& arguments = node.findChild(Kind::Arguments);
  if (kind == ExprKind::Sum) return checkSum(scope, node);
  if ((kind == ExprKind::Min || kind == ExprKind::Max) && std::ranges::distance(arguments.getNamedChildren()) == 1)
    return checkSetExtremum(scope, node, kind == ExprKind::Min ? ExprKind::Least : ExprKind::Greatest);
  if (!checkArgumentCount(context, node, nullptr, kind == ExprKind::Size ? 1 : 2))
    return checkOperandsAfterError(scope, arguments);
  auto first = unwrapOptional(checkExpr(scope, arguments.getNamedChild(0)));
  const auto type = first.type;
  if (kind == ExprKind::Size) {
    if (type->kind != TypeKind::Set && type->kind != TypeKind::Seq)
      return reportMismatch(context, first, "a set or a sequence");
    return makeExpr(kind, getIntType(), node.span, makeOperands(std::move(first)));
  }
  auto second = checkExpr(scope, arguments.getNamedChild(1));
  if (kind == ExprKind::Min || kind == ExprKind::Max) {
    const auto commonType = unifyOrdered(context, first, second);
    return makeExpr(kind, commonType, node.span, makeOperands(std::move(first), std::move(second)));
  }
  if (type->kind != TypeKind::Seq) return reportMismatch(context, first, "a sequence");
  if (kind == ExprKind::Append) return checkAppend(context, node.span, std::move(first), std::move(second));
  return makeExpr(kind, context.types.makeSequence(type->element, type->capacity), node.span,
                  makeOperands(std::move(first), convertToType(context, std::move(second), getIntType())));
}

Expr checkRecordLiteral(const Scope& scope, const Node& node, const TypeRef& type) {
  auto& context = scope.context;
  const auto& record = *context.records.at(type.get());
  std::vector<Expr> values(type->fields.size());
  bool isValid = true;
  for (const auto& argument : node.findChild(Kind::Arguments).getNamedChildren()) {
    const auto* field = checkFieldName(context, record, argument);
    if (field != nullptr && !values[field->id].type) {
      values[field->id] = checkExprAgainstType(scope, argument.getNamedChild(1), field->type, field->extent);
      continue;
    }
    isValid = false;
    if (field != nullptr) {
      context.diagnostics
          .report(Code::RecordFields, argument.getNamedChild(0).span, "the field `{}` is given twice", field->name)
          .addRelated(values[field->id].span, "first given here");
    }
  }
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].type) missing.push_back(type->fields[i].name);
  }
  if (isValid && missing.empty()) return makeExpr(ExprKind::RecordLiteral, type, node.span, std::move(values));
  if (isValid) {
    context.diagnostics
        .report(Code::RecordFields, node.span, "this `{}` lacks {}", type->name, formatQuotedList(missing, "and"))
        .addRelated(record.extent, "declared here");
  }
  return makeErrorExpr(node.span);
}

Expr checkDeclaredCall(const Scope& scope, const Node& node, Declaration& callee) {
  auto& context = scope.context;
  const auto& name = node.getNamedChild(0);
  if (callee.kind == SymbolKind::EnumMember) return checkEnumMember(scope, node, callee);
  if (readsState(callee) && scope.accessLevel != AccessLevel::Everything) {
    context.diagnostics
        .report(Code::NotVisible, name.span, "`{}` reads the global state, so only a property can call it", callee.name)
        .addRelated(callee.span, "declared here");
    return checkOperandsAfterError(scope, node.findChild(Kind::Arguments));
  }
  const bool isCallable =
      callee.kind == SymbolKind::Function || callee.kind == SymbolKind::Record || callee.kind == SymbolKind::Type;
  if (isCallable && (!resolveDeclaration(scope, callee, name.span) || isError(callee.type))) {
    return checkOperandsAfterError(scope, node.findChild(Kind::Arguments));
  }
  if (callee.kind == SymbolKind::Function) {
    const auto parameters = getParameters(context, context.model.functions[callee.id].parameters);
    auto arguments = checkArguments(scope, node, callee, parameters);
    if (readsState(callee)) return inlineStateFunction(context, callee, std::move(arguments), node.span);
    return makeExpr(ExprKind::Call, callee.type, node.span, std::move(arguments), callee.id);
  }
  if (isCallable && callee.type->kind == TypeKind::Record && !isTaggedUnion(*callee.type))
    return checkRecordLiteral(scope, node, callee.type);
  context.reportWrongKind(callee, name.span, "a function");
  return checkOperandsAfterError(scope, node.findChild(Kind::Arguments));
}

}  // namespace

bool isBuiltInCall(const Scope& scope, const Node& node, std::string_view name) {
  if (node.kind != Kind::Call || node.getNamedChild(0).text != name) return false;
  const auto* declared = scope.lookupName(name);
  if (declared == nullptr) return true;
  const bool isVariant = declared->kind == SymbolKind::EnumMember && declared->node->kind == Kind::Signature;
  return declared->kind != SymbolKind::Function && !isVariant &&
         !node.findChild(Kind::Arguments).findChild(Kind::NamedArgument);
}

Expr checkCall(const Scope& scope, const Node& node) {
  const auto& arguments = node.findChild(Kind::Arguments);
  const auto& calleeNode = node.getNamedChild(0);
  const auto qualifiedName = findQualifiedName(scope, calleeNode);
  const auto& name = qualifiedName ? *qualifiedName : calleeNode;
  if (name.kind != Kind::Name) {
    auto diagnostic =
        scope.context.diagnostics.report(Code::WrongKind, name.span, "expected a function's name before `(`");
    if (name.kind == Kind::ListLiteral) diagnostic.addHelp(std::string(findForeignConstructHelp("[]")));
    return makeErrorExpr(node.span);
  }
  const auto builtIn = getBuiltInFunctions().find(name.text);
  if (builtIn != getBuiltInFunctions().end() && isBuiltInCall(scope, node, name.text))
    return checkBuiltIn(scope, node, builtIn->second);
  if (isBuiltInCall(scope, node, "choose")) {
    reportMisplacedChoice(scope.context, node.span);
    return makeErrorExpr(node.span);
  }
  if (scope.lookupName(name.text) == nullptr) {
    auto diagnostic = scope.context.diagnostics.reportOnce(name.text, Code::UnknownName, name.span,
                                                           fmt::format("unknown function `{}`", name.text));
    auto candidates = diagnostic ? scope.listVisibleNames() : std::vector<std::string>();
    std::ranges::copy(getBuiltInFunctions() | std::views::keys, std::back_inserter(candidates));
    if (const auto help = findForeignConstructHelp(name.text); !help.empty()) diagnostic.addHelp(std::string(help));
    diagnostic.suggestSpelling(name.text, candidates)
        .addFallbackHelp(
            "the built-in functions are `size`, `min`, `max`, `sum`, `append`, `take` and `drop`; others may need an "
            "import, "
            "such as `import std.quorum`");
    return checkOperandsAfterError(scope, arguments);
  }
  auto* callee = scope.resolveName(name, "function");
  return callee == nullptr ? checkOperandsAfterError(scope, arguments) : checkDeclaredCall(scope, node, *callee);
}

const Declaration* checkFieldName(Context& context, const Declaration& record, const Node& argument) {
  const auto& fieldName = argument.getNamedChild(0);
  if (argument.kind != Kind::NamedArgument || fieldName.kind != Kind::Name) {
    context.diagnostics
        .reportOnce(fmt::format("labels of {}", record.symbol), Code::RecordFields, argument.span,
                    "a record literal names every field")
        .addHelp(fmt::format("write `{}({}: …)`", record.name, record.type->fields.front().name));
    return nullptr;
  }
  const auto found = record.fields.find(fieldName.text);
  if (found == record.fields.end()) {
    context.reportUnknown(fieldName, "field", record.name, nullptr, &record.fields);
    return nullptr;
  }
  context.addReference(*found->second, fieldName.span);
  return found->second;
}

Expr checkEnumMember(const Scope& scope, const Node& use, const Declaration& member) {
  auto& context = scope.context;
  if (!resolveDeclaration(scope, context.declarations[member.owner.value()], use.span) || isError(member.type))
    return checkOperandsAfterError(scope, use.findChild(Kind::Arguments));
  if (!isTaggedUnion(*member.type)) {
    if (use.kind != Kind::Call) return makeLiteral(member.type, use.span, {.number = member.id});
    context.reportWrongKind(member, use.getNamedChild(0).span, "a function");
    return checkOperandsAfterError(scope, use.findChild(Kind::Arguments));
  }
  if (use.kind == Kind::Call)
    return makeVariantExpr(member.type, member.id, checkArguments(scope, use, member, getParameters(member)), use.span);
  if (member.fields.empty()) return makeVariantExpr(member.type, member.id, {}, use.span);
  context.diagnostics
      .report(Code::ArgumentCount, use.span, "`{}` takes {}", member.name,
              formatCount(member.fields.size(), "argument"))
      .addRelated(member.span, fmt::format("declared as `{}{}`", member.name, member.typeText))
      .addHelp(fmt::format("to test the variant of a value, write `x is {}`", member.name));
  return makeErrorExpr(use.span);
}

Parameters getParameters(const Context& context, const std::vector<Id>& locals) {
  Parameters parameters;
  for (const auto local : locals)
    parameters.push_back({context.model.locals[local].type, context.model.locals[local].span});
  return parameters;
}

Parameters getParameters(const Declaration& signature) {
  Parameters parameters(signature.fields.size());
  for (const auto* field : signature.fields | std::views::values) parameters[field->id] = {field->type, field->extent};
  return parameters;
}

bool checkArgumentCount(Context& context, const Node& use, const Declaration* callee, std::size_t count) {
  const auto& name = use.getNamedChild(0);
  const auto& arguments = use.findChild(Kind::Arguments);
  const auto actualCount = static_cast<std::size_t>(std::ranges::distance(arguments.getNamedChildren()));
  if (actualCount == count) return true;
  const auto span = arguments ? syntax::joinSpans(name.span, arguments.span) : name.span;
  auto diagnostic = context.diagnostics.report(Code::ArgumentCount, span, "`{}` takes {}, but this has {}",
                                               joinQualifiedName(name).value_or(Node()).text,
                                               formatCount(count, "argument"), actualCount);
  if (callee != nullptr)
    diagnostic.addRelated(callee->span, fmt::format("declared as `{}{}`", callee->name, callee->typeText));
  if (use.kind == Kind::Receive && actualCount == 0) {
    const auto wildcardPattern = fmt::format("{}({})", name.text, fmt::join(std::vector(count, '_'), ", "));
    diagnostic.addHelp(fmt::format("to accept any values, write `?{}`", wildcardPattern)).setFix(span, wildcardPattern);
  }
  return false;
}

std::vector<Expr> checkArguments(const Scope& scope, const Node& use, const Declaration& callee,
                                 const Parameters& parameters) {
  const auto& list = use.findChild(Kind::Arguments);
  if (!checkArgumentCount(scope.context, use, &callee, parameters.size()))
    return makeOperands(checkOperandsAfterError(scope, list));
  std::vector<Expr> arguments;
  for (const auto& argument : list.getNamedChildren()) {
    const auto& parameter = parameters[arguments.size()];
    arguments.push_back(checkExprAgainstType(scope, argument, parameter.type, parameter.span));
  }
  return arguments;
}

}  // namespace protoreach::sema
