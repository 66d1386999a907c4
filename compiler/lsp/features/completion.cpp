#include <ranges>

#include "compiler/frontend/paths.h"
#include "compiler/lsp/features/features.h"
#include "runtime/report/text_utils.h"
#include "runtime/types/format.h"

namespace protoreach::lsp {
namespace {

constexpr int keywordItemKind = 14;
constexpr int moduleItemKind = 9;
constexpr int triggerCharacterKind = 2;

/// Returns the start offset of the identifier at `cursor`, or the cursor's offset if there is none.
std::uint32_t findWordStart(const Cursor& cursor) {
  const NodePath path = findPathBefore(cursor.getTree().root, cursor.offset);
  const Node& token = path.getLeaf();
  if (token.text.empty() || token.span.end < cursor.offset) return cursor.offset;
  const auto first = static_cast<unsigned char>(token.text.front());
  return std::isalnum(first) != 0 || first == '_' || first >= 0x80U ? token.span.begin : cursor.offset;
}

/// Collects the items that may follow the token before the current identifier. The client filters them by that
/// identifier.
class Completer {
 public:
  explicit Completer(const Cursor& requestCursor)
      : cursor_{requestCursor.unit, requestCursor.fileIndex, findWordStart(requestCursor)},
        path_(findPathBefore(cursor_.getTree().root, cursor_.offset)),
        previous_(path_.getLeaf()),
        machine_(cursor_.findEnclosingMachine(previous_.span)) {}

  /// Adds the names that the previous token requires. Returns false if it requires no particular kind of name.
  bool addExpectedNames() {
    if (machine_ != nullptr && isAfter({"to", "from"}) && addPeers()) return true;
    // The parser treats `start` and `stop` as keywords only if a name follows.
    if (machine_ != nullptr && isAfter({"start", "stop"}) &&
        isOneOf(path_.getAncestor(1).kind, {Kind::Block, Kind::Start, Kind::Stop}))
      return addTimers();
    if (previous_.kind != Kind::Token) return false;
    if (path_.findInnermost({Kind::Import})) return addModules();
    if (const Node& channel = path_.findInnermost({Kind::Channel, Kind::Arguments}); channel.kind == Kind::Channel) {
      return addChannelCompletions(channel);
    }
    if (isAfter({"use", "="}) && path_.getAncestor(1).kind == Kind::Use)
      return addSymbolsOfKinds({SymbolKind::Template});
    if (isAfter({"=", ","}) && path_.getAncestor(1).kind == Kind::Medium) return addOptions();
    if (isAfter({".", "is"})) return addMembers();
    if (isAfter({"fault"}) && machine_ == nullptr) return addKeywords("loss corruption duplication premature");
    if (isAfter({"("}) && findPathBefore(cursor_.getTree().root, previous_.span.begin).getLeaf().text == "queued") {
      return addSymbolsOfKinds({SymbolKind::Message});
    }
    if (isAfter({"@"})) return addSymbolsOfKinds({SymbolKind::Event});
    if (isAfter({"expect"})) return addKeywords("verified violated incomplete");
    if (isAfter({"fairness"})) return addKeywords("none weak strong");
    if (isAfter({"for", ","}) && path_.findInnermost({Kind::Fairness})) return addSymbolsOfKinds({SymbolKind::Entity});
    if (isAfter({"{", ","}) && path_.getAncestor(1).kind == Kind::Configuration)
      return addSymbolsOfKinds({SymbolKind::Constant});
    return machine_ != nullptr && addMachineCompletions();
  }

  void addGeneralCompletions() {
    const bool isName = previous_.kind == Kind::Name;
    if (!isName && isAfter({"protocol", "const",    "type",       "enum",          "record",    "fun",      "message",
                            "event",    "entity",   "service",    "invariant",     "reachable", "progress", "var",
                            "action",   "state",    "let",        "for",           "forall",    "exists",   "template",
                            "medium",   "temporal", "constraint", "configuration", "timer"})) {
      return;
    }
    const Node& braces = findEnclosingBraces();
    const bool endsItem =
        previous_.kind != Kind::Token || path_.getAncestor(1).kind == Kind::OptionalType ||
        isAfter({";", ")", "]", "}", "tau", "timeout", "late", "cut", "may", "final", "return", "'"}) ||
        (isAfter({"else"}) && path_.getAncestor(1).kind == Kind::Transition) ||
        (isAfter({"{"}) && &path_.getAncestor(1) == &braces) ||
        (isAfter({":", "*"}) && isOneOf(path_.getAncestor(1).kind, {Kind::Transition, Kind::IgnoreOrDeferClause})) ||
        (isAfter({">"}) && path_.getAncestor(1).kind != Kind::Binary) || path_.getAncestor(1).kind == Kind::Option;
    if (endsItem && !isAfter({"capacity", "delay"})) return addItemStarts(braces.kind);
    if (path_.findInnermost({Kind::Annotation, Kind::TypeAlias}) || path_.getAncestor(1).kind == Kind::Entity)
      return addTypes();
    if (!path_.findInnermost({Kind::Parameters, Kind::Record, Kind::Enum})) addValues();
  }

  [[nodiscard]] Json takeItems() && { return std::move(items_); }

 private:
  [[nodiscard]] bool isAfter(std::initializer_list<std::string_view> spellings) const {
    return isOneOf(std::string_view(previous_.text), spellings);
  }

  [[nodiscard]] const Node& findEnclosingBraces() const {
    NodePath outer = path_;
    if (isAfter({"}"})) outer.nodes.resize(outer.nodes.size() - 2);
    return outer.findInnermost({Kind::Body, Kind::Clauses, Kind::Block});
  }

  [[nodiscard]] bool isInMachineBody() const {
    const Node& body = path_.findInnermost({Kind::Entity, Kind::Service}).findChild(Kind::Body);
    return &body == &findEnclosingBraces();
  }

  bool addMachineCompletions() {
    const bool isInList = isAfter({","}) && path_.getAncestor(1).kind == Kind::Names;
    if (isAfter({"!"})) return addMessages(true);
    if (isAfter({"?"}) && path_.getAncestor(1).kind != Kind::OptionalType) return addMessages(false);
    if (isAfter({"ignore", "defer"}) || (isInList && path_.getAncestor(2).kind == Kind::IgnoreOrDeferClause)) {
      return addMessages(false);
    }
    if (isAfter({"->", "goto", "states", "except"}) || isInList)
      return addSymbols(cursor_.findMembers(*machine_, {SymbolKind::State}));
    if (isAfter({"("}) && findPathBefore(cursor_.getTree().root, previous_.span.begin).getLeaf().text == "running")
      return addTimers();
    if (isAfter({"fault"})) return addSymbolsOfKinds({SymbolKind::Fault});
    return isAfter({"flush"}) && addSymbolsOfKinds({SymbolKind::Entity});
  }

  bool addTimers() { return addSymbols(cursor_.findMembers(*machine_, {SymbolKind::Timer})); }

  bool addMessages(bool isSending) {
    for (const Symbol* message : cursor_.findMessages(*machine_, isSending)) addSymbol(*message);
    return true;
  }

  /// The parser treats `to` and `from` as keywords only if a name follows.
  bool addPeers() {
    const NodePath before = findPathBefore(cursor_.getTree().root, previous_.span.begin);
    const bool isSending = isAfter({"to"});
    const Node& transfer = before.findInnermost({isSending ? Kind::Send : Kind::Receive});
    if (!transfer || (path_.getAncestor(1).kind != Kind::Peer && transfer.span.end > previous_.span.begin))
      return false;
    const Symbol* message = cursor_.resolveName(transfer.getNamedChild(0));
    for (const auto& route : cursor_.getIndex().routes) {
      const bool carriesMessage = message == nullptr || route.message == cursor_.getSymbolId(*message);
      if (carriesMessage && (isSending ? route.sender : route.receiver) == cursor_.getSymbolId(*machine_)) {
        addSymbol(cursor_.getIndex().symbols[isSending ? route.receiver : route.sender]);
      }
    }
    return true;
  }

  bool addChannelCompletions(const Node& channel) {
    const auto isPast = [&](std::string_view token) {
      return channel.findToken(token) && channel.findToken(token).span.end <= cursor_.offset;
    };
    if (!isAfter({"channel", ",", "->", "<->", ":", "with"})) return false;
    if (isPast("with")) return addOptions();
    return addSymbolsOfKinds({isPast(":") ? SymbolKind::Message : SymbolKind::Entity});
  }

  bool addOptions() {
    addSymbolsOfKinds({SymbolKind::Medium});
    for (const std::string_view option : model::channelOptions) addItem(std::string(option), keywordItemKind);
    return true;
  }

  bool addModules() {
    if (!isAfter({"."})) return addKeywords("std");
    if (path_.getAncestor(1).getNamedChild(0).text != "std") return true;
    for (const auto& name : listStandardModules()) addItem(name, moduleItemKind);
    return true;
  }

  /// Completes after `.` or `is`. The subject is a name, followed by any number of indexes or by arguments.
  bool addMembers() {
    auto tokens = cursor_.getTokensBefore();
    tokens.pop_back();
    std::size_t indexCount = 0;
    for (std::size_t depth = 0; !tokens.empty(); tokens.pop_back()) {
      const std::string_view text = tokens.back()->text;
      if (depth == 0 && text != "]" && text != ")") break;
      if (text == "]" && depth == 0) ++indexCount;
      if (text == "]" || text == ")") ++depth;
      if (text == "[" || text == "(") --depth;
    }
    if (tokens.empty()) return true;
    const Symbol* subject = tokens.back()->text == "self" ? machine_ : cursor_.resolveName(*tokens.back());
    if (indexCount == 0 && isAfter({"."})) addTemplateMembers(tokens.back()->text);
    if (subject == nullptr) return true;
    if (isOneOf(subject->kind, {SymbolKind::Entity, SymbolKind::Service})) {
      if (isAfter({"is"})) return addSymbols(cursor_.findMembers(*subject, {SymbolKind::State}));
      if (tokens.back()->text == "self") addSymbols(cursor_.findMembers(*subject, {SymbolKind::Field}));
      return addSymbols(cursor_.findMembers(*subject, {SymbolKind::Variable, SymbolKind::Timer}));
    }
    const model::Type* type = subject->type.get();
    while (type != nullptr && (type->kind == model::TypeKind::Optional || (type->element && indexCount-- > 0))) {
      type = type->element.get();
    }
    if (type == nullptr) return true;
    if (type->kind != model::TypeKind::Record || type->members.empty()) {
      addFields(*type, "");
    } else if (isAfter({"is"})) {
      for (const auto& variant : type->members)
        addItem(variant, getSymbolPresentation(SymbolKind::EnumMember).completionKind);
    } else {
      for (const auto& payload : type->fields | std::views::drop(1)) addFields(*payload.type->element, "");
    }
    return true;
  }

  /// Adds the declarations of the template that the `use` called `qualifier` instantiates.
  void addTemplateMembers(const std::string& qualifier) {
    using enum SymbolKind;
    for (const Node& use : cursor_.getTree().root.getChildren(Kind::Use)) {
      if (use.getNamedChild(0).text != qualifier) continue;
      const Symbol* definition = cursor_.resolveName(use.getNamedChild(use.findToken("=") ? 1 : 0));
      if (definition == nullptr) continue;
      const auto& tree = cursor_.unit.analysis.trees[definition->span.file];
      const Span body = findPathBefore(tree.root, definition->span.end).getAncestor(1).findChild(Kind::Body).span;
      for (const Symbol& member : cursor_.getIndex().symbols) {
        const bool isDeclaredInBody = member.scope == definition->extent && syntax::containsSpan(body, member.span);
        if (isDeclaredInBody && !isOneOf(member.kind, {Property, Local, Parameter})) addSymbol(member);
      }
    }
  }

  void addFields(const model::Type& record, const char* suffix) {
    for (const auto& field : record.fields) {
      addItem(field.name + suffix, getSymbolPresentation(SymbolKind::Field).completionKind, model::format(*field.type));
    }
  }

  void addItemStarts(Kind braces) {
    const bool continuesLine =
        previous_ && !isAfter({"{", "}", ";"}) && cursor_.getText().find('\n', previous_.span.end) >= cursor_.offset;
    if (continuesLine) addContinuations(braces);
    if (braces == Kind::Body && isInMachineBody()) {
      addKeywords("var timer action state final states");
    } else if (braces == Kind::Clauses) {
      addKeywords("else for may tau timeout fault ignore defer");
    } else if (braces == Kind::Block) {
      if (isAfter({"}"})) addKeywords("else");
      addKeywords("let flush goto cut assert if for return start stop");
      addVisibleSymbols({SymbolKind::Variable, SymbolKind::Action});
    } else if (!continuesLine) {
      addKeywords(previous_ ? "import const assert type enum record fun message event fault channel entity service "
                              "invariant reachable progress temporal fairness constraint nondeterministic "
                              "configuration template medium use"
                            : "protocol import const type enum record fun message event");
    }
  }

  void addContinuations(Kind braces) {
    if (path_.findInnermost({Kind::Send})) addKeywords("to");
    if (path_.findInnermost({Kind::Receive})) addKeywords("from");
    if (isAfter({"timeout"})) addKeywords("late");
    if (isAfter({"timeout"}) && machine_ != nullptr) addTimers();
    if (path_.findInnermost({Kind::Temporal})) addKeywords("until leadsto within and or implies in is");
    if (path_.findInnermost({Kind::Channel})) addKeywords("with");
    if (path_.findInnermost({Kind::Fault})) addKeywords("limit");
    if (braces == Kind::Clauses || path_.getAncestor(1).kind == Kind::State) addKeywords("when");
    if (path_.findInnermost(
            {Kind::Guard, Kind::Initializer, Kind::Assign, Kind::If, Kind::Assert, Kind::Property, Kind::Binder})) {
      addKeywords("and or implies in is then else");
    }
  }

  void addTypes() {
    addVisibleSymbols({SymbolKind::Type, SymbolKind::Enum, SymbolKind::Record, SymbolKind::Constant});
    addKeywords("bool int array set seq");
    if (path_.getAncestor(1).kind == Kind::TypeAlias) addKeywords("symmetric");
  }

  void addValues() {
    using enum SymbolKind;
    const auto call = isAfter({"(", ","}) ? cursor_.findEnclosingCall() : std::nullopt;
    const Symbol* callee = call ? cursor_.resolveName(*call->name) : nullptr;
    if (callee != nullptr && callee->kind == Record && callee->type) return addFields(*callee->type, ":");
    addVisibleSymbols({Local, Parameter, Variable, Constant, EnumMember, Function, Record, Type, Enum});
    if (path_.findInnermost({Kind::Property, Kind::Temporal, Kind::Constraint, Kind::Use}))
      addVisibleSymbols({Entity, Service});
    if (path_.findInnermost({Kind::Temporal})) addKeywords("always eventually");
    addKeywords("let");
    if (path_.findInnermost({Kind::Use})) addSymbolsOfKinds({Message, Event, Fault});
    for (const auto& candidate : getBuiltInFunctions()) {
      addItem(std::string(candidate.name), getSymbolPresentation(Function).completionKind,
              fmt::format("({})", joinStrings(candidate.parameters)), std::string(candidate.documentation));
    }
    addKeywords(machine_ != nullptr ? "true false none self not if forall exists"
                                    : "true false none not if forall exists");
  }

  void addVisibleSymbols(std::initializer_list<SymbolKind> kinds) {
    for (const Symbol& candidate : cursor_.getIndex().symbols) {
      const bool isScopeClosed = isAfter({"}"}) && candidate.scope && candidate.scope->end == previous_.span.end &&
                                 candidate.kind == SymbolKind::Local;
      if (isOneOf(candidate.kind, kinds) && !isScopeClosed && isVisible(candidate, previous_.span))
        addSymbol(candidate);
    }
  }

  bool addSymbolsOfKinds(std::initializer_list<SymbolKind> kinds) {
    for (const Symbol& candidate : cursor_.getIndex().symbols) {
      const bool isInScope = !candidate.scope || syntax::containsSpan(*candidate.scope, previous_.span);
      // The name of a failed `use` is indexed as a template without parameters.
      const bool isFailedUse = candidate.kind == SymbolKind::Template && candidate.typeText.empty();
      if (isOneOf(candidate.kind, kinds) && isInScope && !isFailedUse && !isBuiltIn(candidate)) addSymbol(candidate);
    }
    return true;
  }

  bool addKeywords(std::string_view words) {
    for (const auto word : splitText(' ', words)) addItem(std::string(word), keywordItemKind);
    return true;
  }

  bool addSymbols(const std::vector<const Symbol*>& symbols) {
    for (const Symbol* candidate : symbols) addSymbol(*candidate);
    return true;
  }

  void addSymbol(const Symbol& symbol) {
    addItem(symbol.name, getSymbolPresentation(symbol.kind).completionKind, symbol.name + symbol.typeText,
            symbol.documentation);
  }

  void addItem(const std::string& label, int kind, const std::string& detail = "",
               const std::string& documentation = "") {
    if (label.empty() || label == "_" || !addedLabels_.insert(label).second) return;
    Json& item = items_.emplace_back(Json{{"label", label}, {"kind", kind}});
    if (!detail.empty()) item["detail"] = detail;
    if (!documentation.empty()) item["documentation"] = documentation;
    if (isAfter({"->", "<->"}) && previous_.span.end == cursor_.offset) item["insertText"] = " " + label;
  }

  Cursor cursor_;
  NodePath path_;
  const Node& previous_;
  const Symbol* machine_;
  std::set<std::string> addedLabels_;
  Json items_ = Json::array();
};

}  // namespace

Json handleCompletion(const Request& request) {
  if (request.cursor.isInCommentOrString()) return Json::array();
  Completer completer(request.cursor);
  // A trigger character with another meaning, such as `>` in a comparison, must not open the completion list.
  if (!completer.addExpectedNames() &&
      getAtPointer(request.parameters, "/context/triggerKind") != triggerCharacterKind) {
    completer.addGeneralCompletions();
  }
  return std::move(completer).takeItems();
}

}  // namespace protoreach::lsp
