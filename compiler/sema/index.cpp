#include "compiler/sema/index.h"

#include <algorithm>
#include <utility>

namespace protoreach::sema {

std::string_view describeSymbolKind(SymbolKind kind) {
  switch (kind) {
    case SymbolKind::Constant: return "a constant";
    case SymbolKind::Type: return "a type";
    case SymbolKind::Enum: return "an enum";
    case SymbolKind::EnumMember: return "an enum's member";
    case SymbolKind::Record: return "a record type";
    case SymbolKind::Field: return "a field";
    case SymbolKind::Function: return "a function";
    case SymbolKind::Message: return "a message";
    case SymbolKind::Event: return "an event";
    case SymbolKind::Fault: return "a fault";
    case SymbolKind::Entity: return "an entity";
    case SymbolKind::Service: return "a service";
    case SymbolKind::Property: return "a property";
    case SymbolKind::Configuration: return "a configuration";
    case SymbolKind::Template: return "a template";
    case SymbolKind::Medium: return "a medium";
    case SymbolKind::Variable: return "a variable";
    case SymbolKind::Timer: return "a timer";
    case SymbolKind::Action: return "an action";
    case SymbolKind::State: return "a state";
    case SymbolKind::Parameter: return "a parameter";
    case SymbolKind::Local: return "a bound name";
  }
  return "a name";
}

const Reference* Index::findReferenceAt(std::uint32_t file, std::uint32_t offset) const {
  const auto found = std::ranges::lower_bound(references, std::pair(file, offset), {}, [](const auto& reference) {
    return std::pair(reference.span.file, reference.span.end);
  });
  return found != references.end() && found->span.file == file && found->span.begin <= offset ? &*found : nullptr;
}

}  // namespace protoreach::sema
