#include "tests/generator/statements.h"

#include <algorithm>

#include "tests/generator/temporal.h"
#include "tests/generator/types.h"

namespace protoreach::generator {

BlockGenerator::BlockGenerator(const Scope& scope, std::size_t machine)
    : scope_(scope),
      context_(scope.context),
      random_(scope.random),
      machine_(machine),
      writable_(scope.machine->variables) {}

std::string BlockGenerator::generateBlock(int depth) const {
  BlockGenerator inner = *this;
  std::string text = "{";
  for (auto remaining = random_.pickOneOf({1, 1, 2, 2, 3}); remaining > 0; --remaining) {
    const std::string next = inner.generateStatement(depth);
    if (!next.empty()) text += concat({"\n", std::string(10 - 2 * depth, ' '), next, random_.nextBool(10) ? ";" : ""});
  }
  return text + " }";
}

std::string BlockGenerator::generateStatement(int depth) {
  if (random_.nextBool(context_.profile.assertionPercent)) return generateAssertion();
  if (!scope_.machine->timers.empty() && random_.nextBool(25)) return generateTimerStatement(depth);
  switch (random_.nextInt(0, 15)) {
    case 0: return generateLet();
    case 1:
    case 2: return depth > 0 ? generateIf(depth) : generateAssignment();
    case 3:
    case 4: return depth > 0 ? generateLoop(depth) : generateSend();
    case 5: return generateCall();
    case 6: return random_.nextBool(50) ? generateFlush() : generateEvent();
    case 7: return generateJump();
    case 8:
    case 9:
    case 10: return generateSend();
    default: return generateAssignment();
  }
}

std::string BlockGenerator::generateAssignment() const {
  const auto lvalue = scope_.pickPath(writable_, [&](const model::Type&) { return random_.nextBool(70); }, 1);
  if (!lvalue || !scope_.canGenerate(lvalue->type)) return "";
  const model::Type& type = *lvalue->type;
  std::string text = lvalue->text + " = ";
  if (type.kind == TypeKind::Range && isSmall(type) && random_.nextBool(35)) {
    const std::string low = formatLiteral(type.low);
    text += concat({low, " + (", lvalue->text, " - ", low, " + 1) % ", std::to_string(type.count())});
  } else if (type.kind == TypeKind::Bool && random_.nextBool(35)) {
    text += "not " + lvalue->text;
  } else {
    text += scope_.generateValue(lvalue->type);
  }
  return lvalue->precondition.empty() || scope_.shouldSkipGuard()
             ? text
             : concat({"if ", lvalue->precondition, " { ", text, " }"});
}

std::string BlockGenerator::generateLet() {
  AccessPath initializer = random_.nextBool(60) ? AccessPath{scope_.generateNumber(2), makeIntType()}
                                                : AccessPath{scope_.generateCondition(1), makeBoolType()};
  const auto found = scope_.pickReadablePath([](const model::Type&) { return true; }, 1);
  if (found && found->precondition.empty() && random_.nextBool(50)) initializer = *found;
  scope_.readable.push_back({context_.makeFreshName("l"), initializer.type});
  return concat({"let ", scope_.readable.back().name, " = ", initializer.text});
}

std::string BlockGenerator::generateAssertion() const {
  return concat({"assert ", scope_.generateCondition(1), " or ", scope_.generateCondition(1),
                 random_.nextBool(30) ? ", \"why\"" : ""});
}

std::string BlockGenerator::generateIf(int depth) const {
  std::string text = concat({"if ", scope_.generateCondition(1), " ", generateBlock(depth - 1)});
  if (random_.nextBool(15)) text += concat({" else if ", scope_.generateCondition(1), " ", generateBlock(depth - 1)});
  return random_.nextBool(40) ? text + " else " + generateBlock(depth - 1) : text;
}

std::string BlockGenerator::generateLoop(int depth) const {
  const Binding binding = scope_.generateBinder(random_.nextBool(50) ? context_.symmetric : nullptr);
  BlockGenerator body = *this;
  if (binding.local.type->kind == TypeKind::Symmetric) {
    if (!symmetricLoopVariable_.empty()) return "";
    body.symmetricLoopVariable_ = binding.local.name;
    body.symmetricLoopType_ = binding.local.type;
    body.writable_.clear();
    for (const Field& variable : writable_) {
      if (variable.type->index != binding.local.type) continue;
      body.writable_.push_back({concat({variable.name, "[", binding.local.name, "]"}), variable.type->element});
      std::erase_if(body.scope_.readable, [&](const Field& name) { return name.name == variable.name; });
      body.scope_.readable.push_back(body.writable_.back());
    }
  }
  body.scope_.readable.push_back(binding.local);
  return concat({"for ", binding.text, " ", body.generateBlock(depth - 1)});
}

std::string BlockGenerator::generateCall() const {
  if (scope_.machine->actions.empty() || !symmetricLoopVariable_.empty()) return "";
  const Callable action = random_.pick(scope_.machine->actions);
  if (!scope_.canCall(action)) return "";
  return action.name + (action.parameters.empty() ? "()" : scope_.generateArguments(action, 1));
}

std::string BlockGenerator::generateTimer() const {
  const Field timer = random_.pick(scope_.machine->timers);
  if (!symmetricLoopVariable_.empty())
    return timer.type == symmetricLoopType_ ? concat({timer.name, "[", symmetricLoopVariable_, "]"}) : "";
  if (!timer.type) return timer.name;
  return scope_.canGenerate(timer.type) ? concat({timer.name, "[", scope_.generateValue(timer.type, 1), "]"}) : "";
}

std::string BlockGenerator::generateTimerStatement(int depth) const {
  const std::string timer = generateTimer();
  if (timer.empty()) return "";
  if (random_.nextBool(20)) return "stop " + timer;
  if (depth > 0 && random_.nextBool(20)) return concat({"if running(", timer, ") ", generateBlock(depth - 1)});
  const std::string duration = random_.nextBool(75)
                                   ? generateDuration(random_, 1)
                                   : concat({"(", scope_.generateNumber(1), ") % 3", random_.pickOneOf({"", "..2"})});
  return concat({"start ", timer, "(", duration, ")"});
}

std::string BlockGenerator::generateJump() const {
  const bool isCut = !scope_.machine->isService && random_.nextBool(25);
  if (!isCut && !symmetricLoopVariable_.empty()) return "";
  return concat({"if ", scope_.generateCondition(1), " { ",
                 isCut ? "cut" : "goto " + random_.pick(scope_.machine->states), " }"});
}

std::string BlockGenerator::generateEvent() const {
  if (context_.events.empty() || scope_.machine->isService || !symmetricLoopVariable_.empty()) return "";
  const Callable event = random_.pick(context_.events);
  return scope_.canCall(event) ? concat({"@", event.name, scope_.generateArguments(event, 1)}) : "";
}

std::optional<Route> BlockGenerator::pickRoute() const {
  std::vector<Route> routes = context_.routes;
  std::erase_if(routes, [&](const Route& other) { return other.sender != machine_; });
  return routes.empty() ? std::nullopt : std::optional(random_.pick(routes));
}

std::string BlockGenerator::generatePeer(const GeneratedMachine& target) const {
  if (!symmetricLoopVariable_.empty())
    return target.index == symmetricLoopType_ ? concat({target.name, "[", symmetricLoopVariable_, "]"}) : "";
  if (!target.index) return target.name;
  return scope_.canGenerate(target.index) ? concat({target.name, "[", scope_.generateValue(target.index, 1), "]"}) : "";
}

bool BlockGenerator::mayOmitPeer(const Route& route) const {
  const auto routeCount = std::ranges::count_if(
      context_.routes, [&](const Route& other) { return other.sender == machine_ && other.message == route.message; });
  const TypeRef& index = context_.machines[route.receiver].index;
  return routeCount == 1 && (!index || index->count() <= (route.receiver == machine_ ? 2U : 1U));
}

std::string BlockGenerator::generateSend(bool isTrigger) const {
  const auto route = pickRoute();
  if (!route || !scope_.canCall(context_.messages[route->message])) return "";
  const bool isRendezvous = std::ranges::contains(context_.rendezvousRoutes, *route);
  if (isRendezvous && !isTrigger) return "";
  const Callable& message = context_.messages[route->message];
  const GeneratedMachine& target = context_.machines[route->receiver];
  std::string text = concat({"!", message.name, scope_.generateArguments(message, random_.pickOneOf({0, 1, 1, 2}))});
  const std::string to = generatePeer(target);
  if (!symmetricLoopVariable_.empty()) return to.empty() ? "" : text + " to " + to;
  if (isRendezvous) return to.empty() ? "" : text + " to " + to;
  if (mayOmitPeer(*route) && random_.nextBool(50)) return text;
  if (target.index && (to.empty() || random_.nextBool(25))) return concat({text, " to ", target.name, "[*]"});
  return text + " to " + to;
}

std::string BlockGenerator::generateFlush() const {
  std::vector<std::size_t> peers;
  for (const Route& other : context_.routes) {
    if (other.sender == machine_) peers.push_back(other.receiver);
    if (other.receiver == machine_) peers.push_back(other.sender);
  }
  // If the machine sends to itself, one iteration's flush could free a slot of a shared queue for another iteration's
  // send.
  if (!symmetricLoopVariable_.empty() && std::ranges::contains(peers, machine_)) return "";
  const std::string other = peers.empty() ? "" : generatePeer(context_.machines[random_.pick(peers)]);
  return other.empty() ? "" : "flush " + other;
}

}  // namespace protoreach::generator
