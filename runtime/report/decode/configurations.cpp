#include "runtime/report/decode/configurations.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "runtime/program/annotation_values.h"
#include "runtime/program/metadata/service_automaton.h"
#include "runtime/report/text_utils.h"
#include "runtime/types/format.h"

namespace protoreach {

std::vector<DecodedState::Instance> decodeConfigurations(const ModelInfo& modelInfo, Id instance, Id set) {
  const ServiceAutomaton& automaton = *modelInfo.instances[instance].automaton;
  std::vector<DecodedState::Instance> configurations;
  for (const Id member : automaton.getSet(set)) {
    const std::vector<std::uint64_t> words(std::from_range, automaton.getConfiguration(member));
    DecodedState::Instance& configuration = configurations.emplace_back(static_cast<Id>(words.front()));
    const std::vector<model::Value> values =
        decodeAnnotationValues(std::span(words).subspan(1), automaton.variableTypes);
    for (const auto& [value, type] : std::views::zip(values, automaton.variableTypes))
      configuration.variables.push_back(model::format(value, *type));
  }
  return configurations;
}

std::vector<Id> getPossibleStates(const ModelInfo& modelInfo, Id instance, Id set) {
  const ServiceAutomaton& automaton = *modelInfo.instances[instance].automaton;
  std::set<Id> states;
  for (const Id member : automaton.getSet(set))
    states.insert(static_cast<Id>(automaton.getConfiguration(member).front()));
  return {std::from_range, states};
}

std::string summarizeConfigurations(const ModelInfo& modelInfo, Id instance, Id set) {
  std::vector<std::string> names;
  for (const Id state : getPossibleStates(modelInfo, instance, set))
    names.push_back(getMachine(modelInfo, instance).states[state].name);
  return fmt::format("{} ({})", joinStrings(names, " or "),
                     formatCount(modelInfo.instances[instance].automaton->getSet(set).size(), "configuration"));
}

std::vector<std::string> formatConfigurations(const ModelInfo& modelInfo, Id instance, Id set) {
  constexpr std::size_t maxLineCount = 12;
  const MachineInfo& service = getMachine(modelInfo, instance);
  std::vector<std::string> lines;
  for (const DecodedState::Instance& configuration : decodeConfigurations(modelInfo, instance, set)) {
    std::vector<std::string> assignments;
    for (const auto& [name, value] : std::views::zip(service.variables, configuration.variables))
      assignments.push_back(fmt::format("{} = {}", name, value));
    lines.push_back(fmt::format("in state {}{}{}", service.states[configuration.state].name,
                                assignments.empty() ? "" : " with ", joinStrings(assignments)));
  }
  if (lines.size() > maxLineCount) {
    lines[maxLineCount - 1] = fmt::format("in {} more configurations", formatNumber(lines.size() - maxLineCount + 1));
    lines.resize(maxLineCount);
  }
  return lines;
}

std::vector<std::string> formatPossibleValues(const ModelInfo& modelInfo, Id instance, Id set) {
  const std::vector<DecodedState::Instance> configurations = decodeConfigurations(modelInfo, instance, set);
  std::vector<std::string> texts;
  for (std::size_t variable = 0; variable < configurations.front().variables.size(); ++variable) {
    std::set<std::string> values;
    for (const DecodedState::Instance& configuration : configurations) values.insert(configuration.variables[variable]);
    texts.push_back(joinStrings(std::vector(std::from_range, values), " or "));
  }
  return texts;
}

}  // namespace protoreach
