#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/cli/command.h"
#include "runtime/program/model_info.h"

namespace protoreach {

/// `--only` and `--skip`. Each takes kinds of check and names of properties; a kind hides a property of the same name.
class CheckSelection {
 public:
  /// The options refer to this object.
  [[nodiscard]] Options createOptions();
  /// Selects `checks` without `skippedProperties`, unless `--only` is given. Ignores names that no property has.
  void setDefault(CheckSet checks, std::vector<std::string> skippedProperties);
  /// Returns the selection among `properties`, and ignores every name that is neither one of them nor a kind.
  [[nodiscard]] CheckSet select(std::span<const PropertyInfo> properties = {}) const;
  /// As `select`, but throws `std::invalid_argument` for an unknown name.
  [[nodiscard]] CheckSet selectOrThrow(std::span<const PropertyInfo> properties) const;

 private:
  struct Names {
    CheckSet kinds;
    std::vector<std::string> properties;

    void parse(std::string_view text);
  };

  Names included_;
  Names excluded_;
  Names default_{CheckSet::all()};
};

}  // namespace protoreach
