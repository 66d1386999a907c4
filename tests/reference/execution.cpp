#include "tests/reference/execution.h"

#include <algorithm>
#include <variant>

#include "tests/reference/services.h"

namespace protoreach::reference {
namespace {

/// Executes one actor's transition within a step.
class Execution {
 public:
  Execution(const System& system, Locals& locals, std::size_t actor, Step& step)
      : system_(system), locals_(locals), actor_(actor), step_(step), evaluator_(system, step.next, locals, actor) {}

  Outcome executeTransition(const model::Transition& transition) {
    step_.actors.insert(actor_);
    target_ = transition.target.value_or(getActorState().state);
    Outcome outcome = Outcome::Completed;
    const auto* send = std::get_if<model::Send>(&transition.trigger);
    if (send != nullptr && !system_.model.channels[send->channel].isRendezvous()) outcome = tryRun(*send);
    if (const auto* timeout = std::get_if<model::TimerTimeout>(&transition.trigger)) getTimer(timeout->timer).reset();
    if (const auto* interact = std::get_if<model::Interact>(&transition.trigger)) outcome = tryRun(*interact);
    if (outcome == Outcome::Completed) outcome = run(transition.block);
    getActorState().state = target_;
    return outcome == Outcome::Goto ? Outcome::Completed : outcome;
  }

 private:
  ActorState& getActorState() { return step_.next.actors[actor_]; }

  TimerState& getTimer(const model::TimerRef& reference) {
    return getActorState().timers[reference.timer][evaluator_.resolveTimerElement(reference)];
  }

  template <class Action>
  Outcome tryRun(const Action& action) {
    try {
      return run(action);
    } catch (const RuntimeError&) {
      return Outcome::Error;
    }
  }

  Outcome run(const model::Block& block) {
    for (const model::Statement& statement : block) {
      const Outcome outcome = std::visit([this](const auto& action) { return this->tryRun(action); }, statement.action);
      if (outcome != Outcome::Completed) return outcome;
    }
    return Outcome::Completed;
  }

  Value& resolveLvalue(const model::Expr& expr) {
    if (expr.kind == model::ExprKind::Variable) return getActorState().variables[expr.id];
    Value& outer = resolveLvalue(expr.operands[0]);
    if (outer.none) throw RuntimeError{};
    if (expr.kind == model::ExprKind::Unwrap) return outer;
    if (expr.kind == model::ExprKind::Field) return outer.items[expr.id];
    return outer.items[getItemIndex(outer, *expr.operands[0].type, evaluator_.evaluateNumber(expr.operands[1]))];
  }

  Outcome run(const model::Assign& assign) {
    Value& stored = resolveLvalue(assign.lvalue);
    stored = checkRange(evaluator_.evaluate(assign.value), *assign.lvalue.type);
    return Outcome::Completed;
  }

  Outcome run(const model::Let& let) {
    locals_[let.local] = evaluator_.evaluate(let.value);
    return Outcome::Completed;
  }

  Outcome run(const model::CallAction& call) {
    const model::Action& action = system_.getMachine(actor_).actions[call.action];
    evaluator_.bindArguments(call.arguments, action.parameters);
    return run(action.body);
  }

  Outcome run(const model::Goto& jump) {
    target_ = jump.state;
    return Outcome::Goto;
  }

  static Outcome run(const model::Cut& /*cut*/) { return Outcome::Cut; }

  Outcome run(const model::StartTimer& start) {
    TimerState& timer = getTimer(start.timer);
    const std::int64_t earliest = evaluator_.evaluateNumber(start.earliest);
    const std::int64_t latest = start.latest ? evaluator_.evaluateNumber(*start.latest) : earliest;
    if (earliest < 0 || latest < earliest) return Outcome::Error;
    timer = model::Duration{earliest, latest};
    return Outcome::Completed;
  }

  Outcome run(const model::StopTimer& stop) {
    getTimer(stop.timer).reset();
    return Outcome::Completed;
  }

  Outcome run(const model::Assume& assumption) {
    if (evaluator_.evaluateCondition(assumption.condition)) return Outcome::Completed;
    // An optional step that blocks has no effect at all.
    step_.regular = false;
    return Outcome::Blocked;
  }

  Outcome run(const model::Assert& assertion) {
    return evaluator_.evaluateCondition(assertion.condition) ? Outcome::Completed : Outcome::AssertionFailure;
  }

  Outcome run(const model::If& branch) {
    return run(evaluator_.evaluateCondition(branch.condition) ? branch.thenBlock : branch.elseBlock);
  }

  Outcome run(const model::For& loop) {
    const bool symmetric = system_.model.locals[loop.binder.local].type->kind == model::TypeKind::Symmetric;
    Outcome outcome = Outcome::Completed;
    for (const Value& member : evaluator_.evaluateDomain(loop.binder.domain)) {
      locals_[loop.binder.local] = member;
      outcome = std::max(outcome, run(loop.body));
      if (outcome != Outcome::Completed && !symmetric) break;
    }
    return outcome;
  }

  Outcome run(const model::Send& send) {
    const model::Channel& channel = system_.model.channels[send.channel];
    const Entry entry{send.message, actor_,
                      evaluator_.evaluateFields(send.arguments, system_.model.messages[send.message].fields)};
    for (const std::size_t receiver : evaluator_.resolvePeer(send.to)) {
      const std::size_t id = system_.findQueue(send.channel, actor_, receiver);
      std::vector<Entry>& queue = step_.next.queues[id];
      if (channel.capacity && std::ssize(queue) >= *channel.capacity) {
        if (channel.dropping) continue;
        return Outcome::Blocked;
      }
      if (!channel.capacity && queue.size() >= system_.bound) {
        step_.overflowedQueues.insert(id);
        return Outcome::QueueOverflow;
      }
      queue.push_back(entry);
    }
    return Outcome::Completed;
  }

  Outcome run(const model::Flush& flush) {
    for (const std::size_t peer : evaluator_.resolvePeer(flush.peer)) {
      for (std::size_t queue = 0; queue < system_.queues.size(); ++queue) {
        const std::size_t receiver = system_.queues[queue].receiver;
        std::erase_if(step_.next.queues[queue], [&](const Entry& entry) {
          return (entry.sender == actor_ && receiver == peer) || (entry.sender == peer && receiver == actor_);
        });
      }
    }
    return Outcome::Completed;
  }

  Outcome run(const model::Interact& interact) {
    const EventOccurrence occurrence{
        interact.event, evaluator_.evaluateFields(interact.arguments, system_.model.events[interact.event].fields)};
    step_.events.push_back(occurrence);
    return notifyServices(system_, locals_, occurrence, step_);
  }

  const System& system_;
  Locals& locals_;
  std::size_t actor_;
  Step& step_;
  Evaluator evaluator_;
  Id target_ = 0;
};

}  // namespace

void execute(const System& system, Locals& locals, std::size_t actor, const model::Transition& transition, Step& step) {
  step.outcome = Execution(system, locals, actor, step).executeTransition(transition);
}

}  // namespace protoreach::reference
