#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <set>

#include "compiler/analysis/state_layout.h"
#include "compiler/backend/jit/jit.h"
#include "runtime/program/batch.h"
#include "tests/ir/random_values.h"

namespace protoreach::ir {
namespace {

constexpr Id variableCount = 4;
constexpr Id valueCount = 12;

/// Each random value is stored in one flag word. If it is odd, it also emits a successor that assigns it to a variable,
/// and if it is negative, a finding.
class RandomModule {
 public:
  explicit RandomModule(std::mt19937_64& random) {
    std::vector<Value> samples;
    for (std::int64_t id = 0; id < variableCount; ++id) {
      module->variables.push_back(
          {.maxValue = rangeSizes[random() % rangeSizes.size()], .layoutGroup = static_cast<Id>(id)});
      samples.push_back(module->pool->createVariable(id, module->variables.back().maxValue));
      samples.emplace_back(static_cast<std::int64_t>(random() % rangeSizes[random() % rangeSizes.size()]) - 2);
    }
    for (Id id = 0; id < valueCount; ++id) {
      const auto pickRandom = [&] { return samples[random() % samples.size()]; };
      const std::array operands{pickRandom(), pickRandom(), pickRandom()};
      const std::uint64_t choice = random() % 20;
      // Only division by 0 has an unspecified result.
      const Value second = choice == 3 || choice == 4 ? select(operands[1], operands[1], 1) : operands[1];
      const Value value = choice < 18 ? applyRandomOp(choice, {operands[0]}, {second, 1}, {operands[2]}).value
                                      : overflows(choice == 18 ? Op::Add : Op::Subtract, operands[0], second);
      samples.push_back(value);
      values.push_back(value);
      Block kernel;
      kernel.addEffect({true, SetFlags{.word = id, .bits = value}});
      kernel.addEffect(
          {value & 1,
           EmitSuccessor{.label = id, .updates = {{id % variableCount, getAssignedValue(id)}}, .group = id}});
      kernel.addEffect({less(value, 0), EmitFinding{.label = id, .finding = value & 7}});
      module->successorKernels.addChild(std::move(kernel));
    }
    module->modelInfo.flagWordCount = valueCount;
    module->layout = analysis::computeStateLayout(module->variables);
    module->modelInfo.wordCount = module->layout.initialState.size();
    module->modelInfo.initialStates = {module->layout.initialState};
    setBufferSizes(module->successorKernels, module->modelInfo);
  }

  [[nodiscard]] Value getAssignedValue(Id id) const {
    return min(max(values[id], 0), module->variables[id % variableCount].maxValue);
  }

  [[nodiscard]] State packState(const std::vector<std::int64_t>& variables) const {
    State state(module->modelInfo.wordCount);
    for (Id id = 0; id < variableCount; ++id) {
      const BitField field = module->layout.fields[id];
      state[field.word] |= static_cast<std::uint64_t>(variables[id]) << field.shift;
    }
    return state;
  }

  std::shared_ptr<KernelModule> module = std::make_shared<KernelModule>();
  std::vector<Value> values;
};

struct Outcome {
  std::vector<std::uint64_t> flags;
  std::uint64_t steps = 0;
  std::multiset<std::pair<std::uint64_t, State>> successors;
  std::multiset<std::uint64_t> findings;
};

/// Fills `batch` with `count` random states, and returns their expected outputs.
Outcome generateRandomStates(const RandomModule& fixture, const Batch& batch, std::size_t count,
                             std::mt19937_64& random) {
  Outcome outcome;
  for (std::size_t state = 0; state < count; ++state) {
    std::vector<std::int64_t> variables;
    for (const StateVariable& variable : fixture.module->variables) {
      variables.push_back(random() % 4 == 0 ? variable.maxValue
                                            : static_cast<std::int64_t>(random() % variable.maxValue));
    }
    batch.setState(state, fixture.packState(variables));
    const std::uint64_t redundant = batch.getSleepSets()[state] = random();
    for (std::uint64_t id = 0; id < valueCount; ++id) {
      const std::int64_t value = evaluate(fixture.values[id], variables);
      const std::uint64_t tag = state | id << OutputTag::labelShift;
      outcome.flags.push_back(value);
      outcome.steps += value & 1;
      if (value < 0) outcome.findings.insert(tag | static_cast<std::uint64_t>(value & 7) << OutputTag::payloadShift);
      if ((value & 1) == 0 || (redundant >> id & 1U) != 0) continue;
      std::vector<std::int64_t> successor = variables;
      successor[id % variableCount] = evaluate(fixture.getAssignedValue(id), variables);
      outcome.successors.emplace(tag | id << OutputTag::payloadShift, fixture.packState(successor));
    }
  }
  return outcome;
}

Outcome readOutcome(const Batch& batch) {
  Outcome outcome{.steps = batch.getStepCount()};
  for (std::size_t index = 0; index < batch.size() * valueCount; ++index)
    outcome.flags.push_back(batch.getFlagColumn(index % valueCount)[index / valueCount]);
  std::vector<std::uint64_t> words;
  batch.materializeSuccessors(words);
  for (const std::uint64_t* next = words.data(); const OutputTag tag : batch.getSuccessors()) {
    outcome.successors.emplace(tag.bits, State(next, next + batch.getWordCount()));
    next += batch.getWordCount();
  }
  for (const OutputTag tag : batch.getFindings()) outcome.findings.insert(tag.bits);
  return outcome;
}

class GeneratedCode : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override try {
    setenv("PROTOREACH_CODE", GetParam(), 1);
    expectsCircuit = getCodegenConfig().circuit;
  } catch (const std::invalid_argument&) {
    GTEST_SKIP() << "this processor lacks the instructions";
  }
  void TearDown() override { unsetenv("PROTOREACH_CODE"); }

  bool expectsCircuit = false;
};

TEST_P(GeneratedCode, EvaluatesRandomExpressionsForBatchesOfAnySize) {
  constexpr unsigned seedCount = 100;
  unsigned circuitCount = 0;
  for (unsigned seed = 0; seed < seedCount; ++seed) {
    std::mt19937_64 random(seed);
    const RandomModule fixture(random);
    const std::unique_ptr<CompiledModel> program = backend::createJitProgram(fixture.module);
    circuitCount += program->getKernel(KernelKind::Successors, {batchSize}).circuit != nullptr ? 1 : 0;
    Batch batch(*program);
    for (const std::size_t count : {batchSize, 1 + random() % batchSize, std::size_t{1}}) {
      const Outcome expected = generateRandomStates(fixture, batch, count, random);
      batch.run(KernelKind::Successors, count);
      const Outcome actual = readOutcome(batch);
      ASSERT_EQ(actual.flags, expected.flags) << "seed " << seed;
      ASSERT_EQ(actual.steps, expected.steps) << "seed " << seed;
      ASSERT_EQ(actual.successors, expected.successors) << "seed " << seed;
      ASSERT_EQ(actual.findings, expected.findings) << "seed " << seed;
    }
  }
  EXPECT_EQ(circuitCount > seedCount / 2, expectsCircuit);
}

std::string getVariantName(const testing::TestParamInfo<const char*>& code) {
  std::string name = code.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Variants, GeneratedCode,
                         testing::Values("quick", "scalar", "avx2", "avx512", "quick-circuit", "scalar-circuit",
                                         "avx2-circuit"),
                         getVariantName);

}  // namespace
}  // namespace protoreach::ir
