#pragma once

#include <set>
#include <string>

#include "compiler/typed_ast/model.h"

namespace protoreach::lowering {

/// Returns the names of the symmetric types within a composite type that is a set's element, an index or a domain. Such
/// a value is stored as one ordinal, which canonicalisation cannot permute.
[[nodiscard]] std::set<std::string> collectEnumeratedSymmetricTypes(const model::Model& model);

}  // namespace protoreach::lowering
