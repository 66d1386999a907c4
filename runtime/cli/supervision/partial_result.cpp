#include "runtime/cli/supervision/partial_result.h"

#include <algorithm>
#include <stdexcept>

namespace protoreach {
namespace {

/// A model without compiled code, which suffices for a report without traces.
class MetadataOnlyModel final : public CompiledModel {
 public:
  explicit MetadataOnlyModel(const ModelInfo& modelInfo) : modelInfo_(&modelInfo) {}

  [[nodiscard]] const ModelInfo& getModelInfo() const override { return *modelInfo_; }
  Executable getKernel(KernelKind /*kind*/, BatchProfile /*profile*/) override {
    throw std::logic_error("a partial result has no compiled code");
  }

 private:
  const ModelInfo* modelInfo_;
};

Violation copyWithoutTrace(const Violation& violation) {
  Violation copy{violation.check, violation.span, violation.message, violation.cause};
  if (auto* scc = std::get_if<SccViolation>(&copy.cause)) scc->cycle = {};
  if (auto* lasso = std::get_if<TemporalViolation>(&copy.cause)) lasso->cycle = {};
  return copy;
}

}  // namespace

PartialResult::PartialResult(const std::string& path) {
  modelInfo_.protocol = path;
  modelInfo_.sources.emplace_back(path, "");
}

void PartialResult::setSpecification(const ModelInfo& modelInfo) {
  modelInfo_.protocol = modelInfo.protocol;
  modelInfo_.sources = modelInfo.sources;
  modelInfo_.warnings = modelInfo.warnings;
  copySettings(modelInfo);
}

void PartialResult::copySettings(const ModelInfo& modelInfo) {
  modelInfo_.bound = modelInfo.bound;
  modelInfo_.constants = modelInfo.constants;
  modelInfo_.faults = modelInfo.faults;
}

void PartialResult::recordViolation(const ModelInfo& modelInfo, const Violation& violation) {
  if (violations_.empty()) copySettings(modelInfo);
  violations_.try_emplace({violation.check, violation.span}, copyWithoutTrace(violation));
}

void PartialResult::recordVerification(VerificationResult& verification) {
  if (isResumable(verification.search.terminationReason) || verification.boundedness.stopReason)
    addViolations(verification.search);
  verification_ = &verification;
}

void PartialResult::addViolations(SearchResult& result) const {
  const auto getKey = [](const Violation& violation) { return std::pair(violation.check, violation.span); };
  for (const auto& [key, violation] : violations_) {
    if (std::ranges::contains(result.violations, key, getKey)) continue;
    result.violations.push_back(violation);
    result.violationCounts.try_emplace(violation.check, 1);
  }
}

Report PartialResult::createReport(CheckSet checks, Method method, std::optional<TerminationReason> cause,
                                   double seconds) {
  if (verification_ == nullptr) {
    reported_ = {.model = std::make_shared<MetadataOnlyModel>(modelInfo_),
                 .search = {.terminationReason = cause.value_or(TerminationReason::Interrupt),
                            .stateCount = stateCount_,
                            .seconds = seconds}};
    addViolations(reported_.search);
    Report report = buildReport(reported_, checks, method);
    if (!cause) report.limitMessages.front() = "an error ended the search";
    // The report of a search would also advise `--disk`, which does not help the compiler.
    if (cause == TerminationReason::Memory)
      report.limitMessages.front() = "memory ran out; raise `--memory`, or lower a constant with `-D`";
    return report;
  }
  reported_ = *verification_;
  if (cause) reported_.boundedness.stopReason = cause;
  return buildReport(reported_, checks, method, TraceDecoding::Disabled);
}

}  // namespace protoreach
