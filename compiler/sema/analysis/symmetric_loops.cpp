#include "compiler/sema/analysis/symmetric_loops.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/typed_ast/walk.h"

namespace protoreach::sema {
namespace {

/// One element of an access path from a variable to one of its components.
struct Selector {
  enum class SelectorKind : std::uint8_t {
    /// The array element or set member that the loop variable selects. It differs between iterations.
    LoopVariable,
    /// A field, or the element that a literal selects.
    Constant,
    /// A sequence's length.
    Length,
    Unknown,
  };
  SelectorKind selectorKind = SelectorKind::Unknown;
  std::int64_t index = 0;

  auto operator<=>(const Selector&) const = default;
};

/// An iteration's access to a component of a variable.
struct Access {
  /// Accesses with the same effect commute, except for `Write`.
  enum class Effect : std::uint8_t { Read, Write, Increase, Decrease, StoreScalar, StoreNone };
  std::vector<Selector> path;
  Effect effect = Effect::Read;
  std::int64_t storedValue = 0;

  auto operator<=>(const Access&) const = default;
};

/// Whether `left` and `right` are certain to access different components in different iterations.
bool areDisjoint(const Access& left, const Access& right) {
  using enum Selector::SelectorKind;
  for (std::size_t i = 0; i < std::min(left.path.size(), right.path.size()); ++i) {
    const auto [leftSelector, rightSelector] = std::pair(left.path[i], right.path[i]);
    if (leftSelector.selectorKind == LoopVariable && rightSelector.selectorKind == LoopVariable) return true;
    if (leftSelector.selectorKind == Constant && rightSelector.selectorKind == Constant &&
        leftSelector.index != rightSelector.index)
      return true;
    if ((leftSelector.selectorKind == Length) != (rightSelector.selectorKind == Length)) return true;
  }
  return false;
}

bool isSameExpr(const Expr& left, const Expr& right) {
  return left.kind == right.kind && left.id == right.id && left.value == right.value &&
         std::ranges::equal(left.operands, right.operands, isSameExpr);
}

/// Why two iterations may not commute: the operations at `span` and `other` conflict.
struct Conflict {
  Span span;
  std::string reason;
  Span other;
};

/// Collects the possible effects of one iteration of a loop, including those of the actions that it calls.
class IterationEffects {
 public:
  IterationEffects(const model::Model& model, Id machine, const std::set<Id>& observedEvents, const model::For& loop)
      : model_(model), machine_(machine), observedEvents_(observedEvents), loopVariableAliases_{loop.binder.local} {
    const auto& domain = loop.binder.domain;
    isNotSelf_ = domain.kind == ExprKind::Difference && isSingletonSet(domain.operands[1], ExprKind::Self);
    visitBlock(loop.body);
  }

  [[nodiscard]] std::optional<Conflict> findConflict() const {
    if (conflict_) return conflict_;
    for (const auto& [channel, send] : sharedSendsToSelf_) {
      for (const auto sender : model_.channels[channel].senders) {
        if (!flushes_.contains(sender)) continue;
        return Conflict{flushes_.at(sender), "this frees slots in the shared queue that another iteration sends to",
                        send};
      }
    }
    for (const auto& [variable, accesses] : accesses_) {
      for (const auto& [write, span] : accesses) {
        if (write.effect == Access::Effect::Read) continue;
        for (const auto& [other, otherSpan] : accesses) {
          if (isCommutative(write, other)) continue;
          const auto& machine = model_.machines[machine_];
          const auto& name = variable < machine.variables.size()
                                 ? machine.variables[variable].name
                                 : machine.timers[variable - machine.variables.size()].name;
          const auto* verb = other.effect == Access::Effect::Read ? "reads" : "writes";
          return Conflict{span, fmt::format("this writes `{}`, which another iteration {}", name, verb), otherSpan};
        }
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool isCommutative(const Access& left, const Access& right) const {
    using enum Access::Effect;
    if (areDisjoint(left, right)) return true;
    if (left.effect != right.effect || left.effect == Write || left.path.size() != right.path.size()) return false;
    // Which iteration overflows a counter depends on the order, so updates commute only if no iteration can abort.
    return left.effect == Increase || left.effect == Decrease ? !mayAbort_ : left.storedValue == right.storedValue;
  }

  static bool isSingletonSet(const Expr& expr, ExprKind member) {
    return expr.kind == ExprKind::SetLiteral && expr.operands.size() == 1 && expr.operands[0].kind == member;
  }

  [[nodiscard]] bool isLoopVariable(const Expr& expr) const {
    return expr.kind == ExprKind::Unwrap ? isLoopVariable(expr.operands[0])
                                         : expr.kind == ExprKind::Local && loopVariableAliases_.contains(expr.id);
  }

  /// In `accesses_`, the timers are numbered after the variables.
  [[nodiscard]] Id getTimerLocation(Id timer) const {
    return static_cast<Id>(model_.machines[machine_].variables.size()) + timer;
  }

  void recordTimerAccess(const model::TimerRef& timer, Span span, Access::Effect effect, std::int64_t storedValue = 0) {
    Expr location{.kind = ExprKind::Running, .span = span, .id = timer.timer};
    if (timer.index) location = {.kind = ExprKind::Index, .span = span, .operands = {location, *timer.index}};
    recordAccess(location, effect, {}, storedValue);
  }

  void visitStartTimer(const model::StartTimer& start, Span span) {
    const bool isConstant = start.earliest.kind == ExprKind::Literal && !start.latest;
    recordTimerAccess(start.timer, span, isConstant ? Access::Effect::StoreScalar : Access::Effect::Write,
                      start.earliest.value.number);
  }

  /// Returns the variable and the access path if `expr` is an lvalue. Records reads of its index expressions.
  std::optional<std::pair<Id, Access>> resolveLvalue(const Expr& expr) {
    if (expr.kind == ExprKind::Variable) return std::pair(expr.id, Access{});
    if (expr.kind == ExprKind::Running) return std::pair(getTimerLocation(expr.id), Access{});
    if (expr.kind != ExprKind::Field && expr.kind != ExprKind::Index && expr.kind != ExprKind::Unwrap) {
      recordOperandReads(expr);
      return std::nullopt;
    }
    auto lvalue = resolveLvalue(expr.operands[0]);
    Selector selector{.selectorKind = Selector::SelectorKind::Constant, .index = expr.id};
    if (expr.kind == ExprKind::Index) {
      const auto& indexExpr = expr.operands[1];
      recordRead(indexExpr);
      selector.index = indexExpr.value.number;
      if (indexExpr.kind != ExprKind::Literal)
        selector.selectorKind =
            isLoopVariable(indexExpr) ? Selector::SelectorKind::LoopVariable : Selector::SelectorKind::Unknown;
    }
    if (lvalue && expr.kind != ExprKind::Unwrap) lvalue->second.path.push_back(selector);
    return lvalue;
  }

  void recordAccess(const Expr& expr, Access::Effect effect, std::optional<Selector::SelectorKind> lastSelector = {},
                    std::int64_t storedValue = 0) {
    auto lvalue = resolveLvalue(expr);
    if (!lvalue) return;
    auto& [variable, access] = *lvalue;
    if (lastSelector) access.path.push_back({.selectorKind = *lastSelector});
    access.effect = effect;
    access.storedValue = storedValue;
    accesses_[variable].emplace(std::move(access), expr.span);
  }

  void recordRead(const Expr& expr) { recordAccess(expr, Access::Effect::Read); }

  void recordOperandReads(const Expr& expr) {
    const auto& operands = expr.operands;
    if (expr.kind == ExprKind::In && isLoopVariable(operands[0]))
      return recordAccess(operands[1], Access::Effect::Read, Selector::SelectorKind::LoopVariable);
    if (expr.kind == ExprKind::Size && operands[0].type->kind == TypeKind::Seq) {
      return recordAccess(operands[0], Access::Effect::Read, Selector::SelectorKind::Length);
    }
    for (const auto& operand : operands) recordRead(operand);
  }

  void visitAssign(const Expr& lvalue, const Expr& value) {
    using enum Access::Effect;
    if (value.kind == ExprKind::Literal && !value.type->element && value.type->kind != TypeKind::Record) {
      return recordAccess(lvalue, StoreScalar, {}, value.value.number);
    }
    if (value.kind == ExprKind::Literal && value.value.none) return recordAccess(lvalue, StoreNone);
    if (value.operands.size() == 2 && isSameExpr(lvalue, value.operands[0])) {
      const auto& change = value.operands[1];
      const bool isSetUpdate = value.kind == ExprKind::Union || value.kind == ExprKind::Difference;
      if (isSetUpdate && isSingletonSet(change, ExprKind::Local) && isLoopVariable(change.operands[0]))
        return recordAccess(lvalue, Write, Selector::SelectorKind::LoopVariable);
      const bool isNonNegativeLiteral = change.kind == ExprKind::Literal && change.value.number >= 0;
      if (isNonNegativeLiteral && value.kind == ExprKind::Add) return recordAccess(lvalue, Increase);
      if (isNonNegativeLiteral && value.kind == ExprKind::Subtract) return recordAccess(lvalue, Decrease);
    }
    recordRead(value);
    recordAccess(lvalue, Write);
  }

  void visitIf(const model::If& branch) {
    const auto& condition = branch.condition;
    const auto isSelfTest = [&](ExprKind kind) {
      return condition.kind == kind &&
             ((isLoopVariable(condition.operands[0]) && condition.operands[1].kind == ExprKind::Self) ||
              (isLoopVariable(condition.operands[1]) && condition.operands[0].kind == ExprKind::Self));
    };
    const bool wasNotSelf = isNotSelf_;
    isNotSelf_ = wasNotSelf || isSelfTest(ExprKind::NotEqual);
    visitBlock(branch.thenBlock);
    isNotSelf_ = wasNotSelf || isSelfTest(ExprKind::Equal);
    visitBlock(branch.elseBlock);
    isNotSelf_ = wasNotSelf;
  }

  void visitCall(const model::CallAction& call) {
    const auto& action = model_.machines[machine_].actions[call.action];
    std::set<Id> calleeAliases;
    for (std::size_t i = 0; i < std::min(call.arguments.size(), action.parameters.size()); ++i) {
      if (isLoopVariable(call.arguments[i])) calleeAliases.insert(action.parameters[i]);
    }
    if (!visitedCalls_.emplace(call.action, calleeAliases, isNotSelf_).second) return;
    loopVariableAliases_.swap(calleeAliases);
    visitBlock(action.body);
    loopVariableAliases_.swap(calleeAliases);
  }

  void visitPeer(const model::Peer& peer, Span span) {
    if (!peer.index || !isLoopVariable(*peer.index)) recordConflict(span, "several iterations use this queue");
  }

  void visitSend(const model::Send& send, Span span) {
    mayAbort_ = true;
    visitPeer(send.to, span);
    if (send.to.machine == machine_ && model_.channels[send.channel].shared && !isNotSelf_) {
      sharedSendsToSelf_.emplace(send.channel, span);
    }
  }

  void visitStatement(const model::Statement& statement) {
    const auto span = statement.span;
    if (const auto* assign = std::get_if<model::Assign>(&statement.action))
      return visitAssign(assign->lvalue, assign->value);
    model::forEachExpr(statement, [&](const Expr& expr) { recordRead(expr); });
    std::visit(
        model::Overloaded{
            [&](const model::Let& let) {
              if (isLoopVariable(let.value)) loopVariableAliases_.insert(let.local);
            },
            [&](const model::Flush& flush) {
              visitPeer(flush.peer, span);
              flushes_.emplace(flush.peer.machine, span);
            },
            [&](const model::Interact& interact) {
              if (observedEvents_.contains(interact.event))
                recordConflict(span, "a service sees these events in order");
            },
            [&](const model::StartTimer& start) { visitStartTimer(start, span); },
            [&](const model::StopTimer& stop) { recordTimerAccess(stop.timer, span, Access::Effect::StoreNone); },
            [&](const model::Send& send) { visitSend(send, span); },
            [&](const model::CallAction& call) { visitCall(call); }, [&](const model::If& branch) { visitIf(branch); },
            [&](const model::For& loop) { visitBlock(loop.body); },
            [&](const model::Goto& /*jump*/) { recordConflict(span, "this skips the iterations that come later"); },
            [&](const auto& /*assertOrCut*/) { mayAbort_ = true; }},
        statement.action);
  }

  void visitBlock(const model::Block& block) {
    for (const auto& statement : block) visitStatement(statement);
  }

  void recordConflict(Span span, std::string reason) {
    if (!conflict_) conflict_ = {.span = span, .reason = std::move(reason), .other = span};
  }

  const model::Model& model_;
  Id machine_;
  const std::set<Id>& observedEvents_;
  /// The locals that hold the value of the loop variable.
  std::set<Id> loopVariableAliases_;
  /// Whether the loop variable is known to differ from `self` in the current branch.
  bool isNotSelf_ = false;
  /// Whether an iteration may block, be cut or fail an assertion.
  bool mayAbort_ = false;
  std::map<Id, std::map<Access, Span>> accesses_;
  std::set<std::tuple<Id, std::set<Id>, bool>> visitedCalls_;
  /// Keyed by machine and by channel, respectively.
  std::map<Id, Span> flushes_;
  std::map<Id, Span> sharedSendsToSelf_;
  std::optional<Conflict> conflict_;
};

std::set<Id> collectObservedEvents(const model::Model& model) {
  std::set<Id> events;
  for (Id event = 0; event < model.events.size(); ++event) {
    if (model.isObserved(event)) events.insert(event);
  }
  return events;
}

}  // namespace

void checkSymmetricLoops(Context& context) {
  const auto observedEvents = collectObservedEvents(context.model);
  for (const auto& machine : context.machines) {
    const InstantiationScope instantiationScope(machine.scope);
    const auto checkLoop = [&](const model::Statement& statement) {
      const auto* loop = std::get_if<model::For>(&statement.action);
      if (loop == nullptr) return;
      const auto& type = *context.model.locals[loop->binder.local].type;
      if (!containsSymmetricType(type)) return;
      const auto conflict =
          IterationEffects(context.model, machine.declaration.id, observedEvents, *loop).findConflict();
      if (!conflict) return;
      // One statement may conflict in every enclosing loop; report it once.
      auto diagnostic = context.diagnostics.reportOnce(
          fmt::format("order {} {}", machine.declaration.id, conflict->span.begin), Code::SymmetricLoop,
          syntax::joinSpans(statement.span, loop->binder.domain.span),
          fmt::format("`{}` is symmetric, but this loop may depend on the order of its iterations", type.name));
      diagnostic.addRelated(conflict->span, conflict->reason)
          .addHelp(
              "let each iteration access only its own elements and its own peer, or make each a step: `for i in …: "
              "tau`");
      if (conflict->other != conflict->span) diagnostic.addRelated(conflict->other, "here");
    };
    model::forEachStatement(machine.getMachine(), checkLoop);
    for (const auto& transition : machine.getMachine().disabled) model::forEachStatement(transition.block, checkLoop);
  }
}

}  // namespace protoreach::sema
