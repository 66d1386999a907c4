#include "compiler/driver/driver.h"
#include "runtime/report/writers/json.h"
#include "runtime/report/writers/text.h"
#include "runtime/simulation/saved_trace.h"
#include "runtime/simulation/trace_checker.h"
#include "tests/fuzz/memory_file.h"
#include "tests/fuzz/targets.h"

namespace protoreach::fuzz {
namespace {

/// It has choices, senders, channel faults, a failing step and a bottom SCC with a cycle.
constexpr std::string_view replayedSpecification = R"(protocol Replayed
const N = 2
message ask(n: 0..1), answer
channel Client -> Server: ask with capacity 2, lossy, unordered
channel Server -> Client: answer with capacity 1
entity Client[0..N - 1] {
  final state Idle { for n in 0..1: may !ask(n) -> Wait }
  state Wait { ?answer -> Idle   tau -> Wait }
}
entity Server {
  var served: 0..1
  final state Serve { ?ask(n) from Client[c] { served = served + n   !answer to Client[c] } }
})";

CompiledModel& getReplayedModel() {
  static const FrontendResult analysis =
      runFrontend("a.proto", {}, [](const std::string&) { return std::string(replayedSpecification); });
  static const auto program = compile(analysis, defaultBound, CheckSet::all());
  return *program;
}

}  // namespace

void fuzzTrace(std::string_view input) {
  SavedTrace saved;
  try {
    saved = readTrace(MemoryFile(input).path(), std::nullopt);
  } catch (const std::runtime_error&) {
    return;
  }
  CompiledModel& program = getReplayedModel();
  const ReplayResult replay = replayTrace(program, saved);
  const MemoryFile sink;
  Output output(sink.path());
  if (replay.divergence) return writeDiagnostics(output, {*replay.divergence}, program.getModelInfo().sources);
  SearchResult result = checkTrace(program, replay.trace);
  restoreCycle(program, saved.cycle, result.violations);
  const Report report = buildReport(program, result, saved.checks, Method::Replay);
  writeText(output, report, defaultChartSteps);
  writeJson(output, report);
}

}  // namespace protoreach::fuzz
