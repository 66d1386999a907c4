#pragma once

#include <variant>

#include "compiler/typed_ast/machine.h"

namespace protoreach::model {

/// Combines lambdas into one visitor for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

/// Calls `visit` for each block directly within `statement`.
template <class Visit>
void forEachBlock(const Statement& statement, const Visit& visit) {
  if (const auto* branch = std::get_if<If>(&statement.action)) {
    visit(branch->thenBlock);
    visit(branch->elseBlock);
  } else if (const auto* loop = std::get_if<For>(&statement.action)) {
    visit(loop->body);
  }
}

/// Calls `visit` for each statement of `block` at any depth. Does not follow action calls.
template <class Visit>
void forEachStatement(const Block& block, const Visit& visit) {
  for (const auto& statement : block) {
    visit(statement);
    forEachBlock(statement, [&](const Block& inner) { forEachStatement(inner, visit); });
  }
}

/// Calls `visit` for each statement of the actions and the enabled transitions of `machine`.
template <class Visit>
void forEachStatement(const Machine& machine, const Visit& visit) {
  for (const auto& action : machine.actions) forEachStatement(action.body, visit);
  for (const auto& transition : machine.transitions) forEachStatement(transition.block, visit);
}

/// Calls `visit` for each top-level expression of `statement`, excluding those in nested blocks.
template <class Visit>
void forEachExpr(const Statement& statement, const Visit& visit) {
  const auto visitArguments = [&](const auto& invocation) {
    for (const auto& argument : invocation.arguments) visit(argument);
  };
  const auto visitPeer = [&](const Peer& to) {
    if (to.index) visit(*to.index);
  };
  const auto visitTimer = [&](const TimerRef& timer) {
    if (timer.index) visit(*timer.index);
  };
  std::visit(
      Overloaded{[&](const Assign& assign) {
                   visit(assign.lvalue);
                   visit(assign.value);
                 },
                 [&](const Send& send) {
                   visitArguments(send);
                   visitPeer(send.to);
                 },
                 [&](const StartTimer& start) {
                   visitTimer(start.timer);
                   visit(start.earliest);
                   if (start.latest) visit(*start.latest);
                 },
                 [&](const StopTimer& stop) { visitTimer(stop.timer); },
                 [&](const Assume& assumption) { visit(assumption.condition); },
                 [&](const Let& let) { visit(let.value); }, [&](const CallAction& call) { visitArguments(call); },
                 [&](const Interact& interact) { visitArguments(interact); },
                 [&](const Flush& flush) { visitPeer(flush.peer); },
                 [&](const Assert& assertion) { visit(assertion.condition); },
                 [&](const If& branch) { visit(branch.condition); },
                 [&](const For& loop) { visit(loop.binder.domain); }, [](const Goto& /*jump*/) {},
                 [](const Cut& /*cut*/) {}},
      statement.action);
}

}  // namespace protoreach::model
