#include "runtime/report/writers/text.h"

#include <algorithm>

#include "runtime/report/chart/terminal_chart.h"
#include "runtime/report/text_utils.h"
#include "runtime/report/writers/excerpt.h"
#include "runtime/source/diagnostic_renderer.h"
#include "runtime/source/display_width.h"

namespace protoreach {
namespace {

void writeHeading(Output& output, std::string_view heading) {
  output.print("{}\n", applyStyle(heading, ansi::bold, output.getTerminalInfo().colour));
}

std::string formatTraceHeading(const ModelInfo& modelInfo, const DecodedTrace& trace) {
  if (trace.growingSendStep) return "How it grows:";
  if (trace.endsInAbort() && modelInfo.findings[*trace.steps.back().abortFinding].kind == FindingKind::Cut) {
    return "A run to the `cut`, in " + formatCount(trace.cycleStart, "step") + ":";
  }
  if (trace.cycleStart == 0) return "How it happens, from the initial state:";
  return "How it happens, in " + formatCount(trace.cycleStart, "step") + ":";
}

std::string_view getVerdictStyle(Verdict verdict) {
  if (verdict == Verdict::Incomplete) return ansi::warning;
  return verdict == Verdict::Verified ? ansi::success : ansi::error;
}

}  // namespace

void writeText(Output& output, const Report& report, std::size_t maxChartSteps) {
  const ModelInfo& modelInfo = *report.modelInfo;
  // The limit on charts of traces that are not violations, so that the verdict stays easy to find.
  constexpr std::size_t maxOtherCharts = 2;
  for (std::size_t chartCount = 0; const Counterexample* counterexample : report.getReportedCounterexamples()) {
    writeDiagnostics(output, {counterexample->primaryDiagnostic}, modelInfo.sources);
    const bool isCharted = !report.counterexamples.empty() || chartCount++ < maxOtherCharts;
    if (counterexample->decodedTrace && isCharted)
      writeTrace(output, counterexample->model->getModelInfo(), *counterexample->decodedTrace, maxChartSteps);
    writeDiagnostics(output, counterexample->explanationNotes, modelInfo.sources);
  }
  output.write(applyStyle(report.getVerdictName(), getVerdictStyle(report.verdict), output.getTerminalInfo().colour));
  writeHeading(output, ": " + makePrintable(formatVerdict(report)));
  writeSummaryRows(output, buildSummaryRows(report));
}

void writeTrace(Output& output, const ModelInfo& modelInfo, const DecodedTrace& trace, std::size_t maxChartSteps) {
  if (!trace.steps.empty()) {
    writeHeading(output, formatTraceHeading(modelInfo, trace));
    output.write("\n");
    writeTerminalChart(output, modelInfo, trace, maxChartSteps);
    output.write("\n");
  }
  writeTransitionsTaken(output, modelInfo, trace);
  if (trace.growingSendStep) return;
  writeHeading(output, trace.cycleStart == 0
                           ? "In the initial state:"
                           : fmt::format("{} step {}:", trace.endsInAbort() ? "Before" : "After", trace.cycleStart));
  writeSummaryRows(output, buildStateRows(modelInfo, trace.lastState));
  output.write("\n");
}

void writeDiagnostics(Output& output, const Diagnostics& diagnostics, const Sources& sources) {
  const bool colour = output.getTerminalInfo().colour;
  for (const Diagnostic& diagnostic : diagnostics) {
    output.write(renderDiagnostic(diagnostic, sources, colour));
    if (diagnostic.primary || diagnostic.severity == Severity::Note) output.write("\n");
  }
}

void writeSummaryRows(Output& output, const std::vector<SummaryRow>& rows) {
  constexpr std::size_t minTextWidth = 40;
  const TerminalInfo terminal = output.getTerminalInfo();
  std::size_t indent = 0;
  for (const SummaryRow& row : rows) indent = std::max(indent, getDisplayWidth(row.heading) + 4);
  for (const SummaryRow& row : rows) {
    std::string heading = "  " + row.heading;
    for (const std::string& text : row.lines) {
      for (const std::string& line :
           wrapText(makePrintable(text), std::max(terminal.width, indent + minTextWidth) - indent)) {
        output.print("{}{:{}}{}\n", applyStyle(heading, ansi::faint, terminal.colour), "",
                     indent - getDisplayWidth(heading), line);
        heading.clear();
      }
    }
  }
}

}  // namespace protoreach
