#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/sema/context.h"

/// Compile-time evaluation. A function that returns nullopt has reported an error, unless stated otherwise.
namespace protoreach::sema {

/// Deducts `steps` from the evaluation budget. Reports an error at `span` and returns false if the budget is exceeded.
bool chargeSteps(Context& context, std::uint64_t steps, Span span);

/// Evaluates the type-checked `expr`, and checks that the value is in `type`. `self` is the value of `self`.
[[nodiscard]] std::optional<Value> evaluateAndCheck(Context& context, const Expr& expr, const TypeRef& type,
                                                    std::int64_t self = 0);

/// Evaluates `expr`. Returns nullopt without a diagnostic for a run-time error, which the executing step reports.
[[nodiscard]] std::optional<Value> tryEvaluate(Context& context, const Expr& expr);

/// Whether `expr` reads no state, no `self` and no free local other than `boundLocals`.
[[nodiscard]] bool isConstant(const Expr& expr, std::vector<Id> boundLocals = {});

/// Whether `expr` reads a variable, a control state, a timer or a queue.
[[nodiscard]] bool readsGlobalState(const Expr& expr);

/// Evaluates `domain`, and checks that its members are in `type`. `self` is the value of `self`.
[[nodiscard]] std::optional<std::vector<Value>> evaluateDomain(Context& context, const Expr& domain,
                                                               const TypeRef& type, std::int64_t self);

/// Type-checks `node` as a constant of `type`, and evaluates it.
[[nodiscard]] std::optional<Value> checkConstant(const Scope& scope, const Node& node, const TypeRef& type);

/// Evaluates `node` as a constant integer of at least `minCount`. `purpose` describes it in errors: "a fault's limit".
[[nodiscard]] std::optional<std::int64_t> checkCount(const Scope& scope, const Node& node, std::int64_t minCount,
                                                     std::string_view purpose);

/// Type-checks and evaluates the constant `declaration`, applying its `-D` value if there is one.
void resolveConstant(Context& context, Declaration& declaration);

/// Reports each `-D` option that names no constant.
void checkDefinitionNames(Context& context);

/// Evaluates the top-level `assert` `node`, and reports it if it is false.
void checkStaticAssertion(const Scope& scope, const Node& node);

}  // namespace protoreach::sema
