#include "tests/convert/spin_temporal.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "tests/convert/spin.h"
#include "tests/differential/cli_runner.h"
#include "tests/differential/extension_sample.h"
#include "tests/reference/run_graph.h"
#include "tests/support/process.h"

namespace protoreach::differential {
namespace {

using reference::RunGraph;

/// `graph_` takes one edge in each step, and then the variables describe the position that it has left. Process `r` can
/// end the run wherever requirement `r` was enabled and not taken. So on a run that is weakly fair to all processes and
/// never ends, each requirement is disabled or taken infinitely often.
constexpr auto temporalTemplate = R"(short node = -1;
bit started, ended;
bit atom[{atom_count}];
bit unmet[{requirement_count}];
active [{requirement_count}] proctype requirement() {{
  do :: d_step {{ unmet[_pid]; ended = 1 }} od
}}
active proctype graph_() {{
  do
{steps}  :: else -> ended = 1
  od
}}
{claims})";

std::string formatLtl(const reference::LtlFormula& formula, std::size_t index, std::size_t firstAtom) {
  using Kind = reference::LtlNode::Kind;
  const reference::LtlNode& node = formula[index];
  std::vector<std::string> operands;
  operands.reserve(node.operands.size());
  for (const std::size_t operand : node.operands) operands.push_back(formatLtl(formula, operand, firstAtom));
  switch (node.kind) {
    case Kind::Atom: return fmt::format("(atom[{}] == 1)", firstAtom + node.atom);
    case Kind::NegatedAtom: return fmt::format("(!(atom[{}] == 1))", firstAtom + node.atom);
    case Kind::And: return operands.empty() ? "true" : fmt::format("({})", fmt::join(operands, " && "));
    case Kind::Or: return operands.empty() ? "false" : fmt::format("({})", fmt::join(operands, " || "));
    case Kind::Until: return fmt::format("({} U {})", operands[0], operands[1]);
    case Kind::Release: return fmt::format("({} V {})", operands[0], operands[1]);
    case Kind::Next: break;
  }
  throw std::logic_error("SPIN has no next operator");
}

std::string formatAssignments(const RunGraph& graph, const reference::RunNode& node, const reference::RunEdge& edge) {
  std::string text = "started = 1";
  std::size_t atomIndex = 0;
  for (const reference::FormulaInstance& formula : graph.formulas) {
    for (const bool value : reference::evaluateAtoms(formula, node, edge.step))
      text += fmt::format("; atom[{}] = {:d}", atomIndex++, value);
  }
  std::set<std::size_t> unmet;
  for (const reference::RunEdge& other : node.edges) unmet.insert_range(other.requirements);
  for (const std::size_t requirement : edge.requirements) unmet.erase(requirement);
  for (std::size_t requirement = 0; requirement < graph.requirements.size(); ++requirement)
    text += fmt::format("; unmet[{}] = {:d}", requirement, unmet.contains(requirement));
  return text;
}

std::string formatPromela(const RunGraph& graph) {
  std::string steps;
  const auto addStep = [&](std::size_t source, std::size_t target, const std::string& assignments) {
    steps += fmt::format("  :: d_step {{ node == {}{}; node = {}; {} }}\n", source,
                         source < graph.initialCount ? " || node == -1" : "", target, assignments);
  };
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    const reference::RunNode& node = graph.nodes[index];
    for (const reference::RunEdge& edge : node.edges) {
      if (edge.target) addStep(index, *edge.target, formatAssignments(graph, node, edge));
    }
    if (std::ranges::any_of(node.edges, [](const reference::RunEdge& edge) { return edge.step.regular; })) continue;
    const std::size_t stayingNode = graph.nodes.size() + index;
    for (const std::size_t source : {index, stayingNode})
      addStep(source, stayingNode, formatAssignments(graph, node, {}));
  }
  std::string claims;
  std::size_t atomCount = 0;
  for (std::size_t index = 0; index < graph.formulas.size(); ++index) {
    const reference::LtlFormula& negation = graph.formulas[index].negation;
    claims += fmt::format("ltl claim{} {{ !([] !ended && (!started U (started && {}))) }}\n", index,
                          formatLtl(negation, negation.size() - 1, atomCount));
    atomCount += graph.formulas[index].atoms.size();
  }
  return fmt::format(temporalTemplate, fmt::arg("atom_count", atomCount),
                     fmt::arg("requirement_count", graph.requirements.size()), fmt::arg("steps", steps),
                     fmt::arg("claims", claims));
}

/// Whether `graph` needs only weak fairness, and is small enough for SPIN's LTL translator and for a quick C
/// compilation.
bool isSuitableForSpin(const RunGraph& graph) {
  const auto needsOnlyWeakFairness = [&](const reference::RunEdge& edge) {
    return !edge.faultedEntry && std::ranges::all_of(edge.requirements, [&](std::size_t requirement) {
      return graph.requirements[requirement] == model::Fairness::Weak;
    });
  };
  const auto isSuitableNode = [&](const reference::RunNode& node) {
    return node.failedAtoms.empty() && std::ranges::all_of(node.edges, needsOnlyWeakFairness);
  };
  const auto isTemporalOperator = [](const reference::LtlNode& node) {
    return node.kind == reference::LtlNode::Kind::Until || node.kind == reference::LtlNode::Kind::Release;
  };
  // With five operators, the translation can exceed 20 seconds.
  const auto isShort = [&](const reference::FormulaInstance& formula) {
    return formula.negation.size() <= 16 && std::ranges::count_if(formula.negation, isTemporalOperator) <= 4;
  };
  return graph.nodes.size() <= 60 && !graph.requirements.empty() && graph.requirements.size() <= 40 &&
         std::ranges::all_of(graph.nodes, isSuitableNode) && std::ranges::all_of(graph.formulas, isShort);
}

std::set<std::string> findViolatedPropertiesWithSpin(const RunGraph& graph) {
  const test::TemporaryDirectory directory;
  directory.write("model.pml", formatPromela(graph));
  runAndGetOutput({"env", "-C", directory.path(), "spin", "-a", "model.pml"});
  runAndGetOutput({"env", "-C", directory.path(), "cc", "-O0", "-w", "-DNOREDUCE", "-DNFAIR=12", "-o", "pan", "pan.c"});
  std::set<std::string> names;
  for (std::size_t index = 0; index < graph.formulas.size(); ++index) {
    const std::string output = runAndGetOutput({"env", "-C", directory.path(), "./pan", "-a", "-f", "-n", "-w16",
                                                "-m100000", "-N", fmt::format("claim{}", index)});
    if (output.contains("acceptance cycle (at")) {
      names.insert(graph.formulas[index].property->name);
    } else if (!output.contains("errors: 0") || output.contains("too small")) {
      throw std::runtime_error("pan did not decide a claim:\n" + output);
    }
  }
  return names;
}

}  // namespace

std::string findSpinTemporalMismatch(std::uint64_t seed, std::map<std::string, std::uint64_t>& resultCounts) {
  const std::vector<std::string> extensions{"temporal"};
  for (std::uint64_t attempt = 0;; ++attempt) {
    const Sample sample = generateExtensionSample(seed * 1000 + attempt, extensions);
    const FrontendResult analysis = analyzeSpecification(sample.text);
    RunGraph graph;
    static_cast<void>(reference::explore(*analysis.model, {.bound = sample.bound}, &graph));
    if (!isSuitableForSpin(graph)) continue;
    const test::TemporaryDirectory directory;
    const Report report = runCheck(directory.write("random.proto", sample.text),
                                   {"--all", "--no-reduce", "--bound", std::to_string(sample.bound)});
    std::set<std::string> violated;
    for (const model::TemporalProperty& property : analysis.model->temporalProperties) {
      const std::string& result = report.result.properties.at(property.name);
      ++resultCounts[result];
      if (result == "violated") violated.insert(property.name);
    }
    const std::set<std::string> expected = findViolatedPropertiesWithSpin(graph);
    return violated == expected
               ? ""
               : fmt::format("protoreach violates {}, and SPIN {}:\n{}", violated, expected, sample.text);
  }
}

}  // namespace protoreach::differential
