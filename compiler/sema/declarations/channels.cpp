#include "compiler/sema/declarations/channels.h"

#include <algorithm>
#include <map>

#include "compiler/sema/declarations/templates.h"
#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/machines/timers.h"

namespace protoreach::sema {
namespace {

void appendUnique(std::vector<Id>& ids, Id id) {
  if (std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
}

/// Maps each option to its span. For an option from a medium, that is the span where the channel names the medium.
using OptionSpans = std::map<std::string_view, Span>;

void collectOptions(Scope& scope, const Node& list, std::optional<Span> mediumSpan, model::Channel& channel,
                    OptionSpans& optionSpans) {
  const InstantiationScope instantiationScope(scope);
  for (const auto& option : list.getChildren(Kind::Option)) {
    const auto& arguments = option.findChild(Kind::Arguments);
    // `delay(2)` has the syntax of a medium with an argument.
    const bool isParenthesizedDelay = option.getNamedChild(0).text == "delay" && arguments.getNamedChild(0) &&
                                      !arguments.getNamedChild(1) && !scope.context.templates.contains("delay");
    const std::string_view keyword = isParenthesizedDelay ? option.getNamedChild(0).text : option.getKeyword();
    if (keyword.empty()) {
      auto* instantiation = instantiateMedium(scope, option);
      if (instantiation != nullptr)
        collectOptions(instantiation->scope, *instantiation->definition.node, mediumSpan.value_or(option.span), channel,
                       optionSpans);
      continue;
    }
    const auto [first, isNew] = optionSpans.emplace(keyword, mediumSpan.value_or(option.span));
    const auto& value = (isParenthesizedDelay ? arguments : option).getNamedChild(0);
    if (keyword == "capacity") {
      channel.capacity = checkCount(scope, value, 0, "a channel's capacity");
    } else if (keyword == "delay") {
      channel.delay = evaluateDuration(scope, value);
    } else {
      continue;
    }
    if (!isNew) {
      scope.context.diagnostics.report(Code::InvalidChannel, option.span, "the {} is given twice", keyword)
          .addRelated(first->second, "first given here");
    }
  }
}

void applyOptions(Scope& scope, const Node& node, model::Channel& channel) {
  auto& context = scope.context;
  const auto initialErrorCount = context.diagnostics.getErrorCount();
  OptionSpans optionSpans;
  collectOptions(scope, node, std::nullopt, channel, optionSpans);
  if (optionSpans.contains("unordered")) channel.ordering = model::Ordering::Unordered;
  if (optionSpans.contains("pool")) channel.ordering = model::Ordering::Pool;
  channel.dropping = optionSpans.contains("dropping");
  channel.shared = optionSpans.contains("shared");
  channel.lossy = optionSpans.contains("lossy");
  channel.corrupting = optionSpans.contains("corrupting");
  channel.duplicating = optionSpans.contains("duplicating");
  for (const auto& [keyword, span] : optionSpans) {
    if (!channel.isRendezvous() || keyword == "capacity") continue;
    context.diagnostics.report(Code::InvalidChannel, span, "a channel with `capacity 0` cannot have `{}`", keyword)
        .addRelated(optionSpans.at("capacity"), "this makes it a rendezvous, which has no queue");
    break;
  }
  if (channel.dropping && !optionSpans.contains("capacity") &&
      context.diagnostics.getErrorCount() == initialErrorCount) {
    context.diagnostics.report(Code::InvalidChannel, optionSpans.at("dropping"), "`dropping` needs a `capacity`")
        .addHelp("it discards what is sent to a full queue; to lose messages at any time, write `lossy`");
  }
}

/// Adds the messages in `names` to `channel`, and returns the span of each.
std::map<Id, Span> checkMessageList(const Scope& scope, const Node& names, model::Channel& channel) {
  auto& context = scope.context;
  std::map<Id, Span> messageSpans;
  for (const auto& name : names.getNamedChildren()) {
    const auto* message = scope.resolveName(&Namespaces::messages, name, "message", Role::ChannelList);
    if (message == nullptr) {
      context.areRoutesComplete = false;
    } else if (message->id == model::corruptMessage) {
      reportCorrupt(context, Code::InvalidChannel, name.span);
    } else if (messageSpans.emplace(message->id, name.span).second) {
      channel.messages.push_back(message->id);
    }
  }
  return messageSpans;
}

void addChannel(Context& context, model::Channel channel, const std::map<Id, Span>& messageSpans) {
  auto& model = context.model;
  for (const auto sender : channel.senders) {
    for (const auto message : channel.messages) {
      const auto [route, isNew] =
          context.routes.emplace(std::tuple(message, sender, channel.receiver), model.channels.size());
      if (isNew || message == model::corruptMessage) continue;
      context.diagnostics
          .reportOnce(fmt::format("route {} {}", channel.span.begin, route->second), Code::DuplicateRoute,
                      messageSpans.at(message),
                      fmt::format("two channels carry `{}` from `{}` to `{}`", model.messages[message].name,
                                  model.machines[sender].name, model.machines[channel.receiver].name))
          .addRelated(model.channels[route->second].span, "this is the other");
    }
  }
  context.machines[channel.receiver].incomingMessages.insert(channel.messages.begin(), channel.messages.end());
  model.channels.push_back(std::move(channel));
}

}  // namespace

void checkChannel(Scope& scope, const Node& node) {
  auto& context = scope.context;
  model::Channel channel{.span = node.span};
  for (const auto& name : node.getNamedChild(0).getNamedChildren()) {
    const auto* sender = resolveEntity(scope, name);
    context.areRoutesComplete &= sender != nullptr;
    if (sender != nullptr) appendUnique(channel.senders, sender->id);
  }
  const auto* receiver = resolveEntity(scope, node.getNamedChild(1));
  const auto messageSpans = checkMessageList(scope, node.getNamedChild(2), channel);
  applyOptions(scope, node, channel);
  context.areRoutesComplete &= receiver != nullptr && !node.hasError;
  if (receiver == nullptr) return;
  channel.receiver = receiver->id;
  if (channel.corrupting) channel.messages.push_back(model::corruptMessage);
  addChannel(context, channel, messageSpans);
  if (!node.findToken("<->")) return;
  for (const auto sender : std::exchange(channel.senders, {receiver->id})) {
    channel.receiver = sender;
    if (sender != receiver->id) addChannel(context, channel, messageSpans);
  }
}

DiagnosticBuilder reportCorrupt(Context& context, Code code, Span span) {
  return context.diagnostics.report(code, span, "the built-in message `corrupt` cannot be sent")
      .addHelp("a channel `with corrupting` turns other messages into it");
}

const Declaration* resolveEntity(const Scope& scope, const Node& name) {
  const auto* found = scope.resolveName(name, "entity");
  if (found == nullptr || found->kind == SymbolKind::Entity) return found;
  auto diagnostic = scope.context.reportWrongKind(*found, name.span, "an entity");
  if (found->kind == SymbolKind::Service) diagnostic.addHelp("a service only observes events, and has no channels");
  if (found->kind == SymbolKind::Local || found->kind == SymbolKind::Variable) {
    diagnostic.addHelp(fmt::format("an instance is named by its entity and its index, as in `Node[{}]`", name.text));
  }
  return nullptr;
}

}  // namespace protoreach::sema
