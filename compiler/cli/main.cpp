#include "compiler/cli/commands.h"

int main(int argc, char** argv) {
  using namespace protoreach;
  const Command program{
      .name = "protoreach",
      .summary = "Finds the design errors of a communication protocol, or proves that it has none",
      .details = "Start with `protoreach check SPEC`. Each command has its own --help.",
  };
  std::vector<Command> subcommands{
      createCheckCommand(),  createTestCommand(),     createLintCommand(),   createBuildCommand(),
      createGraphCommand(),  createSimulateCommand(), createReplayCommand(), createImportCommand(),
      createExportCommand(), createFmtCommand(),      createLspCommand(),
  };
  subcommands.push_back(createCompletionsCommand(program, subcommands));
  subcommands.push_back(createManualCommand(program, subcommands));
  return runCommandLine(program, subcommands, "protoreach " PROTOREACH_VERSION, argc, argv);
}
