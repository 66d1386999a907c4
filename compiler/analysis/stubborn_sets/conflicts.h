#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "compiler/analysis/stubborn_sets/future_sends.h"
#include "compiler/ir/module.h"
#include "runtime/program/metadata/partial_order_tables.h"

namespace protoreach::analysis {

/// The dependency relation for stubborn sets, between resource accesses and instances.
class ConflictTable {
 public:
  /// Throws `ir::SizeLimitExceeded`.
  explicit ConflictTable(const lowering::LoweredModel& lowered);

  /// Returns the other instances whose transitions may not commute with `access`, or may change whether it occurs: by
  /// column of the dependency kernel, their bits as a function of the state.
  [[nodiscard]] std::map<Id, ir::Value> getConflicts(const ir::ResourceAccess& access) const;
  [[nodiscard]] bool hasFlusher(Id queue) const { return !queueUsers_[queue].flushers.empty(); }
  /// See `PartialOrderTables`.
  [[nodiscard]] const std::vector<Id>& getFirstColumns() const { return firstColumns_; }
  [[nodiscard]] const std::vector<Id>& getColumnBlocks() const { return columnBlocks_; }

 private:
  /// By block of instances, the bits of the members.
  using InstanceSet = std::map<Id, std::uint64_t>;

  struct QueueUsers {
    InstanceSet reader;
    InstanceSet writers;
    InstanceSet flushers;
    bool dropsWhenFull = false;
  };

  void recordAccess(const ir::ResourceAccess& access);
  [[nodiscard]] InstanceSet getConflictingUsers(const ir::ResourceAccess& access) const;
  /// As `getConflictingUsers`, without the instance of `access` and without empty blocks.
  [[nodiscard]] InstanceSet getOtherConflictingUsers(const ir::ResourceAccess& access) const;

  std::vector<QueueUsers> queueUsers_;
  /// By service instance.
  std::map<Id, InstanceSet> serviceCallers_;
  FutureSends futureSends_;
  std::vector<Id> firstColumns_;
  std::vector<Id> columnBlocks_;
};

}  // namespace protoreach::analysis
