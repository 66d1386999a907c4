#include "tests/bounds/proof_soundness.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>

#include "compiler/driver/driver.h"
#include "runtime/report/explain/bounds_explanation.h"
#include "runtime/simulation/saved_trace.h"
#include "tests/bounds/automata.h"
#include "tests/generator/generator.h"
#include "tests/reference/reference.h"

namespace protoreach::proof_soundness {
namespace {

constexpr std::uint64_t referenceBound = 5;
constexpr std::uint64_t maxInitialStateCount = 200;
constexpr std::uint64_t maxReferenceStateCount = 4'000;

struct Fixture {
  std::string text;
  FrontendResult analysis;
  /// The reference result at the seed's initial bound.
  reference::Result initialResult;
  /// The reference result at `referenceBound`. A check that is violated at one bound is violated at every higher one.
  reference::Result referenceResult;
};

std::string removeCapacities(std::string text) {
  for (const std::string_view option : {" with capacity ", " with dropping"}) {
    for (std::size_t offset = text.find(option); offset != std::string::npos; offset = text.find(option)) {
      const std::size_t end = text.find_first_of(",\n", offset);
      text.replace(offset, end - offset + (text[end] == ',' ? 1 : 0), text[end] == ',' ? " with" : "");
    }
  }
  return text;
}

/// One seed in five uses the generator for the whole language.
Fixture generateFixture(std::uint64_t seed) {
  constexpr std::uint64_t attemptsPerSeed = 1000;
  for (std::uint64_t attemptSeed = seed * attemptsPerSeed;; ++attemptSeed) {
    std::string text =
        seed % 5 == 0 ? removeCapacities(generator::generate(attemptSeed, 0)) : generateAutomata(attemptSeed);
    FrontendResult analysis = runFrontend("random.proto", {}, [&](const std::string&) { return text; });
    if (!analysis.model) throw std::runtime_error(text + "does not compile: " + analysis.diagnostics.back().message);
    const auto result =
        reference::explore(*analysis.model, {.bound = getInitialBound(seed), .maxStateCount = maxInitialStateCount});
    if (!result || std::ranges::none_of(result->channels, &reference::ChannelResult::cut)) continue;
    // A failing step is always reported, and then nothing is proved.
    const auto isViolated = [&](Check check) { return result->counts.contains(std::string(getName(check))); };
    if (std::ranges::any_of(getChecksToProve({}), isViolated)) continue;
    // The check is disabled if it is violated at the initial bound, which changes the set of deadlocks.
    const bool checksReceptions = !isViolated(Check::UnspecifiedReception);
    const auto referenceResult = reference::explore(
        *analysis.model,
        {.bound = referenceBound, .maxStateCount = maxReferenceStateCount, .checksReceptions = checksReceptions});
    if (referenceResult) return {std::move(text), std::move(analysis), *result, *referenceResult};
  }
}

std::string findUnsoundChannelBound(const Report& report, const reference::Result& referenceResult) {
  std::vector<reference::ChannelResult> provenBounds;
  provenBounds.reserve(report.channels.size());
  for (const ChannelStatistics& statistics : report.channels) {
    provenBounds.push_back({report.modelInfo->machines[statistics.channelInfo->from].name,
                            report.modelInfo->machines[statistics.channelInfo->to].name,
                            statistics.provenBound.value_or(std::numeric_limits<std::uint64_t>::max())});
  }
  std::ranges::sort(provenBounds);
  for (std::size_t index = 0; index < provenBounds.size(); ++index) {
    if (referenceResult.channels[index].peak <= provenBounds[index].peak) continue;
    return fmt::format("{} -> {} holds more than {}", provenBounds[index].from, provenBounds[index].to,
                       provenBounds[index].peak);
  }
  return "";
}

std::vector<SavedStep> toSavedSteps(const ModelInfo& modelInfo, std::span<const DecodedStep> decodedSteps) {
  std::vector<SavedStep> steps;
  for (const DecodedStep& decodedStep : decodedSteps) {
    const Label& label = modelInfo.labels[decodedStep.label];
    SavedStep step{.actor = formatActor(modelInfo, label),
                   .action = decodedStep.action,
                   .choices = label.choices,
                   .effects = formatEffects(modelInfo, decodedStep),
                   .sourcePosition = getStartPosition(modelInfo.sources, label.span)};
    if (const auto sender = getSender(modelInfo, decodedStep)) {
      step.sender = modelInfo.instances[*sender].name;
      step.channel = modelInfo.queues[*label.queue].channel;
      if (modelInfo.queues[*label.queue].ordered) step.position = label.position;
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

/// Replays the cycle by its source-level steps in `largerModel`, which has more queue slots, until the queue is longer
/// than any that a proof explored.
bool canBePumped(CompiledModel& largerModel, const UnboundednessWitness& witness, const DecodedTrace& decodedTrace) {
  const ModelInfo& modelInfo = witness.model->getModelInfo();
  const std::span decodedSteps(decodedTrace.steps);
  ReplayResult replay = replayTrace(largerModel, largerModel.getModelInfo().initialStates.front(),
                                    toSavedSteps(modelInfo, decodedSteps.first(decodedTrace.cycleStart)));
  const std::vector<SavedStep> cycle = toSavedSteps(modelInfo, decodedSteps.subspan(decodedTrace.cycleStart));
  const auto getQueueLength = [&](const State& state, Id queue) {
    const BitField length = largerModel.getModelInfo().queues[queue].length;
    return length.extract(state[length.word]);
  };
  const auto hasFreeSlots = [&](const State& state) {
    for (Id queue = 0; queue < modelInfo.queues.size(); ++queue) {
      if (getQueueLength(state, queue) > largerModel.getModelInfo().bound - proofBound) return false;
    }
    return true;
  };
  while (!replay.divergence && hasFreeSlots(replay.trace.states.back())) {
    const State before = replay.trace.states.back();
    replay = replayTrace(largerModel, before, cycle);
    if (replay.trace.states.size() <= cycle.size()) return false;
    if (getQueueLength(replay.trace.states.back(), witness.queue) <= getQueueLength(before, witness.queue))
      return false;
  }
  return !replay.divergence;
}

std::string findUnpumpableWitness(const Fixture& fixture, const Report& report) {
  if (!report.bounds->hasUnboundedChannel()) return "";
  const auto largerModel = compile(fixture.analysis, 2 * proofBound + 2, CheckSet());
  for (std::size_t index = 0; index < report.channels.size(); ++index) {
    const std::optional<Counterexample>& explanation = report.channels[index].unboundednessWitness;
    if (explanation &&
        !canBePumped(*largerModel, *report.bounds->channels[index].witness, *explanation->decodedTrace)) {
      return "the witness cannot be pumped: " + explanation->primaryDiagnostic.message;
    }
  }
  return "";
}

}  // namespace

std::string generateSpecification(std::uint64_t seed) { return generateFixture(seed).text; }

std::string findUnsoundResult(std::uint64_t seed, OutcomeCounts& outcomeCounts) {
  const Fixture fixture = generateFixture(seed);
  SearchOptions options{.reduction = seed % 7 == 0 ? ReductionPolicy::Always : ReductionPolicy::Default,
                        .threadCount = 1};
  for (const Check check : getChecksToProve(CheckSet::all())) {
    options.checks.set(check, !fixture.initialResult.counts.contains(std::string(getName(check))));
  }
  const VerificationResult verification = verify(fixture.analysis, getInitialBound(seed), options, {.isFixed = true});
  const Report report = buildReport(verification, options.checks);
  const reference::Result& referenceResult = fixture.referenceResult;

  std::set<std::string> outcomes{std::string(report.getVerdictName())};
  std::string failure = findUnsoundChannelBound(report, referenceResult) + findUnpumpableWitness(fixture, report);
  for (const Check check : getChecksToProve(options.checks)) {
    const std::string kind(getName(check));
    const bool isViolated = referenceResult.counts.contains(kind) || referenceResult.undecided.contains(kind);
    const auto proof = report.proofs.find(check);
    if (isViolated) outcomes.insert("violation beyond the bound");
    if (proof == report.proofs.end()) continue;
    outcomes.insert(fmt::format("proof by {}", getName(proof->second.method)));
    if (isViolated)
      failure += fmt::format("{} is violated, though proved by {}", getName(check), getName(proof->second.method));
  }
  if (verification.boundedness.hasUnboundedChannel()) outcomes.insert("unboundedness witness");
  for (const std::string& outcome : outcomes) ++outcomeCounts[outcome];
  return failure;
}

}  // namespace protoreach::proof_soundness
