#include "compiler/backend/llvm/module_emitter.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>
#include <span>

#include "compiler/backend/llvm/function_emitter.h"

namespace protoreach::backend {
namespace {

llvm::Function* declareFunction(llvm::Module& module, const std::string& name, llvm::ArrayRef<llvm::Type*> parameters,
                                SimdLevel unit) {
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), parameters, false);
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  if (unit != SimdLevel::None) {
    function->addFnAttr("target-cpu", unit == SimdLevel::Avx2 ? "x86-64-v3" : "x86-64-v4");
    function->addFnAttr("prefer-vector-width", "512");
  }
  return function;
}

llvm::Constant* defineTable(llvm::Module& module, const std::string& name, llvm::Constant* initializer) {
  llvm::GlobalVariable* table = defineGlobal(module, name, initializer);
  table->setLinkage(llvm::GlobalValue::PrivateLinkage);
  return table;
}

template <class Element>
llvm::Constant* defineTable(llvm::Module& module, const std::string& name, const std::vector<Element>& items) {
  static_assert(std::has_unique_object_representations_v<Element>);
  const llvm::StringRef bytes(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Element));
  return defineTable(module, name, llvm::ConstantDataArray::getString(module.getContext(), bytes, false));
}

/// The LLVM functions and the argument table of one `LirModule`.
struct EmittedFunctions {
  std::vector<llvm::Constant*> functions;
  llvm::Constant* arguments = nullptr;
  /// For each call, the index of its first argument.
  std::vector<std::uint32_t> firstArguments;
};

/// Whether optimising the function is not worth the time. Findings are rare, and so are the states that enter a cold
/// block.
bool isColdFunction(const LirFunction& lirFunction, FunctionKind kind) {
  constexpr std::size_t maxOptimizedColdSize = 4096;
  const std::vector<Instruction>& instructions = lirFunction.instructions;
  if (kind == FunctionKind::Effect) return instructions.back().opcode == LirOpcode::EmitFinding;
  // Only the guard of a cold kernel precedes its block, and such a guard tests a flag.
  constexpr std::size_t maxGuardSize = 8;
  return instructions.size() > maxOptimizedColdSize &&
         std::ranges::contains(std::span(instructions).first(maxGuardSize), LirOpcode::BeginColdBlock,
                               &Instruction::opcode);
}

EmittedFunctions emitFunctions(const LirModule& lir, FunctionKind kind, SimdLevel unit, const std::string& name,
                               llvm::Module& module) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(module.getContext());
  std::vector types{pointer, pointer};
  if (kind == FunctionKind::Effect) types.insert(types.end(), {pointer, llvm::Type::getInt64Ty(module.getContext())});

  EmittedFunctions emitted;
  std::vector<std::vector<std::uint32_t>> parameters;
  for (const LirFunction& lirFunction : lir.functions) {
    const bool isCold = isColdFunction(lirFunction, kind);
    llvm::Function* function = declareFunction(module, name + "." + std::to_string(parameters.size()), types, unit);
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    if (isCold) {
      function->addFnAttr(llvm::Attribute::OptimizeNone);
      function->addFnAttr(llvm::Attribute::NoInline);
    }
    emitted.functions.push_back(function);
    parameters.push_back(
        emitFunction(lirFunction, kind, isCold || lirFunction.isScalar() ? SimdLevel::None : unit, *function));
  }

  std::vector<std::int64_t> arguments;
  for (const LirModule::Call& call : lir.calls) {
    emitted.firstArguments.push_back(static_cast<std::uint32_t>(arguments.size()));
    const std::vector<std::int64_t>& constants = lir.functions[call.functionIndex].constants[call.kernelIndex];
    for (const std::uint32_t index : parameters[call.functionIndex]) arguments.push_back(constants[index]);
  }
  emitted.arguments = defineTable(module, name + ".arguments", arguments);
  return emitted;
}

llvm::Constant* defineFunctionTable(llvm::Module& module, const std::string& name, const EmittedFunctions& emitted) {
  auto* type = llvm::ArrayType::get(llvm::PointerType::getUnqual(module.getContext()), emitted.functions.size());
  return defineTable(module, name, llvm::ConstantArray::get(type, emitted.functions));
}

/// Makes the calls of `lir` from a table, so that the size of the code does not depend on their number.
void emitCallLoop(const LirModule& lir, const EmittedFunctions& emitted, llvm::IRBuilder<>& builder) {
  llvm::BasicBlock* start = builder.GetInsertBlock();
  llvm::Function* entry = start->getParent();
  llvm::Module& module = *entry->getParent();
  std::vector<std::array<std::uint64_t, 2>> calls;
  calls.reserve(lir.calls.size());
  for (const LirModule::Call& call : lir.calls)
    calls.push_back({call.functionIndex, emitted.firstArguments[calls.size()]});
  llvm::Constant* callTable = defineTable(module, entry->getName().str() + ".calls", calls);
  llvm::Constant* functionTable = defineFunctionTable(module, entry->getName().str() + ".functions", emitted);

  auto* loop = llvm::BasicBlock::Create(module.getContext(), "", entry);
  auto* end = llvm::BasicBlock::Create(module.getContext(), "", entry);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::Type* integer = builder.getInt64Ty();
  llvm::PHINode* index = builder.CreatePHI(integer, 2);
  llvm::Value* call = builder.CreateGEP(llvm::ArrayType::get(integer, 2), callTable, index);
  llvm::Value* functionIndex = builder.CreateLoad(integer, call);
  llvm::Value* firstArgument = builder.CreateLoad(integer, builder.CreateConstGEP1_64(integer, call, 1));
  llvm::Value* function =
      builder.CreateLoad(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), functionTable, functionIndex));
  builder.CreateCall(llvm::cast<llvm::Function>(emitted.functions.front())->getFunctionType(), function,
                     {entry->getArg(0), builder.CreateGEP(integer, emitted.arguments, firstArgument)});
  llvm::Value* next = builder.CreateAdd(index, builder.getInt64(1));
  index->addIncoming(builder.getInt64(0), start);
  index->addIncoming(next, loop);
  builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt64(calls.size())), loop, end);
  builder.SetInsertPoint(end);
}

}  // namespace

llvm::GlobalVariable* defineGlobal(llvm::Module& module, const std::string& name, llvm::Constant* initializer) {
  auto* variable = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, initializer->getType()));
  variable->setInitializer(initializer);
  variable->setConstant(true);
  variable->setAlignment(llvm::Align(alignof(std::uint64_t)));
  return variable;
}

void emitEntryPoint(const LirModule& lir, SimdLevel unit, const std::string& name, llvm::Module& module) {
  const EmittedFunctions emitted = emitFunctions(lir, FunctionKind::Batch, unit, name, module);
  llvm::Function* entry = declareFunction(module, name, {llvm::PointerType::getUnqual(module.getContext())}, unit);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", entry));
  // Direct calls are predicted better.
  constexpr std::size_t maxDirectCallCount = 256;
  const bool usesTable = lir.calls.size() > maxDirectCallCount;
  if (usesTable) emitCallLoop(lir, emitted, builder);
  for (std::size_t call = 0; !usesTable && call < lir.calls.size(); ++call) {
    llvm::Value* arguments =
        builder.CreateConstGEP1_64(builder.getInt64Ty(), emitted.arguments, emitted.firstArguments[call]);
    builder.CreateCall(llvm::cast<llvm::Function>(emitted.functions[lir.calls[call].functionIndex]),
                       {entry->getArg(0), arguments});
  }
  builder.CreateRetVoid();
}

void emitCircuit(const CircuitPlan& plan, SimdLevel unit, const std::string& name, llvm::Module& module) {
  const EmittedFunctions emitted =
      emitFunctions(plan.effectFunctions, FunctionKind::Effect, getCircuitSimdLevel(unit), name, module);
  std::vector<GuardCircuit::Effect> effects = plan.effects;
  for (std::size_t index = 0; index < effects.size(); ++index) {
    effects[index].functionIndex = static_cast<std::uint32_t>(plan.effectFunctions.calls[index].functionIndex);
    effects[index].firstArgument = emitted.firstArguments[index];
  }
  llvm::IRBuilder<> builder(module.getContext());
  const auto members = std::to_array<llvm::Constant*>(
      {builder.getInt64(plan.minBatchSize), builder.getInt64(plan.gates.size()), builder.getInt64(plan.successorCount),
       builder.getInt64(effects.size()), defineTable(module, name + ".gates", plan.gates),
       defineTable(module, name + ".effects", effects), defineTable(module, name + ".marks", plan.flags),
       defineFunctionTable(module, name + ".bodies", emitted), emitted.arguments});
  static_assert(sizeof members == sizeof(GuardCircuit));
  defineGlobal(module, name, llvm::ConstantStruct::getAnon(members));
}

}  // namespace protoreach::backend
