#include "compiler/ir/printer.h"

#include <fmt/ranges.h>

#include <bit>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>

#include "compiler/ir/expression/loop.h"
#include "compiler/ir/expression/traversal.h"

namespace protoreach::ir {
namespace {

struct OpSyntax {
  /// A format string whose arguments are the operands.
  std::string_view format;
  /// Whether it needs parentheses as an operand of another operator.
  bool isInfix = false;
};

OpSyntax getSyntax(Op op) {
  switch (op) {
    case Op::Variable: return {"variable({0})"};
    case Op::Flags: return {"flag_word({0})"};
    case Op::Assume: return {"assume({0}, {3}..{4})"};
    case Op::Add: return {"{0} + {1}", true};
    case Op::Subtract: return {"{0} - {1}", true};
    case Op::Multiply: return {"{0} * {1}", true};
    case Op::Divide: return {"{0} / {1}", true};
    case Op::BitAnd: return {"{0} & {1}", true};
    case Op::BitOr: return {"{0} | {1}", true};
    case Op::BitXor: return {"{0} ^ {1}", true};
    case Op::ShiftLeft: return {"{0} << {1}", true};
    case Op::ShiftRight: return {"{0} >> {1}", true};
    case Op::Min: return {"min({0}, {1})"};
    case Op::Max: return {"max({0}, {1})"};
    case Op::CountBits: return {"popcount({0})"};
    case Op::Lookup: return {"table[{0}]"};
    case Op::Select: return {"{0} ? {1} : {2}", true};
    case Op::ReadVariable: return {"variable({0})"};
    case Op::LoadScratch: return {"scratch({0}, {1})"};
    case Op::LoopIndex: return {"i{0}"};
    case Op::LoopVariable: return {"v{0}.{1}"};
    case Op::LoopResult: return {"{0}.{1}"};
    case Op::List:
    case Op::Loop:
    case Op::Store: return {"..."};
    case Op::Equal: return {"{0} == {1}", true};
    case Op::Less: return {"{0} < {1}", true};
    case Op::Not: return {"!{0}"};
    case Op::And: return {"{0} && {1}", true};
    case Op::Or: return {"{0} || {1}", true};
    case Op::AddOverflows: return {"add_overflows({0}, {1})"};
    case Op::SubtractOverflows: return {"subtract_overflows({0}, {1})"};
    case Op::MultiplyOverflows: return {"multiply_overflows({0}, {1})"};
  }
  std::unreachable();
}

std::string_view getName(AccessKind kind) {
  switch (kind) {
    case AccessKind::Inspect: return "inspect queue";
    case AccessKind::Await: return "await queue";
    case AccessKind::Dequeue: return "dequeue queue";
    case AccessKind::Enqueue: return "enqueue queue";
    case AccessKind::BlockOnFull: return "block_on_full queue";
    case AccessKind::DropOnFull: return "drop_on_full queue";
    case AccessKind::Flush: return "flush queue";
    case AccessKind::CallService: return "call service";
    case AccessKind::Rendezvous: return "rendezvous instance";
  }
  std::unreachable();
}

std::string formatStep(const Label& label) {
  switch (label.kind) {
    case StepKind::Transition: return fmt::format("clause {}", label.transition);
    case StepKind::Ignore: return "ignore";
    case StepKind::Loss: return "loss";
    case StepKind::Corruption: return "corruption";
    case StepKind::Tick: return "tick";
  }
  std::unreachable();
}

std::string_view getName(const Finding& finding) {
  switch (finding.kind) {
    case FindingKind::Violation: return getName(finding.check);
    case FindingKind::Bound: return "bound";
    case FindingKind::CapacityExceeded: return "capacity-exceeded";
    case FindingKind::Cut: return "cut";
    case FindingKind::Overflow: return "overflow";
    case FindingKind::Dropped: return "dropped";
  }
  std::unreachable();
}

class ModulePrinter {
 public:
  explicit ModulePrinter(const Module& module)
      : module_(module), metadata_(module.metadata), expressions_(module.pool->getNodes().size()) {}

  std::string print() && {
    printLine("module {}", metadata_.protocol);
    output_ += '\n';
    for (const StateVariable& variable : module_.variables) {
      const bool isChosen =
          std::ranges::contains(module_.initialValuations.variables, &variable - module_.variables.data());
      printLine("var {}: 0..{} = {}", variable.name, variable.maxValue,
                isChosen ? "choice" : fmt::to_string(variable.initialValue));
    }
    for (Id id = 0; const Queue& queue : module_.queues) {
      printLine("queue {}: {}, {} slots, receiver {}, variables {}", id++, queue.isFifo ? "fifo" : "unordered",
                queue.allocatedCapacity, metadata_.instances[queue.receiver].name, formatVariables(queue.variables));
    }
    while (nextRegion_ < module_.regions.size()) {
      output_ += '\n';
      printRegion();
    }
    output_ += '\n';
    printFlagPredicates("liveness set", module_.livenessPredicates);
    for (const auto& [condition, check] : module_.visiblePredicates) {
      printLine("visible {}: {}", getName(check), formatValue(condition));
    }
    return std::move(output_);
  }

 private:
  struct Expression {
    std::string text;
    bool isInfix = false;
  };

  template <class... Arguments>
  void printLine(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    output_.append(2 * depth_, ' ');
    output_ += fmt::format(format, std::forward<Arguments>(arguments)...);
    output_ += '\n';
  }

  [[nodiscard]] std::string formatVariables(std::span<const Id> variables) const {
    const auto getVariableName = [this](Id id) -> std::string_view { return module_.variables[id].name; };
    return fmt::format("{{{}}}", fmt::join(variables | std::views::transform(getVariableName), ", "));
  }

  /// The node of `value` must have been formatted.
  [[nodiscard]] std::string formatOperand(Value value, bool needsParentheses) const {
    if (value.isConstant()) return fmt::to_string(value.getConstant());
    const Expression& expression = expressions_[value.getNode()->id];
    return expression.isInfix && needsParentheses ? "(" + expression.text + ")" : expression.text;
  }

  /// The flag that `node` extracts from a flag word, if it does that.
  [[nodiscard]] static std::optional<Id> matchFlagTest(const Node& node) {
    const auto& [word, mask, unused] = node.operands;
    if (node.op != Op::BitAnd || !word.is(Op::Flags) || !mask.isConstant()) return std::nullopt;
    const auto bits = static_cast<std::uint64_t>(mask.getConstant());
    if (!std::has_single_bit(bits)) return std::nullopt;
    return 64 * word.getOperand(0).getConstant() + std::countr_zero(bits);
  }

  [[nodiscard]] Expression formatNode(const Node& node) const {
    if (node.op == Op::Variable) return {module_.variables[getVariableId(Value::fromNode(&node))].name};
    if (const auto flag = matchFlagTest(node)) return {fmt::format("flag({})", module_.flagNames[*flag])};
    const auto [format, isInfix] = getSyntax(node.op);
    const auto getText = [&](int index) { return formatOperand(node.operands[index], isInfix || node.op == Op::Not); };
    return {
        fmt::format(fmt::runtime(format), getText(0), getText(1), getText(2), node.interval.low, node.interval.high),
        isInfix};
  }

  /// The operands of `store` must have been formatted.
  void printStore(std::string_view keyword, Value store) {
    const auto [level, count, address, value] = getStore(store);
    printLine("{}({}) := {} for i{} < {}", keyword, formatOperand(address, false), formatOperand(value, false), level,
              formatOperand(count, true));
  }

  /// Prints the loop as the definition of a temporary, and returns that. Its operands must have been formatted.
  Expression printLoop(const Loop& loop) {
    printLine("%{} = loop i{} < {} {{", temporaryCount_, loop.level, formatOperand(loop.count, true));
    ++depth_;
    for (const Value store : loop.initialStores) printStore("initially scratch", store);
    for (std::size_t index = 0; index < loop.nextValues.size(); ++index) {
      printLine("v{}.{} := {}, initially {}", loop.level, index, formatOperand(loop.nextValues[index], false),
                formatOperand(loop.initialValues[index], false));
    }
    for (const Value store : loop.stores) printStore("scratch", store);
    if (!loop.continueCondition.isTrue()) printLine("continue if {}", formatOperand(loop.continueCondition, false));
    closeBrace();
    return {fmt::format("%{}", temporaryCount_++)};
  }

  /// Long subexpressions are printed first, once each, as definitions of temporaries.
  std::string formatValue(Value value) {
    constexpr std::size_t maxInlineLength = 60;
    const auto isFormatted = [this](const Node& node) { return !expressions_[node.id].text.empty(); };
    visitPostorder(value, isFormatted, [this](const Node& node) {
      Expression expression = node.op == Op::Loop ? printLoop(getLoop(Value::fromNode(&node))) : formatNode(node);
      if (expression.text.size() > maxInlineLength && node.op != Op::Variable) {
        printLine("%{} = {}", temporaryCount_, expression.text);
        expression = {fmt::format("%{}", temporaryCount_++)};
      }
      expressions_[node.id] = std::move(expression);
    });
    return formatOperand(value, false);
  }

  std::string formatCondition(Value condition) { return condition.isTrue() ? "" : " if " + formatValue(condition); }

  void printFindingPredicates(std::string_view keyword, std::span<const FindingPredicate> predicates) {
    for (const auto& [condition, finding] : predicates) {
      const std::string index = formatValue(finding);
      printLine("{} {} #[{}]{}", keyword, getName(metadata_.findings[finding.getMin()]), index,
                formatCondition(condition));
    }
  }

  void printFlagPredicates(std::string_view keyword, std::span<const FlagPredicate> predicates) {
    for (const FlagPredicate& predicate : predicates) {
      std::vector<std::string> flags;
      flags.reserve(predicate.flags.size());
      for (const auto& [flag, value] : predicate.flags) {
        flags.push_back(module_.flagNames[flag] + (value.isTrue() ? "" : " = " + formatValue(value)));
      }
      printLine("{} {{{}}}{}", keyword, fmt::join(flags, ", "), formatCondition(predicate.condition));
    }
  }

  /// Prints the members that `Region` and `Transition` have in common, except for the guard.
  void printCommonMembers(const auto& element) {
    printFlagPredicates("set", element.flagPredicates);
    for (const ResourceAccess& access : element.accesses) {
      printLine("access {}{} {} by {}{}", access.isInLoop ? "repeatedly " : "", getName(access.kind), access.resource,
                metadata_.instances[access.instance].name, formatCondition(access.condition));
    }
    for (const Annotation& annotation : element.annotations) {
      std::vector<std::string> values;
      values.reserve(annotation.values.size());
      for (const Value value : annotation.values) values.push_back(formatValue(value));
      std::string suffix = formatCondition(annotation.condition);
      for (const Value loop : annotation.loops) suffix += " in " + formatValue(loop);
      printLine("annotate #[{}] ({}){}", annotation.topic, fmt::join(values, ", "), suffix);
    }
  }

  [[nodiscard]] std::string formatLabel(const Label& label) const {
    if (label.kind == StepKind::Tick) return formatStep(label);
    std::string text = fmt::format("{}, {}", metadata_.instances[label.instance].name, formatStep(label));
    if (!label.choices.empty()) text += fmt::format(" for {}", label.choices);
    if (const auto& receiver = label.receiver) {
      text += fmt::format(", with {}, {}", metadata_.instances[receiver->instance].name,
                          receiver->transition ? fmt::format("clause {}", *receiver->transition) : "ignore");
      if (!receiver->choices.empty()) text += fmt::format(" for {}", receiver->choices);
    }
    if (label.queue) text += fmt::format(", queue {} slot {}", *label.queue, label.position);
    if (label.duplicate) text += ", duplicate";
    if (label.optional) text += ", optional";
    return text;
  }

  void printTransition(const Transition& transition) {
    printLine("transition #[{}] ({}){}{} {{", formatValue(transition.label),
              formatLabel(metadata_.labels[transition.label.getMin()]), transition.isKeyCandidate ? " key" : "",
              transition.isReceiveOnly ? " receive_only" : "");
    ++depth_;
    if (!transition.parameterLoop.isFalse())
      printLine("for each iteration of {}", formatValue(transition.parameterLoop));
    if (!transition.guard.isTrue()) printLine("guard {}", formatValue(transition.guard));
    if (!transition.successCondition.isTrue()) printLine("succeeds if {}", formatValue(transition.successCondition));
    for (const auto& [variable, value] : transition.updates) {
      printLine("{} := {}", module_.variables[variable].name, formatValue(value));
    }
    for (const IndexedUpdate& update : transition.indexedUpdates) {
      formatValue(update.store);
      printStore("variable", update.store);
    }
    printFindingPredicates("report", transition.drops);
    if (!transition.abortCondition.isFalse()) {
      printLine("aborts{} {{", formatCondition(transition.abortCondition));
      ++depth_;
      printFindingPredicates("report", transition.aborts);
      printFlagPredicates("set", transition.abortFlagPredicates);
      if (!transition.cutCondition.isFalse()) printLine("cut{}", formatCondition(transition.cutCondition));
      closeBrace();
    }
    const AccessSets& sets = transition.accessSets;
    printLine("reads {}{}", formatVariables(sets.reads), sets.readsFlags ? " and flags" : "");
    printLine("writes {}", formatVariables(sets.writes));
    printCommonMembers(transition);
    closeBrace();
  }

  /// Prints the region `nextRegion_` with its transitions and descendants.
  void printRegion() {
    const Id id = nextRegion_++;
    const Region& region = module_.regions[id];
    printLine("{}region{} {{", region.isCold ? "cold " : "", formatCondition(region.guard));
    ++depth_;
    printFindingPredicates("report", region.findingPredicates);
    printCommonMembers(region);
    while (nextTransition_ < module_.transitions.size() && module_.transitions[nextTransition_].region == id) {
      printTransition(module_.transitions[nextTransition_++]);
    }
    while (nextRegion_ < module_.regions.size() && module_.regions[nextRegion_].parent == id) printRegion();
    closeBrace();
  }

  void closeBrace() {
    --depth_;
    printLine("}}");
  }

  const Module& module_;
  const ModelInfo& metadata_;
  /// Indexed by node id; the text is empty until the node is formatted.
  std::vector<Expression> expressions_;
  std::string output_;
  std::size_t depth_ = 0;
  std::size_t temporaryCount_ = 0;
  Id nextRegion_ = 0;
  std::size_t nextTransition_ = 0;
};

}  // namespace

std::string printModule(const Module& module) { return ModulePrinter(module).print(); }

}  // namespace protoreach::ir
