#include "runtime/temporal/product/fair_scc_finder.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace protoreach::temporal {

FairSccFinder::FairSccFinder(ProductGraph& product, const ReachableSet& reachable, FairnessTable& fairness,
                             CutMode mode, CancellationToken& cancellation)
    : product_(&product),
      graph_(&product.getGraph()),
      fairness_(&fairness),
      mode_(mode),
      counter_(cancellation),
      tally_(fairness),
      idBits_(product.getIdBits()),
      stateEnd_(graph_->getExpandedEnd()) {
  for (Id id = 0; const Automaton::State& state : product.getAutomaton().states) {
    const bool hasPlane = state.acceptingScc && reachable.hasAutomatonState[id] != 0;
    automatonSccs_.push_back(hasPlane ? *state.acceptingScc : noPlane);
    planes_.push_back(hasPlane ? static_cast<Id>(planeStates_.size()) : noPlane);
    if (hasPlane) planeStates_.push_back(id);
    ++id;
  }
  const std::uint64_t slotCount = std::uint64_t{planeStates_.size()} << idBits_;
  if (slotCount == 0) return;
  if (slotCount > std::uint64_t{1} << 32U) throw SearchCancelled(TerminationReason::Memory);

  candidates_ = BitArray(slotCount);
  for (const Id automatonState : planeStates_) {
    for (Id state = 0; state < stateEnd_; state += 64) {
      const ProductNode node{state, automatonState};
      candidates_.setWord(getSlot(node) / 64, reachable.nodes.getWord(product.getNumber(node) / 64));
    }
  }
  // Each round splits the candidates into strongly connected components, and keeps what refinement leaves of them.
  for (std::uint64_t candidateCount = 0; (candidateCount = trimCandidates()) > 0;) {
    if (!fair_.isAllocated()) {
      fair_ = BitArray(slotCount);
      nextCandidates_ = BitArray(slotCount);
      positions_ = MappedBuffer(slotCount / 2, MappedBuffer::Use::Dense);
      stack_ = MappedBuffer(candidateCount / 2 + 1, MappedBuffer::Use::Sparse);
      boundaries_ = MappedBuffer(candidateCount / 2 + 1, MappedBuffer::Use::Sparse);
      frames_ = MappedBuffer(candidateCount, MappedBuffer::Use::Sparse);
    }
    forEachSlot(candidates_, [this](Slot slot) { searchComponents(slot); });
    if (!std::exchange(hasNextCandidates_, false)) break;
    std::swap(candidates_, nextCandidates_);
  }
  stack_ = {};
  boundaries_ = {};
  frames_ = {};
}

std::optional<Id> FairSccFinder::findComponent(ProductNode node) const {
  if (componentCount_ == 0 || planes_[node.automatonState] == noPlane || !fair_.test(getSlot(node)))
    return std::nullopt;
  return getPositions()[getSlot(node)];
}

bool FairSccFinder::containsEdge(ProductNode source, const ProductEdge& edge) const {
  return findComponent(edge.target) == findComponent(source) && isUsable(source, edge);
}

bool FairSccFinder::hasCandidateEdge(ProductNode node) {
  if (product_->hasEventAtoms() || removedEdges_.isAllocated())
    return product_->findEdge(node, [&](const ProductEdge& edge) { return isCandidateEdge(node, edge); });
  return std::ranges::any_of(product_->getCommonMoves(node), [&](ProductGraph::Move move) {
    if (automatonSccs_[move.target] != automatonSccs_[node.automatonState]) return false;
    const Slot first = getSlot({0, move.target});
    return product_->findSuccessor(node.state, [this, first](Id target) { return candidates_.test(first + target); });
  });
}

std::uint64_t FairSccFinder::trimCandidates() {
  // Most edges lead to higher ids, so a descending sweep removes whole chains.
  for (;;) {
    std::uint64_t keptCount = 0;
    std::uint64_t removedCount = 0;
    for (std::uint64_t plane = planeStates_.size(); plane-- > 0;) {
      const std::uint64_t firstWord = (plane << idBits_) / 64;
      for (std::uint64_t word = firstWord + (stateEnd_ + 63) / 64; word-- > firstWord;) {
        for (std::uint64_t bits = candidates_.getWord(word); bits != 0; bits ^= std::bit_floor(bits)) {
          counter_.countWork();
          const auto slot = static_cast<Slot>(word * 64 + std::bit_width(bits) - 1);
          const bool isKept = hasCandidateEdge(getNode(slot));
          ++(isKept ? keptCount : removedCount);
          if (!isKept) candidates_.reset(slot);
        }
      }
    }
    // The depth-first search reads memory at random, so it costs as much for one node as a sweep for many.
    constexpr std::uint64_t searchCostFactor = 32;
    if (keptCount == 0 || removedCount <= keptCount / searchCostFactor) return keptCount;
  }
}

/// Gabow's path-based algorithm. The nodes of a finished component stop being candidates.
void FairSccFinder::searchComponents(Slot root) {
  std::uint32_t* positions = getPositions();
  Slot* stack = getStack();
  auto* frames = reinterpret_cast<Frame*>(frames_.data());
  auto* boundaries = reinterpret_cast<std::uint32_t*>(boundaries_.data());
  std::uint32_t stackSize = 0;
  std::uint32_t frameCount = 0;
  std::uint32_t boundaryCount = 0;
  const auto enterNode = [&](Slot slot) {
    stack[stackSize++] = slot;
    boundaries[boundaryCount++] = positions[slot] = stackSize;
    frames[frameCount++] = {slot, 0};
  };
  for (enterNode(root); frameCount > 0;) {
    counter_.countWork();
    Frame& frame = frames[frameCount - 1];
    const ProductNode node = getNode(frame.slot);
    const auto descendIfUnvisited = [&](const ProductEdge& edge) {
      if (!isCandidateEdge(node, edge)) return false;
      const std::uint32_t position = positions[getSlot(edge.target)];
      if (position != 0) {
        while (boundaries[boundaryCount - 1] > position) --boundaryCount;
        return false;
      }
      // The step is resumed, since it may have further moves.
      frame.finishedCount = static_cast<std::uint32_t>(edge.index - graph_->getFirstEdge(node.state));
      enterNode(getSlot(edge.target));
      return true;
    };
    if (product_->findEdge(node, descendIfUnvisited, frame.finishedCount)) continue;
    --frameCount;
    const std::uint32_t position = positions[frame.slot];
    if (boundaries[boundaryCount - 1] != position) continue;
    --boundaryCount;
    finishComponent({stack + position - 1, stack + stackSize});
    stackSize = position - 1;
  }
}

void FairSccFinder::finishComponent(std::span<const Slot> component) {
  const bool isAccepting = tallyComponent(component) == product_->getAutomaton().requiredMarks;
  const auto [unmetWeakCount, unmetStrongCount] = tally_.countUnmetConditions();
  // A subgraph has no further marks, and fails an unmet weak condition too.
  const bool mayBeFair = isAccepting && unmetWeakCount == 0;
  if (mayBeFair && unmetStrongCount > 0) refineComponent(component);
  const bool isFair = mayBeFair && unmetStrongCount == 0;
  for (const Slot slot : component) {
    candidates_.reset(slot);
    getPositions()[slot] = isFair ? componentCount_ : 0;
    if (isFair) fair_.set(slot);
  }
  if (isFair) ++componentCount_;
}

void FairSccFinder::forEachLoadedNode(std::span<const Slot> component, const auto& visit) {
  std::array<Id, batchSize> states;
  for (std::size_t first = 0; first < component.size(); first += batchSize) {
    const std::size_t count = std::min(batchSize, component.size() - first);
    for (std::size_t row = 0; row < count; ++row) {
      states[row] = getNode(component[first + row]).state;
      graph_->prefetchEdges(states[row]);
    }
    fairness_->loadStates(*graph_, std::span(states).first(count));
    for (std::size_t row = 0; row < count; ++row) {
      counter_.countWork();
      visit(getNode(component[first + row]), row);
    }
  }
}

// In the next two functions, a candidate edge is one within the component: the search has finished every other
// component that it reaches.

std::optional<std::uint64_t> FairSccFinder::tallyComponent(std::span<const Slot> component) {
  tally_.clear();
  if (component.size() == 1 && !hasCandidateEdge(getNode(component.front()))) return std::nullopt;

  std::uint64_t marks = 0;
  const std::span<const StepClass> stepClasses = graph_->getStepClasses();
  forEachLoadedNode(component, [&](ProductNode node, std::size_t row) {
    tally_.addNode();
    forEachExistingCondition(*graph_, node.state, mode_, *fairness_, row,
                             [this](Id condition, ConditionRole role) { tally_.addExistingStep(condition, role); });
    product_->forEachEdge(node, [&](const ProductEdge& edge) {
      if (!isCandidateEdge(node, edge)) return;
      marks |= edge.marks;
      fairness_->forEachCondition(row, stepClasses[edge.stepClass].label,
                                  [this](Id condition, ConditionRole role) { tally_.addTakenStep(condition, role); });
    });
  });
  return marks;
}

void FairSccFinder::refineComponent(std::span<const Slot> component) {
  const std::span<const StepClass> stepClasses = graph_->getStepClasses();
  forEachLoadedNode(component, [&](ProductNode node, std::size_t row) {
    bool isKept = true;
    forEachExistingCondition(*graph_, node.state, mode_, *fairness_, row, [&](Id condition, ConditionRole role) {
      isKept = isKept && !(role == ConditionRole::Regular && tally_.isUnmet(condition));
    });
    if (!isKept) return;
    nextCandidates_.set(getSlot(node));
    hasNextCandidates_ = true;
    product_->forEachEdge(node, [&](const ProductEdge& edge) {
      fairness_->forEachCondition(row, stepClasses[edge.stepClass].label, [&](Id condition, ConditionRole role) {
        if (role != ConditionRole::Request || !tally_.isUnmet(condition)) return;
        if (!removedEdges_.isAllocated()) removedEdges_ = BitArray(graph_->getEdgeCount() * planeStates_.size());
        removedEdges_.set(getEdgeBit(node, edge));
      });
    });
  });
}

}  // namespace protoreach::temporal
