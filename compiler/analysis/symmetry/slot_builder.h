#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "compiler/analysis/symmetry/guard_table.h"
#include "compiler/analysis/symmetry/queue_fields.h"
#include "runtime/program/metadata/canonicalization_plan.h"

namespace protoreach::analysis {

/// The access path of a component of the global state.
struct AccessPath {
  struct Index {
    const model::Type* type = nullptr;
    std::int64_t value = 0;
  };

  /// The steps of the path. Indexes of symmetric types are 0 here, and are listed in `indexes`.
  std::vector<std::int64_t> path;
  std::vector<Index> indexes;
  /// Within a queue, the `path` of that queue.
  std::vector<std::int64_t> queuePath;
  /// Set within an entry of a multiset: a number for that entry, and its position. The position has no meaning, so it
  /// is not part of `path`.
  std::optional<Id> entry;
  std::int64_t multisetPosition = -1;
  /// Set within a message, whose bits the fields of other messages share: the number of indexes of its queue.
  std::optional<std::size_t> queueIndexCount;
  /// The component exists only where all of these hold.
  std::vector<canonical::Guard> guards;

  [[nodiscard]] AccessPath operator/(std::int64_t step) const;
  [[nodiscard]] AccessPath withGuard(const std::optional<canonical::Guard>& guard) const;
};

/// Decomposes values into the slots of a symmetry plan. Raw bits with the same indexes are concatenated, and share
/// slots. Throws `ir::SizeLimitExceeded` if there are too many slots.
class SlotBuilder {
 public:
  /// Symmetric types with more than `maxTypeSize` values are not permuted, nor are those named in `fixedTypes`.
  SlotBuilder(canonical::SymmetryPlan& plan, std::uint64_t maxTypeSize, std::set<std::string> fixedTypes)
      : plan_(plan), maxTypeSize_(maxTypeSize), fixedTypes_(std::move(fixedTypes)) {}

  /// The permuted types that occur in some slot, in the order of `SymmetryPlan::types`.
  [[nodiscard]] const std::vector<const model::Type*>& getTypes() const { return types_; }
  [[nodiscard]] bool isPermutedType(const model::Type& scalar) const;
  [[nodiscard]] bool containsPermutedType(const model::Type& type) const;
  /// Extends `accessPath` to the element at the zero-based `ordinal` of the type `index`.
  [[nodiscard]] AccessPath selectElement(AccessPath accessPath, const model::Type& index, std::int64_t ordinal) const;

  /// Adds the slots of a value, and removes its scalars from the front of `scalars`.
  void addValue(const AccessPath& accessPath, const model::Type& type, std::span<const StoredScalar>& scalars);
  /// Adds raw bits, unless no permutation moves them. They take up `reservedWidth` bits, if that is more.
  void addBits(const AccessPath& accessPath, const StoredScalar& scalar, std::uint32_t reservedWidth = 0);
  /// Adds a scalar whose integers from `low` on represent the values of the permuted `type`.
  void addReference(const AccessPath& accessPath, const StoredScalar& scalar, std::uint32_t low,
                    const model::Type& type);

 private:
  using Path = std::vector<std::int64_t>;

  /// Returns the slot of `accessPath` in the table `name`, which has one slot for each combination of indexes.
  [[nodiscard]] Id addSlot(const AccessPath& accessPath, const Path& name);
  [[nodiscard]] Id addTable(const std::vector<AccessPath::Index>& indexes);
  [[nodiscard]] Id getTypeIndex(const model::Type& type);
  [[nodiscard]] std::optional<Id> internGuards(const AccessPath& accessPath);
  void addSet(const AccessPath& accessPath, const model::Type& element, std::span<const StoredScalar> limbs);
  void addBitMoves(BitField field, Id slot, std::uint32_t offset);

  canonical::SymmetryPlan& plan_;
  std::uint64_t maxTypeSize_;
  std::set<std::string> fixedTypes_;
  std::vector<const model::Type*> types_;
  GuardTable guardTable_;
  // The keys of these three include the multiset position.
  /// By name: the first slot of each table.
  std::map<std::pair<Path, std::int64_t>, Id> tables_;
  /// By queue path and index types: the length of the concatenated bits.
  std::map<std::pair<Path, std::int64_t>, std::uint32_t> bitCounts_;
  /// By access path: the offset in the concatenated bits.
  std::map<std::pair<Path, std::int64_t>, std::uint32_t> bitOffsets_;
  /// By slot, half-word and both shifts: the index of the bit move.
  std::map<std::tuple<Id, std::uint32_t, std::uint32_t, std::uint32_t>, std::size_t> bitMoveIndexes_;
};

}  // namespace protoreach::analysis
