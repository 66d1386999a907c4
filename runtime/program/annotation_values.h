#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/types/type.h"
#include "runtime/types/value.h"

namespace protoreach {

/// Decodes one value for each of `types` from `words`, which are in the format of an annotation.
[[nodiscard]] std::vector<model::Value> decodeAnnotationValues(std::span<const std::uint64_t> words,
                                                               std::span<const model::TypeRef> types);

}  // namespace protoreach
