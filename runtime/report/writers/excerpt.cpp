#include "runtime/report/writers/excerpt.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "runtime/program/participants.h"
#include "runtime/report/report.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/display_width.h"

namespace protoreach {
namespace {

constexpr std::size_t maxQuotedLines = 30;

bool hasGuardOrBlock(const Sources& sources, const TransitionInfo& transition) {
  const std::string afterTrigger =
      collapseWhitespace(getText(sources, {transition.span.file, transition.triggerSpan.end, transition.span.end}));
  return afterTrigger.starts_with("when") || (afterTrigger.ends_with('}') && !afterTrigger.ends_with("{}"));
}

/// Returns the text of `span` by line number. Indentation is relative to the first line, and a lone closing brace joins
/// the preceding line.
std::map<std::uint32_t, std::string> formatQuotedLines(const Sources& sources, Span span) {
  const Position start = getStartPosition(sources, span);
  std::map<std::uint32_t, std::string> lines;
  for (std::uint32_t lineNumber = start.line; std::string_view line : splitText('\n', getText(sources, span))) {
    line.remove_prefix(std::min<std::size_t>({line.find_first_not_of(" \t"), start.column - 1, line.size()}));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (collapseWhitespace(line) == "}" && !lines.rbegin()->second.contains("//")) {
      lines.rbegin()->second += " }";
    } else {
      lines[lineNumber] = makePrintable(line);
    }
    ++lineNumber;
  }
  return lines;
}

}  // namespace

void writeTransitionsTaken(Output& output, const ModelInfo& modelInfo, const DecodedTrace& trace) {
  const Sources& sources = modelInfo.sources;
  std::set<Span> seenSpans;
  std::set<Span> quotedSpans;
  std::size_t lineCount = 0;
  bool isTruncated = false;
  const auto getTransitions = [&](const DecodedStep& step) {
    return getExecutedTransitions(modelInfo.labels[step.label]);
  };
  for (const auto& [instance, id] :
       trace.steps | std::views::reverse | std::views::transform(getTransitions) | std::views::join) {
    const TransitionInfo& transition = getMachine(modelInfo, instance).transitions[id];
    if (!seenSpans.insert(transition.span).second || !hasGuardOrBlock(sources, transition)) continue;
    const std::size_t addedCount = formatQuotedLines(sources, transition.span).size();
    isTruncated |= lineCount + addedCount > maxQuotedLines;
    if (lineCount + addedCount > maxQuotedLines) continue;
    lineCount += addedCount;
    quotedSpans.insert(transition.span);
  }
  if (quotedSpans.empty()) return;
  const bool colour = output.getTerminalInfo().colour;
  output.print(
      "{}\n",
      applyStyle(isTruncated ? "What the last of these steps run:" : "What these steps run:", ansi::bold, colour));
  std::uint32_t file = 0;
  for (const Span span : quotedSpans) {
    if (std::exchange(file, span.file) != span.file)
      output.print("  in {}\n", makePrintable(sources[span.file].path()));
    for (const auto& [lineNumber, line] : formatQuotedLines(sources, span)) {
      output.print("{} {}\n", applyStyle(fmt::format("{:>6} |", lineNumber), ansi::faint, colour), line);
    }
  }
  output.write("\n");
}

}  // namespace protoreach
