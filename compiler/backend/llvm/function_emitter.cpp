#include "compiler/backend/llvm/function_emitter.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstddef>
#include <string>

#include "compiler/backend/llvm/vector_builder.h"

namespace protoreach::backend {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr llvm::Align wordAlignment = llvm::Align::Constant<sizeof(std::uint64_t)>();

class FunctionEmitter {
 public:
  FunctionEmitter(const LirFunction& lirFunction, FunctionKind kind, SimdLevel unit, llvm::Function& function)
      : lirFunction_(lirFunction),
        isEffectFunction_(kind == FunctionKind::Effect),
        function_(function),
        builder_(function.getContext(), llvm::InstSimplifyFolder(function.getDataLayout())),
        vectors_(builder_, unit),
        context_(function.getArg(0)) {
    const auto& kernels = lirFunction.constants;
    for (std::uint32_t index = 0; index < kernels.front().size(); ++index) {
      const auto differs = [&](const auto& kernel) { return kernel[index] != kernels.front()[index]; };
      if (std::ranges::any_of(kernels, differs)) parameters.push_back(index);
    }
  }

  /// The indexes of the constants that differ between the kernels.
  std::vector<std::uint32_t> parameters;

  void emitLoop() {
    BasicBlock* start = createBlock();
    BasicBlock* loop = createBlock();
    builder_.SetInsertPoint(start);
    Value* count = isEffectFunction_ ? function_.getArg(3)
                                     : loadInteger(getAddress(context_, offsetof(KernelContext, stateCount)));
    words_ = loadPointer(getAddress(context_, offsetof(KernelContext, words)));
    flags_ = loadPointer(getAddress(context_, offsetof(KernelContext, flags)));
    sleepSets_ = loadPointer(getAddress(context_, offsetof(KernelContext, sleepSets)));
    deltas_ = loadPointer(getAddress(context_, offsetof(KernelContext, deltas)));
    builder_.CreateBr(loop);

    builder_.SetInsertPoint(loop);
    llvm::PHINode* first = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    first->addIncoming(builder_.getInt64(0), start);
    Value* next = builder_.CreateAdd(first, builder_.getInt64(vectors_.getLaneCount()));
    first->addIncoming(next, loop);
    firstState_ = first;
    Value* laneIndexes = vectors_.createStepVector(first);
    scopes_.push_back({vectors_.getLaneCount() == 1
                           ? builder_.getTrue()
                           : vectors_.createMask(builder_.CreateICmpSLT(laneIndexes, vectors_.createSplat(count)))});
    if (isEffectFunction_) {
      loadStateIndexes(builder_.CreatePtrAdd(function_.getArg(2), first));
    } else {
      stateIndexes_ = laneIndexes;
      for (Value** column : {&words_, &flags_, &sleepSets_}) *column = getWordAddress(*column, first);
    }
    for (const Instruction& instruction : lirFunction_.instructions) results_.push_back(emitInstruction(instruction));

    first->setIncomingBlock(1, builder_.GetInsertBlock());
    BasicBlock* end = createBlock();
    builder_.CreateCondBr(builder_.CreateICmpULT(next, count), loop, end);
    builder_.SetInsertPoint(end);
    builder_.CreateRetVoid();
  }

 private:
  struct Scope {
    /// The active lanes.
    Value* mask = nullptr;
    /// The block to branch to if no lane is active; null if the scope has no branch.
    BasicBlock* exitBlock = nullptr;
  };

  struct OpenLoop {
    /// The local variable that counts the iterations.
    Value* counter = nullptr;
    BasicBlock* headerBlock = nullptr;
    BasicBlock* exitBlock = nullptr;
  };

  /// The result of the last `EmitSuccessor` instruction.
  struct SuccessorRange {
    Value* mask = nullptr;
    Value* first = nullptr;
  };

  /// The space reserved in an output buffer.
  struct Reservation {
    Value* position = nullptr;
    Value* items = nullptr;
    Value* targets = nullptr;
  };

  BasicBlock* createBlock() { return BasicBlock::Create(function_.getContext(), "", &function_); }
  Value* getAddress(Value* base, std::size_t offset) { return builder_.CreatePtrAdd(base, builder_.getInt64(offset)); }
  Value* getWordAddress(Value* base, Value* index) { return builder_.CreateGEP(builder_.getInt64Ty(), base, index); }
  Value* loadInteger(Value* address) { return builder_.CreateLoad(builder_.getInt64Ty(), address); }
  Value* loadPointer(Value* address) { return builder_.CreateLoad(builder_.getPtrTy(), address); }
  Value* loadVector(Value* address) {
    return builder_.CreateAlignedLoad(vectors_.getIntegerType(), address, wordAlignment);
  }

  /// Loads the state indexes of an effect function. Inactive lanes get arbitrary indexes, which are valid to read.
  void loadStateIndexes(Value* bytes) {
    llvm::Type* byte = builder_.getInt8Ty();
    for (unsigned lane = 0; lane < vectors_.getLaneCount(); ++lane) {
      scalarIndexes_.push_back(
          builder_.CreateZExt(builder_.CreateLoad(byte, getAddress(bytes, lane)), builder_.getInt64Ty()));
    }
    stateIndexes_ = vectors_.loadBytes(bytes);
  }

  /// Uses scalar loads, which are as fast as gather instructions and on some processors much faster.
  Value* loadColumn(Value* column) {
    if (!isEffectFunction_) return loadVector(column);
    llvm::SmallVector<Value*> words;
    for (Value* position : scalarIndexes_) words.push_back(loadInteger(getWordAddress(column, position)));
    return vectors_.createVector(words);
  }

  /// Whether the active lanes of `mask` are contiguous from lane 0, as they are at the top level of an effect function.
  bool isPacked(const Value* mask) const { return isEffectFunction_ && mask == scopes_.front().mask; }
  Value* compressLanes(Value* values, Value* mask) {
    return isPacked(mask) ? values : vectors_.createCompress(values, mask);
  }

  /// Only scalar code may pass an operand that is not constant.
  Value* getScalar(Operand constant) {
    if (!constant.isConstant) return results_[constant.index];
    const auto found = std::ranges::lower_bound(parameters, constant.index);
    if (found == parameters.end() || *found != constant.index) {
      return builder_.getInt64(lirFunction_.constants.front()[constant.index]);
    }
    return loadInteger(getAddress(function_.getArg(1), (found - parameters.begin()) * sizeof(std::int64_t)));
  }

  Value* getValue(Operand operand) {
    return operand.isConstant ? vectors_.createSplat(getScalar(operand)) : results_[operand.index];
  }
  Value* getInteger(Operand operand) { return vectors_.castToInteger(getValue(operand)); }
  Value* getActiveMask(Operand condition) {
    return builder_.CreateAnd(scopes_.back().mask, vectors_.castToMask(getValue(condition)));
  }

  Value* emitInstruction(const Instruction& instruction) {
    const std::vector<Operand>& operands = instruction.operands;
    switch (instruction.opcode) {
      case LirOpcode::Operation: return emitOperation(instruction);
      case LirOpcode::Multiply32: {
        // The masks generate no code, and let LLVM select a 32-bit multiplication.
        Value* a = builder_.CreateAnd(getInteger(operands[0]), ir::getLowBitMask(32));
        return builder_.CreateMul(a, builder_.CreateAnd(getInteger(operands[1]), ir::getLowBitMask(32)));
      }
      case LirOpcode::LoadWord: return loadColumn(builder_.CreatePtrAdd(words_, getScalar(operands[0])));
      case LirOpcode::LoadFlags: return loadColumn(builder_.CreatePtrAdd(flags_, getScalar(operands[0])));
      case LirOpcode::BeginBlock:
      case LirOpcode::BeginColdBlock: emitBeginBlock(instruction); break;
      case LirOpcode::EndBlock: emitEndBlock(); break;
      case LirOpcode::BeginLoop: return emitBeginLoop(operands[0]);
      case LirOpcode::EndLoop: emitEndLoop(operands[0]); break;
      case LirOpcode::Allocate: return allocateLocal();
      case LirOpcode::LoadLocal: return loadInteger(getValue(operands[0]));
      case LirOpcode::StoreLocal: builder_.CreateStore(getInteger(operands[1]), getValue(operands[0])); break;
      case LirOpcode::LoadScratch: return loadInteger(getScratchAddress(operands[0]));
      case LirOpcode::StoreScratch:
        builder_.CreateStore(getInteger(operands[1]), getScratchAddress(operands[0]));
        break;
      case LirOpcode::PatchDelta: emitPatchDelta(operands); break;
      case LirOpcode::EmitSuccessor: emitSuccessor(operands); break;
      case LirOpcode::EmitFinding:
        appendTags(offsetof(KernelContext, findings), operands[1], getActiveMask(operands[0]));
        break;
      case LirOpcode::EmitDelta:
      case LirOpcode::EmitDeltaIfChanged: emitDelta(instruction); break;
      case LirOpcode::SetFlags: emitSetFlags(operands); break;
      case LirOpcode::EmitAnnotation: emitAnnotation(operands); break;
    }
    return nullptr;
  }

  /// Defines the table data once for all functions of the LLVM module that have the same data.
  Value* getTableData() {
    if (tableData_ != nullptr) return tableData_;
    const llvm::ArrayRef elements(*lirFunction_.tableData);
    const llvm::StringRef bytes(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(std::int32_t));
    const std::string name = "table." + std::to_string(llvm::xxh3_64bits(bytes));
    llvm::Module& module = *function_.getParent();
    tableData_ = module.getNamedGlobal(name);
    if (tableData_ != nullptr) return tableData_;
    llvm::Constant* initializer = llvm::ConstantDataArray::getString(module.getContext(), bytes, false);
    tableData_ = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, initializer->getType()));
    tableData_->setInitializer(initializer);
    tableData_->setConstant(true);
    tableData_->setLinkage(llvm::GlobalValue::PrivateLinkage);
    tableData_->setAlignment(wordAlignment);
    return tableData_;
  }

  /// Clamps each index, because inactive lanes hold arbitrary values.
  Value* emitLookup(Value* indexes) {
    Value* lastIndex = builder_.getInt64(lirFunction_.tableData->size() - 1);
    llvm::SmallVector<Value*> elements;
    for (std::uint64_t lane = 0; lane < vectors_.getLaneCount(); ++lane) {
      Value* index = vectors_.getLaneCount() == 1 ? indexes : builder_.CreateExtractElement(indexes, lane);
      Value* address = builder_.CreateGEP(builder_.getInt32Ty(), getTableData(),
                                          builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, index, lastIndex));
      elements.push_back(
          builder_.CreateSExt(builder_.CreateLoad(builder_.getInt32Ty(), address), builder_.getInt64Ty()));
    }
    return vectors_.createVector(elements);
  }

  Value* emitOperation(const Instruction& instruction) {
    if (instruction.op == ir::Op::Lookup) return emitLookup(getInteger(instruction.operands[0]));
    llvm::SmallVector<Value*, 3> values;
    for (const Operand operand : instruction.operands) values.push_back(getValue(operand));
    // A constant shift amount is below 64, so it needs no mask even if it is a parameter.
    const bool isShift = instruction.op == ir::Op::ShiftLeft || instruction.op == ir::Op::ShiftRight;
    if (isShift && instruction.operands[1].isConstant) {
      const auto opcode = instruction.op == ir::Op::ShiftLeft ? llvm::Instruction::Shl : llvm::Instruction::LShr;
      return builder_.CreateBinOp(opcode, vectors_.castToInteger(values[0]), values[1]);
    }
    return vectors_.createOperation(instruction.op, values);
  }

  /// Whether the block that begins at `instruction` costs more than a mispredicted branch.
  bool shouldBranch(const Instruction* instruction) const {
    constexpr int branchCost = 16;
    constexpr int effectCost = 4;
    int cost = 0;
    for (int depth = 1; depth > 0 && cost <= branchCost;) {
      const LirOpcode opcode = (++instruction)->opcode;
      depth += static_cast<int>(opcode == LirOpcode::BeginBlock || opcode == LirOpcode::BeginColdBlock) -
               static_cast<int>(opcode == LirOpcode::EndBlock);
      if (opcode == LirOpcode::BeginLoop) return true;
      cost += opcode >= LirOpcode::EmitSuccessor ? effectCost : 1;
    }
    return cost > branchCost;
  }

  void emitBeginBlock(const Instruction& instruction) {
    const bool isCold = instruction.opcode == LirOpcode::BeginColdBlock;
    Scope scope{getActiveMask(instruction.operands[0])};
    if (isCold || shouldBranch(&instruction)) {
      BasicBlock* bodyBlock = createBlock();
      scope.exitBlock = BasicBlock::Create(function_.getContext());
      llvm::MDNode* weights = isCold ? llvm::MDBuilder(function_.getContext()).createUnlikelyBranchWeights() : nullptr;
      builder_.CreateCondBr(vectors_.createAnyActive(scope.mask), bodyBlock, scope.exitBlock, weights);
      builder_.SetInsertPoint(bodyBlock);
      if (vectors_.getLaneCount() == 1) scope.mask = builder_.getTrue();
    }
    scopes_.push_back(scope);
  }

  void emitEndBlock() {
    if (BasicBlock* exitBlock = scopes_.back().exitBlock) {
      builder_.CreateBr(exitBlock);
      exitBlock->insertInto(&function_);
      builder_.SetInsertPoint(exitBlock);
    }
    scopes_.pop_back();
  }

  Value* allocateLocal() {
    const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(&function_.getEntryBlock(), function_.getEntryBlock().begin());
    return builder_.CreateAlloca(builder_.getInt64Ty());
  }

  Value* getScratchAddress(Operand index) {
    return getWordAddress(loadPointer(getAddress(context_, offsetof(KernelContext, scratch))), getInteger(index));
  }

  /// Every block that contains a loop has a branch, so the one lane is active.
  Value* emitBeginLoop(Operand count) {
    Value* iterationCount = getInteger(count);
    const OpenLoop& loop =
        loops_.emplace_back(allocateLocal(), createBlock(), BasicBlock::Create(function_.getContext()));
    builder_.CreateStore(builder_.getInt64(0), loop.counter);
    builder_.CreateBr(loop.headerBlock);
    builder_.SetInsertPoint(loop.headerBlock);
    Value* index = loadInteger(loop.counter);
    BasicBlock* bodyBlock = createBlock();
    builder_.CreateCondBr(builder_.CreateICmpSLT(index, iterationCount), bodyBlock, loop.exitBlock);
    builder_.SetInsertPoint(bodyBlock);
    return index;
  }

  void emitEndLoop(Operand condition) {
    const OpenLoop loop = loops_.back();
    loops_.pop_back();
    fetchAdd(loop.counter, builder_.getInt64(1));
    builder_.CreateCondBr(vectors_.castToMask(getValue(condition)), loop.headerBlock, loop.exitBlock);
    loop.exitBlock->insertInto(&function_);
    builder_.SetInsertPoint(loop.exitBlock);
  }

  /// Rewrites the delta of the last successor if it has one for the word, and otherwise appends one if the word
  /// changes.
  void emitPatchDelta(const std::vector<Operand>& operands) {
    Value* word = getInteger(operands[0]);
    Value* buffer = builder_.CreatePtrAdd(deltas_, builder_.CreateMul(word, builder_.getInt64(sizeof(OutputBuffer))));
    Value* items = loadPointer(getAddress(buffer, offsetof(OutputBuffer, items)));
    Value* targets = loadPointer(getAddress(buffer, offsetof(OutputBuffer, targets)));
    Value* sizeAddress = getAddress(buffer, offsetof(OutputBuffer, size));
    Value* size = loadInteger(sizeAddress);
    Value* isNonEmpty = builder_.CreateIsNotNull(size);
    Value* last = builder_.CreateSub(size, vectors_.castToInteger(isNonEmpty));
    Value* isLastTarget = builder_.CreateICmpEQ(loadInteger(getWordAddress(targets, last)), lastSuccessors_.first);
    Value* hasDelta = builder_.CreateAnd(lastSuccessors_.mask, builder_.CreateAnd(isNonEmpty, isLastTarget));
    Value* position = builder_.CreateSelect(hasDelta, last, size);
    Value* source = getWordAddress(words_, builder_.CreateMul(word, builder_.getInt64(columnStride)));
    Value* oldWord = loadInteger(builder_.CreateSelect(hasDelta, getWordAddress(items, last), source));
    Value* newWord = builder_.CreateOr(builder_.CreateAnd(oldWord, getInteger(operands[1])), getInteger(operands[2]));
    builder_.CreateStore(newWord, getWordAddress(items, position));
    builder_.CreateStore(lastSuccessors_.first, getWordAddress(targets, position));
    Value* isChanged = builder_.CreateAnd(lastSuccessors_.mask, builder_.CreateICmpNE(newWord, oldWord));
    builder_.CreateStore(builder_.CreateAdd(position, vectors_.castToInteger(builder_.CreateOr(hasDelta, isChanged))),
                         sizeAddress);
  }

  Value* extendBuffer(Value* buffer, Value* count) {
    return fetchAdd(getAddress(buffer, offsetof(OutputBuffer, size)), count);
  }

  /// Adds `count` to the integer at `address` and returns its old value.
  Value* fetchAdd(Value* address, Value* count) {
    Value* size = loadInteger(address);
    builder_.CreateStore(builder_.CreateAdd(size, count), address);
    return size;
  }

  /// Reserves one item for each active lane of `mask` in the buffer that `getBuffer` returns. If the mask is packed,
  /// space for all states is reserved once, before the loop.
  Reservation reserveItems(Value* mask, bool withTargets, llvm::function_ref<Value*()> getBuffer) {
    Reservation reservation;
    {
      const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
      if (isPacked(mask)) builder_.SetInsertPoint(function_.getEntryBlock().getTerminator());
      Value* buffer = getBuffer();
      reservation.position =
          extendBuffer(buffer, isPacked(mask) ? function_.getArg(3) : vectors_.createActiveCount(mask));
      const auto getEndAddress = [&](std::size_t memberOffset) {
        return getWordAddress(loadPointer(getAddress(buffer, memberOffset)), reservation.position);
      };
      reservation.items = getEndAddress(offsetof(OutputBuffer, items));
      if (withTargets) reservation.targets = getEndAddress(offsetof(OutputBuffer, targets));
    }
    if (!isPacked(mask)) return reservation;
    return {builder_.CreateAdd(reservation.position, firstState_), getWordAddress(reservation.items, firstState_),
            withTargets ? getWordAddress(reservation.targets, firstState_) : nullptr};
  }

  /// Stores all lanes, which is cheaper than a masked store.
  void storeVector(Value* address, Value* values) { builder_.CreateAlignedStore(values, address, wordAlignment); }

  Value* appendTags(std::size_t memberOffset, Operand tag, Value* mask) {
    const Reservation reservation = reserveItems(mask, false, [&] { return getAddress(context_, memberOffset); });
    storeVector(reservation.items, compressLanes(builder_.CreateOr(stateIndexes_, getInteger(tag)), mask));
    return reservation.position;
  }

  void emitSuccessor(const std::vector<Operand>& operands) {
    lastSuccessors_.mask = getActiveMask(operands[0]);
    if (!isEffectFunction_) {
      fetchAdd(getAddress(context_, offsetof(KernelContext, stepCount)),
               vectors_.createActiveCount(lastSuccessors_.mask));
      Value* isAwake = vectors_.createMask(
          builder_.CreateIsNull(builder_.CreateAnd(loadVector(sleepSets_), getInteger(operands[2]))));
      lastSuccessors_.mask = builder_.CreateAnd(lastSuccessors_.mask, isAwake);
    }
    lastSuccessors_.first = appendTags(offsetof(KernelContext, successors), operands[1], lastSuccessors_.mask);
  }

  void emitDelta(const Instruction& instruction) {
    Value* word = getInteger(instruction.operands[1]);
    Value* mask = lastSuccessors_.mask;
    const bool isUnconditional = instruction.opcode == LirOpcode::EmitDelta;
    Value* targets = isUnconditional || isEffectFunction_ ? vectors_.createStepVector(lastSuccessors_.first)
                                                          : vectors_.createLaneRanks(lastSuccessors_.first, mask);
    if (!isUnconditional) {
      mask = builder_.CreateAnd(mask,
                                vectors_.createMask(builder_.CreateICmpNE(word, getInteger(instruction.operands[2]))));
      targets = compressLanes(targets, mask);
    }
    const Reservation reservation =
        reserveItems(mask, true, [&] { return builder_.CreatePtrAdd(deltas_, getScalar(instruction.operands[0])); });
    storeVector(reservation.items, compressLanes(word, mask));
    storeVector(reservation.targets, targets);
  }

  void emitSetFlags(const std::vector<Operand>& operands) {
    Value* mask = getActiveMask(operands[0]);
    Value* address = builder_.CreatePtrAdd(flags_, getScalar(operands[1]));
    Value* oldFlags = loadVector(address);
    Value* newFlags = builder_.CreateOr(oldFlags, getInteger(operands[2]));
    builder_.CreateAlignedStore(vectors_.createOperation(ir::Op::Select, std::array{mask, newFlags, oldFlags}), address,
                                wordAlignment);
  }

  void emitAnnotation(const std::vector<Operand>& operands) {
    Value* buffer = getAddress(context_, offsetof(KernelContext, annotations));
    Value* mask = getActiveMask(operands[0]);
    if (!loops_.empty()) {
      Value* size = loadInteger(getAddress(buffer, offsetof(OutputBuffer, size)));
      mask = builder_.CreateAnd(mask, builder_.CreateICmpULT(size, builder_.getInt64(ir::maxLoopAnnotationWords)));
    }
    Value* activeCount = vectors_.createActiveCount(mask);
    Value* position = extendBuffer(buffer, builder_.CreateMul(activeCount, builder_.getInt64(operands.size() - 1)));
    Value* annotation = getWordAddress(loadPointer(getAddress(buffer, offsetof(OutputBuffer, items))), position);
    for (std::size_t word = 1; word < operands.size(); ++word) {
      builder_.CreateStore(getInteger(operands[word]), getAddress(annotation, (word - 1) * sizeof(std::uint64_t)));
    }
  }

  const LirFunction& lirFunction_;
  bool isEffectFunction_;
  llvm::Function& function_;
  FoldingBuilder builder_;
  VectorBuilder vectors_;
  Value* context_;
  Value* deltas_ = nullptr;
  llvm::GlobalVariable* tableData_ = nullptr;
  /// The addresses of the first columns. In a batch function they point at the current states.
  Value* words_ = nullptr;
  Value* flags_ = nullptr;
  Value* sleepSets_ = nullptr;
  /// The indexes of the current states in the batch. An effect function also has them as scalars.
  Value* stateIndexes_ = nullptr;
  std::vector<Value*> scalarIndexes_;
  /// The number of states processed by earlier iterations.
  Value* firstState_ = nullptr;
  std::vector<Value*> results_;
  std::vector<Scope> scopes_;
  std::vector<OpenLoop> loops_;
  SuccessorRange lastSuccessors_;
};

}  // namespace

std::vector<std::uint32_t> emitFunction(const LirFunction& lirFunction, FunctionKind kind, SimdLevel unit,
                                        llvm::Function& function) {
  FunctionEmitter emitter(lirFunction, kind, unit, function);
  emitter.emitLoop();
  return std::move(emitter.parameters);
}

}  // namespace protoreach::backend
