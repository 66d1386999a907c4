#include "runtime/report/writers/sarif.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <map>

#include "runtime/report/chart/chart_layout.h"
#include "runtime/report/decode/initial_values.h"
#include "runtime/report/summary.h"
#include "runtime/report/text_utils.h"
#include "runtime/report/writers/sarif_rules.h"

namespace protoreach {
namespace {

// GitHub code scanning rejects a log that exceeds one of these.
constexpr std::size_t maxSarifResultCount = 25'000;
constexpr std::size_t maxLocationsPerResult = 1'000;
constexpr std::size_t maxFlowLocationsPerResult = 10'000;
/// Keeps the code flows within GitHub's 10 MB after gzip, at up to 40 bytes for each location.
constexpr std::size_t maxFlowLocationsPerLog = 200'000;

/// Review tools resolve a relative URI in the repository without following symbolic links, so `path` is made canonical.
std::string formatSarifUri(const std::string& path) {
  // The path of a pipe, such as /dev/stdin, may have no canonical form.
  std::error_code error;
  std::filesystem::path absolute = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  if (error) absolute = std::filesystem::absolute(path).lexically_normal();
  const std::filesystem::path relative = absolute.lexically_relative(std::filesystem::current_path());
  const bool isOutside = relative.empty() || *relative.begin() == "..";
  std::string uri = isOutside ? "file://" : "";
  for (const unsigned char byte : (isOutside ? absolute : relative).string()) {
    const bool isUnreserved = std::isalnum(byte) != 0 || std::string_view("/-._~").contains(static_cast<char>(byte));
    uri += isUnreserved ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// In SARIF, `[text](target)` is a link and `{0}` a placeholder.
std::string escapeSarifText(std::string_view text) {
  return substitute(text, {{'\\', "\\\\"}, {'[', "\\["}, {']', "\\]"}, {'{', "{{"}, {'}', "}}"}});
}

class SarifWriter {
 public:
  SarifWriter(Output& output, const Sources& sources) : json_(output), sources_(sources) {
    for (const SourceFile& file : sources) uris_.push_back(formatSarifUri(file.path()));
  }

  void writeLog(bool executionSuccessful, const std::function<void()>& writeResults) {
    const auto writeRun = [&] {
      json_.writeField("columnKind", "unicodeCodePoints");
      json_.writeKey("newlineSequences").writeValues(std::vector<std::string>{"\r\n", "\n", "\r"});
      json_.writeKey("results").writeArray(writeResults, multiLine);
      writeSingleton("invocations", [&] { writeInvocation(executionSuccessful); });
      json_.writeKey("tool").writeObject([&] { json_.writeKey("driver").writeObject([&] { writeDriver(); }); });
    };
    const auto writeFields = [&] {
      json_.writeField("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
      json_.writeField("version", "2.1.0");
      writeSingleton("runs", writeRun);
    };
    json_.writeObject(writeFields, multiLine);
  }

  void writeDiagnostics(const Diagnostics& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics) writeResult([&] { writeResultFields(diagnostic, {}); });
  }

  /// The code flow has at most `maxSteps` steps of the trace and as many of the cycle, and `maxLocations` in all.
  void writeCounterexample(const Counterexample& counterexample, std::size_t maxSteps, std::size_t maxLocations) {
    writeResult([&] {
      writeResultFields(counterexample.primaryDiagnostic, counterexample.explanationNotes);
      if (!counterexample.decodedTrace || counterexample.decodedTrace->steps.empty()) return;
      const DecodedTrace& trace = *counterexample.decodedTrace;
      const std::size_t shorterPartLength = std::min(trace.cycleStart, trace.steps.size() - trace.cycleStart);
      const std::size_t stepLimit =
          std::min(maxSteps, maxLocations - std::min(shorterPartLength, (maxLocations + 1) / 2));
      writeSingleton("codeFlows", [&] { writeCodeFlow(counterexample.model->getModelInfo(), trace, stepLimit); });
    });
  }

 private:
  static constexpr auto multiLine = JsonWriter::Layout::Lines;

  /// Writes an array of one object.
  void writeSingleton(std::string_view key, const std::function<void()>& writeFields) {
    json_.writeKey(key).writeArray([&] { json_.writeObject(writeFields, multiLine); }, multiLine);
  }

  void writeText(std::string_view key, std::string_view text) {
    json_.writeKey(key).writeObject([&] { json_.writeField("text", escapeSarifText(text)); });
  }

  void writeInvocation(bool executionSuccessful) {
    json_.writeField("executionSuccessful", executionSuccessful);
    if (resultCount_ <= maxSarifResultCount) return;
    writeSingleton("toolExecutionNotifications", [&] {
      json_.writeField("level", "warning");
      writeText("message", fmt::format("only the first {} of {} results are listed; `--json` has all",
                                       formatNumber(maxSarifResultCount), formatNumber(resultCount_)));
    });
  }

  void writeDriver() {
    json_.writeField("name", "protoreach");
    json_.writeField("version", PROTOREACH_VERSION);
    json_.writeKey("rules").writeObjects(ruleSeverities_, [&](const auto& entry) {
      const SarifRule rule = describeSarifRule(entry.first, entry.second);
      json_.writeField("id", entry.first);
      writeText("shortDescription", rule.shortDescription);
      writeText("fullDescription", rule.fullDescription);
      writeText("help", rule.help);
    });
  }

  [[nodiscard]] bool isInWorkingDirectory(const SpanLabel& remark) const {
    return sources_.empty() || !uris_[remark.span.file].starts_with("file:");
  }

  /// Without sources, the location is the working directory.
  void writeLocation(const SpanLabel& remark) {
    const auto getPosition = [&](std::uint32_t offset) {
      return sources_.empty() ? Position{} : sources_[remark.span.file].getPosition(offset);
    };
    const Position start = getPosition(remark.span.begin);
    const Position end = getPosition(remark.span.end);
    json_.writeKey("physicalLocation").writeObject([&] {
      json_.writeKey("artifactLocation").writeObject([&] {
        json_.writeField("uri", sources_.empty() ? "." : uris_[remark.span.file]);
        if (isInWorkingDirectory(remark)) json_.writeField("uriBaseId", "%SRCROOT%");
      });
      json_.writeKey("region").writeObject([&] {
        json_.writeField("startLine", start.line);
        json_.writeField("startColumn", start.column);
        json_.writeField("endLine", end.line);
        json_.writeField("endColumn", end.column);
      });
    });
    if (!remark.text.empty()) writeText("message", remark.text);
  }

  void writeResult(const std::function<void()>& writeFields) {
    if (++resultCount_ <= maxSarifResultCount) json_.writeObject(writeFields, multiLine);
  }

  /// Appends `remark` to `related`, and returns the embedded link without which GitHub would not show it.
  [[nodiscard]] std::string linkLocation(const SpanLabel& remark, std::vector<SpanLabel>& related) const {
    if (related.size() + 1 >= maxLocationsPerResult) return "";
    related.push_back(remark);
    const std::string label =
        remark.text.empty() ? fmt::format("line {}", getStartPosition(sources_, remark.span).line) : remark.text;
    return fmt::format(" [{}]({})", escapeSarifText(label), related.size());
  }

  void writeResultFields(const Diagnostic& diagnostic, const Diagnostics& reasons) {
    // A result without a span is located at the start of the specification.
    std::vector<SpanLabel> spans{diagnostic.primary.value_or(SpanLabel{})};
    spans.append_range(diagnostic.related);
    // A review cannot annotate an installed library, so the first span in the repository becomes the location.
    const auto local = std::ranges::find_if(spans, [&](const SpanLabel& span) { return isInWorkingDirectory(span); });
    if (local != spans.end()) std::rotate(spans.begin(), local, std::next(local));

    std::vector<SpanLabel> related;
    std::string text = escapeSarifText(diagnostic.message);
    const auto appendHelp = [&](const Diagnostic& source) {
      for (const std::string& help : source.help) text += "\nhelp: " + escapeSarifText(help);
    };
    for (const SpanLabel& span : std::span(spans).subspan(1)) {
      if (const std::string link = linkLocation(span, related); !link.empty()) text += "\nsee" + link;
    }
    for (const Diagnostic& reason : reasons) {
      text += "\n" + escapeSarifText(reason.message);
      if (reason.primary) text += linkLocation(*reason.primary, related);
      for (const SpanLabel& span : reason.related) text += linkLocation(span, related);
      appendHelp(reason);
    }
    appendHelp(diagnostic);

    ruleSeverities_.emplace(diagnostic.code, diagnostic.severity);
    json_.writeField("ruleId", diagnostic.code);
    json_.writeField("level", diagnostic.severity == Severity::Error ? "error" : "warning");
    json_.writeKey("message").writeObject([&] { json_.writeField("text", text); });
    json_.writeKey("locations").writeArray([&] { json_.writeObject([&] { writeLocation(spans.front()); }); });
    json_.writeKey("relatedLocations").writeObjects(related, [&](const SpanLabel& remark) {
      json_.writeField("id", &remark - related.data() + 1);
      writeLocation(remark);
    });
  }

  void writeCodeFlow(const ModelInfo& modelInfo, const DecodedTrace& trace, std::size_t stepLimit) {
    const ChartLayout layout = layOutChart(modelInfo, trace, stepLimit);
    const auto writeSteps = [&] {
      std::size_t previousStep = 0;
      for (const ChartLayout::Row& row : layout.rows) {
        if (!row.startsStep) continue;
        const std::size_t omittedCount = row.stepNumber - std::exchange(previousStep, row.stepNumber) - 1;
        std::string prefix = omittedCount == 0 ? "" : fmt::format("({} omitted) ", formatCount(omittedCount, "step"));
        if (row.stepNumber == omittedCount + 1 && !modelInfo.initialChoices.empty())
          prefix.insert(0, fmt::format("(starts with {}) ", formatInitialValues(modelInfo, trace.initialState)));
        const SpanLabel step{modelInfo.labels[row.step->label].span, prefix + formatStep(modelInfo, *row.step)};
        json_.writeObject([&] {
          json_.writeField("executionOrder", row.stepNumber);
          json_.writeKey("location").writeObject([&] { writeLocation(step); });
        });
      }
    };
    writeSingleton("threadFlows", [&] { json_.writeKey("locations").writeArray(writeSteps, multiLine); });
  }

  JsonWriter json_;
  const Sources& sources_;
  std::vector<std::string> uris_;
  std::map<std::string, Severity> ruleSeverities_;
  /// Includes the results beyond `maxSarifResultCount`.
  std::size_t resultCount_ = 0;
};

/// Returns a warning for an incomplete search, which would otherwise look like a success in a review.
Diagnostics buildIncompleteWarning(const Report& report) {
  if (report.verdict != Verdict::Incomplete || report.isSuccessfulReplay()) return {};
  return {{.severity = Severity::Warning,
           .code = "incomplete",
           .message = formatVerdict(report),
           .help = report.limitMessages}};
}

}  // namespace

void writeSarif(Output& output, const Report& report, std::size_t maxSteps) {
  SarifWriter sarif(output, report.modelInfo->sources);
  const std::vector<Counterexample>& counterexamples =
      report.counterexamples.empty() ? report.undecided : report.counterexamples;
  const std::size_t maxFlowLocations =
      std::clamp(maxFlowLocationsPerLog / std::max(counterexamples.size(), 1UZ), 2UZ, maxFlowLocationsPerResult);
  sarif.writeLog(true, [&] {
    for (const Counterexample& counterexample : counterexamples) {
      sarif.writeCounterexample(counterexample, maxSteps, maxFlowLocations);
    }
    sarif.writeDiagnostics(buildIncompleteWarning(report));
    sarif.writeDiagnostics(report.modelInfo->warnings);
    sarif.writeDiagnostics(report.searchWarnings);
  });
}

void writeSarif(Output& output, const DiagnosticBundle& bundle) {
  SarifWriter sarif(output, bundle.sources);
  sarif.writeLog(false, [&] { sarif.writeDiagnostics(bundle.diagnostics); });
}

}  // namespace protoreach
