#include "compiler/lowering/services/configuration_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "compiler/ir/evaluation.h"
#include "compiler/lowering/context/size_limits.h"
#include "compiler/lowering/initial_states.h"
#include "compiler/lowering/services/sequence_interner.h"
#include "compiler/lowering/transitions/transition_lowering.h"
#include "compiler/lowering/values/encoding.h"
#include "runtime/source/string_utils.h"

namespace protoreach::lowering {
namespace {

constexpr std::int64_t maxLetterCount = 4096;
constexpr std::uint64_t maxConfigurationCount = 250'000;
/// Limits the product of the numbers of configurations and of guarded commands.
constexpr std::uint64_t maxGuardEvaluations = 50'000'000;
constexpr std::uint64_t maxEdgeCount = 8'000'000;

/// Returns a model in which `machine` is an ordinary service, and every other machine has no state.
model::Model isolateService(model::Model model, Id machine) {
  for (model::Machine& other : model.machines) {
    other.nondeterministic = false;
    if (&other != &model.machines[machine]) other = {.states = {model::State()}};
  }
  model.faults.clear();
  return model;
}

/// Renumbers the configurations by their connected component of `tau` edges. The first one keeps its index.
void groupByTauComponent(ConfigurationGraph& graph) {
  // A union-find structure in which the root of a component is its least member.
  std::vector<Id> parents(graph.configurations.size());
  std::iota(parents.begin(), parents.end(), 0);
  std::vector<Id> order = parents;
  const auto findRoot = [&parents](Id id) {
    while (parents[id] != id) id = parents[id] = parents[parents[id]];
    return id;
  };
  for (const Id id : order) {
    for (const ConfigurationGraph::Edge& edge : graph.configurations[id].tauEdges) {
      if (edge.failure) continue;
      const auto [low, high] = std::ranges::minmax({findRoot(id), findRoot(edge.target)});
      parents[high] = low;
    }
  }
  std::ranges::sort(order, {}, [&](Id id) { return std::pair(findRoot(id), id); });

  std::vector<Id> newIds(order.size());
  for (Id index = 0; index < order.size(); ++index) newIds[order[index]] = index;
  std::vector<ConfigurationGraph::Configuration> oldConfigurations = std::exchange(graph.configurations, {});
  const std::vector<std::int64_t> oldValues = std::exchange(graph.configurationValues, {});
  const std::size_t valueCount = oldValues.size() / order.size();
  for (const Id id : order) {
    ConfigurationGraph::Configuration& configuration =
        graph.configurations.emplace_back(std::move(oldConfigurations[id]));
    for (ConfigurationGraph::Edge& edge : configuration.eventEdges) edge.target = newIds[edge.target];
    for (ConfigurationGraph::Edge& edge : configuration.tauEdges) edge.target = newIds[edge.target];
    graph.configurationValues.append_range(std::span(oldValues).subspan(id * valueCount, valueCount));
  }
}

/// Lowers the transitions of a service in a module of their own, once for each letter, and interprets them.
class ConfigurationExplorer {
 public:
  ConfigurationExplorer(const model::Model& sourceModel, Id machine)
      : model_(isolateService(sourceModel, machine)), machine_(model_.machines[machine]), machineId_(machine) {}

  ConfigurationGraph buildGraph() && {
    try {
      context_.allocateStateVariables();
      service_ = &context_.instances[context_.firstInstances[machineId_]];
      for (Id event = 0; event < model_.events.size(); ++event) {
        if (machine_.mentionsEvent(event)) lowerEvent(event);
      }
      for (Id id = 0; id < machine_.transitions.size(); ++id) {
        if (std::holds_alternative<model::Tau>(machine_.transitions[id].trigger)) lowerCommands(id, std::nullopt, {});
      }
      explore();
    } catch (const ir::SizeLimitExceeded&) {
      throw makeCodeSizeError(context_);
    }
    groupByTauComponent(graph_);
    return std::move(graph_);
  }

 private:
  /// One transition for one letter and one combination of `for` values.
  struct Command {
    Id transition = 0;
    /// Absent for `tau`.
    std::optional<Id> letter;
    std::vector<Id> updatedVariables;
    /// Computes whether the command succeeds, its finding if it does not, and then the updated variables.
    ir::Evaluator effect;
  };

  [[nodiscard]] const model::Observe* getObserve(const model::Transition& transition, Id event) const {
    const auto* observe = std::get_if<model::Observe>(&transition.trigger);
    return observe != nullptr && observe->event == event ? observe : nullptr;
  }

  [[nodiscard]] EventAlphabet createAlphabet(Id event) const {
    EventAlphabet alphabet;
    for (const model::Field& field : model_.events[event].fields) {
      const auto readsField = [&, index = alphabet.radices.size()](const model::Transition& transition) {
        const model::Observe* observe = getObserve(transition, event);
        return observe != nullptr && (observe->patterns[index].boundLocal || observe->patterns[index].expected);
      };
      std::vector<std::int64_t>& radices = alphabet.radices.emplace_back();
      if (std::ranges::none_of(machine_.transitions, readsField)) continue;
      for (const std::int64_t maxValue : getScalarLimits(*field.type)) {
        radices.push_back(std::min(maxValue, maxLetterCount) + 1);
        alphabet.letterCount = std::min(alphabet.letterCount * radices.back(), maxLetterCount + 1);
      }
    }
    if (graph_.letterCount + alphabet.letterCount > maxLetterCount)
      throw makeServiceSizeError(machine_, maxLetterCount, "combinations of an event and its arguments");
    return alphabet;
  }

  void lowerEvent(Id event) {
    const EventAlphabet& alphabet = graph_.alphabets[event] = createAlphabet(event);
    for (std::int64_t letter = 0; letter < alphabet.letterCount; ++letter, ++graph_.letterCount) {
      std::vector<SymbolicValue> fields;
      std::int64_t remaining = letter;
      for (const auto& [field, radices] : std::views::zip(model_.events[event].fields, alphabet.radices)) {
        std::vector<Value> scalars;
        scalars.reserve(radices.size());
        for (const std::int64_t radix : radices)
          scalars.emplace_back(std::exchange(remaining, remaining / radix) % radix);
        fields.push_back(scalars.empty() ? SymbolicValue() : decodeValue(scalars, *field.type));
      }
      for (Id id = 0; id < machine_.transitions.size(); ++id) {
        if (getObserve(machine_.transitions[id], event) != nullptr) lowerCommands(id, graph_.letterCount, fields);
      }
    }
  }

  void lowerCommands(Id id, std::optional<Id> letter, const std::vector<SymbolicValue>& fields) {
    const model::Transition& transition = machine_.transitions[id];
    context_.currentSpan = transition.span;
    ExpressionLowering start(context_, service_);
    start.pathCondition = isInStates(service_->controlState, transition.sources);
    forEachChoice(start, transition.binders, [&](ExpressionLowering& state, const std::string&) {
      for (std::size_t field = 0; field < fields.size(); ++field)
        state.matchPattern(std::get<model::Observe>(transition.trigger).patterns[field], fields[field]);
      state.requireGuard(transition.guard);
      TransitionLowering lowering(std::move(state));
      if (lowering.getGuard().isFalse()) return;
      lowering.execute(transition);
      const ir::Transition command = lowering.buildTransition({.isUrgent = false});
      Value finding = 0;
      for (const ir::FindingPredicate& abort : command.aborts)
        finding = select(abort.condition, abort.finding, finding);
      std::vector results{command.successCondition, finding};
      results.append_range(command.updates | std::views::transform(&ir::Update::value));
      guards_.push_back(command.guard);
      commands_.push_back({id,
                           letter,
                           {std::from_range, command.updates | std::views::transform(&ir::Update::variable)},
                           ir::Evaluator(results)});
    });
  }

  /// Computes whether a configuration is final, whether that can be evaluated, the finding if it cannot, and then the
  /// values for `ConfigurationGraph::configurationValues`.
  ir::Evaluator lowerDescription() {
    ExpressionLowering lowering(context_, service_);
    Value isFinal = false;
    for (Id id = 0; id < machine_.states.size(); ++id) {
      if (!machine_.states[id].final) continue;
      lowering.pathCondition = equal(service_->controlState, id);
      lowering.requireGuard(machine_.states[id].finalWhen);
      isFinal = isFinal || lowering.pathCondition;
    }
    std::vector results{isFinal || !lowering.notAborted, lowering.notAborted, lowering.selectAbortFinding(),
                        service_->controlState};
    for (const auto& [variable, declaration] : std::views::zip(service_->variables, machine_.variables))
      flattenValue(variable.value, *declaration.type, results);
    return ir::Evaluator(results);
  }

  void addInitialConfigurations() {
    lowerInitialStates(context_, {});
    std::vector<std::int64_t> state(
        std::from_range, context_.module.variables | std::views::transform(&ir::StateVariable::initialValue));
    valuations_.intern(state);
    const auto& [variables, values] = context_.module.initialValuations;
    for (std::size_t index = 0; index < values.size(); ++index) {
      state[variables[index % variables.size()]] = values[index];
      if ((index + 1) % variables.size() == 0) valuations_.intern(state);
    }
    graph_.configurations.resize(valuations_.size(), {.isInitial = true});
  }

  Id internFailure(std::int64_t finding) {
    const auto [found, isNew] = failureIds_.try_emplace(finding, graph_.failures.size());
    if (isNew) graph_.failures.push_back(context_.metadata.findings[finding]);
    return found->second;
  }

  ConfigurationGraph::Edge executeCommand(Command& command, const std::vector<std::int64_t>& source) {
    ConfigurationGraph::Edge edge{.letter = command.letter.value_or(0), .transition = command.transition};
    const std::span<const std::int64_t> results = command.effect.evaluate(source);
    if (results[0] == 0) {
      edge.failure = internFailure(results[1]);
      return edge;
    }
    target_ = source;
    for (const auto& [variable, value] : std::views::zip(command.updatedVariables, results.subspan(2)))
      target_[variable] = value;
    edge.target = valuations_.intern(target_);
    return edge;
  }

  void explore() {
    ir::Evaluator guards(guards_);
    ir::Evaluator description = lowerDescription();
    addInitialConfigurations();
    const std::uint64_t maxCount = std::min(maxConfigurationCount, maxGuardEvaluations / (commands_.size() + 1));
    std::uint64_t edgeCount = 0;
    for (Id id = 0; id < valuations_.size(); ++id) {
      if (valuations_.size() > maxCount) throw makeServiceSizeError(machine_, maxCount, "configurations");
      if (edgeCount > maxEdgeCount) throw makeServiceSizeError(machine_, maxEdgeCount, "steps between configurations");
      graph_.configurations.resize(valuations_.size());
      ConfigurationGraph::Configuration& configuration = graph_.configurations[id];
      const std::vector<std::int64_t> source(std::from_range, valuations_[id]);
      const std::span<const std::int64_t> results = description.evaluate(source);
      configuration.isFinal = results[0] != 0;
      if (results[1] == 0) configuration.finalFailure = internFailure(results[2]);
      configuration.state = static_cast<Id>(results[3]);
      graph_.configurationValues.append_range(results.subspan(3));
      for (const auto& [command, isEnabled] : std::views::zip(commands_, guards.evaluate(source))) {
        if (isEnabled == 0) continue;
        (command.letter ? configuration.eventEdges : configuration.tauEdges).push_back(executeCommand(command, source));
        ++edgeCount;
      }
    }
  }

  const model::Model model_;
  const model::Machine& machine_;
  Id machineId_;
  const Options options_{.checks = CheckSet::safety(), .unrolling = ir::Unrolling::Always};
  LoweringContext context_{model_, options_};
  const Instance* service_ = nullptr;
  std::vector<Command> commands_;
  /// One for each of `commands_`.
  std::vector<Value> guards_;
  /// For each configuration, the values of the state variables.
  SequenceInterner<std::int64_t> valuations_;
  std::vector<std::int64_t> target_;
  /// By finding.
  std::map<std::int64_t, Id> failureIds_;
  ConfigurationGraph graph_;
};

}  // namespace

ConfigurationGraph buildConfigurationGraph(const model::Model& model, Id machine) {
  return ConfigurationExplorer(model, machine).buildGraph();
}

CompileError makeServiceSizeError(const model::Machine& service, std::uint64_t limit, std::string_view noun) {
  return CompileError(
      {.code = "too-large-service",
       .message = fmt::format("the nondeterministic service `{}` has more than {} {}", service.name,
                              formatNumber(limit), noun),
       .primary = SpanLabel{.span = service.span},
       .help = {
           "it is compiled for every sequence of events that it allows; make the types of its variables and events "
           "smaller, and reset each variable once its value no longer matters"}});
}

}  // namespace protoreach::lowering
