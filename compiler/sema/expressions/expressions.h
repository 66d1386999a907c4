#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/sema/context.h"

/// Type checking of expressions: from syntax nodes to `Expr`.
namespace protoreach::sema {

[[nodiscard]] Expr checkExpr(const Scope& scope, const Node& node);
[[nodiscard]] Expr checkCondition(const Scope& scope, const Node& node);
/// Checks a value that is stored, sent, passed or returned as `type`. `declared` is the declaration of `type`, or
/// empty.
[[nodiscard]] Expr checkExprAgainstType(const Scope& scope, const Node& node, const TypeRef& type, Span declared = {});

/// Checks the elements of `list`, whose parent has an error, to report their own errors and index their names. Returns
/// an error expression.
Expr checkOperandsAfterError(const Scope& scope, const Node& list);

/// The `M` or `M[i]` before `.` or `is`.
struct InstanceRef {
  /// Null after an error.
  const MachineScope* machine = nullptr;
  std::vector<Expr> index;
};

[[nodiscard]] bool isMachineReference(const Scope& scope, const Node& node);
/// Checks `node`, which satisfies `isMachineReference`.
[[nodiscard]] InstanceRef checkInstance(const Scope& scope, const Node& node);

/// Reports that `scope` cannot read `subjectText`, such as "`self`", and returns an error expression.
Expr reportNotVisible(const Scope& scope, Span span, std::string_view subjectText);

/// Checks the named children of `node` after its first as one value of the scalar type `index`. Several are the fields
/// of a composite index.
[[nodiscard]] Expr checkIndexes(const Scope& scope, const Node& node, const TypeRef& index);
/// Whether the several indexes of `node` match the fields of the composite type of `index`. Reports an error if not.
bool checkIndexCount(Context& context, const Node& node, const TypeRef& index);

/// Checks `M is State`, or `value is Variant`.
[[nodiscard]] Expr checkStateTest(const Scope& scope, const Node& node);

/// Reports that `use` indexes `machine`, which is not a family.
void reportNotAFamily(Context& context, const Declaration& machine, Span use);

// In operators.cpp.
[[nodiscard]] Expr checkUnary(const Scope& scope, const Node& node);
[[nodiscard]] Expr checkBinary(const Scope& scope, const Node& node);
/// Applies the arithmetic, set or sequence operator `kind` to the two checked operands of `node`.
[[nodiscard]] Expr applyArithmeticOperator(Context& context, const Node& node, ExprKind kind, Expr left, Expr right);
[[nodiscard]] Expr checkConditional(const Scope& scope, const Node& node);
/// Converts `left` and `right` to a common ordered type, and returns that type.
TypeRef unifyOrdered(Context& context, Expr& left, Expr& right);

// In collections.cpp.
[[nodiscard]] Expr checkTypeAsSet(const Scope& scope, const Node& node);
[[nodiscard]] Expr checkSetLiteral(const Scope& scope, const Node& node);
[[nodiscard]] Expr checkListLiteral(const Scope& scope, const Node& node);
[[nodiscard]] Expr checkQuantifier(const Scope& scope, const Node& node);
/// Checks the domain of a binder or of `in`. The result has a set type.
[[nodiscard]] Expr checkDomain(const Scope& scope, const Node& node);
/// Checks the `Binder` children of `list`, and binds their names in `scope`. The result has one binder for each name.
[[nodiscard]] std::vector<model::Binder> checkBinders(Scope& scope, const Node& list);

/// Returns `member`, or its ordinal if it has a composite type.
[[nodiscard]] Expr convertToSetMember(Context& context, Expr member);

// In aggregates.cpp.
[[nodiscard]] Expr checkSum(const Scope& scope, const Node& call);
/// Checks `min(set)` or `max(set)`. `kind` is `Least` or `Greatest`.
[[nodiscard]] Expr checkSetExtremum(const Scope& scope, const Node& call, ExprKind kind);
[[nodiscard]] Expr checkSetImage(const Scope& outer, const Node& node);

// In calls.cpp.
/// Whether `node` calls the built-in function `name`, which no declaration hides.
[[nodiscard]] bool isBuiltInCall(const Scope& scope, const Node& node, std::string_view name);
/// Returns the field of `record` that `argument` of a record literal or pattern names, or null after an error.
const Declaration* checkFieldName(Context& context, const Declaration& record, const Node& argument);
/// Checks `use`, which is the name of the enum member `member` or a call of it.
[[nodiscard]] Expr checkEnumMember(const Scope& scope, const Node& use, const Declaration& member);
[[nodiscard]] Expr checkCall(const Scope& scope, const Node& node);

struct Parameter {
  TypeRef type;
  Span span;
};
using Parameters = std::vector<Parameter>;

[[nodiscard]] Parameters getParameters(const Context& context, const std::vector<Id>& locals);
/// Returns the fields of the message or event `signature`.
[[nodiscard]] Parameters getParameters(const Declaration& signature);

[[nodiscard]] inline bool isWildcard(const Node& pattern) { return pattern.kind == Kind::Name && pattern.text == "_"; }
/// Checks `node` as a pattern that is compared with `field`.
[[nodiscard]] Expr checkComparedValue(const Scope& scope, const Node& node, const Parameter& field);

/// Whether `use`, a reference to `callee`, has `count` arguments or patterns. Reports an error if not.
bool checkArgumentCount(Context& context, const Node& use, const Declaration* callee, std::size_t count);
/// Checks the arguments of `use` against `parameters`. After an error, the result contains an error expression.
[[nodiscard]] std::vector<Expr> checkArguments(const Scope& scope, const Node& use, const Declaration& callee,
                                               const Parameters& parameters);

}  // namespace protoreach::sema
