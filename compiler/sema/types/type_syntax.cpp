#include "compiler/sema/types/type_syntax.h"

#include <algorithm>
#include <array>
#include <limits>

#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/qualified_names.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/types/ordinals.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

bool isTypeName(const Declaration& declaration) {
  return declaration.kind == SymbolKind::Type || declaration.kind == SymbolKind::Enum ||
         declaration.kind == SymbolKind::Record;
}

bool hasTooManyValues(const Type& type) {
  if (type.element) return hasTooManyValues(*type.element);
  return type.kind == TypeKind::Range && type.count() - 1 >= std::numeric_limits<std::int64_t>::max();
}

TypeRef checkTypeName(const Scope& scope, const Node& name) {
  auto* declaration = scope.resolveName(name, "type");
  if (declaration == nullptr) return getErrorType();
  if (!isTypeName(*declaration)) {
    auto diagnostic = scope.context.reportWrongKind(*declaration, name.span, "a type");
    if (declaration->kind == SymbolKind::Constant)
      diagnostic.addHelp(fmt::format("a range is written `0..{} - 1`", name.text));
    return getErrorType();
  }
  return resolveDeclaration(scope, *declaration, name.span) ? declaration->type : getErrorType();
}

TypeRef checkRangeType(const Scope& scope, const Node& node) {
  const auto low = checkConstant(scope, node.getNamedChild(0), getIntType());
  const auto high = checkConstant(scope, node.getNamedChild(1), getIntType());
  if (!low || !high) return getErrorType();
  if (low->number <= high->number) return makeRangeType(low->number, high->number);
  scope.context.diagnostics.report(Code::InvalidType, node.span, "the range {}..{} has no values", low->number,
                                   high->number);
  return getErrorType();
}

TypeRef checkSetType(const Scope& scope, const Node& node) {
  // A function parameter may be a `set<int>`.
  const auto& member = node.getNamedChild(0);
  const auto element = member.text == "int" ? getIntType() : checkScalarType(scope, member);
  return scope.context.types.makeSet(element, countValuesSaturating(*element));
}

TypeRef buildType(const Scope& scope, const Node& node) {
  auto& types = scope.context.types;
  if (const auto name = findQualifiedName(scope, node)) return checkTypeName(scope, *name);
  switch (node.kind) {
    case Kind::Missing: return getErrorType();
    case Kind::Name: return checkTypeName(scope, node);
    case Kind::Range: return checkRangeType(scope, node);
    case Kind::Parenthesized: return checkType(scope, node.getNamedChild(0));
    case Kind::OptionalType: return types.makeOptional(checkType(scope, node.getNamedChild(0)));
    case Kind::SetType: return checkSetType(scope, node);
    case Kind::ArrayType: {
      const auto index = checkScalarType(scope, node.getNamedChild(0));
      return types.makeArray(index, checkType(scope, node.getNamedChild(1)));
    }
    case Kind::SeqType: {
      const auto element = checkType(scope, node.getNamedChild(0));
      const auto capacity = checkCount(scope, node.getNamedChild(1), 0, "a sequence's capacity");
      return capacity ? types.makeSequence(element, *capacity) : getErrorType();
    }
    default: break;
  }
  if (node.text == "bool") return getBoolType();
  if (node.text == "int") return getIntType();
  scope.context.diagnostics.report(Code::InvalidType, node.span, "expected a type, found an expression")
      .addHelp(node.kind == Kind::Index ? "collections are written `set<Item>`, `array<Index, Item>` and `seq<Item, 4>`"
                                        : "a range is written with both its ends, as in `0..3`");
  return getErrorType();
}

}  // namespace

TypeRef checkType(const Scope& scope, const Node& node) {
  const RecursionGuard recursionGuard(scope.context, node.span);
  return recursionGuard.isTooDeep() ? getErrorType() : scope.context.checkTypeLimits(buildType(scope, node), node.span);
}

TypeRef checkFiniteType(const Scope& scope, const Node& node) {
  auto type = checkType(scope, node);
  if (hasTooManyValues(*type)) {
    scope.context.diagnostics.report(Code::Limit, node.span,
                                     "a range that is stored or sent must have under 2^63 values");
    return getErrorType();
  }
  if (isFinite(type)) return type;
  scope.context.diagnostics.report(Code::InvalidType, node.span, "what is stored or sent needs a finite type")
      .setLabel("`int` is for constants, parameters and results")
      .addHelp("use a range, such as `0..7`");
  return getErrorType();
}

TypeRef checkScalarType(const Scope& scope, const Node& node) {
  auto type = checkType(scope, node);
  return type->isScalar() || isError(type) ? type : getOrdinalType(scope.context, type, node.span);
}

bool isTypeReference(const Scope& scope, const Node& node) {
  constexpr std::array constructors{Kind::OptionalType, Kind::ArrayType, Kind::SetType, Kind::SeqType};
  if (std::ranges::contains(constructors, node.kind)) return true;
  if (const auto name = findQualifiedName(scope, node)) return isTypeReference(scope, *name);
  if (node.kind == Kind::BuiltInName) return node.text == "bool";
  const auto* declaration = node.kind == Kind::Name ? scope.lookupName(node.text) : nullptr;
  return declaration != nullptr && isTypeName(*declaration);
}

}  // namespace protoreach::sema
