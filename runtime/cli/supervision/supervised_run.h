#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "runtime/cli/report_writer.h"
#include "runtime/cli/supervision/partial_result.h"
#include "runtime/cli/supervision/progress_display.h"
#include "runtime/cli/supervision/supervisor.h"

namespace protoreach {

/// Runs a command under a `Supervisor`, from parsing the specification to writing the report. Whichever phase a limit,
/// a signal or a failure interrupts, the report is written in every requested format and has the violations found so
/// far.
class SupervisedRun {
 public:
  /// Starts the clock. Uses the checks, the limits and the cluster of `options`. `path` names the specification.
  SupervisedRun(ReportWriter& writer, const std::string& path, const SearchOptions& options, Method method);

  /// Called after the front end. Uses the protocol name, sources, warnings and settings of `modelInfo`.
  void setSpecification(const ModelInfo& modelInfo);
  /// Checks the report paths, adopts the checks of `options`, and returns `options` with the interrupt flag and the
  /// callbacks.
  [[nodiscard]] SearchOptions beginSearch(SearchOptions options);
  /// Calls `compute`, which calls the two functions above, writes the report and exits. An exception of `compute`
  /// propagates only if no violation has been found.
  [[noreturn]] void runAndExit(const std::function<VerificationResult()>& compute);

 private:
  [[nodiscard]] ExitStatus writePartialReport(std::optional<TerminationReason> cause, const Diagnostics& errors = {});
  [[nodiscard]] ExitStatus reportOverrun(TerminationReason cause);

  ReportWriter& writer_;
  SearchOptions options_;
  Method method_;
  /// Guards the members below and `writer_`. The supervisor never releases it, which blocks further output.
  std::mutex mutex_;
  VerificationResult verification_;
  PartialResult partialResult_;
  ProgressDisplay progressDisplay_;
  Supervisor supervisor_;
};

}  // namespace protoreach
