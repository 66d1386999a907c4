#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "compiler/ir/module.h"

/// Kernels: the form of a module that the back ends compile. A kernel is a tree of guarded blocks, whose effects append
/// to the output buffers of a batch.
namespace protoreach::ir {

/// Emits the source state with `updates` applied.
struct EmitSuccessor {
  Value label;
  std::vector<Update> updates;
  /// The transition group, for sleep sets.
  Id group = 0;
  std::vector<IndexedUpdate> indexedUpdates;
};

struct EmitFinding {
  Value label;
  Value finding;
};

/// ORs `bits` into one word of the state's flags.
struct SetFlags {
  Id word = 0;
  Value bits;
};

struct EmitAnnotation {
  Value label;
  Id topic = 0;
  std::vector<Value> values;
};

struct Effect {
  Value condition;
  std::variant<EmitSuccessor, EmitFinding, SetFlags, EmitAnnotation> action;
};

/// Executes its effects and then its children, in the states that satisfy `guard`.
struct Block {
  /// If this is an `Op::Loop`, the block, with its guard, is executed in each iteration.
  Value loop;
  Value guard = true;
  /// Whether the guard is rarely true.
  bool isCold = false;
  std::vector<Effect> effects;
  std::vector<Block> children;

  /// Ignores an effect whose condition is constant false.
  void addEffect(Effect effect);
  /// Ignores a block that is empty or whose guard is constant false.
  void addChild(Block block);
};

/// A loop emits no further annotation once a state has this many words of them.
inline constexpr std::uint64_t maxLoopAnnotationWords = std::uint64_t{1} << 24U;

/// Sets the sizes of the output buffers in `modelInfo` to the maximum that `kernels` emit for one state.
void setBufferSizes(const Block& kernels, ModelInfo& modelInfo);

/// The packing of state variables into words.
struct StateLayout {
  /// Indexed by state variable.
  std::vector<BitField> fields;
  State initialState;

  /// `variable` is an `Op::Variable` node, or the constant 0, which has an empty field.
  [[nodiscard]] BitField getField(Value variable) const {
    return variable.isConstant() ? BitField{} : fields[getVariableId(variable)];
  }
};

/// The format of the elements of `KernelModule::fieldTable`: the width, then the shift, then the word of a `BitField`.
inline constexpr int fieldTableBits = 6;

/// The input of the back ends. The children of each root block are its kernels, which run in order.
struct KernelModule {
  std::unique_ptr<ExpressionPool> pool = std::make_unique<ExpressionPool>();
  std::vector<StateVariable> variables;
  StateLayout layout;
  /// `layout.fields` as a constant table. It is empty unless some kernel accesses a variable by a computed id.
  ConstantTable fieldTable;
  /// Successors, findings, flags and annotations.
  Block successorKernels;
  Block livenessKernels;
  /// The inputs of partial-order reduction; empty if it is unavailable.
  Block dependencyKernels;
  Block atomKernels;
  Block subjectKernels;
  ModelInfo modelInfo;
};

}  // namespace protoreach::ir
