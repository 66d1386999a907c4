#pragma once

#include <optional>

#include "compiler/sema/context.h"

/// Resolves the peer and the channel of sends and receptions.
namespace protoreach::sema {

/// Checks the `Send` node and resolves its receiver and channel. Returns nullopt after an error.
[[nodiscard]] std::optional<model::Send> checkSend(const Scope& scope, const Node& node, bool isTrigger);

/// Checks a `Peer` or `Flush` node: an entity's name with an optional index. Returns nullopt after an error.
[[nodiscard]] std::optional<model::Peer> checkPeer(const Scope& scope, const Node& node);

/// Reports `receive` if no channel carries `message` to the current entity, from `sender` if that is given.
void checkReceiveRoute(const Scope& scope, const Node& receive, Id message, std::optional<Id> sender);

}  // namespace protoreach::sema
