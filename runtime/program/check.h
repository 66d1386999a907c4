#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace protoreach {

/// The kinds of violation. Checkpoints store these values, so a new kind goes at the end.
enum class Check : std::uint8_t {
  UnspecifiedReception,
  Deadlock,
  OrphanMessage,
  Assertion,
  Service,
  RuntimeError,
  Invariant,
  Reachable,
  PartialDeadlock,
  Livelock,
  UnreadMessage,
  ServiceStall,
  Progress,
  Timelock,
  Temporal,
};

/// The reductions and proof methods that are sound for a check. Each is off until an argument in
/// docs/internals covers the new case.
struct MethodSupport {
  bool partialOrder = false;
  /// Symmetry and dead-variable reduction.
  bool canonicalization = false;
  /// k-multiparty compatibility.
  bool kmc = false;
  bool viewAbstraction = false;
};

inline constexpr MethodSupport supportsEveryMethod{true, true, true, true};

struct CheckTraits {
  /// As on the command line and in reports.
  std::string_view name;
  MethodSupport support;
  /// Whether it is evaluated on bottom SCCs, which the language calls traps.
  bool isLiveness = false;
};

/// Indexed by `Check`.
inline constexpr auto checkTraits = [] {
  constexpr MethodSupport liveness{.partialOrder = true, .canonicalization = true, .kmc = true};
  return std::to_array<CheckTraits>({
      {"unspecified-reception", supportsEveryMethod},
      {"deadlock", supportsEveryMethod},
      {"orphan-message", supportsEveryMethod},
      {"assertion", supportsEveryMethod},
      {"service", supportsEveryMethod},
      {"runtime-error", supportsEveryMethod},
      {"invariant", supportsEveryMethod},
      {"reachable", {.partialOrder = true, .canonicalization = true}},
      {"partial-deadlock", liveness, true},
      {"livelock", liveness, true},
      {"unread-message", liveness, true},
      {"service-stall", liveness, true},
      {"progress", liveness, true},
      // A timed model has neither stubborn sets nor proofs, and the check is vacuous in any other.
      {"timelock", supportsEveryMethod, true},
      // It has a search of its own, so it restricts no reduction of the other checks.
      {"temporal", {.partialOrder = true, .canonicalization = true}},
  });
}();

inline constexpr std::size_t checkCount = checkTraits.size();

[[nodiscard]] constexpr const CheckTraits& getTraits(Check check) {
  return checkTraits[static_cast<std::size_t>(check)];
}
[[nodiscard]] constexpr std::string_view getName(Check check) { return getTraits(check).name; }
[[nodiscard]] constexpr bool isLivenessCheck(Check check) { return getTraits(check).isLiveness; }

/// A selection of kinds of check, less individual declared properties.
class CheckSet {
 public:
  /// Only a property with a lower index in `ModelInfo::properties` can be skipped.
  static constexpr std::size_t maxSkippableProperties = 512;

  CheckSet() = default;
  CheckSet(std::initializer_list<Check> checks) {
    for (const Check check : checks) set(check);
  }

  [[nodiscard]] static CheckSet all() {
    CheckSet checks;
    checks.bits_.set();
    return checks;
  }
  /// Every kind but the liveness checks and temporal properties.
  [[nodiscard]] static CheckSet safety() {
    CheckSet checks;
    for (const Check check : all().toList()) checks.set(check, !isLivenessCheck(check) && check != Check::Temporal);
    return checks;
  }

  [[nodiscard]] bool has(Check check) const { return bits_[static_cast<std::size_t>(check)]; }
  /// Whether it has `check`, and does not skip `property`, an index into `ModelInfo::properties`.
  [[nodiscard]] bool has(Check check, std::optional<std::size_t> property) const {
    return has(check) && !(property && *property < maxSkippableProperties && skippedProperties_[*property]);
  }
  [[nodiscard]] bool hasLivenessChecks() const { return std::ranges::any_of(toList(), isLivenessCheck); }
  /// Whether every member has opted in to `method`.
  [[nodiscard]] bool supports(bool MethodSupport::* method) const {
    return std::ranges::all_of(toList(), [method](Check check) { return getTraits(check).support.*method; });
  }
  void set(Check check, bool isMember = true) { bits_[static_cast<std::size_t>(check)] = isMember; }

  void skipProperty(std::size_t property) { skippedProperties_.set(property); }

  /// In the order of `Check`.
  [[nodiscard]] std::vector<Check> toList() const {
    std::vector<Check> checks;
    for (std::size_t index = 0; index < checkCount; ++index) {
      if (bits_[index]) checks.push_back(static_cast<Check>(index));
    }
    return checks;
  }

  bool operator==(const CheckSet&) const = default;
  [[nodiscard]] friend CheckSet operator&(CheckSet left, CheckSet right) {
    left.bits_ &= right.bits_;
    left.skippedProperties_ |= right.skippedProperties_;
    return left;
  }
  [[nodiscard]] friend CheckSet operator-(CheckSet left, CheckSet right) {
    left.bits_ &= ~right.bits_;
    return left;
  }

 private:
  std::bitset<checkCount> bits_;
  std::bitset<maxSkippableProperties> skippedProperties_;
};

}  // namespace protoreach
