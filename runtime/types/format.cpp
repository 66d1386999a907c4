#include "runtime/types/format.h"

#include <fmt/ranges.h>

#include <vector>

namespace protoreach::model {
namespace {

std::string formatItems(const Value& value, const Type& type) {
  std::vector<std::string> items;
  for (const auto& item : value.items) {
    if (type.kind == TypeKind::Record) {
      const auto& field = type.fields[items.size()];
      items.push_back(field.name + ": " + format(item, *field.type));
    } else {
      items.push_back(format(item, *type.element));
    }
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

/// A tagged union is a record with `members`: its first field is the tag, and each variant with fields has an optional
/// record under its name.
std::string formatVariant(const Value& value, const Type& type) {
  const std::string& name = type.members.at(static_cast<std::size_t>(value.items.front().number));
  std::vector<std::string> arguments;
  for (std::size_t index = 1; index < type.fields.size(); ++index) {
    if (type.fields[index].name != name) continue;
    for (const Value& item : value.items[index].items)
      arguments.push_back(format(item, *type.fields[index].type->element->fields[arguments.size()].type));
  }
  return arguments.empty() ? name : fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

}  // namespace

std::string format(const Type& type) {
  if (!type.name.empty()) return type.name;
  const bool isEmptyLiteral = type.element && type.element->kind == TypeKind::Nothing;
  switch (type.kind) {
    case TypeKind::Bool: return "bool";
    case TypeKind::Int: return "int";
    case TypeKind::Range: return fmt::format("{}..{}", type.low, type.high);
    case TypeKind::Optional: return isEmptyLiteral ? "none" : format(*type.element) + "?";
    case TypeKind::Array: return fmt::format("array<{}, {}>", format(*type.index), format(*type.element));
    case TypeKind::Set: return isEmptyLiteral ? "{}" : fmt::format("set<{}>", format(*type.element));
    case TypeKind::Seq: return isEmptyLiteral ? "[]" : fmt::format("seq<{}, {}>", format(*type.element), type.capacity);
    default: return "_";
  }
}

std::string format(const Value& value, const Type& type) {
  if (value.none) return "none";
  switch (type.kind) {
    case TypeKind::Bool: return value.number != 0 ? "true" : "false";
    case TypeKind::Enum: return type.members.at(static_cast<std::size_t>(value.number));
    case TypeKind::Symmetric: return fmt::format("{}#{}", type.name, value.number);
    case TypeKind::Optional: return format(value, *type.element);
    case TypeKind::Array:
    case TypeKind::Seq: return "[" + formatItems(value, type) + "]";
    case TypeKind::Set: return "{" + formatItems(value, type) + "}";
    case TypeKind::Record:
      return type.members.empty() ? type.name + "(" + formatItems(value, type) + ")" : formatVariant(value, type);
    default: return std::to_string(value.number);
  }
}

}  // namespace protoreach::model
