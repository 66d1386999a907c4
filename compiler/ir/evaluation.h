#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/ir/module.h"

/// Evaluates expressions at compile time. The expressions must not read state flags.
namespace protoreach::ir {

/// Evaluates a fixed list of expressions on concrete states.
class Evaluator {
 public:
  explicit Evaluator(std::span<const Value> expressions);

  /// `variables` is indexed by state variable. Returns one result for each expression, valid until the next call.
  [[nodiscard]] std::span<const std::int64_t> evaluate(std::span<const std::int64_t> variables);

 private:
  /// `operands` and `result` are indexes into `registers_`.
  struct Instruction {
    const Node* node = nullptr;
    std::array<std::size_t, 3> operands{};
    std::size_t result = 0;
  };

  std::vector<Instruction> instructions_;
  std::vector<std::int64_t> registers_;
  std::vector<std::size_t> resultRegisters_;
  std::vector<std::int64_t> results_;
};

/// Expresses values of a successor as functions of the source state.
class UpdateSubstitution {
 public:
  explicit UpdateSubstitution(std::span<const Update> updates) : updates_(updates) {}

  [[nodiscard]] Value substitute(Value value);

 private:
  std::span<const Update> updates_;
  std::unordered_map<const Node*, Value> results_;
};

}  // namespace protoreach::ir
