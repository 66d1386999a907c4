#include "compiler/sema/machines/routing.h"

#include <algorithm>

#include "compiler/diagnostics/spelling.h"
#include "compiler/sema/declarations/channels.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/types/conversions.h"

namespace protoreach::sema {
namespace {

auto getRoutes(const Context& context, Id message) {
  return std::ranges::subrange(context.routes.lower_bound({message, 0, 0}),
                               context.routes.lower_bound({message + 1, 0, 0}));
}

/// Reports that no channel carries `message` for the `Send` or `Receive` `node`. `peer` is the entity that it names.
void reportNoRoute(const Scope& scope, const Node& node, Id message, std::optional<Id> peer) {
  auto& context = scope.context;
  if (!context.areRoutesComplete) return;
  const auto& model = context.model;
  const bool isSend = node.kind == Kind::Send;
  const auto self = scope.machine->declaration.id;
  const auto& name = model.messages[message].name;
  const auto peerText = peer ? fmt::format(" {} `{}`", isSend ? "to" : "from", model.machines[*peer].name) : "";
  const auto errorText =
      fmt::format("`{}` cannot {} `{}`{}", model.machines[self].name, isSend ? "send" : "receive", name, peerText);
  const auto routes = getRoutes(context, message);
  const auto opposite = std::ranges::find_if(routes, [&](const auto& route) {
    const auto [routeMessage, sender, receiver] = route.first;
    return (isSend ? receiver : sender) == self && (!peer || (isSend ? sender : receiver) == *peer);
  });
  if (opposite != routes.end()) {
    context.diagnostics.reportOnce("direction of " + name, Code::WrongDirection, node.span, errorText)
        .addRelated(model.channels[opposite->second].span, fmt::format("`{}` travels the other way", name))
        .addHelp(isSend ? fmt::format("to receive it, write `?{}`", name)
                        : fmt::format("to send it, write `!{}`", name));
    return;
  }
  auto diagnostic = context.diagnostics.reportOnce(routes.empty() ? "route of " + name : errorText, Code::NoChannel,
                                                   node.span, errorText);
  diagnostic.setLabel(routes.empty() ? "no channel carries it" : "no channel carries it that way");
  for (const auto& [route, channel] : routes) {
    diagnostic.addRelated(model.channels[channel].span,
                          fmt::format("it travels from `{}` to `{}`", model.machines[std::get<1>(route)].name,
                                      model.machines[std::get<2>(route)].name));
  }
  const auto& selfName = model.machines[self].name;
  const auto peerName = peer ? model.machines[*peer].name : "…";
  diagnostic.addHelp(fmt::format("add it to a channel, as in `channel {} -> {}: {}`", isSend ? selfName : peerName,
                                 isSend ? peerName : selfName, name));
}

/// Returns the only instance of `entities`, or the only one other than the running instance; otherwise nullopt.
std::optional<model::Peer> findUniqueInstance(const Scope& scope, const std::vector<Id>& entities) {
  const auto& machines = scope.context.model.machines;
  const auto self = scope.machine->declaration.id;
  if (entities.size() == 1 && machines[entities[0]].getInstanceCount() == 1) return model::Peer{.machine = entities[0]};
  std::optional<model::Peer> peer;
  for (const auto entity : entities) {
    const auto otherInstanceCount = machines[entity].getInstanceCount() - (entity == self ? 1 : 0);
    if (otherInstanceCount == 0) continue;
    if (otherInstanceCount > 1 || peer) return std::nullopt;
    peer = {.machine = entity, .addressing = entity == self ? model::Addressing::Other : model::Addressing::Sole};
  }
  return peer;
}

/// Infers the receiver of a `send` without a `to` clause. Reports an error if there is none or more than one.
std::optional<model::Peer> inferReceiver(const Scope& scope, const Node& send, Id message) {
  auto& context = scope.context;
  std::vector<Id> receivers;
  std::vector<std::string> choices;
  for (const auto& [routeMessage, sender, receiver] : getRoutes(context, message) | std::views::keys) {
    if (sender != scope.machine->declaration.id) continue;
    const auto& machine = context.model.machines[receiver];
    receivers.push_back(receiver);
    choices.push_back("to " + machine.name + (machine.index ? "[…]" : ""));
    if (machine.index) choices.push_back("to " + machine.name + "[*]");
  }
  if (receivers.empty()) {
    reportNoRoute(scope, send, message, std::nullopt);
    return std::nullopt;
  }
  auto peer = findUniqueInstance(scope, receivers);
  if (!peer) {
    context.diagnostics
        .report(Code::AmbiguousPeer, send.span, "several instances can receive `{}`", send.getNamedChild(0).text)
        .addHelp("say which, with " + formatQuotedList(choices, "or"));
  }
  return peer;
}

}  // namespace

std::optional<model::Peer> checkPeer(const Scope& scope, const Node& node) {
  auto& context = scope.context;
  const auto* entity = resolveEntity(scope, node.getNamedChild(0));
  const auto index = entity == nullptr ? getErrorType() : context.model.machines[entity->id].index;
  model::Peer peer{.machine = entity == nullptr ? 0 : entity->id, .addressing = model::Addressing::All};
  if (node.getNamedChild(1) && index) {
    peer.addressing = model::Addressing::Indexed;
    peer.index = checkIndexes(scope, node, index);
  }
  if (entity == nullptr || (peer.index && isError(*peer.index))) return std::nullopt;
  if (node.findToken("[")) {
    if (index) return peer;
    reportNotAFamily(context, *entity, node.span);
    return std::nullopt;
  }
  auto uniquePeer = findUniqueInstance(scope, {entity->id});
  if (!uniquePeer) {
    context.diagnostics.report(Code::AmbiguousPeer, node.span, "`{}` has several instances", entity->name)
        .addHelp(fmt::format("say which, as in `{}[i]`", entity->name));
  }
  return uniquePeer;
}

std::optional<model::Send> checkSend(const Scope& scope, const Node& node, bool isTrigger) {
  auto& context = scope.context;
  const auto* message = scope.resolveName(&Namespaces::messages, node.getNamedChild(0), "message", Role::Send);
  const auto& peerNode = node.findChild(Kind::Peer);
  model::Send send;
  if (message == nullptr) {
    checkOperandsAfterError(scope, node.findChild(Kind::Arguments));
  } else {
    send.arguments = checkArguments(scope, node, *message, getParameters(*message));
  }
  auto peer = peerNode ? checkPeer(scope, peerNode) : std::nullopt;
  if (message == nullptr) return std::nullopt;
  if (message->id == model::corruptMessage) {
    reportCorrupt(context, Code::NoChannel, node.span);
    return std::nullopt;
  }
  if (!peerNode) peer = inferReceiver(scope, node, message->id);
  if (!peer) return std::nullopt;
  const auto route = context.routes.find({message->id, scope.machine->declaration.id, peer->machine});
  if (route == context.routes.end()) {
    reportNoRoute(scope, node, message->id, peer->machine);
    return std::nullopt;
  }
  const auto& channel = context.model.channels[route->second];
  if (channel.isRendezvous() && (!isTrigger || peer->addressing == model::Addressing::All)) {
    context.diagnostics
        .report(Code::InvalidRendezvous, node.span, "`{}` is a rendezvous, so it is sent only {}", message->name,
                isTrigger ? "to one instance" : "by a trigger")
        .addRelated(channel.span, "this channel has `capacity 0`")
        .addHelp(isTrigger ? "send to one instance in each step, as in `for i in Id: !m to Node[i]`"
                           : "add a state whose transition has this send as its trigger");
  }
  send.message = message->id;
  send.to = std::move(*peer);
  send.channel = route->second;
  return send;
}

void checkReceiveRoute(const Scope& scope, const Node& receive, Id message, std::optional<Id> sender) {
  const auto self = scope.machine->declaration.id;
  const bool arrives = sender ? scope.context.routes.contains({message, *sender, self})
                              : scope.machine->incomingMessages.contains(message);
  if (!arrives && message != model::corruptMessage) reportNoRoute(scope, receive, message, sender);
}

}  // namespace protoreach::sema
