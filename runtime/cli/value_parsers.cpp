#include "runtime/cli/value_parsers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "runtime/report/report.h"
#include "runtime/report/text_utils.h"

namespace protoreach {

std::uint64_t parseCount(std::string_view text, std::uint64_t minimum, std::uint64_t maximum) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < minimum || count > maximum) {
    throw std::invalid_argument(fmt::format("a whole number from {} to {}", minimum, formatNumber(maximum)));
  }
  return count;
}

std::uint64_t parseSize(const std::string& text) {
  double number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
  std::string unit(end);
  std::ranges::transform(unit, unit.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const std::size_t prefixIndex = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
  if (prefixIndex != std::string_view::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(prefixIndex + 1));
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if (!(number >= 1 && number < 0x1p63) || (!unit.empty() && unit != "b")) {
    throw std::invalid_argument("a size such as 512M or 4G");
  }
  return static_cast<std::uint64_t>(number);
}

double parseSeconds(std::string_view text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end() || !std::isfinite(seconds) || seconds <= 0) {
    throw std::invalid_argument("a positive number of seconds");
  }
  return seconds;
}

std::string parsePath(const std::string& text) {
  if (text.empty()) throw std::invalid_argument("a path");
  return text;
}

std::size_t parseChoice(std::string_view text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) throw std::invalid_argument(formatList(choices, "or"));
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace protoreach
