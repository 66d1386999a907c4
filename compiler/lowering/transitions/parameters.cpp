#include "compiler/lowering/transitions/parameters.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "compiler/ir/expression/loop.h"
#include "runtime/types/format.h"

namespace protoreach::lowering {
namespace {

/// Returns the value of the binder of each of `ranges`. The last one varies fastest, as in `forEachChoice`.
std::vector<Value> decodeParameter(std::span<const Interval> ranges, Value parameter) {
  std::vector<Value> values(ranges.size());
  for (std::size_t index = ranges.size(); index-- > 0;) {
    const auto count = static_cast<std::int64_t>(ranges[index].getSpan() + 1);
    values[index] = (index > 0 ? parameter % count : parameter) + ranges[index].low;
    parameter = parameter / count;
  }
  return values;
}

std::string describeChoice(const model::Model& model, std::span<const model::Binder> binders,
                           std::span<const Value> values) {
  std::string text;
  for (const auto& [binder, value] : std::views::zip(binders, values)) {
    const model::Local& local = model.locals[binder.local];
    text = appendChoice(text, local.name, model::format({.number = value.getConstant()}, *local.type));
  }
  return text;
}

}  // namespace

bool shouldUseParameter(const ExpressionLowering& start, const model::Transition& transition) {
  // Up to this many choices, the guard circuit tests unrolled guards much faster than a loop does.
  constexpr std::uint64_t maxUnrolledChoiceCount = 512;
  const LoweringContext& context = *start.context;
  const ir::Unrolling unrolling = context.module.pool->getUnrolling();
  const std::uint64_t count = countConstantChoices(transition.binders);
  if (unrolling == ir::Unrolling::Always || count <= (unrolling == ir::Unrolling::Never ? 1 : maxUnrolledChoiceCount))
    return false;
  // Late timeouts, `else` and temporal properties evaluate the guard or the events of a choice outside its transition.
  if (getTimeoutPriority(transition) || !context.model.temporalProperties.empty() ||
      std::ranges::any_of(start.instance->machine->transitions, &model::Transition::isElse))
    return false;
  std::uint64_t peerCount =
      summarizeBody(context.model, *context.module.pool, *start.instance->machine, transition.block).maxPeerCount;
  if (const auto* send = std::get_if<model::Send>(&transition.trigger); send != nullptr && send->to.index)
    peerCount = std::max(peerCount, context.model.machines[send->to.machine].getInstanceCount());
  // A binder that may be the index of a peer has to be constant, or else each choice would take time for each peer.
  return std::ranges::none_of(
      transition.binders, [&](const model::Binder& binder) { return *getConstantCount(binder.domain) <= peerCount; });
}

std::optional<ir::Transition> lowerWithParameter(const ExpressionLowering& start,
                                                 std::span<const model::Binder> binders,
                                                 const ChoiceLowering& lowerChoice) {
  LoweringContext& context = *start.context;
  std::vector<Interval> ranges;
  for (const model::Binder& binder : binders)
    context.recordUnrollFactor(ranges.emplace_back(*getConstantRange(binder.domain)).getSpan(), binder.domain);
  // This rejects too many choices at once, and before the count, which saturates, is relied on.
  const auto count = static_cast<std::int64_t>(countConstantChoices(binders));
  context.module.pool->chargeBudget(8 * count);

  ir::LoopBuilder builder(*context.module.pool, count);
  ExpressionLowering state = start;
  for (std::size_t index = 0; const Value value : decodeParameter(ranges, builder.getIndex()))
    state.locals[binders[index++].local] = value;
  const auto describe = [&](std::int64_t parameter) {
    return describeChoice(context.model, binders, decodeParameter(ranges, parameter));
  };
  std::optional<ir::Transition> transition = lowerChoice(state, describe(0));
  if (!transition) return std::nullopt;

  Label label = context.metadata.labels.back();
  const auto summary = context.effectSummaries.find(static_cast<Id>(transition->label.getConstant()));
  for (std::int64_t parameter = 1; parameter < count; ++parameter) {
    label.choices = describe(parameter);
    const Id id = context.addLabel(label);
    if (summary != context.effectSummaries.end())
      context.effectSummaries.emplace_hint(context.effectSummaries.end(), id, summary->second);
  }
  transition->label = transition->label + builder.getIndex();
  builder.skipUnlessPossible(transition->guard);
  transition->parameterLoop = builder.build();
  return transition;
}

}  // namespace protoreach::lowering
