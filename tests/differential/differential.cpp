#include "tests/differential/differential.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "tests/differential/cli_runner.h"
#include "tests/support/process.h"

namespace protoreach::differential {
namespace {

reference::Result computeSafetyResult(const Sample& sample) {
  reference::Result result = sample.expected;
  result.undecided.clear();
  const FrontendResult analysis = analyzeSpecification(sample.text);
  for (const model::Property& property : analysis.model->properties) {
    if (property.kind == model::PropertyKind::Progress) result.properties[property.name] = "undecided";
  }
  for (const char* kind : {"partial-deadlock", "livelock", "unread-message", "service-stall", "progress"}) {
    result.counts.erase(kind);
    result.minTraceLengths.erase(kind);
  }
  if (result.counts.empty()) {
    result.verdict = std::ranges::any_of(result.channels, &reference::ChannelResult::cut) ? "incomplete" : "verified";
  }
  return result;
}

class DifferentialRunner {
 public:
  explicit DifferentialRunner(const Sample& sample)
      : sample_(sample), file_(directory_.write("random.proto", sample.text)), runIndex_(sample.seed) {}

  void runAll() {
    const Report first = run({"--all", "--no-reduce"});
    requireEqual(formatResult(first.result), formatResult(sample_.expected));
    const Report second = run({"--all", "--no-reduce"});
    requireEqual(formatResult(second.result), formatResult(sample_.expected));
    requireEqual(second.violations, first.violations);
    requireEqual(formatResult(run({"--all", "--no-reduce", "--only", "safety"}).result),
                 formatResult(computeSafetyResult(sample_)));
    if (sample_.expected.counts.contains("unspecified-reception")) {
      const auto expected = reference::explore(*analyzeSpecification(sample_.text).model,
                                               {.bound = sample_.bound, .checksReceptions = false});
      requireEqual(formatResult(run({"--all", "--no-reduce", "--skip", "unspecified-reception"}).result),
                   formatResult(expected.value()));
    }
    const std::string verdict = run({}).result.verdict;
    const bool hidesUndecided = verdict == "verified" && !sample_.expected.undecided.empty();
    if (hidesUndecided || !isCompatibleVerdict(verdict, sample_.expected.verdict))
      requireEqual(verdict, sample_.expected.verdict);
  }

 private:
  /// Each run uses the next code variant and the next thread count.
  Report run(std::vector<std::string> options) {
    constexpr std::array threads{"1", "2", "7"};
    ++runIndex_;
    const std::string& code = getCodeVariants()[runIndex_ % getCodeVariants().size()];
    options.insert(options.end(), {"--bound", std::to_string(sample_.bound), "--threads", threads[runIndex_ % 3]});
    lastCommand_ = fmt::format("PROTOREACH_CODE={} protoreach check {}", code, fmt::join(options, " "));
    return runCheck(file_, options, code);
  }

  void requireEqual(const std::string& actual, const std::string& expected) const {
    if (actual != expected)
      throw std::runtime_error(fmt::format("{} returned\n{}\nexpected\n{}", lastCommand_, actual, expected));
  }

  const Sample& sample_;
  test::TemporaryDirectory directory_;
  std::string file_;
  std::uint64_t runIndex_;
  std::string lastCommand_;
};

}  // namespace

std::string findMismatch(const Sample& sample) {
  try {
    DifferentialRunner(sample).runAll();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace protoreach::differential
