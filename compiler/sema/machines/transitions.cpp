#include "compiler/sema/machines/transitions.h"

#include <algorithm>

#include "compiler/sema/declarations/channels.h"
#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/expressions/patterns.h"
#include "compiler/sema/machines/returns.h"
#include "compiler/sema/machines/routing.h"
#include "compiler/sema/machines/statements.h"
#include "compiler/sema/machines/timers.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {
namespace {

bool isConstantFalse(Context& context, const std::optional<Expr>& guard) {
  if (!guard || !isConstant(*guard)) return false;
  const auto value = tryEvaluate(context, *guard);
  return value && value->number == 0;
}

class TransitionChecker {
 public:
  TransitionChecker(MachineScope& machine, const Node& node)
      : context_(machine.scope.context), scope_(machine.scope.makeChild(node.span)), node_(node) {}

  model::Transition buildTransition() {
    const auto initialErrorCount = context_.diagnostics.getErrorCount();
    const auto& binders = node_.findChild(Kind::Binders);
    const auto& elseToken = node_.findToken("else");
    const auto& firstPart = node_.getNamedChild(binders ? 1 : 0);
    const bool omitsTrigger =
        firstPart.kind == Kind::Guard || firstPart.kind == Kind::Target || firstPart.kind == Kind::Block;
    const auto& trigger = omitsTrigger ? elseToken : firstPart;
    model::Transition transition{
        .span = node_.span, .triggerSpan = trigger.span, .binders = checkBinders(scope_, binders)};
    if (const auto& may = node_.findToken("may")) transition.may = !rejectInService(scope_, may.span, "use `may`");
    if (elseToken) transition.isElse = !rejectInService(scope_, elseToken.span, "use `else`");
    if (!omitsTrigger) transition.trigger = checkTrigger(trigger).value_or(model::Tau{});
    if (const auto& guard = node_.findChild(Kind::Guard))
      transition.guard = checkCondition(scope_, guard.getNamedChild(0));
    if (auto matches = patterns_.takeCondition(); matches && !isConstantFalse(context_, transition.guard))
      transition.guard = transition.guard ? makeConjunction(std::move(matches), std::move(*transition.guard)) : matches;
    if (const auto& target = node_.findChild(Kind::Target))
      transition.target = scope_.machine->resolveState(target.getNamedChild(0));
    auto& machine = *scope_.machine;
    machine.choiceBinders = machine.getMachine().service ? nullptr : &transition.binders;
    transition.block = checkBlock(scope_, node_.findChild(Kind::Block));
    machine.choiceBinders = nullptr;
    eliminateReturns(machine, transition.block);
    // Another error, such as a misspelling, may be why a name is unused.
    if (context_.diagnostics.getErrorCount() == initialErrorCount) reportUnusedNames();
    return transition;
  }

 private:
  std::optional<model::Trigger> checkTrigger(const Node& node) {
    if (!node) return std::nullopt;
    if (node.kind == Kind::Interact && scope_.machine->getMachine().service) return checkObserve(node);
    if (node.kind == Kind::Tau && scope_.machine->getMachine().nondeterministic) return model::Tau{};
    if (rejectInService(scope_, node.span, "have this trigger")) {
      if (node.kind == Kind::Receive) checkPatterns(node, nullptr);
      return std::nullopt;
    }
    switch (node.kind) {
      case Kind::Send: return checkSend(scope_, node, true);
      case Kind::Interact: return checkInteract(scope_, node);
      case Kind::Receive: return checkReceive(node);
      case Kind::Timeout: return checkTimeout(node);
      case Kind::FaultTrigger: {
        const auto* fault = scope_.resolveName(&Namespaces::faults, node.getNamedChild(0), "fault");
        return model::FaultTrigger{fault == nullptr ? 0 : fault->id};
      }
      default: return model::Tau{};
    }
  }

  std::optional<model::Trigger> checkTimeout(const Node& node) {
    if (const auto& timerNode = node.findChild(Kind::TimerRef)) {
      auto timer = checkTimerRef(scope_, timerNode);
      return timer ? std::optional(model::TimerTimeout{std::move(*timer)}) : std::nullopt;
    }
    if (!node.findToken("late")) return model::Timeout{};
    return model::Timeout{.priority =
                              node.getNamedChild(0) ? checkExpr(scope_, node.getNamedChild(0)).value.number : 0};
  }

  std::optional<model::Observe> checkObserve(const Node& node) {
    const auto* event = scope_.resolveName(&Namespaces::events, node.getNamedChild(0), "event");
    auto patterns = checkPatterns(node, event);
    if (event == nullptr) return std::nullopt;
    return model::Observe{.event = event->id, .patterns = std::move(patterns)};
  }

  model::Receive checkReceive(const Node& node) {
    const auto* message = scope_.resolveName(&Namespaces::messages, node.getNamedChild(0), "message", Role::Receive);
    model::Receive receive{.message = message == nullptr ? 0 : message->id, .patterns = checkPatterns(node, message)};
    const auto& from = node.findChild(Kind::Peer);
    const auto* sender = resolveEntity(scope_, from.getNamedChild(0));
    if (sender != nullptr) receive.from = sender->id;
    if (from.getNamedChild(1)) {
      const auto index = sender == nullptr ? getErrorType() : context_.model.machines[sender->id].index;
      if (!index) reportNotAFamily(context_, *sender, from.span);
      receive.fromIndex = patterns_.checkIndexPatterns(from, index ? index : getErrorType());
    }
    if (message != nullptr && (!from || sender != nullptr)) checkReceiveRoute(scope_, node, message->id, receive.from);
    return receive;
  }

  /// Checks the patterns of `trigger`. Binds their names even if `signature` is null or has a different arity.
  std::vector<model::Pattern> checkPatterns(const Node& trigger, const Declaration* signature) {
    const auto fields = signature == nullptr ? Parameters() : getParameters(*signature);
    const bool hasMatchingArity =
        signature != nullptr && checkArgumentCount(context_, trigger, signature, fields.size());
    std::vector<model::Pattern> patterns;
    for (const auto& node : trigger.findChild(Kind::Arguments).getNamedChildren()) {
      patterns.push_back(patterns_.checkFieldPattern(
          node, hasMatchingArity ? fields[patterns.size()] : Parameter{.type = getErrorType()}));
    }
    return patterns;
  }

  void reportUnusedNames() {
    for (const auto* name : patterns_.getBoundNames()) {
      if (name->isUsed || isError(name->type)) continue;
      auto diagnostic = context_.diagnostics.report(Code::UnusedPattern, name->span,
                                                    "the pattern `{}` binds a name that is never used", name->name);
      if (!diagnostic) continue;
      const auto& members = stripOptional(name->type)->members;
      diagnostic.setLabel("a new name, so it matches anything")
          .setFix(name->span, "_")
          .suggestSpelling(name->name, members.empty() ? context_.globals.listVisibleNames() : members)
          .addHelp("to match anything, write `_`");
    }
  }

  Context& context_;
  Scope scope_;
  const Node& node_;
  PatternChecker patterns_{scope_, true};
};

bool isRendezvous(const model::Model& model, Id machine, const model::Transition& transition) {
  if (const auto* send = std::get_if<model::Send>(&transition.trigger))
    return model.channels[send->channel].isRendezvous();
  const auto* receive = std::get_if<model::Receive>(&transition.trigger);
  return receive != nullptr && std::ranges::any_of(model.channels, [&](const model::Channel& channel) {
           return channel.isRendezvous() && channel.receiver == machine &&
                  std::ranges::contains(channel.messages, receive->message);
         });
}

bool shareSourceState(const model::Transition& left, const model::Transition& right) {
  return std::ranges::any_of(left.sources, [&](Id state) { return std::ranges::binary_search(right.sources, state); });
}

}  // namespace

void checkElseTransitions(const MachineScope& machine) {
  auto& context = machine.scope.context;
  const auto& transitions = machine.getMachine().transitions;
  for (auto transition = transitions.begin(); transition != transitions.end(); ++transition) {
    if (!transition->isElse) continue;
    const auto precedes = [&](const model::Transition& other) {
      return other.span.begin < transition->span.begin && shareSourceState(other, *transition);
    };
    const auto rendezvous = std::ranges::find_if(transitions.begin(), transition + 1, [&](const auto& other) {
      return shareSourceState(other, *transition) && isRendezvous(context.model, machine.declaration.id, other);
    });
    const auto* timeout = std::get_if<model::Timeout>(&transition->trigger);
    if (timeout != nullptr && timeout->priority) {
      context.diagnostics
          .report(Code::MisplacedConstruct, transition->triggerSpan, "a late timeout cannot be marked `else`")
          .addHelp("it already yields to other steps; order late timeouts by rank, as in `timeout late 1`");
    } else if (rendezvous != transition + 1) {
      context.diagnostics
          .report(Code::InvalidRendezvous, transition->span, "an `else` transition cannot be or follow a rendezvous")
          .addRelated(rendezvous->triggerSpan, "this message has a channel with `capacity 0`");
    } else if (std::ranges::none_of(transitions, precedes) &&
               std::ranges::none_of(machine.getMachine().disabled, precedes)) {
      context.diagnostics
          .report(Code::MisplacedConstruct, transition->span, "no transition of its state precedes this `else`")
          .addHelp("it has lower priority than the transitions that are written before it");
    }
  }
}

void checkTransition(MachineScope& machine, const Node& node, const std::vector<Id>& sources) {
  auto transition = TransitionChecker(machine, node).buildTransition();
  transition.sources = sources;
  const bool disabled = sources.empty() || isConstantFalse(machine.scope.context, transition.guard);
  (disabled ? machine.getMachine().disabled : machine.getMachine().transitions).push_back(std::move(transition));
}

}  // namespace protoreach::sema
