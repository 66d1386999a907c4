#include <algorithm>
#include <array>

#include "runtime/report/chart/document_charts.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/display_width.h"

namespace protoreach {
namespace {

constexpr std::string_view svgStyle = R"(<style>
.msc text { font: 12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: currentColor;
  paint-order: stroke; stroke: #fff; stroke-width: 3px; stroke-linejoin: round }
.msc path { fill: none; stroke: currentColor; stroke-width: 1.3 }
.msc circle { fill: currentColor }
.msc .band { fill: transparent }
.msc .title { font-weight: bold }
.msc .plain { color: #1f2328 } .msc .faint { color: #6e7781 } .msc .message { color: #0b62b8 }
.msc .interaction { color: #8250df } .msc .timeout { color: #9a6700 } .msc .fault { color: #cf222e }
.msc .open { stroke-dasharray: 4 3 }
</style>
<marker id="tip" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="7" markerHeight="7" orient="auto">
<polygon points="0,0 10,5 0,10" fill="#0b62b8"/></marker>
)";

/// Indexed by `RowStyle`.
constexpr std::array<std::string_view, 5> rowStyleClasses{"plain", "message", "interaction", "timeout", "fault"};

/// In pixels.
constexpr double glyphWidth = 7.3;
constexpr double textLineHeight = 15;
constexpr double rowHeight = 26;
constexpr double headerHeight = 66;
constexpr double numberWidth = 56;
/// In character cells.
constexpr std::size_t svgMarginWidth = 52;

double getPixelWidth(std::string_view label) { return glyphWidth * static_cast<double>(getDisplayWidth(label)); }

class SvgChartWriter {
 public:
  SvgChartWriter(Output& output, const ModelInfo& modelInfo, const ChartLayout& layout)
      : output_(output), modelInfo_(modelInfo), layout_(layout) {
    for (const Id instance : layout.lifelines) {
      columnWidth_ = std::max(columnWidth_, getPixelWidth(modelInfo.instances[instance].name) + 20);
    }
    double y = headerHeight;
    for (const ChartLayout::Row& row : layout.rows) {
      if (row.event != nullptr && row.event->kind != EventKind::Tick)
        columnWidth_ = std::max(columnWidth_, getPixelWidth(row.event->text) + 24);
      margins_.push_back(wrapText(row.event == nullptr ? row.caption : formatMargin(modelInfo, row), svgMarginWidth));
      rowY_.push_back(y + rowHeight / 2);
      y += rowHeight + textLineHeight * static_cast<double>(std::max<std::size_t>(margins_.back().size(), 1) - 1);
    }
    rowY_.push_back(y + rowHeight / 2);
  }

  void write(std::string_view title) {
    const double height = rowY_.back() + rowHeight / 2;
    width_ = std::max(getMarginX() + glyphWidth * svgMarginWidth, getPixelWidth(title) + 20);
    output_.print(R"(<svg xmlns="http://www.w3.org/2000/svg" class="msc" role="img" viewBox="0 0 {0:.0f} {1:.0f}" )"
                  "width=\"{0:.0f}\" height=\"{1:.0f}\">\n{2}<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
                  width_, height, svgStyle);
    writeLabel(10, 16, "start", "plain title", title);
    for (std::size_t column = 0; column < layout_.lifelines.size(); ++column) {
      writeLabel(getColumnX(column), headerHeight - 20, "middle", "plain title name",
                 modelInfo_.instances[layout_.lifelines[column]].name);
      output_.print("<path class=\"faint\" d=\"M{:.0f} {:.0f}V{:.0f}\"/>\n", getColumnX(column), headerHeight - 8,
                    height);
    }
    for (const ChartLayout::Path& path : layout_.paths) {
      const bool isEndVisible = path.lastRow < layout_.rows.size() && layout_.rows[path.lastRow].event != nullptr;
      if (isEndVisible) continue;
      output_.print("<g data-step=\"{}\">", layout_.rows[path.firstRow].stepNumber);
      writeArrow(path, path.lastRow, ArrowEnd::InTransit);
      output_.write("</g>\n");
    }
    for (std::size_t row = 0; row < layout_.rows.size(); ++row) writeRow(row);
    output_.write("</svg>\n");
  }

 private:
  enum class ArrowEnd : std::uint8_t { Delivered, Removed, InTransit };

  [[nodiscard]] double getColumnX(std::size_t column) const {
    return numberWidth + columnWidth_ * (static_cast<double>(column) + 1);
  }
  [[nodiscard]] double getMarginX() const { return getColumnX(layout_.lifelines.size()); }

  /// Returns the x coordinate at which the arrow of an undelivered message ends.
  [[nodiscard]] double getUndeliveredX(const ChartLayout::Path& path) const {
    return getColumnX(path.to) + (path.from < path.to ? -0.3 : 0.3) * columnWidth_;
  }

  void writeLabel(double x, double y, std::string_view anchor, std::string_view classes, std::string_view content) {
    output_.print("<text x=\"{:.0f}\" y=\"{:.0f}\" text-anchor=\"{}\" class=\"{}\">{}</text>\n", x, y + 4, anchor,
                  classes, escapeMarkup(content));
  }

  void writeArrow(const ChartLayout::Path& path, std::size_t row, ArrowEnd end) {
    const double fromX = getColumnX(path.from);
    const double toX = end == ArrowEnd::Delivered ? getColumnX(path.to) : getUndeliveredX(path);
    const double middleY = (rowY_[path.firstRow] + rowY_[row]) / 2;
    const double middleX = path.from == path.to ? fromX + columnWidth_ / 2 : (fromX + toX) / 2;
    output_.print("<path class=\"message{}\" d=\"M{:.0f} {:.0f}Q{:.1f} {:.1f} {:.0f} {:.0f}\"{}/>\n",
                  end == ArrowEnd::InTransit ? " open" : "", fromX, rowY_[path.firstRow], middleX, middleY, toX,
                  rowY_[row], end == ArrowEnd::Removed ? "" : " marker-end=\"url(#tip)\"");
  }

  void writeRow(std::size_t index) {
    const ChartLayout::Row& row = layout_.rows[index];
    const double y = rowY_[index];
    if (row.event == nullptr) {
      output_.print("<g><path class=\"timeout open\" d=\"M10 {:.0f}H{:.0f}\"/>\n", y, getMarginX() - 10);
    } else {
      output_.print(R"(<g data-step="{}"><rect class="band" y="{:.0f}" width="{:.0f}" height="{:.0f}"/>)",
                    row.stepNumber, y - rowHeight / 2, width_, rowY_[index + 1] - y);
      if (row.startsStep) writeLabel(numberWidth, y, "end", "faint", std::to_string(row.stepNumber));
      writeEvent(row, index);
    }
    const bool spansChart = row.event == nullptr || row.event->kind == EventKind::Tick;
    const char* cssClass = spansChart ? "timeout" : isFaultRow(row) ? "fault" : "plain";
    for (std::size_t line = 0; line < margins_[index].size(); ++line) {
      writeLabel(getMarginX(), y + textLineHeight * static_cast<double>(line), "start", cssClass,
                 margins_[index][line]);
    }
    output_.write("</g>\n");
  }

  void writeEvent(const ChartLayout::Row& row, std::size_t index) {
    const EventKind kind = row.event->kind;
    const std::string_view cssClass = rowStyleClasses[static_cast<std::size_t>(getRowStyle(modelInfo_, row))];
    const double y = rowY_[index];
    if (kind == EventKind::Tick) {
      output_.print("<path class=\"timeout open\" d=\"M{:.0f} {:.0f}H{:.0f}\"/>\n", numberWidth + 10, y,
                    getMarginX() - 10);
      return;
    }
    if (isInTransit(*row.event)) {
      const ChartLayout::Path& path = layout_.paths[*row.path];
      if (kind != EventKind::Corrupt) writeArrow(path, index, ArrowEnd::Removed);
      writeLabel(getUndeliveredX(path), y, "middle", "fault title", kind == EventKind::Corrupt ? "≈" : "✗");
      return;
    }
    if (row.path && kind != EventKind::Send) writeArrow(layout_.paths[*row.path], index, ArrowEnd::Delivered);
    const double x = getColumnX(row.column);
    output_.print(R"(<circle class="{}" cx="{:.0f}" cy="{:.0f}" r="3"/>)", cssClass, x, y);
    // Places the label on the side that has no arrow.
    const bool isLeft = row.peerColumn == row.column ? row.path || 2 * row.column + 1 < layout_.lifelines.size()
                                                     : row.peerColumn > row.column;
    writeLabel(x + (isLeft ? -8 : 8), y, isLeft ? "end" : "start", cssClass, row.event->text);
  }

  Output& output_;
  const ModelInfo& modelInfo_;
  const ChartLayout& layout_;
  double columnWidth_ = 110;
  double width_ = 0;
  /// The y coordinate of the centre of each row's first line, plus one entry for the end of the chart.
  std::vector<double> rowY_;
  std::vector<std::vector<std::string>> margins_;
};

}  // namespace

void writeSvgChart(Output& output, const ModelInfo& modelInfo, const ChartLayout& layout, std::string_view title) {
  SvgChartWriter(output, modelInfo, layout).write(title);
}

}  // namespace protoreach
