#pragma once

#include <string>
#include <vector>

#include "compiler/frontend/frontend.h"

namespace protoreach {

/// A `configuration` declaration: values of constants, and the expected result of checking with them.
struct Configuration {
  std::string name;
  std::vector<ConstantDefinition> definitions;
  std::string expectedVerdict = "verified";
  /// The check or the property that is expected to be violated; empty if any will do.
  std::string expectedViolation;
};

/// Returns the syntactically valid configurations of the root file, even if the specification has other errors.
[[nodiscard]] std::vector<Configuration> listConfigurations(const FrontendResult& frontendResult);

}  // namespace protoreach
