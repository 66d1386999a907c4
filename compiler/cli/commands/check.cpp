#include <algorithm>

#include "compiler/cli/commands.h"
#include "compiler/cli/specification_arguments.h"
#include "runtime/cli/check_command.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

struct CheckArguments {
  SpecificationArguments specification;
  SearchSettings searchSettings;
  ReportWriter reportWriter;
};

CheckpointIdentity makeCheckpointIdentity(const SpecificationArguments& specification) {
  std::vector<std::string> definitions;
  definitions.reserve(specification.definitions.size());
  for (const auto& [name, value] : specification.definitions)
    definitions.push_back(collapseWhitespace(name + "=" + value));
  std::ranges::sort(definitions);
  CheckpointIdentity identity{{"(program)", "protoreach check"}, {"-D", "[" + joinStrings(definitions) + "]"}};
  if (!specification.configurationName.empty()) identity["-D"] += " over " + specification.configurationName;
  return identity;
}

[[noreturn]] void runCheck(CheckArguments& arguments) {
  const SpecificationArguments& specification = arguments.specification;
  std::optional<FrontendResult> frontendResult;
  const auto verify = [&](const SearchOptions& options, BoundOptions bounds) {
    return specification.verify(*frontendResult, options, bounds);
  };
  runCheckCommand(
      {.specificationPath = specification.path,
       .checkpointIdentity = makeCheckpointIdentity(specification),
       .fixedBound = specification.bound,
       .loadSpecification =
           [&] { return specification.getModelMetadata(frontendResult.emplace(specification.loadOrThrow())); },
       .verify = verify},
      arguments.searchSettings, arguments.reportWriter);
}

}  // namespace

Command createCheckCommand() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {.name = "check",
          .summary = "Search every reachable state, and explain what is wrong",
          .details = R"(Exit status:
  0  verified    every chosen check holds in every reachable state
  1  violated    a violation was found
  2  error       the specification or the command line is wrong
  3  incomplete  nothing found, but the bound, memory, time or a signal cut the search

Examples:
  protoreach check examples/collision.proto
  protoreach check window.proto -D N=4 --only safety --time 60)",
          .options = arguments->specification.createOptions() + arguments->searchSettings.createOptions() +
                     arguments->reportWriter.createOptions(),
          .run = [arguments]() -> ExitStatus { runCheck(*arguments); },
          .needsSupervisor = false};
}

}  // namespace protoreach
