#include "compiler/backend/aot/object_emitter.h"

#include <fmt/format.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <span>

#include "compiler/backend/llvm/module_emitter.h"
#include "compiler/backend/llvm/target.h"
#include "runtime/support/system_limits.h"
#include "runtime/support/thread_pool.h"

namespace protoreach::backend {
namespace {

/// The compilation of one entry of one variant, for one instruction set.
struct CodegenJob {
  const LirModule* lir = nullptr;
  SimdLevel unit = SimdLevel::None;
  OptLevel optLevel = OptLevel::Optimized;
  std::size_t slot = 0;
  std::string name;
  /// Null for an `EntryPoint`.
  const CircuitPlan* circuit = nullptr;

  void emit(llvm::Module& module) const {
    circuit != nullptr ? emitCircuit(*circuit, unit, name, module) : emitEntryPoint(*lir, unit, name, module);
  }
};

std::vector<SimdLevel> getTargetUnits(const standalone::EmbeddedModel& embeddedModel) {
  if (embeddedModel.isNativeCpu) return {getCodegenConfig().simdLevel};
#if defined(__x86_64__)
  return {SimdLevel::None, SimdLevel::Avx2, SimdLevel::Avx512};
#else
  return {SimdLevel::None};
#endif
}

/// Whether to optimise `variant`. Few searches fill a queue of thousands of entries, and optimising its code takes
/// minutes.
bool shouldOptimize(const BuildPlan& plan, std::size_t variant) {
  constexpr std::size_t smallCodeSize = 10'000;
  constexpr std::size_t maxGrowthFactor = 4;
  const auto getCodeSize = [&](std::size_t index) {
    return plan.lirModules[index][static_cast<std::size_t>(KernelKind::Successors)].getCodeSize();
  };
  // The remaining variants serve proofs, whose budget allows few states.
  if (variant >= plan.embeddedModel.searchVariantCount) return false;
  // Variant 0 or 1 has the queue capacities that the probe search needed.
  return variant <= 1 || getCodeSize(variant) <= std::max(smallCodeSize, maxGrowthFactor * getCodeSize(1));
}

std::vector<CodegenJob> planJobs(const BuildPlan& plan) {
  constexpr std::array entryNames{"expand", "observe", "depend", "atoms", "subjects", "narrate"};
  constexpr std::array unitNames{"scalar", "avx2", "avx512"};
  std::vector<CodegenJob> jobs;
  for (std::size_t variant = 0; variant < plan.lirModules.size(); ++variant) {
    const auto addJob = [&](KernelKind entry, SimdLevel unit, OptLevel optLevel) {
      const auto index = static_cast<std::size_t>(entry);
      jobs.push_back({&plan.lirModules[variant][index], unit, optLevel,
                      standalone::getCodeTableIndex(variant, unit, entry),
                      fmt::format("{}_{}_{}", entryNames[index], unitNames[static_cast<std::size_t>(unit)], variant)});
    };
    const bool isOptimized = shouldOptimize(plan, variant);
    for (const SimdLevel unit : isOptimized ? getTargetUnits(plan.embeddedModel) : std::vector{SimdLevel::None}) {
      for (const KernelKind entry : {KernelKind::Successors, KernelKind::LivenessFlags, KernelKind::Dependencies,
                                     KernelKind::Atoms, KernelKind::SubjectValues})
        addJob(entry, unit, isOptimized ? OptLevel::Optimized : OptLevel::Baseline);
    }
    if (const auto& circuit = plan.circuits[variant]; circuit && isOptimized) {
      std::set<SimdLevel> units;
      for (const SimdLevel unit : getTargetUnits(plan.embeddedModel)) units.insert(getCircuitSimdLevel(unit));
      for (const SimdLevel unit : units) {
        jobs.push_back({&circuit->effectFunctions, unit, OptLevel::Optimized,
                        standalone::getCodeTableIndex(variant, unit, KernelKind::Successors),
                        fmt::format("circuit_{}_{}", unitNames[static_cast<std::size_t>(unit)], variant), &*circuit});
      }
    }
    addJob(KernelKind::Explain, SimdLevel::None, OptLevel::Baseline);
  }
  return jobs;
}

void defineEmbeddedModel(const standalone::EmbeddedModel& embeddedModel, std::span<const CodegenJob> jobs,
                         llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  const std::string bytes = standalone::serializeEmbeddedModel(embeddedModel);
  defineGlobal(module, standalone::embeddedModelSymbol, llvm::ConstantDataArray::getString(context, bytes, false));
  defineGlobal(module, standalone::embeddedModelSizeSymbol,
               llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), bytes.size()));

  auto* pointer = llvm::PointerType::getUnqual(context);
  std::vector<llvm::Constant*> table(
      standalone::getCodeTableIndex(embeddedModel.variants.size(), SimdLevel::None, KernelKind::Successors),
      llvm::ConstantPointerNull::get(pointer));
  std::vector<llvm::Constant*> circuits = table;
  for (const CodegenJob& job : jobs) {
    if (job.circuit != nullptr) {
      circuits[job.slot] = module.getOrInsertGlobal(job.name, pointer);
    } else {
      auto function = module.getOrInsertFunction(job.name, llvm::Type::getVoidTy(context), pointer);
      table[job.slot] = llvm::cast<llvm::Constant>(function.getCallee());
    }
  }
  defineGlobal(module, standalone::circuitsSymbol,
               llvm::ConstantArray::get(llvm::ArrayType::get(pointer, circuits.size()), circuits));
  defineGlobal(module, standalone::entryPointsSymbol,
               llvm::ConstantArray::get(llvm::ArrayType::get(pointer, table.size()), table));
}

std::string generateFile(EmitKind kind, OptLevel optLevel, llvm::function_ref<void(llvm::Module&)> populateModule) {
  llvm::LLVMContext context;
  const auto target = createTargetMachine(optLevel);
  const auto module = createModule(context, *target);
  populateModule(*module);
  if (kind == EmitKind::Object) return compileModule(*module, *target, llvm::CodeGenFileType::ObjectFile);
  if (kind == EmitKind::Assembly) return compileModule(*module, *target, llvm::CodeGenFileType::AssemblyFile);
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, nullptr);
  return text;
}

}  // namespace

std::string emitSingleFile(const BuildPlan& plan, EmitKind kind) {
  const std::vector<CodegenJob> jobs = planJobs(plan);
  return generateFile(kind, OptLevel::Optimized, [&](llvm::Module& module) {
    for (const CodegenJob& job : jobs) job.emit(module);
    defineEmbeddedModel(plan.embeddedModel, jobs, module);
  });
}

std::vector<std::string> emitObjectFiles(const BuildPlan& plan) {
  std::vector<CodegenJob> jobs = planJobs(plan);
  // Longest job first, to balance the threads.
  std::ranges::sort(jobs, std::greater(),
                    [](const CodegenJob& job) { return std::pair(job.optLevel, job.lir->getCodeSize()); });
  std::vector<std::string> objects(jobs.size());
  std::atomic<std::size_t> nextJob = 0;
  ThreadPool(std::min<unsigned>(getUsableCoreCount(), jobs.size())).run([&](unsigned /*workerIndex*/) {
    for (std::size_t index = nextJob++; index < jobs.size(); index = nextJob++) {
      const CodegenJob& job = jobs[index];
      objects[index] = generateFile(EmitKind::Object, job.optLevel, [&](llvm::Module& module) { job.emit(module); });
    }
  });
  objects.push_back(generateFile(EmitKind::Object, OptLevel::Baseline,
                                 [&](llvm::Module& module) { defineEmbeddedModel(plan.embeddedModel, jobs, module); }));
  return objects;
}

}  // namespace protoreach::backend
