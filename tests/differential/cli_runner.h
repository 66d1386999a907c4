#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "tests/reference/reference.h"

namespace protoreach::differential {

/// The parsed output of `protoreach check --json`.
struct Report {
  reference::Result result;
  /// The violations and their traces, as JSON text.
  std::string violations;
  std::vector<std::uint32_t> errorLines;
};

[[nodiscard]] Report parseReport(const nlohmann::json& json);

/// Runs `protoreach check --json`. A non-empty `code` is the value of `PROTOREACH_CODE`. Throws `std::runtime_error` if
/// there is no report, or if the exit status does not match the verdict.
[[nodiscard]] Report runCheck(const std::string& specification, const std::vector<std::string>& options,
                              const std::string& code = "");

/// The variants of the generated code that this processor can run.
[[nodiscard]] const std::vector<std::string>& getCodeVariants();

/// Returns whether a search with default options may report `verdict` if the unreduced search reports `full`.
[[nodiscard]] bool isCompatibleVerdict(const std::string& verdict, const std::string& full);

/// Formats `result` with one line for each field, for readable diffs. Without `hasCounts`, it leaves out all that
/// depends on the number of states.
[[nodiscard]] std::string formatResult(const reference::Result& result, bool hasCounts = true);

}  // namespace protoreach::differential
