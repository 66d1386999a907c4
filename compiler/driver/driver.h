#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "compiler/diagnostics/compile_error.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/kernel.h"
#include "compiler/lowering/context/lowered_model.h"
#include "runtime/verification/verification_driver.h"

namespace protoreach {

inline constexpr std::uint32_t defaultBound = 8;

/// JIT-compiles an error-free model, with `bound` slots in each queue that has no capacity. Throws `CompileError`.
[[nodiscard]] std::unique_ptr<CompiledModel> compile(const FrontendResult& frontendResult, std::uint32_t bound,
                                                     CheckSet checks);

/// Lowers and JIT-compiles a model on demand. Queues start with a small allocated capacity, which doubles on overflow.
class JitModelProvider final : public ModelProvider {
 public:
  /// What the caller does with the compilations.
  enum class Use : std::uint8_t {
    Search,
    /// Sets `ModelInfo::throwsIfCapacityExceeded`.
    Retry,
    /// Unrolls everything.
    Export,
  };

  JitModelProvider(const FrontendResult& frontendResult, std::uint32_t bound, CheckSet checks, Use use = Use::Search);

  /// Throws `CompileError`.
  [[nodiscard]] std::shared_ptr<CompiledModel> compileInitial() override;
  [[nodiscard]] std::shared_ptr<CompiledModel> compileWithLargerQueues(const std::vector<bool>& findingHit) override;
  [[nodiscard]] std::shared_ptr<CompiledModel> compileWithBound(std::uint32_t bound) override;
  [[noreturn]] void throwCompileError() override;

  /// Returns the kernels of the last model from `compileInitial` or `compileWithLargerQueues`.
  [[nodiscard]] const std::shared_ptr<const ir::KernelModule>& getKernels() const { return current_.kernels; }
  [[nodiscard]] const lowering::Options& getOptions() const { return options_; }
  /// Returns the kernels of the model from `compileWithBound(bound)`.
  [[nodiscard]] const std::shared_ptr<const ir::KernelModule>& getKernelsWithBound(std::uint32_t bound) const {
    return compilationsByBound_.at(bound).kernels;
  }

 private:
  struct Compilation {
    std::shared_ptr<const ir::KernelModule> kernels;
    std::shared_ptr<CompiledModel> model;
    lowering::Options options;
  };

  [[nodiscard]] lowering::Options makeLoweringOptions(std::uint32_t bound, std::int64_t allocatedCapacity) const;
  [[nodiscard]] Compilation compileWithOptions(const lowering::Options& options) const;

  const FrontendResult* frontendResult_;
  Use use_;
  lowering::Options options_;
  Compilation current_;
  std::map<std::uint32_t, Compilation> compilationsByBound_;
  std::optional<Diagnostic> compileError_;
};

/// Calls `run` with a compilation that has small queues, and again with larger ones whenever it throws
/// `CapacityExceededError`. Throws `CompileError`.
void runWithGrowingQueues(const FrontendResult& frontendResult, std::uint32_t bound, CheckSet checks,
                          const std::function<void(const std::shared_ptr<CompiledModel>&)>& run);

/// Searches at most `maxStateCount` states, and fewer if each is expensive. It recompiles with larger queues as needed,
/// unless the code is large already. The search belongs to the last compilation of `provider`.
[[nodiscard]] SearchResult runProbeSearch(JitModelProvider& provider, std::uint64_t maxStateCount);

/// Returns the options for a model that cannot be recompiled when a queue is full: the capacities that a probe search
/// shows to suffice, or else the full ones. Throws `CompileError`.
[[nodiscard]] lowering::Options chooseExportOptions(const FrontendResult& frontendResult, std::uint32_t bound);

/// Runs the verification driver with a `JitModelProvider`. The default `bounds` disable the proofs for unbounded
/// queues. Throws `CompileError`.
[[nodiscard]] VerificationResult verify(const FrontendResult& frontendResult, std::uint32_t bound,
                                        const SearchOptions& options, BoundOptions bounds = {.effortMultiplier = 0});

}  // namespace protoreach
