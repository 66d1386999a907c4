#include "runtime/cli/supervision/supervised_run.h"

#include "runtime/cli/supervision/process.h"
#include "runtime/cluster/communicator.h"

namespace protoreach {
namespace {

SearchOptions addInterruptFlag(SearchOptions options) {
  options.limits.interrupt = &installInterruptHandler();
  return options;
}

}  // namespace

SupervisedRun::SupervisedRun(ReportWriter& writer, const std::string& path, const SearchOptions& options, Method method)
    : writer_(writer),
      options_(addInterruptFlag(options)),
      method_(method),
      partialResult_(path),
      supervisor_(options_.limits, [this](TerminationReason cause) { return reportOverrun(cause); }) {
  // The root rank reports an overrun, and ends the job.
  supervisor_.setEnabled(Communicator(options_.cluster).rank() == 0);
}

void SupervisedRun::setSpecification(const ModelInfo& modelInfo) {
  const std::scoped_lock lock(mutex_);
  partialResult_.setSpecification(modelInfo);
  writer_.setSources(modelInfo.sources);
}

SearchOptions SupervisedRun::beginSearch(SearchOptions options) {
  const std::scoped_lock lock(mutex_);
  writer_.prepareOutputs(partialResult_.getModelInfo().sources, partialResult_.getModelInfo().warnings);
  // Ranks run precompiled code and stop together. One rank alone does not know the violations of the others.
  supervisor_.setEnabled(Communicator(options_.cluster).isSingleRank());
  options_.checks = options.checks;
  options.limits.interrupt = options_.limits.interrupt;
  options.onProgress = [this](const SearchProgress& progress) {
    supervisor_.recordHeartbeat();
    const std::scoped_lock progressLock(mutex_);
    partialResult_.recordProgress(progress);
    progressDisplay_.update(progress);
  };
  options.onViolation = [this](const ModelInfo& modelInfo, const Violation& violation) {
    supervisor_.recordHeartbeat();
    const std::scoped_lock violationLock(mutex_);
    partialResult_.recordViolation(modelInfo, violation);
  };
  return options;
}

void SupervisedRun::runAndExit(const std::function<VerificationResult()>& compute) {
  const bool isRootRank = Communicator(options_.cluster).rank() == 0;
  Report report;
  ReportWriter::Documents documents;
  try {
    verification_ = compute();
    if (!isRootRank) exitImmediately(ExitStatus::Success);
    supervisor_.recordHeartbeat();
    {
      const std::scoped_lock lock(mutex_);
      partialResult_.recordVerification(verification_);
      progressDisplay_.clear();
    }
    supervisor_.setEnabled(true);
    report = buildReport(verification_, options_.checks, method_);
    documents = writer_.renderDocuments(report);
  } catch (const std::bad_alloc&) {
    supervisor_.stop();
    if (!isRootRank) throw;
    exitImmediately(writePartialReport(TerminationReason::Memory, diagnoseCurrentException().diagnostics));
  } catch (const std::exception&) {
    supervisor_.stop();
    progressDisplay_.clear();
    if (!isRootRank || !partialResult_.hasViolations()) throw;
    exitImmediately(writePartialReport(std::nullopt, diagnoseCurrentException().diagnostics));
  }
  // A report that is being written is not abandoned for a limit: its reader may be slow.
  supervisor_.stop();
  exitImmediately(writer_.writeReport(std::move(report), documents));
}

ExitStatus SupervisedRun::writePartialReport(std::optional<TerminationReason> cause, const Diagnostics& errors) {
  progressDisplay_.clear();
  return writer_.renderAndWriteReport(
      partialResult_.createReport(options_.checks, method_, cause, supervisor_.getElapsedSeconds()), errors);
}

ExitStatus SupervisedRun::reportOverrun(TerminationReason cause) {
  mutex_.lock();
  try {
    return writePartialReport(cause);
  } catch (const std::exception&) {
    printDiagnostics(diagnoseCurrentException().diagnostics, {});
    return ExitStatus::Error;
  }
}

}  // namespace protoreach
