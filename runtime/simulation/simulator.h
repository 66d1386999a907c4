#pragma once

#include <istream>
#include <string>
#include <vector>

#include "runtime/engine/engine.h"
#include "runtime/report/output.h"

namespace protoreach {

/// What lets a simulation continue with another compilation of its specification. The commands are executed again, and
/// only what has not been printed yet is printed.
struct SimulatorSession {
  /// The lines that have been read.
  std::vector<std::string> commands;
  /// The number of responses that are complete: the greeting, and one for each command.
  std::size_t responseCount = 0;
  /// The number of parts of the next response that have been printed.
  std::size_t printedPartCount = 0;
  bool isViolated = false;
};

/// Runs the interactive simulator from the end of `trace`. It reads one command per line of `input` until `quit` or end
/// of file, and returns whether the trace then ends in a violation. `seed` seeds the command `random`.
/// After a `CapacityExceededError`, it may be called again with larger queues and the same `session`.
[[nodiscard]] bool simulate(CompiledModel& model, Trace trace, std::uint64_t seed, std::istream& input, Output& output,
                            SimulatorSession& session);

}  // namespace protoreach
