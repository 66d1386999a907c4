#include "compiler/sema/analysis/warnings.h"

#include <algorithm>
#include <set>

#include "compiler/sema/analysis/control_flow.h"
#include "compiler/sema/analysis/vacuity.h"
#include "compiler/typed_ast/walk.h"

namespace protoreach::sema {
namespace {

using model::Statement;
using model::Transition;

void warnAboutUnreceivedMessages(Context& context) {
  const auto& model = context.model;
  std::set<std::pair<Id, Id>> handled;
  for (const auto& machine : context.machines) {
    for (const auto* transitions : {&machine.getMachine().transitions, &machine.getMachine().disabled}) {
      for (const auto& transition : *transitions) {
        if (const auto* receive = std::get_if<model::Receive>(&transition.trigger))
          handled.emplace(machine.declaration.id, receive->message);
      }
    }
    for (const auto& state : machine.getMachine().states) {
      for (const auto& ignoredMessage : state.ignored) handled.emplace(machine.declaration.id, ignoredMessage.message);
    }
  }
  const auto checkSend = [&](const model::Send* send, Span span) {
    if (send == nullptr || !handled.emplace(send->to.machine, send->message).second) return;
    const auto& receiver = model.machines[send->to.machine];
    const auto& name = model.messages[send->message].name;
    context.diagnostics
        .report(Code::NeverReceived, span, "`{}` is sent, but `{}` never receives it", name, receiver.name)
        .addRelated(receiver.span, fmt::format("this has no `?{0}` and no `ignore {0}`", name));
  };
  for (const auto& machine : model.machines) {
    for (const auto& transition : machine.transitions)
      checkSend(std::get_if<model::Send>(&transition.trigger), transition.triggerSpan);
    model::forEachStatement(machine, [&](const Statement& statement) {
      checkSend(std::get_if<model::Send>(&statement.action), statement.span);
    });
  }
}

/// The search does not report unused transitions of a library's service, so such a service would hold vacuously.
void warnAboutUnperformedEvents(Context& context) {
  std::set<Id> performed;
  const auto recordEvent = [&](const model::Interact* interact) {
    if (interact != nullptr) performed.insert(interact->event);
  };
  const auto visitStatement = [&](const Statement& statement) {
    recordEvent(std::get_if<model::Interact>(&statement.action));
  };
  for (const auto& machine : context.model.machines) {
    for (const auto* transitions : {&machine.transitions, &machine.disabled}) {
      for (const auto& transition : *transitions) {
        recordEvent(std::get_if<model::Interact>(&transition.trigger));
        model::forEachStatement(transition.block, visitStatement);
      }
    }
    for (const auto& action : machine.actions) model::forEachStatement(action.body, visitStatement);
  }
  for (const auto& machine : context.model.machines) {
    for (const auto& transition : machine.transitions) {
      const auto* observe = std::get_if<model::Observe>(&transition.trigger);
      if (observe == nullptr || !performed.insert(observe->event).second) continue;
      context.diagnostics
          .report(Code::NeverHappens, machine.span, "`{}` observes `{}`, which no entity performs", machine.name,
                  context.model.events[observe->event].name)
          .addHelp(fmt::format("an entity performs it with `@{}`", context.model.events[observe->event].name));
    }
  }
  for (const auto& property : context.model.temporalProperties) {
    model::forEachSubformula(property.formula, [&](const model::Formula& atom) {
      if (atom.kind != model::FormulaKind::Event || !performed.insert(atom.event).second) return;
      const auto& name = context.model.events[atom.event].name;
      context.diagnostics
          .report(Code::NeverHappens, property.span, "`{}` tests `{}`, which no entity performs", property.name, name)
          .addHelp(fmt::format("an entity performs it with `@{}`", name));
    });
  }
}

void warnAboutUnstartedTimers(Context& context, const model::Machine& machine) {
  std::set<Id> started;
  const auto recordStart = [&](const Statement& statement) {
    if (const auto* start = std::get_if<model::StartTimer>(&statement.action)) started.insert(start->timer.timer);
  };
  model::forEachStatement(machine, recordStart);
  for (const auto& transition : machine.disabled) model::forEachStatement(transition.block, recordStart);
  for (const auto& transition : machine.transitions) {
    const auto* timeout = std::get_if<model::TimerTimeout>(&transition.trigger);
    if (timeout == nullptr) continue;
    const auto& timer = machine.timers[timeout->timer.timer];
    if (!timer.initial.empty() || !started.insert(timeout->timer.timer).second) continue;
    context.diagnostics
        .report(Code::NeverStarted, transition.triggerSpan, "the timer `{}` is never started, so it never fires",
                timer.name)
        .addHelp(fmt::format("write `start {0}(5)` in a block, or declare it as `timer {0} = 5`", timer.name));
  }
}

bool mentionsLocal(const Expr& expr, Id local) {
  return (expr.kind == ExprKind::Local && expr.id == local) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentionsLocal(operand, local); });
}

void warnAboutAtomicBroadcasts(Context& context, Id sender) {
  const auto& machine = context.model.machines[sender];
  const auto faultTransition = std::ranges::find_if(machine.transitions, [](const Transition& transition) {
    const auto* trigger = std::get_if<model::FaultTrigger>(&transition.trigger);
    return trigger != nullptr && trigger->fault > model::prematureFault;
  });
  if (faultTransition == machine.transitions.end()) return;
  const auto& fault = context.model.faults[std::get<model::FaultTrigger>(faultTransition->trigger).fault];
  const auto checkBroadcast = [&](const model::Send* send, Span span, const model::For* loop) {
    if (send == nullptr) return;
    const auto& to = send->to;
    const auto receiverCount = context.model.machines[to.machine].getInstanceCount() - (to.machine == sender ? 1 : 0);
    const bool isBroadcast = loop == nullptr ? to.addressing == model::Addressing::All
                                             : to.index && mentionsLocal(*to.index, loop->binder.local);
    if (!isBroadcast || receiverCount < 2) return;
    context.diagnostics
        .report(Code::AtomicBroadcast, span,
                "this broadcast is one step, so the fault `{}` of `{}` cannot interrupt it", fault.name, machine.name)
        .addRelated(faultTransition->triggerSpan, "the fault happens only between steps")
        .addHelp(
            "to let only some copies go out, send one a step: `for p in unsent: !m to Node[p] { unsent = unsent - {p} "
            "}`");
  };
  for (const auto& transition : machine.transitions) {
    checkBroadcast(std::get_if<model::Send>(&transition.trigger), transition.triggerSpan, nullptr);
  }
  model::forEachStatement(machine, [&](const Statement& statement) {
    checkBroadcast(std::get_if<model::Send>(&statement.action), statement.span, nullptr);
    const auto* loop = std::get_if<model::For>(&statement.action);
    if (loop == nullptr) return;
    model::forEachStatement(loop->body, [&](const Statement& inner) {
      checkBroadcast(std::get_if<model::Send>(&inner.action), inner.span, loop);
    });
  });
}

bool mustBeUsed(const Declaration& declaration) {
  if (declaration.alias != nullptr) return false;
  switch (declaration.kind) {
    case SymbolKind::Constant:
    case SymbolKind::Type:
    case SymbolKind::Enum:
    case SymbolKind::Record:
    case SymbolKind::Function:
    case SymbolKind::Event:
    case SymbolKind::Template:
    case SymbolKind::Medium:
    case SymbolKind::Variable:
    case SymbolKind::Timer:
    case SymbolKind::Action: return true;
    case SymbolKind::Message: return declaration.id != model::corruptMessage;
    case SymbolKind::Fault: return declaration.id > model::prematureFault;
    case SymbolKind::Local:
      return declaration.span.begin != declaration.span.end && declaration.node->kind == Kind::Let;
    default: return false;
  }
}

/// Skips libraries, whose declarations are for their importers.
void warnAboutUnusedDeclarations(Context& context) {
  if (context.model.name.empty()) return;
  for (const auto& declaration : context.declarations) {
    if (declaration.kind == SymbolKind::EnumMember && declaration.isUsed)
      context.declarations[*declaration.owner].isUsed = true;
  }
  for (const auto& declaration : context.declarations) {
    if (declaration.isUsed || declaration.span.file != 0 || declaration.name.starts_with('_') ||
        !mustBeUsed(declaration))
      continue;
    const auto* missingUse = declaration.kind == SymbolKind::Message ? "sent or received" : "used";
    context.diagnostics.report(Code::Unused, declaration.span, "`{}` is {} that is never {}", declaration.name,
                               describeSymbolKind(declaration.kind), missingUse);
  }
}

}  // namespace

void reportWarnings(Context& context) {
  warnAboutControlFlow(context);
  for (const auto& machine : context.machines) {
    const InstantiationScope instantiationScope(machine.scope);
    warnAboutAtomicBroadcasts(context, machine.declaration.id);
    warnAboutUnstartedTimers(context, machine.getMachine());
  }
  warnAboutUnreceivedMessages(context);
  if (!context.model.name.empty()) warnAboutUnperformedEvents(context);
  warnAboutUnusedDeclarations(context);
  warnAboutVacuity(context);
}

}  // namespace protoreach::sema
