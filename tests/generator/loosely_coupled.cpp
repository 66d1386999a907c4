#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "tests/generator/context.h"
#include "tests/generator/generator.h"
#include "tests/generator/temporal.h"

namespace protoreach::generator {
namespace {

class LooselyCoupledGenerator {
 public:
  LooselyCoupledGenerator(std::uint64_t seed, std::uint64_t attempt, Extensions extensions)
      : random_(seed << 20U | attempt), extensions_(extensions) {
    // Each feature is rare, so that one feature seldom masks the effect of another.
    Random profileRandom(~seed);
    for (const char* feature :
         {"family", "service", "flush", "late", "premature", "may", "defer", "ignore", "fault", "failure", "shared",
          "dropping", "unordered", "pool", "lossy", "corrupting", "duplicating", "queued", "pattern"}) {
      if (profileRandom.nextBool(feature == std::string("family") || feature == std::string("ignore") ? 40 : 22))
        features_.insert(feature);
    }
    forwardPercent_ = profileRandom.pickOneOf({40, 75, 100});
    finalStatePercent_ = profileRandom.pickOneOf({20, 60, 90});
    if (extensions.nondeterministicServices) features_.insert("service");
    if (extensions.time) timeScale_ = profileRandom.pickOneOf({1, 1, 1, 2, 3});
    if (!extensions.temporal) return;
    // Fairness matters only on cycles, and a failing step or the queue bound leaves every property undecided.
    forwardPercent_ = profileRandom.pickOneOf({0, 30, 60, 90});
    boundedChannelPercent_ = 95;
    if (profileRandom.nextBool(70)) features_.erase("failure");
    for (const char* feature : {"events", "events", "cut", "lossy", "may"}) {
      if (profileRandom.nextBool(30)) features_.insert(feature);
    }
    if (profileRandom.nextBool(65)) features_.insert_range(std::array{"cyclic", "ignore", "dropping"});
  }

  std::string generate() {
    std::string text = "protocol Loose\nevent e(v: 0..1)\n";
    if (hasFeature("family")) text += concat({"type Id = symmetric ", generateNumber(2, 3), "\n"});
    if (hasFeature("family") && hasFeature("events")) text += "event named(id: Id)\n";
    if (hasFeature("fault")) text += "fault crash limit 1\n";
    if (hasFeature("premature")) text += concat({"fault premature", random_.nextBool(50) ? " limit 1\n" : "\n"});
    if (hasFeature("lossy") && random_.nextBool(50)) text += "fault loss limit 1\n";
    for (std::int64_t remaining = generateEntityCount(); remaining > 0; --remaining) {
      entities_.push_back(
          {"E" + std::to_string(remaining), hasFeature("family") && remaining == 1, random_.nextInt(2, 4)});
    }
    for (std::int64_t remaining = random_.nextInt(1, 4); remaining > 0; --remaining)
      text += generateChannel("m" + std::to_string(remaining));
    for (const Entity& entity : entities_) text += generateEntity(entity);
    if (hasFeature("service"))
      text += extensions_.nondeterministicServices ? generateNondeterministicService() : generateService();
    for (const char* kind : {"invariant A", "reachable B", "progress C"}) {
      if (hasFeature("cyclic") && random_.nextBool(80)) continue;
      for (std::int64_t remaining = random_.pickOneOf({0, 0, 1, 3}); remaining > 0; --remaining)
        text += generateProperty(kind + std::to_string(remaining));
    }
    if (extensions_.constraints) text += generateConstraint();
    if (extensions_.temporal) text += generateTemporalProperties();
    return text;
  }

 private:
  struct Entity {
    std::string name;
    bool isFamily = false;
    std::int64_t stateCount = 0;
  };
  struct MessageRoute {
    const Entity* from = nullptr;
    const Entity* to = nullptr;
    /// The prefix of two message names: the suffix `a` has no fields, and `b` has a one-bit field.
    std::string message;
    bool isRendezvous = false;
  };

  [[nodiscard]] bool hasFeature(const std::string& feature) const { return features_.contains(feature); }
  bool shouldUse(const std::string& feature, int percent) { return hasFeature(feature) && random_.nextBool(percent); }
  std::string generateNumber(std::int64_t low, std::int64_t high) { return std::to_string(random_.nextInt(low, high)); }
  const Entity& pickEntity() { return entities_[random_.nextInt(0, std::ssize(entities_) - 1)]; }

  std::int64_t generateEntityCount() {
    return hasFeature("cyclic") ? random_.nextInt(2, 3) : random_.nextInt(hasFeature("family") ? 2 : 3, 4);
  }

  std::string generateChannel(const std::string& message) {
    const Entity& receiver = pickEntity();
    const bool shared = shouldUse("shared", 80);
    std::vector<const Entity*> senders;
    while (senders.empty() || (shared && senders.size() < 2)) {
      const Entity* sender = &pickEntity();
      if (!std::ranges::contains(senders, sender) && (sender != &receiver || random_.nextBool(20)))
        senders.push_back(sender);
    }
    const bool isRendezvous = extensions_.rendezvous && random_.nextBool(60);
    for (const Entity* sender : senders) routes_.push_back({sender, &receiver, message, isRendezvous});
    return concat({"message ", message, "a, ", message, "b(v: 0..1)\nchannel ",
                   joinWithCommas(senders, [](const Entity* sender) { return sender->name; }), " -> ", receiver.name,
                   ": ", message, "a, ", message, "b",
                   isRendezvous ? " with capacity 0" : generateChannelOptions(shared), "\n"});
  }

  std::string generateChannelOptions(bool shared) {
    std::vector<std::string> options;
    const bool dropping = shouldUse("dropping", 70);
    if (dropping || random_.nextBool(boundedChannelPercent_)) options.push_back("capacity " + generateNumber(1, 2));
    if (dropping) options.emplace_back("dropping");
    if (shared) options.emplace_back("shared");
    if (const char* order = hasFeature("pool") ? "pool" : "unordered"; shouldUse(order, 70))
      options.emplace_back(order);
    for (const char* fault : {"lossy", "corrupting", "duplicating"}) {
      if (shouldUse(fault, 60)) options.emplace_back(fault);
    }
    if (extensions_.time && random_.nextBool(55)) options.push_back("delay " + generateDuration(random_, timeScale_));
    return options.empty() ? "" : " with " + joinWithCommas(options, std::identity());
  }

  std::vector<MessageRoute> findRoutes(const Entity& owner, const Entity* MessageRoute::* endpoint) const {
    std::vector<MessageRoute> routes;
    std::ranges::copy_if(routes_, std::back_inserter(routes),
                         [&](const MessageRoute& route) { return route.*endpoint == &owner; });
    return routes;
  }

  std::string generateMembers(const Entity& owner) {
    const auto hasChoice = [&] { return extensions_.initialChoices && random_.nextBool(50); };
    std::string text =
        concat({"  var x: 0..2",
                hasChoice() ? random_.pickOneOf({" in 0..1", " in {0, 2}", " in 0..2", " in {1}"}) : "", "\n"});
    if (hasFeature("family")) {
      const char* domain = owner.isFamily ? " in Id - {self}" : " in Id";
      text += concat({"  var peer: Id?", hasChoice() ? random_.pickOneOf({" in Id", domain}) : "", "\n"});
    }
    timers_.clear();
    if (extensions_.time)
      timers_ = random_.pickOneOf<std::vector<std::string>>({{}, {"t"}, {"t"}, {"t"}, {"t", "u"}, {"u[Id]"}});
    if (!hasFeature("family")) std::ranges::replace(timers_, "u[Id]", "u[0..1]");
    for (const std::string& timer : timers_)
      text +=
          concat({"  timer ", timer, random_.nextBool(60) ? " = " + generateDuration(random_, timeScale_) : "", "\n"});
    if (std::ranges::contains(timers_, "t")) timerOwners_.push_back(&owner);
    return text;
  }

  std::string referToTimer() {
    const std::string timer = random_.pick(timers_);
    if (timer == "u[0..1]") return random_.pickOneOf({"u[x % 2]", "u[0]", "u[1]"});
    needsBinder_ = needsBinder_ || timer == "u[Id]";
    return timer == "u[Id]" ? "u[p]" : timer;
  }

  std::string generateTimerStatement() {
    if (random_.nextBool(20)) return "stop " + referToTimer();
    if (shouldUse("failure", 20)) return concat({"start ", referToTimer(), random_.pickOneOf({"(x - 1)", "(1..x)"})});
    const std::string duration =
        random_.nextBool(10) ? random_.pickOneOf({"x", "x..2", "2 * x + 1"}) : generateDuration(random_, timeScale_);
    return concat({"start ", referToTimer(), "(", duration, ")"});
  }

  std::string generateEntity(const Entity& owner) {
    std::string text = concat({"entity ", owner.name, owner.isFamily ? "[Id]" : "", " {\n", generateMembers(owner)});
    const std::vector<MessageRoute> incoming = findRoutes(owner, &MessageRoute::to);
    for (std::int64_t state = 0; state < owner.stateCount; ++state) {
      const bool isLast = state + 1 == owner.stateCount;
      text += concat({isLast || random_.nextBool(finalStatePercent_) ? "  final" : " ", " state S",
                      std::to_string(state), " {\n"});
      if (hasFeature("cyclic") && (!isLast || random_.nextBool(60)))
        text += concat({"    ", generateCycleClause(owner, state), "\n"});
      for (std::int64_t remaining = random_.nextInt(isLast || hasFeature("cyclic") ? 0 : 1, isLast ? 1 : 2);
           remaining > 0; --remaining) {
        if (!isLast || forwardPercent_ < 100) text += concat({"    ", generateClause(owner, state), "\n"});
      }
      if (const char* keyword = random_.pickOneOf({"ignore", "defer"}); !incoming.empty() && shouldUse(keyword, 70)) {
        text +=
            concat({"    ", keyword, random_.nextBool(60) ? " *" : " " + random_.pick(incoming).message + "a", "\n"});
      }
      text += "  }\n";
    }
    return text + "}\n";
  }

  /// Returns a transition that seldom waits, mostly to the next or the first state, so that the entity keeps moving.
  std::string generateCycleClause(const Entity& owner, std::int64_t state) {
    needsBinder_ = false;
    std::string trigger = extensions_.time || random_.nextBool(50) ? "timeout" : "tau";
    if (!findRoutes(owner, &MessageRoute::from).empty() && random_.nextBool(50)) trigger = generateSend(owner, true);
    const std::int64_t target = random_.pickOneOf<std::int64_t>({0, state + 1, state + 1}) % owner.stateCount;
    return concat({needsBinder_ ? "for p in Id: " : "", trigger, " -> S", std::to_string(target)});
  }

  std::string generateClause(const Entity& owner, std::int64_t state) {
    needsBinder_ = false;
    block_.clear();
    const std::string head = concat({shouldUse("may", 30) ? "may " : "", generateTrigger(owner), generateGuard()});
    for (std::int64_t remaining = random_.pickOneOf({0, 0, 1, 1, 2}); remaining > 0; --remaining)
      block_ += " " + generateStatement(owner);
    const std::int64_t minTarget = random_.nextBool(forwardPercent_) ? std::min(state + 1, owner.stateCount - 1) : 0;
    return concat({needsBinder_ ? "for p in Id: " : "", head, " -> S", generateNumber(minTarget, owner.stateCount - 1),
                   " {", block_, " }"});
  }

  std::string generateGuard() {
    if (!timers_.empty() && random_.nextBool(10))
      return concat({random_.pickOneOf({" when ", " when not "}), "running(", referToTimer(), ")"});
    if (!random_.nextBool(hasFeature("defer") || hasFeature("pool") ? 40 : 15)) return "";
    if (shouldUse("failure", 30)) return " when 1 / x == 1";
    if (!block_.starts_with(" x = v") || random_.nextBool(50))
      return random_.pickOneOf({" when x == 1", " when x != 1"});
    return random_.pickOneOf({" when v == x", " when x != 1 and v == 1", " when 1 / v == 1 and x == 2"});
  }

  std::string generateTrigger(const Entity& owner) {
    const std::vector<MessageRoute> incoming = findRoutes(owner, &MessageRoute::to);
    if (!timers_.empty() && random_.nextBool(40)) {
      const std::string timer = referToTimer();
      if (random_.nextBool(50)) block_ += concat({" start ", timer, "(", generateDuration(random_, timeScale_), ")"});
      return "timeout " + timer;
    }
    if (shouldUse("late", 25) || shouldUse("premature", 25)) return "timeout late " + generateNumber(0, 1);
    if (shouldUse("fault", 20)) return "fault crash";
    if (!incoming.empty() && random_.nextBool(60)) return generateReception(random_.pick(incoming));
    if (!findRoutes(owner, &MessageRoute::from).empty() && random_.nextBool(75)) return generateSend(owner, true);
    if (shouldUse("events", 30)) return generateEvent(owner);
    return random_.pickOneOf({"tau", "timeout"});
  }

  std::string generateReception(const MessageRoute& route) {
    std::string text = "?" + route.message + "a";
    if (shouldUse("pattern", 50)) {
      text = "?" + route.message + "b(1 / x)";
    } else if (random_.nextBool(50)) {
      text = "?" + route.message + "b(v)";
      block_ += " x = v";
    }
    if (random_.nextBool(60)) return text;
    if (!route.from->isFamily) return concat({text, " from ", route.from->name});
    if (random_.nextBool(40)) return concat({text, " from ", route.from->name, "[peer]"});
    block_ += " peer = sender";
    return concat({text, " from ", route.from->name, "[sender]"});
  }

  std::string referToInstance(const Entity& entity) {
    needsBinder_ = needsBinder_ || entity.isFamily;
    return entity.isFamily ? entity.name + "[p]" : entity.name;
  }

  std::string generateEvent(const Entity& owner) {
    if (!hasFeature("family") || !hasFeature("events") || random_.nextBool(50))
      return concat({"@e(", random_.pickOneOf({"0", "1", "x % 2"}), ")"});
    needsBinder_ = needsBinder_ || !owner.isFamily;
    return owner.isFamily ? "@named(self)" : "@named(p)";
  }

  std::string generateSend(const Entity& owner, bool isTrigger) {
    const MessageRoute route = random_.pick(findRoutes(owner, &MessageRoute::from));
    if (route.isRendezvous && !isTrigger) return "x = 2";
    if (route.isRendezvous && shouldUse("failure", 30))
      return concat({"!", route.message, "b(x) to ", referToInstance(*route.to)});
    return concat({"!", route.message, random_.pickOneOf({"a", "a", "b(x % 2)", "b(1)"}), " to ",
                   route.to->isFamily && !route.isRendezvous && random_.nextBool(50) ? route.to->name + "[*]"
                                                                                     : referToInstance(*route.to)});
  }

  std::string generateStatement(const Entity& owner) {
    if (!timers_.empty() && random_.nextBool(30)) return generateTimerStatement();
    if (shouldUse("cut", 25)) return random_.pickOneOf({"if x == 2 { cut } x = x + 1", "if x == 1 { cut }", "cut"});
    if (shouldUse("service", 50) || shouldUse("events", 35)) return generateEvent(owner);
    if (shouldUse("failure", 25)) return random_.pickOneOf({"assert x != 1", "x = x + 1", "if x == 2 { cut }"});
    const std::vector<MessageRoute> routes =
        findRoutes(owner, random_.nextBool(50) ? &MessageRoute::from : &MessageRoute::to);
    if (!routes.empty() && shouldUse("flush", 40)) {
      const MessageRoute route = random_.pick(routes);
      return "flush " + referToInstance(route.to == &owner ? *route.from : *route.to);
    }
    if (!findRoutes(owner, &MessageRoute::from).empty() && random_.nextBool(60)) return generateSend(owner, false);
    return random_.pickOneOf({"x = (x + 1) % 3", "x = 1", "x = 0"});
  }

  std::string generateService() {
    std::string text = "service Watch {\n";
    for (const char* state : {"0", "1", "2"}) {
      text += concat({random_.nextBool(70) ? "  final" : " ", " state S", state, " { @e(0) -> S", generateNumber(0, 2),
                      random_.nextBool(80) ? "  @e(1) -> S" + generateNumber(0, 2) : "", " }\n"});
    }
    return text + "}\n";
  }

  std::string generateNondeterministicService() {
    std::string text = concat(
        {"nondeterministic service Watch {\n  var y: 0..2", random_.pickOneOf({"", " in 0..1", " in {1, 2}"}), "\n"});
    for (const char* state : {"0", "1", "2"}) {
      text += concat({random_.nextBool(70) ? "  final state S" : "  state S", state});
      if (text.ends_with(concat({"final state S", state})) && random_.nextBool(20)) text += " when y != 1";
      text += " {\n";
      for (std::int64_t remaining = random_.nextInt(2, 4); remaining > 0; --remaining) {
        text += concat({"    ",
                        random_.pickOneOf({"@e(0)", "@e(1)", "@e(_)", "@e(_)", "@e(v) when v != y", "tau",
                                           "tau when y == 1", "for k in 0..2: tau when k > y"}),
                        " -> S", generateNumber(0, 2), " { ",
                        shouldUse("failure", 20)
                            ? random_.pickOneOf({"assert y != 2", "y = y + 1"})
                            : random_.pickOneOf({"", "", "y = (y + 1) % 3", "y = 0", "if y == 2 { goto S0 }"}),
                        " }\n"});
      }
      text += "  }\n";
    }
    return text + "}\n";
  }

  std::string generateCondition(int depth) {
    if (depth > 0) {
      return concat({random_.nextBool(25) ? "not (" : "(", generateCondition(depth - 1),
                     random_.pickOneOf({" and ", " or ", " implies "}),
                     generateCondition(random_.nextBool(70) ? 0 : depth - 1), ")"});
    }
    if (shouldUse("queued", 40))
      return concat({"queued() ", random_.pickOneOf({"<", "==", "!="}), " ", generateNumber(1, 3)});
    if (!timerOwners_.empty() && random_.nextBool(15))
      return "running(" + referToInstance(*random_.pick(timerOwners_)) + ".t)";
    if (!extensions_.nondeterministicServices && shouldUse("service", 25)) return "Watch is S" + generateNumber(0, 2);
    const Entity& entity = pickEntity();
    if (shouldUse("failure", 20))
      return concat({"2 / (", referToInstance(entity), ".x + ", referToInstance(pickEntity()), ".x - 2) > 0"});
    if (random_.nextBool(20)) return concat({referToInstance(entity), ".x == ", referToInstance(pickEntity()), ".x"});
    return concat({referToInstance(entity), " is S", generateNumber(0, entity.stateCount - 1)});
  }

  std::string generateProperty(const std::string& kind) {
    needsBinder_ = false;
    // An unsound reduction is most likely to miss a condition that few states satisfy.
    std::string body = generateCondition(random_.pickOneOf({0, 0, 1, 2}));
    for (std::int64_t remaining = random_.nextInt(0, 2); remaining > 0; --remaining)
      body += " and " + generateCondition(0);
    if (kind.starts_with("invariant")) body = "not (" + body + ")";
    return concat(
        {kind, needsBinder_ ? random_.pickOneOf({" for p in Id: ", ": forall p in Id: ", ": exists p in Id: "}) : ": ",
         body, "\n"});
  }

  std::string generateConstraint() {
    needsBinder_ = false;
    std::string body = generateCondition(0);
    if (random_.nextBool(60)) body += " and " + generateCondition(0);
    return concat(
        {"constraint Scope: ", needsBinder_ ? random_.pickOneOf({"forall p in Id: ", "exists p in Id: "}) : "", "not (",
         body, ")", random_.nextBool(30) ? "\nconstraint Load: queued() <= " + generateNumber(1, 3) : "", "\n"});
  }

  std::string generateAtom() {
    if (shouldUse("events", 35)) {
      if (!hasFeature("family") || random_.nextBool(50)) return random_.pickOneOf({"@e(0)", "@e(1)", "@e(_)"});
      needsBinder_ = true;
      return "@named(p)";
    }
    const bool neededBinder = std::exchange(needsBinder_, false);
    std::string condition = generateCondition(random_.nextBool(80) ? 0 : 1);
    // A quantifier inside the atom keeps the formula symmetric.
    if (needsBinder_ && random_.nextBool(30)) {
      for (std::size_t index = 0; (index = condition.find("[p]")) != std::string::npos;)
        condition.replace(index, 3, "[q]");
      condition = concat({random_.pickOneOf({"forall", "exists"}), " q in Id: ", condition});
      needsBinder_ = false;
    }
    needsBinder_ = needsBinder_ || neededBinder;
    return "(" + condition + ")";
  }

  std::string generateTemporalProperties() {
    std::vector<std::string> entityNames;
    entityNames.reserve(entities_.size());
    for (const Entity& entity : entities_) entityNames.push_back(entity.name);
    std::string text = generateFairness(random_, entityNames);
    const AtomGenerator atomGenerator = [this] { return generateAtom(); };
    // A single formula leaves the most steps invisible.
    for (std::int64_t remaining = random_.pickOneOf({1, 1, 2, 3, 5}); remaining > 0; --remaining) {
      needsBinder_ = false;
      const bool hasDeadline = extensions_.time && random_.nextBool(50);
      std::string formula = hasDeadline ? generateDeadline(random_, atomGenerator, 5 * timeScale_)
                                        : generateFormula(random_, atomGenerator);
      const bool isQuantified = needsBinder_ && !hasDeadline && random_.nextBool(40);
      if (isQuantified) formula = concat({random_.pickOneOf({"forall", "exists"}), " p in Id: (", formula, ")"});
      text += concat({"temporal T", std::to_string(remaining), needsBinder_ && !isQuantified ? " for p in Id: " : ": ",
                      formula, "\n"});
    }
    return text;
  }

  Random random_;
  Extensions extensions_;
  std::set<std::string> features_;
  /// The percentage of transitions whose target is a later state. Acyclic machines are the most sensitive to the order
  /// of steps.
  int forwardPercent_ = 0;
  int finalStatePercent_ = 0;
  int boundedChannelPercent_ = 65;
  /// A common factor of the durations, which a search may divide out.
  std::int64_t timeScale_ = 1;
  /// The declarations of the current entity's timers.
  std::vector<std::string> timers_;
  /// The entities that have the timer `t`.
  std::vector<const Entity*> timerOwners_;
  std::vector<Entity> entities_;
  std::vector<MessageRoute> routes_;
  /// Whether the current clause or property refers to `p`, and so needs a binder for it.
  bool needsBinder_ = false;
  std::string block_;
};

}  // namespace

std::string generateLooselyCoupled(std::uint64_t seed, std::uint64_t attempt, Extensions extensions) {
  return LooselyCoupledGenerator(seed, attempt, extensions).generate();
}

}  // namespace protoreach::generator
