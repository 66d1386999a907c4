#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Parsers for option values. Each throws `std::invalid_argument` as `Option::onValue` specifies.
namespace protoreach {

[[nodiscard]] std::uint64_t parseCount(std::string_view text, std::uint64_t minimum, std::uint64_t maximum);
/// Returns a byte count, from `512M`, `1.5GiB` or a plain number. The units are powers of 1,024.
[[nodiscard]] std::uint64_t parseSize(const std::string& text);
[[nodiscard]] double parseSeconds(std::string_view text);
[[nodiscard]] std::string parsePath(const std::string& text);
/// Returns the index of `text` in `choices`.
[[nodiscard]] std::size_t parseChoice(std::string_view text, const std::vector<std::string>& choices);

}  // namespace protoreach
