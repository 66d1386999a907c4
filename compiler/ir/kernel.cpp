#include "compiler/ir/kernel.h"

#include <algorithm>

#include "compiler/ir/expression/loop.h"

namespace protoreach::ir {
namespace {

/// `executionCount` is the product of the iteration counts of the enclosing loops, saturated at the number of labels:
/// no state has two successors with one label. Returns whether some loop has an annotation.
bool addBufferSizes(const Block& block, std::uint64_t executionCount, bool isInLoop, ModelInfo& modelInfo) {
  if (block.loop.is(Op::Loop)) {
    const std::uint64_t labelCount = modelInfo.labels.size();
    const auto count = static_cast<std::uint64_t>(getLoop(block.loop).count.getMax());
    executionCount = std::min(executionCount * std::min(count, labelCount), labelCount);
    isInLoop = true;
  }
  bool hasLoopAnnotation = false;
  for (const Effect& effect : block.effects) {
    if (std::holds_alternative<EmitSuccessor>(effect.action)) modelInfo.maxSuccessors += executionCount;
    if (std::holds_alternative<EmitFinding>(effect.action)) modelInfo.maxFindings += executionCount;
    if (const auto* annotation = std::get_if<EmitAnnotation>(&effect.action)) {
      modelInfo.maxAnnotationWords += 1 + annotation->values.size();
      hasLoopAnnotation = isInLoop;
    }
  }
  for (const Block& child : block.children)
    hasLoopAnnotation |= addBufferSizes(child, executionCount, isInLoop, modelInfo);
  return hasLoopAnnotation;
}

}  // namespace

void Block::addEffect(Effect effect) {
  if (!effect.condition.isFalse()) effects.push_back(std::move(effect));
}

void Block::addChild(Block block) {
  const bool isEmpty = block.effects.empty() && block.children.empty();
  if (!isEmpty && !block.guard.isFalse()) children.push_back(std::move(block));
}

void setBufferSizes(const Block& kernels, ModelInfo& modelInfo) {
  modelInfo.maxSuccessors = modelInfo.maxFindings = modelInfo.maxAnnotationWords = 0;
  if (addBufferSizes(kernels, 1, false, modelInfo)) modelInfo.maxAnnotationWords += maxLoopAnnotationWords;
}

}  // namespace protoreach::ir
