#include "runtime/report/decode/initial_values.h"

#include <fmt/format.h>

#include "runtime/source/string_utils.h"

namespace protoreach {

std::string formatChoiceName(const ModelInfo& modelInfo, const InitialChoice& choice) {
  return modelInfo.instances[choice.instance].name + "." +
         getMachine(modelInfo, choice.instance).variables[choice.variable];
}

std::vector<InitialValue> getInitialValues(const ModelInfo& modelInfo, const DecodedState& initialState) {
  std::vector<InitialValue> values;
  values.reserve(modelInfo.initialChoices.size());
  for (const InitialChoice& choice : modelInfo.initialChoices)
    values.push_back(
        {formatChoiceName(modelInfo, choice), initialState.instances[choice.instance].variables[choice.variable]});
  return values;
}

std::string formatInitialValues(const ModelInfo& modelInfo, const DecodedState& initialState) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : getInitialValues(modelInfo, initialState))
    assignments.push_back(fmt::format("{} = {}", name, value));
  return joinStrings(assignments);
}

}  // namespace protoreach
