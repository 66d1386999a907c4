#include "compiler/sema/declarations/configurations.h"

#include <algorithm>
#include <map>

#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {
namespace {

void checkSetting(const Scope& scope, const Node& setting, std::map<const Declaration*, Span>& assigned) {
  auto& context = scope.context;
  const auto& name = setting.getNamedChild(0);
  const auto* constant = scope.resolveName(name, "constant");
  const auto value = checkExpr(scope, setting.findChild(Kind::Initializer).getNamedChild(0));
  if (constant == nullptr) return;
  if (constant->kind != SymbolKind::Constant) {
    context.reportWrongKind(*constant, name.span, "a constant");
  } else if (const auto [first, isNew] = assigned.emplace(constant, name.span); !isNew) {
    context.diagnostics.report(Code::DuplicateName, name.span, "this configuration sets `{}` twice", name.text)
        .addRelated(first->second, "first set here");
  } else if (!context.types.findCommonType(constant->type, value.type)) {
    std::ignore = convertToType(context, value, constant->type, constant->span);
  }
}

void checkExpectation(Context& context, const Node& expectation) {
  const auto& verdict = expectation.getNamedChild(0);
  const std::vector<std::string> verdicts{"verified", "violated", "incomplete"};
  if (verdict && !std::ranges::contains(verdicts, verdict.text)) {
    context.diagnostics
        .report(Code::UnknownName, verdict.span, "expected `verified`, `violated` or `incomplete`, found `{}`",
                verdict.text)
        .suggestSpelling(verdict.text, verdicts)
        .addFallbackHelp(fmt::format("to name the violation, write `expect violated \"{}\"`", verdict.text));
  } else if (const auto& violation = expectation.findChild(Kind::String); violation && verdict.text != "violated") {
    context.diagnostics.report(Code::Syntax, violation.span, "only `expect violated` names a check or a property");
  }
}

}  // namespace

void checkConfigurations(Context& context) {
  std::map<std::uint32_t, NameTable> namesByFile;
  for (const auto& [scope, node] : context.items) {
    if (node.kind != Kind::Configuration) continue;
    context.declareName(namesByFile[node.span.file], SymbolKind::Configuration, node.findChild(Kind::Name), node);
    std::map<const Declaration*, Span> assigned;
    for (const auto& setting : node.getChildren(Kind::Setting)) checkSetting(scope, setting, assigned);
    checkExpectation(context, node.findChild(Kind::Expectation));
  }
}

}  // namespace protoreach::sema
