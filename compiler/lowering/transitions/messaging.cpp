#include <algorithm>

#include "compiler/lowering/transitions/transition_lowering.h"

namespace protoreach::lowering {

std::vector<std::pair<Id, Value>> enumeratePeers(ExpressionLowering& state, const model::Peer& peer) {
  const Interval family = state.context->getInstanceRange(peer.machine);
  const bool isIndexed = peer.addressing == model::Addressing::Indexed;
  const Value peerId =
      isIndexed ? state.evaluateOrdinal(*peer.index, *state.context->model.machines[peer.machine].index) + family.low
                : 0;
  const Interval possiblePeers = isIndexed ? peerId.getInterval() : family;
  const bool excludesSelf = peer.addressing == model::Addressing::Other || peer.addressing == model::Addressing::All;
  std::vector<std::pair<Id, Value>> peers;
  for (std::int64_t candidateId = possiblePeers.low; candidateId <= possiblePeers.high; ++candidateId) {
    if (excludesSelf && candidateId == state.instance->id) continue;
    peers.emplace_back(static_cast<Id>(candidateId), !isIndexed || equal(peerId, candidateId));
  }
  return peers;
}

void TransitionLowering::forEachPeer(const model::Peer& peer, const std::function<void(Id)>& body) {
  for (const auto& [peerId, isAddressed] : enumeratePeers(state_, peer)) executeIf(isAddressed, [&] { body(peerId); });
}

void TransitionLowering::executeStatement(const model::Send& send, Span span) {
  const std::vector<SymbolicValue> fields =
      state_.evaluateArguments(send.arguments, context_->model.messages[send.message].fields);
  const std::size_t sendCountBefore = effectSummary_.sends.size();
  forEachPeer(send.to, [&](Id receiver) {
    const Queue& queue = context_->getQueue(send.channel, state_.instance->id, receiver);
    enqueue(queue, send.message, fields, span);
    if (send.to.addressing == model::Addressing::All || effectSummary_.sends.size() == sendCountBefore)
      effectSummary_.sends.emplace_back();
    effectSummary_.sends.back().push_back(queue.id);
  });
}

void TransitionLowering::enqueue(const Queue& queue, Id message, const std::vector<SymbolicValue>& fields, Span span) {
  const auto annotate = [&](Value condition, AnnotationKind kind) {
    const std::vector<model::TypeRef> types = getFieldTypes(context_->model.messages[message]);
    state_.emitAnnotation(condition, {.kind = kind, .queue = queue.id, .item = message, .span = span, .types = types},
                          fields);
  };
  const auto makeFinding = [&](FindingKind kind, const char* text) {
    return Finding{.kind = kind, .span = span, .message = text, .queue = queue.id};
  };
  QueueContent& entries = getQueueContent(queue);
  const Value isFull = equal(entries.getLength(), entries.getCapacity());
  recordAccess(ir::AccessKind::Enqueue, queue.id);
  recordAccess(queue.channel->dropping ? ir::AccessKind::DropOnFull : ir::AccessKind::BlockOnFull, queue.id, isFull);
  Value isEnqueued = true;
  if (!queue.hasFullCapacity) {
    state_.addAbort(isFull, Abort::Kind::Undetermined,
                    makeFinding(FindingKind::CapacityExceeded, "the queue needs more room"));
  } else if (!queue.channel->capacity) {
    state_.addAbort(isFull, Abort::Kind::Bound, makeFinding(FindingKind::Bound, "this send is cut by the bound"));
  } else if (queue.channel->dropping) {
    annotate(isFull, AnnotationKind::Dropped);
    drops_.push_back({state_.pathCondition && isFull,
                      context_->internFinding(makeFinding(FindingKind::Dropped, "a full queue discards this"))});
    isEnqueued = !isFull;
  } else {
    annotate(isFull, AnnotationKind::Waits);
    state_.addAbort(isFull, Abort::Kind::Blocked);
  }
  annotate(isEnqueued, AnnotationKind::Sent);
  entries.enqueue(queue.format->encodeEntry(message, state_.instance->id, fields), state_.pathCondition && isEnqueued);
}

void TransitionLowering::executeStatement(const model::Flush& flush, Span span) {
  forEachPeer(flush.peer, [&](Id peer) {
    state_.emitAnnotation(true, {.kind = AnnotationKind::Flushed, .instance = peer, .span = span});
    flushQueues(state_.instance->id, peer);
    if (peer != state_.instance->id) flushQueues(peer, state_.instance->id);
  });
}

void TransitionLowering::flushQueues(Id sender, Id receiver) {
  for (Id id = 0; id < context_->model.channels.size(); ++id) {
    const model::Channel& channel = context_->model.channels[id];
    if (channel.isRendezvous() || channel.receiver != context_->instances[receiver].machineId ||
        !std::ranges::contains(channel.senders, context_->instances[sender].machineId)) {
      continue;
    }
    const Queue& queue = context_->getQueue(id, sender, receiver);
    recordAccess(ir::AccessKind::Flush, queue.id);
    QueueContent& entries = getQueueContent(queue);
    if (!channel.shared) {
      entries.clear(state_.pathCondition);
      continue;
    }
    // Remove from the tail, so that the positions still to be visited do not shift.
    const QueueContent oldEntries = entries;
    for (std::int64_t position = oldEntries.getCapacity(); position-- > 0;) {
      entries.remove(position, state_.pathCondition && oldEntries.isOccupied(position) &&
                                   equal(queue.getSender(oldEntries.getEntry(position)), sender));
    }
  }
}

}  // namespace protoreach::lowering
