#pragma once

namespace protoreach::generator {

/// The constructs that a specification has only on request. Without any, a seed draws no random number for them.
struct Extensions {
  /// Temporal properties and fairness declarations.
  bool temporal = false;
  /// Timers and channel delays; with `temporal`, also `within`.
  bool time = false;
  bool rendezvous = false;
  bool initialChoices = false;
  bool constraints = false;
  /// Only for `generateLooselyCoupled`.
  bool nondeterministicServices = false;
  /// Selects `generateDerivedForms`, which has none of the other extensions.
  bool derivedForms = false;
};

}  // namespace protoreach::generator
