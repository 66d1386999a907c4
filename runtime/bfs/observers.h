#pragma once

#include <memory>
#include <vector>

#include "runtime/bfs/search_observer.h"
#include "runtime/bfs/search_statistics.h"
#include "runtime/engine/search_options.h"
#include "runtime/liveness/off_grid/off_grid_candidate_filter.h"
#include "runtime/liveness/scc_candidate_filter.h"

namespace protoreach {

/// Counts transitions and violations, and reports each new violation to `SearchOptions::onViolation`.
class StatisticsObserver final : public SearchObserver {
 public:
  StatisticsObserver(const ModelInfo& modelInfo, const SearchOptions& options, unsigned threadCount)
      : modelInfo_(&modelInfo),
        options_(&options),
        workerStatistics_(threadCount, SearchStatistics(modelInfo)),
        duplicateStatistics_(options.spillDirectory ? threadCount : 0, workerStatistics_.front()) {}

  void onBatchExpanded(unsigned workerIndex, const Batch& batch, std::uint64_t depth) override {
    SearchStatistics& statistics = workerStatistics_[workerIndex];
    for (const Id finding : statistics.addBatch(*modelInfo_, options_->checks, batch, depth))
      notify(statistics, finding);
  }

  void onDuplicatesExpanded(unsigned workerIndex, const Batch& batch) override {
    duplicateStatistics_[workerIndex].addBatch(*modelInfo_, options_->checks, batch, 0);
  }

  void restore(const SearchStatistics& saved) {
    workerStatistics_.front().merge(saved);
    for (Id finding = 0; finding < saved.violatingStates.size(); ++finding) {
      if (saved.violatingStates[finding]) notify(saved, finding);
    }
  }

  /// Whether any thread has set `flag`.
  [[nodiscard]] bool isSet(bool SearchStatistics::* flag) const { return std::ranges::any_of(workerStatistics_, flag); }

  void addTo(SearchStatistics& total) const {
    for (const SearchStatistics& statistics : workerStatistics_) total.merge(statistics);
    for (const SearchStatistics& duplicates : duplicateStatistics_) total.subtractDuplicateCounts(duplicates);
  }

 private:
  void notify(const SearchStatistics& statistics, Id finding) const {
    options_->onViolation(*modelInfo_,
                          makeViolation(modelInfo_->findings[finding], statistics.violatingStates[finding]->label));
  }

  const ModelInfo* modelInfo_;
  const SearchOptions* options_;
  std::vector<SearchStatistics> workerStatistics_;
  std::vector<SearchStatistics> duplicateStatistics_;
};

/// Runs an `SccCandidateFilter` on each thread, and with `TimeReduction::Scale` also an `OffGridCandidateFilter`.
class SccCandidateObserver final : public SearchObserver {
 public:
  SccCandidateObserver(CompiledModel& model, const LivenessChecker& checker, unsigned threadCount)
      : model_(&model), checker_(&checker), filters_(threadCount), offGridFilters_(threadCount) {}

  void onBatchExpanded(unsigned workerIndex, const Batch& batch, std::uint64_t /*depth*/) override {
    if (!checker_->hasConditions()) return;
    addBatch(filters_[workerIndex], batch);
    if (model_->getModelInfo().timeReduction == TimeReduction::Scale) addBatch(offGridFilters_[workerIndex], batch);
  }

  /// Finishes the walks in progress, and appends the candidates found since the last call to `candidates`.
  void collectCandidates(std::vector<SccCandidate>& candidates) {
    const auto takeCandidates = [&candidates](const auto& filter) {
      if (filter) std::ranges::move(filter->takeCandidates(), std::back_inserter(candidates));
    };
    std::ranges::for_each(filters_, takeCandidates);
    std::ranges::for_each(offGridFilters_, takeCandidates);
  }

 private:
  template <class Filter>
  void addBatch(std::unique_ptr<Filter>& filter, const Batch& batch) {
    if (!filter) filter = std::make_unique<Filter>(*model_, *checker_);
    filter->addBatch(batch);
  }

  CompiledModel* model_;
  const LivenessChecker* checker_;
  std::vector<std::unique_ptr<SccCandidateFilter>> filters_;
  std::vector<std::unique_ptr<OffGridCandidateFilter>> offGridFilters_;
};

}  // namespace protoreach
