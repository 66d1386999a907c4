#pragma once

#include "compiler/typed_ast/model.h"
#include "runtime/program/check.h"

namespace protoreach::lowering {

/// What the condition of a property reads. It is computed from the typed model and not from the IR, whose intervals
/// hold only for the allocated queue capacities of one compilation.
struct PropertyReadSet {
  /// Whether it uses `queued`.
  bool readsQueues = false;
  /// Whether it does so other than by comparing `queued()` with 0.
  bool countsMessages = false;
  /// Whether one combination of its `for` values may read more than one instance.
  bool relatesInstances = false;
  /// Whether evaluating it may raise a run-time error.
  bool mayFail = false;
};

[[nodiscard]] PropertyReadSet computePropertyReadSet(const model::Model& model, const model::Property& property);

/// Returns each state atom of the temporal properties as an invariant, whose binders are all variables in its scope.
[[nodiscard]] std::vector<model::Property> listStateAtoms(const model::Model& model);

[[nodiscard]] Check getCheck(model::PropertyKind kind);

}  // namespace protoreach::lowering
