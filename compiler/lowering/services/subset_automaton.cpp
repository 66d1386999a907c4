#include "compiler/lowering/services/subset_automaton.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler/lowering/transitions/transition_lowering.h"
#include "runtime/program/metadata/service_automaton.h"

namespace protoreach::lowering {
namespace {

/// Limits the product of the numbers of sets and of letters.
constexpr std::uint64_t maxTableSize = 16'000'000;
constexpr std::uint64_t maxSetCount = 500'000;
/// Limits the visits to edges and chunks, which take a few nanoseconds each.
constexpr std::uint64_t maxVisitCount = 400'000'000;
/// Limits the chunks of the sets and of the closures together.
constexpr std::uint64_t maxChunkCount = 16'000'000;

/// A set of configurations that is closed under `tau`, with the coverage and the first failure of the edges taken.
struct ClosedSet {
  std::vector<std::uint64_t> chunks;
  std::vector<std::int32_t> coverageMasks;
  std::optional<Id> failure;
};

/// Builds one set after another in a dense bit set, in time proportional to the number of its non-empty chunks.
class ClosedSetBuilder {
 public:
  ClosedSetBuilder(const ConfigurationGraph& graph, const model::Machine& service)
      : graph_(graph), bits_(graph.configurations.size() / ServiceAutomaton::chunkSize + 1) {
    set_.coverageMasks.resize((service.transitions.size() + service.states.size()) / ServiceTables::flagsPerElement +
                              1);
  }

  void clear() {
    for (const Id index : usedChunks_) bits_[index] = 0;
    usedChunks_.clear();
    std::ranges::fill(set_.coverageMasks, 0);
    set_.failure.reset();
  }

  [[nodiscard]] bool contains(Id configuration) const {
    return (bits_[configuration / ServiceAutomaton::chunkSize] >> configuration % ServiceAutomaton::chunkSize & 1U) !=
           0;
  }

  void insert(Id configuration) {
    insertChunk(configuration / ServiceAutomaton::chunkSize, 1U << configuration % ServiceAutomaton::chunkSize);
  }

  void markCovered(std::size_t flagIndex) {
    set_.coverageMasks[flagIndex / ServiceTables::flagsPerElement] |= 1 << flagIndex % ServiceTables::flagsPerElement;
  }

  /// Records that `edge` is taken. Returns whether its target has yet to be inserted.
  bool takeEdge(const ConfigurationGraph::Edge& edge) {
    markCovered(edge.transition);
    if (edge.failure) keepFirstFailure(graph_, set_.failure, edge.failure);
    return !edge.failure && !contains(edge.target);
  }

  void merge(const ClosedSet& other) {
    for (const std::uint64_t chunk : other.chunks)
      insertChunk(static_cast<Id>(chunk >> ServiceAutomaton::chunkSize), static_cast<std::uint32_t>(chunk));
    for (std::size_t index = 0; index < set_.coverageMasks.size(); ++index)
      set_.coverageMasks[index] |= other.coverageMasks[index];
    if (other.failure) keepFirstFailure(graph_, set_.failure, other.failure);
  }

  /// The result is valid until the next call of `clear`.
  const ClosedSet& buildSet() {
    std::ranges::sort(usedChunks_);
    set_.chunks.clear();
    for (const Id index : usedChunks_)
      set_.chunks.push_back(std::uint64_t{index} << ServiceAutomaton::chunkSize | bits_[index]);
    return set_;
  }

 private:
  void insertChunk(Id index, std::uint32_t bits) {
    if (bits_[index] == 0) usedChunks_.push_back(index);
    bits_[index] |= bits;
  }

  const ConfigurationGraph& graph_;
  std::vector<std::uint32_t> bits_;
  std::vector<Id> usedChunks_;
  ClosedSet set_;
};

class SubsetExplorer {
 public:
  SubsetExplorer(const ConfigurationGraph& graph, const model::Machine& service)
      : graph_(graph), service_(service), closures_(graph.configurations.size()) {}

  SubsetAutomaton buildAutomaton() && {
    addInitialSet();
    std::vector<std::vector<const Edge*>> edgesByLetter(graph_.letterCount);
    for (Id set = 0; set < automaton_.sets.size(); ++set) {
      enforceLimits();
      ServiceAutomaton::forEachMember(automaton_.sets[set], [&](Id member) {
        for (const Edge& edge : graph_.configurations[member].eventEdges) edgesByLetter[edge.letter].push_back(&edge);
      });
      for (std::vector<const Edge*>& edges : edgesByLetter) {
        automaton_.outcomes.push_back(edges.empty() ? ServiceTables::refusal : computeOutcome(edges));
        edges.clear();
      }
    }
    return std::move(automaton_);
  }

 private:
  using Edge = ConfigurationGraph::Edge;

  void enforceLimits() const {
    const std::uint64_t maxCount = std::min(maxSetCount, maxTableSize / std::max(graph_.letterCount, Id{1}));
    if (automaton_.sets.size() > maxCount) throw makeServiceSizeError(service_, maxCount, "sets of configurations");
    if (automaton_.sets.getElements().size() + closureChunkCount_ > maxChunkCount)
      throw makeServiceSizeError(service_, maxChunkCount, "members in its sets of configurations");
    if (visitCount_ > maxVisitCount)
      throw makeServiceSizeError(service_, maxVisitCount, "steps from the members of its sets of configurations");
  }

  /// Returns the configurations that `tau` transitions reach from `source`.
  const ClosedSet& getClosure(Id source) {
    if (!closures_[source].chunks.empty()) return closures_[source];
    enforceLimits();
    closureBuilder_.clear();
    closureBuilder_.insert(source);
    for (std::vector pending{source}; !pending.empty();) {
      const ConfigurationGraph::Configuration& configuration = graph_.configurations[pending.back()];
      pending.pop_back();
      closureBuilder_.markCovered(service_.transitions.size() + configuration.state);
      visitCount_ += configuration.tauEdges.size();
      for (const Edge& edge : configuration.tauEdges) {
        if (!closureBuilder_.takeEdge(edge)) continue;
        closureBuilder_.insert(edge.target);
        pending.push_back(edge.target);
      }
    }
    closures_[source] = closureBuilder_.buildSet();
    closureChunkCount_ += closures_[source].chunks.size();
    return closures_[source];
  }

  void insertClosure(Id source) {
    const ClosedSet& closure = getClosure(source);
    visitCount_ += closure.chunks.size();
    builder_.merge(closure);
  }

  void addInitialSet() {
    for (Id id = 0; id < graph_.configurations.size(); ++id) {
      if (graph_.configurations[id].isInitial && !builder_.contains(id)) insertClosure(id);
    }
    const ClosedSet& set = builder_.buildSet();
    if (set.failure) {
      const Finding& failure = graph_.failures[*set.failure];
      throw CompileError(
          {.code = "service-fails",
           .message = fmt::format("a `tau` transition of the service `{}` fails before the first event", service_.name),
           .primary = SpanLabel{failure.span, failure.message}});
    }
    automaton_.sets.intern(set.chunks);
    automaton_.initialCoverageMasks = set.coverageMasks;
  }

  std::int32_t computeOutcome(const std::vector<const Edge*>& edges) {
    visitCount_ += edges.size();
    builder_.clear();
    for (const Edge* edge : edges) {
      if (builder_.takeEdge(*edge)) insertClosure(edge->target);
    }
    const ClosedSet& set = builder_.buildSet();
    if (set.failure) return static_cast<std::int32_t>(1 + *set.failure);
    success_.assign(1, static_cast<std::int32_t>(automaton_.sets.intern(set.chunks)));
    for (const std::int32_t mask : set.coverageMasks) success_.push_back(mask);
    return static_cast<std::int32_t>(1 + graph_.failures.size() + automaton_.successes.intern(success_));
  }

  const ConfigurationGraph& graph_;
  const model::Machine& service_;
  SubsetAutomaton automaton_;
  /// By configuration; empty until it is needed.
  std::vector<ClosedSet> closures_;
  ClosedSetBuilder closureBuilder_{graph_, service_};
  ClosedSetBuilder builder_{graph_, service_};
  std::vector<std::int32_t> success_;
  std::uint64_t visitCount_ = 0;
  std::uint64_t closureChunkCount_ = 0;
};

}  // namespace

SubsetAutomaton buildSubsetAutomaton(const ConfigurationGraph& graph, const model::Machine& service) {
  return SubsetExplorer(graph, service).buildAutomaton();
}

void keepFirstFailure(const ConfigurationGraph& graph, std::optional<Id>& first, std::optional<Id> failure) {
  const auto getSortKey = [&](Id id) { return std::pair(getAbortKind(graph.failures[id]), graph.failures[id].span); };
  if (failure && (!first || getSortKey(*failure) < getSortKey(*first))) first = failure;
}

}  // namespace protoreach::lowering
