#pragma once

#include "tests/generator/scope.h"

namespace protoreach::generator {

/// Generates the statements of one machine. A statement that is impossible in the scope is returned as an empty string.
class BlockGenerator {
 public:
  BlockGenerator(const Scope& scope, std::size_t machine);

  [[nodiscard]] std::string generateBlock(int depth) const;
  /// Only a trigger may send the message of a rendezvous.
  [[nodiscard]] std::string generateSend(bool isTrigger = false) const;
  /// Returns a timer, or an element of a timer array.
  [[nodiscard]] std::string generateTimer() const;
  [[nodiscard]] std::string generateEvent() const;

 private:
  [[nodiscard]] std::string generateStatement(int depth);
  [[nodiscard]] std::string generateAssignment() const;
  [[nodiscard]] std::string generateLet();
  [[nodiscard]] std::string generateAssertion() const;
  [[nodiscard]] std::string generateIf(int depth) const;
  [[nodiscard]] std::string generateLoop(int depth) const;
  [[nodiscard]] std::string generateCall() const;
  [[nodiscard]] std::string generateFlush() const;
  [[nodiscard]] std::string generateTimerStatement(int depth) const;
  [[nodiscard]] std::string generateJump() const;
  [[nodiscard]] std::optional<Route> pickRoute() const;
  /// Returns an empty string if the scope cannot address an instance of `target`.
  [[nodiscard]] std::string generatePeer(const GeneratedMachine& target) const;
  [[nodiscard]] bool mayOmitPeer(const Route& route) const;

  Scope scope_;
  Context& context_;
  Random& random_;
  std::size_t machine_;
  std::vector<Field> writable_;
  /// The variable of the enclosing loop over a symmetric type, or empty. Each iteration may only write the array
  /// elements and address the peer that this variable indexes.
  std::string symmetricLoopVariable_;
  TypeRef symmetricLoopType_;
};

}  // namespace protoreach::generator
