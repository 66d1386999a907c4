#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/source.h"
#include "runtime/types/type.h"

namespace protoreach::sema {

/// An index into `Index::symbols`.
using SymbolId = std::uint32_t;

enum class SymbolKind : std::uint8_t {
  Constant,
  Type,
  Enum,
  EnumMember,
  Record,
  /// A field of a record, a message or an event.
  Field,
  Function,
  Message,
  Event,
  Fault,
  Entity,
  Service,
  Property,
  Configuration,
  Template,
  Medium,
  Variable,
  Timer,
  Action,
  State,
  Parameter,
  /// Bound by `let`, a binder or a pattern.
  Local,
};

/// Returns the name of `kind` with an article: "a constant", "an entity".
[[nodiscard]] std::string_view describeSymbolKind(SymbolKind kind);

struct Symbol {
  SymbolKind kind = SymbolKind::Constant;
  std::string name;
  /// The span of the name, and that of the whole declaration. Both are empty for the built-in message `corrupt`.
  Span span;
  Span extent;
  /// The span in which the symbol is visible; absent for a global. A local is visible only after `extent`.
  std::optional<Span> scope;
  /// The symbol of which this is a member, field or parameter.
  std::optional<SymbolId> owner;
  /// The type of a value, the type that a name denotes, a function's result type or a family's index type; else null.
  model::TypeRef type;
  /// The text after the name in a signature: `: 0..3`, `: int = 2`, `(bit: Bit)`, `[Id]`, ` = 0..1`.
  std::string typeText;
  /// The text of the preceding `///` comments.
  std::string documentation;
};

/// How a `Reference` uses its symbol.
enum class Role : std::uint8_t {
  Definition,
  Use,
  Assignment,
  /// For messages: in `!`, in `?`, in `ignore` or `defer`, and in a channel's message list.
  Send,
  Receive,
  IgnoreOrDefer,
  ChannelList,
};

struct Reference {
  Span span;
  SymbolId symbol = 0;
  Role role = Role::Use;
};

/// A channel carries `message` from the entity `sender` to the entity `receiver`.
struct Route {
  SymbolId sender = 0;
  SymbolId receiver = 0;
  SymbolId message = 0;
};

/// The symbol index for the language server. After errors it contains the names that could be resolved.
struct Index {
  /// Symbols with the same owner are in declaration order.
  std::vector<Symbol> symbols;
  /// Includes definitions. Sorted by span.
  std::vector<Reference> references;
  std::vector<Route> routes;

  /// Returns the reference in `file` that contains `offset` or ends at it, or null.
  [[nodiscard]] const Reference* findReferenceAt(std::uint32_t file, std::uint32_t offset) const;
};

}  // namespace protoreach::sema
