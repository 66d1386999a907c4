#pragma once

#include <cstdint>
#include <memory>

#include "runtime/program/model_info.h"

/// The interface between generated code and the runtime.
namespace protoreach {

/// Generated code takes up to this many states at once.
inline constexpr std::size_t batchSize = 256;
/// It may read and write this many words beyond the last one in use.
inline constexpr std::size_t maxLanes = 8;
/// A batch stores word `w` of its states in the column at `w * columnStride`. The padding keeps columns from sharing
/// cache sets.
inline constexpr std::size_t columnStride = batchSize + maxLanes;

/// A list that generated code appends to.
struct OutputBuffer {
  std::uint64_t* items = nullptr;
  /// For deltas only: the index in `KernelContext::successors` of the successor that each item belongs to.
  std::uint64_t* targets = nullptr;
  std::uint64_t size = 0;
};

/// The argument block of a kernel: a batch of states, and the buffers for its results.
struct KernelContext {
  /// At least 1.
  std::uint64_t stateCount = 0;
  /// One column for each word of a state.
  std::uint64_t* words = nullptr;
  /// One column for each word of state flags. They start as zero.
  std::uint64_t* flags = nullptr;
  /// For each state, a bit for each transition group whose successors are omitted. Their findings and flags remain.
  std::uint64_t* sleepSets = nullptr;
  /// The number of steps that have a successor, omitted or not.
  std::uint64_t stepCount = 0;
  /// One buffer for each word of a state, with its new value in each successor that may change it. If a state has one
  /// word, every successor has a delta.
  OutputBuffer* deltas = nullptr;
  /// An `OutputTag` for each successor.
  OutputBuffer successors;
  /// An `OutputTag` for each finding.
  OutputBuffer findings;
  /// For each annotation, an `OutputTag` and then its values.
  OutputBuffer annotations;
  /// Holds the arrays and sequences that a loop modifies, for one state at a time.
  std::uint64_t* scratch = nullptr;
};

/// The source state, the step and a payload id of a successor, finding or annotation, packed into one word.
struct OutputTag {
  static constexpr unsigned labelShift = 16;
  static constexpr unsigned payloadShift = 40;
  /// The label of an output that belongs to the state and to none of its steps.
  static constexpr Id noLabel = (1U << (payloadShift - labelShift)) - 1;

  std::uint64_t bits = 0;

  [[nodiscard]] std::size_t getStateIndex() const { return bits & ((1U << labelShift) - 1); }
  [[nodiscard]] Id getLabel() const { return static_cast<Id>(bits >> labelShift) & noLabel; }
  /// The transition group of a successor, or an index into `ModelInfo::findings` or `ModelInfo::annotationInfos`.
  [[nodiscard]] Id getPayloadId() const { return static_cast<Id>(bits >> payloadShift); }
};

/// Whether `tag`, an item of `KernelContext::findings`, violates one of `checks`. A run-time error or a failing step
/// violates any set: otherwise a property that cannot be evaluated would pass as true.
[[nodiscard]] inline bool isViolation(const ModelInfo& modelInfo, OutputTag tag, CheckSet checks) {
  const Finding& finding = modelInfo.findings[tag.getPayloadId()];
  if (finding.kind != FindingKind::Violation || finding.isSuperseded(checks)) return false;
  return tag.getLabel() != OutputTag::noLabel || finding.check == Check::RuntimeError ||
         checks.has(finding.check, finding.property);
}

/// A state flag is a boolean output of a kernel for one state. Flag `f` is bit `f % 64` of word `f / 64`. Every model
/// has these; the compiler numbers the others.
namespace state_flag {
/// The state has a regular step.
inline constexpr Id regular = 0;
/// It lies in no bottom SCC: a regular step meets the bound, overflows, fails, or can never be undone.
inline constexpr Id transient = 1;
/// A regular step decreases its weight.
inline constexpr Id decreasesWeight = 2;
/// A regular step runs `cut`. The liveness checks treat that step as a self-loop.
inline constexpr Id boundary = 3;
inline constexpr Id firstFree = 4;
}  // namespace state_flag

enum class KernelKind : std::uint8_t {
  /// Successors, findings, and the flags of steps and goals.
  Successors,
  /// After `Successors`: the flags that only liveness conditions need.
  LivenessFlags,
  /// After `Successors`: what partial-order reduction needs; see partial_order_tables.h.
  Dependencies,
  /// The atoms of temporal properties, in columns after those of the flags. See `TemporalInfo`.
  Atoms,
  /// The values that identify the subjects of fairness, in the same columns. See `temporal::Operand`.
  SubjectValues,
  /// As `Successors`, with annotations. It takes one state at a time.
  Explain,
};

inline constexpr std::size_t kernelKindCount = static_cast<std::size_t>(KernelKind::Explain) + 1;

using EntryPoint = void (*)(KernelContext*);

class Batch;
struct GuardCircuit;

/// What the JIT needs to decide whether to compile a faster tier.
struct BatchProfile {
  /// Of the batch that is about to run.
  std::size_t stateCount = 0;
  std::size_t previousSuccessorCount = 0;
};

/// Exactly one member is set. Only `KernelKind::Successors` may have a circuit.
struct Executable {
  EntryPoint entryPoint = nullptr;
  const GuardCircuit* circuit = nullptr;
};

/// Turns the successors of a batch into those of a reduced graph.
class Reducer {
 public:
  enum class Mode : bool {
    Exact,
    /// Skips the cycle proviso, so it may omit successors, and does not canonicalise them.
    Approximate,
  };

  Reducer() = default;
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  virtual ~Reducer() = default;

  /// `context` belongs to `batch`, which has just been expanded.
  virtual void reduce(Batch& batch, KernelContext& context, Mode mode) = 0;
  /// Replaces the first `stateCount` states of `batch` by their representatives.
  virtual void canonicalize(const Batch& batch, std::size_t stateCount) = 0;
};

/// The next-state function of a specification, with its metadata.
class CompiledModel {
 public:
  CompiledModel() = default;
  CompiledModel(const CompiledModel&) = delete;
  CompiledModel& operator=(const CompiledModel&) = delete;
  virtual ~CompiledModel() = default;

  [[nodiscard]] virtual const ModelInfo& getModelInfo() const = 0;
  /// Returns the code to run on a batch. Any thread may call it, and it may first compile a faster tier on that thread.
  /// The code lives as long as the model. All tiers give the same outputs, though in different orders.
  [[nodiscard]] virtual Executable getKernel(KernelKind kind, BatchProfile profile) = 0;

  /// Returns the reducer for a new batch, or null if `ModelInfo::reductions` has none.
  [[nodiscard]] virtual std::unique_ptr<Reducer> createReducer() { return nullptr; }
  /// Returns this model with the same reductions except symmetry.
  [[nodiscard]] virtual CompiledModel& getWithoutSymmetry() { return *this; }
};

}  // namespace protoreach
