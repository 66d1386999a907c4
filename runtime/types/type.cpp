#include "runtime/types/type.h"

namespace protoreach::model {

bool Type::isScalar() const {
  return kind == TypeKind::Bool || kind == TypeKind::Range || kind == TypeKind::Enum || kind == TypeKind::Symmetric;
}

std::uint64_t Type::count() const { return static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1; }

}  // namespace protoreach::model
