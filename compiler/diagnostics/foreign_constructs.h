#pragma once

#include <string_view>

namespace protoreach {

/// Returns how to write `construct`, a keyword, type, function or operator of Promela, TLA+, PlusCal or P, in this
/// language. The result is empty for any other text.
[[nodiscard]] std::string_view findForeignConstructHelp(std::string_view construct);

}  // namespace protoreach
