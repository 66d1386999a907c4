#include "runtime/report/page/html.h"

#include "runtime/report/chart/document_charts.h"
#include "runtime/report/decode/configurations.h"
#include "runtime/report/page/assets.h"
#include "runtime/report/page/html_source.h"
#include "runtime/report/summary.h"
#include "runtime/report/text_utils.h"
#include "runtime/report/writers/json_writer.h"
#include "runtime/source/diagnostic_renderer.h"

namespace protoreach {
namespace {

void writeHtmlDiagnostics(Output& output, const Diagnostics& diagnostics, const Sources& sources) {
  for (const Diagnostic& diagnostic : diagnostics) {
    const std::string text = renderDiagnostic(diagnostic, sources, false);
    output.write("<pre class=\"diagnostic\">");
    for (const std::string_view line : splitText('\n', text)) output.print("\n{}", escapeMarkup(line));
    output.write("</pre>\n");
  }
}

void writeHtmlHeader(Output& output, const Report& report) {
  output.print(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}: {1}</title><style>{2}</style></head><body>
<header><h1>{0} <span id="verdict" class="{1}">{1}</span></h1><p>{3}</p><dl>)",
               escapeMarkup(report.modelInfo->protocol), report.getVerdictName(), pageStyle,
               escapeMarkup(formatVerdict(report)));
  for (const SummaryRow& row : buildSummaryRows(report)) {
    output.print("<dt>{}</dt>", escapeMarkup(row.heading));
    for (const std::string& line : row.lines) output.print("<dd>{}</dd>", escapeMarkup(line));
  }
  output.write("</dl></header>\n");
}

void writeHtmlState(JsonWriter& json, const ModelInfo& modelInfo, const DecodedState& state) {
  json.writeKey("instances").writeObjects(state.instances, [&](const DecodedState::Instance& instance) {
    json.writeField("state", instance.state);
    std::vector<std::string> values = instance.variables;
    if (instance.configurationSet) {
      const auto id = static_cast<Id>(&instance - state.instances.data());
      json.writeKey("possibleStates").writeValues(getPossibleStates(modelInfo, id, *instance.configurationSet));
      values = formatPossibleValues(modelInfo, id, *instance.configurationSet);
    }
    for (const std::optional<TickRange>& timer : instance.timers) values.push_back(formatTimer(timer));
    json.writeKey("variables").writeValues(values);
  });
  json.writeKey("queues").writeArray([&] {
    for (Id queue = 0; queue < state.queues.size(); ++queue)
      json.writeValues(formatQueueEntries(modelInfo, state, queue));
  });
}

/// Returns the state after step `stepNumber`, or the state before it if that step aborts.
const State& getStateAfter(const Counterexample& counterexample, std::size_t stepNumber) {
  const DecodedTrace& decoded = *counterexample.decodedTrace;
  const Trace& path = stepNumber <= decoded.cycleStart ? *counterexample.trace : *counterexample.cycle;
  return path.states[stepNumber == 0 ? 0 : decoded.steps[stepNumber - 1].stateIndex];
}

/// Writes the JSON data that the page displays for the initial state and for each step in `layout`.
void writeFrames(Output& output, const Counterexample& counterexample, const ChartLayout& layout) {
  const ModelInfo& modelInfo = counterexample.model->getModelInfo();
  StateInspector inspector(*counterexample.model);
  JsonWriter json(output);
  const auto writeFrame = [&](std::size_t stepNumber, const DecodedStep* step) {
    json.writeField("step", stepNumber);
    json.writeField("text", step == nullptr ? "the initial state" : formatStep(modelInfo, *step));
    if (step != nullptr && step->tickCount == 0) {
      const Label& label = modelInfo.labels[step->label];
      json.writeField("line", formatLineId(modelInfo.sources, label.span));
      if (label.kind == StepKind::Transition) {
        const Span span = getMachine(modelInfo, label.instance).transitions[label.transition].span;
        json.writeField("mark", formatSpanId(span));
      }
    }
    writeHtmlState(json, modelInfo,
                   decodeState(modelInfo, inspector.inspect(getStateAfter(counterexample, stepNumber))));
  };
  output.write(R"(<script type="application/json" class="frames">)");
  json.writeArray([&] {
    json.writeObject([&] { writeFrame(0, nullptr); });
    for (const ChartLayout::Row& row : layout.rows) {
      if (row.startsStep) json.writeObject([&] { writeFrame(row.stepNumber, row.step); });
    }
  });
  output.write("</script>\n");
}

void writeHtmlCounterexample(Output& output, const Counterexample& counterexample, std::size_t maxSteps) {
  const ModelInfo& modelInfo = counterexample.model->getModelInfo();
  output.write("<section class=\"violation\">");
  writeHtmlDiagnostics(output, {counterexample.primaryDiagnostic}, modelInfo.sources);
  if (counterexample.decodedTrace) {
    const ChartLayout layout = layOutChart(modelInfo, *counterexample.decodedTrace, maxSteps);
    output.write(R"(<div class="controls"><button class="first">First</button><button class="back">Back</button>
<button class="next">Next</button><button class="last">Last</button>
<input type="range" min="0" aria-label="Step"><output aria-live="polite"></output></div><div class="chart">)");
    writeSvgChart(output, modelInfo, layout, "");
    output.write("</div><div class=\"state\"></div>\n");
    writeFrames(output, counterexample, layout);
  }
  writeHtmlDiagnostics(output, counterexample.explanationNotes, modelInfo.sources);
  output.write("</section>\n");
}

/// Writes the names that the frames refer to by index.
void writeNames(Output& output, const ModelInfo& modelInfo) {
  JsonWriter json(output);
  output.write(R"(<script type="application/json" id="names">)");
  json.writeObject([&] {
    json.writeKey("instances").writeObjects(modelInfo.instances, [&](const InstanceInfo& instance) {
      const MachineInfo& machine = modelInfo.machines[instance.machine];
      json.writeField("name", instance.name);
      std::vector<std::string> names = machine.variables;
      if (modelInfo.time) names.append_range(modelInfo.time->timerNames[instance.machine]);
      json.writeKey("variables").writeValues(names);
      json.writeKey("states").writeObjects(machine.states,
                                           [&](const StateInfo& state) { json.writeField("name", state.name); });
    });
    json.writeKey("queues").writeArray([&] {
      for (Id queue = 0; queue < modelInfo.queues.size(); ++queue) json.writeValue(formatQueueName(modelInfo, queue));
    });
  });
  output.write("</script>\n");
}

}  // namespace

void writeHtml(Output& output, const Report& report, std::size_t maxSteps) {
  const ModelInfo& modelInfo = *report.modelInfo;
  writeHtmlHeader(output, report);
  output.write("<main><div id=\"findings\">");
  const std::vector<const Counterexample*> counterexamples = report.getReportedCounterexamples();
  for (const Counterexample* counterexample : counterexamples)
    writeHtmlCounterexample(output, *counterexample, maxSteps);
  writeHtmlDiagnostics(output, modelInfo.warnings, modelInfo.sources);
  writeHtmlDiagnostics(output, report.searchWarnings, modelInfo.sources);
  output.write("</div><aside>");
  writeHtmlSource(output, report);
  output.write("</aside></main>\n");
  writeNames(output, counterexamples.empty() ? modelInfo : counterexamples.front()->model->getModelInfo());
  output.print("<script>{}</script></body></html>\n", pageScript);
}

}  // namespace protoreach
