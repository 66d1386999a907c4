#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compiler/analysis/independence.h"
#include "compiler/analysis/ranking_function.h"
#include "compiler/analysis/stubborn_sets/partial_order.h"
#include "compiler/analysis/symmetry/canonicalization_plan.h"
#include "compiler/ir/kernel.h"

namespace protoreach::transform {

struct LivenessAnalyses {
  analysis::RankingFunction rankingFunction;
  /// Indexed by transition.
  std::vector<bool> isIrreversible;
};

/// The results of the analyses of one module. An absent or empty result disables the reduction or proof that needs it.
struct AnalysisResults {
  ir::StateLayout layout;
  std::optional<analysis::Independence> independence;
  analysis::Canonicalization canonicalization;
  std::shared_ptr<const ChannelProperties> channelProperties;
  std::optional<LivenessAnalyses> liveness;
  std::optional<analysis::PartialOrderAnalyses> stubbornSets;
};

}  // namespace protoreach::transform
