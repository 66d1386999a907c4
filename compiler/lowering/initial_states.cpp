#include "compiler/lowering/initial_states.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "compiler/diagnostics/compile_error.h"
#include "compiler/ir/evaluation.h"
#include "compiler/lowering/values/encoding.h"
#include "runtime/source/string_utils.h"

namespace protoreach::lowering {
namespace {

constexpr std::uint64_t maxInitialCombinations = std::uint64_t{1} << 20U;

/// The initial values of one variable of one instance.
struct InitialDomain {
  /// For each value, the assignments to state variables that store it.
  std::vector<std::vector<ir::Update>> values;
  std::size_t currentIndex = 0;
};

InitialDomain encodeDomain(const std::vector<model::Value>& values, const model::Type& type, const Variable& variable) {
  InitialDomain domain;
  for (const model::Value& value : values) {
    std::vector<ir::Update>& assignments = domain.values.emplace_back();
    const std::vector<Value> scalars = encodeValue(SymbolicValue::fromConstant(value, type), type);
    for (const auto& [stateVariable, scalar] : std::views::zip(variable.stateVariables, scalars)) {
      if (!stateVariable.isConstant()) assignments.push_back({ir::getVariableId(stateVariable), scalar});
    }
  }
  return domain;
}

std::vector<InitialDomain> collectDomains(LoweringContext& context) {
  std::vector<InitialDomain> domains;
  std::uint64_t combinationCount = 1;
  for (const Instance& instance : context.instances) {
    const std::size_t ordinal = instance.id - context.firstInstances[instance.machineId];
    for (Id id = 0; id < instance.variables.size(); ++id) {
      const model::Variable& declaration = instance.machine->variables[id];
      if (declaration.initialChoices.empty() || declaration.initialChoices[ordinal].size() == 1) continue;
      combinationCount *= declaration.initialChoices[ordinal].size();
      if (combinationCount > maxInitialCombinations) {
        throw CompileError(
            {.code = "too-many-initial-states",
             .message = fmt::format("with `{}.{}`, the initial values have more than {} combinations",
                                    context.metadata.instances[instance.id].name, declaration.name,
                                    formatNumber(maxInitialCombinations)),
             .primary = SpanLabel{.span = declaration.span},
             .help = {"each instance chooses its own values, and constraints apply only afterwards; make the domains "
                      "smaller, or choose some values in a first transition with `for`"}});
      }
      context.metadata.initialChoices.push_back({instance.id, id});
      domains.push_back(encodeDomain(declaration.initialChoices[ordinal], *declaration.type, instance.variables[id]));
    }
  }
  return domains;
}

/// Writes the next combination to `state`. Returns false after the last one.
bool advanceCombination(std::vector<InitialDomain>& domains, std::vector<std::int64_t>& state) {
  for (auto& [values, currentIndex] : domains) {
    currentIndex = (currentIndex + 1) % values.size();
    for (const auto& [variable, value] : values[currentIndex]) state[variable] = value.getConstant();
    if (currentIndex != 0) return true;
  }
  return false;
}

CompileError makeNoInitialStateError(const model::Model& model, const std::vector<std::uint64_t>& excludedCounts) {
  Diagnostic error{.code = "no-initial-state", .message = "the constraints leave no initial state"};
  for (const auto& [constraint, count] : std::views::zip(model.constraints, excludedCounts)) {
    if (count == 0) continue;
    const SpanLabel label{constraint.span, "excludes " + formatCount(count, "initial state")};
    if (error.primary) {
      error.related.push_back(label);
    } else {
      error.primary = label;
    }
  }
  return CompileError(error);
}

}  // namespace

void lowerInitialStates(LoweringContext& context, std::span<const Value> brokenConditions) {
  std::vector<InitialDomain> domains = collectDomains(context);
  ir::InitialValuations& valuations = context.module.initialValuations;
  for (const InitialDomain& domain : domains) {
    valuations.variables.append_range(domain.values.front() | std::views::transform(&ir::Update::variable));
  }
  std::vector<std::int64_t> state(std::from_range,
                                  context.module.variables | std::views::transform(&ir::StateVariable::initialValue));
  ir::Evaluator evaluator(brokenConditions);
  std::vector<std::uint64_t> excludedCounts(brokenConditions.size());
  bool hasInitialState = false;
  do {
    const std::span<const std::int64_t> isBroken = evaluator.evaluate(state);
    for (std::size_t index = 0; index < isBroken.size(); ++index) excludedCounts[index] += isBroken[index] != 0 ? 1 : 0;
    if (std::ranges::any_of(isBroken, std::identity())) continue;
    hasInitialState = true;
    for (const Id variable : valuations.variables) valuations.values.push_back(state[variable]);
  } while (advanceCombination(domains, state));
  if (!hasInitialState) throw makeNoInitialStateError(context.model, excludedCounts);
}

}  // namespace protoreach::lowering
