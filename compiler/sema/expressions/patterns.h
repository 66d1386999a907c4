#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "compiler/sema/expressions/expressions.h"

namespace protoreach::sema {

/// Checks the patterns of one trigger, `is` test or `queued` call. The typed AST has only flat patterns, so one that
/// destructures a record or a variant becomes a hidden local and a condition on it.
class PatternChecker {
 public:
  /// With `bindsNames`, an undeclared name in a pattern is declared in `scope`.
  PatternChecker(Scope& scope, bool bindsNames) : scope_(scope), bindsNames_(bindsNames) {}

  /// Checks the pattern `node` for a field of a message or event.
  [[nodiscard]] model::Pattern checkFieldPattern(const Node& node, const Parameter& field);
  /// Checks the patterns after the entity's name in the `Peer` node `from`, against the index type `index`.
  [[nodiscard]] model::Pattern checkIndexPatterns(const Node& from, const TypeRef& index);
  /// Adds the condition that `subject`, a local or a component of one, matches the pattern `node`.
  void matchPattern(const Node& node, const Expr& subject, Span declared = {});

  /// Returns the condition that must hold besides the flat patterns.
  [[nodiscard]] std::optional<Expr> takeCondition() { return std::exchange(condition_, std::nullopt); }
  [[nodiscard]] const std::vector<const Declaration*>& getBoundNames() const { return boundNames_; }

 private:
  [[nodiscard]] bool isNewName(const Node& node) const;
  /// Whether `node` is `_` or a new name, or contains one as an argument of a record or variant.
  [[nodiscard]] bool isOpenPattern(const Node& node) const;
  [[nodiscard]] bool readsHiddenLocal(const Expr& expr) const;
  [[nodiscard]] model::Pattern checkPattern(const Node& node, const Parameter& field);
  [[nodiscard]] model::Pattern makeComparison(Expr expected, const TypeRef& type);
  [[nodiscard]] Expr addSubject(const TypeRef& type, Span span);
  void addCondition(Expr condition, Span span);
  void destructure(const Node& call, Expr subject);
  void rejectVariablePattern(const Node& pattern) const;

  Scope& scope_;
  bool bindsNames_;
  std::optional<Expr> condition_;
  std::vector<const Declaration*> boundNames_;
  std::set<Id> hiddenLocals_;
};

/// Checks `subject is pattern` for a tagged union, where `pattern` may also be just the name of a variant.
[[nodiscard]] Expr checkVariantTest(const Scope& scope, Expr subject, const Node& pattern, Span span);

/// Checks `queued(m(patterns))`. `pattern` is the argument of `queued`, whose call has the span `span`.
[[nodiscard]] Expr checkQueuedPattern(const Scope& scope, const Node& pattern, Span span);

}  // namespace protoreach::sema
