#include "tests/generator/temporal.h"

namespace protoreach::generator {
namespace {

std::string generateOperand(Random& random, const AtomGenerator& generateAtom, int depth) {
  if (depth == 0) return random.nextBool(20) ? "(not " + generateAtom() + ")" : generateAtom();
  const auto generateInner = [&] { return generateOperand(random, generateAtom, random.nextBool(60) ? depth - 1 : 0); };
  if (random.nextBool(50)) {
    return concat({"(",
                   random.pickOneOf({"always ", "eventually ", "always eventually ", "eventually always ", "not "}),
                   generateInner(), ")"});
  }
  return concat({"(", generateInner(),
                 random.pickOneOf({" and ", " or ", " implies ", " until ", " until ", " leadsto "}), generateInner(),
                 ")"});
}

}  // namespace

std::string generateFormula(Random& random, const AtomGenerator& generateAtom) {
  const auto generate = [&](int depth) { return generateOperand(random, generateAtom, depth); };
  // The usual patterns depend on fairness more often than an arbitrary formula does.
  switch (random.nextInt(0, 11)) {
    case 0:
    case 1: return "eventually " + generate(0);
    case 2: return "always eventually " + generate(0);
    case 3: return "eventually always " + generate(0);
    case 4:
    case 5: return concat({generate(0), " leadsto ", generate(0)});
    case 6: return "always eventually not " + generateAtom();
    case 7: return concat({"always eventually ", generate(0), " implies always eventually ", generate(0)});
    case 8: return concat({generate(1), random.pickOneOf({" until ", " leadsto "}), generate(1)});
    case 9: return concat({random.pickOneOf({"always ", "eventually "}), generate(2)});
    default:
      return concat(
          {"eventually ", generate(1), random.pickOneOf({" or ", " or ", " and ", " implies "}), generate(2)});
  }
}

std::string generateDeadline(Random& random, const AtomGenerator& generateAtom, std::int64_t maxDeadline) {
  return concat(
      {generateAtom(), " leadsto ", generateAtom(), " within ", std::to_string(random.nextInt(0, maxDeadline))});
}

std::string generateFairness(Random& random, const std::vector<std::string>& entityNames) {
  std::string text = random.pickOneOf({"", "", "", "fairness weak\n", "fairness strong\n", "fairness strong\n",
                                       "fairness strong\n", "fairness none\n"});
  for (const std::string& name : entityNames) {
    if (random.nextBool(20))
      text += concat({"fairness ", random.pickOneOf({"none", "weak", "strong"}), " for ", name, "\n"});
  }
  return text;
}

std::string generateDuration(Random& random, std::int64_t scale) {
  const std::int64_t earliest = random.pickOneOf({0, 1, 1, 2, 2, 3});
  const std::string text = std::to_string(earliest * scale);
  return random.nextBool(50) ? text : text + ".." + std::to_string((earliest + random.nextInt(0, 2)) * scale);
}

}  // namespace protoreach::generator
