#include "compiler/analysis/live_variables/dead_senders.h"

#include <algorithm>

namespace protoreach::analysis {
namespace {

/// Whether a reception of `message` from `channel` depends on the sender of the entry.
bool isSenderMatched(const model::Model& model, const model::Channel& channel, Id message) {
  return std::ranges::any_of(model.machines[channel.receiver].transitions, [&](const model::Transition& transition) {
    const auto* receive = std::get_if<model::Receive>(&transition.trigger);
    if (receive == nullptr || receive->message != message || !receive->from) return false;
    return channel.senders.size() > 1 || receive->fromIndex.expected || receive->fromIndex.boundLocal;
  });
}

}  // namespace

DeadSenderSet findDeadSenders(const lowering::LoweredModel& lowered) {
  // Fairness distinguishes the receptions of entries from different senders.
  if (lowered.module.metadata.temporal) return {};
  std::set<const model::Channel*> flushedChannels;
  ir::forEachAccess(lowered.module, [&](const ir::ResourceAccess& access) {
    if (access.kind == ir::AccessKind::Flush) flushedChannels.insert(lowered.queues[access.resource].channel);
  });
  DeadSenderSet dead;
  for (const model::Channel& channel : lowered.model.channels) {
    if (!channel.shared || flushedChannels.contains(&channel)) continue;
    // Corruption keeps the sender of any message.
    if (channel.corrupting && isSenderMatched(lowered.model, channel, model::corruptMessage)) continue;
    for (const Id message : channel.messages) {
      if (!isSenderMatched(lowered.model, channel, message)) dead.emplace(&channel, message);
    }
  }
  return dead;
}

}  // namespace protoreach::analysis
