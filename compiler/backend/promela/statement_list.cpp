#include "compiler/backend/promela/statement_list.h"

#include <fmt/ranges.h>

#include <limits>
#include <span>
#include <stdexcept>

#include "compiler/ir/expression/traversal.h"

namespace protoreach::backend {
namespace {

using ir::Op;

std::string_view getFormat(Op op) {
  switch (op) {
    case Op::Assume: return "{0}";
    case Op::Add: return "({0} + {1})";
    case Op::Subtract: return "({0} - {1})";
    case Op::Multiply: return "({0} * {1})";
    case Op::Divide: return "DIVIDE({0}, {1})";
    case Op::BitAnd: return "({0} & {1})";
    case Op::BitOr: return "({0} | {1})";
    case Op::BitXor: return "({0} ^ {1})";
    case Op::ShiftLeft: return "({0} << {1})";
    case Op::ShiftRight: return "({0} >> {1})";
    case Op::Min: return "({0} < {1} -> {0} : {1})";
    case Op::Max: return "({0} < {1} -> {1} : {0})";
    case Op::Lookup: return "LOOKUP({0})";
    case Op::Select: return "({0} -> {1} : {2})";
    case Op::Equal: return "({0} == {1})";
    case Op::Less: return "({0} < {1})";
    case Op::Not: return "(!{0})";
    case Op::And: return "({0} && {1})";
    case Op::Or: return "({0} || {1})";
    default: throw std::logic_error("an operation was not legalised for Promela");
  }
}

}  // namespace

const char* const StatementList::macros =
    R"(/* Floor division. It is also evaluated where its result is unused, so it must never trap. */
#define DIVIDE(a, b) (b == 0 -> 0 : (b == -1 -> 0 - a : a / b - (a % b != 0 && (a < 0) != (b < 0))))
)";

std::string getVariableName(ir::Value leaf, const std::vector<std::string>& variableNames) {
  const auto id = static_cast<std::size_t>(leaf.getOperand(0).getConstant());
  const std::string baseName = leaf.is(Op::Variable) ? variableNames[id] : fmt::format("facts{}", id);
  return leaf.getOperand(1).isFalse() ? baseName : fmt::format("{}_part{}", baseName, leaf.getOperand(1).getConstant());
}

std::string StatementList::emitExpression(ir::Value value) {
  constexpr std::size_t maxInlineLength = 80;
  ir::visitPostorder(
      value, [this](const ir::Node& node) { return expressions_.contains(&node); },
      [this](const ir::Node& node) {
        // The macro repeats its argument many times.
        if (node.op == Op::Lookup) expressions_[node.operands[0].getNode()] = emitSnapshot(node.operands[0]);
        const std::string text = formatOperation(node);
        const bool isMacro = node.op == Op::Divide || node.op == Op::Lookup;
        expressions_.emplace(&node, text.size() > maxInlineLength || isMacro ? storeTemporary(text) : text);
      });
  return getExpression(value);
}

std::string StatementList::emitSnapshot(ir::Value value) {
  const std::string text = emitExpression(value);
  return value.isConstant() || text.starts_with("tmp[") ? text : storeTemporary(text);
}

std::string StatementList::format(std::size_t indent) const {
  constexpr std::size_t maxStepLength = 1000;
  const std::string indentation(indent, ' ');
  std::vector<std::string> steps;
  for (std::span remaining(statements_); !remaining.empty();) {
    const auto part = remaining.first(std::min(remaining.size(), maxStepLength));
    steps.push_back(fmt::format("d_step {{\n{0}  {1}\n{0}}}", indentation, fmt::join(part, ";\n  " + indentation)));
    remaining = remaining.subspan(part.size());
  }
  return fmt::to_string(fmt::join(steps, ";\n" + indentation));
}

std::string StatementList::getExpression(ir::Value value) const {
  if (!value.isConstant()) return expressions_.at(value.getNode());
  const std::int64_t number = value.getConstant();
  // Literals are unsigned, so INT32_MIN cannot be written as one.
  if (number == std::numeric_limits<std::int32_t>::min()) return fmt::format("({} - 1)", number + 1);
  return number < 0 ? fmt::format("({})", number) : fmt::to_string(number);
}

std::string StatementList::formatOperation(const ir::Node& node) const {
  if (node.op == Op::Variable || node.op == Op::Flags)
    return getVariableName(ir::Value::fromNode(&node), variableNames_);
  const auto& [a, b, c] = node.operands;
  return fmt::format(fmt::runtime(getFormat(node.op)), getExpression(a), getExpression(b), getExpression(c));
}

std::string StatementList::storeTemporary(const std::string& expression) {
  std::string temporary = fmt::format("tmp[{}]", temporaryCount_++);
  add(temporary + " = " + expression);
  return temporary;
}

}  // namespace protoreach::backend
