#include "compiler/analysis/stubborn_sets/conflicts.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>
#include <utility>

namespace protoreach::analysis {
namespace {

using dependency::blockSize;
using ir::AccessKind;

std::uint64_t getInstanceBit(Id instance) { return std::uint64_t{1} << (instance % blockSize); }

std::map<Id, std::uint64_t> makeSingleton(Id instance) { return {{instance / blockSize, getInstanceBit(instance)}}; }

std::map<Id, std::uint64_t> computeUnion(std::map<Id, std::uint64_t> first, const std::map<Id, std::uint64_t>& second) {
  for (const auto& [block, bits] : second) first[block] |= bits;
  return first;
}

}  // namespace

ConflictTable::ConflictTable(const lowering::LoweredModel& lowered)
    : futureSends_(lowered), columnBlocks_(dependency::firstConflictColumn) {
  const ir::Module& module = lowered.module;
  for (const ir::Queue& queue : module.queues) queueUsers_.push_back({.reader = makeSingleton(queue.receiver)});
  ir::forEachAccess(module, [this](const ir::ResourceAccess& access) { recordAccess(access); });

  std::vector<std::set<Id>> blocksByInstance(module.metadata.instances.size());
  ir::forEachAccess(module, [&](const ir::ResourceAccess& access) {
    blocksByInstance[access.instance].insert_range(getOtherConflictingUsers(access) | std::views::keys);
  });
  for (const std::set<Id>& blocks : blocksByInstance) {
    firstColumns_.push_back(static_cast<Id>(columnBlocks_.size()));
    columnBlocks_.append_range(blocks);
  }
  firstColumns_.push_back(static_cast<Id>(columnBlocks_.size()));
}

void ConflictTable::recordAccess(const ir::ResourceAccess& access) {
  const auto addTo = [&](InstanceSet& users) { users[access.instance / blockSize] |= getInstanceBit(access.instance); };
  switch (access.kind) {
    case AccessKind::Enqueue: addTo(queueUsers_[access.resource].writers); break;
    case AccessKind::Flush: addTo(queueUsers_[access.resource].flushers); break;
    case AccessKind::DropOnFull: queueUsers_[access.resource].dropsWhenFull = true; break;
    case AccessKind::CallService: addTo(serviceCallers_[access.resource]); break;
    case AccessKind::Inspect:
    case AccessKind::Await:
    case AccessKind::Dequeue:
    case AccessKind::BlockOnFull:
    case AccessKind::Rendezvous: break;
  }
}

ConflictTable::InstanceSet ConflictTable::getConflictingUsers(const ir::ResourceAccess& access) const {
  if (access.kind == AccessKind::CallService) return serviceCallers_.at(access.resource);
  if (access.kind == AccessKind::Rendezvous) return makeSingleton(access.resource);
  const auto& [reader, writers, flushers, dropsWhenFull] = queueUsers_[access.resource];
  switch (access.kind) {
    case AccessKind::Inspect: return flushers;
    case AccessKind::Await: return writers;
    case AccessKind::Dequeue: return dropsWhenFull ? computeUnion(writers, flushers) : flushers;
    case AccessKind::Enqueue: return computeUnion(writers, flushers);
    case AccessKind::BlockOnFull:
    case AccessKind::DropOnFull: return reader;
    case AccessKind::Flush: return computeUnion(computeUnion(reader, writers), flushers);
    case AccessKind::CallService:
    case AccessKind::Rendezvous: break;
  }
  std::unreachable();
}

ConflictTable::InstanceSet ConflictTable::getOtherConflictingUsers(const ir::ResourceAccess& access) const {
  InstanceSet users = getConflictingUsers(access);
  users[access.instance / blockSize] &= ~getInstanceBit(access.instance);
  std::erase_if(users, [](const auto& entry) { return entry.second == 0; });
  return users;
}

std::map<Id, ir::Value> ConflictTable::getConflicts(const ir::ResourceAccess& access) const {
  std::map<Id, ir::Value> conflicts;
  for (const auto& [block, users] : getOtherConflictingUsers(access)) {
    const auto column = std::lower_bound(columnBlocks_.begin() + firstColumns_[access.instance],
                                         columnBlocks_.begin() + firstColumns_[access.instance + 1], block);
    ir::Value& bits = conflicts[static_cast<Id>(column - columnBlocks_.begin())];
    if (access.kind != AccessKind::Await) {
      bits = static_cast<std::int64_t>(users);
      continue;
    }
    for (std::uint64_t remaining = users; remaining != 0; remaining &= remaining - 1) {
      const Id writer = block * blockSize + std::countr_zero(remaining);
      bits = bits | select(futureSends_.getCondition(writer, access.resource),
                           static_cast<std::int64_t>(getInstanceBit(writer)), 0);
    }
  }
  return conflicts;
}

}  // namespace protoreach::analysis
