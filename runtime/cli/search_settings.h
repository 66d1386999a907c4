#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/cli/check_selection.h"
#include "runtime/cli/command.h"
#include "runtime/disk/checkpoint.h"
#include "runtime/engine/engine.h"
#include "runtime/verification/verification_driver.h"

/// The options that `protoreach` and standalone verifiers share. Options refer to the object that created them.
namespace protoreach {

[[nodiscard]] Option makeBoundOption(std::optional<std::uint32_t>& bound);
/// The deadline is relative to the time at which the option is parsed.
[[nodiscard]] Option makeTimeOption(std::optional<Deadline>& deadline);

class SearchSettings {
 public:
  [[nodiscard]] Options createOptions();
  /// Returns the options without the checkpoint and the selection of properties, and accesses no file.
  [[nodiscard]] SearchOptions getSearchOptions(Cluster* cluster) const;
  /// Validates the settings, opens the checkpoint if `--checkpoint` is given, and returns the complete options.
  /// `checkpointIdentity` has the parameters of the search other than `specification` and the options of this class.
  [[nodiscard]] SearchOptions prepareSearch(const ModelInfo& specification, CheckpointIdentity checkpointIdentity,
                                            Cluster* cluster);
  /// `isBoundFixed` is true if `--bound` was given.
  [[nodiscard]] BoundOptions getBoundOptions(bool isBoundFixed) const {
    return {isBoundFixed, boundOptions_.effortMultiplier, boundOptions_.requiresBoundedChannels};
  }
  [[nodiscard]] const std::optional<std::string>& getCheckpointPath() const { return checkpointPath_; }

 private:
  [[nodiscard]] CheckpointIdentity getCheckpointIdentity(const ModelInfo& specification, CheckSet checks) const;

  CheckSelection checkSelection_;
  SearchOptions searchOptions_;
  BoundOptions boundOptions_;
  std::optional<std::string> checkpointPath_;
  std::optional<double> checkpointIntervalSeconds_;
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace protoreach
