#include "tests/canonicalization/specification_fixture.h"

#include <gtest/gtest.h>

#include <set>

#include "compiler/driver/driver.h"
#include "runtime/program/batch.h"
#include "runtime/reduction/canonical/canonicalizer.h"

namespace protoreach {
namespace {

std::vector<State> getSuccessors(const Batch& batch) {
  std::vector<std::uint64_t> words;
  batch.materializeSuccessors(words);
  std::vector<State> states;
  const auto width = static_cast<std::ptrdiff_t>(batch.getWordCount());
  for (auto first = words.begin(); first != words.end(); first += width) states.emplace_back(first, first + width);
  return states;
}

/// Collects the successors, findings and flags of a state. It omits queue positions, and with `useSymmetry` also
/// instance and queue ids.
class StateObserver {
 public:
  using Observations = std::set<std::vector<std::uint64_t>>;

  StateObserver(const SpecificationFixture& fixture, bool useSymmetry, bool deadData)
      : modelInfo_(fixture.getModelInfo()),
        useSymmetry_(useSymmetry),
        batch_(*fixture.program),
        successorBatch_(*fixture.program),
        canonicalizer_(*fixture.program, useSymmetry, deadData) {}

  Observations observe(const State& state) {
    batch_.setState(0, state);
    batch_.run(KernelKind::Successors, 1);
    batch_.addLivenessFlags();
    Observations observations;
    const std::vector<State> successors = getSuccessors(batch_);
    for (std::size_t index = 0; index < successors.size(); ++index) {
      successorBatch_.setState(0, successors[index]);
      canonicalizer_.canonicalize(successorBatch_.getColumn(0), 1);
      observations.insert(
          makeStepObservation(Successor, batch_.getSuccessors()[index].getLabel(), successorBatch_.getState(0)));
    }
    for (const OutputTag tag : batch_.getFindings()) {
      const Finding& finding = modelInfo_.findings[tag.getPayloadId()];
      observations.insert(makeStepObservation(
          FindingReported, tag.getLabel(),
          {static_cast<Id>(finding.kind), static_cast<Id>(finding.check), maskIdentity(tag.getPayloadId())}));
    }
    for (const ReachabilityGoal& goal : modelInfo_.goals) {
      if (batch_.hasFlag(0, goal.flag)) observations.insert({GoalReached, goal.span.begin, maskIdentity(goal.flag)});
    }
    for (const LivenessCondition& obligation : modelInfo_.livenessConditions) {
      for (const Id flag : obligation.satisfyingFlags) {
        // A queue without writers has no liveness conditions, so only the unsatisfied conditions are comparable.
        if (!batch_.hasFlag(0, flag))
          observations.insert(
              {ConditionUnsatisfied, static_cast<Id>(obligation.check), obligation.span.begin, maskIdentity(flag)});
      }
    }
    return observations;
  }

 private:
  enum ObservationKind : std::uint8_t { Successor, FindingReported, GoalReached, ConditionUnsatisfied };

  [[nodiscard]] std::uint64_t maskIdentity(std::uint64_t number) const { return useSymmetry_ ? 0 : number; }

  [[nodiscard]] std::vector<std::uint64_t> makeStepObservation(ObservationKind kind, Id id,
                                                               std::vector<std::uint64_t> observation) const {
    observation.insert(observation.begin(), kind);
    if (id == OutputTag::noLabel) return observation;
    const Label& label = modelInfo_.labels[id];
    observation.insert(observation.end(), {static_cast<Id>(label.kind), label.span.begin, label.optional ? 1U : 0U,
                                           maskIdentity(label.instance), maskIdentity(label.queue.value_or(0)),
                                           maskIdentity(std::hash<std::string>()(label.choices))});
    return observation;
  }

  const ModelInfo& modelInfo_;
  bool useSymmetry_;
  Batch batch_;
  Batch successorBatch_;
  Canonicalizer canonicalizer_;
};

}  // namespace

SpecificationFixture::SpecificationFixture(const std::string& text, std::uint32_t bound, std::size_t maxStates)
    : analysis(runFrontend("subject.proto", {}, [&](const std::string&) { return text; })) {
  if (!analysis.model) throw std::invalid_argument(analysis.diagnostics.front().message);
  program = compile(analysis, bound, CheckSet::all());
  Batch batch(*program);
  states = getModelInfo().initialStates;
  std::set<State> seen(states.begin(), states.end());
  for (std::size_t index = 0; index < states.size() && states.size() < maxStates; ++index) {
    batch.setState(0, states[index]);
    batch.run(KernelKind::Successors, 1);
    for (State& next : getSuccessors(batch)) {
      if (seen.insert(next).second) states.push_back(std::move(next));
    }
  }
}

std::vector<State> SpecificationFixture::getRepresentatives(std::vector<State> inputStates, bool symmetry,
                                                            bool deadData) const {
  Canonicalizer canonicalizer(*program, symmetry, deadData);
  const Batch batch(*program);
  for (std::size_t first = 0; first < inputStates.size(); first += batchSize) {
    const std::size_t count = std::min(batchSize, inputStates.size() - first);
    for (std::size_t index = 0; index < count; ++index) batch.setState(index, inputStates[first + index]);
    canonicalizer.canonicalize(batch.getColumn(0), count);
    for (std::size_t index = 0; index < count; ++index) inputStates[first + index] = batch.getState(index);
  }
  return inputStates;
}

std::size_t SpecificationFixture::countClasses(bool symmetry, bool deadData) const {
  const std::vector<State> all = getRepresentatives(states, symmetry, deadData);
  return std::set(all.begin(), all.end()).size();
}

void expectSameBehaviour(const SpecificationFixture& fixture) {
  for (const auto& [symmetry, deadData] : {std::pair(false, true), std::pair(true, false), std::pair(true, true)}) {
    SCOPED_TRACE(testing::Message() << "symmetry " << symmetry << ", dead data " << deadData);
    const std::vector<State> canonicalStates = fixture.getRepresentatives(fixture.states, symmetry, deadData);
    ASSERT_TRUE(fixture.getRepresentatives(canonicalStates, symmetry, deadData) == canonicalStates);
    StateObserver observer(fixture, symmetry, deadData);
    for (std::size_t index = 0; index < canonicalStates.size(); ++index) {
      if (canonicalStates[index] == fixture.states[index]) continue;
      ASSERT_EQ(observer.observe(fixture.states[index]), observer.observe(canonicalStates[index])) << "state " << index;
    }
  }
  const auto canonicalize = [&](const std::vector<State>& states) {
    return fixture.getRepresentatives(states, true, true);
  };
  EXPECT_TRUE(canonicalize(fixture.getRepresentatives(fixture.states, true, false)) == canonicalize(fixture.states));
  EXPECT_TRUE(canonicalize(fixture.getRepresentatives(fixture.states, false, true)) == canonicalize(fixture.states));
}

}  // namespace protoreach
