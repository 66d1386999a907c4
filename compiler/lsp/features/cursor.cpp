#include "compiler/lsp/features/cursor.h"

#include <algorithm>

namespace protoreach::lsp {
namespace {

const Node missingNode;

}  // namespace

const Node& NodePath::getAncestor(std::size_t levelCount) const {
  return levelCount < nodes.size() ? *nodes.rbegin()[levelCount] : missingNode;
}

const Node& NodePath::findInnermost(std::initializer_list<Kind> kinds) const {
  const auto found = std::find_if(nodes.rbegin(), nodes.rend(),
                                  [&](const Node* candidate) { return isOneOf(candidate->kind, kinds); });
  return found == nodes.rend() ? missingNode : **found;
}

NodePath findPathBefore(const Node& root, std::uint32_t offset) {
  NodePath path;
  for (const Node* node = &root; node != nullptr && node->span.begin < offset;) {
    path.nodes.push_back(node);
    const auto& children = node->children;
    auto next =
        std::ranges::lower_bound(children, offset, {}, [](const Node& candidate) { return candidate.span.begin; });
    // Skips braces that error recovery inserted, which have empty spans.
    while (next != children.begin() && next[-1].span.begin == next[-1].span.end) --next;
    node = next == children.begin() ? nullptr : &next[-1];
  }
  return path;
}

const std::vector<BuiltInFunction>& getBuiltInFunctions() {
  static const std::vector<BuiltInFunction> functions{
      {"size", {"collection"}, "The number of members of a set, or of elements of a sequence."},
      {"min", {"first", "second"}, "The lesser of two values. With one argument, the least member of that set."},
      {"max", {"first", "second"}, "The greater of two values. With one argument, the greatest member of that set."},
      {"append", {"sequence", "element"}, "The sequence with one more element at its end."},
      {"take", {"sequence", "count"}, "The first `count` elements."},
      {"drop", {"sequence", "count"}, "All but the first `count` elements."},
      {"sum", {"collection"}, "The sum of an array, a sequence or a set of numbers, or of `[x in D: term]`."},
      {"choose", {"domain"}, "After `=` in a transition's block: any member of the domain, in a step of its own."},
      {"running", {"timer"}, "Whether the timer has been started, and has neither fired nor been stopped."},
      {"queued", {"message"}, "In a property: the number of messages in transit, or of those that match this message."},
  };
  return functions;
}

bool isVisible(const Symbol& symbol, Span span) {
  using enum SymbolKind;
  if (isOneOf(symbol.kind, {Field, Message, Event, Fault, Property, State, Template, Medium, Timer, Configuration}))
    return false;
  if (symbol.kind == Local && symbol.extent.end > span.end) return false;
  return !symbol.scope || syntax::containsSpan(*symbol.scope, span);
}

const Symbol* Cursor::findSymbol() const {
  const auto* found = findReference();
  return found == nullptr ? nullptr : &getIndex().symbols[found->symbol];
}

const Symbol* Cursor::resolveName(const Node& name) const {
  if (name.kind != Kind::Name) return nullptr;
  if (const auto* found = Cursor{unit, name.span.file, name.span.end}.findSymbol()) return found;
  const auto& sigil = findPathBefore(getTree().root, name.span.begin).getLeaf().text;
  const auto found = std::ranges::find_if(getIndex().symbols, [&](const Symbol& candidate) {
    if (candidate.name != name.text) return false;
    if (sigil == "!" || sigil == "?") return candidate.kind == SymbolKind::Message;
    return sigil == "@" ? candidate.kind == SymbolKind::Event : isVisible(candidate, name.span);
  });
  return found == getIndex().symbols.end() ? nullptr : &*found;
}

const Symbol* Cursor::findEnclosingMachine(Span span) const {
  const auto path = findPathBefore(unit.analysis.trees[span.file].root, span.end);
  const Node& name = path.findInnermost({Kind::Entity, Kind::Service}).findChild(Kind::Name);
  return name ? Cursor{unit, span.file, name.span.end}.findSymbol() : nullptr;
}

std::vector<const Symbol*> Cursor::findMembers(const Symbol& owner, std::initializer_list<SymbolKind> kinds) const {
  std::vector<const Symbol*> members;
  for (const Symbol& candidate : getIndex().symbols) {
    if (candidate.owner == getSymbolId(owner) && isOneOf(candidate.kind, kinds)) members.push_back(&candidate);
  }
  return members;
}

std::vector<const Symbol*> Cursor::findMessages(const Symbol& entity, bool isSending) const {
  std::set<std::string_view> names;
  for (const auto& route : getIndex().routes) {
    if ((isSending ? route.sender : route.receiver) == getSymbolId(entity))
      names.insert(getIndex().symbols[route.message].name);
  }
  // A channel has no routes while its other entity is undeclared, so the syntax tree is searched too.
  for (const Node& channel : getTree().root.getChildren(Kind::Channel)) {
    const bool isSender = std::ranges::contains(channel.getNamedChild(0).children, entity.name, &Node::text);
    const bool isReceiver = channel.getNamedChild(1).text == entity.name;
    if (channel.findToken("<->") ? !isSender && !isReceiver : !(isSending ? isSender : isReceiver)) continue;
    for (const Node& name : channel.getNamedChild(2).getNamedChildren()) names.insert(name.text);
  }
  std::vector<const Symbol*> messages;
  for (const Symbol& candidate : getIndex().symbols) {
    if (candidate.kind == SymbolKind::Message && names.contains(candidate.name) &&
        !(isSending && isBuiltIn(candidate))) {
      messages.push_back(&candidate);
    }
  }
  return messages;
}

std::vector<const Node*> Cursor::getTokensBefore() const {
  auto tokens = syntax::findLeavesInSpan(getTree().root, {fileIndex, 0, offset});
  std::erase_if(tokens, [](const Node* candidate) { return candidate->span.begin == candidate->span.end; });
  return tokens;
}

std::optional<EnclosingCall> Cursor::findEnclosingCall() const {
  const auto tokens = getTokensBefore();
  EnclosingCall call;
  std::size_t depth = 0;
  for (std::size_t i = tokens.size(); i-- > 1;) {
    const std::string_view text = tokens[i]->text;
    const bool isBrace = text == "{" || text == "}";
    if (isBrace && findPathBefore(getTree().root, tokens[i]->span.end).getAncestor(1).kind != Kind::SetLiteral) break;
    // An unclosed parenthesis does not extend into the next clause or statement.
    if (isOneOf(text, {"!", "@", "->", ";", "when"})) break;
    if (isOneOf(text, {")", "]", "}"})) ++depth;
    if (text == "," && depth == 0) ++call.argumentIndex;
    if (!isOneOf(text, {"(", "[", "{"})) continue;
    if (depth > 0) {
      --depth;
    } else if (text == "(" && tokens[i - 1]->kind == Kind::Name) {
      call.name = tokens[i - 1];
      return call;
    } else {
      call.argumentIndex = 0;
    }
  }
  return std::nullopt;
}

bool Cursor::isInCommentOrString() const {
  const auto next = std::ranges::lower_bound(getTree().comments, offset, {}, &Span::begin);
  if (next != getTree().comments.begin()) {
    const Span comment = next[-1];
    if (offset < comment.end || (offset == comment.end && getText()[comment.begin + 1] == '/')) return true;
  }
  const NodePath before = findPathBefore(getTree().root, offset);
  const Node& token = before.getLeaf();
  return token.kind == Kind::String && offset <= token.span.end;
}

}  // namespace protoreach::lsp
