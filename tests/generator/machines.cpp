#include "tests/generator/machines.h"

#include <algorithm>

#include "tests/generator/statements.h"
#include "tests/generator/temporal.h"
#include "tests/generator/types.h"

namespace protoreach::generator {
namespace {

/// Generates one transition.
class ClauseGenerator {
 public:
  ClauseGenerator(const Scope& scope, std::size_t machine)
      : scope_(scope), context_(scope.context), random_(scope.random), machine_(machine) {}

  std::string generateEntityClause() && {
    const std::string head = concat({generateBinders(), random_.nextBool(12) ? "may " : "", generateTrigger()});
    return completeClause(head, random_.nextBool(35));
  }

  std::string generateServiceClause(const Callable& event) && {
    const std::string head =
        concat({random_.nextBool(30) ? generateBinders() : "", "@", event.name, generatePatterns(event, 30)});
    return completeClause(head, random_.nextBool(30));
  }

  std::string generateCatchAllClause(const Callable& event) && {
    return completeClause("@" + event.name + generatePatterns(event, 0), false);
  }

 private:
  std::string generateBinders() {
    std::vector<std::string> texts;
    const auto bind = [&](const TypeRef& type) {
      const Binding binding = scope_.generateBinder(type);
      texts.push_back(binding.text);
      scope_.readable.push_back(binding.local);
    };
    if (context_.symmetric && random_.nextBool(scope_.canGenerate(context_.symmetric) ? 20 : 50))
      bind(context_.symmetric);
    while (texts.size() < 2 && random_.nextBool(25)) bind(nullptr);
    return texts.empty() ? "" : "for " + joinWithCommas(texts, std::identity{}) + ": ";
  }

  std::string generateTrigger() {
    std::string text;
    if (!scope_.machine->timers.empty() && random_.nextBool(30))
      text = BlockGenerator(scope_, machine_).generateTimer();
    if (!text.empty()) return "timeout " + text;
    switch (random_.nextInt(0, 13)) {
      case 0: return "tau";
      case 1: return random_.pickOneOf({"timeout", "timeout", "timeout late", "timeout late 1", "timeout late 3"});
      case 2: return context_.faults.empty() ? "timeout late" : "fault " + random_.pick(context_.faults);
      case 3:
      case 4:
      case 5: text = BlockGenerator(scope_, machine_).generateEvent(); break;
      case 6:
      case 7:
      case 8: break;
      default: text = generateReception();
    }
    if (text.empty()) text = BlockGenerator(scope_, machine_).generateSend(true);
    return text.empty() ? "tau" : text;
  }

  std::string generateReception() {
    std::vector<Route> routes = context_.routes;
    std::erase_if(routes, [&](const Route& route) { return route.receiver != machine_; });
    if (routes.empty()) return "";
    const Route route = random_.pick(routes);
    const Callable message = random_.nextBool(context_.profile.faultyChannelPercent / 3)
                                 ? Callable{"corrupt"}
                                 : context_.messages[route.message];
    std::string text = "?" + message.name + generatePatterns(message, 20);
    const GeneratedMachine& sender = context_.machines[route.sender];
    if (random_.nextBool(50)) return text;
    text += " from " + sender.name;
    return sender.index && random_.nextBool(85) ? text + "[" + generatePattern(sender.index, 50, true) + "]" : text;
  }

  std::string generatePatterns(const Callable& callable, int valuePatternPercent) {
    const std::string text = joinWithCommas(callable.parameters, [&](const Field& field) {
      return generatePattern(field.type, valuePatternPercent, false);
    });
    return text.empty() ? text : "(" + text + ")";
  }

  std::string generatePattern(const TypeRef& type, int valuePatternPercent, bool mayBeVariable) {
    if (scope_.canGenerate(type) && random_.nextBool(valuePatternPercent)) {
      std::string text = scope_.generateValue(type, 1);
      if (mayBeVariable || !std::ranges::contains(scope_.machine->variables, text, &Field::name)) return text;
    }
    patternNames_.push_back(context_.makeFreshName("p"));
    scope_.readable.push_back({patternNames_.back(), type});
    return patternNames_.back();
  }

  std::string completeClause(std::string text, bool hasGuard) {
    if (hasGuard) text += " when " + scope_.generateCondition();
    const bool hasTarget = random_.nextBool(75);
    if (hasTarget) text += " -> " + random_.pick(scope_.machine->states);
    if (!hasTarget || random_.nextBool(70)) text += " " + BlockGenerator(scope_, machine_).generateBlock(2);
    // An unused pattern name is an error, so replace it by `_`.
    for (const std::string& name : patternNames_) {
      if (text.find(name) == text.rfind(name)) text.replace(text.find(name), name.size(), "_");
    }
    return "    " + text + "\n";
  }

  Scope scope_;
  Context& context_;
  Random& random_;
  std::size_t machine_;
  std::vector<std::string> patternNames_;
};

class MachineGenerator {
 public:
  MachineGenerator(Context& context, std::size_t id)
      : context_(context), random_(context.random), id_(id), machine_(context.machines[id]), scope_(context) {
    if (machine_.index) scope_.readable.push_back({"self", machine_.index});
    handlesEverything_ = random_.nextBool(context.profile.catchAllPercent);
  }

  std::string generate() && {
    std::string text = concat({machine_.isService ? "service " : "entity ", machine_.name,
                               machine_.index ? "[" + machine_.index->name + "]" : "", " {\n", generateVariables()});
    if (context_.extensions.time && !machine_.isService) text += generateTimers();
    scope_.machine = &machine_;
    while (random_.nextBool(25)) text += generateAction();
    for (const std::string& name : machine_.states) text += generateState(name);
    if (random_.nextBool(25)) text += concat({"  states ", generateStateSelector(), " {\n", generateClause(), "  }\n"});
    if (handlesEverything_) text += "  states * {\n" + generateCatchAll() + "  }\n";
    return text + "}\n";
  }

 private:
  std::string generateVariables() {
    Scope initializerScope = scope_;
    initializerScope.unguardedPercent = 0;
    // Initialisers must not fail, so hide the functions, which may contain unguarded operations.
    std::vector<Callable> functions;
    if (context_.profile.unguardedPercent > 0) std::swap(functions, context_.functions);
    std::string text;
    for (const Field& variable : generateFields(context_, "v", machine_.index ? 2 : 3)) {
      if (!initializerScope.canGenerate(variable.type)) continue;
      const bool hasInitializer = variable.type->kind == TypeKind::Symmetric || random_.nextBool(40);
      text += "  var " + formatFields({variable});
      if (context_.extensions.initialChoices && !machine_.isService &&
          std::ranges::contains(context_.smallTypes, variable.type)) {
        text += " in " + variable.type->name;
      } else if (hasInitializer) {
        text += " = " + initializerScope.generateValue(variable.type);
      }
      text += '\n';
      machine_.variables.push_back(variable);
      scope_.readable.push_back(variable);
    }
    if (context_.profile.unguardedPercent > 0) std::swap(functions, context_.functions);
    return text;
  }

  std::string generateTimers() {
    std::string text;
    for (auto remaining = random_.pickOneOf({0, 1, 1, 2}); remaining > 0; --remaining) {
      const Field timer{context_.makeFreshName("t"),
                        random_.nextBool(30) ? random_.pick(context_.smallTypes) : nullptr};
      text += concat({"  timer ", timer.name, timer.type ? "[" + timer.type->name + "]" : "",
                      random_.nextBool(50) ? " = " + generateDuration(random_, 1) : "", "\n"});
      machine_.timers.push_back(timer);
    }
    return text;
  }

  std::string generateAction() {
    Callable declared{context_.makeFreshName("do"), generateFields(context_, "a", 2)};
    if (random_.nextBool(20)) declared.parameters.push_back({context_.makeFreshName("a"), makeIntType()});
    const std::string body = BlockGenerator(scope_.withLocals(declared.parameters), id_).generateBlock(1);
    machine_.actions.push_back(declared);
    return concat({"  action ", declared.name, "(", formatFields(declared.parameters), ") ", body, "\n"});
  }

  std::string generateState(const std::string& name) {
    std::string text = "  state " + name;
    if (random_.nextBool(context_.profile.finalStatePercent)) {
      text = concat({"  final state ", name,
                     !handlesEverything_ && random_.nextBool(30) ? " when " + scope_.generateCondition(1) : ""});
    }
    text += " {\n";
    const bool first = name == machine_.states.front();
    for (auto remaining = first ? random_.nextInt(2, 3) : random_.pickOneOf({0, 0, 1, 1, 2, 2, 3}); remaining > 0;
         --remaining)
      text += generateClause();
    while (random_.nextBool(25)) text += generateIgnoreOrDefer();
    return text + "  }\n";
  }

  std::string generateStateSelector() {
    const std::string first = random_.pick(machine_.states);
    const std::string second = random_.pick(machine_.states);
    if (random_.nextBool(50)) return first == second ? first : first + ", " + second;
    return machine_.states.size() > 1 && random_.nextBool(50) ? "* except " + first : "*";
  }

  std::string generateClause() {
    if (!machine_.isService) return ClauseGenerator(scope_, id_).generateEntityClause();
    return handlesEverything_ ? "" : ClauseGenerator(scope_, id_).generateServiceClause(random_.pick(context_.events));
  }

  std::string generateIgnoreOrDefer() {
    std::vector<std::string> names;
    for (const Route& route : context_.routes) {
      if (route.receiver == id_) names.push_back(context_.messages[route.message].name);
    }
    if (names.empty()) return "";
    if (!handlesEverything_) names.emplace_back("*");
    return concat(
        {random_.nextBool(handlesEverything_ ? 80 : 40) ? "    ignore " : "    defer ", random_.pick(names), "\n"});
  }

  std::string generateCatchAll() {
    if (!machine_.isService) return "    ignore *\n";
    std::string text;
    for (const Callable& event : context_.events) {
      if (random_.nextBool(75)) text += ClauseGenerator(scope_, id_).generateCatchAllClause(event);
    }
    return text;
  }

  Context& context_;
  Random& random_;
  std::size_t id_;
  GeneratedMachine& machine_;
  Scope scope_;
  bool handlesEverything_ = false;
};

}  // namespace

std::vector<Field> generateFields(Context& context, const std::string& prefix, int maxCount) {
  std::vector<Field> fields;
  for (auto remaining = context.random.nextInt(context.random.nextBool(50) ? 1 : 0, maxCount); remaining > 0;
       --remaining) {
    fields.push_back({context.makeFreshName(prefix),
                      context.random.pick(context.random.nextBool(80) ? context.types : context.smallTypes)});
  }
  return fields;
}

std::string declareMachine(Context& context, std::size_t machine) {
  return MachineGenerator(context, machine).generate();
}

}  // namespace protoreach::generator
