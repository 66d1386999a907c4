#include <algorithm>

#include "compiler/lsp/features/features.h"

namespace protoreach::lsp {
namespace {

constexpr std::array<std::string_view, 13> tokenTypes{"variable",  "type",      "enum",   "enumMember", "struct",
                                                      "property",  "function",  "method", "event",      "class",
                                                      "interface", "parameter", "macro"};
/// The index of a modifier is its bit in the modifier mask.
constexpr std::array<std::string_view, 3> tokenModifiers{"declaration", "readonly", "modification"};

unsigned computeTokenModifiers(const sema::Reference& reference, const Symbol& symbol) {
  const bool isReadOnly = isOneOf(symbol.kind, {SymbolKind::Constant, SymbolKind::Local});
  return (reference.role == sema::Role::Definition ? 1U : 0U) | (isReadOnly ? 2U : 0U) |
         (reference.role == sema::Role::Assignment ? 4U : 0U);
}

/// Returns the symbols that are declared in the cursor's file, in source order.
std::map<Span, const Symbol*> collectOutlineSymbols(const Cursor& cursor) {
  std::map<Span, const Symbol*> symbols;
  for (const Symbol& symbol : cursor.getIndex().symbols) {
    if (symbol.span.file != cursor.fileIndex || isBuiltIn(symbol)) continue;
    if (!isOneOf(symbol.kind, {SymbolKind::Local, SymbolKind::Parameter})) symbols.emplace(symbol.span, &symbol);
  }
  return symbols;
}

Json createFlatOutline(const Cursor& cursor) {
  Json outline = Json::array();
  for (const auto& [span, symbol] : collectOutlineSymbols(cursor)) {
    outline.push_back({{"name", symbol->name},
                       {"kind", getSymbolPresentation(symbol->kind).symbolKind},
                       {"location", cursor.unit.getLocation(symbol->extent)}});
    if (symbol->owner) outline.back()["containerName"] = cursor.getIndex().symbols[*symbol->owner].name;
  }
  return outline;
}

Json createNestedOutline(const Cursor& cursor) {
  Json outline = Json::array();
  std::vector<std::pair<Span, Json*>> parentStack;
  for (const auto& [span, symbol] : collectOutlineSymbols(cursor)) {
    while (!parentStack.empty() && !syntax::containsSpan(parentStack.back().first, span)) parentStack.pop_back();
    Json& siblings = parentStack.empty() ? outline : (*parentStack.back().second)["children"];
    siblings.push_back({{"name", symbol->name},
                        {"detail", symbol->typeText},
                        {"kind", getSymbolPresentation(symbol->kind).symbolKind},
                        {"range", cursor.unit.getRange(symbol->extent)},
                        {"selectionRange", cursor.unit.getRange(span)}});
    parentStack.emplace_back(symbol->extent, &siblings.back());
  }
  return outline;
}

}  // namespace

SymbolPresentation getSymbolPresentation(SymbolKind kind) {
  switch (kind) {
    case SymbolKind::Constant: return {"const", 14, 21, "variable"};
    case SymbolKind::Type: return {"type", 26, 25, "type"};
    case SymbolKind::Enum: return {"enum", 10, 13, "enum"};
    case SymbolKind::EnumMember: return {"", 22, 20, "enumMember"};
    case SymbolKind::Record: return {"record", 23, 22, "struct"};
    case SymbolKind::Field: return {"", 8, 5, "property"};
    case SymbolKind::Function: return {"fun", 12, 3, "function"};
    case SymbolKind::Message: return {"message", 6, 2, "method"};
    case SymbolKind::Event: return {"event", 24, 23, "event"};
    case SymbolKind::Fault: return {"fault", 24, 23, "event"};
    case SymbolKind::Entity: return {"entity", 5, 7, "class"};
    case SymbolKind::Service: return {"service", 11, 8, "interface"};
    case SymbolKind::Property: return {"", 17, 10, "macro"};
    case SymbolKind::Variable: return {"var", 13, 6, "variable"};
    case SymbolKind::Timer: return {"timer", 13, 6, "variable"};
    case SymbolKind::Action: return {"action", 12, 3, "function"};
    case SymbolKind::State: return {"state", 22, 20, "enumMember"};
    case SymbolKind::Parameter: return {"", 13, 6, "parameter"};
    case SymbolKind::Configuration: return {"configuration", 19, 21, "macro"};
    case SymbolKind::Template: return {"template", 2, 9, "class"};
    case SymbolKind::Medium: return {"medium", 11, 8, "type"};
    case SymbolKind::Local: break;
  }
  return {"", 13, 6, "variable"};
}

Json handleDocumentSymbol(const Request& request) {
  const bool supportsHierarchy =
      getAtPointer(request.capabilities, "/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") == true;
  return supportsHierarchy ? createNestedOutline(request.cursor) : createFlatOutline(request.cursor);
}

Json createSemanticTokensLegend() { return {{"tokenTypes", tokenTypes}, {"tokenModifiers", tokenModifiers}}; }

Json handleSemanticTokens(const Request& request) {
  const Cursor& cursor = request.cursor;
  const PositionConverter& converter = cursor.unit.files[cursor.fileIndex].converter;
  std::vector<std::uint32_t> data;
  LspPosition previousPosition;
  std::uint32_t previousEndOffset = 0;
  for (const auto& reference : cursor.getIndex().references) {
    if (reference.span.file != cursor.fileIndex || reference.span.begin < previousEndOffset) continue;
    const Symbol& symbol = cursor.getIndex().symbols[reference.symbol];
    const LspPosition start = converter.getPosition(reference.span.begin);
    const auto type = std::ranges::find(tokenTypes, getSymbolPresentation(symbol.kind).tokenType) - tokenTypes.begin();
    data.insert(data.end(), {start.line - previousPosition.line,
                             start.character - (start.line == previousPosition.line ? previousPosition.character : 0),
                             converter.countCodeUnits(getText(cursor.unit.analysis.sources, reference.span)),
                             static_cast<std::uint32_t>(type), computeTokenModifiers(reference, symbol)});
    previousPosition = start;
    previousEndOffset = reference.span.end;
  }
  return {{"data", data}};
}

}  // namespace protoreach::lsp
