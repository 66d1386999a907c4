#include "runtime/temporal/product/reachable_set.h"

#include <algorithm>
#include <utility>

#include "runtime/temporal/product/cancellation_counter.h"

namespace protoreach::temporal {
namespace {

/// Sweeps once over the node numbers, which reads the edges sequentially. A node that is reached behind the sweep goes
/// on a stack instead.
class ReachabilitySweep {
 public:
  ReachabilitySweep(ProductGraph& product, CancellationToken& cancellation)
      : product_(product),
        counter_(cancellation),
        result_{BitArray(product.getNumberCount()), std::vector<std::uint8_t>(product.getAutomaton().states.size())} {}

  ReachableSet run(std::span<const ProductNode> roots) && {
    const Id stateEnd = product_.getGraph().getExpandedEnd();
    for (const ProductNode root : roots) addNode(root);
    hasAllInitialNodes_ = reachesAllInitialNodes(roots);
    for (Id state = 1; hasAllInitialNodes_ && state < stateEnd; ++state) result_.nodes.set(state);

    for (Id automatonState = 0; automatonState < result_.hasAutomatonState.size(); ++automatonState) {
      if (result_.hasAutomatonState[automatonState] == 0) continue;
      const std::uint64_t first = product_.getNumber({0, automatonState});
      result_.nodes.forEachBit(first, first + stateEnd, [&](std::uint64_t number) {
        sweepPosition_ = number;
        expandNode({static_cast<Id>(number - first), automatonState});
        while (!stack_.empty()) {
          const ProductNode node = stack_.back();
          stack_.pop_back();
          expandNode(node);
        }
      });
    }
    return std::move(result_);
  }

 private:
  /// Whether the automaton can stay in its initial state on every path of the graph, as that of a response property
  /// does. The ids of a gap then count as reachable, which is harmless since they have no edge and no stay atom.
  [[nodiscard]] bool reachesAllInitialNodes(std::span<const ProductNode> roots) const {
    const auto isUnconditionalLoop = [](const Automaton::Transition& transition) {
      return transition.target == 0 && transition.guard == Cube();
    };
    return !product_.hasFailingStates() &&
           std::ranges::all_of(roots, [](ProductNode root) { return root.automatonState == 0; }) &&
           std::ranges::any_of(product_.getAutomaton().states[0].transitions, isUnconditionalLoop);
  }

  void addNode(ProductNode node) {
    const std::uint64_t number = product_.getNumber(node);
    if (number < sweepPosition_ && !result_.nodes.test(number)) stack_.push_back(node);
    result_.nodes.set(number);
    result_.hasAutomatonState[node.automatonState] = 1;
  }

  void expandNode(ProductNode node) {
    counter_.countWork();
    // A state that allows staying with the cuts enabled also allows it without them.
    if (product_.acceptsStaying(node, CutMode::Removed)) {
      result_.acceptsStaying[static_cast<std::size_t>(CutMode::Removed)] = true;
      result_.acceptsStaying[static_cast<std::size_t>(CutMode::Enabled)] |=
          product_.acceptsStaying(node, CutMode::Enabled);
    }
    if (product_.hasEventAtoms()) {
      product_.forEachEdge(node, [&](const ProductEdge& edge) {
        if (!hasAllInitialNodes_ || edge.target.automatonState != 0) addNode(edge.target);
      });
      return;
    }
    for (const ProductGraph::Move move : product_.getCommonMoves(node)) {
      if (hasAllInitialNodes_ && move.target == 0) continue;
      canStandIn(node, move.target) ? addNode({node.state, move.target}) : addSuccessors(node.state, move.target);
    }
  }

  /// Whether the node with the state of `node` and the automaton state `target` has exactly the edges of `node` that
  /// lead to `target`. Counting it as reachable then saves a second scan of those edges, as for each request of a
  /// response property. It is harmless: if it lies on a cycle, it is reachable.
  [[nodiscard]] bool canStandIn(ProductNode node, Id target) {
    const ProductNode standIn{node.state, target};
    if (target <= node.automatonState || product_.acceptsStaying(standIn, CutMode::Removed)) return false;
    const std::span<const ProductGraph::Move> moves = product_.getCommonMoves(standIn);
    return moves.size() == 1 && moves.front().target == target;
  }

  void addSuccessors(Id state, Id automatonState) {
    result_.hasAutomatonState[automatonState] = 1;
    const std::uint64_t first = product_.getNumber({0, automatonState});
    product_.findSuccessor(state, [this, first, automatonState, position = sweepPosition_](Id target) {
      // One branch, which is rarely taken.
      const bool isNewAndBehind = (static_cast<unsigned>(first + target < position) &
                                   static_cast<unsigned>(!result_.nodes.test(first + target))) != 0;
      result_.nodes.set(first + target);
      if (isNewAndBehind) stack_.push_back({target, automatonState});
      return false;
    });
  }

  ProductGraph& product_;
  CancellationCounter counter_;
  ReachableSet result_;
  bool hasAllInitialNodes_ = false;
  std::uint64_t sweepPosition_ = 0;
  std::vector<ProductNode> stack_;
};

}  // namespace

ReachableSet computeReachableSet(ProductGraph& product, std::span<const ProductNode> roots,
                                 CancellationToken& cancellation) {
  return ReachabilitySweep(product, cancellation).run(roots);
}

}  // namespace protoreach::temporal
