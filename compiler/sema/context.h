#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "compiler/diagnostics/diagnostic_engine.h"
#include "compiler/diagnostics/limits.h"
#include "compiler/sema/check.h"
#include "compiler/sema/index.h"
#include "compiler/sema/types/type_table.h"
#include "compiler/syntax/tree.h"
#include "compiler/typed_ast/model.h"

namespace protoreach::sema {

using model::Expr;
using model::ExprKind;
using model::Id;
using model::Value;
using syntax::Kind;
using syntax::Node;

struct Declaration;
struct Scope;
struct TemplateInstantiation;
using NameTable = std::map<std::string, Declaration*, std::less<>>;

/// Declarations may appear in any order, so each is resolved on first use.
enum class ResolutionState : std::uint8_t { Declared, Resolving, Resolved };

/// A `Symbol` with the state that only the type checker needs.
struct Declaration : Symbol {
  SymbolId symbol = 0;
  const Node* node = nullptr;
  /// The index in the model's list for this kind; for an enum member or a field, the index in its type.
  Id id = 0;
  ResolutionState resolutionState = ResolutionState::Declared;
  /// Whether the name is declared twice. Uses of an ambiguous name are not checked.
  bool isAmbiguous = false;
  bool isUsed = false;
  /// The fields of a record, message or event.
  NameTable fields;
  /// For a top-level declaration, the scope that resolves the names in its definition: the global scope or a
  /// template's.
  const Scope* definingScope = nullptr;
  /// The template instantiation to which the declaration is private; null if there is none.
  const TemplateInstantiation* owningInstantiation = nullptr;
  /// For a name inside a template, the outer declaration that it denotes.
  Declaration* alias = nullptr;
  /// For a bound name that is computed from another local, the expression that each use stands for.
  std::optional<Expr> expansion;
  /// For a function, whether its body reads the global state. Absent until `readsState` has computed it.
  std::optional<bool> isStateFunction;
};

/// The namespaces that are not lexically scoped; `Scope` holds all other names.
struct Namespaces {
  NameTable messages;
  NameTable events;
  NameTable faults;
  NameTable properties;
};

using NamespaceMember = NameTable Namespaces::*;

/// What an expression may read.
enum class AccessLevel : std::uint8_t { Constants, InitialValue, OwnMachine, Everything };

class Context;
struct MachineScope;

/// A lexical scope: one table for constants, types, functions, machines, variables, actions and locals.
struct Scope {
  Context& context;
  const Scope* parent = nullptr;
  AccessLevel accessLevel = AccessLevel::Constants;
  MachineScope* machine = nullptr;
  std::optional<Span> extent;
  NameTable names;
  /// Null outside templates and media.
  TemplateInstantiation* instantiation = nullptr;

  [[nodiscard]] Scope makeChild(Span inner) const { return makeChild(inner, accessLevel); }
  [[nodiscard]] Scope makeChild(Span inner, AccessLevel innerAccessLevel) const {
    return {context, this, innerAccessLevel, machine, inner, {}, instantiation};
  }

  /// Returns the span at which to report a violation at `span`: inside a template, the instantiation site.
  [[nodiscard]] Span getReportedSpan(Span span) const;

  /// Returns the declaration of `name`, or null. Records no reference.
  [[nodiscard]] Declaration* lookupName(std::string_view name) const;
  /// Looks up `name` and records a reference with `role`. Reports an unknown name as a `kindName`. Returns null after
  /// an error.
  [[nodiscard]] Declaration* resolveName(const Node& name, std::string_view kindName, Role role = Role::Use) const;
  [[nodiscard]] Declaration* resolveName(NamespaceMember space, const Node& name, std::string_view kindName,
                                         Role role = Role::Use) const;
  [[nodiscard]] std::vector<std::string> listVisibleNames() const;

  /// Declares `name` in this scope. Reports duplicates and shadowing.
  Declaration& declareName(SymbolKind kind, const Node& name, const Node& declaration);
  /// Declares a local of `type`, and adds it to the model. A use of a local of an ordinal type yields the decoded
  /// value.
  Declaration& bindLocal(SymbolKind kind, const Node& name, const Node& declaration, const TypeRef& type);
};

/// A template or a medium with its arguments. The body is checked once per instantiation, in a scope of its own.
struct TemplateInstantiation : Namespaces {
  const Declaration& definition;
  /// A `Use`, a channel's `Option`, or the `Template` itself if `isPlaceholder`.
  const Node& node;
  Scope& caller;
  /// The parameters and the declarations of the body.
  Scope scope;
  /// Qualified by the enclosing instantiations: `Outer.Inner`.
  std::string name;
  /// The span of the outermost instantiation.
  Span span;
  /// Whether the outermost instantiation has placeholder arguments of the error type, to check an unused template.
  bool isPlaceholder = false;
};

/// A top-level declaration of a file or of a template instantiation.
struct TopLevelItem {
  Scope& scope;
  const Node& node;
};

/// The operation count and nesting depth of a function or action after inlining its calls.
struct InlinedSize {
  std::uint64_t size = 0;
  std::uint32_t depth = 0;
};

/// The type checker's state for one entity or service.
struct MachineScope {
  Declaration& declaration;
  /// The variables and actions.
  Scope scope;
  NameTable states;
  NameTable timers;
  /// The variables, timers, actions and states, in source order.
  std::vector<Declaration*> members;
  /// The messages that some channel carries to this machine.
  std::set<Id> incomingMessages;
  std::vector<InlinedSize> inlinedActionSizes;
  /// The binders of the transition that is being checked, to which `choose` adds. Null where it is not allowed.
  std::vector<model::Binder>* choiceBinders = nullptr;

  [[nodiscard]] model::Machine& getMachine() const;
  /// Returns the index of the state `name`, or reports an unknown state and returns nullopt.
  [[nodiscard]] std::optional<Id> resolveState(const Node& name) const;
};

/// Returns the name used in reports, which is prefixed with `owningInstantiation`'s name if there is one.
[[nodiscard]] std::string getQualifiedName(const Declaration& declaration);

/// Appends an element for `declaration` to `list`, one of the model's lists, and sets `declaration.id` to its index.
template <class Element>
void registerDeclaration(Declaration& declaration, std::vector<Element>& list) {
  declaration.id = static_cast<Id>(list.size());
  list.push_back({.name = getQualifiedName(declaration), .span = declaration.span});
}

/// Returns the text of `name`. A numeric state name loses its leading zeros, so that `01` equals `1`.
[[nodiscard]] std::string_view getCanonicalName(const Node& name);

/// The state shared by all passes of the type checker.
class Context : public Namespaces {
 public:
  Context(const Input& checkerInput, DiagnosticEngine& engine) : input(checkerInput), diagnostics(engine) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  /// Adds `name` to `table`. Reports a duplicate.
  Declaration& declareName(NameTable& table, SymbolKind kind, const Node& name, const Node& declaration);
  /// Looks up `name` in `table` and records a reference. Reports an unknown name. Returns null after an error.
  Declaration* resolveName(const NameTable& table, const Node& name, std::string_view kindName, Role role = Role::Use);
  void addReference(Declaration& declaration, Span span, Role role = Role::Use);
  /// Reports the unknown `name`, a member of `ownerName` if that is not empty. Suggests names from `scope`, or from
  /// `table` if `scope` is null.
  void reportUnknown(const Node& name, std::string_view kindName, const std::string& ownerName, const Scope* scope,
                     const NameTable* table);
  /// Reports that the reference at `use` names `declaration` instead of `expected`, such as "a value".
  DiagnosticBuilder reportWrongKind(const Declaration& declaration, Span use, std::string_view expected);

  /// Whether `file` is `other` or imports it, directly or indirectly.
  [[nodiscard]] bool importsTransitively(std::uint32_t file, std::uint32_t other);
  [[nodiscard]] std::string getDocumentation(const Node& declaration) const;
  /// Returns `type`, or reports at `span` that it is too large or too deep and returns the error type.
  [[nodiscard]] TypeRef checkTypeLimits(const TypeRef& type, Span span);

  const Input& input;
  DiagnosticEngine& diagnostics;
  model::Model model;
  TypeTable types;

  std::deque<Declaration> declarations;
  std::vector<Reference> references;
  Scope globals{*this};
  NameTable templates;
  /// What a qualified name denotes if two instantiations of the same name both declare it.
  Declaration ambiguousQualifiedName;
  std::deque<TemplateInstantiation> instantiations;
  /// The templates to instantiate with placeholder arguments.
  std::vector<const Node*> unusedTemplates;
  /// Synthesised declarations that bind `const` and `type` parameters to their arguments.
  std::deque<Node> argumentNodes;
  /// In source order, with each `use` replaced by the declarations of its instantiation.
  std::vector<TopLevelItem> items;
  std::map<const Type*, Declaration*> records;
  /// The ordinal types created so far: see types/ordinals.h.
  std::vector<TypeRef> ordinalTypes;
  /// The bodies of the functions that read the global state, by index. They are inlined at each call.
  std::map<Id, Expr> stateFunctionBodies;
  /// Whether a step invariant is being checked.
  bool allowsPrimes = false;
  std::deque<MachineScope> machines;
  std::vector<InlinedSize> inlinedFunctionSizes;

  /// Maps (message, sender, receiver) to a channel index.
  std::map<std::tuple<Id, Id, Id>, Id> routes;
  /// False if a channel declaration has an error. Missing routes are then not reported.
  bool areRoutesComplete = true;

  std::uint64_t remainingSteps = limits::maxEvaluationSteps;
  std::size_t remainingTemplateBytes = limits::maxSourceBytes;
  std::uint32_t depth = 0;

 private:
  std::map<std::uint32_t, std::vector<bool>> importClosures_;
};

/// For its lifetime, attributes diagnostics to the site of the template instantiation that contains `scope`, if any.
class InstantiationScope {
 public:
  explicit InstantiationScope(const Scope& scope)
      : diagnostics_(scope.context.diagnostics),
        previousSite_(
            diagnostics_.exchangeInstantiationSite(scope.instantiation == nullptr || scope.instantiation->isPlaceholder
                                                       ? std::nullopt
                                                       : std::optional(scope.instantiation->span))) {}
  InstantiationScope(const InstantiationScope&) = delete;
  InstantiationScope& operator=(const InstantiationScope&) = delete;
  ~InstantiationScope() { diagnostics_.exchangeInstantiationSite(previousSite_); }

 private:
  DiagnosticEngine& diagnostics_;
  std::optional<Span> previousSite_;
};

/// Counts one level of the type checker's recursion, through expressions and the definitions that they use.
class RecursionGuard {
 public:
  /// Reports an error at `span` if the depth exceeds `limits::maxDepth`.
  RecursionGuard(Context& context, Span span);
  RecursionGuard(const RecursionGuard&) = delete;
  RecursionGuard& operator=(const RecursionGuard&) = delete;
  ~RecursionGuard() { --context_.depth; }

  [[nodiscard]] bool isTooDeep() const { return context_.depth > limits::maxDepth; }

 private:
  Context& context_;
};

}  // namespace protoreach::sema
