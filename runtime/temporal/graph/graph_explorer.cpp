#include "runtime/temporal/graph/graph_explorer.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace protoreach::temporal {
namespace {

/// The threads synchronise after this many batches each.
constexpr std::size_t chunksPerWorker = 32;
/// Fewer batches are not worth waking the other threads.
constexpr std::size_t minParallelChunks = 4;
constexpr Id idsPerBlock = 64;

}  // namespace

GraphExplorer::GraphExplorer(CompiledModel& model, std::span<const State> roots, Environment environment,
                             Canonicalization canonicalization, SelectorFactory createSelector)
    : model_(&model),
      environment_(environment),
      canonicalization_(std::move(canonicalization)),
      createSelector_(std::move(createSelector)),
      graph_(model.getModelInfo(), *environment.threadPool),
      expanders_(environment.threadPool->size()),
      chunks_(expanders_.size() == 1 ? 1 : chunksPerWorker * expanders_.size()) {
  for (Id id = 0; const Finding& finding : model.getModelInfo().findings) {
    if (finding.kind == FindingKind::CapacityExceeded) capacityFindings_.push_back(id);
    ++id;
  }
  for (const State& root : roots) {
    Id id = 0;
    while ((id = getExpander(0).internState(root)) == 0) graph_.getIndex().grow(*environment_.cancellation);
    roots_.push_back(id);
  }
  level_ = {1, graph_.getIndex().getEndId()};
}

BatchExpander& GraphExplorer::getExpander(unsigned workerIndex) {
  std::unique_ptr<BatchExpander>& expander = expanders_[workerIndex];
  if (!expander) {
    expander = std::make_unique<BatchExpander>(*model_, graph_, environment_.checks,
                                               canonicalization_.createCanonicalizer(*model_),
                                               createSelector_ ? createSelector_() : nullptr);
  }
  return *expander;
}

void GraphExplorer::releaseBlocks() {
  for (const std::unique_ptr<BatchExpander>& expander : expanders_) {
    if (expander) expander->releaseBlock();
  }
}

void GraphExplorer::expandLevel() {
  StateIndex& index = graph_.getIndex();
  const std::uint64_t stateCount = index.getStateCount();
  for (IdRange remaining = level_; remaining.size() > 0;) {
    std::size_t chunkCount = 0;
    while (chunkCount < chunks_.size() && remaining.size() > 0) {
      const IdRange run = index.findRun(remaining, batchSize);
      if (run.size() > 0) chunks_[chunkCount++].states = run;
      remaining.begin = run.end;
    }
    expandChunks(chunkCount);
    if (const auto reason = environment_.cancellation->poll(index.getStateCount(), depth_))
      throw SearchCancelled(*reason);
  }
  releaseBlocks();
  level_ = {level_.end, index.getEndId()};
  if (index.getStateCount() == stateCount) level_ = {};
  expandedStateCount_ = stateCount;
  ++depth_;
  if (isExhausted()) index.releaseHashTable();
}

void GraphExplorer::expandChunks(std::size_t chunkCount) {
  std::vector<std::uint8_t> isExpanded(chunkCount);
  for (;;) {
    std::atomic<std::size_t> nextChunk = 0;
    std::atomic<bool> isFull = false;
    const auto expandRemaining = [&](unsigned workerIndex) {
      BatchExpander& expander = getExpander(workerIndex);
      for (std::size_t chunk = 0; !isFull && (chunk = nextChunk++) < chunkCount;) {
        if (isExpanded[chunk] != 0) continue;
        isExpanded[chunk] = expander.expandChunk(chunks_[chunk], level_.end, idsPerBlock) ? 1 : 0;
        if (isExpanded[chunk] == 0) isFull = true;
      }
    };
    chunkCount >= minParallelChunks ? environment_.threadPool->run(expandRemaining) : expandRemaining(0);
    if (!isFull) break;
    releaseBlocks();
    graph_.getIndex().grow(*environment_.cancellation);
  }
  for (const GraphChunk& chunk : std::span(chunks_).first(chunkCount)) graph_.appendChunk(chunk);
}

std::vector<bool> GraphExplorer::collectFindingHits() const {
  std::vector<bool> hits(model_->getModelInfo().findings.size());
  for (const std::unique_ptr<BatchExpander>& expander : expanders_) {
    for (std::size_t id = 0; expander && id < hits.size(); ++id) hits[id] = hits[id] || expander->getFindingHits()[id];
  }
  return hits;
}

bool GraphExplorer::hasFinding(FindingKind kind) const {
  const std::vector<bool> hits = collectFindingHits();
  for (std::size_t id = 0; id < hits.size(); ++id) {
    if (hits[id] && model_->getModelInfo().findings[id].kind == kind) return true;
  }
  return false;
}

bool GraphExplorer::hasExceededCapacity() const {
  return std::ranges::any_of(expanders_, [this](const std::unique_ptr<BatchExpander>& expander) {
    return expander && std::ranges::any_of(capacityFindings_, [&](Id id) { return expander->getFindingHits()[id]; });
  });
}

bool GraphExplorer::hasSafetyViolation() const {
  return std::ranges::any_of(expanders_, [](const std::unique_ptr<BatchExpander>& expander) {
    return expander && expander->hasSafetyViolation();
  });
}

}  // namespace protoreach::temporal
