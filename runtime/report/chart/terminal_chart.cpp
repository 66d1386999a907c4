#include "runtime/report/chart/terminal_chart.h"

#include <algorithm>
#include <array>

#include "runtime/report/chart/chart_layout.h"
#include "runtime/report/report.h"
#include "runtime/report/text_utils.h"
#include "runtime/source/display_width.h"

namespace protoreach {
namespace {

/// The limit between two lifelines. More lanes would be unreadable.
constexpr std::size_t maxChartLanes = 10;
constexpr std::size_t minMarginWidth = 30;

/// One line of styled terminal cells.
class LineBuffer {
 public:
  void putText(std::size_t x, std::string_view text, std::string_view style) {
    const std::size_t end = x + getDisplayWidth(text);
    if (cells_.size() < end) cells_.resize(end);
    for (std::size_t column = x; column < end; ++column) cells_[column] = {column == x ? std::string(text) : "", style};
  }

  /// Writes `symbol` into one cell, as terminals display it, although utf8proc 2.2 gives it a width of two.
  void putSymbol(std::size_t x, std::string_view symbol, std::string_view style) {
    putText(x, " ", style);
    cells_[x].text = symbol;
  }

  [[nodiscard]] bool isBlank(std::size_t x) const { return x >= cells_.size() || cells_[x].text == " "; }

  [[nodiscard]] std::string format(bool colour) const {
    std::string result;
    for (auto cell = cells_.begin(); cell != cells_.end();) {
      const std::string_view style = cell->style;
      std::string run;
      for (; cell != cells_.end() && cell->style == style; ++cell) run += cell->text;
      result += applyStyle(run, style, colour);
    }
    return result;
  }

 private:
  struct Cell {
    std::string text = " ";
    std::string_view style;
  };
  std::vector<Cell> cells_;
};

/// Indexed by `RowStyle`.
constexpr std::array rowStyles{ansi::plain, ansi::message, ansi::event, ansi::warning, ansi::error};

class TerminalChartWriter {
 public:
  TerminalChartWriter(Output& output, const ModelInfo& modelInfo, const DecodedTrace& trace, std::size_t maxSteps)
      : output_(output),
        terminal_(output.getTerminalInfo()),
        modelInfo_(modelInfo),
        trace_(trace),
        layout_(layOutChart(modelInfo, trace, maxSteps)),
        gaps_(layout_.lifelines.size()) {
    stepWidth_ = std::max<std::size_t>(std::to_string(trace.steps.size()).size(), 4) + 2;
    assignLanes();
    for (const DetailLevel detail : {DetailLevel::Labels, DetailLevel::Arrows, DetailLevel::Margin}) {
      computePositions(detail);
      if (marginX_ + minMarginWidth * (detail == DetailLevel::Labels ? 2 : 3) / 2 <= terminal_.width) break;
    }
  }

  void write() {
    writeHeader();
    for (std::size_t row = 0; row < layout_.rows.size(); ++row) writeRow(row);
    if (!activePaths_.empty() && detail_ != DetailLevel::Margin) {
      LineBuffer buffer = drawBackground("┆");
      buffer.putText(marginX_, "still in transit", ansi::faint);
      writeLine(buffer);
    }
  }

 private:
  enum class DetailLevel : std::uint8_t { Labels, Arrows, Margin };

  /// The space to the right of a lifeline. It holds that instance's labels, the lanes and the next instance's labels.
  struct Gap {
    std::size_t lifelineX = 0;
    std::size_t lanesX = 0;
    /// For each lane, the row after which it is free.
    std::vector<std::size_t> lanes;
  };

  /// The lane of a message is in the gap next to its receiver.
  static std::size_t getGapIndex(const ChartLayout::Path& path) { return path.from < path.to ? path.to - 1 : path.to; }

  void assignLanes() {
    for (const ChartLayout::Path& path : layout_.paths) {
      auto& lanes = gaps_[getGapIndex(path)].lanes;
      const auto freeLane =
          std::ranges::find_if(lanes, [&](std::size_t busyUntil) { return busyUntil < path.firstRow; });
      const auto lane = static_cast<std::size_t>(freeLane - lanes.begin());
      pathLanes_.push_back(lane < maxChartLanes ? std::optional(lane) : std::nullopt);
      if (lane == maxChartLanes) continue;
      lanes.resize(std::max(lanes.size(), lane + 1));
      lanes[lane] = path.lastRow;
    }
  }

  [[nodiscard]] bool pointsLeft(const ChartLayout::Row& row) const {
    if (row.path || row.event->kind == EventKind::Drop) return row.peerColumn < row.column;
    return row.column > 0 && row.column + 1 == layout_.lifelines.size();
  }

  void computePositions(DetailLevel detail) {
    detail_ = detail;
    std::vector<std::size_t> left(gaps_.size() + 1, 0);
    std::vector<std::size_t> right(gaps_.size(), 0);
    for (const ChartLayout::Row& row : layout_.rows) {
      if (detail != DetailLevel::Labels || row.event == nullptr || isInTransit(*row.event)) continue;
      if (row.event->kind == EventKind::Tick) continue;
      std::size_t& labelWidth = (pointsLeft(row) ? left : right)[row.column];
      labelWidth = std::max(labelWidth, getDisplayWidth(row.event->text) + 2);
    }
    marginX_ = stepWidth_ + std::string_view("  line  ").size();
    for (std::size_t column = 0; detail != DetailLevel::Margin && column < gaps_.size(); ++column) {
      Gap& gap = gaps_[column];
      gap.lifelineX = marginX_;
      gap.lanesX = gap.lifelineX + 3 + right[column];
      marginX_ = gap.lanesX + 2 * gap.lanes.size() + 1 + left[column + 1];
      if (detail == DetailLevel::Labels && column + 1 < gaps_.size()) {
        marginX_ = std::max(marginX_, gap.lifelineX + getDisplayWidth(formatTitle(column)) + 2);
      }
    }
  }

  [[nodiscard]] std::string formatTitle(std::size_t column) const {
    const Id instance = layout_.lifelines[column];
    return modelInfo_.instances[instance].name + " in " +
           getControlState(modelInfo_, trace_.initialState, instance).name;
  }

  [[nodiscard]] std::optional<std::size_t> getLaneX(std::optional<std::size_t> path) const {
    if (!path || !pathLanes_[*path]) return std::nullopt;
    return gaps_[getGapIndex(layout_.paths[*path])].lanesX + 2 * *pathLanes_[*path];
  }

  /// Starts a new line after each title that would overlap the next lifeline.
  void writeHeader() {
    LineBuffer buffer;
    for (std::size_t column = 0; detail_ != DetailLevel::Margin && column < gaps_.size(); ++column) {
      const std::size_t x = gaps_[column].lifelineX;
      buffer.putText(x, formatTitle(column), ansi::bold);
      if (column + 1 == gaps_.size() || x + getDisplayWidth(formatTitle(column)) < gaps_[column + 1].lifelineX)
        continue;
      writeLine(std::exchange(buffer, {}));
      for (std::size_t previous = 0; previous <= column; ++previous)
        buffer.putText(gaps_[previous].lifelineX, "┃", ansi::faint);
    }
    buffer.putText(0, fmt::format("{:>{}}  line", "step", stepWidth_), ansi::faint);
    writeLine(buffer);
  }

  [[nodiscard]] LineBuffer drawBackground(std::string_view lane = "│", std::string_view lifeline = "┃") const {
    LineBuffer buffer;
    if (detail_ == DetailLevel::Margin) return buffer;
    for (const Gap& gap : gaps_) buffer.putText(gap.lifelineX, lifeline, ansi::faint);
    for (const std::size_t path : activePaths_) buffer.putText(*getLaneX(path), lane, ansi::message);
    return buffer;
  }

  void writeRow(std::size_t index) {
    const ChartLayout::Row& row = layout_.rows[index];
    for (; nextPath_ < layout_.paths.size() && layout_.paths[nextPath_].firstRow <= index; ++nextPath_) {
      if (pathLanes_[nextPath_]) activePaths_.push_back(nextPath_);
    }
    LineBuffer buffer = row.event == nullptr ? drawBackground("┆", "┇") : drawBackground();
    std::erase_if(activePaths_, [&](std::size_t path) { return layout_.paths[path].lastRow <= index; });
    if (row.event == nullptr) {
      writeWithMargin(std::move(buffer), row.caption, ansi::warning);
      return;
    }
    if (row.startsStep) buffer.putText(0, fmt::format("{:>{}}", row.stepNumber, stepWidth_), ansi::plain);
    if (row.event->kind == EventKind::Tick) {
      drawTickLine(buffer);
      writeWithMargin(std::move(buffer), formatMargin(modelInfo_, row), ansi::warning);
      return;
    }
    const std::uint32_t stepLine = getStartPosition(modelInfo_.sources, modelInfo_.labels[row.step->label].span).line;
    const std::uint32_t line = row.event->span ? getStartPosition(modelInfo_.sources, *row.event->span).line : stepLine;
    if (row.startsStep || line != stepLine) buffer.putText(stepWidth_, fmt::format("{:>6}", line), ansi::faint);
    if (detail_ != DetailLevel::Margin) drawEvent(buffer, row);
    writeWithMargin(std::move(buffer), formatMarginText(row), isFaultRow(row) ? ansi::error : ansi::plain);
  }

  /// Draws a dashed line behind all lifelines and lanes.
  void drawTickLine(LineBuffer& buffer) const {
    if (detail_ == DetailLevel::Margin) return;
    for (std::size_t x = gaps_.front().lifelineX; x + 1 < marginX_; ++x) {
      if (buffer.isBlank(x)) buffer.putText(x, "╌", ansi::warning);
    }
  }

  [[nodiscard]] std::string formatMarginText(const ChartLayout::Row& row) const {
    const Event& event = *row.event;
    std::string text;
    if (detail_ != DetailLevel::Labels && !isInTransit(event)) {
      text = modelInfo_.instances[layout_.lifelines[row.column]].name + ": " + event.text;
    }
    const bool hasNoArrow = row.path && (detail_ == DetailLevel::Margin || !getLaneX(row.path));
    if (hasNoArrow && !isInTransit(event)) {
      const std::string& peer = modelInfo_.instances[*event.peer].name;
      text += event.kind == EventKind::Send
                  ? " to " + peer
                  : fmt::format(" from {} (step {})", peer, trace_.lifetimes[*event.lifetimeIndex].sentAtStep + 1);
    }
    return appendEffects(text, formatMargin(modelInfo_, row));
  }

  void writeWithMargin(LineBuffer buffer, const std::string& margin, std::string_view style) {
    std::vector<std::string> lines =
        wrapText(makePrintable(margin), std::max(terminal_.width, marginX_ + minMarginWidth + 2) - marginX_ - 2);
    if (lines.empty()) writeLine(buffer);
    for (std::size_t line = 0; line < lines.size(); ++line) {
      buffer.putText(marginX_ + (line == 0 ? 0 : 2), lines[line], style);
      writeLine(std::exchange(buffer, drawBackground()));
    }
  }

  void drawEvent(LineBuffer& buffer, const ChartLayout::Row& row) const {
    const Event& event = *row.event;
    const std::string_view style = rowStyles[static_cast<std::size_t>(getRowStyle(modelInfo_, row))];
    if (isInTransit(event)) {
      if (const auto x = getLaneX(row.path)) buffer.putSymbol(*x, event.kind == EventKind::Corrupt ? "≈" : "✗", style);
      return;
    }
    const std::size_t x = gaps_[row.column].lifelineX;
    const bool left = pointsLeft(row);
    const std::string label = detail_ == DetailLevel::Labels ? " " + event.text + " " : "";
    const std::size_t arrowLength = getDisplayWidth(label) + 2;
    const bool hasArrow = row.path || event.kind == EventKind::Drop;
    if (hasArrow) {
      drawArrow(buffer, row, getLaneX(row.path).value_or(left ? x - arrowLength : x + arrowLength), style);
    } else {
      buffer.putText(x, "●", style);
    }
    const std::size_t offset = hasArrow ? 2 : 1;
    buffer.putText(left ? x + 1 - offset - getDisplayWidth(label) : x + offset, label, style);
  }

  void drawArrow(LineBuffer& buffer, const ChartLayout::Row& row, std::size_t end, std::string_view style) const {
    const std::size_t x = gaps_[row.column].lifelineX;
    const bool left = end < x;
    for (std::size_t cellX = std::min(x, end) + 1; cellX < std::max(x, end); ++cellX) buffer.putText(cellX, "─", style);
    for (const Gap& gap : gaps_) {
      if (std::min(x, end) < gap.lifelineX && gap.lifelineX < std::max(x, end))
        buffer.putText(gap.lifelineX, "╂", style);
    }
    const EventKind kind = row.event->kind;
    if (kind == EventKind::Send || kind == EventKind::Drop) {
      buffer.putText(x, left ? "┨" : "┠", ansi::plain);
      buffer.putText(end, left ? "╭" : "╮", style);
    } else {
      buffer.putText(left ? x - 1 : x + 1, left ? "▶" : "◀", style);
      buffer.putText(end, left ? "╰" : "╯", style);
    }
    if (kind == EventKind::Copy) buffer.putText(end, left ? "├" : "┤", style);
    if (!getLaneX(row.path)) buffer.putSymbol(end, kind == EventKind::Drop ? "✗" : "┄", style);
  }

  void writeLine(const LineBuffer& buffer) { output_.print("{}\n", buffer.format(terminal_.colour)); }

  Output& output_;
  TerminalInfo terminal_;
  const ModelInfo& modelInfo_;
  const DecodedTrace& trace_;
  ChartLayout layout_;
  std::vector<Gap> gaps_;
  /// For each path, the index of its lane within its gap. Absent if all `maxChartLanes` lanes were in use.
  std::vector<std::optional<std::size_t>> pathLanes_;
  DetailLevel detail_ = DetailLevel::Labels;
  std::size_t stepWidth_ = 0;
  std::size_t marginX_ = 0;
  /// The paths whose lanes cross the current row. `nextPath_` is the first path that starts after that row.
  std::vector<std::size_t> activePaths_;
  std::size_t nextPath_ = 0;
};

}  // namespace

void writeTerminalChart(Output& output, const ModelInfo& modelInfo, const DecodedTrace& trace, std::size_t maxSteps) {
  TerminalChartWriter(output, modelInfo, trace, maxSteps).write();
}

}  // namespace protoreach
