#include "tests/differential/extension_sample.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <stdexcept>

#include "tests/generator/context.h"
#include "tests/generator/generator.h"
#include "tests/reference/fair_runs.h"

namespace protoreach::differential {
namespace {

using generator::Extensions;

const std::map<std::string, bool Extensions::*>& getExtensionMembers() {
  static const std::map<std::string, bool Extensions::*> members{
      {"temporal", &Extensions::temporal},         {"time", &Extensions::time},
      {"rendezvous", &Extensions::rendezvous},     {"initial-choices", &Extensions::initialChoices},
      {"constraints", &Extensions::constraints},   {"services", &Extensions::nondeterministicServices},
      {"derived-forms", &Extensions::derivedForms}};
  return members;
}

/// Returns whether a property that `result` does not violate would be violated if no fairness exceeded `maxFairness`.
bool dependsOnFairness(reference::RunGraph& graph, const reference::Result& result, model::Fairness maxFairness) {
  for (model::Fairness& fairness : graph.requirements) fairness = std::min(fairness, maxFairness);
  return std::ranges::any_of(graph.formulas, [&](const reference::FormulaInstance& formula) {
    return result.properties.at(formula.property->name) != "violated" &&
           reference::hasFairViolation(graph, formula, reference::CutSteps::Enabled);
  });
}

}  // namespace

std::vector<std::string> getExtensionNames() {
  return getExtensionMembers() | std::views::keys | std::ranges::to<std::vector>();
}

Sample generateExtensionSample(std::uint64_t seed, std::span<const std::string> names) {
  constexpr std::uint64_t maxStateCount = 250;
  generator::Random random(seed);
  Extensions extensions;
  for (const std::string& name : names) {
    if (!getExtensionMembers().contains(name)) throw std::invalid_argument("unknown extension `" + name + "`");
    extensions.*getExtensionMembers().at(name) = random.nextBool(25) || name == names[seed % names.size()];
  }
  extensions.derivedForms = names[seed % names.size()] == "derived-forms";
  const bool hasComplexData = random.nextBool(15) && !extensions.nondeterministicServices;
  const auto generate = hasComplexData ? generator::generate : generator::generateLooselyCoupled;
  const std::uint64_t minStateCount = random.pickOneOf({3U, 8U, 8U, 20U});
  const auto bound = static_cast<std::uint64_t>(random.nextInt(1, 3));
  // Few formulas depend on fairness by chance, so most seeds try several specifications to find one.
  int remainingRejections =
      extensions.temporal && !hasComplexData && !extensions.derivedForms ? random.pickOneOf({0, 4, 4, 9}) : 0;
  const model::Fairness maxFairness = remainingRejections > 4 ? model::Fairness::Weak : model::Fairness::None;
  for (std::uint64_t attempt = 0;; ++attempt) {
    // The generator's seed changes now and then, in case its feature probabilities never give a useful size.
    std::string text = extensions.derivedForms ? generator::generateDerivedForms(seed, attempt)
                                               : generate(seed + (attempt / 8 << 32U), attempt, extensions);
    const FrontendResult analysis = analyzeSpecification(text);
    reference::RunGraph graph;
    const auto result = reference::explore(*analysis.model, {.bound = bound, .maxStateCount = maxStateCount}, &graph);
    if (!result || result->stateCount < minStateCount) continue;
    if (remainingRejections-- == 0 || dependsOnFairness(graph, *result, maxFairness))
      return {seed, std::move(text), bound, *result};
  }
}

}  // namespace protoreach::differential
