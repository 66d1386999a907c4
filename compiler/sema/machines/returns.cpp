#include "compiler/sema/machines/returns.h"

#include <algorithm>
#include <limits>

#include "compiler/sema/declarations/inlined_size.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/typed_ast/walk.h"

namespace protoreach::sema {
namespace {

constexpr Id returnTarget = std::numeric_limits<Id>::max();

bool isReturn(const model::Statement& statement) {
  const auto* jump = std::get_if<model::Goto>(&statement.action);
  return jump != nullptr && jump->state == returnTarget;
}

/// Returns a `return` within `statement`, or null.
const model::Statement* findReturn(const model::Statement& statement) {
  const model::Statement* found = isReturn(statement) ? &statement : nullptr;
  model::forEachBlock(statement, [&](const model::Block& block) {
    for (const auto& inner : block) found = found != nullptr ? found : findReturn(inner);
  });
  return found;
}

/// Rewrites `block` to run `continuation` afterwards unless it returns. Returns false after reporting an error.
bool appendContinuation(const MachineScope& machine, model::Block& block, const model::Block& continuation) {
  auto& context = machine.scope.context;
  const auto unconditionalReturn = std::ranges::find_if(block, isReturn);
  const bool continues = unconditionalReturn == block.end();
  block.erase(unconditionalReturn, block.end());
  auto index = block.size();
  if (continues) block.insert(block.end(), continuation.begin(), continuation.end());
  while (index-- > 0) {
    const auto* found = findReturn(block[index]);
    if (found == nullptr) continue;
    const Span span = found->span;
    auto* branch = std::get_if<model::If>(&block[index].action);
    if (branch == nullptr) {
      context.diagnostics.report(Code::MisplacedConstruct, span, "`return` is not allowed in a loop")
          .addHelp("test with `exists` before the loop, or find the first match with `min({i in D: condition})`");
      return false;
    }
    const auto next = block.begin() + static_cast<std::ptrdiff_t>(index) + 1;
    const model::Block rest(std::make_move_iterator(next), std::make_move_iterator(block.end()));
    block.erase(next, block.end());
    const auto restSize = computeInlinedSize(machine, rest);
    if (restSize.depth > limits::maxDepth || restSize.size > limits::maxInlinedSize) {
      context.diagnostics.report(
          Code::Limit, span,
          "the code after this `return` nests more than {} levels deep or has more than {} operations",
          limits::maxDepth, limits::maxInlinedSize);
      return false;
    }
    if (!chargeSteps(context, restSize.size, span) || !appendContinuation(machine, branch->thenBlock, rest) ||
        !appendContinuation(machine, branch->elseBlock, rest))
      return false;
  }
  return true;
}

}  // namespace

model::Goto makeReturnPlaceholder() { return {returnTarget}; }

void eliminateReturns(const MachineScope& machine, model::Block& body) {
  if (!appendContinuation(machine, body, {})) body.clear();
}

}  // namespace protoreach::sema
