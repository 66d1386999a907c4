#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/program/batch.h"
#include "runtime/program/metadata/temporal_info.h"

namespace protoreach::temporal {

/// What one fairness condition is about. `SubjectKind` documents the members.
struct Subject {
  SubjectKind kind = SubjectKind::Instance;
  Id instance = 0;
  /// Absent for `ignore`, and for the other kinds.
  std::optional<Id> transition;
  std::vector<std::int64_t> values;

  auto operator<=>(const Subject&) const = default;
};

/// Returns the subject that `pattern` denotes in the state `row` of `batch`, after `KernelKind::SubjectValues`.
[[nodiscard]] Subject instantiateSubject(const SubjectPattern& pattern, const Batch& batch, std::size_t row);

/// Returns the declared condition for a subject of `kind` that belongs to `instance`. A fair run takes the subject
/// infinitely often if it is enabled from some point on (`Weak`), or infinitely often (`Strong`). For a medium, faults
/// take the role of being enabled.
[[nodiscard]] Fairness getFairness(const ModelInfo& modelInfo, SubjectKind kind, Id instance);

struct InspectedStep {
  Id label = 0;
  /// Absent if the step fails or is cut.
  std::optional<State> target;
  /// Whether it runs `cut`.
  bool isCut = false;
  /// The event atoms that it causes, in ascending order.
  std::vector<Id> events;
  /// The subjects that it takes. Those that are not media are enabled in its source state.
  std::vector<Subject> subjects;
  /// The medium whose entry it loses, corrupts or duplicates.
  std::optional<Subject> faultedMedium;
};

struct InspectedState {
  /// Indexed by state atom.
  std::vector<bool> atoms;
  /// By ascending label. A run may stay in the state if all of them are optional.
  std::vector<InspectedStep> steps;
};

/// Evaluates the atoms and the fairness subjects of one state at a time. The model must have a `TemporalInfo`.
class StepInspector {
 public:
  explicit StepInspector(CompiledModel& model) : modelInfo_(&model.getModelInfo()), batch_(model) {}

  [[nodiscard]] InspectedState inspect(std::span<const std::uint64_t> state);

 private:
  const ModelInfo* modelInfo_;
  Batch batch_;
};

}  // namespace protoreach::temporal
