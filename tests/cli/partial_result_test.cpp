#include "runtime/cli/supervision/partial_result.h"

#include <gtest/gtest.h>

namespace protoreach {
namespace {

/// A model with one channel and no code.
class ChannelModel final : public CompiledModel {
 public:
  [[nodiscard]] const ModelInfo& getModelInfo() const override { return modelInfo_; }
  [[nodiscard]] Executable getKernel(KernelKind /*kind*/, BatchProfile /*profile*/) override { return {}; }

 private:
  ModelInfo modelInfo_{.instances = {{.name = "A"}}, .queues = {{.sender = 0}}, .channels = {{.queues = {0}}}};
};

TEST(PartialResult, UnboundedChannelStaysAViolationWithoutItsTrace) {
  const auto model = std::make_shared<ChannelModel>();
  VerificationResult verification{
      .model = model,
      .search = {.terminationReason = TerminationReason::Time, .coverage = {.maxQueueLengths = {0}}},
      .boundedness = {.isRequired = true, .channels = {{.witness = UnboundednessWitness{.model = model}}}}};
  PartialResult partialResult("a.proto");
  partialResult.recordVerification(verification);

  const Report report = partialResult.createReport(CheckSet::all(), Method::Search, TerminationReason::Time, 1);
  ASSERT_EQ(report.counterexamples.size(), 1);
  EXPECT_EQ(report.counterexamples.front().primaryDiagnostic.code, "unbounded-channel");
  EXPECT_EQ(report.getVerdictName(), "violated");
}

}  // namespace
}  // namespace protoreach
