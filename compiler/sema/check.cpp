#include "compiler/sema/check.h"

#include <algorithm>

#include "compiler/sema/analysis/symmetric_loops.h"
#include "compiler/sema/analysis/warnings.h"
#include "compiler/sema/context.h"
#include "compiler/sema/declarations/channels.h"
#include "compiler/sema/declarations/configurations.h"
#include "compiler/sema/declarations/declarations.h"
#include "compiler/sema/declarations/fairness.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/machines/machines.h"
#include "compiler/sema/properties/properties.h"

namespace protoreach::sema {
namespace {

Index extractIndex(Context& context) {
  Index index{.references = std::move(context.references)};
  // A template's body has one set of symbols per instantiation. Keep only one reference per span.
  std::ranges::sort(index.references, {},
                    [](const Reference& reference) { return std::pair(reference.span, reference.symbol); });
  index.references.erase(std::ranges::unique(index.references, {}, &Reference::span).begin(), index.references.end());
  std::map<Id, SymbolId> messageSymbols;
  for (const auto& declaration : context.declarations) {
    if (declaration.kind == SymbolKind::Message && declaration.definingScope != nullptr && declaration.alias == nullptr)
      messageSymbols.emplace(declaration.id, declaration.symbol);
  }
  messageSymbols[model::corruptMessage] = context.messages.at("corrupt")->symbol;
  for (const auto& [route, channel] : context.routes) {
    const auto [message, sender, receiver] = route;
    index.routes.push_back({.sender = context.machines[sender].declaration.symbol,
                            .receiver = context.machines[receiver].declaration.symbol,
                            .message = messageSymbols.at(message)});
  }
  for (auto& declaration : context.declarations) index.symbols.push_back(std::move(static_cast<Symbol&>(declaration)));
  return index;
}

void runPasses(Context& context) {
  declareGlobals(context);
  checkDefinitionNames(context);
  resolveGlobals(context);
  resolveFamilies(context);
  for (const auto& [scope, node] : context.items) {
    const InstantiationScope instantiationScope(scope);
    if (node.kind == Kind::Assert) checkStaticAssertion(scope, node);
    if (node.kind == Kind::Channel) checkChannel(scope, node);
  }
  for (auto& machine : context.machines) checkMachine(machine);
  checkSymmetricLoops(context);
  checkProperties(context);
  checkFairness(context);
  checkConfigurations(context);
}

/// Returns the uninstantiated templates of the root file. Checking those of a library would slow down every importer.
std::vector<const Node*> findUnusedTemplates(const Context& context) {
  std::set<const Node*> instantiated;
  for (const auto& instantiation : context.instantiations) instantiated.insert(instantiation.definition.node);
  std::vector<const Node*> unused;
  for (const auto* declaration : context.templates | std::views::values) {
    const bool isRootFileTemplate = declaration->kind == SymbolKind::Template && declaration->span.file == 0;
    if (isRootFileTemplate && !instantiated.contains(declaration->node)) unused.push_back(declaration->node);
  }
  return unused;
}

/// Checks `input` again with a placeholder instantiation of each of `templates`, and reports the errors in their
/// bodies. Their declarations stay out of the model, but the returned index includes their names.
Index checkUnusedTemplates(const Input& input, const std::vector<const Node*>& templates,
                           DiagnosticEngine& diagnostics) {
  DiagnosticEngine templateDiagnostics;
  templateDiagnostics.setSuppressionFilter([&](Span span) {
    return std::ranges::none_of(templates, [&](const Node* node) {
      return node->span.file == span.file && syntax::containsSpan(node->span, span);
    });
  });
  Context context(input, templateDiagnostics);
  context.unusedTemplates = templates;
  // The instantiating scope may declare further channels.
  context.areRoutesComplete = false;
  runPasses(context);
  for (const auto& diagnostic : std::move(templateDiagnostics).finish()) {
    if (diagnostic.severity == Severity::Error) diagnostics.reportFormatted(diagnostic);
  }
  return extractIndex(context);
}

}  // namespace

Output checkSemantics(const Input& input, DiagnosticEngine& diagnostics) {
  Context context(input, diagnostics);
  runPasses(context);
  if (diagnostics.getErrorCount() > 0) return {.index = extractIndex(context)};
  reportWarnings(context);
  const auto unused = findUnusedTemplates(context);
  auto index = unused.empty() ? extractIndex(context) : checkUnusedTemplates(input, unused, diagnostics);
  return {.model = std::move(context.model), .index = std::move(index)};
}

}  // namespace protoreach::sema
