#include <ranges>

#include "runtime/graph_export/dot.h"
#include "runtime/graph_export/reachability_graph.h"
#include "runtime/graph_export/state_label.h"
#include "runtime/report/decode/initial_values.h"
#include "runtime/report/report.h"
#include "runtime/report/text_utils.h"
#include "runtime/report/writers/json_writer.h"

namespace protoreach {
namespace {

/// An outgoing step of a state.
struct DecodedEdge {
  const Label* label = nullptr;
  std::string actor;
  /// Empty unless the step is a rendezvous.
  std::string receiver;
  DecodedStep step;
  /// The index of the target state. Absent if the step fails or is cut.
  std::optional<Id> to;
  /// If `to` is absent, the kind of violation or `cut`.
  std::string_view abortKind;

  [[nodiscard]] std::string formatText() const {
    return actor + " " + step.action + (receiver.empty() ? "" : " to " + receiver);
  }
};

struct DecodedVertex {
  Id index = 0;
  bool isInitial = false;
  DecodedState state;
  std::vector<std::string> violations;
  std::vector<DecodedEdge> edges;
};

void forEachVertex(CompiledModel& model, const ReachabilityGraph& graph,
                   const std::function<void(const DecodedVertex&)>& visit) {
  const ModelInfo& modelInfo = model.getModelInfo();
  StateInspector inspector(model);
  for (Id index = 0; index < graph.states.size(); ++index) {
    const StateDetails stateDetails = inspector.inspect(graph.states[index]);
    DecodedVertex vertex{.index = index,
                         .isInitial = index < modelInfo.initialStates.size(),
                         .state = decodeState(modelInfo, stateDetails)};
    CheckSet violatedChecks = graph.trapViolations.contains(index) ? graph.trapViolations.at(index) : CheckSet();
    const auto recordFinding = [&](Id id) -> std::string_view {
      const Finding& finding = modelInfo.findings[id];
      if (finding.kind != FindingKind::Violation) return "cut";
      violatedChecks.set(finding.check);
      return getName(finding.check);
    };
    for (const Id finding : stateDetails.findings) recordFinding(finding);
    for (const Step& step : stateDetails.steps) {
      if (!step.exists()) continue;
      const Label& label = modelInfo.labels[step.label];
      vertex.edges.push_back({.label = &label,
                              .actor = formatActor(modelInfo, label),
                              .receiver = label.receiver ? modelInfo.instances[label.receiver->instance].name : "",
                              .step = decodeStep(modelInfo, step, vertex.state),
                              .to = step.target ? graph.states.find(*step.target) : std::nullopt,
                              .abortKind = step.abortFinding ? recordFinding(*step.abortFinding) : ""});
    }
    vertex.violations = getNames(violatedChecks);
    visit(vertex);
  }
}

void writeDotVertex(Output& output, const DecodedVertex& vertex, std::string label) {
  for (const std::string& violation : vertex.violations) label += "\n" + violation;
  output.print("  s{} [label={}{}{}];\n", vertex.index, quoteDotString(label), vertex.isInitial ? ", penwidth=2.5" : "",
               vertex.violations.empty() ? "" : ", style=\"rounded,filled\", color=red, fillcolor=mistyrose");
  for (const DecodedEdge& edge : vertex.edges) {
    const std::string target =
        edge.to ? fmt::format("s{}", *edge.to) : fmt::format("end{}_{}", vertex.index, &edge - vertex.edges.data());
    if (!edge.to) {
      output.print("  {} [label={}, shape=plain, fontcolor={}];\n", target, quoteDotString(edge.abortKind),
                   edge.abortKind == "cut" ? "gray40" : "red");
    }
    output.print("  s{} -> {} [label={}{}];\n", vertex.index, target, quoteDotString(edge.formatText()),
                 edge.label->optional ? ", style=dashed" : "");
  }
}

/// Formats the labels of one Aldebaran file.
class AutLabelFormatter {
 public:
  std::string formatLabel(const DecodedEdge& edge) {
    if (edge.step.action != "tau") return encodeLabel(edge.formatText());
    // mCRL2 abstracts from `tau`, so a step with a send, a flush or an event must not have that label.
    std::vector<std::string> events;
    for (const Event& event : edge.step.events) {
      if (event.kind != EventKind::Internal && event.kind != EventKind::Discard && event.kind != EventKind::Timer)
        events.push_back(event.text);
    }
    return events.empty() ? "tau" : encodeLabel(edge.actor + " " + joinStrings(events));
  }

  /// CADP takes printable ASCII and has no escapes. mCRL2 ends a label at `"` and splits it at `|`.
  std::string encodeLabel(std::string_view text) {
    std::string label;
    for (const char byte : text) {
      if (byte >= ' ' && byte <= '~' && !std::string_view(R"("\|%#)").contains(byte)) {
        label += byte;
      } else {
        label += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
      }
    }
    if (label.size() <= maxLabelLength) return label;
    const std::string suffix = fmt::format("#{}", longLabelIds_.try_emplace(label, longLabelIds_.size()).first->second);
    return label.substr(0, maxLabelLength - suffix.size()) + suffix;
  }

 private:
  static constexpr std::size_t maxLabelLength = 5000;

  std::map<std::string, std::size_t> longLabelIds_;
};

void writeJsonEdge(JsonWriter& json, const ModelInfo& modelInfo, const DecodedVertex& vertex, const DecodedEdge& edge) {
  const Position start = getStartPosition(modelInfo.sources, edge.label->span);
  json.writeField("from", vertex.index);
  edge.to ? json.writeField("to", *edge.to) : json.writeField("ending", edge.abortKind);
  json.writeField("actor", edge.actor);
  json.writeField("action", edge.step.action);
  if (!edge.receiver.empty()) json.writeField("receiver", edge.receiver);
  json.writeField("line", start.line);
  json.writeField("column", start.column);
  json.writeField("optional", edge.label->optional);
}

}  // namespace

void writeDot(Output& output, CompiledModel& model, const ReachabilityGraph& graph) {
  const ModelInfo& modelInfo = model.getModelInfo();
  const StateLabelFormatter labels(modelInfo);
  writeDotHeader(output, modelInfo.protocol, modelInfo.protocol + "\n" + labels.formatLegend());
  forEachVertex(model, graph,
                [&](const DecodedVertex& vertex) { writeDotVertex(output, vertex, labels.formatState(vertex.state)); });
  output.write("}\n");
}

void writeAut(Output& output, CompiledModel& model, const ReachabilityGraph& graph) {
  const ModelInfo& modelInfo = model.getModelInfo();
  // The format has one initial state, so several are the successors of an additional state 0.
  const Id offset = modelInfo.initialStates.size() > 1 ? 1 : 0;
  output.print("des (0, {}, {})\n", graph.edgeCount + offset * modelInfo.initialStates.size(),
               graph.states.size() + offset);
  AutLabelFormatter labels;
  forEachVertex(model, graph, [&](const DecodedVertex& vertex) {
    if (offset > 0 && vertex.isInitial) {
      output.print("(0, \"{}\", {})\n", labels.encodeLabel("initial " + formatInitialValues(modelInfo, vertex.state)),
                   vertex.index + offset);
    }
    for (const DecodedEdge& edge : vertex.edges) {
      if (edge.to)
        output.print("({}, \"{}\", {})\n", vertex.index + offset, labels.formatLabel(edge), *edge.to + offset);
    }
  });
}

void writeJson(Output& output, CompiledModel& model, const ReachabilityGraph& graph) {
  constexpr auto multiLine = JsonWriter::Layout::Lines;
  const ModelInfo& modelInfo = model.getModelInfo();
  const StateLabelFormatter labels(modelInfo);
  JsonWriter json(output);
  const auto writeState = [&](const DecodedVertex& vertex) {
    json.writeObject([&] {
      json.writeField("id", vertex.index);
      json.writeField("label", labels.formatState(vertex.state));
      json.writeKey("violations").writeValues(vertex.violations);
    });
  };
  const auto writeEdges = [&](const DecodedVertex& vertex) {
    for (const DecodedEdge& edge : vertex.edges)
      json.writeObject([&] { writeJsonEdge(json, modelInfo, vertex, edge); });
  };
  const auto writeFields = [&] {
    json.writeField("protocol", modelInfo.protocol);
    json.writeField("legend", labels.formatLegend());
    json.writeField("initial", 0);
    json.writeKey("initial_states").writeValues(std::views::iota(0UZ, modelInfo.initialStates.size()));
    json.writeField("cut", graph.isTruncated);
    json.writeKey("states").writeArray([&] { forEachVertex(model, graph, writeState); }, multiLine);
    json.writeKey("steps").writeArray([&] { forEachVertex(model, graph, writeEdges); }, multiLine);
  };
  json.writeObject(writeFields, multiLine);
}

}  // namespace protoreach
