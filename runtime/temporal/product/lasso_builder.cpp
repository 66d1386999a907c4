#include "runtime/temporal/product/lasso_builder.h"

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>
#include <utility>

namespace protoreach::temporal {
namespace {

constexpr auto isNeverGoal = [](const auto&) { return false; };

}  // namespace

LassoBuilder::LassoBuilder(ProductGraph& product, const FairSccFinder& components, FairnessTable& fairness,
                           CutMode mode, CancellationToken& cancellation)
    : product_(&product),
      graph_(&product.getGraph()),
      components_(&components),
      fairness_(&fairness),
      mode_(mode),
      counter_(cancellation),
      visited_(product.getNumberCount()) {}

std::span<const ProductEdge> LassoBuilder::getSortedEdges(ProductNode node, bool staysInComponent) {
  sortedEdges_.clear();
  product_->forEachEdge(node, [&](const ProductEdge& edge) {
    if (!staysInComponent || components_->containsEdge(node, edge)) sortedEdges_.push_back(edge);
  });
  std::ranges::sort(sortedEdges_, {},
                    [this](const ProductEdge& edge) { return std::pair(getLabel(edge), edge.target.automatonState); });
  return sortedEdges_;
}

ProductPath LassoBuilder::tracePath(std::span<const ProductNode> roots, std::size_t visit, bool staysInComponent) {
  ProductPath path{.end = queue_[visit].node};
  for (; queue_[visit].parent != visit; visit = queue_[visit].parent) {
    const std::span<const ProductEdge> edges = getSortedEdges(queue_[queue_[visit].parent].node, staysInComponent);
    path.edges.push_back(*std::ranges::find(edges, queue_[visit].node, &ProductEdge::target));
  }
  std::ranges::reverse(path.edges);
  path.root = static_cast<std::size_t>(std::ranges::find(roots, queue_[visit].node) - roots.begin());
  return path;
}

ProductPath LassoBuilder::findPath(std::span<const ProductNode> roots, bool staysInComponent, const auto& isGoalNode,
                                   const auto& isGoalEdge) {
  for (const Visit& visit : queue_) visited_.reset(product_->getNumber(visit.node));
  queue_.clear();
  const auto addVisit = [this](ProductNode node, std::size_t parent) {
    if (visited_.test(product_->getNumber(node))) return;
    if (queue_.size() == std::numeric_limits<std::uint32_t>::max()) throw SearchCancelled(TerminationReason::Memory);
    visited_.set(product_->getNumber(node));
    queue_.push_back({node, static_cast<std::uint32_t>(parent)});
  };
  for (const ProductNode root : roots) addVisit(root, queue_.size());
  for (std::size_t visit = 0; visit < queue_.size(); ++visit) {
    counter_.countWork();
    const ProductNode node = queue_[visit].node;
    if (isGoalNode(node)) return tracePath(roots, visit, staysInComponent);
    for (const ProductEdge edge : getSortedEdges(node, staysInComponent)) {
      if (isGoalEdge(edge)) {
        ProductPath path = tracePath(roots, visit, staysInComponent);
        path.edges.push_back(edge);
        path.end = edge.target;
        return path;
      }
      addVisit(edge.target, visit);
    }
  }
  throw std::logic_error("the product has no path to the goal of a lasso");
}

ProductPath LassoBuilder::findStem(std::span<const ProductNode> roots) {
  const auto isGoal = [this](ProductNode node) {
    return product_->acceptsStaying(node, mode_) || components_->findComponent(node).has_value();
  };
  return findPath(roots, false, isGoal, isNeverGoal);
}

ProductPath LassoBuilder::findPathToStaying(std::span<const ProductNode> roots) {
  return findPath(
      roots, false, [this](ProductNode node) { return product_->acceptsStaying(node, mode_); }, isNeverGoal);
}

ProductPath LassoBuilder::findPathTo(std::span<const ProductNode> roots, ProductNode target) {
  return findPath(roots, false, [target](ProductNode node) { return node == target; }, isNeverGoal);
}

std::vector<ProductNode> LassoBuilder::findComponentEntries(std::span<const ProductNode> roots) {
  std::vector<ProductNode> entries;
  std::vector<bool> isEntered(components_->getComponentCount());
  const auto hasEnteredAll = [&](ProductNode node) {
    if (const std::optional<Id> component = components_->findComponent(node); component && !isEntered[*component]) {
      isEntered[*component] = true;
      entries.push_back(node);
    }
    return entries.size() == isEntered.size();
  };
  std::ignore = findPath(roots, false, hasEnteredAll, isNeverGoal);
  return entries;
}

ProductPath LassoBuilder::findProgress(ProductNode source, const FairnessTally& tally, std::uint64_t marks) {
  const std::size_t unmetWeakCount = tally.countUnmetConditions().weak;
  const auto disablesWeakCondition = [&](ProductNode node) {
    loadNode(node);
    std::set<Id> enabled;
    forEachExistingCondition(*graph_, node.state, mode_, *fairness_, 0, [&](Id condition, ConditionRole role) {
      if (role == ConditionRole::Regular && !fairness_->isStrong(condition) && tally.isUnmet(condition))
        enabled.insert(condition);
    });
    return enabled.size() < unmetWeakCount;
  };
  const auto takesCondition = [&](const ProductEdge& edge) {
    bool isGoal = (edge.marks & ~marks) != 0;
    fairness_->forEachCondition(0, getLabel(edge), [&](Id condition, ConditionRole role) {
      isGoal = isGoal || (role != ConditionRole::Request && tally.isUnmet(condition));
    });
    return isGoal;
  };
  return findPath({&source, 1}, true, disablesWeakCondition, takesCondition);
}

std::vector<ProductEdge> LassoBuilder::findCycle(ProductNode start) {
  FairnessTally tally(*fairness_);
  const auto enterNode = [&](ProductNode node) {
    loadNode(node);
    tally.addNode();
    forEachExistingCondition(*graph_, node.state, mode_, *fairness_, 0,
                             [&](Id condition, ConditionRole role) { tally.addExistingStep(condition, role); });
  };
  const auto closesCycle = [start](const ProductEdge& edge) { return edge.target == start; };
  std::vector<ProductEdge> cycle;
  std::uint64_t marks = 0;
  enterNode(start);
  for (ProductNode current = start;;) {
    const auto [unmetWeakCount, unmetStrongCount] = tally.countUnmetConditions();
    const bool isFair = unmetWeakCount + unmetStrongCount == 0 && marks == product_->getAutomaton().requiredMarks;
    if (isFair && current == start && !cycle.empty()) return cycle;
    // The way back may enable further strong conditions, so the cycle may pass `start` more than once.
    const ProductPath path =
        isFair ? findPath({&current, 1}, true, isNeverGoal, closesCycle) : findProgress(current, tally, marks);
    loadNode(current);
    for (const ProductEdge& edge : path.edges) {
      marks |= edge.marks;
      fairness_->forEachCondition(0, getLabel(edge),
                                  [&](Id condition, ConditionRole role) { tally.addTakenStep(condition, role); });
      enterNode(edge.target);
    }
    cycle.append_range(path.edges);
    current = path.end;
  }
}

}  // namespace protoreach::temporal
