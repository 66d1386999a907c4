#include "compiler/analysis/live_variables/live_variables.h"

#include <algorithm>

#include "compiler/analysis/live_variables/abstract_evaluator.h"
#include "compiler/lowering/properties/property_read_set.h"
#include "compiler/lowering/values/encoding.h"

namespace protoreach::analysis {
namespace {

using model::Expr;
using model::ExprKind;
using model::Type;

/// Appends to `scalars` the entry of `isClearable` for each component of `location`, once per scalar of the component.
void appendPerScalar(const AbstractValue& location, const Type& type, const std::vector<bool>& isClearable,
                     std::vector<bool>& scalars) {
  if (!location.elements)
    scalars.insert(scalars.end(), lowering::getScalarLimits(type).size(), isClearable[location.node]);
  for (std::size_t index = 0; index < getTupleSize(type); ++index)
    appendPerScalar(location.getElement(index), getTupleElementType(type, index), isClearable, scalars);
}

/// Abstractly executes each transition from each of its source states. A variable has one location per control state of
/// its machine.
class LiveVariableAnalysis {
 public:
  explicit LiveVariableAnalysis(const model::Model& model)
      : model_(model), evaluator_(model, graph_, [this](const Expr& variable) { return readVariable(variable); }) {}

  DeadVariableSet analyze(bool observesTemporal) {
    for (const model::Machine& machine : model_.machines) addLocations(machine);
    for (machine_ = 0; machine_ < model_.machines.size(); ++machine_) executeMachine();
    for (const model::Property& property : model_.properties) {
      bindChoices(property.binders);
      evaluator_.markUsed(property.condition);
    }
    for (const model::Constraint& constraint : model_.constraints) evaluator_.markUsed(constraint.condition);
    for (const model::Property& atom : lowering::listStateAtoms(model_)) {
      bindChoices(atom.binders);
      evaluator_.markUsed(atom.condition);
    }
    if (observesTemporal) markTemporalValuesUsed();
    return collectResults();
  }

 private:
  using Environment = std::vector<AbstractValue>;

  void markTemporalValuesUsed() {
    for (const auto& [key, fields] : messages_) {
      for (const AbstractValue& field : fields) graph_.markUsed(field);
    }
    for (const model::TemporalProperty& property : model_.temporalProperties) {
      model::forEachSubformula(property.formula, [this](const model::Formula& formula) {
        for (std::size_t index = 0; index < formula.arguments.size(); ++index) {
          if (formula.arguments[index].has_value()) graph_.markUsed(getEventFields(formula.event)[index]);
        }
      });
    }
  }

  void addLocations(const model::Machine& machine) {
    std::vector<Environment>& byState = locations_.emplace_back(machine.states.size());
    for (const model::Variable& variable : machine.variables) {
      for (Environment& environment : byState) environment.push_back(graph_.createLocation(*variable.type));
      const auto assignInitialValue = [&](const model::Value& initial) {
        graph_.addAssignment(byState.front().back(), graph_.convertForStore({.literal = &initial}, *variable.type));
      };
      std::ranges::for_each(variable.initial, assignInitialValue);
      for (const auto& choices : variable.initialChoices) std::ranges::for_each(choices, assignInitialValue);
    }
  }

  const Environment& getFieldLocations(Environment& environment, const model::Signature& signature) {
    while (environment.size() < signature.fields.size())
      environment.push_back(graph_.createLocation(*signature.fields[environment.size()].type));
    return environment;
  }
  const Environment& getMessageFields(Id receiver, Id id) {
    return getFieldLocations(messages_[{receiver, id}], model_.messages[id]);
  }
  const Environment& getEventFields(Id id) { return getFieldLocations(events_[id], model_.events[id]); }

  AbstractValue readQueuedFields(Id message) {
    AbstractValue all;
    for (const auto& [key, fields] : messages_) {
      if (key.second != message) continue;
      for (const AbstractValue& field : fields) all = graph_.joinAll(all, field);
    }
    return all;
  }

  AbstractValue readVariable(const Expr& variable) {
    if (variable.kind == ExprKind::QueuedMessage) return readQueuedFields(variable.id);
    if (machine_ < model_.machines.size()) return environment_.value()[variable.id];
    // A property may read a variable in any control state.
    AbstractValue any = locations_[variable.machine].front()[variable.id];
    for (const Environment& environment : locations_[variable.machine])
      any = graph_.mergeBranches(any, environment[variable.id]);
    return any;
  }

  void executeMachine() {
    const model::Machine& machine = model_.machines[machine_];
    for (Id state = 0; state < machine.states.size(); ++state) {
      environment_ = locations_[machine_][state];
      if (machine.states[state].finalWhen) evaluator_.markUsed(*machine.states[state].finalWhen);
    }
    for (const model::Transition& transition : machine.transitions) {
      for (const Id source : transition.sources) {
        environment_ = locations_[machine_][source];
        bindChoices(transition.binders);
        std::visit([this](const auto& trigger) { executeStatement(trigger); }, transition.trigger);
        if (transition.guard) evaluator_.markUsed(*transition.guard);
        execute(transition.block);
        executeStatement(model::Goto{transition.target.value_or(source)});
        // Without variables, all source states give the same result.
        if (machine.variables.empty()) break;
      }
    }
  }

  void bindChoices(const std::vector<model::Binder>& binders) {
    for (const model::Binder& binder : binders) graph_.markUsed(evaluator_.bindToAny(binder.local, binder.domain));
  }

  void matchPattern(const model::Pattern& pattern, AbstractValue subject) {
    subject.isWithinType = true;
    if (pattern.boundLocal) evaluator_.locals[*pattern.boundLocal] = subject;
    if (pattern.expected) graph_.markUsed(graph_.joinAll(subject, evaluator_.evaluate(*pattern.expected)));
  }

  void matchPattern(const std::vector<model::Pattern>& patterns, const Environment& fields) {
    for (std::size_t index = 0; index < fields.size(); ++index) matchPattern(patterns[index], fields[index]);
  }

  void passArguments(const std::vector<Expr>& arguments, const model::Signature& signature, const Environment& fields) {
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const Type& type = *signature.fields[index].type;
      graph_.addAssignment(fields[index],
                           graph_.convertForStore(evaluator_.evaluateChecked(arguments[index], type), type));
    }
  }

  void execute(const model::Block& block) {
    for (const model::Statement& statement : block) {
      if (environment_) std::visit([this](const auto& action) { executeStatement(action); }, statement.action);
    }
  }

  void executeStatement(const model::Tau& /*trigger*/) {}
  void executeStatement(const model::Timeout& /*trigger*/) {}
  void executeStatement(const model::FaultTrigger& /*trigger*/) {}
  void executeStatement(const model::Observe& observe) {
    matchPattern(observe.patterns, getEventFields(observe.event));
    // The variables of a nondeterministic service cannot be cleared, so whatever reaches them stays in the state.
    if (!model_.machines[machine_].nondeterministic) return;
    for (const AbstractValue& field : getEventFields(observe.event)) graph_.markUsed(field);
  }
  void executeStatement(const model::Receive& receive) {
    matchPattern(receive.patterns, getMessageFields(machine_, receive.message));
    matchPattern(receive.fromIndex, {});
  }

  void executeStatement(const model::Send& send) {
    passArguments(send.arguments, model_.messages[send.message], getMessageFields(send.to.machine, send.message));
    usePeerIndex(send.to);
  }
  void executeStatement(const model::Interact& interact) {
    passArguments(interact.arguments, model_.events[interact.event], getEventFields(interact.event));
  }
  void executeStatement(const model::Flush& flush) { usePeerIndex(flush.peer); }
  void usePeerIndex(const model::Peer& peer) {
    if (peer.index) evaluator_.markUsed(*peer.index);
  }

  void executeStatement(const model::TimerTimeout& timeout) { useTimerIndex(timeout.timer); }
  void executeStatement(const model::StopTimer& stop) { useTimerIndex(stop.timer); }
  void executeStatement(const model::StartTimer& start) {
    useTimerIndex(start.timer);
    evaluator_.markUsed(start.earliest);
    if (start.latest) evaluator_.markUsed(*start.latest);
  }
  void useTimerIndex(const model::TimerRef& timer) {
    if (timer.index) evaluator_.markUsed(*timer.index);
  }

  void executeStatement(const model::Assume& assumption) { evaluator_.markUsed(assumption.condition); }

  // A `cut` does not end the path, because the other iterations of a symmetric loop still execute what follows it.
  void executeStatement(const model::Cut& /*cut*/) {}
  void executeStatement(const model::Assert& assertion) { evaluator_.markUsed(assertion.condition); }
  void executeStatement(const model::Let& let) { evaluator_.locals[let.local] = evaluator_.evaluate(let.value); }

  void executeStatement(const model::CallAction& call) {
    const model::Action& action = model_.machines[machine_].actions[call.action];
    evaluator_.bindParameters(action.parameters, call.arguments);
    execute(action.body);
  }

  void executeStatement(const model::Goto& jump) {
    assignAll(locations_[machine_][jump.state]);
    environment_.reset();
  }

  void assignAll(const Environment& locations) {
    graph_.chargeBudget(locations.size());
    for (std::size_t id = 0; environment_ && id < locations.size(); ++id)
      graph_.addAssignment(locations[id], (*environment_)[id]);
  }

  void executeStatement(const model::Assign& assign) {
    const Type& type = *assign.lvalue.type;
    assignLocation(assign.lvalue, graph_.convertForStore(evaluator_.evaluateChecked(assign.value, type), type));
  }

  void assignLocation(const Expr& location, const AbstractValue& newValue) {
    if (location.kind == ExprKind::Variable) {
      (*environment_)[location.id] = newValue;
      return;
    }
    const Expr& base = location.operands[0];
    const Type& type = *base.type;
    if (getTupleSize(type) == 0)
      return assignLocation(base,
                            graph_.convertForStore(graph_.joinAll(evaluator_.evaluate(location), newValue), type));

    const AbstractValue aggregate = evaluator_.evaluate(base);
    const AbstractValue index = location.kind == ExprKind::Index
                                    ? evaluator_.evaluateChecked(location.operands[1], *type.index)
                                    : AbstractValue{};
    const std::optional<std::size_t> position =
        location.kind == ExprKind::Index ? getConstantIndex(index, type) : location.id;
    std::vector<AbstractValue> elements(getTupleSize(type));
    graph_.chargeBudget(elements.size());
    for (std::size_t offset = 0; offset < elements.size(); ++offset) {
      elements[offset] = position ? aggregate.getElement(offset)
                                  : graph_.mergeBranches(aggregate.getElement(offset), newValue, index.node);
    }
    if (position) elements[*position] = newValue;
    assignLocation(base, AbstractValue::makeTuple(std::move(elements)));
  }

  void executeStatement(const model::If& branch) {
    evaluator_.markUsed(branch.condition);
    graph_.chargeBudget(environment_->size());
    std::optional<Environment> other = environment_;
    execute(branch.thenBlock);
    std::swap(environment_, other);
    execute(branch.elseBlock);
    if (!environment_) std::swap(environment_, other);
    for (std::size_t id = 0; other && id < other->size(); ++id)
      (*environment_)[id] = graph_.mergeBranches((*environment_)[id], (*other)[id]);
  }

  void executeStatement(const model::For& loop) {
    const auto& [local, domain] = loop.binder;
    const AbstractValue values = evaluator_.bindToAny(local, domain);
    graph_.markUsed(values);
    if (!isConstantRange(domain, values.range)) return executeLoop(loop.body);
    // Unroll the loop, so that one which assigns every element of an array kills the old value.
    for (std::uint64_t offset = 0; offset <= values.range.getSpan(); ++offset) {
      const std::int64_t number = values.range.low + static_cast<std::int64_t>(offset);
      evaluator_.locals[local] = {.range = {number, number}};
      graph_.chargeBudget(1);
      execute(loop.body);
    }
  }

  bool isConstantRange(const Expr& domain, ir::Interval range) {
    return domain.kind == ExprKind::Range &&
           evaluator_.evaluate(domain.operands[0]).range == ir::Interval{range.low, range.low} &&
           evaluator_.evaluate(domain.operands[1]).range == ir::Interval{range.high, range.high};
  }

  /// Executes `body` an arbitrary number of times.
  void executeLoop(const model::Block& body) {
    Environment loopHeader;
    for (const model::Variable& variable : model_.machines[machine_].variables)
      loopHeader.push_back(graph_.createLocation(*variable.type));
    assignAll(loopHeader);
    environment_ = loopHeader;
    execute(body);
    assignAll(loopHeader);
    environment_ = loopHeader;
  }

  DeadVariableSet collectResults() const {
    const std::vector<bool> isClearable = graph_.findClearableNodes();
    DeadVariableSet dead;
    for (Id machine = 0; machine < model_.machines.size(); ++machine) {
      for (Id id = 0; id < model_.machines[machine].variables.size(); ++id) {
        dead.variables[{machine, id}] = getDeadStates(machine, id, isClearable);
      }
    }
    for (const auto& [key, fields] : messages_) {
      for (std::size_t index = 0; index < fields.size(); ++index) {
        appendPerScalar(fields[index], *model_.messages[key.second].fields[index].type, isClearable,
                        dead.messages[key]);
      }
    }
    return dead;
  }

  std::vector<DeadVariableSet::StateSet> getDeadStates(Id machine, Id variable,
                                                       const std::vector<bool>& isClearable) const {
    const std::vector<Environment>& byState = locations_[machine];
    std::vector<DeadVariableSet::StateSet> states;
    for (Id state = 0; state < byState.size(); ++state) {
      std::vector<bool> scalars;
      appendPerScalar(byState[state][variable], *model_.machines[machine].variables[variable].type, isClearable,
                      scalars);
      states.resize(scalars.size());
      for (std::size_t scalar = 0; scalar < scalars.size(); ++scalar) {
        if (!scalars[scalar]) continue;
        states[scalar].resize(state / 64 + 1);
        states[scalar].back() |= std::uint64_t{1} << state % 64;
      }
    }
    return states;
  }

  const model::Model& model_;
  DependenceGraph graph_;
  AbstractEvaluator evaluator_;
  /// By machine and state.
  std::vector<std::vector<Environment>> locations_;
  /// By receiving machine and message.
  std::map<std::pair<Id, Id>, Environment> messages_;
  std::map<Id, Environment> events_;
  /// The current machine; equal to the machine count while properties are analysed.
  Id machine_ = 0;
  /// The variables of the current machine; absent after a `goto`.
  std::optional<Environment> environment_;
};

}  // namespace

DeadVariableSet findDeadVariables(const model::Model& model, bool observesTemporal) {
  try {
    return LiveVariableAnalysis(model).analyze(observesTemporal);
  } catch (const ir::SizeLimitExceeded&) {
    return {};
  }
}

}  // namespace protoreach::analysis
