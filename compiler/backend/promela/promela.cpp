#include "compiler/backend/promela/promela.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <map>
#include <ranges>
#include <set>

#include "compiler/backend/promela/integer_legalizer.h"
#include "compiler/backend/promela/statement_list.h"
#include "compiler/diagnostics/compile_error.h"
#include "compiler/transform/pipeline.h"

namespace protoreach::backend {
namespace {

using ir::Op;

constexpr auto promelaTemplate =
    R"(/* {protocol}, exported by protoreach, with queues that have no capacity cut at {bound}.
 *
 *   spin -a FILE && cc -O2 -DSAFETY{vector_size} -o pan pan.c && ./pan -n -m1000000
 *
 * An assertion fails exactly if a safety check is violated, and names the check. With `spin -DBOUND -a`, one also fails
 * where the bound cuts a send. Keep to pan's depth-first search.
 */

#ifndef BOUND
#define BOUND 0
#endif
{macros}{tables}
/* The global state. A queue's entries are packed into numbers. */
{variables}
/* Functions of the global state: its enabled steps, and the flags that timeouts and checks read. */
bit started;
{derived}
/* Outside the state. SPIN does not restore these when it backtracks. */
hidden int tmp[{temporaries}];
hidden byte {flags};

active proctype system_() {{
end:
  do
  :: atomic {{
    if
{starts}{steps}    fi;
    /* Check the new state, and find its steps. */
    {evaluation}
  }}
  od
}}
)";

constexpr auto boundFlag = "cut_by_bound";

/// Truncates `name`, and maps it to ASCII letters, digits and `_`.
std::string sanitizeName(std::string_view name) {
  constexpr std::size_t maxLength = 48;
  std::string result;
  for (const char character : name.substr(0, maxLength)) {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0) {
      result += character;
    } else if (character != ']') {
      result += '_';
    }
  }
  return result;
}

/// Returns a distinct identifier for each of `variables`. The prefix keeps it from being a keyword of Promela or C.
std::vector<std::string> makeIdentifiers(const std::vector<ir::StateVariable>& variables) {
  std::vector<std::string> identifiers;
  identifiers.reserve(variables.size());
  for (const ir::StateVariable& variable : variables) {
    identifiers.push_back(fmt::format("v{}_{}", identifiers.size(), sanitizeName(variable.name)));
  }
  return identifiers;
}

/// The name of the variable that `finding` sets; empty if the finding does not affect the verdict.
std::string getFindingFlag(const Finding& finding, CheckSet checks) {
  if (finding.isSuperseded(checks)) return "";
  if (finding.kind == FindingKind::Bound) return boundFlag;
  return finding.kind == FindingKind::Violation ? sanitizeName(getName(finding.check)) + "_violation" : "";
}

/// The C compiler option that sizes pan's state vector for `stateBits`; empty if the default suffices.
std::string getVectorSizeOption(std::size_t stateBits) {
  constexpr std::size_t defaultBytes = 1024;
  constexpr std::size_t panOverheadBytes = 64;
  // Bit fields do not cross word boundaries, so padding at most doubles their size.
  const std::size_t bytes = 2 * stateBits / 8 + panOverheadBytes;
  return bytes < defaultBytes ? "" : fmt::format(" -DVECTORSZ={}", std::bit_ceil(bytes));
}

/// Declares the arrays that hold `tableData`, and the macro `LOOKUP`. SPIN parses no more than about 10,000 elements in
/// one initialiser.
std::string declareTables(std::span<const std::int32_t> tableData) {
  constexpr std::size_t chunkSize = 8192;
  constexpr std::size_t maxSize = 16 * chunkSize;
  if (tableData.empty()) return "";
  if (tableData.size() > maxSize) {
    throw CompileError({.code = "cannot-export",
                        .message = fmt::format("the constant tables have {} entries, and the export takes at most {}",
                                               tableData.size(), maxSize),
                        .help = {"make the types in the nondeterministic services smaller"}});
  }
  std::string declarations;
  std::string lookup = "0";
  for (std::size_t first = 0; first < tableData.size(); first += chunkSize) {
    const auto chunk = tableData.subspan(first, std::min(chunkSize, tableData.size() - first));
    declarations +=
        fmt::format("hidden int table{}[{}] = {{{}}};\n", first / chunkSize, chunk.size(), fmt::join(chunk, ","));
    lookup = fmt::format("(i >= {0} && i < {1} -> table{2}[i - {0}] : {3})", first, first + chunk.size(),
                         first / chunkSize, lookup);
  }
  return fmt::format("\n/* Constant tables. */\n{}#define LOOKUP(i) {}\n", declarations, lookup);
}

/// Generates one process that executes all transitions. After each transition, an evaluation block checks the new state
/// and sets one guard bit per transition, because a guard may be too long for one expression and may depend on which
/// other transitions are enabled.
class PromelaWriter {
 public:
  PromelaWriter(const ir::KernelModule& module, const Sources& sources)
      : module_(module), modelInfo_(module.modelInfo), sources_(sources), names_(makeIdentifiers(module.variables)) {}

  std::string write(const std::string& protocol, std::uint32_t bound) {
    for (Id word = 0; word < modelInfo_.flagWordCount; ++word) {
      for (const ir::Value limb : splitValue(getFlagWord(word))) {
        derivedDeclarations_ += declareVariable(limb, 0);
        evaluation_.add(getVariableName(limb, names_) + " = 0");
      }
    }
    visitBlock(module_.successorKernels, true);
    checkGoals();
    assertFlags();
    const std::string variables = declareStateVariables();
    return fmt::format(promelaTemplate, fmt::arg("protocol", sanitizeName(protocol)), fmt::arg("bound", bound),
                       fmt::arg("macros", StatementList::macros), fmt::arg("variables", variables),
                       fmt::arg("tables", declareTables(module_.pool->getTableData())),
                       fmt::arg("starts", formatStarts()), fmt::arg("derived", derivedDeclarations_),
                       fmt::arg("temporaries", std::max(temporaryCount_, evaluation_.getTemporaryCount())),
                       fmt::arg("flags", fmt::join(hiddenVariables_, ", ")), fmt::arg("steps", steps_),
                       fmt::arg("evaluation", evaluation_.format(4)),
                       fmt::arg("vector_size", getVectorSizeOption(declaredBits_ + stepCount_)));
  }

 private:
  [[nodiscard]] ir::Value getVariable(Id variable) const {
    return module_.pool->createVariable(variable, module_.variables[variable].maxValue);
  }
  [[nodiscard]] ir::Value getFlagWord(Id word) const { return module_.pool->intern(Op::Flags, {word}, {}); }

  /// Splits `value` into as many limbs as the variable `leaf` has.
  std::vector<ir::Value> splitValue(ir::Value value, ir::Value leaf) {
    if (fitsInt32(leaf.getInterval()))
      return {legalizer_.legalize(value & (fitsInt32(value.getInterval()) ? -1 : ir::getLowBitMask(31)))};
    const IntegerLegalizer::Limbs limbs = legalizer_.splitIntoLimbs(value);
    return {limbs.begin(), limbs.end() - std::ranges::count(legalizer_.splitIntoLimbs(leaf), ir::Value(0))};
  }
  std::vector<ir::Value> splitValue(ir::Value leaf) { return splitValue(leaf, leaf); }

  [[nodiscard]] std::string declareVariable(ir::Value limb, std::int64_t initial) {
    const std::size_t bits = std::bit_width(static_cast<std::uint64_t>(limb.getMax()));
    declaredBits_ += bits;
    return fmt::format("unsigned {} : {}{};\n", getVariableName(limb, names_), bits,
                       initial == 0 ? "" : fmt::format(" = {}", initial));
  }

  std::string declareStateVariables() {
    std::string text;
    for (Id variable = 0; variable < module_.variables.size(); ++variable) {
      const std::vector<ir::Value> limbs = splitValue(getVariable(variable));
      const std::vector<ir::Value> initial =
          splitValue(module_.variables[variable].initialValue, getVariable(variable));
      for (std::size_t index = 0; index < limbs.size(); ++index)
        text += declareVariable(limbs[index], initial[index].getConstant());
    }
    return text;
  }

  /// Returns one option for each initial state, which assigns the variables that differ from their declarations.
  std::string formatStarts() {
    constexpr std::size_t maxInitialStateCount = 4096;
    if (modelInfo_.initialStates.size() > maxInitialStateCount) {
      throw CompileError({.code = "cannot-export",
                          .message = fmt::format("there are {} initial states, and the export takes at most {}",
                                                 modelInfo_.initialStates.size(), maxInitialStateCount),
                          .help = {"make the domains after `in` smaller, or add a `constraint`"}});
    }
    std::string text;
    for (const State& state : modelInfo_.initialStates) {
      text += "    :: d_step { !started; started = 1";
      for (Id variable = 0; variable < module_.variables.size(); ++variable) {
        const BitField field = module_.layout.fields[variable];
        const auto value = static_cast<std::int64_t>(field.extract(state[field.word]));
        if (value == module_.variables[variable].initialValue) continue;
        const std::vector<ir::Value> limbs = splitValue(getVariable(variable));
        for (const auto& [limb, part] : std::views::zip(limbs, splitValue(value, getVariable(variable))))
          text += fmt::format("; {} = {}", getVariableName(limb, names_), part.getConstant());
      }
      text += " }\n";
    }
    return text;
  }

  void visitBlock(const ir::Block& block, ir::Value pathCondition) {
    pathCondition = pathCondition && block.guard;
    for (const ir::Effect& effect : block.effects) {
      if (const auto* step = std::get_if<ir::EmitSuccessor>(&effect.action))
        addStep(pathCondition && effect.condition, *step);
      if (const auto* action = std::get_if<ir::EmitFinding>(&effect.action))
        addFinding(pathCondition && effect.condition, action->finding);
      if (const auto* flags = std::get_if<ir::SetFlags>(&effect.action))
        addFlags(pathCondition && effect.condition, *flags);
    }
    for (const ir::Block& child : block.children) visitBlock(child, pathCondition);
  }

  [[nodiscard]] std::string describeLabel(const Label& label) const {
    if (label.kind == StepKind::Tick) return "a tick passes";
    static const std::map<StepKind, std::string_view> actions{{StepKind::Transition, "takes the transition"},
                                                              {StepKind::Ignore, "ignores a message"},
                                                              {StepKind::Loss, "misses a message"},
                                                              {StepKind::Corruption, "has a message corrupted"}};
    return fmt::format("{} {} in line {}", sanitizeName(modelInfo_.instances[label.instance].name),
                       actions.at(label.kind), sources_[label.span.file].getPosition(label.span.begin).line);
  }

  void addStep(ir::Value guard, const ir::EmitSuccessor& step) {
    if (guard.isFalse()) return;
    const std::string guardBit = fmt::format("can{}", stepCount_++);
    derivedDeclarations_ += fmt::format("bit {};\n", guardBit);
    evaluation_.add(guardBit + " = " + evaluation_.emitExpression(legalizer_.legalize(guard)));

    StatementList code(names_);
    code.add(guardBit);
    code.add(fmt::format(R"(printf("{}\n"))", describeLabel(modelInfo_.labels[step.label.getMin()])));
    std::vector<std::string> assignments;
    for (const ir::Update& update : step.updates) {
      const std::vector<ir::Value> limbs = splitValue(getVariable(update.variable));
      const std::vector<ir::Value> values = splitValue(update.value, getVariable(update.variable));
      for (std::size_t index = 0; index < limbs.size(); ++index) {
        assignments.push_back(getVariableName(limbs[index], names_) + " = " + code.emitSnapshot(values[index]));
      }
    }
    for (std::string& assignment : assignments) code.add(std::move(assignment));
    temporaryCount_ = std::max(temporaryCount_, code.getTemporaryCount());
    steps_ += fmt::format("    :: {}\n", code.format(4));
  }

  void accumulate(const std::string& variable, ir::Value bits) {
    if (!bits.isFalse()) evaluation_.add(fmt::format("{0} = {0} | {1}", variable, evaluation_.emitExpression(bits)));
  }

  void addFlags(ir::Value guard, const ir::SetFlags& flags) {
    const std::vector<ir::Value> limbs = splitValue(getFlagWord(flags.word));
    const std::vector<ir::Value> bits = splitValue(select(guard, flags.bits, 0), getFlagWord(flags.word));
    for (std::size_t index = 0; index < limbs.size(); ++index)
      accumulate(getVariableName(limbs[index], names_), bits[index]);
  }

  void addFinding(ir::Value guard, ir::Value finding) {
    std::map<std::string, ir::Value> conditions;
    for (std::vector<std::pair<ir::Value, ir::Value>> cases{{guard, finding}}; !cases.empty();) {
      const auto [condition, findingId] = cases.back();
      cases.pop_back();
      if (condition.isFalse()) continue;
      if (findingId.is(Op::Select)) {
        cases.emplace_back(condition && findingId.getOperand(0), findingId.getOperand(1));
        cases.emplace_back(condition && !findingId.getOperand(0), findingId.getOperand(2));
        continue;
      }
      const std::int64_t last = std::min(findingId.getMax(), std::ssize(modelInfo_.findings) - 1);
      for (std::int64_t first = std::max<std::int64_t>(findingId.getMin(), 0), end = first; first <= last;
           first = end) {
        const std::string flag = getFindingFlag(modelInfo_.findings[first], modelInfo_.checks);
        while (end <= last && getFindingFlag(modelInfo_.findings[end], modelInfo_.checks) == flag) ++end;
        if (!flag.empty()) conditions[flag] = conditions[flag] || (condition && isWithin(findingId, {first, end - 1}));
      }
    }
    for (const auto& [flag, condition] : conditions) {
      if (findingFlags_.insert(flag).second) evaluation_.add(flag + " = 0");
      accumulate(flag, legalizer_.legalize(condition));
    }
  }

  /// Whether a `reachable` condition was ever true is known only at the end of the search. A depth-first search then
  /// takes a second transition from the extra first state, and reads the results from hidden variables.
  void checkGoals() {
    if (modelInfo_.goals.empty()) return;
    StatementList last(names_);
    last.add("!started");
    last.add("started = 1");
    last.add("reachable_violation = 0");
    for (const ReachabilityGoal& goal : modelInfo_.goals) {
      const std::string reachedFlag = fmt::format("met{}", goal.flag);
      hiddenVariables_.insert(reachedFlag);
      accumulate(reachedFlag,
                 legalizer_.legalize(!equal(getFlagWord(goal.flag / 64) & (ir::Value(1) << goal.flag % 64), 0)));
      last.add(fmt::format("reachable_violation = reachable_violation || !{}", reachedFlag));
    }
    last.add("assert(!reachable_violation || ever_cut)");
    hiddenVariables_.insert({"reachable_violation", "ever_cut"});
    evaluation_.add(fmt::format("ever_cut = ever_cut | {}", boundFlag));
    steps_ += fmt::format("    /* Taken last, when all other states have been seen. */\n    :: {}\n", last.format(4));
  }

  void assertFlags() {
    for (const std::string& flag : findingFlags_) {
      hiddenVariables_.insert(flag);
      evaluation_.add(fmt::format("assert(!{}{})", flag, flag == boundFlag ? " || !BOUND" : ""));
    }
  }

  const ir::KernelModule& module_;
  const ModelInfo& modelInfo_;
  const Sources& sources_;
  std::vector<std::string> names_;
  IntegerLegalizer legalizer_;
  StatementList evaluation_{names_};
  std::string steps_;
  std::size_t stepCount_ = 0;
  std::size_t declaredBits_ = 0;
  std::string derivedDeclarations_;
  std::set<std::string> findingFlags_;
  std::set<std::string> hiddenVariables_{boundFlag};
  std::size_t temporaryCount_ = 1;
};

}  // namespace

std::string exportPromela(const model::Model& model, const Sources& sources, const lowering::Options& options) try {
  const ir::KernelModule module = transform::compileModel(model, options);
  return PromelaWriter(module, sources).write(model.name, options.bound);
} catch (const ir::SizeLimitExceeded&) {
  throw CompileError(
      {.code = "too-much-code", .message = "split into 32-bit operations, the specification is too large"});
}

}  // namespace protoreach::backend
