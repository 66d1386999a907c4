#include "compiler/backend/lir/linearize.h"

#include <limits>
#include <utility>

namespace protoreach::backend {
namespace {

class Linearizer {
 public:
  /// A kernel ends before the first block that starts after `maxKernelSize` operations.
  Linearizer(bool includeAnnotations, std::size_t maxKernelSize)
      : includeAnnotations_(includeAnnotations), maxKernelSize_(maxKernelSize) {}

  std::vector<LinearKernel> linearize(const ir::Block& root) {
    for (const ir::Block& kernel : root.children) {
      visitBlock(kernel);
      finishKernel();
    }
    return std::move(kernels_);
  }

 private:
  void visitBlock(const ir::Block& block) {
    if (currentKernel_.size() >= maxKernelSize_) finishKernel();
    if (block.loop.isFalse()) return visitIteration(block);
    Linearizer bodyLinearizer(includeAnnotations_, std::numeric_limits<std::size_t>::max());
    bodyLinearizer.visitIteration(block);
    if (bodyLinearizer.currentKernel_.empty()) return;
    addOp({.kind = LinearOp::Kind::Loop, .block = &block, .body = std::move(bodyLinearizer.currentKernel_)});
  }

  void addOp(LinearOp op) {
    for (; openCount_ < enclosingBlocks_.size(); ++openCount_)
      currentKernel_.push_back({LinearOp::Kind::BeginBlock, enclosingBlocks_[openCount_]});
    currentKernel_.push_back(std::move(op));
  }

  /// Visits `block` without its loop.
  void visitIteration(const ir::Block& block) {
    const bool isGuarded = !block.guard.isTrue();
    if (isGuarded) enclosingBlocks_.push_back(&block);
    for (const ir::Effect& effect : block.effects) {
      if (!includeAnnotations_ && std::holds_alternative<ir::EmitAnnotation>(effect.action)) continue;
      addOp({.kind = LinearOp::Kind::Effect, .effect = &effect});
    }
    for (const ir::Block& child : block.children) visitBlock(child);
    if (isGuarded) enclosingBlocks_.pop_back();
    closeBlocksToDepth(enclosingBlocks_.size());
  }

  void closeBlocksToDepth(std::size_t depth) {
    for (; openCount_ > depth; --openCount_) currentKernel_.push_back({LinearOp::Kind::EndBlock});
  }

  void finishKernel() {
    closeBlocksToDepth(0);
    if (!currentKernel_.empty()) kernels_.push_back(std::exchange(currentKernel_, {}));
  }

  bool includeAnnotations_;
  std::size_t maxKernelSize_;
  std::vector<LinearKernel> kernels_;
  LinearKernel currentKernel_;
  /// The guarded blocks around the current position. The first `openCount_` have been opened, which happens at their
  /// first effect.
  std::vector<const ir::Block*> enclosingBlocks_;
  std::size_t openCount_ = 0;
};

}  // namespace

std::vector<LinearKernel> linearizeKernels(const ir::KernelModule& module, KernelKind entry, Splitting splitting) {
  constexpr std::size_t largeKernelSize = 256;
  Linearizer linearizer(entry == KernelKind::Explain, splitting == Splitting::IfLarge ? largeKernelSize : 1);
  if (entry == KernelKind::Dependencies) return linearizer.linearize(module.dependencyKernels);
  if (entry == KernelKind::Atoms) return linearizer.linearize(module.atomKernels);
  if (entry == KernelKind::SubjectValues) return linearizer.linearize(module.subjectKernels);
  return linearizer.linearize(entry == KernelKind::LivenessFlags ? module.livenessKernels : module.successorKernels);
}

}  // namespace protoreach::backend
