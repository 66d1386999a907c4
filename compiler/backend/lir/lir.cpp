#include "compiler/backend/lir/lir.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory_resource>
#include <ranges>
#include <unordered_map>

#include "compiler/backend/lir/schedule.h"
#include "compiler/ir/expression/loop.h"

namespace protoreach::backend {
namespace {

using ir::Op;

std::int64_t getColumnOffset(std::int64_t word) {
  return word * static_cast<std::int64_t>(columnStride * sizeof(std::uint64_t));
}

bool fitsUint32(ir::Value value) { return value.getMin() >= 0 && value.getMax() <= ir::getLowBitMask(32); }

/// A kernel reloads a state word at each use, because keeping it in a register would cause spills. An effect function
/// must gather the word, so it loads it once.
enum class LoadPolicy : bool { AtEachUse, Once };

/// Builds the instructions of one kernel. It does not fold layout constants such as a shift by 0, because isomorphic
/// kernels would then differ.
class LirBuilder {
 public:
  LirBuilder(const ir::KernelModule& module, const LinearKernel& kernel, LoadPolicy loadPolicy)
      : module_(module), loadPolicy_(loadPolicy) {
    const auto nodes = scheduleNodes(kernel);
    for (std::size_t index = 0; index < kernel.size(); ++index) {
      for (const ir::Node* node : nodes[index]) {
        if (!results_.contains(node)) addResult(*node);
      }
      buildOp(kernel[index]);
    }
  }

  std::vector<Instruction> instructions;
  std::vector<std::int64_t> constants;

 private:
  /// The values that the body of a loop refers to.
  struct OpenLoop {
    int level = 0;
    Operand index;
    std::vector<Operand> variables;
  };

  void buildOp(const LinearOp& op) {
    switch (op.kind) {
      case LinearOp::Kind::Effect:
        std::visit([&](const auto& action) { buildEffect(op.effect->condition, action); }, op.effect->action);
        break;
      case LinearOp::Kind::BeginBlock:
        addInstruction(op.block->isCold ? LirOpcode::BeginColdBlock : LirOpcode::BeginBlock,
                       {getOperand(op.block->guard)});
        scopeStarts_.push_back(computedNodes_.size());
        break;
      case LinearOp::Kind::EndBlock:
        addInstruction(LirOpcode::EndBlock, {});
        closeScope();
        break;
      case LinearOp::Kind::Loop: buildLoop(*op.block->loop.getNode(), op.body); break;
    }
  }

  void addResult(const ir::Node& node) {
    const Operand result = buildNode(node);
    results_.emplace(&node, result);
    computedNodes_.push_back(&node);
  }

  /// Forgets the results of the innermost block or loop, which do not dominate what follows it.
  void closeScope() {
    for (; computedNodes_.size() > scopeStarts_.back(); computedNodes_.pop_back())
      results_.erase(computedNodes_.back());
    scopeStarts_.pop_back();
  }

  Operand addInstruction(LirOpcode opcode, std::vector<Operand> operands, Op op = Op::Add) {
    instructions.push_back({opcode, op, std::move(operands)});
    return {.index = static_cast<std::uint32_t>(instructions.size() - 1)};
  }

  Operand addOperation(Op op, std::vector<Operand> operands) {
    return addInstruction(LirOpcode::Operation, std::move(operands), op);
  }

  Operand getOperand(ir::Value value) {
    if (!value.isConstant()) return computeNode(*stripAssume(value).getNode());
    constants.push_back(value.getConstant());
    return {.isConstant = true, .index = static_cast<std::uint32_t>(constants.size() - 1)};
  }

  /// The schedule omits what only loops and stores need, so this computes it at its first use.
  Operand computeNode(const ir::Node& root) {
    if (const auto found = results_.find(&root); found != results_.end()) return found->second;
    const auto isPending = [this](ir::Value value) {
      return !value.isConstant() && !results_.contains(stripAssume(value).getNode());
    };
    for (std::vector stack{&root}; !stack.empty();) {
      const std::span<const ir::Value> inputs = getInputs(*stack.back());
      if (const auto input = std::ranges::find_if(inputs, isPending); input != inputs.end()) {
        stack.push_back(stripAssume(*input).getNode());
      } else {
        addResult(*stack.back());
        stack.pop_back();
      }
    }
    return results_.at(&root);
  }

  /// A value may lie outside its interval where it is unused, and must then cause no invalid access or endless loop.
  Operand getClamped(ir::Value value) {
    if (value.isConstant()) return getOperand(value);
    const Operand limited = addOperation(Op::Min, {getOperand(value), getOperand(value.getMax())});
    return addOperation(Op::Max, {limited, getOperand(value.getMin())});
  }

  void hoistInvariants(const ir::Node& loopOrStore, const LinearKernel& body = {}) {
    const auto level = static_cast<int>(loopOrStore.operands[0].getConstant());
    for (const ir::Value value : findLoopInvariants({std::from_range, loopOrStore.operands}, body, level))
      getOperand(value);
  }

  void beginLoop(int level, Operand count) {
    openLoops_.push_back({level, addInstruction(LirOpcode::BeginLoop, {count})});
    scopeStarts_.push_back(computedNodes_.size());
  }

  void endLoop(Operand continueCondition) {
    addInstruction(LirOpcode::EndLoop, {continueCondition});
    openLoops_.pop_back();
    closeScope();
  }

  const OpenLoop& findOpenLoop(ir::Value level) const {
    return *std::ranges::find(openLoops_ | std::views::reverse, level.getConstant(), &OpenLoop::level);
  }

  /// Calls `write` with the address of `storeNode` in each iteration where `condition` holds.
  void buildStore(ir::Value storeNode, ir::Value condition, const std::function<void(Operand, ir::Value)>& write) {
    const ir::Store store = ir::getStore(storeNode);
    hoistInvariants(*storeNode.getNode());
    beginLoop(store.level, addOperation(Op::Select, {getOperand(condition), getClamped(store.count), getOperand(0)}));
    write(getClamped(store.address), store.value);
    endLoop(getOperand(true));
  }

  enum class ScratchCopy : std::uint8_t { Current, Next };

  Operand getScratchIndex(Operand address, ScratchCopy copy) {
    return addOperation(Op::Add, {addOperation(Op::Add, {address, address}), getOperand(static_cast<int>(copy))});
  }

  void buildScratchStores(std::span<const ir::Value> stores, ScratchCopy copy) {
    for (const ir::Value store : stores) {
      buildStore(store, true, [&](Operand address, ir::Value value) {
        addInstruction(LirOpcode::StoreScratch, {getScratchIndex(address, copy), getOperand(value)});
      });
    }
  }

  /// Executes `body` in each iteration. Returns the local variables that hold the results.
  std::vector<Operand> buildLoop(const ir::Node& node, const LinearKernel& body = {}) {
    const ir::Loop loop = ir::getLoop(ir::Value::fromNode(&node));
    hoistInvariants(node, body);
    buildScratchStores(loop.initialStores, ScratchCopy::Current);
    std::vector<Operand> locals;
    for (const ir::Value value : loop.initialValues) {
      locals.push_back(addInstruction(LirOpcode::Allocate, {}));
      addInstruction(LirOpcode::StoreLocal, {locals.back(), getOperand(value)});
    }
    beginLoop(loop.level, getClamped(loop.count));
    for (const Operand local : locals)
      openLoops_.back().variables.push_back(addInstruction(LirOpcode::LoadLocal, {local}));
    for (const LinearOp& op : body) buildOp(op);
    for (std::size_t index = 0; index < locals.size(); ++index)
      addInstruction(LirOpcode::StoreLocal, {locals[index], getOperand(loop.nextValues[index])});
    const Operand continueCondition = getOperand(loop.continueCondition);
    // This also computes each count and each invariant part of an address while the current words are intact.
    buildScratchStores(loop.stores, ScratchCopy::Next);
    for (const ir::Value store : loop.stores) {
      buildStore(store, true, [&](Operand address, ir::Value /*value*/) {
        const Operand next = addInstruction(LirOpcode::LoadScratch, {getScratchIndex(address, ScratchCopy::Next)});
        addInstruction(LirOpcode::StoreScratch, {getScratchIndex(address, ScratchCopy::Current), next});
      });
    }
    endLoop(continueCondition);
    return locals;
  }

  /// A `BitField` that is known only at run time. The mask is not shifted.
  struct ComputedField {
    Operand word;
    Operand shift;
    Operand mask;
  };

  ComputedField loadField(Operand variableId) {
    const Operand element =
        addOperation(Op::Lookup, {addOperation(Op::Add, {variableId, getOperand(module_.fieldTable.offset)})});
    // A shift takes only the low six bits of its amount.
    static_assert(ir::fieldTableBits == 6);
    const Operand fieldSize = addOperation(Op::ShiftLeft, {getOperand(1), element});
    return {addOperation(Op::ShiftRight, {element, getOperand(2 * ir::fieldTableBits)}),
            addOperation(Op::ShiftRight, {element, getOperand(ir::fieldTableBits)}),
            addOperation(Op::Subtract, {fieldSize, getOperand(1)})};
  }

  /// Builds a node for which `ir::isOpaque` holds because of its operation.
  Operand buildOpaqueNode(const ir::Node& node) {
    const auto [a, b, c] = node.operands;
    switch (node.op) {
      case Op::ReadVariable: {
        const auto [word, shift, mask] = loadField(getClamped(a));
        const Operand column = addOperation(Op::Multiply, {word, getOperand(getColumnOffset(1))});
        const Operand bits = addOperation(Op::ShiftRight, {addInstruction(LirOpcode::LoadWord, {column}), shift});
        return addOperation(Op::BitAnd, {bits, mask});
      }
      case Op::LoadScratch:
        return addInstruction(LirOpcode::LoadScratch, {getScratchIndex(getClamped(a), ScratchCopy::Current)});
      case Op::LoopIndex: return findOpenLoop(a).index;
      case Op::LoopVariable: return findOpenLoop(a).variables[b.getConstant()];
      case Op::LoopResult: return addInstruction(LirOpcode::LoadLocal, {loopLocals_.at(a.getNode())[b.getConstant()]});
      default: loopLocals_[&node] = buildLoop(node); return {};
    }
  }

  Operand loadWord(std::int64_t index) {
    if (loadPolicy_ == LoadPolicy::Once && loadedWords_.contains(index)) return loadedWords_[index];
    const Operand word = addInstruction(LirOpcode::LoadWord, {getOperand(getColumnOffset(index))});
    if (loadPolicy_ == LoadPolicy::Once && openLoops_.empty()) loadedWords_[index] = word;
    return word;
  }

  Operand buildNode(const ir::Node& node) {
    const auto [a, b, c] = node.operands;
    if (node.op == Op::Variable) {
      const BitField field = module_.layout.fields[a.getConstant()];
      const Operand shifted = addOperation(Op::ShiftRight, {loadWord(field.word), getOperand(field.shift)});
      return addOperation(Op::BitAnd, {shifted, getOperand(ir::getLowBitMask(field.width))});
    }
    if (node.op == Op::Flags)
      return addInstruction(LirOpcode::LoadFlags, {getOperand(getColumnOffset(a.getConstant()))});
    if (node.op >= Op::ReadVariable && node.op <= Op::Loop) return buildOpaqueNode(node);
    if (node.op == Op::Multiply && fitsUint32(a) && fitsUint32(b))
      return addInstruction(LirOpcode::Multiply32, {getOperand(a), getOperand(b)});
    std::vector<Operand> operands(ir::getArity(node.op));
    for (std::size_t index = 0; index < operands.size(); ++index) operands[index] = getOperand(node.operands[index]);
    return addOperation(node.op, std::move(operands));
  }

  using ShiftedFields = std::vector<std::pair<ir::Value, unsigned>>;

  /// ORs each of `fields`, at its shift, into `base`.
  Operand packFields(const ShiftedFields& fields, std::optional<Operand> base = {}) {
    const auto mergeBits = [&](Operand bits) { base = base ? addOperation(Op::BitOr, {*base, bits}) : bits; };
    std::optional<std::int64_t> constantBits;
    for (const auto& [value, shift] : fields) {
      if (value.isConstant()) {
        constantBits = constantBits.value_or(0) | (value << shift).getConstant();
      } else {
        mergeBits(addOperation(Op::ShiftLeft, {getOperand(value), getOperand(shift)}));
      }
    }
    if (constantBits) mergeBits(getOperand(*constantBits));
    return *base;
  }

  Operand buildTag(ir::Value label, ir::Value payloadId) {
    return packFields({{label, OutputTag::labelShift}, {payloadId, OutputTag::payloadShift}});
  }

  void buildEffect(ir::Value condition, const ir::EmitSuccessor& successor) {
    struct WordUpdate {
      Id word = 0;
      ShiftedFields fields;
      std::int64_t preservedBits = -1;
      /// Whether all updates of the word are conditional, so that it often keeps its value.
      bool isConditional = true;
    };
    const bool isSingleWord = module_.modelInfo.wordCount == 1;
    // Ordered by update and not by word index, so that more kernels are isomorphic.
    std::vector<WordUpdate> wordUpdates;
    if (isSingleWord) wordUpdates.push_back({.isConditional = false});
    for (const ir::Update& update : successor.updates) {
      const BitField field = module_.layout.fields[update.variable];
      const auto found = std::ranges::find(wordUpdates, field.word, &WordUpdate::word);
      WordUpdate& wordUpdate = found != wordUpdates.end() ? *found : wordUpdates.emplace_back(field.word);
      wordUpdate.fields.emplace_back(update.value, field.shift);
      wordUpdate.preservedBits &= ~(ir::getLowBitMask(field.width) << field.shift);
      wordUpdate.isConditional = wordUpdate.isConditional && update.value.is(Op::Select);
    }
    addInstruction(LirOpcode::EmitSuccessor, {getOperand(condition), buildTag(successor.label, successor.group),
                                              getOperand(ir::Value(1) << successor.group)});
    for (const WordUpdate& wordUpdate : wordUpdates) {
      const Operand oldWord = loadWord(wordUpdate.word);
      const Operand newWord =
          packFields(wordUpdate.fields, addOperation(Op::BitAnd, {oldWord, getOperand(wordUpdate.preservedBits)}));
      const Operand buffer = getOperand(static_cast<std::int64_t>(wordUpdate.word * sizeof(OutputBuffer)));
      wordUpdate.isConditional ? addInstruction(LirOpcode::EmitDeltaIfChanged, {buffer, newWord, oldWord})
                               : addInstruction(LirOpcode::EmitDelta, {buffer, newWord});
    }
    for (const ir::IndexedUpdate& update : successor.indexedUpdates) {
      buildStore(update.store, condition, [&](Operand variableId, ir::Value value) {
        const auto [word, shift, mask] = loadField(variableId);
        const Operand preservedBits =
            addOperation(Op::BitXor, {addOperation(Op::ShiftLeft, {mask, shift}), getOperand(-1)});
        addInstruction(LirOpcode::PatchDelta,
                       {word, preservedBits, addOperation(Op::ShiftLeft, {getOperand(value), shift})});
      });
    }
  }

  void buildEffect(ir::Value condition, const ir::EmitFinding& finding) {
    addInstruction(LirOpcode::EmitFinding, {getOperand(condition), buildTag(finding.label, finding.finding)});
  }

  void buildEffect(ir::Value condition, const ir::SetFlags& flags) {
    addInstruction(LirOpcode::SetFlags,
                   {getOperand(condition), getOperand(getColumnOffset(flags.word)), getOperand(flags.bits)});
  }

  void buildEffect(ir::Value condition, const ir::EmitAnnotation& annotation) {
    std::vector<Operand> operands{getOperand(condition), buildTag(annotation.label, annotation.topic)};
    for (const ir::Value& value : annotation.values) operands.push_back(getOperand(value));
    addInstruction(LirOpcode::EmitAnnotation, std::move(operands));
  }

  const ir::KernelModule& module_;
  LoadPolicy loadPolicy_;
  std::map<std::int64_t, Operand> loadedWords_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const ir::Node*, Operand> results_{&arena_};
  /// The keys of `results_` in order of computation, and the number of them at the start of each open block or loop.
  std::vector<const ir::Node*> computedNodes_;
  std::vector<std::size_t> scopeStarts_;
  std::vector<OpenLoop> openLoops_;
  std::unordered_map<const ir::Node*, std::vector<Operand>> loopLocals_;
};

/// Returns nothing as soon as the code exceeds `maxCodeSize`.
std::optional<LirModule> buildModule(const ir::KernelModule& module, std::span<const LinearKernel> kernels,
                                     LoadPolicy loadPolicy,
                                     std::size_t maxCodeSize = std::numeric_limits<std::size_t>::max()) {
  std::size_t codeSize = 0;
  LirModule lir;
  std::shared_ptr<const std::vector<std::int32_t>> tableData;
  std::map<std::vector<Instruction>, std::size_t> functionIndexes;
  for (const LinearKernel& kernel : kernels) {
    LirBuilder builder(module, kernel, loadPolicy);
    const auto [found, isNew] = functionIndexes.try_emplace(std::move(builder.instructions), lir.functions.size());
    if (isNew) lir.functions.push_back({.instructions = found->first});
    if (isNew) codeSize += found->first.size();
    if (codeSize > maxCodeSize) return std::nullopt;
    if (isNew && std::ranges::contains(found->first, Op::Lookup, &Instruction::op)) {
      if (!tableData)
        tableData = std::make_shared<std::vector<std::int32_t>>(std::from_range, module.pool->getTableData());
      lir.functions.back().tableData = tableData;
    }
    auto& constants = lir.functions[found->second].constants;
    lir.calls.push_back({found->second, constants.size()});
    constants.push_back(std::move(builder.constants));
  }
  return lir;
}

}  // namespace

bool LirFunction::isScalar() const {
  return std::ranges::any_of(instructions, [](const Instruction& instruction) {
    const bool loadsComputedColumn = instruction.opcode == LirOpcode::LoadWord && !instruction.operands[0].isConstant;
    return loadsComputedColumn || instruction.opcode == LirOpcode::BeginLoop;
  });
}

std::size_t LirModule::getCodeSize() const {
  std::size_t size = 0;
  for (const LirFunction& lirFunction : functions) size += lirFunction.instructions.size();
  return size;
}

std::size_t LirModule::getUnrolledSize() const {
  constexpr std::size_t assumedIterationCount = 64;
  std::vector<std::size_t> sizes;
  sizes.reserve(functions.size());
  for (const LirFunction& lirFunction : functions) {
    const bool hasLoop = std::ranges::contains(lirFunction.instructions, LirOpcode::BeginLoop, &Instruction::opcode);
    sizes.push_back(lirFunction.instructions.size() * (hasLoop ? assumedIterationCount : 1));
  }
  std::size_t size = 0;
  for (const Call& call : calls) size += sizes[call.functionIndex];
  return size;
}

LirModule buildLir(const ir::KernelModule& module, KernelKind entry) {
  constexpr std::size_t maxSmallCodeSize = 30'000;
  const auto build = [&](Splitting splitting, std::size_t maxCodeSize) {
    return buildModule(module, linearizeKernels(module, entry, splitting), LoadPolicy::AtEachUse, maxCodeSize);
  };
  // The instances of a large family may differ in a few transitions each, such as those to their neighbours.
  if (auto lir = build(Splitting::IfLarge, maxSmallCodeSize)) return *std::move(lir);
  if (auto lir = build(Splitting::AtEachBlock, maxSmallCodeSize / 2)) return *std::move(lir);
  return *build(Splitting::IfLarge, std::numeric_limits<std::size_t>::max());
}

LirModule buildEffectFunctions(const ir::KernelModule& module, std::span<const ir::Effect* const> effects) {
  std::deque<ir::Effect> unconditionalEffects;
  std::vector<LinearKernel> kernels;
  for (const ir::Effect* effect : effects) {
    kernels.push_back(
        {{.kind = LinearOp::Kind::Effect, .effect = &unconditionalEffects.emplace_back(true, effect->action)}});
  }
  return *buildModule(module, kernels, LoadPolicy::Once);
}

}  // namespace protoreach::backend
