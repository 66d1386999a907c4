#include "compiler/lowering/values/enumerated_types.h"

#include <utility>

namespace protoreach::lowering {

std::set<std::string> collectEnumeratedSymmetricTypes(const model::Model& model) {
  std::set<std::string> names;
  std::set<std::pair<const model::Type*, bool>> visited;
  const auto visitType = [&](this const auto& self, const model::TypeRef& type, bool isEnumerated) -> void {
    if (!type || !visited.emplace(type.get(), isEnumerated).second) return;
    if (isEnumerated && type->kind == model::TypeKind::Symmetric) names.insert(type->name);
    self(type->index, isEnumerated || type->kind == model::TypeKind::Enum);
    self(type->element, isEnumerated);
    for (const model::Field& field : type->fields) self(field.type, isEnumerated);
  };
  for (const model::Local& local : model.locals) visitType(local.type, false);
  for (const auto* signatures : {&model.messages, &model.events}) {
    for (const model::Signature& signature : *signatures) {
      for (const model::Field& field : signature.fields) visitType(field.type, false);
    }
  }
  for (const model::Machine& machine : model.machines) {
    visitType(machine.index, false);
    for (const model::Variable& variable : machine.variables) visitType(variable.type, false);
    for (const model::Timer& timer : machine.timers) visitType(timer.index, false);
  }
  return names;
}

}  // namespace protoreach::lowering
