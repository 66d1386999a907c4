#pragma once

#include "runtime/cli/command.h"

/// The subcommands of `protoreach`, each defined in the file of its name under commands/ or help/.
namespace protoreach {

[[nodiscard]] Command createBuildCommand();
[[nodiscard]] Command createCheckCommand();
[[nodiscard]] Command createExportCommand();
[[nodiscard]] Command createFmtCommand();
[[nodiscard]] Command createImportCommand();
[[nodiscard]] Command createLintCommand();
[[nodiscard]] Command createLspCommand();
[[nodiscard]] Command createGraphCommand();
[[nodiscard]] Command createSimulateCommand();
[[nodiscard]] Command createReplayCommand();
[[nodiscard]] Command createTestCommand();

/// These commands document `program` and `subcommands`, including themselves, and keep references to both.
[[nodiscard]] Command createCompletionsCommand(const Command& program, const std::vector<Command>& subcommands);
[[nodiscard]] Command createManualCommand(const Command& program, const std::vector<Command>& subcommands);

}  // namespace protoreach
