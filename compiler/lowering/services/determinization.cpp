#include "compiler/lowering/services/determinization.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "compiler/lowering/services/subset_automaton.h"
#include "compiler/lowering/transitions/transition_lowering.h"
#include "runtime/program/metadata/service_automaton.h"

namespace protoreach::lowering {
namespace {

void collectSymmetricTypes(const model::Type& type, std::set<std::string>& names) {
  if (type.kind == model::TypeKind::Symmetric) names.insert(type.name);
  if (type.index) collectSymmetricTypes(*type.index, names);
  if (type.element) collectSymmetricTypes(*type.element, names);
  for (const model::Field& field : type.fields) collectSymmetricTypes(*field.type, names);
}

/// Turns the automaton of a service into constant tables, state predicates and metadata.
class ServiceTableBuilder {
 public:
  ServiceTableBuilder(LoweringContext& context, Instance& service)
      : context_(context),
        service_(service),
        machine_(*service.machine),
        graph_(buildConfigurationGraph(context.model, service.machineId)),
        automaton_(buildSubsetAutomaton(graph_, machine_)) {}

  void addAll() {
    const auto tables = std::make_shared<ServiceTables>();
    service_.tables = tables;
    service_.configurationSet = context_.addStateVariable({.name = machine_.name + ".configurations",
                                                           .maxValue = sets_.size() - 1,
                                                           .layoutGroup = service_.id,
                                                           .owner = service_.id},
                                                          machine_.span);
    addEventTables(*tables);
    addOutcomeTables(*tables);
    addStatePredicates(*tables);
    addMetadata(*tables);
  }

 private:
  /// Adds a table with `padding` zeros, and then `getElement(index)` for each index below `count`.
  ir::ConstantTable addTable(std::size_t padding, std::size_t count, const auto& getElement) const {
    std::vector<std::int32_t> elements(padding);
    elements.reserve(padding + count);
    for (Id index = 0; index < count; ++index) elements.push_back(static_cast<std::int32_t>(getElement(index)));
    return context_.module.pool->addTable(elements);
  }

  void addEventTables(ServiceTables& tables) const {
    Id firstLetter = 0;
    for (const auto& [event, alphabet] : graph_.alphabets) {
      const auto width = static_cast<Id>(alphabet.letterCount);
      const auto getOutcome = [&](Id index) {
        return automaton_.outcomes[index / width * graph_.letterCount + firstLetter + index % width];
      };
      tables.events[event] = {alphabet, addTable(0, std::size_t{sets_.size()} * width, getOutcome)};
      firstLetter += width;
      for (const auto& [field, radices] : std::views::zip(context_.model.events[event].fields, alphabet.radices)) {
        if (!radices.empty()) collectSymmetricTypes(*field.type, tables.symmetricTypes);
      }
    }
  }

  void addOutcomeTables(ServiceTables& tables) const {
    const auto addOutcomeTable = [this](const auto& getElement) {
      return addTable(1 + graph_.failures.size(), automaton_.successes.size(),
                      [&](Id id) { return getElement(automaton_.successes[id]); });
    };
    tables.failures = graph_.failures;
    tables.targetSets = addOutcomeTable([](auto outcome) { return outcome.front(); });
    tables.targetStates = addOutcomeTable([this](auto outcome) {
      return graph_.configurations[ServiceAutomaton::getFirstMember(sets_[outcome.front()].front())].state;
    });
    for (std::size_t index = 1; index <= automaton_.initialCoverageMasks.size(); ++index)
      tables.coverageMasks.push_back(addOutcomeTable([index](auto outcome) { return outcome[index]; }));
    for (Id id = 0; id < machine_.transitions.size(); ++id)
      tables.coverageFlags.push_back(context_.getFlag(FlagKind::ServiceTransition, service_.machineId, id));
    for (Id id = 0; id < machine_.states.size(); ++id)
      tables.coverageFlags.push_back(context_.getFlag(FlagKind::ServiceState, service_.machineId, id));
  }

  void addStatePredicates(ServiceTables& tables) const {
    const auto lookUpBySet = [this](const auto& getElement) {
      return context_.module.pool->lookUp(addTable(0, sets_.size(), getElement), service_.configurationSet);
    };
    const auto isFinal = [this](Id set) {
      bool hasFinalMember = false;
      ServiceAutomaton::forEachMember(sets_[set],
                                      [&](Id member) { hasFinalMember |= graph_.configurations[member].isFinal; });
      return hasFinalMember;
    };
    tables.isFinal = !equal(lookUpBySet(isFinal), 0);
    const Value finalFailure = lookUpBySet([this](Id set) {
      std::optional<Id> first;
      if (graph_.failures.empty()) return Id{0};
      ServiceAutomaton::forEachMember(
          sets_[set], [&](Id member) { keepFirstFailure(graph_, first, graph_.configurations[member].finalFailure); });
      return first ? *first + 1 : 0;
    });

    RegionBuilder region;
    for (Id failure = 0; failure < finalFailure.getMax(); ++failure)
      region.addFinding(equal(finalFailure, failure + 1), context_.internFinding(graph_.failures[failure]));
    region.addAnnotation(context_.createAnnotation(
        true, {.kind = AnnotationKind::ConfigurationSet, .instance = service_.id, .types = {getIntegerType()}},
        {service_.configurationSet}));
    const std::vector<Value> masks(std::from_range, automaton_.initialCoverageMasks);
    region.setFlags(true, unpackCoverageFlags(tables, masks));
    context_.addRegion(std::move(region));
  }

  void addMetadata(const ServiceTables& tables) {
    context_.metadata.instances[service_.id].automaton = std::make_shared<const ServiceAutomaton>(ServiceAutomaton{
        .variableTypes = {std::from_range, machine_.variables | std::views::transform(&model::Variable::type)},
        .valuesPerConfiguration = graph_.configurationValues.size() / graph_.configurations.size(),
        .configurationValues = std::move(graph_.configurationValues),
        .setChunks = sets_.getElements(),
        .setOffsets = sets_.getOffsets(),
        .stateFlags = {std::from_range, tables.coverageFlags | std::views::drop(machine_.transitions.size())}});
    for (const std::string& type : tables.symmetricTypes) {
      context_.metadata.methodRestrictions.push_back(fmt::format(
          "no symmetry reduction for `{}`, because the nondeterministic service `{}` reads it", type, machine_.name));
    }
  }

  LoweringContext& context_;
  Instance& service_;
  const model::Machine& machine_;
  ConfigurationGraph graph_;
  const SubsetAutomaton automaton_;
  const SequenceInterner<std::uint64_t>& sets_ = automaton_.sets;
};

}  // namespace

void determinizeService(LoweringContext& context, Instance& service) { ServiceTableBuilder(context, service).addAll(); }

}  // namespace protoreach::lowering
