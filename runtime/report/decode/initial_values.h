#pragma once

#include <string>
#include <vector>

#include "runtime/report/decode/decoded_state.h"

namespace protoreach {

/// The value that a run chooses for a variable that is declared with `in`.
struct InitialValue {
  /// For example `Node[0].initiator`.
  std::string name;
  std::string value;
};

[[nodiscard]] std::string formatChoiceName(const ModelInfo& modelInfo, const InitialChoice& choice);
/// Returns one value for each of `ModelInfo::initialChoices`.
[[nodiscard]] std::vector<InitialValue> getInitialValues(const ModelInfo& modelInfo, const DecodedState& initialState);
/// Returns `A.x = 1, B.y = 2`, or "" if the model has no choice of initial values.
[[nodiscard]] std::string formatInitialValues(const ModelInfo& modelInfo, const DecodedState& initialState);

}  // namespace protoreach
