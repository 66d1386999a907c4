#include "tests/generator/generator.h"

#include <algorithm>

#include "tests/generator/machines.h"
#include "tests/generator/scope.h"
#include "tests/generator/temporal.h"
#include "tests/generator/types.h"

namespace protoreach::generator {
namespace {

Profile generateProfile(std::uint64_t seed) {
  Random random(seed);
  // A specification that avoids violations is likely to be verified.
  const bool avoidsViolations = random.nextBool(35);
  return {.unguardedPercent = avoidsViolations ? 0 : random.pickOneOf({0, 0, 0, 3, 8, 20}),
          .assertionPercent = avoidsViolations ? 0 : random.pickOneOf({0, 0, 8}),
          .finalStatePercent = avoidsViolations ? 100 : random.pickOneOf({10, 40, 70, 100, 100}),
          .catchAllPercent = avoidsViolations ? 100 : random.pickOneOf({0, 30, 70}),
          .complexTypePercent = random.pickOneOf({0, 50, 70, 90, 90}),
          .unboundedChannelPercent = random.pickOneOf({0, 0, 0, 40, 100}),
          .faultyChannelPercent = random.pickOneOf({0, 0, 15, 35}),
          .symmetryPercent = random.pickOneOf({0, 100}),
          .servicePercent = random.pickOneOf({0, 0, 100})};
}

class SpecificationGenerator {
 public:
  SpecificationGenerator(std::uint64_t seed, std::uint64_t attempt, Extensions extensions)
      : context_{
            .random = Random(seed * 1'000'003 + attempt), .profile = generateProfile(seed), .extensions = extensions},
        random_(context_.random) {}

  std::string generate() && {
    std::string text = concat({"protocol Random\n", declareTypes(context_)});
    while (random_.nextBool(30)) text += generateConstant();
    while (random_.nextBool(40)) text += generateFunction();
    text += generateSignatures("message", context_.messages);
    if (random_.nextBool(context_.profile.servicePercent) || random_.nextBool(10))
      text += generateSignatures("event", context_.events);
    text += generateFaults();
    addMachines();
    for (auto remaining = random_.nextInt(1, 3); remaining > 0; --remaining) text += generateChannel();
    for (std::size_t machine = 0; machine < context_.machines.size(); ++machine)
      text += declareMachine(context_, machine);
    while (random_.nextBool(45)) text += generateProperty();
    if (context_.extensions.constraints) text += generateConstraint();
    if (context_.extensions.temporal) text += generateTemporalProperties();
    return text;
  }

 private:
  std::string generateConstant() {
    Scope scope(context_);
    scope.unguardedPercent = 0;
    const Field declared{context_.makeFreshName("K"), random_.pick(context_.types)};
    if (!scope.canGenerate(declared.type)) return "";
    context_.constants.push_back(declared);
    return concat({"const ", formatFields({declared}), " = ", scope.generateValue(declared.type), "\n"});
  }

  std::string generateFunction() {
    Callable declared{context_.makeFreshName("fn"), generateFields(context_, "a", 2), random_.pick(context_.types)};
    if (random_.nextBool(30)) declared.parameters.push_back({context_.makeFreshName("a"), makeIntType()});
    const Scope scope = Scope(context_).withLocals(declared.parameters);
    if (!scope.canGenerate(declared.result) || random_.nextBool(25)) declared.result = makeBoolType();
    const std::string body = scope.generateValue(declared.result);
    context_.functions.push_back(declared);
    return concat({"fun ", declared.name, "(", formatFields(declared.parameters), "): ", declared.result->name, " = ",
                   body, "\n"});
  }

  std::string generateSignatures(const std::string& keyword, std::vector<Callable>& declared) {
    for (auto remaining = random_.nextInt(1, 3); remaining > 0; --remaining) {
      declared.push_back(
          {context_.makeFreshName(keyword.substr(0, 1)), generateFields(context_, "f", random_.pickOneOf({1, 2, 3}))});
    }
    const auto formatSignature = [](const Callable& item) {
      return item.parameters.empty() ? item.name : item.name + "(" + formatFields(item.parameters) + ")";
    };
    return keyword + " " + joinWithCommas(declared, formatSignature) + "\n";
  }

  std::string generateFaults() {
    std::string text;
    for (const std::string name : {"crash", "premature", "loss", "corruption", "duplication"}) {
      if (!random_.nextBool(name == "crash" || name == "premature" ? 25 : context_.profile.faultyChannelPercent))
        continue;
      context_.faults.push_back(name);
      text += concat({"fault ", name, random_.pickOneOf({"", " limit 0", " limit 1", " limit 1", " limit 2"}), "\n"});
    }
    return text;
  }

  void addMachine(bool isService, const TypeRef& index) {
    GeneratedMachine machine{
        .name = context_.makeFreshName(isService ? "Service" : "Entity"), .isService = isService, .index = index};
    const bool numbered = random_.nextBool(50);
    for (auto count = random_.pickOneOf({1, 2, 2, 3, 3, 4, 5}); std::ssize(machine.states) < count;) {
      machine.states.push_back((numbered ? "" : "S") + std::to_string(machine.states.size()));
    }
    context_.machines.push_back(std::move(machine));
  }

  void addMachines() {
    entityCount_ = random_.pickOneOf({1, 2, 2, 2, 3});
    addMachine(false, context_.symmetric && random_.nextBool(85) ? context_.symmetric : nullptr);
    while (context_.machines.size() < entityCount_) addMachine(false, nullptr);
    for (GeneratedMachine& machine : context_.machines) {
      if (!machine.index && random_.nextBool(25)) machine.index = random_.pick(context_.smallTypes);
    }
    if (!random_.nextBool(context_.profile.servicePercent)) return;
    for (auto remaining = random_.pickOneOf({1, 1, 2}); remaining > 0; --remaining) addMachine(true, nullptr);
  }

  std::string generateChannel() {
    const auto pickEntity = [&] { return static_cast<std::size_t>(random_.nextInt(0, entityCount_ - 1)); };
    const std::size_t receiver = pickEntity();
    std::vector<std::size_t> senders{random_.nextBool(50) ? (receiver + 1) % entityCount_ : pickEntity()};
    if (const std::size_t second = pickEntity(); second != senders[0] && random_.nextBool(40))
      senders.push_back(second);
    const bool isBidirectional =
        random_.nextBool(35) && (senders.size() == 1 || !std::ranges::contains(senders, receiver));
    const bool isRendezvous = context_.extensions.rendezvous && random_.nextBool(60);
    std::vector<std::string> messageNames;
    for (std::size_t message = 0; message < context_.messages.size(); ++message) {
      std::vector<Route> routes;
      for (const std::size_t sender : senders) {
        routes.push_back({sender, receiver, message});
        if (isBidirectional && sender != receiver) routes.push_back({receiver, sender, message});
      }
      if (std::ranges::find_first_of(routes, context_.routes) != routes.end() || random_.nextBool(25)) continue;
      context_.routes.insert(context_.routes.end(), routes.begin(), routes.end());
      if (isRendezvous) context_.rendezvousRoutes.append_range(routes);
      messageNames.push_back(context_.messages[message].name);
    }
    if (messageNames.empty()) return "";
    const auto getMachineName = [&](std::size_t machine) { return context_.machines[machine].name; };
    return concat({"channel ", joinWithCommas(senders, getMachineName), isBidirectional ? " <-> " : " -> ",
                   getMachineName(receiver), ": ", joinWithCommas(messageNames, std::identity{}),
                   isRendezvous ? " with capacity 0" : generateChannelOptions(), "\n"});
  }

  std::string generateChannelOptions() {
    std::vector<std::string> options;
    if (!random_.nextBool(context_.profile.unboundedChannelPercent)) {
      options.push_back("capacity " + std::to_string(random_.pickOneOf({1, 1, 1, 2, 2, 3, 5})));
      if (random_.nextBool(35)) options.emplace_back("dropping");
    }
    if (random_.nextBool(30)) options.emplace_back(random_.pickOneOf({"unordered", "pool"}));
    if (random_.nextBool(30)) options.emplace_back("shared");
    for (const char* fault : {"lossy", "corrupting", "duplicating"}) {
      if (random_.nextBool(context_.profile.faultyChannelPercent)) options.emplace_back(fault);
    }
    if (context_.extensions.time && random_.nextBool(50)) options.push_back("delay " + generateDuration(random_, 1));
    return options.empty() ? "" : " with " + joinWithCommas(options, std::identity{});
  }

  std::string generateProperty() {
    const std::string keyword = random_.pickOneOf({"invariant", "reachable", "progress"});
    Scope scope(context_);
    const std::string text = generatePropertyHead(keyword, scope);
    const std::string condition = scope.generateCondition();
    const bool isTautology = random_.nextBool(context_.profile.catchAllPercent * 3 / 4);
    return text + (isTautology ? condition + " or not " + condition : condition) + "\n";
  }

  /// Returns the text before the condition of a property, and adds the names that it binds to `scope`.
  std::string generatePropertyHead(const std::string& keyword, Scope& scope) {
    std::string text = concat({keyword, " ", context_.makeFreshName("P")});
    if (keyword != "constraint" && random_.nextBool(35)) {
      const Field local{context_.makeFreshName("x"), random_.pick(context_.smallTypes)};
      text += concat({" for ", local.name, " in ", local.type->name});
      scope.readable.push_back(local);
    }
    text += ": ";
    if (context_.symmetric && !scope.canGenerate(context_.symmetric)) {
      scope.readable.push_back({context_.makeFreshName("x"), context_.symmetric});
      text += concat({random_.pickOneOf({"forall ", "exists "}), scope.readable.back().name, " in ",
                      context_.symmetric->name, ": "});
    }
    scope.isInProperty = true;
    return text;
  }

  std::string generateConstraint() {
    Scope scope(context_);
    return concat({generatePropertyHead("constraint", scope), scope.generateCondition(), " or ",
                   scope.generateCondition(), "\n"});
  }

  std::string generateTemporalProperties() {
    std::vector<std::string> entityNames;
    for (const GeneratedMachine& machine : context_.machines) {
      if (!machine.isService) entityNames.push_back(machine.name);
    }
    std::string text = generateFairness(random_, entityNames);
    for (auto remaining = random_.nextInt(1, 3); remaining > 0; --remaining) {
      Scope scope(context_);
      const auto generateAtom = [&] {
        if (context_.events.empty() || random_.nextBool(70)) return "(" + scope.generateCondition(1) + ")";
        const Callable event = random_.pick(context_.events);
        const std::string arguments = joinWithCommas(event.parameters, [&](const Field& field) {
          const auto constant = std::ranges::find(scope.readable, field.type, &Field::type);
          return constant == scope.readable.end() ? "_" : constant->name;
        });
        return "@" + event.name + (arguments.empty() ? "" : "(" + arguments + ")");
      };
      text += concat({generatePropertyHead("temporal", scope), "(", generateFormula(random_, generateAtom), ")\n"});
    }
    return text;
  }

  Context context_;
  Random& random_;
  std::size_t entityCount_ = 0;
};

}  // namespace

std::string generate(std::uint64_t seed, std::uint64_t attempt, Extensions extensions) {
  return SpecificationGenerator(seed, attempt, extensions).generate();
}

}  // namespace protoreach::generator
