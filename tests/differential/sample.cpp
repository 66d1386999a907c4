#include "tests/differential/sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tests/generator/generator.h"

namespace protoreach::differential {

FrontendResult analyzeSpecification(const std::string& text) {
  FrontendResult analysis = runFrontend("random.proto", {}, [&](const std::string&) { return text; });
  if (analysis.model) return analysis;
  const Diagnostic& error = *std::ranges::find(analysis.diagnostics, Severity::Error, &Diagnostic::severity);
  const Span span = error.primary.value_or(SpanLabel{}).span;
  throw std::runtime_error(fmt::format("{}rejected: {}, on line {}, at `{}`", text, error.message,
                                       analysis.sources[0].getPosition(span.begin).line,
                                       getText(analysis.sources, span)));
}

Sample makeSample(const std::string& text, std::uint64_t bound) {
  return {.text = text,
          .bound = bound,
          .expected = reference::explore(*analyzeSpecification(text).model, {.bound = bound}).value()};
}

Sample generateSample(std::uint64_t seed) {
  constexpr std::uint64_t maxStateCount = 3000;
  // Without a minimum, most samples would have only a few states.
  const std::uint64_t minStateCount = seed % 11 == 0 ? 1 : 10 + 20 * (seed % 11 / 4);
  const std::uint64_t bound = 1 + seed % 5;
  for (std::uint64_t attempt = 0;; ++attempt) {
    std::string text = generator::generate(seed, attempt);
    const auto result =
        reference::explore(*analyzeSpecification(text).model, {.bound = bound, .maxStateCount = maxStateCount});
    if (!result || result->stateCount < minStateCount) continue;
    const auto isUsed = [](const reference::ChannelResult& channel) { return channel.peak > 0; };
    if (seed % 7 == 0 || std::ranges::any_of(result->channels, isUsed)) return {seed, std::move(text), bound, *result};
  }
}

}  // namespace protoreach::differential
