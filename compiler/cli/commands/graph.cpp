#include "runtime/graph_export/reachability_graph.h"

#include <filesystem>

#include "compiler/cli/commands.h"
#include "compiler/cli/machine_diagram.h"
#include "compiler/cli/specification_arguments.h"
#include "runtime/cli/search_settings.h"
#include "runtime/cli/supervision/process.h"
#include "runtime/cli/supervision/supervisor.h"
#include "runtime/cli/value_parsers.h"
#include "runtime/graph_export/dot.h"
#include "runtime/report/atomic_file.h"
#include "runtime/report/text_utils.h"
#include "runtime/report/writers/text.h"

namespace protoreach {
namespace {

enum class GraphFormat : std::uint8_t { Dot, Aut, Json, Svg };
std::vector<std::string> getGraphFormatNames() { return {"dot", "aut", "json", "svg"}; }

/// A larger image would be unreadable, and Graphviz would need minutes to lay it out.
constexpr std::uint64_t maxSvgStateCount = 300;
constexpr std::uint64_t maxSvgEdgeCount = 800;

struct GraphArguments {
  SpecificationArguments specification;
  CheckSelection checks;
  std::optional<GraphFormat> format;
  std::string outputPath = "-";
  bool exportsMachines = false;
  std::uint64_t maxStateCount = 50'000'000;

  [[nodiscard]] GraphFormat getFormat() const {
    GraphFormat extensionFormat = GraphFormat::Dot;
    for (int index = 0; const std::string& name : getGraphFormatNames()) {
      if (std::filesystem::path(outputPath).extension() == "." + name)
        extensionFormat = static_cast<GraphFormat>(index);
      ++index;
    }
    return format.value_or(extensionFormat);
  }
};

std::runtime_error makeSvgLimitError() {
  return std::runtime_error(
      fmt::format("the graph is too large to read as an image, with more than {} states or {} edges; "
                  "lower a constant with `-D`, or use `--format dot`, `aut` or `json`",
                  maxSvgStateCount, maxSvgEdgeCount));
}

void writeGraphFile(const GraphArguments& arguments, const Sources& sources,
                    const std::function<void(Output&)>& write) {
  std::optional<Output> svg;
  if (arguments.getFormat() == GraphFormat::Svg) svg = renderDotToSvg(write);
  requireNotSourceFile(arguments.outputPath, sources);
  AtomicFile file(arguments.outputPath);
  // A signal must not leave the temporary file behind.
  std::optional<Supervisor> supervisor;
  if (!file.getTemporaryPath().empty()) {
    supervisor.emplace(ResourceLimits{.interrupt = &installInterruptHandler()}, [&](TerminationReason /*cause*/) {
      std::remove(file.getTemporaryPath().c_str());
      return ExitStatus::Incomplete;
    });
  }
  svg ? file.getOutput().write(*svg) : write(file.getOutput());
  supervisor.reset();
  file.commit();
}

void exportMachineDiagrams(const GraphArguments& arguments, const FrontendResult& frontendResult) {
  const GraphFormat format = arguments.getFormat();
  if (format == GraphFormat::Aut) throw std::invalid_argument("`--machines` takes the format dot, json or svg");
  const std::vector<MachineDiagram> diagrams = buildMachineDiagrams(frontendResult);
  std::size_t stateCount = 0;
  std::size_t edgeCount = 0;
  for (const MachineDiagram& diagram : diagrams) {
    stateCount += diagram.machine->states.size();
    edgeCount += diagram.edges.size();
  }
  if (format == GraphFormat::Svg && (stateCount > maxSvgStateCount || edgeCount > maxSvgEdgeCount))
    throw makeSvgLimitError();
  writeGraphFile(arguments, frontendResult.sources, [&](Output& output) {
    format == GraphFormat::Json ? writeJson(output, frontendResult, diagrams)
                                : writeDot(output, frontendResult, diagrams);
  });
}

void exportReachabilityGraph(const GraphArguments& arguments, const FrontendResult& frontendResult) {
  const GraphFormat format = arguments.getFormat();
  std::shared_ptr<CompiledModel> model;
  std::optional<ReachabilityGraph> graph;
  const CheckSet checks = format == GraphFormat::Aut ? CheckSet() : selectChecks(arguments.checks, frontendResult);
  arguments.specification.runWithGrowingQueues(frontendResult, checks, [&](const auto& compiled) {
    model = compiled;
    graph = buildReachabilityGraph(*model, format == GraphFormat::Svg ? maxSvgStateCount : arguments.maxStateCount);
  });
  if (format == GraphFormat::Svg && (!graph || graph->edgeCount > maxSvgEdgeCount)) throw makeSvgLimitError();
  if (!graph) {
    throw std::runtime_error(
        fmt::format("the graph has more than {}; lower a constant with `-D`, or raise `--max-states`",
                    formatCount(arguments.maxStateCount, "state")));
  }
  if (graph->isTruncated) {
    const std::string message = fmt::format(
        "the graph is incomplete: it is cut where a queue would exceed `--bound {}`", model->getModelInfo().bound);
    printDiagnostics({{.severity = Severity::Warning, .code = "incomplete", .message = message}},
                     frontendResult.sources);
  }
  writeGraphFile(arguments, frontendResult.sources, [&](Output& output) {
    switch (format) {
      case GraphFormat::Aut: return writeAut(output, *model, *graph);
      case GraphFormat::Json: return writeJson(output, *model, *graph);
      default: return writeDot(output, *model, *graph);
    }
  });
}

}  // namespace

Command createGraphCommand() {
  const auto arguments = std::make_shared<GraphArguments>();
  const Options options{
      {"--format", "FORMAT",
       "dot, aut (for CADP and mCRL2), json, or svg through Graphviz (default: by the extension of the output file, or "
       "dot)",
       [arguments](const std::string& text) {
         arguments->format = static_cast<GraphFormat>(parseChoice(text, getGraphFormatNames()));
       }},
      {"-o,--output", "FILE", "Write to FILE instead of standard output",
       [arguments](const std::string& path) { arguments->outputPath = path; }},
      makeFlag("--machines", "Draw the state machines of the entities and services", arguments->exportsMachines),
      {"--max-states", "N",
       fmt::format("Fail if the graph has more than N states (default {})", formatNumber(arguments->maxStateCount)),
       [arguments](const std::string& text) { arguments->maxStateCount = parseCount(text, 1, 4'000'000'000); }},
  };
  return {.name = "graph",
          .summary = "Write the reachability graph, or the state machines",
          .details = R"(States in which a check fails are marked, but leave the exit status 0.

Examples:
  protoreach graph examples/collision.proto -o collision.svg
  protoreach graph examples/collision.proto --machines --format dot)",
          .options = arguments->specification.createOptions() + options + arguments->checks.createOptions(),
          .run = [arguments] {
            const FrontendResult frontendResult = arguments->specification.loadOrThrow();
            arguments->exportsMachines ? exportMachineDiagrams(*arguments, frontendResult)
                                       : exportReachabilityGraph(*arguments, frontendResult);
            return ExitStatus::Success;
          }};
}

}  // namespace protoreach
