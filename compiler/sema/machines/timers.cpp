#include "compiler/sema/machines/timers.h"

#include "compiler/sema/expressions/constants.h"
#include "compiler/sema/expressions/expressions.h"
#include "compiler/sema/machines/statements.h"
#include "compiler/sema/types/conversions.h"
#include "compiler/sema/types/type_syntax.h"
#include "runtime/types/format.h"

namespace protoreach::sema {
namespace {

struct DurationExpr {
  Expr earliest;
  std::optional<Expr> latest;
};

DurationExpr checkDuration(const Scope& scope, const Node& node) {
  if (node.kind == Kind::Parenthesized) return checkDuration(scope, node.getNamedChild(0));
  if (node.kind != Kind::Range) return {.earliest = checkExprAgainstType(scope, node, getIntType())};
  return {.earliest = checkExprAgainstType(scope, node.getNamedChild(0), getIntType()),
          .latest = checkExprAgainstType(scope, node.getNamedChild(1), getIntType())};
}

std::optional<std::string> findDurationError(model::Duration duration) {
  if (duration.earliest < 0) return fmt::format("the duration {} is negative", duration.earliest);
  if (duration.earliest <= duration.latest) return std::nullopt;
  return fmt::format("the duration {}..{} is empty", duration.earliest, duration.latest);
}

std::optional<model::Duration> evaluateCheckedDuration(Context& context, const DurationExpr& expr, Span span,
                                                       std::int64_t self) {
  const auto earliest = evaluateAndCheck(context, expr.earliest, getIntType(), self);
  const auto latest = expr.latest ? evaluateAndCheck(context, *expr.latest, getIntType(), self) : earliest;
  if (!earliest || !latest) return std::nullopt;
  const model::Duration duration{.earliest = earliest->number, .latest = latest->number};
  const auto error = findDurationError(duration);
  if (!error) return duration;
  context.diagnostics.report(Code::ConstantFails, span, "{}", *error);
  return std::nullopt;
}

const Declaration* resolveTimer(const MachineScope& machine, const Node& name) {
  auto& context = machine.scope.context;
  if (machine.timers.contains(name.text)) return context.resolveName(machine.timers, name, "timer");
  context.reportUnknown(name, "timer", machine.declaration.name, nullptr, &machine.timers);
  return nullptr;
}

/// Checks that `use` has an `index` if and only if `timer` is an array.
bool checkTimerIndexing(Context& context, const Declaration& timer, const Node& index, Span use) {
  if (static_cast<bool>(index) == static_cast<bool>(timer.type)) return true;
  context.diagnostics
      .report(Code::WrongKind, use, "`{}` is {}", timer.name,
              index ? "a single timer, so it takes no index" : "a timer array, so this needs an index")
      .addRelated(timer.span, "declared here");
  return false;
}

}  // namespace

void checkTimer(const MachineScope& machine, Declaration& declaration) {
  auto& context = machine.scope.context;
  const auto& node = *declaration.node;
  const auto& owner = machine.getMachine();
  auto& timer = machine.getMachine().timers[declaration.id];
  rejectInService(machine.scope, node.span, "have a timer");
  if (declaration.name == "late") {
    context.diagnostics.report(Code::ReservedWord, declaration.span, "a timer cannot be named `late`")
        .addHelp("`timeout late` has another meaning");
  }
  if (node.findToken("[")) {
    const auto index = checkScalarType(machine.scope, node.getNamedChild(1));
    const auto array = context.checkTypeLimits(context.types.makeArray(index, getBoolType()), node.span);
    timer.index = declaration.type = isError(array) ? array : index;
    declaration.typeText = "[" + model::format(*index) + "]";
  }
  const auto& initializer = node.findChild(Kind::Initializer).getNamedChild(0);
  if (!initializer) return;
  const auto expr = checkDuration(machine.scope.makeChild(initializer.span, AccessLevel::InitialValue), initializer);
  while (timer.initial.size() < owner.getInstanceCount()) {
    const auto self = (owner.index ? owner.index->low : 0) + std::ssize(timer.initial);
    const auto duration = evaluateCheckedDuration(context, expr, initializer.span, self);
    if (!duration) return;
    timer.initial.push_back(*duration);
  }
}

std::optional<model::Duration> evaluateDuration(const Scope& scope, const Node& node) {
  return evaluateCheckedDuration(scope.context, checkDuration(scope, node), node.span, 0);
}

std::optional<model::TimerRef> checkTimerRef(const Scope& scope, const Node& node) {
  const auto* timer = resolveTimer(*scope.machine, node.getNamedChild(0));
  const auto& index = node.getNamedChild(1);
  if (timer == nullptr || !checkTimerIndexing(scope.context, *timer, index, node.span)) return std::nullopt;
  if (!index) return model::TimerRef{.timer = timer->id};
  return model::TimerRef{.timer = timer->id, .index = checkIndexes(scope, node, timer->type)};
}

std::optional<model::StartTimer> checkStartTimer(const Scope& scope, const Node& node) {
  auto& context = scope.context;
  auto timer = checkTimerRef(scope, node.getNamedChild(0));
  const auto& arguments = node.findChild(Kind::Arguments);
  if (std::ranges::distance(arguments.getNamedChildren()) != 1) {
    context.diagnostics
        .report(Code::ArgumentCount, arguments ? arguments.span : node.span, "`start` takes one duration")
        .addHelp("write a number of ticks, or a range such as `3..5`");
    return std::nullopt;
  }
  const auto& durationNode = arguments.getNamedChild(0);
  auto [earliest, latest] = checkDuration(scope, durationNode);
  const Expr& upperBound = latest ? *latest : earliest;
  // A named constant may be valid under another `-D` value, and the surrounding code may guard against this case.
  const auto leaves = syntax::findLeavesInSpan(durationNode, durationNode.span);
  const bool hasName = std::ranges::any_of(leaves, [](const Node* leaf) { return leaf->kind == Kind::Name; });
  if (!hasName && earliest.kind == ExprKind::Literal && upperBound.kind == ExprKind::Literal) {
    if (const auto error = findDurationError({earliest.value.number, upperBound.value.number}))
      context.diagnostics.report(Code::BoundToFail, durationNode.span, "a step that gets here fails: {}", *error);
  }
  if (!timer) return std::nullopt;
  return model::StartTimer{.timer = std::move(*timer), .earliest = std::move(earliest), .latest = std::move(latest)};
}

Expr checkRunning(const Scope& scope, const Node& call) {
  auto& context = scope.context;
  if (!checkArgumentCount(context, call, nullptr, 1)) return makeErrorExpr(call.span);
  const auto& argument = call.findChild(Kind::Arguments).getNamedChild(0);
  const auto& path = argument.kind == Kind::Index ? argument.getNamedChild(0) : argument;
  const auto& index = argument.kind == Kind::Index ? argument.getNamedChild(1) : call.findChild(Kind::Missing);
  InstanceRef instance;
  if (path.kind == Kind::Member && isMachineReference(scope, path.getNamedChild(0))) {
    instance = checkInstance(scope, path.getNamedChild(0));
  } else if (path.kind != Kind::Name) {
    context.diagnostics.report(Code::WrongKind, argument.span, "expected a timer, as in `running(t)`");
  } else if (scope.accessLevel != AccessLevel::OwnMachine) {
    reportNotVisible(scope, path.span, "the timer `" + path.text + "`");
  } else {
    instance.machine = scope.machine;
  }
  if (instance.machine == nullptr) return makeErrorExpr(call.span);
  const auto* timer = resolveTimer(*instance.machine, path.kind == Kind::Name ? path : path.getNamedChild(1));
  if (timer == nullptr || !checkTimerIndexing(context, *timer, index, argument.span)) return makeErrorExpr(call.span);
  const auto type = index ? context.types.makeArray(timer->type, getBoolType()) : getBoolType();
  auto running = makeExpr(ExprKind::Running, type, call.span, std::move(instance.index), timer->id);
  running.machine = instance.machine->declaration.id;
  if (!index) return running;
  return makeExpr(ExprKind::Index, getBoolType(), call.span,
                  makeOperands(std::move(running), checkIndexes(scope, argument, timer->type)));
}

}  // namespace protoreach::sema
