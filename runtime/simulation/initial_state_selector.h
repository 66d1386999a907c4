#pragma once

#include <string>
#include <vector>

#include "runtime/report/decode/initial_values.h"

namespace protoreach {

/// Narrows the initial states of a model to those with given values.
class InitialStateSelector {
 public:
  explicit InitialStateSelector(CompiledModel& model);

  /// Never empty.
  [[nodiscard]] const std::vector<const State*>& getCandidates() const { return candidates_; }
  /// Returns the variable `name` if it has several initial values, and otherwise null.
  [[nodiscard]] const InitialChoice* findChoice(const std::string& name) const;
  /// Keeps the candidates in which `choice` has `value`. If there is none, it keeps all and returns false.
  bool requireValue(const InitialChoice& choice, const std::string& value);

 private:
  const ModelInfo* modelInfo_;
  StateInspector inspector_;
  std::vector<const State*> candidates_;
};

}  // namespace protoreach
