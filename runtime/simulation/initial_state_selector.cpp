#include "runtime/simulation/initial_state_selector.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace protoreach {

InitialStateSelector::InitialStateSelector(CompiledModel& model)
    : modelInfo_(&model.getModelInfo()), inspector_(model) {
  for (const State& state : modelInfo_->initialStates) candidates_.push_back(&state);
}

const InitialChoice* InitialStateSelector::findChoice(const std::string& name) const {
  const auto found = std::ranges::find(modelInfo_->initialChoices, name, [this](const InitialChoice& choice) {
    return formatChoiceName(*modelInfo_, choice);
  });
  return found != modelInfo_->initialChoices.end() ? &*found : nullptr;
}

bool InitialStateSelector::requireValue(const InitialChoice& choice, const std::string& value) {
  // Decoding is slow, so it happens once for each encoding of the variable.
  std::map<std::vector<std::uint64_t>, bool> isMatchByEncoding;
  std::vector<std::uint64_t> encoding(choice.fields.size());
  std::vector<const State*> matches;
  for (const State* state : candidates_) {
    for (auto [scalar, field] : std::views::zip(encoding, choice.fields)) scalar = field.extract((*state)[field.word]);
    const auto [entry, isNew] = isMatchByEncoding.try_emplace(encoding);
    if (isNew) {
      const DecodedState decoded = decodeState(*modelInfo_, inspector_.inspect(*state));
      entry->second = decoded.instances[choice.instance].variables[choice.variable] == value;
    }
    if (entry->second) matches.push_back(state);
  }
  if (matches.empty()) return false;
  candidates_ = std::move(matches);
  return true;
}

}  // namespace protoreach
