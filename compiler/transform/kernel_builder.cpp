#include "compiler/transform/kernel_builder.h"

#include <algorithm>
#include <map>
#include <random>
#include <ranges>
#include <span>

namespace protoreach::transform {
namespace {

using ir::Block;
using ir::Value;

/// Builds a tree of blocks with the shape of the regions of `module`. `emitRegion(region, block)` and
/// `emitTransition(transitionId, block)` add the effects to blocks that already have their guards.
Block buildBlockTree(const ir::Module& module, const auto& emitRegion, const auto& emitTransition) {
  Id nextRegion = 0;
  Id nextTransition = 0;
  const auto addRegions = [&](this const auto& self, std::optional<Id> parent, Block& parentBlock) -> void {
    while (nextRegion < module.regions.size() && module.regions[nextRegion].parent == parent) {
      const Id regionId = nextRegion++;
      const ir::Region& region = module.regions[regionId];
      Block block{.guard = region.guard, .isCold = region.isCold};
      emitRegion(region, block);
      while (nextTransition < module.transitions.size() && module.transitions[nextTransition].region == regionId) {
        const ir::Transition& transition = module.transitions[nextTransition];
        Block transitionBlock{.loop = transition.parameterLoop, .guard = transition.guard};
        emitTransition(nextTransition++, transitionBlock);
        block.addChild(std::move(transitionBlock));
      }
      self(regionId, block);
      parentBlock.addChild(std::move(block));
    }
  };
  Block root;
  addRegions(std::nullopt, root);
  return root;
}

/// Returns the bits of each flag word that `flags` set.
std::map<Id, Value> packFlags(std::span<const ir::FlagValue> flags) {
  std::map<Id, Value> words;
  // Constants come first, so that they fold into one.
  for (const bool isConstant : {true, false}) {
    for (const auto& [flag, value] : flags) {
      if (value.isConstant() != isConstant || value.isFalse()) continue;
      Value& bits = words[flag / 64];
      bits = select(value, bits | (Value(1) << flag % 64), bits);
    }
  }
  return words;
}

/// `regularStepFlags` are flags of word 0. They are added to a predicate that certainly sets `state_flag::regular`.
void emitFlagPredicates(std::span<const ir::FlagPredicate> predicates, Block& block,
                        std::span<const ir::FlagValue> regularStepFlags = {}) {
  for (const ir::FlagPredicate& predicate : predicates) {
    for (auto [word, bits] : packFlags(predicate.flags)) {
      for (const auto& [flag, value] : regularStepFlags) {
        if (word == 0 && (bits & (1 << state_flag::regular)).isTrue()) bits = bits | select(value, 1 << flag, 0);
      }
      block.addEffect({predicate.condition, ir::SetFlags{word, bits}});
    }
  }
}

/// The first `depth` loops of each annotation enclose `block`.
void emitAnnotations(std::span<const ir::Annotation> annotations, Value label, Block& block, std::size_t depth = 0) {
  const auto getNextLoop = [depth](const ir::Annotation& annotation) {
    return depth < annotation.loops.size() ? annotation.loops[depth] : Value();
  };
  if (std::ranges::all_of(annotations, &Value::isFalse, getNextLoop)) {
    for (const ir::Annotation& annotation : annotations)
      block.addEffect({annotation.condition, ir::EmitAnnotation{label, annotation.topic, annotation.values}});
    return;
  }
  // Children follow effects, so each run of annotations gets a child, to keep their order.
  const auto isInSameLoop = [&](const auto& a, const auto& b) { return getNextLoop(a) == getNextLoop(b); };
  for (const auto run : annotations | std::views::chunk_by(isInSameLoop)) {
    Block child{.loop = getNextLoop(run.front())};
    emitAnnotations(run, label, child, depth + 1);
    block.addChild(std::move(child));
  }
}

/// The flags that show that the source state of a regular step is not the least state of a bottom SCC. A step that
/// aborts sets `state_flag::transient` anyway, unless it runs `cut`.
std::vector<ir::FlagValue> getRankingFlags(const ir::Transition& transition, Id id, const LivenessAnalyses& analyses) {
  const auto firstLabel = analyses.rankingFunction.decreasesPotential.begin();
  std::vector<ir::FlagValue> flags;
  if (std::all_of(firstLabel + transition.label.getMin(), firstLabel + transition.label.getMax() + 1,
                  std::identity())) {
    flags.push_back({state_flag::decreasesWeight, !transition.cutCondition});
  }
  if (analyses.isIrreversible[id]) flags.push_back({state_flag::transient, !transition.cutCondition});
  return flags;
}

Block buildAbortBlock(const ir::Transition& transition) {
  Value finding = transition.aborts.front().finding;
  for (const ir::FindingPredicate& abort : std::span(transition.aborts).subspan(1)) {
    finding = select(abort.condition, abort.finding, finding);
  }
  Block block{.guard = transition.abortCondition, .isCold = true};
  block.addEffect({true, ir::EmitFinding{transition.label, finding}});
  emitFlagPredicates(transition.abortFlagPredicates, block);
  return block;
}

/// Computes the message count and a hash, by which the cycle proviso orders states. Neither depends on the state layout
/// or on queue entries, so the order is the same for all allocated capacities.
Block buildStateOrderKernel(const ir::Module& module) {
  // Any order is sound, and a long kernel is slow to compile.
  constexpr std::size_t maxHashedValues = 256;
  std::vector<Value> hashedValues;
  for (Id id = 0; id < module.variables.size() && hashedValues.size() < maxHashedValues; ++id) {
    const ir::StateVariable& variable = module.variables[id];
    if (variable.owner) hashedValues.push_back(module.pool->createVariable(id, variable.maxValue));
  }
  Value messageCount = 0;
  for (const ir::Queue& queue : module.queues) {
    if (hashedValues.size() < maxHashedValues) hashedValues.push_back(queue.length);
    messageCount = messageCount + queue.length;
  }
  std::mt19937 multipliers;  // The default seed makes the order reproducible.
  Value hash = 0;
  for (const Value value : hashedValues) hash = hash + value * static_cast<std::int64_t>(multipliers());

  Block kernel;
  kernel.addEffect({true, ir::SetFlags{module.metadata.flagWordCount + dependency::messageCountColumn, messageCount}});
  kernel.addEffect({true, ir::SetFlags{module.metadata.flagWordCount + dependency::hashColumn, hash}});
  return kernel;
}

}  // namespace

Block buildSuccessorKernels(const ir::Module& module, const AnalysisResults& results) {
  const auto emitRegion = [](const ir::Region& region, Block& block) {
    emitAnnotations(region.annotations, OutputTag::noLabel, block);
    emitFlagPredicates(region.flagPredicates, block);
    for (const auto& [condition, finding] : region.findingPredicates) {
      block.addEffect({condition, ir::EmitFinding{OutputTag::noLabel, finding}});
    }
  };
  const auto emitTransition = [&](Id id, Block& block) {
    const ir::Transition& transition = module.transitions[id];
    std::vector<ir::FlagValue> rankingFlags;
    if (results.liveness && !transition.successCondition.isFalse()) {
      rankingFlags = getRankingFlags(transition, id, *results.liveness);
    }
    emitAnnotations(transition.annotations, transition.label, block);
    emitFlagPredicates(transition.flagPredicates, block, rankingFlags);
    const Id group = results.independence ? results.independence->transitionGroups[id] : 0;
    block.addEffect({transition.successCondition,
                     ir::EmitSuccessor{transition.label, transition.updates, group, transition.indexedUpdates}});
    for (const auto& [condition, finding] : transition.drops) {
      block.addEffect({transition.successCondition && condition, ir::EmitFinding{transition.label, finding}});
    }
    if (!transition.abortCondition.isFalse()) block.addChild(buildAbortBlock(transition));
  };
  return buildBlockTree(module, emitRegion, emitTransition);
}

Block buildLivenessKernels(const ir::Module& module) {
  Block root;
  for (const ir::FlagPredicate& predicate : module.livenessPredicates) {
    Block kernel;
    emitFlagPredicates({&predicate, 1}, kernel);
    root.addChild(std::move(kernel));
  }
  return root;
}

Block buildColumnKernels(const ir::Module& module, std::span<const Value> words) {
  Block root;
  for (Id column = module.metadata.flagWordCount; const Value word : words) {
    Block kernel;
    kernel.addEffect({true, ir::SetFlags{column++, word}});
    root.addChild(std::move(kernel));
  }
  return root;
}

Block buildDependencyKernels(const ir::Module& module, const analysis::PartialOrderAnalyses& analyses) {
  const auto emitConflicts = [&](const auto& regionOrTransition, Block& block) {
    for (const ir::ResourceAccess& access : regionOrTransition.accesses) {
      for (const auto& [column, bits] : analyses.conflicts.getConflicts(access))
        block.addEffect({access.condition, ir::SetFlags{module.metadata.flagWordCount + column, bits}});
    }
  };
  const auto emitTransition = [&](Id id, Block& block) {
    const ir::Transition& transition = module.transitions[id];
    emitConflicts(transition, block);
    if (const std::optional<Value>& attributes = analyses.variableKeyAttributes[id])
      block.addEffect({transition.successCondition, ir::EmitFinding{transition.label, *attributes}});
  };
  Block root = buildBlockTree(module, emitConflicts, emitTransition);
  root.addChild(buildStateOrderKernel(module));
  return root;
}

}  // namespace protoreach::transform
