#pragma once

#include <string>
#include <vector>

#include "runtime/report/decode/decoded_state.h"

/// The configuration sets of nondeterministic services. `instance` is such a service, and `set` the index of a set.
namespace protoreach {

/// Returns the state and the variables of each configuration in `set`.
[[nodiscard]] std::vector<DecodedState::Instance> decodeConfigurations(const ModelInfo& modelInfo, Id instance, Id set);

/// Returns the control states that occur in `set`, in ascending order.
[[nodiscard]] std::vector<Id> getPossibleStates(const ModelInfo& modelInfo, Id instance, Id set);

/// Returns a summary such as `Empty or Full (3 configurations)`.
[[nodiscard]] std::string summarizeConfigurations(const ModelInfo& modelInfo, Id instance, Id set);

/// Returns a line such as `in state Full with held = 1` for each configuration. The last line of a long list counts
/// those that are omitted.
[[nodiscard]] std::vector<std::string> formatConfigurations(const ModelInfo& modelInfo, Id instance, Id set);

/// Returns, for each variable, its values in `set`, such as `0 or 1`.
[[nodiscard]] std::vector<std::string> formatPossibleValues(const ModelInfo& modelInfo, Id instance, Id set);

}  // namespace protoreach
