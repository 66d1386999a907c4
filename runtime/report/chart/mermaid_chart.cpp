#include <algorithm>
#include <ranges>
#include <set>

#include "runtime/report/chart/document_charts.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/display_width.h"

namespace protoreach {
namespace {

/// Mermaid's default `maxTextSize`. It counts UTF-16 code units, and UTF-8 has at least as many bytes. A chart of this
/// size cannot reach `maxEdges`, which is 5,000 for a sequence diagram.
constexpr std::size_t maxMermaidBytes = 50'000;
/// The limit for one name or label in a shortened chart, before escaping.
constexpr std::size_t maxMermaidLabelBytes = 400;

/// Formats a chart in full, or shortened to a number of steps.
class MermaidFormatter {
 public:
  MermaidFormatter(const ModelInfo& modelInfo, const ChartLayout& layout) : modelInfo_(modelInfo), layout_(layout) {}

  std::string formatFullChart(std::string_view title) {
    columns_.insert_range(std::views::iota(0UZ, layout_.lifelines.size()));
    for (const ChartLayout::Row& row : layout_.rows) row.event == nullptr ? addCaption(row.caption) : addEvent(row);
    return formatLines(title);
  }

  /// Keeps `stepCount` of the step numbers in `steps`: a quarter from the start and the rest from the end.
  std::string formatShortenedChart(std::string_view title, std::span<const std::size_t> steps, std::size_t stepCount) {
    maxLabelBytes_ = maxMermaidLabelBytes;
    columns_.insert(0);
    const auto head = steps.first(stepCount / 4);
    const auto tail = steps.last(stepCount - head.size());
    std::size_t previousStep = 0;
    for (const ChartLayout::Row& row : layout_.rows) {
      // The caption of a cycle has the step of the row before it. That of omitted steps has a later one.
      if (row.event == nullptr && row.stepNumber == previousStep) {
        addOmissionUpTo(row.stepNumber);
        addCaption(row.caption);
      } else if (row.event != nullptr && (std::ranges::binary_search(head, row.stepNumber) ||
                                          std::ranges::binary_search(tail, row.stepNumber))) {
        addOmissionUpTo(row.stepNumber - 1);
        addEvent(row);
        lastCoveredStep_ = row.stepNumber;
      }
      previousStep = row.stepNumber;
    }
    addOmissionUpTo(previousStep);
    addCaption(fmt::format("shortened to Mermaid's limit of {} characters; `--svg` and `--html` have no such limit",
                           formatNumber(maxMermaidBytes)));
    return formatLines(title);
  }

 private:
  struct Line {
    /// What precedes the colon. Empty for a caption, which spans all columns.
    std::string statement;
    std::string label;
  };

  /// Truncates `text`, and uses Mermaid's entity codes for all that it would read as syntax, markup or mathematics.
  [[nodiscard]] std::string formatLabel(std::string_view text) const {
    std::string label = makePrintable(text);
    if (label.size() > maxLabelBytes_) {
      std::size_t size = maxLabelBytes_;
      while ((static_cast<unsigned char>(label[size]) & 0xC0U) == 0x80U) --size;
      label.replace(size, std::string::npos, "…");
    }
    return substitute(label, {{'#', "#35;"},
                              {';', "#59;"},
                              {':', "#58;"},
                              {'<', "#60;"},
                              {'>', "#62;"},
                              {'&', "#38;"},
                              {'%', "#37;"},
                              {'$', "#36;"},
                              {'`', "#96;"},
                              {'"', "#34;"}});
  }

  std::string useParticipant(std::size_t column) {
    columns_.insert(column);
    return fmt::format("p{}", column);
  }

  void addCaption(std::string_view text) { lines_.push_back({.label = formatLabel(text)}); }

  void addOmissionUpTo(std::size_t step) {
    if (step <= lastCoveredStep_) return;
    addCaption(formatCount(step - lastCoveredStep_, "step") + " omitted");
    lastCoveredStep_ = step;
  }

  void addEvent(const ChartLayout::Row& row) {
    const Event& event = *row.event;
    const std::string margin = formatMargin(modelInfo_, row);
    if (event.kind == EventKind::Tick) return addCaption(fmt::format("{}. {}", row.stepNumber, margin));
    Line line{.label = formatLabel(fmt::format("{}. {}", row.stepNumber,
                                               isInTransit(event) ? margin : appendEffects(event.text, margin)))};
    if (event.kind == EventKind::Drop) {
      line.statement = useParticipant(row.column) + "--x" + useParticipant(row.peerColumn);
    } else if (!row.path || event.kind == EventKind::Send) {
      line.statement = "Note over " + useParticipant(row.column);
    } else if (const ChartLayout::Path& path = layout_.paths[*row.path]; event.kind == EventKind::Corrupt) {
      line.statement = "Note over " + useParticipant(path.from) + "," + useParticipant(path.to);
    } else {
      line.statement = useParticipant(path.from) + (isInTransit(event) ? "--x" : "->>") + useParticipant(path.to);
      const ChartLayout::Row& start = layout_.rows[path.firstRow];
      if (start.event != nullptr) line.label += fmt::format(" (sent at {})", start.stepNumber);
    }
    lines_.push_back(std::move(line));
  }

  std::string formatLines(std::string_view title) {
    std::string chart = "sequenceDiagram\n";
    if (layout_.lifelines.empty()) return chart;
    // Mermaid would clip a title that is wider than the chart.
    addCaption(title);
    for (const std::size_t column : columns_) {
      chart += fmt::format("  participant p{} as {}\n", column,
                           formatLabel(modelInfo_.instances[layout_.lifelines[column]].name));
    }
    const std::string captionStatement = fmt::format("Note over p0,p{}", *columns_.rbegin());
    for (const Line& line : lines_) {
      chart += fmt::format("  {}: {}\n", line.statement.empty() ? captionStatement : line.statement, line.label);
    }
    return chart;
  }

  const ModelInfo& modelInfo_;
  const ChartLayout& layout_;
  std::size_t maxLabelBytes_ = std::string::npos;
  /// The last step that is drawn, or counted in a caption as omitted.
  std::size_t lastCoveredStep_ = 0;
  std::set<std::size_t> columns_;
  std::vector<Line> lines_;
};

}  // namespace

void writeMermaidChart(Output& output, const ModelInfo& modelInfo, const ChartLayout& layout, std::string_view title) {
  if (const std::string chart = MermaidFormatter(modelInfo, layout).formatFullChart(title);
      chart.size() <= maxMermaidBytes) {
    output.write(chart);
    return;
  }
  std::vector<std::size_t> steps;
  for (const ChartLayout::Row& row : layout.rows) {
    if (row.startsStep) steps.push_back(row.stepNumber);
  }
  const auto formatChart = [&](std::size_t stepCount) {
    return MermaidFormatter(modelInfo, layout).formatShortenedChart(title, steps, stepCount);
  };
  // Binary search for the largest step count that fits. A chart without steps always does.
  std::size_t fittingCount = 0;
  for (std::size_t excessiveCount = std::min(steps.size(), maxMermaidBytes) + 1; fittingCount + 1 < excessiveCount;) {
    const std::size_t stepCount = (fittingCount + excessiveCount) / 2;
    (formatChart(stepCount).size() <= maxMermaidBytes ? fittingCount : excessiveCount) = stepCount;
  }
  output.write(formatChart(fittingCount));
}

}  // namespace protoreach
