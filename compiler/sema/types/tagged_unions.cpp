#include "compiler/sema/types/tagged_unions.h"

#include <algorithm>

#include "compiler/sema/expressions/builders.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {

TypeRef makeTaggedUnion(Context& context, const std::string& name, const std::vector<TypeRef>& variants) {
  Type type{.kind = TypeKind::Record, .name = name};
  for (const auto& variant : variants) type.members.push_back(variant->name);
  const Type tag{.kind = TypeKind::Enum, .name = name, .high = std::ssize(variants) - 1, .members = type.members};
  type.fields.push_back({.name = "(tag)", .type = std::make_shared<const Type>(tag)});
  for (const auto& variant : variants) {
    if (!variant->fields.empty()) type.fields.push_back({variant->name, context.types.makeOptional(variant)});
  }
  return context.types.makeRecord(std::move(type));
}

std::optional<Id> findPayloadField(const Type& type, Id variant) {
  const auto found = std::ranges::find(type.fields, type.members[variant], &model::Field::name);
  return found == type.fields.end() ? std::nullopt : std::optional(static_cast<Id>(found - type.fields.begin()));
}

Expr makeVariantExpr(const TypeRef& type, Id variant, std::vector<Expr> arguments, Span span) {
  if (std::ranges::any_of(arguments, [](const Expr& argument) { return isError(argument); }))
    return makeErrorExpr(span);
  auto fields = makeOperands(makeNumberExpr(variant, span, type->fields.front().type));
  for (const auto& field : type->fields | std::views::drop(1)) fields.push_back(makeNoneExpr(field.type, span));
  if (const auto payload = findPayloadField(*type, variant))
    fields[*payload] =
        makeExpr(ExprKind::RecordLiteral, type->fields[*payload].type->element, span, std::move(arguments));
  return makeExpr(ExprKind::RecordLiteral, type, span, std::move(fields));
}

Expr makeVariantTest(const Expr& subject, Id variant) {
  auto tag = makeFieldExpr(subject, 0);
  auto expected = makeNumberExpr(variant, subject.span, tag.type);
  return makeBinaryExpr(ExprKind::Equal, getBoolType(), std::move(tag), std::move(expected));
}

Expr makePayloadExpr(const Expr& subject, Id variant) {
  return unwrapOptional(makeFieldExpr(subject, findPayloadField(*subject.type, variant).value()));
}

Expr checkVariantField(Context& context, Expr subject, const Node& name, Span span) {
  const auto& owner = *context.records.at(subject.type.get());
  std::vector<std::pair<Id, Declaration*>> fields;
  NameTable allFields;
  for (auto* variant : owner.fields | std::views::values) {
    allFields.insert(variant->fields.begin(), variant->fields.end());
    if (const auto found = variant->fields.find(name.text); found != variant->fields.end())
      fields.emplace_back(variant->id, found->second);
  }
  if (fields.empty()) {
    context.reportUnknown(name, "field", owner.name, nullptr, &allFields);
    return makeErrorExpr(span);
  }
  context.addReference(*fields.front().second, name.span);
  const auto readField = [&](const Expr& value) {
    std::optional<Expr> result;
    for (const auto& [variant, field] : fields) {
      auto read = makeFieldExpr(makePayloadExpr(value, variant), field->id);
      read.span = span;
      if (result) {
        const auto type = unifyTypes(context, read, *result);
        read = makeExpr(ExprKind::If, type, span,
                        makeOperands(makeVariantTest(value, variant), std::move(read), std::move(*result)));
      }
      result = std::move(read);
    }
    return std::move(result).value();
  };
  return fields.size() == 1 ? readField(subject) : bindOnce(context, std::move(subject), readField);
}

}  // namespace protoreach::sema
