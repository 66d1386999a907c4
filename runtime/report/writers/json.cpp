#include "runtime/report/writers/json.h"

#include <cmath>

#include "runtime/report/decode/initial_values.h"
#include "runtime/report/explain/bounds_explanation.h"
#include "runtime/report/properties.h"
#include "runtime/report/text_utils.h"

namespace protoreach {
namespace {

constexpr auto multiLine = JsonWriter::Layout::Lines;

void writeSpan(JsonWriter& json, const Sources& sources, Span span) {
  const Position start = getStartPosition(sources, span);
  const Position end = sources[span.file].getPosition(span.end);
  json.writeField("file", sources[span.file].path());
  json.writeField("line", start.line);
  json.writeField("column", start.column);
  json.writeField("end_line", end.line);
  json.writeField("end_column", end.column);
}

void writeMessage(JsonWriter& json, const Sources& sources, const Diagnostic& diagnostic) {
  json.writeField("message", diagnostic.message);
  if (diagnostic.primary) {
    writeSpan(json, sources, diagnostic.primary->span);
    if (!diagnostic.primary->text.empty()) json.writeField("label", diagnostic.primary->text);
  }
  if (!diagnostic.related.empty()) {
    json.writeKey("related").writeObjects(diagnostic.related, [&](const SpanLabel& remark) {
      json.writeField("message", remark.text);
      writeSpan(json, sources, remark.span);
    });
  }
  if (!diagnostic.help.empty()) json.writeKey("help").writeValues(diagnostic.help);
  if (diagnostic.fix) {
    json.writeKey("fix").writeObject([&] {
      json.writeField("replacement", diagnostic.fix->replacement);
      writeSpan(json, sources, diagnostic.fix->span);
    });
  }
}

void writeDiagnosticItems(JsonWriter& json, const Sources& sources, const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    json.writeObject([&] {
      json.writeField("severity", diagnostic.severity == Severity::Error ? "error" : "warning");
      json.writeField("code", diagnostic.code);
      writeMessage(json, sources, diagnostic);
    });
  }
}

/// Writes the source position and the `for` values of a trigger.
void writeClause(JsonWriter& json, const ModelInfo& modelInfo, Span span, const std::string& choices) {
  const Position start = getStartPosition(modelInfo.sources, span);
  json.writeField("line", start.line);
  json.writeField("column", start.column);
  if (span.file != 0) json.writeField("file", modelInfo.sources[span.file].path());
  if (!choices.empty()) json.writeField("for", choices);
}

void writeStep(JsonWriter& json, const ModelInfo& modelInfo, const DecodedStep& step) {
  const Label& label = modelInfo.labels[step.label];
  json.writeField("actor", formatActor(modelInfo, label));
  json.writeField("action", step.action);
  if (step.tickCount > 0) {
    json.writeField("ticks", step.tickCount);
    json.writeField("time", step.time);
    return;
  }
  writeClause(json, modelInfo, label.span, step.choices);
  if (const auto& receiver = label.receiver) {
    json.writeKey("receiver").writeObject([&] {
      json.writeField("actor", modelInfo.instances[receiver->instance].name);
      writeClause(json, modelInfo, receiver->span, step.receiverChoices);
    });
  }
  if (const auto sender = getSender(modelInfo, step)) {
    json.writeField("from", modelInfo.instances[*sender].name);
    json.writeField("channel", modelInfo.queues[*label.queue].channel);
    json.writeField("position", label.position);
  }
  if (const std::string effects = formatEffects(modelInfo, step); !effects.empty()) json.writeField("effects", effects);
}

void writeSteps(JsonWriter& json, const ModelInfo& modelInfo, const DecodedTrace& trace) {
  const auto write = [&](const DecodedStep& step) { writeStep(json, modelInfo, step); };
  const std::span steps(trace.steps);
  if (!modelInfo.initialChoices.empty()) {
    json.writeKey("initial").writeObject([&] {
      for (const auto& [name, value] : getInitialValues(modelInfo, trace.initialState)) json.writeField(name, value);
    });
  }
  json.writeKey("trace").writeObjects(steps.first(trace.cycleStart), write);
  if (trace.cycleStart < steps.size()) json.writeKey("cycle").writeObjects(steps.subspan(trace.cycleStart), write);
}

/// Writes the settings that `replay` needs to reproduce a trace.
void writeReplaySettings(JsonWriter& json, const ModelInfo& modelInfo) {
  json.writeField("trace_format", traceFormat);
  json.writeField("protocol", modelInfo.protocol);
  json.writeField("bound", modelInfo.bound);
  json.writeKey("constants").writeObjects(modelInfo.constants, [&](const ConstantInfo& constant) {
    json.writeField("name", constant.name);
    json.writeField("value", constant.value);
    json.writeField("overridden", constant.overridden);
  });
}

void writeCounterexample(JsonWriter& json, const Counterexample& counterexample) {
  const ModelInfo& modelInfo = counterexample.model->getModelInfo();
  json.writeField("kind", counterexample.primaryDiagnostic.code);
  writeMessage(json, modelInfo.sources, counterexample.primaryDiagnostic);
  json.writeKey("reasons").writeObjects(counterexample.explanationNotes, [&](const Diagnostic& reason) {
    writeMessage(json, modelInfo.sources, reason);
  });
  if (!counterexample.decodedTrace) return;
  writeSteps(json, modelInfo, *counterexample.decodedTrace);
  if (counterexample.primaryDiagnostic.code == getName(Check::Temporal) && counterexample.cycle->labels.empty())
    json.writeKey("cycle").writeArray([] {});
}

void writeChannel(JsonWriter& json, const ModelInfo& modelInfo, const ChannelStatistics& channel) {
  json.writeField("from", modelInfo.machines[channel.channelInfo->from].name);
  json.writeField("to", modelInfo.machines[channel.channelInfo->to].name);
  json.writeField(channel.isMaxLengthExact ? "peak" : "peak_at_least", channel.maxObservedLength);
  json.writeField("cut", channel.exceedsBound);
  json.writeField("dropped", channel.dropsMessages);
  if (channel.channelInfo->capacity) json.writeField("capacity", *channel.channelInfo->capacity);
  json.writeField("line", getStartPosition(modelInfo.sources, channel.channelInfo->span).line);
  const char* unboundedOrUnknown = channel.unboundednessWitness ? "unbounded" : "unknown";
  json.writeField("boundedness", channel.provenBound ? "bounded" : unboundedOrUnknown);
  if (channel.provenBound) json.writeField("at_most", *channel.provenBound);
  if (channel.unboundednessWitness)
    json.writeKey("growth").writeObject([&] { writeCounterexample(json, *channel.unboundednessWitness); });
}

void writeProofs(JsonWriter& json, const Report& report) {
  std::vector<Check> checks = getChecksToProve(report.checks);
  std::erase_if(checks, [&](Check check) { return !report.checks.has(check) || !report.counterexamples.empty(); });
  json.writeKey("proofs").writeObjects(checks, [&](Check check) {
    json.writeField("check", getName(check));
    const auto proof = report.proofs.find(check);
    json.writeField("every_bound", proof != report.proofs.end());
    if (proof != report.proofs.end()) {
      json.writeField("method", getName(proof->second.method));
      if (proof->second.size > 0) json.writeField("size", proof->second.size);
    } else if (const auto bound = report.getCoveredBound(); bound && !getUndecidedChecks(report).has(check)) {
      json.writeField("up_to", *bound);
    }
  });
}

void writeProperties(JsonWriter& json, const Report& report) {
  const ModelInfo& modelInfo = *report.modelInfo;
  const std::vector<PropertyResult> results = computePropertyResults(report);
  json.writeKey("properties").writeObjects(modelInfo.properties, [&](const PropertyInfo& property) {
    json.writeField("name", property.name);
    json.writeField("kind", getName(property.check));
    json.writeField("result", getName(results[&property - modelInfo.properties.data()]));
    json.writeField("cases", property.caseCount);
    writeSpan(json, modelInfo.sources, property.span);
  });
}

void writeSearchDetails(JsonWriter& json, const Report& report) {
  const ModelInfo& modelInfo = *report.modelInfo;
  json.writeKey("checks").writeValues(getNames(report.checks));
  if (const auto skipped = getSkippedPropertyNames(modelInfo, report.checks); !skipped.empty())
    json.writeKey("skipped_properties").writeValues(skipped);
  json.writeKey("vacuous_checks").writeValues(getNames(report.checks & modelInfo.vacuousChecks));
  json.writeKey("assumptions").writeObjects(collectAssumptions(report), [&](const Assumption& assumption) {
    json.writeField("kind", assumption.kind);
    json.writeField("message", assumption.message);
  });
  writeProofs(json, report);
  json.writeKey("reductions").writeValues(getReductionNames(*report.result));
  json.writeKey("restrictions").writeValues(modelInfo.methodRestrictions);
  if (const TemporalResult& temporal = report.result->temporal; !temporal.caseResults.empty()) {
    json.writeKey("temporal").writeObject([&] {
      json.writeField("states", temporal.stateCount);
      json.writeField("transitions", temporal.transitionCount);
      json.writeField("seconds", std::round(temporal.seconds * 1000) / 1000);
      json.writeKey("reductions").writeValues(getNames(temporal.reductions));
      json.writeKey("notes").writeValues(temporal.notes);
    });
  }
  if (report.bounds->initialBound) json.writeField("bound_raised_from", *report.bounds->initialBound);
  json.writeKey("faults").writeObjects(modelInfo.faults, [&](const FaultInfo& fault) {
    json.writeField("name", fault.name);
    json.writeField("modelled", fault.modelled);
    if (fault.limit) json.writeField("limit", *fault.limit);
  });
  json.writeKey("cuts").writeObjects(report.cutSpans, [&](Span span) { writeSpan(json, modelInfo.sources, span); });
  json.writeKey("limits").writeValues(report.limitMessages);
  json.writeField("exhaustive", report.isExhaustive);
  json.writeField("depth", report.result->depth);
  json.writeField("seconds", std::round(report.result->seconds * 1000) / 1000);
  json.writeField("threads", report.result->threadCount);
  const ResourceUsage& usage = report.result->resourceUsage;
  if (usage.resumedStateCount > 0) json.writeField("resumed_states", usage.resumedStateCount);
  if (usage.diskBytes > 0) json.writeField("disk_bytes", usage.diskBytes);
  if (usage.hasSpilled) json.writeField("disk_passes", usage.duplicateDetectionPassCount);
  if (usage.rankStateCounts.empty()) return;
  json.writeKey("states_of_ranks").writeValues(usage.rankStateCounts);
  json.writeField("bytes_sent", usage.bytesSent);
}

}  // namespace

void writeJson(Output& output, const Report& report) {
  const ModelInfo& modelInfo = *report.modelInfo;
  JsonWriter json(output);
  const auto writeItem = [&](const Counterexample& counterexample) { writeCounterexample(json, counterexample); };
  const auto writeWarnings = [&] {
    writeDiagnosticItems(json, modelInfo.sources, modelInfo.warnings);
    writeDiagnosticItems(json, modelInfo.sources, report.searchWarnings);
  };
  const auto writeFields = [&] {
    json.writeField("verdict", report.getVerdictName());
    json.writeField("states", report.result->stateCount);
    json.writeField("transitions", report.result->transitionCount);
    json.writeKey("counts").writeObject([&] {
      for (const auto& [check, count] : report.result->violationCounts) json.writeField(getName(check), count);
    });
    json.writeKey("violations").writeObjects(report.counterexamples, writeItem, multiLine);
    json.writeKey("undecided").writeValues(getNames(getUndecidedChecks(report)));
    json.writeKey("boundary_traps").writeObjects(report.undecided, writeItem, multiLine);
    writeProperties(json, report);
    json.writeKey("channels").writeObjects(report.channels, [&](const ChannelStatistics& channel) {
      writeChannel(json, modelInfo, channel);
    });
    json.writeKey("diagnostics").writeArray(writeWarnings, multiLine);
    writeReplaySettings(json, modelInfo);
    writeSearchDetails(json, report);
  };
  json.writeObject(writeFields, multiLine);
}

void writeJson(Output& output, std::string_view verdict, std::span<const DiagnosticBundle> bundles) {
  JsonWriter json(output);
  const auto writeBundles = [&] {
    for (const auto& [sources, diagnostics] : bundles) writeDiagnosticItems(json, sources, diagnostics);
  };
  const auto writeFields = [&] {
    json.writeField("verdict", verdict);
    json.writeField("states", 0);
    json.writeField("transitions", 0);
    json.writeKey("counts").writeObject([] {});
    json.writeKey("violations").writeArray([] {});
    json.writeKey("channels").writeArray([] {});
    json.writeKey("diagnostics").writeArray(writeBundles, multiLine);
  };
  json.writeObject(writeFields, multiLine);
}

void writeJson(Output& output, const ModelInfo& modelInfo, const DecodedTrace& trace) {
  JsonWriter json(output);
  const auto writeFields = [&] {
    writeReplaySettings(json, modelInfo);
    writeSteps(json, modelInfo, trace);
  };
  json.writeObject(writeFields, multiLine);
}

}  // namespace protoreach
