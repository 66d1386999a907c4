#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compiler/lowering/context/lowering_context.h"
#include "compiler/lowering/expressions/domain.h"

namespace protoreach::lowering {

/// A guarded early exit from a transition, or from the evaluation of a condition.
struct Abort {
  /// In order of precedence among the iterations of a loop over a symmetric type.
  enum class Kind : std::uint8_t { Undetermined, Blocked, RuntimeError, Assertion, Bound, Cut };

  Value condition;
  Kind kind = Kind::RuntimeError;
  /// Unused for `Kind::Blocked`.
  Id finding = 0;
};

/// A value that the domain of a loop or quantifier may contain, and the condition under which it does.
struct DomainElement {
  Value value;
  Value isMember;
};

enum class MemberSearch : std::uint8_t {
  Any,      ///< stops at the first match
  TestAll,  ///< evaluates every member, so that its aborts do not depend on their order
  First,    ///< as `Any`, and also returns the member
};

/// Lowers expressions by symbolic execution with if-conversion: both arms of a conditional are evaluated, each under
/// its own path condition, and every possible failure becomes an `Abort`. A copy continues independently from the same
/// point.
class ExpressionLowering {
 public:
  /// `activeInstance` is null in a property.
  ExpressionLowering(LoweringContext& sharedContext, const Instance* activeInstance);

  LoweringContext* context;
  const Instance* instance;
  /// The source control state of the transition.
  Value sourceState;
  /// The condition under which control reaches this point, ignoring aborts.
  Value pathCondition = true;
  /// The condition under which nothing has aborted so far.
  Value notAborted = true;
  /// Holds wherever a result is used; the other conditions are relative to it. Elsewhere no loop runs, because its
  /// iteration count may be arbitrary.
  Value evaluationGuard = true;
  /// The number of copies of the current code, for instances, choices and unrolled loops; saturated.
  std::uint64_t unrollFactor = 1;
  /// Their conditions are mutually exclusive.
  std::vector<Abort> aborts;
  std::vector<ir::Annotation> annotations;
  std::map<Id, SymbolicValue> locals;
  /// The values that `forEachChoice` has bound.
  std::vector<ir::ChoiceValue> choiceValues;
  /// The values of the variables assigned so far, by instance and variable.
  std::map<std::pair<Id, Id>, SymbolicValue> assignedValues;
  /// The timers started or stopped so far, by instance and slot.
  std::map<std::pair<Id, Id>, TimerState> assignedTimers;

  [[nodiscard]] Value getActiveCondition() const { return pathCondition && notAborted; }
  [[nodiscard]] SymbolicValue evaluate(const model::Expr& expr);
  [[nodiscard]] Value evaluateScalar(const model::Expr& expr) { return evaluate(expr).getScalar(); }
  [[nodiscard]] SymbolicValue unwrap(const SymbolicValue& optional, Span span);
  [[nodiscard]] const SymbolicValue& readVariable(const Instance& owner, Id id) const;

  /// Evaluates `expr` and checks it against `type`. The error message names `targetName`.
  [[nodiscard]] SymbolicValue evaluateChecked(const model::Expr& expr, const model::Type& type,
                                              std::string_view targetName);
  [[nodiscard]] std::vector<SymbolicValue> evaluateArguments(const std::vector<model::Expr>& exprs,
                                                             const std::vector<model::Field>& fields);
  void bindParameters(const std::vector<Id>& parameters, const std::vector<model::Expr>& exprs);
  /// Evaluates `index`, checks it against the scalar `type`, and returns it relative to the type's minimum.
  [[nodiscard]] Value evaluateOrdinal(const model::Expr& index, const model::Type& type);
  /// Evaluates and checks the index of the expression `indexing`, and returns it relative to the first element.
  [[nodiscard]] Value evaluateIndex(const model::Expr& indexing, const SymbolicValue& container);

  [[nodiscard]] Domain evaluateDomain(const model::Expr& domain);
  /// Returns the possible members of `domain` in ascending order. See also `Options::allocatedChoiceCount`.
  [[nodiscard]] std::vector<DomainElement> enumerateDomain(const Domain& domain);
  /// Calls `body` for each possible member of `domain`, with `local` bound to it and the path condition restricted to
  /// its membership.
  void forEachMember(Id local, const Domain& domain, const std::function<void(DomainElement)>& body);
  void forEachMember(Id local, const model::Expr& domain, const std::function<void(DomainElement)>& body) {
    forEachMember(local, evaluateDomain(domain), body);
  }
  /// Binds `local` to each member of `domainExpr`, by unrolling or in a loop. `isMember` of the result is whether
  /// `test` holds for one.
  [[nodiscard]] DomainElement findMember(Id local, const model::Expr& domainExpr, MemberSearch search,
                                         const std::function<LoopBodySummary()>& summarize,
                                         const std::function<Value()>& test);
  /// Whether `condition` is false for some values of `binders`.
  [[nodiscard]] Value isFalseForAny(std::span<const model::Binder> binders, const model::Expr& condition);
  [[nodiscard]] bool isSymmetric(Id local) const;
  /// These restrict the path condition to where the pattern matches or the guard holds.
  void matchPattern(const model::Pattern& pattern, const SymbolicValue& subject);
  void requireGuard(const std::optional<model::Expr>& guard);

  void addAbort(Value condition, Abort::Kind kind, Finding finding = {});
  void emitAnnotation(Value condition, AnnotationInfo topic, const std::vector<SymbolicValue>& values = {});
  /// Selects the finding of the abort whose condition holds.
  [[nodiscard]] Value selectAbortFinding() const;

 private:
  void addRuntimeError(Value condition, Span span, const std::function<std::string()>& message,
                       std::optional<Value> failingValue = {});
  /// `domain` is a set literal with at least one member.
  [[nodiscard]] Domain evaluateLiteralDomain(const model::Expr& domain);
  /// Returns the first `Options::allocatedChoiceCount` values of `domain`, or nothing if all have to be enumerated.
  [[nodiscard]] std::optional<std::vector<DomainElement>> enumerateAllocatedValues(const Domain& domain);
  /// Evaluates `expr` only where `condition` holds.
  [[nodiscard]] SymbolicValue evaluateIf(Value condition, const model::Expr& expr);
  [[nodiscard]] SymbolicValue readInstance(const model::Expr& expr,
                                           const std::function<SymbolicValue(const Instance&)>& read);
  [[nodiscard]] SymbolicValue evaluateBinary(const model::Expr& expr);
  [[nodiscard]] Value evaluateArithmetic(ir::Op op, Value a, Value b, Span span);
  [[nodiscard]] Value checkDivisor(Value scalar, Span span);
  [[nodiscard]] Value checkSubsequenceLength(const SymbolicValue& seq, Value count, Span span);
  [[nodiscard]] Value evaluateMembership(const model::Expr& expr);
  [[nodiscard]] Value evaluateQuantifier(const model::Expr& expr);
  [[nodiscard]] SymbolicValue evaluateCollection(const model::Expr& expr);
  [[nodiscard]] Value countQueuedMessages(const model::Expr& expr) const;
};

/// Extends a description such as `i = 1` by one more `for` value.
[[nodiscard]] std::string appendChoice(std::string_view choices, std::string_view name, std::string_view value);

/// Calls `visit` for each combination of values of `binders`, with a description such as `i = 1, j = 2`, and with the
/// path condition restricted to their domains. If evaluating a domain can abort, that is a combination of its own.
void forEachChoice(const ExpressionLowering& start, std::span<const model::Binder> binders,
                   const std::function<void(ExpressionLowering&, const std::string&)>& visit,
                   const std::string& modelInfo = {});

}  // namespace protoreach::lowering
